import { Body, Character, component, Game, Look, mut, Pose, t, vec2, vec3, Walker } from "tickwind";

/** What a player does in one tick. */
const Controls = component("Controls", { walk: t.vec2.ranged(-1, 1, 0.01) });

export default new Game("first game")
  .onStart((game) => {
    game.spawn(Body.fixed({ Box: vec3(20, 0.5, 20) }), Pose.at(0, -0.5, 0), Look.of(0xa9b4bf, "Tiles"));
    game.spawn(Body.dynamic({ Sphere: 1 }, { density: 10 }), Pose.at(0, 3, -4), Look.of(0xf0403c, "Ball"));
  })
  .onJoin((game, player) => game.insert(player, Character(), Look.of(0x3c8cf0)))
  .input(Controls, (frame) => ({ walk: vec2(frame.axis("A", "D"), frame.axis("W", "S")) }))
  .predict((game) => {
    for (const [controls, walker] of game.query(Controls, mut(Walker))) {
      walker.walk = controls.walk.atMost(1).times(6);
    }
  });
