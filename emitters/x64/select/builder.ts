/** Makes machine instructions and their operands. Each operation returns a new value for its result. */
import type { Location } from "../../../src/backend/index.ts";
import {
  ANYWHERE,
  IN_REGISTER,
  type MachineBlock,
  type MachineFunction,
  type MachineLoop,
  Operand,
  type RegisterClass,
  Role,
  Value,
} from "../../machine/ir.ts";
import { COMMUTES, type Condition, type Opcode, PACKED } from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import { FLOAT, type Form, GENERAL, Place, type Source, X64Inst } from "../inst.ts";

/** A constant for any number of operands. Each gets a value of its own, or the one that its loop shares. */
export function constant(registerClass: RegisterClass, bits: bigint | Place): Value {
  return new Value(-1, registerClass, bits);
}

export class Builder {
  readonly machine: MachineFunction;
  block: MachineBlock;
  location: Location | null = null;
  /** What has been made for the MIR instruction at hand, in order. */
  protected readonly sequence: X64Inst[] = [];
  /** By the index of a loop's header: the constants that are set once, before the loop. Null to share none. */
  protected readonly loopConstants: Map<number, Value[]> | null;
  /** A value that turned out not to be needed. */
  protected spare: Value | null = null;

  constructor(machine: MachineFunction, sharesConstants: boolean) {
    this.machine = machine;
    this.block = machine.blocks[0];
    this.loopConstants = sharesConstants ? new Map() : null;
  }

  temporary(registerClass: RegisterClass): Value {
    const { spare } = this;
    if (spare === null || spare.registerClass !== registerClass) return this.machine.addValue(registerClass, null);
    this.spare = null;
    return spare;
  }

  add(form: Form, opcode: Opcode = 0, size = 8): X64Inst {
    const inst = new X64Inst(form, opcode, size, this.location);
    this.sequence.push(inst);
    return inst;
  }

  /** Adds an instruction that acts on the flags just set. */
  addConditional(form: Form, condition: Condition, size = 4): X64Inst {
    const inst = this.add(form, 0, size);
    inst.condition = condition;
    inst.readsFlags = true;
    return inst;
  }

  attach(inst: X64Inst, value: Value, role: Role, constraint: number): Operand {
    inst.operands = new Operand(value, role, constraint, this.block, inst.operands);
    return inst.operands;
  }

  /** Gives the instruction its `dst`. */
  define(inst: X64Inst, registerClass: RegisterClass, constraint = IN_REGISTER): Value {
    inst.dst = this.attach(inst, this.temporary(registerClass), Role.Def, constraint);
    return inst.dst.value;
  }

  use(inst: X64Inst, value: Value, constraint = IN_REGISTER, role = Role.Use): Operand {
    if (value.constant === null) return this.attach(inst, value, role, constraint);
    if (constraint < IN_REGISTER) return this.attach(inst, this.instance(value), role, constraint);
    // An address has no place in memory to be read from.
    return this.attach(inst, this.shared(value), role, value.constant instanceof Place ? IN_REGISTER : constraint);
  }

  /** The value for one operand. */
  instance(value: Value): Value {
    return value.constant === null ? value : this.machine.addValue(value.registerClass, value.constant);
  }

  private shared(value: Value): Value {
    const { loop } = this.block;
    if (loop === null || this.loopConstants === null || !hasOneEntry(loop)) return this.instance(value);
    const known = this.loopConstants.get(loop.header.index) ?? [];
    let found = known.find((other) => other.constant === value.constant && other.registerClass === value.registerClass);
    if (found === undefined) {
      found = this.instance(value);
      if (known.length < MAX_LOOP_CONSTANTS) this.loopConstants.set(loop.header.index, [...known, found]);
    }
    return found;
  }

  /** Gives the instruction its second source. */
  read(inst: X64Inst, source: Source, role = Role.Use): X64Inst {
    if (source instanceof Place) {
      inst.place = source;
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
    const inst = this.read(this.add(forms.unary, opcode, size), source);
    inst.immediate = immediate;
    return this.define(inst, registerClass);
  }

  extract(opcode: Opcode, size: number, source: Value): Value {
    const inst = this.add(forms.extract, opcode, size);
    inst.left = this.use(inst, source);
    return this.define(inst, GENERAL);
  }

  binary(opcode: Opcode, size: number, left: Value, right: Source, immediate = 0): Value {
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

  /** `binary` for SSE. */
  sse(opcode: Opcode, left: Value, right: Source, immediate = 0): Value {
    return this.binary(opcode, 4, left, right, immediate);
  }

  modify(opcode: Opcode, size: number, value: Value, immediate = 0, form: Form = forms.modify): Value {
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

/** More than there are registers would only slow the allocator down. */
const MAX_LOOP_CONSTANTS = 24;

function hasOneEntry({ header }: MachineLoop): boolean {
  let entries = 0;
  for (let at = 0; at < header.preds.length; at++) if (header.preds[at].index < header.index) entries++;
  return entries === 1;
}

/** The spill slot of a scalar is too small for a packed instruction. */
function constraintFor(opcode: Opcode, value: Value): number {
  return (opcode & PACKED) !== 0 && value.registerClass === FLOAT ? IN_REGISTER : ANYWHERE;
}
