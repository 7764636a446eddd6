// Components, queries and values, as a system sees them.

import assert from "node:assert/strict";
import { test } from "node:test";

process.env.TICKWIND_DEV = "true";
const { Axis, Body, Character, component, Entity, Game, Joint, Lab, mut, Parent, Pose, Quat, t, Tag, vec2, vec3, Velocity, Walker } = await import("../dist/index.js");

const Health = component("Health", { now: t.f32.initially(100), lives: t.u8 });
const Drift = component("Drift", { by: t.vec2 });
const Spot = component("Spot", { at: t.vec2, turn: t.f32 });
const Marked = component("Marked");

/** Runs each function as a system, in a tick of its own, and gives what the last returns. */
function inTicks(...systems) {
  let result;
  const lab = new Lab(new Game("ticks").onServer((game) => void (systems.length > 0 && (result = systems.shift()(game, result)))));
  while (systems.length > 0) lab.run(1 / 60);
  return result;
}

const plain = (value) => JSON.parse(JSON.stringify(value));

test("a value of every kind of field comes back as it was given", () => {
  const All = component("All", {
    on: false, count: 1.5, name: "", mood: t.oneOf("Calm", "Angry"), small: t.int(-3, 3), at: t.position, turn: t.quat, other: t.optional(t.entity),
    bag: t.list(t.record({ item: "", amount: t.u16.initially(1) })),
  });
  const given = { on: true, count: 0.1, name: "山田 😀", mood: "Angry", small: -3, at: vec3(1e9 + 0.25, 2, 3), bag: [{ item: "gem" }, { item: "rope", amount: 4 }] };
  const [held, other] = inTicks((game) => [game.spawn(), game.spawn()], (game, [one, two]) => {
    game.insert(one, All({ ...given, other: two }));
    return [game.get(one, All), two];
  });
  assert.deepEqual(plain(held), plain({ ...given, other, turn: new Quat(), bag: [{ item: "gem", amount: 1 }, { item: "rope", amount: 4 }] }));
  assert.deepEqual(plain(All()).mood, "Calm");
});

test("a value that does not fit is refused with its path, and changes nothing", () => {
  assert.throws(() => Health({ nwo: 1 }), /`Health` has no field "nwo"; it has now, lives/);
  assert.throws(() => Body({ kind: "Floating" }), /`Body.kind` must be one of "Static", "Kinematic", "Dynamic", and not "Floating"/);
  assert.throws(() => Spot({ at: { x: 1 } }), /`Spot.at.y` must be a number/);
  assert.throws(() => component("Health"), /two components are named `Health`/);
  const count = inTicks((game) => {
    assert.throws(() => game.spawn(Marked(), Health({ lives: 256 })), /`Health.lives` must be a whole number from 0 to 255, and not 256/);
    assert.throws(() => game.spawn(Marked(), Health({ now: NaN })), /`Health.now` must be a number/);
    assert.throws(() => game.spawn(Marked), /expected a value, such as `Marked\(\)`/);
    return game.query(Marked).count();
  });
  assert.equal(count, 0);
});

test("a query gives what has all its components, in order, and writes only what has changed", () => {
  const [all, changed, rest] = inTicks(
    (game) => [0, 1, 2, 3].map((lives) => game.spawn(Health({ lives }), ...(lives % 2 ? [Marked()] : []))),
    (game, all) => all,
    (game, all) => {
      for (const [health] of game.query(mut(Health)).with(Marked)) if (health.lives === 3) health.now = 7;
      return all;
    },
    (game, all) => [all, game.query(Entity, Health).rows().filter(([, it]) => it.now === 7), game.query(Health).without(Marked).entities()],
  );
  assert.deepEqual(changed.map(([entity]) => entity), [all[3]]);
  assert.deepEqual(rest, [all[0], all[2]]);

  const seen = [];
  const lab = new Lab(new Game("changes")
    .onStart((game) => [1, 2].forEach((lives) => game.spawn(Health({ lives }))))
    .onServer((game) => game.query(mut(Health)).rows().forEach(([health]) => (health.now -= health.lives - 1)))
    .onServer((game) => seen.push(game.query(Health).changed(Health).rows().map(([it]) => it.lives))));
  lab.run(3 / 60 + 0.001);
  assert.deepEqual(seen, [[1, 2], [2], [2]]);
});

test("all ways to a lent value lead to one object, which the engine's own changes reach", () => {
  const [speed, lives] = inTicks(
    (game) => game.spawn(Body.dynamic({ Sphere: 1 }, { mass: 2, gravityScale: 0 }), Pose(), Velocity(), Health()),
    (game, ball) => {
      const [velocity] = game.query(mut(Velocity)).find();
      game.edit(ball, Health).lives += 1;
      game.query(mut(Health)).find()[0].lives += 1;
      assert.equal(game.get(ball, Health).lives, 2);
      velocity.linear.x = 1;
      game.settleBodies();
      game.applyImpulse(ball, vec3(4, 0, 0), vec3());
      velocity.linear.y = 5;
      return ball;
    },
    (game, ball) => [game.get(ball, Velocity).linear, game.get(ball, Health).lives],
  );
  assert.deepEqual([speed.x, speed.y, lives].map((it) => Math.round(it * 10) / 10), [3, 5, 2]);
});

test("a part of a lent value stays a part of it through the engine's calls, and look-ups see it", () => {
  const Bag = component("Bag", { slots: t.list(t.record({ cool: t.f32 })) });
  const cools = inTicks((game) => game.spawn(Bag({ slots: [{}, {}, {}] }), Tag("old")), (game, bag) => {
    for (const slot of game.edit(bag, Bag).slots) {
      slot.cool = 0.1;
      game.insert(bag, Marked());
    }
    game.edit(bag, Tag).value = "new";
    assert.deepEqual(game.tagged("new"), [bag]);
    return bag;
  }, (game, bag) => game.get(bag, Bag).slots.map((slot) => slot.cool));
  assert.deepEqual(cools, Array(3).fill(Math.fround(0.1)));
  assert.equal(Health({ now: undefined }).now, 100);
});

test("a component that is removed or replaced is not brought back by its loan", () => {
  const held = inTicks((game) => [game.spawn(Health()), game.spawn(Health())], (game, both) => {
    both.forEach((entity) => (game.edit(entity, Health).now = 1));
    game.remove(both[0], Health);
    game.insert(both[1], Health({ now: 2 }));
    return both;
  }, (game, both) => both.map((entity) => game.get(entity, Health)?.now));
  assert.deepEqual(held, [undefined, 2]);
});

test("a write that would be lost throws", () => {
  assert.throws(() => inTicks((game) => (game.get(game.spawn(Spot()), Spot).at.x = 1)), /read only property 'x'/);
  assert.throws(() => inTicks((game) => (game.edit(game.spawn(Health()), Health).lives = 0.5)), /of entity \d+v\d+, `Health.lives` must be a whole number/);
  assert.throws(() => inTicks((game) => game.rng(game.spawn(), "kept"), (game, rng) => rng.unit()), /made in an earlier call/);
  assert.throws(() => inTicks((game) => game).spawn(), /only while a function that only the server runs/);
  assert.throws(() => new Lab(new Game("cheat").predict((game) => game.spawn())).run(0.1), /only the server runs/);
  assert.throws(() => new Lab(new Game("late").onServer(async () => {})).run(0.1), /cannot be async/);
});

test("columns hold the same numbers as rows, among gaps, and write them back", () => {
  const [byRows, entities, asked] = inTicks(
    (game) => {
      const all = Array.from({ length: 300 }, (_, at) => game.spawn(Spot({ at: vec2(at, -at) }), ...(at % 7 ? [Drift({ by: vec2(1, 2) })] : [])));
      all.slice(60, 70).forEach((entity) => game.despawn(entity));
    },
    (game) => {
      const asked = [];
      game.query(mut(Spot), Drift).columns((spots, drifts, rows) => {
        for (let row = 0; row < rows.count; row++) {
          spots[3 * row + 2] = spots[3 * row] + drifts[2 * row + 1];
          asked.push(rows.entity(row));
        }
      });
      assert.throws(() => game.query(mut(Spot)).columns((_, { entity }) => game.insert(entity(0), Spot())), /while `columns` has it/);
      assert.throws(() => game.query(Health).columns(() => {}), /`Health` has no column/);
      assert.throws(() => game.query(mut(Spot)).columns((spots) => (spots[0] = NaN)), /not NaN/);
      return asked;
    },
    (game, asked) => [game.query(Spot).rows().map(([it]) => [it.at.x, it.turn]), game.query(Spot, Drift).entities(), asked],
  );
  assert.equal(byRows.length, 290);
  assert.deepEqual(byRows, byRows.map(([x]) => [x, x % 7 ? x + 2 : 0]));
  assert.deepEqual(asked, entities);
});

test("an answer or a call of any size fits", () => {
  const Long = component("Long", { numbers: t.list(t.u32) });
  const numbers = Array.from({ length: 50_000 }, (_, at) => at);
  assert.deepEqual(inTicks((game) => game.get(game.spawn(Long({ numbers })), Long).numbers), numbers);
});

test("a pendulum on a hinge swings with the period of its formula", () => {
  const crossings = [];
  const lab = new Lab(new Game("pendulum").physics({ sleep: false }).onStart((game) => {
    const post = game.spawn(Body.fixed({ Sphere: 0.01 }), Pose.at(0, 5, 0));
    const start = Pose.at(0, 5 - 2 * Math.cos(0.1), 2 * Math.sin(0.1));
    const bob = game.spawn(Body.dynamic({ Sphere: 0.05 }, { damping: 0, angularDamping: 0 }), start, Tag("bob"));
    game.spawn(Joint.fixed(post, vec3(), bob, start.toLocal(vec3(0, 5, 0))).hinge(Axis.free()), Parent(bob));
  }).onServer((game) => {
    if (game.get(game.tagged("bob")[0], Pose).position.z < 0 !== (crossings.length % 2 === 1)) crossings.push(game.tick() * game.dt());
  }));
  lab.run(7);
  assert.ok(Math.abs(crossings[4] - crossings[0] - 4 * Math.PI * Math.sqrt(2 / 9.81)) < 0.05, String(crossings));
});

test("the engine's values have its methods, and rays find its bodies", () => {
  const [wasGrounded, height, hit, floor] = inTicks(
    (game) => [game.spawn(Body.fixed({ Box: vec3(5, 0.5, 5) }), Pose.at(0, -0.5, 0)), game.spawn(Character(), Pose())],
    ...Array(5).fill((game, both) => both),
    (game, both) => {
      const walker = game.edit(both[1], Walker);
      const wasGrounded = walker.grounded;
      walker.jump(6);
      return [...both, wasGrounded];
    },
    (game, [floor, figure, wasGrounded]) => [wasGrounded, game.get(figure, Pose).position.y, game.raycast(vec3(0, 9, 0), vec3(0, -1, 0), 20, { ignore: figure }), floor],
  );
  assert.ok(wasGrounded && Math.abs(height - 0.1) < 0.03, `${wasGrounded} ${height}`);
  assert.deepEqual([hit.entity, hit.distance], [floor, 9]);
});

test("rotations compose as the engine's do", () => {
  const [first, second, point] = [Quat.about(vec3(1, 2, 3), 0.7), Quat.yaw(2), vec3(1, -2, 0.5)];
  const turned = Pose({ rotation: second }).toWorld(Pose({ rotation: first }).toWorld(point));
  assert.ok(second.times(first).rotate(point).distance(turned) < 1e-5);
  assert.ok(first.inverse().rotate(first.rotate(point)).distance(point) < 1e-12);
});
