// Checking values and turning them into the lists of numbers that the module takes, and back. Types are checked here,
// and ranges in the module.

/** A point or a direction. Any object with these fields will do, such as three.js's `Vector3`. */
export interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

/** A rotation, of unit length. Any object with these fields will do, such as three.js's `Quaternion`. */
export interface Quaternion extends Vector {
  readonly w: number;
}

/** Where a thing is and how it is turned. */
export interface Pose {
  /** In metres. */
  position?: Vector;
  rotation?: Quaternion;
}

/** @internal Checks `value`, which the user knows as `name`, and appends it to `out`. */
export type Writer = (out: number[], value: unknown, name: string) => void;

/** @internal */
export function refuse(name: string, value: unknown, need: string): never {
  const isObject = typeof value === "object" && value !== null;
  const shown = typeof value === "string" ? JSON.stringify(value) : Array.isArray(value) ? "an array" : isObject ? "an object" : String(value);
  throw new TypeError(`${name} is ${shown}, but must be ${need}`);
}

/** @internal */
export const number: Writer = (out, value, name) => {
  if (typeof value !== "number" || Number.isNaN(value)) refuse(name, value, "a number");
  out.push(value);
};

/** @internal */
export const whole = (low: number, high: number): Writer => (out, value, name) => {
  if (typeof value !== "number" || !Number.isInteger(value) || value < low || value > high) refuse(name, value, `a whole number from ${low} to ${high}`);
  out.push(value);
};

/** @internal */
export const count = whole(0, 2 ** 31 - 1);

const signedOrNot = whole(-(2 ** 31), 2 ** 32 - 1);

/** @internal 32 bits. JavaScript's `~` and `<<` give negative numbers, so those count too. */
export const bits: Writer = (out, value, name) => {
  signedOrNot(out, value, name);
  out[out.length - 1] >>>= 0;
};

/** @internal */
export const flag: Writer = (out, value, name) => {
  if (typeof value !== "boolean") refuse(name, value, "true or false");
  out.push(value ? 1 : 0);
};

/** @internal An object of which these fields are numbers. It may have others. */
export const fields = (...keys: string[]): Writer => (out, value, name) => {
  if (typeof value !== "object" || value === null || Array.isArray(value)) refuse(name, value, `like { ${keys.join(", ")} }`);
  for (const key of keys) {
    const part = (value as Record<string, unknown>)[key];
    if (typeof part !== "number" || Number.isNaN(part)) refuse(`${name}.${key}`, part, "a number");
    out.push(part);
  }
};

/** @internal */
export const vector = fields("x", "y", "z");

/** @internal */
export const quaternion = fields("x", "y", "z", "w");

/** @internal */
export const choice = (alternatives: readonly string[]): Writer => (out, value, name) => {
  const place = alternatives.indexOf(value as string);
  if (place < 0) refuse(name, value, `one of ${alternatives.map((it) => `"${it}"`).join(", ")}`);
  out.push(place);
};

/** @internal */
export const optional = (write: Writer, fallback?: unknown): Writer => (out, value, name) => {
  if (fallback === undefined) out.push(value === undefined ? 0 : 1);
  const given = value === undefined ? fallback : value;
  if (given !== undefined) write(out, given, name);
};

/** @internal */
export function checkList(value: unknown, name: string): ArrayLike<unknown> {
  if (!Array.isArray(value) && !(ArrayBuffer.isView(value) && "length" in value)) refuse(name, value, "an array");
  return value as ArrayLike<unknown>;
}

/** @internal A list whose items each take `width` elements of an array. */
export const list = (write: Writer, width = 1): Writer => (out, value, name) => {
  const items = checkList(value, name);
  if (items.length % width !== 0) refuse(`the length of ${name}`, items.length, `a multiple of ${width}`);
  out.push(items.length / width);
  let i = 0;
  try {
    for (; i < items.length; i++) write(out, items[i], name);
  } catch {
    // A mesh has millions of items, so only the bad one is given a name.
    write(out, items[i], `${name}[${i}]`);
  }
};

/** @internal Refuses anything but an object with no other keys than these, so that a misspelt option is noticed. */
export function checkOptions(value: unknown, name: string, keys: readonly string[]): Record<string, unknown> {
  if (typeof value !== "object" || value === null || Array.isArray(value)) refuse(name, value, "an object");
  const given = value as Record<string, unknown>;
  for (const key of Object.keys(given)) {
    if (given[key] !== undefined && !keys.includes(key)) throw new TypeError(`${name} has no option "${key}"; it has ${keys.join(", ")}`);
  }
  return given;
}

/** @internal Options, in the order of `writers`. With `isNested`, an error names an option by its whole path. */
export const options = (writers: Record<string, Writer>, isNested = false): Writer => {
  const keys = Object.keys(writers);
  return (out, value, name) => {
    const given = checkOptions(value, name, keys);
    for (const key of keys) writers[key](out, given[key], isNested ? `${name}.${key}` : key);
  };
};

/** @internal The same options, of which any may be left out. */
export function allOptional(writers: Record<string, Writer>): Record<string, Writer> {
  return Object.fromEntries(Object.entries(writers).map(([key, write]) => [key, optional(write)]));
}

/** @internal */
export const POSE_OPTIONS = allOptional({ position: vector, rotation: quaternion });

/** @internal */
export const pose = options(POSE_OPTIONS, true);

/** @internal */
export function encode(write: Writer, value: unknown, name: string): number[] {
  const out: number[] = [];
  write(out, value, name);
  return out;
}

/** @internal The answer to a call. It is a window on the module's memory, so it lasts only until the next. */
export class Reader {
  readonly #numbers: Float64Array;
  readonly #end: number;
  #next: number;

  constructor(numbers: Float64Array, start: number, end: number) {
    this.#numbers = numbers;
    this.#next = start;
    this.#end = end;
  }

  skip(count: number): this {
    this.#next += count;
    return this;
  }

  number(): number {
    return this.#numbers[this.#next++];
  }

  flag(): boolean {
    return this.number() === 1;
  }

  vector(): Vector {
    return { x: this.number(), y: this.number(), z: this.number() };
  }

  quaternion(): Quaternion {
    return { x: this.number(), y: this.number(), z: this.number(), w: this.number() };
  }

  optional<T>(read: () => T): T | null {
    return this.flag() ? read() : null;
  }

  list<T>(read: () => T): T[] {
    const items = [];
    for (let left = this.number(); left > 0; left--) items.push(read());
    return items;
  }

  rest(): Float64Array {
    return this.#numbers.subarray(this.#next, this.#end);
  }
}
