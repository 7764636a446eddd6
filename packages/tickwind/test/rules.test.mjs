// What the bundler makes of a game's rules.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { followTutorial } from "../../../tests/e2e/tutorial.mjs";
import { bundleEdit, bundlePage, bundleServer } from "../dist/command/bundle.js";
import { failureOf } from "../dist/command/failure.js";
import { Project } from "../dist/command/project.js";
import { forRules } from "../dist/index.js";
import { allText, gameOf, PACKAGES, tickwind } from "./games.mjs";

const read = (...path) => readFileSync(join(PACKAGES, ...path), "utf8");

async function bundled(code, files = {}) {
  const project = new Project(gameOf({ "src/game.ts": code, ...files }));
  return import((await bundleServer(project, project.work)).url);
}

test("the engine's types are those of its registry and its functions", () => {
  const fresh = execFileSync(process.execPath, [join(PACKAGES, "tickwind/dist/generate.js")], { encoding: "utf8" });
  assert.ok(fresh === read("tickwind/src/engine/built-in.ts"), "run `cargo xtask package --types`");
});

test("portable arithmetic is within an ulp or two of this engine's own, and as JavaScript has it at the edges", () => {
  const names = Object.getOwnPropertyNames(Math).filter((name) => typeof Math[name] === "function" && name !== "random");
  const values = [0, -0, 1, -1, 0.3, -2.5, 7, 1e10, 1e-310, Infinity, -Infinity, NaN];
  for (const [name, x, y] of names.flatMap((name) => values.flatMap((x) => values.map((y) => [name, x, y])))) {
    const [ours, own] = [forRules.Math[name](x, y), Math[name](x, y)];
    assert.ok(Object.is(ours, own) || Math.abs(ours - own) <= 1e-15 * Math.abs(own), `${name}(${x}, ${y}) is ${ours}, not ${own}`);
  }
});

test("the angle of every direction is as near", () => {
  for (let at = 0; at < 100_000; at++) {
    const [y, x] = [Math.sin(at) * 1.5 ** (at % 7), Math.cos(at) * 1.5 ** (at % 11)];
    const [ours, own] = [forRules.Math.atan2(y, x), Math.atan2(y, x)];
    if (!(Math.abs(ours - own) <= 5e-16 * Math.abs(own))) assert.fail(`atan2(${y}, ${x}) is ${ours}, not ${own}`);
  }
});

test("every way to write a sine or a power goes to the engine's, in libraries too", async () => {
  // An input on which this JavaScript engine's own power differs, so that the test can tell.
  const x = Array.from({ length: 9999 }, (_, at) => 1 + at / 7).find((it) => it ** 2.3 !== forRules.pow(it, 2.3));
  const { all } = await bundled(`
    import { power } from "library";
    import { Game } from "tickwind";
    const { pow } = Math, alias = Math;
    export function all(x: number): unknown[] {
      const held = { x };
      held.x **= /* ** */ 2.3;
      const shadowed = (Math: { pow: number }) => Math.pow;
      return [x ** 2.3, (x) ** (2.3 ** 1), Math.pow(x, 2.3), Math["pow"](x, 2.3), pow(x, 2.3), alias.pow(x, 2.3), held.x, power(x), shadowed({ pow: 5 }), 2n ** 70n, 2 ** 3 ** 2];
    }
    export default new Game("powers");`, { "node_modules/library/index.js": "exports.power = function(x){return(x)**2.3};", "node_modules/library/package.json": "{}" });
  assert.deepEqual(all(x), [...Array(8).fill(forRules.pow(x, 2.3)), 5, 2n ** 70n, 512]);
});

test("what would differ between machines is an error that names its line", async () => {
  const cases = [
    ["export const luck = () => Math.random();", /^src\/game.ts:2:27: `Math.random` differs/],
    ["export const now = () => new Date();", /^src\/game.ts:2:30: `Date` reads the clock/],
    ["export const later = () => setTimeout(later);", /^src\/game.ts:2:28: `setTimeout` would run outside the tick/],
    ["let count = 0;\nexport function tally() { count++; }", /^src\/game.ts:3:27: `count` is the module's own state/],
    ["const best = { score: 0 };\nexport const note = (score) => { [best.score] = [score]; };", /^src\/game.ts:3:35: `best` is the module's own state/],
    ["export function plugin(game) {\n  let ticks = 0;\n  game.predict(() => { ticks += 1; });\n}", /^src\/game.ts:4:24: `ticks` outlasts this function's call/],
    ["export async function later() {}", /^src\/game.ts:2:8: rules cannot have an `async`/],
    ["export const sorted = (names) => names.sort((a, b) => a.localeCompare(b));", /^src\/game.ts:2:57: `localeCompare` differs/],
    ["export const broken = (;", /src\/game.ts:2:/],
  ];
  for (const [code, message] of cases) await assert.rejects(bundled(`\n${code}`), (thrown) => assert.match(failureOf(thrown), message) ?? true);
});

test("what only looks like those is let through, and a module's collections cannot change", async () => {
  const rules = await bundled(`
    const seen = new Map<number, { at: Date[] }>([[1, { at: [] }]]), table: number[] = [];
    [0, 1, 2].forEach((at) => { table[at] = at; });
    export function sum(process: number[], fetch = { Date: 1 }) {
      let table = fetch.Date;
      process.forEach((it) => { table += it; });
      return table;
    }
    export const [remember, grow, deeper] = [() => seen.set(2, { at: [] }), () => table.push(1), () => seen.get(1)?.at.pop()];`);
  assert.equal(rules.sum([2, 3]), 6);
  assert.throws(rules.remember, /a module's own state is not rewound/);
  [rules.grow, rules.deeper].forEach((change) => assert.throws(change, TypeError));
});

test("no page is sent the server's code, unless it is to play alone", async () => {
  const files = {
    "src/prices.server.ts": 'console.info("SECRET in a server file"); export const price = () => 3;',
    "src/game.ts": `
      import { behaviour, component, Game } from "tickwind";
      import { price } from "./prices.server.ts";
      const Ask = component("Ask");
      const words = [String("SECRET in a constant").trim()], ANSWER = words.map((word) => word.toUpperCase());
      export function judge() { console.log("SECRET in a function", ANSWER, price()); }
      const Trap = behaviour("Trap").onTick(() => console.log("SECRET in a behaviour")).predict(() => console.log("SHARED by a behaviour"));
      export default new Game("secrets").behaviour(Trap).onServer(judge).onMessage(Ask, () => console.log("SECRET inline")).predict(() => console.log("SHARED by a system"));`,
  };
  const told = async (manifest) => {
    const project = new Project(gameOf({ ...files, "package.json": JSON.stringify(manifest) }));
    const rules = await bundleServer(project, join(project.work, "server"));
    await Promise.all([bundlePage(project, join(project.work, "web"), rules.files, true), bundleEdit(project, join(project.work, "web"), rules.files)]);
    return new Set(allText(join(project.work, "web")).match(/(SECRET|SHARED) [a-z ]+/g));
  };
  assert.deepEqual(await told({}), new Set(["SHARED by a behaviour", "SHARED by a system"]));
  assert.equal((await told({ tickwind: { solo: true } })).size, 7);
});

test("a page's rules work out the same constants as the server's, with the same arithmetic", async () => {
  const project = new Project(gameOf({
    "node_modules/two-faced/package.json": '{ "type": "module", "exports": { "node": "./node.js", "default": "./page.js" } }',
    ...Object.fromEntries(["node", "page"].map((name) => [`node_modules/two-faced/${name}.js`, "export const wave = (x) => Math.sin(x);"])),
    "src/game.ts": `
      import { Game } from "tickwind";
      import { wave } from "two-faced";
      const items: string[] = [], define = (name: string) => items.push(name);
      const SWORD = define("sword"), BOW = define("bow"), HALF=8/Math.sqrt(4);
      export default new Game(String([BOW, HALF, items, wave(0)])).onServer(() => SWORD);`,
  }));
  const [rules, site] = [await bundleServer(project, join(project.work, "server")), join(project.work, "web")];
  globalThis.tickwindApi = await import("../dist/index.js");
  const forPage = await import(`data:text/javascript,${encodeURIComponent(readFileSync(join(site, await bundleEdit(project, site, rules.files)), "utf8"))}`);
  assert.deepEqual([forPage.default.name, (await import(rules.url)).default.name], Array(2).fill("2,4,sword,bow,0"));
  await bundlePage(project, join(project.work, "page"), rules.files, true);
  assert.match(allText(join(project.work, "page")), /wave = \(x\) => forRules\.Math\.sin/);
});

test("a page that would need something of a server's file is not built", async () => {
  const project = new Project(gameOf({
    "src/loot.server.ts": "export const { RATE } = { RATE: 3 };",
    "src/game.ts": 'import { Game } from "tickwind"; import { RATE } from "./loot.server.ts"; export default new Game("x").tickRate(RATE);',
  }));
  await assert.rejects(bundleEdit(project, project.work, new Set()), (thrown) => assert.match(failureOf(thrown), /src\/loot.server.ts: `RATE` is used by code that pages run/) ?? true);
});

test("only a page that draws for itself does without the renderer", async () => {
  for (const [example, hasRenderer] of [["first-game", true], ["toppling", false]]) {
    const project = new Project(gameOf({ "src/game.ts": "" }));
    cpSync(join(PACKAGES, "examples", example), project.root, { recursive: true, filter: (path) => !path.includes("node_modules") });
    const rules = await bundleServer(project, join(project.work, "server"));
    assert.equal((await bundlePage(project, join(project.work, "web"), rules.files, false)).hasRenderer, hasRenderer, example);
  }
});

test("the README's first game is the example, and is no longer than the one in Rust", () => {
  const [rust, script] = ["rust,no_run", "ts"].map((kind) => read("../README.md").match(new RegExp(`^\`\`\`${kind}\n([^]*?)^\`\`\``, "m"))[1]);
  assert.equal(script, read("examples/first-game/src/game.ts"));
  assert.ok(script.split("\n").length <= rust.split("\n").length && script.length <= rust.length);
});

test("the tutorial's game has sound types, and passes its test", () => {
  const folder = gameOf({});
  cpSync(join(PACKAGES, "create-tickwind/template"), folder, { recursive: true });
  followTutorial("tutorial-typescript.md", folder);
  execFileSync(process.execPath, [join(PACKAGES, "node_modules/typescript/bin/tsc"), "--project", folder], { stdio: "inherit" });
  const { status, output } = tickwind(folder, "test");
  assert.ok(status === 0 && /pass 1\b/.test(output), output);
});
