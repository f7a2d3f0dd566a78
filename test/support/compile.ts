// Compiles source text in this process: to a typed program, to MIR, and on to the interpreter or to an executable.

import { checkAllocation } from "../../emitters/codegen/allocate/checker.ts";
import { EMITTERS } from "../../emitters/direct.ts";
import { type EmitOptions, type EmitterConfig, emitModule } from "../../emitters/emit.ts";
import type { Cpu, Profile, Target } from "../../src/backend/types.ts";
import { checkProgram } from "../../src/check/check.ts";
import type { Program } from "../../src/check/program.ts";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { factsOf } from "../../src/driver/frontend.ts";
import { readLibraryModule } from "../../src/driver/installation.ts";
import { PROFILES } from "../../src/driver/profiles.ts";
import { RUNTIME_COMPILER } from "../../src/driver/runtime.ts";
import { findTarget, HOST, TARGETS } from "../../src/driver/targets.ts";
import { lowerProgram } from "../../src/lower/lower.ts";
import { type InterpretOptions, interpret } from "../../src/mir/interpret/index.ts";
import type { Func, Module } from "../../src/mir/ir.ts";
import type { VectorUnit } from "../../src/mir/vector-unit.ts";
import { verifyFunc, verifyModule } from "../../src/mir/verify.ts";
import { optimize } from "../../src/opt/pipeline.ts";
import { DEFAULT_VECTOR_UNIT, X64_VECTOR_UNITS } from "../../src/opt/vector/costs.ts";
import { memoryFileSystem } from "../../src/project/file-system.ts";
import { loadProject } from "../../src/project/load.ts";
import type { Module as SyntaxTree } from "../../src/syntax/ast.ts";
import { parseModule } from "../../src/syntax/parser.ts";

export type Level = Profile["optimization"];

/** The distinct pipelines. */
export const LEVELS: readonly Level[] = [...new Set(PROFILES.map(({ optimization }) => optimization))];

export const RUNS_NATIVE = process.platform === "linux" && process.arch === "x64";

/** How a run ended. */
export interface Outcome {
  /** As a shell shows it: 132 after a trap. Null if the interpreter found a fault or gave up. */
  readonly status: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

const libraryFiles = new Map<string, TextFile[] | null>();

function library(name: string): TextFile[] | null {
  if (!libraryFiles.has(name)) libraryFiles.set(name, readLibraryModule(name));
  return libraryFiles.get(name) ?? null;
}

/** Each comment `// end of module NAME` ends a file, which the next one uses. */
function loadModules(source: string): { modules: readonly SyntaxTree[]; diagnostics: Diagnostic[] } {
  const pieces = source.split(/^\/\/ end of module (.+)$/m);
  if (pieces.length === 1) {
    const diagnostics: Diagnostic[] = [];
    return { modules: [parseModule(new TextFile("main.0", source), diagnostics)], diagnostics };
  }
  const files: Record<string, string> = {};
  for (let at = 0; at < pieces.length; at += 2) {
    files[`${pieces[at + 1]?.replaceAll(".", "/") ?? "main"}.0`] =
      `${at > 0 ? `use ${pieces[at - 1]}` : ""}${pieces[at]}`;
  }
  const { project, diagnostics } = loadProject("main.0", memoryFileSystem(files), {
    target: HOST.name,
    failOnStale: false,
  });
  return { modules: project?.modules ?? [], diagnostics };
}

/** The source has one character per byte. Throws its first error, if it has one. */
export function checkSource(source: string): Program {
  const loaded = loadModules(source);
  const options = { target: factsOf(HOST), library, readHeader: () => null };
  const { program, diagnostics } =
    loaded.diagnostics.length > 0 ? { ...loaded, program: null } : checkProgram(loaded.modules, options);
  if (program !== null) return program;
  const [{ code, message, range }] = diagnostics;
  throw new Error(`${code}: ${message}\nat ${range?.file.path}:${range?.file.position(range.start).line}`);
}

/** Verified MIR. It can also verify what each pass leaves. */
export function compile(
  source: string | Program,
  level: Level = "none",
  checksPasses = false,
  vectors = DEFAULT_VECTOR_UNIT,
): Module {
  const { module } = lowerProgram(typeof source === "string" ? checkSource(source) : source, { signBits: true });
  optimize(module, { level, vectors, afterPass: checksPasses ? verifyAfter : undefined });
  const [fault] = verifyModule(module);
  if (fault !== undefined) throw new Error(`invalid MIR: ${fault}`);
  return module;
}

function verifyAfter(pass: string, func: Func): void {
  const [fault] = verifyFunc(func);
  if (fault !== undefined) throw new Error(`invalid MIR after ${pass}: ${fault}`);
}

export function runInterpreted(module: Module, options: InterpretOptions = {}): Outcome {
  const { status, stdout, stderr, fault, ending } = interpret(module, options);
  return { status, stdout: stdout.toString(), stderr: status === null ? (fault ?? ending) : stderr.toString() };
}

/** By emitter. */
const PARTS = new Map<string | undefined, EmitterConfig>();
for (const [id, { load }] of Object.entries(EMITTERS)) PARTS.set(id, await load());

export function targetNamed(name: string): Target {
  return findTarget(TARGETS, name) as Target;
}

/** The vectors that its direct emitter asks the optimiser for. */
export function vectorUnitOf(target: string, cpu: Cpu = "baseline"): VectorUnit {
  return PARTS.get(targetNamed(target).emitter)?.vectorUnit ?? X64_VECTOR_UNITS[cpu];
}

/** What a target's direct emitter is made of, and its options, with each register allocation checked. */
export function directEmitter(
  targetName: string,
  profile: Profile,
  executable = true,
  cpu?: Cpu,
): [EmitterConfig, EmitOptions] {
  const target = targetNamed(targetName);
  const allocated: EmitOptions["allocated"] = (machine, { name }) => {
    const [fault] = checkAllocation(machine);
    if (fault !== undefined) throw new Error(`wrong allocation: ${fault} in ${name}`);
  };
  return [
    PARTS.get(target.emitter) as EmitterConfig,
    { target, profile, cpu, executable, compiler: RUNTIME_COMPILER, allocated },
  ];
}

/** The executable that a direct emitter makes of a module, which it uses up. */
export function emitExecutable(
  module: Module,
  level: Level,
  checksAllocation = true,
  target = "linux-x64",
  cpu?: Cpu,
): Uint8Array {
  const [parts, options] = directEmitter(
    target,
    PROFILES.find(({ optimization }) => optimization === level) as Profile,
    true,
    cpu,
  );
  return emitModule(module, parts, checksAllocation ? options : { ...options, allocated: undefined })
    .contents as Uint8Array;
}
