// Players who come back: lobbies and profiles in browsers, and tokens from a stock JWT library.
// SCREENSHOTS names a folder for the pictures.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { test } from "node:test";
import { SignJWT, exportJWK, exportSPKI, generateKeyPair } from "jose";
import { open, until } from "./arena.mjs";
import { launch, scratch } from "./examples.mjs";
import { hotel, locksmith, serve } from "./hotel.mjs";
import { needs } from "./needs.mjs";
import { freePort } from "./postgres.mjs";
import { frames, layoutFaults } from "./widgets.mjs";

const SUMO = join(process.env.EXAMPLES_BIN, "sumo");
/** Few pixels are quick to draw in software. */
const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true, deviceScaleFactor: process.env.SCREENSHOTS ? 1 : 0.25 };
const SOLO_KEY = "tickwind-store:sumo";

async function sumo(t) {
  const [store, env] = [join(scratch(t), "sumo.sqlite"), { TICKWIND_PORT: await freePort() }];
  return () => serve(SUMO, t, ["--web", join(process.env.EXAMPLES_WEB, "sumo"), "--store", store, "--bots", "0", "--drain", "0"], env);
}

/** Each is a browser of its own, with its own storage. */
async function player(browser, url, script) {
  const context = await browser.newContext(PHONE);
  const tab = async (address) => {
    const opened = await open({ newPage: () => context.newPage() }, address, "connection", { script });
    const { page, fact } = opened;
    page.setDefaultTimeout(120_000);
    const sees = (text) => page.getByText(text, { exact: true }).first().waitFor();
    const isTidy = async (name) => {
      await page.evaluate(frames, 2);
      if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, `sumo-${name}.png`) });
      assert.deepEqual(await page.evaluate(layoutFaults, []), [], name);
    };
    const has = (coins) => until(`${coins} coins`, async () => (await fact("coins")) === String(coins));
    return { ...opened, sees, isTidy, has, tab, press: (name) => page.getByRole("button", { name, exact: true }).tap() };
  };
  return tab(url);
}

test("two browsers meet by a code and play, and have their winnings after a restart", needs(["chromium", "unix", "time"]), async (t) => {
  const [start, browser] = [await sumo(t), await launch(t)];
  const server = await start();
  const [ann, bo] = [await player(browser, `${server.url}?name=Ann`), await player(browser, `${server.url}?name=Bo`)];
  await ann.press("Private room");
  const link = await ann.page.getByRole("textbox", { name: "Invitation link" }).inputValue();
  const code = new URL(link).searchParams.get("code");
  await ann.sees(code);
  await bo.page.getByRole("textbox", { name: "Code" }).fill(code.toLowerCase());
  await bo.isTidy("hall");
  await bo.press("Join");
  await ann.sees("Bo");
  await ann.press("Ready");
  await bo.sees("is ready");
  await bo.isTidy("gathering");
  await bo.press("Ready");
  await bo.has(1);
  await bo.isTidy("play");
  await bo.page.keyboard.down("s");
  await ann.sees("Results");
  await ann.isTidy("results");
  await ann.has(11);

  await t.test("a reload leaves no ghost", async () => {
    await bo.page.reload();
    await bo.has(1);
    assert.equal(await server.metric("tickwind_players"), 2);
    await bo.page.getByRole("button", { name: "Leave the room" }).waitFor();
  });

  server.child.kill("SIGTERM");
  assert.equal(await server.exit, 0);
  await start();
  await ann.sees("Ann has won 1");
  await bo.sees("Quick play");
  await ann.sees("Coins: 11");
  await bo.has(1);

  await t.test("an invitation opens in a second tab, which takes over, and the first is told", async () => {
    await bo.press("Public room");
    const invitation = await bo.page.getByRole("textbox", { name: "Invitation link" }).inputValue();
    await ann.sees("Duel, 1 of 2");
    await ann.isTidy("list");
    const second = await ann.tab(invitation);
    await second.press("Play");
    await second.sees("Bo");
    await second.has(11);
    await ann.page.getByText("joined again from somewhere else").waitFor();
  });
  assert.deepEqual([...ann.errors, ...bo.errors], []);
});

test("a page that plays alone opens the first release's store, and keeps its profile through a reload", needs(["chromium", "time"]), async (t) => {
  const [{ url }, browser] = [await (await sumo(t))(), await launch(t)];
  const fixture = readFileSync(new URL("fixtures/sumo-store-1.txt", import.meta.url), "utf8").trim();
  const alone = await player(browser, `${url}?solo`, `localStorage[${JSON.stringify(SOLO_KEY)}] ??= "${fixture}"`);
  await alone.has(1);
  await alone.press("Quick play");
  await alone.press("Ready");
  await alone.has(2);
  const stored = () => alone.page.evaluate((key) => localStorage[key], SOLO_KEY);
  const before = await stored();
  await until("a write", async () => (await stored()) !== before);
  await alone.page.reload();
  await until("at least 2 coins", async () => Number(await alone.fact("coins")) >= 2);
});

test("tokens that jose signs by HS256, RS256 and ES256 are taken, with a JWKS whose keys change", async (t) => {
  const pairs = Object.fromEntries(await Promise.all(["RS256", "ES256"].map(async (alg) => [alg, await generateKeyPair(alg)])));
  const published = async (alg) => ({ ...(await exportJWK(pairs[alg].publicKey)), kid: alg });
  const keys = [await published("RS256")];
  const login = createServer((_, response) => response.end(JSON.stringify({ keys }))).listen(0, "127.0.0.1");
  t.after(() => login.close());
  await once(login, "listening");
  const { key } = locksmith(t);
  const host = await hotel(t, ["--jwks", `http://127.0.0.1:${login.address().port}/jwks.json`, "--token-key", key, "--token-issuer", "login"]);

  const sign = (alg, claims, secret = pairs[alg]?.privateKey ?? readFileSync(key)) =>
    new SignJWT({ aud: "hotel", iss: "login", name: "Zoë", ...claims }).setProtectedHeader({ alg, kid: alg }).setExpirationTime("5m").sign(secret);
  async function outcome(token) {
    const seen = host.entries().length;
    const bot = host.bots("-n", "1", "--token", await token);
    const entry = await until("an answer", () => host.entries().slice(seen).find((it) => ["joined", "refused"].includes(it.event)));
    bot.child.kill("SIGKILL");
    return entry.reason ?? `${entry.account} as ${entry.name}`;
  }
  assert.equal(await outcome(sign("HS256", { sub: "u1", aud: undefined })), "u1 as Zoë");
  assert.equal(await outcome(sign("RS256", { sub: "auth0|2", roles: "r".repeat(2500) })), "auth0|2 as Zoë");
  assert.match(await outcome(sign("RS256", { sub: "u3", aud: undefined })), /another game/);
  assert.match(await outcome(sign("RS256", { sub: "u3", iss: "other" })), /another issuer/);
  assert.match(await outcome(sign("HS256", { sub: "u3" }, Buffer.from(await exportSPKI(pairs.RS256.publicKey)))), /not valid/);
  assert.match(await outcome(sign("ES256", { sub: "u4" })), /key that this server lacks/);
  keys[0] = await published("ES256");
  await until("the new key", async () => (await outcome(sign("ES256", { sub: "u4" }))) === "u4 as Zoë");
  assert.match(await outcome(sign("RS256", { sub: "u5" })), /key that this server lacks/);
});
