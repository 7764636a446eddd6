// Arrows that move the selected thing along the world's axes, and rings that turn it about them.

import { latestOnly } from "./calls.js";
import { make } from "./dom.js";
import { AXES, about, add, cross, dot, pixelAt, project, ray, turned } from "./vectors.js";

/** In pixels. */
const [ARROW, RING] = [96, 58];
/** With Shift held, the metres and the radians that a drag goes by. */
const SNAP = [0.25, Math.PI / 12];

/** @typedef {import("./vectors.js").Vector} Vector */
/** @typedef {import("./vectors.js").Pose} Pose */

/** @type {(centre: Vector, axis: Vector, ray: Vector[]) => number} Where along the axis the ray comes nearest. */
function along(centre, axis, [origin, way]) {
  const across = cross(way, cross(axis, way));
  return dot(add(origin, centre, -1), across) / dot(axis, across);
}

/** @type {(centre: Vector, number: number, ray: Vector[]) => number} The angle about an axis at which the ray meets its ring's plane. */
function round(centre, number, [origin, way]) {
  const offset = add(add(origin, way, (centre[number] - origin[number]) / way[number]), centre, -1);
  return Math.atan2(offset[(number + 2) % 3], offset[(number + 1) % 3]);
}

/**
 * @param {import("./inspector.js").Inspector} inspector
 * @param {(event: PointerEvent) => Vector} pixelOf
 * @returns {{element: SVGElement, draw: (sight: import("./vectors.js").Sight, pose: ?Pose) => void}}
 */
export function handles(inspector, pixelOf) {
  let [sight, pose, dragged] = [];

  function drag(event, number, turns) {
    event.stopPropagation();
    const [handle, start, axis] = [event.currentTarget, pose, AXES[number]];
    const measure = (event) => (turns ? round(start.position, number, ray(sight, pixelOf(event))) : along(start.position, axis, ray(sight, pixelOf(event))));
    let [first, merge] = [measure(event), false];
    const send = latestOnly((to) => inspector.edit({ ...(turns ? { turn_to: to.rotation } : { move_to: to.position }), merge: [merge, (merge = true)][0] }));
    inspector.scene.holdCamera();
    handle.setPointerCapture(event.pointerId);
    handle.onpointermove = (event) => {
      const [exact, step] = [measure(event) - first, SNAP[Number(turns)]];
      const by = event.shiftKey ? Math.round(exact / step) * step : exact;
      if (!Number.isFinite(by)) return void (first = Number.isFinite(first) ? first : measure(event));
      dragged = turns ? { ...start, rotation: turned(start.rotation, about(axis, by)) } : { ...start, position: add(start.position, axis, by) };
      // Each edit of a paused room takes a tick, so there only the last is made.
      if (!inspector.status.is_paused) send(dragged);
    };
    handle.onlostpointercapture = async () => {
      handle.onpointermove = null;
      if (dragged) await send(dragged);
      dragged = undefined;
    };
  }

  const parts = [true, false].flatMap((turns) => AXES.map((_, number) => {
    const label = `${turns ? "Turn about" : "Move along"} ${"XYZ"[number]}`;
    const tip = turns ? [] : [make("circle", { r: 7, role: "button", "aria-label": label })];
    const element = make(`g.handle.${"xyz"[number]}`, { ...(turns && { "aria-label": label }), onpointerdown: (event) => drag(event, number, turns) }, make("path.grip"), make("path"), ...tip);
    return { element, turns, number };
  }));
  const element = make("svg.handles", {}, ...parts.map((part) => part.element));

  function draw(now, drawn) {
    [sight, pose] = [now, dragged ?? drawn];
    const depth = pose ? project(sight, pose.position)[2] : 0;
    element.style.visibility = depth > 0.1 ? "" : "hidden";
    for (const { element, turns, number } of depth > 0.1 ? parts : []) {
      const at = (...steps) => project(sight, steps.reduce((point, [axis, pixels]) => add(point, AXES[axis % 3], pixels * pixelAt(sight, depth)), pose.position)).slice(0, 2);
      const ring = () => Array.from({ length: 41 }, (_, step) => at([number + 1, RING * Math.cos(step * Math.PI / 20)], [number + 2, RING * Math.sin(step * Math.PI / 20)]));
      const points = turns ? ring() : [at(), at([number, ARROW])];
      element.querySelectorAll("path").forEach((path) => path.setAttribute("d", `M${points.join("L")}`));
      element.querySelector("circle")?.setAttribute("transform", `translate(${points.at(-1)})`);
    }
  }
  return { element, draw };
}
