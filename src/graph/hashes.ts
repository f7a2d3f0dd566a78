/** The hash of a graph's content, which leaves out paths and positions, and the hash of its source files. */
import { Fnv } from "./fnv.ts";
import type { Graph, GraphNode, NodeKind, Projection } from "./model.ts";
import type { Vertex } from "./tree.ts";

const NAMESPACES: Partial<Record<NodeKind, string>> = {
  Const: "value",
  Function: "value",
  TypeAlias: "type",
  Shape: "type",
  Interface: "type",
  Enum: "type",
  Choice: "type",
  CImport: "c-import",
  Param: "param",
  Field: "field",
  EnumCase: "variant",
  ChoiceCase: "variant",
  ErrorVariant: "variant",
  Let: "local",
};

/** `roots` are the graph's modules, linked. */
export function graphHash(graph: Graph, roots: readonly Vertex[]): string {
  const symbols = symbolIds(graph.identity, roots);
  const hash = new Fnv().number(1).text(graph.identity);
  for (const node of graph.nodes) {
    const { kind, name, type, value, flags } = node;
    hash.text(node.id);
    hash.text(`nodehash:${new Fnv().text(kind).text(name).text(type).text(value).flags(flags).hex()}`);
    hash.text(symbols.get(node) ?? "");
    hash.text(type === "" ? "" : `type:${new Fnv().text(type).hex()}`);
    hash.text(kind === "EffectRef" ? `effect:${new Fnv().text(name).hex()}` : "");
  }
  for (const { from, to, kind, target, order } of graph.edges) {
    hash.text(from).text(to).text(kind).text(target).number(order);
  }
  return `graph:${hash.hex()}`;
}

export function sourceHash(files: readonly Projection[]): string {
  const hash = new Fnv();
  for (const { path, text } of files.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    hash.byte("p".charCodeAt(0)).text(path).byte("t".charCodeAt(0)).text(text);
  }
  return `src:${hash.hex()}`;
}

/** A symbol's id extends that of the nearest ancestor that has one. */
function symbolIds(identity: string, roots: readonly Vertex[]): Map<GraphNode, string> {
  const symbols = new Map<GraphNode, string>();
  const scope = identity.startsWith("package:") ? `${clean(identity.slice("package:".length))}/` : "";
  const pending = roots.map((vertex) => ({ vertex, prefix: `symbol:${scope}${clean(vertex.node.name)}::` }));
  for (const { vertex, prefix } of pending) symbols.set(vertex.node, `${prefix}module`);
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    for (const link of next.vertex.links) {
      const vertex = link.child;
      if (vertex.firstLink !== link) continue;
      const { id, kind, name } = vertex.node;
      const namespace = link.kind === "method" ? "method" : NAMESPACES[kind];
      let { prefix } = next;
      if (namespace !== undefined) {
        const suffix = kind === "Let" ? `@${clean(id.slice(id.lastIndexOf(".") + 1))}` : "";
        const symbol = `${prefix}${namespace}.${clean(name)}${suffix}`;
        symbols.set(vertex.node, symbol);
        prefix = `${symbol}/`;
      }
      pending.push({ vertex, prefix });
    }
  }
  return symbols;
}

function clean(text: string): string {
  return text.replace(/[^\w.@/-]/g, "_");
}
