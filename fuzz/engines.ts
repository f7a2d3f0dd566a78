/** The ways to run a program, all of which must give what the generator computed. */
import { join } from "node:path";
import { createContext, Script } from "node:vm";
import type { Program as Checked } from "../src/check/program.ts";
import { ROOT } from "../src/driver/installation.ts";
import { build } from "../src/index.ts";
import {
  checkSource,
  compile,
  emitExecutable,
  LEVELS,
  type Level,
  type Outcome,
  runInterpreted,
} from "../test/support/compile.ts";
import type { Program } from "./model/ast.ts";
import { batchArguments, printBatch, printProgram } from "./model/print.ts";
import { runAll } from "./processes.ts";

/** A program, which is checked once however many engines run it. */
export class Subject {
  readonly program: Program;
  private typed: Checked | null = null;

  constructor(program: Program) {
    this.program = program;
  }

  get checked(): Checked {
    this.typed ??= checkSource(printProgram(this.program));
    return this.typed;
  }
}

export interface Engine {
  readonly name: string;
  /** A slow engine takes only the programs whose seed is a multiple of this. */
  readonly period: number;
  /** How many programs it prefers at once. */
  readonly batch: number;
  /** Where the compiler fails, the status is null and `stderr` says why. */
  run(subjects: readonly Subject[]): Promise<Outcome[]>;
}

const COMPILE_LIMIT_MS = 60_000;
const STEP_LIMIT = 2_000_000;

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
  const run = (subject: Subject): Outcome => runInterpreted(compile(subject.checked, level), { stepLimit: STEP_LIMIT });
  return {
    name: `interpreter:${level}`,
    period: level === "none" ? 1 : level === "speed" ? 4 : 16,
    batch: 1,
    run: async (subjects) => guarded(subjects, run),
  };
}

function direct(level: Level): Engine {
  return {
    name: `zero-elf64:${level}`,
    period: 1,
    batch: 1,
    async run(subjects) {
      const built = guarded(subjects, (subject) => emitExecutable(compile(subject.checked, level), level, false));
      const files = built.filter((each) => each instanceof Uint8Array);
      const outcomes = runAll(
        files,
        files.map((_, index) => [`./${index}`]),
      );
      return built.map((each) => (each instanceof Uint8Array ? (outcomes.shift() as Outcome) : each));
    },
  };
}

/** Builds all its programs as one, to pay once for an external tool. */
function batched(backend: string, profile: string, launcher: readonly string[]): Engine {
  return {
    name: `${backend}:${profile}`,
    period: 100,
    batch: 10,
    async run(subjects) {
      const files = { "batch.0": printBatch(subjects.map(({ program }) => program)) };
      const built = await build({
        files,
        backend,
        profile,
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

export const ENGINES: readonly Engine[] = [
  ...LEVELS.map(interpreter),
  ...LEVELS.map(direct),
  batched("llvm", "fast", []),
  batched("wasm", "fast", [process.execPath, join(ROOT, "backends/wasm/runtime/launch.cjs")]),
];
