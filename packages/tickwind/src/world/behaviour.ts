// Behaviours: a component together with the functions that run for each entity that has it.

import { Touch } from "../engine/built-in.ts";
import { finished, hooks } from "../engine/scripts.ts";
import { component, type ComponentOptions, neverAdded } from "./component.ts";
import { type Authority, type Predicted, toldEvents } from "./contexts.ts";
import type { FieldLike, RecordOf } from "./fields.ts";
import { mut } from "./query.ts";
import { ringing, timerNames } from "./timers.ts";
import { type AnyComponent, type Component, type ComponentValue, Entity, type Frozen, type ValueOf } from "./types.ts";

type Handler<State, More extends unknown[] = [], Game = Authority> = (game: Game, entity: Entity, state: State, ...more: More) => void;

/** A component with handlers. Each is given the entity, and the component's value to change. All but `predict` run on the server alone. */
export interface Behaviour<State extends ComponentValue> extends Component<State> {
  /** Once for each entity, in the first tick in which it has the behaviour. */
  onStart(handler: Handler<State>): this;
  onTick(handler: Handler<State>): this;
  /** Each tick, on the server and on the clients that predict the entity. The behaviour is then replicated. */
  predict(handler: Handler<State, [], Predicted>): this;
  /** When its body meets another, or something enters it if it is a sensor. */
  onTouch(handler: Handler<State, [other: Entity, touch: Frozen<Touch>]>): this;
  /** When they part. */
  onTouchEnd(handler: Handler<State, [other: Entity, touch: Frozen<Touch>]>): this;
  /** With each such value that the entity is given by `game.tell`. */
  onMessage<C extends AnyComponent>(message: C, handler: Handler<State, [message: Frozen<ValueOf<C>>]>): this;
  /** When a timer of this name, from `game.setTimer`, is due. */
  onTimer(name: string, handler: Handler<State>): this;
}

export interface BehaviourSystem {
  name: string;
  event: "start" | "predict" | "timer" | "other";
  run(game: Authority): void;
}

const SYSTEMS = new WeakMap<AnyComponent, BehaviourSystem[]>();

/** Those for `onStart` come first, so that no other handler meets an entity that has yet to start. */
export function systemsOf(given: AnyComponent): BehaviourSystem[] {
  const systems = SYSTEMS.get(given);
  if (!systems) throw new TypeError(`\`${given?.name}\` is no behaviour; make it with \`behaviour\``);
  neverAdded.delete(given.name);
  return [...systems.filter((it) => it.event === "start"), ...systems.filter((it) => it.event !== "start")];
}

/**
 * Declares a behaviour. Add it to the game with `.behaviour(Door)`, and attach it as any component: in code, or
 * by its name in a level.
 *
 * ```ts
 * const Door = behaviour("Door", { isOpen: false }).onTouch((game, entity, door) => { door.isOpen = true; });
 * ```
 */
export function behaviour<Fields extends Record<string, FieldLike> = Record<never, FieldLike>>(
  name: string,
  fields?: Fields,
  options?: ComponentOptions,
): Behaviour<RecordOf<Fields> & ComponentValue> {
  type AnyHandler = Handler<unknown, unknown[]>;
  const State = component(name, fields, options) as unknown as Component;
  const [systems, starters]: [BehaviourSystem[], AnyHandler[]] = [[], []];
  /** It is made only for a behaviour that has an `onStart`. */
  let Started: Component | undefined;

  function start(game: Authority, entity: Entity, state: unknown): void {
    if (!Started || game.has(entity, Started)) return;
    game.insert(entity, Started());
    starters.forEach((handler) => finished(handler(game, entity, state)));
  }

  /** `subjects` gives each entity that is due, and what else its handler gets. One that throws does not stop the rest. */
  const add = (label: string, event: BehaviourSystem["event"], handler: AnyHandler, subjects: (game: Authority) => Iterable<[Entity, ...unknown[]]>): unknown => {
    const run = (game: Authority): void => {
      for (const [entity, ...more] of subjects(game)) {
        const state = game.edit(entity, State);
        try {
          if (state && event !== "predict") start(game, entity, state);
          if (state) finished(handler(game, entity, state, ...more));
        } catch (thrown) {
          hooks.report(`${name}.${label}`, thrown);
        }
      }
    };
    systems.push({ name: `${name}.${label}`, event, run });
    return State;
  };
  const everyOne = (game: Authority): [Entity][] => game.query(Entity, mut(State)).rows().map(([entity]) => [entity]);
  const touches = (began: boolean) => (game: Authority) =>
    game.events(Touch).filter((touch) => touch.began === began).flatMap((touch): [Entity, Entity, unknown][] => {
      const [one, other] = touch.entities;
      return [[one, other, touch], [other, one, touch]];
    });

  SYSTEMS.set(State, systems);
  neverAdded.add(name);
  return Object.assign(State, {
    onStart(handler: AnyHandler) {
      if (starters.push(handler) > 1) return State;
      const marker = (Started = component(`${name}Started`, {}, { was: options?.was?.map((former) => `${former}Started`) }));
      return add("onStart", "start", () => {}, (game) => {
        for (const entity of game.query(marker).without(State).entities()) game.remove(entity, marker);
        return game.query(State).without(marker).entities().map((entity) => [entity]);
      });
    },
    onTick: (handler: AnyHandler) => add("onTick", "other", handler, everyOne),
    predict: (handler: AnyHandler) => add("predict", "predict", handler, everyOne),
    onTouch: (handler: AnyHandler) => add("onTouch", "other", handler, touches(true)),
    onTouchEnd: (handler: AnyHandler) => add("onTouchEnd", "other", handler, touches(false)),
    onMessage: (message: AnyComponent, handler: AnyHandler) => add("onMessage", "other", handler, () => toldEvents(message)),
    onTimer(timer: string, handler: AnyHandler) {
      timerNames.add(timer);
      return add("onTimer", "timer", handler, (game) => ringing(game, timer));
    },
  }) as unknown as Behaviour<RecordOf<Fields> & ComponentValue>;
}
