// Movers, played by following its arrow and its hints. SCREENSHOTS names a folder for the pictures.

import assert from "node:assert/strict";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open, until } from "./arena.mjs";
import { launch, scratch } from "./examples.mjs";
import { serve } from "./hotel.mjs";
import { testNeeding } from "./needs.mjs";
import { freePort } from "./postgres.mjs";
import { frames, layoutFaults, visibleTexts } from "./widgets.mjs";

const test = testNeeding("chromium", "unix", "time");

const [WIDTH, HEIGHT] = [640, 360];
/** Few pixels are quick to draw in software. */
const SCREEN = { viewport: { width: WIDTH, height: HEIGHT }, deviceScaleFactor: process.env.SCREENSHOTS ? 0.6 : 0.25 };

/** Holds the keys that are nearest to a direction on the screen, in which +Y is up. */
function keyboardOf(page) {
  const held = new Set();
  return {
    async push(x, y) {
      for (const [key, share] of [["d", x], ["a", -x], ["w", y], ["s", -y]]) {
        if (share > 0.38 && !held.has(key)) await page.keyboard.down(key).then(() => held.add(key));
        if (share <= 0.38 && held.delete(key)) await page.keyboard.up(key);
      }
    },
    use: (action) => page.keyboard.press({ grab: "Space", act: "e" }[action]),
    press: (role, name) => page.getByRole(role, { name, exact: true }).click(),
  };
}

/** The same with thumbs, on the stick and the buttons that the game draws. */
async function thumbsOf(page) {
  const devtools = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => devtools.send("Input.dispatchTouchEvent", { type, touchPoints });
  const [stick, buttons] = [{ x: 84, y: HEIGHT - 84 }, { grab: [WIDTH - 150, HEIGHT - 64], act: [WIDTH - 64, HEIGHT - 107] }];
  let isDown = false;
  return {
    async push(x, y) {
      const isPushed = x !== 0 || y !== 0;
      if (isPushed !== isDown) await (isPushed ? touch("touchStart", stick) : touch("touchEnd"));
      if (isPushed) await touch("touchMove", { x: stick.x + 42 * x, y: stick.y - 42 * y });
      isDown = isPushed;
    },
    use: (action) => page.touchscreen.tap(...buttons[action]),
    press: (role, name) => page.getByRole(role, { name, exact: true }).tap(),
  };
}

async function player(browser, url, name, isPhone) {
  const context = await browser.newContext({ ...SCREEN, hasTouch: isPhone, isMobile: isPhone });
  const { page, fact, errors } = await open({ newPage: () => context.newPage() }, url, "connection");
  page.setDefaultTimeout(Number(process.env.PATIENCE_MS ?? 120_000));
  const hands = isPhone ? await thumbsOf(page) : keyboardOf(page);
  const isTold = async (words) => (await page.evaluate(visibleTexts)).some(({ text }) => text.includes(words));
  const sees = (words) => until(`${name} to see "${words}"`, () => isTold(words));
  async function isTidy(screen) {
    await page.evaluate(frames, 2);
    if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `movers-${name}-${screen}.png`) });
    assert.deepEqual(await page.evaluate(layoutFaults, []), [], `${name}: ${screen}`);
  }
  /** Goes in short steps and looks after each, since frames may be few. */
  async function followArrowUntil(words) {
    await until(`${name} to be told "${words}"`, async () => {
      if (await isTold("picks it up")) return hands.use("grab").then(() => page.evaluate(frames, 4)).then(() => false);
      const [x, z] = (await fact("arrow")).split(",").map(Number);
      await hands.push(x / Math.hypot(x, z) || 0, -z / Math.hypot(x, z) || 0);
      await Promise.all([page.evaluate(frames, 1), page.waitForTimeout(150)]);
      await hands.push(0, 0);
      await page.evaluate(frames, 3);
      return isTold(words);
    });
  }
  await hands.press("textbox", "Name");
  await page.keyboard.insertText(name);
  await isTidy("title");
  await hands.press("button", "Play");
  return { ...hands, page, fact, errors, isTold, sees, isTidy, followArrowUntil };
}

test("a keyboard and a phone play a job at 150 ms and 2% loss, shop, and have their money after a restart", async (t) => {
  const env = { TICKWIND_PORT: await freePort(), TICKWIND_ASSETS: fileURLToPath(new URL("../../games/movers/assets", import.meta.url)) };
  const flags = ["--web", join(process.env.EXAMPLES_WEB, "movers"), "--store", join(scratch(t), "movers.sqlite"), "--bots", "0", "--drain", "0"];
  const start = () => serve(join(process.env.EXAMPLES_BIN, "../movers"), t, flags, env);
  const [server, browser, link] = [await start(), await launch(t), "lag=150ms&loss=2%25"];
  const ann = await player(browser, `${server.url}?${link}`, "Ann", false);
  await ann.press("button", "Private room");
  const invitation = await ann.page.getByRole("textbox", { name: "Invitation link" }).inputValue();
  const bo = await player(browser, `${invitation.split("?")[0]}?${link}&code=${new URL(invitation).searchParams.get("code")}`, "Bo", true);
  await ann.sees("Bo");
  await bo.page.getByRole("button", { name: "Ready" }).waitFor();
  await bo.isTidy("lobby");
  for (const each of [ann, bo]) await each.press("button", "Ready");

  for (const [count, each] of [ann, bo].entries()) {
    await each.sees("Walk to the arrow");
    await each.followArrowUntil("puts it down");
    await each.isTidy("work");
    await each.use("grab");
    await each.sees(`${count + 1} of 7 loaded`);
    await until("a free pair of hands", async () => !(await each.isTold("puts it down")));
    if (each === ann) await ann.push(1, 0.5).then(() => ann.page.waitForTimeout(300)).then(() => ann.push(0, 0));
  }
  await bo.use("act");
  await bo.sees("Drive to the new house");
  await ann.use("act");
  await ann.sees("Hold tight");
  await bo.push(0, 0.6);
  await bo.sees("Stop on the yellow circle");
  await bo.isTidy("road");
  await until("the van to stop in the bay", async () => {
    const ahead = Number((await bo.fact("arrow")).split(",")[0]);
    await bo.push(0, ahead > 3 ? 0.4 : -1);
    return bo.isTold("Results");
  });
  await bo.push(0, 0);

  const money = async ({ page }) => Number((await page.getByText(/^You have \$/).last().textContent()).split("$")[1]);
  await until("the pay", async () => (await money(ann)) >= 40);
  const pay = await money(ann);
  await bo.isTidy("results");
  await bo.press("button", "Shop");
  await bo.press("button", "$40");
  await bo.sees("Yours");
  await bo.press("button", "Done");

  server.child.kill("SIGTERM");
  assert.equal(await server.exit, 0);
  await start();
  for (const [each, dollars] of [[ann, pay], [bo, pay - 40]]) {
    await each.page.goto(`${server.url}?name=Again`);
    await until(`$${dollars}`, async () => (await money(each)) === dollars);
    assert.deepEqual(each.errors, []);
  }
});
