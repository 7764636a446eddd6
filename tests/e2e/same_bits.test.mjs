// The pinned hashes, on threads and as wasm. `machines.mjs` has the other machines.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NATIVE, expected, hashes, inWasm, wasm } from "./bits.mjs";
import { launch } from "./examples.mjs";
import { needs } from "./needs.mjs";

test("2 and 4 threads give the same bits as one", async () => {
  assert.ok(expected.length > 20);
  for (const threads of ["2", "4"]) assert.deepEqual(await hashes(NATIVE, threads), expected);
});

test("wasm in Node gives the same bits", async () => {
  assert.deepEqual(await inWasm(wasm), expected);
});

test("wasm in Chromium gives the same bits", needs(["chromium", "time"]), async (t) => {
  const page = await (await launch(t)).newPage();
  assert.deepEqual(await page.evaluate(inWasm, wasm), expected);
});
