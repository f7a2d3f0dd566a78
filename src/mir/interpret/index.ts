/** The MIR interpreter: the oracle that passes and backends are tested against. It takes verified MIR. */
import { wrap } from "../evaluate.ts";
import type { Func, Location, Module } from "../ir.ts";
import { FuncPrinter } from "../print.ts";
import { TRAPS, type TrapCode } from "../runtime.ts";
import { Interpreter } from "./interpreter.ts";
import { Memory } from "./memory.ts";
import { Process, type ProcessOptions } from "./process.ts";
import type { Copy } from "./provider.ts";
import { type Ending, Stop } from "./stop.ts";

export { nodeSystem } from "./node-system.ts";
export type { SystemInterface as System } from "./system.ts";

/** What a shell shows for a process that SIGILL ended. */
const TRAP_STATUS = 132;

const STEP_LIMIT = 1e9;

export interface InterpretOptions extends ProcessOptions {
  /** The most instructions to run. The default is a billion. */
  readonly stepLimit?: number;
  /** A function to call in place of the module's entry, with arguments in the form of `Inst.value`. */
  readonly call?: { readonly func: Func; readonly args: readonly bigint[] };
}

export interface Execution {
  readonly ending: Ending;
  /** From 0 to 255, and 132 after a trap. Null when the program neither exited nor trapped. */
  readonly status: number | null;
  readonly stdout: Buffer;
  /** With a trap's line. */
  readonly stderr: Buffer;
  readonly trap: TrapCode | null;
  /** What the fault was, and where. */
  readonly fault: string | null;
  /** That of the instruction that ended the run early. */
  readonly location: Location | null;
  /** What the function returned, if it did. */
  readonly results: readonly bigint[];
  readonly steps: number;
}

export function interpret(module: Module, options: InterpretOptions = {}): Execution {
  return interpretIn(new Memory(), module, options);
}

/** For a caller that looks at the memory afterwards. */
export function interpretIn(memory: Memory, module: Module, options: InterpretOptions): Execution {
  const func = options.call?.func ?? module.entry;
  if (func === null) throw new Error("the module has no entry");
  const args = func.params.map((param, index) => wrap(param.type, options.call?.args[index] ?? 0n));
  const process = new Process(memory, options);
  const machine = new Interpreter(memory, process);
  process.startCopy = () => module.entry && copyOf(process, module.entry, options);
  try {
    const results = machine.run(func, args, options.stepLimit ?? STEP_LIMIT);
    return describe(new Stop("exit", Number((results[0] ?? 0n) & 0xffn)), results, machine, process);
  } catch (thrown) {
    if (thrown instanceof Stop) return describe(thrown, [], machine, process);
    throw thrown;
  } finally {
    process.finish();
  }
}

function copyOf(parent: Process, entry: Func, { args, env, stepLimit = STEP_LIMIT }: InterpretOptions): Copy {
  const memory = new Memory();
  const process = new Process(memory, { args, env, system: { ...parent.system, finish() {} } });
  const machine = new Interpreter(memory, process);
  process.output = parent.output;
  return {
    channels: process.channels,
    proceed: () => void (machine.steps === 0 ? machine.run(entry, [], stepLimit) : machine.retry(stepLimit)),
    finish: () => process.finish(),
  };
}

function describe({ ending, detail }: Stop, results: bigint[], machine: Interpreter, process: Process): Execution {
  const [stdout, stderr] = process.output;
  const trap = ending === "trap" ? (detail as TrapCode) : null;
  if (trap !== null) stderr.push(Buffer.from(`trap: ${TRAPS[trap].message}\n`));
  return {
    ending,
    status: ending === "exit" ? (detail as number) & 0xff : trap === null ? null : TRAP_STATUS,
    stdout: Buffer.concat(stdout),
    stderr: Buffer.concat(stderr),
    trap,
    fault: ending === "fault" ? `${placeOf(machine)} ${detail}` : null,
    location: machine.current?.location ?? null,
    results,
    steps: machine.steps,
  };
}

function placeOf({ frame, current }: Interpreter): string {
  if (frame === null || !current?.block) return "the run";
  const { func } = frame.routine;
  const printer = new FuncPrinter(func);
  return `@${func.name} ${printer.label(current.block)}: '${printer.line(current, current.block)}'`;
}
