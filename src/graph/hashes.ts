/** The hash of a graph's content, which leaves out paths and positions, and the hash of its source files. */
import type { Draft } from "./draft.ts";
import { Fnv } from "./fnv.ts";
import type { Graph, GraphNode, NodeContent, NodeKind, Projection } from "./model.ts";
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

/** What follows from a node's content. Each is empty if the node has none. */
export interface ContentHashes {
  readonly nodeHash: string;
  readonly typeId: string;
  readonly effectId: string;
}

/** Most nodes of a program are like many others. This has the last that was hashed, by its kind and its texts. */
const known = new Map<NodeKind, Map<string, NodeContent & ContentHashes>>();
const MAX_KNOWN = 10_000;

export function contentHashes({ kind, name, type, value, flags }: NodeContent): ContentHashes {
  const alike = known.get(kind) ?? new Map<string, NodeContent & ContentHashes>();
  const key = name + type + value;
  const last = alike.get(key);
  if (last !== undefined && last.name === name && last.type === type && last.flags === flags) return last;
  const nodeHash = `nodehash:${new Fnv().text(kind).text(name).text(type).text(value).flags(flags).hex()}`;
  const typeId = type === "" ? "" : `type:${new Fnv().text(type).hex()}`;
  const effectId = kind === "EffectRef" ? `effect:${new Fnv().text(name).hex()}` : "";
  const hashes = { kind, name, type, value, flags, nodeHash, typeId, effectId };
  if (alike.size >= MAX_KNOWN) alike.clear();
  known.set(kind, alike.set(key, hashes));
  return hashes;
}

/** The symbolId of each node that has one, by the node's id. */
export type SymbolIds = ReadonlyMap<string, string>;

export function graphHash(graph: Graph, symbols: SymbolIds): string {
  const hash = new Fnv().number(1).text(graph.identity);
  for (const node of graph.nodes) {
    const { nodeHash, typeId, effectId } = contentHashes(node);
    hash.text(node.id).text(nodeHash).text(symbolOf(node, symbols)).text(typeId).text(effectId);
  }
  for (const { from, to, kind, target, order } of graph.edges) {
    hash.text(from).text(to).text(kind).text(target).number(order);
  }
  return `graph:${hash.hex()}`;
}

export function symbolOf({ kind, id }: Pick<GraphNode, "kind" | "id">, symbols: SymbolIds): string {
  return kind === "Module" || kind in NAMESPACES ? (symbols.get(id) ?? "") : "";
}

/** A file that is missing has no text. */
export function sourceHash(files: readonly (Pick<Projection, "path"> & { readonly text: string | null })[]): string {
  const hash = new Fnv();
  for (const { path, text } of files.toSorted((a, b) => (a.path < b.path ? -1 : 1))) {
    hash.byte("p".charCodeAt(0)).text(path);
    hash.byte((text === null ? "m" : "t").charCodeAt(0)).text(text ?? "");
  }
  return `src:${hash.hex()}`;
}

/** A symbol's id extends that of the nearest ancestor that has one. A node with several parents goes by the first. */
export function symbolIds(identity: string, roots: readonly (Vertex | Draft)[]): SymbolIds {
  const symbols = new Map<string, string>();
  const scope = identity.startsWith("package:") ? `${clean(identity.slice("package:".length))}/` : "";
  const contentOf = (tree: Vertex | Draft) => ("node" in tree ? tree.node : tree);
  const pending = roots.map((tree) => ({ tree, prefix: `symbol:${scope}${clean(contentOf(tree).name)}::` }));
  for (const { tree, prefix } of pending) symbols.set(contentOf(tree).id, `${prefix}module`);
  for (let next = pending.pop(); next !== undefined; next = pending.pop()) {
    for (const link of next.tree.links) {
      const tree = link.child;
      if ("firstLink" in tree && tree.firstLink !== link) continue;
      const { id, kind, name } = contentOf(tree);
      const namespace = link.kind === "method" ? "method" : NAMESPACES[kind];
      let { prefix } = next;
      if (namespace !== undefined) {
        const suffix = kind === "Let" ? `@${clean(id.slice(id.lastIndexOf(".") + 1))}` : "";
        const symbol = `${prefix}${namespace}.${clean(name)}${suffix}`;
        symbols.set(id, symbol);
        prefix = `${symbol}/`;
      }
      if (tree.links.length > 0) pending.push({ tree, prefix });
    }
  }
  return symbols;
}

function clean(text: string): string {
  return text.replace(/[^\w.@/-]/g, "_");
}
