// The workload in bitECS, with a typed array for each field.

import { addComponent, addEntity, createWorld, entityExists, query, removeEntity } from "bitecs";
import { afterBlow, DT, random, wrapped } from "./workload.mjs";

export function onBitecs(actors) {
  const store = (...fields) => Object.fromEntries(fields.map((field) => [field, new Float32Array(actors.length + 1)]));
  const [Transform, Velocity, Health, Armor] = [store("x", "y", "rotation"), store("x", "y"), store("current", "most"), store("value")];
  const [Attack, Cooldown, Team, Status, Lifetime] = [store("target", "damage"), store("left", "most"), store("id"), store("stunned", "slowed"), store("left")];
  const world = createWorld();
  const ids = actors.map(() => addEntity(world));
  actors.forEach(({ transform, velocity, armor, attack, team, status, lifetime }, at) => {
    const give = (component, values) => {
      addComponent(world, ids[at], component);
      for (const field in values) component[field][ids[at]] = values[field];
    };
    [[Transform, transform], [Velocity, velocity], [Health, { current: 100, most: 100 }], [Team, { id: team }]].forEach((pair) => give(...pair));
    if (armor !== undefined) give(Armor, { value: armor });
    if (attack) [[Attack, { ...attack, target: ids[attack.target] }], [Cooldown, { most: 1 }]].forEach((pair) => give(...pair));
    if (status) give(Status, status);
    if (lifetime !== undefined) give(Lifetime, { left: lifetime });
  });
  // A query is built when it is first asked for, which is a part of building the world.
  for (const terms of [[Transform, Velocity], [Transform], [Health], [Cooldown], [Attack, Cooldown], [Velocity, Status], [Lifetime], [Velocity]]) query(world, terms);
  const [{ x, y, rotation }, { x: vx, y: vy }, { current, most }] = [Transform, Velocity, Health];

  const systems = [
    () => {
      const all = query(world, [Transform, Velocity]);
      for (let at = 0; at < all.length; at++) {
        x[all[at]] += vx[all[at]] * DT;
        y[all[at]] += vy[all[at]] * DT;
      }
    },
    () => {
      const all = query(world, [Transform, Velocity]);
      for (let at = 0; at < all.length; at++) {
        const id = all[at];
        if (vx[id] !== 0 || vy[id] !== 0) rotation[id] = Math.atan2(vy[id], vx[id]);
      }
    },
    () => {
      const all = query(world, [Transform]);
      for (let at = 0; at < all.length; at++) {
        x[all[at]] = wrapped(x[all[at]]);
        y[all[at]] = wrapped(y[all[at]]);
      }
    },
    (frame) => {
      const all = frame % 30 === 0 ? query(world, [Health]) : [];
      for (let at = 0; at < all.length; at++) if (current[all[at]] > 0) current[all[at]] = Math.min(current[all[at]] + 5, most[all[at]]);
    },
    () => {
      const [all, { left }] = [query(world, [Cooldown]), Cooldown];
      for (let at = 0; at < all.length; at++) left[all[at]] = Math.max(left[all[at]] - DT, 0);
    },
    (frame) => {
      const [all, blows] = [frame % 5 === 0 ? query(world, [Attack, Cooldown]) : [], []];
      for (let at = 0; at < all.length; at++) {
        const [id, target] = [all[at], Attack.target[all[at]]];
        if (Cooldown.left[id] !== 0 || !entityExists(world, target) || current[target] <= 0) continue;
        blows.push(target, afterBlow(current[target], Attack.damage[id], Armor.value[target]));
        Cooldown.left[id] = Cooldown.most[id];
      }
      for (let at = 0; at < blows.length; at += 2) current[blows[at]] = Math.min(current[blows[at]], blows[at + 1]);
    },
    () => {
      const all = query(world, [Health]);
      for (let at = 0; at < all.length; at++) if (current[all[at]] <= 0) removeEntity(world, all[at]);
    },
    () => {
      const all = query(world, [Velocity, Status]);
      for (let at = 0; at < all.length; at++) {
        const share = Status.stunned[all[at]] ? 0 : Status.slowed[all[at]] ? 0.5 : 1;
        vx[all[at]] *= share;
        vy[all[at]] *= share;
      }
    },
    () => {
      const [all, { left }] = [query(world, [Lifetime]), Lifetime];
      for (let at = 0; at < all.length; at++) {
        left[all[at]] -= DT;
        if (left[all[at]] <= 0) removeEntity(world, all[at]);
      }
    },
    () => {
      const all = query(world, [Velocity]);
      for (let at = 0; at < all.length; at++) {
        vx[all[at]] *= 0.99;
        vy[all[at]] *= 0.99;
      }
    },
    (frame) => {
      const [all, r] = [frame % 20 === 0 ? query(world, [Velocity]) : [], random(frame)];
      for (let at = 0; at < all.length; at++) {
        if (r() <= 0.9) continue;
        vx[all[at]] += 2 * (r() - 0.5);
        vy[all[at]] += 2 * (r() - 0.5);
      }
    },
  ];
  return {
    frame: (frame) => systems.forEach((system) => system(frame)),
    outcome: () => ({ alive: query(world, [Health]).length, health: Math.round([...query(world, [Health])].reduce((sum, id) => sum + current[id], 0)) }),
  };
}
