// The engine in a page: the wasm module, which the loader at the end of the page fetches and starts.

import type { Engine, Platform } from "./platform.ts";

const page = globalThis as { tickwindEngine?: Engine };
const build = document.getElementById("tickwind-build")?.textContent;
if (!build) throw new Error("this page has no engine; build it with `tickwind dev` or `tickwind build`");

const started = page.tickwindEngine ?? new Promise((resolve) => addEventListener("tickwind-engine", resolve));
const libm = await fetch(new URL("../../engine/libm.wasm", import.meta.url));
const { instance } = await WebAssembly.instantiate(await libm.arrayBuffer());
await started;

/** What the command that built this page has said of it. */
export const site = JSON.parse(build) as { dev: boolean; source: string; hasSolo: boolean; hasRenderer: boolean };

export const platform: Platform = { engine: page.tickwindEngine as Engine, libm: instance.exports, isDev: site.dev };
