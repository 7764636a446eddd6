// The inspector, in a page of the example `room`.

import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { open, patch, until } from "./arena.mjs";
import { launch } from "./examples.mjs";
import { testNeeding } from "./needs.mjs";
import { assistant, roomFolder, serveRoom } from "./tools.mjs";

const test = testNeeding("chromium", "time");

/** A software renderer is slow, so it is given few pixels. */
const PIXELS = Number(process.env.PIXELS ?? 0.5);
const SITE = ["--web", join(process.env.EXAMPLES_WEB ?? "", "room"), "--dev", "--handover", "handover"];

/** A page whose inspector has been opened. It is told where the tools are as `tickwind dev` would tell it. */
async function inspect(t, folder, url) {
  const { page, errors } = await open(await launch(t), `${url}/?quality=low`, "backend", { viewport: { width: 1000, height: 600 }, deviceScaleFactor: PIXELS });
  await page.route("**/dev.json", (route) => route.fulfill({ json: { tools: readFileSync(join(folder, "tools"), "utf8").split("#")[0] } }));
  await page.locator('#tickwind[data-connection="playing"]').waitFor({ timeout: 120_000 });
  await page.keyboard.press("F8");
  page.setDefaultTimeout(30_000);
  const shoot = (name) => page.screenshot({ scale: "css", path: process.env.PICTURES && join(process.env.PICTURES, `${name}.png`) });
  return { page, errors, shoot, press: (name) => page.getByRole("button", { name, exact: true }).click() };
}

test("a prop is selected, moved and saved, and is in its new place after a restart", async (t) => {
  const folder = roomFolder(t);
  const server = await serveRoom(t, folder, ...SITE);
  const { call } = await assistant(t, folder);
  const { page, errors, shoot, press } = await inspect(t, folder, server.url);
  const { found: [crate] } = await call("find", { with: ["Loot"] });
  const place = async () => (await call("find", { with: ["Loot"] })).found.find((it) => it.name === crate.name).at;
  const heading = page.getByRole("heading", { name: `${crate.name} ${crate.entity}` });

  // It is found by name, the camera goes to it, and then it is chosen again by a click on it.
  await page.getByLabel("Search").fill(crate.name);
  await page.getByRole("treeitem", { name: crate.entity }).click();
  await heading.waitFor();
  await press("Go to the selected thing");
  await page.getByLabel("Search").fill("Assist");
  await page.getByText("0 found").waitFor();
  await page.getByLabel("Search").fill("");
  await page.getByRole("treeitem").first().click();
  await heading.waitFor({ state: "detached" });
  await page.mouse.click(508, 292);
  await heading.waitFor();
  const outline = async () => patch(PNG.sync.read(await shoot("selected")), (r, g, b, x) => x > 250 && x < 680 && r < 140 && g > 200 && b > 225).count;
  await until("its outline", async () => (await outline()) > 100);

  const worth = page.getByLabel("Loot.worth", { exact: true });
  const before = await worth.inputValue();
  await worth.fill("55");
  await worth.press("Enter");
  await until("the edit", async () => (await call("read", { entity: crate.name })).values.Loot.worth === 55);
  await press("Undo");
  await until("the old worth", async () => (await worth.inputValue()) === before);

  const tip = await page.getByRole("button", { name: "Move along X" }).boundingBox();
  const [x, y] = [tip.x + tip.width / 2, tip.y + tip.height / 2];
  await page.mouse.move(x, y);
  await page.mouse.down();
  await page.mouse.move(x - (x - 500) * 0.7, y - (y - 300) * 0.7, { steps: 4 });
  await page.mouse.up();
  await until("the move", async () => (await place())[0] < crate.at[0] - 0.4);
  await press("Why is Pose so");
  await page.getByText("an edit from the tools").first().waitFor();
  await press("Plot Pose.position");
  await page.getByRole("img", { name: `Pose.position of ${crate.entity}` }).waitFor();

  // Scrubbing back shows it where it was, in its fields and in the picture.
  await press("Pause");
  const [moved, field] = [await place(), page.getByLabel("Pose.position.x")];
  const handle = async () => (await page.getByRole("button", { name: "Move along Y" }).boundingBox()).x;
  await shoot("moved");
  const drawnAt = await handle();
  await page.getByLabel("Timeline").press("Home");
  await until("the old place", async () => Math.abs(await field.inputValue() - crate.at[0]) < 0.01 && Math.abs(await handle() - drawnAt) > 30);
  await shoot("rewound");
  await press("Resume");
  await until("the new place", async () => Math.abs(await handle() - drawnAt) < 5 && await outline() > 100);

  await press("Save to the level");
  await page.getByText("Saved to room.edits.json.").waitFor();
  await server.stop();
  rmSync(join(folder, "handover"), { recursive: true });
  await serveRoom(t, folder, ...SITE, "--port", new URL(server.url).port);
  assert.ok((await place()).every((it, axis) => Math.abs(it - moved[axis]) < 0.05), `${await place()} for ${moved}`);
  await page.getByText("Waiting for the server").waitFor({ state: "detached" });
  await page.keyboard.press("F8");
  await page.getByLabel("Search").waitFor({ state: "detached" });
  assert.deepEqual(errors, []);
});

test("among 50,000 entities, any can be scrolled to, searched for and edited", async (t) => {
  const folder = roomFolder(t);
  const name = (number) => `<i>Post ${number}</i>`;
  const nodes = Array.from({ length: 50_000 }, (_, number) => ({ name: name(number), translation: [number % 250, 0, Math.floor(number / 250)], extras: { "Loot.worth": number } }));
  writeFileSync(join(folder, "room.glb"), JSON.stringify({ asset: { version: "2.0" }, nodes }));
  const { address } = await serveRoom(t, folder);
  const [page, errors] = [await (await launch(t)).newPage({ viewport: { width: 1000, height: 600 } }), []];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(String(address));
  page.setDefaultTimeout(30_000);
  const timed = async (what, work) => {
    const began = Date.now();
    await work();
    t.diagnostic(`${what}: ${Date.now() - began} ms`);
  };
  await page.getByText("50,001 listed").waitFor();
  await timed("to the end of the tree", async () => {
    await page.getByRole("tree").evaluate((list) => (list.scrollTop = list.scrollHeight));
    await page.getByText(name(49_999)).waitFor();
  });
  assert.ok(await page.getByRole("treeitem").count() < 100);
  await timed("a search", async () => {
    await page.getByLabel("Search").fill("post 31415<");
    await page.getByText("1 found", { exact: true }).waitFor();
  });
  const worth = page.getByLabel("Loot.worth", { exact: true });
  await timed("a selection", async () => {
    await page.getByText(name(31_415)).click();
    await worth.waitFor();
  });
  assert.equal(await worth.inputValue(), "31415");
  await timed("an edit", async () => {
    await worth.fill("7");
    await worth.press("Enter");
    await page.locator("button:enabled", { hasText: "Undo" }).waitFor();
  });
  await timed("the first step into the past", async () => {
    await page.getByLabel("Timeline").press("Home");
    await until("the old worth", async () => (await worth.inputValue()) === "31415");
  });
  assert.deepEqual(errors, []);
});
