#!/usr/bin/env node
// `npm create tickwind NAME`: a small game to start from.

import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PACKAGE = fileURLToPath(new URL("..", import.meta.url));
/** npm leaves some files that begin with a dot out of a package. */
const RENAMED: Record<string, string> = { "gitignore": ".gitignore", "mcp.json": ".mcp.json" };

function readJson(path: string): { version?: string; dependencies?: Record<string, string> } {
  return existsSync(path) ? (JSON.parse(readFileSync(path, "utf8")) as object) : {};
}

/** The engine comes from where this command did: the tarball beside this one's, or else the registry. */
function engineSource(): string {
  const [installer, { version }] = [resolve(PACKAGE, "../.."), readJson(join(PACKAGE, "package.json"))];
  const own = readJson(join(installer, "package.json")).dependencies?.["create-tickwind"];
  if (!own?.startsWith("file:")) return `^${version}`;
  const tarball = join(dirname(resolve(installer, own.slice("file:".length))), `tickwind-${version}.tgz`);
  if (!existsSync(tarball)) throw new Error(`${tarball} is missing; keep the tarballs in one folder`);
  return `file:${tarball.replaceAll("\\", "/")}`;
}

function create(folder: string): void {
  const name = basename(resolve(folder)).toLowerCase();
  if (!/^[a-z][a-z0-9_-]*$/.test(name) || name === "tickwind") throw new Error(`"${name}" cannot name a game; start with a letter, and use only letters, digits, - and _`);
  if (existsSync(folder) && readdirSync(folder).length > 0) throw new Error(`${folder} already exists; choose another name`);
  const [template, engine] = [join(PACKAGE, "template"), JSON.stringify(engineSource())];
  for (const path of readdirSync(template, { recursive: true, encoding: "utf8" }).filter((it) => statSync(join(template, it)).isFile())) {
    const text = readFileSync(join(template, path), "utf8").replaceAll("my-game", name).replace('"ENGINE"', () => engine);
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, RENAMED[path] ?? path), text);
  }
  // On Windows npm is a batch file, which only a shell can start.
  const installed = spawnSync("npm", ["install", "--no-audit", "--no-fund"], { cwd: folder, stdio: "inherit", shell: process.platform === "win32" });
  if (installed.status !== 0) throw new Error(`the game is in ${folder}, but \`npm install\` has failed there`);
  console.log(`\nMade ${name}. To play it:\n\n  cd ${folder}\n  npm run dev\n`);
}

const words = process.argv.slice(2);
try {
  if (words.length !== 1 || words[0].startsWith("-")) throw new Error("give the folder to make, as in `npm create tickwind my-game`");
  create(words[0]);
} catch (thrown) {
  console.error(`error: ${(thrown as Error).message}`);
  process.exitCode = 1;
}
