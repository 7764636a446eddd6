// Ray casts, shape casts, overlaps and closest points.

import { KINDS, type BodyKind } from "./body-options.ts";
import { bodyIn, bodyOf, type Body } from "./body.ts";
import type { Roster } from "./roster.ts";
import { shape, type Shape } from "./shape.ts";
import type { Pose, Vector, Writer } from "./values.ts";
import { allOptional, bits, choice, flag, list, number, options, pose, vector } from "./values.ts";

/** How far a query looks, and which bodies it may find. */
export interface QueryOptions {
  /** In metres. The default is Infinity, but 0 for `overlap`. */
  maxDistance?: number;
  /** Only bodies on one of these layers. The default is all. */
  mask?: number;
  /** Only bodies of these kinds. The default is all. */
  kinds?: readonly BodyKind[];
  /** Whether it finds sensors too. The default is false. */
  sensors?: boolean;
  /** Bodies to leave out, typically the one that is asking. */
  exclude?: Body | readonly Body[];
}

/** What a query found. */
export interface Hit {
  body: Body;
  /** Which part of a compound or triangle of a mesh; 0 for other shapes. */
  part: number;
  /** On the body's surface. */
  point: Vector;
  /** Out of the body, at that point. */
  normal: Vector;
  /** In metres: how far a ray or a cast went, or else the gap, which is negative for an overlap. */
  distance: number;
}

/** @internal The queries of one world. Each gives all its hits, or only the nearest. */
export class Queries {
  readonly #roster: Roster;
  readonly #options: Writer;

  constructor(roster: Roster) {
    const bodies = list(bodyIn(roster));
    const exclude: Writer = (out, value, name) => bodies(out, Array.isArray(value) ? value : [value], name);
    const QUERY_OPTIONS = { maxDistance: number, mask: bits, kinds: list(choice(KINDS)), sensors: flag, exclude };
    this.#roster = roster;
    this.#options = options(allOptional(QUERY_OPTIONS));
  }

  ray(wantsAll: boolean, origin: Vector, direction: Vector, given: QueryOptions): Hit[] {
    return this.#find(0, wantsAll, given, [vector, origin, "origin"], [vector, direction, "direction"]);
  }

  cast(wantsAll: boolean, moving: Shape, from: Pose, direction: Vector, given: QueryOptions): Hit[] {
    return this.#find(1, wantsAll, given, [shape, moving, "shape"], [pose, from, "from"], [vector, direction, "direction"]);
  }

  overlap(probe: Shape, at: Pose, given: QueryOptions): Hit[] {
    return this.#find(2, true, given, [shape, probe, "shape"], [pose, at, "at"]);
  }

  closest(point: Vector, given: QueryOptions): Hit[] {
    return this.#find(3, false, given, [vector, point, "point"]);
  }

  #find(probe: number, wantsAll: boolean, given: QueryOptions, ...args: [Writer, unknown, string][]): Hit[] {
    const input = [wantsAll ? 1 : 0];
    this.#options(input, given, "a query");
    input.push(probe);
    for (const [write, value, name] of args) write(input, value, name);
    const answer = this.#roster.call("queries_find", input);
    const body = () => bodyOf(this.#roster, answer.number());
    return answer.list(() => ({ body: body(), part: answer.number(), point: answer.vector(), normal: answer.vector(), distance: answer.number() }));
  }
}
