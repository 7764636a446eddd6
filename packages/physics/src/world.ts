import { newBody, type BodyOptions } from "./body-options.ts";
import { Body, bodyIn, bodyOf } from "./body.ts";
import { Character, characterOptions, type CharacterOptions } from "./character.ts";
import { call } from "./engine.ts";
import { readEvents, readImpacts, type Impact, type PhysicsEvent } from "./events.ts";
import { encodeNewJoint, type JointOptions } from "./joint-options.ts";
import { Joint } from "./joint.ts";
import { Queries, type Hit, type QueryOptions } from "./queries.ts";
import { Roster } from "./roster.ts";
import { Loaded, save } from "./saves.ts";
import type { Shape } from "./shape.ts";
import type { Pose, Quaternion, Vector } from "./values.ts";
import { Reader, count, encode, list, number, refuse } from "./values.ts";
import { readWorldOptions, worldOptions, type WorldOptions } from "./world-options.ts";

/** The numbers that each body takes in {@link World.movedPoses}: its id, its position's three and its rotation's four. */
export const POSE_STRIDE = 8;

/**
 * Bodies, and the joints and contacts between them. The garbage collector frees a world once nothing refers to it or to
 * any of its bodies and joints.
 *
 * A call that throws has changed nothing.
 */
export class World {
  /** What it was made with, defaults included. */
  readonly options: Readonly<Required<WorldOptions>>;
  readonly #roster: Roster;
  readonly #queries: Queries;
  #poses = new Float64Array(0);
  #events: PhysicsEvent[] | undefined;
  #impacts: Impact[] | undefined;

  /** An empty world. */
  constructor(options: WorldOptions = {}) {
    if (options instanceof Loaded) {
      this.#roster = options.roster;
      this.options = options.options;
    } else {
      const input = encode(worldOptions, options, "a world");
      this.#roster = new Roster(call("worlds_create", input).number());
      this.options = readWorldOptions(new Reader(Float64Array.from(input), 0, input.length));
    }
    this.#queries = new Queries(this.#roster);
  }

  /** Reads what {@link save} wrote. The new world continues exactly as the old one would have. The bytes need not be trusted. */
  static load(bytes: Uint8Array | ArrayBuffer): World {
    return new World(new Loaded(bytes) as WorldOptions);
  }

  /** Adds a body, which is dynamic and at rest at the origin unless `options` say otherwise. */
  addBody(options: BodyOptions): Body {
    return this.#enrol(new Body(this.#roster, this.#roster.call("bodies_add", encode(newBody, options, "a body")).number()));
  }

  /** Adds a character. Set its `walk` to move it. */
  addCharacter(options: CharacterOptions = {}): Character {
    return this.#enrol(new Character(this.#roster, this.#roster.call("characters_add", encode(characterOptions, options, "a character")).number()));
  }

  #enrol<T extends Body>(body: T): T {
    this.#roster.bodies.set(body.id, body);
    this.#roster.noteAdded(body.id);
    return body;
  }

  /** Joins two bodies, and wakes them. */
  addJoint(options: JointOptions): Joint {
    const id = this.#roster.call("joints_add", encodeNewJoint(this.#roster, options)).number();
    const joint = new Joint(this.#roster, id, options.type, options.a, options.b);
    this.#roster.joints.set(id, joint);
    this.#roster.noteAdded(id);
    return joint;
  }

  /** Removes bodies and their joints, with one pass over the contacts for them all. */
  removeBodies(bodies: readonly Body[]): void {
    this.#roster.call("bodies_remove", encode(list(bodyIn(this.#roster)), bodies, "bodies"));
    for (const body of bodies) this.#roster.noteRemoved(body.id);
  }

  /** The body or character with this id, if there is one. */
  body(id: number): Body | undefined {
    return this.#roster.has(encode(number, id, "id")[0]) ? this.#roster.bodies.get(id) : undefined;
  }

  /** The joint with this id, if there is one. */
  joint(id: number): Joint | undefined {
    return this.#roster.has(encode(number, id, "id")[0]) ? this.#roster.joints.get(id) : undefined;
  }

  /** Every body and character, in id order. */
  bodies(): Body[] {
    const answer = this.#roster.call("worlds_ids");
    return answer.list(() => bodyOf(this.#roster, answer.number()));
  }

  /** Every joint, in id order. */
  joints(): Joint[] {
    const answer = this.#roster.call("worlds_ids");
    return answer.skip(answer.number()).list(() => this.#roster.joints.get(answer.number())!);
  }

  /** Advances the world by its `timeStep`. Steps are all of one length, so that they can be repeated exactly. */
  step(): void;
  step(seconds?: unknown): void {
    if (seconds !== undefined) throw new TypeError("step takes no argument: every step lasts the timeStep that the world was made with");
    const answer = this.#roster.call("worlds_step");
    for (const broken of answer.list(() => answer.number())) this.#roster.noteRemoved(broken);
    this.#events = this.#impacts = undefined;
    this.#roster.noteStep();
  }

  /** How many steps it has taken, less those that were rewound. */
  get tick(): number {
    return this.#roster.tick;
  }

  /**
   * The bodies that have been added or moved since this or {@link forEachMoved} was last called, whether by steps, by
   * edits or by a rewind. Each takes {@link POSE_STRIDE} numbers, in id order: `id, x, y, z, qx, qy, qz, qw`.
   *
   * The next call writes over the array.
   */
  movedPoses(): Float64Array {
    const poses = this.#roster.call("worlds_moved").rest();
    if (this.#poses.length < poses.length) this.#poses = new Float64Array(2 * poses.length);
    this.#poses.set(poses);
    return this.#poses.subarray(0, poses.length);
  }

  /** Calls `visit` for each of the {@link movedPoses}. It is given the same two objects every time, so copy what you keep. */
  forEachMoved(visit: (body: Body, position: Vector, rotation: Quaternion) => void): void {
    if (typeof visit !== "function") refuse("visit", visit, "a function");
    const poses = this.movedPoses();
    const [position, rotation, kept] = [{ x: 0, y: 0, z: 0 }, { x: 0, y: 0, z: 0, w: 1 }, this.#poses];
    // If `visit` asks for poses too, they must not land on these.
    this.#poses = new Float64Array(0);
    for (let at = 0; at < poses.length; at += POSE_STRIDE) {
      position.x = poses[at + 1];
      position.y = poses[at + 2];
      position.z = poses[at + 3];
      rotation.x = poses[at + 4];
      rotation.y = poses[at + 5];
      rotation.z = poses[at + 6];
      rotation.w = poses[at + 7];
      visit(bodyOf(this.#roster, poses[at]), position, rotation);
    }
    this.#poses = kept;
  }

  /** What began and ended in the last step and in the edits before it. Empty after a rewind. */
  get events(): readonly PhysicsEvent[] {
    return (this.#events ??= readEvents(this.#roster));
  }

  /** The hits of the last step, the fastest for each pair of bodies. Empty after a rewind. */
  get impacts(): readonly Impact[] {
    return (this.#impacts ??= readImpacts(this.#roster));
  }

  /** The first thing along a ray. `direction` may have any length. A ray that starts inside a solid hits it at distance 0. */
  castRay(origin: Vector, direction: Vector, options: QueryOptions = {}): Hit | null {
    return this.#queries.ray(false, origin, direction, options)[0] ?? null;
  }

  /** Everything along a ray, nearest first. */
  castRayAll(origin: Vector, direction: Vector, options: QueryOptions = {}): Hit[] {
    return this.#queries.ray(true, origin, direction, options);
  }

  /** The first thing that a solid shape meets when it is moved without turning. */
  castShape(shape: Shape, from: Pose, direction: Vector, options: QueryOptions = {}): Hit | null {
    return this.#queries.cast(false, shape, from, direction, options)[0] ?? null;
  }

  /** Everything that it meets, nearest first. */
  castShapeAll(shape: Shape, from: Pose, direction: Vector, options: QueryOptions = {}): Hit[] {
    return this.#queries.cast(true, shape, from, direction, options);
  }

  /** What a solid shape overlaps or comes within `maxDistance` of, deepest first. A compound or a mesh gives a hit for each part. */
  overlap(shape: Shape, at: Pose, options: QueryOptions = {}): Hit[] {
    return this.#queries.overlap(shape, at, options);
  }

  /** The closest point on any surface. Its distance is negative from inside a solid. */
  closestPoint(point: Vector, options: QueryOptions = {}): Hit | null {
    return this.#queries.closest(point, options)[0] ?? null;
  }

  /** Keeps the last `steps` steps for {@link rewind}, from this moment on. At 0, the default, nothing is recorded. */
  keepHistory(steps: number): void {
    this.#roster.call("worlds_keep_history", encode(count, steps, "steps"));
    this.#roster.noteDepth(steps);
  }

  /** How many steps can be rewound. */
  get historyLength(): number {
    return this.#roster.held;
  }

  /**
   * Goes back to the moment at which `tick` became `tick - steps`, undoing every step and edit since. `rewind(0)` undoes
   * only the edits since the last step. It costs what those steps changed.
   *
   * Bodies and joints that were removed come back as the same objects. Those that were added are gone for good, and adding
   * them again gives new objects with the same ids.
   */
  rewind(steps: number): void {
    this.#roster.call("worlds_rewind", encode(count, steps, "steps"));
    this.#roster.noteRewind(steps);
    this.#events = this.#impacts = undefined;
  }

  /** 16 hexadecimal digits that sum up every body, contact, joint and character. It costs what has changed since the last call. */
  hash(): string {
    const answer = this.#roster.call("worlds_hash");
    return [answer.number(), answer.number()].map((half) => half.toString(16).padStart(8, "0")).join("");
  }

  /** Everything but the history and `userData`, for {@link World.load}. */
  save(): Uint8Array<ArrayBuffer> {
    return save(this.#roster, this.options, this.joints());
  }

  /** Frees it without waiting for the garbage collector, which is worth doing only where many worlds come and go. */
  dispose(): void {
    this.#roster.dispose();
    this.#events = this.#impacts = undefined;
  }
}
