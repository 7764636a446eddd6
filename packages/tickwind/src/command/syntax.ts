// Walking a syntax tree, and knowing which names are declared at each place in it.

/** A node of ESTree. Each has only those of these fields that its type has. */
export interface Node {
  type: string;
  start: number;
  end: number;
  name: string;
  operator?: string;
  kind?: string;
  computed?: boolean;
  shorthand?: boolean;
  declare?: boolean;
  async?: boolean;
  source?: Node | null;
  exported?: Node | null;
  value: unknown;
  body: Node | Node[];
  id: Node | null;
  init: Node | null;
  param?: Node | null;
  declaration?: Node | null;
  expression?: Node;
  key: Node;
  left: Node;
  right: Node;
  local: Node;
  object: Node;
  property: Node;
  argument: Node;
  callee: Node;
  arguments: Node[];
  declarations: Node[];
  elements: (Node | null)[];
  properties: Node[];
  params?: Node[];
  specifiers: Node[];
  cases?: { consequent: Node[] }[];
}

/** TypeScript's nodes that hold code, as well as types. */
const HOLD_CODE = /^TS(As|Satisfies|NonNull|Instantiation)Expression$|^TS(TypeAssertion|ParameterProperty|Enum\w+|Module\w+)$/;

/** Visits each node but those of types, parents first. `enter` gives what to do on leaving it, or false to pass over what it holds. */
export function walk(node: Node, enter: (node: Node, parent: Node | undefined) => (() => void) | false, parent?: Node): void {
  const leave = (!node.type.startsWith("TS") || HOLD_CODE.test(node.type)) && enter(node, parent);
  if (!leave) return;
  for (const child of Object.values(node).flat() as (Node | null)[]) {
    if (typeof child?.type === "string" && typeof child.start === "number") walk(child, enter, node);
  }
  leave();
}

/** The names that a pattern or a declaration binds. */
export function namesIn(pattern: Node | null | undefined): string[] {
  switch (pattern?.type) {
    case "Identifier": return [pattern.name];
    case "ArrayPattern": return pattern.elements.flatMap(namesIn);
    case "ObjectPattern": return pattern.properties.flatMap((it) => namesIn(it.type === "Property" ? (it.value as Node) : it));
    case "AssignmentPattern": return namesIn(pattern.left);
    case "RestElement": return namesIn(pattern.argument);
    case "TSParameterProperty": return namesIn((pattern as unknown as { parameter: Node }).parameter);
    case "VariableDeclaration": return pattern.declarations.flatMap((it) => namesIn(it.id));
    case "ImportDeclaration": return pattern.specifiers.map((it) => it.local.name);
    case "ExportNamedDeclaration": case "ExportDefaultDeclaration": return /Declaration$/.test(pattern.declaration?.type ?? "") ? namesIn(pattern.declaration) : [];
    case "FunctionDeclaration": case "ClassDeclaration": case "TSEnumDeclaration": return namesIn(pattern.id);
    default: return [];
  }
}

/** Each `var` of a function or a module, which is known throughout it. */
function hoisted(scope: Node): string[] {
  const names: string[] = [];
  walk(scope, (node) => {
    if (node.type === "VariableDeclaration" && node.kind === "var") names.push(...namesIn(node));
    return (node === scope || !/Function/.test(node.type)) && (() => {});
  });
  return names;
}

function declaredBy(node: Node): string[] | undefined {
  const declarations = (nodes: (Node | null)[]): string[] => nodes.filter((it) => /Declaration$/.test(it?.type ?? "")).flatMap(namesIn);
  if (/Function/.test(node.type)) return [...(node.params ?? []).flatMap(namesIn), ...(node.type === "FunctionExpression" ? namesIn(node.id) : []), ...hoisted(node)];
  if (node.type === "Program") return [...declarations(node.body as Node[]), ...hoisted(node)];
  if (/Block/.test(node.type)) return declarations(node.body as Node[]);
  if (node.type === "SwitchStatement") return declarations((node.cases ?? []).flatMap((it) => it.consequent));
  if (/^For\w*Statement$/.test(node.type)) return declarations([node.init, node.left]);
  return node.type === "CatchClause" ? namesIn(node.param) : undefined;
}

export class Scopes {
  /** The module's first. */
  readonly #open: Set<string>[] = [];

  get depth(): number {
    return this.#open.length - 1;
  }

  /** Whether an identifier names a variable, and not a property, a label or what is imported. */
  static isReference(node: Node, parent: Node | undefined): boolean {
    if (!parent || /^(Import|Export)\w*Specifier$|^(Labeled|Break|Continue)Statement$|^TSEnumMember$/.test(parent.type) && parent.init !== node) return false;
    return parent.computed === true || (parent.property !== node && (parent.key !== node || parent.value === node));
  }

  /** Opens the node's scope, if it has one, and gives the function that closes it. */
  enter(node: Node): () => void {
    const names = declaredBy(node);
    if (names) this.#open.push(new Set(names));
    return () => void (names && this.#open.pop());
  }

  /** That of the scope which declares a name: 0 for the module's, and -1 for a global. */
  depthOf(name: string): number {
    return this.#open.findLastIndex((names) => names.has(name));
  }
}
