import assert from "node:assert/strict";
import { test } from "node:test";
import { Body, Shape, World } from "../dist/index.js";
import { X, Y, ZERO, ball, cube, grounded, run, vec } from "./stage.mjs";

test("bad input is named, and changes nothing", () => {
  const { world, ground } = grounded();
  const [a, b, gone] = [0, 2, 4].map((x) => world.addBody({ shape: cube, position: vec(x, 1, 0) }));
  const [hero, stranger] = [world.addCharacter({ position: vec(9, 0, 0) }), new World().addBody({ shape: ball })];
  const hinge = world.addJoint({ type: "hinge", a, b, axis: X });
  const sheet = Shape.mesh([ZERO, X, Y]);
  gone.remove();
  const refusals = [
    [() => new World({ gravty: Y }), /a world has no option "gravty"; it has timeStep, gravity/],
    [() => new World({ timeStep: 16 }), /timeStep is 16, but must be from/],
    [() => new World({ substeps: 0 }), /substeps is 0/],
    [() => new World(vec(0, -9, 0)), /no option "x"/],
    [() => new Body(), /made by a world's addBody/],
    [() => new Shape(), /made by Shape.box/],
    [() => World.load("save"), /bytes is "save"/],
    [() => world.step(1 / 60), /step takes no argument/],
    [() => world.rewind(0), /call keepHistory first/],
    [() => world.keepHistory(1.5), /steps is 1.5, but must be a whole number/],
    [() => Shape.sphere(-1), /radius is -1/],
    [() => Shape.box(1, 1), /depth is undefined, but must be a number/],
    [() => Shape.hull([]), /at least 1/],
    [() => Shape.hull([0, 0, 0, 1]), /the length of vertices is 4/],
    [() => Shape.hull([X, { x: 1, y: 2 }]), /vertices\[1\].z is undefined/],
    [() => Shape.mesh([ZERO, X, Y], [0, 1, 3]), /indices\[2\] is 3/],
    [() => Shape.heightfield([0, 0, 0], 2, 1), /whole rows/],
    [() => Shape.compound([{ shape: cube, offset: X }]), /shapes\[0\] has no option "offset"/],
    [() => ball.scaled(vec(1, 2, 1)), /the scale/],
    [() => cube.withMaterials([{}], [1]), /a part's material is 1/],
    [() => world.addBody(), /a body is undefined/],
    [() => world.addBody({}), /shape is undefined, but must be a Shape/],
    [() => world.addBody({ shape: sheet }), /`shape.decompose` makes a solid/],
    [() => world.addBody({ shape: sheet, mass: 1 }), /`shape.decompose` makes a solid/],
    [() => world.addBody({ shape: ball, kind: "fixed" }), /kind is "fixed", but must be one of "static"/],
    [() => world.addBody({ shape: ball, position: [0, 1, 0] }), /position is an array, but must be like { x, y, z }/],
    [() => world.addBody({ shape: ball, position: vec(0, Infinity, 0) }), /position is .* finite/],
    [() => world.addBody({ shape: ball, rotation: X }), /rotation.w is undefined/],
    [() => world.addBody({ shape: ball, mass: 1, density: 1 }), /not both/],
    [() => world.addBody({ shape: ball, mass: 0 }), /mass is 0/],
    [() => world.addBody({ shape: ball, kind: "static", mass: 1 }), /only a dynamic body takes/],
    [() => a.set({ friction: 1, linearDamping: -1 }), /linearDamping is -1/],
    [() => a.set({ kind: "static", velocity: X }), /a static body has no velocity/],
    [() => a.set({ sensor: 1 }), /sensor is 1, but must be true or false/],
    [() => (a.velocity = vec(NaN, 0, 0)), /velocity.x is NaN/],
    [() => (a.rotation = { x: 0, y: 0, z: 0, w: 2 }), /a unit quaternion/],
    [() => (a.position.y = 3), /read only/],
    [() => a.moveTo({ position: X }), /must be kinematic/],
    [() => a.moveTo(X), /target has no option "x"/],
    [() => a.bodiesInside(), /must be a sensor/],
    [() => ground.applyImpulse(X), /must be dynamic/],
    [() => gone.position, /body 3 has been removed/],
    [() => gone.remove(), /has been removed/],
    [() => world.removeBodies([a, gone]), /has been removed/],
    [() => world.removeBodies([a, stranger]), /belongs to another world/],
    [() => world.addJoint({ type: "ball", a, b: stranger }), /belongs to another world/],
    [() => world.addJoint({ type: "ball", a, b: a }), /other than its first/],
    [() => world.addJoint({ type: "ball", a, b, limits: [0, 1] }), /a ball joint has no option "limits"/],
    [() => world.addJoint({ type: "hinge", a, b }), /needs an axis/],
    [() => world.addJoint({ type: "hinge", a, b, axis: ZERO }), /axis is zero/],
    [() => world.addJoint({ type: "ball", a, b, anchor: X, localFrames: [{}, {}] }), /not both/],
    [() => hinge.set({ collide: true, limits: [1, 0] }), /the upper limit is 0/],
    [() => hinge.set({ motor: { speed: 1 } }), /motor.maxForce is undefined/],
    [() => hinge.set({ steer: 1 }), /a hinge joint has no option "steer"/],
    [() => hinge.set({ limits: null, axes: { angularX: { limits: null } } }), /given twice/],
    [() => hinge.set({ axes: { linearX: { motor: { speed: 1, maxForce: 1 } } } }), /a locked axis/],
    [() => world.addCharacter({ height: 0.1 }), /height is 0.1/],
    [() => hero.set({ friction: 1 }), /a character has no option "friction"/],
    [() => hero.set({ stepHeight: 9 }), /stepHeight is 9/],
    [() => (hero.walk = vec(1, 1, 0)), /use jump/],
    [() => (hero.walk = { x: Infinity, z: 0 }), /the walk is/],
    [() => (hero.angularVelocity = Y), /cannot be turned/],
    [() => hero.jump(1e6), /within ±1000/],
    [() => world.castRay(ZERO, ZERO), /direction is .* not zero/],
    [() => world.castRay(ZERO, X, 100), /a query is 100, but must be an object/],
    [() => world.castRay(ZERO, X, { maxDistance: -1 }), /maxDistance is -1/],
    [() => world.overlap(sheet, {}), /a query's shape is a mesh/],
  ];
  const before = world.save();
  for (const [attempt, message] of refusals) {
    assert.throws(attempt, message);
    assert.deepEqual(world.save(), before, String(attempt));
  }
  run(world, 3);
  assert.throws(() => gone.position, /has been removed/);
});

test("what has been disposed is refused, and does not affect what outlives it", () => {
  const [world, shape] = [new World(), Shape.sphere(1)];
  const body = world.addBody({ shape });
  shape.dispose();
  assert.throws(() => world.addBody({ shape }), /this shape has been disposed/);
  assert.equal(world.castRay(vec(-5, 0, 0), X).distance, 4);

  world.dispose();
  const successor = new World().addBody({ shape: ball });
  world.dispose();
  for (const attempt of [() => world.step(), () => body.position, () => world.events]) assert.throws(attempt, /this world has been disposed/);
  assert.deepEqual([body.exists, successor.exists], [false, true]);
});

test("an argument may itself call the engine", () => {
  const world = new World();
  const leader = world.addBody({ shape: ball, position: vec(1, 2, 3) });
  const position = { x: 7, y: 8, get z() { return leader.position.z; } };
  assert.deepEqual(world.addBody({ shape: cube, position }).position, vec(7, 8, 3));
});
