/** Small questions about instructions that many passes ask. */
import { unsigned } from "../../mir/evaluate.ts";
import { type Block, type Func, type Inst, NO_ARGS } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";

/** A constant whose `imm` is its exact value, with room to add and negate. */
export function isSmall(inst: Inst): boolean {
  return inst.op === Op.Const && inst.imm > -0x40000000 && inst.imm < 0x40000000;
}

export function isConstant(inst: Inst, value: number): boolean {
  return inst.op === Op.Const && inst.imm === value;
}

export function isAllOnes(inst: Inst): boolean {
  return isConstant(inst, inst.type === Ty.I1 ? 1 : -1);
}

/** The exponent of a constant that is a power of two when read as unsigned, or else -1. */
export function exponentOf(inst: Inst): number {
  if (inst.op !== Op.Const) return -1;
  if (isSmall(inst) && inst.imm >= 0) return (inst.imm & (inst.imm - 1)) === 0 ? 31 - Math.clz32(inst.imm) : -1;
  const value = unsigned(inst.type, inst.value);
  return (value & (value - 1n)) === 0n ? value.toString(2).length - 1 : -1;
}

/** An upper bound on an integer, from its form alone. */
export function upperBound({ op, type, args, imm, value }: Inst): number {
  if (op === Op.Const) return imm >= 0 && imm < 0x7fffffff ? imm : Number(unsigned(type, value));
  if (op === Op.ZExt) return upperBound(args[0]);
  if (op === Op.Add && isSmall(args[1]) && args[1].imm > 0 && args[0].op !== Op.Add)
    return upperBound(args[0]) + args[1].imm;
  return (op === Op.URem || op === Op.And) && args[1].op === Op.Const ? upperBound(args[1]) : 2 ** bitsOf(type);
}

export function isDivision(op: Op): boolean {
  return OPS[op].group === "division";
}

export function isIntCompare(op: Op): boolean {
  return OPS[op].group === "comparison";
}

/** Whether it computes a value from one or two operands as `mir/evaluate.ts` says. A division may trap instead. */
export function isOperator(op: Op): boolean {
  const { shape } = OPS[op];
  return shape !== "leaf" && shape !== "special";
}

/** Whether it reaches memory only at its operands, as `accessOf` and `sourceOf` say. */
export function hasAccess(op: Op): boolean {
  const { group } = OPS[op];
  return group === "access" || group === "transfer";
}

/** Whether the instruction does no more with its operand than reach memory through it. */
export function isAddressOperand(user: Inst, operand: number): boolean {
  if (user.op === Op.Copy) return operand < 2;
  return operand === 0 && (user.op === Op.PtrAdd || hasAccess(user.op));
}

/** Whether it can run where it did not, or not run at all. */
export function isSpeculable(inst: Inst): boolean {
  if (!isDivision(inst.op)) return OPS[inst.op].pure;
  const divisor = inst.args[1];
  return (
    divisor.op === Op.Const && divisor.imm !== 0 && (divisor.imm !== -1 || inst.op === Op.UDiv || inst.op === Op.URem)
  );
}

/** The comparison that holds of `(b, a)` exactly when `op` fails for `(a, b)`. */
export function opposite(op: Op): Op {
  switch (op) {
    case Op.Eq:
      return Op.Ne;
    case Op.Ne:
      return Op.Eq;
    case Op.SLt:
      return Op.SLe;
    case Op.SLe:
      return Op.SLt;
    case Op.ULt:
      return Op.ULe;
    default:
      return Op.ULt;
  }
}

/** Whether it is a leaf that means the same in every function. */
export function isShared(inst: Inst): boolean {
  return inst.op === Op.Const || inst.op === Op.Data;
}

/** The leaf of `func` that equals a shared one. */
export function sharedIn(func: Func, leaf: Inst): Inst {
  if (leaf.op === Op.Data) return func.address(leaf.data);
  return isSmall(leaf) ? func.int(leaf.type, leaf.imm) : func.constant(leaf.type, leaf.value);
}

/** A copy that is in no block, with the same operands in a list of its own. */
export function copyOf(func: Func, inst: Inst): Inst {
  const copy = func.create(
    inst.op,
    inst.type,
    inst.args === NO_ARGS ? NO_ARGS : inst.args.slice(),
    inst.imm,
    inst.location,
  );
  copy.aliasClass = inst.aliasClass;
  copy.payload = inst.payload;
  return copy;
}

export function insertBeforeTerminator(block: Block, inst: Inst): void {
  const { insts } = block;
  insts.push(insts[insts.length - 1]);
  insts[insts.length - 2] = inst;
  inst.block = block;
}

/** Phis included. */
export function forEachInst(func: Func, visit: (inst: Inst) => void): void {
  for (const block of func.blocks) {
    block.phis.forEach(visit);
    block.insts.forEach(visit);
  }
}

/** Roughly how many machine instructions the blocks make. */
export function codeSize(blocks: readonly Block[]): number {
  let size = 0;
  for (let index = 0; index < blocks.length; index++) {
    const { insts } = blocks[index];
    for (let at = 0; at < insts.length; at++) size += weightOf(insts[at]);
  }
  return size;
}

function weightOf(inst: Inst): number {
  switch (inst.op) {
    case Op.Jump:
    case Op.Result:
    case Op.PtrAdd:
    case Op.ZExt:
    case Op.Trunc:
      return 0;
    case Op.Call:
    case Op.Runtime:
    case Op.Copy:
    case Op.Fill:
      return 1 + inst.args.length;
    case Op.Switch:
      return 3 + (inst.cases.length >> 1);
    default:
      return isDivision(inst.op) ? 3 : 1;
  }
}
