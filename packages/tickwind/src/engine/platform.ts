/** What the addon and the wasm module both offer. `crates/tickwind-script` is the other side. */
export interface Engine {
  attach(run: (script: number, subject: number, tick: number) => boolean): void;
  /** Gives the length of the answer, negated if that is the text of an error. */
  call(number: number, cells: Float64Array, count: number): number;
  collect(cells: Float64Array): void;
  column(selection: number, slot: number, floats: Float32Array, isBack: boolean): string | null | undefined;
}

export interface Platform {
  engine: Engine;
  libm: WebAssembly.Exports;
  /** Whether `tickwind dev` or `tickwind test` is running the game. */
  isDev: boolean;
}
