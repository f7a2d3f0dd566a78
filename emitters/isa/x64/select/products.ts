/** Products of 4-byte lanes that hold only words. SSE2 makes those in one instruction, and others in six. */
import { type Inst, Op } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { fitsIn, laneConstant, WORDS } from "../../../codegen/select/lane-facts.ts";
import * as op from "../assemble/opcodes.ts";
import { crossHalves, interleave, order, shuffle, widen } from "./lanes.ts";
import type { Selector } from "./selector.ts";

function isSignedWord(inst: Inst): boolean {
  const bits = laneConstant(inst);
  return inst.op === Op.SWiden || (bits !== null && bits >= 0xffff8000n) || fitsIn(inst, 15);
}

/** A vector whose lanes have this one's in their low words, and zero in the others. */
function lowWords(selector: Selector, inst: Inst): Value {
  if (inst.op === Op.SWiden) return widen(selector, inst, false);
  const bits = laneConstant(inst);
  return bits === null ? selector.value(inst) : selector.repeated(bits & 0xffffn, 32);
}

/** Null unless both fit. `pmaddwd` adds the products of the low and the high words, as signed numbers. */
export function productOfWords(selector: Selector, left: Inst, right: Inst): Value | null {
  if (isSignedWord(left) && isSignedWord(right)) {
    return selector.sse(op.PMADDWD, lowWords(selector, left), lowWords(selector, right));
  }
  const factor = laneConstant(right);
  const widened = right.op === Op.ZWiden && right.imm === left.imm;
  if (selector.hasSse4 || left.op !== Op.ZWiden || !(widened || (factor !== null && factor <= 0xffffn))) return null;
  const words = selector.value(left.args[0]);
  const other = factor === null ? selector.value(right.args[0]) : selector.repeated(factor, 16);
  const low = selector.sse(op.PMULLW, words, other);
  return interleave(selector, WORDS, left.imm, low, selector.sse(op.PMULHUW, words, other));
}

/** The products of the low halves of two vectors of words, added to those of their high halves. Otherwise null. */
export function sumOfProducts(selector: Selector, one: Inst, other: Inst): Value | null {
  if (!selector.isOwned(one, Op.Mul) || !selector.isOwned(other, Op.Mul)) return null;
  const pairs = one.args.every((half, at) => {
    const { op: widening, args, imm } = other.args[at];
    const signed = widening === Op.SWiden || (widening === Op.ZWiden && fitsIn(half, 15));
    return (
      signed && half.op === widening && half.args[0] === args[0] && half.imm !== imm && half.imm === one.args[0].imm
    );
  });
  if (!pairs) return null;
  const paired = ({ args }: Inst): Value => {
    const words = crossHalves(selector, selector.value(args[0]));
    return interleave(selector, WORDS, 0, words, shuffle(selector, words, order(2, 3, 2, 3)));
  };
  const left = paired(one.args[0]);
  return selector.sse(op.PMADDWD, left, one.args[0] === one.args[1] ? left : paired(one.args[1]));
}
