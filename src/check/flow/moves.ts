/** OWN001: what has been moved on any path is not used until it is assigned again. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type { Expr, ExprOf } from "../program.ts";
import { quoted } from "../wording.ts";
import { describe } from "./describe.ts";
import { lookup, updated } from "./id-map.ts";
import type { Pass } from "./pass.ts";
import { type Place, WITHIN } from "./places.ts";

export function move(pass: Pass, place: Place, at: SourceRange): void {
  if (place.key === WITHIN) return;
  place.root.moved = true;
  pass.state = { ...pass.state, moved: updated(pass.state.moved, place.id, at) };
  for (const payload of pass.boundTo.get(place.root) ?? []) move(pass, payload, at);
}

/** An assignment needs only what is `around` its target. */
export function requireUnmoved(pass: Pass, expr: Expr, place: Place, which: "around" | "both"): void {
  const { moved } = pass.state;
  if (!place.root.moved || moved === null) return;
  const at = place.find(which, ({ id }) => lookup(moved, id));
  if (at === null || pass.blamed.has(at)) return;
  pass.blamed.add(at);
  const repeats = at === expr.range;
  const message = repeats ? "is moved again in the next round of the loop" : "is used after a move";
  pass.report("OWN001", expr.range, `${describe(expr)} ${message}`, {
    related: [...(repeats ? [] : [{ range: at, message: "the move is here" }]), ...pass.instance.related],
    help: "lend it with '&' or '&mut' instead of moving it, or assign it a new value first",
  });
}

/** `place` has a new value, or ends. */
export function forgetMoves(pass: Pass, place: Place): void {
  if (!place.root.moved || !place.isExact) return;
  let { moved } = pass.state;
  place.find("inside", ({ id, path }) => {
    if (place.path.every((key, at) => key === path[at])) moved = updated(moved, id, null);
    return null;
  });
  if (moved !== pass.state.moved) pass.state = { ...pass.state, moved };
}

/** Gives whether the repeat is allowed. */
export function checkRepeat(pass: Pass, { value, range }: ExprOf<"repeat">): boolean {
  const element = value.kind === "convert" ? value.operand : value;
  if (element.kind === "null" || !pass.owns(value.type)) return true;
  pass.report("OWN001", range, `a value of ${quoted(pass.instance.concrete(value.type))} cannot be repeated`, {
    help: "list the elements one by one",
    related: pass.instance.related,
  });
  return false;
}
