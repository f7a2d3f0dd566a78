/**
 * Finds the places that a function moves values out of, as a tree of paths under each variable or temporary. Only
 * those need a run-time flag: any other value is dropped without a test.
 */
import type { Block, Expr, ExprOf, Local } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { lengthOf, type Shape } from "./shapes.ts";
import { forEachExpression, forEachOperand, forEachStatement, isAccess } from "./walk.ts";

export class MovePath {
  readonly root: MovePath;
  /** By the number of a field, an element or a case. A reference and a `Maybe` have the one child 0. */
  readonly children = new Map<number, MovePath>();
  /** On a root: whether its tree has flags, and whether they are set when the function starts. */
  tracked: boolean;
  readonly startsLive: boolean;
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
    this.startsLive = !temporary;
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
export interface Located {
  readonly path: MovePath;
  readonly exact: boolean;
  /** The indexes into spread arrays on the way, outermost first. */
  readonly indexes: readonly ExprOf<"index">[];
}

export class Moves {
  private readonly origins = new Map<Local | Expr, Located>();
  /** The roots of variables, as against those of parameters and temporaries. */
  private readonly declared = new Set<MovePath>();
  /** The subject of each arm's binding. */
  private readonly subjects = new Map<Local, Expr>();
  /** The places that the latest search saw moved or assigned. */
  private readonly changed: Expr[] = [];
  private readonly shapeOf: (typed: Expr | Local) => Shape;

  constructor(body: Block, shapeOf: (typed: Expr | Local) => Shape) {
    this.shapeOf = shapeOf;
    // Spreading an array discards the paths below it, so the search starts again.
    do this.search(body);
    while (this.spreadArrays());
  }

  ofLocal(local: Local): MovePath {
    return this.origin(local, false).path;
  }

  locate(expr: Expr): Located {
    switch (expr.kind) {
      case "local":
        return this.origin(expr.local, false);
      case "field":
        return step(this.locate(expr.base), expr.index);
      case "payload":
        return step(this.locate(expr.base), 0);
      case "deref":
        return step(this.locate(expr.operand), 0);
      case "index": {
        const base = this.locate(expr.base);
        if (base.exact && base.path.spread > 0) return { ...step(base, 0), indexes: [...base.indexes, expr] };
        return step(base, expr.index.kind === "int" ? Number(expr.index.value) : null);
      }
      default:
        return this.origin(expr, true);
    }
  }

  private search(body: Block): void {
    const drops = (expr: Expr): boolean => this.shapeOf(expr).drops;
    const visit = (expr: Expr, inPlace: boolean): void => {
      if (!inPlace && isAccess(expr) && drops(expr)) {
        this.locate(expr).path.root.tracked = true;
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
      if (stmt.kind !== "match" || !drops(stmt.subject)) return;
      // The subject still owns a payload that an arm binds, so moving the binding moves it out of the subject.
      for (const { binding, low } of stmt.arms) {
        if (binding === null) continue;
        this.origins.set(binding, step(this.locate(stmt.subject), Number(low)));
        this.subjects.set(binding, stmt.subject);
      }
    });
  }

  /** Spreads the arrays of tracked variables that change at a variable index, and says whether there were any. */
  private spreadArrays(): boolean {
    const lengths = new Map<MovePath, number>();
    for (const place of this.changed.splice(0)) {
      const { path, exact } = this.locate(place);
      const length = !exact && path.root.tracked && this.declared.has(path.root) ? this.inexactLength(place) : 0;
      if (length > 0) lengths.set(path, length);
    }
    for (const [path, length] of lengths) {
      path.spread = length;
      path.children.clear();
    }
    return lengths.size > 0;
  }

  /** The length of the array at which `place` stops being exact, or 0 if a pointer leads to `place`. */
  private inexactLength(place: Expr): number {
    let length = 0;
    for (let at: Expr | undefined = place; at !== undefined; ) {
      if (at.kind === "local") at = this.subjects.get(at.local);
      else if (at.kind === "field" || at.kind === "payload") at = at.base;
      else if (at.kind === "index" && this.shapeOf(at.base).type.kind === "array") {
        if (!this.locate(at).exact) length = lengthOf(this.shapeOf(at.base));
        at = at.base;
      } else return 0;
    }
    return length;
  }

  private origin(key: Local | Expr, temporary: boolean): Located {
    const located = this.origins.get(key) ?? { path: new MovePath(null, temporary), exact: true, indexes: [] };
    this.origins.set(key, located);
    return located;
  }
}

function step(base: Located, key: number | null): Located {
  return base.exact && key !== null ? { ...base, path: base.path.child(key) } : { ...base, exact: false };
}
