// Turning values into cells and back. Each record's code is generated, since code that is shared by all
// would see every shape of object, and run several times slower.

import { Quat, Vec2, Vec3 } from "../math/vectors.ts";
import { aside, io, next, nextText, push, pushText, reserve } from "./cells.ts";
import { formOf, isEmpty, type Kind, type Part } from "./kind.ts";

type Fields = Record<string, unknown>;

interface Filler {
  fill(value: unknown, given: object, path: string): unknown;
}

export interface Codec {
  read(): unknown;
  write(value: unknown): void;
  /** Whether `undefined` is one of its values. */
  isOptional?: boolean;
  /** A whole value of its own: `given`, with what that leaves out taken from `base` or else the default. `base` is used up. */
  complete(given: unknown, path: string, base?: unknown): unknown;
}

/** The prototypes of the engine's types that have methods or are components, by name. */
export const prototypes = new Map<string, object>([["Vec2", Vec2.prototype], ["Vec3", Vec3.prototype], ["Quat", Quat.prototype]]);
const CLASSES: Record<string, unknown> = { Vec2, Vec3, Quat };

function mismatch(path: string, wanted: string, given: unknown): TypeError {
  return new TypeError(`\`${path}\` must be ${wanted}, and not ${typeof given === "object" || typeof given === "string" ? JSON.stringify(given) : String(given)}`);
}

function leaf(type: string, wanted: string, read: () => unknown, write: (value: never) => void): Codec {
  return {
    read,
    write: write as Codec["write"],
    complete(given, path) {
      if (typeof given !== type && !(typeof given === "bigint" && write === writeWide)) throw mismatch(path, wanted, given);
      return given;
    },
  };
}

/** It is a number if it fits one exactly. */
function readWide(): number | bigint {
  const [high, low] = [next(), next()];
  return Math.abs(high) < 2 ** 21 ? high * 2 ** 32 + low : (BigInt(high) << 32n) + BigInt(low);
}

function writeWide(value: number | bigint): void {
  const high = typeof value === "bigint" ? Number(value >> 32n) : Math.floor(value / 2 ** 32);
  push(high);
  push(typeof value === "bigint" ? Number(value & 0xffff_ffffn) : value - high * 2 ** 32);
}

const LEAVES = {
  bool: leaf("boolean", "true or false", () => next() !== 0, (value: boolean) => push(value ? 1 : 0)),
  number: leaf("number", "a number", next, push),
  entity: leaf("number", "an entity", next, push),
  wide: leaf("number", "a whole number", readWide, writeWide),
  text: leaf("string", "a string", nextText, (value: unknown) => {
    if (typeof value !== "string") throw mismatch("a text", "a string", value);
    pushText(value);
  }),
  bytes: {
    read: () => Uint8Array.from({ length: next() }, next),
    write(value: Uint8Array) {
      push(value.length);
      reserve(value.length);
      io.cells.set(value, io.at);
      io.at += value.length;
    },
    /** Vite gives a file as a data URL, when it is imported with `?inline`. */
    complete(given: unknown, path: string) {
      if (given instanceof Uint8Array) return given;
      const encoded = typeof given === "string" && /^data:[^,]*;base64,(.*)$/.exec(given)?.[1];
      if (!encoded) throw mismatch(path, "a Uint8Array, or a file imported with ?inline", given);
      return Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
    },
  },
} satisfies Record<string, Codec>;

/** A record's values have `prototype`, or else that of its name. */
export function codecOf(kind: Kind, prototype?: object): Codec {
  const form = formOf(kind);
  switch (form.is) {
    case "wrapper": return codecOf(form.of);
    case "list": return list(codecOf(form.of));
    case "option": return option(codecOf(form.of));
    case "tuple": return tuple(form.parts.map((part) => codecOf(part.kind)));
    case "choice": return choice(form.parts);
    case "record": return record(form.parts, prototype ? "" : form.name ?? "", prototype);
    default: return LEAVES[form.is];
  }
}

function list(item: Codec): Codec {
  return {
    read() {
      const items = [];
      for (let left = next(); left > 0; left--) items.push(item.read());
      return items;
    },
    write(items: unknown[]) {
      push(items.length);
      for (const value of items) item.write(value);
    },
    complete(given, path) {
      if (typeof given !== "object" || given === null || !(Symbol.iterator in given)) throw mismatch(path, "an array", given);
      return Array.from(given as unknown[], (value, at) => item.complete(value, `${path}[${at}]`));
    },
  };
}

function option(inner: Codec): Codec {
  const isAbsent = (value: unknown): boolean => value === undefined || value === null;
  return {
    isOptional: true,
    read: () => (next() === 0 ? undefined : inner.read()),
    write(value) {
      push(isAbsent(value) ? 0 : 1);
      if (!isAbsent(value)) inner.write(value);
    },
    complete: (given, path, base) => (isAbsent(given) ? undefined : inner.complete(given, path, base)),
  };
}

function tuple(items: Codec[]): Codec {
  return {
    read: () => items.map((item) => item.read()),
    write: (values: unknown[]) => items.forEach((item, at) => item.write(values[at])),
    complete(given, path, base) {
      if (!Array.isArray(given) || given.length !== items.length) throw mismatch(path, `an array of ${items.length}`, given);
      return items.map((item, at) => item.complete(given[at], `${path}[${at}]`, (base as unknown[] | undefined)?.[at]));
    },
  };
}

/** A variant is its name, or `{ Name: fields }` if it has any. */
function choice(variants: Part[]): Codec {
  const names = variants.map((variant) => variant.name);
  const codecs = variants.map((variant) => (isEmpty(variant.kind) ? undefined : codecOf(variant.kind)));
  const indexOf = (value: unknown, path: string): number => {
    const index = names.indexOf(typeof value === "object" && value ? Object.keys(value).join() : (value as string));
    if (index < 0 || (typeof value === "string") === Boolean(codecs[index])) {
      throw mismatch(path, `one of ${names.map((name, at) => (codecs[at] ? `{ ${name}: … }` : `"${name}"`)).join(", ")}`, value);
    }
    return index;
  };
  return {
    read() {
      const index = next();
      return codecs[index] ? { [names[index]]: codecs[index].read() } : names[index];
    },
    write(value) {
      const index = indexOf(value, "a variant");
      push(index);
      codecs[index]?.write((value as Fields)[names[index]]);
    },
    complete(given, path) {
      const index = indexOf(given, path);
      const name = names[index];
      return codecs[index] ? { [name]: codecs[index].complete((given as Fields)[name], `${path}.${name}`) } : name;
    },
  };
}

function record(fields: Part[], name: string, own?: object): Codec {
  const codecs = fields.map((field) => codecOf(field.kind));
  const keys = fields.map((field) => JSON.stringify(field.name));
  const isNumber = (at: number): boolean => codecs[at] === LEAVES.number || codecs[at] === LEAVES.entity;
  const each = (line: (at: number) => string, between = "\n"): string => fields.map((_, at) => line(at)).join(between);
  const reads = (at: number): string => (isNumber(at) ? "io.cells[io.at++]" : `c${at}.read()`);
  // Another library's vector may have more fields, or have these as accessors.
  const isVector = name in CLASSES;
  const prototype = own ?? prototypes.get(name);
  const source = `"use strict";
    ${each((at) => `const c${at} = codecs[${at}];`)}
    function Value(${each((at) => `v${at}`, ",")}) { ${each((at) => `this[${keys[at]}] = v${at};`)} }
    Value.prototype = prototype;
    const Class = Known ?? Value;
    return {
      read: () => ${prototype ? `new Class(${each(reads, ",")})` : `({ ${each((at) => `${keys[at]}: ${reads(at)}`, ",")} })`},
      write(value) {
        ${each((at) => (isNumber(at) ? `push(value[${keys[at]}]);` : `c${at}.write(value[${keys[at]}]);`))}
      },
      fill(value, given, path) {
        ${each((at) => `if (${isVector || codecs[at].isOptional ? `${isVector} || ${keys[at]} in given` : `given[${keys[at]}] !== undefined`}) {
          value[${keys[at]}] = c${at}.complete(given[${keys[at]}], path + "." + ${keys[at]}, value[${keys[at]}]);
        }`)}
        return value;
      },
    };`;
  const { read, write, fill } = new Function("io", "push", "codecs", "prototype", "Known", source)(io, push, codecs, prototype, CLASSES[name]) as Codec & Filler;
  const defaults = Float64Array.from(fields.flatMap((field) => field.initial), Number);
  const names = new Set(fields.map((field) => field.name));
  return {
    read,
    write,
    complete(given, path, base) {
      if (typeof given !== "object" || given === null) throw mismatch(path, `an object with the fields ${[...names].join(", ")}`, given);
      for (const key of isVector ? [] : Object.keys(given)) {
        if (!names.has(key)) throw new TypeError(`\`${path}\` has no field "${key}"; it has ${[...names].join(", ") || "none"}`);
      }
      return fill(base ?? aside(defaults, read), given, path);
    },
  };
}
