// Running the determinism checks, natively and as wasm.

import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";

export const NATIVE = join(process.env.EXAMPLES_BIN, "same_bits_native");

/** The program fails by itself if a hash is not as pinned. */
export async function hashes(program, ...words) {
  const { stdout } = await promisify(execFile)(program, words);
  return stdout.trim().split("\n").map((line) => line.split(" ").at(-1));
}

/** Runs in Node or in a page. The checks call none of the module's imports. */
export async function inWasm(base64) {
  const module = await WebAssembly.compile(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0)));
  const unused = new Proxy({}, { get: () => new Proxy({}, { get: (_, name) => () => { throw new Error(name); } }) });
  const { exports } = await WebAssembly.instantiate(module, unused);
  const found = [];
  for (let hash; (hash = BigInt.asUintN(64, exports.same_bits(found.length))); ) found.push(hash.toString(16).padStart(16, "0"));
  return found;
}

export const expected = await hashes(NATIVE);
export const wasm = readFileSync(process.env.SAME_BITS_WASM, "base64");
