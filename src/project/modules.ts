/** Parses an entry file and every module that it reaches through `use`. The library's modules are the checker's. */
import { basename, extname, join, resolve } from "#host";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { TextFile } from "../diagnostics/source.ts";
import type { Module, UseDecl } from "../syntax/ast.ts";
import { MAX_SOURCE_BYTES, sourceTooLarge } from "../syntax/limits.ts";
import { parseModule } from "../syntax/parser.ts";
import { attempt, type FileReader, LoadError } from "./file-reader.ts";
import type { Dependency } from "./manifest.ts";
import { dependencyOrder, describeCycle } from "./walk.ts";

export interface NamedModule extends Module {
  /** As `use` spells it. */
  readonly name: string;
}

export function readSource(path: string, files: FileReader): TextFile {
  const size = files.stat(path)?.size ?? 0;
  if (size > MAX_SOURCE_BYTES) throw new LoadError(sourceTooLarge(path, size, "bytes"));
  return new TextFile(path, files.bytes(path, MAX_SOURCE_BYTES));
}

export interface ModuleSearch {
  /** The folders in which `use` looks, in this order. */
  readonly roots: readonly string[];
  readonly dependencies: readonly Dependency[];
}

/** Loads each module of one package once, however its path is spelled. */
export class ModuleLoader {
  private readonly search: ModuleSearch;
  private readonly files: FileReader;
  private readonly diagnostics: Diagnostic[];
  private readonly loaded = new Map<string, NamedModule | null>();
  private readonly followed = new Map<UseDecl, NamedModule | null>();
  private readonly cycles = new Set<UseDecl>();

  /** `known` modules stand for their files, which need not exist. */
  constructor(search: ModuleSearch, files: FileReader, diagnostics: Diagnostic[], known: readonly Module[] = []) {
    this.search = search;
    this.files = files;
    this.diagnostics = diagnostics;
    for (const module of known)
      this.loaded.set(this.keyOf(module.file.path), { name: stemOf(module.file.path), ...module });
  }

  /** Null if the file cannot be read. */
  open(path: string, name = stemOf(path)): NamedModule | null {
    const key = this.keyOf(path);
    if (!this.loaded.has(key)) {
      const file = attempt(this.diagnostics, () => readSource(path, this.files));
      this.loaded.set(key, file && { name, ...parseModule(file, this.diagnostics) });
    }
    return this.loaded.get(key) ?? null;
  }

  has(path: string): boolean {
    return this.files.isFile(path) || this.loaded.has(resolve(path));
  }

  /** The module at `parts` for `use`, which gets the error if there is none. */
  find(parts: readonly string[], use: UseDecl): NamedModule | null {
    const candidates = this.candidates(parts);
    const path = candidates.find((candidate) => this.has(candidate));
    if (path !== undefined) return this.open(path, parts.join("."));
    this.diagnostics.push(missingModule(use, candidates, parts === use.path ? this.search.dependencies : []));
    return null;
  }

  /** The path dependency that `use` names, unless the package has such a module itself. */
  dependencyOf(use: UseDecl): Dependency | undefined {
    const named = this.search.dependencies.find(({ name, path }) => name === use.path[0] && path !== null);
    return named && !this.candidates(use.path).some((candidate) => this.has(candidate)) ? named : undefined;
  }

  /** These modules and all that they reach in the package. Each comes before those that use it. */
  reach(starts: readonly (NamedModule | null)[]): NamedModule[] {
    return dependencyOrder<NamedModule, UseDecl>(
      starts.filter((start) => start !== null),
      {
        edgesOf: usesOf,
        follow: (use) => this.follow(use),
        onCycle: (cycle, use) => {
          if (!this.cycles.has(use)) this.diagnostics.push(moduleCycle(cycle, use));
          this.cycles.add(use);
        },
      },
    );
  }

  private follow(use: UseDecl): NamedModule | null {
    if (!this.followed.has(use)) this.followed.set(use, this.dependencyOf(use) ? null : this.find(use.path, use));
    return this.followed.get(use) ?? null;
  }

  private candidates(parts: readonly string[]): string[] {
    const bases = this.search.roots.map((root) => join(root, parts.join("/")));
    return bases.flatMap((base) => [`${base}.0`, join(base, "mod.0")]);
  }

  private keyOf(path: string): string {
    return this.files.isFile(path) ? this.files.realPath(path) : resolve(path);
  }
}

export function stemOf(path: string): string {
  return basename(path, extname(path));
}

/** A module's uses of other modules than the library's. */
export function usesOf(module: Module): UseDecl[] {
  return module.decls.filter((decl): decl is UseDecl => decl.kind === "use" && decl.path[0] !== "std");
}

function missingModule(use: UseDecl, candidates: readonly string[], dependencies: readonly Dependency[]): Diagnostic {
  const [first] = use.path;
  const meant = dependencies.find(({ name }) => name.replace(/\W/g, "_") === first);
  let help = "create the file, or correct the name";
  if (meant?.name === first) help = `the dependency '${first}' is never fetched: give it a 'path' in the manifest`;
  else if (meant !== undefined) help = `rename the dependency '${meant.name}' to '${first}' in the manifest`;
  const message = `there is no module '${use.path.join(".")}'`;
  return { code: "IMP001", range: use, message, expected: candidates.join(" or "), help };
}

function moduleCycle(cycle: readonly NamedModule[], use: UseDecl): Diagnostic {
  return {
    code: "IMP002",
    range: use,
    message: `modules use each other in a cycle: ${describeCycle(cycle.map((module) => module.name))}`,
    help: "remove this 'use': all loaded modules share one namespace, so the names stay visible",
  };
}
