/**
 * The state of selection. It walks a function backwards, so an instruction is reached after all its users: if each of
 * them folded it in and none asked for its value, it is left out.
 */
import { bitsOf, type Func, type Inst, isFloat, isVector, Op, sizeOf, Ty } from "../../../src/backend/index.ts";
import type { Flow } from "../../machine/flow.ts";
import { ANYWHERE, IN_REGISTER, MachineFunction, type RegisterClass, Role, type Value } from "../../machine/ir.ts";
import { COMMUTES, MOV, MOVSX8, MOVSX16, MOVSXD, MOVZX8, MOVZX16, type Opcode } from "../assemble/opcodes.ts";
import type { Label } from "../assemble/sections.ts";
import { Convention } from "../convention.ts";
import * as forms from "../encode/forms.ts";
import { Frame, type FrameObject } from "../frame.ts";
import { FLOAT, GENERAL, Place, VECTOR, type X64Inst } from "../inst.ts";
import type { Unit } from "../unit.ts";
import { Builder, constant } from "./builder.ts";
import type { Facts } from "./facts.ts";

/** A variable this large is aligned, so that no vector of it spans two cache lines. */
const ARRAY_BYTES = 128;

export function classOf(type: Ty): RegisterClass {
  return type <= Ty.Ptr ? GENERAL : isVector(type) ? VECTOR : FLOAT;
}

/** The operand size of arithmetic on a type. */
export function wordSize(type: Ty): number {
  return type <= Ty.I32 ? 4 : 8;
}

/** The instruction that reads an integer of `size` bytes and clears the rest of the register. */
export function zeroExtension(size: number): Opcode {
  return size <= 1 ? MOVZX8 : size === 2 ? MOVZX16 : MOV;
}

export function signExtension(size: number): Opcode {
  return size === 1 ? MOVSX8 : size === 2 ? MOVSX16 : MOVSXD;
}

/** The same lane, 16 bytes of it. */
export function repeated(lane: bigint, bits: number): Value {
  let all = 0n;
  for (let at = 0; at < 128; at += bits) all = (all << BigInt(bits)) | BigInt.asUintN(bits, lane);
  return constant(VECTOR, BigInt.asIntN(128, all));
}

export class Selector extends Builder {
  readonly unit: Unit;
  readonly func: Func;
  readonly flow: Flow;
  readonly facts: Facts;
  readonly convention: Convention;
  /** Whether to spend bytes on speed. */
  readonly tuned: boolean;
  readonly frame = new Frame();
  /** The instruction being selected. */
  root: Inst;
  /** By MIR id: the values that have been asked for. */
  readonly values: (Value | undefined)[];
  /** By the id of a `PtrAdd` whose scale no address has: its index, multiplied by part of the scale. */
  readonly scaledIndexes = new Map<number, Value>();
  /** By the id of a division by a variable: its remainder, where that is wanted too. */
  readonly remainders = new Map<number, Value>();
  /** By the id of a call: those of its results that are used. */
  readonly results = new Map<number, Inst[]>();
  private readonly slots = new Map<Inst, FrameObject>();

  constructor(unit: Unit, func: Func, flow: Flow, facts: Facts) {
    super(new MachineFunction(flow.blocks), unit.tunes(func));
    this.unit = unit;
    this.func = func;
    this.tuned = unit.tunes(func);
    this.flow = flow;
    this.facts = facts;
    this.convention = new Convention(func.params, func.results, func.linkage !== null);
    this.root = flow.sources[0].terminator;
    this.values = new Array(func.idLimit).fill(undefined);
  }

  /** Asks for the register that holds an instruction's value. */
  value(inst: Inst): Value {
    let source = inst;
    while (this.facts.isFree(source)) source = source.args[0];
    let value = this.values[source.id];
    if (value === undefined) {
      value = this.constantOf(source) ?? this.machine.addValue(classOf(source.type), null);
      this.values[source.id] = value;
    }
    return value;
  }

  private constantOf(inst: Inst): Value | null {
    const { op, type, args } = inst;
    if (op === Op.Const) {
      const narrow = inst.imm < 0 && bitsOf(type) < 64;
      return constant(isFloat(type) ? FLOAT : GENERAL, narrow ? BigInt.asUintN(bitsOf(type), inst.value) : inst.value);
    }
    if (op === Op.Slot || op === Op.Data) return constant(GENERAL, new Place(this.anchor(inst), null, null, 1, 0));
    if (op === Op.Splat) return args[0].op === Op.Const ? repeated(args[0].value, bitsOf(args[0].type)) : null;
    if (op !== Op.PtrAdd || args[0].op !== Op.Slot || args[1].op !== Op.Const) return null;
    const offset = args[1].imm * inst.imm;
    return offset >= 0 && offset <= args[0].slot.size
      ? constant(GENERAL, new Place(this.anchor(args[0]), null, null, 1, offset))
      : null;
  }

  /** Where a `Slot` or `Data` leaf is. */
  anchor(leaf: Inst): FrameObject | Label {
    if (leaf.op === Op.Data) return this.unit.data(leaf.data);
    let object = this.slots.get(leaf);
    if (object === undefined) {
      const { size, align } = leaf.slot;
      object = this.frame.add(size, this.tuned && size >= ARRAY_BYTES ? 16 : align);
      this.slots.set(leaf, object);
    }
    return object;
  }

  /** 32 bits are enough for a result that is known to fit, and save a prefix. */
  resultSize(inst: Inst): number {
    return this.facts.bits(inst) <= 32 ? 4 : wordSize(inst.type);
  }

  zeroExtended(inst: Inst): Value {
    const value = this.value(inst);
    return this.facts.isZeroExtended(inst) ? value : this.unary(zeroExtension(sizeOf(inst.type)), 4, GENERAL, value);
  }

  /** Extended to `size` bytes. */
  signExtended(inst: Inst, size: number): Value {
    const from = sizeOf(inst.type);
    if (inst.op === Op.Const) return constant(GENERAL, inst.value);
    if (from >= size || this.facts.isNonNegative(inst)) return this.value(inst);
    return this.unary(signExtension(from), size, GENERAL, this.value(inst));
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
    const inst = this.add(forms.copy);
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
        const inst = this.add(forms.copy);
        inst.dst = this.attach(inst, value, Role.Def, ANYWHERE);
      }
    }
  }

  /** Moves what was made for one MIR instruction into the block, whose instructions are in reverse until it is done. */
  flush(): void {
    const { sequence, block } = this;
    const { affinities } = this.machine;
    while (sequence.length > 0) {
      const inst = sequence.pop() as X64Inst;
      const { dst, left, right, form } = inst;
      block.insts.push(inst);
      if (dst === null) continue;
      if (left !== null && left.value.registerClass === dst.value.registerClass) affinities.push(dst.value, left.value);
      const either = (inst.opcode & COMMUTES) !== 0 || form === forms.choose;
      if (either && right !== null && inst.place === null) affinities.push(dst.value, right.value);
    }
  }
}
