/** Sources to store. Nodes that the old store had keep their ids. */
import { Failure } from "../../backend/failure.ts";
import { BINARY_MAGIC } from "../../graph/binary.ts";
import type { HashedGraph } from "../../graph/from-ast/graph.ts";
import { assignIds } from "../../graph/from-ast/ids.ts";
import { sourceHash } from "../../graph/hashes.ts";
import { containerOf } from "../../graph/read.ts";
import type { StoreContent } from "../../graph/write/tables.ts";
import { STORE_NAME } from "../../project/input.ts";
import { IdSource } from "../tree/ids.ts";
import { reconcileModules } from "../tree/reconcile.ts";
import type { Lock } from "./lock.ts";
import {
  type Encoding,
  encodeStore,
  matchesProjections,
  projectionsOf,
  type Store,
  type StoredPackage,
} from "./package.ts";
import { graphOf, type ParsedModule, readSources, requireValid, type Sources } from "./sources.ts";

export interface Imported {
  readonly content: StoreContent;
  readonly encoding: Encoding;
  readonly modules: readonly ParsedModule[];
}

export function firstGraph({ identity, modules }: Pick<Sources, "identity" | "modules">): HashedGraph {
  assignIds(identity, modules);
  return graphOf(identity, modules);
}

/** What a store holds when it agrees with these sources. */
export function storeContent(graph: HashedGraph, modules: readonly ParsedModule[]): StoreContent {
  const projections = projectionsOf(modules);
  return { ...graph, projections, sourceHash: sourceHash(projections) };
}

export function importPackage(pkg: StoredPackage, lock: Lock, format?: Encoding, old = readIfSound(pkg)): Imported {
  const { storePath, path } = pkg.input;
  const sources = readSources(path, pkg.fileSystem);
  requireValid(sources.project, pkg.session);
  const content = storeContent(old === null ? firstGraph(sources) : laterGraph(sources, old), sources.modules);

  const isDamaged = old === null && pkg.files.isFile(storePath);
  const encoding = format ?? old?.encoding ?? (isDamaged && startsAsText(pkg) ? "text" : "binary");
  const isPrecious = old === null ? isDamaged : holdsOwnWork(old, pkg);
  pkg.write([{ path: storePath, bytes: encodeStore(content, encoding) }], isPrecious ? [STORE_NAME] : [], lock);
  return { content, encoding, modules: sources.modules };
}

function laterGraph({ identity, modules }: Sources, old: Store): HashedGraph {
  reconcileModules(old.modules, modules);
  const ids = new IdSource(old.graph);
  for (const { root } of modules) ids.complete(root);
  return graphOf(identity, modules, old.graph.edges);
}

function readIfSound(pkg: StoredPackage): Store | null {
  try {
    return pkg.readStore();
  } catch (error) {
    if (error instanceof Failure) return null;
    throw error;
  }
}

/** A text store stays one when it is made again, as after a conflict in a merge. */
function startsAsText({ fileSystem, input }: StoredPackage): boolean {
  const start = fileSystem.readFile(input.storePath).subarray(0, 8 * BINARY_MAGIC.length);
  return containerOf(Buffer.from(start).toString("latin1")) === "store";
}

/** Whether it was patched since it last agreed with the sources. */
function holdsOwnWork(store: Store, pkg: StoredPackage): boolean {
  const { projections, sourceHash: recorded } = store.graph;
  const isSaved = projections.every(({ path, text }) => text === "" || text === pkg.source(path));
  return !(isSaved || sourceHash(projections) === recorded) || !matchesProjections(store);
}
