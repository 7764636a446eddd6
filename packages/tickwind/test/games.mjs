// Games in folders of their own, which find this checkout's package as an installed one.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const PACKAGES = fileURLToPath(new URL("../..", import.meta.url));
const COMMAND = join(PACKAGES, "tickwind/dist/command/main.js");
/** Without what would have a `node --test` report to this one. */
const env = { ...process.env, NODE_TEST_CONTEXT: undefined, TICKWIND_DEV: undefined };

const made = [];
process.once("exit", () => made.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

function write(folder, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
}

/** A folder that has these files until the tests end. */
export function gameOf(files) {
  const folder = mkdtempSync(join(tmpdir(), "tickwind-game-"));
  made.push(folder);
  write(folder, { "package.json": '{ "name": "test", "type": "module" }', ...files });
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  for (const name of ["tickwind", "vite", "three", "@types"]) symlinkSync(join(PACKAGES, "node_modules", name), join(folder, "node_modules", name), "junction");
  return folder;
}

/** Every file in a folder, as one text. */
export function allText(folder) {
  const paths = readdirSync(folder, { recursive: true }).map((name) => join(folder, name));
  return paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1")).join("\n");
}

/** Runs a command to its end. */
export function tickwind(folder, ...words) {
  const { status, stdout, stderr } = spawnSync(process.execPath, [COMMAND, ...words], { cwd: folder, env, encoding: "utf8", timeout: 120_000 });
  return { status, output: stdout + stderr };
}

export async function until(what, look, told = () => "") {
  for (const end = Date.now() + 60_000; Date.now() < end; await sleep(50)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`gave up waiting for ${what}\n${told()}`);
}

/** Starts a command that ends with the test. */
export function start(t, folder, ...words) {
  const child = spawn(process.execPath, [COMMAND, ...words], { cwd: folder, env });
  const [lines, ended] = [[], once(child, "exit").then(([code]) => code)];
  t.after(() => child.kill() && ended);
  for (const stream of [child.stdout, child.stderr]) createInterface(stream).on("line", (line) => lines.push(line));
  const says = (pattern) => until(pattern, () => lines.find((line) => pattern.test(line)), () => lines.join("\n"));
  return { child, lines, ended, says };
}
