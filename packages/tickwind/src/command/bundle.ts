// Bundling a game with Vite: for its server, for its page and for its tests.

import { createHash } from "node:crypto";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { dirname, extname, join, relative, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type InlineConfig, mergeConfig, normalizePath, type Plugin, type Rolldown } from "vite";
import type { Rules } from "../host/main.ts";
import { PACKAGE, type Project } from "./project.ts";
import { rewrite, RuleError, type Settings } from "./rewrite.ts";
import { namesIn, type Node } from "./syntax.ts";

export interface ServerBundle extends Rules {
  /** The files of the rules. */
  files: Set<string>;
}

export interface PageBundle {
  html: string;
  files: Set<string>;
  hasRenderer: boolean;
}

const ENTRY = "\0tickwind-entry";
const SERVER_FILE = /\.server\.[cm]?[jt]sx?$/;
const OWN_FILES = normalizePath(join(realpathSync(PACKAGE), "dist"));

function isGames(file: string): boolean {
  return !file.startsWith("\0") && !file.startsWith(OWN_FILES);
}

function placeOf(project: Project, file: string, code: string, at: number): string {
  const lines = code.slice(0, at).split("\n");
  return `${normalizePath(relative(project.root, file))}:${lines.length}:${(lines.at(-1) as string).length + 1}`;
}

/** Rewrites the files for which `isRule` is true. */
function rulesPlugin(project: Project, isRule: (file: string) => boolean, isForServer: boolean): Plugin {
  const stripsServerCode = !isForServer && !project.hasSolo;
  return {
    name: "tickwind-rules",
    enforce: "pre",
    transform(code, file) {
      const lang = /^\.[cm]?([jt]sx?)$/.exec(extname(file))?.[1] as "js" | "jsx" | "ts" | "tsx" | undefined;
      if (!lang || !isGames(file) || (!isRule(file) && !SERVER_FILE.test(file))) return null;
      const settings: Settings = { isOwn: !file.includes("/node_modules/"), isForServer, stripsServerCode };
      let program: Node;
      try {
        program = this.parse(code, { lang }) as unknown as Node;
      } catch {
        // The bundler's own parser reports it, with its line.
        return null;
      }
      try {
        if (stripsServerCode && SERVER_FILE.test(file)) return { code: withoutCode(program), map: { mappings: "" } };
        const text = rewrite(code, program, settings);
        return text && { code: text.toString(), map: text.generateMap({ hires: "boundary" }) };
      } catch (thrown) {
        if (!(thrown instanceof RuleError)) throw thrown;
        throw new Error(`${placeOf(project, file, code, thrown.at)}: ${thrown.message}`, { cause: thrown });
      }
    },
    generateBundle(_, bundled) {
      const modules = Object.values(bundled).flatMap((it) => (it.type === "chunk" ? Object.entries(it.modules) : []));
      for (const [file, { code }] of stripsServerCode ? modules.filter(([name]) => SERVER_FILE.test(name)) : []) {
        const name = /"the server's (\S+)"/.exec(code ?? "")?.[1];
        if (name) throw new Error(`${normalizePath(relative(project.root, file))}: \`${name}\` is used by code that pages run, and this file is the server's alone`);
      }
    },
  };
}

/** A module of the same names. If any of them is left in a bundle, a page would need it. */
function withoutCode(program: Node): string {
  const names = (program.body as Node[]).flatMap((it) => {
    if (it.type === "ExportAllDeclaration" && !it.exported) throw new RuleError("a server's file must name what it exports", it.start);
    if (it.type === "ExportDefaultDeclaration") return ["default"];
    return it.type.startsWith("Export") ? [...namesIn(it), ...[it, ...(it.specifiers ?? [])].flatMap((one) => one.exported?.name ?? [])] : [];
  });
  return [...new Set(names)].map((name, at) => `function absent${at}() { return "the server's ${name}"; } export { absent${at} as ${name} };`).join("\n");
}

function entryPlugin(code: string): Plugin {
  return { name: "tickwind-entry", resolveId: (id) => (id === ENTRY ? id : null), load: (id) => (id === ENTRY ? code : null) };
}

function noteFiles(files: Set<string>): Plugin {
  return { name: "tickwind-files", enforce: "pre", load: (file) => void (isGames(file) && files.add(file)) };
}

async function bundle(project: Project, outDir: string, config: InlineConfig): Promise<Rolldown.RolldownOutput["output"]> {
  // Paths in source maps are from the game's folder, as errors are to show them.
  const sourcemapPathTransform = (path: string, map: string): string => (config.build?.ssr ? path : normalizePath(relative(project.root, resolve(dirname(map), path))));
  const base: InlineConfig = {
    root: project.root,
    logLevel: "warn",
    customLogger: { info() {}, warn: console.warn, warnOnce: console.warn, error() {}, clearScreen() {}, hasErrorLogged: () => false, hasWarned: false },
    build: { outDir, emptyOutDir: false, target: "es2022", reportCompressedSize: false, chunkSizeWarningLimit: 4000, rolldownOptions: { checks: { pluginTimings: false }, output: { sourcemapExcludeSources: true, sourcemapPathTransform } } },
  };
  return [await build(mergeConfig(base, config))].flat().flatMap((it) => (it as Rolldown.RolldownOutput).output) as Rolldown.RolldownOutput["output"];
}

function forNode(input: string | string[], plugins: Plugin[]): InlineConfig {
  const output = { entryFileNames: "[name].mjs", chunkFileNames: "[name]-[hash].mjs" };
  return { plugins, ssr: { noExternal: true, external: ["tickwind"] }, build: { ssr: true, sourcemap: true, copyPublicDir: false, rolldownOptions: { input, output, external: ["tickwind"] } } };
}

/** `files` is added to even if the build fails, so that they can be watched. */
export async function bundleServer(project: Project, outDir: string, files = new Set<string>()): Promise<ServerBundle> {
  const output = await bundle(project, outDir, forNode(project.game, [noteFiles(files), rulesPlugin(project, () => true, true)]));
  const hash = createHash("sha256");
  for (const chunk of output) hash.update(chunk.type === "chunk" ? chunk.code : "");
  return { url: pathToFileURL(join(outDir, output[0].fileName)).href, source: hash.digest("hex").slice(0, 16), files };
}

/** Gives the bundle of each test. What they import of the game's rules is rewritten as a server's is. */
export async function bundleTests(project: Project, outDir: string, tests: string[], rules: Set<string>): Promise<string[]> {
  const output = await bundle(project, outDir, forNode(tests, [rulesPlugin(project, (file) => rules.has(file), true)]));
  return output.filter((chunk) => chunk.type === "chunk" && chunk.isEntry).map((chunk) => join(outDir, chunk.fileName));
}

/**
 * The rules alone, for a running page, which has this package already. Gives the file's name. It adds to `files`, since a library
 * may have other files for a page than for a server.
 */
export async function bundleEdit(project: Project, outDir: string, files: Set<string>): Promise<string> {
  const output = { format: "iife", name: "game", entryFileNames: "rules.[hash].js", globals: { tickwind: "globalThis.tickwindApi" }, postFooter: "export default game;" } as const;
  const plugins = [noteFiles(files), entryPlugin(`export { default } from ${JSON.stringify(normalizePath(project.game))};`), rulesPlugin(project, () => true, false)];
  const rolldownOptions = { input: ENTRY, output, external: ["tickwind"], preserveEntrySignatures: "strict" as const };
  const [chunk] = await bundle(project, outDir, { plugins, build: { sourcemap: true, minify: false, copyPublicDir: false, modulePreload: false, assetsInlineLimit: Infinity, rolldownOptions } });
  return chunk.fileName;
}

function escapeHtml(text: string): string {
  return text.replace(/[&<>"]/g, (letter) => `&#${letter.charCodeAt(0)};`);
}

/** The game's own `index.html` and all that it uses, or else a page of the canvas alone. The HTML has no loader yet. */
export async function bundlePage(project: Project, outDir: string, rules: Set<string>, isDev: boolean, files = new Set<string>()): Promise<PageBundle> {
  const own = join(project.root, "index.html");
  const entry = `import game from ${JSON.stringify(normalizePath(project.game))}; import { play } from "tickwind/page"; await play(game);`;
  let [html, hasRenderer] = ["", true];
  // The page is not written here, since one with no loader must never be served.
  const keepPage: Plugin = {
    name: "tickwind-page",
    enforce: "post",
    generateBundle(_, bundled) {
      const modules = Object.values(bundled).flatMap((it) => (it.type === "chunk" ? Object.entries(it.modules) : []));
      hasRenderer = !modules.some(([file, module]) => file === `${OWN_FILES}/page/index.js` && module.code?.includes("function playAndDraw"));
      html = String((bundled["index.html"] as Rolldown.OutputAsset | undefined)?.source ?? "");
      delete bundled["index.html"];
    },
  };
  const plugins = [noteFiles(files), entryPlugin(entry), rulesPlugin(project, (file) => rules.has(file), false), keepPage];
  const output = { entryFileNames: "page/[name].[hash].js", chunkFileNames: "page/[name].[hash].js", assetFileNames: "page/[name].[hash][extname]", hashCharacters: "hex" } as const;
  const input = existsSync(own) ? own : { game: ENTRY };
  const [chunk] = await bundle(project, outDir, { base: "./", plugins, build: { sourcemap: isDev, minify: !isDev, rolldownOptions: { input, output } } });
  const plain = readFileSync(join(PACKAGE, "engine/index.html"), "utf8").replace("{{name}}", () => escapeHtml(project.name));
  return { html: html || `${plain}<script type="module" src="./${chunk.fileName}"></script>\n`, files, hasRenderer };
}
