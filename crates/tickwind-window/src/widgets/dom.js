// The elements that show a game's widgets, over its canvas, and what the player does to them.
//
// They are in a shadow root, so that a page's own CSS leaves them alone. Text reaches them only as
// `textContent`, a value or an attribute, and so is never markup.

/** @typedef {{kind: string, id: number, numbers: number[], text: string}} WidgetEvent */
/** @typedef {{id: number, kind: string, css?: string, tooltip?: string, isOn?: boolean, isAway?: boolean, isComposing?: boolean}} Facts */

/** The id that stands for no widget. */
const NONE = -1;
/** A press that strays farther than this many pixels is a drag. */
const SLOP = 8;
const TOOLTIP_DELAY_MS = 500;
/** The only keys that a text field does not keep for itself. */
const KEYS_OUT_OF_A_FIELD = ["Enter", "Escape", "Tab", "ArrowUp", "ArrowDown"];
const TAGS = { field: "input", img: "canvas", button: "button", radio: "button", tab: "button", switch: "button", slot: "button", listener: "button" };
const ROLES = { dialog: "dialog", list: "group", img: "img", radio: "radio", tab: "tab", switch: "switch", slider: "slider", progressbar: "progressbar" };
const SWITCH_STATES = { radio: "aria-checked", switch: "aria-checked", tab: "aria-selected" };

const STYLE = `
  #screen { position: absolute; inset: 0; font-family: system-ui, sans-serif; font-variant-emoji: unicode; line-height: 1.3; direction: ltr; }
  #screen *, .ghost, .ghost * {
    all: unset; box-sizing: border-box; display: flex; flex-direction: column; max-width: 100%; font-weight: 400;
    pointer-events: none; user-select: none; -webkit-user-select: none; -webkit-tap-highlight-color: transparent;
    scrollbar-width: thin; scrollbar-color: var(--faint) transparent; overscroll-behavior: contain; touch-action: pan-y;
  }
  #screen [data-kind=text], .ghost [data-kind=text] { display: block; white-space: pre-wrap; overflow-wrap: anywhere; unicode-bidi: plaintext; }
  #screen canvas, .ghost canvas { object-fit: contain; }
  #screen input { display: block; width: 100%; user-select: text; -webkit-user-select: text; cursor: text; }
  #screen input::placeholder { color: var(--faint); opacity: 1; }
  #screen [data-layer=cover] {
    position: absolute; inset: 0; border: solid transparent;
    border-width: env(safe-area-inset-top, 0) env(safe-area-inset-right, 0) env(safe-area-inset-bottom, 0) env(safe-area-inset-left, 0);
  }
  #screen [data-layer=pinned] { position: absolute; left: 0; top: 0; }
  #screen [data-solid], #screen [data-overflows] { pointer-events: auto; }
  #screen [data-kind=slot][data-on] { touch-action: none; }
  #screen button:enabled, #screen [data-kind=slider][tabindex] { cursor: pointer; }
  @media (hover: hover) { #screen button:enabled:hover { filter: brightness(1.15); } }
  #screen button:enabled:active { filter: brightness(1.3); }
  #screen [aria-disabled]:not([aria-disabled] *) { opacity: 0.45; }
  #screen [data-focus] { outline: 2px solid var(--ink); outline-offset: -2px; }
  .ghost { position: fixed; font-family: system-ui, sans-serif; }
  #tooltip {
    position: absolute; box-sizing: border-box; width: max-content; max-width: min(260px, 100%); padding: 4px 8px; border-radius: 5px;
    font: 14px/1.3 system-ui, sans-serif; background: var(--ink); color: var(--dialog); overflow-wrap: anywhere; unicode-bidi: plaintext;
  }
`;

/** @type {Map<number, HTMLElement>} */
const elements = new Map();
/** @type {WeakMap<Element, Facts>} */
const facts = new WeakMap();
/** @type {WidgetEvent[]} */
const events = [];
/** @type {Set<HTMLElement>[]} The lists that stay at their ends, and the panels that take the pointer only while they overflow. */
const [followers, seeThrough] = [new Set(), new Set()];
const [host, frame, screen, tooltip] = [1, 2, 3, 4].map(() => document.createElement("div"));
Object.assign(tooltip, { id: "tooltip", role: "tooltip", hidden: true });
const root = host.attachShadow({ mode: "open" });
/** @type {?HTMLElement} The element that the game knows to have the focus. */
let focused = null;
/** @type {?{element: HTMLElement, down: PointerEvent, isDrag: boolean, ghost?: HTMLElement}} */
let press = null;
let [tooltipTimer, ignoresClick, wasPressed] = [0, false, false];

const canvas = () => document.getElementById("tickwind");

/** Puts the host over the canvas, when the first widget is shown. */
function open() {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  [host.id, screen.id] = ["tickwind-widgets", "screen"];
  frame.append(screen, tooltip);
  root.append(frame);
  canvas().after(host);
  new ResizeObserver(cover).observe(canvas());
  addEventListener("scroll", cover, { capture: true, passive: true });
  for (const change of ["resize", "scroll"]) visualViewport.addEventListener(change, cover);
  for (const [name, handler] of Object.entries(HANDLERS)) root.addEventListener(name, handler, true);
  cover();
}

/** Covers the canvas, less what a phone's keyboard hides. */
function cover() {
  const box = canvas().getBoundingClientRect();
  const hasKeyboard = focused instanceof HTMLInputElement && visualViewport.scale === 1;
  const top = hasKeyboard ? Math.max(box.top, visualViewport.offsetTop) : box.top;
  const bottom = hasKeyboard ? Math.min(box.bottom, visualViewport.offsetTop + visualViewport.height) : box.bottom;
  const place = `left:${box.left}px;top:${top}px;width:${box.width}px;height:${bottom - top}px`;
  host.style.cssText = `all:initial;position:fixed;overflow:clip;pointer-events:none;${place}`;
  if (hasKeyboard) focused.scrollIntoView({ block: "nearest" });
  markOverflows();
}

function markOverflows() {
  for (const panel of seeThrough) setAttribute(panel, "data-overflows", panel.scrollHeight > panel.clientHeight + 1 ? "" : undefined);
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 * @param {string | number | boolean | undefined} value `undefined` removes the attribute.
 */
function setAttribute(element, name, value) {
  if (value === undefined) element.removeAttribute(name);
  else if (element.getAttribute(name) !== String(value)) element.setAttribute(name, String(value));
}

/**
 * Makes or changes an element.
 * @param {number} id
 * @param {string} kind
 * @param {string} css
 * @param {string[]} texts Its label and tooltip, and a field's text and hint.
 * @param {Float32Array} numbers Whether it is on; or its value, least and most.
 * @param {Uint8Array} flags Whether it is disabled, takes the pointer and can have the focus.
 */
export function describe(id, kind, css, [label, help, text, hint], numbers, [isDisabled, isSolid, isFocusable]) {
  const element = elements.get(id) ?? create(id, kind);
  const known = Object.assign(facts.get(element), { tooltip: help, isOn: numbers[0] > 0 });
  if (known.css !== css) {
    const { translate, visibility } = element.style;
    element.style.cssText = known.css = css;
    Object.assign(element.style, { translate, visibility });
  }
  const attributes = {
    "aria-label": (kind !== "text" && label) || undefined,
    "aria-description": help || undefined,
    "aria-disabled": isDisabled ? true : undefined,
    "data-solid": isSolid ? "" : undefined,
    "data-on": kind === "slot" && known.isOn ? "" : undefined,
    disabled: isDisabled && "disabled" in element ? "" : undefined,
    tabindex: isFocusable ? 0 : undefined,
    placeholder: hint || undefined,
  };
  if (kind in SWITCH_STATES) attributes[SWITCH_STATES[kind]] = known.isOn;
  if (numbers.length === 3) ["now", "min", "max"].forEach((part, at) => (attributes[`aria-value${part}`] = Number(numbers[at].toPrecision(6))));
  for (const [name, value] of Object.entries(attributes)) setAttribute(element, name, value);

  if (kind === "text" && element.textContent !== label) element.textContent = label;
  seeThrough[element.style.overflowY === "auto" && !isSolid ? "add" : "delete"](element);
  if (kind === "list") followers[known.isOn ? "add" : "delete"](element);
  // An input method's unfinished text may be over the limit for a while.
  const isUnfinished = known.isComposing && text && element.value.startsWith(text);
  if (kind === "field" && element.value !== text && !isUnfinished) element.value = text;
}

/**
 * @param {number} id
 * @param {string} kind
 * @returns {HTMLElement}
 */
function create(id, kind) {
  if (!host.isConnected) open();
  const element = document.createElement(TAGS[kind] ?? "div");
  element.dataset.kind = kind;
  setAttribute(element, "role", ROLES[kind]);
  if (kind === "field") Object.assign(element, { dir: "auto", autocomplete: "off", spellcheck: false, enterKeyHint: "done" });
  elements.set(id, element);
  facts.set(element, { id, kind });
  return element;
}

/**
 * @param {number} id
 * @param {Uint8Array} rgba
 * @param {number} width
 */
export function setPixels(id, rgba, width) {
  const image = new ImageData(new Uint8ClampedArray(rgba), width);
  Object.assign(elements.get(id), { width, height: image.height }).getContext("2d").putImageData(image, 0, 0);
}

/** @param {string} css */
export function setTheme(css) {
  frame.style.cssText = css;
}

/**
 * @param {number} id
 * @param {boolean} isPinned
 * @param {boolean} isCovered Whether a dialog is in front of it.
 */
export function setLayer(id, isPinned, isCovered) {
  setAttribute(elements.get(id), "data-layer", isPinned ? "pinned" : "cover");
  setAttribute(elements.get(id), "inert", isCovered ? "" : undefined);
}

/**
 * Puts elements in this order, and moves only those that are out of it.
 * @param {number} parentId
 * @param {Float64Array} ids
 */
export function arrange(parentId, ids) {
  const parent = elements.get(parentId) ?? screen;
  let next = parent.firstChild;
  for (const child of Array.from(ids, (id) => elements.get(id))) {
    if (child === next) next = next.nextSibling;
    else parent.insertBefore(child, next);
  }
}

/** @param {number} id */
export function remove(id) {
  const element = elements.get(id);
  elements.delete(id);
  followers.delete(element);
  seeThrough.delete(element);
  element.remove();
}

/**
 * Stands a layer on a point, or with NaN hides it. Neither needs a layout.
 * @param {number} id
 * @param {number} x
 * @param {number} y
 */
export function pin(id, x, y) {
  const place = Number.isNaN(x) ? { visibility: "hidden" } : { visibility: "", translate: `calc(${x}px - 50%) calc(${y}px - 100%)` };
  Object.assign(elements.get(id).style, place);
}

/**
 * Ends a change: scrolls the lists that follow their ends, and puts the focus where the game has it.
 * @param {number} id
 * @param {boolean} isShown
 */
export function settle(id, isShown) {
  for (const list of followers) if (!facts.get(list).isAway) list.scrollTop = list.scrollHeight;
  markOverflows();
  const [before, element] = [focused, elements.get(id) ?? null];
  const ring = screen.querySelector("[data-focus]");
  const moves = ring !== (isShown ? element : null);
  // A field of the page's own keeps the keyboard, until the player presses a widget.
  const isLent = !wasPressed && document.activeElement?.matches("input, textarea, select, [contenteditable]");
  [focused, wasPressed] = [isLent ? null : element, false];
  if (focused && root.activeElement !== focused) {
    element.focus({ preventScroll: true });
    if (element !== before) element.select?.();
  } else if (!element && !isLent && (before || root.activeElement)) canvas().focus({ preventScroll: true });
  if (moves) {
    ring?.removeAttribute("data-focus");
    if (isShown) element.dataset.focus = "";
    if (isShown) element.scrollIntoView({ block: "nearest" });
    explain(isShown ? element : null);
  }
  if (!tooltip.hidden && !facts.get(tooltip).element.isConnected) explain(null);
}

/**
 * @param {number} id
 * @returns {number[]} Its left, top, width and height, or nothing.
 */
export function rectOf(id) {
  const box = elements.get(id)?.getBoundingClientRect();
  return box ? [box.x, box.y, box.width, box.height] : [];
}

/**
 * @param {number} id
 * @param {number} pixels
 * @returns {boolean} Whether it moved.
 */
export function scroll(id, pixels) {
  const element = elements.get(id) ?? screen;
  const before = element.scrollTop;
  element.scrollTop += pixels;
  return element.scrollTop !== before;
}

/** @returns {WidgetEvent[]} What has happened since the last call. */
export function takeEvents() {
  noteFocus();
  return events.splice(0);
}

/**
 * @param {string} kind
 * @param {?Element} element
 * @param {number[]} [numbers]
 * @param {string} [text]
 */
function report(kind, element, numbers = [], text = "") {
  events.push({ kind, id: facts.get(element)?.id ?? NONE, numbers, text: text.toWellFormed() });
}

/** Tells the game if the browser has moved the focus, as for a tap on a text field. */
function noteFocus() {
  if (root.activeElement !== focused) report("point", (focused = root.activeElement));
}

/**
 * Shows an element's tooltip above it, or below if there is no room, or hides the tooltip.
 * @param {?HTMLElement} element
 */
function explain(element) {
  clearTimeout(tooltipTimer);
  const text = facts.get(element)?.tooltip;
  if (tooltip.hidden !== !text) tooltip.hidden = !text;
  if (!text) return;
  facts.set(tooltip, { element });
  tooltip.textContent = text;
  const [box, own, all] = [element, tooltip, host].map((it) => it.getBoundingClientRect());
  const left = Math.max(0, Math.min(box.x - all.x + (box.width - own.width) / 2, all.width - own.width));
  const above = box.top - all.top - own.height - 4;
  Object.assign(tooltip.style, { left: `${left}px`, top: `${above < 0 ? box.bottom - all.top + 4 : above}px` });
}

/**
 * @param {HTMLElement} track
 * @param {PointerEvent} event
 */
function slide(track, { clientX }) {
  const box = track.getBoundingClientRect();
  report("slide", track, [clientX - box.x, box.width]);
}

/** @param {HTMLElement} element What was clicked or tapped. */
function activate(element) {
  const { kind } = facts.get(element) ?? {};
  if (kind === "field") return;
  wasPressed = true;
  report("point", element);
  if (element.dataset.layer) report("dismiss", null);
  else if (element instanceof HTMLButtonElement) report("press", element);
}

/** @param {KeyboardEvent} event */
function passKeyOn(event) {
  // Safari ends a composition before its Enter arrives, which then has the code 229.
  if (event.isComposing || event.keyCode === 229) return;
  const code = event.key === "Enter" ? "Enter" : event.code;
  const { kind } = facts.get(event.target) ?? {};
  const isBrowsers = kind !== "listener" && (event.ctrlKey || event.metaKey || event.altKey);
  if (event.type === "keyup") report("up", null, [], code);
  if (kind === "field" ? !KEYS_OUT_OF_A_FIELD.includes(code) : isBrowsers) return;
  event.preventDefault();
  noteFocus();
  if (event.type === "keydown") report("down", null, [Number(event.shiftKey), Number(event.repeat)], code);
}

/** @param {boolean} isDropped False if the browser has taken the pointer, as for scrolling. */
function endPress(isDropped, /** @type {PointerEvent} */ event) {
  if (press?.down.pointerId !== event.pointerId) return;
  const { element, down, isDrag, ghost } = press;
  const wasReading = down.pointerType === "touch" && !tooltip.hidden;
  const target = root.elementFromPoint(event.clientX, event.clientY);
  // A press that ends on something else is a click on what holds both, such as the scrim of a dialog.
  [press, ignoresClick] = [null, Boolean(ghost) || wasReading || (isDrag && target !== element)];
  ghost?.remove();
  explain(null);
  if (!isDropped || wasReading) return;
  if (ghost && facts.has(target)) report("drag", element, [facts.get(target).id]);
  if (facts.get(element).kind === "slider") slide(element, event);
  // A browser makes no click of a tap while another finger is down, as on a stick.
  if (!down.isPrimary && !isDrag && target === element) {
    activate(element);
    ignoresClick = true;
  }
}

/** @type {Record<string, (event: any) => void>} */
const HANDLERS = {
  keydown: passKeyOn,
  keyup: passKeyOn,
  input: ({ target }) => report("edit", target, [], target.value),
  compositionstart: ({ target }) => (facts.get(target).isComposing = true),
  compositionend({ target }) {
    facts.get(target).isComposing = false;
    report("edit", target, [], target.value);
  },
  scroll({ target }) {
    facts.get(target).isAway = target.scrollHeight - target.scrollTop - target.clientHeight > 2;
  },
  // The game moves the focus itself, so that a click on a button need not take the keys from the canvas.
  mousedown: (event) => event.target instanceof HTMLInputElement || event.preventDefault(),
  contextmenu: (event) => event.target instanceof HTMLInputElement || event.preventDefault(),
  click({ target }) {
    if (!ignoresClick) activate(target);
    ignoresClick = false;
  },
  pointerover({ target }) {
    explain(null);
    tooltipTimer = setTimeout(() => press?.isDrag || explain(target), TOOLTIP_DELAY_MS);
  },
  pointerout: () => explain(null),
  pointerdown(event) {
    const [element, isMouse] = [event.target, event.pointerType === "mouse"];
    const { kind, isOn } = facts.get(element) ?? {};
    ignoresClick = false;
    if (kind === "listener" && isMouse) report("hear", element, [event.button]);
    if (event.button !== 0 || !kind) return;
    press?.ghost?.remove();
    press = { element, down: event, isDrag: false };
    if (kind === "slider" || (kind === "slot" && isOn)) element.setPointerCapture(event.pointerId);
    // A finger on a slider may yet turn out to scroll.
    if (kind === "slider" && isMouse) slide(element, event);
  },
  pointermove(event) {
    if (press?.down.pointerId !== event.pointerId) return;
    const { element, down } = press;
    const [{ kind, isOn }, x, y] = [facts.get(element), event.clientX - down.clientX, event.clientY - down.clientY];
    press.isDrag ||= Math.hypot(x, y) > SLOP;
    if (kind === "slider" && (down.pointerType === "mouse" || (press.isDrag && Math.abs(x) > Math.abs(y)))) slide(element, event);
    if (kind === "slot" && isOn && press.isDrag) {
      press.ghost ??= frame.appendChild(ghostOf(element));
      press.ghost.style.translate = `${x}px ${y}px`;
    }
  },
  pointerup: (event) => endPress(true, event),
  pointercancel: (event) => endPress(false, event),
};

/**
 * @param {HTMLElement} slot
 * @returns {HTMLElement} A copy of it, in the same place, to follow the pointer.
 */
function ghostOf(slot) {
  const [ghost, box] = [slot.cloneNode(true), slot.getBoundingClientRect()];
  const pictures = slot.querySelectorAll("canvas");
  ghost.querySelectorAll("canvas").forEach((copy, at) => copy.getContext("2d").drawImage(pictures[at], 0, 0));
  Object.assign(ghost, { className: "ghost", inert: true });
  Object.assign(ghost.style, { left: `${box.x}px`, top: `${box.y}px` });
  return ghost;
}
