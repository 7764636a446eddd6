// Who gets through to a server, and what its log says of those who do not. All is on loopback.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, test } from "node:test";
import { until } from "./arena.mjs";
import { scratch } from "./examples.mjs";
import { hotel } from "./hotel.mjs";

const UPGRADE = { connection: "Upgrade", upgrade: "websocket", "sec-websocket-version": "13", "sec-websocket-key": "dGhlIHNhbXBsZSBub25jZQ==" };

/** Asks for /play, and gives the status. A WebSocket stays open, and silent, until the test ends. */
function play(t, host, headers = {}) {
  return new Promise((resolve, reject) => {
    const asked = request(`${host.url}/play`, { headers: { ...UPGRADE, ...headers }, agent: false }).on("error", reject);
    asked.on("response", (response) => resolve(response.resume().statusCode));
    asked.on("upgrade", (_, socket) => {
      t.after(() => socket.destroy());
      socket.on("error", () => {}).resume();
      resolve(101);
    });
    asked.end();
  });
}

const refusal = (host, pattern) => until(`a refusal like ${pattern}`, () => host.events("refused").find((entry) => pattern.test(entry.reason)));

describe("connections", { concurrency: 2 }, () => {
  test("hundreds of idle connections and silent WebSockets keep no player out", async (t) => {
    const host = await hotel(t);
    for (let count = 0; count < 300; count++) {
      const socket = connect(new URL(host.url).port, "127.0.0.1").on("error", () => {});
      t.after(() => socket.destroy());
      await once(socket, "connect");
    }
    assert.equal(await host.health(), "ok");
    await refusal(host, /closed to make room/);

    assert.deepEqual(new Set(await Promise.all(Array.from({ length: 60 }, () => play(t, host)))), new Set([101]));
    for (let count = 0; count < 240; count++) await play(t, host);
    await refusal(host, /the server is busy/);
    host.bots("-n", "1");
    await until("the player", () => host.events("joined").length);
  });

  test("each kind of refusal is logged with its address, and a flood of one is counted", async (t) => {
    const host = await hotel(t, ["--trusted-proxy", "127.0.0.1", "--sockets-per-address", "1", "--sockets", "2"]);
    const withoutPort = { origin: "https://game.test:8443", host: "game.test", "x-forwarded-for": "192.0.2.7" };
    for (let count = 0; count < 300; count++) assert.equal(await play(t, host, withoutPort), 403);
    const origin = await refusal(host, /"https:\/\/game\.test:8443" does not match the Host header "game\.test"/);
    assert.equal(origin.address, "192.0.2.7");

    const from = (address) => play(t, host, { "x-forwarded-for": address });
    assert.deepEqual([await from("192.0.2.1"), await from("192.0.2.1"), await from("192.0.2.2"), await from("192.0.2.3")], [101, 429, 101, 503]);
    assert.equal((await fetch(`${host.url}/play`)).status, 400);
    assert.equal((await refusal(host, /already has 1 links/)).address, "192.0.2.1");
    assert.equal((await refusal(host, /every socket is in use/)).address, "192.0.2.3");
    await refusal(host, /not a WebSocket's/);
    await refusal(host, /no hello in time/);
    assert.equal(await host.metric('tickwind_refusals_total{what="connection"}'), 303);

    host.child.kill("SIGTERM");
    await host.exit;
    const flood = host.events("refused").filter((entry) => entry.reason === origin.reason);
    assert.ok(flood.length < 300);
    assert.equal(flood.reduce((sum, entry) => sum + 1 + (entry.suppressed ?? 0), 0), 300);
  });

  test("SIGHUP reloads the certificate, keeps a good one over a bad, and stops nothing", async (t) => {
    const [certificate, key] = ["chain.pem", "key.pem"].map((name) => join(scratch(t), name));
    const subject = ["-subj", "/CN=hotel", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=critical,CA:FALSE"];
    const issue = (to = certificate) => execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", to, ...subject], { stdio: "ignore" });
    issue();
    const host = await hotel(t, ["--tls-cert", certificate, "--tls-key", key]);
    const joins = async (count) => {
      const bots = host.bots("-n", "1", "--trust", certificate);
      await until(() => `a player: ${bots.log}`, () => host.events("joined").length === count);
      return bots;
    };
    issue(join(scratch(t), "other.pem"));
    host.child.kill("SIGHUP");
    assert.match((await until("the error", () => host.events("not_reloaded")[0])).message, /it is not the key of/);
    const early = await joins(1);

    issue();
    host.child.kill("SIGHUP");
    await until("the reload", () => host.events("reloaded").length);
    await joins(2);
    early.child.kill("SIGINT");
    assert.equal(await early.exit, 0, early.log.join("\n"));

    const plain = await hotel(t);
    plain.child.kill("SIGHUP");
    await until("the signal", () => plain.events("hangup").length);
    assert.equal(await plain.health(), "ok");
  });
});
