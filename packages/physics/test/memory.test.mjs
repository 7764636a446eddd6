import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { Shape, World, memoryBytes } from "../dist/index.js";
import { ball, near, run, vec } from "./stage.mjs";

setFlagsFromString("--expose-gc");
const gc = runInNewContext("gc");

async function collect() {
  // A weak reference holds until its task ends, and finalisers run in a later task.
  await setTimeout(1);
  gc();
  await setTimeout(1);
}

function playAndForget() {
  const world = new World();
  world.addBody({ kind: "static", shape: Shape.heightfield(new Float32Array(32 * 32), 32, 1) }).userData = world;
  world.step();
}

test("worlds and shapes that nothing refers to are freed, so their memory is used again", async () => {
  const start = memoryBytes();
  for (let i = 0; i < 8; i++) playAndForget();
  const [full, cost] = [memoryBytes(), memoryBytes() - start];
  assert.ok(cost > 5e5);
  for (let round = 0; round < 3; round++) {
    await collect();
    for (let i = 0; i < 8; i++) playAndForget();
  }
  assert.ok(memoryBytes() - full < cost, `it grew by ${memoryBytes() - full} bytes, and one round takes ${cost}`);
});

test("a body keeps its world and its shape alive", async () => {
  const body = new World().addBody({ shape: Shape.box(1, 2, 3), density: 1, position: vec(1, 2, 3) });
  await collect();
  playAndForget();
  near(body.position, vec(1, 2, 3), 0);
  assert.equal(body.mass, 6);
});

test("a world lets go of what was removed once the history cannot bring it back", async () => {
  const world = new World();
  world.keepHistory(5);
  const references = (() => {
    const [a, b] = [0, 2].map((x) => world.addBody({ shape: ball, position: vec(x, 0, 0) }));
    const joint = world.addJoint({ type: "ball", a, b });
    a.remove();
    return [new WeakRef(a), new WeakRef(joint)];
  })();
  run(world, 8);
  await collect();
  assert.deepEqual(references.map((reference) => reference.deref()), [undefined, undefined]);
  assert.equal(world.bodies().length, 1);
});

test("poses that have been read outlast the growth of the engine's memory", () => {
  const world = new World();
  world.addBody({ shape: ball, position: vec(1, 2, 3) });
  const [poses, before, kept] = [world.movedPoses(), memoryBytes(), []];
  while (memoryBytes() === before) kept.push(new World());
  assert.deepEqual([...poses], [0, 1, 2, 3, 0, 0, 0, 1]);
});
