// A server's saves and recordings, when something is in their way.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, test } from "node:test";
import { start, until } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { HOTEL, hotel, serve } from "./hotel.mjs";

async function stop(host) {
  host.child.kill("SIGTERM");
  return host.exit;
}

async function keepsTicking(host) {
  const ticks = await host.metric("tickwind_tick_seconds_count");
  await until("more ticks", async () => (await host.metric("tickwind_tick_seconds_count")) > ticks + 20);
}

const savedAt = (host) => host.metric("tickwind_last_save_timestamp_seconds");
const ticksIn = (replay, game = HOTEL) =>
  Number(execFileSync(game, ["replay", replay, "--verify"], { encoding: "utf8" }).match(/^(\d+) ticks match/)[1]);

describe("storage", { concurrency: 3 }, () => {
  test("a save has one server at a time, by any name, and a killed one lets go", async (t) => {
    const folder = scratch(t);
    const [save, link] = [join(folder, "world.save"), join(folder, "link.save")];
    symlinkSync("world.save", link);
    const first = await hotel(t, ["--save", link]);
    await until("a save", () => savedAt(first));
    const second = start(t, HOTEL, ["serve", "--port", "0", "--seconds", "1", "--save", save]);
    assert.equal(await second.exit, 1);
    assert.match(second.log.join("\n"), /^error: another server is using the save .*world\.save; stop it/);

    first.child.kill("SIGKILL");
    await first.exit;
    chmodSync(save, 0o600);
    assert.equal(await stop(await hotel(t, ["--save", link])), 0);
    assert.deepEqual([lstatSync(link).isSymbolicLink(), statSync(save).mode & 0o777], [true, 0o600]);
  });

  test("a save that is refused is left as it is, and so is the last recording", async (t) => {
    const [save, replay] = ["world.save", "match.replay"].map((name) => join(scratch(t), name));
    assert.equal(await stop(await hotel(t, ["--save", save, "--record", replay])), 0);
    const [damaged, recorded] = [readFileSync(save), readFileSync(replay)];
    damaged[100] ^= 1;
    writeFileSync(save, damaged);
    const refused = start(t, HOTEL, ["serve", "--port", "0", "--save", save, "--record", replay]);
    assert.equal(await refused.exit, 1);
    assert.match(refused.log.join("\n"), /^error: cannot load the save .*damaged/);
    assert.deepEqual([readFileSync(save), readFileSync(replay)], [damaged, recorded]);
  });

  test("a failing save shows in the health, the metrics and the exit status, and does not stop a start", async (t) => {
    const save = join(scratch(t), "world.save");
    assert.equal(await stop(await hotel(t, ["--save", save])), 0);
    const [good, obstruct] = [readFileSync(save), () => mkdirSync(`${save}.part`)];
    obstruct();
    const host = await hotel(t, ["--save", save, "--save-every", "1"]);
    await until("the failure", async () => (await host.health()) === "unsaved");
    assert.equal((await fetch(`${host.url}/healthz`)).status, 503);
    assert.deepEqual([await host.metric("tickwind_save_failing"), await savedAt(host), readFileSync(save)], [1, 0, good]);
    assert.ok((await host.metric("tickwind_save_failures_total")) >= 1);

    rmdirSync(`${save}.part`);
    await until("the recovery", async () => (await host.health()) === "ok" && (await savedAt(host)));
    assert.equal(await stop(host), 0);

    obstruct();
    const doomed = await hotel(t, ["--save", save]);
    assert.equal(await stop(doomed), 1);
    assert.match(doomed.events("failed")[0].message, /the last save failed: cannot write .*world\.save/);
  });

  test("ticks go on while a save waits for the disk", async (t) => {
    const save = join(scratch(t), "world.save");
    // Opening a pipe blocks until someone reads it.
    execFileSync("mkfifo", [`${save}.part`]);
    const host = await hotel(t, ["--save", save]);
    await keepsTicking(host);
    await keepsTicking(host);
    assert.equal(existsSync(save), false);
    assert.match((await readFile(`${save}.part`)).toString("latin1"), /^TWSAVE/);
    assert.equal(await stop(host), 0);
  });

  test("a restart keeps each earlier recording", async (t) => {
    const folder = scratch(t);
    const recordings = [];
    while (recordings.length < 3) {
      const host = await hotel(t, ["--record", join(folder, "match.replay")]);
      await keepsTicking(host);
      assert.equal(await stop(host), 0);
      recordings.push(readFileSync(join(folder, "match.replay")));
    }
    const names = ["match.1.replay", "match.2.replay", "match.replay"];
    assert.deepEqual(readdirSync(folder).sort(), names);
    assert.deepEqual(names.map((name) => readFileSync(join(folder, name))), recordings);
  });

  test("a recording that cannot be written stops alone, and what it holds still verifies", async (t) => {
    const [save, replay] = ["world.save", "match.replay"].map((name) => join(scratch(t), name));
    // No file may grow past 200 blocks of 512 bytes.
    const host = await hotel(t, ["--save", save, "--record", replay, "--bots", "64"], {}, "ulimit -f 200");
    const guest = host.bots("-n", "1", "--room", "attic");
    await until("the recording to stop", () => host.metric("tickwind_recordings_stopped_total"));
    await until("its entry", () => host.events("unrecorded").length);
    await keepsTicking(host);
    assert.equal(await host.health(), "ok");
    guest.child.kill("SIGINT");
    assert.equal(await guest.exit, 0, guest.log.join("\n"));
    assert.equal(await stop(host), 0);
    assert.ok(ticksIn(replay) > 10);
  });

  test("a recording stops at its limit", async (t) => {
    const replay = join(scratch(t), "match.replay");
    // The hotel's bots soon stand still, which takes next to no bytes.
    const host = await serve(process.env.ARENA_BIN, t, ["--record", replay, "--record-limit", "1", "--bots", "48"]);
    assert.match((await until("the limit", () => host.events("unrecorded")[0])).reason, /reached 1 MB/);
    await keepsTicking(host);
    assert.equal(await stop(host), 0);
    assert.ok(statSync(replay).size > 900_000 && statSync(replay).size <= 1_000_000);
    assert.ok(ticksIn(replay, process.env.ARENA_BIN) > 10);
  });

  test("a server with few descriptors takes fewer players, and saves when full", async (t) => {
    const save = join(scratch(t), "world.save");
    const host = await hotel(t, ["--save", save, "--save-every", "1", "--drain", "0"], {}, "ulimit -n 100");
    const [{ sockets }] = host.events("limited");
    host.bots("-n", "100", "--transport", "websocket", "--rooms", "10");
    await until("every bot", () => host.events("refused").length === 100 - sockets);
    const before = await savedAt(host);
    await until("a save", async () => (await savedAt(host)) > before);
    assert.equal(await host.metric("tickwind_save_failures_total"), 0);
    assert.equal(await stop(host), 0);
  });

  test("a soft limit on descriptors is raised", async (t) => {
    const host = await hotel(t, ["--sockets", "64"], {}, "ulimit -Sn 32");
    host.bots("-n", "40", "--transport", "websocket", "--rooms", "10");
    await until("every bot", async () => (await host.metric("tickwind_players")) === 40);
    assert.deepEqual(host.events("limited"), []);
  });
});
