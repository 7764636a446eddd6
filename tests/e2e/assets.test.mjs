// The assets crate in a browser, on a page's main thread and in a worker.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { launch, scratch, serve } from "./examples.mjs";
import { rig } from "./rig.mjs";
import { testNeeding } from "./needs.mjs";

const test = testNeeding("chromium", "time");

/** A blank page beside an example's files, and a folder `art` of assets. */
async function open(t, example) {
  const site = scratch(t);
  cpSync(join(process.env.EXAMPLES_WEB, example), site, { recursive: true });
  writeFileSync(join(site, "blank.html"), `<!doctype html><link rel="icon" href="data:,">`);
  mkdirSync(join(site, "art/maps"), { recursive: true });
  writeFileSync(join(site, "art/maps/My #1 Skin.png"), PNG.sync.write(new PNG({ width: 3, height: 2 })));
  writeFileSync(join(site, "art/rig.glb"), rig("maps\\my%20%231%20skin.PNG"));
  writeFileSync(join(site, "art/bald.glb"), rig("lost.png"));
  writeFileSync(join(site, "art/cut.glb"), rig().subarray(0, 100));
  const [browser, { url }] = [await launch(t), await serve(t, site)];
  const page = await browser.newPage();
  await page.goto(`${url}/blank.html`);
  return { page, site, url };
}

/** What `script(url, argument)` gives on the main thread, and what it gives in a worker. */
function inBoth(page, script, url, argument) {
  const call = `(${script})(${JSON.stringify(url)}, ${JSON.stringify(argument)})`;
  return page.evaluate(async (call) => {
    const source = new Blob([`${call}.then(postMessage, (error) => postMessage(String(error)))`], { type: "text/javascript" });
    const worker = new Worker(URL.createObjectURL(source), { type: "module" });
    const answer = new Promise((done) => (worker.onmessage = (event) => done(event.data)));
    return [await (0, eval)(call), await answer];
  }, call);
}

/** A wasm module whose `step(entity)` is `SetAnimTime(entity, AnimTime(entity) + 7.25)`. */
function portedGame() {
  const list = (...items) => [items.length, ...items.flat()];
  const sized = (bytes) => [bytes.length, ...bytes];
  const name = (text) => sized([...Buffer.from(text)]);
  const [i32, f32, get, call, constant, add, end] = [0x7f, 0x7d, 0x20, 0x10, 0x43, 0x92, 0x0b];
  const type = (from, to) => [0x60, ...sized(from), ...sized(to)];
  const body = [0, get, 0, get, 0, call, 0, constant, ...new Uint8Array(Float32Array.of(7.25).buffer), add, call, 1, end];
  return [
    0, ...Buffer.from("asm"), 1, 0, 0, 0,
    1, ...sized(list(type([i32], [f32]), type([i32, f32], []), type([i32], []))),
    2, ...sized(list(...["AnimTime", "SetAnimTime"].map((each, n) => [...name("blitz"), ...name(each), 0, n]))),
    3, ...sized(list(2)),
    7, ...sized(list([...name("step"), 0, 2])),
    10, ...sized(list(sized(body))),
  ];
}

test("Blitz3D's commands work from JavaScript and as another module's imports", { timeout: 120_000 }, async (t) => {
  const { page, url } = await open(t, "blitz3d");
  const results = await inBoth(page, async (url, game) => {
    const blitz = await import(`${url}/blitz3d.js`);
    await blitz.default();
    const file = new Uint8Array(await (await fetch(`${url}/art/rig.glb`)).arrayBuffer());
    const rig = blitz.LoadAnimMesh(file, 20);
    const state = (entity = rig) => [blitz.AnimSeq, blitz.AnimLength, blitz.AnimTime, blitz.Animating].map((ask) => ask(entity));
    const seen = { loaded: state(), copied: state(blitz.CopyEntity(rig)) };

    const { instance } = await WebAssembly.instantiate(new Uint8Array(game), { blitz });
    for (let n = 0; n < 3; n++) instance.exports.step(rig);
    seen.stepped = state();

    blitz.Animate(rig, 2, 3, blitz.ExtractAnimSeq(rig, 2, 12, 1));
    blitz.UpdateWorld(4);
    blitz.HideEntity(rig);
    blitz.UpdateWorld();
    seen.bounced = state();
    blitz.ShowEntity(rig);
    blitz.UpdateWorld();
    seen.shown = state();

    const bone = blitz.FindChild(rig, "bone3");
    for (const frame of [0, 8]) {
      blitz.PositionEntity(bone, 0, 0, frame);
      blitz.SetAnimKey(bone, frame);
    }
    blitz.SetAnimTime(rig, -2, blitz.AddAnimSeq(rig, 8));
    seen.recorded = [blitz.EntityZ(bone), blitz.LoadAnimSeq(rig, file)];
    blitz.FreeEntity(rig);
    try { blitz.EntityX(bone); } catch (error) { seen.freed = error.message; }
    return seen;
  }, url, portedGame());

  const want = {
    loaded: [0, 20, 0, 0],
    copied: [0, 0, 0, 0],
    stepped: [0, 20, 1.75, 0],
    bounced: [3, 10, 8, 1],
    shown: [3, 10, 5, 1],
    recorded: [6, 7],
    freed: "there is no entity 3",
  };
  assert.deepEqual(results, [want, want]);
});

test("prefabs load over HTTP as they do from disk, with the same hitboxes", { timeout: 120_000 }, async (t) => {
  const { page, site, url } = await open(t, "prefabs");
  const load = async (url, [paths, seconds]) => {
    const module = await import(`${url}/prefabs.js`);
    await module.default();
    const loader = new module.Loader(`${url}/art`, paths, seconds);
    for (;;) {
      const report = loader.poll();
      if (report) return report;
      await new Promise((done) => setTimeout(done, 10));
    }
  };
  const paths = ["rig.glb", "bald.glb", "cut.glb", "absent.glb", "../blank.html"];
  const program = join(process.env.EXAMPLES_BIN, "prefabs");
  const want = execFileSync(program, [join(site, "art"), ...paths], { encoding: "utf8" }).trim().split("\n");
  [/digest.*3×2/, /digest.*placeholder/, /cut short/, /no such file/, /leaves/].forEach((rule, n) => assert.match(want[n], rule));
  assert.deepEqual(await inBoth(page, load, url, [paths, 60]), [want, want]);

  await page.route("**/silent.glb", () => {});
  const gaveUp = await page.evaluate(`(${load})("${url}", [["silent.glb"], 1])`);
  assert.deepEqual(gaveUp, ["silent.glb: cannot read it: it did not arrive in 1s"]);
});
