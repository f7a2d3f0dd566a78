/** Keeps the drop flags of one function in step with its declarations, moves and assignments. */
import type { Block, Expr, Local } from "../check/program.ts";
import { Op } from "../mir/opcodes.ts";
import type { BodyLowering } from "./body.ts";
import { Drops } from "./drops.ts";
import { MovePath, Moves } from "./moves.ts";
import type { Address } from "./places.ts";
import type { Shape } from "./shapes.ts";

export class Ownership {
  private readonly body: BodyLowering;
  private readonly drops: Drops;
  private readonly moves: Moves;

  constructor(body: BodyLowering, block: Block) {
    this.body = body;
    this.drops = new Drops(body.unit, body.builder);
    this.moves = new Moves(block, (expr) => body.shapeOf(expr.type).drops);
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
    this.drops.setLive(this.moves.locate(place).path, false);
  }

  /** Drops what `target` holds, just before it gets a new value. */
  replace(target: Expr, address: Address, shape: Shape): void {
    const { builder } = this.body;
    const { path, exact } = this.moves.locate(target);
    if (!path.root.tracked) this.drops.drop(address, shape, null);
    else if (exact) {
      this.drops.drop(address, shape, path);
      this.drops.setLive(path, true);
    } else {
      // The element is unknown, so it is dropped only if none has been moved.
      const flags = path.subtree().map((each) => this.drops.isLive(each));
      const intact = flags.reduce((all, flag) => builder.binary(Op.And, all, flag));
      builder.when(intact, () => this.drops.drop(address, shape, null));
    }
  }
}
