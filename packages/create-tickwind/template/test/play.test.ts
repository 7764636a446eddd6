// A server and its clients in memory, on a made-up clock.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Lab, vec2 } from "tickwind";
import game, { Controls } from "../src/game.ts";

test("one player sees another walk over a bad link", () => {
  const lab = new Lab(game);
  const bad = { lagMs: 150, loss: 0.05 };
  const [walker, watcher] = [lab.join(bad), lab.join(bad)];
  lab.runUntilPlaying();

  walker.script(Controls, () => ({ walk: vec2(0, 1) }));
  lab.run(3);

  const me = walker.me();
  const seen = watcher.frame((frame) => frame.pose(me));
  assert.ok(seen && seen.position.z > 12, `it was seen at ${seen?.position.z}`);
});
