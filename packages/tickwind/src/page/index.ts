// Starting a game in a page of its own, drawn by the engine or by the page.

import { site } from "../engine/browser.ts";
import type { Finish, Input, Pose } from "../engine/built-in.ts";
import { engineFunction } from "../engine/functions.ts";
import { addScript, finished } from "../engine/scripts.ts";
import { capturesMouse, type Game } from "../game.ts";
import { vec2, type Vec3 } from "../math/vectors.ts";
import { frame, type Frame } from "../world/contexts.ts";
import type { Draft, Entity } from "../world/types.ts";
import { listenToDevices } from "./devices.ts";
import { page, prepare, showFailure } from "./start.ts";

export interface PageOptions {
  /** Runs in every frame, in a match or not, for the page's own menus. Unlike the game's rules it may use the DOM, the clock and state of its own. */
  onFrame?(frame: Frame): void;
  /** Has the game wait at `"Title"` until the page calls `frame.join`. */
  waitsToJoin?: boolean;
}

/** What a frame has changed of the picture. Apply the lists in this order. */
export interface Changes {
  /** The ids of things that are no longer drawn. */
  removed: number[];
  removedMeshes: number[];
  /** Triangles for things to be drawn with. A model's are those of its rest pose, with no normals. */
  meshes: { id: number; positions: number[]; normals: number[]; indices: number[] }[];
  /** Things that are new, or look different: entities that have a `Look` or a `Figure`. Colours are sRGB bytes, and one that is hidden has an alpha of 0. */
  shown: { id: number; entity: Entity; mesh: number; scale: Vec3; color: [number, number, number, number]; finish: Finish }[];
  /** The blended pose of each one's mesh that is on the move. */
  moved: [number, Pose][];
}

export interface Page {
  /** Has `work` run in the next frame, as from a button's handler. */
  inFrame(work: (frame: Frame) => void): void;
}

export interface DrawnPage extends Page {
  /** Does as a device would, for controls that the page draws. */
  input(event: Draft<Input>): void;
}

const KEEP_ALIVE_MS = 250;

async function start(game: Game, options: PageOptions, finish: (game: Game) => void): Promise<Page> {
  const waiting: ((frame: Frame) => void)[] = [];
  const onFrame = (now: Frame): void => {
    while (waiting.length > 0) finished(waiting.shift()?.(now));
    finished(options.onFrame?.(now));
  };
  await prepare(game, (whole) => {
    whole.onScreen(onFrame);
    if (options.waitsToJoin) whole.onTitle(() => {});
    finish(whole);
  }, options.onFrame !== undefined || !site.hasRenderer);
  return { inFrame: (work) => void waiting.push(work) };
}

/** Plays the game in the page's `<canvas id="tickwind">`, with the engine's renderer, sound and widgets. */
export async function play(game: Game, options: PageOptions = {}): Promise<Page> {
  if (!site.hasRenderer) showFailure(new Error("this page was built to draw for itself, since it imports `playAndDraw` or `tickwind/three`"));
  const started = await start(game, options, () => {}).catch(showFailure);
  page("run");
  return started;
}

/**
 * Plays the game, and has `draw` show each frame. The page then fetches none of the engine's renderer, sound or widgets.
 * It takes the pointer's events from its `<canvas id="tickwind">`.
 */
export async function playAndDraw(game: Game, draw: (frame: Frame, changes: Changes) => void, options: PageOptions = {}): Promise<DrawnPage> {
  const screen = (name: string, ...given: unknown[]): unknown => engineFunction("screen", name)(...given);
  const [canvas, status] = [document.getElementById("tickwind") as HTMLCanvasElement, document.getElementById("status") as HTMLElement];
  let [latest, changes]: [Game, Changes | undefined] = [game, undefined];
  const started = await start(game, options, (whole) => (latest = whole)).catch(showFailure);
  screen("open");
  const input = engineFunction<DrawnPage["input"]>("screen", "input");
  const pollDevices = listenToDevices(canvas, input, () => capturesMouse(latest));
  const [runFrame, look] = [engineFunction("screen", "frame"), engineFunction("screen", "look")];
  const drawing = addScript("draw", () => {
    const { notice } = frame.connection();
    if (status.getAttribute("role") !== "alert" && status.textContent !== notice) Object.assign(status, { textContent: notice, hidden: !notice });
    finished(draw(frame, changes as Changes));
  });
  const loop = (): void => {
    pollDevices();
    changes = runFrame(performance.now() / 1000, vec2(canvas.clientWidth, canvas.clientHeight)) as Changes | undefined;
    if (!changes) return clearInterval(timer);
    look(drawing);
    requestAnimationFrame(loop);
  };
  const timer = setInterval(() => document.hidden && screen("keepAlive", performance.now() / 1000), KEEP_ALIVE_MS);
  requestAnimationFrame(loop);
  return { ...started, input };
}
