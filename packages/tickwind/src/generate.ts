// Prints `engine/built-in.ts`: the engine's components, types and functions, from its registry and its table.

import { engineFunction, isConstructor, signatureOf, table, takesThis } from "./engine/functions.ts";
import { asObject, formOf, isEmpty, type Kind, type Part, parseEngines } from "./engine/kind.ts";

const CONTEXTS = ["Observer", "Predicted", "Authority", "Frame", "Game", "Lab"];
const VECTORS = ["Vec2", "Vec3", "Quat"];
/** Functions that the package calls for a game, and whose types it needs. */
const ALSO = [["setup", "predict"], ["setup", "replicate"], ["setup", "lobbies"]];

/** The messages and the state of the ready-made screens and of the kernel, which a game has no use for. */
const HIDDEN = ["FindRoom", "NoRoom", "OpenRooms", "Said", "Say", "Seed", "SetReady", "Stay"];

const components = engineFunction<() => string[]>("registry", "names")().filter((name) => !HIDDEN.includes(name));
/** Each named type: the JSON of its fields, by which another of the same name is told from it, and its text. */
const named = new Map<string, { shape: string; text: string }>();

function shapeOf(kind: Kind): string {
  return JSON.stringify(kind, ["choice", "kind", "list", "name", "parts", "record"]);
}

function fieldsOf(parts: Part[]): string[] {
  return parts.map((part) => `${part.name}: ${typeOf(part.kind)};`);
}

function spelledOut(kind: Kind): string {
  const form = formOf(kind);
  switch (form.is) {
    case "wrapper": return typeOf(form.of);
    case "list": return /[| ]/.test(typeOf(form.of).replace(/^\[.*\]$/, "")) ? `(${typeOf(form.of)})[]` : `${typeOf(form.of)}[]`;
    case "option": return `${typeOf(form.of)} | undefined`;
    case "tuple": return `[${form.parts.map((part) => typeOf(part.kind)).join(", ")}]`;
    case "record": return form.parts.length > 0 ? `{ ${fieldsOf(form.parts).join(" ").slice(0, -1)} }` : "void";
    case "choice": return form.parts.map((it) => (isEmpty(it.kind) ? `"${it.name}"` : `{ ${it.name}: ${typeOf(it.kind)} }`)).join(" | ");
    default: return { bool: "boolean", text: "string", bytes: "Uint8Array", entity: "Entity", number: "number", wide: "number" }[form.is];
  }
}

/** Its name, under which it is then declared, unless it has none of its own. */
function typeOf(kind: Kind): string {
  const form = formOf(kind);
  const name = "name" in form ? form.name : undefined;
  if (name && VECTORS.includes(name)) return name;
  // A variant's fields have its name, with `::` in it.
  if (!name || name.includes(":")) return spelledOut(kind);
  if (components.includes(name)) return form.is === "record" ? name : spelledOut(kind);
  if (!named.has(name)) {
    const entry = { shape: shapeOf(kind), text: "" };
    named.set(name, entry);
    entry.text = form.is === "record" ? declaration(name, form.parts) : `export type ${name} = ${spelledOut(kind)};`;
  }
  return named.get(name)?.shape === shapeOf(kind) ? name : spelledOut(kind);
}

function block(head: string, lines: string[]): string {
  return `${head} {\n${lines.map((line) => `  ${line}\n`).join("")}}`;
}

/** Those of an owner's functions that are methods of a value, or those that are not. */
function methodsOf(owner: string, ofValue: boolean): string[] {
  return [...(table.get(owner) ?? [])].flatMap(([name, number]) => {
    const signature = signatureOf(number);
    if (takesThis(signature) !== ofValue) return [];
    const { parts } = signature.parameters.record;
    const own = parts.slice(Number(ofValue));
    const parameters = own.map(({ name, kind }, at) => {
      const form = formOf(kind);
      const isOptional = form.is === "option" && own.slice(at).every((later) => formOf(later.kind).is === "option");
      const type = typeOf(isOptional ? form.of : kind);
      const isSimple = /^(number|string|boolean|Entity)$/.test(type) || /= ("\w+"( \| )?|number)+;$/.test(named.get(type)?.text ?? "");
      return `${name}${isOptional ? "?" : ""}: ${VECTORS.includes(type) ? `${type}Like` : isSimple ? type : `Draft<${type}>`}`;
    });
    if (isConstructor(owner, signature)) parameters.push(`fields?: Draft<${owner}>`);
    const result = owner === "Game" ? "this" : parts[0]?.name === "thisMut" ? "void" : typeOf(signature.result);
    return [`/** ${signature.doc} */`, `${name}(${parameters.join(", ")}): ${result};`];
  });
}

function declaration(name: string, parts: Part[]): string {
  const isComponent = components.includes(name);
  const lines = [...fieldsOf(parts), ...methodsOf(name, true)];
  const type = isComponent && lines.length === 0 ? `export type ${name} = ComponentValue;` : block(`export interface ${name}${isComponent ? " extends ComponentValue" : ""}`, lines);
  const statics = methodsOf(name, false);
  const boxed = isComponent && parts.length === 1 && parts[0].name === "value";
  const own = [isComponent && `Component<${name}>`, boxed && `((value: Draft<${typeOf(parts[0].kind)}>) => ${name})`, statics.length > 0 && block("", statics).trim()].filter(Boolean);
  // A component's own call signature comes last, since that is the one from which its values' type is inferred.
  return own.length > 0 ? `${type}\nexport const ${name} = ${isComponent ? "builtIn" : "constructorsOf"}<${own.reverse().join(" & ")}>("${name}");` : type;
}

const find = engineFunction<(name: string) => [number, string]>("registry", "find");
const kinds = components.map((name) => [name, parseEngines<Kind>(find(name)[1])] as const);
for (const [name, kind] of kinds) {
  named.set(name, { shape: shapeOf(kind), text: declaration(name, (asObject(kind) as { record: { parts: Part[] } }).record.parts) });
}
const contexts = CONTEXTS.map((owner) => block(`export interface ${owner}Calls`, methodsOf(owner, owner === "Lab")));
for (const [owner, name] of ALSO) signatureOf(table.get(owner)?.get(name) as number).parameters.record.parts.forEach((part) => part.name.match(/^(phase|audience|settings)$/) && typeOf(part.kind));
typeOf(parseEngines<Kind>(engineFunction<() => string>("setup", "answerKind")()));

const head = `// Written from the engine's registry and its table of functions, by \`cargo xtask package --types\`. Do not edit it.

import type { Quat, QuatLike, Vec2, Vec2Like, Vec3, Vec3Like } from "../math/vectors.ts";
import { builtIn, constructorsOf } from "../world/component.ts";
import type { Component, ComponentValue, Draft, Entity } from "../world/types.ts";`;
const types = [...named].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, { text }]) => text);
console.log([head, ...contexts, ...types].join("\n\n"));
