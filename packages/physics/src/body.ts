import { KINDS, bodyChanges, readSettings, type BodyChanges, type BodyKind, type BodySettings } from "./body-options.ts";
import { Handle } from "./handle.ts";
import type { Roster } from "./roster.ts";
import type { Pose, Quaternion, Vector, Writer } from "./values.ts";
import { encode, optional, pose, quaternion, refuse, vector } from "./values.ts";

/** In the module's order. */
const PUSHES = ["impulse", "angular impulse", "force", "torque"] as const;
const optionalVector = optional(vector);

/**
 * A rigid body, made by `World.addBody`.
 *
 * What it gives are frozen copies, so change a vector by assigning a whole one: `body.velocity = { x: 1, y: 0, z: 0 }`.
 */
export class Body extends Handle {
  /** Of the shape's origin, in metres. Setting it teleports the body, and wakes what it leaves and what it lands on. */
  get position(): Vector {
    return Object.freeze(this.call("bodies_motion").vector());
  }

  set position(value: Vector) {
    this.call("bodies_set_pose", [1, ...encode(vector, value, "position"), 0]);
  }

  /** Setting it teleports the body. */
  get rotation(): Quaternion {
    return Object.freeze(this.call("bodies_motion").skip(3).quaternion());
  }

  set rotation(value: Quaternion) {
    this.call("bodies_set_pose", [0, 1, ...encode(quaternion, value, "rotation")]);
  }

  /** Of the centre of mass, in m/s. A character's is what it has besides its walk: falling, sliding or being thrown. */
  get velocity(): Vector {
    return Object.freeze(this.call("bodies_motion").skip(7).vector());
  }

  set velocity(value: Vector) {
    this.call("bodies_set_velocity", [1, ...encode(vector, value, "velocity"), 0]);
  }

  /** About the world's axes, in rad/s. */
  get angularVelocity(): Vector {
    return Object.freeze(this.call("bodies_motion").skip(10).vector());
  }

  set angularVelocity(value: Vector) {
    this.call("bodies_set_velocity", [0, 1, ...encode(vector, value, "angularVelocity")]);
  }

  /** What moves it. */
  get kind(): BodyKind {
    return KINDS[this.call("bodies_status").number()];
  }

  /** Whether it has come to rest, and costs nothing until it is disturbed. Only dynamic bodies sleep. */
  get asleep(): boolean {
    return this.call("bodies_status").skip(1).flag();
  }

  /** In kg. Zero unless dynamic. */
  get mass(): number {
    return this.call("bodies_status").skip(2).number();
  }

  /** Its centre of mass, in the world. For a body that is not dynamic, its origin. */
  get worldCentreOfMass(): Vector {
    return Object.freeze(this.call("bodies_status").skip(3).vector());
  }

  /** A box around it, along the world's axes. */
  get bounds(): { min: Vector; max: Vector } {
    const answer = this.call("bodies_status").skip(6);
    return { min: answer.vector(), max: answer.vector() };
  }

  /** Its material, layers, damping and locks. {@link set} changes them. */
  get settings(): Readonly<Required<BodySettings>> {
    return Object.freeze(readSettings(this.call("bodies_options")));
  }

  /** Changes what is given and keeps the rest, with its joints and what it touches. It wakes the body. */
  set(changes: BodyChanges): void {
    this.call("bodies_edit", encode(bodyChanges, changes, "a body"));
  }

  /** Has a kinematic body reach `target` in the next step and stop there. Unlike a teleport, this carries and pushes what it touches. */
  moveTo(target: Pose): void {
    this.call("bodies_move_to", encode(pose, target, "target"));
  }

  /** Gives a dynamic body a blow, in N·s, at a point in the world or else at its centre of mass. */
  applyImpulse(impulse: Vector, point?: Vector): void {
    this.#push("impulse", impulse, point);
  }

  /** Gives a dynamic body a twist, in N·m·s, about the world's axes. */
  applyAngularImpulse(impulse: Vector): void {
    this.#push("angular impulse", impulse);
  }

  /** Pushes a dynamic body throughout the next step only, in N, at a point in the world or else at its centre of mass. */
  applyForce(force: Vector, point?: Vector): void {
    this.#push("force", force, point);
  }

  /** Turns a dynamic body throughout the next step only, in N·m, about the world's axes. */
  applyTorque(torque: Vector): void {
    this.#push("torque", torque);
  }

  #push(which: (typeof PUSHES)[number], push: Vector, point?: Vector): void {
    const input = [PUSHES.indexOf(which)];
    vector(input, push, which);
    optionalVector(input, point, "point");
    this.call("bodies_push", input);
  }

  /** Draws the point `grip`, in a dynamic body's own frame, towards `target`, as a hand or a mouse would. Call it before each step. */
  drag(grip: Vector, target: Vector): void {
    this.call("bodies_drag", [...encode(vector, grip, "grip"), ...encode(vector, target, "target")]);
  }

  /** The velocity of the point of the body that is now at `point` in the world, in m/s. */
  velocityAt(point: Vector): Vector {
    return this.call("bodies_velocity_at", encode(vector, point, "point")).vector();
  }

  /** The bodies that overlap this sensor, in id order. */
  bodiesInside(): Body[] {
    const answer = this.call("bodies_inside");
    return answer.list(() => bodyOf(this.roster, answer.number()));
  }

  /** Wakes it and all that it touches. */
  wake(): void {
    this.call("bodies_wake");
  }

  /** Removes it and its joints, and wakes what rested on it. For many at once, `World.removeBodies` is quicker. */
  remove(): void {
    this.roster.call("bodies_remove", [1, this.roster.idOf(this)]);
    this.roster.noteRemoved(this.id);
  }
}

/** @internal The object for an id that the module has given. A loaded world can report on a body that was removed before it was saved. */
export function bodyOf(roster: Roster, id: number): Body {
  return roster.bodies.get(id) ?? new Body(roster, id);
}

/** @internal Writes a body of this roster's world. */
export const bodyIn = (roster: Roster): Writer => (out, value, name) => {
  if (!(value instanceof Body)) refuse(name, value, "a Body");
  const id = roster.idOf(value);
  if (!roster.has(id)) throw new Error(`body ${id} has been removed`);
  out.push(id);
};
