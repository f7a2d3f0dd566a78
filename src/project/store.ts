/** Chooses between a package's `zero.graph` and its sources, by content and never by time. Nothing is rewritten. */
import { join } from "node:path";
import { decodeBytes } from "../diagnostics/display.ts";
import { sourceHash } from "../graph/hashes.ts";
import type { GraphFile } from "../graph/model.ts";
import { MAX_SOURCE_BYTES } from "../syntax/limits.ts";
import { type Files, refuse } from "./files.ts";

/**
 * How the source files stand to the graph: they agree, some are `missing`, the graph was patched since they were
 * written (`conflict`), or they were edited since the graph was written (`stale`).
 */
export type ProjectionState = "clean" | "missing" | "conflict" | "stale";

export function compareWithSources(store: GraphFile, storePath: string, root: string, files: Files): ProjectionState {
  const { projections } = store;
  const pathOf = (stored: string): string => join(root, decodeBytes(stored));
  if (projections.length === 0 || !projections.every(({ path }) => files.isFile(pathOf(path)))) return "missing";

  const onDisk = projections.map(({ path }) => ({ path, text: files.bytes(pathOf(path), MAX_SOURCE_BYTES) }));
  if (onDisk.every(({ text }, index) => text === projections[index].text)) return "clean";
  if (sourceHash(onDisk) === store.sourceHash) return "conflict";
  if (store.sourceHash === null || sourceHash(projections) === store.sourceHash) return "stale";
  refuse(
    "RGP006",
    storePath,
    "both zero.graph and the sources have changed since they last agreed",
    "remove zero.graph to compile the sources, or move the sources away to compile the graph",
  );
}
