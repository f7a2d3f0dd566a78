/** The reports of `dump` and `validate`. A graph that could be opened is valid. */
import { decodeBytes } from "../diagnostics/display.ts";
import { contentHashes, symbolOf } from "../graph/hashes.ts";
import { FLAGS, type Graph } from "../graph/model.ts";
import type { DumpReport, ValidateReport } from "../reports/schemas/graph.ts";
import type { Snapshot } from "./store/snapshot.ts";

const VALIDATION = { state: "shape-valid", ok: true } as const;

export function identityFacts({ graph }: Snapshot): { moduleIdentity: string; graphHash: string } {
  return { moduleIdentity: decodeBytes(graph.identity), graphHash: graph.graphHash };
}

export function countsOf({ nodes, edges }: Graph): ValidateReport["counts"] {
  return { nodes: nodes.length, edges: edges.length };
}

export function savedAt(path: string | undefined): ValidateReport["saved"] {
  return path === undefined ? null : { path };
}

export function validateReport(snapshot: Snapshot, out: string | undefined): ValidateReport {
  const facts = { artifact: snapshot.path, ...identityFacts(snapshot), counts: countsOf(snapshot.graph) };
  return { schemaVersion: 1, ok: true, ...facts, validation: VALIDATION, saved: savedAt(out) };
}

export function dumpReport(snapshot: Snapshot): DumpReport {
  const { graph } = snapshot;
  return {
    schemaVersion: 1,
    ...identityFacts(snapshot),
    validation: VALIDATION,
    counts: countsOf(graph),
    nodes: graph.nodes.map((node) => ({
      id: node.id,
      kind: node.kind,
      name: decodeBytes(node.name),
      type: decodeBytes(node.type),
      value: decodeBytes(node.value),
      symbolId: symbolOf(node, graph.symbols),
      typeId: contentHashes(node).typeId,
      effectId: contentHashes(node).effectId,
      nodeHash: contentHashes(node).nodeHash,
      path: decodeBytes(node.path),
      line: Math.max(node.line, 0),
      column: Math.max(node.column, 0),
      public: (node.flags & FLAGS.public) !== 0,
      mutable: (node.flags & FLAGS.mutable) !== 0,
      static: (node.flags & FLAGS.static) !== 0,
      fallible: (node.flags & FLAGS.fallible) !== 0,
      exportC: (node.flags & FLAGS.exportC) !== 0,
    })),
    edges: graph.edges.map(({ from, to, kind, target, order }) => ({ from, to, kind, target, order })),
  };
}
