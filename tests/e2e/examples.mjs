// Running the crates' examples: a browser, and the `echo` host to serve a folder to it.

import { spawn } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";
import { chromiumPath } from "./needs.mjs";

/** A headless Chromium that is closed when the test ends. */
export async function launch(test, args = []) {
  const browser = await chromium.launch({ executablePath: chromiumPath(), args });
  test.after(() => browser.close());
  return browser;
}

/** Serves a folder until the test ends. `line()` gives the next line that the host prints. */
export async function serve(test, folder, ...flags) {
  const host = spawn(join(process.env.EXAMPLES_BIN, "echo"), [folder, ...flags], { stdio: ["ignore", "pipe", "inherit"] });
  test.after(() => host.kill("SIGKILL"));
  const lines = createInterface({ input: host.stdout })[Symbol.asyncIterator]();
  const line = async () => (await lines.next()).value;
  return { host, line, url: await line() };
}

/** An empty folder that is removed when the test ends. */
export function scratch(test) {
  const folder = mkdtempSync(join(tmpdir(), "tickwind-"));
  test.after(() => rmSync(folder, { recursive: true, maxRetries: 10 }));
  return folder;
}
