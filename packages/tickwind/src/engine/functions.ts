// The engine's table of functions, as functions and methods here.

import { aside, call, io, nextText, push } from "./cells.ts";
import { type Codec, codecOf, prototypes } from "./codec.ts";
import { camelCase, formOf, isEmpty, type Kind, type Part, parseEngines } from "./kind.ts";

export interface Signature {
  doc: string;
  parameters: { record: { parts: Part[] } };
  result: Kind;
}

export type Method = (this: unknown, ...given: unknown[]) => unknown;

const [LIST, SIGNATURE] = [0, 1];

/** Each function's number, by its owner and then its name. */
export const table = new Map<string, Map<string, number>>();

io.at = 0;
call(LIST);
nextText().split(" ").forEach((entry, number) => {
  const [owner, name] = entry.split(".");
  table.set(owner, (table.get(owner) ?? new Map<string, number>()).set(camelCase(name), number));
});

export function numberOf(owner: string, name: string): number {
  const number = table.get(owner)?.get(name);
  if (number === undefined) throw new Error(`this build of the engine has no \`${owner}.${name}\``);
  return number;
}

export function signatureOf(number: number): Signature {
  return aside(new Float64Array(1 << 10), () => {
    push(number);
    call(SIGNATURE);
    return parseEngines<Signature>(nextText());
  });
}

/** Whether the first parameter is the value whose method it is. */
export function takesThis({ parameters }: Signature): boolean {
  return /^this(Mut)?$/.test(parameters.record.parts[0]?.name ?? "");
}

/** Whether it makes a value of its owner, and so takes more of that value's fields as a last argument. */
export function isConstructor(owner: string, signature: Signature): boolean {
  const form = formOf(signature.result);
  return !takesThis(signature) && form.is === "record" && form.name === owner;
}

function bind(owner: string, name: string): Method {
  const number = numberOf(owner, name);
  const signature = signatureOf(number);
  const { parts } = signature.parameters.record;
  const [self, codecs] = [takesThis(signature) ? parts[0].name : undefined, parts.map((part) => codecOf(part.kind))];
  const selfCodec = self && (codecs.shift() as Codec);
  const paths = parts.slice(self ? 1 : 0).map((part) => `${name}: ${part.name}`);
  const [result, makes] = [codecOf(signature.result), isConstructor(owner, signature)];
  const isVoid = isEmpty(signature.result);
  return function (...given) {
    if (given.length > codecs.length + Number(makes)) throw new TypeError(`\`${name}\` takes ${codecs.length + Number(makes)} arguments, and not ${given.length}`);
    io.at = 0;
    if (selfCodec) selfCodec.write(this);
    for (let at = 0; at < codecs.length; at++) codecs[at].write(codecs[at].complete(given[at], paths[at]));
    call(number);
    const answer = isVoid ? undefined : result.read();
    if (self === "thisMut") return void Object.assign(this as object, answer);
    return makes && given[codecs.length] ? result.complete(given[codecs.length], owner, answer) : answer;
  };
}

/** One of the table's functions. Its signature is asked for when it is first called. */
export function engineFunction<F = Method>(owner: string, name: string): F {
  let bound: Method | undefined;
  return function (this: unknown, ...given: unknown[]): unknown {
    return (bound ??= bind(owner, name)).apply(this, given);
  } as F;
}

/** Gives `target` a method for each of an owner's functions, which `wrap` may change. */
export function addMethods(target: object, owner: string, wrap: (method: Method, name: string) => Method = (method) => method): void {
  for (const name of table.get(owner)?.keys() ?? []) {
    Object.defineProperty(target, name, { value: wrap(engineFunction(owner, name), name), writable: true, configurable: true });
  }
}

// These have methods, and are no components.
for (const owner of ["Axis", "Rng", "Seat", "Widget"]) {
  prototypes.set(owner, {});
  addMethods(prototypes.get(owner) as object, owner);
}
