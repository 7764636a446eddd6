// What a player sees of the arena's page when something goes wrong, in Chromium and in Firefox.

import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { WEBGPU_FLAGS, arena, cratePixels, patch, server, until } from "./arena.mjs";
import { launchWithTabs } from "./browsers.mjs";
import { needs } from "./needs.mjs";
import { visibleTexts } from "./widgets.mjs";

/** All that the page's status and the game's widgets say, each with its box. */
async function said(tab) {
  const box = await tab.read(() => document.getElementById("status").getBoundingClientRect().toJSON());
  return [{ text: await tab.visibleText("status"), box }, ...((await tab.read(visibleTexts)) ?? [])];
}

/** Waits until the page says this, in pale letters on a dark box. */
async function says(tab, pattern) {
  let all;
  const { box } = await until(() => `${pattern}, among ${JSON.stringify(all)}`, async () => (all = await said(tab)).find((it) => pattern.test(it.text)));
  const [picture, isInside] = [await tab.picture(), (x, y) => x > box.left && x < box.right && y > box.top && y < box.bottom];
  const [pale, dark] = [(r) => r > 160, (r) => r < 50].map((is) => patch(picture, (r, g, b, x, y) => isInside(x, y) && is(r)).count);
  assert.ok(pale > 100 && dark > 2 * pale, `${pale} pale and ${dark} dark pixels`);
}

/** Waits until the crates are drawn with nothing over them, and a key moves the player. */
async function plays(tab) {
  let all;
  const isClear = async () => (all = await said(tab))[0].text === "" && !all.some((it) => it.text === "Cancel");
  await until(() => `the game, and not ${JSON.stringify(all)}`, async () => (await isClear()) && (await tab.fact("connection")) === "playing" && tab.fact("position"));
  await until("the crates", async () => cratePixels(await tab.picture(), [0, 0.1, 1, 0.6]) > 200);
  const along = async () => Number.parseFloat(await tab.fact("position"));
  const before = await along();
  await tab.page.keyboard.down("d");
  await until("the player to move", async () => (await along()) > before + 0.2);
  await tab.page.keyboard.up("d");
}

const count = (log, pattern) => log.filter((line) => pattern.test(line)).length;

/** Passes TCP on to a server. `cut()` resets every connection, as a change of network does. */
async function relay(t, url) {
  const sockets = new Set();
  const listener = createServer((near) => {
    const far = connect(new URL(url).port, "127.0.0.1");
    for (const [from, to] of [[near, far], [far, near]]) {
      sockets.add(from.on("error", () => to.destroy()).on("close", () => sockets.delete(from)));
      from.pipe(to);
    }
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const cut = () => sockets.forEach((socket) => socket.destroy());
  t.after(() => (listener.close(), cut()));
  return { url: `http://127.0.0.1:${listener.address().port}`, cut };
}

for (const [browser, ...more] of [["chromium"], ["firefox", "time"]]) {
  test(`the page in ${browser}`, needs([browser, ...more]), async (t) => {
    const openTab = await launchWithTabs(t, browser);

    await t.test("says why a room's name is refused, as text, on a phone's screen", async (t) => {
      const [{ url }, tab] = [await server(t), await openTab(t)];
      await tab.page.setViewport({ width: 320, height: 480 });
      await tab.page.goto(`${url}?name=Ann&room=<b>our room`);
      await says(tab, /^Cannot join: "<b>our room" is not a room name/);
      await (await tab.page.waitForSelector(">>> button[aria-label=Back]")).click();
      await until("the title screen", async () => (await said(tab)).some((it) => it.text === "Play solo"));
    });

    await t.test("waits for a seat, says when the server stops, and joins it again", needs(["unix"]), async (t) => {
      const [host, tab] = [await server(t, "--seats", "1", "--rooms", "1", "--drain", "0"), await openTab(t)];
      const bot = arena(t, ["bots", host.url, "-n", "1"]);
      await until("the bot", () => count(host.log, / joined /));
      await tab.page.goto(`${host.url}?name=Ann`);
      await says(tab, /^Cannot join: the server is full\. Trying again/);
      bot.child.kill("SIGINT");
      await plays(tab);

      await tab.read(() => (window.isSamePage = true));
      host.child.kill("SIGTERM");
      await says(tab, /^Disconnected: the server has stopped\. Trying again/);
      await host.exit;
      await server(t, "--port", new URL(host.url).port);
      await plays(tab);
      assert.deepEqual([await tab.read(() => window.isSamePage), tab.errors], [true, []]);
    });

    await t.test("says when the server dies, and reloads if it comes back as another build", needs(["time"]), async (t) => {
      const [host, tab] = [await server(t), await openTab(t)];
      await tab.page.goto(`${host.url}?name=Ann&transport=websocket`);
      await plays(tab);
      host.child.kill("SIGKILL");
      await says(tab, /^Connection lost\. Trying again/);
      // From now on this page's hello, which begins each socket, names another version of the protocol.
      await tab.read(() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (bytes) {
          this.hello ??= bytes[0];
          send.call(this, bytes.map((byte, at) => (at === 1 && bytes[0] === this.hello ? byte ^ 2 : byte)));
        };
      });
      const next = await server(t, "--port", new URL(host.url).port);
      await until(() => `a refusal, after ${next.log}`, () => count(next.log, /speaks protocol/));
      await until("the new page to join", () => count(next.log, / joined /));
      await plays(tab);
    });

    await t.test("plays on after a refused mouse lock and another script's error, and shows a crash", async (t) => {
      const [{ url }, tab] = [await server(t), await openTab(t)];
      await tab.page.goto(`${url}?name=Ann`);
      await plays(tab);
      await tab.read(() => {
        Element.prototype.requestPointerLock = () => {
          window.wasAsked = true;
          return Promise.reject(new DOMException("The user has exited the lock.", "SecurityError"));
        };
      });
      await tab.page.mouse.click(200, 200);
      await until("the lock to be asked for", () => tab.read(() => window.wasAsked));
      await plays(tab);
      assert.deepEqual(tab.errors, []);

      await tab.page.addScriptTag({ content: `Promise.reject(new Error("an extension")); throw new Error("an advert");` });
      await plays(tab);
      // A built-in that throws, as the browser's own would. Chromium hides the errors of injected code.
      await tab.read(() => (WebGL2RenderingContext.prototype.viewport = Function.prototype.apply.bind(Array, null, [-1])));
      await says(tab, /^The game has stopped\.\n.*array length/i);
    });

    await t.test("joins from a hidden tab, and keeps its seat when its link breaks there", needs(["time"]), async (t) => {
      const { url, log } = await server(t);
      const [{ url: relayed, cut }, tab] = [await relay(t, url), await openTab(t)];
      // Firefox gives a hidden tab a stray frame now and then. The page must manage with none.
      await tab.page.evaluateOnNewDocument(() => {
        const request = globalThis.requestAnimationFrame.bind(globalThis);
        const whenShown = (draw) => request((time) => (document.hidden ? whenShown(draw) : draw(time)));
        globalThis.requestAnimationFrame = whenShown;
      });
      await openTab(t);
      await tab.page.goto(`${relayed}?name=Ann&transport=websocket`);
      await until(() => `a join, after ${log}`, () => count(log, / joined /));
      cut();
      await until(() => `the player to be back, after ${log}`, () => count(log, / is back/));
      assert.deepEqual([await tab.read(() => document.hidden), await tab.fact("position")], [true, undefined]);
      await tab.page.bringToFront();
      await plays(tab);
      assert.equal(count(log, / joined | gone/), 1, log.join("\n"));
    });

    await t.test("stands still while it is hidden with a key held, and comes back as the same player", needs(["time"]), async (t) => {
      const [{ url, log }, tab] = [await server(t), await openTab(t)];
      // A position is only as fresh as its frame. In software, the first frames take a second each, and large ones stay slow.
      await tab.page.setViewport({ width: 160, height: 120 });
      await tab.page.goto(`${url}?name=Ann`);
      const along = async () => Number.parseFloat(await until("the page to be in the game", () => tab.fact("position")));
      const start = await along();
      await tab.read("{ window.drawn = 0; const count = () => requestAnimationFrame(() => count(window.drawn++)); count(); }");
      const other = await openTab(t);
      await tab.page.bringToFront();
      await until("frames to come steadily", () => tab.read("window.drawn >= 40"));
      await tab.page.keyboard.down("d");
      await until("the player to run", async () => (await along()) > start + 0.3);

      await other.page.bringToFront();
      await until("the tab to be hidden", () => tab.read(() => document.hidden));
      const hiddenAt = await along();
      await sleep(Number(process.env.HIDDEN_SECONDS ?? 8) * 1000);
      await tab.page.bringToFront();
      await tab.read("window.drawn = 0");
      await sleep(2000);
      await until("frames to be drawn again", () => tab.read("window.drawn >= 8"));
      const back = await along();
      // The last input holds for 250 ms, at 7 m/s.
      assert.ok(Math.abs(back - hiddenAt) < 4, `it ran on from ${hiddenAt} to ${back}`);

      await tab.page.keyboard.down("a");
      await until("the player to run back", async () => (await along()) < back - 2);
      assert.equal(count(log, / joined | gone/), 1, log.join("\n"));
    });
  });
}

/** Each runs before the page does, and makes its WebGPU fail as an older one would. */
const OLD_WEBGPU = {
  "refuses a limit that it does not know": () => {
    GPUAdapter.prototype.requestDevice = () => Promise.reject(new DOMException("The limit is not recognized.", "OperationError"));
  },
  "lacks a member": () => Object.defineProperty(GPUAdapter.prototype, "info", { value: undefined }),
  "cannot compile a shader": () => {
    const create = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      return create.call(this, { code: `${code} unheard_of` });
    };
  },
};

test("the page falls back to WebGL2", needs(["chromium"]), async (t) => {
  const [{ url }, openTab] = [await server(t), await launchWithTabs(t, "chromium", WEBGPU_FLAGS)];
  for (const [number, [fault, script]] of Object.entries(OLD_WEBGPU).entries()) {
    await t.test(`from a WebGPU that ${fault}`, needs(number > 0 ? ["time"] : []), async (t) => {
      const tab = await openTab(t);
      await tab.page.evaluateOnNewDocument(script);
      await tab.page.goto(`${url}?name=Ann&room=room-${number}`);
      await until("WebGL2", async () => (await tab.fact("backend")) === "webgl2");
      await plays(tab);
    });
  }
});
