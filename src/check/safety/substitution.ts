/**
 * Applies a summary at a call. The callee took its parameters to be apart, so this is where it shows when they are not:
 * what one ends, vacates or is given may then be what another reads.
 */
import type { Variable } from "../body/checked.ts";
import { ANY, type Loan, type Place, type Root } from "../dataflow/places.ts";
import {
  carrying,
  join,
  mapLoans,
  type PointsTo,
  type PointsToSet,
  part,
  pointers,
  sizeOf,
} from "../dataflow/points-to.ts";
import { Substitution } from "../dataflow/substitution.ts";
import type { Expr } from "../program.ts";
import { retire } from "./allocators.ts";
import { aged, Effect, ended, endTokens, INVALIDATIONS, impreciseStorage, noteStore, put, use } from "./memory.ts";
import { touch } from "./moves.ts";
import type { WarningSite } from "./site.ts";
import { BUFFER, type DanglingCause, DEAD, type HeapBlock, isTokenWithin, loanOf } from "./storage.ts";
import { endOtherViews, isMovedIn, subtreeOf } from "./subtrees.ts";
import type { SafetySummary } from "./summary.ts";
import type { SafetyWalk } from "./walk.ts";

const INVALIDATING_EFFECTS = [...INVALIDATIONS.values()].reduce((all, { effect }) => all | effect, 0);

/** A condition that the callee ends on a place of the caller's, which it reached through its root `from`. */
interface Invalidation {
  readonly place: Place;
  readonly key: number;
  readonly from: Root;
  /** The parameters whose own pointers it cannot end, as it is in a tree of containers. */
  readonly spares: Variable | "all" | null;
}

/** Gives what the result carries. `dropped` is the place whose `drop` the callee is, and `written` the arguments. */
export function applySummary(
  walk: SafetyWalk,
  summary: SafetySummary,
  given: readonly PointsTo[],
  site: WarningSite,
  dropped: Place | null,
  written: readonly Expr[] = [],
): PointsTo {
  if (walk.budget < 0) return null;
  let args = given;
  for (const root of summary.heap.keys()) args = args.map(retire(walk, blockFor(walk, summary, root, site)));
  let call = new SafetySubstitution(walk, summary, args, site);
  const isAliased = call.storesThroughAlias();
  // The order of the stores and the loads is not known then, so each load may see each store.
  for (let before = null; isAliased && before !== walk.state && walk.budget >= 0; ) {
    before = walk.state;
    for (const { place, value } of call.stores(summary.stored)) put(walk, place, value, false);
    for (const [place, value] of call.heap()) put(walk, place, value, false);
    call = new SafetySubstitution(walk, summary, args, site);
  }
  const result = call.pointsTo(summary.result);
  const stores = call.stores(summary.outside);
  const heap = call.heap();
  for (const { place, value } of call.stores(summary.stored, true)) noteStore(walk, place, value);
  call.applyEffects(dropped);
  for (const { place, key, spares } of call.invalidations) {
    if (spares === null) endTokens(walk, place, key, site);
    else
      endOtherViews(
        walk,
        place,
        written.filter((_, at) => spares === "all" || spares.index === at),
        site,
      );
  }
  for (const { place, value, isOnly } of stores) put(walk, place, value, isOnly && !isAliased);
  for (const [place, value] of heap) put(walk, place, value, false);
  return result;
}

function blockFor({ storage }: SafetyWalk, summary: SafetySummary, root: Root, site: WarningSite): HeapBlock {
  const { generation, isOfArena } = summary.storage.blocks.get(root) as HeapBlock;
  const block = storage.block(site.key, root, root.place.type, generation + 1);
  block.isOfArena ||= isOfArena;
  return block;
}

class SafetySubstitution extends Substitution<SafetyWalk> {
  readonly invalidations: Invalidation[] = [];
  private readonly summary: SafetySummary;
  private readonly site: WarningSite;
  /** A summary names the same loans and initial values many times. */
  private readonly translated = new Map<Loan, readonly Loan[]>();
  private readonly outliving = new Map<PointsTo, PointsTo>();
  private readonly endsOutside: boolean;

  constructor(walk: SafetyWalk, summary: SafetySummary, args: readonly PointsTo[], site: WarningSite) {
    super(walk, args);
    this.summary = summary;
    this.site = site;
    for (const place of summary.effects.keys()) {
      const effects = summary.effects.get(place) as number;
      if ((effects & INVALIDATING_EFFECTS) === 0) continue;
      for (const [key, { effect }] of INVALIDATIONS) {
        if ((effects & effect) === 0) continue;
        const spares = key !== BUFFER ? null : isMovedIn(walk, place.root) ? "all" : subtreeOf(walk, place.root);
        for (const each of this.places(place)) this.invalidations.push({ place: each, key, from: place.root, spares });
      }
    }
    this.endsOutside = this.invalidations.some(({ place }) => place.root.origin !== null);
  }

  /** Whether a pointer is stored through one root into what another may read. */
  storesThroughAlias(): boolean {
    const { stored, outside, effects } = this.summary;
    if (outside.size === 0 && stored.size === 0) return false;
    const roots = new Set([...outside.keys(), ...[...effects.keys()].map(({ root }) => root)]);
    const holders = [...roots].filter(({ place: { type } }) => type === null || this.walk.points(type));
    const writes = new Set([...stored.keys(), ...outside.keys()]);
    return this.findOverlap(
      [...writes].map(({ place }) => place),
      holders.map(({ place }) => place),
    );
  }

  /** Whether two of the callee's places, one of each list and under different roots, may be one of the caller's. */
  private findOverlap(firsts: readonly Place[], seconds: readonly Place[]): boolean {
    const byRoot = new Map<Root, [Root, Place][]>();
    for (const first of firsts) {
      for (const place of this.places(first)) {
        const list = byRoot.get(place.root) ?? [];
        list.push([first.root, place]);
        byRoot.set(place.root, list);
      }
    }
    return seconds.some((second) =>
      this.places(second).some((place) =>
        byRoot.get(place.root)?.some(([from, other]) => from !== second.root && other.overlaps(place)),
      ),
    );
  }

  applyEffects(dropped: Place | null): void {
    const { walk, site } = this;
    const { effects: all } = this.summary;
    const having = (effect: number): Place[] => [...all.keys()].filter((place) => (all.get(place) as number) & effect);
    const vacated = having(Effect.Vacated);
    if (vacated.length > 0 && this.findOverlap(vacated, having(Effect.TouchedWhileVacated))) {
      const message = `${site.subject()} may move a value out through one pointer, and use it through another`;
      walk.warn(site.key, "OWN001", site.range, message, { help: "pass it places that cannot be the same" });
    }
    for (const [place, effects] of this.summary.effects) {
      if (effects & Effect.Used) {
        const loan = effects & Effect.UsedAged ? place.loan(loanOf(place), "aged") : loanOf(place);
        use(walk, this.loans(loan), site);
      }
      const access = effects & (Effect.Read | Effect.Written | Effect.TouchedWhileVacated | Effect.Vacated);
      if (access === 0) continue;
      const isSelf = place.root.origin?.root.variable?.index === 0;
      const mayOwn = place.type === null || walk.drops(place.type);
      for (const each of this.places(place)) touch(walk, each, access, site, mayOwn, isSelf ? dropped : null);
    }
  }

  stores(map: ReadonlyMap<Root, PointsTo>, onlyOutside = false): { place: Place; value: PointsTo; isOnly: boolean }[] {
    return [...map].flatMap(([root, held]) => {
      const targets = this.targets(root).filter(({ place }) => this.walk.canHoldLoans(place));
      // Merged places are all given the same, which is then worked out once.
      const shared = root.isCollapsed ? this.pointsTo(held) : null;
      return targets.flatMap((target) => {
        if (onlyOutside && target.place.root.origin === null) return [];
        const value = root.isCollapsed ? shared : this.pointsTo(held, root, target);
        if (target.shifted) return { place: target.place.child(ANY), value: part(value, ANY), isOnly: false };
        return { place: target.place, value, isOnly: targets.length === 1 };
      });
    });
  }

  heap(): [Place, PointsTo][] {
    return [...this.summary.heap].map(([root, value]) => [this.targets(root)[0].place, this.pointsTo(value)]);
  }

  protected whole(value: PointsToSet, only?: Root, target?: Loan): PointsTo {
    const loans: Loan[] = [];
    for (let at = 0; at < value.loans.length; at++) {
      const translated = this.loans(value.loans[at]);
      for (let index = 0; index < translated.length; index++) loans.push(translated[index]);
    }
    let whole = carrying(loans);
    for (const place of value.initial) {
      const path = place.isAged ? place.path.slice(1) : place.path;
      const isKept = place.root === only && target !== undefined && only.place.isExact;
      const initial = isKept ? this.load([target], path) : this.initial(place.root.place.descendant(path));
      whole = join(whole, place.isAged ? this.outlivedInitial(initial) : initial);
      this.walk.spend(sizeOf(initial));
    }
    return whole;
  }

  private outlivedInitial(value: PointsTo): PointsTo {
    if (!this.outliving.has(value)) this.outliving.set(value, this.outlived(value, null));
    return this.outliving.get(value) as PointsTo;
  }

  /** `value` after the callee's invalidations. Those through `known` it has accounted for, and some spare the parameter `spared`. */
  private outlived(value: PointsTo, known: Root | null, spared: Variable | null = null): PointsTo {
    if (this.invalidations.length === 0) return value;
    const after = mapLoans(value, (loan) => {
      const { place } = loan;
      if (!place.isToken) return loan;
      const ends = (each: Invalidation): boolean =>
        each.key === place.key &&
        each.from !== known &&
        (spared === null || (each.spares !== spared && each.spares !== "all")) &&
        isTokenWithin(place, each.place);
      return this.invalidations.some(ends) ? ended(this.walk, place.key, this.site) : loan;
    });
    return this.endsOutside ? aged(after) : after;
  }

  private loans(loan: Loan): readonly Loan[] {
    let loans = this.translated.get(loan);
    if (loans === undefined) {
      loans = this.translate(loan);
      this.translated.set(loan, loans);
    }
    this.walk.spend(loan.place.key === DEAD ? 0 : this.targets(loan.place.root).length);
    return loans;
  }

  private translate(loan: Loan): readonly Loan[] {
    const { root, path, key, isToken } = loan.place;
    if (key === DEAD) {
      const cause = (): DanglingCause => this.summary.storage.danglingCauses.get(root) as DanglingCause;
      return [this.walk.storage.dead(this.site.key, root.place.type, cause)];
    }
    const targets = this.targets(root);
    const loans = targets.map((given) => {
      if (given.place.isToken) return given;
      const place = path.reduce(
        (base, step, at) => base.child(at === 0 && given.shifted && step >= 0 ? ANY : step),
        given.place,
      );
      if (isToken) return loanOf(place);
      return place.loan(given, given.kind, loan.shifted || (given.shifted && path.length === 0));
    });
    if (loan.kind !== "aged") return loans;
    // What lies further behind a parameter may be reached through a string, which any part of the tree may own.
    const spared = isToken || root.distance === 1 ? subtreeOf(this.walk, root) : null;
    return pointers(this.outlived(carrying(loans), isToken ? root : null, spared));
  }

  /** The caller's storage that a place of the callee may be. */
  private places(place: Place): Place[] {
    const loans = this.loans(loanOf(place));
    const places: Place[] = [];
    for (let at = 0; at < loans.length; at++) {
      const { place: target, shifted } = loans[at];
      if (!target.isToken) places.push(shifted ? target.child(ANY) : target);
    }
    return places;
  }

  protected directTargets(root: Root): readonly Loan[] {
    const { origin, place } = root;
    if (origin === null) return [loanOf(blockFor(this.walk, this.summary, root, this.site).root.place)];
    return pointers(this.initial(origin)).filter((loan) => this.canBe(loan, place));
  }

  private canBe(loan: Loan, { type }: Place): boolean {
    const storage = impreciseStorage(loan);
    return storage === null || type === null || this.walk.traits.canContain(storage, type);
  }
}
