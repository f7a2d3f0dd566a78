/** Division and remainder, with their traps, and the high products that divide by a constant. */

import { bitsOf, type Inst, Op, sizeOf, TrapCode } from "../../../../src/backend/index.ts";
import { IN_REGISTER, Role, type Value } from "../../../codegen/ir.ts";
import { RegisterSet } from "../../../codegen/registers.ts";
import { constant } from "../../../codegen/select/builder.ts";
import type { Arithmetic } from "../../../codegen/select/division.ts";
import { isPowerOfTwo, signedQuotient, unsignedQuotient } from "../../../codegen/select/division.ts";
import { Address } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition } from "../assemble/opcodes.ts";
import { RAX, RDX } from "../assemble/registers.ts";
import type { Encoder } from "../encode/encoder.ts";
import * as forms from "../encode/forms.ts";
import { GENERAL, type X64Inst } from "../inst.ts";
import { multiply } from "./integers.ts";
import { type Selector, wordSize } from "./selector.ts";

const RAX_AND_RDX = RegisterSet.of(RAX, RDX);

export function selectDivision(selector: Selector, inst: Inst): Value {
  const left = inst.args[0];
  const right = inst.args[1];
  const { facts } = selector;
  const remainder = inst.op === Op.SRem || inst.op === Op.URem;
  const signed =
    (inst.op === Op.SDiv || inst.op === Op.SRem) && !(facts.isNonNegative(left) && facts.isNonNegative(right));
  const size = wordSize(inst.type);
  if (right.op !== Op.Const || right.imm === 0 || (signed && right.imm === -1))
    return divide(selector, inst, signed, remainder);
  const divisor = signed ? right.value : BigInt.asUintN(bitsOf(inst.type), right.value);
  if (signed && divisor > 1n && divisor < 1n << 31n && isPowerOfTwo(divisor))
    return divideByPower(selector, size, selector.signExtended(left, 4), Number(divisor), remainder);
  const dividend = signed ? selector.signExtended(left, 8) : selector.zeroExtended(left);
  if (remainder && !signed && isPowerOfTwo(divisor))
    return withConstant(selector, op.AND, size, dividend, divisor - 1n);
  const magnitude = divisor < 0n ? -divisor : divisor;
  const quotient = signed
    ? signedQuotient(arithmetic(selector), dividend, magnitude, bitsOf(inst.type))
    : unsignedQuotient(arithmetic(selector), dividend, divisor, facts.valueBits(left));
  if (remainder)
    return selector.binary(op.SUB, size, dividend, withConstant(selector, op.IMUL, size, quotient, magnitude));
  if (divisor < 0n) return selector.modify(op.NEG, size, quotient);
  // That of a signed number by 1 still has its sign in the upper half.
  return signed && size === 4 && divisor === 1n ? selector.unary(op.MOV, 4, GENERAL, quotient) : quotient;
}

/** A negative number is first raised by just less than the divisor, so that dropping bits rounds it towards zero. */
function divideByPower(selector: Selector, size: number, value: Value, divisor: number, remainder: boolean): Value {
  let rounded: Value;
  if (divisor === 2) rounded = selector.binary(op.ADD, size, selector.modify(op.SHR, size, value, 8 * size - 1), value);
  else {
    const raised = selector.modify(op.ADD_IMM, size, value, divisor - 1);
    selector.compare(op.CMP_IMM, size, null, value, 0);
    rounded = selector.choose(Condition.Sign, size, raised, value);
  }
  if (!remainder) return selector.modify(op.SAR, size, rounded, 31 - Math.clz32(divisor));
  return selector.binary(op.SUB, size, value, selector.modify(op.AND_IMM, size, rounded, -divisor));
}

export function withConstant(
  selector: Selector,
  opcode: op.Opcode,
  size: number,
  value: Value,
  operand: bigint,
): Value {
  if (size === 8 && operand > 0x7fffffffn)
    return selector.binary(opcode, 8, value, constant(GENERAL, BigInt.asIntN(64, operand)));
  const immediate = Number(operand) | 0;
  return opcode === op.IMUL
    ? multiply(selector, size, value, immediate)
    : selector.modify(op.withImmediate(opcode), size, value, immediate);
}

export function selectHighProduct(selector: Selector, { op: operation, args: [left, right] }: Inst): Value {
  return highProduct(selector, operation === Op.SMulHigh, selector.value(left), selector.value(right));
}

function highProduct(selector: Selector, signed: boolean, value: Value, factor: Value): Value {
  const inst = selector.add(forms.effect, signed ? op.IMUL_WIDE : op.MUL_WIDE, 8);
  selector.use(inst, value, RAX);
  inst.right = selector.use(inst, factor);
  inst.clobbers = RAX_AND_RDX;
  return selector.define(inst, GENERAL, RDX);
}

function arithmetic(selector: Selector): Arithmetic {
  const shiftRight = (value: Value, count: number, signed: boolean): Value =>
    selector.modify(signed ? op.SAR : op.SHR, 8, value, count);
  return {
    shiftRight,
    multiply: (value, factor) => withConstant(selector, op.IMUL, 8, value, factor),
    highProduct: (value, factor, signed) =>
      highProduct(selector, signed, value, constant(GENERAL, BigInt.asIntN(64, factor))),
    subtract: (left, right) => selector.binary(op.SUB, 8, left, right),
    addShifted(base, term, count, size) {
      const part = count === 0 ? term : shiftRight(term, count, false);
      // The left one is overwritten, and a sign bit is the later to be ready.
      return count === 0 || count === 63
        ? selector.binary(op.ADD, size, base, part)
        : selector.binary(op.ADD, size, part, base);
    },
  };
}

function divide(selector: Selector, inst: Inst, signed: boolean, remainder: boolean): Value {
  const left = inst.args[0];
  const right = inst.args[1];
  const small = selector.facts.valueBits(left) <= 32 && selector.facts.valueBits(right) <= 32;
  const extend = (operand: Inst): Value => {
    if (signed) return selector.signExtended(operand, 4);
    return bitsOf(operand.type) < 32 ? selector.zeroExtended(operand) : selector.value(operand);
  };
  const dividend = extend(left);
  const divisor = extend(right);
  const machine = selector.add(writeDivision, signed ? op.IDIV : op.DIV, small ? 4 : 8);
  selector.use(machine, dividend, RAX);
  machine.right = selector.use(machine, divisor, IN_REGISTER, Role.LateUse);
  machine.clobbers = RAX_AND_RDX;
  selector.frame.traps = true;
  machine.immediate = sizeOf(inst.type);
  const rest = selector.remainders.get(inst.id);
  if (rest !== undefined) selector.attach(machine, rest, Role.Def, RDX);
  return selector.define(machine, GENERAL, remainder ? RDX : RAX);
}

/** `immediate` is the size of the type. */
function writeDivision(encoder: Encoder, inst: X64Inst): void {
  const { asm, unit } = encoder;
  const { opcode, size } = inst;
  const divisor = forms.registerOf(inst.right);
  const signed = opcode === op.IDIV;
  if (signed) {
    // One test finds both 0 and -1.
    asm.emit(op.LEA, size, RDX, new Address(divisor, 1));
    asm.apply(op.CMP_IMM, size, RDX, 2);
    encoder.detour(Condition.Below, () => {
      asm.emit(op.TEST, size, divisor, divisor);
      encoder.trapIf(Condition.Equal, unit.trap(TrapCode.DivisionByZero));
      // Only the least number overflows when one is taken from it.
      asm.apply(op.CMP_IMM, inst.immediate, RAX, 1);
      encoder.trapIf(Condition.Overflow, unit.trap(TrapCode.DivisionOverflow));
      asm.jump(safe);
    });
  } else {
    asm.emit(op.TEST, size, divisor, divisor);
    encoder.trapIf(Condition.Equal, unit.trap(TrapCode.DivisionByZero));
  }
  const safe = asm.bind();
  if (signed) asm.plain(size === 8 ? op.CQO : op.CDQ);
  else asm.emit(op.XOR, 4, RDX, RDX);
  asm.apply(opcode, size, divisor);
}
