// Times `@tickwind/physics` beside Rapier, Jolt and Havok, and weighs its download. The package must be built.
//
//     node physics.mjs FILE [SCENE...]
//
// FILE gets the figures as JSON. A step's time includes reading every moved pose. It is CPU time, and the engines take
// turns, so that other load on the machine falls on all alike.

import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import process from "node:process";
import { setFlagsFromString } from "node:v8";
import { SCENES } from "./physics/scenes.mjs";

const TURNS = 24;
const STEPS_PER_TURN = 10;
const [OURS, ...PEERS] = ["tickwind", "rapier", "jolt", "havok"];

const [file, ...chosen] = process.argv.slice(2);
if (!file || !chosen.every((name) => Object.hasOwn(SCENES, name))) {
  console.error(`usage: node physics.mjs FILE [${Object.keys(SCENES).join("|")}]...`);
  process.exit(2);
}

// Every engine is fully optimised before its first step. Otherwise the compiler's threads would be timed with it.
setFlagsFromString("--no-liftoff");
setFlagsFromString("--no-wasm-lazy-compilation");
const engines = {};
for (const name of [OURS, ...PEERS]) engines[name] = await import(`./physics/${name}.mjs`);
const { check } = await import("./physics/checks.mjs");

function cpuMs(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Gives each engine's ms a step, and its error in mm. */
function race(name) {
  const scene = SCENES[name]();
  const runs = Object.entries(engines).map(([engine, { build }]) => ({ engine, world: build(scene), ms: 0 }));
  for (let turn = 0; turn < TURNS; turn++) {
    for (const run of runs) {
      run.ms += cpuMs(() => {
        for (let step = 0; step < STEPS_PER_TURN; step++) run.world.advance();
      });
    }
  }
  return Object.fromEntries(runs.map(({ engine, world, ms }) => {
    const errorMm = 1000 * check(name, scene, engine, world.poses());
    world.free();
    return [engine, { ms: ms / (TURNS * STEPS_PER_TURN), errorMm }];
  }));
}

/** The tarball that npm would publish, in kB. It is gzipped, and holds all that a page downloads besides the types and the README. */
function downloadKb() {
  const report = execSync("npm pack --dry-run --json", { cwd: new URL("../../../packages/physics", import.meta.url), encoding: "utf8" });
  return JSON.parse(report)[0].size / 1000;
}

const [figures, ratios] = [{ "script.physics_kb": downloadKb() }, []];
for (const name of chosen.length > 0 ? chosen : Object.keys(SCENES)) {
  const results = race(name);
  const ratio = results[OURS].ms / Math.min(...PEERS.map((peer) => results[peer].ms));
  ratios.push((figures[`script.physics.${name}.ratio`] = ratio));
  for (const [engine, { ms, errorMm }] of Object.entries(results)) {
    Object.assign(figures, { [`script.physics.${name}.${engine}_ms`]: ms, [`script.physics.${name}.${engine}_error_mm`]: errorMm });
  }
  const columns = Object.entries(results).map(([engine, { ms, errorMm }]) => `${engine} ${ms.toFixed(1)} (${errorMm.toFixed(1)})`);
  console.log(`${name}, ms a step (error in mm): ${columns.join(", ")}; ratio ${ratio.toFixed(2)}`);
}
if (chosen.length === 0) figures["script.physics_ratio"] = ratios.reduce((product, ratio) => product * ratio) ** (1 / ratios.length);
writeFileSync(file, `${JSON.stringify(figures, null, 2)}\n`);
// Jolt's idle workers would keep the process alive.
process.exit(0);
