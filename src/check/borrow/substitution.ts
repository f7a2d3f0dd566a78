/** Applies a callee's summary at a call: its parameters become the arguments, and their pointees the caller's places. */
import type { SourceRange } from "../../diagnostics/source.ts";
import { ANY, type Loan, type Place, type Root } from "../dataflow/places.ts";
import { carrying, joinAll, type PointsTo, type PointsToSet, part, pointers, sizeOf } from "../dataflow/points-to.ts";
import { Substitution } from "../dataflow/substitution.ts";
import { store } from "./loans.ts";
import type { BorrowSummary, BorrowWalk } from "./walk.ts";

/** Makes the callee's stores, and gives what its result carries. */
export function applySummary(
  walk: BorrowWalk,
  summary: BorrowSummary,
  args: readonly PointsTo[],
  at: SourceRange,
): PointsTo {
  const substitution = new BorrowSubstitution(walk, args);
  const result = substitution.pointsTo(summary.result);
  // Everything is worked out before the first store, since a summary speaks of the state before the call.
  const stores = [...summary.stores].flatMap(([root, value]) => {
    const targets = substitution.targets(root);
    return targets.map((target) => {
      const stored = substitution.pointsTo(value, root, target);
      const place = target.shifted ? target.place.child(ANY) : target.place;
      return { place, value: target.shifted ? part(stored, ANY) : stored, certain: targets.length === 1 };
    });
  });
  // Two arguments may be one place, and the summary does not say which of their stores came last.
  const stored = new Map<Root, Place[]>();
  for (const { place, value, certain } of stores) {
    const earlier = stored.get(place.root) ?? [];
    store(walk, place, value, certain && !earlier.some((other) => other.overlaps(place)), at);
    earlier.push(place);
    stored.set(place.root, earlier);
  }
  return result;
}

class BorrowSubstitution extends Substitution<BorrowWalk> {
  protected directTargets({ origin }: Root): readonly Loan[] {
    return origin === null ? [] : pointers(this.initial(origin));
  }

  protected whole(value: PointsToSet, only?: Root, target?: Loan): PointsTo {
    const initial = value.initial.map((place) =>
      place.root === only && target !== undefined ? this.load([target], place.path) : this.initial(place),
    );
    const loans: Loan[] = [];
    for (let at = 0; at < value.loans.length; at++) this.translate(value.loans[at], loans);
    const whole = joinAll([carrying(loans), ...initial]);
    this.walk.spend(value.loans.length + value.initial.length + sizeOf(whole));
    return whole;
  }

  /** Adds to `loans` those of the caller that it stands for. */
  private translate(loan: Loan, loans: Loan[]): void {
    const { root, path } = loan.place;
    for (const given of this.targets(root)) {
      let { place } = given;
      for (let at = 0; at < path.length; at++) place = place.child(at === 0 && given.shifted ? ANY : path[at]);
      const kind = loan.kind === "inherited" || given.kind === "escape" ? given.kind : loan.kind;
      const shifted = loan.shifted || (given.shifted && path.length === 0);
      loans.push(place.loan({ kind, writable: loan.writable, shifted, via: given.via }));
    }
  }
}
