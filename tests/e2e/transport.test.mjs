// The browser's link against a real host.
/* global link -- `open` defines it in each page */

import assert from "node:assert/strict";
import { join } from "node:path";
import { launch, serve } from "./examples.mjs";
import { needs, testNeeding } from "./needs.mjs";

const test = testNeeding("chromium", "time");

const site = join(process.env.EXAMPLES_WEB, "echo");

/** A page with `link` connected, and `next()` to wait for a text or for the link's end. */
async function open(browser, url, transport) {
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  page.on("pageerror", (error) => assert.fail(error));
  await page.goto(url);
  await page.waitForSelector("[data-started]");
  await page.evaluate(async (transport) => {
    const module = await import("./echo.js");
    window.link = new module.Client(transport);
    link.send("early");
    window.next = async () => {
      try {
        for (;;) {
          const text = link.receive();
          if (text !== undefined) return text;
          await new Promise((done) => setTimeout(done, 5));
        }
      } catch (error) {
        return error.message;
      }
    };
  }, transport);
  return page;
}

const next = (page) => page.evaluate(() => next());

test("a page talks by the transport that it should", { timeout: 300_000 }, async (t) => {
  const browser = await launch(t);
  for (const [flags, name, asked, used] of [
    [[], "127.0.0.1", "auto", "webtransport"],
    [[], "localhost", "webtransport", "webtransport"],
    [[], "127.0.0.1", "websocket", "websocket"],
    [["--tls"], "127.0.0.1", "auto", "webtransport"],
    [["--no-udp"], "127.0.0.1", "auto", "websocket"],
  ]) {
    const { url } = await serve(t, site, ...flags);
    const page = await open(browser, url.replace("127.0.0.1", name), asked);
    assert.equal(await next(page), "early");
    await page.waitForFunction((used) => link.name() === used, used);

    // Even on loopback a datagram may be lost, so what is missing is sent again.
    const heard = await page.evaluate(async () => {
      const missing = new Set(Array.from({ length: 500 }, (_, n) => String(n).padEnd(1150)));
      while (missing.size > 0) {
        missing.forEach((text) => link.send(text));
        await new Promise((done) => setTimeout(done, 500));
        for (let text; (text = link.receive()); ) missing.delete(text);
      }
      return link.name();
    });
    assert.equal(heard, used);

    const last = await page.evaluate(async () => {
      const again = setInterval(() => link.send("bye"), 50);
      const texts = [];
      while (!/^(closed|lost)/.test(texts.at(-1))) texts.push(await next());
      clearInterval(again);
      return [texts.includes("bye"), texts.at(-1)];
    });
    assert.deepEqual(last, [true, "closed: the other end closed the connection"]);
    await page.close();
  }
  const { url } = await serve(t, site, "--no-udp");
  const refusal = await next(await open(browser, url, "webtransport"));
  assert.equal(refusal, "lost: cannot use WebTransport: the server does not offer it");
});

test("leaving is deliberate, a pause is survived, and a dead host is lost", { timeout: 300_000, ...needs(["unix"]) }, async (t) => {
  const browser = await launch(t);
  const { host, url, line } = await serve(t, site);
  const pages = [];
  for (const transport of ["auto", "auto", "auto", "websocket"]) {
    pages.push(await open(browser, url, transport));
    assert.equal(await next(pages.at(-1)), "early");
  }
  const [dropped, closed, ...paused] = pages;
  await dropped.evaluate(() => link.free());
  assert.match(await line(), / left: /);
  await closed.goto("about:blank");
  assert.match(await line(), / left: /);

  // No script runs for longer than the host waits for a silent peer.
  const debuggers = await Promise.all(paused.map((page) => page.context().newCDPSession(page)));
  for (const each of debuggers) await each.send("Debugger.enable").then(() => each.send("Debugger.pause"));
  await new Promise((done) => setTimeout(done, 13_000));
  for (const each of debuggers) await each.send("Debugger.disable");
  for (const page of paused) {
    await page.evaluate(() => link.send("awake"));
    assert.equal(await next(page), "awake");
  }

  host.kill("SIGSTOP");
  for (const end of await Promise.all(paused.map(next))) assert.match(end, /^lost: nothing was heard/);
});
