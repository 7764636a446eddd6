// Components: a game's own, and the engine's.

import { aside, io, push } from "../engine/cells.ts";
import { type Codec, codecOf, prototypes } from "../engine/codec.ts";
import { addMethods, engineFunction } from "../engine/functions.ts";
import { asObject, type Kind, parseEngines } from "../engine/kind.ts";
import { checkName, type FieldLike, partsOf, type RecordOf } from "./fields.ts";
import type { AnyComponent, Component, ComponentValue } from "./types.ts";

/** How the engine knows a component on this thread. */
export interface Slot {
  name: string;
  number: number;
  codec: Codec;
  /** How many numbers a value is, if it has only `f32`s and so can be read in columns. */
  floats?: number;
  /** The JSON of its kind, if it is the game's own. */
  declaration?: string;
}

const SLOT = Symbol("slot");
type Slotted = { [SLOT]?: () => Slot };

const declare = engineFunction<(name: string, was: string[], json: string) => [number, number | undefined]>("registry", "declare");
const find = engineFunction<(name: string) => [number, string]>("registry", "find");

/** The game's own, by name. A game has all that were made before it was started. */
export const declared = new Map<string, AnyComponent>();

/** The names of the behaviours that no game has, whose handlers would never run. */
export const neverAdded = new Set<string>();

/** The slot of a component, or of one of its values. */
export function slotOf(thing: AnyComponent | ComponentValue): Slot {
  const slot = (thing as Slotted | undefined)?.[SLOT]?.();
  if (!slot) throw new TypeError(`expected a component, and not ${typeof thing === "function" ? thing.name : JSON.stringify(thing)}`);
  return slot;
}

/** Pushes the number of a value's component, and then the value. */
export function pushValue(value: ComponentValue): void {
  const slot = slotOf(value);
  if (typeof value === "function") throw new TypeError(`expected a value, such as \`${slot.name}()\`, and not the component itself`);
  if (neverAdded.has(slot.name)) throw new Error(`\`${slot.name}\` does nothing until the game has \`.behaviour(${slot.name})\``);
  push(slot.number);
  slot.codec.write(value);
}

function create(name: string, prototype: object, resolve: () => Slot, isBoxed: () => boolean): AnyComponent {
  let slot: Slot | undefined;
  // It may first be needed while a call is half written.
  const slotted = (): Slot => (slot ??= aside(new Float64Array(1 << 10), resolve));
  const make = (fields?: unknown): unknown => {
    const { codec } = slotted();
    const isBare = isBoxed() && fields !== undefined && !Object.hasOwn(Object(fields) as object, "value");
    return codec.complete(isBare ? { value: fields } : fields ?? {}, name);
  };
  function copyWith(this: unknown, fields: unknown): unknown {
    return slotted().codec.complete(fields, name, make(this));
  }
  Object.defineProperties(prototype, { [SLOT]: { value: slotted }, with: { value: copyWith } });
  return Object.defineProperties(make, { [SLOT]: { value: slotted }, name: { value: name } }) as AnyComponent;
}

export interface ComponentOptions {
  /** What earlier builds saved it as. */
  was?: string[];
  /** Fields that it no longer has, whose saved values are meant to go. */
  dropped?: string[];
}

/**
 * Declares a component. Saves, levels and the inspector know it by `name`.
 *
 * ```ts
 * const Health = component("Health", { now: t.f32.initially(100), isStunned: false });
 * game.spawn(Health({ now: 50 }));
 * ```
 */
export function component<Fields extends Record<string, FieldLike> = Record<never, FieldLike>>(
  name: string,
  fields?: Fields,
  { was = [], dropped = [] }: ComponentOptions = {},
): Component<RecordOf<Fields> & ComponentValue> {
  if (declared.has(checkName(name))) throw new Error(`two components are named \`${name}\`; rename one`);
  const [kind, prototype] = [{ record: { name, parts: partsOf(fields ?? {}), dropped } }, {}];
  const made = create(name, prototype, () => {
    const declaration = JSON.stringify(kind);
    const [number, floats] = declare(name, was, declaration);
    return { name, number, codec: codecOf(kind, prototype), floats, declaration };
  }, () => false);
  declared.set(name, made);
  return made as Component<RecordOf<Fields> & ComponentValue>;
}

/** One of the engine's components, with the constructors and the methods that the engine lists for it. */
export function builtIn<T>(name: string): T {
  const prototype = {};
  let isBoxed = false;
  const made = create(name, prototype, () => {
    const [number, json] = find(name);
    const kind = parseEngines<Kind>(json);
    isBoxed = asObject(kind) !== kind;
    return { name, number, codec: codecOf(asObject(kind), prototype) };
  }, () => isBoxed);
  prototypes.set(name, prototype);
  addMethods(prototype, name);
  addMethods(made, name);
  return made as T;
}

/** Starts a call with the number of a component. */
export function beginWith(slot: Slot): void {
  io.cells[0] = slot.number;
  io.at = 1;
}

/** The constructors of one of the engine's types that is no component. */
export function constructorsOf<T>(name: string): T {
  const constructors = {};
  addMethods(constructors, name);
  return constructors as T;
}
