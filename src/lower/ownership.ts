/** Drop elaboration: keeps the drop flags of one function in step with its declarations, moves and assignments. */
import type { Block, Expr, ExprOf, Local } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import type { BodyLowering } from "./body.ts";
import { Drops } from "./drops.ts";
import { IndirectMoves } from "./indirect-moves.ts";
import { MovePath, type MovePathLookup, Moves, type PayloadBinding } from "./moves.ts";
import { caseAddress, copy, elementAddress, type MemoryRef, memberAddress, type PlaceRef } from "./places.ts";
import { lengthOf, type TypeShape } from "./shapes.ts";
import { containerOf } from "./walk.ts";

export class Ownership {
  private readonly body: BodyLowering;
  private readonly drops: Drops;
  private readonly moves: Moves;
  private readonly indirectMoves: IndirectMoves;
  private readonly indexes = new Map<Expr, Inst>();
  /** Where the subjects that lie behind a pointer are. */
  private readonly subjects = new Map<Expr, MemoryRef>();
  /** A copy of the value that is being returned, in a function whose defers can abandon it. */
  private readonly returned: { readonly address: MemoryRef; readonly path: MovePath } | null;

  constructor(body: BodyLowering, block: Block) {
    this.body = body;
    this.drops = new Drops(body.module, body.builder);
    this.moves = new Moves(block, ({ type }) => body.shapeOf(type));
    this.indirectMoves = new IndirectMoves(body.builder, body.module.shapes, this.moves.indirect);
    const isAtRisk = body.result.drops && this.moves.deferMayLeave;
    this.returned = isAtRisk ? { address: body.slots.lasting(body.result), path: new MovePath(null, true) } : null;
  }

  /** Drops an initialized local when its block is left. */
  adoptLocal(local: Local, address: MemoryRef, shape: TypeShape): void {
    const path = this.moves.ofLocal(local);
    if (path.tracked) this.drops.setLive(path, true);
    this.body.cleanup.add(false, () => this.drops.drop(address, shape, path.tracked ? path : null));
  }

  /** Drops the value of `expr` when its statement ends, which it may do without having evaluated `expr`. */
  adoptTemporary(expr: Expr, address: MemoryRef, shape: TypeShape): void {
    this.adopt(this.moves.ofTemporary(expr), address, shape);
  }

  /** Drops a value if its statement is left before the code that the result emits. */
  hold(address: MemoryRef, shape: TypeShape): () => void {
    const path = new MovePath(null, true);
    this.adopt(path, address, shape);
    return () => this.drops.setLive(path, false);
  }

  private adopt(path: MovePath, address: MemoryRef, shape: TypeShape): void {
    this.drops.setLive(path, true);
    this.body.cleanup.add(false, () => {
      this.drops.drop(address, shape, path);
      this.drops.setLive(path, false);
    });
  }

  noteResult(place: PlaceRef): void {
    if (this.returned === null) return;
    copy(this.body.builder, this.returned.address, place, this.body.result);
    this.drops.setLive(this.returned.path, true);
  }

  /** Drops the value that is being returned, if any, should the statement be left before the code that the result emits. */
  holdResult(): () => void {
    const { body, drops, returned } = this;
    const unfinished = new MovePath(null, true);
    drops.setLive(unfinished, true);
    body.cleanup.add(false, () =>
      body.builder.when(drops.isLive(unfinished), () => {
        if (returned === null) return;
        drops.drop(returned.address, body.result, returned.path);
        drops.setLive(returned.path, false);
      }),
    );
    return () => drops.setLive(unfinished, false);
  }

  /** The value of `expr` leaves `place`. */
  moveOut(expr: Expr, place: PlaceRef): void {
    const located = this.moves.locate(expr);
    if (located === null) this.indirectMoves.add(expr, this.ownerAddress(expr, place), this.body.shapeOf(expr.type));
    else if (located.exact) this.dropsAt(located).setLive(located.path, false);
  }

  noteSubject(subject: Expr, place: PlaceRef): void {
    if (this.moves.locate(subject) === null) this.subjects.set(subject, this.ownerAddress(subject, place));
  }

  /** Where the owner of what lies behind a pointer has it. That is `place`, unless that is in a binding's copy. */
  private ownerAddress(expr: Expr, place: PlaceRef): MemoryRef {
    return containerOf(expr).kind === "local" ? this.addressInSubject(expr) : (place as MemoryRef);
  }

  private addressInSubject(expr: Expr): MemoryRef {
    const { body } = this;
    if (expr.kind === "local") {
      const { subject, index } = this.moves.bindings.get(expr.local) as PayloadBinding;
      return caseAddress(this.subjects.get(subject) as MemoryRef, body.shapeOf(subject.type).members[index]);
    }
    const part = expr as ExprOf<"field" | "payload" | "index">;
    const base = this.addressInSubject(part.base);
    if (part.kind === "index") {
      return elementAddress(body.builder, base, this.indexes.get(part) as Inst, body.shapeOf(part.type).size);
    }
    return memberAddress(base, body.shapeOf(part.base.type).members[part.kind === "field" ? part.index : 0]);
  }

  /** Notes the value of an index into an array that holds values to drop. */
  noteIndex(expr: Expr, value: Inst): void {
    this.indexes.set(expr, value);
  }

  private dropsAt({ indexes }: MovePathLookup): Drops {
    return indexes.reduce(
      (drops, expr) => drops.element(this.indexes.get(expr) as Inst, lengthOf(this.body.shapeOf(expr.base.type))),
      this.drops,
    );
  }

  /** Drops what `target` holds, just before it gets a new value. */
  replace(target: Expr, address: MemoryRef, shape: TypeShape): void {
    const { module, builder } = this.body;
    const located = this.moves.locate(target);
    if (located === null) new Drops(module, builder, builder.size(0), this.indirectMoves).drop(address, shape, null);
    else if (!located.path.root.tracked || !located.exact) this.drops.drop(address, shape, null);
    else {
      const drops = this.dropsAt(located);
      drops.drop(address, shape, located.path);
      drops.setLive(located.path, true);
    }
  }
}
