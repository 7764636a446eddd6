// The workload as a game's systems, run by a whole server in a lab.

import { component, forRules, Game, Lab, mut, t } from "../../../../packages/tickwind/dist/index.js";
import { afterBlow, DT, random, wrapped } from "./workload.mjs";

/** As the bundler rewrites `Math.atan2`. */
const { atan2 } = forRules.Math;

const floats = (name, ...fields) => component(name, Object.fromEntries(fields.map((field) => [field, t.f32])));
const [Transform, Velocity, Health, Armor] = [floats("Transform", "x", "y", "rotation"), floats("Motion", "x", "y"), floats("Health", "current", "most"), floats("Armor", "value")];
const [Attack, Cooldown, Team, Status, Lifetime] = [floats("Attack", "target", "damage"), floats("Cooldown", "left", "most"), floats("Side", "id"), floats("Status", "stunned", "slowed"), floats("Lifetime", "left")];
/** Its place in the cast, by which attackers know it. */
const Place = floats("Place", "at");

/** One field of a component, by place in the cast. */
function byPlace(game, component, size) {
  const values = new Float32Array(size);
  game.query(Place, component).columns((places, column, { count }) => {
    for (let row = 0, width = column.length / count; row < count; row++) values[places[row]] = column[row * width];
  });
  return values;
}

function attack(game, size) {
  let left;
  game.query(Attack, mut(Cooldown)).columns((attacks, cooldowns) => {
    if (!cooldowns.includes(0)) return;
    const [health, armor] = [Health, Armor].map((component) => byPlace(game, component, size));
    left = health.slice();
    for (let at = 0; at < attacks.length; at += 2) {
      const target = attacks[at];
      if (cooldowns[at] !== 0 || health[target] <= 0) continue;
      left[target] = Math.min(left[target], afterBlow(health[target], attacks[at + 1], armor[target]));
      cooldowns[at] = cooldowns[at + 1];
    }
  });
  if (!left) return;
  game.query(Place, mut(Health)).columns((places, health, { count }) => {
    for (let row = 0; row < count; row++) health[2 * row] = left[places[row]];
  });
}

export function onTickwind(actors) {
  let frame = 0;
  const systems = [
    (game) => game.query(mut(Transform), Velocity).columns((at, by, { count }) => {
      for (let row = 0; row < count; row++) {
        at[3 * row] += by[2 * row] * DT;
        at[3 * row + 1] += by[2 * row + 1] * DT;
      }
    }),
    (game) => game.query(mut(Transform), Velocity).columns((at, by, { count }) => {
      for (let row = 0; row < count; row++) if (by[2 * row] !== 0 || by[2 * row + 1] !== 0) at[3 * row + 2] = atan2(by[2 * row + 1], by[2 * row]);
    }),
    (game) => game.query(mut(Transform)).columns((transforms) => {
      for (let at = 0; at < transforms.length; at += 3) {
        transforms[at] = wrapped(transforms[at]);
        transforms[at + 1] = wrapped(transforms[at + 1]);
      }
    }),
    (game) => frame % 30 === 0 && game.query(mut(Health)).columns((health) => {
      for (let at = 0; at < health.length; at += 2) if (health[at] > 0) health[at] = Math.min(health[at] + 5, health[at + 1]);
    }),
    (game) => game.query(mut(Cooldown)).columns((cooldowns) => {
      for (let at = 0; at < cooldowns.length; at += 2) cooldowns[at] = Math.max(cooldowns[at] - DT, 0);
    }),
    (game) => frame % 5 === 0 && attack(game, actors.length),
    (game) => game.query(Health).columns((health, { count, entity }) => {
      for (let row = 0; row < count; row++) if (health[2 * row] <= 0) game.despawn(entity(row));
    }),
    (game) => game.query(mut(Velocity), Status).columns((by, status) => {
      for (let at = 0; at < by.length; at += 2) {
        const share = status[at] ? 0 : status[at + 1] ? 0.5 : 1;
        by[at] *= share;
        by[at + 1] *= share;
      }
    }),
    (game) => game.query(mut(Lifetime)).columns((left, { count, entity }) => {
      for (let row = 0; row < count; row++) {
        left[row] -= DT;
        if (left[row] <= 0) game.despawn(entity(row));
      }
    }),
    (game) => game.query(mut(Velocity)).columns((by) => {
      for (let at = 0; at < by.length; at++) by[at] *= 0.99;
    }),
    (game) => frame % 20 === 0 && game.query(mut(Velocity)).columns((by) => {
      for (let at = 0, r = random(frame); at < by.length; at += 2) {
        if (r() <= 0.9) continue;
        by[at] += 2 * (r() - 0.5);
        by[at + 1] += 2 * (r() - 0.5);
      }
    }),
  ];
  let isRunning = false;
  const described = new Game("ecs").onStart((game) => actors.forEach(({ transform, velocity, armor, attack, team, status, lifetime }, at) => {
    const more = [armor !== undefined && Armor({ value: armor }), attack && Attack(attack), attack && Cooldown({ most: 1 }), status && Status(status), lifetime !== undefined && Lifetime({ left: lifetime })];
    game.spawn(Place({ at }), Transform(transform), Velocity(velocity), Health({ current: 100, most: 100 }), Team({ id: team }), ...more.filter(Boolean));
  }));
  const lab = new Lab(systems.reduce((game, system) => game.onServer((world) => isRunning && system(world)), described));
  // The server's first ticks take in the new entities, which is a part of building the world. It then stands between two ticks.
  lab.run(3.5 / 60);
  isRunning = true;
  return {
    frame(number) {
      frame = number;
      lab.run(1 / 60);
    },
    outcome: () => lab.server((world) => ({ alive: world.query(Health).count(), health: Math.round(world.query(Health).rows().reduce((sum, [it]) => sum + it.current, 0)) })),
  };
}
