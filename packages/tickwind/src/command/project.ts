// Where a game's files are.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

/** This package's own folder. */
export const PACKAGE = fileURLToPath(new URL("../..", import.meta.url));

export class Project {
  readonly root: string;
  readonly name: string;
  /** The file whose default export is the game. It and all that it imports are the game's rules. */
  readonly game: string;
  /** For what is built and not kept. It is in `node_modules`, so that bundles there find this package. */
  readonly work: string;
  /** Whether pages get the server's code too, so that they can play alone. */
  readonly hasSolo: boolean;

  constructor(folder = ".") {
    this.root = resolve(folder);
    const game = ["src/game.ts", "src/game.js"].map((path) => join(this.root, path)).find(existsSync);
    if (!game) throw new Error(`there is no src/game.ts in ${this.root}; run this in a game's folder, or make one with \`npm create tickwind\``);
    const manifest = JSON.parse(new TextDecoder().decode(readFileSync(join(this.root, "package.json")))) as { name?: string; tickwind?: Record<string, unknown> };
    const { solo = false, ...unknown } = manifest.tickwind ?? {};
    if (typeof solo !== "boolean" || Object.keys(unknown).length > 0) throw new Error('"tickwind" in package.json takes only "solo", which is true or false');
    [this.game, this.name, this.hasSolo] = [game, manifest.name ?? "game", solo];
    this.work = join(this.root, "node_modules/.tickwind");
  }

  get assets(): string {
    return join(this.root, "assets");
  }

  /** That which `tickwind mcp` looks in. */
  get devFolder(): string {
    return join(this.work, "dev");
  }
}
