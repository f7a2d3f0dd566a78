import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Func } from "../../src/mir/ir.ts";
import { Op } from "../../src/mir/opcodes.ts";
import { parseModule } from "../../src/mir/parse.ts";
import { printFunc, printModule } from "../../src/mir/print.ts";
import { Ty } from "../../src/mir/types.ts";
import { verifyModule } from "../../src/mir/verify.ts";

test("every form of the text reads back as it was printed", () => {
  const text = readFileSync(new URL("every-form.mir", import.meta.url), "utf8");
  const module = parseModule(text);
  expect(verifyModule(module)).toEqual([]);
  expect(printModule(module)).toBe(text);
});

test("names and comments are free, and printing numbers them", () => {
  const module = parseModule(`
    func @count(%limit: i8) -> i8 { ; a loop
    start:
      jump loop
    loop:
      %i = phi i8 [loop: %next, start: 0xff]
      %next = add i8 %i, 1
      %more = ult i8 %next, %limit
      branch %more, loop, done
    done:
      return %next
    }`);
  expect(printModule(module)).toContain("b1:\n  %1 = phi i8 [b0: -1, b1: %2]\n  %2 = add i8 %1, 1\n");
});

test("constants of every type keep their bits", () => {
  const types = fc.constantFrom(Ty.I1, Ty.I8, Ty.I32, Ty.I64, Ty.Ptr, Ty.F32, Ty.F64);
  const property = fc.property(types, fc.bigInt(-(2n ** 63n), 2n ** 63n), (type, bits) => {
    const func = new Func("f", [], [type]);
    const constant = func.constant(type, bits);
    func.append(func.addBlock(), Op.Return, Ty.Void, [constant], 0, null);
    expect(parseModule(printFunc(func)).functions[0].blocks[0].terminator.args[0].value).toBe(constant.value);
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.each([
  ["%x = add i32 %y, 1", "MIR line 3: %y is not defined"],
  ["%x = add i32 1.5, 1", 'MIR line 3: expected a value of type i32, found "1.5"'],
  ["%x = twiddle i32 1", "expected an operation"],
  ["add i32 1, 1", "wrong number of names"],
  ["jump nowhere", "nowhere is not a label"],
  ["call @g()", "@g is not defined"],
  ["%x = phi i32 [b0: 1]", "one operand for each predecessor"],
])("'%s' is a syntax error", (line, message) => {
  expect(() => parseModule(`func @f() {\nb0:\n${line}\nreturn\n}`)).toThrow(message);
});
