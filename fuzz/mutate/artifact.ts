/** Writes graphs, so that a changed one can be given a true hash and get past the reader's first check. */
import { TextFile } from "../../src/diagnostics/source.ts";
import { graphFromModules } from "../../src/graph/from-ast/graph.ts";
import { graphHash } from "../../src/graph/hashes.ts";
import { FLAGS, type Graph, GraphError } from "../../src/graph/model.ts";
import { linkGraph } from "../../src/graph/tree.ts";
import { parseModule } from "../../src/syntax/parser.ts";

export function graphOf(source: string): Graph {
  const module = parseModule(new TextFile("main.0", source), []);
  return graphFromModules("module:main", [{ ...module, name: "main", path: "main.0" }]);
}

export function artifactOf(graph: Graph): string {
  const name = graph.identity.replace(/^module:/, "");
  const header = ["zero-graph v1", "origin source-text", `module ${quoted(name)}`, `hash "${hashIfSound(graph)}"`, ""];
  const nodes = graph.nodes.map((node) => {
    const strings = (["name", "type", "value", "path"] as const).map((key) => ` ${key}:${quoted(node[key])}`);
    const flags = Object.entries(FLAGS).map(([flag, bit]) => (node.flags & bit ? ` ${flag}:true` : ""));
    return `node ${node.id} ${node.kind}${strings.join("")} line:${node.line}${flags.join("")}`;
  });
  const edges = graph.edges.map(({ from, kind, to, order }) => `edge ${from} ${kind} ${to} order:${order}`);
  return [...header, ...nodes, ...edges, ""].join("\n");
}

function hashIfSound(graph: Graph): string {
  try {
    return graphHash(graph, linkGraph(graph));
  } catch (error) {
    if (error instanceof GraphError) return "graph:none";
    throw error;
  }
}

function quoted(bytes: string): string {
  return `"${bytes.replace(/[\p{Cc}"\\]/gu, (byte) => `\\u${byte.charCodeAt(0).toString(16).padStart(4, "0")}`)}"`;
}
