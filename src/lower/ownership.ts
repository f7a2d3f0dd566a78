/** Keeps the drop flags of one function in step with its declarations, moves and assignments. */
import type { Block, Expr, Local } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import type { BodyLowering } from "./body.ts";
import { Drops } from "./drops.ts";
import { type Located, MovePath, Moves } from "./moves.ts";
import type { Address } from "./places.ts";
import { lengthOf, type Shape } from "./shapes.ts";

export class Ownership {
  private readonly body: BodyLowering;
  private readonly drops: Drops;
  private readonly moves: Moves;
  private readonly indexes = new Map<Expr, Inst>();

  constructor(body: BodyLowering, block: Block) {
    this.body = body;
    this.drops = new Drops(body.unit, body.builder);
    this.moves = new Moves(block, ({ type }) => body.shapeOf(type));
  }

  /** Drops an initialized local when its block is left. */
  adoptLocal(local: Local, address: Address, shape: Shape): void {
    const path = this.moves.ofLocal(local);
    if (path.tracked) this.drops.setLive(path, true);
    this.body.cleanup.add(false, () => this.drops.drop(address, shape, path.tracked ? path : null));
  }

  /** Drops the value of `expr` when its statement ends, which it may do without having evaluated `expr`. */
  adoptTemporary(expr: Expr, address: Address, shape: Shape): void {
    this.adopt(this.moves.locate(expr).path, address, shape);
  }

  /** Drops a value if its statement is left before the code that the result emits. */
  hold(address: Address, shape: Shape): () => void {
    const path = new MovePath(null, true);
    this.adopt(path, address, shape);
    return () => this.drops.setLive(path, false);
  }

  private adopt(path: MovePath, address: Address, shape: Shape): void {
    this.drops.setLive(path, true);
    this.body.cleanup.add(false, () => {
      this.drops.drop(address, shape, path);
      this.drops.setLive(path, false);
    });
  }

  moveOut(place: Expr): void {
    const located = this.moves.locate(place);
    this.dropsAt(located).setLive(located.path, false);
  }

  /** Notes the value of an index into an array that holds values to drop. */
  noteIndex(expr: Expr, value: Inst): void {
    this.indexes.set(expr, value);
  }

  private dropsAt({ indexes }: Located): Drops {
    return indexes.reduce(
      (drops, expr) => drops.element(this.indexes.get(expr) as Inst, lengthOf(this.body.shapeOf(expr.base.type))),
      this.drops,
    );
  }

  /** Drops what `target` holds, just before it gets a new value. */
  replace(target: Expr, address: Address, shape: Shape): void {
    const { builder } = this.body;
    const located = this.moves.locate(target);
    const { path, exact } = located;
    const drops = this.dropsAt(located);
    if (!path.root.tracked) drops.drop(address, shape, null);
    else if (exact) {
      drops.drop(address, shape, path);
      drops.setLive(path, true);
    } else {
      // The element is unknown, so it is dropped only if none has been moved.
      const flags = path.subtree().map((each) => drops.isLive(each));
      const intact = flags.reduce((all, flag) => builder.binary(Op.And, all, flag));
      builder.when(intact, () => drops.drop(address, shape, null));
    }
  }
}
