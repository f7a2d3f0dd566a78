import { expect, test } from "vitest";
import { Func, type Module } from "../../src/mir/ir.ts";
import { Op } from "../../src/mir/opcodes.ts";
import { parseModule } from "../../src/mir/parse.ts";
import { Ty } from "../../src/mir/types.ts";
import { verifyModule } from "../../src/mir/verify.ts";

const problemsOf = (text: string) => verifyModule(parseModule(text.replaceAll("; ", "\n")));
const inFunction = (body: string) => `func @f(%i: i32, %b: i1, %p: ptr, %x: f64) {; start:; ${body}; }`;

test.each([
  "%r = add i64 %i, %i",
  "%r = add i1 %b, %b",
  "%r = add ptr %p, %p",
  "%r = slt ptr %p, %p",
  "%r = fadd i32 %i, %i",
  "%r = and f64 %x, %x",
  "%r = zext i32 %i to i32",
  "%r = trunc i32 %i to i1",
  "%r = stof i1 %b to f64",
  "%r = bitcast i32 %i to f64",
  "%r = bitcast f64 %x to ptr",
  "%r = select i32 %i, %i, %i",
  "%r = ptradd %p, %i",
  "%r = load i1 [%p]",
  "store i32 [%i], %i",
  "fill %p, %i, 1",
  "check %i, index",
  "call @f(%i)",
  "runtime close(%p)",
  "%v = splat i32x4 %i; %r = shl i32x4 %v, %v",
  "%v = splat i32x4 %i; %r = udiv i32x4 %v, %v",
  "%v = splat i32x4 %i; %r = lane i32x4 %v, 4",
  "%v = splat i64x2 1; %r = eq i64x2 %v, %i",
])("'%s' is ill typed", (body) => {
  expect(problemsOf(inFunction(`${body}; return`))).toEqual([expect.stringContaining("bad types or attribute")]);
});

test.each([
  ["%r = add i32 %i, 1", "no terminator"],
  ["return; return", "a terminator before the end"],
  ["jump start", "the entry has a predecessor"],
  ["return; lost:; return", "unreachable"],
  ["branch %b, a, a; a:; return", "a successor is named twice"],
  ["branch %b, a; a:; return", "1 successors instead of 2"],
  ["switch i32 %i, a [1: a, 1: a]; a:; return", "its cases must rise"],
  ["branch %b, a, b; a:; jump b; b:; jump a", "irreducible"],
  ["%r = add i32 %s, 1; %s = add i32 %i, 1; return", "operand 0 does not dominate"],
  ["branch %b, a, b; a:; %r = add i32 %i, 1; jump b; b:; %s = add i32 1, %r; return", "operand 1 does not dominate"],
  ["branch %b, a, b; a:; %r = add i32 %i, 1; jump b; b:; %s = phi i32 [start: %r, a: %r]; return", "does not dominate"],
  ["$s = slot 8 align 32; return", "bad slot"],
])("'%s' breaks an invariant", (body, message) => {
  expect(problemsOf(inFunction(body)).join("\n")).toContain(message);
});

test.each([
  ["data @d align 3 = zero 4", "bad size or alignment"],
  ["entry @f; func @f() {; b:; return; }", "must take nothing and return an i32"],
  ["entry @f; import func @f() -> i32", "the entry is not defined"],
  ["func @f(%v: i32x4) {; b:; return; }", "must be scalars"],
  ["import func @f() -> i32, i32", "at most one result"],
  ["import func @f(%i: i64 sign)", "extensions do not suit"],
])("'%s' is no valid module", (text, message) => {
  expect(problemsOf(text)).toEqual([expect.stringContaining(message)]);
});

const VALID = `data @d = "d"
  func @g() -> i32 {; b:; return 1; }
  func @f(%i: i32) -> i32 {; start:; %r = call @g(); %s = add i32 %r, %i; jump end; end:; %t = load i32 [@d]; return %t; }`;

// Text cannot say these, but a pass can do them.
test.each<[string, (module: Module, func: Func) => unknown]>([
  ["the callee is not in the module", ({ functions }) => functions.shift()],
  ["another function has this name", ({ functions }, func) => functions.push(func)],
  ["is not a value of this function and module", ({ data }) => data.pop()],
  [
    "is not a value of this function",
    (_, { blocks }) => blocks[0].insts[2].args.fill(new Func("h", [], []).int(Ty.I32, 1)),
  ],
  ["is not a value of this function", (_, { blocks }) => blocks[0].insts.splice(1, 1)],
  ["predecessors are not the blocks that lead to it", (_, { blocks }) => blocks[1].preds.pop()],
  ["is not the block that holds it", (_, { blocks }) => Object.assign(blocks[0].insts[2], { block: blocks[1] })],
  [
    "replacement was not applied",
    (_, { blocks, params }) => Object.assign(blocks[0].insts[2], { replacement: params[0] }),
  ],
  ["its id is repeated", (_, { blocks }) => blocks[0].insts.splice(2, 0, blocks[0].insts[2])],
  ["wrong number of operands", (_, { blocks }) => blocks[0].insts[2].args.pop()],
  [
    "a result is not in the block of its call",
    (_, func) => {
      const result = func.create(Op.Result, Ty.I32, [func.blocks[0].insts[0]], 0, null);
      func.blocks[1].insts.unshift(Object.assign(result, { block: func.blocks[1] }));
    },
  ],
])("damage in memory is found: %s", (message, damage) => {
  const module = parseModule(VALID.replaceAll("; ", "\n"));
  expect(verifyModule(module)).toEqual([]);
  damage(module, module.functions[1]);
  expect(verifyModule(module).join("\n")).toContain(message);
});

test("a function may have more blocks than Node has frames", () => {
  const chain = Array.from({ length: 20_000 }, (_, index) => `jump b${index}; b${index}:`).join("; ");
  expect(problemsOf(inFunction(`${chain}; return`))).toEqual([]);
});
