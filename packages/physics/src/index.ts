/**
 * Rigid-body physics with the same bits everywhere, rewind and hashes. Units are metres, kilograms, seconds and
 * radians, with +Y up.
 *
 * ```js
 * await init();
 * const world = new World();
 * world.addBody({ kind: "static", shape: Shape.box(20, 2, 20) });
 * const ball = world.addBody({ shape: Shape.sphere(0.5), position: { x: 0, y: 4, z: 0 } });
 * world.step();
 * console.log(ball.position);
 * ```
 *
 * @module
 */

export { Body } from "./body.ts";
export type { Axes, BodyChanges, BodyKind, BodyOptions, BodySettings, CombineRule } from "./body-options.ts";
export { Character, type CharacterBuild, type CharacterOptions } from "./character.ts";
export { init, memoryBytes, type EngineSource } from "./engine.ts";
export type { Impact, PhysicsEvent } from "./events.ts";
export { Joint } from "./joint.ts";
export type { AxisName, AxisOptions, JointChanges, JointOptions, JointSettings, JointType, Motor, Spring } from "./joint-options.ts";
export type { Hit, QueryOptions } from "./queries.ts";
export { Shape, type Material, type Part, type Points } from "./shape.ts";
export type { Pose, Quaternion, Vector } from "./values.ts";
export { POSE_STRIDE, World } from "./world.ts";
export type { WorldOptions } from "./world-options.ts";
