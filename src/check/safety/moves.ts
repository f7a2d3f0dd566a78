/**
 * OWN001 as a warning: nothing reads or drops what has left its place, under any name. A move from a variable is in
 * `state.moved`, and has a drop flag at run time. One from behind a pointer is in `state.vacated`, and must be made up
 * for before the owner sees it. Where the place is one of several, only an assignment that is written alike does that.
 */
import { describe } from "../dataflow/describe.ts";
import { lookup, updated } from "../dataflow/id-map.ts";
import { type Place, type Root, WITHIN } from "../dataflow/places.ts";
import { isWrittenWithin } from "../dataflow/same-place.ts";
import type { MoveOut } from "../dataflow/state.ts";
import type { Expr } from "../program.ts";
import { Effect } from "./memory.ts";
import type { WarningSite } from "./site.ts";
import type { SafetyWalk } from "./walk.ts";

/** An expression that names one of several places. It names the same one until something that it read is written. */
export interface Pin {
  readonly expr: Expr;
  /** It is in `state.moved` once that has happened. */
  readonly id: number;
  readonly reads: readonly Place[];
}

interface MoveSite {
  readonly id: number;
  readonly place: Place;
  readonly pin: Pin | null;
}

export class MoveSites {
  readonly byPlace = new Map<Place, Map<number, MoveSite>>();
  readonly roots = new Set<Root>();
  /** By the roots that they read. */
  readonly pins = new Map<Root, Map<Expr, Pin>>();
  /** Those of moves from variables that read the caller's storage. No caller checks these for aliases. */
  readonly exposed = new Map<Expr, Pin>();
}

export function pin(walk: SafetyWalk, expr: Expr, reads: readonly Place[]): Pin {
  const pinned = { expr, id: walk.storage.hidden(expr, "pin").place.id, reads };
  for (const { root } of reads) walk.moves.pins.set(root, (walk.moves.pins.get(root) ?? new Map()).set(expr, pinned));
  setMoved(walk, "moved", pinned.id, null);
  return pinned;
}

function holds({ state }: SafetyWalk, pinned: Pin | null): pinned is Pin {
  return pinned !== null && lookup(state.moved, pinned.id) === null;
}

function setMoved(walk: SafetyWalk, kind: "moved" | "vacated", id: number, move: MoveOut | null): void {
  const map = updated(walk.state[kind], id, move);
  if (map !== walk.state[kind]) walk.state = { ...walk.state, [kind]: map };
}

/** The sites that overlap `place`, and that some path has moved from. */
function openSites(walk: SafetyWalk, place: Place): { site: MoveSite; move: MoveOut; isVacated: boolean }[] {
  const { moved, vacated } = walk.state;
  if (!walk.moves.roots.has(place.root) || (moved === null && vacated === null)) return [];
  const found: ReturnType<typeof openSites> = [];
  place.find("both", (each) => {
    for (const site of walk.moves.byPlace.get(each)?.values() ?? []) {
      const [direct, indirect] = [lookup(moved, site.id), lookup(vacated, site.id)];
      if (direct !== null) found.push({ site, move: direct, isVacated: false });
      if (indirect !== null) found.push({ site, move: indirect, isVacated: true });
    }
    return null;
  });
  return found;
}

/** `expr` takes the value out of `place`, or drops it there. With a pin, the place is one of several. */
export function markMoved(walk: SafetyWalk, place: Place, expr: Expr, isIndirect: boolean, pinned: Pin | null): void {
  const id = pinned === null ? place.id : walk.storage.hidden(expr, place).place.id;
  const { byPlace, roots } = walk.moves;
  byPlace.set(place, (byPlace.get(place) ?? new Map()).set(id, { id, place, pin: pinned }));
  roots.add(place.root);
  setMoved(walk, isIndirect ? "vacated" : "moved", id, { expr, from: null });
  if (isIndirect) for (const each of [place, ...(pinned?.reads ?? [])]) walk.note(each, Effect.Vacated);
  else if (pinned?.reads.some(({ root }) => root.origin !== null)) walk.moves.exposed.set(expr, pinned);
}

/**
 * `place` is read or written. `spared` is the place whose `drop` does it, and which is therefore still there as a whole.
 * A place that stands for many is held only against what could be an owner.
 */
export function touch(
  walk: SafetyWalk,
  place: Place,
  effects: number,
  site: WarningSite,
  mayOwn = true,
  spared: Place | null = null,
): void {
  if (place.isToken) return;
  for (const { site: from, move } of openSites(walk, place)) {
    if (spared !== null && from.place.path.length <= spared.path.length && spared.key !== WITHIN) continue;
    if (mayOwn || from.place.key !== WITHIN) warnOfMove(walk, move, site);
  }
  noteTouch(walk, place, effects);
}

function noteTouch(walk: SafetyWalk, place: Place, effects: number): void {
  if (walk.context.types.hasOwned) {
    walk.note(place, effects | (walk.state.vacated === null ? 0 : Effect.TouchedWhileVacated));
    walk.reads?.push(place);
  }
  if (effects & Effect.Written) unpin(walk, place);
}

function unpin(walk: SafetyWalk, place: Place): void {
  for (const { id, expr, reads } of place.root.origin === null ? [] : walk.moves.exposed.values()) {
    if (reads.some(({ root }) => root.origin !== null && root !== place.root))
      setMoved(walk, "moved", id, { expr, from: null });
  }
  for (const { id, expr, reads } of walk.moves.pins.get(place.root)?.values() ?? []) {
    if (reads.some((read) => read.overlaps(place))) setMoved(walk, "moved", id, { expr, from: null });
  }
}

function warnOfMove(walk: SafetyWalk, { expr }: MoveOut, site: WarningSite): void {
  walk.warn(expr, "OWN001", site.range, `${site.subject()} may use ${describe(expr)} after it was moved or dropped`, {
    related: [{ range: expr.range, message: "this is the value that has left" }],
    help: "finish with it before it leaves, or assign its place a new value first",
  });
}

export interface Assignment {
  readonly isIndirect: boolean;
  /** Whether the target is this place and no other. */
  readonly isCertain: boolean;
  readonly pin: Pin | null;
  readonly mayOwn: boolean;
}

/** `place` has been assigned, which makes up for the moves out of it. */
export function refill(
  walk: SafetyWalk,
  place: Place,
  { isIndirect, isCertain, pin, mayOwn }: Assignment,
  at: WarningSite,
): void {
  for (const { site, move, isVacated } of openSites(walk, place)) {
    const isImprecise = site.place.key === WITHIN || place.key === WITHIN;
    const isSame = isCertain
      ? place.path.every((key, depth) => key === site.place.path[depth])
      : holds(walk, pin) && holds(walk, site.pin) && isWrittenWithin(site.pin.expr, pin.expr);
    const isPart = isImprecise ? mayOwn : site.place.path.length < place.path.length;
    // Drop flags know nothing of pointers, and pointers nothing of flags.
    if (isVacated !== isIndirect || (isPart && !isSame)) warnOfMove(walk, move, at);
    if (isSame) setMoved(walk, isVacated ? "vacated" : "moved", site.id, null);
  }
  noteTouch(walk, place, Effect.Written);
}

/** The owner of `root` may drop it now, and does not know of moves through pointers. */
export function requireRefilled(walk: SafetyWalk, root: Root): void {
  for (const { site, move, isVacated } of openSites(walk, root.place)) {
    if (!isVacated) continue;
    const { expr } = move;
    walk.warn(
      expr,
      "OWN001",
      expr.range,
      `${describe(expr)} is moved from behind a pointer, and may be dropped again`,
      {
        help: "assign the place a new value on every path, written alike, and change none of its indexes in between",
      },
    );
    setMoved(walk, "vacated", site.id, null);
  }
}

/** The storage of `root` has ended. */
export function forgetMoves(walk: SafetyWalk, root: Root): void {
  for (const { site, isVacated } of openSites(walk, root.place)) {
    setMoved(walk, isVacated ? "vacated" : "moved", site.id, null);
  }
  unpin(walk, root.place);
}

export function hasMoves(walk: SafetyWalk, place: Place): boolean {
  return openSites(walk, place).length > 0;
}
