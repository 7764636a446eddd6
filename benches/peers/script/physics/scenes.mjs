// The scenes pile, ragdolls150, cars and debris of `tickwind_physics::catalogue`, as plain data that each engine builds.
//
// A body is `{ shape, position, rotation, density }`, and is static if it has no density. Friction is 0.6 throughout,
// with no restitution or damping. A joint names two bodies by their places, and has a frame in each, whose X is its axis.

import { UPRIGHT, X, Y, ZERO, length, multiply, normalise, place, scale, seenFrom, turn, vec } from "./vectors.mjs";

export const TIME_STEP = 1 / 60;
export const FRICTION = 0.6;
const WATER = 1000;
const Z = vec(0, 0, 1);
const CORNERS = [[-1, -1], [1, -1], [-1, 1], [1, 1]];

export const hills = (x, z) => 0.8 * Math.sin(x / 5) * Math.cos(z / 3);

class Random {
  #state = 1;

  between(low, high) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return low + (high - low) * (this.#state >>> 8) / 2 ** 24;
  }

  direction() {
    return normalise(vec(this.between(-1, 1), this.between(-1, 1), this.between(-1, 1)));
  }

  yaw() {
    return turn(Y, this.between(0, 2 * Math.PI));
  }
}

const box = (x, y, z) => ({ type: "box", half: vec(x, y, z) });
const capsule = (radius, halfHeight) => ({ type: "capsule", radius, halfHeight });
const cylinder = (radius, halfHeight) => ({ type: "cylinder", radius, halfHeight });
const slab = (half, centre, size = 1) => ({ shape: box(...half.map((it) => it * size)), position: scale(vec(...centre), size) });

/** The middle of cell `index` in a grid about the origin. */
function grid(index, columns, rows, spacing) {
  const along = (at, count) => (at - (count - 1) / 2) * spacing;
  return [along(index % columns, columns), along(Math.floor(index / columns) % rows, rows)];
}

class Scene {
  bodies = [];
  joints = [];

  constructor(sleep) {
    this.sleep = sleep;
  }

  add(shape, { position = ZERO, rotation = UPRIGHT }, density) {
    return this.bodies.push({ shape, position, rotation, density }) - 1;
  }

  join(a, b, frame, joint) {
    this.joints.push({ a, b, frames: [a, b].map((body) => seenFrom(this.bodies[body], frame)), ...joint });
  }

  addBin(half) {
    this.add(box(400, 1, 400), { position: vec(0, -1, 0) });
    for (const side of [-half - 0.5, half + 0.5]) {
      this.add(box(0.5, 15, half + 1), { position: vec(side, 15, 0) });
      this.add(box(half + 1, 15, 0.5), { position: vec(0, 15, side) });
    }
  }
}

function pile() {
  const [scene, random, golden] = [new Scene(false), new Random(), (1 + Math.sqrt(5)) / 2];
  scene.addBin(13);
  const corners = CORNERS.flatMap(([a, b]) => [vec(0, a, b * golden), vec(a, b * golden, 0), vec(b * golden, 0, a)]);
  const icosahedron = { type: "hull", points: corners.map((corner) => scale(corner, 0.5 / length(corner))) };
  const shapes = [box(0.4, 0.4, 0.4), { type: "sphere", radius: 0.5 }, capsule(0.25, 0.3), icosahedron];
  const along = (at) => (at - 9.5) * 1.25 + random.between(-0.1, 0.1);
  for (let index = 0; index < 20 * 13 * 20; index++) {
    const [x, y, z] = [Math.floor(index / 20) % 20, Math.floor(index / 400), index % 20];
    scene.add(shapes[(x + y + z) % 4], { position: vec(along(x), 1 + 1.25 * y, along(z)) }, WATER);
  }
  return scene;
}

function ragdolls() {
  const [scene, random] = [new Scene(true), new Random()];
  scene.addBin(4);
  for (let index = 0; index < 150; index++) {
    const [x, z] = grid(index, 5, 5, 1.5);
    const rotation = multiply(random.yaw(), turn(X, random.between(-0.25, 0.25)));
    addFigure(scene, { position: vec(x, 0.3 + 2 * Math.floor(index / 25), z), rotation });
  }
  return scene;
}

/** Twelve upright capsules, each hung from an earlier one by its nearer end. */
function addFigure(scene, feet) {
  const [up, down] = [turn(Z, Math.PI / 2), turn(Z, -Math.PI / 2)];
  const bone = (x, from, to, radius) => {
    const shape = capsule(radius, Math.abs(Math.abs(to - from) / 2 - radius));
    return scene.add(shape, place(feet, vec(x, (from + to) / 2, 0)), WATER);
  };
  const spine = [bone(0, 0.86, 1.1, 0.11)];
  for (const [from, to, radius] of [[1.1, 1.32, 0.1], [1.32, 1.58, 0.12], [1.58, 1.8, 0.09]]) {
    spine.push(bone(0, from, to, radius));
    scene.join(spine.at(-2), spine.at(-1), place(feet, vec(0, from, 0), up), { type: "socket", cone: 0.4, twist: [-0.3, 0.3] });
  }
  for (const side of [-1, 1]) {
    const leg = [spine[0], 0.1 * side, 0.86, 0.43, 0.07, 1, [0, 2.4]];
    const arm = [spine[2], 0.21 * side, 1.52, 0.3, 0.05, 1.5, [-2.4, 0]];
    for (const [root, x, y, span, radius, cone, limits] of [leg, arm]) {
      const [upper, lower] = [bone(x, y, y - span, radius), bone(x, y - span, y - 2 * span, radius)];
      scene.join(root, upper, place(feet, vec(x, y, 0), down), { type: "socket", cone, twist: [-0.5, 0.5] });
      scene.join(upper, lower, place(feet, vec(x, y - span, 0)), { type: "hinge", limits });
    }
  }
}

function cars() {
  const [scene, random] = [new Scene(true), new Random()];
  const heights = Float32Array.from({ length: 192 * 192 }, (_, at) => hills(...grid(at, 192, 192, 1)));
  scene.add({ type: "heightfield", heights, side: 192, cell: 1 }, {});
  const walls = [-1, 1].flatMap((side) => [slab([0.05, 0.25, 1.6], [0.75 * side, 0.37, 0]), slab([0.7, 0.25, 0.05], [0, 0.37, 1.55 * side])]);
  const chassis = { type: "compound", parts: [...walls, slab([0.8, 0.12, 1.6], [0, 0, 0])] };
  const volume = chassis.parts.reduce((sum, { shape: { half } }) => sum + 8 * half.x * half.y * half.z, 0);
  const [tyre, parcel] = [cylinder(0.45, 0.12), box(0.2, 0.2, 0.2)];
  for (let index = 0; index < 200; index++) {
    const [x, z] = grid(index, 20, 10, 7.5);
    const car = { position: vec(x, hills(x, z) + 1.2, z), rotation: random.yaw() };
    const body = scene.add(chassis, car, 800 / volume);
    for (const [across, along] of CORNERS) {
      const hub = vec(0.97 * across, -0.15, 1.15 * along);
      const wheel = scene.add(tyre, place(car, hub, turn(Z, Math.PI / 2)), 200);
      scene.join(body, wheel, place(car, hub), { type: "hinge", motor: { speed: 10, maxForce: 500 } });
      scene.add(parcel, place(car, vec(0.35 * across, 0.33, 0.7 * along)), 300);
    }
  }
  return scene;
}

function hillsMesh(side, cell) {
  const [vertices, indices] = [[], []];
  for (let at = 0; at < side * side; at++) {
    const [x, z] = grid(at, side, side, cell);
    vertices.push(x, hills(x, z), z);
    if (at < side * (side - 1) && at % side !== side - 1) indices.push(at, at + side, at + 1, at + 1, at + side, at + side + 1);
  }
  return { type: "mesh", vertices: Float32Array.from(vertices), indices: Uint32Array.from(indices) };
}

function debris() {
  const [scene, random] = [new Scene(true), new Random()];
  scene.add(hillsMesh(225, 0.25), {});
  const rock = (size) => {
    const radii = scale(vec(0.5, random.between(0.3, 0.5), random.between(0.3, 0.5)), size);
    const directions = Array.from({ length: Math.floor(random.between(16, 49)) }, () => random.direction());
    return { type: "hull", points: directions.map(({ x, y, z }) => vec(x * radii.x, y * radii.y, z * radii.z)) };
  };
  const barrel = (size) => cylinder(0.3 * size, random.between(0.2, 0.45));
  const table = (size) => {
    const legs = CORNERS.map(([x, z]) => slab([0.05, 0.22, 0.05], [0.4 * x, -0.07, 0.25 * z], size));
    return { type: "compound", parts: [...legs, slab([0.5, 0.05, 0.35], [0, 0.2, 0], size)] };
  };
  for (let index = 0; index < 1500; index++) {
    const [shape, [x, z]] = [[rock, barrel, table][index % 3](random.between(0.7, 1.1)), grid(index, 20, 15, 1.6)];
    const position = vec(x, hills(x, z) + 1 + 1.6 * Math.floor(index / 300), z);
    scene.add(shape, { position, rotation: turn(random.direction(), random.between(0, 2 * Math.PI)) }, random.between(100, 5000));
  }
  return scene;
}

export const SCENES = { pile, ragdolls, cars, debris };

/** `make`, called only once for each shape, so that bodies share what it gives. */
export function onceEach(make) {
  const made = new Map();
  return (shape, ...rest) => made.get(shape) ?? made.set(shape, make(shape, ...rest)).get(shape);
}

/** Holds seven numbers for each body of a scene, at first as the scene has them: a position and a rotation. */
export function poseTable(scene) {
  return Float64Array.from(scene.bodies.flatMap(({ position: p, rotation: q }) => [p.x, p.y, p.z, q.x, q.y, q.z, q.w]));
}

/** A square heightfield's heights with Z running fastest, where the scene has X. */
export function byColumn(heights, side) {
  return heights.map((_, at) => heights[(at % side) * side + Math.floor(at / side)]);
}
