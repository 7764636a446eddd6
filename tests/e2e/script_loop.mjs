// Times a TypeScript game's first start, its edits and its ticks: `node script_loop.mjs FIGURES TARBALLS RUST_GAME`.
// `cargo xtask bench script` runs it. The last is the tutorial's game in Rust, with the same bots.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { open, start, until, WEBGPU_FLAGS } from "./arena.mjs";
import { launch, scratch } from "./examples.mjs";
import { create, env, npm, serving } from "./npm.mjs";
import { followTutorial } from "./tutorial.mjs";

const [file, tarballs, rust] = process.argv.slice(2);
const [EDITS, BOTS, ROUNDS] = [7, 100, 3];
const figures = {};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function change(path, from, to) {
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
}

/** The server writes the edit's number into each player, and the page shows its own copy of the number beside that. */
const PROBE = `  .replicate(Edit)
  .onServer((game) => game.query(Player).entities().forEach((player) => game.insert(player, Edit({ number: EDIT }))))
  .onFrame((frame) => frame.publish("edit", \`\${EDIT} \${frame.query(Edit).find()?.[0].number}\`))
  .predict(walk);
`;

async function timeEdits(t, folder, url) {
  const game = join(folder, "src/game.ts");
  const original = readFileSync(game, "utf8");
  change(game, "  .predict(walk);\n", PROBE);
  change(game, "const SPEED", 'const EDIT = 0, Edit = component("Edit", { number: 0 });\nconst SPEED');
  const { page } = await open(await launch(t, WEBGPU_FLAGS), url, "edit", { viewport: { width: 320, height: 200 } });
  const times = [];
  for (let edit = 1; edit <= EDITS; edit++) {
    await sleep(3000);
    const shown = page.locator(`#tickwind[data-edit="${edit} ${edit}"][data-connection="playing"]`);
    const seen = page.evaluate((edit) => new Promise((resolve) => {
      const canvas = document.getElementById("tickwind");
      new MutationObserver(() => canvas.dataset.edit === `${edit} ${edit}` && canvas.dataset.connection === "playing" && resolve(Date.now())).observe(canvas, { attributes: true });
    }), edit);
    await sleep(500);
    const savedAt = Date.now();
    change(game, /EDIT = \d+/, `EDIT = ${edit}`);
    times.push(((await seen) - savedAt) / 1000);
    await shown.waitFor();
  }
  await page.close();
  writeFileSync(game, original);
  console.log("edits took", times.join(", "));
  return median(times);
}

/**
 * The mean of a server's whole ticks over eight seconds, after six in which its code warms up, in milliseconds. Its bots are
 * clients over WebSocket, or else are seated by the server, and think there.
 */
async function timeTicks(t, folder, areClients, [program, ...words]) {
  const server = await serving(t, folder, program, ...words, "serve", "--port", "0", "--drain", "0", "--seats", "128", "--bots", String(areClients ? 0 : BOTS));
  const load = ["bots", server.url, "-n", String(BOTS), "--seconds", "16", "--transport", "websocket", "--frame-rate", "20"];
  const clients = areClients && start(t, "nice", [program, ...words, ...load], { cwd: folder });
  const metrics = await until("the metrics' address", () => server.log.join().match(/metrics are at (\S+)/)?.[1]);
  const read = async () => {
    const text = await (await fetch(metrics)).text();
    return ["sum", "count"].map((part) => Number(text.match(new RegExp(`^tickwind_tick_seconds_${part} (\\S+)`, "m"))[1]));
  };
  await sleep(6000);
  const [before, , after] = [await read(), await sleep(8000), await read()];
  if (clients) assert.equal(await clients.exit, 0, clients.log.join("\n"));
  await server.stop();
  return (1000 * (after[0] - before[0])) / (after[1] - before[1]);
}

test("the figures", async (t) => {
  const home = scratch(t);
  // With nothing in npm's cache, as on a new machine.
  env.npm_config_cache = join(home, "cache");
  const began = performance.now();
  const folder = create(home, "gold-rush", tarballs);
  const dev = await serving(t, folder, "npm", "run", "dev", "--", "--port", "0");
  await (await fetch(dev.url)).text();
  figures["script.first_play_s"] = (performance.now() - began) / 1000;
  figures["script.edit_s"] = await timeEdits(t, folder, dev.url);
  await dev.stop();

  followTutorial("tutorial-typescript.md", folder);
  change(join(folder, "src/game.ts"), "  .with(trampolines)\n", `  .bots(0, Controls, (world, bot) => {
    const turn = world.tick() / 60 + (world.get(bot, Player)?.id ?? 0);
    return { walk: { x: Math.cos(turn), y: Math.sin(turn) }, jump: world.tick() % 120 === 0 };
  })\n`);
  npm(folder, "exec", "tickwind", "build");
  for (const [name, areClients] of [["tick", true], ["seated_tick", false]]) {
    const [ours, theirs] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await timeTicks(t, folder, areClients, ["node", "dist/server.mjs"]));
      theirs.push(await timeTicks(t, folder, areClients, [rust]));
    }
    Object.assign(figures, { [`script.${name}_ms`]: median(ours), [`script.${name}_in_rust_ms`]: median(theirs), [`script.${name}_ratio`]: median(ours) / median(theirs) });
  }
  writeFileSync(file, JSON.stringify(figures));
  console.log(figures);
});
