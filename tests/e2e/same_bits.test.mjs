// The pinned hashes, on every kind of machine that can be had here.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { launch } from "./examples.mjs";
import { needs } from "./needs.mjs";

const NATIVE = join(process.env.EXAMPLES_BIN, "same_bits_native");

/** The program fails by itself if a hash is not as pinned. */
async function hashes(program, ...words) {
  const { stdout } = await promisify(execFile)(program, words);
  return stdout.trim().split("\n").map((line) => line.split(" ").at(-1));
}

/** Runs in Node or in a page. The checks call none of the module's imports. */
async function inWasm(base64) {
  const module = await WebAssembly.compile(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
  const unused = new Proxy({}, { get: () => new Proxy({}, { get: (_, name) => () => { throw new Error(name); } }) });
  const { exports } = await WebAssembly.instantiate(module, unused);
  const found = [];
  for (let hash; (hash = BigInt.asUintN(64, exports.same_bits(found.length))); ) found.push(hash.toString(16).padStart(16, "0"));
  return found;
}

const expected = await hashes(NATIVE);
const wasm = readFileSync(process.env.SAME_BITS_WASM, "base64");

test("2 and 4 threads give the same bits as one", async () => {
  assert.ok(expected.length > 20);
  for (const threads of ["2", "4"]) assert.deepEqual(await hashes(NATIVE, threads), expected);
});

test("x86-64 without AVX2, and Arm, give the same bits", needs(["qemu"]), async () => {
  const withoutAvx = hashes("qemu-x86_64", "-cpu", "Nehalem", NATIVE);
  const arm = hashes("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", process.env.ARM_SAME_BITS);
  assert.deepEqual(await Promise.all([withoutAvx, arm]), [expected, expected]);
});

test("a release build, as wasm in Node, gives the same bits", async () => {
  assert.deepEqual(await inWasm(wasm), expected);
});

test("wasm in Chromium gives the same bits", needs(["chromium"]), async (t) => {
  const page = await (await launch(t)).newPage();
  assert.deepEqual(await page.evaluate(inWasm, wasm), expected);
});
