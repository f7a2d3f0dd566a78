/** Checks the program that holds a file, as far as it can be checked, and keeps what the checker learnt. */
import { isAbsolute, join, relative, sep } from "node:path";
import { checkLibrary, checkProgram } from "../check/check.ts";
import { NameIndex } from "../check/name-index.ts";
import type { CheckOptions } from "../check/options.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { type SourceFile, TextFile } from "../diagnostics/source.ts";
import { checkOptions, factsOf } from "../driver/frontend.ts";
import { readLibraryModule } from "../driver/installation.ts";
import { HOST } from "../driver/targets.ts";
import { ROOT } from "../host/root.ts";
import { attempt, FileReader } from "../project/file-reader.ts";
import type { FileSystem } from "../project/file-system.ts";
import { areSyntaxErrors, loadProject, type Project } from "../project/load.ts";
import { readSource } from "../project/modules.ts";
import type { Module } from "../syntax/ast.ts";
import { parseModule } from "../syntax/parser.ts";

export interface DocumentAnalysis {
  /** Errors, or else warnings. */
  readonly diagnostics: readonly Diagnostic[];
  readonly index: NameIndex;
  /** Null if the file was checked alone, or as a part of the library. */
  readonly project: Project | null;
  /** Those of its own package, by their real paths. */
  readonly modules: ReadonlyMap<string, Module>;
}

const ALONE: CheckOptions = {
  target: factsOf(HOST),
  library: readLibraryModule,
  readHeader: () => null,
  mayLackEntry: true,
};

/** Only the library's files have relative paths here. */
export function pathOf({ path }: Pick<SourceFile, "path">): string {
  return isAbsolute(path) ? path : join(ROOT, path);
}

/** `path` is absolute, and exists. */
export function analyze(path: string, fileSystem: FileSystem): DocumentAnalysis {
  const real = fileSystem.realPath(path);
  const [folder, entry] = relative(fileSystem.realPath(ROOT), real).split(sep);
  if (folder === "std" && entry !== undefined) return analyzeLibrary(entry.replace(/\.0$/, ""), real, fileSystem);
  const options = { target: HOST.name, ignoresStore: true, includesNamed: true };
  const { partial: project, diagnostics } = loadProject(path, fileSystem, options);
  const index = new NameIndex();
  const texts = project?.modules.filter(({ file }) => file.text !== null) ?? [];
  const modules = new Map(texts.map((module) => [fileSystem.realPath(module.file.path), module]));
  if (project === null || !modules.has(real)) return analyzeAlone(path, fileSystem, diagnostics);
  // A file that is being written need not have its `main` yet.
  const result = checkProgram(
    project.modules,
    { ...checkOptions(project, HOST, fileSystem, true).options, index },
    project,
  );
  const found = areSyntaxErrors(diagnostics) ? [...result.diagnostics, ...result.warnings] : [];
  return { diagnostics: [...diagnostics, ...found], index, project, modules };
}

/** The package cannot be loaded. The file says why, and its own names are still known. */
function analyzeAlone(path: string, fileSystem: FileSystem, faults: readonly Diagnostic[]): DocumentAnalysis {
  const diagnostics = [...faults];
  const index = new NameIndex();
  const file = path.endsWith(".0") ? attempt([], () => readSource(path, new FileReader(fileSystem))) : null;
  if (file === null) return { diagnostics, index, project: null, modules: new Map() };
  const fault = faults.find(({ code }) => code !== "PAR100");
  const faultPath = fault?.range?.file.path ?? fault?.path;
  if (fault !== undefined && faultPath !== path) {
    const message = `this file cannot be checked, because of '${faultPath}': ${fault.message}`;
    diagnostics.push({ code: fault.code, range: null, path, message });
  }
  const module = parseModule(file, diagnostics);
  checkProgram([module], { ...ALONE, index });
  return { diagnostics, index, project: null, modules: new Map([[fileSystem.realPath(path), module]]) };
}

/** A definition leads into the library, whose files follow rules of their own. */
function analyzeLibrary(name: string, real: string, fileSystem: FileSystem): DocumentAnalysis {
  const diagnostics: Diagnostic[] = [];
  const index = new NameIndex();
  const modules = new Map<string, Module>();
  const files = readLibraryModule(name)?.map((shipped) => {
    const path = fileSystem.realPath(pathOf(shipped));
    const file = new TextFile(shipped.path, Buffer.from(fileSystem.readFile(path)).toString("latin1"));
    modules.set(path, parseModule(file, diagnostics));
    return file;
  });
  if (files === undefined || !modules.has(real)) return analyzeAlone(real, fileSystem, []);
  if (diagnostics.length > 0) return { diagnostics, index, project: null, modules };
  const library = (wanted: string) => (wanted === name ? files : readLibraryModule(wanted));
  return { diagnostics: checkLibrary([name], { ...ALONE, library, index }), index, project: null, modules };
}
