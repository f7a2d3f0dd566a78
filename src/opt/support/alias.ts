/**
 * Which memory accesses can overlap. Zero lets any two references alias, so the facts are these alone: alias
 * classes, distinct objects, constant distances, the objects that all callers pass, and slots whose address never
 * leaves the function's own accesses.
 */
import { type Func, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { sizeOf, Ty } from "../../mir/types.ts";
import { classBits, type Effects, effectsOfCall, rootOf } from "./effects.ts";
import { hasAccess, isSmall } from "./insts.ts";
import type { Program, Unit } from "./unit.ts";

/** Larger than any object, and small enough to add offsets to. */
export const UNKNOWN_SIZE = 2 ** 52;

/** `size` bytes at `base + index * scale + offset`. */
export class Access {
  readonly root: Inst;
  readonly base: Inst;
  readonly index: Inst | null;
  readonly scale: number;
  readonly offset: number;
  readonly size: number;
  readonly aliasClass: number;

  constructor(address: Inst, displacement: number, size: number, aliasClass: number) {
    let base = address.replacement === null ? address : resolve(address);
    let index: Inst | null = null;
    let scale = 0;
    let offset = displacement;
    for (let step = 0; step < 4 && base.op === Op.PtrAdd; step++) {
      const term = resolve(base.args[1]);
      if (isSmall(term) && Math.abs(term.imm * base.imm) < 2 ** 40) offset += term.imm * base.imm;
      else if (index !== null) break;
      else {
        const shifted = term.op === Op.Add && isSmall(term.args[1]) && base.imm < 2 ** 16;
        index = shifted ? resolve(term.args[0]) : term;
        scale = base.imm;
        if (shifted) offset += term.args[1].imm * scale;
      }
      base = resolve(base.args[0]);
    }
    this.root = base.op === Op.PtrAdd ? rootOf(base) : base;
    this.base = base;
    this.index = index;
    this.scale = scale;
    this.offset = offset;
    this.size = size;
    this.aliasClass = aliasClass;
  }

  /** Whether the two differ by their offsets alone. */
  isBeside(other: Access): boolean {
    return this.base === other.base && this.index === other.index && this.scale === other.scale;
  }

  covers(other: Access): boolean {
    if (this.size === UNKNOWN_SIZE || !this.isBeside(other)) return false;
    return this.offset <= other.offset && other.offset + other.size <= this.offset + this.size;
  }

  equals(other: Access): boolean {
    return this.offset === other.offset && this.size === other.size && this.isBeside(other);
  }
}

/** What a load reads, or what a store, copy or fill writes. */
export function accessOf(inst: Inst): Access {
  if (inst.op === Op.Copy || inst.op === Op.Fill) return new Access(inst.args[0], 0, lengthOf(inst), 0);
  return new Access(inst.args[0], inst.imm, sizeOf(valueType(inst)), inst.aliasClass);
}

/** What a copy reads. */
export function sourceOf(copy: Inst): Access {
  return new Access(copy.args[1], 0, lengthOf(copy), 0);
}

/** Of a load or a store. */
export function valueType(inst: Inst): Ty {
  return inst.op === Op.Load ? inst.type : inst.args[1].type;
}

function lengthOf(inst: Inst): number {
  const length = resolve(inst.args[2]);
  return isSmall(length) && length.imm >= 0 ? length.imm : UNKNOWN_SIZE;
}

/** Whether the instruction does no more with its operand than reach memory through it. */
export function isAddressOperand(user: Inst, operand: number): boolean {
  if (user.op === Op.Copy) return operand < 2;
  return operand === 0 && (user.op === Op.PtrAdd || hasAccess(user.op));
}

/** Whether reading it cannot fault, wherever in the function that happens. */
export function isAlwaysValid(func: Func, access: Access): boolean {
  const { base } = access;
  if (access.index !== null || access.offset < 0) return false;
  const end = access.offset + access.size;
  if (base.op === Op.Slot) return end <= base.slot.size;
  if (base.op === Op.Data) return end <= base.data.size;
  return base.op === Op.Param && end <= (func.validBytes[base.imm] ?? 0);
}

const isObject = (root: Inst): boolean => root.op === Op.Slot || root.op === Op.Data;
const isReadOnly = (root: Inst): boolean => root.op === Op.Data && !root.data.writable;

export class Aliases {
  private readonly effects: ReadonlyMap<Func, Effects>;
  private readonly origins: Program["origins"];
  private readonly escaped = new Set<Inst>();

  constructor({ func, program }: Unit) {
    this.effects = program.effects;
    this.origins = program.origins;
    if (func.slots.length === 0) return;
    for (let index = 0; index < func.blocks.length; index++) {
      const { phis, insts } = func.blocks[index];
      if (phis.length > 0) this.findEscapes(phis);
      this.findEscapes(insts);
    }
  }

  get anyEscapes(): boolean {
    return this.escaped.size > 0;
  }

  /** Distances hold within one evaluation of the two addresses, not between rounds of a loop. One is a write. */
  overlap(first: Access, second: Access): boolean {
    if (!first.isBeside(second)) return this.shareMemory(first, second);
    return first.offset < second.offset + second.size && second.offset < first.offset + first.size;
  }

  /** Whether the two can overlap, whatever their offsets. One is a write. */
  shareMemory(first: Access, second: Access): boolean {
    if (first.aliasClass !== second.aliasClass && first.aliasClass !== 0 && second.aliasClass !== 0) return false;
    if (first.root === second.root) return true;
    if (first.root.op === Op.Param && second.root.op === Op.Param) {
      const objects = this.origins.get(first.root);
      return this.origins.get(second.root)?.some((object) => objects?.includes(object) ?? true) ?? true;
    }
    return this.mayPointInto(first.root, second.root) && this.mayPointInto(second.root, first.root);
  }

  callWrites(call: Inst, access: Access): boolean {
    return !isReadOnly(access.root) && this.callTouches(effectsOfCall(call, this.effects).writes, access);
  }

  callReads(call: Inst, access: Access): boolean {
    return this.callTouches(effectsOfCall(call, this.effects).reads, access);
  }

  private callTouches(classes: number, access: Access): boolean {
    return (classes & classBits(access.aliasClass)) !== 0 && !this.isPrivate(access.root);
  }

  private mayPointInto(pointer: Inst, object: Inst): boolean {
    if (!isObject(object) || pointer.op === Op.PtrAdd) return true;
    if (isObject(pointer) || isReadOnly(object)) return false;
    // A parameter is older than the frame.
    return object.op !== Op.Slot || (pointer.op !== Op.Param && this.escaped.has(object));
  }

  private isPrivate(root: Inst): boolean {
    return root.op === Op.Slot && !this.escaped.has(root);
  }

  private findEscapes(insts: readonly Inst[]): void {
    for (let index = 0; index < insts.length; index++) {
      const inst = insts[index];
      const { op, args } = inst;
      for (let at = op === Op.Load || op === Op.Store ? 1 : 0; at < args.length; at++) {
        if (args[at].type !== Ty.Ptr) continue;
        const root = rootOf(args[at]);
        if (root.op !== Op.Slot) continue;
        // A slot also escapes into a chain of offsets that is too long for `rootOf` to follow.
        const follows = isAddressOperand(inst, at) && (op !== Op.PtrAdd || root === args[0] || rootOf(inst) === root);
        if (!follows) this.escaped.add(root);
      }
    }
  }
}
