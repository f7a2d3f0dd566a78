/**
 * Makes x86-64's instructions, which have two addresses unless they take VEX. Each operation returns a new value for
 * its result.
 */
import { MemoryOperand } from "../../../codegen/inst.ts";
import { ANYWHERE, IN_REGISTER, Role, type Value } from "../../../codegen/ir.ts";
import type { RegisterClass } from "../../../codegen/registers.ts";
import { Selector } from "../../../codegen/select/selector.ts";
import type { Assembler } from "../assemble/assembler.ts";
import { COMMUTES, type Condition, ONLY_VEX, type Opcode, PACKED, SSE } from "../assemble/opcodes.ts";
import type { Encoder } from "../encode/encoder.ts";
import * as forms from "../encode/forms.ts";
import { FLOAT, type Form, GENERAL, type Source, sizeIn, type X64Inst } from "../inst.ts";

export abstract class X64Builder extends Selector<Assembler, Encoder> {
  /** Level 2 of x86-64, and level 3. */
  readonly hasSse4 = this.unit.cpuOf(this.func) !== "baseline";
  readonly hasAvx2 = this.unit.cpuOf(this.func) === "x86-64-v3";

  protected noteAffinities({ dst, left, right, form, opcode, memory }: X64Inst): void {
    if (dst === null || form === forms.ternary || form === forms.blend) return;
    const { affinities } = this.machine;
    if (left !== null && left.value.registerClass === dst.value.registerClass) affinities.push(dst.value, left.value);
    const either = (opcode & COMMUTES) !== 0 || form === forms.choose;
    if (either && right !== null && memory === null) affinities.push(dst.value, right.value);
  }

  /** Gives the instruction its second source. */
  read(inst: X64Inst, source: Source, role = Role.Use): X64Inst {
    if (source instanceof MemoryOperand) {
      inst.memory = source;
      if (source.base !== null) inst.right = this.use(inst, source.base, IN_REGISTER, role);
      if (source.index !== null) inst.index = this.use(inst, source.index, IN_REGISTER, role);
    } else inst.right = this.use(inst, source, constraintFor(inst.opcode, source), role);
    return inst;
  }

  /** Gives the instruction the source that is moved into its destination. */
  start(inst: X64Inst, left: Value, constraint = constraintFor(inst.opcode, left)): void {
    const immediate =
      left.registerClass === GENERAL && typeof left.constant === "bigint" && (inst.opcode & COMMUTES) === 0;
    inst.left = immediate
      ? this.attach(inst, this.instance(left), Role.Use, constraint)
      : this.use(inst, left, constraint);
  }

  unary(opcode: Opcode, size: number, registerClass: RegisterClass, source: Source, immediate = 0): Value {
    const inst = this.read(this.add(forms.unary, opcode, sizeIn(registerClass, size)), source);
    inst.immediate = immediate;
    return this.define(inst, registerClass);
  }

  extract(opcode: Opcode, size: number, source: Value, immediate = 0, registerClass = GENERAL): Value {
    const inst = this.add(forms.extract, opcode, size);
    inst.left = this.use(inst, source);
    inst.immediate = immediate;
    return this.define(inst, registerClass);
  }

  binary(opcode: Opcode, size: number, left: Value, right: Source, immediate = 0): Value {
    if (this.takesVex(opcode)) return this.ternary(opcode, size, left.registerClass, left, right, immediate);
    const inst = this.add(forms.binary, opcode, size);
    this.start(inst, left);
    this.read(
      inst,
      right,
      (opcode & COMMUTES) !== 0 || (left === right && left.constant === null) ? Role.Use : Role.LateUse,
    );
    inst.immediate = immediate;
    return this.define(inst, left.registerClass);
  }

  private takesVex(opcode: Opcode): boolean {
    return this.hasAvx2 && (opcode & (SSE | ONLY_VEX)) !== 0;
  }

  private ternary(
    opcode: Opcode,
    size: number,
    registerClass: RegisterClass,
    left: Value | null,
    right: Source,
    immediate: number,
  ): Value {
    const inst = this.add(forms.ternary, opcode, sizeIn(registerClass, size));
    // Only the SSE registers have a scratch one, to bring the left source into.
    if (left !== null)
      inst.left = this.use(inst, left, registerClass === GENERAL ? IN_REGISTER : constraintFor(opcode, left));
    if (left === null && !(right instanceof MemoryOperand)) inst.right = this.use(inst, right);
    else this.read(inst, right);
    inst.immediate = immediate;
    return this.define(inst, registerClass);
  }

  /** Picks each lane by the top bit of the mask's. It needs AVX. */
  blend(opcode: Opcode, mask: Value, ifTrue: Value, ifFalse: Value): Value {
    const inst = this.add(forms.blend, opcode, sizeIn(ifTrue.registerClass));
    inst.left = this.use(inst, ifFalse);
    inst.index = this.use(inst, mask);
    return this.define(this.read(inst, ifTrue), ifTrue.registerClass);
  }

  /** `binary` for SSE. */
  sse(opcode: Opcode, left: Value, right: Source, immediate = 0): Value {
    return this.binary(opcode, 4, left, right, immediate);
  }

  modify(opcode: Opcode, size: number, value: Value, immediate = 0, form: Form = forms.modify): Value {
    if (this.takesVex(opcode)) return this.ternary(opcode, size, value.registerClass, null, value, immediate);
    const inst = this.add(form, opcode, size);
    this.start(inst, value);
    inst.immediate = immediate;
    return this.define(inst, value.registerClass);
  }

  effect(
    opcode: Opcode,
    size: number,
    left: Value | null,
    right: Source,
    immediate = 0,
    form: Form = forms.effect,
  ): X64Inst {
    const inst = this.add(form, opcode, size);
    if (left !== null) inst.left = this.use(inst, left);
    inst.immediate = immediate;
    return this.read(inst, right);
  }

  compare(opcode: Opcode, size: number, left: Value | null, right: Source, immediate = 0): X64Inst {
    return this.effect(opcode, size, left, right, immediate, forms.compare);
  }

  /** Picks a value by the flags just set. */
  choose(condition: Condition, size: number, ifTrue: Value, ifFalse: Value): Value {
    const inst = this.addConditional(forms.choose, condition, size);
    inst.left = this.use(inst, ifFalse, ifFalse.constant === null ? ANYWHERE : IN_REGISTER);
    inst.right = this.use(inst, ifTrue, ifTrue.constant === null ? ANYWHERE : IN_REGISTER);
    return this.define(inst, ifTrue.registerClass);
  }
}

/** The spill slot of a scalar is too small for a packed instruction. */
function constraintFor(opcode: Opcode, value: Value): number {
  return (opcode & PACKED) !== 0 && value.registerClass === FLOAT ? IN_REGISTER : ANYWHERE;
}
