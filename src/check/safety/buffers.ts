/** A buffer stays where it is when its owner moves, so a view of it follows the owner: first into transit, then on. */
import { PAYLOAD, type Place, WITHIN } from "../dataflow/places.ts";
import type { Expr } from "../program.ts";
import { age, Effect, endTokens, rewrite } from "./memory.ts";
import { siteOf } from "./site.ts";
import { BUFFER, isTokenWithin } from "./storage.ts";
import type { SafetyWalk } from "./walk.ts";

/** Views of the buffers in `from` follow them to `to`. Unless it is certain that they go, they may be of either. */
export function moveBuffers(walk: SafetyWalk, from: Place, to: Place, isCertain: boolean): void {
  rewrite(walk, from.root, true, (loan) => {
    const { place } = loan;
    if (place.key !== BUFFER || !isTokenWithin(place, from)) return loan;
    const isImprecise = place.path.includes(WITHIN) || from.key === WITHIN;
    const moved = (
      isImprecise ? to.child(WITHIN).child(BUFFER) : to.descendant(place.path.slice(from.path.length))
    ).loan(loan);
    return isCertain && place.isExact ? moved : [loan, moved];
  });
  walk.note(from, Effect.Freed);
  if (from.root.origin !== null) age(walk);
}

/**
 * The buffers that `expr` has moved, in its part at `path`, arrive at `places`. With none, they have gone where no view
 * can follow.
 */
export function deliverBuffers(
  walk: SafetyWalk,
  expr: Expr | null,
  places: readonly Place[],
  path: readonly number[] = [],
): void {
  if (expr === null || !walk.drops(expr.type)) return;
  const parts = partsOf(expr);
  if (parts !== null) {
    for (const [key, part] of parts)
      deliverBuffers(walk, part, path.length > 0 ? [] : places.map((place) => place.child(key)));
    return;
  }
  if ("fallback" in expr) deliverBuffers(walk, expr.fallback, places, path);
  if (expr.kind === "convert") deliverBuffers(walk, expr.operand, places, path);
  else if (expr.kind === "unwrap") deliverBuffers(walk, expr.operand, places, [PAYLOAD, ...path]);
  else {
    const transit = walk.storage.hidden(expr, "transit", walk.instance.concrete(expr.type)).place;
    for (const [at, place] of places.entries())
      moveBuffers(walk, transit.descendant(path), place, at === places.length - 1);
    if (places.length === 0) endTokens(walk, transit, BUFFER, siteOf(expr));
  }
}

/** The operands of a literal, by their keys. */
function partsOf(expr: Expr): Iterable<[number, Expr | null]> | null {
  if (expr.kind === "present") return [[PAYLOAD, expr.operand]];
  if (expr.kind === "choice") return [[expr.index, expr.payload]];
  return expr.kind === "record" ? expr.fields.entries() : expr.kind === "array" ? expr.elements.entries() : null;
}
