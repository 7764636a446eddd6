// A page's downloads, and a worker that opens packs and decodes pictures while frames go on. The worker
// runs the game's own module, which finds that it has no window and calls `serve`.

/** A download is given this long, and a millisecond more for each of that many bytes. */
const [PATIENCE_MS, BYTES_A_MS] = [15_000, 16];

/** The addresses, less their last part, at which a pack was not found and another had it. */
const passedOver = new Set();

/**
 * Fetches a pack from the first of two addresses that has it. The browser's cache keeps it.
 * @param {string} nearest
 * @param {string} surest
 * @param {number} length
 * @returns {Promise<Uint8Array>}
 */
export async function fetchPack(nearest, surest, length) {
  const get = async (url) => {
    const response = await fetch(url, { signal: AbortSignal.timeout(Math.ceil(PATIENCE_MS + length / BYTES_A_MS)) });
    const bytes = new Uint8Array(await response.arrayBuffer());
    if (!response.ok || bytes.length !== length) throw new Error(`${url} answered ${response.status}, with ${bytes.length} bytes`);
    return bytes;
  };
  const folder = nearest.slice(0, nearest.lastIndexOf("/"));
  if (nearest === surest || passedOver.has(folder)) return get(surest);
  return get(nearest).catch(async () => {
    const bytes = await get(surest);
    passedOver.add(folder);
    return bytes;
  });
}

/** @typedef {(id: Uint8Array, bytes: Uint8Array) => Uint8Array} Work */

/** @type {Promise<Worker | null> | undefined} */
let started;
/** @type {Array<{resolve: (bytes: Uint8Array) => void, reject: (cause: string) => void}>} In the order asked. */
const waiting = [];

/**
 * @param {string} script
 * @param {WebAssembly.Module} module
 * @returns {Promise<Worker | null>} Null where the page may have none, or the game cannot start in one.
 */
function start(script, module) {
  return new Promise((resolve) => {
    const worker = new Worker(import.meta.url, { type: "module" });
    worker.onerror = () => resolve(null);
    worker.onmessage = ({ data: isServing }) => {
      worker.onmessage = ({ data }) => (data instanceof Uint8Array ? waiting.shift().resolve(data) : waiting.shift().reject(data));
      resolve(isServing ? worker : null);
    };
    worker.postMessage({ script, module });
  }).catch(() => null);
}

/**
 * Has the worker do what `serve` was given.
 * @param {string} script The game's.
 * @param {WebAssembly.Module} module
 * @param {Uint8Array} id
 * @param {Uint8Array} bytes
 * @returns {Promise<Uint8Array | null>} Null if there is no worker.
 */
export async function ask(script, module, id, bytes) {
  const worker = await (started ??= start(script, module));
  return worker && new Promise((resolve, reject) => {
    waiting.push({ resolve, reject });
    worker.postMessage({ id, bytes }, [bytes.buffer]);
  });
}

/** @param {Work} work */
export function serve(work) {
  onmessage = ({ data: { id, bytes } }) => {
    try {
      const result = work(id, bytes);
      postMessage(result, [result.buffer]);
    } catch (cause) {
      postMessage(String(cause));
    }
  };
  postMessage(true);
}

if (!globalThis.window) {
  onmessage = ({ data: { script, module } }) => {
    import(script).then((game) => game.default({ module_or_path: module })).catch(() => postMessage(false));
  };
}
