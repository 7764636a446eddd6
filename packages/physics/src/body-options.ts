// What can be said about a body, and the order in which the module takes it.

import { MATERIAL_OPTIONS, shape, type Material, type Shape } from "./shape.ts";
import type { Pose, Reader, Vector, Writer } from "./values.ts";
import { POSE_OPTIONS, allOptional, bits, choice, flag, number, optional, options, vector } from "./values.ts";

/** What moves a body: nothing, its own velocity alone, or gravity, forces, contacts and joints. */
export type BodyKind = "static" | "kinematic" | "dynamic";

/** How two bodies' coefficients become one. Where their rules differ, the later in this list wins. */
export type CombineRule = "geometricMean" | "max" | "average" | "min" | "multiply";

/** Some of the world's axes. */
export interface Axes {
  x?: boolean;
  y?: boolean;
  z?: boolean;
}

/** How a body behaves. Those from `linearDamping` on are for dynamic bodies only. */
export interface BodySettings extends Material {
  /** The default is `"geometricMean"`. */
  frictionRule?: CombineRule;
  /** The default is `"max"`. */
  restitutionRule?: CombineRule;
  /** Whether it is solid only to what comes down on its own +Y side, as a platform that is jumped through. */
  oneWay?: boolean;
  /** A sensor reports what overlaps it, and collides with nothing. */
  sensor?: boolean;
  /** The layers that it is on, one to each of 32 bits. The default is 1. */
  layers?: number;
  /** The layers that it collides with; both bodies must agree. The default is all. */
  mask?: number;
  /** The rate at which velocity decays, in 1/s. The default is 0. */
  linearDamping?: number;
  /** The same for angular velocity. */
  angularDamping?: number;
  /** Multiplies gravity. The default is 1. */
  gravityScale?: number;
  /** The axes along which it cannot move, or `true` for all. */
  lockTranslation?: boolean | Axes;
  /** The axes about which it cannot turn, or `true` for all. */
  lockRotation?: boolean | Axes;
  /** Continuous collision detection against moving bodies. Against static ones every body has it. */
  ccd?: boolean;
  /** If false, it keeps all that it touches awake. The default is true. */
  canSleep?: boolean;
}

/** Anything about a body. The four that concern mass are for dynamic bodies only. */
export interface BodyChanges extends Pose, BodySettings {
  /** A mesh or a heightfield cannot be dynamic or a sensor. A new shape keeps a `mass` that was set, and spreads it afresh. */
  shape?: Shape;
  /** The default is `"dynamic"`. */
  kind?: BodyKind;
  /** Of the centre of mass, in m/s. */
  velocity?: Vector;
  /** About the world's axes, in rad/s. */
  angularVelocity?: Vector;
  /** In kg/m³. The default is 1000, that of water. Setting it drops the next three. */
  density?: number;
  /** In kg, in place of a density. */
  mass?: number;
  /** In the body's own frame, in place of the shape's. */
  centreOfMass?: Vector;
  /** About the body's own axes through the centre of mass, in kg·m², in place of the shape's. */
  inertia?: Vector;
}

/** A new body. */
export interface BodyOptions extends BodyChanges {
  shape: Shape;
}

/** @internal */
export const KINDS = ["static", "kinematic", "dynamic"] as const;
const RULES = ["geometricMean", "max", "average", "min", "multiply"] as const;

const eachAxis = options({ x: optional(flag, false), y: optional(flag, false), z: optional(flag, false) }, true);
const axes: Writer = (out, value, name) => eachAxis(out, typeof value === "boolean" ? { x: value, y: value, z: value } : value, name);

const BODY_OPTIONS = {
  kind: optional(choice(KINDS)),
  ...POSE_OPTIONS,
  ...allOptional({ velocity: vector, angularVelocity: vector }),
  ...MATERIAL_OPTIONS,
  ...allOptional({ frictionRule: choice(RULES), restitutionRule: choice(RULES), oneWay: flag, sensor: flag, layers: bits, mask: bits }),
  ...allOptional({ linearDamping: number, angularDamping: number, gravityScale: number, lockTranslation: axes, lockRotation: axes }),
  ...allOptional({ ccd: flag, canSleep: flag, density: number, mass: number, centreOfMass: vector, inertia: vector }),
};

/** @internal */
export const newBody = options({ shape, ...BODY_OPTIONS });

/** @internal */
export const bodyChanges = options({ shape: optional(shape), ...BODY_OPTIONS });

/** @internal */
export function readSettings(answer: Reader): Required<BodySettings> {
  const readAxes = () => Object.freeze({ x: answer.flag(), y: answer.flag(), z: answer.flag() });
  return {
    friction: answer.number(),
    restitution: answer.number(),
    rollingResistance: answer.number(),
    surfaceVelocity: Object.freeze(answer.vector()),
    frictionRule: RULES[answer.number()],
    restitutionRule: RULES[answer.number()],
    oneWay: answer.flag(),
    sensor: answer.flag(),
    layers: answer.number(),
    mask: answer.number(),
    linearDamping: answer.number(),
    angularDamping: answer.number(),
    gravityScale: answer.number(),
    lockTranslation: readAxes(),
    lockRotation: readAxes(),
    ccd: answer.flag(),
    canSleep: answer.flag(),
  };
}
