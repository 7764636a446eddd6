// Rewriting a file of a game's rules, so that it gives the same bits everywhere and keeps no state of its own.

import MagicString from "magic-string";
import { namesIn, type Node, Scopes, walk } from "./syntax.ts";

export interface Settings {
  /** Whether the file is the game's own. A library's is only given portable arithmetic. */
  isOwn: boolean;
  /** Whether it is for a server or a test, and not for a page. */
  isForServer: boolean;
  stripsServerCode: boolean;
}

/** A use of something that rules may not use. `at` is its offset in the file. */
export class RuleError extends Error {
  constructor(message: string, readonly at: number) {
    super(message);
  }
}

const RUNTIME = "__tickwind";
const STATE = "is not rewound, saved or sent; keep it in a component, `game.resource` or `frame.state`";

/** The members of `Math` whose results the language fixes. */
const EXACT = new Set("abs ceil clz32 floor fround imul max min round sign sqrt trunc E LN10 LN2 LOG10E LOG2E PI SQRT1_2 SQRT2".split(" "));

const BANNED = new Map([
  ["Date performance Temporal", "reads the clock, which differs between machines; count `game.tick()`"],
  ["setTimeout setInterval setImmediate queueMicrotask requestAnimationFrame", "would run outside the tick; count `game.tick()`, or use a behaviour's timer"],
  ["crypto", "differs between machines; use `game.rng(entity, purpose)`"],
  ["fetch Intl WeakRef FinalizationRegistry WebSocket XMLHttpRequest Worker localStorage sessionStorage globalThis self window document navigator location process", "reaches outside the game; only a page's own script may"],
].flatMap(([names, why]) => names.split(" ").map((name) => [name, why] as const)));

/** The methods of a game and of a behaviour whose last argument only the server runs. */
const SERVERS = new Set("bots onAnswer onJoin onLeave onMessage onOpen onRoundEnd onRoundStart onServer onServerIn onStart onTick onTimer onTouch onTouchEnd".split(" "));
/** With those, all whose last argument is called again and again. */
const CALLBACKS = new Set([...SERVERS, ..."connectionScreen input onFrame onScreen onTitle predict predictIn scoreboard".split(" ")]);

/** Methods that call what they are given before they return. */
const ITERATORS = new Set("every filter find flatMap forEach from map reduce some sort toSorted".split(" "));
/** Methods that change nothing, and globals that only make values. */
const READERS = new Set("at concat entries every filter find flat flatMap freeze fromEntries join keys map slice some split toLowerCase toUpperCase trim values".split(" "));
const MAKERS = new Set("Array atob BigInt JSON Map Math Number RegExp Set String Uint8Array".split(" "));

function memberName(node: Node | undefined): string | undefined {
  return node?.type === "MemberExpression" ? ((node.computed ? node.property.value : node.property.name) as string) : undefined;
}

/** The method that a node is the last argument of. */
function methodGiven(node: Node, parent: Node | undefined): string {
  return (parent?.type === "CallExpression" && parent.arguments.at(-1) === node && memberName(parent.callee)) || "";
}

/** The variables that an assignment's target changes, or changes a part of. */
function rootsOf(target: Node | null): Node[] {
  switch (target?.type) {
    case "Identifier": return [target];
    case "MemberExpression": return rootsOf(target.object);
    case "ArrayPattern": return target.elements.flatMap(rootsOf);
    case "ObjectPattern": return target.properties.flatMap((it) => rootsOf(it.type === "Property" ? (it.value as Node) : it));
    case "AssignmentPattern": return rootsOf(target.left);
    case "RestElement": return rootsOf(target.argument);
    default: return target?.expression ? rootsOf(target.expression) : [];
  }
}

function isRepeatable(node: Node): boolean {
  if (node.type === "MemberExpression") return isRepeatable(node.object) && isRepeatable(node.property);
  return ["Identifier", "PrivateIdentifier", "Literal", "ThisExpression"].includes(node.type);
}

class Rewriter {
  readonly text: MagicString;
  readonly #scopes = new Scopes();
  /** The depth among the scopes of each function that is open, and the method that it is given to. */
  readonly #functions: { depth: number; method: string }[] = [];

  /** `fromEngine` has the names that the file imports from this package. */
  constructor(readonly code: string, readonly settings: Settings, readonly fromEngine: Set<string>) {
    this.text = new MagicString(code);
  }

  /** Gives what to do when the node is left, or false to pass over what it holds. */
  enter = (node: Node, parent: Node | undefined): (() => void) | false => {
    const method = methodGiven(node, parent);
    if (this.settings.stripsServerCode && this.settings.isOwn && SERVERS.has(method)) {
      this.text.update(node.start, node.end, `${RUNTIME}.serverOnly`);
      return false;
    }
    if (node.type === "Identifier" && Scopes.isReference(node, parent) && this.#scopes.depthOf(node.name) < 0) this.#useGlobal(node, parent);
    if (node.operator === "**" || node.operator === "**=") this.#power(node);
    if (this.settings.isOwn) this.#checkUse(node);
    if (this.settings.isOwn) this.#checkState(node);
    if (this.settings.stripsServerCode && this.settings.isOwn && this.#functions.length === 0 && node.type === "VariableDeclarator") this.#markPure(node.init);
    const isFunction = /Function/.test(node.type);
    const leave = this.#scopes.enter(node);
    if (isFunction) this.#functions.push({ depth: this.#scopes.depth, method });
    return () => {
      if (isFunction) this.#functions.pop();
      leave();
    };
  };

  #useGlobal(node: Node, parent: Node | undefined): void {
    const [member, why] = [parent?.object === node ? memberName(parent) : undefined, BANNED.get(node.name)];
    if (this.settings.isOwn && why) throw new RuleError(`\`${node.name}\` ${why}`, node.start);
    if (node.name !== "Math" || EXACT.has(member ?? "")) return;
    if (this.settings.isOwn && member === "random") throw new RuleError("`Math.random` differs between machines; use `game.rng(entity, purpose)`", node.start);
    this.text.appendRight(node.start, `${parent?.shorthand ? "Math: " : ""}${RUNTIME}.`);
  }

  #checkUse(node: Node): void {
    if (node.async) throw new RuleError("rules cannot have an `async` function, since the rest of it would run outside the tick", node.start);
    if (/^(localeCompare|toLocale\w+)$/.test(memberName(node) ?? "")) throw new RuleError(`\`${memberName(node)}\` differs between machines`, node.property.start);
  }

  #power(node: Node): void {
    const between = this.code.slice(node.left.end, node.right.start).replace(/\/\*[^]*?\*\/|\/\/.*/g, (comment) => " ".repeat(comment.length));
    const at = node.left.end + between.indexOf("**");
    if (node.operator === "**") this.text.appendRight(node.start, ` ${RUNTIME}.pow(`).update(at, at + 2, ",");
    else if (isRepeatable(node.left)) this.text.update(at, at + 3, `= ${RUNTIME}.pow(${this.code.slice(node.left.start, node.left.end)},`);
    else throw new RuleError("write this `**=` as `a = a ** b`, so that it can be given the same bits everywhere", at);
    this.text.prependLeft(node.end, ")");
  }

  /** A function may not assign to what outlasts its call: a module's variable, or one that a callback has captured. */
  #checkState(node: Node): void {
    const target = node.type === "AssignmentExpression" ? node.left : node.type === "UpdateExpression" || node.operator === "delete" ? node.argument : null;
    const isLoading = this.#functions.every((it) => ITERATORS.has(it.method));
    for (const root of isLoading ? [] : rootsOf(target)) {
      const depth = this.#scopes.depthOf(root.name);
      if (depth === 0) throw new RuleError(`\`${root.name}\` is the module's own state, which ${STATE}`, root.start);
      if (this.#functions.some((it) => CALLBACKS.has(it.method) && depth < it.depth)) throw new RuleError(`\`${root.name}\` outlasts this function's call, and ${STATE}`, root.start);
    }
  }

  /** Lets the bundler drop a constant that only the server's code used, although calls make it, if those surely do nothing else. */
  #markPure(init: Node | null): void {
    if (!init) return;
    walk(init, (node) => {
      if (/^(Call|New)Expression$/.test(node.type) && this.#isPure(node)) this.text.appendRight(node.start, " /* @__PURE__ */ ");
      return !/Function/.test(node.type) && !SERVERS.has(memberName(node.callee) ?? "") && (() => {});
    });
  }

  #isPure(call: Node): boolean {
    let root = call.callee;
    while (root.type === "MemberExpression" || root.type === "CallExpression") root = root.object ?? root.callee;
    if (this.fromEngine.has(root.name)) return true;
    let isPure = READERS.has(memberName(call.callee) ?? "") || (MAKERS.has(root.name) && this.#scopes.depthOf(root.name) < 0);
    // It may call what it is given.
    for (const given of call.arguments.filter((it) => /Function/.test(it.type))) {
      walk(given, (node) => (isPure &&= !/^(Assignment|Update)Expression$/.test(node.type) && (!/^(Call|New)Expression$/.test(node.type) || this.#isPure(node))) && (() => {}));
    }
    const takesFunction = ITERATORS.has(memberName(call.callee) ?? "");
    return isPure && (!takesFunction || call.arguments.every((it) => it.type !== "Identifier"));
  }
}

/** The names of a module's constants that may hold an object. */
function constantsOf(program: Node): string[] {
  const statements = (program.body as Node[]).map((it) => it.declaration ?? it);
  const variables = statements.flatMap((it) => (it.type === "VariableDeclaration" && !it.declare ? it.declarations : []));
  return variables.filter((it) => it.init && it.init.type !== "Literal").flatMap((it) => rootsOf(it.id)).map((it) => it.name);
}

/** `program` is the ESTree of `code`. Lines keep their numbers. It gives nothing if there is nothing to change. */
export function rewrite(code: string, program: Node, settings: Settings): MagicString | undefined {
  const imports = (program.body as Node[]).filter((it) => it.type === "ImportDeclaration" && it.source?.value === "tickwind");
  const rewriter = new Rewriter(code, settings, new Set(imports.flatMap(namesIn)));
  const { text } = rewriter;
  walk(program, rewriter.enter);
  // Only where all the rules run, since it would keep the server's constants in a page.
  if (settings.isOwn && settings.isForServer) constantsOf(program).forEach((name) => text.append(`\n;${RUNTIME}.seal(${name});`));
  if (!text.hasChanged()) return undefined;
  const isCommonJs = !(program.body as Node[]).some((it) => /^(Import|Export)/.test(it.type)) && /\b(module\.)?exports\b/.test(code);
  return text.prepend(isCommonJs ? `const ${RUNTIME} = globalThis.tickwindRules;` : `import { forRules as ${RUNTIME} } from "tickwind";`);
}
