import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Character, Shape, World } from "../dist/index.js";
import { X, Z, ball, cube, grounded, run, vec } from "./stage.mjs";

const PINNED = readFileSync(new URL("../../../crates/tickwind-physics/src/catalogue/hashes.rs", import.meta.url), "utf8");
const pinned = (scene) => PINNED.match(new RegExp(`"${scene}", 0x(\\w+)`))[1].replaceAll("_", "");

test("the catalogue's tower reaches the hash that it has natively", () => {
  const { world } = grounded();
  for (let level = 0; level < 10; level++) world.addBody({ shape: cube, position: vec(0, 0.5 + level, 0) });
  world.addBody({ shape: Shape.sphere(0.7), position: vec(-8, 2, 0), velocity: vec(12, 4, 0.3) });
  run(world, 240);
  assert.equal(world.hash(), pinned("tower"));
});

test("so does its wrecking ball, which has joints", () => {
  const { world } = grounded();
  let a = world.addBody({ kind: "static", shape: Shape.box(0.2, 0.2, 0.2), position: vec(0, 4.6, 0) });
  const links = Array.from({ length: 8 }, (_, i) => ({ shape: Shape.box(0.4, 0.06, 0.06), position: vec(-0.2 - 0.4 * i, 4.6, 0) }));
  [...links, { shape: ball, density: 7800, position: vec(-3.7, 4.6, 0) }].forEach((options, i) => {
    a = world.addJoint({ type: "ball", a, b: world.addBody(options), anchor: vec(-0.4 * i, 4.6, 0) }).b;
  });
  for (let i = 0; i < 5; i++) world.addBody({ shape: Shape.sphere(0.6), restitution: 0.9, position: vec(1.5 + 1.2 * i, 0.6, 0) });
  run(world, 120);
  assert.equal(world.hash(), pinned("wrecker"));
});

/** A character among crates and a driven gate. */
function yard(options) {
  const { world, ground } = grounded(options);
  world.addCharacter({ position: vec(-1.5, 0, 0) });
  for (let level = 0; level < 3; level++) world.addBody({ shape: cube, density: 30, position: vec(0, 0.5 + level, 0) });
  const gate = world.addBody({ shape: cube, position: vec(0, 2, 5) });
  world.addJoint({ type: "hinge", a: ground, b: gate, axis: Z, motor: { speed: 1, maxForce: 500 } });
  return world;
}

/** Plays one tick of a script that depends on nothing but the world, and gives the hash. */
function play(world) {
  const hero = world.bodies().find((body) => body instanceof Character);
  if (world.tick % 20 === 2) hero.walk = { x: 3, z: world.tick / 50 };
  if (world.tick === 30) hero.jump(4);
  if (world.tick % 15 === 5) world.addBody({ shape: ball, density: 50, position: vec(0.1, 4, 0) });
  if (world.tick === 40) world.body(3).remove();
  if (world.tick === 45) world.joints()[0].set({ motor: { speed: -1, maxForce: 500 } });
  world.step();
  return world.hash();
}

test("rewinding restores each earlier hash, and playing again repeats the later ones", () => {
  const world = yard();
  world.keepHistory(60);
  const hashes = [world.hash(), ...Array.from({ length: 60 }, () => play(world))];
  assert.equal(new Set(hashes).size, 61);
  for (const steps of [1, 25, 60]) {
    world.rewind(steps);
    assert.deepEqual([world.tick, world.historyLength, world.hash(), world.events], [60 - steps, 60 - steps, hashes[60 - steps], []]);
    while (world.tick < 60) assert.equal(play(world), hashes[world.tick]);
  }
  world.keepHistory(5);
  assert.throws(() => world.rewind(6), /cannot rewind 6 steps: the history holds 5/);
  world.rewind(5);
  assert.equal(world.hash(), hashes[55]);
});

test("a rewind brings back what was removed, and a body that it undoes never stands for another", () => {
  const world = new World();
  const [kept, other] = [X, vec(5, 0, 0)].map((position) => world.addBody({ shape: ball, position }));
  const joint = world.addJoint({ type: "ball", a: kept, b: other });
  world.keepHistory(10);
  kept.remove();
  const undone = world.addBody({ shape: ball });
  run(world, 10);
  world.rewind(10);
  assert.ok(world.body(kept.id) === kept && world.joints()[0] === joint);

  const next = world.addBody({ shape: cube });
  assert.deepEqual([next.id, undone.exists], [undone.id, false]);
  assert.throws(() => undone.position, /rewound/);
  run(world, 30);
  assert.ok(kept.exists && joint.exists && next.exists);
});

test("the moved poses keep a copy of the world right through rewinds", () => {
  const [world, drawn] = [yard(), new Map()];
  world.keepHistory(30);
  for (let frame = 0; frame < 130; frame++) {
    if (frame % 25 === 24) world.rewind(12);
    else play(world);
    if (frame % 3 === 1) continue;
    world.forEachMoved((body, position) => drawn.set(body, { ...position }));
    for (const body of world.bodies()) assert.deepEqual(drawn.get(body), body.position);
  }
});

test("a loaded world has the options, the objects and the future of the saved one", () => {
  const world = yard({ gravity: vec(0, -12, 0), timeStep: 1 / 50, substeps: 3 });
  while (world.tick < 35) play(world);
  const copy = World.load(world.save());
  assert.deepEqual([copy.options, copy.tick, copy.hash(), copy.joints()[0].type], [world.options, 35, world.hash(), "hinge"]);
  while (world.tick < 70) assert.equal(play(copy), play(world));
  assert.deepEqual(World.load(copy.save().buffer).save(), world.save());
});

test("a character's momentum counts in the hash", () => {
  const world = new World();
  const hero = world.addCharacter();
  const before = world.hash();
  hero.jump(1);
  assert.notEqual(world.hash(), before);
});

test("a save that is cut short or has any byte changed is refused", () => {
  const bytes = yard().save();
  for (let at = 0; at < bytes.length; at += 7) {
    assert.throws(() => World.load(bytes.subarray(0, at)), /not a saved world|cut short|unreadable/);
    assert.throws(() => World.load(bytes.with(at, bytes[at] ^ 1)), /not a saved world|damaged|unreadable/);
  }
});
