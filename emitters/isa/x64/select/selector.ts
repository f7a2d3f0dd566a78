/** Selection for x86-64: its classes of registers, and a value of any type to and from memory. */
import { type Inst, isFloat, isVector, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import type { MemoryOperand } from "../../../codegen/inst.ts";
import type { Value } from "../../../codegen/ir.ts";
import type { RegisterClass } from "../../../codegen/registers.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { repeatedBits } from "../../../codegen/select/selector.ts";
import * as op from "../assemble/opcodes.ts";
import { COMMON_FORMS } from "../encode/forms.ts";
import { FLOAT, GENERAL, sizeIn, VECTOR, WIDE } from "../inst.ts";
import { X64Builder } from "./builder.ts";

export function classOf(type: Ty): RegisterClass {
  return type <= Ty.Ptr ? GENERAL : !isVector(type) ? FLOAT : sizeOf(type) === 32 ? WIDE : VECTOR;
}

/** The operand size of arithmetic on a type. */
export function wordSize(type: Ty): number {
  return type <= Ty.I32 ? 4 : 8;
}

/** The instruction that reads an integer of `size` bytes and clears the rest of the register. */
export function zeroExtension(size: number): op.Opcode {
  return size <= 1 ? op.MOVZX8 : size === 2 ? op.MOVZX16 : op.MOV;
}

export function signExtension(size: number): op.Opcode {
  return size === 1 ? op.MOVSX8 : size === 2 ? op.MOVSX16 : op.MOVSXD;
}

/** Whether it can be the immediate of an instruction with operands of `size` bytes. */
export function isImmediate(inst: Inst, size: number): boolean {
  return inst.op === Op.Const && (size < 8 || (inst.imm > -0x80000000 && inst.imm < 0x7fffffff));
}

export class Selector extends X64Builder {
  readonly forms = COMMON_FORMS;
  /** By the id of a `PtrAdd` whose scale no address has: its index, multiplied by part of the scale. */
  readonly scaledIndexes = new Map<number, Value>();
  /** By the id of a division by a variable: its remainder, where that is wanted too. */
  readonly remainders = new Map<number, Value>();

  classOf(type: Ty): RegisterClass {
    return classOf(type);
  }

  /** The same lane, in a vector as wide as those of the instruction at hand. */
  repeated(lane: bigint, bits: number): Value {
    const registerClass = classOf(this.root.type) === WIDE ? WIDE : VECTOR;
    return constant(registerClass, repeatedBits(lane, bits, 8 * registerClass.bytes));
  }

  load(type: Ty, memory: MemoryOperand): Value {
    if (isVector(type)) return this.unary(op.MOVUPS, 4, classOf(type), memory);
    if (isFloat(type)) return this.unary(op.scalar(op.FLOAD, type === Ty.F64), 4, FLOAT, memory);
    return this.unary(zeroExtension(sizeOf(type)), wordSize(type), GENERAL, memory);
  }

  store(type: Ty, memory: MemoryOperand, value: Value): void {
    if (isVector(type)) this.effect(op.MOVUPS_STORE, sizeIn(classOf(type)), value, memory);
    else if (isFloat(type)) this.effect(op.scalar(op.FSTORE, type === Ty.F64), 4, value, memory);
    else this.effect(op.STORE, sizeOf(type), value, memory);
  }

  extendWithZeros(type: Ty, value: Value): Value {
    return this.unary(zeroExtension(sizeOf(type)), 4, GENERAL, value);
  }

  extendWithSign(type: Ty, value: Value, size: number): Value {
    return this.unary(signExtension(sizeOf(type)), size, GENERAL, value);
  }

  /** 32 bits are enough for a result that is known to fit, and save a prefix. */
  resultSize(inst: Inst): number {
    return this.facts.bits(inst) <= 32 ? 4 : wordSize(inst.type);
  }
}
