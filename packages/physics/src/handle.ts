import type { Roster } from "./roster.ts";
import type { Reader } from "./values.ts";

/** What bodies and joints have in common. There is one object for each, so `===` compares them. */
export abstract class Handle {
  /** Its number in its world. Worlds that are built in the same order give the same ids, and a save keeps them. */
  readonly id: number;
  /** Yours, for example the mesh that is drawn for it. It is not saved, hashed or rewound. */
  // eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in three.js, so that reading it needs no cast
  userData: any;
  readonly #roster: Roster;

  /** @internal */
  constructor(roster: Roster, id: number) {
    if (typeof id !== "number") throw new TypeError("bodies and joints are made by a world's addBody, addCharacter and addJoint");
    this.#roster = roster;
    this.id = id;
  }

  /** False once it has been removed or its world disposed. Anything else but `id` and `userData` then throws. */
  get exists(): boolean {
    return this.#roster.exists(this);
  }

  /** @internal */
  get roster(): Roster {
    return this.#roster;
  }

  /** @internal Makes a call about this body or joint. */
  call(name: string, input: readonly number[] = []): Reader {
    return this.#roster.call(name, [this.#roster.idOf(this), ...input]);
  }
}
