// The selected entity's components, each field with an editor that suits its type.

import { brief, button, make, setText } from "./dom.js";
import { fromAngles, toAngles } from "./vectors.js";

/** @typedef {{element: HTMLElement, show: (value: any) => void}} Editor */
/** @typedef {import("./inspector.js").Inspector} Inspector */

/** The server cuts a longer list to this many items, and adds one that says so. */
const LONGEST = 32;

/** @type {(value: unknown) => boolean} */
const isShortened = (value) => Boolean(value) && typeof value === "object" && (value.length > LONGEST || Object.values(value).some(isShortened));

/** @type {(form: any) => any} A value of that form, for an option or a list that has none yet. */
function blank(form) {
  if (form.vector) return [0, 0, 0, 1].slice(0, form.vector);
  if (form.one_of) return form.one_of[0][0];
  return form.list ? [] : { bool: false, integer: 0, number: 0, text: "", entity: "0v0" }[form] ?? {};
}

/**
 * An input that keeps what is being typed into it.
 * @param {string} label
 * @param {Record<string, unknown>} settings
 * @param {(input: HTMLInputElement) => void} commit
 * @returns {Editor}
 */
function input(label, settings, commit) {
  let isTyped = false;
  const onchange = () => {
    isTyped = false;
    if (element.value !== "" || settings.type === "text") commit(element);
  };
  const element = make("input", { "aria-label": label, ...settings, onchange, oninput: () => (isTyped = true), onblur: () => (isTyped = false) });
  const show = (value) => {
    const text = typeof value === "number" ? brief(value) : String(value);
    if (settings.type === "checkbox") element.checked = value;
    else if (!isTyped && element.value !== text) element.value = text;
  };
  return { element, show };
}

/**
 * Makes its parts again whenever `key` of the value changes.
 * @param {(value: any) => unknown} key
 * @param {(value: any) => [Editor, (value: any) => any][]} parts Each with the part of the value that it shows.
 * @returns {Editor}
 */
function group(key, parts) {
  const element = make("div.group");
  let [made, madeFor] = [[], Symbol()];
  const show = (value) => {
    if (madeFor !== (madeFor = key(value))) element.replaceChildren(...(made = parts(value)).map(([part]) => part.element));
    made.forEach(([part, pick]) => part.show(pick(value)));
  };
  return { element, show };
}

/** @type {(inspector: Inspector, name: string, path: string, form: any) => Editor} */
function labelled(inspector, name, path, form) {
  const { element, show } = editor(inspector, path, form);
  const trace = make("span.trace", {}, button("?", `Why is ${path} so`, () => inspector.explain(path)), button("∿", `Plot ${path}`, () => inspector.timeline.plot(path)));
  const isWide = form.list || form.fields?.length > 1 || form.vector > 2;
  return { element: make(isWide ? "div.field.wide" : "div.field", {}, make("span.label", {}, make("span.name", {}, name), trace), element), show };
}

/** @type {(inspector: Inspector, path: string, form: any) => Editor} */
function editor(inspector, path, form) {
  const set = (value, at = path) => inspector.edit({ set: { [at]: value } });
  const [whole, plain] = [(it) => it, (element) => ({ element, show: () => {} })];
  const number = (label, commit) => input(label, { type: "number", step: form === "integer" ? 1 : "any" }, (it) => commit(Number(it.value)));
  const isBytes = form.fields?.length === 4 && form.fields.every((it) => it[1] === "integer");

  if (form === "bool") return input(path, { type: "checkbox" }, (it) => set(it.checked));
  if (form === "number" || form === "integer") return number(path, set);
  if (form === "bytes") return input(path, { type: "text", disabled: "" }, whole);
  // A prefab is a number inside, and is shown by its name.
  if (form === "text" || form === "entity" || (form.fields?.length === 1 && /\.(prefab|Model\.0)$/.test(path))) {
    const text = input(path, { type: "text" }, (it) => set(it.value));
    const follow = form === "entity" ? [[plain(button("→", `Select ${path}`, () => inspector.select(text.element.value))), whole]] : [];
    return group(() => 0, () => [[text, whole], ...follow]);
  }
  if (isBytes && path.endsWith("color")) {
    const picker = input(path, { type: "color" }, (it) => set(it.value));
    return { ...picker, show: (bytes) => picker.show(`#${bytes.slice(0, 3).map((it) => it.toString(16).padStart(2, "0")).join("")}`) };
  }
  if (form.vector === 4 && path.endsWith("rotation")) {
    let angles;
    const angle = (axis) => number(`${path} about ${"xyz"[axis]}`, (degrees) => set(fromAngles(angles.with(axis, degrees))));
    return group(() => 0, () => [0, 1, 2].map((axis) => [angle(axis), (it) => (angles = toAngles(it))[axis]]));
  }
  if (form.vector) {
    const parts = [..."xyzw".slice(0, form.vector)].map((name) => `${path}.${name}`);
    return group(() => 0, () => parts.map((part, at) => [number(part, (it) => set(it, part)), (it) => it[at]]));
  }
  if (form.optional) {
    const has = () => [input(`${path} is set`, { type: "checkbox" }, (it) => set(it.checked ? blank(form.optional) : null)), (it) => it !== null];
    return group((it) => it === null, (it) => [has(), ...(it === null ? [] : [[editor(inspector, `${path}.Some`, form.optional), whole]])]);
  }
  if (form.one_of) {
    const nameOf = (it) => (typeof it === "string" ? it : Object.keys(it)[0]);
    return group(nameOf, (value) => {
      const [name, inside] = form.one_of.find((it) => it[0] === nameOf(value));
      const choice = make("select", { "aria-label": path, onchange: () => set(choice.value) }, ...form.one_of.map((it) => make("option", {}, it[0])));
      const rest = typeof value === "string" ? [] : [[editor(inspector, `${path}.${name}`, inside), (it) => it[name]]];
      return [[{ element: choice, show: () => choice.matches(":focus") || (choice.value = name) }, whole], ...rest];
    });
  }
  if (form.list) {
    let held;
    const list = group((it) => (held = it).length, (items) => {
      const isCut = items.length > LONGEST;
      const each = items.slice(0, isCut ? -1 : undefined).map((_, at) => [labelled(inspector, String(at), `${path}.${at}`, form.list), (it) => it[at]]);
      const ends = make("div", {}, button("+", `Add to ${path}`, () => set([...held, held.at(-1) ?? blank(form.list)])), button("−", `Take from ${path}`, () => set(held.slice(0, -1))));
      // Those write the list back whole, so they are offered only while all of it is known.
      const offer = (list) => (ends.hidden = isShortened(list));
      return [...each, [isCut ? plain(make("div.faint", {}, items.at(-1))) : { element: ends, show: offer }, whole]];
    });
    list.element.classList.add("stack");
    return list;
  }
  if (form.fields.length === 1 && form.fields[0][0] === "0") return editor(inspector, `${path}.0`, form.fields[0][1]);
  const fields = group(() => 0, () => form.fields.map(([name, part]) => [labelled(inspector, name, `${path}.${name}`, part), (it) => it[name]]));
  fields.element.classList.add("stack");
  return fields;
}

/**
 * @param {Inspector} inspector
 * @returns {{element: HTMLElement, refresh: () => Promise<void>, tell: (title: string, lines: string[]) => void}}
 */
export function fields(inspector) {
  const [forms, folded] = [new Map(), new Set(["Body", "Teleports", "Walker"])];
  const [title, answer, names] = [make("h2"), make("div.answer", { role: "status" }), make("datalist", { id: "components" })];
  const adder = make("input", { list: "components", placeholder: "Add a component", "aria-label": "Add a component" });
  adder.addEventListener("change", () => inspector.edit({ set: { [adder.value]: forms.get(adder.value)?.default ?? {} } }).then(() => (adder.value = "")));
  const acts = make("div", {}, button("Copy", "Copy", () => inspector.edit({ entity: undefined, copy: inspector.selected })), button("Despawn", "Despawn", () => inspector.edit({ despawn: true })));

  function section(name) {
    const { element, show } = editor(inspector, name, forms.get(name).form);
    const acts = make("span.trace", {}, button("?", `Why is ${name} so`, () => inspector.explain(name)), button("×", `Remove ${name}`, () => inspector.edit({ remove: [name] })));
    const details = make("details", folded.has(name) ? {} : { open: "" }, make("summary", {}, name, acts), element);
    details.addEventListener("toggle", () => (details.open ? folded.delete(name) : folded.add(name)));
    return [{ element: details, show }, (it) => it.values[name]];
  }
  const inOrder = (values) => Object.keys(values).sort((a, b) => (b === "Pose") - (a === "Pose"));
  const sections = group((it) => JSON.stringify([it.entity, inOrder(it.values)]), (it) => inOrder(it.values).map(section));
  sections.element.classList.add("stack");

  async function refresh() {
    const { tools, selected } = inspector;
    if (!names.firstChild) names.append(...Object.values(await tools.call("components")).filter(Array.isArray).flat().map((it) => make("option", {}, it)));
    const read = await tools.call("read", { entity: selected ?? "world" }).catch((error) => ({ name: error.message, values: {} }));
    for (const name of Object.keys(read.values).filter((it) => !forms.has(it))) forms.set(name, await tools.call("components", { name }));
    if (selected !== inspector.selected) return;
    setText(title, selected ? `${read.name} ${read.entity ?? ""}` : "Resources");
    acts.hidden = adder.hidden = !selected || !read.entity;
    sections.show(read);
  }

  const tell = (heading, lines) => answer.replaceChildren(...(heading ? [make("b", {}, heading), button("×", "Close the answer", () => tell()), ...lines.map((it) => make("p", {}, it))] : []));
  return { element: make("section.right", {}, title, acts, answer, make("div.scroll", {}, sections.element, adder, names)), refresh, tell };
}
