/** From an input to its typed program, and on to MIR. This half of the compiler sees a target, never a backend. */
import { dirname, join, relative, sep } from "#host";
import { Failure } from "../backend/failure.ts";
import type { Target } from "../backend/types.ts";
import { type CheckedProgram, checkProgram } from "../check/check.ts";
import type { CheckOptions, TargetFacts } from "../check/options.ts";
import type { Program } from "../check/program.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import type { SourceFile } from "../diagnostics/source.ts";
import { type Lowered, type LowerOptions, lowerProgram } from "../lower/lower.ts";
import { areSyntaxErrors, loadProject, type Project } from "../project/load.ts";
import { Headers } from "./c/headers.ts";
import { readLibraryModule } from "./installation.ts";
import type { FileSystem, Session } from "./session.ts";
import { capabilitiesOf } from "./targets.ts";

export interface CheckedProject {
  readonly project: Project;
  readonly program: Program;
  /** Every file that was read, none of which may be overwritten. */
  readonly inputFiles: readonly string[];
  readonly warnings: readonly Diagnostic[];
}

/** With `includesNamed`, a file that the input names is loaded even if its package does not reach it. */
export function load(input: string, target: Target, session: Session, includesNamed = false): Project {
  const failOnStale = session.environment.variables.ZERO_STALE === "fail";
  const options = { target: target.name, failOnStale, includesNamed };
  const { project, partial, diagnostics } = session.timed("parse", () =>
    loadProject(input, session.fileSystem, options),
  );
  if (project === null) {
    const canCheck = partial !== null && areSyntaxErrors(diagnostics);
    throw new Failure([...diagnostics, ...(canCheck ? checkProject(partial, target, session, true).diagnostics : [])]);
  }
  session.note(project.notes);
  return project;
}

/** `headers` comes to know the files that the checker asks for. */
export function checkOptions(
  project: Project,
  target: Target,
  fileSystem: FileSystem,
  mayLackEntry: boolean,
): { options: CheckOptions; headers: Headers } {
  const headers = new Headers(project, target, fileSystem);
  const options: CheckOptions = {
    target: factsOf(target),
    library: readLibraryModule,
    readHeader: (header, importer) => headers.import(header, importer),
    mayLackEntry: mayLackEntry || project.isStandalone,
  };
  return { options, headers };
}

/** The checker's result, of which nothing has been shown yet. */
export function checkProject(
  project: Project,
  target: Target,
  session: Session,
  mayLackEntry: boolean,
): CheckedProgram & Pick<CheckedProject, "inputFiles"> {
  const { options, headers } = checkOptions(project, target, session.fileSystem, mayLackEntry);
  const result = session.timed("check", () => checkProgram(project.modules, options, project));
  return { ...result, inputFiles: [...project.inputFiles, ...headers.files] };
}

export function analyze(project: Project, target: Target, session: Session, mayLackEntry = false): CheckedProject {
  const { program, diagnostics, warnings, inputFiles } = checkProject(project, target, session, mayLackEntry);
  if (program === null) throw new Failure(diagnostics);
  session.warn(warnings);
  if (warnings.length > 0 && session.deniesWarnings) throw new Failure([denial(warnings)]);
  return { project, program, inputFiles, warnings };
}

function denial([{ code, range }, ...rest]: readonly Diagnostic[]): Diagnostic {
  const message = `warnings are denied, and the program has ${rest.length === 0 ? "this one" : `${rest.length + 1}, from here on`}`;
  return { code, range, message, help: "change the code, or leave out --deny-warnings" };
}

export function lower(
  { project, program }: CheckedProject,
  session: Session,
  options: Omit<LowerOptions, "moduleName">,
): Lowered {
  const names = moduleNames(project);
  const moduleName = (file: SourceFile): string => names.get(file) ?? project.stem;
  return session.timed("lower", () => lowerProgram(program, { ...options, moduleName }));
}

/** Each module's name as `use` would spell it. */
export function moduleNames({ modules, dependencies, package: pkg, stem }: Project): Map<SourceFile, string> {
  const own = pkg === null ? dirname(modules.at(-1)?.file.path ?? ".") : join(pkg.root, "src");
  const nameOf = (root: string, { path }: SourceFile): string => {
    const parts = relative(root, path).replace(/\.0$/, "").split(sep);
    if (parts.length > 1 && parts.at(-1) === "mod") parts.pop();
    return parts.filter((part) => part !== "..").join(".") || stem;
  };
  const names = new Map<SourceFile, string>();
  for (const { name, manifest, modules: used } of dependencies) {
    for (const { file } of used) names.set(file, `${name}.${nameOf(join(manifest.root, "src"), file)}`);
  }
  for (const { file } of modules) names.set(file, nameOf(own, file));
  return names;
}

export function factsOf(target: Target): TargetFacts {
  const { name, os, arch, abi, libc, objectFormat } = target;
  // The language fixes both: `usize` has 64 bits even where addresses are narrower.
  const memory = { endian: "little", pointerWidth: 64 };
  return { name, os, arch, abi, libc, objectFormat, ...memory, capabilities: capabilitiesOf(target) };
}
