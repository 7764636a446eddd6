// Whole matches in a lab: prediction, messages, behaviours, what is kept, and the engine's plugins.

import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

process.env.TICKWIND_DEV = "true";
process.env.TICKWIND_ASSETS = fileURLToPath(new URL("../../../crates/tickwind/assets", import.meta.url));
const engine = await import("../dist/index.js");
const { behaviour, Body, Breakable, Carrier, Character, component, Entity, forRules, Fragment, Game, Holding, Lab, mut, Particles, Player, Pose } = engine;
const { Seats, SoftBody, t, Tag, Travel, vec2, vec3, Vehicle, Walker, Water } = engine;

const BAD = { lagMs: 150, loss: 0.02 };
const Controls = component("Controls", { walk: t.vec2.ranged(-1, 1, 0.01), acts: false });

function playground(name = "playground") {
  return new Game(name)
    .onStart((game) => game.spawn(Body.fixed({ Box: vec3(200, 0.5, 200) }), Pose.at(0, -0.5, 0)))
    .onJoin((game, player) => game.insert(player, Character(), Pose.at(2 * game.get(player, Player).id, 0, 0)))
    .bind("walk", "WASD")
    .input(Controls, (frame) => ({ walk: frame.action("walk").direction }))
    .predict((game) => game.query(Controls, mut(Walker)).rows().forEach(([controls, walker]) => (walker.walk = controls.walk.times(4))));
}

function joined(game, conditions = BAD, count = 1) {
  const lab = new Lab(game);
  const seats = Array.from({ length: count }, () => lab.join(conditions));
  lab.runUntilPlaying();
  return [lab, ...seats];
}

const placeOf = (lab, entity) => lab.server((world) => world.get(entity, Pose).position);

test("rules of sines and powers topple crates with no correction, and the replay verifies", () => {
  const { Math, pow } = forRules;
  const Swing = component("Swing", { phase: t.f32, turns: 0 });
  const game = () => playground().replicate(Swing)
    .onStart((game) => [0, 1, 2, 3, 4, 5].forEach((at) => game.spawn(Tag("crate"), Body.dynamic({ Box: vec3(0.3, 0.3, 0.3) }, { density: 40 }), Pose.at(2, 0.3 + 0.6 * at, 0))))
    .onJoin((game, player) => game.insert(player, Swing()))
    .predict((game) => {
      for (const [swing, walker] of game.query(mut(Swing), mut(Walker))) {
        swing.turns += Math.atan2(1, 60 + (swing.phase = pow(Math.sin(swing.turns), 2)));
        walker.walk = walker.walk.plus(vec2(3 * Math.sin(swing.turns), 0));
      }
    });
  const lab = new Lab(game());
  lab.record();
  const seat = lab.join(BAD);
  lab.run(20);
  assert.equal(seat.stats().corrections, 0);
  assert.ok(lab.server((world) => world.tagged("crate").every((crate) => world.get(crate, Pose).position.y < 1.6)), "the tower has fallen");
  const replay = lab.takeRecording();
  assert.equal(Lab.verify(game(), replay), lab.hash());
  assert.throws(() => Lab.verify(game().predict((game) => game.query(mut(Swing)).rows().forEach(([it]) => it.turns++)), replay), /tick/);
});

test("keys become an input, which is clamped and rounded on its way", () => {
  const [lab, seat] = joined(playground());
  const held = () => lab.server((world) => world.query(Controls).find()[0].walk);
  seat.input({ Pressed: "D" });
  lab.run(1);
  assert.deepEqual({ ...held() }, { x: 1, y: 0 });
  seat.script(Controls, () => ({ walk: vec2(-70, 0.123) }));
  lab.run(1);
  assert.deepEqual({ ...held() }, { x: -1, y: Math.fround(0.12) });
});

test("the sync test finds state that is kept outside the world", () => {
  const [Count, kept] = [component("Count", { now: 0 }), { count: 0 }];
  const lab = new Lab(new Game("leak").onServer(function counting(game) { game.resource(Count).now = kept.count++; }));
  lab.setSyncTest(true);
  assert.throws(() => lab.run(0.1), /desync at tick \d+.*`counting`/s);
});

test("messages go both ways, and an effect is heard once however often it is predicted", () => {
  const [Say, Said, Step] = [component("Say", { text: "" }), component("Said", { text: "", by: t.entity }), component("Step", { tick: 0 })];
  const [lab, ann, bo] = joined(playground()
    .onMessage(Say, (game, player, { text }) => game.send({ allBut: game.get(player, Player).id }, Said({ text, by: player })))
    .predict((game) => game.tick() % 30 === 0 && game.query(mut(Walker)).entities().forEach((entity) => game.effect(entity, Step({ tick: game.tick() }))))
    .onFrame((frame) => {
      const heard = frame.state("heard", () => ({ said: [], steps: [] }));
      heard.said.push(...frame.messages(Said));
      heard.steps.push(...frame.effects(Step).filter(([source]) => source === frame.me()).map(([, step]) => step.tick));
    }), BAD, 2);
  ann.frame((frame) => frame.send(Say({ text: "hello" })));
  lab.run(3);
  const [own, other] = [ann, bo].map((seat) => seat.frame((frame) => frame.state("heard")));
  assert.deepEqual([own.said, other.said.map((it) => ({ ...it }))], [[], [{ text: "hello", by: ann.me() }]]);
  assert.ok(own.steps.length >= 5 && own.steps.every((tick, at) => at === 0 || tick === own.steps[at - 1] + 30), String(own.steps));
});

test("a component that is not replicated stays on the server, and a predicted system that uses one is reported", () => {
  const Secret = component("Secret", { code: 7 });
  const [lab, seat] = joined(playground().onJoin((game, player) => game.insert(player, Secret())).predict(function peek(game) { game.query(Secret).count(); }));
  assert.equal(seat.frame((frame) => frame.has(frame.me(), Secret)), false);
  assert.match(lab.takeFaults().join(), /the predicted system `peek` uses `Secret`/);
});

test("a behaviour starts once, and gets its ticks, touches, messages and timers", () => {
  const [Knock, told] = [component("Knock", { times: 1 }), []];
  const Door = behaviour("Door", { ticks: 0 })
    .onTick((game, entity, door) => void door.ticks++)
    .onStart((game, entity, door) => told.push(`start after ${door.ticks}`))
    .onTouch((game, entity, door, other) => game.has(other, Player) && game.tell(entity, Knock({ times: 2 })))
    .onTouchEnd((game, entity, door, other) => game.has(other, Player) && told.push("left"))
    .onMessage(Knock, (game, entity, door, knock) => {
      told.push(`${knock.times} knocks`);
      door.ticks = 0;
      game.setTimer(entity, "shut", 9);
      game.setTimer(entity, "shut", 2);
    })
    .onTimer("shut", (game, entity, door) => told.push(`shut after ${door.ticks}`));
  const [lab, seat] = joined(playground().behaviour(Door).onStart((game) => game.spawn(Door(), Body.fixed({ Box: vec3(1, 1, 0.2) }, { sensor: true }), Pose.at(0, 1.2, 3))));
  seat.script(Controls, () => ({ walk: vec2(0, 1) }));
  lab.run(12);
  assert.deepEqual(told, ["start after 0", "2 knocks", "left", "shut after 120"]);
});

test("what a behaviour spawns starts before it ticks, and a timer can be cancelled in the tick that it is due", () => {
  const told = [];
  const Cell = behaviour("Cell", { depth: 0 });
  const game = new Game("cells").onStart((game) => game.spawn(Cell())).behaviour(Cell);
  Cell.onStart((game, entity, { depth }) => {
    told.push(`start ${depth}`);
    if (depth === 0) game.spawn(Cell({ depth: 1 }));
    game.setTimer(entity, "split", game.dt());
  }).onTick((game, entity, { depth }) => {
    if (told.length < 4) told.push(`tick ${depth}`);
    else if (depth === 0) game.cancelTimer(entity, "split");
  }).onTimer("split", (game, entity, { depth }) => told.push(`rang ${depth}`));
  new Lab(game).run(0.2);
  assert.deepEqual(told, ["start 0", "tick 0", "start 1", "tick 1", "rang 1"]);
  const Stray = behaviour("Stray").onTick(() => {});
  assert.throws(() => new Lab(new Game("stray").onStart((game) => game.spawn(Stray()))), /does nothing until the game has `.behaviour\(Stray\)`/);
});

test("a handler that throws for one entity still runs for the others", () => {
  const Fuse = behaviour("Fuse", { isBad: false, ticks: 0 }).onTick((game, entity, fuse) => {
    fuse.ticks++;
    if (fuse.isBad) throw new Error("blown");
  });
  const lab = new Lab(new Game("fuses").behaviour(Fuse).onStart((game) => [true, false].forEach((isBad) => game.spawn(Fuse({ isBad })))));
  assert.throws(() => lab.run(1.001), /blown/);
  assert.deepEqual(lab.server((world) => world.query(Fuse).rows().map(([fuse]) => fuse.ticks)), [60, 60]);
});

test("a level attaches a behaviour by its name", () => {
  const started = [];
  const Loot = behaviour("Loot", { worth: t.u32 }).onStart((game, entity, loot) => started.push(loot.worth));
  const lab = new Lab(new Game("room").behaviour(Loot).startsIn("room.glb"));
  lab.run(0.1);
  assert.ok(started.length >= 2 && started.every((worth) => worth > 0), String(started));
  assert.deepEqual(lab.takeFaults(), []);
});

test("a profile and a kept room outlast a restart, and follow a player to another room", () => {
  const [Purse, Statue] = [component("Purse", { gold: t.u32.initially(5) }), component("Statue", { size: t.vec2 })];
  const [lab, seat] = joined(playground().profile(Purse).keepRooms(["house-*"])
    .onStart((game) => game.spawn(Statue()))
    .onJoin((game, player) => {
      game.edit(player, Purse).gold += 1;
      game.query(mut(Statue)).find()[0].size.x += 1;
      if (game.room() === "main") game.insert(player, Travel.to("house-1"));
    }));
  const held = () => lab.server((world) => [world.query(Purse).find()?.[0].gold, world.query(Statue).find()[0].size.x], "house-1");
  lab.run(3);
  assert.deepEqual(held(), [7, 1]);
  lab.restart();
  seat.reload();
  lab.run(8);
  assert.deepEqual(held(), [9, 2]);
});

test("the store answers with leaders and shared values", () => {
  const answers = [];
  const [lab] = joined(playground()
    .onJoin((game, player) => {
      game.submitScore("best", player, "Highest", 40 + game.get(player, Player).id);
      game.addToValue("visits", 1);
      game.swapValue("first", undefined, `seat ${game.get(player, Player).id}`, { topic: "told", entity: player });
    })
    .onServer((game) => {
      if (game.tick() === 240) [game.readLeaders("best", 5, { topic: "told" }), game.readValue("visits", { topic: "told" }), game.readValue("visits", { topic: "other" })].join();
    })
    .onAnswer("told", (game, answer) => answers.push([answer.value, answer.isChanged, answer.leaders.map((leader) => leader.points)])), {}, 2);
  lab.run(8);
  assert.deepEqual(answers, [["seat 0", true, []], ["seat 0", false, []], [undefined, false, [41, 40]], ["2", false, []]]);
});

test("a player goes from the title screen to a game's own widgets, and is on the scoreboard", () => {
  const [Points, Buy] = [component("Points", { count: 0 }), component("Buy", { amount: t.u8 })];
  const lab = new Lab(playground().titleScreen("Shop").scoreboard(Points, (points) => points.count)
    .onJoin((game, player) => game.insert(player, Points()))
    .onMessage(Buy, (game, player, { amount }) => (game.edit(player, Points).count += amount))
    .onFrame((frame) => {
      const [panel, form] = [frame.panel("Bottom"), frame.state("form", () => ({ amount: 1 }))];
      form.amount = panel.slider("Amount", form.amount, 1, 50, 1);
      if (panel.row().button("Buy").primary().pressed()) frame.send(Buy(form));
    }));
  const seat = lab.visit();
  lab.run(0.1);
  seat.fill("Name", "Ann");
  seat.press("Play");
  lab.runUntilPlaying();
  lab.run(0.5);
  seat.slide("Amount", 42);
  lab.run(0.1);
  seat.press("Buy");
  lab.run(1);
  assert.ok(["Ann", "42"].every((text) => seat.texts().some((it) => it.includes(text))), String(seat.texts()));
  assert.throws(() => seat.press("Sell"), /there is no "Sell"/);
});

test("a round of the lobbies starts when all are ready, and ends with its results", () => {
  const lab = new Lab(playground().lobbies({ modes: [["duel", 2, 2]], countdown: 1 }).onRoundStart((game, players) => game.endRound(players.map((it, at) => [it, at + 3]))), 1, "duel");
  const seats = [lab.join(), lab.join()];
  lab.runUntilPlaying();
  seats.forEach((seat) => seat.frame((frame) => frame.setReady(true)));
  lab.run(3);
  const round = seats[0].frame((frame) => frame.round());
  assert.deepEqual([round.stage, round.results.map(([, points]) => points).sort()], ["Results", [3, 4]]);
});

test("bots think with the world", () => {
  const lab = new Lab(playground().bots(0, Controls, (world, bot) => ({ walk: vec3(5, 0, 5).minus(world.get(bot, Pose).position).onGround().atMost(1) })));
  lab.addBots(1);
  lab.run(5);
  assert.ok(lab.server((world) => world.query(Pose).with(Player).find()[0].position.distance(vec3(5, 0, 5))) < 0.1);
});

test("a path leads round a wall", () => {
  const lab = new Lab(new Game("maze").onStart((game) => {
    game.spawn(Body.fixed({ Box: vec3(10, 0.5, 10) }), Pose.at(0, -0.5, 0));
    game.spawn(Body.fixed({ Box: vec3(3, 1.5, 0.2) }), Pose.at(0, 1.5, 0));
  }));
  const path = lab.server((world) => world.findPath(vec3(0, 0, -4), vec3(0, 0, 4)));
  assert.ok(path.length > 2 && path.slice(1, -1).every((corner) => Math.abs(corner.x) > 3), JSON.stringify(path));
});

test("a car is driven, a crate is carried, a ball floats, a rope hangs and a wall is blown up", () => {
  const things = {};
  const game = ["Vehicles", "Carrying", "Water", "Breaking", "SoftBodies", "Ragdolls"].reduce((game, name) => game.mechanic(name), playground())
    .onStart((game) => {
      things.car = game.spawn(Vehicle.carBody(), Vehicle(), Seats([vec3()]), Pose.at(-4, 1, 0));
      things.crate = game.spawn(Body.dynamic({ Box: vec3(0.2, 0.2, 0.2) }, { mass: 5 }), Pose.at(2, 0.2, -1));
      game.spawn(Water.at(vec3(50, 5, 0), vec2(5, 5), 5));
      things.ball = game.spawn(Body.dynamic({ Sphere: 0.5 }, { density: 500 }), Pose.at(50, 2, 0));
      things.rope = game.spawn(SoftBody.rope(vec3(2, 0, 0), 2).pinned(vec3()), Pose.at(80, 5, 0));
      game.spawn(Body.fixed({ Box: vec3(2, 1, 0.2) }), Breakable({ toughness: 1 }), Pose.at(100, 1, 0));
    })
    .onServer((game) => {
      const [driver, porter] = game.query(Entity, Player).rows().map(([entity]) => entity);
      if (game.tick() === 100) game.insert(porter, Carrier({ grabs: true }));
      if (game.tick() === 120) [game.getIn(driver, things.car), game.grab(porter, things.crate, vec3(2, 0.2, -1)), game.explode(vec3(100, 1, 1), 4, 50_000)].join();
      if (game.tick() > 120) game.drive(driver, { throttle: 1 });
    });
  const [lab] = joined(game, {}, 2);
  lab.run(8);
  assert.deepEqual(lab.takeFaults(), []);
  assert.ok(placeOf(lab, things.car).z < -30, "the car has driven off");
  assert.ok(placeOf(lab, things.crate).y > 0.5 && lab.server((world) => world.query(Holding).count()) === 1, "the crate is held up");
  assert.ok(Math.abs(placeOf(lab, things.ball).y - 5) < 0.1, "the ball is half under");
  assert.ok(lab.server((world) => world.has(things.rope, Particles)));
  assert.ok(lab.server((world) => world.query(Fragment, Body).count()) > 3, "the wall is in pieces");
});

test("a mistake in describing a game is thrown from its line", () => {
  assert.throws(() => new Lab(new Game("bad").tickRate(0)), (error) => /tick rate must be from 1 to 1000/.test(error.message) && error.stack.includes("play.test.mjs"));
  assert.throws(() => new Lab(new Game("bad").bind("walk", "Wasd")), /must be one of "WASD"/);
  assert.throws(() => new Lab(new Game("bad").replicate(Pose)), /`Pose` is the engine's/);
  assert.throws(() => new Lab(new Game("bad").onRoundStart(() => {})), /need `lobbies`/);
});
