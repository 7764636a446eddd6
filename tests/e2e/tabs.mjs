// A Chromium that hides and throttles the tabs at the back, as a player's does. Playwright has every
// page believe that it is in front, so this speaks the DevTools protocol itself.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromiumPath } from "./examples.mjs";

const FLAGS = [
  "--headless", "--remote-debugging-pipe", "--window-size=500,400", "--use-angle=swiftshader", "--enable-unsafe-swiftshader",
  "--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
  ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
];

/** Starts a browser that is closed when the test ends. Gives a function that opens a tab in front. */
export function launchWithTabs(test) {
  const profile = mkdtempSync(join(tmpdir(), "tickwind-"));
  const child = spawn(chromiumPath(), [...FLAGS, `--user-data-dir=${profile}`], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const exit = once(child, "close");
  test.after(async () => {
    child.kill();
    await exit;
    rmSync(profile, { recursive: true, maxRetries: 10 });
  });

  const answers = [];
  let unread = "";
  child.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const message of messages.map((it) => JSON.parse(it))) answers[message.id]?.(message);
  });
  const call = async (method, params, sessionId) => {
    const answer = new Promise((take) => child.stdio[3].write(`${JSON.stringify({ id: answers.push(take) - 1, method, params, sessionId })}\0`));
    const { result, error } = await Promise.race([answer, exit.then(() => ({ error: { message: "Chromium has exited" } }))]);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  };

  return async (url) => {
    const { targetId } = await call("Target.createTarget", { url });
    const { sessionId } = await call("Target.attachToTarget", { targetId, flatten: true });
    return {
      show: () => call("Target.activateTarget", { targetId }),
      read: async (expression) => (await call("Runtime.evaluate", { expression, returnByValue: true }, sessionId)).result.value,
      key: (type, letter) => call("Input.dispatchKeyEvent", { type, key: letter, code: `Key${letter.toUpperCase()}` }, sessionId),
    };
  };
}
