// What both kinds of page do: describing the game to the engine, and under `tickwind dev` following its edits.

import { site } from "../engine/browser.ts";
import { engineFunction } from "../engine/functions.ts";
import { hooks } from "../engine/scripts.ts";
import { describe, type Game } from "../game.ts";

export const page = (name: string): unknown => engineFunction("page", name)();

/** A script that throws in every frame is told of once. */
function reportOnce(): void {
  const [told, { report }] = [new Set<string>(), hooks];
  hooks.report = (name, thrown) => {
    if (told.size < told.add(`${name} ${String(thrown)}`).size) report(name, thrown);
  };
}

/** Leaves the game with the engine, ready to be run. `finish` adds what this kind of page needs. */
export async function prepare(game: Game, finish: (game: Game) => void, hasOwnCode: boolean): Promise<void> {
  const describeWhole = (whole: Game, source: string): void => {
    finish(whole);
    describe(whole, source);
    if (!site.hasSolo) page("leaveOutServer");
    if (site.dev) page("followEdits");
  };
  if (!site.dev) {
    reportOnce();
    return describeWhole(game, site.source);
  }
  const { followEdits } = await import("./edits.ts");
  await followEdits(describeWhole, () => page("offer"), hasOwnCode);
}

/** Says why the game is not running, where the loader says such things. */
export function showFailure(thrown: unknown): never {
  const status = document.getElementById("status");
  status?.setAttribute("role", "alert");
  Object.assign(status ?? {}, { textContent: `The game could not start.\n${thrown instanceof Error ? thrown.message : String(thrown)}`, hidden: false });
  throw thrown;
}
