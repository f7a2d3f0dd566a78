/** OWN001, by a maybe-moved analysis: what has been moved on any path is not used until it is assigned again. */

import { describe } from "../dataflow/describe.ts";
import { lookup, updated } from "../dataflow/id-map.ts";
import { type Place, type Root, WITHIN } from "../dataflow/places.ts";
import { isWrittenWithin } from "../dataflow/same-place.ts";
import type { FlowState, MoveOut } from "../dataflow/state.ts";
import type { Expr, ExprOf } from "../program.ts";
import { quoted } from "../wording.ts";
import type { BorrowWalk, ResolvedPlace } from "./walk.ts";

export function move(walk: BorrowWalk, expr: Expr, { written, places, behind }: ResolvedPlace): void {
  const record = { expr, from: written?.root ?? null };
  const vacates = behind !== "nothing" && walk.context.facts.drops(walk.instance.concrete(expr.type));
  for (const { id, root, key } of places) {
    if (key === WITHIN) continue;
    root.moved = true;
    const { moved, vacated } = walk.state;
    walk.state = {
      ...walk.state,
      moved: updated(moved, id, record),
      vacated: vacates ? updated(vacated, id, record) : vacated,
    };
    if (root.origin !== null) walk.emptied.add(root);
    const payload = walk.boundTo.get(root);
    if (payload !== undefined) move(walk, expr, payload);
  }
}

/** An assignment needs only what is `around` its target. */
export function requireUnmoved(walk: BorrowWalk, expr: Expr, place: Place, which: "around" | "both"): void {
  const { moved } = walk.state;
  if (!place.root.moved || moved === null) return;
  const found = place.find(which, ({ id }) => lookup(moved, id));
  if (found === null) return;
  const fault = found.expr === expr ? "is moved again in the next iteration of the loop" : "is used after a move";
  reportMove(
    walk,
    found,
    expr,
    fault,
    "lend it with '&' or '&mut' instead of moving it, or assign it a new value first",
  );
}

/**
 * `place` is assigned, as reached from the variable `from`. At run time a move is noted under the name that it used,
 * so an assignment under another name would drop the value that has left.
 */
export function refill(walk: BorrowWalk, target: Expr, place: Place, from: Root | null): void {
  if (!place.root.moved || !walk.context.facts.drops(walk.instance.concrete(target.type))) return;
  let { vacated } = walk.state;
  place.find("inside", ({ id }) => {
    const found = lookup(walk.state.moved, id);
    vacated = updated(vacated, id, null);
    if (found !== null && found.from !== from) {
      reportMove(
        walk,
        found,
        target,
        "was moved under another name",
        "move it and assign it through the same variable",
      );
    }
    return null;
  });
  walk.state = { ...walk.state, vacated };
}

/** The owner of `root` may drop it now, and does not know of moves through pointers. */
export function requireRefilled(walk: BorrowWalk, root: Root): void {
  if (!root.moved || walk.state.vacated === null) return;
  let vacated: FlowState["vacated"] = walk.state.vacated;
  root.place.find("inside", ({ id }) => {
    const found = lookup(vacated, id);
    if (found === null) return null;
    vacated = updated(vacated, id, null);
    const help = "assign it a new value on every path, such as 'null' to a 'Maybe', or move it from its own variable";
    reportMove(
      walk,
      found,
      found.expr,
      "is moved from behind a reference or view, and its owner would drop it again",
      help,
    );
    return null;
  });
  walk.state = { ...walk.state, vacated };
}

function reportMove(walk: BorrowWalk, { expr: moved }: MoveOut, expr: Expr, fault: string, help: string): void {
  if (walk.reportedMoves.has(moved)) return;
  walk.reportedMoves.add(moved);
  const related = moved === expr ? [] : [{ range: moved.range, message: "the move is here" }];
  walk.report("OWN001", expr.range, `${describe(expr)} ${fault}`, {
    related: [...related, ...walk.instance.related],
    help,
  });
}

/** `place` has a new value, or ends. */
export function forgetMoves(walk: BorrowWalk, place: Place): void {
  if (!place.root.moved || !place.isExact) return;
  let { moved } = walk.state;
  place.find("inside", ({ id, path }) => {
    if (place.path.every((key, at) => key === path[at])) moved = updated(moved, id, null);
    return null;
  });
  if (moved !== walk.state.moved) walk.state = { ...walk.state, moved };
}

/** `place` stands for several. A move that was written as `target` is, or as a part of that, took from the same one. */
export function forgetMovesFrom(walk: BorrowWalk, target: Expr, place: Place): void {
  if (!place.root.moved) return;
  let { moved } = walk.state;
  place.find("inside", ({ id }) => {
    const found = lookup(moved, id);
    if (found !== null && isWrittenWithin(found.expr, target)) moved = updated(moved, id, null);
    return null;
  });
  if (moved !== walk.state.moved) walk.state = { ...walk.state, moved };
}

/** Gives whether the repeat is allowed. */
export function checkRepeat(walk: BorrowWalk, { value, range }: ExprOf<"repeat">): boolean {
  const element = value.kind === "convert" ? value.operand : value;
  if (element.kind === "null" || !walk.owns(value.type)) return true;
  walk.report("OWN001", range, `a value of ${quoted(walk.instance.concrete(value.type))} cannot be repeated`, {
    help: "list the elements one by one",
    related: walk.instance.related,
  });
  return false;
}
