/**
 * The stack slots of one function. A temporary's slot is used again once its statement has ended, but only for the
 * same type, so that accesses of different alias classes never meet in it. The frame limit does not count temporaries,
 * so what would not fit on a stack is mapped for the length of the call instead.
 */
import { MAX_FRAME_BYTES } from "../check/limits.ts";
import type { Local } from "../check/program.ts";
import { typeName } from "../check/types.ts";
import type { Inst, StackSlot } from "../mir/ir.ts";
import { addressAt, type MemoryRef } from "./places.ts";
import type { TypeShape } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

/** Past this much, only what is smaller than a page still goes on the stack. */
const MAX_STACK_BYTES = 4 * MAX_FRAME_BYTES;
const PAGE_BYTES = 4096;

export class StackSlots {
  private readonly builder: SsaBuilder;
  private stackBytes = 0;
  private readonly inUse: { readonly shape: TypeShape; readonly slot: Inst }[] = [];
  private readonly free = new Map<TypeShape, Inst[]>();

  constructor(builder: SsaBuilder) {
    this.builder = builder;
  }

  variable(local: Local, shape: TypeShape): MemoryRef {
    return addressAt(this.slot(shape, { name: local.name, type: typeName(shape.declared) }));
  }

  /** An unnamed slot for `count` values, which nothing else ever uses. */
  lasting(shape: TypeShape, count = 1): MemoryRef {
    return addressAt(this.slot(shape, null, count));
  }

  temporary(shape: TypeShape): MemoryRef {
    const slot = this.free.get(shape)?.pop() ?? this.slot(shape, null);
    this.inUse.push({ shape, slot });
    return addressAt(slot);
  }

  /** What `release` needs to free the temporaries that are made from now on. */
  get mark(): number {
    return this.inUse.length;
  }

  /** The temporaries that are in use, from `mark` on. */
  since(mark: number): Inst[] {
    return this.inUse.slice(mark).map(({ slot }) => slot);
  }

  release(mark: number): void {
    if (this.inUse.length === mark) return;
    for (const { shape, slot } of this.inUse.splice(mark)) {
      const slots = this.free.get(shape) ?? [];
      slots.push(slot);
      this.free.set(shape, slots);
    }
  }

  private slot(shape: TypeShape, variable: StackSlot["variable"], count = 1): Inst {
    const size = Math.max(shape.size * count, 1);
    const isFull = size >= PAGE_BYTES && this.stackBytes + size > MAX_STACK_BYTES;
    if (size > MAX_FRAME_BYTES || isFull) return this.builder.mapping(size);
    this.stackBytes += size;
    return this.builder.func.addSlot({ size, align: shape.align, variable });
  }
}
