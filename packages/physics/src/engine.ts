// Loading the WebAssembly module and calling it. `crates/tickwind-physics-wasm/src/exports.rs` has the protocol.

import { Reader } from "./values.ts";

/** Where the module comes from: an address, its bytes, a response that holds them, or the compiled module. */
export type EngineSource = string | URL | BufferSource | Response | WebAssembly.Module;

interface Exports {
  memory: WebAssembly.Memory;
  tickwind_input(count: number): number;
  tickwind_output(): number;
  tickwind_bytes(count: number): number;
  tickwind_byte_count(): number;
}

let exports: Exports | undefined;
let loading: Promise<void> | undefined;
/** The whole memory. Growing it empties this view. */
let numbers = new Float64Array(0);
const calls = new Map<string, () => number>();

/**
 * Loads the engine. Await it once before making a world or a shape; further calls wait for the first.
 *
 * It finds `physics.wasm` by itself in Node, in a browser and under Vite. Elsewhere, pass that file as `source`.
 */
export function init(source?: EngineSource | PromiseLike<EngineSource>): Promise<void> {
  if (loading && source !== undefined) return Promise.reject(new Error("init has been called already, so it cannot take another source"));
  loading ??= load(source ?? new URL("../engine/physics.wasm", import.meta.url)).catch((cause: unknown) => {
    loading = undefined;
    throw new Error(`cannot load the physics engine: ${cause instanceof Error ? cause.message : String(cause)}`, { cause });
  });
  return loading;
}

/** The size of the memory that all worlds and shapes share. It never shrinks, but what is freed is used again. */
export function memoryBytes(): number {
  return loaded().memory.buffer.byteLength;
}

async function load(source: EngineSource | PromiseLike<EngineSource>): Promise<void> {
  const instance = await WebAssembly.instantiate(await compile(await source));
  if (!instance.exports.tickwind_worlds_create) throw new Error("that module is not this package's physics.wasm");
  for (const [name, value] of Object.entries(instance.exports)) calls.set(name.replace("tickwind_", ""), value as () => number);
  exports = instance.exports as unknown as Exports;
}

async function compile(source: EngineSource): Promise<WebAssembly.Module> {
  if (source instanceof WebAssembly.Module) return source;
  if (typeof source === "string" || source instanceof URL) {
    const isFile = String(source).startsWith("file:") && "process" in globalThis;
    return compile(isFile ? await readFile(new URL(source)) : await fetch(source));
  }
  if (ArrayBuffer.isView(source) || !("arrayBuffer" in source)) return WebAssembly.compile(source);
  const response = source as Response;
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  const canStream = response.headers.get("content-type") === "application/wasm";
  return canStream ? WebAssembly.compileStreaming(response) : WebAssembly.compile(await response.arrayBuffer());
}

async function readFile(file: URL): Promise<BufferSource> {
  // Named through a variable, so that a bundler for browsers does not look for it.
  const name = "node:fs/promises";
  return (await import(/* @vite-ignore */ /* webpackIgnore: true */ name)).readFile(file);
}

function loaded(): Exports {
  if (!exports) throw new Error("the physics engine is not loaded; `await init()` first");
  return exports;
}

function memory(): Float64Array {
  if (numbers.length === 0) numbers = new Float64Array(loaded().memory.buffer);
  return numbers;
}

/** @internal Makes a call, and throws if it is refused. The answer must be read before the next call. */
export function call(name: string, input: readonly number[]): Reader {
  const engine = loaded();
  let count: number;
  try {
    // An address above 2 GiB arrives as a negative number, which `>>>` undoes.
    const start = engine.tickwind_input(input.length) >>> 3;
    const all = memory();
    for (let i = 0; i < input.length; i++) all[start + i] = input[i];
    count = calls.get(name)!();
  } catch (cause) {
    throw new Error("the physics engine has stopped, because it ran out of memory or met a fault of its own", { cause });
  }
  if (count < 0) throw new Error(new TextDecoder().decode(takeBytes()));
  const start = engine.tickwind_output() >>> 3;
  return new Reader(memory(), start, start + count);
}

/** @internal Fills the module's byte buffer, for the next call. */
export function giveBytes(bytes: Uint8Array): void {
  const start = loaded().tickwind_bytes(bytes.length) >>> 0;
  new Uint8Array(loaded().memory.buffer).set(bytes, start);
}

/** @internal A copy of what the last call left in the byte buffer. */
export function takeBytes(): Uint8Array<ArrayBuffer> {
  const count = loaded().tickwind_byte_count() >>> 0;
  const start = loaded().tickwind_bytes(count) >>> 0;
  return new Uint8Array(loaded().memory.buffer, start, count).slice();
}

/** @internal Owns a world or a shape in the module, and frees it once the garbage collector has taken this object. */
export class Allocation {
  static #registry = new FinalizationRegistry<[string, number]>(([free, place]) => {
    try {
      call(free, [place]);
    } catch {
      // The engine has stopped, which the next call that somebody makes will report.
    }
  });

  readonly #what: "world" | "shape";
  #place: number | undefined;

  constructor(what: "world" | "shape", place: number) {
    this.#what = what;
    this.#place = place;
    Allocation.#registry.register(this, [`${what}s_free`, place], this);
  }

  get isFreed(): boolean {
    return this.#place === undefined;
  }

  /** The number by which the module knows it. */
  get place(): number {
    if (this.#place === undefined) throw new Error(`this ${this.#what} has been disposed`);
    return this.#place;
  }

  free(): void {
    if (this.#place === undefined) return;
    Allocation.#registry.unregister(this);
    call(`${this.#what}s_free`, [this.#place]);
    this.#place = undefined;
  }
}
