// The searchable tree of entities. Only the rows in sight are fetched and made, so its size does not matter.

import { latestOnly } from "./calls.js";
import { make, setText } from "./dom.js";

const ROW = 22;
/** Rows that are fetched above and below those in sight. */
const SPARE = 20;

/**
 * @param {import("./inspector.js").Inspector} inspector
 * @returns {{element: HTMLElement, refresh: () => Promise<void>, isSearching: () => boolean}}
 */
export function tree(inspector) {
  const unfolded = new Set();
  let drawn = "";

  const refresh = latestOnly(async () => {
    const offset = Math.max(0, Math.floor(list.scrollTop / ROW) - SPARE);
    const which = search.value.trim() ? { text: search.value } : { unfolded: [...unfolded] };
    const { total, found } = await inspector.tools.call("find", { ...which, offset, limit: Math.ceil(list.clientHeight / ROW) + 2 * SPARE });
    setText(count, `${total.toLocaleString("en")} ${which.text ? "found" : "listed"}`);
    rows.style.height = `${total * ROW}px`;
    const shown = found.map(({ entity, name, depth = 0, children }) => ({ entity, name, depth, folds: children && !which.text, isOpen: unfolded.has(entity) }));
    // Rows are left alone unless they differ, since a click on one that is replaced is lost.
    if (drawn === (drawn = JSON.stringify([offset, shown, inspector.selected]))) return;
    rows.replaceChildren(...shown.map((it, at) => row(it, offset + at)));
  });
  const update = () => inspector.attempt(refresh);

  function row({ entity, name, depth, folds, isOpen }, place) {
    const fold = (event) => {
      event.stopPropagation();
      if (!unfolded.delete(entity)) unfolded.add(entity);
      update();
    };
    const select = () => inspector.select(entity);
    const settings = {
      role: "treeitem", tabindex: 0, "aria-level": depth + 1, "aria-selected": entity === inspector.selected, ...(folds && { "aria-expanded": isOpen }),
      style: `top: ${place * ROW}px; padding-left: ${depth * 14}px`,
      onclick: select, ondblclick: () => inspector.scene?.frame(), onkeydown: (event) => ({ Enter: select, " ": fold })[event.key]?.(event),
    };
    return make("div.row", settings, make("span.fold", folds ? { onclick: fold } : {}, folds ? "▸▾"[Number(isOpen)] : ""), make("span.name", {}, name), make("span.faint", {}, entity));
  }

  const oninput = () => {
    list.scrollTop = 0;
    update();
  };
  const search = make("input", { type: "search", placeholder: "Search names and components", "aria-label": "Search", oninput });
  const [count, rows] = [make("div.faint"), make("div.rows")];
  const list = make("div.scroll", { role: "tree", "aria-label": "Entities", onscroll: update }, rows);
  return { element: make("section.left", {}, search, count, list), refresh, isSearching: () => search.value.trim() !== "" };
}
