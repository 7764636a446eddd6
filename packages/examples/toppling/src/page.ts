// The page: a three.js scene, and a menu in HTML.

import { Color, DirectionalLight, Fog, HemisphereLight, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import type { Frame } from "tickwind";
import { playInThree } from "tickwind/three";
import game, { Rebuild, Toppled } from "./game.ts";

const byId = <T extends HTMLElement>(id: string): T => document.getElementById(id) as T;
const [canvas, menu, hud] = [byId<HTMLCanvasElement>("tickwind"), byId<HTMLFormElement>("menu"), byId("hud")];

const [scene, camera] = [new Scene(), new PerspectiveCamera(60, 1, 0.1, 300)];
const renderer = new WebGLRenderer({ canvas, antialias: true });
const sun = new DirectionalLight(0xffffff, 2);
sun.position.set(3, 6, 2);
scene.background = new Color(0xbfd9f2);
scene.fog = new Fog(scene.background, 40, 200);
scene.add(sun, new HemisphereLight(0xffffff, 0x445533, 1.2));

new ResizeObserver(() => {
  renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
  camera.aspect = canvas.clientWidth / canvas.clientHeight;
}).observe(canvas);

function showMenus(frame: Frame): void {
  const { status } = frame.connection();
  [menu.hidden, hud.hidden] = [status !== "Title", status !== "Playing"];
  byId<HTMLInputElement>("steers").checked = frame.preference("steers") === "true";
  const scores = frame.query(Toppled).rows().map(([{ name, count }]) => `${name}: ${count} toppled`).join("\n");
  if (byId("scores").textContent !== scores) byId("scores").textContent = scores;
  frame.publish("corrections", String(frame.stats().corrections));
}

const page = await playInThree(game, { scene, camera, waitsToJoin: true, onFrame: showMenus, render: () => renderer.render(scene, camera) });

menu.onsubmit = (event) => {
  event.preventDefault();
  page.inFrame((frame) => {
    frame.setPlayerName(byId<HTMLInputElement>("name").value);
    frame.join();
  });
  canvas.focus();
};
byId<HTMLInputElement>("steers").onchange = (event) => {
  const { checked } = event.target as HTMLInputElement;
  page.inFrame((frame) => frame.setPreference("steers", String(checked)));
  canvas.focus();
};
byId("rebuild").onclick = () => page.inFrame((frame) => frame.send(Rebuild()));
byId("leave").onclick = () => page.inFrame((frame) => frame.leave());
