// Making elements. Text from the game only ever goes in as text.

/**
 * @param {string} kind A tag, and then classes, each after a dot.
 * @param {Record<string, unknown>} [settings] Attributes, and handlers such as `onclick`.
 * @param {...(Node | string)} children
 * @returns {HTMLElement | SVGElement}
 */
export function make(kind, settings = {}, ...children) {
  const [tag, ...classes] = kind.split(".");
  const isDrawn = ["svg", "g", "path", "circle"].includes(tag);
  const element = isDrawn ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(settings)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {string} label What it is called, where `text` is only a sign.
 * @param {() => unknown} onclick
 * @returns {HTMLButtonElement}
 */
export const button = (text, label, onclick) => make("button", { type: "button", title: label, "aria-label": label, onclick }, text);

/**
 * Leaves it alone if it has that text, so that a selection in it lasts.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * @param {unknown} value
 * @returns {string} With numbers to four places.
 */
export function brief(value) {
  if (Array.isArray(value)) return `[${value.map(brief).join(", ")}]`;
  if (value && typeof value === "object") return Object.entries(value).map(([name, it]) => `${name} ${brief(it)}`).join(", ");
  return String(typeof value === "number" ? Number(value.toFixed(4)) : value ?? "none");
}
