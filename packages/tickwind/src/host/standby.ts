// The process of one server of `tickwind dev`. It is started ahead of the edit whose rules it is to run, and
// takes over only once it has loaded them.

import { once } from "node:events";
import { host, type Rules } from "./main.ts";

export type FromServer = "loaded" | { failed: string } | { fault: string };

const tell = (message: FromServer): void => void (process.connected && process.send?.(message));
const leave = (): never => process.exit(0);
process.once("disconnect", leave);

async function loaded(): Promise<void> {
  tell("loaded");
  await once(process, "message");
  // From here on it stops with its input, and so has time to save.
  process.off("disconnect", leave);
}

const rules = once(process, "message").then(([first]) => first as Rules);
await host(rules, process.argv.slice(2), { loaded, fault: (fault) => tell({ fault }) }).catch((thrown: Error) => tell({ failed: thrown.message }));
