// The kit must notice a wrong backend, and say where it went wrong.
import { describe, expect, test } from "vitest";
import { createEmitter } from "../../emitters/direct.ts";
import {
  type Func,
  type Inst,
  OPS,
  Op,
  parseModule,
  RuntimeCall,
  runtimeCallsExcept,
  TrapCode,
  Ty,
} from "../../src/backend/index.ts";
import { RUNTIME_COMPILER } from "../../src/driver/runtime.ts";
import { type Case, cases, runCase } from "../../src/testing/index.ts";
import { HELLO } from "../support/cli.ts";

const elf64 = await createEmitter("zero-elf64", RUNTIME_COMPILER);

const named = (name: string) => cases().find((found) => found.name === name) as Case;
const instructionsOf = (func: Func) => func.blocks.flatMap((block) => [...block.phis, ...block.insts]);
const hello: Case = { name: "hello", language: "zero", source: HELLO };

function miscompiling(change: (inst: Inst, func: Func) => void) {
  const run = ({ functions }: { functions: Func[] }) => {
    for (const func of functions) for (const inst of instructionsOf(func)) change(inst, func);
  };
  return { ...elf64, passes: [{ name: "miscompile", run }] };
}

describe("a failure names", () => {
  test("the operation and its operands", async () => {
    const backend = miscompiling((inst) => {
      if (inst.op === Op.FToU && inst.type === Ty.I8) inst.op = Op.FToS;
    });
    expect(await runCase(backend, named("mir/float-operations"))).toEqual({
      status: "failed",
      detail: "'ftou f32 %x to i8' on 0xbf800000: got 0x00000000000000ff instead of 0x0000000000000000",
    });
  });

  test("the runtime call whose result is wrong", async () => {
    const backend = miscompiling((inst, func) => {
      if (inst.op === Op.Runtime && inst.imm === RuntimeCall.Read) inst.args[2] = func.int(Ty.I64, 3);
    });
    expect((await runCase(backend, named("mir/process"))).detail).toMatch(/after the runtime's .*read\(0, _, \d+\)$/);
  });

  test("the line of output", async () => {
    const backend = miscompiling((inst, func) => {
      if (inst.op === Op.Runtime) inst.args[2] = func.int(Ty.I64, 2);
    });
    expect((await runCase(backend, hello)).detail).toBe('line 1 of stdout is "he" instead of "hello\\n"');
  });

  test("the run whose trap line is wrong", async () => {
    const backend = miscompiling((inst) => {
      if (inst.op === Op.Trap) inst.imm = TrapCode.Absent;
    });
    expect((await runCase(backend, named("mir/traps"))).detail).toBe(
      'run 1: line 1 of stderr is "trap: value is absent\\n" instead of "trap: value out of bounds\\n"',
    );
  });

  test("the ending", async () => {
    const backend = miscompiling((inst, func) => {
      if (inst.op === Op.Return && inst.args[0]?.type === Ty.I32) inst.args[0] = func.int(Ty.I32, 3);
    });
    expect((await runCase(backend, hello)).detail).toBe("it ended with status 3 instead of status 0");
  });

  test("what the backend threw", async () => {
    const emit = () => {
      throw new Error("out of ideas");
    };
    const { status, detail } = await runCase({ ...elf64, emit }, hello);
    expect([status, detail]).toEqual(["failed", expect.stringMatching(/^CGEN004: .*out of ideas$/)]);
  });

  test("a launcher that does not start", async () => {
    const { detail } = await runCase({ ...elf64, launcher: () => ["no-such-launcher"] }, hello);
    expect(detail).toMatch(/^it did not start: .*ENOENT/);
  });
});

test("a case beyond the backend's capabilities is unsupported, not failed", async () => {
  const backend = { ...elf64, capabilities: { features: [], runtimeCalls: runtimeCallsExcept(RuntimeCall.Open) } };
  for (const name of ["mir/vector-operations", "mir/calls", "mir/files"]) {
    expect((await runCase(backend, named(name))).status, name).toBe("unsupported");
  }
  expect((await runCase(backend, hello)).status).toBe("passed");
});

test("a mistake in the use of the kit throws", async () => {
  const mir = (body: string): Case => ({
    name: "own",
    language: "mir",
    source: `entry @f\nfunc @f() -> i32 {\nb:\n${body}\n}`,
  });
  await expect(runCase({ ...elf64, formats: [{ name: "text" }] }, hello)).rejects.toThrow("no executable format");
  await expect(runCase(elf64, hello, { target: "vax" })).rejects.toThrow("unknown target 'vax'");
  await expect(runCase(elf64, mir("%x = add i8 1, 1\nreturn %x"))).rejects.toThrow("is not valid MIR");
  await expect(runCase(elf64, mir("%x = load i32 [null]\nreturn %x"))).rejects.toThrow("has no defined result");
});

test("the MIR cases hold every operation and every runtime call", () => {
  const modules = cases().flatMap(({ language, source }) => (language === "mir" ? parseModule(`${source}`) : []));
  const insts = modules.flatMap(({ functions }) => functions.flatMap(instructionsOf));
  const ops = new Set(insts.map(({ op }) => op));
  const calls = new Set(insts.filter(({ op }) => op === Op.Runtime).map(({ imm }) => imm));
  expect(OPS.filter(({ shape }, op) => shape !== "leaf" && !ops.has(op))).toEqual([]);
  expect(runtimeCallsExcept(...calls)).toEqual([]);
});

test("the backend may be a factory or a class, which gets the options", async () => {
  const seen: unknown[] = [];
  const factory = async (options: unknown) => {
    seen.push(options);
    return elf64;
  };
  class Backend {
    id = elf64.id;
    formats = elf64.formats;
    emit = elf64.emit;
    constructor(options: unknown) {
      seen.push(options);
    }
  }
  for (const backend of [factory, Backend])
    expect(await runCase(backend, hello, { options: { a: 1 } })).toEqual({ status: "passed", detail: "" });
  expect(seen).toEqual([{ a: 1 }, { a: 1 }]);
});
