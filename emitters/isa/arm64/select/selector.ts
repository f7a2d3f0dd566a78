/**
 * Selection for AArch64: makes its instructions, which have three addresses. Each returns a new value for its result.
 */
import { bitsOf, type Inst, isFloat, isVector, sizeOf, Ty } from "../../../../src/backend/index.ts";
import { isGeneral } from "../../../codegen/convention.ts";
import type { FrameObject } from "../../../codegen/frame.ts";
import { MemoryOperand } from "../../../codegen/inst.ts";
import { ANYWHERE, IN_REGISTER, type Operand, Role, type Value } from "../../../codegen/ir.ts";
import type { RegisterClass } from "../../../codegen/registers.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { Selector as SharedSelector } from "../../../codegen/select/selector.ts";
import type { Label } from "../../../object/sections.ts";
import type { Assembler } from "../assemble/assembler.ts";
import * as op from "../assemble/opcodes.ts";
import { ZR } from "../assemble/registers.ts";
import type { Encoder } from "../encode/encoder.ts";
import * as forms from "../encode/forms.ts";
import { type Arm64Inst, FLOAT, GENERAL, VECTOR } from "../inst.ts";

export const ZERO = constant(GENERAL, 0n);

/** The operand size of arithmetic on a type. */
export function wordSize(type: Ty): number {
  return bitsOf(type) <= 32 ? 4 : 8;
}

function isZero(value: Value | undefined): boolean {
  return value?.constant === 0n && value.registerClass === GENERAL;
}

export class Selector extends SharedSelector<Assembler, Encoder> {
  readonly forms = forms.COMMON_FORMS;
  private readonly addresses = new Map<FrameObject | Label, Map<number, Value>>();

  classOf(type: Ty): RegisterClass {
    return isGeneral(type) ? GENERAL : isVector(type) ? VECTOR : FLOAT;
  }

  protected noteAffinities({ form, dst, left, right, index }: Arm64Inst): void {
    const { affinities } = this.machine;
    const prefer = (source: Operand | null): void => {
      if (dst !== null && source !== null) affinities.push(dst.value, source.value);
    };
    if (form === forms.COMMON_FORMS.copy || form === forms.advance) prefer(left);
    else if (form === forms.accumulate) prefer(index);
    else if (form === forms.blend) [right, left, index].forEach(prefer);
  }

  /** An instruction with no result. A source that is zero takes no register. */
  effect(opcode: op.Opcode, n?: Value, m?: Value, a?: Value): Arm64Inst {
    const zeroN = isZero(n) && !op.readsStackPointer(opcode);
    const inst = this.add(forms.plain, op.encode(opcode, 0, zeroN ? ZR : 0, isZero(m) ? ZR : 0, isZero(a) ? ZR : 0));
    if (n !== undefined && !zeroN) inst.left = this.use(inst, n);
    if (m !== undefined && !isZero(m)) inst.right = this.use(inst, m);
    if (a !== undefined && !isZero(a)) inst.index = this.use(inst, a);
    return inst;
  }

  integer(opcode: op.Opcode, n: Value, m?: Value, a?: Value): Value {
    return this.define(this.effect(opcode, n, m, a), GENERAL);
  }

  float(opcode: op.Opcode, n: Value, m?: Value): Value {
    return this.define(this.effect(opcode, n, m), FLOAT);
  }

  vector(opcode: op.Opcode, n: Value, m?: Value): Value {
    return this.define(this.effect(opcode, n, m), VECTOR);
  }

  /** An instruction that sets the flags and drops its result. */
  compare(opcode: op.Opcode, n: Value, m?: Value): void {
    this.effect(opcode | ZR, n, m);
  }

  /** `value + offset`, in 64 bits. */
  advance(value: Value, offset: number): Value {
    const inst = this.add(forms.advance);
    inst.left = this.use(inst, value);
    inst.immediate = offset;
    return this.define(inst, GENERAL);
  }

  /** A vector instruction that adds to its destination, which starts as `total`. */
  accumulate(opcode: op.Opcode, total: Value, n: Value, m?: Value): Value {
    const inst = this.add(forms.accumulate, opcode);
    inst.index = this.use(inst, total, ANYWHERE);
    inst.left = this.use(inst, n, IN_REGISTER, Role.LateUse);
    if (m !== undefined) inst.right = this.use(inst, m, IN_REGISTER, Role.LateUse);
    return this.define(inst, VECTOR);
  }

  /** An address in a variable or in data as a constant, which a loop can keep in a register. */
  addressOf(anchor: FrameObject | Label, offset: number): Value {
    const known = this.addresses.get(anchor) ?? new Map<number, Value>();
    const value = known.get(offset) ?? constant(GENERAL, new MemoryOperand(anchor, null, null, 1, offset));
    this.addresses.set(anchor, known.set(offset, value));
    return value;
  }

  /** The operand has a base and an index, a base and an offset, or lies in the frame. */
  access(opcode: op.Opcode, memory: MemoryOperand): Arm64Inst {
    const inst = this.add(forms.access, opcode);
    inst.memory = memory;
    if (memory.base !== null) inst.right = this.use(inst, memory.base);
    if (memory.index !== null) inst.index = this.use(inst, memory.index);
    return inst;
  }

  load(type: Ty, memory: MemoryOperand): Value {
    return this.define(
      this.access(op.access(Math.max(sizeOf(type), 1), true, !isGeneral(type)), memory),
      this.classOf(type),
    );
  }

  store(type: Ty, memory: MemoryOperand, value: Value): void {
    const zero = value.constant === 0n && (isGeneral(type) || isFloat(type));
    const inst = this.access(op.access(sizeOf(type), false, !zero && !isGeneral(type)), memory);
    if (!zero) inst.left = this.use(inst, value);
  }

  extendWithZeros(type: Ty, value: Value): Value {
    if (type === Ty.I32) return this.integer(op.ORR, ZERO, value);
    return this.integer(op.field(op.UBFM, 4, 0, Math.max(bitsOf(type), 8)), value);
  }

  extendWithSign(type: Ty, value: Value, size: number): Value {
    return this.integer(op.field(op.SBFM, size, 0, bitsOf(type)), value);
  }

  /** An integer in 32 bits or more, as a signed or an unsigned operation needs it. */
  widened(inst: Inst, signed: boolean): Value {
    if (bitsOf(inst.type) >= 32) return this.value(inst);
    return signed ? this.signExtended(inst, 4) : this.zeroExtended(inst);
  }
}
