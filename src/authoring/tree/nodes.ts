/** Questions about the nodes of a graph's tree that several commands ask. */
import { Draft, type DraftModule, subtree } from "../../graph/draft.ts";
import { DECLARATION_EDGES, isTest } from "../../graph/from-ast/declarations.ts";
import type { NodeContent, NodeKind } from "../../graph/model.ts";
import { kindsBetween } from "../../graph/node-schemas.ts";

const STATEMENTS = new Set(kindsBetween("Let", "Raise"));
const EXPRESSIONS = new Set(kindsBetween("Identifier", "ArrayLiteral"));

/** The edges to a TypeRef that only repeats its owner's type. */
const TYPE_EDGES = new Set(["type", "returnType", "declaredType", "target"]);

/** A node that no text stands behind. */
export function newNode(kind: NodeKind, content: Partial<NodeContent> = {}): Draft {
  return new Draft(kind, { start: 0, end: 0 }, content);
}

/** A Check is either, by where it stands. */
export function isStatement({ kind, parent }: Draft): boolean {
  return STATEMENTS.has(kind) && (kind !== "Check" || parent?.kind === "Block");
}

export function isExpression({ kind, parent }: Draft): boolean {
  return EXPRESSIONS.has(kind) || (kind === "Check" && parent?.kind !== "Block");
}

export function isOperator(node: Draft): boolean {
  return (node.kind === "Call" || node.kind === "MethodCall") && node.child("right") !== null;
}

export function isCall(node: Draft): boolean {
  return (node.kind === "Call" || node.kind === "MethodCall") && node.child("right") === null;
}

/** Other literals have a type only as a hint. */
export function isText({ type }: NodeContent): boolean {
  return type === "String" || type === "char";
}

/** The condition of an `expect` statement, which a graph holds as a call. */
export function expectation(statement: Draft): Draft | null {
  const call = statement.kind === "ExpressionStatement" ? statement.child("expr") : null;
  if (call === null || !isCall(call)) return null;
  const callee = call.child("left") ?? call;
  const args = call.list("arg");
  return callee.name === "expect" && callee.kind !== "FieldAccess" && args.length === 1 ? args[0] : null;
}

export function typeRefOf(owner: Draft): Draft | null {
  return owner.links.find(({ kind, child }) => child.kind === "TypeRef" && TYPE_EDGES.has(kind))?.child ?? null;
}

export function typeOf(node: Draft): string {
  return node.type || (typeRefOf(node)?.type ?? "");
}

export function enclosing(node: Draft | null, matches: (node: Draft) => boolean): Draft | null {
  let found = node;
  while (found !== null && !matches(found)) found = found.parent;
  return found;
}

/** In the order of a graph's node list: each kind runs through all modules. */
export function declarationsOf(modules: readonly DraftModule[]): Draft[] {
  return DECLARATION_EDGES.flatMap((edge) => modules.flatMap(({ root }) => root.list(edge)));
}

/** Methods, functions and tests. */
export function functionsOf(modules: readonly DraftModule[]): Draft[] {
  return declarationsOf(modules).flatMap((decl) => (decl.kind === "Function" ? [decl] : decl.list("method")));
}

/** How a command names a function: `name`, `Type.method`, or a test's label. */
export function functionName(func: Draft): string {
  if (isTest(func)) return func.value;
  return func.parent === null || func.parent.kind === "Module" ? func.name : `${func.parent.name}.${func.name}`;
}

/** A function comes before a test whose label is its name. */
export function functionsNamed(modules: readonly DraftModule[], name: string): Draft[] {
  const all = functionsOf(modules);
  const functions = all.filter((func) => (isTest(func) ? func.name : functionName(func)) === name);
  return functions.length > 0 ? functions : all.filter((func) => isTest(func) && func.value === name);
}

/** The copy has no ids. */
export function copyTree(root: Draft): Draft {
  const copies = new Map<Draft, Draft>();
  for (const node of subtree(root).reverse()) {
    const copy = newNode(node.kind, node);
    for (const { kind, order, child } of node.links) copy.with(kind, copies.get(child) ?? null, order);
    copies.set(node, copy);
  }
  return copies.get(root) as Draft;
}
