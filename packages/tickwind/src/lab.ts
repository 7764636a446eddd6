// A whole match in one process, on a made-up clock, for tests.

import type { LabCalls, Seat } from "./engine/built-in.ts";
import { prototypes } from "./engine/codec.ts";
import { addMethods, engineFunction, type Method } from "./engine/functions.ts";
import { addScript, hooks } from "./engine/scripts.ts";
import { describe, type Game, inputScript } from "./game.ts";
import { slotOf } from "./world/component.ts";
import { frame, type Frame, game, type Observer } from "./world/contexts.ts";
import type { AnyComponent, Draft, ValueOf } from "./world/types.ts";

declare module "./engine/built-in.ts" {
  interface Seat {
    /** Has `make` give each tick's input, in place of the game's input function. */
    script<C extends AnyComponent>(input: C, make: (frame: Frame) => Draft<ValueOf<C>>): void;
    /** Calls `look` with its last frame. */
    frame<T>(look: (frame: Frame) => T): T;
  }
}

const lab = (name: string, ...given: unknown[]): unknown => engineFunction("lab", name)(...given);
const unused = new FinalizationRegistry<number>((number) => lab("close", number));
let labs = 0;

/** Throws the first thing that a script throws during `work`, once that is done. */
function strictly<T>(work: () => T): T {
  const [{ report }, thrown] = [hooks, [] as unknown[]];
  hooks.report = (_, it) => void (thrown.length === 0 && thrown.push(it));
  try {
    const result = work();
    if (thrown.length > 0) throw thrown[0];
    return result;
  } finally {
    hooks.report = report;
  }
}

let looker: () => void;
let lookScript: unknown;

/** Has the engine's function `name` call `look`, and gives its result. */
function looking<T>(name: string, given: unknown[], look: () => T): T {
  let result: T | undefined;
  looker = () => void (result = look());
  strictly(() => lab(name, ...given, (lookScript ??= addScript("look", () => looker()))));
  return result as T;
}

class LabBase {
  readonly number = labs++;
  /** Its seats keep it from being collected. */
  static readonly #owners = new WeakMap<object, LabBase>();

  /** A server with no players and no bots. The same seed gives the same match. With a `mode` of the game's lobbies, players go straight to a room of that. */
  constructor(described: Game, seed = 1, mode?: string) {
    describe(described, "");
    unused.register(this, this.number);
    strictly(() => lab("open", this.number, seed, mode));
  }

  static {
    addMethods(this.prototype, "Lab", (method): Method => function (...given) {
      const result = strictly(() => method.apply(this, given));
      if (typeof result === "object" && result) LabBase.#owners.set(result, this as LabBase);
      return result;
    });
  }

  /** Runs a recording again, and gives its last hash. It throws if any tick differs. */
  static verify(described: Game, replay: Uint8Array): string {
    describe(described, "");
    return strictly(() => lab("verify", replay) as string);
  }

  /** Calls `look` with the server's world, or that of another room. */
  server<T>(look: (world: Observer) => T, room?: string): T {
    return looking("look", [{ number: this.number }, room], () => look(game));
  }

  /** Stops the server cleanly, and starts one of another game on the same store. */
  upgrade(described: Game): void {
    describe(described, "");
    strictly(() => lab("upgrade", { number: this.number }));
  }
}

Object.assign(prototypes.get("Seat") ?? {}, {
  script(this: Seat, input: AnyComponent, make: (frame: Frame) => unknown) {
    const slot = slotOf(input);
    lab("script", this, slot.number, inputScript("script", slot, make, () => make(frame)));
  },
  frame(this: Seat, look: (frame: Frame) => unknown) {
    return looking("lookAtFrame", [this], () => look(frame));
  },
});

/** A server and any number of clients, joined by simulated links. Time passes only in `run`, which throws whatever a script has thrown. */
export interface Lab extends LabBase, LabCalls {}
export const Lab = LabBase as unknown as (new (game: Game, seed?: number, mode?: string) => Lab) & Pick<typeof LabBase, "verify">;
