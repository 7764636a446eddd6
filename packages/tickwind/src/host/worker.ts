// A thread that runs a game's scripts. It spends its life inside the addon, so its event loop never turns.

import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { format } from "node:util";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { engineFunction } from "../engine/functions.ts";
import { hooks } from "../engine/scripts.ts";
import { describe, type Game } from "../game.ts";
import "../index.ts";
import type { FromWorker, Rules, ToWorker } from "./main.ts";

/** The same error is logged no more often than this. */
const REPEAT_MS = 10_000;
const REMEMBERED_FAULTS = 1000;

const port = parentPort as MessagePort;
const tell = (message: FromWorker): void => port.postMessage(message);
const [run, work, print, fault] = ["run", "work", "print", "fault"].map((name) => engineFunction("process", name));
const packageFolder = fileURLToPath(new URL("..", import.meta.url));

/** Its text, and the places in the game's files through which it was thrown. */
function traceOf(thrown: unknown): string {
  const frames = ((thrown as Error | undefined)?.stack ?? "").matchAll(/^\s+at (?:.* \()?(.+):(\d+):(\d+)\)?$/gm);
  const places = [...frames].map(([, file, line, column]) => [file.startsWith("file:") ? fileURLToPath(file) : file, line, column]);
  const own = places.filter(([file]) => !file.startsWith(packageFolder) && !file.startsWith("node:"));
  return [String(thrown), ...own.map(([file, ...place]) => `    at ${[relative(process.cwd(), file), ...place].join(":")}`)].join("\n");
}

function reportFaults(): void {
  const toldAt = new Map<string, number>();
  hooks.report = (name, thrown) => {
    const key = `${name} ${String(thrown)}`;
    if (performance.now() < (toldAt.get(key) ?? -Infinity) + REPEAT_MS) return;
    if (toldAt.size >= REMEMBERED_FAULTS) toldAt.clear();
    toldAt.set(key, performance.now());
    const text = `\`${name}\` has thrown ${traceOf(thrown)}`;
    fault(text);
    tell({ fault: text });
  };
}

async function load({ url, source }: Rules): Promise<void> {
  try {
    describe(((await import(url)) as { default: Game }).default, source);
    tell("loaded");
  } catch (thrown) {
    tell({ failed: traceOf(thrown) });
  }
}

process.setSourceMapsEnabled(true);
hooks.pulse = workerData as Int32Array;
reportFaults();

port.on("message", (message: ToWorker) => {
  if (typeof message === "object" && "load" in message) return void load(message.load);
  // A worker's own console would wait for its event loop.
  for (const level of ["debug", "error", "info", "log", "warn"] as const) console[level] = (...values: unknown[]) => void print(format(...values));
  if (message !== "work") return tell({ exit: run(message.run) as number });
  while (work());
});
