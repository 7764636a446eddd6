// Calling the server's tools.

/** Why a call fails while no server answers, as when it is starting again. */
export const WAITING = "Waiting for the server…";

export class Tools {
  /** @type {string | undefined} The room that calls are about. */
  room;
  #address;
  #locate;

  /** @param {() => Promise<URL>} locate Gives their address, which changes when the server starts again. */
  constructor(locate) {
    this.#locate = locate;
  }

  /**
   * @param {string} name
   * @param {object} [given]
   * @returns {Promise<any>} It is rejected with the server's own words.
   */
  async call(name, given = {}) {
    const response = await this.#post(name, JSON.stringify({ room: this.room, ...given })).catch(() => {
      this.#address = undefined;
      throw new Error(WAITING);
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }

  async #post(name, body) {
    const address = (this.#address ??= await this.#locate());
    return fetch(new URL(name, address), { method: "POST", body, headers: { authorization: `Bearer ${address.hash.slice(1)}` } });
  }
}

/**
 * Makes a function that does `work` one call at a time. Of those that come meanwhile, only the last is done.
 * @template {unknown[]} Given
 * @param {(...given: Given) => Promise<unknown>} work
 * @returns {(...given: Given) => Promise<void>}
 */
export function latestOnly(work) {
  let [waiting, running] = [null, null];
  const drain = async () => {
    try {
      while (waiting) await work(...[waiting, (waiting = null)][0]);
    } finally {
      running = null;
    }
  };
  return (...given) => {
    waiting = given;
    return (running ??= drain());
  };
}
