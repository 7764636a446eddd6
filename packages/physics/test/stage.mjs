// What the tests share.

import assert from "node:assert/strict";
import { Shape, World, init } from "../dist/index.js";

await init();

export const G = 9.81;
export const vec = (x, y, z) => ({ x, y, z });
export const [X, Y, Z, ZERO, DOWN] = [vec(1, 0, 0), vec(0, 1, 0), vec(0, 0, 1), vec(0, 0, 0), vec(0, -1, 0)];
export const cube = Shape.box(1, 1, 1);
export const ball = Shape.sphere(0.5);

export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);

/** For numbers or for vectors. */
export function near(actual, expected, tolerance) {
  const error = typeof expected === "number" ? Math.abs(actual - expected) : distance(actual, expected);
  assert.ok(error <= tolerance, `${JSON.stringify(actual)} is not within ${tolerance} of ${JSON.stringify(expected)}`);
}

/** A world with the catalogue's ground, whose top is at y = 0. */
export function grounded(options) {
  const world = new World(options);
  return { world, ground: world.addBody({ kind: "static", shape: Shape.box(800, 2, 800), position: vec(0, -1, 0) }) };
}

/** Takes some steps, and gives all their events. */
export function run(world, steps) {
  return Array.from({ length: steps }, () => (world.step(), world.events)).flat();
}
