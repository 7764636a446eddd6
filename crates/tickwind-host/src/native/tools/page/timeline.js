// Pausing, stepping and scrubbing, above plots of the tick's time and of any fields.

import { latestOnly } from "./calls.js";
import { brief, button, make, setText } from "./dom.js";

const POINTS = 240;
/** The most seconds that the plots reach back. */
const REACH = 120;

/** @type {(value: unknown) => number[]} The first few numbers in it. */
function numbers(value) {
  if (typeof value === "number" || typeof value === "boolean") return [Number(value)];
  return value && typeof value === "object" ? Object.values(value).flatMap(numbers).slice(0, 4) : [];
}

class Plot {
  /** @type {[number, unknown][]} */
  points = [];
  #drawing = make("svg", { viewBox: "0 0 1000 100", preserveAspectRatio: "none" });
  #text = make("span.faint");

  /**
   * @param {string} title
   * @param {{entity?: string, field?: string}} what Neither, for the tick's time.
   * @param {...HTMLElement} buttons
   */
  constructor(title, what, ...buttons) {
    this.what = what;
    this.element = make("div.plot", { role: "img", "aria-label": title }, this.#drawing, make("div.caption", {}, ...buttons, `${title} `, this.#text));
  }

  /** @type {(range: number[], tick: number) => void} */
  draw([first, last], tick) {
    this.points = this.points.filter(([at]) => at >= first && at <= last);
    const rows = this.points.map(([at, value]) => [at, numbers(value)]);
    const all = rows.flatMap((row) => row[1]);
    const [low, high] = [Math.min(...all, ...(this.what.field ? [] : [0])), Math.max(...all)];
    const [x, y] = [(at) => 1000 * (at - first) / (last - first || 1), (value) => 95 - 90 * (value - low) / (high - low || 1)];
    const lines = [..."xyzw"].map((name, line) => {
      const points = rows.filter((row) => line < row[1].length).map(([at, values]) => [x(at), y(values[line])]);
      return points.length > 0 ? make(`path.${all.length > rows.length ? name : "w"}`, { d: `M${points.join("L")}` }) : "";
    });
    this.#drawing.replaceChildren(...lines, make("path.now", { d: `M${x(tick)},0V100` }));
    const held = this.points.findLast(([at]) => at <= tick);
    setText(this.#text, held && all.length > 0 ? `${brief(held[1])}   (${brief(low)} to ${brief(high)})` : "");
  }
}

/**
 * @param {import("./inspector.js").Inspector} inspector
 * @returns {{element: HTMLElement, refresh: () => Promise<void>, plot: (field: string) => Promise<void>}}
 */
export function timeline(inspector) {
  const act = (action, rest) => inspector.attempt(async () => {
    await inspector.tools.call("time", { action, ...rest });
    await inspector.refresh();
  });
  const scrub = latestOnly((tick) => act("go_to", { tick }));
  const [ticks, plots] = [new Plot("Milliseconds a tick", {}), new Set()];
  const [clock, shelf] = [make("span.clock"), make("div.plots", {}, ticks.element)];
  const play = button("", "", () => act(inspector.status.is_paused ? "resume" : "pause"));
  const restore = button("Restore", "Make this tick the present", () => act("restore"));
  let [isHeld, room] = [false];
  const hold = (to) => () => (isHeld = to);
  const slider = make("input", { type: "range", "aria-label": "Timeline", oninput: () => scrub(Number(slider.value)), onpointerdown: hold(true), onpointerup: hold(false), onblur: hold(false) });
  const range = () => [Math.max(inspector.status.timeline[0], end() - REACH * inspector.status.tick_rate), end()];
  // A replay has to be run to be plotted, so its plots go only as far as is being looked at.
  const end = () => (inspector.status.room === "@replay" ? inspector.status.tick : inspector.status.timeline[1]);

  async function fill(plot) {
    const [from, to] = range();
    const answer = await inspector.tools.call("history", { ...plot.what, from, to, points: POINTS });
    plot.points = answer.by_tick ?? answer.milliseconds_by_tick;
    plot.to = to;
  }

  async function refresh() {
    const { tick, timeline: [first, last], is_paused: isPaused } = inspector.status;
    setText(play, isPaused ? "▶" : "❚❚");
    play.title = play.ariaLabel = isPaused ? "Resume" : "Pause";
    setText(clock, `tick ${tick}${tick < last ? ` of ${last}` : ""}`);
    restore.disabled = tick === last;
    if (!isHeld) Object.assign(slider, { min: first, max: last, value: tick });
    const isNewRoom = room !== (room = inspector.status.room);
    for (const plot of [ticks, ...plots]) {
      if (isNewRoom || (plot.to !== end() && (isPaused || plot === ticks))) await fill(plot);
      else if (!isPaused) plot.points.push([tick, (await inspector.tools.call("read", { entity: plot.what.entity, fields: [plot.what.field] }).catch(() => ({ values: {} }))).values[plot.what.field]]);
      plot.draw(range(), tick);
    }
  }

  const plot = (field) => inspector.attempt(async () => {
    const entity = inspector.selected ?? "world";
    const plot = new Plot(`${field} of ${entity}`, { entity, field }, button("×", `Close the plot of ${field}`, () => plots.delete(plot) && plot.element.remove()));
    await fill(plot);
    plots.add(plot);
    shelf.append(plot.element);
    await refresh();
  });
  const buttons = make("div.bar", {}, button("◂", "A tick back", () => act("rewind")), play, button("▸", "A tick on", () => act("step")), restore, clock);
  return { element: make("section.bottom", {}, buttons, slider, shelf), refresh, plot };
}
