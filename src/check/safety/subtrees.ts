/**
 * A function that is given part of a tree of containers can reach only what lies below that part, unless the tree has
 * pointers of the program's own. So it cannot free the memory that the part lies in, however much of the tree is one
 * place to the analysis.
 */
import type { Variable } from "../body/checked.ts";
import type { Place, Root } from "../dataflow/places.ts";
import { pointsToOf } from "../dataflow/state.ts";
import { pointeeOf } from "../facts.ts";
import type { Expr } from "../program.ts";
import { unqualified } from "../types.ts";
import { aged, endTokens, put } from "./memory.ts";
import type { WarningSite } from "./site.ts";
import { BUFFER } from "./storage.ts";
import type { SafetyWalk } from "./walk.ts";

/** Where the first pointer on the way from a parameter to `root` is. */
function firstPointer(root: Root): Place | null {
  let { origin } = root;
  while (origin?.root.origin) origin = origin.root.origin;
  return origin;
}

/** The parameter through which a callee reaches `root`, if that points to such a tree. */
export function subtreeOf({ traits }: SafetyWalk, root: Root): Variable | null {
  const origin = firstPointer(root);
  const pointee = origin?.path.length === 0 && origin.type ? pointeeOf(unqualified(origin.type)) : null;
  return pointee !== null && traits.isSelfContained(pointee) ? (origin?.root.variable ?? null) : null;
}

/**
 * Whether `root` is in such a tree that was moved into the call. A pointer into that has the token of its top, and so
 * ended with the move.
 */
export function isMovedIn({ traits }: SafetyWalk, root: Root): boolean {
  const type = firstPointer(root)?.root.place.type ?? null;
  return type !== null && traits.isSelfContained(type);
}

/** Ends the views of `place`, but not those through which `spared` point. */
export function endOtherViews(walk: SafetyWalk, place: Place, spared: readonly Expr[], site: WarningSite): void {
  const pointers = spared.flatMap((arg) => pointerVariable(walk, arg) ?? []);
  const held = pointers.map((pointer) => pointsToOf(walk.state, pointer));
  endTokens(walk, place, BUFFER, site);
  pointers.forEach((pointer, at) => {
    if (held[at] !== null) put(walk, pointer.place, place.root.origin === null ? held[at] : aged(held[at]), true);
  });
}

/** The variable that `arg` is, or that points to the memory which `arg` borrows. */
function pointerVariable(walk: SafetyWalk, arg: Expr): Root | null {
  if (arg.kind === "local") return pointeeOf(unqualified(arg.type)) && walk.root(arg.local);
  if (arg.kind === "convert") return pointerVariable(walk, arg.operand);
  if (arg.kind !== "borrow") return null;
  let place = arg.operand;
  while (place.kind === "field" || (place.kind === "index" && unqualified(place.base.type).kind === "array")) {
    place = place.base;
  }
  const pointer = place.kind === "deref" ? place.operand : place.kind === "index" ? place.base : null;
  return pointer?.kind === "local" ? walk.root(pointer.local) : null;
}
