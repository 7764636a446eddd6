// The arena in Chromium.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { WEBGPU_FLAGS, cratePixels, join, open, server, until } from "./arena.mjs";
import { launch } from "./examples.mjs";
import { needs, testNeeding } from "./needs.mjs";

const test = testNeeding("chromium");

/** Where the upper crates of the nearest tower are, from the first two spawns. */
const TOWER_TOP = { first: [0.46, 0.2, 0.54, 0.34], second: [0.55, 0.2, 0.66, 0.34] };

test("a WebGPU page and a WebGL2 page both see one player topple a tower", async (t) => {
  const { url } = await server(t);
  const walker = await join(await launch(t, WEBGPU_FLAGS), `${url}?name=Walker`);
  const watcher = await join(await launch(t), `${url}?name=Bo&transport=websocket`);
  assert.deepEqual([await walker.fact("backend"), await watcher.fact("backend")], ["webgpu", "webgl2"]);

  const views = [[walker, TOWER_TOP.first], [watcher, TOWER_TOP.second]];
  const standing = [];
  for (const [player, region] of views) {
    // On so small a page the scoreboard lies over a tower.
    await player.page.addStyleTag({ content: "#tickwind-widgets { display: none !important }" });
    await until("two players", async () => (await player.fact("players")) === "2");
    assert.equal(await player.fact("fallen"), "0");
    standing.push(cratePixels(await player.picture(), region));
    assert.ok(standing.at(-1) > 200, `the tower is drawn: ${standing}`);
  }

  const z = async () => Number((await walker.fact("position")).split(",")[2]);
  await walker.page.keyboard.down("KeyW");
  await until("the walker to reach the tower", async () => (await z()) < 4);
  await walker.page.keyboard.up("KeyW");
  await walker.page.keyboard.down("KeyS");
  await until("the walker to be back where the tower was in view", async () => (await z()) > 15);
  await walker.page.keyboard.up("KeyS");
  for (const [index, [player, region]] of views.entries()) {
    await until("the tower to fall", async () => Number(await player.fact("fallen")) >= 4);
    await until("its top to leave the picture", async () => cratePixels(await player.picture(), region) < standing[index] / 4);
    assert.ok(cratePixels(await player.picture(), [0, 0.3, 1, 1]) > 100, "crates are still drawn");
  }
  await until("both to count the same crates", async () => (await walker.fact("fallen")) === (await watcher.fact("fallen")));
  assert.deepEqual([await walker.fact("link"), await watcher.fact("link")], ["webtransport", "websocket"]);
  assert.deepEqual([...walker.errors, ...watcher.errors], []);
});

test("a page chats, and is frozen and thawed as the same player", needs(["time"]), async (t) => {
  const { url, log } = await server(t);
  const { page, fact } = await join(await launch(t), `${url}?name=${encodeURIComponent("<i>Ann</i>")}`);
  for (const keys of [["Enter"], ["h", "i"], ["Enter"]]) {
    for (const key of keys) await page.keyboard.press(key);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  }
  await until("the line to come back", async () => (await fact("chat")) === "<i>Ann</i>: hi");

  // What a browser may do to a tab that is hidden for long: no frames and no scripts.
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Debugger.enable");
  await devtools.send("Debugger.pause");
  await sleep(6000);
  await devtools.send("Debugger.resume");
  const before = await fact("position");
  await page.keyboard.down("KeyD");
  await until("the player to move again", async () => (await fact("position")) !== before);
  assert.equal(log.filter((line) => / joined | gone/.test(line)).length, 1, log.join("\n"));
});

test("a page with slow frames and a key that repeats goes on hearing the server", needs(["time"]), async (t) => {
  const { url, log } = await server(t, "--bots", "1");
  const script = () => {
    Object.assign(window, { drawn: 0, heardIn: new Set() });
    const slow = () => {
      for (const end = performance.now() + 100; performance.now() < end; );
      window.drawn++;
    };
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (draw) => request((time) => (draw(time), slow()));
    window.WebSocket = class extends WebSocket {
      constructor(...words) {
        super(...words);
        this.addEventListener("message", () => window.heardIn.add(window.drawn));
      }
    };
  };
  const { page } = await open(await launch(t), `${url}?name=Bo&transport=websocket`, "position", { script });
  const counts = () => page.evaluate(() => [window.drawn, window.heardIn.size]);
  const [before, repeats] = [await counts(), []];
  const gained = async () => (await counts()).map((count, at) => count - before[at]);
  const repeating = setInterval(() => repeats.push(page.keyboard.down("KeyD")), 30);
  await until("30 frames", async () => (await gained())[0] >= 30).finally(() => clearInterval(repeating));
  await Promise.all(repeats);
  const [frames, heardIn] = await gained();
  assert.ok(heardIn > frames / 2, `packets came after ${heardIn} of ${frames} frames`);
  assert.deepEqual(log.filter((line) => / lost | is back| gone/.test(line)), []);
});
