// `tickwind dev`: serves a game, and has each saved file take effect in the running match.
//
// New rules go to a server that was started ahead of time. The old one hands it each room, as it would to a
// Rust game's next build, and each page takes the new rules while it is between the two.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { engineFunction } from "../engine/functions.ts";
import { bundleEdit, bundlePage, bundleServer, type ServerBundle } from "./bundle.ts";
import { failureOf } from "./failure.ts";
import type { Project } from "./project.ts";
import { Server } from "./server.ts";
import { copyAssets, writePage, writeWhole } from "./site.ts";
import { Watched } from "./watch.ts";

/** How often files are looked at, and how long they must then be left alone. */
const POLL_MS = 20;
/** After an edit, what is only for later waits this long, so that pages have the machine while they rejoin. */
const SETTLE_MS = 700;
/** The flags of `serve` whose files it writes. Any other file that a flag names is watched. */
const OUTPUT_FLAGS = ["--record", "--save"];
const MOST_FAULTS = 20;

/** What pages and tools are told, in `dev.json`. `page/edits.ts` and the loader say what each is for. */
const FIRST_STATE = { client: "0", started: "", rules: "", source: "", pageSource: "", note: "", building: true, tools: "", faults: [] as string[] };

class Session {
  readonly site: string;
  /** The files of the rules and the assets, which a server has. */
  readonly served: Watched;
  /** Those of the page's own. */
  readonly shown: Watched;
  server: Server | undefined;
  #standby: Server | undefined;
  #rules: ServerBundle | undefined;
  #builds = 0;
  readonly state = { ...FIRST_STATE };

  constructor(readonly project: Project, readonly flags: string[]) {
    const { devFolder, root } = project;
    mkdirSync(devFolder, { recursive: true });
    if (!engineFunction("process", "lock")(join(devFolder, "lock"))) throw new Error("`tickwind dev` is already running for this game");
    for (const name of readdirSync(devFolder)) if (name !== "lock" && name !== "unsaved") rmSync(join(devFolder, name), { recursive: true });
    mkdirSync((this.site = join(devFolder, "web")));
    const words = flags.flatMap((word) => (word.startsWith("--") ? word.split(/=(.*)/, 2) : [word]));
    const inputs = words.filter((word, at) => !OUTPUT_FLAGS.includes(words[at - 1]) && statSync(word, { throwIfNoEntry: false })?.isFile());
    const configs = ["ts", "js", "mts", "mjs"].map((kind) => join(root, `vite.config.${kind}`));
    this.served = new Watched().add([project.game, project.assets, ...inputs, ...configs]);
    this.shown = new Watched().add([join(root, "index.html"), join(root, "public"), ...configs]);
    this.tell({});
    this.prepare();
  }

  tell(news: Partial<typeof FIRST_STATE>): void {
    const text = JSON.stringify(Object.assign(this.state, news));
    writeWhole(join(this.project.devFolder, "dev.json"), text);
    // A page holds its frames back during a build, which here is too short to be worth that.
    writeWhole(join(this.site, "dev.json"), JSON.stringify({ ...this.state, building: false }));
  }

  /** Starts the process of the next server. */
  prepare(): Server {
    const { devFolder, assets } = this.project;
    const env = { TICKWIND_WEB: this.site, TICKWIND_DRAIN: "0", TICKWIND_DEV: "true", TICKWIND_INSPECT: join(devFolder, "tools"), TICKWIND_HANDOVER: devFolder, TICKWIND_ASSETS: assets };
    const onFault = (text: string): void => this.tell({ faults: [...new Set([...this.state.faults, `On the server, ${text}`])].slice(-MOST_FAULTS) });
    return (this.#standby ??= new Server(this.flags, env, onFault));
  }

  /** Builds the rules, and has a new server take over. Until that is known to work, the old one plays on. */
  async restart(isAfresh: boolean): Promise<void> {
    const { project, site } = this;
    const [files, began, next] = [new Set<string>(), Date.now(), this.prepare()];
    // Each server has its own copy, since it loads that again for every worker that it starts.
    const folder = join(project.devFolder, `server-${++this.#builds}`);
    const rules = await bundleServer(project, folder, files).finally(() => this.served.add(files, began));
    this.#standby = undefined;
    const [script] = await Promise.all([bundleEdit(project, site, files), next.load(rules)]).catch(async (thrown: unknown) => {
      await next.stop();
      throw thrown;
    });
    this.#rules = rules;
    if (!existsSync(join(site, "index.html"))) await this.buildPage(false).catch((thrown: unknown) => next.stop().then(() => Promise.reject(thrown as Error)));
    const old = this.server;
    this.server = undefined;
    await old?.stop();
    for (const name of readdirSync(project.devFolder)) {
      const isOldBuild = name.startsWith("server-") && join(project.devFolder, name) !== folder;
      if (isOldBuild || (isAfresh && /^key$|\.room$/.test(name))) rmSync(join(project.devFolder, name), { recursive: true });
    }
    copyAssets(project, site);
    // The site is served again only by the new server, so no page hears this too soon.
    this.tell({ started: String(Date.now()), rules: script, source: rules.source, faults: [], note: "" });
    const url = await next.serve();
    this.server = next;
    // Without the secret, since other machines may be let in to the site.
    this.tell({ tools: readFileSync(join(project.devFolder, "tools"), "utf8").split("#")[0] });
    if (this.#keepPort(url) || !old) console.log(url);
  }

  /** If any free port was asked for, the next server takes the same, where the pages look for it. */
  #keepPort(url: string): boolean {
    const at = this.flags.findIndex((word, place) => word === "--port=0" || (word === "0" && this.flags[place - 1] === "--port"));
    if (at >= 0) this.flags[at] = this.flags[at].replace(/0$/, new URL(url).port);
    return at >= 0;
  }

  /** Bundles the page with the present rules, unless it has been. Open pages load it only if `reloads`. */
  async buildPage(reloads: boolean): Promise<void> {
    const [rules, files, began] = [this.#rules, new Set<string>(), Date.now()];
    if (!rules || (!reloads && this.state.pageSource === rules.source)) return;
    const ownFiles = (): string[] => [...files].filter((file) => !rules.files.has(file));
    const page = await bundlePage(this.project, this.site, rules.files, true, files).finally(() => this.shown.add(ownFiles(), began));
    writePage(this.project, this.site, page, rules.source, true);
    this.tell({ pageSource: rules.source, ...(reloads && { client: String(Date.now()), note: "" }) });
  }

  /** Does some building, and tells everyone how it went. */
  async attempt(work: () => Promise<void>): Promise<boolean> {
    this.tell({ building: true });
    try {
      await work();
      return true;
    } catch (thrown) {
      console.error(`error: ${failureOf(thrown)}\nWaiting for a change.`);
      this.tell({ note: `The build has failed.\n${failureOf(thrown)}` });
      return false;
    } finally {
      this.tell({ building: false });
    }
  }

  async close(): Promise<void> {
    await Promise.all([this.server?.stop(), this.#standby?.stop()]);
  }
}

/** Gives the exit code, once the server has stopped of its own accord. */
export async function dev(project: Project, flags: string[]): Promise<number> {
  const session = new Session(project, flags);
  let [isAfresh, isOver, tidyAt, hasFailed] = [false, false, 0, false];
  const restart = async (afresh: boolean): Promise<void> => {
    hasFailed = !(await session.attempt(() => session.restart(afresh)));
    tidyAt = Date.now() + SETTLE_MS;
    const { server } = session;
    void server?.ended.then((code) => {
      if (session.server !== server) return;
      session.server = undefined;
      isOver = code === 0;
      if (!isOver) console.error(`The server has stopped (exit code ${code}). Waiting for a change.`);
    });
  };
  await restart(true);
  if (hasFailed && session.state.note.includes("the server did not start")) return session.close().then(() => 1);
  console.error("Watching for changes. F8 in the page opens the inspector, Enter here starts the match afresh, and Ctrl-C stops.");
  createInterface(process.stdin).on("line", () => (isAfresh = true));
  // A file that a failed build could not find is not among those that it read.
  const sources = new Watched().add([join(project.root, "src")]);

  while (!isOver) {
    await sleep(POLL_MS);
    const isMended = sources.takeChange() && hasFailed;
    if (session.served.takeChange() || isAfresh || isMended) {
      do await sleep(POLL_MS);
      while (session.served.takeChange());
      const [afresh, began] = [isAfresh, Date.now()];
      isAfresh = false;
      await restart(afresh);
      if (!hasFailed) console.error(afresh ? "The match has started afresh." : `The change is in the match, after ${Date.now() - began} ms.`);
    } else if (session.shown.takeChange()) {
      await session.attempt(() => session.buildPage(true));
    } else if (Date.now() > tidyAt) {
      tidyAt = Infinity;
      session.prepare();
      if (!hasFailed) await session.attempt(() => session.buildPage(false));
    }
  }
  await session.close();
  return 0;
}
