#!/usr/bin/env node
// The `tickwind` command of a game in TypeScript.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { engineFunction } from "../engine/functions.ts";
import { host } from "../host/main.ts";
import { failureOf } from "./failure.ts";
import { Project } from "./project.ts";

// What loads Vite is imported only where it is needed. Vite makes standard input non-blocking, which `mcp` cannot read.
const bundler = () => import("./bundle.ts");

const USAGE = `Usage: tickwind COMMAND

  dev [FLAGS]           serve the game, and take each saved file into the running match; FLAGS are those of \`serve\`
  test [FLAGS]          run test/*.test.ts with \`node --test\`, which gets the FLAGS
  build [--out FOLDER]  write a folder to deploy, which is dist unless given
  mcp [--inspect FILE]  offer the running game to an AI assistant
  serve, bots, replay, store, token
                        as any game has them; --help after one lists its flags`;

async function test(project: Project, flags: string[]): Promise<number> {
  const [folder, out] = [join(project.root, "test"), join(project.work, "test")];
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => /\.test\.[cm]?[jt]s$/.test(name)) : [];
  if (names.length === 0) throw new Error("there are no tests; write one as test/NAME.test.ts");
  rmSync(out, { recursive: true, force: true });
  const { bundleServer, bundleTests } = await bundler();
  const { files } = await bundleServer(project, join(out, "rules"));
  const tests = await bundleTests(project, out, names.map((name) => join(folder, name)), files);
  const env = { ...process.env, TICKWIND_DEV: "true", TICKWIND_ASSETS: project.assets };
  return spawnSync(process.execPath, ["--enable-source-maps", "--test", ...flags, ...tests], { env, stdio: "inherit" }).status ?? 1;
}

function option(name: string, words: string[]): string | undefined {
  return parseArgs({ args: words, options: { [name]: { type: "string" } } }).values[name] as string | undefined;
}

async function run([command, ...words]: string[]): Promise<number> {
  switch (command) {
    case "dev": return (await import("./dev.ts")).dev(new Project(), words);
    case "test": return test(new Project(), words);
    case "build": return (await import("./build.ts")).build(new Project(), option("out", words) ?? "dist").then(() => 0);
    case "mcp": {
      const file = option("inspect", words);
      engineFunction("process", "mcp")(file ?? new Project().devFolder, file === undefined);
      return 0;
    }
    case "serve": case "bots": case "replay": case "store": case "token": {
      const project = new Project();
      const out = join(project.work, `run-${process.pid}`);
      process.once("exit", () => rmSync(out, { recursive: true, force: true }));
      return host(await (await bundler()).bundleServer(project, out), [command, ...words]);
    }
    case undefined: case "help": case "--help": case "-h":
      console.log(USAGE);
      return 0;
    default: throw new Error(`cannot make sense of \`${command}\`\n\n${USAGE}`);
  }
}

process.exit(await run(process.argv.slice(2)).catch((thrown: unknown) => {
  console.error(`error: ${failureOf(thrown)}`);
  return 1;
}));
