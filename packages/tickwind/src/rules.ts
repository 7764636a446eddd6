// What the bundler has a game's rules call, in place of what would differ between machines.

import { isInScript } from "./engine/scripts.ts";
import { Game } from "./game.ts";
import { portable, pow } from "./math/portable.ts";

const NO_RANDOM = "`Math.random` differs between machines; use `game.rng(entity, purpose)`";
const NO_STATE = "a module's own state is not rewound, saved or sent; keep it in a component, `game.resource` or `frame.state`";

/** A library that the page uses too may draw random numbers for that. */
function random(): number {
  if (isInScript()) throw new Error(NO_RANDOM);
  return Math.random();
}

function refuseChange(): never {
  throw new TypeError(NO_STATE);
}

/** Has any change to a module's constant throw. */
function seal(value: unknown): void {
  if (typeof value !== "object" || value === null || Object.isFrozen(value) || value instanceof Game || value instanceof RegExp || ArrayBuffer.isView(value)) return;
  const isCollection = [Map, Set, WeakMap, WeakSet].some((kind) => value instanceof kind);
  for (const name of isCollection ? ["set", "add", "delete", "clear"] : []) Object.defineProperty(value, name, { value: refuseChange });
  Object.freeze(value);
  (value instanceof Map || value instanceof Set ? [...value.values()] : Object.values(value)).forEach(seal);
}

/** Stands in a page for a function that only the server has. */
function serverOnly(): never {
  throw new Error("this is the server's code, which is left out of pages");
}

export const forRules = Object.freeze({ Math: Object.freeze({ ...portable, random }), pow, seal, serverOnly });

// A library in CommonJS cannot import it.
Object.assign(globalThis, { tickwindRules: forRules });
