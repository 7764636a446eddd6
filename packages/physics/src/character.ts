import { Body, bodyOf } from "./body.ts";
import type { Vector } from "./values.ts";
import { allOptional, bits, encode, fields, number, options, refuse, vector } from "./values.ts";

/** A character's size and abilities. */
export interface CharacterBuild {
  /** In metres. The default is 0.3. */
  radius: number;
  /** From feet to crown, at least twice the radius. The default is 1.8 m. */
  height: number;
  /** The highest ledge that it walks up. The default is 0.35 m. */
  stepHeight: number;
  /** The steepest slope that it walks up, in radians. The default is π/4. */
  maxClimb: number;
  /** It slides down slopes steeper than this, in radians. The default is π/4. */
  minSlide: number;
  /** The default is 80 kg. */
  mass: number;
  /** The most that it pushes or pulls with. The default, 4000 N, moves about 650 kg. */
  strength: number;
}

/** A new character, or changes to one. */
export interface CharacterOptions extends Partial<CharacterBuild> {
  /** Of its feet, in metres. */
  position?: Vector;
  /** As for any body. */
  layers?: number;
  /** As for any body. */
  mask?: number;
}

const BUILD = ["radius", "height", "stepHeight", "maxClimb", "minSlide", "mass", "strength"] as const;
const CHARACTER_OPTIONS = { ...Object.fromEntries(BUILD.map((key) => [key, number])), position: vector, layers: bits, mask: bits };

/** @internal */
export const characterOptions = options(allOptional(CHARACTER_OPTIONS));

const level = fields("x", "z");

/**
 * An upright capsule with its origin at its feet, made by `World.addCharacter`. Each step moves it: it collides and
 * slides, climbs stairs and slopes, falls, rides platforms, and pushes and is pushed by dynamic bodies.
 */
export class Character extends Body {
  /** The speed that it tries to walk at in every step, along X and Z, in m/s. */
  get walk(): { readonly x: number; readonly z: number } {
    const answer = this.call("characters_status").skip(7);
    return Object.freeze({ x: answer.number(), z: answer.number() });
  }

  set walk(value: { readonly x: number; readonly z: number }) {
    const input = encode(level, value, "walk");
    if ("y" in value && value.y !== 0 && value.y !== undefined) refuse("walk.y", value.y, "0; use jump() to go up");
    this.call("characters_walk", input);
  }

  /** Sets its upward speed, in m/s, whether or not it is {@link grounded}. */
  jump(speed: number): void {
    this.velocity = { ...this.velocity, y: encode(number, speed, "speed")[0] };
  }

  /** Whether it stands on something that it can walk on. */
  get grounded(): boolean {
    return this.call("characters_status").skip(9).flag();
  }

  /** The normal of that ground, or zero. */
  get groundNormal(): Vector {
    return Object.freeze(this.call("characters_status").skip(10).vector());
  }

  /** How fast it really moved in the last step, in m/s. */
  get actualVelocity(): Vector {
    return Object.freeze(this.call("characters_status").skip(13).vector());
  }

  /** What it stood on at the end of the last step. */
  get ground(): Body | null {
    const answer = this.call("characters_status").skip(16);
    return answer.optional(() => bodyOf(this.roster, answer.number()));
  }

  /** The first wall or ceiling that it ran into in the last step. */
  get obstacle(): { body: Body; normal: Vector } | null {
    const answer = this.call("characters_status").skip(16);
    answer.optional(() => answer.number());
    return answer.optional(() => ({ body: bodyOf(this.roster, answer.number()), normal: answer.vector() }));
  }

  /** Its size and abilities. {@link set} changes them. */
  get build(): Readonly<CharacterBuild> {
    const answer = this.call("characters_status");
    return Object.freeze(Object.fromEntries(BUILD.map((key) => [key, answer.number()])) as Record<keyof CharacterBuild, number>);
  }

  /** Changes what is given, such as `height` to crouch. Before it stands up, check for room with `World.overlap`. */
  override set(changes: CharacterOptions): void {
    this.call("characters_edit", encode(characterOptions, changes, "a character"));
  }
}
