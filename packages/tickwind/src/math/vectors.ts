// Vectors and rotations. A method gives a new value, and takes any object that has the same fields.

import { portable } from "./portable.ts";

export interface Vec2Like { readonly x: number; readonly y: number }
export interface Vec3Like extends Vec2Like { readonly z: number }
export interface QuatLike extends Vec3Like { readonly w: number }

export class Vec2 {
  declare x: number;
  declare y: number;

  constructor(x: number, y: number) {
    this.x = x;
    this.y = y;
  }

  plus(other: Vec2Like): Vec2 { return new Vec2(this.x + other.x, this.y + other.y); }
  minus(other: Vec2Like): Vec2 { return new Vec2(this.x - other.x, this.y - other.y); }
  times(factor: number): Vec2 { return new Vec2(this.x * factor, this.y * factor); }
  dot(other: Vec2Like): number { return this.x * other.x + this.y * other.y; }
  length(): number { return Math.sqrt(this.dot(this)); }
  distance(other: Vec2Like): number { return this.minus(other).length(); }
  /** Of length 1, or 0 if it has none. */
  unit(): Vec2 { return this.times(1 / (this.length() || 1)); }
  /** Shortened, if it is longer than this. */
  atMost(length: number): Vec2 { return this.times(Math.min(1, length / this.length() || 0)); }
}

export class Vec3 {
  declare x: number;
  declare y: number;
  declare z: number;

  constructor(x: number, y: number, z: number) {
    this.x = x;
    this.y = y;
    this.z = z;
  }

  plus(other: Vec3Like): Vec3 { return new Vec3(this.x + other.x, this.y + other.y, this.z + other.z); }
  minus(other: Vec3Like): Vec3 { return new Vec3(this.x - other.x, this.y - other.y, this.z - other.z); }
  times(factor: number): Vec3 { return new Vec3(this.x * factor, this.y * factor, this.z * factor); }
  dot(other: Vec3Like): number { return this.x * other.x + this.y * other.y + this.z * other.z; }
  cross({ x, y, z }: Vec3Like): Vec3 { return new Vec3(this.y * z - this.z * y, this.z * x - this.x * z, this.x * y - this.y * x); }
  length(): number { return Math.sqrt(this.dot(this)); }
  distance(other: Vec3Like): number { return this.minus(other).length(); }
  /** Of length 1, or 0 if it has none. */
  unit(): Vec3 { return this.times(1 / (this.length() || 1)); }
  /** Shortened, if it is longer than this. */
  atMost(length: number): Vec3 { return this.times(Math.min(1, length / this.length() || 0)); }
  /** Its X and Z, which is what `Walker.walk` takes. */
  onGround(): Vec2 { return new Vec2(this.x, this.z); }
}

export class Quat {
  declare x: number;
  declare y: number;
  declare z: number;
  declare w: number;

  /** With no arguments, it does not turn. */
  constructor(x = 0, y = 0, z = 0, w = 1) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
  }

  /** A turn of this many radians about an axis, anticlockwise as seen from its tip. */
  static about(axis: Vec3Like, angle: number): Quat {
    const { x, y, z } = vec3(axis.x, axis.y, axis.z).unit().times(portable.sin(angle / 2));
    return new Quat(x, y, z, portable.cos(angle / 2));
  }

  /** A turn about the vertical. Things face -Z until they are turned. */
  static yaw(angle: number): Quat { return Quat.about(vec3(0, 1, 0), angle); }

  /** The turn that does `first`, and then this. */
  times(first: QuatLike): Quat {
    const [own, other] = [vec3(this.x, this.y, this.z), vec3(first.x, first.y, first.z)];
    const { x, y, z } = other.times(this.w).plus(own.times(first.w)).plus(own.cross(other));
    return new Quat(x, y, z, this.w * first.w - own.dot(other));
  }

  inverse(): Quat { return new Quat(-this.x, -this.y, -this.z, this.w); }

  rotate(vector: Vec3Like): Vec3 {
    const axis = vec3(this.x, this.y, this.z);
    const twice = axis.cross(vector).times(2);
    return twice.times(this.w).plus(axis.cross(twice)).plus(vector);
  }
}

export function vec2(x = 0, y = 0): Vec2 {
  return new Vec2(x, y);
}

export function vec3(x = 0, y = 0, z = 0): Vec3 {
  return new Vec3(x, y, z);
}
