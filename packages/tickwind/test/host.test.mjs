// A game's server under Node, over real sockets.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { gameOf, start, tickwind, until } from "./games.mjs";

const GAME = `import { Body, Character, component, Game, Look, mut, Pose, t, vec2, vec3, Walker } from "tickwind";

const Controls = component("Controls", { walk: t.vec2.ranged(-1, 1, 0.01) });
const Age = component("Age", { ticks: t.f32 });

export default new Game("served")
  .openRooms(["*"])
  .onStart((game) => game.spawn(Body.fixed({ Box: vec3(50, 0.5, 50) }), Pose.at(0, -0.5, 0), Age()))
  .onJoin((game, player) => game.insert(player, Character(), Look()))
  .bots(1, Controls, (world) => ({ walk: vec2(Math.sin(world.tick() / 30), Math.cos(world.tick() / 30)) }))
  .predict((game) => game.query(Controls, mut(Walker)).rows().forEach(([controls, walker]) => (walker.walk = controls.walk)))
  .onServer(function grow(game) {
    const [age] = game.query(mut(Age)).find()!;
    if (age.ticks++ % 60 === 0) console.log(game.room(), "is", age.ticks - 1, "ticks old");
    if (age.ticks === 30) throw new Error("an awkward age");
    while (game.room() === "stuck" && age.ticks > 40);
  });
`;

async function serve(t, folder, ...flags) {
  const server = start(t, folder, "serve", "--port", "0", "--drain", "0", ...flags);
  return { ...server, url: await server.says(/^http/) };
}

test("a script that throws is named with its line, one that never returns ends only its room, and the replay verifies", async (t) => {
  const folder = gameOf({ "src/game.ts": GAME });
  const server = await serve(t, folder, "--record", "match.replay");
  await server.says(/`grow` has thrown Error: an awkward age.*at src\/game.ts:15:/);
  const [stuck, sound] = ["stuck", "main"].map((room) => start(t, folder, "bots", server.url, "-n", "2", "--threads", "2", "--room", room, "--seconds", "8"));
  await server.says(/the script `grow` never returned/);
  await server.says(/stuck.*ended/);
  const oldest = () => Math.max(...server.lines.map((line) => Number(/main is (\d+) ticks old/.exec(line)?.[1] ?? 0)));
  const then = oldest();
  await until("main to go on", () => oldest() > then);
  assert.equal(await sound.ended, 0, sound.lines.join("\n"));
  stuck.child.kill();

  server.child.kill("SIGTERM");
  assert.equal(await server.ended, 0, server.lines.join("\n"));
  const verified = tickwind(folder, "replay", "match.replay", "--verify");
  assert.ok(verified.status === 0 && /\d{3,} ticks match/.test(verified.output), verified.output);
});

test("a save is carried on by a build whose component has changed", async (t) => {
  const folder = gameOf({ "src/game.ts": GAME });
  const first = await serve(t, folder, "--save", "world.save");
  await first.says(/is 60 ticks old/);
  first.child.kill("SIGINT");
  assert.equal(await first.ended, 0);
  const changed = GAME.replace("ticks: t.f32", 'years: 3, lived: t.f64.was("ticks")').replaceAll("age.ticks", "age.lived").replace('"ticks old"', '"ticks and", age.years, "years"');
  const second = await serve(t, gameOf({ "src/game.ts": changed, "world.save": readFileSync(join(folder, "world.save")) }), "--save", "world.save");
  assert.match(await second.says(/main is/), /is (120|180|240|300) ticks and 3 years/);
});

test("the tools name the script that wrote a field, take a picture and run a scenario", async (t) => {
  const folder = gameOf({ "src/game.ts": GAME });
  const server = await serve(t, folder, "--inspect", "tools", "--bots", "0");
  await server.says(/is 60 ticks old/);
  const [url, secret] = readFileSync(join(folder, "tools"), "utf8").trim().split("#");
  const call = async (name, given) => {
    const response = await fetch(url + name, { method: "POST", headers: { authorization: `Bearer ${secret}` }, body: JSON.stringify(given) });
    return response.ok ? response.json() : response.text();
  };
  const { found: [floor] } = await call("find", { with: ["Age"] });
  assert.equal((await call("why", { entity: floor.entity, field: "Age.ticks" })).latest_changes[0].by, "grow");
  assert.match(JSON.stringify(await call("logs", {})), /an awkward age/);
  const { you } = await call("play", {});
  assert.equal((await call("picture", { at: you, size: [160, 120], pixel: [80, 60] })).under_pixel.entity, you);
  assert.equal(typeof (await call("scenario", { bots: 1, seconds: 1 })), "object");
});

test("a bad flag, a bad game and a missing one each get a message and a failure", () => {
  const cases = [
    [GAME, ["serve", "--prot", "1"], 2, /unexpected argument '--prot'/],
    ["export default 5;", ["serve"], 1, /expected a `Game`/],
    ['import { Game } from "tickwind";\nexport default new Game("x").tickRate(0);', ["serve"], 1, /from 1 to 1000, not 0\n.*src\/game.ts:2:/],
    [GAME, ["paly"], 1, /cannot make sense of `paly`/],
  ];
  for (const [code, words, status, message] of cases) {
    const ran = tickwind(gameOf({ "src/game.ts": code }), ...words);
    assert.ok(ran.status === status && message.test(ran.output), `${ran.status}: ${ran.output}`);
  }
  assert.match(tickwind(gameOf({}), "dev").output, /there is no src\/game.ts/);
});
