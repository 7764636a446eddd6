// Messages between a page's own scripts and its game. Each goes by the name of a Rust type.

/**
 * Gives the game a message for `frame.page_messages`. One that is sent before it has started waits.
 * @param {string} name
 * @param {unknown} [value] The type's fields, as JSON would hold them.
 */
export function send(name, value = {}) {
  (globalThis.tickwindInbox ??= []).push(String(name), JSON.stringify(value));
}

/**
 * Hears each message of a type from `frame.tell_page`.
 * @template T
 * @param {string} name
 * @param {(value: T) => void} handler
 * @returns {() => void} Stops hearing them.
 */
export function on(name, handler) {
  const listener = (event) => handler(event.detail);
  addEventListener(`tickwind:${name}`, listener);
  return () => removeEventListener(`tickwind:${name}`, listener);
}
