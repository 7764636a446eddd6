import type { Body } from "./body.ts";
import { Handle } from "./handle.ts";
import { encodeJointChanges, readJointSettings, type JointChanges, type JointSettings, type JointType } from "./joint-options.ts";
import type { Roster } from "./roster.ts";
import type { Vector } from "./values.ts";

/** A joint between two bodies, made by `World.addJoint`. It goes when it breaks, or when either body is removed. */
export class Joint extends Handle {
  /** What it was made as. */
  readonly type: JointType;
  /** The body in whose frame its axes are. */
  readonly a: Body;
  /** The other. */
  readonly b: Body;

  /** @internal */
  constructor(roster: Roster, id: number, type: JointType, a: Body, b: Body) {
    super(roster, id);
    this.type = type;
    this.a = a;
    this.b = b;
  }

  /** What it exerted on `b` at the end of the last step, in N. */
  get force(): Vector {
    return Object.freeze(this.call("joints_reaction").vector());
  }

  /** The same about the anchor, in N·m. */
  get torque(): Vector {
    return Object.freeze(this.call("joints_reaction").skip(3).vector());
  }

  /** A copy of its limits, springs, motors and frames. {@link set} changes them. */
  get settings(): Readonly<JointSettings> {
    return Object.freeze(readJointSettings(this.call("joints_options")));
  }

  /** Changes what is given, such as `motor` or `steer`, and wakes the bodies if that made a difference. */
  set(changes: JointChanges): void {
    this.call("joints_edit", encodeJointChanges(this.type, changes));
  }

  /** Removes it, and wakes its bodies. */
  remove(): void {
    this.call("joints_remove");
    this.roster.noteRemoved(this.id);
  }
}
