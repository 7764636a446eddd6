// The game's functions, as the engine calls them, and what becomes of what they throw.

import { platform } from "#platform";
import { beginLoans, endLoans } from "../world/loans.ts";

/** How the engine knows a function. Every thread that describes the same game gives the same numbers. */
export interface Script {
  number: number;
  name: string;
}

/** It is true if it has left an answer with the engine. `subject` is an entity, for those that are given one. */
type Body = (subject: number) => boolean | void;

const scripts: { name: string; body: Body }[] = [];
let [depth, currentTick] = [0, 0];

export const hooks = {
  /** Is told of each thing that a script throws. */
  report(name: string, thrown: unknown): void {
    console.error(`\`${name}\` has thrown`, thrown);
  },
  /** A count that is odd while a script runs, so that another thread can see one that never returns. */
  pulse: new Int32Array(1) as Int32Array,
};

export function addScript(name: string, body: Body): Script {
  return { number: scripts.push({ name, body }) - 1, name };
}

/** Whether one of the game's functions is running. */
export function isInScript(): boolean {
  return depth > 0;
}

/** That of the running script. */
export function tick(): number {
  if (depth === 0) throw new Error("this can be done only while a system or a frame is running");
  return currentTick;
}

/** Refuses what an `async` function gives, since the rest of that would run outside its tick. */
export function finished<T>(result: T): T {
  if (result instanceof Promise) {
    result.catch(() => {});
    throw new Error("a game's function cannot be async: all of it must run within its tick or its frame");
  }
  return result;
}

platform.engine.attach((number, subject, now) => {
  const { name, body } = scripts[number];
  const outer = beginLoans();
  const outerTick = currentTick;
  currentTick = now;
  let hasAnswered = false;
  if (depth++ === 0) hooks.pulse[0]++;
  try {
    try {
      hasAnswered = body(subject) === true;
    } finally {
      // What it changed before it threw stands, on every machine alike.
      endLoans(outer);
    }
  } catch (thrown) {
    hooks.report(name, thrown);
  }
  currentTick = outerTick;
  if (--depth === 0) hooks.pulse[0]++;
  return hasAnswered;
});
