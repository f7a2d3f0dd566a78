import type { Func, Module } from "../../src/mir/ir.ts";
import { FunctionContext, programContext } from "../../src/opt/context.ts";
import { DEFAULT_VECTOR_UNIT } from "../../src/opt/vector/costs.ts";

/** A function as a pass sees it when it runs often, under the fastest profile. */
export function hotUnit(func: Func, module: Module = { functions: [func], data: [], entry: null }): FunctionContext {
  const unit = new FunctionContext(func, programContext(module, "speed", DEFAULT_VECTOR_UNIT));
  unit.runs = Infinity;
  return unit;
}
