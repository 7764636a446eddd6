// A type as the engine describes it, and as a game's own are described to the engine.

export interface Range {
  min: number;
  max: number;
  precision: number;
}

export interface Part {
  name: string;
  kind: Kind;
  /** The cells of its default. */
  initial: string[];
  was?: string[];
}

export interface Parts {
  name?: string | null;
  parts: Part[];
  dropped?: string[];
}

export type Kind =
  | "bool" | "text" | "bytes" | "entity"
  | { integer: [number, number] } | { wide: boolean } | { f32: Range | null } | { f64: Range | null }
  | { list: Kind } | { record: Parts } | { choice: Parts };

/** How a kind looks in JavaScript. */
export type Form =
  | { is: "bool" | "text" | "bytes" | "entity" | "number" | "wide" }
  | { is: "list" | "option"; of: Kind }
  /** A struct of one unnamed field is that field. */
  | { is: "wrapper"; of: Kind; name?: string }
  | { is: "tuple" | "record" | "choice"; parts: Part[]; name?: string };

const BY_FIELDS: Record<string, string> = { "x,y": "Vec2", "x,y,z": "Vec3", "x,y,z,w": "Quat", "position,rotation": "Pose" };

export function formOf(kind: Kind): Form {
  if (typeof kind === "string") return { is: kind };
  if ("list" in kind) return { is: "list", of: kind.list };
  if ("choice" in kind) {
    const { parts, name } = kind.choice;
    return !name && parts[1]?.name === "Some" ? { is: "option", of: parts[1].kind } : { is: "choice", parts, name: name ?? undefined };
  }
  if (!("record" in kind)) return { is: "wide" in kind ? "wide" : "number" };
  const { parts } = kind.record;
  const name = kind.record.name ?? BY_FIELDS[parts.map((part) => part.name).join()];
  if (parts[0]?.name !== "0") return { is: "record", parts, name };
  return parts.length === 1 ? { is: "wrapper", of: parts[0].kind, name } : { is: "tuple", parts, name };
}

/** Whether it is a record of no fields, as a variant that holds nothing has. */
export function isEmpty(kind: Kind): boolean {
  return typeof kind === "object" && "record" in kind && kind.record.parts.length === 0;
}

/** A component is always an object. One that is no record has what it is as its `value`. */
export function asObject(kind: Kind): Kind {
  const form = formOf(kind);
  if (form.is === "record") return kind;
  const initial = "parts" in form && form.is === "choice" ? ["0", ...form.parts[0].initial] : (kind as { record: Parts }).record.parts.flatMap((part) => part.initial);
  return { record: { name: "Boxed", parts: [{ name: "value", kind, initial }] } };
}

export function camelCase(name: string): string {
  return name.replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase());
}

/** Parses one of the engine's kinds, with its fields' names in camel case. */
export function parseEngines<T>(json: string): T {
  return JSON.parse(json, (key, value: unknown) => (key === "name" && typeof value === "string" ? camelCase(value) : value)) as T;
}
