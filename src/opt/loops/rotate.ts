/**
 * Loop rotation: moves a loop's test from its top to its bottom, with a copy in front. An iteration then takes one
 * jump, and the body is sure to run once the loop is entered, which lets code move out of it.
 */
import { Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { Duplicator } from "../support/duplicate.ts";
import { codeSize } from "../support/insts.ts";
import { simpleLoops } from "../support/simple-loop.ts";

const MAX_TEST_SIZE = 16;

export function rotateLoops(context: FunctionContext): boolean {
  const loops = simpleLoops(context).filter(({ header, latchExit, has }) => {
    if (latchExit !== null || header.terminator.op !== Op.Branch || header.succs.every(has)) return false;
    return codeSize([header]) <= MAX_TEST_SIZE;
  });
  if (loops.length === 0) return false;
  const duplicator = new Duplicator(context);
  for (const { header, preheader } of loops) duplicator.copy([header], preheader, false);
  return duplicator.finish();
}
