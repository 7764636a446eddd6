import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape, World } from "../dist/index.js";
import { DOWN, G, X, Y, Z, ZERO, ball, cube, distance, near, run, vec } from "./stage.mjs";

/** A weight of 10 kg at `position`, joined to a post at the origin. */
function hang(position, options, worldOptions) {
  const world = new World(worldOptions);
  const [a, b] = [world.addBody({ kind: "static", shape: cube }), world.addBody({ shape: Shape.sphere(0.05), mass: 10, position })];
  return { world, weight: b, joint: world.addJoint({ a, b, ...options }) };
}

test("a pendulum swings with the period of its length, on a ball joint, a hinge or a rod", () => {
  const start = vec(Math.sin(0.1), -Math.cos(0.1), 0);
  const ties = [{ type: "ball", anchor: ZERO }, { type: "hinge", anchor: ZERO, axis: Z }, { type: "distance" }];
  for (const tie of [...ties, { type: "ball", localFrames: [{}, { position: vec(-start.x, -start.y, 0) }] }]) {
    const { world, weight } = hang(start, tie);
    run(world, Math.round(60 * Math.PI / Math.sqrt(G)));
    near(weight.position, { ...start, x: -start.x }, 0.003);
  }
});

test("a spring stretches by weight over stiffness, and bears that weight", () => {
  const spring = { stiffness: 500, damping: 100 };
  const ties = [{ type: "slider", axis: Y, spring }, { type: "wheel", axis: X, spring }, { type: "distance", spring: { ...spring, target: 2 } }];
  for (const tie of ties) {
    const { world, weight, joint } = hang(vec(0, -2, 0), tie);
    run(world, 120);
    near(weight.position.y, -2 - 10 * G / 500, 0.005);
    near(joint.force, vec(0, 10 * G, 0), 1);
  }
});

test("limits hold a slider, a rope and a socket", () => {
  const ends = [
    [{ type: "slider", axis: DOWN, limits: [0, 0.5] }, vec(0, -1, 0), (at) => near(at.y, -1.5, 0.005)],
    [{ type: "distance", limits: [0, 3] }, vec(0, -1, 0), (at) => near(distance(at, ZERO), 3, 0.005)],
    [{ type: "socket", anchor: ZERO, axis: X, cone: 0.4, twist: [-0.1, 0.1] }, X, (at) => near(Math.asin(-at.y), 0.4, 0.01)],
    [{ type: "fixed", axes: { linearY: { limits: [-0.25, 0] } } }, X, (at) => near(at, vec(1, -0.25, 0), 0.005)],
  ];
  for (const [tie, start, check] of ends) {
    const { world, weight } = hang(start, tie);
    run(world, 90);
    check(weight.position);
  }
});

test("a motor reaches its speed, can be changed and taken away, and a wheel steers", () => {
  const { world, weight, joint } = hang(X, { type: "wheel", axis: X, motor: { speed: 3, maxForce: 100 } }, { gravity: ZERO });
  run(world, 10);
  near(weight.angularVelocity, vec(3, 0, 0), 0.01);
  joint.set({ motor: { speed: -2, maxForce: 100 }, steer: 0.5 });
  run(world, 30);
  near(weight.angularVelocity, vec(-2 * Math.cos(0.5), 0, 2 * Math.sin(0.5)), 0.02);
  joint.set({ motor: null });
  assert.deepEqual([joint.settings.axes.angularX.motor, joint.settings.axes.angularY.limits], [null, [0.5, 0.5]]);
});

test("a joint breaks above its strength, and goes with either body", () => {
  const { world, weight, joint } = hang(vec(0, -2, 0), { type: "fixed", breakForce: 11 * G });
  assert.deepEqual(run(world, 30), []);
  joint.set({ breakForce: 9 * G });
  const [event] = run(world, 2);
  assert.ok(event.type === "jointBroke" && event.joint === joint && !joint.exists);

  const other = world.addJoint({ type: "ball", a: weight, b: world.addBody({ shape: ball, position: vec(5, 0, 0) }) });
  assert.equal(world.joint(other.id), other);
  world.removeBodies([weight]);
  assert.deepEqual([other.exists, world.joints()], [false, []]);
  assert.throws(() => other.force, /joint \d+ has broken or been removed/);
});
