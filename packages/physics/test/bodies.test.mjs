import assert from "node:assert/strict";
import { test } from "node:test";
import { POSE_STRIDE, Shape, World } from "../dist/index.js";
import { DOWN, G, X, Y, ZERO, ball, cube, grounded, near, run, vec } from "./stage.mjs";

test("a body falls by half of g times the time squared", () => {
  const world = new World({ gravity: vec(0, -4, 0), timeStep: 1 / 120 });
  const body = world.addBody({ shape: ball, gravityScale: 0.5 });
  run(world, 120);
  near(body.position.y, -1, 0.005);
  near(body.velocity.y, -2, 1e-3);
  assert.equal(world.tick, 120);
});

test("each solid has the mass of its volume, and rests at its half height", () => {
  const corners = [-1, 1].flatMap((x) => [-1, 1].flatMap((y) => [-1, 1].map((z) => vec(x, y / 2, z))));
  const solids = [
    [Shape.sphere(0.5), Math.PI / 6, 0.5],
    [Shape.box(3, 1, 2), 6, 0.5],
    [Shape.capsule(0.5, 2), Math.PI / 6 + Math.PI / 2, 1.5],
    [Shape.cylinder(1, 2), 2 * Math.PI, 1],
    [Shape.cone(1, 1.5), Math.PI / 2, 0.75],
    [Shape.hull(corners), 4, 0.5],
    [Shape.hull(Float32Array.from(corners.flatMap(Object.values))).scaled(vec(1, 2, 1)), 8, 1],
    [Shape.compound([{ shape: cube, position: X }, { shape: cube, position: vec(-1, 0, 0) }]), 2, 0.5],
    [Shape.mesh(cube.triangles()).decompose(), 1, 0.5],
  ];
  for (const [shape, volume, halfHeight] of solids) {
    const { world } = grounded();
    const body = world.addBody({ shape, density: 10, position: vec(0, halfHeight + 0.05, 0) });
    near(body.mass, 10 * volume, 0.01);
    run(world, 20);
    near(body.position.y, halfHeight, 0.003);
  }
});

test("a heightfield's rows run along X, and a mesh's triangles keep their numbers", () => {
  const world = new World();
  world.addBody({ kind: "static", shape: Shape.heightfield([0, 1, 2, 10, 11, 12], 3, 2) });
  near(world.castRay(vec(1, 50, 0), DOWN).point.y, 1.5 + 5, 1e-4);
  const square = Shape.mesh([0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 1], Uint16Array.of(0, 2, 1, 1, 2, 3));
  world.addBody({ kind: "static", shape: square, position: vec(20, 0, 0) });
  assert.deepEqual([0.1, 0.9].map((at) => world.castRay(vec(20 + at, 1, at), DOWN).part), [0, 1]);
});

test("a box slides as far as its friction says, whether that is the body's or the shape's", () => {
  for (const surface of [{ friction: 0.15 }, { shape: cube.withMaterial({ friction: 0.15 }) }]) {
    const { world } = grounded();
    const box = world.addBody({ shape: cube, position: vec(0, 0.5, 0), velocity: vec(3, 0, 0), ...surface });
    run(world, 120);
    near(box.position.x, 9 / (2 * Math.sqrt(0.15 * 0.6) * G), 0.03);
    assert.ok(box.asleep);
    box.wake();
    assert.ok(!box.asleep);
  }
});

test("impulses and forces follow Newton's laws, and a force lasts one step", () => {
  const world = new World({ gravity: ZERO });
  const body = world.addBody({ shape: ball, mass: 2, inertia: vec(4, 4, 4) });
  body.applyImpulse(vec(6, 0, 0), Y);
  near(body.velocity, vec(3, 0, 0), 1e-6);
  near(body.angularVelocity, vec(0, 0, -1.5), 1e-6);
  near(body.velocityAt(Y), vec(4.5, 0, 0), 1e-6);
  body.applyAngularImpulse(vec(0, 0, 6));
  body.applyForce(vec(0, 120, 0));
  body.applyTorque(vec(240, 0, 0));
  run(world, 3);
  near(body.velocity, vec(3, 1, 0), 1e-4);
  near(body.angularVelocity, X, 1e-4);
});

test("set changes only what it is given, and a mass outlasts a change of shape", () => {
  const settings = {
    friction: 0.25, restitution: 0.5, rollingResistance: 0.125, surfaceVelocity: vec(1, 2, 3), frictionRule: "min", restitutionRule: "average",
    oneWay: true, sensor: false, layers: 2 ** 31, mask: 6, linearDamping: 1, angularDamping: 2, gravityScale: 3,
    lockTranslation: vec(true, false, false), lockRotation: vec(false, true, true), ccd: true, canSleep: false,
  };
  const body = new World().addBody({ shape: ball, mass: 7, centreOfMass: Y, position: X, ...settings, layers: 1 << 31 });
  near(body.worldCentreOfMass, vec(1, 1, 0), 0);
  body.set({ shape: cube, lockRotation: true });
  assert.deepEqual(body.settings, { ...settings, lockRotation: vec(true, true, true) });
  assert.deepEqual([body.mass, body.bounds], [7, { min: vec(0.5, -0.5, -0.5), max: vec(1.5, 0.5, 0.5) }]);
  body.set({ density: 3 });
  assert.equal(body.mass, 3);
  body.set({ kind: "static" });
  assert.deepEqual([body.kind, body.mass], ["static", 0]);
});

test("a kinematic platform reaches its target and carries its load, and a dragged body follows the hand", () => {
  const world = new World();
  const platform = world.addBody({ kind: "kinematic", shape: Shape.box(4, 1, 4) });
  const [load, held] = [Y, vec(10, 0, 0)].map((position) => world.addBody({ shape: cube, position }));
  for (let step = 1; step <= 60; step++) {
    platform.moveTo({ position: vec(step / 100, 0, 0) });
    held.drag(ZERO, vec(10, 3, 0));
    world.step();
  }
  near(platform.position.x, 0.6, 1e-5);
  near(load.position.x, 0.6, 0.05);
  near(held.position, vec(10, 3, 0), 0.05);
});

test("the moved poses are all that changed since they were last read", () => {
  const { world, ground } = grounded();
  const body = world.addBody({ shape: cube, position: vec(0, 0.6, 0) });
  const moved = () => [...world.movedPoses()].filter((_, at) => at % POSE_STRIDE === 0);
  assert.deepEqual(moved(), [ground.id, body.id]);
  run(world, 120);
  assert.deepEqual([...world.movedPoses()], [body.id, ...Object.values(body.position), ...Object.values(body.rotation)]);
  world.step();
  assert.deepEqual(moved(), []);

  body.position = vec(1e7 + 0.001, 5, 0);
  body.rotation = { x: 0, y: 1, z: 0, w: 0 };
  const seen = [];
  world.forEachMoved((it, position, rotation) => seen.push([it === body, { ...position }, rotation.y]));
  assert.deepEqual(seen, [[true, vec(1e7 + 0.001, 5, 0), 1]]);
});

test("a fall reports its sensor, its contact and the speed of its impact", () => {
  const { world, ground } = grounded();
  const sensor = world.addBody({ kind: "static", sensor: true, shape: Shape.box(2, 0.2, 2), position: vec(0, 2, 0) });
  const body = world.addBody({ shape: ball, position: vec(0, 3.5, 0) });
  const events = run(world, 33);
  assert.equal(sensor.bodiesInside()[0], body);
  while (world.impacts.length === 0) events.push(...run(world, 1));
  const [{ a, b, speed, normal }] = world.impacts;
  assert.ok(a === body && b === ground);
  near(speed, Math.sqrt(2 * G * 3), 0.2);
  near(normal, Y, 1e-5);
  events.push(...run(world, 5));
  body.userData = "kept for the last event";
  body.remove();
  events.push(...run(world, 1));
  assert.deepEqual(events.map((event) => event.type), ["sensorEntered", "sensorLeft", "contactBegan", "contactEnded"]);
  assert.ok(events[0].sensor === sensor && events.every((event) => (event.body ?? event.a) === body));
});
