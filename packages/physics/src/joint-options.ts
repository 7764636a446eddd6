// What can be said about a joint, and the order in which the module takes it.

import { bodyIn, type Body } from "./body.ts";
import type { Roster } from "./roster.ts";
import type { Pose, Reader, Vector, Writer } from "./values.ts";
import { checkOptions, choice, encode, flag, number, optional, options, pose, refuse, vector } from "./values.ts";

/** A damped spring. Its units are metres and newtons on a linear axis, and radians and newton-metres on an angular one. */
export interface Spring {
  /** The value at which it is relaxed. The default is 0. */
  target?: number;
  /** Force for each unit away from the target. */
  stiffness: number;
  /** Force for each unit of speed. The default is 0. */
  damping?: number;
}

/** Drives an axis towards a speed. At speed zero it is friction. */
export interface Motor {
  /** In m/s or rad/s. */
  speed: number;
  /** The most that it exerts, in N or N·m. */
  maxForce: number;
}

/** What a joint does about one way in which `b` can move relative to `a`. `null` takes a part away. */
export interface AxisOptions {
  /** The least and the greatest value, in metres or radians from how the bodies stood at first. Equal limits lock the axis. */
  limits?: readonly [number, number] | null;
  spring?: Spring | null;
  motor?: Motor | null;
}

/** The eight axes of a joint's frame, whose X is the joint's `axis`. `cone` is the angle between the two bodies' X axes. */
export type AxisName = "linearX" | "linearY" | "linearZ" | "angularX" | "angularY" | "angularZ" | "cone" | "distance";

interface CommonChanges {
  /** Whether the two bodies still collide with each other. The default is false. */
  collide?: boolean;
  /** It breaks when it bears more than this many newtons. The default is Infinity. */
  breakForce?: number;
  /** The same in newton-metres. */
  breakTorque?: number;
  /** Any axis by name, for joints that the types do not cover. */
  axes?: { [name in AxisName]?: AxisOptions };
}

interface SocketChanges {
  /** The most that it swings away from its axis, in radians. */
  cone?: number | null;
  /** The limits on turning about its axis, in radians. */
  twist?: readonly [number, number] | null;
}

/** A wheel's `limits` and `spring` are its suspension, and its `motor` spins it. */
interface WheelChanges extends AxisOptions {
  /** The angle about `up`, in radians. */
  steer?: number;
}

/** Changes to a joint. It takes only those that its type has. */
export type JointChanges = CommonChanges & SocketChanges & WheelChanges;

interface Ends extends CommonChanges {
  a: Body;
  b: Body;
  /** The joint's frame in `a`'s own frame and in `b`'s, in place of anchors and directions in the world. */
  localFrames?: readonly [Pose, Pose];
}

interface Anchored extends Ends {
  /** In the world, as the bodies now stand. The default is `b`'s position. */
  anchor?: Vector;
}

interface Directed extends Anchored {
  /** In the world. It is required unless there are `localFrames`. */
  axis?: Vector;
}

/**
 * A new joint.
 *
 * - `fixed` holds the bodies together as they stand.
 * - `ball` turns freely about its anchor, and `socket` within a `cone` and a `twist` about its axis.
 * - `hinge` turns about its axis, and `slider` slides along it.
 * - `distance` ties `anchorA` to `anchorB`, which default to the bodies' positions. Its limits and spring are in metres
 *   between them. With neither it is a rod, and with limits from 0 it is a rope.
 * - `wheel` spins `b` about its axis and lets it ride along `up`, which defaults to +Y.
 */
export type JointOptions =
  | ({ type: "fixed" | "ball" } & Anchored)
  | ({ type: "socket" } & Directed & SocketChanges)
  | ({ type: "hinge" | "slider" } & Directed & AxisOptions)
  | ({ type: "distance"; anchorA?: Vector; anchorB?: Vector } & Ends & AxisOptions)
  | ({ type: "wheel"; up?: Vector } & Directed & WheelChanges);

/** What a joint was made as. */
export type JointType = JointOptions["type"];

/** A joint as it is now. */
export interface JointSettings {
  collide: boolean;
  breakForce: number;
  breakTorque: number;
  axes: Record<AxisName, Required<AxisOptions>>;
  localFrames: [Required<Pose>, Required<Pose>];
}

/** @internal */
export const JOINT_TYPES = ["fixed", "ball", "socket", "hinge", "slider", "distance", "wheel"] as const;
const AXES = ["linearX", "linearY", "linearZ", "angularX", "angularY", "angularZ", "cone", "distance"] as const;
const PARTS = ["limits", "spring", "motor"] as const;
const COMMON = ["collide", "breakForce", "breakTorque", "axes"];

const pair = (write: Writer, need: string): Writer => (out, value, name) => {
  if (!Array.isArray(value) || value.length !== 2) refuse(name, value, need);
  value.forEach((item, i) => write(out, item, `${name}[${i}]`));
};

const WRITERS = {
  limits: pair(number, "[low, high]"),
  spring: options({ target: optional(number, 0), stiffness: number, damping: optional(number, 0) }, true),
  motor: options({ speed: number, maxForce: number }, true),
};
const cone: Writer = (out, value, name) => {
  if (typeof value !== "number" || !(value >= 0)) refuse(name, value, "an angle of 0 or more");
  out.push(-value, value);
};
const steer: Writer = (out, value, name) => out.push(...encode(number, value, name), value as number);

/** An option of one type of joint, as the part of an axis that it stands for. */
type Shorthand = [axis: AxisName, part: (typeof PARTS)[number], write?: Writer];
const mainAxis = (axis: AxisName) => Object.fromEntries(PARTS.map((part): [string, Shorthand] => [part, [axis, part]]));

const TYPES: Record<JointType, { placing: string[]; shorthands: Record<string, Shorthand> }> = {
  fixed: { placing: ["anchor"], shorthands: {} },
  ball: { placing: ["anchor"], shorthands: {} },
  socket: { placing: ["anchor", "axis"], shorthands: { cone: ["cone", "limits", cone], twist: ["angularX", "limits"] } },
  hinge: { placing: ["anchor", "axis"], shorthands: mainAxis("angularX") },
  slider: { placing: ["anchor", "axis"], shorthands: mainAxis("linearX") },
  distance: { placing: ["anchorA", "anchorB"], shorthands: mainAxis("distance") },
  wheel: { placing: ["anchor", "axis", "up"], shorthands: { ...mainAxis("linearY"), motor: ["angularX", "motor"], steer: ["angularY", "limits", steer] } },
};

/** @internal */
export function encodeNewJoint(roster: Roster, joint: JointOptions): number[] {
  if (typeof joint !== "object" || joint === null) refuse("a joint", joint, "an object");
  const out = encode(choice(JOINT_TYPES), joint.type, "type");
  const { placing, shorthands } = TYPES[joint.type];
  const given = checkOptions(joint, `a ${joint.type} joint`, ["type", "a", "b", ...placing, "localFrames", ...Object.keys(shorthands), ...COMMON]);
  const clash = given.localFrames !== undefined && placing.find((key) => given[key] !== undefined);
  if (clash) throw new TypeError(`a joint takes ${clash} or localFrames, but not both`);
  if (placing.includes("axis") && given.axis === undefined && given.localFrames === undefined) throw new TypeError(`a ${joint.type} joint needs an axis`);

  for (const key of ["a", "b"]) bodyIn(roster)(out, given[key], key);
  for (const key of ["anchorA", joint.type === "distance" ? "anchorB" : "anchor", "axis", "up"]) optional(vector)(out, given[key], key);
  optional(pair(pose, "two poses"))(out, given.localFrames, "localFrames");
  return writeChanges(out, joint.type, given);
}

/** @internal */
export function encodeJointChanges(type: JointType, changes: JointChanges): number[] {
  return writeChanges([], type, checkOptions(changes, `a ${type} joint`, [...Object.keys(TYPES[type].shorthands), ...COMMON]));
}

function writeChanges(out: number[], type: JointType, given: Record<string, unknown>): number[] {
  optional(flag)(out, given.collide, "collide");
  for (const key of ["breakForce", "breakTorque"]) optional(number)(out, given[key], key);

  // By axis and part: 0 leaves it, 1 and 0 take it away, and 1 and 1 are followed by its numbers.
  const changes = new Array<number[] | undefined>(AXES.length * PARTS.length).fill(undefined);
  const change = ([axis, part, write = WRITERS[part]]: Shorthand, value: unknown, name: string) => {
    if (value === undefined) return;
    const place = AXES.indexOf(axis) * PARTS.length + PARTS.indexOf(part);
    if (changes[place]) throw new TypeError(`${name} is given twice, once by its short name`);
    changes[place] = value === null && write !== steer ? [1, 0] : [1, 1, ...encode(write, value, name)];
  };
  for (const [key, shorthand] of Object.entries(TYPES[type].shorthands)) change(shorthand, given[key], key);
  for (const [axis, value] of Object.entries(given.axes === undefined ? {} : checkOptions(given.axes, "axes", AXES))) {
    const parts = value === undefined ? {} : checkOptions(value, `axes.${axis}`, PARTS);
    for (const part of PARTS) change([axis as AxisName, part], parts[part], `axes.${axis}.${part}`);
  }
  for (const numbers of changes) out.push(...(numbers ?? [0]));
  return out;
}

/** @internal */
export function readJointSettings(answer: Reader): JointSettings {
  const readAxis = (): Required<AxisOptions> => ({
    limits: answer.optional(() => [answer.number(), answer.number()] as const),
    spring: answer.optional(() => ({ target: answer.number(), stiffness: answer.number(), damping: answer.number() })),
    motor: answer.optional(() => ({ speed: answer.number(), maxForce: answer.number() })),
  });
  const readFrame = () => ({ position: answer.vector(), rotation: answer.quaternion() });
  return {
    collide: answer.flag(),
    breakForce: answer.number(),
    breakTorque: answer.number(),
    axes: Object.fromEntries(AXES.map((axis) => [axis, readAxis()])) as JointSettings["axes"],
    localFrames: [readFrame(), readFrame()],
  };
}
