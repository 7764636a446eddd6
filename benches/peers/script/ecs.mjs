// The eleven-system workload at 100,000 entities, in TypeScript's API and in bitECS: `node ecs.mjs FIGURES`.
// Each engine has the `atan2` that its users would get: ours is portable, and bitECS has the JavaScript engine's own.

import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { onBitecs } from "./ecs/on_bitecs.mjs";
import { onTickwind } from "./ecs/on_tickwind.mjs";
import { cast, FRAMES } from "./ecs/workload.mjs";

const [SIZE, ROUNDS] = [100_000, 5];
const actors = cast(SIZE);
const times = { tickwind: [], bitecs: [] };

for (let round = 0; round < ROUNDS; round++) {
  const outcomes = Object.entries({ tickwind: onTickwind, bitecs: onBitecs }).map(([name, build]) => {
    const world = build(actors);
    const start = performance.now();
    for (let frame = 0; frame < FRAMES; frame++) world.frame(frame);
    times[name].push((performance.now() - start) / FRAMES);
    return world.outcome();
  });
  assert.deepEqual(...outcomes);
  assert.equal(outcomes[0].alive, 97_148);
}

const [ours, peers] = Object.values(times).map((all) => all.toSorted((a, b) => a - b)[ROUNDS >> 1]);
const figures = { "script.ecs_ms": ours, "script.ecs_bitecs_ms": peers, "script.ecs_ratio": ours / peers };
console.log(figures);
writeFileSync(process.argv[2], JSON.stringify(figures));
