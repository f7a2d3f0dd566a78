// A slot that is lent to a function is changed only by the calls that get it, unless one keeps its address.
import { expect, test } from "vitest";
import { interpret } from "../../src/mir/interpret/index.ts";
import { parseModule } from "../../src/mir/parse.ts";
import { printFunc } from "../../src/mir/print.ts";
import { summarizeParameters } from "../../src/opt/analysis/escapes.ts";
import { PASSES } from "../../src/opt/passes.ts";
import { hotUnit } from "./support.ts";

const program = (lent: string, later: string) => `
  data @kept writable align 8 = "${"\\x00".repeat(8)}"
  entry @main
  func @reads(%p: ptr) {
  b0:
    %0 = load i32 [%p]
    return
  }
  func @writes(%p: ptr) {
  b0:
    store i32 [%p], 2
    return
  }
  func @passes_on(%p: ptr) {
  b0:
    call @writes(%p)
    return
  }
  func @keeps(%p: ptr) {
  b0:
    store ptr [@kept], %p
    return
  }
  func @writes_kept() {
  b0:
    %0 = load ptr [@kept]
    %1 = bitcast ptr %0 to i64
    %2 = eq i64 %1, 0
    branch %2, b2, b1
  b1:
    store i32 [%0], 3
    jump b2
  b2:
    return
  }
  func @main() -> i32 {
    $0 = slot 4 align 4
  b0:
    store i32 [$0], 0
    call @${lent}($0)
    store i32 [$0], 1
    call @${later}
    %0 = load i32 [$0]
    return %0
  }`;

test.each([
  ["writes", "writes_kept()", 1],
  ["writes", "reads($0)", 1],
  ["reads", "writes($0)", 2],
  ["reads", "passes_on($0)", 2],
  ["keeps", "writes_kept()", 3],
])("after %s, a call of %s leaves %i", (lent, later, status) => {
  const module = parseModule(program(lent, later));
  const main = module.functions[module.functions.length - 1];
  const unit = hotUnit(main, module);
  for (const func of module.functions.slice(0, -1)) summarizeParameters(func, unit.program.parameterUses);
  PASSES.simplify(unit);
  expect(printFunc(main).includes("load")).toBe(status !== 1);
  expect(interpret(module).status).toBe(status);
});
