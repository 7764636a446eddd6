// The arena as a program: its window, its other commands, and its errors.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createReadStream, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { PNG } from "pngjs";
import { arena, cratePixels, patch, server, start, until, xvfb } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { needs } from "./needs.mjs";

/** An X server of its own, with a way to press keys in it and to see it. */
async function desktop(t, moreEnv = {}) {
  const folder = scratch(t);
  const env = { ...process.env, ...moreEnv, DISPLAY: await xvfb(t, "-fbdir", folder), XDG_RUNTIME_DIR: folder, XDG_CONFIG_HOME: folder, LANG: "C.UTF-8" };
  delete env.WAYLAND_DISPLAY;
  const xdotool = (...words) => execFileSync("xdotool", words, { env, encoding: "utf8" }).trim();

  /** The frame buffer is an XWD file: a header, a colour map, then rows of blue, green, red, unused. */
  function picture() {
    const file = readFileSync(join(folder, "Xvfb_screen0"));
    const [header, width, height, colours] = [0, 16, 20, 76].map((at) => file.readUInt32BE(at));
    const data = file.subarray(header + colours * 12);
    for (let at = 0; at < data.length; at += 4) [data[at], data[at + 2]] = [data[at + 2], data[at]];
    return { width, height, data };
  }

  async function open(...words) {
    const run = arena(t, [...words, "--publish"], { env, cwd: folder });
    const fact = (key) => run.lines.findLast((line) => line.startsWith(`${key}=`))?.slice(key.length + 1);
    await until(() => `the game to start: ${run.log}`, () => fact(words.length > 0 ? "position" : "connection"));
    xdotool("windowfocus", "--sync", xdotool("search", "--name", "^arena$"));
    return { ...run, fact };
  }
  return { open, xdotool, picture, folder, env };
}

async function topple({ xdotool, picture }, game) {
  const top = () => cratePixels(picture(), [0.47, 0.2, 0.53, 0.34]);
  await until("the tower to be drawn", () => top() > 1500);
  xdotool("keydown", "w");
  await until("the walk", () => Number(game.fact("position").split(",")[2]) < 4);
  xdotool("keyup", "w");
  await until("the tower to fall", () => Number(game.fact("fallen")) >= 4 && top() < 400);
}

test("a window joins a server and topples a tower, and the recording survives a kill", needs(["linux"]), async (t) => {
  const [screen, file] = [await desktop(t), join(scratch(t), "match.replay")];
  const host = await server(t, "--record", file);
  const game = await screen.open("connect", host.url, "--lag", "150ms", "--loss", "5%");
  await topple(screen, game);
  await sleep(2500); // The window shows a prediction, which the server has yet to reach.
  host.child.kill("SIGKILL");
  game.child.kill("SIGKILL");
  await Promise.all([host.exit, game.exit]);

  const check = arena(t, ["replay", file, "--verify"]);
  assert.equal(await check.exit, 0, check.log.join("\n"));
  assert.match(check.lines[0], /^\d+ ticks match/);

  const replay = await screen.open("replay", file);
  screen.xdotool("key", "space", "End");
  await until("the end of the replay", () => Number(replay.fact("fallen")) >= 4);
  screen.xdotool("key", "Home");
  await until("its start again", () => replay.fact("fallen") === "0");
  screen.xdotool("key", "space", "Up", "Up");
  await until("it to play through", () => Number(replay.fact("fallen")) >= 4);
});

test("a window says that its server has stopped, and joins it again", needs(["linux"]), async (t) => {
  const [screen, host] = [await desktop(t), await server(t, "--drain", "0")];
  const game = await screen.open("connect", host.url);
  // The notice lies across the tower.
  const notice = () => patch(screen.picture(), (r, g, b, x, y) => Math.abs(x - 640) < 160 && Math.abs(y - 340) < 12 && r < 70 && b < 100).count;
  host.child.kill("SIGTERM");
  await until("the reason", () => /^Disconnected: the server has stopped/.test(game.fact("connection")) && notice() > 3000);
  await host.exit;
  await server(t, "--port", new URL(host.url).port);
  await until("the game again", () => game.fact("connection") === "playing" && notice() < 1000);
  await topple(screen, game);
});

test("a name is typed and pasted in a window, a second player sees it, and it is kept", needs(["linux"]), async (t) => {
  const [screen, host] = [await desktop(t), await server(t)];
  const { xdotool } = screen;
  const game = await screen.open();
  const copier = start(t, "xclip", ["-quiet", "-selection", "clipboard"], { env: screen.env, stdio: "pipe" });
  copier.child.stdin.end("山田 😀\n");
  await until("the clipboard", () => copier.log.length > 0);
  execFileSync("setxkbmap", ["us", "-variant", "intl"], { env: screen.env });
  xdotool("key", "Tab", "Tab", "x", "x", "shift+Home", "dead_acute", "e", "space", "space", "BackSpace", "ctrl+v", "Tab");
  xdotool("type", host.url);
  xdotool("key", "Return");
  await until(() => `a join, after ${host.log}`, () => host.log.some((line) => line.includes('joined as "é 山田 😀"')));
  game.child.kill("SIGKILL");
  await game.exit;
  assert.equal(JSON.parse(readFileSync(join(screen.folder, "tickwind/arena/preferences.json"), "utf8")).values.name, "é 山田 😀");

  // The server keeps the first player's seat for a while, so the name is on the scoreboard.
  await screen.open("connect", host.url, "--name", "Bo", "--guest", "2");
  const isFace = (r, g, b, x, y) => x > 1100 && x < 1240 && y > 64 && y < 88 && r > 200 && g > 150 && b < 110;
  await until("the face in the name", () => patch(screen.picture(), isFace).count > 40);
});

test("a window with no sound device plays solo, and F9 captures its frame", needs(["linux"]), async (t) => {
  const config = join(scratch(t), "alsa.conf");
  writeFileSync(config, "");
  const screen = await desktop(t, { ALSA_CONFIG_PATH: config });
  const game = await screen.open("solo", "--bots", "0");
  await topple(screen, game);
  assert.equal(game.log.filter((line) => /sound|ALSA/.test(line)).length, 1, game.log.join("\n"));

  const [picture, facts] = ["png", "txt"].map((kind) => join(screen.folder, `capture-1.${kind}`));
  screen.xdotool("key", "F9");
  await until("the capture", () => existsSync(facts) && statSync(facts).size > 0);
  assert.match(readFileSync(facts, "utf8"), /fountain: .*scenery[^]*Assets pending: 0/);
  assert.ok(cratePixels(PNG.sync.read(readFileSync(picture)), [0, 0, 1, 1]) > 500);
});

test("a window plays its music through ALSA", needs(["linux"]), async (t) => {
  const [config, pipe] = ["alsa.conf", "speaker"].map((name) => join(scratch(t), name));
  execFileSync("mkfifo", [pipe]);
  writeFileSync(config, `pcm.default { type file; slave.pcm { type null }; file "${pipe}"; format raw }`);
  await (await desktop(t, { ALSA_CONFIG_PATH: config })).open("solo", "--bots", "0");
  // Taken slowly, as a sound card would take it.
  const speaker = createReadStream(pipe, { highWaterMark: 16384 });
  t.after(() => speaker.destroy());
  await until("a loud sample", () => {
    const bytes = speaker.read(16384) ?? Buffer.alloc(0);
    return new Int16Array(new Uint8Array(bytes).buffer).some((sample) => sample > 3000);
  });
});

test("bots join a server that needs tokens, and its save is carried on from", needs(["unix"]), async (t) => {
  const [key, save] = ["key", "world.save"].map((name) => join(scratch(t), name));
  writeFileSync(key, "thirty-two bytes that are secret\n");
  const host = await server(t, "--token-key", key, "--save", save);
  const token = execFileSync(process.env.ARENA_BIN, ["token", "Guest", "--token-key", key], { encoding: "utf8" }).trim();
  await failsWith(t, ["bots", host.url, "-n", "1"], /needs a connect token/);
  await failsWith(t, ["bots", host.url, "-n", "5", "--token", token], /one token seats one bot/);
  const bots = arena(t, ["bots", host.url, "-n", "5", "--token-key", key]);
  await until("five bots", () => host.log.filter((line) => line.includes('joined as "Guest bot')).length === 5);
  bots.child.kill("SIGINT");
  assert.equal(await bots.exit, 0);
  assert.match(bots.lines[0], /^5 bots/);

  host.child.kill("SIGTERM");
  assert.equal(await host.exit, 0);
  assert.ok(statSync(save).size > 1000);
  assert.equal(await (await server(t, "--save", save, "--seconds", "1")).exit, 0);
});

async function failsWith(t, words, pattern) {
  const run = arena(t, words);
  assert.equal(await run.exit, 1);
  assert.equal(run.log.length, 1, run.log.join("\n"));
  assert.match(run.log[0], pattern);
}

test("a missing or broken file, a taken port and an unreachable server each give one clear line", async (t) => {
  const broken = join(scratch(t), "broken.glb");
  writeFileSync(broken, "glTF\x02\0\0\0\xff\xff\0\0 and no more");
  await failsWith(t, ["serve", "--level", "nowhere.glb"], /^error: cannot read the level nowhere\.glb: .*os error 2/);
  await failsWith(t, ["solo", "--level", broken], /^error: cannot load the level .*broken\.glb/);
  await failsWith(t, ["replay", broken], /^error: cannot open the replay .*: it is not a Tickwind replay$/);
  await failsWith(t, ["serve", "--port", "0", "--save", broken], /it is not a Tickwind save$/);
  await failsWith(t, ["serve", "--port", "0", "--record", broken], /it exists and is not a replay/);

  const squatter = createServer().listen(0, "127.0.0.1");
  await new Promise((done) => squatter.once("listening", done));
  const { port } = squatter.address();
  await failsWith(t, ["serve", "--port", `${port}`], new RegExp(`^error: .*${port}`));
  await new Promise((done) => squatter.close(done));
  await failsWith(t, ["connect", `http://127.0.0.1:${port}`], new RegExp(`^error: .*${port}`));
});
