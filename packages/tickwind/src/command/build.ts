// `tickwind build`: the folder that is deployed.

import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { bundleEdit, bundlePage, bundleServer } from "./bundle.ts";
import { PACKAGE, type Project } from "./project.ts";
import { copyAssets, writePage } from "./site.ts";

/** Marks a folder as one that was written here, and so may be written over. */
const MARK = ".tickwind";
const WRITTEN = ["assets", "node_modules", "rules", "server.mjs", "web"];

/** What a server needs of this package. */
function copyEngine(out: string): void {
  const forNode = readdirSync(join(PACKAGE, "engine")).filter((name) => name.endsWith(".node") || name === "libm.wasm");
  for (const path of ["package.json", "dist", ...forNode.map((name) => join("engine", name))]) {
    cpSync(join(PACKAGE, path), join(out, "node_modules/tickwind", path), { recursive: true });
  }
}

/** Writes each file's `.gz` and `.br` siblings, and gives the bytes of the second. */
function compress(files: string[]): number {
  return files.reduce((sum, file) => {
    const [bytes, packed] = [readFileSync(file), brotliCompressSync(readFileSync(file))];
    writeFileSync(`${file}.gz`, gzipSync(bytes, { level: 9 }));
    writeFileSync(`${file}.br`, packed);
    return sum + packed.length;
  }, 0);
}

/** Writes `server.mjs`, `web` and what they need into `out`, and leaves the rest of it alone. */
export async function build(project: Project, out: string): Promise<void> {
  if (existsSync(out) && readdirSync(out).length > 0 && !existsSync(join(out, MARK))) {
    throw new Error(`${out} is in the way: \`tickwind build\` did not make it; choose another with --out`);
  }
  // It is built apart, so that a build that fails leaves the last one whole.
  const [draft, site] = [join(project.work, "build"), join(project.work, "build/web")];
  rmSync(draft, { recursive: true, force: true });
  const rules = await bundleServer(project, join(draft, "rules"));
  // Only to learn which files of libraries the rules use in a page.
  await bundleEdit(project, join(project.work, "unused"), rules.files);
  const module = writePage(project, site, await bundlePage(project, site, rules.files, false), rules.source, false);
  copyAssets(project, site);
  const own = ["index.html", ...readdirSync(join(site, "page")).map((name) => join("page", name))].filter((name) => /\.(css|html|js|wasm)$/.test(name));
  const sent = (path: string): number => statSync([`${join(site, path)}.br`, join(site, path)].find(existsSync) as string).size;
  const download = compress(own.map((name) => join(site, name))) + sent(module.script) + sent(module.wasm);

  if (existsSync(project.assets)) cpSync(project.assets, join(draft, "assets"), { recursive: true, dereference: true });
  copyEngine(draft);
  writeFileSync(join(draft, "server.mjs"), `import { fileURLToPath } from "node:url";
import { host } from "tickwind/host";

process.env.TICKWIND_WEB ??= fileURLToPath(new URL("web", import.meta.url));
process.env.TICKWIND_ASSETS ??= fileURLToPath(new URL("assets", import.meta.url));
await host({ url: new URL("rules/${basename(rules.url)}", import.meta.url).href, source: "${rules.source}" }, process.argv.slice(2));
`);
  mkdirSync(out, { recursive: true });
  writeFileSync(join(out, MARK), "");
  WRITTEN.forEach((name) => rmSync(join(out, name), { recursive: true, force: true }));
  cpSync(draft, out, { recursive: true });
  console.error(`The page is a download of ${Math.ceil(download / 1000)} kB.\nStart it with: node ${join(out, "server.mjs")} serve --host 0.0.0.0`);
}
