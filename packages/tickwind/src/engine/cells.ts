// The run of numbers in which a call's arguments go to the engine, and its answer comes back.
// `cells.rs` in `crates/tickwind-script` gives the format.

import { platform } from "#platform";

const { engine } = platform;

/** `at` is where the next cell is read or written, and `end` is the length of the last answer. */
export const io = { cells: new Float64Array(1 << 12), at: 0, end: 0 };

/** Makes room for this many more cells. */
export function reserve(count: number): void {
  if (io.at + count <= io.cells.length) return;
  const larger = new Float64Array(2 * (io.at + count));
  larger.set(io.cells);
  io.cells = larger;
}

export function push(cell: number): void {
  reserve(1);
  io.cells[io.at++] = cell;
}

export function next(): number {
  return io.cells[io.at++];
}

export function pushText(text: string): void {
  reserve(1 + text.length);
  io.cells[io.at++] = text.length;
  for (let at = 0; at < text.length; at++) io.cells[io.at++] = text.charCodeAt(at);
}

export function nextText(): string {
  let text = "";
  for (let left = next(); left > 0; left--) text += String.fromCharCode(next());
  return text;
}

/** Calls a function with the cells that have been pushed, and leaves its answer to be read. */
export function call(number: number): void {
  const given = io.cells;
  const length = engine.call(number, given, io.at);
  io.at = 0;
  io.end = Math.abs(length);
  reserve(io.end);
  // The answer did not fit, or a script that the call ran has outgrown the array.
  if (io.cells !== given) engine.collect(io.cells);
  if (length < 0) throw new Error(nextText());
}

/** Runs `work` on other cells, and leaves a call that is half written or half read as it was. */
export function aside<T>(cells: Float64Array<ArrayBuffer>, work: () => T): T {
  const { cells: outer, at, end } = io;
  io.cells = cells;
  io.at = 0;
  io.end = cells.length;
  try {
    return work();
  } finally {
    io.cells = outer;
    io.at = at;
    io.end = end;
  }
}
