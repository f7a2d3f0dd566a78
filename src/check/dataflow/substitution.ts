/**
 * Translates a callee's summary into the terms of one call, in the state before that call: its parameters become the
 * arguments, and their pointees the caller's places. A subclass says what a loan of the callee becomes.
 */
import { ANY, type Loan, type Place, type Root, WITHIN } from "./places.ts";
import { composed, holding, join, type PointsTo, type PointsToSet, partAt, pointers, storedAt } from "./points-to.ts";
import type { DataflowWalk } from "./walk.ts";

export abstract class Substitution<Walk extends DataflowWalk> {
  protected readonly walk: Walk;
  private readonly args: readonly PointsTo[];
  private readonly known = new Map<Root, readonly Loan[]>();
  private readonly loaded = new Map<Place, PointsTo>();

  constructor(walk: Walk, args: readonly PointsTo[]) {
    this.walk = walk;
    this.args = args;
  }

  /** As `targets`, but for a collapsed root only the first pointers on the way. */
  protected abstract directTargets(root: Root): readonly Loan[];

  /** As `pointsTo`, but without the parts that `value` lists. */
  protected abstract whole(value: PointsToSet, only?: Root, target?: Loan): PointsTo;

  /** The caller's pointers to a root of the callee. */
  targets(root: Root): readonly Loan[] {
    let loans = this.known.get(root);
    if (loans === undefined) {
      loans = this.directTargets(root);
      if (root.isCollapsed) loans = this.reachable(loans);
      this.known.set(root, loans);
    }
    return loans;
  }

  /** While the callee's root `only` is stored into one `target`, it keeps what that held, not what the others did. */
  pointsTo(value: PointsTo, only?: Root, target?: Loan): PointsTo {
    if (value === null || this.walk.budget < 0) return null;
    let whole = this.whole(value, only, target);
    if (value.parts === null) return whole;
    const parts = new Map<number, PointsTo>();
    for (const key of value.parts.keys()) parts.set(key, this.pointsTo(value.parts.get(key) as PointsTo, only, target));
    if (whole === null || parts.has(ANY)) return composed(parts);
    for (const [key, each] of parts) whole = storedAt(whole, [key], each, true);
    return whole;
  }

  /** What a place of the callee holds when it begins. */
  protected initial(place: Place): PointsTo {
    const { root, path } = place;
    if (root.variable !== null) return partAt(this.args[root.variable.index] ?? null, path);
    if (!this.loaded.has(place)) this.loaded.set(place, this.load(this.targets(root), path));
    return this.loaded.get(place) ?? null;
  }

  protected load(targets: readonly Loan[], path: readonly number[]): PointsTo {
    let value: PointsTo = null;
    for (const { place, shifted } of targets) {
      const pointee = shifted ? holding(ANY, this.walk.load(place.child(ANY))) : this.walk.load(place);
      value = join(value, partAt(pointee, path));
    }
    return value;
  }

  private reachable(start: readonly Loan[]): Loan[] {
    const imprecise = (loan: Loan): Loan => loan.place.child(WITHIN).loan(loan, loan.kind, false);
    const reached = new Set(start.map(imprecise));
    for (const { place } of reached) for (const loan of pointers(this.walk.load(place))) reached.add(imprecise(loan));
    return [...reached];
  }
}
