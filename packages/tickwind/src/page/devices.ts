// The keyboard, the pointer and a gamepad, as the engine's events, for a page that draws for itself.

import type { Button, Input, PadButton } from "../engine/built-in.ts";
import type { Draft } from "../world/types.ts";

type Send = (event: Draft<Input>) => void;

/** The keys that the engine knows, by `KeyboardEvent.code` less its `Key`. */
const KEYS = /^([A-Z]|Digit\d|F\d|F1[0-2]|Arrow\w+|Space|Enter|Escape|Tab|Backspace|Insert|Delete|Home|End|Page(Up|Down)|(Shift|Control|Alt|Bracket)(Left|Right)|Backquote|Minus|Equal|Backslash|Semicolon|Quote|Comma|Period|Slash)$/;
const MOUSE_BUTTONS: Button[] = ["MouseLeft", "MouseMiddle", "MouseRight"];
/** In the order of the Gamepad API's standard mapping. */
const PAD_BUTTONS: PadButton[] = [
  "South", "East", "West", "North", "LeftBumper", "RightBumper", "LeftTrigger", "RightTrigger",
  "Select", "Start", "LeftThumb", "RightThumb", "Up", "Down", "Left", "Right",
];
/** Pixels or lines in a notch of a wheel, by `WheelEvent.deltaMode`. */
const NOTCH = [100, 3, 1];

function listenToKeys(canvas: HTMLCanvasElement, send: Send): void {
  const keyOf = ({ code }: KeyboardEvent): Button | undefined => KEYS.exec(code.replace(/^Key/, ""))?.[0] as Button | undefined;
  addEventListener("keydown", (event) => {
    const key = keyOf(event);
    // A control of the page's own keeps what is typed into it.
    if (!key || (event.target !== canvas && event.target !== document.body)) return;
    if (/^(Space|Arrow)/.test(key)) event.preventDefault();
    if (!event.repeat) send({ Pressed: key });
  });
  addEventListener("keyup", (event) => {
    const key = keyOf(event);
    if (key) send({ Released: key });
  });
  addEventListener("blur", () => send("FocusLost"));
}

function listenToPointers(canvas: HTMLCanvasElement, send: Send, capturesMouse: () => boolean): void {
  const at = (event: PointerEvent): { x: number; y: number } => ({ x: event.offsetX, y: event.offsetY });
  const isCaptured = (): boolean => document.pointerLockElement === canvas;
  canvas.addEventListener("pointerdown", (event) => {
    canvas.focus();
    if (event.pointerType === "touch") send({ Touched: [event.pointerId >>> 0, at(event)] });
    else if (capturesMouse()) void canvas.requestPointerLock()?.catch(() => {});
    else canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (event.pointerType === "touch") return send({ Touched: [event.pointerId >>> 0, at(event)] });
    send({ Cursor: at(event) });
    if (event.buttons || isCaptured()) send({ MouseMotion: { x: event.movementX, y: event.movementY } });
  });
  for (const end of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(end, (event) => event.pointerType === "touch" && send({ Lifted: event.pointerId >>> 0 }));
  }
  // A second button makes no pointer event.
  canvas.addEventListener("mousedown", ({ button }) => button in MOUSE_BUTTONS && send({ Pressed: MOUSE_BUTTONS[button] }));
  addEventListener("mouseup", ({ button }) => button in MOUSE_BUTTONS && send({ Released: MOUSE_BUTTONS[button] }));
  canvas.addEventListener("pointerleave", () => send({ Cursor: undefined }));
  canvas.addEventListener("wheel", (event) => send({ Wheel: -event.deltaY / NOTCH[event.deltaMode] }), { passive: true });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  document.addEventListener("pointerlockchange", () => send({ MouseCaptured: isCaptured() }));
}

/** Gives a function to call before each frame, since a gamepad and the canvas's size have to be asked for. */
export function listenToDevices(canvas: HTMLCanvasElement, send: Send, capturesMouse: () => boolean): () => void {
  listenToKeys(canvas, send);
  listenToPointers(canvas, send, capturesMouse);
  const last = new Map<string, string>();
  const sendIfNew = (key: string, event: Draft<Input>): void => {
    if (last.get(key) !== JSON.stringify(event)) send(event);
    last.set(key, JSON.stringify(event));
  };
  return () => {
    sendIfNew("size", { Resized: { x: canvas.clientWidth, y: canvas.clientHeight } });
    const pad = navigator.getGamepads?.().find((it) => it?.mapping === "standard");
    if (!pad && !last.has("Left stick")) return;
    PAD_BUTTONS.forEach((button, at) => sendIfNew(button, { Squeezed: [button, pad?.buttons[at]?.value ?? 0] }));
    (["Left", "Right"] as const).forEach((stick, at) => {
      sendIfNew(`${stick} stick`, { Tilted: [stick, { x: pad?.axes[2 * at] ?? 0, y: -(pad?.axes[2 * at + 1] ?? 0) }] });
    });
  };
}
