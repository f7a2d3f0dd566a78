/** Comparisons, and all that acts on one. A comparison is made again next to each user, so flags never live long. */
import { bitsOf, type Inst, isFloat, OPS, Op, sizeOf, type TrapCode, Ty } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { isPowerOfTwo, log2Ceiling } from "../../../codegen/select/division.ts";
import { isConstant, shiftCount } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition } from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import type { Arm64Inst, Form } from "../inst.ts";
import { signNibbles } from "./lanes.ts";
import { foldedOperand } from "./operands.ts";
import { type Selector, wordSize, ZERO } from "./selector.ts";

/** The condition after `cmp left, right`, and after `cmp right, left`. An unordered pair fails all but `FNe`. */
const CONDITIONS: Partial<Record<Op, readonly Condition[]>> = {
  [Op.Eq]: [Condition.Equal, Condition.Equal],
  [Op.Ne]: [Condition.NotEqual, Condition.NotEqual],
  [Op.SLt]: [Condition.Less, Condition.Greater],
  [Op.SLe]: [Condition.LessOrEqual, Condition.GreaterOrEqual],
  [Op.ULt]: [Condition.Lower, Condition.Higher],
  [Op.ULe]: [Condition.LowerOrSame, Condition.HigherOrSame],
  [Op.FEq]: [Condition.Equal, Condition.Equal],
  [Op.FNe]: [Condition.NotEqual, Condition.NotEqual],
  [Op.FLt]: [Condition.Minus, Condition.Greater],
  [Op.FLe]: [Condition.LowerOrSame, Condition.GreaterOrEqual],
};

/** By condition: flags (N, Z, C and V) under which it holds. */
const SATISFYING_FLAGS = [4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4];

/** The longest chain of conditional comparisons. */
const MAX_CHAIN = 4;

/** A comparison with any constant on its right. */
interface Comparison {
  readonly left: Inst;
  readonly right: Inst;
  readonly condition: Condition;
  readonly signed: boolean;
}

function comparisonOf({ op: operation, args: [first, second] }: Inst, swap = first.op === Op.Const): Comparison {
  const condition = (CONDITIONS[operation] as readonly Condition[])[swap ? 1 : 0];
  const signed = operation === Op.SLt || operation === Op.SLe;
  return { left: swap ? second : first, right: swap ? first : second, condition, signed };
}

function isComparison(selector: Selector, inst: Inst): boolean {
  return CONDITIONS[inst.op] !== undefined && selector.isNear(inst);
}

function isNegation(selector: Selector, inst: Inst): boolean {
  return inst.op === Op.Xor && isConstant(inst.args[1], 1) && selector.isNear(inst);
}

/** For an `And` or `Or` that can end in a conditional comparison: its other operand, and that comparison. */
function linkOf(selector: Selector, inst: Inst, depth: number): [Inst, Inst] | null {
  if ((inst.op !== Op.And && inst.op !== Op.Or) || depth >= MAX_CHAIN || !selector.isNear(inst)) return null;
  const isLast = (part: Inst): boolean => OPS[part.op].shape === "intCompare" && selector.isOwned(part, part.op);
  const [left, right] = inst.args;
  return isLast(right) ? [left, right] : isLast(left) ? [right, left] : null;
}

/** Whether it is an `i1` that the flags give more cheaply than a register. */
export function isFlagged(selector: Selector, truth: Inst): boolean {
  if (truth.type !== Ty.I1) return false;
  return (
    isComparison(selector, isNegation(selector, truth) ? truth.args[0] : truth) || linkOf(selector, truth, 0) !== null
  );
}

/** Sets the flags, and returns the condition under which the `i1` is true. */
export function selectCondition(selector: Selector, truth: Inst, depth = 0): Condition {
  let inst = truth;
  let flip = 0;
  for (; isNegation(selector, inst); inst = inst.args[0]) flip ^= 1;
  if (isComparison(selector, inst))
    return (isFloat(inst.args[0].type) ? compareFloats : compareIntegers)(selector, inst) ^ flip;
  const link = linkOf(selector, inst, depth);
  if (link !== null)
    return compareFurther(selector, inst.op, selectCondition(selector, link[0], depth + 1), link[1]) ^ flip;
  selector.compare(op.SUBS, selector.value(inst), ZERO);
  return Condition.NotEqual ^ flip;
}

/** A constant as it compares with an operand that `Selector.widened` gave. Past 32 bits it is not exact. */
function numberOf(inst: Inst, signed: boolean): number {
  const width = bitsOf(inst.type);
  return signed || width >= 32 ? inst.imm : inst.imm & ((1 << width) - 1);
}

function compareIntegers(selector: Selector, inst: Inst): Condition {
  const { type } = inst.args[0];
  const size = wordSize(type);
  const subtract = op.wide(op.SUBS, size);
  const isWord = bitsOf(type) >= 32;
  const [first, second] = inst.args;
  const foldsFirst = isWord && second.op !== Op.Const && foldedOperand(selector, subtract, first) !== null;
  const { left, right, condition, signed } = comparisonOf(inst, first.op === Op.Const || foldsFirst);
  const equality = condition === Condition.Equal || condition === Condition.NotEqual;
  if (equality && isConstant(right, 0) && selector.isOwned(left, Op.And) && testBits(selector, left)) return condition;
  if (equality && selector.isOwned(left, Op.SignBits) && (isConstant(right, 0) || isConstant(right, 0xffff))) {
    const all = op.withNumber(op.wide(op.SUBS, 8), right.imm === 0 ? 0 : -1) as op.Opcode;
    selector.compare(all, signNibbles(selector, left));
    return condition;
  }
  const numbered = right.op === Op.Const ? op.withNumber(subtract, numberOf(right, signed)) : null;
  const value = selector.widened(left, signed);
  const folded = isWord ? foldedOperand(selector, subtract, right) : null;
  if (numbered !== null) selector.compare(numbered, value);
  else if (folded !== null) selector.compare(folded.opcode, value, selector.value(folded.source));
  else if (isWord || type === Ty.I1 || right.op === Op.Const)
    selector.compare(subtract, value, selector.widened(right, signed));
  else selector.compare(op.extended(subtract, sizeOf(type), signed), value, selector.value(right));
  return condition;
}

/** Sets the zero flag by an `And`, unless its bits above a narrow type could spoil that. */
function testBits(selector: Selector, inst: Inst): boolean {
  const [value, mask] = inst.args;
  const size = wordSize(inst.type);
  if (bitsOf(inst.type) < 32 && !selector.facts.isZeroExtended(inst)) return false;
  const masked =
    mask.op === Op.Const ? op.withMask(op.ANDS, size, BigInt.asUintN(bitsOf(inst.type), mask.value)) : null;
  if (masked !== null) selector.compare(masked, selector.value(value));
  else selector.compare(op.wide(op.ANDS, size), selector.value(value), selector.value(mask));
  return true;
}

/** Joins one more comparison to the flags. It is made only if those so far leave the answer open. */
function compareFurther(selector: Selector, join: Op, earlier: Condition, inst: Inst): Condition {
  const { left, right, condition, signed } = comparisonOf(inst);
  const decided = SATISFYING_FLAGS[join === Op.And ? condition ^ 1 : condition];
  const complete = (opcode: op.Opcode): op.Opcode =>
    op.when(op.wide(opcode, wordSize(left.type)), join === Op.And ? earlier : earlier ^ 1) | decided;
  const number = right.op === Op.Const ? numberOf(right, signed) : Number.NaN;
  if (Math.abs(number) < 32) selector.effect(complete(op.ccmpNumber(number)), selector.widened(left, signed));
  else selector.effect(complete(op.CCMP), selector.widened(left, signed), selector.widened(right, signed));
  return condition;
}

function compareFloats(selector: Selector, inst: Inst): Condition {
  const { left, right, condition } = comparisonOf(inst);
  const isDouble = left.type === Ty.F64;
  if (right.op === Op.Const && right.value === 0n)
    selector.effect(op.double(op.FCMP_ZERO, isDouble), selector.value(left));
  else selector.effect(op.double(op.FCMP, isDouble), selector.value(left), selector.value(right));
  return condition;
}

/** An `i1` that `isFlagged`, or a comparison, as 0 or 1. */
export function selectTruth(selector: Selector, inst: Inst): Value {
  return selector.integer(op.when(op.CSINC, selectCondition(selector, inst) ^ 1), ZERO, ZERO);
}

/** A conditional branch, and the register that it tests if it does not go by the flags. */
export interface BranchTest {
  readonly opcode: op.Opcode;
  readonly value: Value | null;
}

function testOf(selector: Selector, truth: Inst): BranchTest {
  let inst = truth;
  let flips = false;
  for (; isNegation(selector, inst); inst = inst.args[0]) flips = !flips;
  let test =
    OPS[inst.op].shape === "intCompare" && selector.isNear(inst) ? registerTest(selector, comparisonOf(inst)) : null;
  if (isFlagged(selector, inst)) test ??= { opcode: op.branchIf(selectCondition(selector, inst)), value: null };
  test ??= { opcode: op.opposite(op.CBZ), value: selector.value(inst) };
  return flips ? { ...test, opcode: op.opposite(test.opcode) } : test;
}

/** `cbz` or `tbz`, where a comparison asks only whether a register, or one bit of it, is zero. */
function registerTest(selector: Selector, { left, right, condition }: Comparison): BranchTest | null {
  if (right.op !== Op.Const || selector.isOwned(left, Op.SignBits)) return null;
  const width = bitsOf(left.type);
  const test = (opcode: op.Opcode, value: Value, ifZero: boolean): BranchTest => ({
    opcode: ifZero ? opcode : op.opposite(opcode),
    value,
  });
  const bySign =
    right.imm === 0 ? [Condition.GreaterOrEqual, Condition.Less] : [Condition.Greater, Condition.LessOrEqual];
  if ((right.imm === 0 || right.imm === -1) && bySign.includes(condition)) {
    return test(op.tbz(width - 1), selector.value(left), condition === bySign[0]);
  }
  const isZero = condition === Condition.Equal || condition === Condition.LowerOrSame;
  if (!isZero && condition !== Condition.NotEqual && condition !== Condition.Higher) return null;
  const [source, mask] = left.args;
  const bit = selector.isOwned(left, Op.And) && mask.op === Op.Const ? BigInt.asUintN(width, mask.value) : 0n;
  const isSet =
    right.imm !== 0 && right === mask && (condition === Condition.Equal || condition === Condition.NotEqual);
  if (bit !== 0n && isPowerOfTwo(bit) && (right.imm === 0 || isSet)) {
    const down =
      selector.isOwned(source, Op.LShr) && source.args[1].op === Op.Const ? shiftCount(source.args[1]) : width;
    const position = log2Ceiling(bit);
    if (position + down < width) return test(op.tbz(position + down), selector.value(source.args[0]), isZero !== isSet);
    return test(op.tbz(position), selector.value(source), isZero !== isSet);
  }
  return right.imm === 0 ? test(op.wide(op.CBZ, wordSize(left.type)), selector.widened(left, false), isZero) : null;
}

function addTest(selector: Selector, form: Form, { opcode, value }: BranchTest): Arm64Inst {
  const inst = selector.add(form, opcode);
  if (value !== null) inst.left = selector.use(inst, value);
  return inst;
}

export function selectBranch(selector: Selector, truth: Inst): void {
  addTest(selector, forms.branch, testOf(selector, truth));
}

export function trapIf(selector: Selector, test: BranchTest, code: TrapCode): void {
  addTest(selector, forms.trapIf, test).target = selector.trap(code);
}

export function selectCheck(selector: Selector, { args, imm }: Inst): void {
  for (const truth of selector.conjuncts(args[0])) {
    const { opcode, value } = testOf(selector, truth);
    trapIf(selector, { opcode: op.opposite(opcode), value }, imm);
  }
}
