// A running game, through `tickwind mcp`.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { PNG } from "pngjs";
import { patch } from "./arena.mjs";
import { needs } from "./needs.mjs";
import { ROOM, assistant, roomFolder, serveRoom } from "./tools.mjs";

const apart = (a, b) => Math.hypot(...a.map((it, axis) => it - b[axis]));

test("an assistant finds a crate, makes it heavier, walks into it, rewinds, asks what moved it and sees it", needs(["linux"]), async (t) => {
  const folder = roomFolder(t);
  const server = await serveRoom(t, folder, "--record", "match.replay");
  const { client, call, refusal } = await assistant(t, folder);
  assert.equal((await client.listTools()).tools.length, 14);
  const joined = await call("play");
  const { found: [crate] } = await call("find", { text: "crate", near: joined.you, show: ["Body.mass"] });
  const heavier = crate["Body.mass"] + 10;
  const edited = await call("edit", { entity: crate.entity, set: { "Body.mass": heavier } });
  assert.deepEqual(edited.now, { "Body.mass": heavier });

  await call("play", { steps: [{ walk_to: crate.entity, seconds: 3 }] });
  const { tick } = await call("time", { action: "rewind", ticks: 30 });
  const place = async (given) => (await call("read", { entity: crate.entity, fields: ["Pose.position"], ...given })).values["Pose.position"];
  assert.ok(apart(await place(), crate.at) > 0.2 && apart(await place({ tick: edited.tick }), crate.at) < 0.05);
  const { latest_changes: moves } = await call("why", { entity: crate.name });
  assert.equal(moves[0].by, "physics");
  assert.match(moves[0].touched_by[0], new RegExp(`^Assistant ${joined.you}, from tick`));
  const { latest_changes: [change] } = await call("why", { entity: crate.entity, field: "Body.mass" });
  assert.deepEqual(change, { by: "an edit from the tools", ticks: [edited.tick, edited.tick], from: crate["Body.mass"], to: heavier });

  const shot = await call("picture", { at: crate.entity, size: [320, 240], pixel: [160, 120] });
  assert.deepEqual([shot.tick, shot.under_pixel.entity], [tick, crate.entity]);
  const outline = patch(PNG.sync.read(shot.png), (r, g, b) => r < 130 && g > 190 && b > 220);
  assert.ok(outline.count > 100 && shot.in_view.some((it) => it.startsWith(crate.name)), JSON.stringify([outline, shot.in_view]));
  assert.match(await refusal("edit", { entity: crate.entity, despawn: true }), /the past cannot be changed/);

  await server.stop();
  assert.match(String(execFileSync(ROOM, ["replay", "--verify", "match.replay"], { cwd: folder })), /ticks match/);
  await serveRoom(t, folder, "--inspect-replay", "match.replay");
  await call("time", { action: "go_to", tick });
  assert.deepEqual((await call("why", { entity: crate.name })).latest_changes, moves);
  assert.match(await refusal("edit", { entity: crate.entity, despawn: true }), /a replay cannot be changed/);
});

test("time is paused, stepped and taken back, and a player stays in the match", async (t) => {
  const folder = roomFolder(t);
  await serveRoom(t, folder);
  const { call } = await assistant(t, folder);
  const { you } = await call("play");
  const { tick } = await call("time", { action: "pause" });
  assert.equal((await call("time", { action: "step", ticks: 3 })).tick, tick + 3);

  // The game's own system writes this from the input.
  const { now } = await call("edit", { entity: you, set: { "Walker.walk": [3, 0] } });
  const { latest_changes: [fight] } = await call("why", { entity: you, field: "Walker.walk" });
  assert.deepEqual([now["Walker.walk"], fight.writers_in_each_tick.map((it) => it.left)], [[0, 0], [[3, 0], [0, 0]]]);
  assert.match(fight.by, /a closure in room::game/);

  const { entity: ball } = await call("edit", { spawn: true, set: { Body: { kind: "Dynamic", collider: { Sphere: 0.2 } }, Tag: "ball" }, move_to: [0, 30, 0] });
  await call("time", { action: "step", ticks: 60 });
  const { by_tick: fall } = await call("history", { entity: "ball", field: "Pose.position.y", from: tick + 4, points: 3 });
  assert.ok(fall[0][1] === null && Math.abs(fall[2][1] - (30 - 9.81 / 2)) < 0.3, JSON.stringify(fall));

  await call("time", { action: "go_to", tick: tick + 5 });
  await call("time", { action: "restore" });
  assert.deepEqual((await call("status")).timeline, [tick + 5, tick + 5]);
  assert.ok((await call("find", { text: "ball" })).found.some((it) => it.entity === ball && it.at[1] > 29.9));
  const walked = await call("play", { steps: [{ hold: ["S"], seconds: 0.5 }] });
  assert.deepEqual([walked.you, (await call("status")).is_paused], [you, true]);
  const { slowest_systems_ms: systems, your_player: { bytes_by_component: bytes } } = await call("performance");
  assert.ok(systems.some(([name]) => name === "physics") && bytes.some(([name]) => name === "Body"), JSON.stringify([systems, bytes]));
  assert.match((await call("logs", { text: "joined" })).entries[0].message, /Assistant/);
});

test("a scenario runs apart from the match, the same each time, and can then be asked about", async (t) => {
  const folder = roomFolder(t);
  await serveRoom(t, folder);
  const { call } = await assistant(t, folder);
  const { found: [crate] } = await call("find", { with: ["Loot"] });
  const run = (mass) => call("scenario", { players: [[{ walk_to: crate.name, seconds: 4 }]], edits: [{ entity: crate.name, set: { "Body.mass": mass } }] });
  const [heavy, first, second] = [await run(5000), await run(5), await run(5)];
  const hasMoved = (report) => report.moved_furthest.some((it) => it.startsWith(`${crate.name} `));
  assert.deepEqual([hasMoved(heavy), hasMoved(first), first.moved_furthest], [false, true, second.moved_furthest]);
  assert.match(JSON.stringify(await call("why", { entity: crate.name, room: "@scenario", limit: 5 })), /Player 0/);
  assert.equal((await call("status")).player_count, 0);
});

test("edits are undone or saved beside the level, and mistakes are named and change nothing", async (t) => {
  const folder = roomFolder(t);
  const first = await serveRoom(t, folder, "--handover", "handover");
  const { call, refusal } = await assistant(t, folder);
  const { found: [kept, gone] } = await call("find", { with: ["Loot"], show: ["Loot.worth"] });
  for (const [name, given, words] of [
    ["edit", { entity: kept.name, set: { "Loot.worth": 1, "Body.mas": 1 } }, /did you mean "mass"/],
    ["edit", { entity: kept.name, set: { "Lot.worth": 1 } }, /did you mean "Loot"/],
    ["edit", { entity: kept.name, set: { "Loot.worth": -1 } }, /a whole number from 0/],
    ["edit", { entity: "9v9", despawn: true }, /no entity 9v9/],
    ["edit", { undo: true }, /nothing to undo/],
    ["edit", { undo: true, entity: kept.name }, /goes alone/],
    ["time", { action: "go_to", tick: 1e9 }, /the timeline holds ticks/],
    ["read", { entity: kept.name, tick: 1e9 }, /the timeline holds ticks/],
    ["find", { txt: "a" }, /unknown field `txt`/],
    ["why", { entity: kept.name, field: "Pose.place" }, /no "place" among/],
    ["play", { steps: [{ hold: ["fly"] }] }, /walk = W\/A\/S\/D/],
  ]) assert.match(await refusal(name, given), words);

  assert.equal((await call("status")).is_paused, false);

  const worths = async () => Object.fromEntries((await call("find", { with: ["Loot"], show: ["Loot.worth"] })).found.map((it) => [it.name, it["Loot.worth"]]));
  const before = await worths();
  assert.match((await call("edit", { entity: kept.name, set: { "Loot.worth": 1, "Body.mass": -1 } })).server_warnings[0], /bad body/);
  await call("edit", { undo: true });
  assert.deepEqual([await worths(), (await call("save_level")).saved], [before, {}]);

  await call("edit", { entity: kept.name, set: { "Loot.worth": 777, Tag: "2v2" } });
  await call("edit", { entity: gone.name, despawn: true });
  await call("edit", { copy: kept.name, move_to: [0, 9, 0] });
  // As after a new build, which leaves them to be saved.
  await first.stop();
  const server = await serveRoom(t, folder, "--handover", "handover");
  const file = join(folder, "room.edits.json");
  writeFileSync(file, "{ not JSON");
  assert.match(await refusal("save_level"), /room.edits.json.*line 1/);
  assert.equal(readFileSync(file, "utf8"), "{ not JSON");
  writeFileSync(file, "{}");
  await call("save_level");
  assert.deepEqual(JSON.parse(readFileSync(file)), { [kept.name]: { "Loot.worth": 777, Tag: "2v2" }, [gone.name]: null });
  await server.stop();
  await serveRoom(t, folder);
  delete before[gone.name];
  assert.deepEqual(await worths(), { ...before, [kept.name]: 777 });
});

test("only this machine's programs and the game's own page get in, and only with the secret", async (t) => {
  const folder = roomFolder(t);
  const { address, url } = await serveRoom(t, folder);
  const authorization = `Bearer ${address.hash.slice(1)}`;
  const status = (base, headers, method = "POST") => new Promise((done, fail) => {
    request(new URL("status", base), { method, headers }, (answer) => done([answer.resume().statusCode, answer.headers["access-control-allow-origin"]])).on("error", fail).end();
  });
  for (const [headers, expected, method] of [
    [{ authorization }, [200, undefined]],
    [{ authorization, origin: url }, [200, url]],
    [{}, [401, undefined]],
    [{ origin: url }, [401, url]],
    [{ authorization: "Bearer 0" }, [401, undefined]],
    [{ authorization }, [404, undefined], "GET"],
    [{ authorization, origin: "https://example.com" }, [403, undefined]],
    [{ authorization, origin: "http://127.0.0.1:1" }, [403, undefined]],
    [{ authorization, origin: "null" }, [403, undefined]],
    [{ origin: "https://example.com" }, [403, undefined], "OPTIONS"],
    [{ authorization, host: `example.com:${address.port}` }, [403, undefined]],
  ]) assert.deepEqual(await status(address, headers, method), expected, JSON.stringify(headers));
  assert.deepEqual([address.hostname, (await status(url, { authorization }))[0]], ["127.0.0.1", 405]);
  if (process.platform !== "win32") assert.equal(statSync(join(folder, "tools")).mode & 0o077, 0);
});
