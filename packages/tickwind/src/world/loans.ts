// Values that a system has been given to change. They are plain objects, and those that it has changed are
// written back in one batch when it returns.

import { platform } from "#platform";
import { call, io, next, push } from "../engine/cells.ts";
import { numberOf } from "../engine/functions.ts";
import { beginWith, type Slot } from "./component.ts";

interface Loan {
  value: object;
  /** It was `before[from..to]` when it was lent. */
  before: Float64Array;
  from: number;
  to: number;
}

type Loans = Map<Slot, Map<number, Loan>>;

const [GET, UPDATE] = [numberOf("raw", "get"), numberOf("raw", "update")];

/** Those of the running script, once it has any. */
let loans: Loans | undefined;

const refreshed = new Set<object>();

/** The components whose columns a script is writing. They replace all of those rows when it is done. */
export const inColumns = new Set<Slot>();

export function refuseIfInColumns(slot: Slot): void {
  if (inColumns.has(slot)) throw new Error(`\`${slot.name}\` cannot be written in another way while \`columns\` has it`);
}

export function beginLoans(): Loans | undefined {
  const outer = loans;
  loans = undefined;
  return outer;
}

export function endLoans(outer: Loans | undefined): void {
  try {
    if (loans) writeBack();
  } finally {
    loans = outer;
  }
}

/** Those of one component, if there are any. */
export function loansOf(slot: Slot): Map<number, Loan> | undefined {
  return loans?.get(slot);
}

/** Whether any of these components is lent. */
export function isAnyLent(names: string[]): boolean {
  return [...(loans?.keys() ?? [])].some((slot) => names.includes(slot.name));
}

/** Reads the next value as a loan, unless the entity's is lent already. `before` is a copy of the answer. */
export function lendNext(slot: Slot, entity: number, before: Float64Array): object {
  refuseIfInColumns(slot);
  const from = io.at;
  const value = slot.codec.read() as object;
  let own = (loans ??= new Map() as Loans).get(slot);
  if (!own) loans.set(slot, (own = new Map()));
  const earlier = own.get(entity);
  if (!earlier) own.set(entity, { value, before, from, to: io.at });
  return earlier?.value ?? value;
}

/** Has a write to a value that was only read throw, while the game is being made. It would be lost. */
export function readOnly<T>(value: T): T {
  if (platform.isDev && typeof value === "object" && value !== null && !ArrayBuffer.isView(value)) {
    Object.values(Object.freeze(value)).forEach(readOnly);
  }
  return value;
}

/** Asks the engine for a value, and says whether there is one to read. */
export function fetch(slot: Slot, entity: number): boolean {
  beginWith(slot);
  push(entity);
  call(GET);
  return next() !== 0;
}

function pushIfChanged(slot: Slot, entity: number, { value, before, from, to }: Loan): void {
  const start = io.at;
  push(slot.number);
  push(entity);
  push(0);
  try {
    slot.codec.write(value);
  } catch (cause) {
    io.at = start;
    throw new TypeError(`a \`${slot.name}\` was left in a state that it cannot have: ${(cause as Error).message}`, { cause });
  }
  const [{ cells }, first] = [io, start + 3];
  let isSame = io.at - first === to - from;
  for (let at = 0; isSame && at < to - from; at++) isSame = Object.is(cells[first + at], before[from + at]);
  cells[start + 2] = io.at - first;
  if (isSame) io.at = start;
}

function forEachLoan(entities: number[] | undefined, visit: (slot: Slot, entity: number, loan: Loan) => void): void {
  for (const [slot, own] of loans ?? []) {
    if (!entities) own.forEach((loan, entity) => visit(slot, entity, loan));
    for (const entity of entities ?? []) {
      const loan = own.get(entity);
      if (loan) visit(slot, entity, loan);
    }
  }
}

/** One that is bad does not keep the others from being written. */
function writeBack(entities?: number[]): void {
  let failure: unknown;
  io.at = 0;
  forEachLoan(entities, (slot, entity, loan) => {
    try {
      pushIfChanged(slot, entity, loan);
    } catch (thrown) {
      failure ??= thrown;
    }
  });
  if (io.at > 0) call(UPDATE);
  if (failure) throw failure;
}

/** Makes `held` equal to `fresh` in place, so that a part of it which the script holds is still a part of it. Gives what is now to be held. */
function refresh(held: unknown, fresh: unknown): unknown {
  if (typeof held !== "object" || typeof fresh !== "object" || !held || !fresh || Object.isFrozen(held) || ArrayBuffer.isView(held)) return fresh;
  const [old, keys] = [held as Record<string, unknown>, Object.keys(fresh)];
  if (Array.isArray(held)) held.length = keys.length;
  // Another variant.
  else if (!keys.every((key) => key in held)) return fresh;
  // The script may have put the same object in two places, which need no longer be equal.
  if (refreshed.size === refreshed.add(held).size) return fresh;
  for (const key of keys) old[key] = refresh(old[key], (fresh as Record<string, unknown>)[key]);
  return held;
}

/** Does something in the engine that may read or change these entities, or any. What is lent of them agrees with it before and after. */
export function inStep<T>(entities: number[] | undefined, work: () => T): T {
  if (!loans) return work();
  writeBack(entities);
  try {
    return work();
  } finally {
    refreshed.clear();
    forEachLoan(entities, (slot, entity, loan) => {
      if (!fetch(slot, entity)) return void loans?.get(slot)?.delete(entity);
      Object.assign(loan, { before: io.cells.slice(0, io.end), from: io.at, to: io.end });
      refresh(loan.value, slot.codec.read());
    });
  }
}
