import { readFileSync } from "node:fs";
import { join } from "node:path";
import { graphFromModules } from "../../src/graph/from-ast/graph.ts";
import { graphHash } from "../../src/graph/hashes.ts";
import { FLAGS, type Graph } from "../../src/graph/model.ts";
import { linkGraph } from "../../src/graph/tree.ts";
import { CASES } from "../support/cases.ts";
import { parseBytes } from "../syntax/support.ts";

export function sample(path: string): string {
  return readFileSync(join(CASES, "graph", path), "latin1");
}

export function graphOf(source: string): Graph {
  return graphFromModules("module:main", [{ ...parseBytes(source).module, name: "main", path: "main.0" }]);
}

function quoted(bytes: string): string {
  return JSON.stringify(bytes).replace(/\\./g, (pair) => ({ "\\b": "\\u0008", "\\f": "\\u000c" })[pair] ?? pair);
}

/** A text artifact with the right hash, if the graph is sound enough to have one. */
export function artifactOf(graph: Graph): string {
  let hash = "graph:none";
  try {
    hash = graphHash(graph, linkGraph(graph));
  } catch {}
  const nodes = graph.nodes.map((node) => {
    const strings = ["name", "type", "value", "path"].map((key) => ` ${key}:${quoted(node[key])}`);
    const flags = Object.entries(FLAGS).map(([name, bit]) => (node.flags & bit ? ` ${name}:true` : ""));
    return `node ${node.id} ${node.kind}${strings.join("")} line:${node.line}${flags.join("")}`;
  });
  const edges = graph.edges.map(({ from, kind, to, order }) => `edge ${from} ${kind} ${to} order:${order}`);
  const name = graph.identity.replace(/^module:/, "");
  return ["zero-graph v1", "origin source-text", `module "${name}"`, `hash "${hash}"`, "", ...nodes, ...edges, ""].join(
    "\n",
  );
}

/** The `calendar` package's text store, as if its graph had been patched since its sources were written. */
export function patchedStore(): string {
  return sample("calendar-text/zero.graph").replace('projection path:"src/main.0" text:"', "$&// patched\\n");
}
