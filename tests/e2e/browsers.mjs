// Chromium and Firefox behind one interface, with tabs that are hidden and slowed as a player's are.
// Playwright can do neither: it drives only its own build of Firefox, and keeps every page in front.

import { PNG } from "pngjs";
import puppeteer from "puppeteer-core";
import { xvfb } from "./arena.mjs";
import { chromiumPath, firefoxPath } from "./needs.mjs";

const UNTHROTTLED = ["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows", "--disable-renderer-backgrounding"];

async function launchOptions(test, name, flags) {
  if (name === "chromium") {
    const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
    const args = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", ...sandbox, ...flags];
    return { executablePath: chromiumPath(), args, ignoreDefaultArgs: UNTHROTTLED };
  }
  // On Linux, Firefox has WebGL only with a display.
  const display = process.platform === "linux" && { headless: false, env: { ...process.env, DISPLAY: await xvfb(test) } };
  const extraPrefsFirefox = { "webgl.force-enabled": true, ...Object.fromEntries(flags) };
  return { browser: "firefox", executablePath: firefoxPath(), extraPrefsFirefox, ...display };
}

/** Starts `chromium` or `firefox` until the test ends, with its flags or its pairs of preferences. Gives a function that opens a blank tab in front. */
export async function launchWithTabs(test, name, flags = []) {
  let browser;
  // Added first, so that the browser is closed before its display.
  test.after(() => browser?.close());
  const options = await launchOptions(test, name, flags);
  browser = await puppeteer.launch({ ...options, defaultViewport: { width: 400, height: 260 }, timeout: 120_000 });
  return async (test) => {
    const page = await browser.newPage();
    test.after(() => browser.connected && page.close());
    page.setDefaultTimeout(120_000);
    await page.bringToFront();
    return { ...tab(page), display: options.env?.DISPLAY };
  };
}

function tab(page) {
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  // There is no page to ask while it reloads.
  const read = (script, ...values) => page.evaluate(script, ...values).catch(() => undefined);
  const picture = async () => PNG.sync.read(Buffer.from(await page.screenshot()));
  const fact = (key) => read((key) => document.getElementById("tickwind")?.dataset[key], key);

  /** The text of an element if all of it is on the screen and in front, and "" if none of it is drawn. */
  const visibleText = (id) => read((id) => {
    const element = document.getElementById(id);
    const box = element.getBoundingClientRect();
    if (box.width === 0 || box.height === 0) return "";
    const fits = box.left >= 0 && box.top >= 0 && box.right <= innerWidth + 1 && box.bottom <= innerHeight + 1;
    const isInFront = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2) === element;
    return fits && isInFront && element.checkVisibility({ opacityProperty: true }) ? element.innerText : undefined;
  }, id);

  return { page, errors, read, picture, fact, visibleText };
}
