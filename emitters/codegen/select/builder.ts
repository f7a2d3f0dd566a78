/** Makes machine instructions and their operands. */
import type { Location } from "../../../src/backend/index.ts";
import { ASSUMED_TRIP_COUNT } from "../flow.ts";
import { type Form, Instruction, MemoryOperand } from "../inst.ts";
import { IN_REGISTER, type MachineBlock, type MachineFunction, type MachineLoop, Operand, Role, Value } from "../ir.ts";
import type { RegisterClass } from "../registers.ts";

/** A constant for any number of operands. Each gets a value of its own, or the one that its loop shares. */
export function constant(registerClass: RegisterClass, bits: bigint | MemoryOperand): Value {
  return new Value(-1, registerClass, bits);
}

export class MachineBuilder<Enc> {
  readonly machine: MachineFunction;
  block: MachineBlock;
  location: Location | null = null;
  /** What has been made for the MIR instruction at hand, in order. */
  protected readonly sequence: Instruction<Enc>[] = [];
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

  add(form: Form<Enc>, opcode = 0, size = 8): Instruction<Enc> {
    const inst = new Instruction(form, opcode, size, this.location);
    this.sequence.push(inst);
    return inst;
  }

  /** Adds an instruction that acts on the flags just set. */
  addConditional(form: Form<Enc>, condition: number, size = 4): Instruction<Enc> {
    const inst = this.add(form, 0, size);
    inst.condition = condition;
    inst.readsFlags = true;
    return inst;
  }

  attach(inst: Instruction<Enc>, value: Value, role: Role, constraint: number): Operand {
    const operand = new Operand(value, role, constraint, this.block, inst.operands);
    inst.operands = operand;
    return operand;
  }

  /** Gives the instruction its `dst`. */
  define(inst: Instruction<Enc>, registerClass: RegisterClass, constraint = IN_REGISTER): Value {
    inst.dst = this.attach(inst, this.temporary(registerClass), Role.Def, constraint);
    return inst.dst.value;
  }

  use(inst: Instruction<Enc>, value: Value, constraint = IN_REGISTER, role = Role.Use): Operand {
    if (value.constant === null) return this.attach(inst, value, role, constraint);
    if (constraint < IN_REGISTER) return this.attach(inst, this.instance(value), role, constraint);
    // An address has no place in memory to be read from.
    return this.attach(
      inst,
      this.shared(value),
      role,
      value.constant instanceof MemoryOperand ? IN_REGISTER : constraint,
    );
  }

  /** The value for one operand. */
  instance(value: Value): Value {
    return value.constant === null ? value : this.machine.addValue(value.registerClass, value.constant);
  }

  private shared(value: Value): Value {
    const { loop } = this.block;
    if (loop === null || this.loopConstants === null || !hasOneEntry(loop)) return this.instance(value);
    // It would be set more often than it is used.
    if (this.block.frequency * ASSUMED_TRIP_COUNT <= loop.header.frequency) return this.instance(value);
    const known = this.loopConstants.get(loop.header.index) ?? [];
    let found = known.find((other) => other.constant === value.constant && other.registerClass === value.registerClass);
    if (found === undefined) {
      found = this.instance(value);
      if (known.length < MAX_LOOP_CONSTANTS) this.loopConstants.set(loop.header.index, [...known, found]);
    }
    return found;
  }
}

/** More than there are registers would only slow the allocator down. */
const MAX_LOOP_CONSTANTS = 24;

function hasOneEntry({ header }: MachineLoop): boolean {
  let entries = 0;
  for (let at = 0; at < header.preds.length; at++) if (header.preds[at].index < header.index) entries++;
  return entries === 1;
}
