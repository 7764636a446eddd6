// The inspector: panels over a game's page, or on a page of their own, that call the server's tools.

import { Tools, WAITING, latestOnly } from "./calls.js";
import { brief, button, make, setText } from "./dom.js";
import { fields } from "./fields.js";
import { Scene } from "./scene.js";
import { timeline } from "./timeline.js";
import { tree } from "./tree.js";

const POLL_MS = 250;
/** The tree is fetched at every this many polls. A search is not, since it reads every entity. */
const TREE_EVERY = 4;

export class Inspector {
  /** @type {string | undefined} An entity's handle. */
  selected;
  /** @type {any} The latest answer to `status`. */
  status;
  #root = make("div");
  #note = make("span.note", { role: "alert" });
  #rooms = make("select", { "aria-label": "Room", onchange: () => this.#enter(this.#rooms.value) });
  #undo = button("Undo", "Undo", () => this.undo());
  #save = button("Save", "Save to the level", () => this.save());
  /** Whether the note is of a lost server or a poll that failed, and so goes when a poll succeeds. */
  #isStale = false;
  #hasChosenRoom = false;
  #isClosed = false;

  /**
   * @param {() => Promise<URL>} locate
   * @param {?HTMLCanvasElement} canvas The game's.
   * @param {string} style
   */
  constructor(locate, canvas, style) {
    [this.tools, this.scene] = [new Tools(locate), canvas && new Scene(this, canvas)];
    [this.tree, this.fields, this.timeline] = [tree(this), fields(this), timeline(this)];
    const plays = make("input", { type: "checkbox", onchange: () => this.#handOver(plays.checked, canvas) });
    const ofScene = canvas ? [button("Frame", "Go to the selected thing", () => this.#frame()), make("label", {}, plays, "Play")] : [];
    const reports = [button("Log", "Log", () => this.#showLog()), button("Times", "Times and traffic", () => this.#showTimes())];
    const bar = make("section.top.bar", {}, this.#rooms, this.#undo, this.#save, ...ofScene, ...reports, this.#note);
    const panels = make("div.panels", {}, bar, this.tree.element, this.fields.element, this.timeline.element);
    const shadow = this.#root.attachShadow({ mode: "open" });
    shadow.append(make("style", {}, style), this.scene?.element ?? "", panels);
    shadow.addEventListener("keydown", (event) => this.#key(event));
    this.scene?.element.setAttribute("tabindex", -1);
    document.body.append(this.#root);
    document.exitPointerLock?.();
    this.close = () => {
      this.#isClosed = true;
      this.#root.remove();
      canvas?.focus();
    };
    this.#poll();
  }

  /** @returns {object} For the game, in each frame. */
  wishes() {
    return this.scene.wishes();
  }

  /** @param {object} told By the game, in each frame. */
  report(told) {
    if (told.isAlone) return this.#say("This page plays alone, so the match that is listed here is not the one that it shows. Join the server's.", true);
    if (!this.#hasChosenRoom && told.room && told.room !== this.tools.room && this.status && this.status.room !== "@replay") this.tools.room = told.room;
    this.scene.report(told);
  }

  /**
   * Shows why `work` has failed, if it does.
   * @param {() => Promise<unknown>} work
   */
  async attempt(work) {
    await work().catch((error) => this.#say(error.message, true));
  }

  /** @param {string} [entity] */
  select(entity) {
    this.selected = entity;
    this.fields.tell();
    this.attempt(() => Promise.all([this.fields.refresh(), this.tree.refresh()]));
  }

  /** @param {object} change Arguments of `edit`, for the selected entity. */
  edit(change) {
    return this.attempt(async () => {
      const { entity } = await this.tools.call("edit", { entity: this.selected, ...change });
      this.#say("");
      if (change.copy || change.despawn || change.undo) this.select(change.despawn ? undefined : entity);
      if (!change.merge) await this.refresh();
    });
  }

  undo() {
    return this.edit({ entity: undefined, undo: true });
  }

  save() {
    return this.attempt(async () => {
      const { saved, not_saved: left } = await this.tools.call("save_level");
      const files = Object.keys(saved).map((path) => `Saved to ${path.split(/[\\/]/).at(-1)}.`);
      this.#say([...files, ...left.map((it) => `Not saved: ${it}.`)].join(" "), left.length > 0);
    });
  }

  /** @param {string} field Of the selected entity. */
  explain(field) {
    return this.attempt(async () => {
      const answer = await this.tools.call("why", { entity: this.selected ?? "world", field });
      const lines = answer.latest_changes.map(({ ticks: [first, last], by, from, to, writers_in_each_tick: writers, touched_by: touched, pushed_by: pushed }) => [
        `${first === last ? `Tick ${last}` : `Ticks ${first} to ${last}`}: ${by} changed it from ${brief(from)} to ${brief(to)}.`,
        writers && `In each tick: ${writers.map((it) => `${it.system} left ${brief(it.left)}`).join(", then ")}.`,
        touched && `Touched by ${touched.join("; ")}.`,
        pushed && `Pushed by ${pushed.join(", ")}.`,
      ].filter(Boolean).join(" "));
      this.fields.tell(field, lines.length > 0 ? lines : [`Nothing has changed it since tick ${answer.looked_back_to_tick}.`]);
    });
  }

  /** Brings all but the tree up to date. */
  refresh = latestOnly(async () => {
    const status = await this.tools.call("status").catch((error) => {
      [this.tools.room, this.#hasChosenRoom] = [undefined, false];
      throw error;
    });
    this.status = status;
    if ([...this.#rooms.options].map((it) => it.value).join() !== status.rooms.join()) this.#rooms.replaceChildren(...status.rooms.map((it) => make("option", {}, it)));
    if (!this.#rooms.matches(":focus")) this.#rooms.value = status.room;
    [this.#undo.disabled, this.#save.disabled] = [status.can_undo === 0, status.unsaved === 0];
    await Promise.all([this.scene?.follow(), this.fields.refresh(), this.timeline.refresh()]);
  });

  async #poll() {
    for (let count = 0; !this.#isClosed; count++) {
      try {
        await this.refresh();
        if (count % TREE_EVERY === 0 && !this.tree.isSearching()) await this.tree.refresh();
        if (this.#isStale) this.#say("");
      } catch (error) {
        this.#say(error.message, true);
        this.#isStale = true;
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  #say(text, isBad = false) {
    setText(this.#note, text);
    this.#note.classList.toggle("bad", isBad);
    this.#isStale = text === WAITING;
  }

  #enter(room) {
    [this.tools.room, this.#hasChosenRoom] = [room, true];
    this.select(undefined);
  }

  #frame() {
    if (this.selected) this.attempt(() => this.scene.frame());
  }

  /** Gives the mouse, the keys and the camera to the game, or takes the mouse back. */
  #handOver(plays, canvas) {
    this.scene.element.hidden = plays;
    if (plays) this.scene.camera = null;
    if (plays) canvas.focus();
  }

  #key(event) {
    // The game is not to act on what is typed here.
    event.stopPropagation();
    const isTyping = event.target.matches("input, select");
    const act = event.ctrlKey || event.metaKey ? { s: this.save, z: !isTyping && this.undo }[event.key] : event.key === "f" && !isTyping && this.scene && this.#frame;
    if (!act) return;
    event.preventDefault();
    act.call(this);
  }

  #showLog() {
    return this.attempt(async () => {
      const { entries } = await this.tools.call("logs", { room: undefined, limit: 50 });
      this.fields.tell("Log", entries.toReversed().map(({ level, message }) => (level === "info" ? message : `${level}: ${message}`)));
    });
  }

  #showTimes() {
    return this.attempt(async () => {
      const { slowest_systems_ms: systems } = await this.tools.call("performance");
      const { bytes = [], corrections = [], lastCorrection } = this.scene?.told ?? {};
      this.fields.tell("Times and traffic", [
        ...systems.map(([name, time]) => `${time} ms a tick: ${name}`),
        ...bytes.toSorted((a, b) => b[1] - a[1]).slice(0, 8).map(([name, count]) => `${count.toLocaleString("en")} bytes to this page: ${name}`),
        ...corrections.filter((it) => it[1] > 0).map(([cause, count]) => `${count} corrections: ${cause}`),
        ...(lastCorrection ? [`The last: ${lastCorrection}`] : []),
      ]);
    });
  }
}

/**
 * @param {() => Promise<URL>} locate Gives the address of the server's tools, with any secret after `#`.
 * @param {?HTMLCanvasElement} canvas The game's, if this is its page.
 * @returns {Promise<Inspector>}
 */
export async function open(locate, canvas) {
  const style = await fetch(new URL("inspector.css", import.meta.url));
  return new Inspector(locate, canvas, await style.text());
}
