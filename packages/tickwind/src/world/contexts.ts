// What a game's functions are given. The engine knows what kind of function is running, and refuses
// what that may not do; the types say the same ahead of time.

import type { AuthorityCalls, FrameCalls, ObserverCalls, PlayerId, PredictedCalls } from "../engine/built-in.ts";
import { call, io, next, push } from "../engine/cells.ts";
import { addMethods, type Method, numberOf } from "../engine/functions.ts";
import { tick } from "../engine/scripts.ts";
import { beginWith, pushValue, slotOf } from "./component.ts";
import { fetch, inStep, isAnyLent, lendNext, loansOf, readOnly, refuseIfInColumns } from "./loans.ts";
import { Query, type ReadTerm, type Term } from "./query.ts";
import { cancelTimer, setTimer } from "./timers.ts";
import type { AnyComponent, ComponentValue, Entity, Frozen, ValueOf } from "./types.ts";

type Value = Frozen<ComponentValue>;

/** A world that can be read and not written, as bots see it. */
export interface Observer extends ObserverCalls {
  /** The tick that is running; between ticks, the one that will run next. */
  tick(): number;
  /** A component of an entity, if the entity is alive, known to this machine and has one. */
  get<C extends AnyComponent>(entity: Entity, component: C): Frozen<ValueOf<C>> | undefined;
  has(entity: Entity, component: AnyComponent): boolean;
  /** The entities that have all of these. `Entity` among them gives the handle. */
  query<const Terms extends readonly ReadTerm[]>(...terms: Terms): Query<Terms>;
}

/** A tick as both the server and its clients run it. It writes only what this machine simulates. */
export interface Predicted extends Observer, PredictedCalls {
  query<const Terms extends readonly Term[]>(...terms: Terms): Query<Terms>;
  /** A component to change, if the entity has one and is simulated here. */
  edit<C extends AnyComponent>(entity: Entity, component: C): ValueOf<C> | undefined;
  /** Gives an entity these, in place of any of the same components. */
  insert(entity: Entity, ...values: Value[]): void;
  remove(entity: Entity, component: AnyComponent): void;
  /** Makes an entity that a player owns, which appears on their client at once. It gives nothing on other clients. */
  spawnFor(player: PlayerId, ...values: Value[]): Entity | undefined;
  /** Sends an event to this world's systems, each of which sees it once. */
  sendEvent(event: Value): void;
  /** The same for one that an entity's behaviours are to get, in `onMessage`. */
  tell(entity: Entity, message: Value): void;
  /** The events sent since this system last began: the game's own, or `Touch`, `Impact`, `Broke`, `Shattered` or `Animated`. */
  events<C extends AnyComponent>(event: C): Frozen<ValueOf<C>>[];
  /** Tells frames of something that `source` did. They hear of it once, however often the tick is replayed. */
  effect(source: Entity, effect: Value): void;
}

export type To = "All" | PlayerId | readonly PlayerId[] | { allBut: PlayerId };

/** A tick as only the server runs it. */
export interface Authority extends Predicted, AuthorityCalls {
  spawn(...values: Value[]): Entity;
  /** The world's one value of a component, to read or to change. It starts as the default, and stays on the server. */
  resource<C extends AnyComponent>(component: C): ValueOf<C>;
  /** Sends a message, which each of those players' frames gets once, in order. */
  send(to: To, message: Value): void;
  /** The same for what is worthless late. It passes over a player who is behind. */
  sendFleeting(to: To, message: Value): void;
  /** Has an entity's behaviours get `onTimer` for this name after some seconds, in place of any such timer that it has. */
  setTimer(entity: Entity, name: string, seconds: number): void;
  cancelTimer(entity: Entity, name: string): void;
}

/** One player's picture of the world. What the player does goes through the input, and through messages. */
export interface Frame extends Omit<Observer, "dt">, FrameCalls {
  /** Sends a message to the game's `onMessage` function on the server. */
  send(message: Value): void;
  /** Those that the server has sent since the last frame. */
  messages<C extends AnyComponent>(message: C): Frozen<ValueOf<C>>[];
  /** The effects raised since the last frame, each with its source. */
  effects<C extends AnyComponent>(effect: C): [Entity, Frozen<ValueOf<C>>][];
  /** Earlier effects that have turned out never to have happened. */
  cancelledEffects<C extends AnyComponent>(effect: C): [Entity, Frozen<ValueOf<C>>][];
  /** What this screen remembers under a name, from frame to frame and through edits. */
  state<T extends object>(name: string, initial: () => T): T;
}

const raw = (name: string): number => numberOf("raw", name);
const [HAS, SPAWN, INSERT, REMOVE, EVENTS, SEND_EVENT, EFFECT] = ["has", "spawn", "insert", "remove", "events", "sendEvent", "effect"].map(raw);

function callWith(number: number, cells: number[], values: Value[]): void {
  io.at = 0;
  cells.forEach(push);
  (values as ComponentValue[]).forEach(pushValue);
  call(number);
}

/** Reads an answer that is any number of an entity and a value. */
function pairs(number: number, component: AnyComponent, ...more: number[]): [Entity, never][] {
  const [slot, found] = [slotOf(component), [] as [Entity, never][]];
  beginWith(slot);
  more.forEach(push);
  call(number);
  while (io.at < io.end) found.push([next() as Entity, readOnly(slot.codec.read()) as never]);
  return found;
}

/** The events that were told to an entity, each with that. */
export function toldEvents<C extends AnyComponent>(event: C): [Entity, Frozen<ValueOf<C>>][] {
  return pairs(EVENTS, event).filter(([to]) => to !== 0);
}

function send(isFleeting: boolean, to: To, message: Value): void {
  const isForAll = to === "All" || (typeof to === "object" && "allBut" in to);
  const seats = to === "All" ? [] : typeof to === "object" && "allBut" in to ? [to.allBut] : [to].flat();
  callWith(raw("sendToPlayers"), [Number(isFleeting), Number(isForAll), seats.length, ...seats], [message]);
}

const reader = {
  tick,
  get(entity: Entity, component: AnyComponent): unknown {
    const slot = slotOf(component);
    return loansOf(slot)?.get(entity)?.value ?? (fetch(slot, entity) ? readOnly(slot.codec.read()) : undefined);
  },
  has(entity: Entity, component: AnyComponent): boolean {
    callWith(HAS, [slotOf(component).number, entity], []);
    return next() !== 0;
  },
  query: (...terms: Term[]) => new Query(terms),
};

/** Every system is given this. */
export const game = {
  ...reader,
  edit(entity: Entity, component: AnyComponent): unknown {
    const slot = slotOf(component);
    refuseIfInColumns(slot);
    const lent = loansOf(slot)?.get(entity)?.value;
    if (lent || !simulates(entity) || !fetch(slot, entity)) return lent;
    return lendNext(slot, entity, io.cells.slice(0, io.end));
  },
  insert(entity: Entity, ...values: Value[]): void {
    (values as ComponentValue[]).map(slotOf).forEach(refuseIfInColumns);
    inStep([entity], () => callWith(INSERT, [entity], values));
  },
  remove: (entity: Entity, component: AnyComponent) => inStep([entity], () => callWith(REMOVE, [slotOf(component).number, entity], [])),
  spawn: (...values: Value[]) => game.spawnFor(-1, ...values),
  spawnFor(player: PlayerId, ...values: Value[]): number | undefined {
    callWith(SPAWN, [player], values);
    return io.end > 0 ? next() : undefined;
  },
  resource(component: AnyComponent): unknown {
    const holder = game.resources();
    if (!game.has(holder, component)) game.insert(holder, component());
    return game.edit(holder, component);
  },
  sendEvent: (event: Value) => callWith(SEND_EVENT, [0], [event]),
  tell: (entity: Entity, message: Value) => callWith(SEND_EVENT, [entity], [message]),
  events: (event: AnyComponent) => pairs(EVENTS, event).map(([, value]) => value),
  effect: (source: Entity, effect: Value) => callWith(EFFECT, [source], [effect]),
  send: (to: To, message: Value) => send(false, to, message),
  sendFleeting: (to: To, message: Value) => send(true, to, message),
  setTimer: (entity: Entity, name: string, seconds: number) => setTimer(game, entity, name, seconds),
  cancelTimer: (entity: Entity, name: string) => cancelTimer(game, entity, name),
} as unknown as Authority;

const states = new Map<string, object>();

/** Every frame's function is given this. */
export const frame = {
  ...reader,
  send: (message: Value) => callWith(raw("sendToServer"), [], [message]),
  messages: (message: AnyComponent) => pairs(raw("messages"), message).map(([, value]) => value),
  effects: (effect: AnyComponent) => pairs(raw("effects"), effect, 0),
  cancelledEffects: (effect: AnyComponent) => pairs(raw("effects"), effect, 1),
  state(name: string, initial: () => object): object {
    const key = `${frame.screen()} ${name}`;
    if (!states.has(key)) states.set(key, initial());
    return states.get(key) as object;
  },
} as unknown as Frame;

/** These may read or change any entity. The others touch only those that they are given, or none that can be lent. */
const REACH_ALL = ["settleBodies", "explode", "glue", "getInNearest"];
const TOUCH_NONE = ["simulates", "despawn", "despawned", "resources"];

function inStepWithLoans(method: Method, name: string): Method {
  if (TOUCH_NONE.includes(name)) return method;
  const reachesAll = REACH_ALL.includes(name);
  return (...given) => inStep(reachesAll ? undefined : given.filter((it) => typeof it === "number"), () => method(...given));
}

/** These find entities by the values of the components beside them. */
const LOOK_UPS: Record<string, string[]> = { children: ["Parent"], tagged: ["Tag"] };

addMethods(frame, "Observer");
addMethods(game, "Observer", (method, name) => (LOOK_UPS[name] ? (...given) => inStep(isAnyLent(LOOK_UPS[name]) ? undefined : [], () => method(...given)) : method));
addMethods(game, "Predicted", inStepWithLoans);
addMethods(game, "Authority", inStepWithLoans);
addMethods(frame, "Frame");
const { simulates } = game;
