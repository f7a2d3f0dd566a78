/** `query`: functions, nodes and references, as a report. Every filter is a test for a substring. */
import { fail } from "../../backend/failure.ts";
import { decodeBytes, encodeBytes } from "../../diagnostics/display.ts";
import { type Draft, type DraftLink, subtree } from "../../graph/draft.ts";
import { isTest } from "../../graph/from-ast/declarations.ts";
import { symbolIds } from "../../graph/hashes.ts";
import { FLAGS, hasValue } from "../../graph/model.ts";
import type { QueryEdge, QueryNode, QueryReport } from "../../reports/schemas/graph.ts";
import { countsOf, identityFacts } from "../dump.ts";
import type { Snapshot } from "../store/snapshot.ts";
import { resolveHandle } from "../tree/handles.ts";
import { declarationsOf, enclosing, functionName, functionsOf, isStatement } from "../tree/nodes.ts";
import { type NameReference, referencesOf } from "./references.ts";

export interface QueryOptions {
  readonly fn?: string;
  readonly find?: string;
  readonly refs?: string;
  readonly calls?: string;
  readonly node?: string;
  readonly depth?: string;
}

export type ReferenceRow = NonNullable<QueryReport["references"]>[number];

const MAX_DEPTH = 16;

export function depthOf({ depth = "1" }: QueryOptions): number {
  if (/^\d+$/.test(depth) && Number(depth) >= 1 && Number(depth) <= MAX_DEPTH) return Number(depth);
  fail("BLD002", `unknown value '${depth}' for --depth`, { expected: `a number from 1 to ${MAX_DEPTH}` });
}

function textOrNull(bytes: string): string | null {
  return bytes === "" ? null : decodeBytes(bytes);
}

function functionAround(node: Draft): Draft | null {
  return enclosing(node, ({ kind }) => kind === "Function");
}

function statementAround(node: Draft): string | null {
  return enclosing(node, isStatement)?.id ?? null;
}

function contentOf(node: Draft): Pick<QueryNode, "id" | "kind" | "name" | "type" | "value"> {
  const { id, kind, name, type, value } = node;
  return {
    id,
    kind,
    name: textOrNull(name),
    type: textOrNull(type),
    value: hasValue(node) ? decodeBytes(value) : null,
  };
}

function holds(filter: string | undefined, ...texts: readonly string[]): boolean {
  const wanted = encodeBytes(filter ?? "");
  return texts.some((text) => text.includes(wanted));
}

export class Query {
  private readonly snapshot: Snapshot;
  private readonly options: QueryOptions;
  /** Every node, in the order of the program, with its module's path. */
  private readonly paths = new Map<Draft, string>();
  private known: ReferenceRow[] | undefined;
  private readonly owners = new Map<string, Draft | null>();

  constructor(snapshot: Snapshot, options: QueryOptions) {
    this.snapshot = snapshot;
    this.options = options;
    for (const { root, path } of snapshot.modules) this.paths.set(root, decodeBytes(path));
    for (const declaration of declarationsOf(snapshot.modules)) {
      const path = this.paths.get(declaration.parent as Draft) ?? "";
      for (const node of subtree(declaration)) this.paths.set(node, path);
    }
  }

  report(): QueryReport {
    const { snapshot } = this;
    const { fn, find, refs, calls, node } = this.options;
    const head = {
      schemaVersion: 1,
      ok: true,
      ...identityFacts(snapshot),
      counts: countsOf(snapshot.graph),
      query: { function: fn ?? null, find: find ?? null, refs: refs ?? null, calls: calls ?? null, node: node ?? null },
    } as const;
    if (node !== undefined) return { ...head, node: this.neighbourhood(node) };

    const matches = find === undefined ? [] : [...this.paths.keys()].filter((each) => this.isFound(each));
    const holders = new Set(matches.map(functionAround));
    const functions = functionsOf(snapshot.modules).filter(
      (func) => this.isChosen(func) && (!find || holders.has(func)),
    );
    return {
      ...head,
      modules: snapshot.modules.map(({ root, path }) => {
        return { id: root.id, name: decodeBytes(root.name), path: decodeBytes(path) };
      }),
      functions: functions.map(functionRow),
      matches: matches.map((match) => ({ ...this.nodeRow(match), stmt: statementAround(match) })),
      references: this.referencesTo(refs),
      calls: this.referencesTo(calls).filter(({ kind }) => kind === "call"),
      node: null,
    };
  }

  /** The paths that each function calls, by the function's id. */
  callees(): Map<string, Set<string>> {
    const callees = new Map<string, Set<string>>();
    for (const { kind, node, qualifiedName } of this.references()) {
      const id = this.owners.get(node)?.id;
      if (kind === "call" && id !== undefined)
        callees.set(id, (callees.get(id) ?? new Set<string>()).add(qualifiedName));
    }
    return callees;
  }

  private isChosen(func: Draft | null): boolean {
    const { fn } = this.options;
    return fn === undefined || (func !== null && holds(fn, func.name, func.id, functionName(func)));
  }

  private isFound(node: Draft): boolean {
    const { id, kind, name, type, value } = node;
    return holds(this.options.find, id, kind, name, type, value) && this.isChosen(functionAround(node));
  }

  private references(): ReferenceRow[] {
    const { graph, modules } = this.snapshot;
    if (this.known !== undefined) return this.known;
    const roots = modules.map(({ root }) => root);
    const symbols = symbolIds(graph.identity, roots);
    const row = ({ node, kind, name, qualifiedName, targetKind, target }: NameReference): ReferenceRow => {
      const owner = functionAround(node);
      this.owners.set(node.id, owner);
      return {
        node: node.id,
        kind,
        name,
        qualifiedName,
        function: owner?.name ?? null,
        stmt: statementAround(node),
        targetKind,
        targetNode: target?.id ?? "",
        symbolId: targetKind === "stdlib" ? `stdlib:${qualifiedName}` : (symbols.get(target?.id ?? "") ?? ""),
        resolved: targetKind !== "unresolved",
      };
    };
    this.known = referencesOf(modules).map(row);
    return this.known;
  }

  private referencesTo(filter: string | undefined): ReferenceRow[] {
    if (filter === undefined) return [];
    return this.references().filter(
      ({ node, name, qualifiedName, targetKind, targetNode, symbolId }) =>
        holds(filter, name, qualifiedName, targetKind, targetNode, symbolId) &&
        this.isChosen(this.owners.get(node) ?? null),
    );
  }

  private nodeRow(node: Draft): QueryNode {
    const [line, column] = [Math.max(node.line, 0), Math.max(node.column, 0)];
    return { ...contentOf(node), path: this.paths.get(node) ?? "", line, column };
  }

  private neighbourhood(handle: string): QueryReport["node"] {
    const byId = new Map([...this.paths.keys()].map((node) => [node.id, node]));
    const ids = resolveHandle(handle, [...byId.keys()]);
    const node = ids.length === 1 ? byId.get(ids[0]) : undefined;
    if (node === undefined) return null;
    const selected = this.nodeRow(node);
    const { parent } = node;
    const link = parent?.links.find(({ child }) => child === node);
    return {
      selected,
      span: { path: selected.path, line: selected.line, column: selected.column },
      parents: parent && link ? [this.edgeRow(parent, link, parent)] : [],
      children: this.children(node, depthOf(this.options)),
    };
  }

  private edgeRow(from: Draft, { kind, order, child }: DraftLink, far: Draft): QueryEdge {
    return { kind, order, target: "node", from: from.id, to: child.id, node: this.nodeRow(far) };
  }

  private children(node: Draft, depth: number): QueryEdge[] {
    const rows = node.links.map((link) => ({
      ...this.edgeRow(node, link, link.child),
      ...(depth > 1 && { children: this.children(link.child, depth - 1) }),
    }));
    const foreign =
      depth < depthOf(this.options)
        ? []
        : this.snapshot.graph.edges.filter((edge) => edge.from === node.id && edge.target !== "node");
    return [
      ...rows,
      ...foreign.map(({ kind, order, target, from, to }) => ({ kind, order, target, from, to, node: null })),
    ];
  }
}

function functionRow(func: Draft): NonNullable<QueryReport["functions"]>[number] {
  const body = func.child("body");
  return {
    id: func.id,
    name: decodeBytes(func.name),
    returnType: decodeBytes(func.type),
    public: (func.flags & FLAGS.public) !== 0,
    fallible: (func.flags & FLAGS.fallible) !== 0,
    test: isTest(func) ? decodeBytes(func.value) : null,
    body: body?.id ?? "",
    params: func.list("param").map(({ id, name, type }, order) => ({ id, name, type, order })),
    statements: (body?.list("statement") ?? []).map((statement, order) => ({ ...contentOf(statement), order })),
  };
}
