/**
 * Constant folding and peephole rules, which hold for every operand. In canonical form, a commutative operation has its
 * constant on the right, a constant is added and never subtracted, and a comparison with a constant is strict.
 */
import { divisionTrap, evaluateBinary, evaluateUnary } from "../../mir/evaluate.ts";
import { bitsToFloat, floatToBits, type Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isVector, sizeOf, Ty } from "../../mir/types.ts";
import { isConstant, isDivision, isOperator, isSmall } from "../support/insts.ts";
import { foldArithmetic } from "./arithmetic.ts";
import { foldLogic, foldShift, isNegation } from "./bitwise.ts";
import type { FoldBuilder } from "./builder.ts";
import { foldCompare } from "./compare.ts";
import { foldConversion } from "./convert.ts";
import { asPermutation } from "./permutations.ts";
import { asPopulationCount, foldPopulationCount } from "./population.ts";

/** Gives a simpler value for `inst`, or null. It may also put `inst` itself in canonical form. */
export function fold(inst: Inst, out: FoldBuilder): Inst | null {
  const { op, args } = inst;
  if (op === Op.Load || op === Op.Store) return foldAccess(inst, out);
  if (isVector(inst.type)) return null;
  if (op === Op.Select) return foldSelect(inst, out);
  if (op === Op.PtrAdd) return foldPtrAdd(inst, out);
  if (!isOperator(op)) return null;
  if (args.length === 2) return foldBinary(inst, out);
  if (args[0].op === Op.Const)
    return out.func.constant(inst.type, evaluateUnary(op, args[0].type, inst.type, args[0].value));
  return op === Op.PopCount ? foldPopulationCount(args[0], out) : foldConversion(inst, out);
}

function foldBinary(inst: Inst, out: FoldBuilder): Inst | null {
  const { op, args } = inst;
  const left = args[0];
  const right = args[1];
  if (left.op === Op.Const) {
    if (right.op === Op.Const) {
      if (isDivision(op) && divisionTrap(op, left.type, left.value, right.value) !== null) return null;
      return out.func.constant(inst.type, evaluateBinary(op, left.type, left.value, right.value));
    }
    if (OPS[op].commutative) {
      args[0] = right;
      args[1] = left;
    }
  }
  switch (OPS[op].group) {
    case "arithmetic":
    case "division":
      return foldArithmetic(inst, args[0], args[1], out) ?? (op === Op.Add ? foldBitSum(inst, out) : null);
    case "logic":
      return foldLogic(inst, args[0], args[1], out) ?? (op === Op.And ? asPopulationCount(inst, out) : null);
    case "shift":
      return foldShift(inst, args[0], args[1], out) ?? (op === Op.LShr ? asPopulationCount(inst, out) : null);
    case "comparison":
      return foldCompare(inst, args[0], args[1], out);
    case "float":
      return args[1].op === Op.Const ? foldFloat(inst, args[0], bitsToFloat(args[1].type, args[1].value), out) : null;
    default:
      return null;
  }
}

function foldBitSum(inst: Inst, out: FoldBuilder): Inst | null {
  return inst.args[1].op === Op.Const ? null : (asPermutation(inst, out) ?? asPopulationCount(inst, out));
}

/** Adding 0 would turn -0 into 0, so the identity of a sum is -0. */
const FLOAT_IDENTITIES: Partial<Record<Op, number>> = { [Op.FAdd]: -0, [Op.FSub]: 0, [Op.FMul]: 1 };

/** Only rewrites whose result is exactly the same. */
function foldFloat({ op, type }: Inst, left: Inst, right: number, out: FoldBuilder): Inst | null {
  if (Object.is(right, FLOAT_IDENTITIES[op])) return left;
  if (op === Op.FMul && right === 2) return out.binary(Op.FAdd, left, left);
  if (op !== Op.FDiv) return null;
  const exponent = Math.round(Math.log2(Math.abs(right)));
  if (Math.abs(exponent) > 100 || 2 ** exponent !== Math.abs(right)) return null;
  return out.binary(Op.FMul, left, out.func.constant(type, floatToBits(type, 1 / right)));
}

function foldSelect({ type, args }: Inst, out: FoldBuilder): Inst | null {
  const [condition, ifTrue, ifFalse] = args;
  if (condition.op === Op.Const) return condition.imm === 0 ? ifFalse : ifTrue;
  if (ifTrue === ifFalse) return ifTrue;
  if (isNegation(condition)) return out.emit(Op.Select, type, [condition.args[0], ifFalse, ifTrue]);
  if (type > Ty.I64) return null;
  if (isConstant(ifTrue, 1) && isConstant(ifFalse, 0)) return out.resize(condition, type);
  if (isConstant(ifTrue, 0) && isConstant(ifFalse, 1)) return out.resize(out.withInt(Op.Xor, condition, 1), type);
  if (type === Ty.I1) {
    if (isConstant(ifFalse, 0)) return out.binary(Op.And, condition, ifTrue);
    if (isConstant(ifTrue, 1)) return out.binary(Op.Or, condition, ifFalse);
    if (isConstant(ifTrue, 0)) return out.binary(Op.And, out.withInt(Op.Xor, condition, 1), ifFalse);
    if (isConstant(ifFalse, 1)) return out.binary(Op.Or, out.withInt(Op.Xor, condition, 1), ifTrue);
  }
  // A conditional count needs no select.
  if (isSuccessor(ifTrue, ifFalse)) return out.binary(Op.Add, ifFalse, out.resize(condition, type));
  if (isSuccessor(ifFalse, ifTrue))
    return out.binary(Op.Add, ifTrue, out.resize(out.withInt(Op.Xor, condition, 1), type));
  return null;
}

function isSuccessor(next: Inst, value: Inst): boolean {
  return next.op === Op.Add && next.args[0] === value && isConstant(next.args[1], 1);
}

/** The bytes that a `PtrAdd` adds, if they are a small constant. */
function constantOffset(inst: Inst): number | null {
  if (inst.op !== Op.PtrAdd || !isSmall(inst.args[1])) return null;
  const offset = inst.args[1].imm * inst.imm;
  return Math.abs(offset) < 0x20000000 ? offset | 0 : null;
}

function foldPtrAdd(inst: Inst, out: FoldBuilder): Inst | null {
  const base = inst.args[0];
  const offset = constantOffset(inst);
  if (offset === 0 || inst.imm === 0) return base;
  if (offset === null) return null;
  const inner = constantOffset(base);
  if (inner === null && inst.imm === 1) return null;
  return out.emit(
    Op.PtrAdd,
    Ty.Ptr,
    [inner === null ? base : base.args[0], out.func.int(Ty.I64, offset + (inner ?? 0))],
    1,
  );
}

function foldAccess(inst: Inst, out: FoldBuilder): Inst | null {
  const offset = constantOffset(inst.args[0]);
  if (offset !== null && Math.abs(inst.imm) < 0x20000000) {
    inst.imm += offset;
    inst.args[0] = inst.args[0].args[0];
  }
  const address = inst.args[0];
  if (inst.op !== Op.Load || address.op !== Op.Data || address.data.writable || isVector(inst.type)) return null;
  const { bytes, size } = address.data;
  const end = inst.imm + sizeOf(inst.type);
  if (inst.imm < 0 || end > size) return null;
  let bits = 0n;
  for (let at = end - 1; at >= inst.imm; at--) bits = (bits << 8n) | BigInt(bytes?.[at] ?? 0);
  return out.func.constant(inst.type, bits);
}
