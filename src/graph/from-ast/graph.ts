/** The graph of a program that is kept as source, with the ids and list order that make its hash the usual one. */
import type { Module } from "../../syntax/ast.ts";
import type { Draft, DraftLink, DraftModule } from "../draft.ts";
import { graphHash, type SymbolIds, symbolIds } from "../hashes.ts";
import type { Graph, GraphEdge, GraphNode } from "../model.ts";
import { kindsBetween } from "../node-schemas.ts";
import { DECLARATION_EDGES, draftModule, numberTests } from "./declarations.ts";
import { assignIds } from "./ids.ts";

export interface StoredModule extends Module {
  /** As `use` spells it. */
  readonly name: string;
  /** Relative to the graph's folder. */
  readonly path: string;
}

export interface HashedGraph extends Graph {
  readonly symbols: SymbolIds;
  readonly graphHash: string;
}

/** Positions do not enter a hash, so this leaves every node at the start of its file. */
export function graphFromModules(identity: string, modules: readonly StoredModule[]): HashedGraph {
  const drafts = modules.map((module) => ({ root: draftModule(module.name, module), path: module.path }));
  numberTests(drafts.map(({ root }) => root));
  assignIds(identity, drafts);
  return hashedGraph(identity, drafts);
}

/** `foreign` are edges that lead to no node. */
export function hashedGraph(
  identity: string,
  modules: readonly DraftModule[],
  foreign: Graph["edges"] = [],
): HashedGraph {
  const { nodes, edges } = listGraph(identity, modules);
  const graph = { identity, nodes, edges: edges.concat(foreign) };
  const roots = modules.map(({ root }) => root);
  const symbols = symbolIds(identity, roots);
  return { ...graph, symbols, graphHash: graphHash(graph, symbols) };
}

export function listGraph(identity: string, modules: readonly DraftModule[]): Graph {
  const nodes: GraphNode[] = [];
  const edges: GraphEdge[] = [];
  const edgeComesFirst = new Set([...kindsBetween("Import", "ChoiceCase"), "MatchArm"]);
  const addNode = ({ kind, name, type, value, flags, id, line, column }: Draft, path: string): void => {
    nodes.push({ kind, name, type, value, flags, id, path, line, column, recordLine: 1 });
  };
  const addEdge = (from: Draft, { kind, order, child }: DraftLink): void => {
    edges.push({ from: from.id, kind, to: child.id, target: "node", order, recordLine: 1 });
  };

  // A chain of `else if` is as deep as it is long, so the walk keeps its own stack.
  function addSubtree(root: Draft, first: DraftLink, path: string): void {
    const open = [{ parent: root, link: first, visited: 0 }];
    while (open.length > 0) {
      const top = open[open.length - 1];
      const { child } = top.link;
      if (top.visited === 0) {
        if (edgeComesFirst.has(child.kind)) addEdge(top.parent, top.link);
        if (child.kind !== "FieldInit") addNode(child, path);
      }
      if (top.visited < child.links.length) {
        open.push({ parent: child, link: child.links[top.visited++], visited: 0 });
        continue;
      }
      if (child.kind === "FieldInit") addNode(child, path);
      if (!edgeComesFirst.has(child.kind)) addEdge(top.parent, top.link);
      open.pop();
    }
  }

  for (const { root, path } of modules) addNode(root, path);
  for (const kind of DECLARATION_EDGES) {
    for (const { root, path } of modules) {
      for (const link of root.links) if (link.kind === kind) addSubtree(root, link, path);
    }
  }
  return { identity, nodes, edges };
}
