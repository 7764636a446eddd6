// All that a game's rules and its tests use. A page of the game's own also uses `tickwind/page` or `tickwind/three`.

export * from "./engine/built-in.ts";
export { Game } from "./game.ts";
export { Lab } from "./lab.ts";
export { Quat, type QuatLike, Vec2, vec2, type Vec2Like, Vec3, vec3, type Vec3Like } from "./math/vectors.ts";
export { forRules } from "./rules.ts";
export { type Behaviour, behaviour } from "./world/behaviour.ts";
export { component, type ComponentOptions } from "./world/component.ts";
export type { Authority, Frame, Observer, Predicted, To } from "./world/contexts.ts";
export { type Field, t } from "./world/fields.ts";
export { type Mut, mut, type Query, type Rows } from "./world/query.ts";
export { type Component, type ComponentValue, type Draft, Entity, type Frozen, type ValueOf } from "./world/types.ts";
