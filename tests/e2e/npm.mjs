// The npm packages as a user gets them: from their tarballs, on a machine with no Rust.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { start, until } from "./arena.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

const PATH = process.env.PATH.split(delimiter).filter((folder) => !existsSync(join(folder, "cargo"))).join(delimiter);
export const env = { ...process.env, PATH, NODE_TEST_CONTEXT: undefined };

export function npm(folder, ...words) {
  return execFileSync("npm", words, { cwd: folder, env, encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] });
}

/** Makes a game in `home`, as the README says to, and gives its folder. */
export function create(home, name, tarballs = join(ROOT, "target/npm")) {
  npm(home, "exec", "--yes", `--package=${join(tarballs, "create-tickwind-0.1.0.tgz")}`, "create-tickwind", name);
  return join(home, name);
}

/** Starts a program that prints a URL, and ends it with all that it has started. */
export async function serving(t, folder, program, ...words) {
  const run = start(t, program, words, { cwd: folder, env, detached: true, stdio: "pipe" });
  const stop = () => {
    try {
      process.kill(-run.child.pid, "SIGTERM");
    } catch {
      // It has ended already.
    }
    return run.exit;
  };
  t.after(stop);
  return { ...run, stop, url: await until(() => `a URL, after ${run.log.join("\n")}`, () => run.lines.find((line) => line.startsWith("http"))) };
}
