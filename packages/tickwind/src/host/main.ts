// A game's server under Node. The host is the addon's, and has threads of its own for rooms and sockets. It lends
// whatever may run a script to a worker, and this thread starts those workers and stops any that is stuck.

import { url as debuggerUrl } from "node:inspector";
import { Worker } from "node:worker_threads";
import { engineFunction } from "../engine/functions.ts";

/** A bundle of a game's rules, and the hash of their source. */
export interface Rules {
  url: string;
  source: string;
}

export type ToWorker = { load: Rules } | { run: string[] } | "work";
export type FromWorker = "loaded" | { failed: string } | { fault: string } | { exit: number };

export interface Events {
  /** The rules have been loaded and found sound. Nothing more is done until this resolves. */
  loaded?(): Promise<unknown>;
  /** A script has thrown. */
  fault?(text: string): void;
}

/** A script that runs for this long will never return. It is within the time after which a room counts as stalled. */
const PATIENCE_MS = 4000;
const POLL_MS = 10;
/** How long workers have to end, after the server has. */
const EXIT_MS = 2000;

const wanted = engineFunction<() => number>("process", "wanted");

class Thread {
  readonly #pulse = new Int32Array(new SharedArrayBuffer(4));
  readonly worker = new Worker(new URL("worker.js", import.meta.url), { workerData: this.#pulse, resourceLimits: { stackSizeMb: 8 } });
  readonly ended = new Promise((resolve) => this.worker.once("exit", resolve));
  #seen = { beat: 0, polls: 0 };

  tell(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  load(rules: Rules): Promise<void> {
    this.tell({ load: rules });
    return new Promise((resolve, reject) => {
      this.worker.once("error", reject);
      this.worker.on("message", (message: FromWorker) => (message === "loaded" ? resolve() : "failed" in message && reject(new Error(message.failed))));
    });
  }

  /** It counts polls and not the clock, so that a machine that was asleep stops nothing. */
  stopIfStuck(): void {
    const beat = Atomics.load(this.#pulse, 0);
    this.#seen = { beat, polls: beat === this.#seen.beat ? this.#seen.polls + 1 : 0 };
    if (beat % 2 !== 0 && this.#seen.polls === PATIENCE_MS / POLL_MS && !debuggerUrl()) void this.worker.terminate();
  }
}

/** Does what the command line says, as any game does, and ends the process. Its workers start before `pending` has resolved. */
export async function host(pending: Rules | Promise<Rules>, words: string[], events: Events = {}): Promise<never> {
  const threads = new Set<Thread>();
  const start = (): Thread => {
    const thread = new Thread();
    thread.worker.on("message", (message: FromWorker) => typeof message === "object" && "fault" in message && events.fault?.(message.fault));
    thread.worker.on("error", (error) => console.error(error));
    void thread.ended.then(() => threads.delete(thread));
    threads.add(thread);
    return thread;
  };
  const [leader, first, rules] = [start(), start(), await pending];
  await Promise.all([leader.load(rules), first.load(rules)]);
  await events.loaded?.();
  // The addon handles these. Node's own handler, which is called too, would end the process at once.
  if (["serve", "bots"].includes(words[0])) for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
  first.tell("work");
  leader.tell({ run: ["tickwind", ...words] });

  let isStarting = false;
  setInterval(() => {
    threads.forEach((thread) => thread.stopIfStuck());
    if (isStarting || wanted() === 0) return;
    isStarting = true;
    const thread = start();
    void thread.load(rules).then(() => thread.tell("work")).finally(() => setTimeout(() => (isStarting = false), POLL_MS));
  }, POLL_MS);

  const code = await new Promise<number>((resolve) => {
    leader.worker.on("message", (message: FromWorker) => typeof message === "object" && "exit" in message && resolve(message.exit));
    void leader.ended.then(() => resolve(1));
  });
  // Node waits for its workers as it exits, and one that is held inside the addon cannot be stopped.
  setTimeout(() => process.kill(process.pid, "SIGKILL"), EXIT_MS);
  await Promise.all([...threads].map((thread) => thread.worker.terminate()));
  return process.exit(code);
}
