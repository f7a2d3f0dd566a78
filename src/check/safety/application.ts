/**
 * Applies a summary at a call. The callee took its parameters to be apart, so this is where it shows when they are not:
 * what one ends, vacates or is given may then be what another reads.
 */

import type { Variable } from "../body/checked.ts";
import {
  type Contents,
  carrying,
  composed,
  holding,
  join,
  mapLoans,
  part,
  partAt,
  pointers,
  sizeOf,
  storedAt,
} from "../flow/contents.ts";
import { ANY, type Loan, type Place, type Root, WITHIN } from "../flow/places.ts";
import type { Expr } from "../program.ts";
import { retire } from "./allocators.ts";
import { aged, Effect, ENDINGS, ended, endTokens, noteStore, put, use, vagueStorage } from "./memory.ts";
import { touch } from "./moves.ts";
import type { SafetyPass } from "./pass.ts";
import type { Site } from "./site.ts";
import { BUFFER, DEAD, type Death, type HeapBlock, isTokenWithin, loanOf } from "./storage.ts";
import { endOtherViews, isMovedIn, subtreeOf } from "./subtrees.ts";
import type { Summary } from "./summary.ts";

const ENDING_EFFECTS = [...ENDINGS.values()].reduce((all, { effect }) => all | effect, 0);

/** A condition that the callee ends on a place of the caller's, which it reached through its root `from`. */
interface Ending {
  readonly place: Place;
  readonly key: number;
  readonly from: Root;
  /** The parameters whose own pointers it cannot end, as it is in a tree of containers. */
  readonly spares: Variable | "all" | null;
}

/** Gives what the result carries. `dropped` is the place whose `drop` the callee is, and `written` the arguments. */
export function applySummary(
  pass: SafetyPass,
  summary: Summary,
  given: readonly Contents[],
  site: Site,
  dropped: Place | null,
  written: readonly Expr[] = [],
): Contents {
  if (pass.budget < 0) return null;
  let args = given;
  for (const root of summary.heap.keys()) args = args.map(retire(pass, blockFor(pass, summary, root, site)));
  let call = new Translation(pass, summary, args, site);
  const isAliased = call.storesThroughAlias();
  // The order of the stores and the loads is not known then, so each load may see each store.
  for (let before = null; isAliased && before !== pass.state && pass.budget >= 0; ) {
    before = pass.state;
    for (const { place, value } of call.stores(summary.stored)) put(pass, place, value, false);
    for (const [place, value] of call.heap()) put(pass, place, value, false);
    call = new Translation(pass, summary, args, site);
  }
  const result = call.contents(summary.result);
  const stores = call.stores(summary.outside);
  const heap = call.heap();
  for (const { place, value } of call.stores(summary.stored, true)) noteStore(pass, place, value);
  call.applyEffects(dropped);
  for (const { place, key, spares } of call.endings) {
    if (spares === null) endTokens(pass, place, key, site);
    else
      endOtherViews(
        pass,
        place,
        written.filter((_, at) => spares === "all" || spares.index === at),
        site,
      );
  }
  for (const { place, value, isOnly } of stores) put(pass, place, value, isOnly && !isAliased);
  for (const [place, value] of heap) put(pass, place, value, false);
  return result;
}

function blockFor({ storage }: SafetyPass, summary: Summary, root: Root, site: Site): HeapBlock {
  const { generation, isOfArena } = summary.storage.blocks.get(root) as HeapBlock;
  const block = storage.block(site.key, root, root.place.type, generation + 1);
  block.isOfArena ||= isOfArena;
  return block;
}

/** From the callee's terms to the caller's, in the state before the call. */
class Translation {
  readonly endings: Ending[] = [];
  private readonly pass: SafetyPass;
  private readonly summary: Summary;
  private readonly args: readonly Contents[];
  private readonly site: Site;
  private readonly known = new Map<Root, readonly Loan[]>();
  private readonly loaded = new Map<Place, Contents>();
  /** A summary names the same loans and initial values many times. */
  private readonly translated = new Map<Loan, readonly Loan[]>();
  private readonly outliving = new Map<Contents, Contents>();
  private readonly endsOutside: boolean;

  constructor(pass: SafetyPass, summary: Summary, args: readonly Contents[], site: Site) {
    this.pass = pass;
    this.summary = summary;
    this.args = args;
    this.site = site;
    for (const place of summary.effects.keys()) {
      const effects = summary.effects.get(place) as number;
      if ((effects & ENDING_EFFECTS) === 0) continue;
      for (const [key, { effect }] of ENDINGS) {
        if ((effects & effect) === 0) continue;
        const spares = key !== BUFFER ? null : isMovedIn(pass, place.root) ? "all" : subtreeOf(pass, place.root);
        for (const each of this.places(place)) this.endings.push({ place: each, key, from: place.root, spares });
      }
    }
    this.endsOutside = this.endings.some(({ place }) => place.root.origin !== null);
  }

  /** Whether a pointer is stored through one root into what another may read. */
  storesThroughAlias(): boolean {
    const { stored, outside, effects } = this.summary;
    if (outside.size === 0 && stored.size === 0) return false;
    const roots = new Set([...outside.keys(), ...[...effects.keys()].map(({ root }) => root)]);
    const holders = [...roots].filter(({ place: { type } }) => type === null || this.pass.points(type));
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
    const { pass, site } = this;
    const { effects: all } = this.summary;
    const having = (effect: number): Place[] => [...all.keys()].filter((place) => (all.get(place) as number) & effect);
    const vacated = having(Effect.Vacated);
    if (vacated.length > 0 && this.findOverlap(vacated, having(Effect.Meddled))) {
      const message = `${site.subject()} may move a value out through one pointer, and use it through another`;
      pass.warn(site.key, "OWN001", site.range, message, { help: "pass it places that cannot be the same" });
    }
    for (const [place, effects] of this.summary.effects) {
      if (effects & Effect.Used) {
        const loan = effects & Effect.UsedAged ? place.loan(loanOf(place), "aged") : loanOf(place);
        use(pass, this.loans(loan), site);
      }
      const access = effects & (Effect.Read | Effect.Written | Effect.Meddled | Effect.Vacated);
      if (access === 0) continue;
      const isSelf = place.root.origin?.root.variable?.index === 0;
      const mayOwn = place.type === null || pass.drops(place.type);
      for (const each of this.places(place)) touch(pass, each, access, site, mayOwn, isSelf ? dropped : null);
    }
  }

  stores(map: ReadonlyMap<Root, Contents>, onlyOutside = false): { place: Place; value: Contents; isOnly: boolean }[] {
    return [...map].flatMap(([root, held]) => {
      const targets = this.targets(root).filter(({ place }) => this.pass.canHoldLoans(place));
      // Merged places are all given the same, which is then worked out once.
      const shared = root.isBoundless ? this.contents(held) : null;
      return targets.flatMap((target) => {
        if (onlyOutside && target.place.root.origin === null) return [];
        const value = root.isBoundless ? shared : this.contents(held, root, target);
        if (target.shifted) return { place: target.place.child(ANY), value: part(value, ANY), isOnly: false };
        return { place: target.place, value, isOnly: targets.length === 1 };
      });
    });
  }

  heap(): [Place, Contents][] {
    return [...this.summary.heap].map(([root, value]) => [this.targets(root)[0].place, this.contents(value)]);
  }

  /** While the callee's root `only` is stored into one `target`, it keeps what that held, not what the others did. */
  contents(value: Contents, only?: Root, target?: Loan): Contents {
    if (value === null || this.pass.budget < 0) return null;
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
      this.pass.spend(sizeOf(initial));
    }
    if (value.parts === null) return whole;
    const parts = new Map<number, Contents>();
    for (const key of value.parts.keys()) parts.set(key, this.contents(value.parts.get(key) as Contents, only, target));
    if (whole === null || parts.has(ANY)) return composed(parts);
    for (const [key, each] of parts) whole = storedAt(whole, [key], each, true);
    return whole;
  }

  private outlivedInitial(value: Contents): Contents {
    if (!this.outliving.has(value)) this.outliving.set(value, this.outlived(value, null));
    return this.outliving.get(value) as Contents;
  }

  /** `value` after the callee's endings. Those through `known` it has accounted for, and some spare the parameter `spared`. */
  private outlived(value: Contents, known: Root | null, spared: Variable | null = null): Contents {
    if (this.endings.length === 0) return value;
    const after = mapLoans(value, (loan) => {
      const { place } = loan;
      if (!place.isToken) return loan;
      const ends = (each: Ending): boolean =>
        each.key === place.key &&
        each.from !== known &&
        (spared === null || (each.spares !== spared && each.spares !== "all")) &&
        isTokenWithin(place, each.place);
      return this.endings.some(ends) ? ended(this.pass, place.key, this.site) : loan;
    });
    return this.endsOutside ? aged(after) : after;
  }

  private loans(loan: Loan): readonly Loan[] {
    let loans = this.translated.get(loan);
    if (loans === undefined) {
      loans = this.translate(loan);
      this.translated.set(loan, loans);
    }
    this.pass.spend(loan.place.key === DEAD ? 0 : this.targets(loan.place.root).length);
    return loans;
  }

  private translate(loan: Loan): readonly Loan[] {
    const { root, path, key, isToken } = loan.place;
    if (key === DEAD) {
      const death = (): Death => this.summary.storage.deaths.get(root) as Death;
      return [this.pass.storage.dead(this.site.key, root.place.type, death)];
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
    const spared = isToken || root.distance === 1 ? subtreeOf(this.pass, root) : null;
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

  /** The caller's pointers to a root of the callee. */
  private targets(root: Root): readonly Loan[] {
    let loans = this.known.get(root);
    if (loans === undefined) {
      const { origin, place } = root;
      if (origin === null) loans = [loanOf(blockFor(this.pass, this.summary, root, this.site).root.place)];
      else loans = pointers(this.initial(origin)).filter((loan) => this.canBe(loan, place));
      if (root.isBoundless) loans = this.reachable(loans);
      this.known.set(root, loans);
    }
    return loans;
  }

  private canBe(loan: Loan, { type }: Place): boolean {
    const storage = vagueStorage(loan);
    return storage === null || type === null || this.pass.traits.canContain(storage, type);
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

  private reachable(start: readonly Loan[]): Loan[] {
    const vague = (loan: Loan): Loan => loan.place.child(WITHIN).loan(loan, loan.kind, false);
    const reached = new Set(start.map(vague));
    for (const { place } of reached) for (const loan of pointers(this.pass.load(place))) reached.add(vague(loan));
    return [...reached];
  }
}
