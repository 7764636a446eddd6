import assert from "node:assert/strict";
import { test } from "node:test";
import { Shape } from "../dist/index.js";
import { G, Y, ZERO, grounded, near, run, vec } from "./stage.mjs";

test("a character walks at its speed, up a low step and no farther than a wall", () => {
  const { world } = grounded();
  const step = world.addBody({ kind: "static", shape: Shape.box(4, 0.6, 4), position: vec(4, 0, 0) });
  const wall = world.addBody({ kind: "static", shape: Shape.box(1, 8, 4), position: vec(4.5, 0, 0) });
  const hero = world.addCharacter({ radius: 0.4 });
  hero.walk = { x: 3, z: 0 };
  run(world, 20);
  near(hero.position, vec(1, 0, 0), 0.02);
  near(hero.actualVelocity, vec(3, 0, 0), 0.01);
  run(world, 80);
  near(hero.position, vec(3.6, 0.3, 0), 0.03);
  assert.ok(hero.grounded && hero.ground === step && hero.obstacle.body === wall);
  near(hero.groundNormal, Y, 1e-4);
  assert.deepEqual(hero.walk, { x: 3, z: 0 });
});

test("a jump rises by its speed squared over 2 g", () => {
  const { world } = grounded();
  const hero = world.addCharacter();
  run(world, 5);
  hero.jump(5);
  const heights = Array.from({ length: 70 }, () => (world.step(), hero.position.y));
  near(Math.max(...heights), 25 / (2 * G), 0.06);
  assert.ok(hero.grounded);
});

test("a character that crouches passes under a beam, and queries find it", () => {
  const { world } = grounded();
  world.addBody({ kind: "static", shape: Shape.box(1, 1, 4), position: vec(2, 1.8, 0) });
  const hero = world.addCharacter({ position: ZERO });
  hero.walk = vec(3, 0, 0);
  run(world, 60);
  assert.ok(hero.position.x < 1.5);
  hero.set({ height: 1.25 });
  run(world, 60);
  assert.ok(hero.position.x > 4);
  assert.equal(hero.build.height, 1.25);
  assert.equal(world.castRay(vec(9, 1, 0), vec(-1, 0, 0)).body, hero);
});
