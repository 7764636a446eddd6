// Builds for machines other than this one, which take too long for every change: `cargo xtask machines`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { start, until } from "./arena.mjs";
import { NATIVE, expected, hashes, inWasm, wasm } from "./bits.mjs";
import { scratch } from "./examples.mjs";
import { needs } from "./needs.mjs";

const ELF_MACHINE_ARM64 = 183;

test("a folder built for Linux on Arm runs there, and a copy of it is still compressed", needs(["qemu"]), async (t) => {
  const [built, copy] = ["dist", "copy"].map((name) => join(scratch(t), name));
  const flags = ["--package", "arena", "--quick", "--target", "aarch64-unknown-linux-gnu", "--out", built];
  execFileSync(process.env.TICKWIND_BIN, ["build", ...flags], { stdio: ["ignore", "ignore", "inherit"] });
  assert.equal(readFileSync(join(built, "server")).readUInt16LE(18), ELF_MACHINE_ARM64);

  cpSync(built, copy, { recursive: true });
  const files = readdirSync(join(copy, "web"));
  for (const name of files.filter((name) => name.endsWith(".gz"))) utimesSync(join(copy, "web", name), 0, 0);
  const server = start(t, "qemu-aarch64", ["-L", "/usr/aarch64-linux-gnu", join(copy, "server"), "serve", "--port", "0", "--bots", "0"]);
  const url = await until(() => `a URL, after ${server.log}`, () => server.lines[0]);
  const module = files.find((name) => name.endsWith(".wasm"));
  const response = await fetch(`${url}/${module}`, { headers: { "accept-encoding": "gzip" } });
  assert.equal(response.headers.get("content-encoding"), "gzip");
  assert.ok(Buffer.from(await response.arrayBuffer()).equals(readFileSync(join(built, "web", module))));
});

test("x86-64 without AVX2, and Arm, give the same bits", needs(["qemu"]), async () => {
  const withoutAvx = hashes("qemu-x86_64", "-cpu", "Nehalem", NATIVE);
  const arm = hashes("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", process.env.ARM_SAME_BITS);
  assert.deepEqual(await Promise.all([withoutAvx, arm]), [expected, expected]);
});

test("a release build, as wasm, gives the same bits", async () => {
  assert.deepEqual(await inWasm(wasm), expected);
});
