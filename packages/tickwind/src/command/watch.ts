// Noticing that files have changed. They are looked at and not subscribed to, which works alike on every
// system, and for an editor that saves by renaming.

import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";

function stampOf(path: string): string {
  const facts = statSync(path, { throwIfNoEntry: false });
  if (!facts?.isDirectory()) return `${facts?.mtimeMs} ${facts?.size}`;
  return readdirSync(path).filter((name) => !name.startsWith(".")).map((name) => `${name} ${stampOf(join(path, name))}`).join();
}

/** Files and folders, as they last were. */
export class Watched {
  readonly #stamps = new Map<string, string>();

  /** Adds those that are new to it, but for libraries' files. One that was written after `since` counts as changed. */
  add(paths: Iterable<string>, since = Infinity): this {
    for (const path of [...paths].map((it) => it.split("?")[0]).filter((it) => !this.#stamps.has(it) && !it.includes("/node_modules/"))) {
      this.#stamps.set(path, (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) > since ? "" : stampOf(path));
    }
    return this;
  }

  /** Whether any has changed since the last call. */
  takeChange(): boolean {
    let hasChanged = false;
    for (const [path, old] of this.#stamps) {
      this.#stamps.set(path, stampOf(path));
      hasChanged ||= this.#stamps.get(path) !== old;
    }
    return hasChanged;
  }
}
