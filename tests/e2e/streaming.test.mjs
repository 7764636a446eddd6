// A level of 200 MB, of which a player fetches what is near, once.

import assert from "node:assert/strict";
import { randomFillSync } from "node:crypto";
import { writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { PNG } from "pngjs";
import { BoxGeometry } from "three";
import { patch, start, until } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { chromiumPath, testNeeding } from "./needs.mjs";

const test = testNeeding("chromium", "time");

const ISLANDS = 100;

/** Islands 400 m apart. Each has a picture of its own, of greenish noise, which comes to 2 MB. Gives the files' bytes. */
function writeLevel(folder) {
  const { position, uv } = new BoxGeometry(30, 1, 30).toNonIndexed().attributes;
  const binary = Buffer.concat([position, uv].map(({ array }) => Buffer.from(array.buffer)));
  const each = (make) => Array.from({ length: ISLANDS }, (_, index) => make(index));
  const pictures = each((index) => {
    const picture = new PNG({ width: 832, height: 832 });
    randomFillSync(picture.data);
    for (let at = 0; at < picture.data.length; at += 4) [picture.data[at], picture.data[at + 1]] = [picture.data[at] >> 1, picture.data[at + 1] | 128];
    const file = PNG.sync.write(picture, { colorType: 2, inputColorType: 6, deflateLevel: 0, filterType: 0 });
    writeFileSync(join(folder, `${index}.png`), file);
    return file.length;
  });
  writeFileSync(join(folder, "room.glb"), JSON.stringify({
    asset: { version: "2.0" },
    nodes: each((mesh) => ({ mesh, translation: [400 * (mesh % 10), -0.5, 400 * Math.floor(mesh / 10)] })),
    meshes: each((material) => ({ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material }] })),
    materials: each((index) => ({ pbrMetallicRoughness: { metallicFactor: 0, baseColorFactor: [0.3, 1, 0.1, 1], baseColorTexture: { index } } })),
    textures: each((source) => ({ source })),
    images: each((index) => ({ uri: `${index}.png` })),
    accessors: [["VEC3", 0], ["VEC2", position.array.byteLength]].map(([type, byteOffset]) => ({ bufferView: 0, byteOffset, componentType: 5126, count: position.count, type })),
    bufferViews: [{ buffer: 0, byteLength: binary.length }],
    buffers: [{ byteLength: binary.length, uri: `data:;base64,${binary.toString("base64")}` }],
  }));
  return pictures.reduce((sum, length) => sum + length);
}

/** Passes everything on to a server, and notes the length of each pack that is asked for. */
async function countingProxy(t, url) {
  const [{ hostname: host, port }, packs] = [new URL(url), []];
  const proxy = createServer((asked, answer) => {
    asked.pipe(request({ host, port, path: asked.url, headers: asked.headers }, (answered) => {
      if (asked.url.startsWith("/packs/")) packs.push(Number(answered.headers["content-length"]));
      answered.pipe(answer.writeHead(answered.statusCode, answered.headers));
    }).on("error", () => answer.destroy()));
  }).on("upgrade", (asked, socket) => {
    const onward = connect(port, host);
    onward.write(`GET ${asked.url} HTTP/1.1\r\n${Object.entries(asked.headers).map((pair) => `${pair.join(": ")}\r\n`).join("")}\r\n`);
    socket.on("error", () => onward.destroy()).pipe(onward).on("error", () => socket.destroy()).pipe(socket);
  });
  t.after(() => proxy.close().closeAllConnections());
  await new Promise((listening) => proxy.listen(0, "127.0.0.1", listening));
  return { url: `http://127.0.0.1:${proxy.address().port}/?transport=websocket`, packs };
}

test("a player is playing after fetching what is near, and fetches none of it on a second visit", async (t) => {
  const [assets, profile] = [scratch(t), scratch(t)];
  const whole = writeLevel(assets);
  assert.ok(whole > 200e6, `${whole}`);
  const words = ["serve", "--port", "0", "--web", join(process.env.EXAMPLES_WEB, "room")];
  const server = start(t, join(process.env.EXAMPLES_BIN, "room"), words, { env: { ...process.env, TICKWIND_ASSETS: assets }, cwd: scratch(t) });
  const { url, packs } = await countingProxy(t, await until(() => `a URL, after ${server.log}`, () => server.lines[0]));

  async function visit() {
    const browser = await chromium.launchPersistentContext(profile, { executablePath: chromiumPath(), viewport: { width: 400, height: 260 } });
    try {
      const [page, errors] = [await browser.newPage(), []];
      page.on("pageerror", (error) => errors.push(error.message));
      await page.goto(url);
      const seen = async (passes) => patch(PNG.sync.read(await page.screenshot()), passes).count;
      await until("the island", async () => (await seen((r, g, b) => g > r + 50 && g > b + 50)) > 30_000);
      await until("the player on it", async () => (await seen((r, g, b, _, y) => y > 100 && b > r + 90 && b > g + 40)) > 200);
      await page.waitForTimeout(2000);
      assert.deepEqual([errors, page.workers().filter((it) => it.url().includes("background")).length], [[], 1]);
      return packs.splice(0).reduce((sum, length) => sum + length, 0);
    } finally {
      await browser.close();
    }
  }
  const first = await visit();
  t.diagnostic(`${first} bytes were fetched, of ${whole}`);
  assert.ok(first > whole / ISLANDS && first < whole / 10, `${first} of ${whole}`);
  assert.equal(await visit(), 0);
});
