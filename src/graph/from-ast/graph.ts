/** The graph of a program that is kept as source, with the ids and list order that make its hash the usual one. */
import type { Module } from "../../syntax/ast.ts";
import type { Graph, GraphEdge, GraphNode } from "../model.ts";
import { kindsBetween } from "../shapes.ts";
import { DECLARATION_EDGES, draftModule } from "./declarations.ts";
import type { Draft } from "./drafts.ts";
import { assignIds } from "./ids.ts";

export interface StoredModule extends Module {
  /** As `use` spells it. */
  readonly name: string;
  /** Relative to the graph's folder. */
  readonly path: string;
}

/** It is made to be hashed, and positions do not enter a hash: every node is at the start of its file. */
export function graphFromModules(identity: string, modules: readonly StoredModule[]): Graph {
  const tests = { count: 0 };
  const roots = modules.map((module) => ({ draft: draftModule(module.name, module, tests), path: module.path }));
  assignIds(identity, roots);

  const nodes: GraphNode[] = [];
  const edges: GraphEdge[] = [];
  const edgeComesFirst = new Set([...kindsBetween("Import", "ChoiceCase"), "MatchArm"]);
  const addNode = ({ content, id }: Draft, path: string): void => {
    nodes.push({ ...content, id, path, line: 1, column: 1, recordLine: 1 });
  };

  // A chain of `else if` is as deep as it is long, so the walk keeps its own stack.
  const steps: (() => void)[] = [];
  function visit(parent: Draft, { kind, order, child }: Draft["links"][number], path: string): void {
    const addEdge = (): void => {
      edges.push({ from: parent.id, kind, to: child.id, target: "node", order, recordLine: 1 });
    };
    if (edgeComesFirst.has(child.content.kind)) addEdge();
    else steps.push(addEdge);
    if (child.content.kind === "FieldInit") steps.push(() => addNode(child, path));
    else addNode(child, path);
    for (const link of child.links.toReversed()) steps.push(() => visit(child, link, path));
  }

  for (const { draft, path } of roots) addNode(draft, path);
  for (const kind of DECLARATION_EDGES) {
    for (const { draft, path } of roots) {
      for (const link of draft.links) {
        if (link.kind === kind) visit(draft, link, path);
        for (let step = steps.pop(); step !== undefined; step = steps.pop()) step();
      }
    }
  }
  return { identity, nodes, edges };
}
