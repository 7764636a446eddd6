// What scripts have thrown, on the page, with the lines of the game's own files.

import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";

const STYLE = `position: fixed; inset: 0 0 auto; z-index: 2147483647; max-height: 40%; margin: 0; padding: 0.5em 1em; overflow: auto;
  background: #5c1616f2; color: #ffecec; font: 13px/1.4 ui-monospace, monospace; white-space: pre-wrap; overflow-wrap: anywhere`;

const shown = new Set<string>();
let panel: HTMLElement | undefined;

export function showFault(text: string): void {
  if (shown.size === shown.add(text).size) return;
  if (!panel) {
    panel = document.body.appendChild(Object.assign(document.createElement("pre"), { id: "tickwind-faults", role: "alert", title: "Double-click to dismiss" }));
    panel.style.cssText = STYLE;
    panel.ondblclick = removePanel;
  }
  panel.append(`${text}\n`);
}

function removePanel(): void {
  panel?.remove();
  panel = undefined;
}

export function clearFaults(): void {
  shown.clear();
  removePanel();
}

async function placeOf(url: string, line: number, column: number): Promise<string[]> {
  const map = await fetch(`${url.split("?")[0]}.map`).then((response) => response.json()).catch(() => undefined) as TraceMap | undefined;
  const place = map && originalPositionFor(new TraceMap(map), { line, column: column - 1 });
  return place?.source && !/^\.\.|node_modules/.test(place.source) ? [`    at ${place.source}:${place.line}:${place.column + 1}`] : [];
}

/** Its text, and the places in the game's files through which it was thrown. */
export async function traceOf(thrown: unknown): Promise<string> {
  const frames = [...((thrown as Error | undefined)?.stack ?? "").matchAll(/(https?:\/\/[^\s)]+?):(\d+):(\d+)/g)];
  const places = await Promise.all(frames.map(([, url, line, column]) => placeOf(url, Number(line), Number(column))));
  return [String(thrown), ...places.flat()].join("\n");
}
