/** From a command's input to the modules of one program, whether it is kept as source or as a graph. */
import { dirname, isAbsolute, join, relative, resolve, sep } from "#host";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { decodeBytes, encodeBytes } from "../diagnostics/display.ts";
import { graphFromModules, type StoredModule } from "../graph/from-ast/graph.ts";
import { type LinkedGraph, readGraph } from "../graph/read.ts";
import { modulesFromGraph } from "../graph/to-ast/modules.ts";
import type { Module } from "../syntax/ast.ts";
import { type DependencyGraph, resolveDependencies } from "./dependencies.ts";
import { attempt, FileReader, refuse } from "./file-reader.ts";
import type { FileSystem } from "./file-system.ts";
import { type Imports, loadImports, NO_IMPORTS } from "./imports.ts";
import { resolveInput, STORE_NAME } from "./input.ts";
import { entryPathOf, type Manifest, readManifest, refuseMissingEntry } from "./manifest.ts";
import { ModuleLoader, type NamedModule, stemOf } from "./modules.ts";
import { joined, reloaded } from "./named-file.ts";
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
  /** A source file that the input names is loaded even if its package does not reach it. */
  readonly includesNamed?: boolean;
}

export interface GraphFacts {
  readonly artifact: string;
  readonly moduleIdentity: string;
  readonly graphHash: string;
  /** Only for a package. */
  readonly sourceProjectionState?: ProjectionState;
}

interface LoadedModules {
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
  /** Set if the modules are those of that `zero.graph`. */
  readonly storeState?: ProjectionState;
  /** It is a file that its package does not reach, and only what that uses. */
  readonly isStandalone?: boolean;
}

export interface Project extends LoadedModules, Imports {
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

/** The project is null exactly when there are diagnostics. `partial` is as much as was loaded in spite of them. */
export function loadProject(
  input: string,
  fileSystem: FileSystem,
  options: LoadOptions,
): { project: Project | null; partial: Project | null; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const project = attempt(diagnostics, () => new Loader(new FileReader(fileSystem), options, diagnostics).load(input));
  return { project: diagnostics.length === 0 ? project : null, partial: project, diagnostics };
}

/** Whether a project with these faults can still be checked: after any other, whole modules may be missing. */
export function areSyntaxErrors(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.every(({ code, range }) => code === "PAR100" && range !== null);
}

/** What a manifest says about backends. A broken input gives no settings, as `loadProject` reports it. */
export function readBuildSettings(input: string, fileSystem: FileSystem): BuildSettings {
  const files = new FileReader(fileSystem);
  const manifest = attempt([], () => {
    const resolved = resolveInput(input, files);
    return resolved.kind === "package" ? readManifest(resolved.manifestPath, files) : null;
  });
  if (manifest === null) return { manifestPath: null, backend: null, cpu: null, backendOptions: {} };
  const { path, backend, cpu, backendOptions } = manifest;
  return { manifestPath: path, backend, cpu, backendOptions };
}

/** What goes with a package's modules that are in memory. A manifest that cannot be read gives no package. */
export function loadPackageContext(
  manifestPath: string,
  modules: readonly Module[],
  fileSystem: FileSystem,
  options: LoadOptions,
  diagnostics: Diagnostic[],
): Pick<Project, "package" | keyof Imports> {
  const files = new FileReader(fileSystem);
  const manifest = attempt([], () => readManifest(manifestPath, files));
  if (manifest === null) return { package: null, ...NO_IMPORTS };
  const graph = resolveDependencies(manifest, options.target, files, []);
  const loader = new Loader(files, options, diagnostics);
  const imports = attempt(diagnostics, () => loader.imports(manifest, modules, graph)) ?? NO_IMPORTS;
  return { package: packageOf(manifest, imports), ...imports };
}

/** The C libraries of its dependencies count as its own. */
function packageOf({ root, path, cLibraries }: Manifest, { dependencies }: Imports): Project["package"] {
  const inherited = dependencies.toReversed().flatMap(({ manifest }) => {
    const placed = (paths: readonly string[]): string[] => paths.map((each) => each && resolve(manifest.root, each));
    return manifest.cLibraries.map((entry) => {
      const { headers, include, lib } = entry;
      return { ...entry, headers: [...headers, ...placed(headers)], include: placed(include), lib: placed(lib) };
    });
  });
  return { root, manifestPath: path, cLibraries: [...cLibraries, ...inherited] };
}

export function identityOf({ path, name, version }: Manifest): string {
  if (name === null)
    refuse("BLD002", path, "the manifest gives the package no name", 'add name = "..." under [package]');
  return version === null ? `package:${name}` : `package:${name}@${version}`;
}

class Loader {
  private readonly files: FileReader;
  private readonly options: LoadOptions;
  private readonly diagnostics: Diagnostic[];
  private readonly notes: string[] = [];

  constructor(files: FileReader, options: LoadOptions, diagnostics: Diagnostic[]) {
    this.files = files;
    this.options = options;
    this.diagnostics = diagnostics;
  }

  load(path: string): Project {
    const { files } = this;
    const input = resolveInput(path, files);
    if (input.kind === "package") return this.loadPackage(readManifest(input.manifestPath, files), input.namedSource);
    const code = input.kind === "graph" ? this.loneGraph(path, input.bytes) : this.loneSource(path);
    return { ...code, ...NO_IMPORTS, stem: stemOf(path), package: null, inputFiles: [...files.read] };
  }

  private loneSource(path: string): LoadedModules {
    const loader = new ModuleLoader({ roots: [dirname(path)], dependencies: [] }, this.files, this.diagnostics);
    return this.sources(loader, path, `module:${stemOf(path)}`, dirname(path));
  }

  private loneGraph(path: string, bytes: string): LoadedModules {
    return readingGraph(damageCode(bytes), path, () => graphCode(readGraph(bytes), path));
  }

  private loadPackage(manifest: Manifest, namedSource: string | null): Project {
    const { files } = this;
    const stem = stemOf(entryPathOf(manifest));
    if (manifest.kind !== null && manifest.kind !== "exe") {
      refuse("BLD002", manifest.path, `the target kind '${manifest.kind}' is not supported`, 'write kind = "exe"');
    }
    const graph = resolveDependencies(manifest, this.options.target, files, this.diagnostics);
    const canImport = this.diagnostics.length === 0;
    const own = this.packageCode(manifest);
    const code = namedSource === null ? own : this.withNamed(own, manifest, namedSource);
    const imports = canImport ? this.imports(manifest, code.modules, graph) : NO_IMPORTS;
    const notes = [...code.notes, ...this.notes];
    return { ...code, ...imports, notes, stem, package: packageOf(manifest, imports), inputFiles: [...files.read] };
  }

  imports(manifest: Manifest, modules: readonly Module[], graph: DependencyGraph): Imports {
    if (graph.resolved.size === 0) return NO_IMPORTS;
    return loadImports(modules, this.modulesOf(manifest, modules), graph, (dependency) => {
      // Sources that agree with their graph give better messages.
      const stored = this.storedCode(dependency);
      const serves = typeof stored !== "string" && stored.storeState !== "clean";
      if (serves) this.notes.push(...stored.notes);
      return this.modulesOf(dependency, serves ? stored.modules : []);
    });
  }

  private modulesOf({ root, dependencies }: Manifest, known: readonly Module[], also: string[] = []): ModuleLoader {
    const roots = [...new Set([join(root, "src"), ...also])];
    return new ModuleLoader({ roots, dependencies }, this.files, this.diagnostics, known);
  }

  private withNamed(code: LoadedModules, manifest: Manifest, path: string): LoadedModules {
    const { files } = this;
    const real = files.realPath(path);
    const others = code.modules.filter(({ file }) => !files.isFile(file.path) || files.realPath(file.path) !== real);
    const isReached = others.length < code.modules.length;
    // The walks below would report the package's own faults again.
    const includes = this.options.includesNamed && areSyntaxErrors(this.diagnostics);
    if (isReached) {
      // With a source missing the graph serves, whatever has become of the other files.
      if (!includes || code.storeState !== "missing") return code;
      const notes = [`some sources are missing, so all but '${path}' came from zero.graph`];
      return { ...code, modules: reloaded(path, others, this.modulesOf(manifest, others)), notes };
    }
    const { modules, clash } = includes
      ? joined(path, others, this.modulesOf(manifest, others, [dirname(path)]))
      : { modules: others, clash: null };
    let outcome = includes ? "does not use it: compiled them together" : "was compiled but does not use it";
    if (clash !== null) outcome = `has its own '${clash}': compiled the file apart`;
    const notes = [...code.notes, `'${path}' lies in the package of '${manifest.path}', which ${outcome}`];
    return { ...code, modules, notes, isStandalone: clash !== null };
  }

  private packageCode(manifest: Manifest): LoadedModules {
    const stored = this.options.ignoresStore ? "absent" : this.storedCode(manifest);
    if (stored === "absent") return this.packageSources(manifest, "clean");
    if (stored !== "stale") return stored;
    const note = `the sources have changed since '${storePathOf(manifest)}' was written: compiled them, and left the graph as it is`;
    return { ...this.packageSources(manifest, stored), notes: [note], hasStore: true };
  }

  /** The program in the package's `zero.graph`, or why that does not serve. */
  private storedCode(manifest: Manifest): LoadedModules | "absent" | "stale" {
    const { files } = this;
    const path = storePathOf(manifest);
    const store = readStore(path, files);
    if (store === null) return "absent";
    requireIdentity(store, identityOf(manifest), path);
    const state = compareWithSources(store, path, manifest.root, files);
    if (state !== "stale") {
      const code = readingGraph("RGP003", path, () => graphCode(store, path, state));
      const notes = state === "missing" ? notesOnMissing(store, manifest.root, files) : code.notes;
      return { ...code, notes, hasStore: true, storeState: state };
    }
    if (this.options.failOnStale) refuseStale(path);
    return state;
  }

  private packageSources(manifest: Manifest, sourceProjectionState: ProjectionState): LoadedModules {
    const entry = entryPathOf(manifest);
    if (!this.files.isFile(entry)) refuseMissingEntry(manifest);
    const code = this.sources(this.modulesOf(manifest, []), entry, identityOf(manifest), manifest.root);
    return { ...code, graphFacts: () => ({ ...code.graphFacts(), sourceProjectionState }) };
  }

  private sources(loader: ModuleLoader, sourceFile: string, moduleIdentity: string, base: string): LoadedModules {
    const modules = loader.reach([loader.open(sourceFile)]);
    let hash: string | undefined;
    const sources = () => ({ identity: encodeBytes(moduleIdentity), modules: storedModules(modules, base) });
    const graphFacts = (): GraphFacts => {
      hash ??= graphFromModules(encodeBytes(moduleIdentity), storedModules(modules, base)).graphHash;
      return { artifact: sourceFile, moduleIdentity, graphHash: hash };
    };
    return { modules, sourceFile, notes: [], graphFacts, sources };
  }
}

function storePathOf({ root }: Manifest): string {
  return `${root}${sep}${STORE_NAME}`;
}

/** Paths enter the graph relative to `base`, so that its hash does not depend on where the program lies. */
function storedModules(modules: readonly NamedModule[], base: string): StoredModule[] {
  return modules.map((module) => {
    const path = relative(base, module.file.path).replaceAll(sep, "/");
    return { ...module, name: encodeBytes(module.name), path: encodeBytes(path) };
  });
}

function graphCode(graph: LinkedGraph, path: string, sourceProjectionState?: ProjectionState): LoadedModules {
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
