// Saving and loading. Besides the module's own state, a save holds the world's options, its tick and its joints' types.

import { Body } from "./body.ts";
import { Character } from "./character.ts";
import { call, giveBytes, takeBytes } from "./engine.ts";
import { JOINT_TYPES } from "./joint-options.ts";
import { Joint } from "./joint.ts";
import { Roster } from "./roster.ts";
import { encode, refuse } from "./values.ts";
import { readWorldOptions, worldOptions, type WorldOptions } from "./world-options.ts";

/** @internal A world that has been read, before it has its public object. */
export class Loaded {
  readonly roster: Roster;
  readonly options: Readonly<Required<WorldOptions>>;

  constructor(bytes: Uint8Array | ArrayBuffer) {
    if (!(bytes instanceof Uint8Array || bytes instanceof ArrayBuffer)) refuse("bytes", bytes, "a Uint8Array or an ArrayBuffer from World.save");
    giveBytes(bytes instanceof Uint8Array ? bytes : new Uint8Array(bytes));
    const answer = call("saves_load", []);
    const roster = (this.roster = new Roster(answer.number()));
    const characters = new Set(answer.list(() => answer.number()));
    const joints = answer.list(() => [answer.number(), answer.number(), answer.number()]);
    this.options = readWorldOptions(answer);
    roster.tick = answer.number();
    const types = joints.map(() => JOINT_TYPES[answer.number()] ?? "fixed");

    const ids = roster.call("worlds_ids");
    for (const id of ids.list(() => ids.number())) roster.bodies.set(id, new (characters.has(id) ? Character : Body)(roster, id));
    joints.forEach(([id, a, b], i) => roster.joints.set(id, new Joint(roster, id, types[i], roster.bodies.get(a)!, roster.bodies.get(b)!)));
  }
}

/** @internal `joints` are all that exist, in id order. */
export function save(roster: Roster, options: WorldOptions, joints: Joint[]): Uint8Array<ArrayBuffer> {
  const own = [...encode(worldOptions, options, "a world"), roster.tick, ...joints.map((joint) => JOINT_TYPES.indexOf(joint.type))];
  roster.call("saves_save", [own.length, ...own]);
  return takeBytes();
}
