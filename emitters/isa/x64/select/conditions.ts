/** Comparisons, and all that acts on one. A comparison is made again next to each user, so flags never live long. */
import { type Inst, isFloat, OPS, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import { MemoryOperand } from "../../../codegen/inst.ts";
import type { Value } from "../../../codegen/ir.ts";
import { isConstant, lowBits } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition } from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import { GENERAL } from "../inst.ts";
import { sourceOf } from "./addresses.ts";
import { floatMask } from "./floats.ts";
import { isImmediate, type Selector, wordSize } from "./selector.ts";

/** The condition after `cmp left, right`, and after `cmp right, left`. */
const CONDITIONS: Partial<Record<Op, readonly Condition[]>> = {
  [Op.Eq]: [Condition.Equal, Condition.Equal],
  [Op.Ne]: [Condition.NotEqual, Condition.NotEqual],
  [Op.SLt]: [Condition.Less, Condition.Greater],
  [Op.SLe]: [Condition.LessOrEqual, Condition.GreaterOrEqual],
  [Op.ULt]: [Condition.Below, Condition.Above],
  [Op.ULe]: [Condition.BelowOrEqual, Condition.AboveOrEqual],
};

/** Sets the flags, and returns the condition under which the `i1` is true. */
export function selectCondition(selector: Selector, truth: Inst): Condition {
  let inst = truth;
  let flip = 0;
  for (; inst.op === Op.Xor && isConstant(inst.args[1], 1) && selector.isNear(inst); inst = inst.args[0]) flip ^= 1;
  if (selector.isNear(inst)) {
    if (OPS[inst.op].shape === "intCompare") return compareIntegers(selector, inst) ^ flip;
    if (OPS[inst.op].shape === "floatCompare") return compareFloats(selector, inst) ^ flip;
  }
  selector.compare(op.CMP_IMM, 4, null, selector.value(inst), 0).condition = Condition.NotEqual;
  return Condition.NotEqual ^ flip;
}

function compareIntegers(selector: Selector, inst: Inst): Condition {
  const first = inst.args[0];
  const second = inst.args[1];
  const { facts } = selector;
  const { 0: direct, 1: swapped } = CONDITIONS[inst.op] as readonly Condition[];
  let size = Math.max(sizeOf(first.type), 1);
  // Both fit in 31 bits, so every order of their low halves is theirs.
  if (size === 8 && facts.bits(first) < 32 && facts.bits(second) < 32) size = 4;
  if (isImmediate(second, size)) return compareWithImmediate(selector, size, first, lowBits(second), direct);
  if (isImmediate(first, size)) return compareWithImmediate(selector, size, second, lowBits(first), swapped);
  // A condition that reads only the carry flag makes a quicker `cmov`.
  const swap =
    !selector.isFoldableLoad(second) && (selector.isFoldableLoad(first) || first.op === Op.Const || inst.op === Op.ULe);
  selector.compare(op.CMP, size, selector.value(swap ? second : first), sourceOf(selector, swap ? first : second));
  return swap ? swapped : direct;
}

function compareWithImmediate(
  selector: Selector,
  size: number,
  inst: Inst,
  immediate: number,
  condition: Condition,
): Condition {
  const equality = condition === Condition.Equal || condition === Condition.NotEqual;
  // A condition that reads only the carry flag makes a quicker `cmov`, and can be added to a count.
  if ((condition === Condition.Above || condition === Condition.BelowOrEqual) && immediate > 0 && immediate < 127) {
    const carried = condition === Condition.Above ? Condition.AboveOrEqual : Condition.Below;
    return compareWithImmediate(selector, size, inst, immediate + 1, carried);
  }
  const oneBit = immediate > 0 && (immediate & (immediate - 1)) === 0;
  if (equality && oneBit && selector.isOwned(inst, Op.And) && isConstant(inst.args[1], immediate)) {
    return compareWithImmediate(selector, size, inst, 0, condition ^ 1);
  }
  if (immediate === 0 && equality && selector.isOwned(inst, Op.And)) {
    const value = inst.args[0];
    const mask = inst.args[1];
    if (testsBit(selector, value, mask) || testsBit(selector, mask, value))
      return condition === Condition.Equal ? Condition.AboveOrEqual : Condition.Below;
    if (!isImmediate(mask, size)) selector.compare(op.TEST, size, selector.value(value), sourceOf(selector, mask));
    else {
      const bits = lowBits(mask);
      selector.compare(op.TEST_IMM, bits >= 0 && bits <= 0xff ? 1 : size, null, sourceOf(selector, value), bits);
    }
    return condition;
  }
  const source = sourceOf(selector, inst);
  // A 16-bit immediate stalls the decoder.
  const widens =
    size === 2 &&
    !(source instanceof MemoryOperand) &&
    immediate >= 0 &&
    condition < Condition.Less &&
    selector.facts.isZeroExtended(inst);
  const compare = selector.compare(op.CMP_IMM, widens ? 4 : size, null, source, immediate);
  if (immediate !== 0) return condition;
  const bySign =
    condition === Condition.Less ? Condition.Sign : condition === Condition.GreaterOrEqual ? Condition.NoSign : null;
  // These need only the zero and sign flags, which the instruction that made the value may have set.
  if (equality || bySign !== null) compare.condition = condition;
  return bySign ?? condition;
}

/** Sets the carry flag if the `And` is `(word >> n) & 1` or `word & (1 << n)`, and says whether it is. */
function testsBit(selector: Selector, left: Inst, right: Inst): boolean {
  const down = selector.isOwned(left, Op.LShr) && isConstant(right, 1);
  if (!down && !(selector.isOwned(left, Op.Shl) && isConstant(left.args[0], 1))) return false;
  if (left.type < Ty.I32) return false;
  const size = sizeOf(left.type);
  const position = selector.unmaskedCount(left.args[1]);
  // With a word in memory, `bt` would not take the position modulo its width.
  const inst = selector.add(forms.effect, op.BT, size);
  inst.left = selector.use(inst, selector.value(position));
  inst.right = selector.use(inst, selector.value(down ? left.args[0] : right));
  return true;
}

/** An unordered pair sets the carry and zero flags, so "above" is false for it, as it should be. */
function compareFloats(selector: Selector, inst: Inst): Condition {
  const left = inst.args[0];
  const right = inst.args[1];
  if (inst.op === Op.FEq || inst.op === Op.FNe) {
    selector.compare(op.CMP_IMM, 4, null, selector.extract(op.MOVD_FROM_SSE, 4, floatMask(selector, inst)), 0);
    return Condition.NotEqual;
  }
  selector.compare(op.ucomis(left.type === Ty.F64), 4, selector.value(right), sourceOf(selector, left));
  return inst.op === Op.FLt ? Condition.Above : Condition.AboveOrEqual;
}

/** A comparison as 0 or 1. */
export function selectComparison(selector: Selector, inst: Inst): Value {
  const condition = isFloat(inst.args[0].type) ? compareFloats(selector, inst) : compareIntegers(selector, inst);
  return selector.define(selector.addConditional(forms.setCondition, condition), GENERAL);
}

/** Selects a run of `Select`s on one condition, which share a comparison. All are wanted, and all scalar. */
export function selectChoices(selector: Selector, choices: Inst[]): void {
  const condition = selectCondition(selector, choices[0].args[0]);
  for (const choice of choices) {
    const { type, args } = choice;
    const chosen = selector.choose(condition, wordSize(type), selector.value(args[1]), selector.value(args[2]));
    selector.bind(selector.value(choice), chosen);
  }
}

export function selectCheck(selector: Selector, { args, imm }: Inst): void {
  for (const truth of selector.conjuncts(args[0])) {
    selector.addConditional(forms.trap, selectCondition(selector, truth) ^ 1).target = selector.trap(imm);
  }
}
