/** What the headers of both stores say about their graph. Another compiler refuses a store in which any of it is off. */
import type { HashedGraph } from "../from-ast/graph.ts";
import { symbolOf } from "../hashes.ts";
import { FLAGS, type Projection } from "../model.ts";
import { kindsBetween } from "../node-schemas.ts";

export interface StoreContent extends HashedGraph {
  /** Sorted by path. */
  readonly projections: readonly Projection[];
  readonly sourceHash: string | null;
}

/** In the order in which they are written. */
export function tableCounts({ identity, nodes, edges, projections, symbols }: StoreContent): Record<string, number> {
  const declarations = new Set([...kindsBetween("Import", "ChoiceCase"), "Let", "ErrorVariant"]);
  const scopes = new Set(["Module", "Block", ...kindsBetween("Shape", "Function")]);
  // biome-ignore format: a table
  const counts = {
    schema: 1, package: identity.startsWith("package:") ? 1 : 0, module: 0, declaration: 0, scope: 0, import: 0,
    symbol: 0, type: 0, effect: 0, capability: 0, ownership: 0, resource: 0, node: nodes.length, edge: edges.length,
    projection: projections.length, sourceMap: 0,
  };
  for (const node of nodes) {
    const { kind, type, flags } = node;
    const isFallible = (flags & FLAGS.fallible) !== 0;
    const isResource = type === "World" || type === "Fs" || type === "File";
    if (kind === "Module") counts.module++;
    if (declarations.has(kind)) counts.declaration++;
    if (scopes.has(kind)) counts.scope++;
    if (kind === "Import" || kind === "CImport") counts.import++;
    if (symbolOf(node, symbols) !== "") counts.symbol++;
    if (type !== "") counts.type++;
    if (kind === "EffectRef" || isFallible) counts.effect++;
    if (isFallible || isResource || type === "Net" || type === "HttpClient") counts.capability++;
    if (flags & FLAGS.mutable || (type !== "" && /owned<|MutSpan<|mutref</.test(type))) counts.ownership++;
    if (isResource || type.includes("owned<File>")) counts.resource++;
    if (node.path !== "" || node.line > 0 || node.column > 0) counts.sourceMap++;
  }
  return counts;
}
