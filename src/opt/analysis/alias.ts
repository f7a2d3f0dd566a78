/**
 * Alias analysis. Zero lets any two references alias, so the facts are these alone: type-based alias classes, distinct
 * objects, constant distances, the objects that all callers pass, and slots whose address does not escape.
 */
import { type Func, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { sizeOf, type Ty } from "../../mir/types.ts";
import type { FunctionContext, ProgramContext } from "../context.ts";
import { isSmall } from "../support/insts.ts";
import { classBits, type Effects, effectsOfCall, rootOf } from "./effects.ts";
import { CAPTURED, findUses, isCaptured, LENT, type ParameterUses, WRITTEN } from "./escapes.ts";

/** Larger than any object, and small enough to add offsets to. */
export const UNKNOWN_SIZE = 2 ** 52;

/** `size` bytes at `base + index * scale + offset`. */
export class MemoryAccess {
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
  isBeside(other: MemoryAccess): boolean {
    return this.base === other.base && this.index === other.index && this.scale === other.scale;
  }

  covers(other: MemoryAccess): boolean {
    if (this.size === UNKNOWN_SIZE || !this.isBeside(other)) return false;
    return this.offset <= other.offset && other.offset + other.size <= this.offset + this.size;
  }

  equals(other: MemoryAccess): boolean {
    return this.offset === other.offset && this.size === other.size && this.isBeside(other);
  }
}

/** What a load reads, or what a store, copy or fill writes. */
export function accessOf(inst: Inst): MemoryAccess {
  if (inst.op === Op.Copy || inst.op === Op.Fill) return new MemoryAccess(inst.args[0], 0, lengthOf(inst), 0);
  return new MemoryAccess(inst.args[0], inst.imm, sizeOf(valueType(inst)), inst.aliasClass);
}

/** What a copy reads. */
export function sourceOf(copy: Inst): MemoryAccess {
  return new MemoryAccess(copy.args[1], 0, lengthOf(copy), 0);
}

/** Of a load or a store. */
export function valueType(inst: Inst): Ty {
  return inst.op === Op.Load ? inst.type : inst.args[1].type;
}

function lengthOf(inst: Inst): number {
  const length = resolve(inst.args[2]);
  return isSmall(length) && length.imm >= 0 ? length.imm : UNKNOWN_SIZE;
}

/** Whether reading it cannot fault, wherever in the function that happens. */
export function isAlwaysValid(func: Func, access: MemoryAccess): boolean {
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
  private readonly origins: ProgramContext["origins"];
  private readonly parameterUses: ParameterUses;
  private readonly slotUses = new Map<Inst, number>();

  constructor({ func, program }: FunctionContext) {
    this.effects = program.effects;
    this.origins = program.origins;
    this.parameterUses = program.parameterUses;
    if (func.slots.length > 0) findUses(func, Op.Slot, program.parameterUses, this.slotUses);
  }

  /** Whether a callee may reach a slot. */
  get anyEscapes(): boolean {
    return [...this.slotUses.values()].some((uses) => (uses & LENT) !== 0 || isCaptured(uses));
  }

  /** Distances hold within one evaluation of the two addresses, not between iterations of a loop. One is a write. */
  overlap(first: MemoryAccess, second: MemoryAccess): boolean {
    if (!first.isBeside(second)) return this.shareMemory(first, second);
    return first.offset < second.offset + second.size && second.offset < first.offset + first.size;
  }

  /** Whether the two can overlap, whatever their offsets. One is a write. */
  shareMemory(first: MemoryAccess, second: MemoryAccess): boolean {
    if (first.aliasClass !== second.aliasClass && first.aliasClass !== 0 && second.aliasClass !== 0) return false;
    if (first.root === second.root) return true;
    if (first.root.op === Op.Param && second.root.op === Op.Param) {
      const objects = this.origins.get(first.root);
      return this.origins.get(second.root)?.some((object) => objects?.includes(object) ?? true) ?? true;
    }
    return this.mayPointInto(first.root, second.root) && this.mayPointInto(second.root, first.root);
  }

  callWrites(call: Inst, access: MemoryAccess): boolean {
    return !isReadOnly(access.root) && this.callTouches(call, access, true);
  }

  callReads(call: Inst, access: MemoryAccess): boolean {
    return this.callTouches(call, access, false);
  }

  private callTouches(call: Inst, { root, aliasClass }: MemoryAccess, writing: boolean): boolean {
    const { reads, writes } = effectsOfCall(call, this.effects);
    if (((writing ? writes : reads) & classBits(aliasClass)) === 0) return false;
    const uses = root.op === Op.Slot ? (this.slotUses.get(root) ?? 0) : CAPTURED;
    if (isCaptured(uses)) return true;
    if ((uses & LENT) === 0 || call.op !== Op.Call) return false;
    const isWritten = (param: Inst): boolean => ((this.parameterUses.get(param) ?? WRITTEN) & WRITTEN) !== 0;
    return call.args.some((arg, at) => rootOf(arg) === root && (!writing || isWritten(call.callee.params[at])));
  }

  private mayPointInto(pointer: Inst, object: Inst): boolean {
    if (!isObject(object) || pointer.op === Op.PtrAdd) return true;
    if (isObject(pointer) || isReadOnly(object)) return false;
    // A parameter is older than the frame.
    return object.op !== Op.Slot || (pointer.op !== Op.Param && isCaptured(this.slotUses.get(object) ?? 0));
  }
}
