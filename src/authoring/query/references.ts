/**
 * What each name in a tree refers to, as the checker finds it. It also serves a program that has errors, as one does
 * between two operations of a patch.
 */
import { checkProgram } from "../../check/check.ts";
import { declarationOf, type Entity, NameIndex } from "../../check/name-index.ts";
import { factsOf } from "../../driver/frontend.ts";
import { readLibraryModule } from "../../driver/installation.ts";
import { HOST } from "../../driver/targets.ts";
import { type Draft, type DraftModule, subtree } from "../../graph/draft.ts";
import { syntaxOfDrafts } from "../../graph/to-ast/drafts.ts";
import { declarationsOf, enclosing, isCall, typeRefOf } from "../tree/nodes.ts";

export interface NameReference {
  readonly node: Draft;
  readonly kind: "call" | "identifier" | "type";
  readonly name: string;
  /** The dotted path as it is written. */
  readonly qualifiedName: string;
  readonly targetKind: string;
  /** Null for what the program does not declare. */
  readonly target: Draft | null;
}

type ReferenceTarget = Pick<NameReference, "targetKind" | "target">;

/** A name that a node holds, and that the checker resolved. */
interface Resolved {
  readonly name: string;
  readonly entity: Entity;
  readonly target: Draft | null;
}

const TARGET_KINDS: Partial<Record<Draft["kind"], string>> = {
  Let: "local",
  For: "local",
  MatchArm: "local",
  TypeAlias: "alias",
  CImport: "cImport",
  EnumCase: "variant",
  ChoiceCase: "variant",
};

/** In the order of the program. */
export function referencesOf(modules: readonly DraftModule[]): NameReference[] {
  const declarations = declarationsOf(modules);
  const resolved = resolve(declarations);
  return declarations.flatMap(subtree).flatMap((node) => referencesAt(node, (holder) => resolved.get(holder) ?? []));
}

/** The names of dependencies and of C headers stay unresolved, as only the tree is at hand. */
function resolve(declarations: readonly Draft[]): Map<Draft, Resolved[]> {
  const { module, nodes } = syntaxOfDrafts(declarations);
  const index = new NameIndex();
  checkProgram([module], { target: factsOf(HOST), library: readLibraryModule, readHeader: () => null, index });
  const resolved = new Map<Draft, Resolved[]>();
  for (const [mention, entity] of index.mentions) {
    if (mention.file !== module.file) continue;
    const declaration = declarationOf(entity);
    const target = declaration?.file === module.file ? nodes[declaration.start] : null;
    const found = { name: "text" in mention ? mention.text : mention.name, entity, target };
    const node = nodes[mention.start];
    if (!resolved.get(node)?.push(found)) resolved.set(node, [found]);
  }
  return resolved;
}

function referencesAt(node: Draft, namesIn: (holder: Draft) => readonly Resolved[]): NameReference[] {
  const { kind, name, parent } = node;
  if (kind === "Identifier") {
    const [named] = namesIn(node);
    const isCallee = parent !== null && isCall(parent) && parent.child("left") === node;
    if (isCallee || (named === undefined && name === "std")) return [];
    const target = found(named?.target, named === undefined ? kindOfUndeclared(node) : "builtin");
    return [{ node, kind: "identifier", name, qualifiedName: name, ...target }];
  }
  if (kind === "TypeRef" || kind === "ShapeLiteral" || kind === "Cast") {
    // A TypeRef may only repeat the type of its owner.
    return typeReferences(node, namesIn(parent !== null && typeRefOf(parent) === node ? parent : node));
  }
  if (!isCall(node)) return [];
  const callee = node.child("left") ?? node;
  const names = callee === node ? [name] : dottedPath(callee);
  const [named] = namesIn(callee);
  const isLibrary = named?.entity.kind === "function" && named.target === null;
  const unknown = callee.kind !== "FieldAccess" ? kindOfUndeclared(callee) : names[0] === "std" ? "stdlib" : "member";
  const target = found(named?.target, isLibrary ? "stdlib" : unknown);
  return [{ node, kind: "call", name: names.at(-1) ?? "", qualifiedName: names.join("."), ...target }];
}

/** One for each of the program's types, generic parameters and constants that the text names, or else one for the whole. */
function typeReferences(node: Draft, resolved: readonly Resolved[]): NameReference[] {
  const text = node.name || node.type;
  const own = resolved.filter(({ target }) => target !== null);
  const named = [...new Set(text.match(/\w+/g))].flatMap((word) => own.find(({ name }) => name === word) ?? []);
  return (named.length > 0 ? named : [{ name: text, target: null }]).map(({ name, target }) => {
    return { node, kind: "type", name, qualifiedName: text, ...found(target, "builtin") };
  });
}

function found(target: Draft | null | undefined, otherwise: string): ReferenceTarget {
  if (!target) return { targetKind: otherwise, target: null };
  return { targetKind: TARGET_KINDS[target.kind] ?? target.kind.toLowerCase(), target };
}

/** Under `meta`, names such as `target` and `hasField` are the compiler's. */
function kindOfUndeclared(node: Draft): string {
  return node.name === "expect" || enclosing(node, ({ kind }) => kind === "Meta") !== null ? "builtin" : "unresolved";
}

/** The names of `a.b.c`, as far back as they are names. */
function dottedPath(callee: Draft): string[] {
  const names: string[] = [];
  let root: Draft | null = callee;
  for (; root?.kind === "FieldAccess"; root = root.child("left")) names.unshift(root.name);
  return root?.kind === "Identifier" ? [root.name, ...names] : names;
}
