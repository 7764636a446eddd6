// Running the arena: as a server, as a window, and in a page.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";

/** Software rendering on a busy machine is slow, so waits are long. None is a measurement. */
const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);

export const WEBGPU_FLAGS = ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--use-vulkan=swiftshader", "--use-angle=swiftshader"];

/** Starts a program that is killed when the test ends. `lines` grows with what it prints. */
export function start(test, program, words, options = {}) {
  const child = spawn(program, words, { stdio: ["ignore", "pipe", "pipe"], ...options });
  test.after(() => child.kill("SIGKILL"));
  const [lines, log] = [[], []];
  createInterface({ input: child.stdout }).on("line", (line) => lines.push(line));
  createInterface({ input: child.stderr }).on("line", (line) => log.push(line));
  return { child, lines, log, exit: once(child, "close").then(([code]) => code) };
}

export function arena(test, words, options) {
  return start(test, process.env.ARENA_BIN, words, options);
}

/** An X server that is killed when the test ends. Gives its display's name. */
export async function xvfb(test, ...flags) {
  const x = start(test, "Xvfb", ["-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", ...flags]);
  return `:${await until("Xvfb", () => x.lines[0])}`;
}

/** A server on a free port and with no bots, unless the flags say otherwise. */
export async function server(test, ...flags) {
  const zeros = ["--port", "--bots"].flatMap((flag) => (flags.includes(flag) ? [] : [flag, "0"]));
  const run = arena(test, ["serve", "--web", process.env.ARENA_WEB, ...zeros, ...flags]);
  return { ...run, url: await until(() => `a URL, after ${run.log}`, () => run.lines[0]) };
}

/** Waits for `look` to give something truthy, and returns that. */
export async function until(what, look) {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(100)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${typeof what === "function" ? what() : what}`);
}

/** A page in the arena. */
export function join(browser, url) {
  return open(browser, url, "position");
}

/** A page in any game, once that has published `first`. `fact(key)` reads what it publishes. */
export async function open(browser, url, first, { script, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 400, height: 260 }, ...options });
  const [errors, warnings] = [[], []];
  page.on("console", (message) => message.type() === "warning" && message.location().url.endsWith(".js") && warnings.push(message.text()));
  page.on("pageerror", (error) => errors.push(error.message));
  if (script) await page.addInitScript(script);
  await page.goto(url);
  const fact = (key) => page.getAttribute("#tickwind", `data-${key}`);
  await until(() => `the page to be in the game ${errors}`, () => fact(first));
  return { page, fact, errors, warnings, picture: async () => PNG.sync.read(await page.screenshot({ timeout: PATIENCE_MS })) };
}

/** How many pixels pass a test of their red, green, blue, x and y, and their mean x. */
export function patch({ width, data }, passes) {
  let [count, sum] = [0, 0];
  for (let at = 0; at < data.length / 4; at++) {
    if (passes(data[4 * at], data[4 * at + 1], data[4 * at + 2], at % width, at / width)) [count, sum] = [count + 1, sum + (at % width)];
  }
  return { count, x: sum / count };
}

/** How many pixels of a rectangle, given as fractions of the picture, have the colour of a crate. */
export function cratePixels({ width, height, data }, [left, top, right, bottom]) {
  let count = 0;
  for (let y = Math.floor(top * height); y < bottom * height; y++) {
    for (let x = Math.floor(left * width); x < right * width; x++) {
      const [r, g, b] = data.subarray((y * width + x) * 4);
      count += r > 70 && g > r * 0.62 && g < r * 0.92 && b < g * 0.85 ? 1 : 0;
    }
  }
  return count;
}
