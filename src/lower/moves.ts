/**
 * Finds the places that a function moves values out of, as a tree of paths under each variable or temporary. Only
 * those need a run-time flag: any other value is dropped without a test.
 */
import type { Block, Expr, Local } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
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

  constructor(root: MovePath | null, temporary = false) {
    this.root = root ?? this;
    this.tracked = temporary;
    this.startsLive = !temporary;
  }

  child(key: number): MovePath {
    const child = this.children.get(key) ?? new MovePath(this.root);
    this.children.set(key, child);
    return child;
  }

  /** Itself and all below it. */
  subtree(): MovePath[] {
    return [this, ...[...this.children.values()].flatMap((child) => child.subtree())];
  }
}

/** The path of a place. Past a variable index it is not `exact`, and stands for the whole array. */
export interface Located {
  readonly path: MovePath;
  readonly exact: boolean;
}

export class Moves {
  private readonly origins = new Map<Local | Expr, Located>();

  /** `drops` tells the expressions whose values need dropping. */
  constructor(body: Block, drops: (expr: Expr) => boolean) {
    const visit = (expr: Expr, inPlace: boolean): void => {
      if (!inPlace && isAccess(expr) && drops(expr)) this.locate(expr).path.root.tracked = true;
      forEachOperand(expr, visit);
    };
    forEachStatement(body, (stmt) => {
      forEachExpression(stmt, visit);
      if (stmt.kind === "assign" && drops(stmt.target)) this.locate(stmt.target);
      if (stmt.kind !== "match" || !drops(stmt.subject)) return;
      // The subject still owns a payload that an arm binds, so moving the binding moves it out of the subject.
      for (const { binding, low } of stmt.arms) {
        if (binding !== null) this.origins.set(binding, step(this.locate(stmt.subject), Number(low)));
      }
    });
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
      case "index":
        return step(this.locate(expr.base), expr.index.kind === "int" ? Number(expr.index.value) : null);
      default:
        return this.origin(expr, true);
    }
  }

  private origin(key: Local | Expr, temporary: boolean): Located {
    const located = this.origins.get(key) ?? { path: new MovePath(null, temporary), exact: true };
    this.origins.set(key, located);
    return located;
  }
}

function step(base: Located, key: number | null): Located {
  return base.exact && key !== null ? { path: base.path.child(key), exact: true } : { path: base.path, exact: false };
}
