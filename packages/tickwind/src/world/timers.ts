// Timers. They are components, so they are saved and rewound with all else.

import { component, declared } from "./component.ts";
import type { Authority } from "./contexts.ts";
import { t } from "./fields.ts";
import { mut } from "./query.ts";
import { Entity } from "./types.ts";

const Timers = component("BehaviourTimers", { due: t.list(t.record({ name: "", tick: 0 })) });

/** That outlasts the game's own, which each build declares afresh. */
export const OWN_COMPONENTS = new Map(declared);

/** The names for which any behaviour has a handler. */
export const timerNames = new Set<string>();

export function setTimer(game: Authority, entity: Entity, name: string, seconds: number): void {
  if (!timerNames.has(name)) throw new Error(`no behaviour of the game has \`onTimer(${JSON.stringify(name)}, …)\``);
  if (!Number.isFinite(seconds)) throw new RangeError(`a timer cannot be set for ${seconds} seconds`);
  const others = game.get(entity, Timers)?.due.filter((timer) => timer.name !== name) ?? [];
  game.insert(entity, Timers({ due: [...others, { name, tick: game.tick() + Math.max(1, Math.round(seconds / game.dt())) }] }));
}

export function cancelTimer(game: Authority, entity: Entity, name: string): void {
  const timers = game.edit(entity, Timers);
  if (timers) timers.due = timers.due.filter((timer) => timer.name !== name);
}

/** The entities whose timer of this name is due. Each is asked again when its turn comes, since a handler may have cancelled it. */
export function* ringing(game: Authority, name: string): Generator<[Entity]> {
  const now = game.tick();
  const isDue = (timer: { name: string; tick: number }): boolean => timer.name === name && timer.tick <= now;
  for (const [entity, { due }] of game.query(Entity, Timers)) if (due.some(isDue) && game.get(entity, Timers)?.due.some(isDue)) yield [entity];
}

export function forgetRungTimers(game: Authority): void {
  const now = game.tick();
  for (const [entity, timers] of game.query(Entity, mut(Timers))) {
    timers.due = timers.due.filter((timer) => timer.tick > now);
    if (timers.due.length === 0) game.remove(entity, Timers);
  }
}
