/** Static branch prediction: a guess, from a condition's form, at whether its branch mostly goes one way. */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { testedValue } from "../fold/intervals.ts";
import { exponentOf } from "../support/insts.ts";

/**
 * A test for one value or for a class of characters mostly goes one way. An order, or one bit, can be as good as
 * random.
 */
export function isBiased(test: Inst, depth = 4): boolean {
  const { op, args } = test;
  if (op === Op.Const) return true;
  if (OPS[op].group === "logic") return depth > 0 && args.every((arg) => isBiased(arg, depth - 1));
  const value = testedValue(test);
  if (value === null || (value.op === Op.And && exponentOf(value.args[1]) >= 0)) return false;
  return op === Op.Eq || op === Op.Ne || value.type === Ty.I8;
}
