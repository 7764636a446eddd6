// What a step reports.

import { bodyOf, type Body } from "./body.ts";
import type { Joint } from "./joint.ts";
import type { Roster } from "./roster.ts";
import type { Vector } from "./values.ts";

interface Pair {
  /** A dynamic body; if both are, the one with the lower id. */
  a: Body;
  b: Body;
}

interface Meeting extends Pair {
  /** On `a`'s surface, at the end of the step. */
  point: Vector;
  /** Towards `a`. */
  normal: Vector;
  /** Along the normal, in N·s. */
  impulse: number;
}

/** Something that began or ended. A body that has been removed ends its contacts and leaves its sensors, so check `exists`. */
export type PhysicsEvent =
  | ({ type: "contactBegan" } & Meeting)
  | ({ type: "contactEnded" } & Pair)
  | { type: "sensorEntered" | "sensorLeft"; sensor: Body; body: Body }
  | { type: "jointBroke"; joint: Joint; a: Body; b: Body };

/** One body has hit another at over 0.2 m/s, even if they already touched elsewhere. */
export interface Impact extends Meeting {
  /** How fast the surfaces were closing, in m/s. */
  speed: number;
}

const TYPES = ["contactBegan", "contactEnded", "sensorEntered", "sensorLeft", "jointBroke"] as const;

/** @internal */
export function readEvents(roster: Roster): PhysicsEvent[] {
  const answer = roster.call("worlds_events");
  return answer.list((): PhysicsEvent => {
    const [type, a, b] = [TYPES[answer.number()], bodyOf(roster, answer.number()), bodyOf(roster, answer.number())];
    switch (type) {
      case "contactBegan":
        return { type, a, b, point: answer.vector(), normal: answer.vector(), impulse: answer.number() };
      case "contactEnded":
        return { type, a, b };
      case "jointBroke":
        return { type, joint: roster.joints.get(answer.number())!, a, b };
      default:
        return { type, sensor: a, body: b };
    }
  });
}

/** @internal */
export function readImpacts(roster: Roster): Impact[] {
  const answer = roster.call("worlds_impacts");
  const body = () => bodyOf(roster, answer.number());
  return answer.list(() => ({ a: body(), b: body(), point: answer.vector(), normal: answer.vector(), speed: answer.number(), impulse: answer.number() }));
}
