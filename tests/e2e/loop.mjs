// Times `tickwind dev` on a new game: from empty build folders to a served page, and from a saved
// edit until the page plays by it, in the same match.
//
//     node loop.mjs TICKWIND FIGURES.json [BASELINE_SECONDS]
//
// With FIRST_BUILD_ONLY set it stops after the first, which is how to time an older command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { start, until } from "./arena.mjs";
import { launch, scratch } from "./examples.mjs";

const WEBGPU = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];
const WASM = "wasm32-unknown-unknown";
const EDITS = 5;
const PROBE = `.on_frame(|frame| {
    let Some(me) = frame.me() else { return };
    frame.publish("playing", format!("{SPEED} {me}"));
})`;

const [tickwind, output, baseline] = process.argv.slice(2);
const endings = [];
const run = { after: (end) => endings.unshift(end) };
const secondsSince = (time) => (performance.now() - time) / 1000;

/** An empty cache, but for the wasm target where that had to be built. */
function emptyCache(home) {
  const ours = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "tickwind");
  for (const compiler of existsSync(ours) ? readdirSync(ours) : []) {
    if (!compiler.startsWith("rust-") || !existsSync(join(ours, compiler, WASM))) continue;
    mkdirSync(join(home, "cache/tickwind", compiler), { recursive: true });
    symlinkSync(join(ours, compiler, WASM), join(home, "cache/tickwind", compiler, WASM));
  }
  return join(home, "cache");
}

/** The median seconds from saving a new speed until the page's player, who stays the same, has it. */
async function timeEdits(url, file) {
  const page = await (await launch(run, WEBGPU)).newPage({ viewport: { width: 320, height: 200 } });
  await page.goto(url);
  const playing = async () => (await page.evaluate(() => document.getElementById("tickwind").dataset.playing).catch(() => ""))?.split(" ");
  const playsAt = (speed) => until(`a speed of ${speed}`, async () => {
    const [shown, player] = (await playing()) ?? [];
    return Number(shown) === speed && player;
  });
  const [player, times] = [await playsAt(6), []];
  for (let speed = 7; times.length < EDITS; speed++) {
    await sleep(2000);
    const savedAt = performance.now();
    writeFileSync(file, readFileSync(file, "utf8").replace(/SPEED: f32 = .*;/, `SPEED: f32 = ${speed}.0;`));
    assert.equal(await playsAt(speed), player, "the player was not kept");
    times.push(secondsSince(savedAt));
  }
  console.error(`The edits took ${times.map((time) => time.toFixed(1)).join(", ")} s.`);
  return times.sort((a, b) => a - b)[Math.floor(EDITS / 2)];
}

try {
  const home = scratch(run);
  const [game, file] = [join(home, "game"), join(home, "game/src/lib.rs")];
  const env = { ...process.env, XDG_CACHE_HOME: emptyCache(home), CARGO_TARGET_DIR: join(game, "target") };
  delete env.CARGO_INCREMENTAL;
  execFileSync(tickwind, ["new", game]);
  writeFileSync(file, readFileSync(file, "utf8").replace(".predict(walk)", `$&${PROBE}`));
  execFileSync("cargo", ["fetch", "--quiet"], { cwd: game, stdio: "inherit" });

  const began = performance.now();
  const dev = start(run, tickwind, ["dev", "--port", "0"], { cwd: game, env });
  while (!dev.lines[0]) {
    assert.equal(dev.child.exitCode, null, dev.log.join("\n"));
    await sleep(100);
  }
  const figures = { "loop.first_build_s": secondsSince(began) };
  if (baseline) figures["loop.first_build_ratio"] = figures["loop.first_build_s"] / Number(baseline);
  if (!process.env.FIRST_BUILD_ONLY) figures["loop.edit_s"] = await timeEdits(dev.lines[0], file);
  writeFileSync(output, JSON.stringify(figures));
} finally {
  for (const end of endings) await end();
}
