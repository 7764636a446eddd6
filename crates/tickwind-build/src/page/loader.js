// The script of a game's page: it downloads the game, starts it, and says why if that fails.

/** How many frames WebGPU has to draw before a crash is no longer put down to it. */
const WEBGPU_TRIAL_FRAMES = 60;
const DEV_POLL_MS = 50;
/** Where the game keeps the ticket back to its seat, and how long a page that has none waits for it. */
const [JOURNEY_KEY, TICKET_WAIT_MS] = ["tickwind-journey", 3000];
/** Where the game keeps where it is playing. */
const DESTINATION_KEY = "tickwind-destination";
/** While a build runs on a machine with no more cores than this, frames are this far apart. */
const [FEW_CORES, BUILDING_FRAME_MS] = [4, 500];

/** @typedef {{script: string, wasm: string, bytes: number}} Module */
/** @type {{full: Module, webgpu: ?Module, dev: boolean, lacksWebgl: boolean}} */
const build = JSON.parse(document.getElementById("tickwind-build").textContent);
const canvas = document.getElementById("tickwind");
/** A game's own page need not have these. */
const [status, note] = ["status", "note"].map((id) => {
  return document.getElementById(id) ?? document.body.appendChild(Object.assign(document.createElement("div"), { id }));
});

/**
 * Shows why the game is not running. The first failure, ours or the game's, is the cause, and stays.
 * @param {string} text
 * @param {"status" | "alert"} role `alert` for a failure.
 */
function show(text, role) {
  if (status.getAttribute("role") === "alert") return;
  status.setAttribute("role", role);
  status.textContent = text;
  status.hidden = false;
  status.style.display = "";
}

/**
 * Fetches a wasm file, and shows the progress.
 * @param {Module} module
 * @returns {Promise<Response>}
 */
async function download({ wasm, bytes }) {
  const response = await fetch(wasm);
  if (!response.ok) throw new Error(`${wasm}: ${response.status} ${response.statusText}`);
  let received = 0;
  const counted = response.body.pipeThrough(new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      show(received < bytes ? `Loading… ${Math.floor(100 * received / bytes)}%` : "Starting…", "status");
      output.enqueue(chunk);
    },
  }));
  return new Response(counted, { headers: { "Content-Type": "application/wasm" } });
}

/**
 * Calls `stopped` when an exception passes through the game's code, which cannot go on after one.
 * It goes on after a rejected promise, and after an error in any other script.
 * @param {Module} module
 * @param {(error: Error) => void} stopped
 */
function watchForCrash({ script }, stopped) {
  const isTrap = (error) => error instanceof WebAssembly.RuntimeError;
  addEventListener("error", ({ error, filename }) => {
    const trace = `${filename}\n${error?.stack}`;
    if (isTrap(error) || trace.includes(script) || trace.includes("wasm-function")) stopped(error);
  });
  addEventListener("unhandledrejection", ({ reason }) => isTrap(reason) && stopped(reason));
}

/**
 * Loads the page again on WebGL2 if the renderer fails, or the game crashes in its first frames. A
 * WebGPU that is older than the game expects fails in many ways, and a canvas that has used it can
 * use nothing else.
 * @param {Module} module
 */
function fallBackIfWebgpuFails(module) {
  let frames = 0;
  const count = () => {
    if (canvas.dataset.backend) frames++;
    if (frames < WEBGPU_TRIAL_FRAMES) requestAnimationFrame(count);
  };
  count();
  const fallBack = () => {
    if (canvas.dataset.backend === "webgl2") return;
    status.textContent = "WebGPU does not work here. Switching to WebGL2…";
    history.replaceState({ withoutWebgpu: true }, "");
    location.reload();
  };
  canvas.addEventListener("graphicsfailed", fallBack);
  watchForCrash(module, () => frames < WEBGPU_TRIAL_FRAMES && fallBack());
}

/** @returns {Promise<boolean>} Whether to try WebGPU. If not, it is hidden from the game too. */
async function offersWebgpu() {
  if (history.state?.withoutWebgpu) {
    // The player's next reload tries it again.
    history.replaceState(null, "");
    Object.defineProperty(navigator, "gpu", { value: undefined });
  }
  return Boolean(await navigator.gpu?.requestAdapter().catch(() => null));
}

/**
 * Under `tickwind dev`: shows how the build is going, and reloads when there is a new client. A page
 * that plays alone reloads whenever the server restarts, since it has its own copy of the assets.
 * @param {string} [version] What it was when this page loaded.
 */
async function follow(version) {
  const state = await fetch("dev.json").then((response) => response.json()).catch(() => null);
  const isSolo = JSON.parse(sessionStorage.getItem(DESTINATION_KEY))?.solo;
  const latest = isSolo ? state?.started : state?.client;
  if (state) dispatchEvent(new CustomEvent("tickwind-dev", { detail: state }));
  if (latest && version && latest !== version) return reloadWithTicket(isSolo);
  isBuilding = state?.building ?? isBuilding;
  if (!isBuilding) drawHeldFrame();
  const text = state?.note ?? "Waiting for the server; see the terminal.";
  // Left alone otherwise, so that a part of it can be selected and copied.
  if (note.textContent !== text) note.textContent = text;
  setTimeout(follow, DEV_POLL_MS, latest ?? version);
}

const requestFrame = requestAnimationFrame.bind(globalThis);
let isBuilding = false;
let drawHeldFrame = () => {};

/**
 * The old server's last word is a ticket, which the game may not have read yet.
 * @param {boolean} isSolo
 */
async function reloadWithTicket(isSolo) {
  isBuilding = true;
  drawHeldFrame();
  const deadline = performance.now() + (isSolo ? 0 : TICKET_WAIT_MS);
  while (performance.now() < deadline && !sessionStorage.getItem(JOURNEY_KEY)) {
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  location.reload();
}

/**
 * Holds frames back during a build. On a small machine they would take half of it. And once the old
 * game has its ticket it must not run at all, or it would use that up before the new one loads.
 */
function yieldToBuilds() {
  let timer = 0;
  const drop = () => {
    clearTimeout(timer);
    drawHeldFrame = () => {};
  };
  globalThis.requestAnimationFrame = (draw) => {
    drop();
    return requestFrame((time) => {
      const hasTicket = () => isBuilding && sessionStorage.getItem(JOURNEY_KEY) !== null;
      if (!isBuilding || (navigator.hardwareConcurrency > FEW_CORES && !hasTicket())) return draw(time);
      drawHeldFrame = () => {
        if (hasTicket()) return;
        drop();
        draw(performance.now());
      };
      timer = setTimeout(drawHeldFrame, BUILDING_FRAME_MS);
    });
  };
}

/** A ticket that is sent as a datagram can be lost as its server exits. One on a WebSocket is not. */
function preferWebSocket() {
  const address = new URL(location.href);
  if (!address.searchParams.has("transport")) address.searchParams.set("transport", "websocket");
  history.replaceState(null, "", address);
}

/**
 * Makes each tab a guest of its own, so that one browser can try a match of several. A tab keeps its
 * number through reloads, and the first has none, so it is the guest that a released page would be.
 */
async function becomeAnotherGuest() {
  const address = new URL(location.href);
  const claim = (guest) => new Promise((answer) => navigator.locks.request(`tickwind-guest:${guest}`, { ifAvailable: true }, (lock) => {
    answer(lock !== null);
    return lock && new Promise(() => {});
  }));
  const wasReloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
  let guest = address.searchParams.get("guest") ?? "";
  // The page before a reload may still hold the lock, so a reloaded one only queues for it.
  if (wasReloaded) return void navigator.locks.request(`tickwind-guest:${guest}`, () => new Promise(() => {}));
  for (let number = 2; !(await claim(guest)); number++) guest = String(number);
  if (guest) address.searchParams.set("guest", guest);
  history.replaceState(history.state, "", address);
}

/** Has `tickwind dev` build a client for this browser. It never returns, since the page then reloads. */
async function askForWebgl() {
  show("This browser has no WebGPU, so a client for WebGL2 is being built…", "status");
  await fetch("dev/webgl");
  await new Promise(() => {});
}

if (build.dev) {
  preferWebSocket();
  yieldToBuilds();
  follow();
  if (navigator.locks) await becomeAnotherGuest();
}
try {
  if (!globalThis.WebAssembly) throw new Error("This browser has no WebAssembly.");
  if (!(canvas instanceof HTMLCanvasElement)) throw new Error('The page has no <canvas id="tickwind">.');
  canvas.tabIndex = 0;
  const hasWebgpu = await offersWebgpu();
  if (!hasWebgpu && build.lacksWebgl) await askForWebgl();
  const module = (hasWebgpu && build.webgpu) || build.full;
  const [engine, wasm] = await Promise.all([import(`./${module.script}`), download(module)]);
  watchForCrash(module, (error) => show(`The game has stopped.\n${error?.message ?? error}`, "alert"));
  if (hasWebgpu) fallBackIfWebgpuFails(module);
  await engine.default({ module_or_path: wasm });
  // A game in TypeScript waits for this.
  globalThis.tickwindEngine = engine;
  dispatchEvent(new Event("tickwind-engine"));
  document.body.dataset.started = "";
} catch (error) {
  console.error(error);
  show(`The game could not start.\n${error?.message ?? error}`, "alert");
}
