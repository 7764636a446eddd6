// Queries: one call to the engine fetches all that a loop needs.

import { platform } from "#platform";
import { call, io, next, push } from "../engine/cells.ts";
import { numberOf } from "../engine/functions.ts";
import { type Slot, slotOf } from "./component.ts";
import { inColumns, inStep, lendNext, loansOf, readOnly, refuseIfInColumns } from "./loans.ts";
import { type AnyComponent, Entity, type Frozen, type ValueOf } from "./types.ts";

/** A component that a query is to write. */
export interface Mut<C extends AnyComponent = AnyComponent> {
  readonly writes: C;
}

/** Asks a query for a component to write. It then passes over what this machine does not simulate. */
export function mut<C extends AnyComponent>(component: C): Mut<C> {
  return { writes: component };
}

export type ReadTerm = AnyComponent | typeof Entity;
export type Term = ReadTerm | Mut;
type Fetched<T> = T extends Mut<infer C> ? ValueOf<C> : T extends AnyComponent ? Frozen<ValueOf<T>> : Entity;
export type Row<Terms> = { -readonly [K in keyof Terms]: Fetched<Terms[K]> };

/** The entities of a call to `columns`. */
export interface Rows {
  count: number;
  /** The one whose numbers are at this place in each array. */
  entity(row: number): Entity;
}

/** `components.rs` in `crates/tickwind-script` has the same numbers. */
const [READ, WRITE, WITH, WITHOUT, CHANGED] = [0, 1, 2, 3, 4];
const [QUERY, SELECT, SELECTED] = ["query", "select", "selected"].map((name) => numberOf("raw", name));

/** The arrays of earlier calls to `columns`, for later ones. */
const spareFloats: ArrayBuffer[] = [];

/** The entities that have some components, in the same order on every machine. */
export class Query<Terms extends readonly Term[]> implements Iterable<Row<Terms>> {
  /** An entity's handle has no slot. */
  readonly #fetches: { slot?: Slot; use: number }[];
  readonly #filters: number[] = [];

  constructor(terms: Terms) {
    this.#fetches = terms.map((term) => {
      if (term === Entity) return { use: READ };
      return typeof term === "object" && "writes" in term ? { slot: slotOf(term.writes), use: WRITE } : { slot: slotOf(term as AnyComponent), use: READ };
    });
  }

  /** Keeps those that have these too. */
  with(...components: AnyComponent[]): this { return this.#filter(WITH, components); }
  /** Keeps those that have none of these. */
  without(...components: AnyComponent[]): this { return this.#filter(WITHOUT, components); }
  /** Keeps those in which these have been written since this system last ran. */
  changed(...components: AnyComponent[]): this { return this.#filter(CHANGED, components); }

  [Symbol.iterator](): Iterator<Row<Terms>> {
    return this.rows()[Symbol.iterator]();
  }

  /** All of them, as an array. */
  rows(): Row<Terms>[] {
    const entities = this.#run(QUERY, true);
    const rows = entities.map((): unknown[] => new Array<unknown>(this.#fetches.length));
    let before: Float64Array | undefined;
    this.#fetches.forEach(({ slot, use }, at) => {
      const lent = slot && loansOf(slot);
      for (let row = 0; row < rows.length; row++) {
        const entity = entities[row];
        if (!slot) rows[row][at] = entity;
        else if (use === WRITE) rows[row][at] = lendNext(slot, entity, (before ??= io.cells.slice(0, io.end)));
        else {
          const value = readOnly(slot.codec.read());
          rows[row][at] = lent?.get(entity)?.value ?? value;
        }
      }
    });
    return rows as Row<Terms>[];
  }

  /** The first for which `isIt` is true. */
  find(isIt: (row: Row<Terms>) => unknown = () => true): Row<Terms> | undefined {
    return this.rows().find(isIt);
  }

  entities(): Entity[] {
    return this.#run(QUERY, false);
  }

  count(): number {
    this.#ask(SELECT, false);
    return next();
  }

  /**
   * Calls `work` once, with an array for each component: the fields of one entity in their order, then those of the
   * next. It is many times faster than a loop over rows. Each component must be the game's own, and have only
   * one to eight `f32`s. What is asked for with `mut` is written back when `work` returns.
   */
  columns(work: (...given: [...{ [K in keyof Terms]: Terms[K] extends typeof Entity ? never : Float32Array }, Rows]) => void): void {
    inStep(undefined, () => {
      this.#ask(SELECT, true);
      const [count, selection] = [next(), next()];
      const copy = (slot: Slot, floats: Float32Array, isBack: boolean): void => {
        const failure = count > 0 && platform.engine.column(selection, slot.number, floats, isBack);
        if (failure) throw new Error(failure);
      };
      const columns = this.#fetches.map(({ slot, use }) => {
        if (!slot?.floats) throw new TypeError(`\`${slot?.name ?? "Entity"}\` has no column: that takes a component of the game's own, with only one to eight f32s`);
        const [spare, length] = [spareFloats.pop(), count * slot.floats];
        const floats = new Float32Array(spare && spare.byteLength >= 4 * length ? spare : new ArrayBuffer(4 * length), 0, length);
        copy(slot, floats, false);
        return { slot, use, floats };
      });
      const written = columns.filter((column) => column.use === WRITE).map((column) => column.slot);
      written.forEach(refuseIfInColumns);
      written.forEach((slot) => inColumns.add(slot));
      try {
        (work as (...given: unknown[]) => void)(...columns.map((column) => column.floats), rowsOf(selection, count));
      } finally {
        written.forEach((slot) => inColumns.delete(slot));
        spareFloats.push(...columns.map((column) => column.floats.buffer));
        for (const { slot, use, floats } of columns) if (use === WRITE) copy(slot, floats, true);
      }
    });
  }

  #filter(use: number, components: AnyComponent[]): this {
    for (const component of components) this.#filters.push(use, slotOf(component).number);
    return this;
  }

  #ask(number: number, wantsValues: boolean): void {
    io.at = 0;
    for (const { slot, use } of this.#fetches) {
      if (!slot) continue;
      push(wantsValues || use === WRITE ? use : WITH);
      push(slot.number);
    }
    this.#filters.forEach(push);
    call(number);
  }

  #run(number: number, wantsValues: boolean): Entity[] {
    this.#ask(number, wantsValues);
    const entities = [];
    for (let left = next(); left > 0; left--) entities.push(next() as Entity);
    return entities;
  }
}

function rowsOf(selection: number, count: number): Rows {
  return {
    count,
    entity(row) {
      if (!(Number.isInteger(row) && row >= 0 && row < count)) throw new RangeError(`there is no row ${row} among ${count}`);
      io.at = 0;
      push(selection);
      push(row);
      call(SELECTED);
      return next() as Entity;
    },
  };
}
