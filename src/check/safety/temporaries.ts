/** Values that have no variable: operands that wait for later ones, and temporaries that are looked into or viewed. */

import type { Place, Root } from "../dataflow/places.ts";
import type { PointsTo } from "../dataflow/points-to.ts";
import { isInvariant } from "../invariant.ts";
import type { Expr } from "../program.ts";
import { drop } from "./drops.ts";
import { endRoot, put } from "./memory.ts";
import { forgetMoves, requireRefilled } from "./moves.ts";
import type { DanglingCause } from "./storage.ts";
import type { SafetyWalk } from "./walk.ts";

export interface Temporary {
  readonly root: Root;
  readonly expr: Expr;
  /** Whether its statement drops what is left in it. */
  readonly isOwner: boolean;
}

const KEEP = "store the value in a variable that lives as long as the view";

export function withTemporaries(walk: SafetyWalk, run: () => void): void {
  const enclosing = walk.temporaries;
  const temporaries: Temporary[] = [];
  const outer = walk.open();
  walk.temporaries = temporaries;
  run();
  walk.temporaries = enclosing;
  walk.close(outer, () => {
    for (let at = temporaries.length - 1; at >= 0; at--) {
      const { root, expr, isOwner } = temporaries[at];
      requireRefilled(walk, root);
      if (isOwner && walk.drops(expr.type)) drop(walk, root.place, walk.instance.concrete(expr.type), expr);
    }
    for (const { root, expr } of temporaries) {
      endRoot(walk, root, () => causeOf(expr, "a temporary value that has ended", "it ends with its statement"));
      put(walk, root.place, null, true);
      forgetMoves(walk, root);
    }
  });
  for (const { root } of temporaries) walk.holders.forget(root);
}

function causeOf({ range }: Expr, what: string, event: string): DanglingCause {
  return { what, range, event, help: KEEP };
}

/** A place for `value` until its statement ends. `role` tells apart those of one expression. */
export function temporary(walk: SafetyWalk, expr: Expr, role: string, value: PointsTo, isOwner: boolean): Place {
  const root = walk.storage.hidden(
    expr,
    role,
    role === "pointer" || role === "target" ? null : walk.instance.concrete(expr.type),
  );
  walk.temporaries.push({ root, expr, isOwner });
  put(walk, root.place, value, true);
  return root.place;
}

/** Takes the value out of a temporary, as whatever happened since has left it. */
export function release(walk: SafetyWalk, place: Place): PointsTo {
  const value = walk.load(place);
  put(walk, place, null, true);
  return value;
}

/**
 * The copy that a view of a temporary points to. One in an argument ends with its statement, and any other lasts until
 * the same expression is evaluated again. Each element of a repeat has its own.
 */
export function viewedCopy(walk: SafetyWalk, expr: Expr, value: PointsTo): Place {
  const root = walk.storage.hidden(expr, "viewed", walk.instance.concrete(expr.type));
  const isLater = walk.repeat?.isLater === true;
  if (isLater) put(walk, root.place, value, false);
  else if (walk.argumentDepth > 0) {
    (walk.repeat ?? walk).temporaries.push({ root, expr, isOwner: false });
    put(walk, root.place, value, true);
  } else {
    put(walk, root.place, value, true);
    const event = "the next iteration of the loop builds its value in the same memory";
    if (!isInvariant(expr))
      endRoot(walk, root, () => causeOf(expr, "a temporary value of an earlier iteration", event));
  }
  return root.place;
}
