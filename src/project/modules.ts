/** Parses an entry file and every module that it reaches through `use`. The library's modules are the checker's. */
import { join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { TextFile } from "../diagnostics/source.ts";
import type { Module, UseDecl } from "../syntax/ast.ts";
import { MAX_SOURCE_BYTES, sourceTooLarge } from "../syntax/limits.ts";
import { parseModule } from "../syntax/parser.ts";
import { attempt, type Files, Refusal } from "./files.ts";
import { dependencyOrder, describeCycle } from "./walk.ts";

export interface NamedModule extends Module {
  /** As `use` spells it. */
  readonly name: string;
}

export function readSource(path: string, files: Files): TextFile {
  const size = files.stat(path)?.size ?? 0;
  if (size > MAX_SOURCE_BYTES) throw new Refusal(sourceTooLarge(path, size, "bytes"));
  return new TextFile(path, files.bytes(path, MAX_SOURCE_BYTES));
}

export interface ModuleSearch {
  readonly entry: TextFile;
  readonly entryName: string;
  /** The folder in which `use` looks. */
  readonly root: string;
  /** The package's dependencies, which people expect to be able to `use`. */
  readonly dependencies: readonly string[];
}

/** Each module comes before those that use it, so the entry is last. */
export function loadModules(search: ModuleSearch, files: Files, diagnostics: Diagnostic[]): NamedModule[] {
  const parse = (name: string, file: TextFile): NamedModule => ({ name, ...parseModule(file, diagnostics) });
  const entry = parse(search.entryName, search.entry);
  const loaded = new Map<string, NamedModule | null>([[files.realPath(search.entry.path), entry]]);

  function follow(use: UseDecl): NamedModule | null {
    const base = join(search.root, use.path.join("/"));
    const candidates = [`${base}.0`, join(base, "mod.0")];
    const path = candidates.find((candidate) => files.isFile(candidate));
    if (path === undefined) {
      diagnostics.push(missingModule(use, candidates, search));
      return null;
    }
    const key = files.realPath(path);
    if (!loaded.has(key)) {
      const file = attempt(diagnostics, () => readSource(path, files));
      loaded.set(key, file && parse(use.path.join("."), file));
    }
    return loaded.get(key) ?? null;
  }

  return dependencyOrder<NamedModule, UseDecl>(entry, {
    edgesOf: usesOf,
    follow,
    onCycle: (cycle, use) => diagnostics.push(moduleCycle(cycle, use)),
  });
}

/** A module's uses of the program's other modules. */
function usesOf(module: Module): UseDecl[] {
  return module.decls.filter((decl): decl is UseDecl => decl.kind === "use" && decl.path[0] !== "std");
}

function missingModule(use: UseDecl, candidates: readonly string[], search: ModuleSearch): Diagnostic {
  return {
    code: "IMP001",
    range: use,
    message: `there is no module '${use.path.join(".")}'`,
    expected: candidates.join(" or "),
    help: search.dependencies.includes(use.path[0])
      ? "a dependency is only validated, and its code cannot be imported: copy the module into this package"
      : "create the file, or correct the name",
  };
}

function moduleCycle(cycle: readonly NamedModule[], use: UseDecl): Diagnostic {
  return {
    code: "IMP002",
    range: use,
    message: `modules use each other in a cycle: ${describeCycle(cycle.map((module) => module.name))}`,
    help: "remove this 'use': all loaded modules share one namespace, so the names stay visible",
  };
}
