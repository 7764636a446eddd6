// Each player has a yard of crates to topple. They can steer, or leave that to an autopilot.

import { type Authority, Body, Character, component, Entity, Game, Look, mut, Player, Pose, type Predicted, t, vec2, vec3, Walker } from "tickwind";

/** Metres between the middles of two yards, and how far the crates stand from each. */
const [YARD, RING] = [40, 4];
const [TOWERS, STOREYS] = [5, 3];
const SPEED = 5;
const COLORS = [0x3c8cf0, 0xf0a030, 0x50c878, 0xb070e0];

export const Controls = component("Controls", { walk: t.vec2.ranged(-1, 1, 0.01), isSteering: false });
/** Where a player's yard is. */
export const Yard = component("Yard", { middle: t.position });
/** How many of a player's crates have left their places. It has an entity of its own, since a player is corrected whenever the server alone changes theirs. */
export const Toppled = component("Toppled", { name: "", player: t.entity, count: t.u8 });
export const Rebuild = component("Rebuild");
const Crate = component("Crate", { home: t.position, player: t.entity });

function openYard(game: Authority, player: Entity): void {
  const { id: seat, name } = game.get(player, Player) ?? Player();
  const middle = vec3((seat % 8) * YARD, 0, Math.floor(seat / 8) * YARD);
  game.insert(player, Character(), Pose({ position: middle }), Look.of(COLORS[seat % COLORS.length]), Yard({ middle }));
  game.spawn(Toppled({ name, player }));
  for (let tower = 0; tower < TOWERS; tower++) {
    const angle = (2 * Math.PI * tower) / TOWERS;
    for (let storey = 0; storey < STOREYS; storey++) {
      const home = middle.plus(vec3(RING * Math.cos(angle), 0.3 + 0.6 * storey, RING * Math.sin(angle)));
      game.spawn(Crate({ home, player }), Body.dynamic({ Box: vec3(0.3, 0.3, 0.3) }, { density: 40 }), Pose({ position: home }), Look.of(0xc98a4b, "Crate"));
    }
  }
}

function cratesOf(game: Authority, player: Entity) {
  return game.query(Entity, Crate, Pose).rows().filter(([, crate]) => crate.player === player);
}

/** The autopilot circles the yard, on a ring that swells and shrinks. */
function walk(game: Predicted): void {
  const seconds = game.tick() * game.dt();
  for (const [controls, yard, pose, walker] of game.query(Controls, Yard, Pose, mut(Walker))) {
    const out = pose.position.minus(yard.middle).onGround();
    const ahead = Math.atan2(out.y, out.x) + 0.5;
    const radius = RING + 1.5 * Math.sin(seconds / 3) ** 3;
    const towards = vec2(Math.cos(ahead), Math.sin(ahead)).times(radius).minus(out);
    walker.walk = (controls.isSteering ? controls.walk : towards).atMost(1).times(SPEED);
  }
}

function countToppled(game: Authority): void {
  for (const [toppled] of game.query(mut(Toppled))) {
    toppled.count = cratesOf(game, toppled.player).filter(([, crate, pose]) => pose.position.distance(crate.home) > 0.5).length;
  }
}

function closeYard(game: Authority, player: Entity): void {
  for (const [crate] of cratesOf(game, player)) game.despawn(crate);
  for (const [entity, toppled] of game.query(Entity, Toppled)) if (toppled.player === player) game.despawn(entity);
}

export default new Game("toppling")
  .bind("walk", "WASD")
  .orbitCamera(12)
  .interest(YARD / 2)
  .replicate(Yard)
  .replicate(Toppled, "Everyone")
  .onStart((game) => game.spawn(Body.fixed({ Box: vec3(500, 0.5, 500) }), Pose.at(0, -0.5, 0), Look.of(0x6f8f5f)))
  .onJoin(openYard)
  .onLeave(closeYard)
  .onMessage(Rebuild, (game, player) => cratesOf(game, player).forEach(([entity, crate]) => game.teleport(entity, Pose({ position: crate.home }))))
  .input(Controls, (frame) => ({ walk: frame.onGround(frame.action("walk").direction), isSteering: frame.preference("steers") === "true" }))
  .predict(walk)
  .onServer(countToppled);
