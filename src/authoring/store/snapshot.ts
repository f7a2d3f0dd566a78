/** The program that a command reads: a package's store, refreshed if its sources are newer, an artifact, or sources. */
import type { Session } from "../../driver/session.ts";
import type { HashedGraph } from "../../graph/from-ast/graph.ts";
import { readGraph } from "../../graph/read.ts";
import type { Project } from "../../project/load.ts";
import {
  compareWithSources,
  damageCode,
  notesOnMissing,
  readingGraph,
  refuseStale,
  requireIdentity,
} from "../../project/store.ts";
import { firstGraph, importPackage } from "./import.ts";
import { type PackageInput, type ResolvedInput, reading } from "./input.ts";
import { type Lock, withLock } from "./lock.ts";
import { type Encoding, StoredPackage, textModulesOf } from "./package.ts";
import { readSources, type TextModule } from "./sources.ts";

export interface Snapshot {
  readonly input: ResolvedInput;
  /** The graph that was read, or else the entry file. */
  readonly path: string;
  readonly graph: HashedGraph;
  readonly modules: readonly TextModule[];
  /** The folder that the modules' paths start from. */
  readonly base: string;
  /** Only for a package's store. */
  readonly store?: { readonly pkg: StoredPackage; readonly encoding: Encoding; readonly sourceHash: string | null };
  /** Only for sources. */
  readonly project?: Project;
}

export function locking<Result>(input: ResolvedInput, session: Session, work: (lock: Lock) => Result): Result {
  return withLock(input.root, (text) => session.note([text]), work);
}

/** Takes the lock if it must import and is not given one. */
export function openProgram(input: ResolvedInput, session: Session, lock?: Lock): Snapshot {
  if (input.kind !== "package") return readProgram(input, session);
  const pkg = new StoredPackage(input, session);
  const store = pkg.readStore();
  if (store === null) return ofSources(input, session);
  const { storePath } = input;
  const state = reading(() => {
    requireIdentity(store.graph, input.identity, storePath);
    const found = compareWithSources(store.graph, storePath, input.root, pkg.files);
    return found === "stale" && session.environment.variables.ZERO_STALE === "fail" ? refuseStale(storePath) : found;
  });
  if (state === "conflict") session.note([`'${storePath}' is newer than the sources, which 'zero export' updates`]);
  if (state === "missing") session.note(reading(() => notesOnMissing(store.graph, input.root, pkg.files)));
  if (state !== "stale") return ofStore(input, pkg, store);
  if (lock === undefined) return locking(input, session, (taken) => openProgram(input, session, taken));
  const { content, encoding, modules } = importPackage(pkg, lock, undefined, store);
  session.note([`the sources had changed, and were imported into '${storePath}'`]);
  return ofStore(input, pkg, { graph: content, encoding, modules });
}

/** As it is, with no import. */
export function readProgram(input: ResolvedInput, session: Session): Snapshot {
  if (input.kind === "source") return ofSources(input, session);
  if (input.kind === "package") {
    const pkg = new StoredPackage(input, session);
    const store = pkg.readStore();
    return store === null ? ofSources(input, session) : ofStore(input, pkg, store);
  }
  const { path, bytes } = input;
  return reading(() =>
    readingGraph(damageCode(bytes), path, () => {
      const graph = readGraph(bytes);
      // The paths of a text artifact are as they were typed when it was made.
      return {
        input,
        path,
        graph,
        modules: textModulesOf(graph),
        base: graph.container === "artifact" ? "." : input.root,
      };
    }),
  );
}

interface StoreParts extends Pick<Snapshot, "modules"> {
  readonly graph: HashedGraph & { readonly sourceHash: string | null };
  readonly encoding: Encoding;
}

function ofStore(input: PackageInput, pkg: StoredPackage, { graph, encoding, modules }: StoreParts): Snapshot {
  const store = { pkg, encoding, sourceHash: graph.sourceHash };
  return { input, path: input.storePath, graph, modules, base: input.root, store };
}

function ofSources(input: ResolvedInput, session: Session): Snapshot {
  const sources = readSources(input.path, session.fileSystem);
  const { project, modules } = sources;
  return { input, path: project.sourceFile, graph: firstGraph(sources), modules, base: input.root, project };
}
