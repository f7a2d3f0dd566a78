/**
 * The state of selection. It walks a function backwards, so an instruction is reached after all its users: if each of
 * them folded it in and none asked for its value, it is left out.
 */

import { bitsOf, type Func, type Inst, Op, Ty } from "../../../src/backend/index.ts";
import type { Label } from "../../object/sections.ts";
import { CallLayout } from "../convention.ts";
import type { Flow } from "../flow.ts";
import { Frame, type FrameObject } from "../frame.ts";
import { type Form, type Instruction, MemoryOperand } from "../inst.ts";
import { ANYWHERE, IN_REGISTER, MachineFunction, Role, type Value } from "../ir.ts";
import type { TextSection } from "../isa.ts";
import type { RegisterClass } from "../registers.ts";
import type { CallTarget, CompilationUnit } from "../unit.ts";
import { constant, MachineBuilder } from "./builder.ts";
import type { SelectionFacts } from "./facts.ts";
import { isConstant, shiftCount } from "./facts.ts";

/** A variable this large is aligned, so that no vector of it spans two cache lines. */
const ARRAY_BYTES = 128;

/** The forms that every instruction set has. */
export interface CommonForms<Enc> {
  /** For an instruction that only tells the allocator about registers. */
  readonly nothing: Form<Enc>;
  /** `dst = left`, or with no `left` the constant that `dst` is. Either may be in memory. */
  readonly copy: Form<Enc>;
  readonly leave: Form<Enc>;
  /** Ends in the trap `target`. */
  readonly trap: Form<Enc>;
  /** `dst` is the address of the external variable `target`. */
  readonly variable: Form<Enc>;
  /** The one that calls `target`, for this callee. */
  call(callee: CallTarget): Form<Enc>;
}

/** The bits of a vector with the same number in each lane. */
export function repeatedBits(lane: bigint, bits: number, width = 128): bigint {
  let all = 0n;
  for (let at = 0; at < width; at += bits) all = (all << BigInt(bits)) | BigInt.asUintN(bits, lane);
  return BigInt.asIntN(width, all);
}

export abstract class Selector<Asm extends TextSection, Enc> extends MachineBuilder<Enc> {
  readonly unit: CompilationUnit<Asm>;
  readonly func: Func;
  readonly flow: Flow;
  readonly facts: SelectionFacts;
  readonly signature: CallLayout;
  abstract readonly forms: CommonForms<Enc>;
  /** Whether to spend bytes on speed. */
  readonly tuned: boolean;
  readonly frame = new Frame();
  /** The instruction being selected. */
  root: Inst;
  /** By MIR id: the values that have been asked for. */
  readonly values: (Value | undefined)[];
  /** By the id of a call: those of its results that are used. */
  readonly results = new Map<number, Inst[]>();
  private readonly slots = new Map<Inst, FrameObject>();

  constructor(unit: CompilationUnit<Asm>, func: Func, flow: Flow, facts: SelectionFacts) {
    super(new MachineFunction(flow.blocks), unit.tunes(func));
    this.unit = unit;
    this.func = func;
    this.tuned = unit.tunes(func);
    this.flow = flow;
    this.facts = facts;
    const params = func.params.map(({ type }) => type);
    this.signature = new CallLayout(unit.function(func).convention, params, func.results);
    this.root = flow.sources[0].terminator;
    this.values = new Array(func.idLimit).fill(undefined);
  }

  abstract classOf(type: Ty): RegisterClass;
  /** It clears the register above a narrow integer. */
  abstract load(type: Ty, memory: MemoryOperand): Value;
  abstract store(type: Ty, memory: MemoryOperand, value: Value): void;
  /** Clears the register above an integer of this type. An `i1` counts as a byte. */
  abstract extendWithZeros(type: Ty, value: Value): Value;
  /** Extends an integer of this type to `size` bytes. */
  abstract extendWithSign(type: Ty, value: Value, size: number): Value;
  /** Adds to `machine.affinities` the operands that would save the instruction a move by sharing a register. */
  protected abstract noteAffinities(inst: Instruction<Enc>): void;

  /** Asks for the register that holds an instruction's value. */
  value(inst: Inst): Value {
    const known = this.values[inst.id];
    if (known !== undefined) return known;
    let source = inst;
    while (this.facts.isFree(source)) source = source.args[0];
    let value = this.values[source.id];
    if (value === undefined) {
      value = this.constantOf(source) ?? this.machine.addValue(this.classOf(source.type), null);
      this.values[source.id] = value;
    }
    return value;
  }

  private constantOf(inst: Inst): Value | null {
    const { op, type, args } = inst;
    if (op === Op.Const) {
      const narrow = inst.imm < 0 && bitsOf(type) < 64;
      return constant(this.classOf(type), narrow ? BigInt.asUintN(bitsOf(type), inst.value) : inst.value);
    }
    if (op === Op.Slot || op === Op.Data)
      return constant(this.classOf(type), new MemoryOperand(this.anchor(inst), null, null, 1, 0));
    if (op === Op.Splat && args[0].op === Op.Const) {
      return constant(this.classOf(type), repeatedBits(args[0].value, bitsOf(args[0].type), bitsOf(type)));
    }
    if (op !== Op.PtrAdd || args[0].op !== Op.Slot || args[1].op !== Op.Const) return null;
    const offset = args[1].imm * inst.imm;
    return offset >= 0 && offset <= args[0].slot.size
      ? constant(this.classOf(type), new MemoryOperand(this.anchor(args[0]), null, null, 1, offset))
      : null;
  }

  /** Where a `Slot` or `Data` leaf is. */
  anchor(leaf: Inst): FrameObject | Label {
    return leaf.op === Op.Data ? this.unit.data(leaf.data) : this.objectOf(leaf);
  }

  objectOf(leaf: Inst): FrameObject {
    let object = this.slots.get(leaf);
    if (object === undefined) {
      const { size, align } = leaf.slot;
      object = this.frame.add(size, this.tuned && size >= ARRAY_BYTES ? 16 : align);
      this.slots.set(leaf, object);
    }
    return object;
  }

  zeroExtended(inst: Inst): Value {
    const value = this.value(inst);
    return this.facts.isZeroExtended(inst) ? value : this.extendWithZeros(inst.type, value);
  }

  /** Extended to `size` bytes. */
  signExtended(inst: Inst, size: number): Value {
    if (inst.op === Op.Const) return constant(this.classOf(Ty.I64), inst.value);
    if (bitsOf(inst.type) >= 8 * size || this.facts.isNonNegative(inst)) return this.value(inst);
    return this.extendWithSign(inst.type, this.value(inst), size);
  }

  /** The label of a trap that the function can end in. */
  trap(code: number): Label {
    this.frame.traps = true;
    return this.unit.trap(code);
  }

  /** Whether computing it again here costs no more often than it was computed. */
  isNear({ block }: Inst): boolean {
    return block !== null && this.flow.machineBlocks[block.id].loop === this.block.loop;
  }

  /** Whether it is an `op` that only the instruction at hand needs. */
  isOwned(inst: Inst, op: Op): boolean {
    return inst.op === op && this.facts.uses[inst.id] === 1 && inst.block === this.root.block;
  }

  /** Whether it is a load that can wait until the instruction at hand, and be part of it. */
  isFoldableLoad(inst: Inst): boolean {
    const { uses, epoch } = this.facts;
    return inst.op === Op.Load && uses[inst.id] === 1 && epoch[inst.id] === epoch[this.root.id];
  }

  /** A count is taken modulo the width anyway, so an `And` that does only that is looked through. */
  unmaskedCount(count: Inst): Inst {
    const { op, type, args } = count;
    const masks = op === Op.And && args[1].op === Op.Const && shiftCount(args[1]) === bitsOf(type) - 1;
    return masks && this.isNear(count) ? args[0] : count;
  }

  /** For the count of a rotation that is `0 - n`: the `n`, by which it rotates right. */
  negatedCount(count: Inst): Inst | null {
    return count.op === Op.Sub && isConstant(count.args[0], 0) && this.isNear(count) ? count.args[1] : null;
  }

  /** The parts of a `Check`'s condition, each of which can have a jump of its own. */
  conjuncts(condition: Inst): Inst[] {
    const parts: Inst[] = [];
    const pending = [condition];
    for (let truth = pending.pop(); truth !== undefined; truth = pending.pop()) {
      if (this.isOwned(truth, Op.And)) pending.push(truth.args[1], truth.args[0]);
      else if (!isConstant(truth, 1)) parts.push(truth);
    }
    return parts;
  }

  /** Makes `result`, which selecting an instruction gave, the value that its users asked for. */
  bind(wanted: Value, result: Value): void {
    const dst = this.sequence[this.sequence.length - 1]?.dst;
    if (dst?.value === result && result.registerClass === wanted.registerClass) {
      dst.value = wanted;
      this.spare = result;
      return;
    }
    this.copy(wanted, result);
  }

  /** Sets a register to a constant once, for several instructions to use. */
  inRegister(value: Value): Value {
    return this.copy(this.temporary(value.registerClass), value);
  }

  private copy(to: Value, from: Value): Value {
    const inst = this.add(this.forms.copy);
    inst.left = this.attach(inst, this.instance(from), Role.Use, ANYWHERE);
    inst.dst = this.attach(inst, to, Role.Def, IN_REGISTER);
    return to;
  }

  /** Defines the constants that a loop shares, if this block leads into it. */
  defineLoopConstants(): void {
    const { succs, index } = this.block;
    for (let at = 0; this.loopConstants !== null && at < succs.length; at++) {
      const constants = succs[at].index > index ? this.loopConstants.get(succs[at].index) : undefined;
      for (const value of constants ?? []) {
        const inst = this.add(this.forms.copy);
        inst.dst = this.attach(inst, value, Role.Def, ANYWHERE);
      }
    }
  }

  /** Moves what was made for one MIR instruction into the block, whose instructions are in reverse until it is done. */
  flush(): void {
    const { sequence, block } = this;
    while (sequence.length > 0) {
      const inst = sequence.pop() as Instruction<Enc>;
      block.insts.push(inst);
      if (inst.dst !== null) this.noteAffinities(inst);
    }
  }
}
