/** Turns a typed program into MIR: its entry, its exports, and all that those reach. */
import type { FunctionDecl, Program, Test } from "../check/program.ts";
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type { DebugSources } from "../mir/debug.ts";
import type { Func, Module } from "../mir/ir.ts";
import { BodyLowering } from "./body.ts";
import { DebugTypes } from "./debug/types.ts";
import { entryAfter, isValidMain, programEntry, testEntry } from "./entry.ts";
import { Tracer } from "./failure/tracer.ts";
import { type CCall, ModuleLowering } from "./module.ts";
import type { Sanitizer } from "./sanitizer.ts";

export { EXPECTATION_MARKER, TEST_VARIABLE } from "./entry.ts";
export { locateTraps } from "./failure/traps.ts";
export type { CCall, Tracer };

export interface LowerOptions {
  /**
   * Builds these tests in place of `main`, and of the exports unless it is `linkable`. The executable runs the one whose index is in
   * `TEST_VARIABLE`. It exits with 0 if that passes, and with 1 after a false `expect` or an error; a trap is a trap.
   */
  readonly tests?: readonly Test[];
  /** Whether the artifact is for a linker, and so is a library if the program has exports. */
  readonly linkable?: boolean;
  /** Whether the backend takes `vectors` and `sign-bits`, with which the library tests 16 bytes at once. */
  readonly signBits?: boolean;
  /** Makes the program tell where in these files it fails. `locateTraps` must then follow the passes. */
  readonly tracedFiles?: ReadonlySet<SourceFile>;
  /** Keeps every variable in memory, and describes it in `Module.debug`. No pass may run on the result. */
  readonly debugSources?: DebugSources;
  /** Makes what marks the ends of lifetimes, for the interpreter to check. */
  readonly sanitizer?: new (
    lowering: ModuleLowering,
  ) => Sanitizer;
  /** The name of the program's module in this file, for `Func.sourceModule`. The default is `main`. */
  readonly moduleName?: (file: SourceFile) => string;
}

export interface Lowered {
  /** It has an entry if it is of tests, or `main` is valid. */
  readonly module: Module;
  /** `invalid` is a signature that no executable can start at. */
  readonly main: "valid" | "missing" | "invalid";
  /** The `export c` functions in the module. A valid `main` is not one of them. */
  readonly exports: readonly string[];
  readonly cCalls: readonly CCall[];
  readonly tracer: Tracer | null;
  /** The place of each `expect` in the tests, by the index that follows `EXPECTATION_MARKER`. */
  readonly expectations: readonly SourceRange[];
}

export function lowerProgram(program: Program, options: LowerOptions = {}): Lowered {
  const main = program.main !== null && isValidMain(program.main) ? program.main : null;
  const isExported = (decl: FunctionDecl): boolean =>
    options.tests === undefined ? decl !== main : options.linkable === true && decl !== program.main;
  const exports = program.functions.filter((decl) => decl.isExportC && isExported(decl));
  const isLibrary = options.linkable === true && exports.length > 0;
  const lowering = new ModuleLowering(program, (range) => options.moduleName?.(range.file) ?? "main", isLibrary);
  lowering.signBits = options.signBits === true;
  if (options.sanitizer !== undefined) lowering.sanitizer = new options.sanitizer(lowering);
  if (options.tracedFiles !== undefined) lowering.tracer = new Tracer(lowering, options.tracedFiles);
  const sources = options.debugSources;
  if (sources !== undefined)
    lowering.debug = { sources, types: new DebugTypes(lowering.shapes, sources), functions: new Map() };
  let entry: Func | null = null;
  if (options.tests !== undefined) entry = testEntry(lowering, options.tests);
  else if (main !== null) entry = programEntry(lowering, main);
  for (const decl of exports) lowering.export(decl);
  lowerBodies(lowering);
  if (entry !== null && lowering.workerStart !== null) entry = entryAfter(lowering, lowering.workerStart, entry);
  const module: Module = { functions: lowering.functions, data: lowering.data.objects, entry };
  if (lowering.debug !== null) module.debug = { ...lowering.debug, types: lowering.debug.types.finish() };
  return {
    module,
    main: main !== null ? "valid" : program.main === null ? "missing" : "invalid",
    exports: exports.map((decl) => decl.name),
    cCalls: lowering.cCalls,
    tracer: lowering.tracer,
    expectations: lowering.expectations,
  };
}

/** Functions of the library, each named by its module and its name, with all that they reach. */
export function lowerLibrary(
  program: Program,
  names: readonly (readonly [string, string])[],
  isLibrary: boolean,
): { module: Module; wanted: Func[] } {
  const lowering = new ModuleLowering(program, () => "", isLibrary);
  const wanted = names.map(([module, name]) => lowering.library(module, name));
  lowerBodies(lowering);
  return { module: { functions: lowering.functions, data: lowering.data.objects, entry: null }, wanted };
}

function lowerBodies(lowering: ModuleLowering): void {
  for (const instance of lowering.instances) new BodyLowering(lowering, instance).lower();
  lowering.shapes.classes.mergeShared(lowering.functions);
}
