// Games in TypeScript, in browsers.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { PNG } from "pngjs";
import { open, patch, until } from "./arena.mjs";
import { launchWithTabs } from "./browsers.mjs";
import { launch, scratch } from "./examples.mjs";
import { testNeeding } from "./needs.mjs";
import { create, env, npm, ROOT, serving } from "./npm.mjs";

const test = testNeeding("linux", "time");

const picture = async (page) => PNG.sync.read(await page.screenshot());
const isBlue = (r, g, b) => b > 150 && b > r + 70 && b > g + 30 && r < 110;
const isOrange = (r, g, b) => r > 150 && r > b + 90 && g > b + 40;

function change(folder, from, to) {
  const [path, text] = [join(folder, "src/game.ts"), readFileSync(join(folder, "src/game.ts"), "utf8")];
  assert.ok(text.includes(from), from);
  writeFileSync(path, text.replace(from, () => to));
}

test("three commands put two browsers in one match, which then takes edits and survives mistakes", async (t) => {
  const folder = create(scratch(t), "gold-rush");
  const server = await serving(t, folder, "npm", "run", "dev", "--", "--port", "0");
  const browser = await launch(t);
  const pages = [];
  for (const name of ["Ann", "Bo"]) {
    pages.push(await open(browser, `${server.url}?name=${name}`, "connection"));
    await until(`${name} to play`, async () => (await pages.at(-1).fact("connection")) === "playing");
  }
  const [ann, bo] = pages;
  await until("each to see both", async () => (await Promise.all(pages.map(({ page }) => picture(page)))).every((it) => patch(it, isBlue).count > 50 && patch(it, isOrange).count > 50));
  for (const { page } of pages) await page.evaluate(() => (globalThis.wasNotReloaded = true));

  await t.test("an edit reaches the server and both pages at one tick, and each keeps its player", async () => {
    await ann.page.keyboard.down("s");
    await sleep(1500);
    await ann.page.keyboard.up("s");
    change(folder, "  .predict(walk);", `  .predict(walk)
  .replicate(Since)
  .predict((game) => game.query(mut(Walker)).entities().forEach((it) => game.has(it, Since) || game.insert(it, Since({ tick: game.tick() }))))
  .onFrame((frame) => {
    frame.publish("since", frame.query(Since).rows().map(([since]) => since.tick).join());
    frame.publish("mine", JSON.stringify([frame.me(), frame.query(Player).count(), frame.stats().corrections, frame.me() && frame.pose(frame.me()!)?.position.z]));
  });`);
    change(folder, "/** Runs once", 'const Since = component("Since", { tick: 0 });\n\n/** Runs once');
    const ticks = await until("the new rule", async () => {
      const told = (await Promise.all(pages.map((it) => it.fact("since")))).join().split(",");
      return told.length === 4 && told.every(Boolean) && told;
    });
    assert.equal(new Set(ticks).size, 1, String(ticks));
    const [[, players, corrections, z], [, , others]] = await Promise.all(pages.map(async (it) => JSON.parse(await it.fact("mine"))));
    assert.ok(players === 2 && z > 1 && corrections + others === 0, `${players} ${z} ${corrections} ${others}`);
  });

  await t.test("what a script throws is on the page with its line, and the match goes on", async () => {
    change(folder, "function walk(game: Predicted): void {\n", 'function walk(game: Predicted): void {\n  if (game.tick() % 60 === 0) throw new Error("<b>tripped</b>");\n');
    const line = readFileSync(join(folder, "src/game.ts"), "utf8").split("\n").findIndex((it) => it.includes("tripped")) + 1;
    const thrown = `\`walk\` has thrown Error: <b>tripped</b>\\s+at src/game.ts:${line}:`;
    const shown = () => bo.page.locator("#tickwind-faults").innerText({ timeout: 100 }).catch(() => "");
    await until("both faults", async () => [`^${thrown}`, `^On the server, ${thrown}`].every(((text) => (it) => new RegExp(it, "m").test(text))(await shown())));
    assert.equal(await bo.fact("connection"), "playing");

    change(folder, 'if (game.tick() % 60 === 0) throw new Error("<b>tripped</b>");', "Math.random();");
    await bo.page.locator("#note", { hasText: `src/game.ts:${line}:3: \`Math.random\` differs` }).waitFor();
    change(folder, "  Math.random();\n", "");
    await until("the page to be clear", async () => !(await shown()) && !(await bo.page.locator("#note").innerText()) && (await bo.fact("connection")) === "playing");
  });

  await t.test("the inspector and an assistant's tools follow the server through an edit", async () => {
    const client = new Client({ name: "test", version: "1" });
    await client.connect(new StdioClientTransport({ command: "npx", args: ["tickwind", "mcp"], cwd: folder, env }));
    t.after(() => client.close());
    await ann.page.keyboard.press("F8");
    await ann.page.setViewportSize({ width: 900, height: 500 });
    await ann.page.getByText("Bo", { exact: true }).first().waitFor();
    change(folder, "  .predict(walk)\n", '  .predict(walk)\n  .onServer((game) => game.tagged("late").length || game.spawn(Tag("late")))\n');
    change(folder, "t, vec3,", "t, Tag, vec3,");
    const found = await client.callTool({ name: "find", arguments: { text: "late" } });
    assert.match(found.content[0].text, /"name":"late"/);
    await ann.page.getByText("late", { exact: true }).first().waitFor();
    await ann.page.getByText("Waiting for the server").waitFor({ state: "hidden" });
  });

  for (const { page, errors } of pages) assert.deepEqual([await page.evaluate(() => globalThis.wasNotReloaded), errors], [true, []]);
  await server.stop();
  assert.match(npm(folder, "test"), /pass 1\b/);

  npm(folder, "run", "build");
  const shipped = await serving(t, folder, "node", "dist/server.mjs", "serve", "--port", "0", "--drain", "0");
  for (const { page } of pages) await page.close();
  const visitor = await open(browser, shipped.url, "connection");
  await until("a visitor to see their player", async () => patch(await picture(visitor.page), isBlue).count > 50);
  await shipped.stop();
});

test("among 50,000 entities, the inspector over the game saves a level's prop, and finds it there under the next server", async (t) => {
  const folder = create(scratch(t), "crowded");
  cpSync(join(ROOT, "crates/tickwind/assets"), join(folder, "assets"), { recursive: true });
  change(folder, "  .onStart(buildLevel)\n", `  .startsIn("room.glb")
  .interest(20)
  .onStart((game) => Array.from({ length: 50_000 }, (_, at) => game.spawn(Tag(\`pebble \${at}\`), Pose.at(at % 250 * 4 + 30, 0, Math.floor(at / 250) * 4))))
`);
  change(folder, "t, vec3,", "t, Tag, vec3,");
  change(folder, "/** Runs once", 'component("Loot", { worth: t.u32 });\n\n/** Runs once');
  const server = await serving(t, folder, "npm", "run", "dev", "--", "--port", "0");
  const { page, fact, errors } = await open(await launch(t), `${server.url}?quality=low`, "connection", { viewport: { width: 900, height: 520 }, deviceScaleFactor: 0.4 });
  await until("play", async () => (await fact("connection")) === "playing");
  await page.keyboard.press("F8");
  for (const name of ["pebble 49999", "Lintel"]) {
    const start = performance.now();
    await page.getByLabel("Search").fill(name);
    await page.getByText(name, { exact: true }).dispatchEvent("click");
    await page.getByRole("heading", { name }).waitFor();
    t.diagnostic(`${name} was found and shown in ${Math.round(performance.now() - start)} ms`);
  }
  const height = page.getByLabel("Pose.position.y");
  await height.fill("3.5");
  await height.press("Enter");
  await page.locator("button:enabled", { hasText: "Save" }).dispatchEvent("click");
  await until("the next server", () => server.log.some((line) => line.startsWith("The change is in the match")));
  assert.match(readFileSync(join(folder, "assets/room.edits.json"), "utf8"), /Lintel[^]*3\.5/);
  const clock = () => page.locator(".clock").innerText();
  const then = await clock();
  await until("the inspector to go on", async () => (await clock()) !== then && (await fact("connection")) === "playing");
  await page.getByText("Waiting for the server").waitFor({ state: "hidden" });
  assert.deepEqual([await height.inputValue(), errors], ["3.5", []]);
  await server.stop();
});

test("a three.js game with an HTML menu topples crates for a minute in Chromium and Firefox, with no correction", async (t) => {
  const folder = create(scratch(t), "toppling");
  for (const part of ["src", "index.html"]) cpSync(join(ROOT, "packages/examples/toppling", part), join(folder, part), { recursive: true });
  npm(folder, "install", "three");
  npm(folder, "exec", "tickwind", "build");
  // What is deployed needs nothing beside it.
  const deployed = join(scratch(t), "deployed");
  cpSync(join(folder, "dist"), deployed, { recursive: true });
  const server = await serving(t, deployed, "node", "server.mjs", "serve", "--port", "0", "--drain", "0", "--record", "match.replay");

  const tabs = [];
  for (const name of ["chromium", "firefox"]) tabs.push({ name, ...(await (await launchWithTabs(t, name))(t)) });
  for (const { page } of tabs) {
    await page.goto(`${server.url}?lag=150ms&loss=2%25`);
    await page.waitForSelector("#name", { visible: true });
  }
  for (const { name, page, visibleText } of tabs) {
    await page.type("#name", name);
    await page.click("#menu button");
    await until(`${name} to play`, async () => (await visibleText("scores"))?.includes(`${name}: `));
  }
  await sleep(60_000);

  for (const { name, fact, visibleText, picture, read, errors } of tabs) {
    assert.equal(await fact("corrections"), "0", name);
    const scores = [...(await visibleText("scores")).matchAll(/: (\d+) toppled/g)].map(([, count]) => Number(count));
    assert.ok(scores.length === 2 && scores.every((count) => count >= 8), `${name}: ${scores}`);
    assert.ok(patch(await picture(), (r, g, b) => r > g + 20 && g > b + 20).count > 100, `${name} draws crates`);
    const fetched = await read(() => performance.getEntriesByType("resource").map((it) => it.name).filter((it) => it.includes("/engine/")));
    assert.ok(fetched.length > 0 && fetched.every((it) => it.includes("/engine/bare/")), String(fetched));
    assert.deepEqual(errors, []);
  }
  await server.stop();
  assert.match(execFileSync("node", ["server.mjs", "replay", "match.replay", "--verify"], { cwd: deployed, encoding: "utf8" }), /^\d{4,} ticks match/);
});
