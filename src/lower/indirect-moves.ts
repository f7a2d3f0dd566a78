/**
 * The places behind pointers that a function has moved a value out of, and not yet assigned. Which place an index or a
 * pointer leads to is known only at run time, so each such move notes its address, and an assignment looks for it.
 */
import type { Expr } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { Ty } from "../mir/types.ts";
import { type MemoryRef, pointerTo } from "./places.ts";
import type { TypeShape, TypeShapes } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

const POINTER_BYTES = 8;
/** More addresses than this are searched by a loop. */
const MAX_UNROLLED = 4;

/** The moves of one type. Each has a word of `slot`, which is null unless its place is empty. */
interface MovedAddresses {
  readonly moves: Map<Expr, number>;
  slot: Inst | null;
}

export class IndirectMoves {
  private readonly builder: SsaBuilder;
  private readonly shapes: TypeShapes;
  private readonly tables = new Map<TypeShape, MovedAddresses>();
  private readonly containers = new Map<TypeShape, boolean>();

  constructor(builder: SsaBuilder, shapes: TypeShapes, moves: ReadonlyMap<Expr, TypeShape>) {
    this.builder = builder;
    this.shapes = shapes;
    for (const [expr, shape] of moves) {
      const table = this.tables.get(shape) ?? { moves: new Map(), slot: null };
      table.moves.set(expr, table.moves.size);
      this.tables.set(shape, table);
    }
  }

  /** Whether a whole value of this shape can be missing. */
  has(shape: TypeShape): boolean {
    return this.tables.has(shape);
  }

  /** Whether a part of one can. */
  liesInside(shape: TypeShape): boolean {
    if (this.tables.size === 0) return false;
    let answer = this.containers.get(shape);
    if (answer === undefined) {
      const parts =
        shape.type.kind === "array" ? [this.shapes.elementOf(shape)] : shape.members.map((member) => member.shape);
      answer = parts.some((part) => this.has(part) || this.liesInside(part));
      this.containers.set(shape, answer);
    }
    return answer;
  }

  add(move: Expr, address: MemoryRef, shape: TypeShape): void {
    const { builder } = this;
    const table = this.tables.get(shape) as MovedAddresses;
    const offset = (table.moves.get(move) as number) * POINTER_BYTES;
    builder.emit(Op.Store, Ty.Void, [this.slotOf(table), pointerTo(builder, address)], offset);
  }

  /** Forgets any move out of `address`, and gives whether there was one. */
  remove(address: MemoryRef, shape: TypeShape): Inst {
    const { builder } = this;
    const table = this.tables.get(shape) as MovedAddresses;
    const pointer = pointerTo(builder, address);
    const found = builder.variables.declare(builder.bool(false));
    const search = (index: Inst): void => {
      const word = builder.advance(this.slotOf(table), index, POINTER_BYTES);
      builder.when(builder.binary(Op.Eq, builder.emit(Op.Load, Ty.Ptr, [word]), pointer), () => {
        builder.emit(Op.Store, Ty.Void, [word, builder.int(Ty.Ptr, 0)]);
        builder.variables.write(found, builder.bool(true));
      });
    };
    if (table.moves.size > MAX_UNROLLED) builder.repeat(table.moves.size, search, [found]);
    else for (const index of table.moves.values()) search(builder.size(index));
    return builder.variables.read(found);
  }

  private slotOf(table: MovedAddresses): Inst {
    table.slot ??= this.builder.zeroedSlot(table.moves.size * POINTER_BYTES, POINTER_BYTES);
    return table.slot;
  }
}
