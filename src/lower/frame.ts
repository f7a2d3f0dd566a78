/**
 * The stack slots of one function. A temporary's slot is used again once its statement has ended, but only for the
 * same type, so that accesses of different alias classes never meet in it.
 */
import type { Local } from "../check/program.ts";
import { typeName } from "../check/types.ts";
import type { Func, Inst, StackSlot } from "../mir/ir.ts";
import { type Address, addressAt } from "./places.ts";
import type { Shape } from "./shapes.ts";

export class Frame {
  private readonly func: Func;
  private readonly inUse: { readonly shape: Shape; readonly slot: Inst }[] = [];
  private readonly free = new Map<Shape, Inst[]>();

  constructor(func: Func) {
    this.func = func;
  }

  variable(local: Local, shape: Shape): Address {
    return addressAt(this.slot(shape, { name: local.name, type: typeName(shape.declared) }));
  }

  /** An unnamed slot that nothing else ever uses. */
  lasting(shape: Shape): Address {
    return addressAt(this.slot(shape, null));
  }

  temporary(shape: Shape): Address {
    const slot = this.free.get(shape)?.pop() ?? this.slot(shape, null);
    this.inUse.push({ shape, slot });
    return addressAt(slot);
  }

  /** What `release` needs to free the temporaries that are made from now on. */
  get mark(): number {
    return this.inUse.length;
  }

  release(mark: number): void {
    if (this.inUse.length === mark) return;
    for (const { shape, slot } of this.inUse.splice(mark)) {
      const slots = this.free.get(shape) ?? [];
      slots.push(slot);
      this.free.set(shape, slots);
    }
  }

  private slot({ size, align }: Shape, variable: StackSlot["variable"]): Inst {
    return this.func.addSlot({ size: Math.max(size, 1), align, variable });
  }
}
