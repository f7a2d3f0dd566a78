/**
 * Move paths, for drop elaboration: the places that a function moves values out of, as a tree under each variable or
 * temporary. Only those need a drop flag: any other value is dropped without a test. A place behind a pointer has no
 * path: see `IndirectMoves`.
 */
import type { Block, Expr, ExprOf, Local } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { lengthOf, type TypeShape } from "./shapes.ts";
import { forEachExpression, forEachOperand, forEachStatement, isPlaceExpr, mayLeave } from "./walk.ts";

export class MovePath {
  readonly root: MovePath;
  /** By the number of a field, an element or a case. A `Maybe` has the one child 0. */
  readonly children = new Map<number, MovePath>();
  /** On a root: whether its tree has flags, and whether it is a temporary, which may never get its value. */
  tracked: boolean;
  readonly isTemporary: boolean;
  /** The slot that says whether the place, without its children, holds a value. Made on first use. */
  flag: Inst | null = null;
  /** The length of an array that is *spread*: its child 0 stands for every element, with a flag for each. Else 0. */
  spread = 0;
  /** How many places it stands for. */
  readonly count: number;

  constructor(parent: MovePath | null, temporary = false) {
    this.root = parent?.root ?? this;
    this.count = parent === null ? 1 : parent.count * Math.max(parent.spread, 1);
    this.tracked = temporary;
    this.isTemporary = temporary;
  }

  child(key: number): MovePath {
    const child = this.children.get(key) ?? new MovePath(this);
    this.children.set(key, child);
    return child;
  }

  /** Itself and all below it. */
  subtree(): MovePath[] {
    return [this, ...[...this.children.values()].flatMap((child) => child.subtree())];
  }
}

/** The path of a place. Past a variable index that is not spread it is not `exact`, and stands for the whole sequence. */
export interface MovePathLookup {
  readonly path: MovePath;
  readonly exact: boolean;
  /** The indexes into spread arrays on the way, outermost first. */
  readonly indexes: readonly ExprOf<"index">[];
}

/** The payload that an arm binds. */
export interface PayloadBinding {
  readonly subject: Expr;
  /** The number of its case. */
  readonly index: number;
}

export class Moves {
  /** The moves from behind a pointer. */
  readonly indirect = new Map<Expr, TypeShape>();
  readonly bindings = new Map<Local, PayloadBinding>();
  /** Whether a deferred expression can leave the function. */
  deferMayLeave = false;
  private readonly origins = new Map<Local | Expr, MovePathLookup>();
  /** The roots of variables, as against those of parameters and temporaries. */
  private readonly declared = new Set<MovePath>();
  /** The places that the latest search saw moved or assigned. */
  private readonly changed: Expr[] = [];
  private readonly shapeOf: (typed: Expr | Local) => TypeShape;

  constructor(body: Block, shapeOf: (typed: Expr | Local) => TypeShape) {
    this.shapeOf = shapeOf;
    // Spreading an array discards the paths below it, so the search starts again.
    do this.search(body);
    while (this.spreadArrays());
  }

  ofLocal(local: Local): MovePath {
    return this.origin(local, false).path;
  }

  /** Null if it lies behind a pointer. */
  locate(expr: Expr): MovePathLookup | null {
    switch (expr.kind) {
      case "local": {
        // The subject still owns a payload that an arm binds, so moving the binding moves it out of the subject.
        const binding = this.bindings.get(expr.local);
        return binding === undefined
          ? this.origin(expr.local, false)
          : step(this.locate(binding.subject), binding.index);
      }
      case "field":
        return step(this.locate(expr.base), expr.index);
      case "payload":
        return step(this.locate(expr.base), 0);
      case "deref":
        return null;
      case "index": {
        const base = this.shapeOf(expr.base).type.kind === "array" ? this.locate(expr.base) : null;
        if (!base?.exact || base.path.spread === 0) {
          return step(base, expr.index.kind === "int" ? Number(expr.index.value) : null);
        }
        return { path: base.path.child(0), exact: true, indexes: [...base.indexes, expr] };
      }
      default:
        return this.origin(expr, true);
    }
  }

  ofTemporary(expr: Expr): MovePath {
    return this.origin(expr, true).path;
  }

  private search(body: Block): void {
    const drops = (expr: Expr): boolean => this.shapeOf(expr).drops;
    const visit = (expr: Expr, inPlace: boolean): void => {
      if (!inPlace && isPlaceExpr(expr) && drops(expr)) {
        const located = this.locate(expr);
        if (located === null) this.indirect.set(expr, this.shapeOf(expr));
        else located.path.root.tracked = true;
        this.changed.push(expr);
      }
      forEachOperand(expr, visit);
    };
    forEachStatement(body, (stmt) => {
      forEachExpression(stmt, visit);
      if (stmt.kind === "let" && this.shapeOf(stmt.local).drops) this.declared.add(this.ofLocal(stmt.local));
      if (stmt.kind === "assign" && drops(stmt.target)) {
        this.locate(stmt.target);
        this.changed.push(stmt.target);
      }
      if (stmt.kind === "defer") this.deferMayLeave ||= mayLeave(stmt.value);
      if (stmt.kind !== "match" || !drops(stmt.subject)) return;
      for (const { binding, low } of stmt.arms) {
        if (binding !== null) this.bindings.set(binding, { subject: stmt.subject, index: Number(low) });
      }
    });
  }

  /** Spreads the arrays of tracked variables and temporaries that change at a variable index, and says whether there were any. */
  private spreadArrays(): boolean {
    const lengths = new Map<MovePath, number>();
    for (const place of this.changed.splice(0)) {
      const located = this.locate(place);
      if (located === null || located.exact) continue;
      const { path } = located;
      const isDropped = path.root.isTemporary || this.declared.has(path.root);
      const length = path.root.tracked && isDropped ? this.inexactLength(place) : 0;
      if (length > 0) lengths.set(path, length);
    }
    for (const [path, length] of lengths) {
      path.spread = length;
      path.children.clear();
    }
    return lengths.size > 0;
  }

  /** The length of the array at which `place` stops being exact. */
  private inexactLength(place: Expr): number {
    let length = 0;
    for (let at: Expr | undefined = place; at !== undefined; ) {
      if (at.kind === "index" && this.locate(at)?.exact === false) length = lengthOf(this.shapeOf(at.base));
      at = at.kind === "local" ? this.bindings.get(at.local)?.subject : "base" in at ? at.base : undefined;
    }
    return length;
  }

  private origin(key: Local | Expr, temporary: boolean): MovePathLookup {
    const located = this.origins.get(key) ?? { path: new MovePath(null, temporary), exact: true, indexes: [] };
    this.origins.set(key, located);
    return located;
  }
}

function step(base: MovePathLookup | null, key: number | null): MovePathLookup | null {
  if (base === null) return null;
  return base.exact && key !== null ? { ...base, path: base.path.child(key) } : { ...base, exact: false };
}
