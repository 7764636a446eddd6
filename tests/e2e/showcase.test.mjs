// The showcase's games in Chromium, on WebGPU and on WebGL2.

import assert from "node:assert/strict";
import { join as joinPath } from "node:path";
import { WEBGPU_FLAGS, open, patch, until } from "./arena.mjs";
import { launch, serve } from "./examples.mjs";
import { testNeeding } from "./needs.mjs";

const test = testNeeding("chromium", "time");

/** Has each frame last 80 ms on the page's clock, so that a slow machine misses nothing short. */
function steadyClock() {
  let now = 0;
  performance.now = () => now;
  (function count() {
    now += 80;
    requestAnimationFrame(count);
  })();
}

async function showcase(t, flags) {
  const [{ url }, browser] = await Promise.all([serve(t, joinPath(process.env.EXAMPLES_WEB, "showcase")), launch(t, flags)]);
  let last;
  return async (name, fact, options) => {
    await last?.page.close();
    return (last = await open(browser, `${url}?solo&quality=high&show=${name}`, fact, { script: steadyClock, ...options }));
  };
}

for (const [backend, flags] of [["webgpu", WEBGPU_FLAGS], ["webgl2", []]]) {
  test(`sprites, water, a crowd, particles and kernels on ${backend}`, async (t) => {
    const show = await showcase(t, flags);

    const meadow = await show("sprites", "position");
    assert.equal(await meadow.fact("backend"), backend);
    const bee = async () => patch(await meadow.picture(), (r, g, b) => r > 240 && Math.abs(g - 208) < 8 && b < 50);
    const start = await until("the bee to be drawn", async () => ((await bee()).count > 150 ? bee() : null));
    await meadow.page.keyboard.down("KeyD");
    await until("the bee to fly", async () => Number.parseFloat(await meadow.fact("position")) > 1);
    await meadow.page.keyboard.up("KeyD");
    await until("the bee to be drawn where it is", async () => {
      const flown = Number.parseFloat(await meadow.fact("position"));
      return flown > 7 || Math.abs((await bee()).x - start.x - 26 * flown) < 2;
    });
    await meadow.page.mouse.move(200, 60);
    await until("a flower to be pointed at", async () => (await meadow.fact("pointing")) === "true");
    assert.deepEqual(meadow.errors, []);

    const pond = await show("pond", "entities");
    await until("the lens", async () => patch(await pond.picture(), (r, g) => r > g + 70).count > 800);
    const picture = await pond.picture();
    assert.ok(patch(picture, (r, g, b) => g > r + 10 && b > 100).count > 40_000, "the water is drawn");
    assert.equal(patch(picture, (r, g, b) => r + g + b < 30).count, 0, "nothing is black under MSAA");
    assert.deepEqual(pond.errors, []);

    const field = await show("crowd", "balls");
    await until("the balls", async () => patch(await field.picture(), (r, g) => r > g + 70).count > 10_000);
    assert.deepEqual([...field.errors, ...field.warnings], []);

    const night = await show("fireworks", "particles");
    await until("a burst in the sky", async () => patch(await night.picture(), (r, g, b, _, y) => y < 100 && Math.max(r, g, b) > 200).count > 600);
    await night.page.keyboard.press("F9");
    await until("a capture", () => night.warnings.find((line) => /burst: \d+ .*fireworks\.rs/.test(line)));
    assert.deepEqual(night.errors, []);

    const flock = await show("flock", "compute");
    assert.equal(await flock.fact("compute"), String(backend === "webgpu"));
    if (backend === "webgpu") {
      await until("the flock to be read back", async () => Number(await flock.fact("radius")) > 4.5);
      assert.ok(patch(await flock.picture(), (r, g) => r > g + 60).count > 2000);
    }
    assert.deepEqual([...flock.errors, ...flock.warnings], []);
  });
}

test("a page is steered by a finger and by a gamepad", async (t) => {
  const show = await showcase(t, []);
  const { page, fact } = await show("controls", "position", { hasTouch: true });
  const position = async () => (await fact("position")).split(",").map(Number);
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: 84, y: 176 });
  await touch("touchMove", { x: 84, y: 100 });
  await until("the stick to walk forwards", async () => (await position())[2] < -1);
  await touch("touchEnd");

  await page.evaluate(() => (navigator.getGamepads = () => [null, { axes: [1, 0, 0, 0], buttons: [{ value: 0 }] }]));
  await until("the pad to walk right", async () => (await position())[0] > 1);
});

test("a page is silent until the first gesture, and then sounds", async (t) => {
  const show = await showcase(t, ["--autoplay-policy=document-user-activation-required"]);
  const { page, errors } = await show("fireworks", "particles");
  await page.evaluate(() => {
    const start = AudioBufferSourceNode.prototype.start;
    window.loudest = -1;
    AudioBufferSourceNode.prototype.start = function (when) {
      window.loudest = Math.max(window.loudest, ...this.buffer.getChannelData(0));
      start.call(this, when);
    };
  });
  await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
  assert.equal(await page.evaluate(() => window.loudest), -1);
  await page.mouse.click(200, 130);
  await until("the brazier's hum", () => page.evaluate(() => window.loudest > 0.02));
  assert.deepEqual(errors, []);
});
