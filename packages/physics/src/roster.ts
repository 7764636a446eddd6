import type { Body } from "./body.ts";
import { Allocation, call } from "./engine.ts";
import type { Handle } from "./handle.ts";
import type { Joint } from "./joint.ts";
import type { Reader } from "./values.ts";

/**
 * @internal
 * A world in the module, with the objects that stand for its bodies and joints. Each of those refers to the roster, so
 * the world lives as long as any of them does.
 *
 * An object is kept after its removal for as long as a rewind or an event can bring it back. One whose creation is
 * rewound is dropped for good, because the world will give its id to the next thing that is added.
 */
export class Roster {
  readonly allocation: Allocation;
  readonly bodies = new Map<number, Body>();
  readonly joints = new Map<number, Joint>();
  tick = 0;
  /** The most steps that the history holds, and how many it holds now. */
  depth = 0;
  held = 0;
  /** By id, the tick of each addition that can be undone, and of each removal whose object is still kept. */
  readonly #added = new Map<number, number>();
  readonly #removed = new Map<number, number>();

  constructor(place: number) {
    this.allocation = new Allocation("world", place);
  }

  call(name: string, input: readonly number[] = []): Reader {
    return call(name, [this.allocation.place, ...input]);
  }

  has(id: number): boolean {
    return this.call("worlds_has", [id]).flag();
  }

  #holds(handle: Handle): boolean {
    return this.bodies.get(handle.id) === handle || this.joints.get(handle.id) === handle;
  }

  exists(handle: Handle): boolean {
    return this.#holds(handle) && this.has(handle.id);
  }

  /** The id of one of this world's objects. The module refuses it if it has been removed. */
  idOf(handle: Handle): number {
    if (this.#holds(handle)) return handle.id;
    const what = `${"a" in handle ? "joint" : "body"} ${handle.id}`;
    if (handle.roster !== this) throw new Error(`${what} belongs to another world`);
    throw new Error(this.allocation.isFreed ? "this world has been disposed" : `${what} has been removed, or was added in a step that has been rewound`);
  }

  noteAdded(id: number): void {
    if (this.depth > 0) this.#added.set(id, this.tick);
  }

  noteRemoved(id: number): void {
    this.#removed.delete(id);
    this.#removed.set(id, this.tick);
  }

  noteStep(): void {
    this.tick++;
    this.held = Math.min(this.held + 1, this.depth);
    // Both maps are in the order of their ticks.
    const oldest = this.tick - this.held;
    for (const [id, tick] of this.#added) {
      if (tick >= oldest) break;
      this.#added.delete(id);
    }
    let hasDroppedBody = false;
    for (const [id, tick] of this.#removed) {
      // The events of the step after a removal still name the body.
      if (tick >= oldest - 1) break;
      this.#removed.delete(id);
      this.joints.delete(id);
      hasDroppedBody = this.bodies.delete(id) || hasDroppedBody;
    }
    if (!hasDroppedBody) return;
    for (const joint of this.joints.values()) {
      if (!this.#holds(joint.a) || !this.#holds(joint.b)) this.joints.delete(joint.id);
    }
  }

  noteDepth(depth: number): void {
    this.depth = depth;
    this.held = Math.min(this.held, depth);
    if (depth === 0) this.#added.clear();
  }

  noteRewind(steps: number): void {
    this.tick -= steps;
    this.held -= steps;
    for (const [id, tick] of this.#added) {
      if (tick >= this.tick) for (const map of [this.#added, this.#removed, this.bodies, this.joints]) map.delete(id);
    }
    for (const [id, tick] of this.#removed) {
      if (tick >= this.tick && this.has(id)) this.#removed.delete(id);
    }
  }

  dispose(): void {
    this.allocation.free();
    this.bodies.clear();
    this.joints.clear();
  }
}
