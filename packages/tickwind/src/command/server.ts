// One server of `tickwind dev`, as a child process.

import { type ChildProcess, fork } from "node:child_process";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import type { Rules } from "../host/main.ts";
import type { FromServer } from "../host/standby.ts";

/** How long a server has to save and stop before it is killed. */
const STOP_MS = 10_000;

/** It stops when its input closes, and so also when this process ends, however that happens. */
export class Server {
  readonly #child: ChildProcess;
  /** Its exit code, or `null` if it was killed. */
  readonly ended: Promise<number | null>;
  #isServing = false;

  /** Starts a process that waits for its rules. */
  constructor(flags: string[], env: Record<string, string>, onFault: (text: string) => void) {
    const words = ["serve", "--stop-with-stdin", ...flags];
    this.#child = fork(new URL("../host/standby.js", import.meta.url), words, { env: { ...process.env, ...env }, stdio: ["pipe", "pipe", "inherit", "ipc"], execArgv: [] });
    this.#child.on("message", (message: FromServer) => typeof message === "object" && "fault" in message && onFault(message.fault));
    this.#child.on("error", () => {});
    this.ended = new Promise((resolve) => this.#child.once("exit", resolve));
  }

  /** Has it load the rules. It touches nothing yet, so another server may still be running. */
  load({ url, source }: Rules): Promise<void> {
    this.#child.send({ url, source });
    return this.#orEnded(new Promise((resolve, reject) => {
      this.#child.on("message", (message: FromServer) => (message === "loaded" ? resolve() : "failed" in message && reject(new Error(message.failed))));
    }));
  }

  /** Gives its URL, once it is listening. */
  serve(): Promise<string> {
    this.#isServing = true;
    this.#child.send("serve");
    let url: string | undefined;
    return this.#orEnded(new Promise((resolve) => {
      createInterface(this.#child.stdout as Readable).on("line", (line) => (!url && /^https?:\/\//.test(line) ? resolve((url = line)) : console.log(line)));
    }));
  }

  #orEnded<T>(awaited: Promise<T>): Promise<T> {
    return Promise.race([awaited, this.ended.then((code) => Promise.reject(new Error(`the server did not start (exit code ${code})`)))]);
  }

  async stop(): Promise<void> {
    this.#child.stdin?.end();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), this.#isServing ? STOP_MS : 0);
    await this.ended;
    clearTimeout(timer);
  }
}
