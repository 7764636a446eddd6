// Running the `hotel` example as a server, and reading its log and its metrics.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { start, until } from "./arena.mjs";
import { scratch } from "./examples.mjs";

export const HOTEL = join(process.env.EXAMPLES_BIN, "hotel");

/** Runs one of its other commands, and gives what that prints. */
export const run = (...words) => execFileSync(HOTEL, words, { encoding: "utf8" }).trim();

/** A key, and a function that makes the flags of one bot with a token. */
export function locksmith(test) {
  const key = join(scratch(test), "key");
  writeFileSync(key, "thirty-two bytes that are secret");
  const token = (name, room) => run("token", name, "--token-key", key, ...(room ? ["--room", room] : []));
  return { key, guest: (name, room) => ["-n", "1", "--token", token(name, room)] };
}

export const hotel = (...rest) => serve(HOTEL, ...rest);

/** A server of any `game` on free ports, under a shell's `ulimit` if given. `events(name)` gives those entries of its log so far. */
export async function serve(game, test, flags = [], env = {}, ulimit = undefined) {
  const [program, ...words] = [...(ulimit ? ["sh", "-c", `${ulimit} && exec "$0" "$@"`] : []), game, "serve", ...(env.TICKWIND_PORT ? [] : ["--port", "0"]), ...flags];
  const server = start(test, program, words, { env: { ...process.env, TICKWIND_LOG: "json", ...env } });
  const entries = () => server.log.map((line) => JSON.parse(line));
  const events = (name) => entries().filter((entry) => entry.event === name);
  const { url, metrics } = await until(() => `a URL, after ${server.log}`, () => events("listening")[0]);

  async function metric(name) {
    const lines = (await (await fetch(metrics)).text()).split("\n");
    return Number(lines.find((line) => line.startsWith(`${name} `))?.slice(name.length));
  }
  const health = async () => (await (await fetch(`${url}/healthz`)).text()).trim();
  const bots = (...words) => start(test, game, ["bots", url, ...words]);
  return { ...server, url, metrics, entries, events, metric, health, bots };
}
