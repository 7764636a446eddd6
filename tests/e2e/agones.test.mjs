// A server in an Agones fleet, with stand-ins for Agones and for kubectl.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { start, until } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { HOTEL, hotel, locksmith } from "./hotel.mjs";
import { sidecar } from "./sidecar.mjs";

/** Waits until the server has asked for its state this many times more, which it does twice a second. */
function rounds(agones, count) {
  const end = agones.count("GET /gameserver") + count;
  return until(`${count} rounds`, () => agones.count("GET /gameserver") >= end);
}

describe("Agones", { concurrency: true }, () => {
  test("Agones is waited for, told of players and rooms, and told when all have gone", async (t) => {
    const agones = await sidecar(t);
    const drop = (socket) => socket.destroy();
    agones.server.on("connection", drop);
    const host = await hotel(t, ["--agones", "--close-after", "2"], agones.env);
    await until("a failed call", () => host.events("agones").some((entry) => entry.level === "warning"));
    agones.server.off("connection", drop);
    await until("health", () => agones.state === "Ready" && agones.count("POST /health") > 1 && agones.rooms.count === 1);

    const bots = host.bots("-n", "2", "--room", "duel");
    await until("the counts", () => agones.state === "Allocated" && agones.players.size === 2 && agones.rooms.count >= 2);
    bots.child.kill("SIGINT");
    assert.equal(await host.exit, 0);
    assert.deepEqual([agones.state, agones.players.size, agones.count("POST /ready"), agones.faults], ["Shutdown", 0, 1, []]);
  });

  test("a server that is allocated again while empty waits for that match, even at the last moment", async (t) => {
    const agones = await sidecar(t);
    const host = await hotel(t, ["--agones", "--close-after", "2"], agones.env);
    async function playMatch(room) {
      const bots = host.bots("-n", "1", "--room", room);
      await until("the player", () => agones.players.has(`${room}/0`));
      bots.child.kill("SIGINT");
      await until("an empty server", () => agones.players.size === 0);
    }
    await until("ready", () => agones.allocate());
    let lateAllocation;
    agones.onLabel = () => (lateAllocation ??= agones.allocate());
    await playMatch("first");
    await until("the server to finish", () => lateAllocation);
    // Twice as long as --close-after.
    await rounds(agones, 8);
    assert.deepEqual([agones.state, agones.labels["agones.dev/sdk-closing"], agones.rooms.count], ["Allocated", "false", 2]);

    await playMatch("second");
    assert.equal(await host.exit, 0);
    assert.deepEqual([agones.state, agones.labels["agones.dev/sdk-closing"], agones.faults], ["Shutdown", "true", []]);
  });

  test("each allocation counts as a room from the moment it is made, and only once", async (t) => {
    const agones = await sidecar(t);
    const host = await hotel(t, ["--agones"], agones.env);
    await until("main to be counted", () => agones.state === "Ready" && agones.rooms.count === 1);
    assert.equal(Array.from({ length: 40 }, agones.allocate).filter(Boolean).length, agones.rooms.capacity - 1);
    await rounds(agones, 3);
    assert.deepEqual([agones.rooms.count, agones.allocate()], [agones.rooms.capacity, false]);

    agones.rooms.capacity += 10;
    const count = agones.rooms.count;
    host.bots("-n", "1", "--room", "duel");
    await until("the player", () => agones.players.size);
    await rounds(agones, 2);
    assert.deepEqual([agones.rooms.count, agones.faults], [count, []]);
  });

  test("a server is allocated no more once it is of an old build, or draining", async (t) => {
    for (const retire of [(agones) => agones.rollOut(), (_, host) => host.child.kill("SIGTERM")]) {
      const agones = await sidecar(t);
      const host = await hotel(t, ["--agones", "--drain", "600"], agones.env);
      host.bots("-n", "1", "--room", "duel");
      await until("a match", () => agones.state === "Allocated" && agones.rooms.count === 2);
      assert.ok(agones.allocate());
      retire(agones, host);
      await rounds(agones, 3);
      assert.deepEqual([agones.allocate(), agones.state], [false, "Allocated"]);
    }
  });

  test("health stops while a room's ticks do", async (t) => {
    const [{ key, guest }, agones] = [locksmith(t), await sidecar(t)];
    const host = await hotel(t, ["--agones", "--token-key", key], agones.env);
    host.bots(...guest("Sloth", "main"));
    await until("the stall", async () => (await host.health()) === "stalled");
    await rounds(agones, 2);
    const pings = agones.count("POST /health");
    await sleep(1000);
    if ((await host.health()) === "stalled") assert.equal(agones.count("POST /health"), pings);
    await until("health again", async () => (await host.health()) === "ok" && agones.count("POST /health") > pings);
  });

  test("an allocation becomes a link that leads its player to its room", async (t) => {
    const [{ key }, agones, tools] = [locksmith(t), await sidecar(t), scratch(t)];
    const host = await hotel(t, ["--agones", "--token-key", key], agones.env);
    await until("ready", () => agones.state === "Ready");
    assert.ok(agones.allocate());
    writeFileSync(join(tools, "kubectl"), `#!/bin/sh\necho Allocated 127.0.0.1 ${new URL(host.url).port}\n`, { mode: 0o755 });
    const env = { ...process.env, PATH: tools + delimiter + process.env.PATH, SERVER: HOTEL, TOKEN_KEY: key };
    const links = execFileSync("sh", ["deploy/invite.sh", "final", "Ann", "Bo"], { env, encoding: "utf8" }).trim().split("\n");
    links.forEach((link) => start(t, HOTEL, ["bots", link, "-n", "1"]));
    const arrivals = () => host.events("joined").filter((entry) => entry.room === "final").map((entry) => entry.name);
    await until("both", () => arrivals().length === 2);
    assert.deepEqual([arrivals().sort(), agones.count("POST /allocate")], [["Ann", "Bo"], 0]);
  });
});
