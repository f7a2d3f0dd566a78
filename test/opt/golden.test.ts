// Each pass runs alone on golden/passes/PASS.mir. It must change every function but those named keep_*, and
// PASS.out holds what it makes of them.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { interpret } from "../../src/mir/interpret/index.ts";
import { type Func, floatToBits, type Module } from "../../src/mir/ir.ts";
import { parseModule } from "../../src/mir/parse.ts";
import { printFunc, printModule } from "../../src/mir/print.ts";
import { isFloat, TYPE_NAMES, Ty } from "../../src/mir/types.ts";
import { verifyModule } from "../../src/mir/verify.ts";
import { isCold } from "../../src/opt/analysis/cold.ts";
import { PASSES, type PassName } from "../../src/opt/passes.ts";
import { optimize } from "../../src/opt/pipeline.ts";
import { DEFAULT_VECTOR_UNIT } from "../../src/opt/vector/costs.ts";
import { hotUnit } from "./support.ts";

const goldenPath = (name: string) => fileURLToPath(new URL(`../../golden/passes/${name}`, import.meta.url));

const ARENA = Array.from({ length: 512 }, (_, at) => `\\x${((at * 73) % 251).toString(16).padStart(2, "0")}`).join("");
/** Where a second pointer starts in the arena: on the first, just before and after it, and far from it. */
const PLACES = [64, 60, 68, 256];
const LENGTHS = [0, 1, 3, 8, 19, 19, 40];
const NUMBERS = [0, 1, 2, 7, 9, 1234, -1];

/** Calls a function with its pointers in one arena, which it prints afterwards. */
function probeOf({ name, params, results }: Func): string {
  const inputs = params.map(({ type }, at) => `%p${at}: ${TYPE_NAMES[type === Ty.Ptr ? Ty.I64 : type]}`);
  const args = params.map(({ type }, at) => (type === Ty.Ptr ? `%a${at}` : `%p${at}`));
  const result = results.length > 0 ? "%r" : "";
  return [
    `func @probe.${name}(${inputs.join(", ")})${result && ` -> ${TYPE_NAMES[results[0]]}`} {`,
    "b0:",
    ...params.flatMap(({ type }, at) => (type === Ty.Ptr ? `%a${at} = ptradd @arena, %p${at}` : [])),
    `${result && "%r = "}call @${name}(${args.join(", ")})`,
    "runtime world_write(1, @arena, 512)",
    `return ${result}`,
    "}\n",
  ].join("\n");
}

function behaviourOf(module: Module, func: Func) {
  const probes = `data @arena writable align 16 = "${ARENA}"\n${probeOf(func)}`;
  const probed = parseModule(`${printModule(module)}\n${probes}`);
  const probe = probed.functions.find(({ name }) => name === `probe.${func.name}`) as Func;
  let state = 1;
  const pick = (values: number[]) => {
    state = (state * 48271) % 0x7fffffff;
    return values[state % values.length];
  };
  return Array.from({ length: 60 }, () => {
    const args = func.params.map(({ type }, at) => {
      if (isFloat(type)) return floatToBits(type, pick(NUMBERS) / 3);
      return BigInt(type === Ty.Ptr ? pick(at === 0 ? [64] : PLACES) : pick(type === Ty.I64 ? LENGTHS : NUMBERS));
    });
    const { ending, trap, results, stdout } = interpret(probed, { call: { func: probe, args } });
    expect(["exit", "trap"]).toContain(ending);
    return { args, trap, results, memory: stdout.toString("hex") };
  });
}

/** These two work across functions, so the whole pipeline runs for them. */
const WHOLE_PROGRAM = ["inline", "constant-arguments"];

describe.each(Object.keys(PASSES).filter((name) => !WHOLE_PROGRAM.includes(name)) as PassName[])("%s", (name) => {
  const source = readFileSync(goldenPath(`${name}.mir`), "utf8");
  const [original, module] = [parseModule(source), parseModule(source)];
  const changed = module.functions.filter((func) => PASSES[name](hotUnit(func, module)));
  const mustKeep = (func: Func) => func.name.startsWith("keep_");

  test("changes what it should, and leaves the rest alone", async () => {
    expect(verifyModule(module)).toEqual([]);
    const kept = module.functions.filter((func) => !changed.includes(func));
    expect(kept.map(printFunc)).toEqual(original.functions.filter(mustKeep).map(printFunc));
    expect(Math.min(kept.length, changed.length)).toBeGreaterThan(0);
    await expect(changed.map(printFunc).join("\n")).toMatchFileSnapshot(goldenPath(`${name}.out`));
  });

  test("keeps results, memory and traps", () => {
    for (const func of changed) expect(behaviourOf(module, func)).toEqual(behaviourOf(original, func));
  });
});

test.each([...WHOLE_PROGRAM, "cold"])("%s, in the whole pipeline", async (name) => {
  const source = readFileSync(goldenPath(`${name}.mir`), "utf8");
  const module = parseModule(source);
  optimize(module, { level: "size", vectors: DEFAULT_VECTOR_UNIT });
  expect(verifyModule(module)).toEqual([]);
  await expect(printModule(module)).toMatchFileSnapshot(goldenPath(`${name}.out`));
  const [before, after] = [parseModule(source), module].map((code) => interpret(code));
  expect(before.ending).toBe("exit");
  expect([after.status, after.stdout]).toEqual([before.status, before.stdout]);
});

test("code that runs once is folded like any other", () => {
  const sums = Array.from({ length: 40 }, (_, at) => `%${at + 1} = add i32 %${at}, 1`).join("\n");
  const module = parseModule(
    `entry @start\nfunc @start() -> i32 {\nb0:\n%n = runtime arg_count()\n%0 = trunc i64 %n to i32\n${sums}\nreturn %40\n}\n`,
  );
  optimize(module, { level: "speed", vectors: DEFAULT_VECTOR_UNIT });
  expect(printFunc(module.entry as Func).match(/add i32 %\d+, \d+/g)).toEqual(["add i32 %1, 40"]);
});

test.each([
  ["ult", "%limit", 1, true],
  ["ule", "%limit", 1, false],
  ["ule", "254", 1, true],
  ["ule", "255", 1, false],
  ["ult", "%limit", 2, false],
  ["ult", "254", 2, true],
  ["ult", "255", 2, false],
  ["slt", "%limit", 1, true],
  ["sle", "%limit", 1, false],
  ["slt", "127", 2, false],
])("a loop while an i8 is %s %s, in steps of %i, is cold only if that cannot wrap", (test, limit, step, cold) => {
  const module = parseModule(`func @count(%limit: i8) {
    b0:
      jump b1
    b1:
      %at = phi i8 [b0: 0, b2: %next]
      %more = ${test} i8 %at, ${limit}
      branch %more, b2, b3
    b2:
      %next = add i8 %at, ${step}
      jump b1
    b3:
      return
    }`);
  const unit = hotUnit(module.functions[0], module);
  unit.runs = 1;
  expect(isCold(unit)).toBe(cold);
});
