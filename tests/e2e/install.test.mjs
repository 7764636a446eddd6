// From an empty folder to a hosted game, by way of the tutorial.
//
// To be quick, it reuses the workspace's build of other people's crates and optimises none of the
// engine's in the server. Two variables make it slower and stricter:
//
//   INSTALL_FROM=packages   installs from what `cargo package` makes, and not from a git URL
//   INSTALL_AS=user         leaves the game's profiles alone, and runs a full `tickwind build`

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { start, until } from "./arena.mjs";
import { launch, scratch } from "./examples.mjs";
import { rig } from "./rig.mjs";
import { needs, testNeeding } from "./needs.mjs";
import { followTutorial } from "./tutorial.mjs";

const test = testNeeding("chromium", "time");

const [ROOT, CACHE] = [process.cwd(), join(process.env.EXAMPLES_BIN, "../..")];
const [FROM_PACKAGES, AS_USER] = [process.env.INSTALL_FROM === "packages", process.env.INSTALL_AS === "user"];
const CRATES = readdirSync(join(ROOT, "crates"));

const read = (path) => readFileSync(path, "utf8");
const runIn = (cwd, env) => (program, ...words) =>
  execFileSync(program, words, { cwd, env: { ...process.env, ...env }, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

/** The working tree as a repository. The same files give the same URL and commit, and so no new build. */
function fromGit() {
  const [repository, date] = [join(CACHE, "install.git"), "2020-01-01T00:00:00Z"];
  runIn(ROOT)("git", "init", "--quiet", "--bare", "--initial-branch=main", repository);
  const git = (...words) => runIn(ROOT, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date })(
    "git", "--git-dir", repository, "--work-tree", ROOT, "-c", "user.name=Test", "-c", "user.email=test@example.com", ...words).trim();
  git("add", "--all");
  git("update-ref", "HEAD", git("commit-tree", "--no-gpg-sign", "-m", "The working tree", git("write-tree")));
  const url = pathToFileURL(repository).href;
  return { source: ["--locked", "--git", url, "tickwind-cli"], origin: `git = "${url}", rev = "${git("rev-parse", "HEAD")}"` };
}

function fromPackages(folder) {
  runIn(ROOT)("cargo", "package", "--quiet", "--workspace", "--no-verify", "--allow-dirty", "--target-dir", folder);
  const files = readdirSync(join(folder, "package")).filter((name) => /^tickwind.*\.crate$/.test(name));
  files.forEach((file) => runIn(folder)("tar", "xzf", join("package", file)));
  const paths = Object.fromEntries(files.map((file) => [file.replace(/-\d.*/, ""), join(folder, file.replace(".crate", ""))]));
  const patches = Object.entries(paths).map(([name, path]) => `--config=patch.crates-io.${name}.path="${path}"`);
  return { source: ["--path", paths["tickwind-cli"], ...patches], origin: `tickwind = { path = "${paths.tickwind}" }` };
}

/** Gives a game the workspace's native profile, with the engine's own crates not optimised. */
function hasten(game) {
  const [manifest, ours] = [read(join(game, "Cargo.toml")), read(join(ROOT, "Cargo.toml"))];
  const engine = CRATES.filter((name) => !/-(build|cli|testbed)$/.test(name)).map((name) => `${name} = { opt-level = 0 }\n`).join("");
  const native = ours.slice(ours.indexOf("[profile.dev]"), ours.indexOf("[profile.release]"));
  const profiles = native.replace(/^(tickwind|brotli).*\n/gm, "").replace("[profile.dev.package]\n", `$&${engine}`);
  writeFileSync(join(game, "Cargo.toml"), manifest.replace(/\[profile\.dev\][^]*(?=\[workspace\])/, profiles));
}

async function open(browser, url) {
  const page = await browser.newPage({ viewport: { width: 320, height: 200 } });
  await page.goto(url);
  return page;
}

test("the command is installed, makes a game, builds it and serves it", async (t) => {
  const home = scratch(t);
  // Programs land in a folder of the test's own, and only what they are built from is shared.
  const env = { CARGO_BUILD_BUILD_DIR: CACHE, CARGO_TARGET_DIR: join(home, "target") };
  const { source, origin } = FROM_PACKAGES ? fromPackages(scratch(t)) : fromGit();
  const plain = ["opt-level=0", "debug=false", "package.tickwind-physics.opt-level=0"].map((setting) => `--config=profile.dev.${setting}`);
  runIn(home, env)("cargo", "install", "--quiet", "--root", home, ...source, "--debug", "--no-default-features", ...plain);

  const [tickwind, game] = [join(home, "bin/tickwind"), join(home, "gold-rush")];
  runIn(home)(tickwind, "new", "gold-rush");
  assert.ok(read(join(game, "Cargo.toml")).includes(origin), read(join(game, "Cargo.toml")));
  const run = runIn(game, env);
  if (!AS_USER) hasten(game);
  assert.match(run("cargo", "test", "--quiet", "--no-default-features", "--test", "play"), /1 passed/);
  followTutorial("tutorial.md", game);
  assert.match(run("cargo", "test", "--quiet", "--no-default-features", "--test", "play"), /1 passed/);

  await t.test("what `build` writes is joined by two browsers and a bot", needs(["unix", "time"]), async (t) => {
    mkdirSync(join(game, "web"));
    writeFileSync(join(game, "web/index.html"), `<!doctype html><meta charset="utf-8"><canvas id="tickwind" style="width: 300px; height: 170px"></canvas><p></p><script type="module" src="own.js"></script>`);
    writeFileSync(join(game, "web/own.js"), `import { on } from "./tickwind.js"; document.querySelector("p").append("Ours: " + typeof on);`);
    run(tickwind, "build", ...(AS_USER ? [] : ["--quick"]));
    const server = start(t, join(game, "dist/server"), ["serve", "--port", "0"], { cwd: home });
    const url = await until(() => `a URL, after ${server.log}`, () => server.lines[0]);
    const browser = await launch(t);
    const pages = [await open(browser, `${url}?name=Ann`), await open(browser, `${url}?name=Bo`)];
    start(t, join(game, "dist/server"), ["bots", url, "-n", "1"]);
    for (const name of ["Ann", "Bo", "Guest bot 1"]) {
      await until(() => `${name}, after ${server.log}`, () => server.log.some((line) => line.includes(`joined as "${name}"`)));
    }
    await pages[0].getByText("Ours: function").waitFor();
    const { headers } = await fetch(`${url}/${readdirSync(join(game, "dist/web")).find((name) => name.endsWith(".wasm"))}`, { method: "HEAD", headers: { "accept-encoding": "br, gzip" } });
    assert.deepEqual([headers.get("content-encoding"), /immutable/.test(headers.get("cache-control"))], [AS_USER ? "br" : "gzip", true]);

    server.child.kill("SIGTERM");
    await until("the page to be warned", async () => /will stop/.test(await pages[0].getAttribute("#tickwind", "data-notice")));
    await until("the page to say why", async () => pages[0].getByText("the server has stopped").isVisible());
    await Promise.all(pages.map((page) => page.close()));
  });

  await t.test("`dev` keeps the match through new assets, a failed build and new code, until Enter", needs(["unix", "time"]), async (t) => {
    mkdirSync(join(game, "assets"));
    rmSync(join(game, "web"), { recursive: true, force: true });
    const file = join(game, "src/lib.rs");
    const probe = (build) => `$&.on_frame(|frame| frame.publish("me", format!("${build} {:?}", frame.me())))`;
    const code = read(file);
    writeFileSync(file, code.replace(".predict(walk)", probe("first")));
    // Whoever has once opened a page without WebGPU gets a client with WebGL2 from the start.
    mkdirSync(join(env.CARGO_TARGET_DIR, "dev/gold-rush"), { recursive: true });
    if (!AS_USER) writeFileSync(join(env.CARGO_TARGET_DIR, "dev/gold-rush/webgl"), "");
    const dev = start(t, tickwind, ["dev", "--port", "0"], { cwd: game, env: { ...process.env, ...env }, stdio: "pipe" });
    const count = (pattern) => dev.log.filter((line) => pattern.test(line)).length;
    const page = await open(await launch(t), await until(() => `a URL, after ${dev.log}`, () => dev.lines[0]));
    const joins = (times) => until(() => `join ${times}, after ${dev.log.join("\n")}`, () => count(/joined as/) === times);
    const playerIn = (build, isWanted = () => true) => until(() => `the ${build} build, after ${dev.log.join("\n")}`, async () => {
      const [, player] = (await page.getAttribute("#tickwind", "data-me").catch(() => ""))?.match(`^${build} Some(.*)`) ?? [];
      return isWanted(player) && player;
    });
    await page.getByRole("button", { name: "Play", exact: true }).dispatchEvent("click", {}, { timeout: 120_000 });
    const player = await playerIn("first");

    writeFileSync(join(game, "assets/ribbon.glb"), rig());
    await joins(2);
    assert.deepEqual([count(/assets have changed/), count(/code has changed/)], [1, 0]);
    assert.equal(await playerIn("first"), player);

    writeFileSync(file, `${code} fn oops() -> u8 { "text" }`);
    await until("the page to show the error", () => page.getByText(/mismatched types[^]*src.lib\.rs/).isVisible());
    assert.equal(count(/^stopped/), 1, "the old build does not play on");
    writeFileSync(file, code.replace(".predict(walk)", probe("second")));
    assert.equal(await playerIn("second"), player);

    dev.child.stdin.write("\n");
    await playerIn("second", (next) => next !== player);

    dev.child.kill("SIGKILL");
    await until("the server to stop with it", () => count(/^stopped/) === 4);
  });
});
