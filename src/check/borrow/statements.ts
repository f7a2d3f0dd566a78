/** What statements do to proofs, moves and loans. */
import { isMutable } from "../body/places.ts";
import { intersection } from "../dataflow/id-map.ts";
import { join, type PointsTo, part } from "../dataflow/points-to.ts";
import { type FlowState, withPointsTo } from "../dataflow/state.ts";
import type { Scrutinee, SimpleStmt } from "../dataflow/walk.ts";
import type { Expr, Local, StmtOf } from "../program.ts";
import { INVALID } from "../types.ts";
import { branch, evaluate, locate, read, step } from "./expressions.ts";
import { checkAccess, store, withinLifetime } from "./loans.ts";
import { forgetMoves, forgetMovesFrom, refill, requireRefilled, requireUnmoved } from "./moves.ts";
import { endProofs } from "./proofs.ts";
import type { BorrowWalk, ResolvedPlace } from "./walk.ts";

export function perform(walk: BorrowWalk, stmt: SimpleStmt): void {
  switch (stmt.kind) {
    case "let":
      declare(walk, stmt.local, evaluate(walk, stmt.value), stmt.value);
      break;
    case "assign":
      performAssignment(walk, stmt);
      break;
    case "return":
      if (stmt.value !== null) {
        const value = withinLifetime(walk, evaluate(walk, stmt.value), null, stmt.value.range);
        if (walk.state.unreachable === 0) walk.result = join(walk.result, value);
      }
      break;
    default:
      evaluate(walk, stmt.value, true);
      // It may be a misspelt jump.
      if (stmt.value.kind === "array" && stmt.value.type === INVALID && stmt.value.elements.length === 0) {
        walk.state = { ...walk.state, tainted: true };
      }
  }
}

/** A deferred expression has the proofs of the place where it is `written`. What it ends stays ended. */
export function runDeferred(walk: BorrowWalk, deferred: Expr, written: FlowState): void {
  const { state } = walk;
  walk.state = { ...state, proofs: written.proofs, tainted: written.tainted };
  evaluate(walk, deferred, true);
  const proofs = walk.state.proofs === written.proofs ? state.proofs : intersection(state.proofs, walk.state.proofs);
  walk.state = { ...walk.state, proofs, tainted: state.tainted };
}

export function endVariable(walk: BorrowWalk, local: Local): void {
  const root = walk.table.variables[local.index];
  if (root === undefined) return;
  walk.state = withPointsTo(walk.state, root, null);
  if (root.variable?.role !== "parameter") requireRefilled(walk, root);
  forgetMoves(walk, root.place);
  endProofs(walk, root.place);
}

export function evaluateSubject(walk: BorrowWalk, subject: Expr): Scrutinee {
  if (subject.type.kind === "bool" || subject.type === INVALID) return { branches: branch(walk, subject), bind() {} };
  const location = locate(walk, subject);
  const value = read(walk, subject, location, true);
  return {
    branches: [walk.state, walk.state],
    bind(binding, index) {
      if (walk.owns(binding.type)) walk.boundTo.set(walk.root(binding), step(location, index));
      if (walk.points(binding.type)) declare(walk, binding, part(value, index), subject);
    },
  };
}

function declare(walk: BorrowWalk, local: Local, value: PointsTo, at: Expr): void {
  if (value !== null) store(walk, walk.root(local).place, value, true, at.range);
}

function performAssignment(walk: BorrowWalk, { target, value }: StmtOf<"assign">): void {
  if (target.kind === "local" && target.type.kind === "int") {
    evaluate(walk, value);
    // Nothing is known of most numbers, and an assignment then changes nothing.
    if (walk.table.variables[target.local.index] !== undefined) assign(walk, target, locate(walk, target), null);
    return;
  }
  const location = locate(walk, target);
  const [only] = location.places;
  walk.overwritten = location.places.length === 1 && only.isExact ? only : null;
  const stored = evaluate(walk, value);
  assign(walk, target, location, stored, value);
  walk.overwritten = null;
}

function assign(walk: BorrowWalk, target: Expr, location: ResolvedPlace, stored: PointsTo, value: Expr = target): void {
  const { written, places } = location;
  if (!isMutable(target)) return;
  checkAccess(walk, target, location, "assigned");
  if (written !== null) endProofs(walk, written);
  for (const place of places) {
    requireUnmoved(walk, target, place, "around");
    refill(walk, target, place, written?.root ?? null);
    if (places.length === 1) forgetMoves(walk, place);
    if (places.length > 1 || !place.isExact) forgetMovesFrom(walk, target, place);
    if (place !== written) endProofs(walk, place);
    if (walk.points(target.type)) store(walk, place, stored, places.length === 1, value.range);
  }
}
