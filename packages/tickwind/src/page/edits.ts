// Under `tickwind dev`: takes each new build of the rules into the running page, and shows what scripts throw.

import { site } from "../engine/browser.ts";
import { hooks } from "../engine/scripts.ts";
import type { Game } from "../game.ts";
import * as api from "../index.ts";
import { declared, slotOf } from "../world/component.ts";
import { OWN_COMPONENTS } from "../world/timers.ts";
import { clearFaults, showFault, traceOf } from "./faults.ts";

/** What `dev.json` says, of all that matters here. */
interface State {
  /** It changes with each server. */
  started: string;
  /** The script of the server's rules, and the hash of their source. */
  rules: string;
  source: string;
  /** The same hash for the rules that the page's own script was last bundled with. */
  pageSource: string;
  faults: string[];
}

function declarations(): string {
  return [...declared.values()].map((component) => slotOf(component).declaration).sort().join();
}

/** Resolves once the server's present rules have been described. `offer` is called after each later description. */
export function followEdits(describe: (game: Game, source: string) => void, offer: () => void, hasOwnCode: boolean): Promise<void> {
  // The rules' script finds the package here, so that the page has only one copy of it.
  Object.assign(globalThis, { tickwindApi: api });
  const told = new Set<string>();
  hooks.report = (name, thrown) => {
    if (told.size === told.add(`${name} ${String(thrown)}`).size) return;
    console.error(`\`${name}\` has thrown`, thrown);
    void traceOf(thrown).then((trace) => showFault(`\`${name}\` has thrown ${trace}`));
  };
  // The page's own code holds components as they were when it was bundled.
  const bundled = hasOwnCode ? new Map([...declared].map(([name, component]) => [name, slotOf(component).declaration])) : undefined;
  const isStale = (): boolean => [...(bundled ?? [])].some(([name, old]) => declared.has(name) && !declarations().includes(old as string));
  let [started, loading] = ["", Promise.resolve()];

  return new Promise((resolve, reject) => {
    const load = async (state: State, isFirst: boolean): Promise<void> => {
      declared.clear();
      OWN_COMPONENTS.forEach((component, name) => declared.set(name, component));
      const built = (await import(/* @vite-ignore */ new URL(`${state.rules}?${state.started}`, document.baseURI).href)) as { default: Game };
      describe(built.default, state.source);
      told.clear();
      clearFaults();
      if (isFirst) resolve();
      else offer();
    };
    addEventListener("tickwind-dev", (event) => {
      const state = (event as CustomEvent<State>).detail;
      if (state.rules && state.started !== started) {
        const isFirst = started === "";
        started = state.started;
        loading = loading.then(() => load(state, isFirst)).catch((thrown: unknown) => (isFirst ? reject(thrown) : hooks.report("the new build", thrown)));
      }
      void loading.then(() => {
        if (state.started === started) state.faults.forEach(showFault);
        if (state.pageSource === state.source && state.source !== site.source && isStale()) location.reload();
      });
    });
  });
}
