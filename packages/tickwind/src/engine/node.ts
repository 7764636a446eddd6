// The engine under Node: the addon.

import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type { Engine, Platform } from "./platform.ts";

const system = `${process.platform}-${process.arch}`;
const addon = fileURLToPath(new URL(`../../engine/${system}.node`, import.meta.url));
if (!existsSync(addon)) throw new Error(`this copy of tickwind has no engine for ${system}; build one there with \`cargo xtask package\``);

export const platform: Platform = {
  engine: createRequire(import.meta.url)(addon) as Engine,
  libm: new WebAssembly.Instance(new WebAssembly.Module(readFileSync(new URL("../../engine/libm.wasm", import.meta.url)))).exports,
  isDev: process.env.TICKWIND_DEV === "true",
};
