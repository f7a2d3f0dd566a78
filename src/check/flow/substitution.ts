/** Applies a callee's summary at a call: its parameters become the arguments, and their pointees the caller's places. */
import type { SourceRange } from "../../diagnostics/source.ts";
import {
  type Contents,
  carrying,
  composed,
  holding,
  join,
  joinAll,
  part,
  partAt,
  pointers,
  sizeOf,
  storedAt,
} from "./contents.ts";
import { store } from "./loans.ts";
import type { Pass, Summary } from "./pass.ts";
import { ANY, type Loan, type Place, type Root, WITHIN } from "./places.ts";

/** Makes the callee's stores, and gives what its result carries. */
export function applySummary(pass: Pass, summary: Summary, args: readonly Contents[], at: SourceRange): Contents {
  const substitution = new Substitution(pass, args);
  const result = substitution.contents(summary.result);
  // Everything is worked out before the first store, since a summary speaks of the state before the call.
  const stores = [...summary.stores].flatMap(([root, value]) => {
    const targets = substitution.targets(root);
    return targets.map((target) => {
      const stored = substitution.contents(value, root, target);
      const place = target.shifted ? target.place.child(ANY) : target.place;
      return { place, value: target.shifted ? part(stored, ANY) : stored, certain: targets.length === 1 };
    });
  });
  // Two arguments may be one place, and the summary does not say which of their stores came last.
  const stored = new Map<Root, Place[]>();
  for (const { place, value, certain } of stores) {
    const earlier = stored.get(place.root) ?? [];
    store(pass, place, value, certain && !earlier.some((other) => other.overlaps(place)), at);
    earlier.push(place);
    stored.set(place.root, earlier);
  }
  return result;
}

class Substitution {
  private readonly pass: Pass;
  private readonly args: readonly Contents[];
  private readonly known = new Map<Root, readonly Loan[]>();
  private readonly loaded = new Map<Place, Contents>();

  constructor(pass: Pass, args: readonly Contents[]) {
    this.pass = pass;
    this.args = args;
  }

  /** The caller's pointers to a root of the callee. */
  targets(root: Root): readonly Loan[] {
    let loans = this.known.get(root);
    if (loans === undefined) {
      loans = root.origin === null ? [] : pointers(this.initial(root.origin));
      if (root.isBoundless) loans = this.reachable(loans);
      this.known.set(root, loans);
    }
    return loans;
  }

  /** While the callee's root `only` is stored into one `target`, it keeps what that held, not what the others did. */
  contents(value: Contents, only?: Root, target?: Loan): Contents {
    if (value === null || this.pass.budget < 0) return null;
    const initial = value.initial.map((place) =>
      place.root === only && target !== undefined ? this.load([target], place.path) : this.initial(place),
    );
    const loans: Loan[] = [];
    for (let at = 0; at < value.loans.length; at++) this.translate(value.loans[at], loans);
    let whole = joinAll([carrying(loans), ...initial]);
    this.pass.spend(value.loans.length + value.initial.length + sizeOf(whole));
    if (value.parts === null) return whole;
    const parts = new Map<number, Contents>();
    for (const key of value.parts.keys()) parts.set(key, this.contents(value.parts.get(key) as Contents, only, target));
    if (whole === null || parts.has(ANY)) return composed(parts);
    for (const [key, each] of parts) whole = storedAt(whole, [key], each, true);
    return whole;
  }

  /** What a place of the callee holds when it begins. */
  private initial(place: Place): Contents {
    const { root, path } = place;
    if (root.variable !== null) return partAt(this.args[root.variable.index] ?? null, path);
    if (!this.loaded.has(place)) this.loaded.set(place, this.load(this.targets(root), path));
    return this.loaded.get(place) ?? null;
  }

  private load(targets: readonly Loan[], path: readonly number[]): Contents {
    let value: Contents = null;
    for (const { place, shifted } of targets) {
      const pointee = shifted ? holding(ANY, this.pass.load(place.child(ANY))) : this.pass.load(place);
      value = join(value, partAt(pointee, path));
    }
    return value;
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

  private reachable(start: readonly Loan[]): Loan[] {
    const vague = (loan: Loan): Loan => loan.place.child(WITHIN).loan(loan, loan.kind, false);
    const reached = new Set(start.map(vague));
    for (const { place } of reached) for (const loan of pointers(this.pass.load(place))) reached.add(vague(loan));
    return [...reached];
  }
}
