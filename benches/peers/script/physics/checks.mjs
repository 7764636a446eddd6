// Whether an engine really simulated a scene, and how well, from its poses after the last step.

import { hills } from "./scenes.mjs";
import { World, shapeOf } from "./tickwind.mjs";
import { X, length, place, rotate, subtract, vec } from "./vectors.mjs";

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function readPoses(scene, table) {
  return scene.bodies.map((_, index) => {
    const [x, y, z, ...turn] = table.subarray(7 * index, 7 * index + 7);
    const size = Math.hypot(...turn);
    return { position: vec(x, y, z), rotation: { x: turn[0] / size, y: turn[1] / size, z: turn[2] / size, w: turn[3] / size } };
  });
}

const framesOf = (joint, poses) => [joint.a, joint.b].map((body, side) => place(poses[body], joint.frames[side].position, joint.frames[side].rotation));

/** In metres. */
function widestGap(scene, poses) {
  return Math.max(...scene.joints.map((joint) => framesOf(joint, poses)).map(([a, b]) => length(subtract(a.position, b.position))));
}

/** Between any two bodies, in metres. */
function deepestOverlap(scene, poses) {
  const world = new World();
  const bodies = scene.bodies.map(({ shape }, index) => world.addBody({ kind: "static", shape: shapeOf(shape), ...poses[index] }));
  const depths = scene.bodies.map(({ shape, density }, index) => {
    const [deepest] = density ? world.overlap(shapeOf(shape), poses[index], { exclude: bodies[index] }) : [];
    return -(deepest?.distance ?? 0);
  });
  world.dispose();
  return Math.max(...depths);
}

/** How far the narrowest sockets, those of the spine, have swung, as a share of their cones. */
function spineSwing(scene, poses) {
  const sockets = scene.joints.filter((joint) => joint.cone < 0.5);
  return mean(sockets.map((joint) => {
    const [a, b] = framesOf(joint, poses).map((frame) => rotate(frame.rotation, X));
    return Math.acos(Math.min(a.x * b.x + a.y * b.y + a.z * b.z, 1)) / joint.cone;
  }));
}

/**
 * The range that each measure must be in: the median height above the ground, the height that one body in a hundred is
 * below, and the median distance travelled, in metres. They allow for the differences between sound engines. Rapier's
 * spines swing by 1.7 with their limits, and by 3.9 without.
 */
const EXPECTED = {
  pile: { ground: () => 0, ranges: { height: [2.4, 3.2], lowest: [0.2, 0.3] } },
  ragdolls: { ground: () => 0, ranges: { height: [0.16, 0.3], lowest: [0.03, 0.08], swing: [0.3, 2.2] } },
  cars: { ground: hills, ranges: { height: [0.5, 0.8], lowest: [0.15, 0.5], travel: [6, 14] } },
  debris: { ground: hills, ranges: { height: [0.25, 0.45], lowest: [0.05, 0.3] } },
};

/** Throws unless the scene ended as it should. Gives its error in metres: the widest joint gap, or else the deepest overlap. */
export function check(name, scene, engine, table) {
  const [poses, { ground, ranges }] = [readPoses(scene, table), EXPECTED[name]];
  const moving = scene.bodies.flatMap((body, index) => (body.density ? [{ from: body.position, to: poses[index].position }] : []));
  const heights = moving.map(({ to }) => to.y - ground(to.x, to.z)).sort((a, b) => a - b);
  const measures = {
    height: () => median(heights),
    lowest: () => heights[Math.floor(heights.length / 100)],
    travel: () => median(moving.map(({ from, to }) => length(subtract(to, from)))),
    swing: () => spineSwing(scene, poses),
  };
  if (!table.every(Number.isFinite)) throw new Error(`${engine} lost a body in ${name}`);
  for (const [measure, [low, high]] of Object.entries(ranges)) {
    const value = measures[measure]();
    if (!(value >= low && value <= high)) throw new Error(`${engine} did not simulate ${name}: its ${measure} is ${value}, outside ${low} to ${high}`);
  }
  return scene.joints.length > 0 ? widestGap(scene, poses) : deepestOverlap(scene, poses);
}
