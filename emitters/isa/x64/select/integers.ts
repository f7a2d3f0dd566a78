/** Integer arithmetic, logic, shifts and extensions. */

import { bitsOf, type Inst, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import { MemoryOperand } from "../../../codegen/inst.ts";
import { Role, type Value } from "../../../codegen/ir.ts";
import { RegisterSet } from "../../../codegen/registers.ts";
import { isConstant, lowBits, shiftCount } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import { RCX } from "../assemble/registers.ts";
import * as forms from "../encode/forms.ts";
import { GENERAL, type Source } from "../inst.ts";
import { sourceOf } from "./addresses.ts";
import { isImmediate, type Selector, signExtension, wordSize, zeroExtension } from "./selector.ts";

/** The instruction for `Add`, `Sub`, `And`, `Or` or `Xor`, and 0 for any other. */
export function arithmeticOpcode(operation: Op): op.Opcode {
  if (operation === Op.Add) return op.ADD;
  if (operation === Op.Sub) return op.SUB;
  return operation === Op.And ? op.AND : operation === Op.Or ? op.OR : operation === Op.Xor ? op.XOR : 0;
}

/** A load narrower than the operation cannot be folded into it. */
function wordSource(selector: Selector, inst: Inst): Source {
  return inst.type >= Ty.I32 ? sourceOf(selector, inst) : selector.value(inst);
}

/** Whether the operands of a commutative operation are better the other way around. */
export function prefersSwap(selector: Selector, left: Inst, right: Inst): boolean {
  return (
    right.op !== Op.Const &&
    (left.op === Op.Const || (selector.isFoldableLoad(left) && !selector.isFoldableLoad(right)))
  );
}

export function selectArithmetic(selector: Selector, inst: Inst): Value {
  const swap = inst.op !== Op.Sub && prefersSwap(selector, inst.args[0], inst.args[1]);
  const left = inst.args[swap ? 1 : 0];
  const right = inst.args[swap ? 0 : 1];
  const size = selector.resultSize(inst);
  if (isImmediate(right, size)) return selectWithImmediate(selector, inst, size, left, lowBits(right));
  if (inst.op === Op.Sub && isConstant(left, 0)) return selector.modify(op.NEG, size, selector.value(right));
  const opcode = inst.op === Op.Mul ? op.IMUL : arithmeticOpcode(inst.op);
  return selector.binary(opcode, size, selector.value(left), wordSource(selector, right));
}

function selectWithImmediate(selector: Selector, inst: Inst, size: number, left: Inst, immediate: number): Value {
  const value = selector.value(left);
  if (inst.op === Op.Mul) return multiply(selector, size, value, immediate);
  if (inst.op === Op.Add || inst.op === Op.Sub) {
    return selector.modify(op.ADD_IMM, size, value, inst.op === Op.Add ? immediate : -immediate | 0);
  }
  const mask = inst.type < Ty.I32 ? immediate & ((1 << bitsOf(inst.type)) - 1) : immediate;
  if (inst.op === Op.Xor && mask === -1) return selector.modify(op.NOT, size, value);
  if (inst.op === Op.And && (mask === 0xff || mask === 0xffff || (mask === -1 && size === 4))) {
    return selector.unary(zeroExtension((32 - Math.clz32(mask)) >> 3), 4, GENERAL, value);
  }
  return selector.modify(op.withImmediate(arithmeticOpcode(inst.op)), size, value, mask);
}

/** By a signed 32-bit factor. Two quick instructions beat the three cycles of `imul`. */
export function multiply(selector: Selector, size: number, value: Value, factor: number): Value {
  const zeros = 31 - Math.clz32(factor & -factor);
  const odd = factor > 0 ? factor >> zeros : 0;
  if (odd === 1) return selector.modify(op.SHL, size, value, zeros);
  if (odd !== 3 && odd !== 5 && odd !== 9) return selector.unary(op.IMUL_IMM, size, GENERAL, value, factor);
  const product = selector.unary(op.LEA, size, GENERAL, new MemoryOperand(null, value, value, odd - 1, 0));
  return zeros === 0 ? product : selector.modify(op.SHL, size, product, zeros);
}

export function selectShift(selector: Selector, inst: Inst): Value {
  const { type, args } = inst;
  const width = bitsOf(type);
  let size = wordSize(type);
  let opcode = op.SHL;
  let value: Value;
  if (inst.op === Op.LShr) {
    opcode = op.SHR;
    value = width === 32 ? selector.value(args[0]) : selector.zeroExtended(args[0]);
  } else if (inst.op === Op.AShr) {
    opcode = op.SAR;
    value = selector.signExtended(args[0], size);
  } else {
    value = selector.value(args[0]);
    if (inst.op === Op.RotL) {
      opcode = op.ROL;
      size = sizeOf(type);
    }
  }
  const isWord = selector.hasAvx2 && width >= 32;
  if (isWord && inst.op === Op.RotL && args[1].op === Op.Const)
    return selector.unary(op.RORX, size, GENERAL, value, -shiftCount(args[1]) & (width - 1));
  if (args[1].op === Op.Const) return selector.modify(opcode, size, value, shiftCount(args[1]));
  const rightCount = inst.op === Op.RotL ? selector.negatedCount(args[1]) : null;
  if (rightCount !== null) opcode = op.ROR;
  const count = selector.unmaskedCount(rightCount ?? args[1]);
  // The processor masks the count itself, but only to 5 or 6 bits.
  const amount = width < 32 ? selector.modify(op.AND_IMM, 4, selector.value(count), width - 1) : selector.value(count);
  if (selector.hasAvx2 && inst.op !== Op.RotL)
    return selector.binary(inst.op === Op.Shl ? op.SHLX : inst.op === Op.LShr ? op.SHRX : op.SARX, size, amount, value);
  const shift = selector.add(forms.modify, op.byCl(opcode), size);
  selector.start(shift, value);
  selector.use(shift, amount, RCX, Role.Use);
  // This keeps the destination out of the count's register.
  shift.clobbers = RegisterSet.of(RCX);
  return selector.define(shift, GENERAL);
}

export function selectExtension(selector: Selector, inst: Inst): Value {
  const from = inst.args[0];
  if (inst.op === Op.ZExt) return selector.zeroExtended(from);
  if (from.type === Ty.I1) return selector.modify(op.NEG, wordSize(inst.type), selector.value(from));
  return selector.unary(signExtension(sizeOf(from.type)), wordSize(inst.type), GENERAL, sourceOf(selector, from));
}
