// Players push a ball about.

import { type Authority, Body, Character, component, type Entity, type Frame, Game, Look, mut, Player, Pose, type Predicted, t, vec3, Walker } from "tickwind";

/** In metres a second. */
const SPEED = 6;
const COLORS = [0x3c8cf0, 0xf0a030, 0x50c878, 0xb070e0];

/** What a player does in one tick. */
export const Controls = component("Controls", {
  walk: t.vec2.ranged(-1, 1, 0.01),
});

/** Runs once, on the server. */
function buildLevel(game: Authority): void {
  game.spawn(Body.fixed({ Box: vec3(100, 0.5, 100) }), Pose.at(0, -0.5, 0), Look.of(0xa9b4bf, "Tiles"));
  game.spawn(Body.dynamic({ Sphere: 1 }, { density: 10 }), Pose.at(0, 3, -4), Look.of(0xf0403c, "Ball"));
}

/** Runs on the server, for each player who joins. */
function equipPlayer(game: Authority, player: Entity): void {
  const seat = game.get(player, Player)?.id ?? 0;
  const place = Pose.at((seat % 8) * 2, 0, Math.floor(seat / 8) * 1.5);
  game.insert(player, Character(), place, Look.of(COLORS[seat % COLORS.length]));
}

/** Runs on each player's machine, once a tick. */
function readControls(frame: Frame) {
  return { walk: frame.onGround(frame.action("walk").direction) };
}

/** Runs on the server for everyone, and on each player's machine for that player. */
function walk(game: Predicted): void {
  for (const [controls, walker] of game.query(Controls, mut(Walker))) {
    walker.walk = controls.walk.atMost(1).times(SPEED);
  }
}

export default new Game("my-game")
  .bind("walk", "WASD")
  .touchStick("walk", "Left")
  .orbitCamera(10)
  .onStart(buildLevel)
  .onJoin(equipPlayer)
  .input(Controls, readControls)
  .predict(walk);
