// Title screens, text entry and widgets, in browsers and on a phone. SCREENSHOTS names a folder for the pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join as joinPath } from "node:path";
import { test } from "node:test";
import { open, patch, server, until } from "./arena.mjs";
import { launchWithTabs } from "./browsers.mjs";
import { launch, serve } from "./examples.mjs";
import { needs } from "./needs.mjs";
import { frames, layoutFaults, visibleTexts } from "./widgets.mjs";

const isYellow = (r, g, b) => r > 200 && g > 150 && b < 110;
const keep = (page, name) => process.env.SCREENSHOTS && page.screenshot({ path: joinPath(process.env.SCREENSHOTS, `${name}.png`) });

async function chord(keyboard, key) {
  await keyboard.down("Control");
  await keyboard.press(key);
  await keyboard.up("Control");
}

/** Firefox has an input method only while its window really has the focus. */
const FLAGS = { firefox: [["focusmanager.testmode", false]] };

/** Composes 山 by an input method: Chromium's for tests, or GTK's own entry of a code point. */
const COMPOSE = {
  async chromium({ page }) {
    const devtools = await page.createCDPSession();
    for (const text of ["や", "やま"]) await devtools.send("Input.imeSetComposition", { text, selectionStart: 0, selectionEnd: 0 });
    await page.evaluate(frames, 2);
    await devtools.send("Input.insertText", { text: "山" });
  },
  async firefox({ page, display }) {
    const xdotool = (...words) => execFileSync("xdotool", words, { env: { ...process.env, DISPLAY: display }, encoding: "utf8" }).trim();
    xdotool("windowfocus", "--sync", xdotool("search", "--onlyvisible", "--name", "arena").split("\n")[0]);
    await page.evaluate(frames, 3);
    xdotool("key", "--delay", "80", "ctrl+shift+u", "5", "c", "7", "1", "space");
  },
};

for (const browser of ["chromium", "firefox"]) {
  test(`a name is composed, pasted and typed in ${browser}, and a second player sees it`, needs([browser, "linux", ...(browser === "firefox" ? ["time"] : [])]), async (t) => {
    const [{ url, log }, openTab] = [await server(t), await launchWithTabs(t, browser, FLAGS[browser])];
    const first = await openTab(t);
    const { keyboard } = first.page;
    await first.page.goto(url);
    const field = await first.page.waitForSelector(">>> input[aria-label=Name]");
    const holds = (text) => until(`the name to be ${text}`, async () => (await field.evaluate((it) => it.value)) === text);
    await field.click();
    await keyboard.type("田");
    await chord(keyboard, "a");
    await chord(keyboard, "x");
    await holds("");
    await field.evaluate((it) => it.addEventListener("compositionend", () => (window.wasComposed = true)));
    await COMPOSE[browser](first);
    await holds("山");
    assert.ok(await first.read(() => window.wasComposed));
    await chord(keyboard, "v");
    await keyboard.type(" 😀<b>");
    await holds("山田 😀<b>");
    await keyboard.press("Enter");
    await until(() => `a join, after ${log}`, () => log.some((line) => line.includes('joined as "山田 😀<b>"')));

    const second = await openTab(t);
    await second.page.goto(`${url}?name=Bo&guest=2`);
    await until("the name on the scoreboard, with its face drawn", async () => {
      const { box } = (await second.read(visibleTexts))?.find((it) => it.text === "山田 😀<b>") ?? {};
      const isInside = (x, y) => x > box.left && x < box.right && y > box.top && y < box.bottom;
      return box && patch(await second.picture(), (r, g, b, x, y) => isInside(x, y) && isYellow(r, g, b)).count > 40;
    });
    await keep(second.page, `name-${browser}`);
    assert.deepEqual([...first.errors, ...second.errors], []);
  });
}

/** Device pixels for each of the phone's. Fewer are quicker to draw in software. */
const DENSITY = process.env.SCREENSHOTS ? 1 : 0.5;

for (const [width, height] of [[640, 360], [360, 640]]) {
  test(`at ${width}×${height}, by touch alone, a player joins, plays, chats and changes a setting`, needs(["chromium", "time"]), async (t) => {
    const { url } = await server(t, "--bots", "3");
    const script = () => {
      const start = AudioBufferSourceNode.prototype.start;
      AudioBufferSourceNode.prototype.start = function (when) {
        window.hasSounded ||= this.buffer.getChannelData(0).some((sample) => sample > 0.01);
        start.call(this, when);
      };
    };
    const phone = { viewport: { width, height }, hasTouch: true, isMobile: true, deviceScaleFactor: DENSITY, script };
    const browser = await launch(t, ["--autoplay-policy=document-user-activation-required"]);
    const { page, fact, errors, picture } = await open(browser, url, "connection", phone);
    const controls = [{ left: 28, right: 140, top: height - 140, bottom: height - 28 }, { left: width - 186, right: width - 28, top: height - 186, bottom: height - 28 }];
    const tap = async (role, name) => {
      const box = await page.getByRole(role, { name, exact: true }).boundingBox();
      await page.touchscreen.tap(box.x + box.width / 2, box.y + box.height / 2);
    };
    const isTidy = async (name, others = []) => {
      await page.evaluate(frames, 2);
      await keep(page, `${name}-${width}x${height}`);
      assert.deepEqual(await page.evaluate(layoutFaults, others), [], name);
    };

    await tap("textbox", "Name");
    await page.keyboard.insertText("山田 😀");
    await isTidy("title");
    await tap("button", "Play");
    await until("the game", () => fact("position"));
    await page.getByText("Drag to look around").waitFor();
    const isOnKnob = (x, y) => Math.hypot(x / DENSITY - 84, y / DENSITY - height + 84) < 20;
    await until("the stick, before the canvas is touched", async () => patch(await picture(), (r, g, b, x, y) => isOnKnob(x, y) && Math.min(r, g, b) > 150).count > 1000 * DENSITY ** 2);

    const [devtools, before] = [await page.context().newCDPSession(page), await fact("position")];
    const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
    await touch("touchStart", { x: 84, y: height - 84 });
    await touch("touchMove", { x: 84, y: height - 120 });
    await until("the stick to walk", async () => Number((await fact("position")).split(",")[2]) < Number(before.split(",")[2]) - 1);
    await touch("touchEnd");
    assert.ok(await page.evaluate(() => window.hasSounded), "the music plays");

    await tap("textbox", "Chat");
    await page.keyboard.insertText("مرحبا، كيف حالكم؟");
    await page.keyboard.press("Enter");
    await until("the line to come back", async () => (await fact("chat")) === "山田 😀: مرحبا، كيف حالكم؟");
    await isTidy("play", controls);

    await tap("button", "Settings");
    await tap("slider", "Music");
    const music = () => page.getByRole("slider", { name: "Music" }).getAttribute("aria-valuenow");
    await until("the volume to halve", async () => (await music()) === "50");
    await isTidy("settings");

    await page.reload();
    await until("the same match after a reload", () => fact("position"));
    await tap("button", "Settings");
    assert.equal(await music(), "50");
    await tap("button", "Leave the game");
    assert.equal(await page.getByRole("textbox", { name: "Name" }).inputValue(), "山田 😀");
    assert.deepEqual(errors, []);
  });
}

test("a phone starts with fewer pixels than its screen has", needs(["chromium"]), async (t) => {
  const phone = { viewport: { width: 120, height: 200 }, hasTouch: true, isMobile: true, deviceScaleFactor: 3 };
  const { page } = await open(await launch(t), (await server(t)).url, "connection", phone);
  assert.deepEqual(await page.locator("#tickwind").evaluate((it) => [it.width, it.height]), [180, 300]);
});

test("every widget is worked in a page, by a mouse, keys, a gamepad and a finger", needs(["chromium", "time"]), async (t) => {
  const [{ url }, browser] = await Promise.all([serve(t, joinPath(process.env.EXAMPLES_WEB, "showcase")), launch(t)]);
  const script = () => {
    window.pad = { axes: [0, 0, 0, 0], buttons: Array.from({ length: 16 }, () => ({ value: 0 })) };
    navigator.getGamepads = () => [window.pad];
  };
  const { page, fact, errors, warnings, picture } = await open(browser, `${url}?solo&show=widgets`, "bag", { viewport: { width: 480, height: 400 }, hasTouch: true, script });
  const bagIs = (pattern) => until(() => `${pattern}`, async () => pattern.test(await fact("bag")));
  const middle = async (locator) => {
    const box = await locator.boundingBox();
    return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  };
  const [devtools, slot] = [await page.context().newCDPSession(page), (number) => middle(page.locator("[data-kind=slot]").nth(number))];
  await until("the emoji of a label in the world", async () => patch(await picture(), (r, g, b, x, y) => y < 190 && isYellow(r, g, b)).count > 150);

  await page.getByText("Open the chest").hover({ force: true });
  await page.getByRole("tooltip").getByText("It is not locked").waitFor();
  await keep(page, "sign");
  await page.getByRole("button", { name: "Open the chest" }).click();
  await page.locator("[data-kind=slot]").nth(0).dragTo(page.locator("[data-kind=slot]").nth(5));
  await bagIs(/^,Rope,,,,Apple,, /);
  for (const [type, ...touchPoints] of [["touchStart", await slot(1)], ["touchMove", await slot(2)], ["touchMove", await slot(3)], ["touchEnd"]]) {
    await devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await bagIs(/^,,,Rope,,Apple,, /);
  await keep(page, "items");
  assert.deepEqual([await fact("yaw"), await page.evaluate(() => document.pointerLockElement)], ["0.00", null], "the game got none of that");

  await page.getByRole("tab", { name: "Options" }).click();
  await page.getByRole("textbox", { name: "Note" }).dragTo(page.locator("#tickwind"), { force: true, targetPosition: { x: 4, y: 4 } });
  await page.evaluate(() => document.body.appendChild(Object.assign(document.createElement("input"), { id: "own" })).focus({ preventScroll: true }));
  await page.evaluate(frames, 3);
  assert.equal(await page.evaluate(() => document.activeElement.id), "own", "the page's own field keeps the keyboard");
  await page.getByRole("textbox", { name: "Note" }).fill("more than twelve letters");
  for (const key of ["Tab", "ArrowRight", "ArrowDown", "Space", "ArrowDown", "ArrowRight", "Enter"]) await page.keyboard.press(key);
  await bagIs(/\(2\.5, true, 1, "more than tw"\)/);
  assert.equal(await page.getByRole("textbox", { name: "Note" }).inputValue(), "more than tw");
  const [SOUTH, EAST, UP, LEFT] = [0, 1, 12, 14];
  const squeeze = async (button) => {
    for (const value of [1, 0]) await page.evaluate(([button, value]) => new Promise((done) => ((window.pad.buttons[button].value = value), requestAnimationFrame(() => requestAnimationFrame(done)))), [button, value]);
  };
  for (const button of [UP, SOUTH, UP, LEFT]) await squeeze(button);
  await bagIs(/\(2\.0, false, 1,/);
  assert.equal(await page.getByRole("slider").evaluate((it) => getComputedStyle(it).outlineStyle), "solid", "the focus is seen");
  await keep(page, "options");

  await page.getByRole("tab", { name: "Story" }).click();
  await page.getByText("<b>Never</b> markup").waitFor();
  await keep(page, "story");
  await page.getByRole("group", { name: "Story" }).hover();
  await page.mouse.wheel(0, 2000);
  await until("the end of the list", () => page.getByRole("group", { name: "Story" }).evaluate((it) => it.scrollTop > 300));

  await page.evaluate(frames, 10);
  await devtools.send("Performance.enable");
  const layouts = async () => (await devtools.send("Performance.getMetrics")).metrics.find((it) => it.name === "LayoutCount").value;
  const laidOut = await layouts();
  await page.evaluate(() => {
    window.changes = 0;
    const observer = new MutationObserver((records) => (window.changes += records.length));
    for (const root of [document, document.getElementById("tickwind-widgets").shadowRoot]) {
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    }
  });
  await page.evaluate(frames, 20);
  assert.deepEqual([await page.evaluate(() => window.changes), (await layouts()) - laidOut], [0, 0], "a still screen costs nothing");

  await squeeze(EAST);
  await page.getByRole("dialog").waitFor({ state: "detached" });
  const contents = await page.evaluate(async () => {
    const { on, send } = await import("./tickwind.js");
    send("Gift", { item: "Key" });
    return new Promise((done) => on("Contents", done));
  });
  assert.deepEqual(contents, ["Key", "", "", "Rope", "", "Apple", "", ""]);
  assert.deepEqual([...errors, ...warnings], []);
});
