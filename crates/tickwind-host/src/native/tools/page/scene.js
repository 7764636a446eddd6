// What lies over the game's canvas: clicking to select, a camera of the inspector's own, and the tick that is drawn.

import { latestOnly } from "./calls.js";
import { make } from "./dom.js";
import { handles } from "./handles.js";
import { AXES, about, add, pixelAt, project, rotate, turned } from "./vectors.js";

/** A press that moves no more pixels than this is a click. */
const CLICK = 4;
/** How far ahead the camera turns about while nothing is selected, and how near it goes to what is framed, in metres. */
const REACH = 6;

export class Scene {
  /** @type {any} What the game said of its last frame. */
  told;
  /** @type {?import("./vectors.js").Pose} */
  camera = null;
  #reach = REACH;
  /** For the game's next frame only. */
  #once = {};
  /** The still that the game has or is about to: its room, its tick and its number. */
  #still;
  #inspector;
  #canvas;
  #handles;

  /**
   * @param {import("./inspector.js").Inspector} inspector
   * @param {HTMLCanvasElement} canvas
   */
  constructor(inspector, canvas) {
    [this.#inspector, this.#canvas, this.#handles] = [inspector, canvas, handles(inspector, (event) => this.#pixel(event))];
    const settings = { onpointerdown: (event) => this.#press(event), onwheel: (event) => this.#zoom(event), oncontextmenu: (event) => event.preventDefault() };
    this.element = make("div.scene", settings, this.#handles.element);
  }

  /** @returns {object} What the game is to do in this frame. */
  wishes() {
    const [index, generation] = this.#inspector.selected?.split("v").map(Number) ?? [];
    const wishes = { selected: index === undefined ? null : { index, generation }, camera: this.camera, isStill: this.#still !== undefined, ...this.#once };
    this.#once = {};
    return wishes;
  }

  /** @param {any} told */
  report(told) {
    this.told = told;
    if (told.picked) this.#inspector.select(told.picked[0] ?? undefined);
    if (!told.isStill && !this.#once.patch) this.#still = undefined;
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    Object.assign(this.element.style, { left: `${left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    this.#handles.draw(told, told.selected === this.#inspector.selected ? told.pose : null);
  }

  /** Has the game draw the tick that is being looked at while time stands still, and otherwise its own match. */
  follow = latestOnly(async () => {
    const { status, tools } = this.#inspector;
    if (!status.is_paused) return void ([this.#still, this.#once.patch] = []);
    if (this.#once.patch || (this.#still?.tick === status.tick && this.#still.room === status.room)) return;
    const after = this.#still?.number;
    const { patch, ...still } = await tools.call("still", { after });
    if (after === this.#still?.number) [this.#still, this.#once.patch] = [still, patch];
  });

  /** Stops the camera from following the game. */
  holdCamera() {
    if (!this.told) return;
    const depth = this.told.pose && project(this.told, this.told.pose.position)[2];
    if (!this.camera) this.#reach = depth > 0 ? depth : REACH;
    this.camera ??= this.told.camera;
  }

  /** Goes to the selected thing. */
  async frame() {
    const { found } = await this.#inspector.tools.call("find", { text: this.#inspector.selected });
    this.holdCamera();
    if (!found[0]?.at || !this.camera) return;
    this.#reach = REACH;
    this.camera = { ...this.camera, position: add(found[0].at, this.#axis(2), REACH) };
  }

  #axis(number) {
    return rotate(this.camera.rotation, AXES[number]);
  }

  #pixel({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  #press(down) {
    let [last, hasMoved] = [down, false];
    this.element.setPointerCapture(down.pointerId);
    this.element.onpointermove = (event) => {
      hasMoved ||= Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK;
      if (!hasMoved || !this.told) return;
      this.#steer([event.clientX - last.clientX, event.clientY - last.clientY], down.button !== 0 || event.shiftKey);
      last = event;
    };
    this.element.onpointerup = () => {
      this.element.onpointermove = this.element.onpointerup = null;
      if (!hasMoved && down.button === 0) this.#once.pick = this.#pixel(down);
    };
  }

  #steer([x, y], slides) {
    this.holdCamera();
    const { position, rotation } = this.camera;
    if (slides) {
      const pixel = pixelAt(this.told, this.#reach);
      return void (this.camera = { rotation, position: add(add(position, this.#axis(0), -x * pixel), this.#axis(1), y * pixel) });
    }
    const centre = add(position, this.#axis(2), -this.#reach);
    const next = [rotation, about(this.#axis(0), -y / 200), about(AXES[1], -x / 200)].reduce(turned);
    const unit = next.map((it) => it / Math.hypot(...next));
    this.camera = { rotation: unit, position: add(centre, rotate(unit, AXES[2]), this.#reach) };
  }

  #zoom(event) {
    event.preventDefault();
    this.holdCamera();
    if (!this.camera) return;
    const step = Math.sign(event.deltaY) * Math.max(0.15 * this.#reach, 0.2);
    this.#reach = Math.max(this.#reach + step, 0.5);
    this.camera = { ...this.camera, position: add(this.camera.position, this.#axis(2), step) };
  }
}
