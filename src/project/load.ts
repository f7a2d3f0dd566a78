/** From a command's input to the modules of one program, whether it is kept as source or as a graph. */
import { basename, dirname, extname, isAbsolute, join, relative, sep } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { decodeBytes, encodeBytes } from "../diagnostics/display.ts";
import type { TextFile } from "../diagnostics/source.ts";
import { graphFromModules, type StoredModule } from "../graph/from-ast/graph.ts";
import { type LinkedGraph, readGraph } from "../graph/read.ts";
import { modulesFromGraph } from "../graph/to-ast/modules.ts";
import type { Module } from "../syntax/ast.ts";
import { checkDependencies } from "./dependencies.ts";
import { attempt, Files, refuse } from "./files.ts";
import type { Host } from "./host.ts";
import { resolveInput, STORE_NAME } from "./input.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { loadModules, type ModuleSearch, type NamedModule, readSource } from "./modules.ts";
import {
  compareWithSources,
  damageCode,
  notesOnMissing,
  type ProjectionState,
  readingGraph,
  readStore,
  refuseStale,
  requireIdentity,
} from "./store.ts";

export interface LoadOptions {
  /** The target's canonical name, for dependencies that are limited to some. */
  readonly target: string;
  /** `ZERO_STALE=fail`: sources that are newer than `zero.graph` are an error. */
  readonly failOnStale?: boolean;
  /** Loads a package's sources, whatever its `zero.graph` holds. */
  readonly ignoresStore?: boolean;
}

export interface GraphFacts {
  readonly artifact: string;
  readonly moduleIdentity: string;
  readonly graphHash: string;
  /** Only for a package. */
  readonly sourceProjectionState?: ProjectionState;
}

interface Contents {
  /** Each module comes before those that use it. */
  readonly modules: readonly Module[];
  /** The graph that was compiled, or else the entry file. */
  readonly sourceFile: string;
  readonly notes: readonly string[];
  /** For source this builds and hashes the whole graph, so ask only when a report needs it. */
  graphFacts(): GraphFacts;
  /** What the graph of a program is made from, if it was read from source. */
  readonly sources?: () => { readonly identity: string; readonly modules: readonly StoredModule[] };
  /** The package has a `zero.graph`, whichever of the two was read. */
  readonly hasStore?: boolean;
}

export interface Project extends Contents {
  /** The default name of an artifact. */
  readonly stem: string;
  readonly package: (Pick<Manifest, "root" | "cLibraries"> & { readonly manifestPath: string }) | null;
  /** Every file that was read. A build must overwrite none of them. */
  readonly inputFiles: readonly string[];
}

export interface BuildSettings {
  readonly manifestPath: string | null;
  readonly backend: string | null;
  readonly cpu: string | null;
  readonly backendOptions: Manifest["backendOptions"];
}

/** The project is null exactly when there are diagnostics. */
export function loadProject(
  input: string,
  host: Host,
  options: LoadOptions,
): { project: Project | null; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const project = attempt(diagnostics, () => new Loader(new Files(host), options, diagnostics).load(input));
  return { project: diagnostics.length === 0 ? project : null, diagnostics };
}

/** What a manifest says about backends. A broken input gives no settings, as `loadProject` reports it. */
export function readBuildSettings(input: string, host: Host): BuildSettings {
  const files = new Files(host);
  const manifest = attempt([], () => {
    const resolved = resolveInput(input, files);
    return resolved.kind === "package" ? readManifest(resolved.manifestPath, files) : null;
  });
  if (manifest === null) return { manifestPath: null, backend: null, cpu: null, backendOptions: {} };
  const { path, backend, cpu, backendOptions } = manifest;
  return { manifestPath: path, backend, cpu, backendOptions };
}

/** For a project whose modules are in memory. Null if the manifest cannot be read. */
export function readPackage(manifestPath: string, host: Host): Project["package"] {
  return attempt([], () => packageOf(readManifest(manifestPath, new Files(host))));
}

function packageOf({ root, path, cLibraries }: Manifest): Project["package"] {
  return { root, manifestPath: path, cLibraries };
}

/** The source file that `input` names, or the entry file of the package that it names. */
export function readEntrySource(input: string, host: Host, diagnostics: Diagnostic[]): TextFile | null {
  const files = new Files(host);
  return attempt(diagnostics, () => {
    const resolved = resolveInput(input, files);
    if (resolved.kind === "graph" || basename(input) === STORE_NAME) {
      refuse("BLD002", input, "a graph has no source text", "give a .0 file or a package");
    }
    if (resolved.kind === "source" || resolved.namedSource !== null) return readSource(input, files);
    return readEntry(readManifest(resolved.manifestPath, files), files);
  });
}

function stemOf(path: string): string {
  return basename(path, extname(path));
}

function entryPathOf({ path, root, main }: Manifest): string {
  if (main === null) {
    refuse("BLD002", path, "the manifest names no entry file", 'add main = "src/main.0" under [targets.cli]');
  }
  return isAbsolute(main) ? main : join(root, main);
}

function readEntry(manifest: Manifest, files: Files): TextFile {
  const path = entryPathOf(manifest);
  if (files.isFile(path)) return readSource(path, files);
  const help = "create it, or correct 'targets.cli.main', which is relative to the manifest";
  refuse("BLD002", manifest.path, `the entry file '${path}' does not exist`, help);
}

export function identityOf({ path, name, version }: Manifest): string {
  if (name === null)
    refuse("BLD002", path, "the manifest gives the package no name", 'add name = "..." under [package]');
  return version === null ? `package:${name}` : `package:${name}@${version}`;
}

class Loader {
  private readonly files: Files;
  private readonly options: LoadOptions;
  private readonly diagnostics: Diagnostic[];

  constructor(files: Files, options: LoadOptions, diagnostics: Diagnostic[]) {
    this.files = files;
    this.options = options;
    this.diagnostics = diagnostics;
  }

  load(path: string): Project {
    const { files } = this;
    const input = resolveInput(path, files);
    if (input.kind === "package") return this.loadPackage(readManifest(input.manifestPath, files), input.namedSource);
    const code = input.kind === "graph" ? this.loneGraph(path, input.bytes) : this.loneSource(path);
    return { ...code, stem: stemOf(path), package: null, inputFiles: [...files.read] };
  }

  private loneSource(path: string): Contents {
    const [root, entryName] = [dirname(path), stemOf(path)];
    const search = { entry: readSource(path, this.files), entryName, root, dependencies: [] };
    return this.sources(search, `module:${entryName}`, root);
  }

  private loneGraph(path: string, bytes: string): Contents {
    return readingGraph(damageCode(bytes), path, () => graphCode(readGraph(bytes), path));
  }

  private loadPackage(manifest: Manifest, namedSource: string | null): Project {
    const { files } = this;
    const stem = stemOf(entryPathOf(manifest));
    if (manifest.kind !== null && manifest.kind !== "exe") {
      refuse("BLD002", manifest.path, `the target kind '${manifest.kind}' is not supported`, 'write kind = "exe"');
    }
    checkDependencies(manifest, this.options.target, files, this.diagnostics);
    const code = this.packageCode(manifest);
    const notes = [...code.notes];
    if (namedSource !== null && code.modules.every(({ file }) => relative(file.path, namedSource) !== "")) {
      notes.push(`'${namedSource}' lies in the package of '${manifest.path}', which was compiled but does not use it`);
    }
    return { ...code, notes, stem, package: packageOf(manifest), inputFiles: [...files.read] };
  }

  private packageCode(manifest: Manifest): Contents {
    const { files } = this;
    const identity = identityOf(manifest);
    const path = `${manifest.root}${sep}${STORE_NAME}`;
    const store = this.options.ignoresStore ? null : readStore(path, files);
    if (store === null) return this.packageSources(manifest, "clean");

    requireIdentity(store, identity, path);
    const state = compareWithSources(store, path, manifest.root, files);
    if (state !== "stale") {
      const code = readingGraph("RGP003", path, () => graphCode(store, path, state));
      const notes = state === "missing" ? notesOnMissing(store, manifest.root, files) : code.notes;
      return { ...code, notes, hasStore: true };
    }
    if (this.options.failOnStale) refuseStale(path);
    const note = `the sources have changed since '${path}' was written: compiled them, and left the graph as it is`;
    return { ...this.packageSources(manifest, state), notes: [note], hasStore: true };
  }

  private packageSources(manifest: Manifest, sourceProjectionState: ProjectionState): Contents {
    const entry = readEntry(manifest, this.files);
    const dependencies = manifest.dependencies.map(({ name }) => name);
    const search = { entry, entryName: stemOf(entry.path), root: join(manifest.root, "src"), dependencies };
    const code = this.sources(search, identityOf(manifest), manifest.root);
    return { ...code, graphFacts: () => ({ ...code.graphFacts(), sourceProjectionState }) };
  }

  private sources(search: ModuleSearch, moduleIdentity: string, base: string): Contents {
    const modules = loadModules(search, this.files, this.diagnostics);
    const sourceFile = search.entry.path;
    let hash: string | undefined;
    const sources = () => ({ identity: encodeBytes(moduleIdentity), modules: storedModules(modules, base) });
    const graphFacts = (): GraphFacts => {
      hash ??= graphFromModules(encodeBytes(moduleIdentity), storedModules(modules, base)).graphHash;
      return { artifact: sourceFile, moduleIdentity, graphHash: hash };
    };
    return { modules, sourceFile, notes: [], graphFacts, sources };
  }
}

/** Paths enter the graph relative to `base`, so that its hash does not depend on where the program lies. */
function storedModules(modules: readonly NamedModule[], base: string): StoredModule[] {
  return modules.map((module) => {
    const path = relative(base, module.file.path).replaceAll(sep, "/");
    return { ...module, name: encodeBytes(module.name), path: encodeBytes(path) };
  });
}

function graphCode(graph: LinkedGraph, path: string, sourceProjectionState?: ProjectionState): Contents {
  // A store's paths are relative to its folder. A text artifact's are as they were typed when it was made.
  const locate = (stored: string): string => {
    const decoded = decodeBytes(stored);
    if (decoded === "") return path;
    return graph.container === "artifact" || isAbsolute(decoded) ? decoded : join(dirname(path), decoded);
  };
  const facts: GraphFacts = {
    artifact: path,
    moduleIdentity: decodeBytes(graph.identity),
    graphHash: graph.graphHash,
    ...(sourceProjectionState && { sourceProjectionState }),
  };
  const patched = `'${path}' has changed since the sources were written: compiled the graph, not the sources`;
  const notes = sourceProjectionState === "conflict" ? [patched] : [];
  return { modules: modulesFromGraph(graph.roots, locate), sourceFile: path, notes, graphFacts: () => facts };
}
