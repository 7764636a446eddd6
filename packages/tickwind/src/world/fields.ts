// The types of the fields of a game's own components.

import { aside, io } from "../engine/cells.ts";
import { codecOf } from "../engine/codec.ts";
import type { Kind, Part, Range } from "../engine/kind.ts";
import { Quat, Vec2, Vec3, vec2, vec3 } from "../math/vectors.ts";
import type { Draft, Entity } from "./types.ts";

/** A field's type, and its default. */
export class Field<T> {
  constructor(readonly kind: Kind, readonly initial: T, readonly formerNames: string[] = []) {}

  /** The same, with another default. */
  initially(initial: Draft<T>): Field<T> {
    return new Field(this.kind, codecOf(this.kind).complete(initial, "the default") as T, this.formerNames);
  }

  /** Says that earlier builds saved it under this name. */
  was(name: string): Field<T> {
    return new Field(this.kind, this.initial, [...this.formerNames, name]);
  }

  /** Clamps and rounds its numbers when it is sent as an input or a message, since a player can send anything that it can hold. */
  ranged<N extends number | Vec2 | Vec3>(this: Field<N>, min: number, max: number, precision: number): Field<N> {
    if (!(min <= max && precision > 0 && (max - min) / precision < 2 ** 53)) throw new RangeError("a range needs a finite `min` up to `max`, and a `precision` over 0");
    return new Field(withRange(this.kind, { min, max, precision }), this.initial, this.formerNames);
  }
}

function withRange(kind: Kind, range: Range): Kind {
  if (typeof kind === "object" && "record" in kind) return { record: { parts: kind.record.parts.map((part) => ({ ...part, kind: withRange(part.kind, range) })) } };
  if (typeof kind === "object" && "f32" in kind) return { f32: range };
  if (typeof kind === "object" && "f64" in kind) return { f64: range };
  throw new TypeError("only floats and vectors take a range; for a whole number, use `t.int(min, max)`");
}

/** A field, or a value that stands for one of its own type with itself as the default. A number is a `t.f64`. */
export type FieldLike = Field<unknown> | number | boolean | string | Vec2 | Vec3 | Quat;

export type TypeOf<F> = F extends Field<infer T> ? T : F extends boolean ? boolean : F extends number ? number : F extends string ? string : F;

export type RecordOf<Fields> = { -readonly [K in keyof Fields]: TypeOf<Fields[K]> };

function fieldOf(given: FieldLike): Field<unknown> {
  if (given instanceof Field) return given;
  const byClass = given instanceof Vec2 ? t.vec2 : given instanceof Vec3 ? t.vec3 : given instanceof Quat ? t.quat : undefined;
  const field = byClass ?? { number: t.f64, boolean: t.bool, string: t.text }[typeof given as string];
  if (!field) throw new TypeError(`a field's type is one of \`t\`, or a number, a boolean, a string or a vector, and not ${JSON.stringify(given)}`);
  return new Field(field.kind, given);
}

export function checkName(name: string): string {
  if (!/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) || name === "with" || name in Object.prototype) throw new TypeError(`${JSON.stringify(name)} cannot name a component or a field`);
  return name;
}

function partOf(name: string, { kind, initial, formerNames }: Field<unknown>): Part {
  const cells = aside(new Float64Array(16), () => {
    codecOf(kind).write(initial);
    return [...io.cells.subarray(0, io.at)];
  });
  return { name, kind, initial: cells.map(String), was: formerNames };
}

export function partsOf(fields: Record<string, FieldLike>): Part[] {
  return Object.entries(fields).map(([name, field]) => partOf(checkName(name), fieldOf(field)));
}

const NOTHING: Kind = { record: { parts: [] } };

function int(min: number, max: number): Field<number> {
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max) || min > max) throw new RangeError("`t.int` needs whole numbers, from `min` up to `max`");
  return new Field({ integer: [min, max] }, Math.min(Math.max(0, min), max));
}

function floats<T extends object>(float: Kind, initial: T): Field<T> {
  return new Field({ record: { parts: Object.entries(initial).map(([name, value]) => ({ name, kind: float, initial: [String(value)] })) } }, initial);
}

/** The types that a field can have. */
export const t = {
  bool: new Field("bool", false),
  text: new Field("text", ""),
  f32: new Field({ f32: null }, 0),
  f64: new Field({ f64: null }, 0),
  u8: int(0, 0xff),
  u16: int(0, 0xffff),
  u32: int(0, 0xffff_ffff),
  i32: int(-0x8000_0000, 0x7fff_ffff),
  /** A whole number in a range. Any other is an error. */
  int,
  /** Of `f32`s, as are the next two. */
  vec2: floats({ f32: null }, vec2()),
  vec3: floats({ f32: null }, vec3()),
  quat: floats({ f32: null }, new Quat()),
  /** Of `f64`s, for a place in a large world. */
  position: floats({ f64: null }, vec3()),
  /** By default, one that is never alive. */
  entity: new Field("entity", 0 as Entity),

  /** One of these strings, and by default the first. */
  oneOf<const Names extends readonly [string, ...string[]]>(...names: Names): Field<Names[number]> {
    return new Field({ choice: { name: "OneOf", parts: names.map((name) => ({ name, kind: NOTHING, initial: [] })) } }, names[0]);
  },

  list<F extends FieldLike>(item: F): Field<TypeOf<F>[]> {
    return new Field({ list: fieldOf(item).kind }, []);
  },

  optional<F extends FieldLike>(inner: F): Field<TypeOf<F> | undefined> {
    return new Field({ choice: { parts: [{ name: "None", kind: NOTHING, initial: [] }, partOf("Some", fieldOf(inner))] } }, undefined);
  },

  record<Fields extends Record<string, FieldLike>>(fields: Fields): Field<RecordOf<Fields>> {
    const kind = { record: { name: "Record", parts: partsOf(fields) } };
    return new Field(kind, codecOf(kind).complete({}, "") as RecordOf<Fields>);
  },
};
