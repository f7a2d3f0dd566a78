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
import { type PackagePlace, type Place, reading } from "./input.ts";
import { type Lock, withLock } from "./lock.ts";
import { type Encoding, Package, textModulesOf } from "./package.ts";
import { readSources, type TextModule } from "./sources.ts";

export interface Snapshot {
  readonly place: Place;
  /** The graph that was read, or else the entry file. */
  readonly path: string;
  readonly graph: HashedGraph;
  readonly modules: readonly TextModule[];
  /** The folder that the modules' paths start from. */
  readonly base: string;
  /** Only for a package's store. */
  readonly store?: { readonly pkg: Package; readonly encoding: Encoding; readonly sourceHash: string | null };
  /** Only for sources. */
  readonly project?: Project;
}

export function locking<Result>(place: Place, session: Session, work: (lock: Lock) => Result): Result {
  return withLock(place.root, (text) => session.note([text]), work);
}

/** Takes the lock if it must import and is not given one. */
export function openProgram(place: Place, session: Session, lock?: Lock): Snapshot {
  if (place.kind !== "package") return readProgram(place, session);
  const pkg = new Package(place, session);
  const store = pkg.readStore();
  if (store === null) return ofSources(place, session);
  const { storePath } = place;
  const state = reading(() => {
    requireIdentity(store.graph, place.identity, storePath);
    const found = compareWithSources(store.graph, storePath, place.root, pkg.files);
    return found === "stale" && session.environment.variables.ZERO_STALE === "fail" ? refuseStale(storePath) : found;
  });
  if (state === "conflict") session.note([`'${storePath}' is newer than the sources, which 'zero export' updates`]);
  if (state === "missing") session.note(reading(() => notesOnMissing(store.graph, place.root, pkg.files)));
  if (state !== "stale") return ofStore(place, pkg, store);
  if (lock === undefined) return locking(place, session, (taken) => openProgram(place, session, taken));
  const { content, encoding, modules } = importPackage(pkg, lock, undefined, store);
  session.note([`the sources had changed, and were imported into '${storePath}'`]);
  return ofStore(place, pkg, { graph: content, encoding, modules });
}

/** As it is, with no import. */
export function readProgram(place: Place, session: Session): Snapshot {
  if (place.kind === "source") return ofSources(place, session);
  if (place.kind === "package") {
    const pkg = new Package(place, session);
    const store = pkg.readStore();
    return store === null ? ofSources(place, session) : ofStore(place, pkg, store);
  }
  const { path, bytes } = place;
  return reading(() =>
    readingGraph(damageCode(bytes), path, () => {
      const graph = readGraph(bytes);
      // The paths of a text artifact are as they were typed when it was made.
      return {
        place,
        path,
        graph,
        modules: textModulesOf(graph),
        base: graph.container === "artifact" ? "." : place.root,
      };
    }),
  );
}

interface StoreParts extends Pick<Snapshot, "modules"> {
  readonly graph: HashedGraph & { readonly sourceHash: string | null };
  readonly encoding: Encoding;
}

function ofStore(place: PackagePlace, pkg: Package, { graph, encoding, modules }: StoreParts): Snapshot {
  const store = { pkg, encoding, sourceHash: graph.sourceHash };
  return { place, path: place.storePath, graph, modules, base: place.root, store };
}

function ofSources(place: Place, session: Session): Snapshot {
  const sources = readSources(place.path, session.host);
  const { project, modules } = sources;
  return { place, path: project.sourceFile, graph: firstGraph(sources), modules, base: place.root, project };
}
