import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Shape, World, init } from "../dist/index.js";

test("nothing works before the engine is loaded, and a failed load can be tried again", async () => {
  assert.throws(() => new World(), /await init\(\)/);
  await assert.rejects(init(new Response("", { status: 404 })), /cannot load the physics engine: .*404/);
  await assert.rejects(init(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0)), /not this package's/);

  const bytes = await readFile(new URL("../engine/physics.wasm", import.meta.url));
  await Promise.all([init(Promise.resolve(new Response(bytes))), init()]);
  await assert.rejects(init(bytes), /called already/);
  assert.equal(new World().addBody({ shape: Shape.box(1, 1, 1) }).mass, 1000);
});
