/** Where an executable starts: a wrapper that calls `main`, or one of the tests, and returns the exit status. */
import type { FunctionDecl, Test } from "../check/program.ts";
import { unqualified } from "../check/types.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { Func, Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { RuntimeCall } from "../mir/runtime.ts";
import { Ty } from "../mir/types.ts";
import { writeError } from "./failure/printers.ts";
import type { ModuleLowering } from "./module.ts";
import { SsaBuilder } from "./ssa-builder.ts";

/** No program can declare a name with this prefix. */
const ENTRY_NAME = "__zero_start";

/** The status of a program that an error leaves, and of a test that fails without a trap. */
const FAILURE_STATUS = 1;
const NO_SUCH_TEST_STATUS = 2;

/** The environment variable that holds the index of the test to run, in decimal. */
export const TEST_VARIABLE = "ZERO_TEST_INDEX";

/** A false `expect` in a test writes this, its index among the expectations and a newline to stderr. */
export const EXPECTATION_MARKER = "\u0001zero-expect ";

/** Whether an executable can start at a `main` of this signature. */
export function isValidMain({ generics, paramTypes, result }: FunctionDecl): boolean {
  const takesWorldAtMost = paramTypes.length <= 1 && paramTypes.every((type) => unqualified(type).kind === "world");
  return generics.length === 0 && takesWorldAtMost && ["void", "int", "bool"].includes(unqualified(result).kind);
}

export function programEntry(module: ModuleLowering, main: FunctionDecl): Func {
  const builder = new SsaBuilder(module.declare(ENTRY_NAME, [], [Ty.I32], main.range));
  callAndExit(module, builder, module.instance(main, []), main.raises);
  return builder.func;
}

/** An entry that calls `prologue` first. */
export function entryAfter(module: ModuleLowering, prologue: Func, entry: Func): Func {
  const builder = new SsaBuilder(module.declare(ENTRY_NAME, [], [Ty.I32], null));
  builder.call(prologue, []);
  builder.terminate(Op.Return, builder.call(entry, []));
  return builder.func;
}

export function testEntry(module: ModuleLowering, tests: readonly Test[]): Func {
  const builder = new SsaBuilder(module.declare(ENTRY_NAME, [], [Ty.I32], tests[0]?.func.range ?? null));
  const prefix = module.data.string(builder, `${TEST_VARIABLE}=`);
  const [selected] = builder.call(module.library("_test", "selected"), prefix);
  const cases = tests.map((_, index) => ({ value: BigInt(index), label: builder.label() }));
  const unknown = builder.label();
  builder.switch(selected, cases, unknown);
  tests.forEach(({ func }, index) => {
    module.tests.add(func);
    builder.bind(cases[index].label);
    callAndExit(module, builder, module.instance(func, [], `test.${index}`), func.raises);
  });
  builder.bind(unknown);
  builder.terminate(Op.Return, [builder.int(Ty.I32, NO_SUCH_TEST_STATUS)]);
  return builder.func;
}

function callAndExit({ tracer }: ModuleLowering, builder: SsaBuilder, callee: Func, raises: boolean): void {
  const results = builder.call(callee, []);
  const failed = raises ? (results.pop() as Inst) : builder.bool(false);
  if (raises && tracer !== null) {
    tracer.namesErrors = true;
    builder.when(failed, () => tracer.showError(builder));
  }
  const value = results[0] ?? builder.int(Ty.I8, 0);
  const status = builder.resize(builder.resize(value, Ty.I8, false), Ty.I32, false);
  builder.terminate(Op.Return, [builder.select(failed, builder.int(Ty.I32, FAILURE_STATUS), status)]);
}

/** Reports the false `expect` at `range`, calls `explain`, and ends the process. */
export function failTest(module: ModuleLowering, builder: SsaBuilder, range: SourceRange, explain: Func | null): void {
  const marker = module.data.string(builder, `${EXPECTATION_MARKER}${module.expectations.push(range) - 1}\n`);
  writeError(builder, marker);
  if (explain !== null) builder.call(explain, []);
  builder.runtime(RuntimeCall.Exit, [builder.int(Ty.I32, FAILURE_STATUS)]);
  builder.unreachable();
}
