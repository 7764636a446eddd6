// The example `room`, served with its tools, and the official MCP client on them.

import assert from "node:assert/strict";
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { start, until } from "./arena.mjs";
import { scratch } from "./examples.mjs";

export const ROOM = join(process.env.EXAMPLES_BIN ?? "", "room");

/** A folder with a copy of the level, for a server to run in. */
export function roomFolder(t) {
  const folder = scratch(t);
  copyFileSync(new URL("../../crates/tickwind/assets/room.glb", import.meta.url), join(folder, "room.glb"));
  return folder;
}

/** `address` is that of its tools, and `stop` ends it as a signal does. */
export async function serveRoom(t, folder, ...flags) {
  const port = flags.includes("--port") ? [] : ["--port", "0"];
  const words = ["serve", ...port, "--drain", "0", "--stop-with-stdin", "--inspect", "tools", ...flags];
  const run = start(t, ROOM, words, { env: { ...process.env, TICKWIND_ASSETS: folder }, cwd: folder, stdio: "pipe" });
  const url = await until(() => `a URL, after ${run.log}`, () => run.lines[0]);
  const stop = async () => assert.equal(await (run.child.stdin.end(), run.exit), 0, run.log.join("\n"));
  return { ...run, url, stop, address: new URL(readFileSync(join(folder, "tools"), "utf8")) };
}

/** `call` gives a tool's answer, with any picture as `png`, and `refusal` gives its error. */
export async function assistant(t, folder) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: process.env.TICKWIND_BIN, args: ["mcp", "--inspect", join(folder, "tools")] }));
  t.after(() => client.close());
  async function ask(name, given, isError) {
    const { content: [{ text }, picture], isError: hasFailed } = await client.callTool({ name, arguments: given }, { timeout: 240_000 });
    assert.equal(hasFailed, isError, text);
    assert.ok(text.length < 4000, text);
    return isError ? text : { ...JSON.parse(text), ...(picture && { png: Buffer.from(picture.data, "base64") }) };
  }
  return { client, call: (name, given = {}) => ask(name, given, false), refusal: (name, given = {}) => ask(name, given, true) };
}
