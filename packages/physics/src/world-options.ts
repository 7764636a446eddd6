// What can be said about a world, and the order in which the module takes it.

import type { Reader, Vector } from "./values.ts";
import { count, flag, number, optional, options, vector } from "./values.ts";

/** How a world simulates. These are fixed once it is made, and worlds that must agree need equal ones. */
export interface WorldOptions {
  /** The length of every step, in seconds. The default is 1/60; from 1/30 to 1/240 works well. */
  timeStep?: number;
  /** In m/s². The default is 9.81 towards −Y. */
  gravity?: Vector;
  /** The least solver substeps in a step, from 1 to 64. The default is 4. */
  substeps?: number;
  /** Whether bodies that have come to rest stop being simulated. The default is true. */
  sleep?: boolean;
  /** Impacts slower than this do not bounce, in m/s. The default is 0.5. */
  bounceThreshold?: number;
}

/** @internal */
export const worldOptions = options({
  timeStep: optional(number, 1 / 60),
  gravity: optional(vector, { x: 0, y: -9.81, z: 0 }),
  substeps: optional(count, 4),
  sleep: optional(flag, true),
  bounceThreshold: optional(number, 0.5),
});

/** @internal Reads what `worldOptions` wrote. */
export function readWorldOptions(numbers: Reader): Readonly<Required<WorldOptions>> {
  return Object.freeze({
    timeStep: numbers.number(),
    gravity: Object.freeze(numbers.vector()),
    substeps: numbers.number(),
    sleep: numbers.flag(),
    bounceThreshold: numbers.number(),
  });
}
