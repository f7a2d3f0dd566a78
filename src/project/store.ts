/** Chooses between a package's `zero.graph` and its sources, by content and never by time. Nothing is rewritten. */
import { join } from "#host";
import type { Code } from "../diagnostics/diagnostic.ts";
import { decodeBytes } from "../diagnostics/display.ts";
import { sourceHash } from "../graph/hashes.ts";
import { GraphError, type GraphFile, MAX_GRAPH_BYTES } from "../graph/model.ts";
import { containerOf, type LinkedGraph, readGraph } from "../graph/read.ts";
import { MAX_SOURCE_BYTES } from "../syntax/limits.ts";
import { type FileReader, LoadError, refuse } from "./file-reader.ts";

/**
 * How the source files stand to the graph: they agree, some are `missing`, the graph was patched since they were
 * written (`conflict`), or they were edited since the graph was written (`stale`).
 */
export type ProjectionState = "clean" | "missing" | "conflict" | "stale";

/** Runs a step that reads the graph at `path`. */
export function readingGraph<T>(code: Code, path: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof GraphError)) throw error;
    throw new LoadError(error.toDiagnostic(code, path));
  }
}

/** The code of a fault in a graph that is no package's store. */
export function damageCode(bytes: string): Code {
  return containerOf(bytes) === "binary" ? "RGP009" : "PAR100";
}

/** Null if the package has none. */
export function readStore(path: string, files: FileReader): LinkedGraph | null {
  if (files.stat(path) === null) return null;
  if (!files.isFile(path)) refuse("RGP003", path, `'${path}' is not a regular file`);
  return readingGraph("RGP003", path, () => readGraph(files.bytes(path, MAX_GRAPH_BYTES, "RGP003")));
}

export function requireIdentity(store: GraphFile, identity: string, path: string): void {
  if (decodeBytes(store.identity) === identity) return;
  const message = `zero.graph belongs to '${store.identity}', but the manifest describes '${identity}'`;
  refuse("RGP007", path, message, "restore the name and version, or run 'zero import' to take up the new ones");
}

export function refuseStale(path: string): never {
  const help = "run 'zero import', or unset ZERO_STALE to use the sources";
  refuse("RGP008", path, "the sources have changed since zero.graph was written", help);
}

/** With one source file missing the store is used, which would hide an edit to another from the person who made it. */
export function notesOnMissing({ projections }: GraphFile, root: string, files: FileReader): string[] {
  const sources = projections.map(({ path, text }) => ({ path: join(root, decodeBytes(path)), text }));
  const missing = sources.find(({ path }) => !files.isFile(path));
  const other = sources.find(({ path, text }) => files.isFile(path) && files.bytes(path, MAX_SOURCE_BYTES) !== text);
  if (missing === undefined || other === undefined) return [];
  return [
    `'${missing.path}' is missing, so zero.graph was used and not '${other.path}'; 'zero import' takes the sources`,
  ];
}

export function compareWithSources(
  store: GraphFile,
  storePath: string,
  root: string,
  files: FileReader,
): ProjectionState {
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
    "'zero import' keeps the sources and 'zero export' keeps the graph; both put the other side in .zero/backup",
  );
}
