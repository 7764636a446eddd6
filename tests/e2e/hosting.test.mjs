// A server of many rooms, as whoever runs it sees it.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { hotel, locksmith, run } from "./hotel.mjs";

async function isRefused(bots, reason) {
  assert.equal(await bots.exit, 1);
  assert.match(bots.log.at(-1), reason);
}

describe("hosting", { concurrency: true }, () => {
  test("free seats fill one room before the next opens, and empty rooms close", async (t) => {
    const host = await hotel(t, ["--close-after", "1"], { TICKWIND_SEATS: "3", TICKWIND_ROOMS: "24" });
    const friend = host.bots("-n", "1", "--room", "friends");
    await until("the friend", () => host.events("joined").length);
    const crowd = host.bots("-n", "7", "--threads", "2");
    await until("seven more", () => host.events("joined").length === 8);
    assert.deepEqual(host.events("joined").map((entry) => entry.room).sort(), ["friends", "main", "main", "main", "main-2", "main-2", "main-2", "main-3"]);
    await until("the metrics", async () => (await host.metric("tickwind_joins_total")) >= 8 && (await host.metric("tickwind_received_bytes_total")) > 0);
    assert.ok((await host.metric("tickwind_tick_seconds_count")) > 0 && (await host.metric("tickwind_sent_bytes_total")) > 0);
    assert.match(host.metrics, /^http:\/\/127\.0\.0\.1:/);
    assert.equal((await fetch(`${host.url}/metrics`)).status, 404);

    [friend, crowd].forEach((bots) => bots.child.kill("SIGINT"));
    await crowd.exit;
    assert.match(crowd.lines.join("\n"), /p50 +p90 +p99 +max\njoin, ms( +[\d.]+){4}\nround trip/);
    await until("only main to be open", async () => (await host.metric("tickwind_rooms")) === 1);
    assert.equal(await host.metric("tickwind_players"), 0);
  });

  test("empty rooms in which nothing moves run no ticks, stay healthy, and carry on when someone comes", async (t) => {
    const host = await hotel(t, ["--close-after", "600"]);
    const visitors = host.bots("-n", "8", "--rooms", "8");
    await until("the visitors", () => host.events("joined").length >= 8);
    visitors.child.kill("SIGINT");
    await visitors.exit;
    const rooms = await host.metric("tickwind_rooms");
    assert.ok(rooms >= 8);
    await until("only main to tick", async () => {
      const [began, before] = [performance.now(), await host.metric("tickwind_tick_seconds_count")];
      await sleep(1000);
      const ticks = (await host.metric("tickwind_tick_seconds_count")) - before;
      return ticks < (1.5 * 60 * (performance.now() - began)) / 1000;
    });
    // Longer than a room may take over a tick.
    await sleep(5500);
    const [joined, opened] = ["joined", "opened"].map((name) => host.events(name).length);
    host.bots("-n", "8", "--rooms", "8");
    await until("their return", () => host.events("joined").length >= joined + 8);
    assert.deepEqual([await host.health(), host.events("opened").length, host.events("stalled")], ["ok", opened, []]);
  });

  test("bots travel, leave, drop and come back with no failure", async (t) => {
    const host = await hotel(t);
    const bots = host.bots("-n", "8", "--rooms", "4", "--churn", "5");
    const left = (reason) => host.events("left").some((entry) => entry.reason.startsWith(reason));
    await until("each to have happened", () => left("went to room") && left("left") && host.events("resumed").length);
    bots.child.kill("SIGINT");
    assert.equal(await bots.exit, 0, bots.log.join("\n"));
  });

  test("a client that is refused opens no room, and rooms have a limit", async (t) => {
    const { key, guest } = locksmith(t);
    const host = await hotel(t, ["--token-key", key, "--rooms", "1"]);
    await isRefused(host.bots("-n", "1", "--room", "vault"), /needs a connect token/);
    await isRefused(host.bots(...guest("Ann", "attic"), "--room", "vault"), /token is for another room/);
    await isRefused(host.bots(...guest("Ann", "attic")), /can open no more rooms/);
    assert.deepEqual([await host.metric('tickwind_refusals_total{what="client"}'), await host.metric("tickwind_rooms_opened_total")], [3, 1]);
  });

  test("one token holds one seat over all rooms, and an address opens only the rooms that the game has", async (t) => {
    const { key, guest } = locksmith(t);
    const host = await hotel(t, ["--token-key", key]);
    const first = host.bots(...guest("Ann"), "--room", "attic");
    await until("Ann", () => host.events("joined").length === 1);
    host.bots(...guest("Ann"), "--room", "vault");
    await until("her first session to end", () => host.events("left")[0]?.reason.includes("joined again"));
    await until("Ann again", () => host.events("joined").length === 2);
    assert.deepEqual(host.events("joined").map((entry) => entry.room), ["attic", "main.vault"]);
    await until("one player", async () => (await host.metric("tickwind_players")) === 1);
    first.child.kill("SIGINT");
    await isRefused(first, /joined again from somewhere else/);
  });

  test("a panic ends one room, tells its players and leaves a replay that verifies", async (t) => {
    const [{ key, guest }, replays] = [locksmith(t), join(scratch(t), "replays")];
    const host = await hotel(t, ["--token-key", key, "--replays", replays]);
    const bystander = host.bots(...guest("Ann", "attic"));
    for (const [count, room] of ["cellar", "main", "main"].entries()) {
      await isRefused(host.bots(...guest("Gremlin", room)), /the room has stopped after a fault/);
      const { replay } = await until("the replay", () => host.events("ended")[count]);
      assert.match(run("replay", replay, "--verify"), /^[1-9]\d* ticks match/);
      assert.match(host.events("panic")[count].message, /hotel\.rs.*a gremlin is loose/);
    }
    assert.deepEqual([await host.health(), await host.metric("tickwind_room_panics_total")], ["ok", 3]);
    bystander.child.kill("SIGINT");
    assert.equal(await bystander.exit, 0, bystander.log.join("\n"));
  });

  test("SIGTERM admits nobody new, waits for the players, and finishes every recording", async (t) => {
    const replays = scratch(t);
    const host = await hotel(t, ["--drain", "600", "--replays", replays], { TICKWIND_RECORD_ALL: "1" });
    const bots = host.bots("-n", "4", "--rooms", "2");
    await until("the bots", async () => (await host.metric("tickwind_players")) === 4);
    host.child.kill("SIGTERM");
    await until("the drain", async () => (await host.health()) === "draining");
    await isRefused(host.bots("-n", "1"), /the server is stopping/);
    host.child.kill("SIGTERM");
    assert.equal(await host.exit, 0);
    await isRefused(bots, /the server (has stopped|is stopping)/);
    const files = readdirSync(replays);
    assert.equal(files.length, host.events("opened").length);
    files.forEach((file) => assert.match(run("replay", join(replays, file), "--verify"), /ticks match/));
  });

  test("newcomers are not left at a room that has stalled", async (t) => {
    const { key, guest } = locksmith(t);
    const host = await hotel(t, ["--token-key", key]);
    host.bots(...guest("Sloth", "main"));
    await until("the stall", async () => (await host.health()) === "stalled");
    const named = host.bots(...guest("Bo", "main"));
    host.bots(...guest("Ann"));
    assert.equal((await until("Ann", () => host.events("joined").find((entry) => entry.name === "Ann"))).room, "main-2");
    await isRefused(named, /the room is not responding/);
  });

  test("main opens again by itself, and the server is unhealthy while it keeps panicking", async (t) => {
    const { key, guest } = locksmith(t);
    const host = await hotel(t, ["--token-key", key, "--replays", scratch(t)]);
    for (const count of [1, 2, 3]) {
      await isRefused(host.bots(...guest("Gremlin", "main")), /the room has stopped after a fault/);
      await until("main again", () => host.events("opened").length > count);
    }
    assert.deepEqual([await host.health(), await host.metric("tickwind_healthy")], ["failing", 0]);
    host.bots(...guest("Ann", "main"));
    await until("health", async () => (await host.health()) === "ok");
  });
});
