// The folder that a browser loads: the page's bundle, the engine's modules, and the loader that starts both.

import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PageBundle } from "./bundle.ts";
import { PACKAGE, type Project } from "./project.ts";

interface Module {
  folder: string;
  script: string;
  wasm: string;
  bytes: number;
}

const engineFile = (name: string): string => readFileSync(join(PACKAGE, "engine", name), "utf8");

/** So that no reader sees a part of it. */
export function writeWhole(path: string, text: string): void {
  writeFileSync(`${path}.part`, text);
  renameSync(`${path}.part`, path);
}

/** Copies one of the engine's modules into the site, and gives what the loader must know of it. */
function addModule(site: string, name: string): Module {
  const { folder, script, wasm, bytes } = (JSON.parse(engineFile("modules.json")) as Record<string, Module>)[name];
  if (!existsSync(join(site, "engine", folder, wasm))) cpSync(join(PACKAGE, "engine", folder), join(site, "engine", folder), { recursive: true });
  return { folder, script: `engine/${folder}/${script}`, wasm: `engine/${folder}/${wasm}`, bytes };
}

/** Writes `index.html`, and gives the module that a browser with WebGPU fetches. */
export function writePage(project: Project, site: string, { html, hasRenderer }: PageBundle, source: string, isDev: boolean): Module {
  const full = addModule(site, !hasRenderer ? "bare" : isDev ? "dev" : "full");
  const webgpu = hasRenderer && !isDev ? addModule(site, "webgpu") : null;
  const build = { full, webgpu, dev: isDev, lacksWebgl: false, source, hasSolo: project.hasSolo, hasRenderer };
  const loader = engineFile("loader.html").replace("{{build}}", () => JSON.stringify(build)).replace("{{script}}", () => engineFile("loader.js"));
  // A browser puts what follows the end of a document into its body.
  writeWhole(join(site, "index.html"), html + loader);
  return webgpu ?? full;
}

/** For a page that plays alone, and so has no server to send them. */
export function copyAssets(project: Project, site: string): void {
  if (!project.hasSolo) return;
  rmSync(join(site, "assets"), { recursive: true, force: true });
  if (existsSync(project.assets)) cpSync(project.assets, join(site, "assets"), { recursive: true, dereference: true });
}
