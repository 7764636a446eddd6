// The choice of tests on systems that lack something.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { scratch } from "./examples.mjs";
import { needs } from "./needs.mjs";

test("nothing is skipped on a Linux PC, even with no browser installed", () => {
  assert.equal(needs(["chromium", "firefox", "linux", "qemu", "unix"], { platform: "linux", arch: "x64" }).skip, false);
});

test("a Mac runs what its browsers and its signals allow", () => {
  const mac = { platform: "darwin", arch: "arm64", chromium: "chrome" };
  assert.equal(needs(["chromium", "unix"], mac).skip, false);
  assert.equal(needs(["firefox", "linux"], mac).skip, "needs Firefox, and Linux");
});

test("a run on Windows passes, and ends by naming what it left out", (t) => {
  const [file, here] = [join(scratch(t), "sample.test.mjs"), (name) => new URL(name, import.meta.url).href];
  writeFileSync(file, `
    import { testNeeding } from "${here("needs.mjs")}";
    Object.defineProperty(process, "platform", { value: "win32" });
    testNeeding()("anywhere", () => {});
    testNeeding("unix")("with signals", () => { throw new Error("it ran"); });`);
  const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
  const { status, stdout } = spawnSync(process.execPath, ["--test", `--test-reporter=${here("skipped.mjs")}`, file], { env, encoding: "utf8" });
  assert.deepEqual([status, stdout.trim()], [0, "Not run on this machine:\n  with signals: needs Unix signals and a shell"]);
});
