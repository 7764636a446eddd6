// Opens the inspector on F8, and passes each frame's words between it and the game.

/** Where it is noted that the inspector is open, so that it comes back after a new build. */
const OPEN_KEY = "tickwind-inspector";

/** @type {?{wishes: () => object, report: (told: object) => void, close: () => void}} */
let inspector = null;
let isOpening = false;

/** @returns {Promise<URL>} Where the server's tools are now. */
async function locate() {
  const { tools } = await (await fetch("dev.json", { cache: "no-store" })).json();
  return new URL(tools);
}

async function toggle() {
  if (isOpening) return;
  sessionStorage.removeItem(OPEN_KEY);
  if (inspector) return void (inspector = inspector.close() ?? null);
  isOpening = true;
  try {
    const { open } = await import(new URL("inspector.js", await locate()));
    inspector = await open(locate, document.getElementById("tickwind"));
    sessionStorage.setItem(OPEN_KEY, "open");
  } catch (error) {
    console.warn(`The inspector opens under \`tickwind dev\`, at 127.0.0.1 or localhost: ${error}`);
  }
  isOpening = false;
}

// A page's worker runs this too.
if (globalThis.document) {
  addEventListener("keydown", (event) => event.key === "F8" && !event.repeat && toggle(), { capture: true });
  if (sessionStorage.getItem(OPEN_KEY)) toggle();
}

/** @returns {string | undefined} JSON, if the inspector is open. */
export function wishes() {
  return inspector ? JSON.stringify(inspector.wishes()) : undefined;
}

/** @param {string} json */
export function report(json) {
  inspector?.report(JSON.parse(json));
}
