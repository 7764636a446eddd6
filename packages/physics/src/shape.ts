import { Allocation, call } from "./engine.ts";
import type { Pose, Vector, Writer } from "./values.ts";
import { POSE_OPTIONS, allOptional, checkList, count, encode, list, number, optional, options, refuse, vector, whole } from "./values.ts";

/** Points in metres: either vectors, or x, y and z in turn, as in a three.js `position` attribute's `array`. */
export type Points = readonly Vector[] | ArrayLike<number>;

/** One part of a compound, placed in the compound's frame. */
export interface Part extends Pose {
  shape: Shape;
}

/** What a surface is made of. */
export interface Material {
  /** The coefficient of friction. The default is 0.6. */
  friction?: number;
  /** The share of an impact's speed that a bounce keeps, from 0 (the default) to 1. */
  restitution?: number;
  /** What slows a round shape as it rolls, as a share of its load: 0.02 for a tyre, 0.2 in sand. The default is 0. */
  rollingResistance?: number;
  /** How fast the surface moves over its body, as a conveyor belt's does, in m/s along the body's axes. */
  surfaceVelocity?: Vector;
}

/** @internal */
export const MATERIAL_OPTIONS = allOptional({ friction: number, restitution: number, rollingResistance: number, surfaceVelocity: vector });

/** @internal */
export const shape: Writer = (out, value, name) => {
  if (!(value instanceof Shape)) refuse(name, value, "a Shape, such as Shape.sphere(0.5)");
  out.push(value.allocation.place);
};

const points: Writer = (out, value, name) => {
  const write = typeof checkList(value, name)[0] === "number" ? list(number, 3) : list(vector);
  write(out, value, name);
};

const parts = list(options({ shape, ...POSE_OPTIONS }, true));
const materials = list(options(MATERIAL_OPTIONS, true));
const decomposition = options({ tolerance: optional(number, 0.05), maxPieces: optional(count, 32) });

/** Keeps `new Shape()` from making one without geometry. */
const MADE_HERE = Symbol();

/**
 * Geometry, in metres, which never changes. Any number of bodies and worlds can share a shape.
 *
 * The simple shapes take the same sizes as three.js's geometries, are centred on the origin and have their axes along Y.
 */
export class Shape {
  /** @internal */
  readonly allocation: Allocation;

  private constructor(key: symbol, place: number) {
    if (key !== MADE_HERE) throw new TypeError("a Shape is made by Shape.box, Shape.sphere and the like");
    this.allocation = new Allocation("shape", place);
  }

  /** Each argument is its writer, its value and its name. */
  static #make(name: string, ...args: [Writer, unknown, string][]): Shape {
    const input: number[] = [];
    for (const [write, value, what] of args) write(input, value, what);
    return new Shape(MADE_HERE, call(`shapes_${name}`, input).number());
  }

  /** A ball. */
  static sphere(radius: number): Shape {
    return Shape.#make("sphere", [number, radius, "radius"]);
  }

  /** A box, from its whole lengths along X, Y and Z. */
  static box(width: number, height: number, depth: number): Shape {
    return Shape.#make("cuboid", [number, width, "width"], [number, height, "height"], [number, depth, "depth"]);
  }

  /** `height` is that of the straight part, without the caps. */
  static capsule(radius: number, height: number): Shape {
    return Shape.#make("capsule", [number, radius, "radius"], [number, height, "height"]);
  }

  /** `height` is from end to end. */
  static cylinder(radius: number, height: number): Shape {
    return Shape.#make("cylinder", [number, radius, "radius"], [number, height, "height"]);
  }

  /** Its tip points up. */
  static cone(radius: number, height: number): Shape {
    return Shape.#make("cone", [number, radius, "radius"], [number, height, "height"]);
  }

  /** The convex hull of some points, with at most 128 vertices. A flat one is thickened to at least 1 mm. */
  static hull(vertices: Points): Shape {
    return Shape.#make("hull", [points, vertices, "vertices"]);
  }

  /**
   * Triangles, solid from both sides, for a static or kinematic body. A dynamic one needs {@link decompose}.
   *
   * `indices` has three for each triangle. Without it, every three vertices make one.
   */
  static mesh(vertices: Points, indices?: ArrayLike<number> | null): Shape {
    const given = checkList(vertices, "vertices");
    const length = typeof given[0] === "number" ? Math.floor(given.length / 3) : given.length;
    if ((indices ?? null) === null && length % 3 !== 0) refuse("the number of vertices", length, "a multiple of 3, since there are no indices");
    const corners = indices ?? Array.from({ length }, (_, i) => i);
    return Shape.#make("mesh", [points, vertices, "vertices"], [list(whole(0, length - 1), 3), corners, "indices"]);
  }

  /** Terrain from rows of `columns` heights, `cell` metres apart and centred on the origin. A row runs along +X, and rows follow along +Z. */
  static heightfield(heights: ArrayLike<number>, columns: number, cell: number): Shape {
    return Shape.#make("heightfield", [list(number), heights, "heights"], [count, columns, "columns"], [number, cell, "cell"]);
  }

  /** Several shapes fixed together. Where they overlap, their mass counts twice. */
  static compound(shapes: readonly Part[]): Shape {
    return Shape.#make("compound", [parts, shapes, "shapes"]);
  }

  /** This shape stretched along its own axes. Round shapes must stay round, and a compound takes only one factor. */
  scaled(scale: number | Vector): Shape {
    const factors = typeof scale === "number" ? { x: scale, y: scale, z: scale } : scale;
    return Shape.#make("scaled", [shape, this, "this"], [vector, factors, "scale"]);
  }

  /**
   * A compound of hulls that stands in for a mesh, for a concave dynamic body. Hollows up to `tolerance` metres deep
   * (0.05 by default) are filled in, and deeper ones too once there are `maxPieces` hulls (32).
   */
  decompose(limits: { tolerance?: number; maxPieces?: number } = {}): Shape {
    return Shape.#make("decompose", [shape, this, "this"], [decomposition, limits, "decompose"]);
  }

  /** This shape with a surface of its own, in place of its body's. It keeps it as a part of a compound. */
  withMaterial(material: Material): Shape {
    return this.withMaterials([material], [0]);
  }

  /** This mesh or compound with a material for each triangle or part. `places` gives their places in `palette`, in order. */
  withMaterials(palette: readonly Material[], places: ArrayLike<number>): Shape {
    return Shape.#make("with_materials", [shape, this, "this"], [materials, palette, "palette"], [list(whole(0, 255)), places, "places"]);
  }

  /** The surface, for drawing: nine numbers for each triangle, counter-clockwise from outside. Round shapes are approximated. */
  triangles(): Float32Array<ArrayBuffer> {
    return new Float32Array(call("shapes_triangles", encode(shape, this, "this")).rest());
  }

  /** Frees it without waiting for the garbage collector, which is never required. Bodies that have it are not affected. */
  dispose(): void {
    this.allocation.free();
  }
}
