import assert from "node:assert/strict";
import { test } from "node:test";
import { World } from "../dist/index.js";
import { X, Y, ZERO, ball, cube, near, vec } from "./stage.mjs";

const world = new World();
const kinds = [{ kind: "static", sensor: true }, { kind: "static" }, { kind: "kinematic", layers: 2 }, { kind: "dynamic" }];
const row = kinds.map((options, index) => world.addBody({ shape: ball, position: vec(2 + 2 * index, 0, 0), ...options }));
const places = (hits) => hits.map((hit) => row.indexOf(hit.body));

test("a ray meets a sphere where Pythagoras says", () => {
  const hit = world.castRay(vec(0, 0.3, 0), vec(9, 0, 0));
  assert.equal(hit.body, row[1]);
  near(hit.distance, 3.6, 1e-5);
  near(hit.point, vec(3.6, 0.3, 0), 1e-5);
  near(hit.normal, vec(-0.8, 0.6, 0), 1e-5);
  assert.equal(world.castRay(ZERO, Y), null);
});

test("each option narrows or widens what is found", () => {
  const cases = [
    [{}, [1, 2, 3]],
    [{ sensors: true }, [0, 1, 2, 3]],
    [{ maxDistance: 6 }, [1, 2]],
    [{ mask: ~2 }, [1, 3]],
    [{ kinds: ["kinematic", "dynamic"] }, [2, 3]],
    [{ exclude: row[1] }, [2, 3]],
    [{ exclude: [row[1], row[3]] }, [2]],
  ];
  for (const [options, found] of cases) {
    assert.deepEqual(places(world.castRayAll(ZERO, X, options)), found);
    assert.deepEqual(places(world.castShapeAll(cube, {}, X, options)), found);
  }
});

test("casts, overlaps and closest points give distances between surfaces", () => {
  near(world.castShape(cube, { position: ZERO }, X).distance, 3, 0.002);
  const [overlap, ...others] = world.overlap(ball, { position: vec(4, 0.75, 0) });
  near(overlap.distance, -0.25, 1e-5);
  assert.deepEqual(others, []);
  assert.deepEqual(places(world.overlap(ball, { position: vec(4.5, 0, 0) }, { maxDistance: 1 })), [1, 2]);
  near(world.closestPoint(vec(8, 3, 0)).point, vec(8, 0.5, 0), 1e-5);
});
