/** The ways to run a program, all of which must give what the generator computed. */
import { join } from "node:path";
import { createContext, Script } from "node:vm";
import { EMITTERS } from "../emitters/direct.ts";
import { createEnvironment } from "../src/backend/environment.ts";
import type { Cpu } from "../src/backend/types.ts";
import type { Program as Checked } from "../src/check/program.ts";
import { CPUS, cpusOf } from "../src/driver/cpus.ts";
import { HOST } from "../src/driver/targets.ts";
import { ROOT } from "../src/host/root.ts";
import { build } from "../src/index.ts";
import type { Module } from "../src/mir/ir.ts";
import { DEFAULT_VECTOR_UNIT } from "../src/opt/vector/costs.ts";
import {
  checkSource,
  compile,
  emitExecutable,
  LEVELS,
  type Level,
  type Outcome,
  runInterpreted,
  targetNamed,
  vectorUnitOf,
} from "../test/support/compile.ts";
import { canRun, isNative, launcherOf } from "../test/support/targets.ts";
import type { Program } from "./model/ast.ts";
import { batchArguments, printBatch, printProgram } from "./model/print.ts";
import { runAll } from "./processes.ts";

/** A program, which is checked once, and optimised once for each level, however many engines run it. */
export class Subject {
  readonly program: Program;
  /** Whether to verify the work of each pass and of the register allocator, which doubles the cost. */
  readonly audited: boolean;
  private typed: Checked | null = null;
  private readonly modules = new Map<Level, Module>();

  constructor(program: Program, audited: boolean) {
    this.program = program;
    this.audited = audited;
  }

  /** For one who only reads it. */
  module(level: Level): Module {
    const module = this.takeModule(level);
    this.modules.set(level, module);
    return module;
  }

  takeModule(level: Level, vectors = DEFAULT_VECTOR_UNIT): Module {
    this.typed ??= checkSource(printProgram(this.program));
    if (vectors !== DEFAULT_VECTOR_UNIT) return compile(this.typed, level, this.audited, vectors);
    const module = this.modules.get(level) ?? compile(this.typed, level, this.audited);
    this.modules.delete(level);
    return module;
  }
}

export interface Engine {
  readonly name: string;
  /** That of a direct emitter. */
  readonly target?: string;
  /** A slow engine takes only the programs whose seed is a multiple of this. */
  readonly period: number;
  /** How many programs it prefers at once. */
  readonly batch: number;
  /** Whether this machine can run it. */
  readonly usable: boolean;
  /** Where the compiler fails, the status is null and `stderr` says why. */
  run(subjects: readonly Subject[]): Promise<Outcome[]>;
}

const COMPILE_LIMIT_MS = 60_000;
const STEP_LIMIT = 2_000_000;

const HAS_CLANG = createEnvironment(process.env, ".").find(process.env.ZERO_LLVM_CLANG || "clang") !== null;

const sandbox = createContext({ work: null });
const callWork = new Script("work()");

const crash = (message: string): Outcome => ({ status: null, stdout: "", stderr: message });

/** Turns an exception or a hang of the compiler into an outcome. Only a script can be given a time limit. */
function guarded<T>(subjects: readonly Subject[], work: (subject: Subject) => T): (T | Outcome)[] {
  const results: (T | Outcome)[] = [];
  sandbox.work = () => {
    for (const subject of subjects.slice(results.length)) results.push(work(subject));
  };
  while (results.length < subjects.length) {
    try {
      callWork.runInContext(sandbox, { timeout: COMPILE_LIMIT_MS });
    } catch (error) {
      const { message, stack = "" } = error as Error;
      results.push(crash([message, ...stack.split("\n").filter((line) => line.startsWith("    at "))].join("\n")));
    }
  }
  return results;
}

/** On optimised MIR it also catches an access outside its object that a processor would let pass. */
function interpreter(level: Level): Engine {
  const run = (subject: Subject): Outcome => runInterpreted(subject.module(level), { stepLimit: STEP_LIMIT });
  return {
    name: `interpreter:${level}`,
    period: level === "none" ? 1 : level === "speed" ? 4 : 16,
    batch: 1,
    usable: true,
    run: async (subjects) => guarded(subjects, run),
  };
}

/** By target, for a direct emitter under `speed`. Under the other pipelines, an emulator takes a quarter as many. */
const PERIODS: Readonly<Record<string, number>> = {
  "linux-x64": 1,
  "linux-arm64": 2,
  "darwin-x64": 25,
  "darwin-arm64": 25,
  "win32-x64.exe": 25,
  "win32-arm64.exe": 200,
};

/** `zero-elf64:speed`, or for a newer processor `zero-elf64:speed:x86-64-v3`. */
const nameOf = (backend: string, level: string, cpu: Cpu): string =>
  [backend, level, ...(cpu === "baseline" ? [] : [cpu])].join(":");

function direct(target: string, level: Level, cpu: Cpu): Engine {
  const { emitter, exeSuffix } = targetNamed(target);
  const emit = (subject: Subject): Uint8Array =>
    emitExecutable(subject.takeModule(level, vectorUnitOf(target, cpu)), level, subject.audited, target, cpu);
  return {
    name: nameOf(emitter as string, level, cpu),
    target,
    period: PERIODS[target] * (level === "speed" || (isNative(target) && cpu === "baseline") ? 1 : 4),
    batch: 1,
    usable: canRun(target, cpu) && (emitter as string) in EMITTERS,
    async run(subjects) {
      const built = guarded(subjects, emit);
      const files = built.filter((each) => each instanceof Uint8Array);
      const commands = files.map((_, index) => [...launcherOf(target), `./${index}${exeSuffix}`]);
      const outcomes = runAll(files, commands, exeSuffix);
      return built.map((each) => (each instanceof Uint8Array ? (outcomes.shift() as Outcome) : each));
    },
  };
}

/** Builds all its programs as one, to pay once for an external tool. */
function batched(
  backend: string,
  profile: string,
  launcher: readonly string[],
  usable = true,
  cpu: Cpu = "baseline",
): Engine {
  return {
    name: nameOf(backend, profile, cpu),
    period: 100,
    batch: 10,
    usable,
    async run(subjects) {
      const files = { "batch.0": printBatch(subjects.map(({ program }) => program)) };
      const built = await build({
        files,
        backend,
        profile,
        cpu,
        env: { ...process.env, ZERO_BACKEND_PATH: join(ROOT, "backends") },
      });
      if (!built.ok) return subjects.map(() => crash(`${built.diagnostics[0].code}: ${built.diagnostics[0].message}`));
      return runAll(
        [built.bytes],
        subjects.map((_, index) => [...launcher, "./0", ...batchArguments(index)]),
      );
    },
  };
}

const ENGINES: readonly Engine[] = [
  ...LEVELS.flatMap((level) => [
    interpreter(level),
    ...Object.keys(PERIODS).flatMap((target) => cpusOf(targetNamed(target)).map((cpu) => direct(target, level, cpu))),
  ]),
  ...CPUS.map((cpu) => batched("llvm", "fast", [], HAS_CLANG && canRun(HOST.name, cpu), cpu)),
  batched("wasm", "fast", [process.execPath, join(ROOT, "backends/wasm/runtime/launch.cjs")]),
];

/** With a pattern, the engines that match it or have it as their target, each for every program. */
export function chooseEngines(pattern?: string): readonly Engine[] {
  if (pattern === undefined) return ENGINES;
  return ENGINES.filter(({ name, target }) => name.match(pattern) || target === pattern).map((engine) => ({
    ...engine,
    period: 1,
  }));
}
