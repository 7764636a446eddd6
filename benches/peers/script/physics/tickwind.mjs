// `@tickwind/physics` as it is built in this checkout, with its defaults.

import { POSE_STRIDE, Shape, World, init } from "../../../../packages/physics/dist/index.js";
import { FRICTION, TIME_STEP, onceEach, poseTable } from "./scenes.mjs";

await init();

export const shapeOf = onceEach((shape) => ({
  sphere: () => Shape.sphere(shape.radius),
  box: () => Shape.box(2 * shape.half.x, 2 * shape.half.y, 2 * shape.half.z),
  capsule: () => Shape.capsule(shape.radius, 2 * shape.halfHeight),
  cylinder: () => Shape.cylinder(shape.radius, 2 * shape.halfHeight),
  hull: () => Shape.hull(shape.points),
  mesh: () => Shape.mesh(shape.vertices, shape.indices),
  heightfield: () => Shape.heightfield(shape.heights, shape.side, shape.cell),
  compound: () => Shape.compound(shape.parts.map((part) => ({ ...part, shape: shapeOf(part.shape) }))),
})[shape.type]());

export function build(scene) {
  const [world, poses] = [new World({ timeStep: TIME_STEP, sleep: scene.sleep }), poseTable(scene)];
  // Ids count up from 0, so a body's id is its place in the scene.
  const bodies = scene.bodies.map((body) => world.addBody({ ...body, shape: shapeOf(body.shape), kind: body.density ? "dynamic" : "static", friction: FRICTION }));
  for (const { a, b, frames, ...joint } of scene.joints) world.addJoint({ ...joint, a: bodies[a], b: bodies[b], localFrames: frames });
  return {
    advance() {
      world.step();
      const moved = world.movedPoses();
      for (let from = 0; from < moved.length; from += POSE_STRIDE) {
        const to = 7 * moved[from];
        for (let i = 0; i < 7; i++) poses[to + i] = moved[from + 1 + i];
      }
    },
    poses: () => poses,
    free: () => world.dispose(),
  };
}

export { World };
