/** Turns a typed program into MIR: its entry, its exports, and all that those reach. */
import type { FunctionDecl, Program, Test } from "../check/program.ts";
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import type { DebugSources } from "../mir/debug.ts";
import type { Func, Module } from "../mir/ir.ts";
import { BodyLowering } from "./body.ts";
import { DebugTypes } from "./debug/types.ts";
import { entryAfter, isValidMain, programEntry, testEntry } from "./entry.ts";
import { Tracer } from "./failure/tracer.ts";
import type { Sanitizer } from "./sanitizer.ts";
import { type CCall, Unit } from "./unit.ts";

export { EXPECTATION_MARKER, TEST_VARIABLE } from "./entry.ts";
export { placeTraps } from "./failure/traps.ts";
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
  /** Makes the program tell where in these files it fails. `placeTraps` must then follow the passes. */
  readonly tracedFiles?: ReadonlySet<SourceFile>;
  /** Keeps every variable in memory, and describes it in `Module.debug`. No pass may run on the result. */
  readonly debugSources?: DebugSources;
  /** Makes what marks the ends of lifetimes, for the interpreter to check. */
  readonly sanitizer?: new (
    unit: Unit,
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
  const unit = new Unit(program, (range) => options.moduleName?.(range.file) ?? "main", isLibrary);
  unit.signBits = options.signBits === true;
  if (options.sanitizer !== undefined) unit.sanitizer = new options.sanitizer(unit);
  if (options.tracedFiles !== undefined) unit.tracer = new Tracer(unit, options.tracedFiles);
  const sources = options.debugSources;
  if (sources !== undefined)
    unit.debug = { sources, types: new DebugTypes(unit.shapes, sources), functions: new Map() };
  let entry: Func | null = null;
  if (options.tests !== undefined) entry = testEntry(unit, options.tests);
  else if (main !== null) entry = programEntry(unit, main);
  for (const decl of exports) unit.export(decl);
  lowerBodies(unit);
  if (entry !== null && unit.workerStart !== null) entry = entryAfter(unit, unit.workerStart, entry);
  const module: Module = { functions: unit.functions, data: unit.data.objects, entry };
  if (unit.debug !== null) module.debug = { ...unit.debug, types: unit.debug.types.finish() };
  return {
    module,
    main: main !== null ? "valid" : program.main === null ? "missing" : "invalid",
    exports: exports.map((decl) => decl.name),
    cCalls: unit.cCalls,
    tracer: unit.tracer,
    expectations: unit.expectations,
  };
}

/** Functions of the library, each named by its module and its name, with all that they reach. */
export function lowerLibrary(
  program: Program,
  names: readonly (readonly [string, string])[],
  isLibrary: boolean,
): { module: Module; wanted: Func[] } {
  const unit = new Unit(program, () => "", isLibrary);
  const wanted = names.map(([module, name]) => unit.library(module, name));
  lowerBodies(unit);
  return { module: { functions: unit.functions, data: unit.data.objects, entry: null }, wanted };
}

function lowerBodies(unit: Unit): void {
  for (const instance of unit.instances) new BodyLowering(unit, instance).lower();
  unit.shapes.classes.mergeShared(unit.functions);
}
