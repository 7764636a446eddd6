// The types that all of the API shares.

import type { Quat, QuatLike, Vec2, Vec2Like, Vec3, Vec3Like } from "../math/vectors.ts";

declare const entity: unique symbol;
declare const value: unique symbol;

/** A handle to an entity, equal on every machine. Once its entity is gone it finds nothing. */
export type Entity = number & { readonly [entity]: true };

/** In a query, it asks for each entity's handle. */
export const Entity = Object.freeze({ isEntity: true as const });

type Simple = number | bigint | string | boolean | undefined | Uint8Array | ((...given: never[]) => unknown);

/** A value that can only be read. */
export type Frozen<T> = T extends Simple ? T : { readonly [K in keyof T]: Frozen<T[K]> };

/** Any of a value's fields, at any depth. The rest keep their defaults. */
export type Draft<T> =
  T extends Uint8Array ? Uint8Array | string
  : T extends Simple ? T
  : T extends Quat ? QuatLike
  : T extends Vec3 ? Vec3Like
  : T extends Vec2 ? Vec2Like
  : T extends readonly unknown[] ? { readonly [K in keyof T]: Draft<T[K]> }
  : { readonly [K in keyof T]?: Draft<T[K]> };

/** What the values of every component have. Each knows its component, so it can be given to `spawn` as it is. */
export interface ComponentValue {
  readonly [value]: true;
  /** A copy, with these fields changed. */
  with<T>(this: T, fields: Draft<T>): T;
}

/** Something that an entity can hold, or that is sent as an input, a message, an event or an effect. Call it to make a value. */
export interface Component<T extends ComponentValue = ComponentValue> {
  (fields?: Draft<T>): T;
  readonly name: string;
}

/** Any component, whatever its values are. */
export type AnyComponent = (fields?: never) => ComponentValue;

/** The values of a component, as in `ValueOf<typeof Score>`. */
export type ValueOf<C> = C extends (fields?: never) => infer T ? T : never;
