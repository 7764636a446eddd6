// Trying to lose or double the one gem of the `market` example, by killing and freezing its servers and
// their database. With LONG_TESTS each store has 200 kills.

import assert from "node:assert/strict";
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { start, until } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { serve } from "./hotel.mjs";
import { testNeeding } from "./needs.mjs";
import { freePort, postgres } from "./postgres.mjs";

const MARKET = join(process.env.EXAMPLES_BIN, "market");
const [PLAYERS, KILLS] = [["Ann", "Bo", "Cy", "Hopper"], process.env.LONG_TESTS ? 200 : 4];
/** The gem moves ten times a second. */
const MOVES_IN_5_S = 50;
const FIXTURES = { sqlite: { at: "Ann", moves: 31, counted: 31 }, sql: { at: "Ann", moves: 32, counted: 32 } };
const test = testNeeding("unix");

const logs = (...programs) => programs.map((it) => it.log.slice(-12).join("\n")).join("\n\n");

const arrivals = (server) => server.entries().filter((it) => ["joined", "resumed"].includes(it.event));

function seeded(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

/** The servers and players of one store, and the checks of what that holds. */
function market(t, store) {
  const key = join(scratch(t), "key");
  writeFileSync(key, "thirty-two bytes that are secret");
  const token = (name) => execFileSync(MARKET, ["token", name, "--token-key", key, "--seconds", "9999"], { encoding: "utf8" }).trim();
  const [tokens, servers] = [Object.fromEntries(PLAYERS.map((name) => [name, token(name)])), []];
  const latest = (server, word) => Number(server.lines.findLast((line) => line.startsWith(word))?.slice(word.length) ?? 0);
  let before = 0;

  async function census() {
    const read = async () => JSON.parse((await promisify(execFile)(MARKET, ["census", store, ...PLAYERS])).stdout);
    const { gems, value, scored } = await until("the store to answer", () => read().then((it) => it.gems && it));
    assert.equal(gems.length, 1, JSON.stringify(gems));
    assert.deepEqual([value, scored], [gems[0].counted, gems[0].counted]);
    assert.ok(gems[0].moves >= before, `the store went back from move ${before} to ${gems[0].moves}`);
    before = gems[0].moves;
    return gems[0];
  }

  return {
    census,
    async server(env, ...flags) {
      const server = await serve(MARKET, t, ["--store", store, "--token-key", key, "--drain", "0", ...flags], env);
      servers.push(server);
      return server;
    },
    /** A player who comes back by themselves. */
    player: (name, server, room = "market") => server.bots("-n", "1", "--token", tokens[name], "--room", room, "--churn", "9999"),
    /** One who does not. */
    visitor: (name, server, room) => server.bots("-n", "1", "--token", tokens[name], "--room", room),
    /** Waits for the gem to be moved, on any of these. */
    async trading(...on) {
      const seen = on.map((it) => it.lines.length);
      await until(() => `a trade, after\n${logs(...on)}`, () => on.some((it, at) => it.lines.slice(seen[at]).some((line) => line.startsWith("moved"))));
    },
    firstWrite: () => until("a write", () => JSON.parse(execFileSync(MARKET, ["census", store, ...PLAYERS])).gems?.[0]?.moves),
    /** After `killed` have ended: nothing that was promised is lost, nor over 5 s of the rest. */
    async check(...killed) {
      const promised = Math.max(...servers.map((it) => latest(it, "kept ")));
      const gem = await census();
      const lost = Math.max(0, ...killed.map((it) => latest(it, "moved ") - gem.moves));
      assert.ok(gem.moves >= promised, `move ${promised} was promised, and the store has ${gem.moves}`);
      assert.ok(lost <= MOVES_IN_5_S, `${lost} moves were lost`);
      return { ...gem, lost };
    },
  };
}

const kill = (...programs) => Promise.all(programs.map((it) => (it.child.kill("SIGKILL"), it.exit)));

// They mostly wait, so they run side by side.
describe("the store", { concurrency: true }, () => {
  for (const [kind, env] of [["between two players", {}], ["between two players and a kept room", { MARKET_FLOOR: "1" }]]) {
    test(`a gem that passes ${kind} is in one place after each of ${KILLS} kills`, async (t) => {
      const [game, random] = [market(t, join(scratch(t), "market.sqlite")), seeded(kind.length)];
      let most = 0;
      for (let round = 0; round < KILLS; round++) {
        const server = await game.server({ ...env, ...(round % 2 && { MARKET_PROMISES: "1" }) });
        const players = ["Ann", "Bo"].map((name) => game.player(name, server));
        await game.trading(server);
        await game.firstWrite();
        // A few rounds are long enough to lose over 5 s in.
        await sleep(round % 10 === 2 ? 5500 + 2000 * random() : 2300 * random());
        await kill(server);
        await kill(...players);
        const { at, lost } = await game.check(server);
        assert.ok(env.MARKET_FLOOR || ["Ann", "Bo"].includes(at), at);
        most = Math.max(most, lost);
      }
      t.diagnostic(`at most ${most / 10} s of play was lost`);
    });
  }

  test(`two servers on PostgreSQL keep one gem through hops, ${KILLS} kills, freezes and restarts of the database`, async (t) => {
    const database = await postgres();
    t.after(database.remove);
    const [game, random, ports] = [market(t, database.url), seeded(7), [await freePort(), await freePort()]];
    const open = (at, round) => game.server({ MARKET_FLOOR: "1", ...(round % 3 && { MARKET_PROMISES: "1" }), TICKWIND_PORT: ports[at] }, "--lease", "2");
    let [servers, players, most, hops] = [[], [], 0, 0];
    async function gather() {
      await kill(...players);
      const present = (server) => arrivals(server).length;
      const counts = servers.map(present);
      players = [game.player("Ann", servers[0]), game.player("Cy", servers[1], "depot")];
      await until(() => `Ann and Cy, after\n${logs(...servers, ...players)}`, () => servers.map(present).reduce((a, b) => a + b) >= counts[0] + counts[1] + 2);
      players.push(game.player("Bo", servers[1]), game.player("Hopper", servers[0]));
      await game.trading(...servers);
    }
    servers = await Promise.all([open(0, 1), open(1, 1)]);
    await gather();
    await game.firstWrite();
    await until("the hopper to reach both", () => servers.every((it) => it.events("joined").some((joined) => joined.name === "Hopper")));

    for (let round = 0; round < KILLS; round++) {
      if (round % 10 === 1) await freeze(game, servers, players, gather);
      if (round % 10 === 2) {
        await database.restart(round % 20 === 2 ? "SIGQUIT" : "SIGINT", 2500 * random());
        const { moves } = await game.census();
        await until("a write after the restart", async () => (await game.census()).moves > moves);
      }
      await sleep(2300 * random());
      await game.census();
      const [at, victim] = [round % 2, servers[round % 2]];
      await kill(victim);
      most = Math.max(most, (await game.check(victim)).lost);
      hops += victim.events("redirected").length;
      servers[at] = await open(at, round);
      await gather();
    }
    assert.ok(hops > 0);
    t.diagnostic(`at most ${most / 10} s of play was lost, over ${hops} hops between servers`);
  });

  test("the command exports, bans, backs up and erases a player who is playing", async (t) => {
    const [store, backup] = ["market.sqlite", "copy.sqlite"].map((name) => join(scratch(t), name));
    const game = market(t, store);
    const command = (...words) => spawnSync(MARKET, ["store", ...words, ...(words.includes("--store") ? [] : ["--store", store])], { encoding: "utf8" });
    assert.match(command("export", "Ann").stderr, /there is no store at/);
    const server = await game.server({ MARKET_PROMISES: "1" });
    const [ann, bo] = ["Ann", "Bo"].map((name) => game.player(name, server));
    const data = await until("Ann's data", () => JSON.parse(command("export", "Ann").stdout || "null")?.scores.moves && JSON.parse(command("export", "Ann").stdout));
    assert.deepEqual([data.id, Object.keys(data.profile), data.scores.moves.name], ["Ann", ["Bag"], "Ann"]);

    assert.equal(command("backup", backup).status, 0);
    assert.match(command("backup", backup).stderr, /exists/);
    assert.equal(command("ban", "Bo", "--reason", "hoarding").status, 0);
    await until("Bo to be out", () => bo.log.some((line) => line.includes("hoarding")));
    await kill(bo);
    game.player("Bo", server);
    await until("Bo to be refused", () => server.events("refused").some((it) => it.reason === "hoarding"));

    const erasing = start(t, MARKET, ["store", "erase", "Ann", "--store", store]);
    await until("Ann to be out", () => ann.log.some((line) => line.includes("being erased")));
    await kill(ann);
    assert.equal(await erasing.exit, 0);
    assert.match(command("export", "Ann").stderr, /nothing of "Ann"/);
    const traces = (file) => readFileSync(file, "latin1").match(/profileAnn|movesAnn/g) ?? [];
    assert.deepEqual([store, `${store}-wal`].flatMap(traces), []);
    assert.ok(traces(backup).includes("profileAnn"));
    assert.equal(JSON.parse(command("export", "Ann", "--store", backup).stdout).id, "Ann");
  });

  // The fixtures are as the release that introduced version 1 wrote them, and are never made again.
  for (const kind of ["sqlite", "sql"]) {
    test(`the first release's store opens whole, from market-1.${kind}`, async (t) => {
      const [fixture, database] = [readFileSync(new URL(`fixtures/market-1.${kind}`, import.meta.url)), kind === "sql" && await postgres()];
      const store = database.url ?? join(scratch(t), "market.sqlite");
      if (database) t.after(database.remove);
      if (database) database.load(fixture);
      else writeFileSync(store, fixture);
      const game = market(t, store);
      assert.deepEqual(await game.census(), FIXTURES[kind]);
      const server = await game.server({ MARKET_PROMISES: "1" });
      ["Ann", "Bo", "Cy"].forEach((name) => game.player(name, server));
      await until("Cy's ban", () => server.events("refused").some((it) => it.reason === "hoarding"));
      await until("the gem to go on", async () => (await game.census()).moves > FIXTURES[kind].moves);
    });
  }

  test("a player who tries another room, and then one that is slow to open, is let into that", async (t) => {
    const game = market(t, join(scratch(t), "market.sqlite"));
    const [dead, server] = [await game.server({}, "--lease", "1"), await game.server({}, "--lease", "1")];
    const hasJoined = (on, name, room) => until(() => `${name} in ${room}, after\n${logs(on)}`, () => on.events("joined").some((it) => it.name === name && it.room === room));
    const first = game.visitor("Cy", dead, "market");
    await hasJoined(dead, "Cy", "market");
    await kill(dead, first);
    // Its lease runs out, and the room then takes a second to open.
    await sleep(1200);
    game.visitor("Ann", server, "market");
    await sleep(100);
    game.visitor("Bo", server, "depot");
    await hasJoined(server, "Bo", "depot");
    game.visitor("Bo", server, "market");
    await hasJoined(server, "Bo", "market");
  });

  test("a store that is bad stops the server with the cause, and no password", async (t) => {
    const notes = join(scratch(t), "notes.txt");
    writeFileSync(notes, "my notes\n".repeat(99));
    for (const [flags, cause] of [
      [["--store", notes], /not a database/],
      [["--store", `postgres://ann:hunter2@127.0.0.1:${await freePort()}/game`], /postgres:\/\/127.0.0.1\/game.*refused/i],
      [["--store", "mysql://ann:hunter2@127.0.0.1/game"], /not mysql/],
      [["--save", notes], /keep_rooms/],
    ]) {
      const { status, stderr } = spawnSync(MARKET, ["serve", "--port", "0", "--seconds", "5", ...flags], { encoding: "utf8" });
      assert.deepEqual([status, cause.test(stderr), stderr.includes("hunter2")], [1, true, false], stderr);
    }
    assert.equal(readFileSync(notes, "utf8"), "my notes\n".repeat(99));
  });
});

/** Freezes the server that has the market until the other has taken it over, and then has it try to write. */
async function freeze(game, servers, players, gather) {
  const openedAt = (server) => server.events("opened").findLast((it) => it.room === "market")?.time ?? 0;
  const [frozen, other] = openedAt(servers[0]) > openedAt(servers[1]) ? servers : [...servers].reverse();
  const [fenced, joined] = [frozen.events("fenced").length, arrivals(other).length];
  frozen.child.kill("SIGSTOP");
  await kill(...players);
  await sleep(2200);
  const movers = [["Ann", "market"], ["Bo", "market"], ["Cy", "depot"], ["Hopper", "depot"]].map(([name, room]) => game.player(name, other, room));
  await until(() => `all four, after\n${logs(other, ...movers)}`, () => new Set(arrivals(other).slice(joined).map((it) => it.account)).size === 4);
  await game.trading(other);
  frozen.child.kill("SIGCONT");
  await until("it to learn that it is fenced", () => frozen.events("fenced").length > fenced);
  await game.check();
  await kill(...movers);
  await gather();
}
