/** Follows expressions in the order of their evaluation, and gives the loans that each value carries. */
import { isPlace } from "../body/places.ts";
import { ANY, keyOf, type Loan, PAYLOAD, type Place, PRESENCE, WITHIN } from "../dataflow/places.ts";
import { carrying, composed, holding, join, MAX_PARTS, type PointsTo, part, pointers } from "../dataflow/points-to.ts";
import { meet } from "../dataflow/state.ts";
import { type Branches, splitCondition } from "../dataflow/walk.ts";
import { isTable } from "../invariant.ts";
import type { Expr, ExprOf } from "../program.ts";
import { unqualified } from "../types.ts";
import { invalidateArenas } from "./allocators.ts";
import { deliverBuffers, moveBuffers } from "./buffers.ts";
import { applyCall, onlyMeasures, useArguments } from "./calls.ts";
import { Effect, possible, put, use } from "./memory.ts";
import { markMoved, type Pin, pin, touch } from "./moves.ts";
import { siteOf } from "./site.ts";
import { loanOf, PRESENT, Precision } from "./storage.ts";
import { release, temporary, viewedCopy, withTemporaries } from "./temporaries.ts";
import type { SafetyWalk } from "./walk.ts";

/** Where an expression that names storage leads: what a reference to it would carry. */
export interface PlaceLoans {
  readonly loans: readonly Loan[];
  /** Whether a pointer leads there. */
  readonly isIndirect: boolean;
}

export function placesOf({ loans }: PlaceLoans): Place[] {
  return loans.filter(({ place }) => !place.isToken).map(({ place }) => place);
}

export function isCertain(walk: SafetyWalk, places: readonly Place[]): boolean {
  return places.length === 1 && walk.storage.isSingle(places[0]);
}

/** A place of an owning type is moved, unless it is only `inspected`. */
export function evaluate(walk: SafetyWalk, expr: Expr, inspected = false): PointsTo {
  switch (expr.kind) {
    case "int":
    case "float":
    case "string":
    case "null":
    case "static":
    case "constant":
      return null;
    case "local":
      if (expr.type.kind === "int" && walk.reads === null) return null;
      return read(walk, expr, inspected);
    case "deref":
    case "field":
    case "index":
    case "payload":
      return read(walk, expr, inspected);
    case "has":
      access(walk, expr.base, step(locate(walk, expr.base), PRESENCE), false);
      return null;
    case "borrow":
      return carrying(lend(walk, expr.operand));
    case "slice":
      return slice(walk, expr);
    case "convert":
      return evaluate(walk, expr.operand);
    case "present":
      return holding(PAYLOAD, evaluate(walk, expr.operand));
    case "cast":
    case "negate":
    case "not":
    case "complement":
      evaluate(walk, expr.operand);
      return null;
    case "arithmetic":
      evaluate(walk, expr.left);
      evaluate(walk, expr.right);
      return null;
    case "compare":
      useArguments(walk, [expr.left, expr.right], operands(walk, [expr.left, expr.right]), null);
      return null;
    case "and":
    case "or":
      walk.state = meet(...branch(walk, expr));
      return null;
    case "record":
      return aggregate(operands(walk, expr.fields));
    case "array":
      return aggregate(operands(walk, expr.elements));
    case "choice": {
      const payload = expr.payload && evaluate(walk, expr.payload);
      return walk.storage.precision === Precision.Paths ? holding(expr.index, payload) : part(payload, WITHIN);
    }
    case "repeat":
      return holding(ANY, repeat(walk, expr));
    case "call":
    case "interfaceCall":
      if (!onlyMeasures(expr)) return applyCall(walk, expr, evaluateArguments(walk, expr.args));
      walk.argumentDepth++;
      evaluate(walk, expr.args[0], true);
      walk.argumentDepth--;
      return null;
    case "stream":
      useArguments(walk, [expr.world, expr.bytes], evaluateArguments(walk, [expr.world, expr.bytes]), null);
      return null;
    case "handle":
      return recover(walk, evaluate(walk, expr.call), expr.fallback);
    case "unwrap":
      return recover(walk, part(evaluate(walk, expr.operand), PAYLOAD), expr.fallback);
  }
}

export function branch(walk: SafetyWalk, condition: Expr): Branches {
  return splitCondition(walk, condition, (expr) => {
    evaluate(walk, expr);
    return [walk.state, walk.state];
  });
}

export function locate(walk: SafetyWalk, expr: Expr): PlaceLoans {
  switch (expr.kind) {
    case "local":
      return { loans: [loanOf(walk.root(expr.local).place)], isIndirect: false };
    case "constant":
      return { loans: [], isIndirect: false };
    case "field":
      return step(locate(walk, expr.base), expr.index);
    case "payload": {
      const maybe = locate(walk, expr.base);
      return { ...maybe, loans: [...step(maybe, PAYLOAD).loans, ...tokensOf(maybe, PRESENT)] };
    }
    case "deref":
      return { loans: pointers(evaluate(walk, expr.operand, true)), isIndirect: true };
    case "index": {
      const base = elements(walk, expr.base, false);
      const loans = across(walk, expr, base.loans, [expr.index]);
      return step({ ...base, loans }, keyOf(expr.index));
    }
    default: {
      const value = evaluate(walk, expr);
      if (value === null && !walk.drops(expr.type)) return { loans: [], isIndirect: false };
      const place = temporary(walk, expr, "value", value, true);
      deliverBuffers(walk, expr, [place]);
      return { loans: [loanOf(place)], isIndirect: false };
    }
  }
}

/** The array that `base` is or views. */
function elements(walk: SafetyWalk, base: Expr, lends: boolean): PlaceLoans {
  if (unqualified(base.type).kind !== "array") return { loans: pointers(evaluate(walk, base, true)), isIndirect: true };
  return lends ? { loans: lend(walk, base), isIndirect: false } : locate(walk, base);
}

export function step({ loans, isIndirect }: PlaceLoans, key: number): PlaceLoans {
  const inside = (loan: Loan): Loan => loan.place.child(loan.shifted ? ANY : key).loan(loan, loan.kind, false);
  return { loans: loans.map(inside), isIndirect };
}

export function tokensOf(location: PlaceLoans, key: number): Loan[] {
  return placesOf(location).map((place) => loanOf(place.child(key)));
}

/** Whether evaluating it can end no loan. */
export function isHarmless(walk: SafetyWalk, expr: Expr | null): boolean {
  if (expr === null) return true;
  switch (expr.kind) {
    case "int":
    case "float":
    case "string":
    case "null":
    case "static":
    case "constant":
      return true;
    case "local":
      return !walk.drops(expr.type);
    case "field":
      return !walk.drops(expr.type) && (expr.base.kind === "local" || isHarmless(walk, expr.base));
    case "deref":
    case "cast":
    case "convert":
      return isHarmless(walk, expr.operand);
    case "arithmetic":
      return isHarmless(walk, expr.left) && isHarmless(walk, expr.right);
    default:
      return false;
  }
}

/** Evaluates `later` while the pointer of `owner` waits, and gives that as they leave it. */
function across(
  walk: SafetyWalk,
  owner: Expr,
  loans: readonly Loan[],
  later: readonly (Expr | null)[],
): readonly Loan[] {
  const waits = loans.length > 0 && !later.every((expr) => isHarmless(walk, expr));
  const held = waits ? temporary(walk, owner, "pointer", carrying(loans), false) : null;
  for (const expr of later) if (expr !== null) evaluate(walk, expr);
  return held === null ? loans : pointers(release(walk, held));
}

/** The storage at `location` is read. */
export function access(walk: SafetyWalk, expr: Expr, location: PlaceLoans, mayOwn: boolean): void {
  const site = siteOf(expr);
  use(walk, location.loans, site);
  for (const { place } of location.loans) touch(walk, place, Effect.Read, site, mayOwn);
}

/** Locates `expr`, and notes what decides which place it is. */
export function locatePinned(walk: SafetyWalk, expr: Expr): [PlaceLoans, Pin] {
  const enclosing = walk.reads;
  const reads: Place[] = [];
  walk.reads = reads;
  const location = locate(walk, expr);
  walk.reads = enclosing;
  return [location, pin(walk, expr, reads)];
}

/** A payload's binding is a copy, and what it owns is still the subject's. Gives that, and the pin of the subject. */
export function atOwner(walk: SafetyWalk, location: PlaceLoans, pinned: Pin | null): [PlaceLoans, Pin | null] {
  const [copy] = placesOf(location);
  const binding = copy === undefined || location.isIndirect ? undefined : walk.bindings.get(copy.root);
  if (binding === undefined) return [location, pinned];
  const subject = pointers(walk.load(binding.pointer));
  const loans = subject.map((loan) => loan.place.child(binding.index).descendant(copy.path).loan(loan));
  return [{ loans: [...loans, loanOf(copy.child(PRESENT))], isIndirect: binding.isIndirect }, binding.pin];
}

function read(walk: SafetyWalk, expr: Expr, inspected: boolean): PointsTo {
  if (!walk.drops(expr.type)) {
    const location = locate(walk, expr);
    access(walk, expr, location, false);
    return copied(walk, expr, placesOf(location), inspected);
  }
  const [location, pinned] = atOwner(walk, ...locatePinned(walk, expr));
  const places = placesOf(location);
  access(walk, expr, location, true);
  if (inspected) return copied(walk, expr, places, true);
  const certain = isCertain(walk, places);
  const transit = temporary(walk, expr, "transit", null, false);
  for (const place of places) moveBuffers(walk, place, transit, certain);
  const value = copied(walk, expr, places, true);
  for (const place of places) {
    markMoved(walk, place, expr, location.isIndirect, certain ? null : pinned);
    if (certain) put(walk, place, null, true);
  }
  return value;
}

function copied(walk: SafetyWalk, expr: Expr, places: readonly Place[], inspected: boolean): PointsTo {
  if (!walk.points(expr.type)) return null;
  if (places.length > 1) walk.spend(places.length);
  const value = places.reduce<PointsTo>((all, place) => join(all, walk.load(place)), null);
  if (!inspected) invalidateArenas(walk, places, walk.instance.concrete(expr.type), siteOf(expr));
  return possible(walk, value, expr.type);
}

function slice(walk: SafetyWalk, expr: ExprOf<"slice">): PointsTo {
  const { base, from, to } = expr;
  const loans = across(walk, expr, elements(walk, base, true).loans, [from, to]);
  const shifts = from !== null && keyOf(from) !== 0;
  return carrying(shifts ? loans.map((loan) => loan.place.loan(loan, loan.kind, !loan.place.isToken)) : loans);
}

function lend(walk: SafetyWalk, operand: Expr): readonly Loan[] {
  if (isTable(operand)) return [];
  const location = locate(walk, operand);
  if (walk.drops(operand.type)) return atOwner(walk, location, null)[0].loans;
  if (isPlace(operand)) return location.loans;
  return [loanOf(viewedCopy(walk, operand, copied(walk, operand, placesOf(location), false)))];
}

/** Each waits in a temporary while the later ones are evaluated, which may end its loans, or leave and drop it. */
function operands(walk: SafetyWalk, exprs: readonly Expr[]): PointsTo[] {
  const last = exprs.findLastIndex((expr) => !isHarmless(walk, expr));
  const waiting: (Place | undefined)[] = [];
  const values = exprs.map((expr, at) => {
    const value = evaluate(walk, expr);
    if (value !== null && at < last) waiting[at] = temporary(walk, expr, "operand", value, true);
    return value;
  });
  return values.map((value, at) => (waiting[at] === undefined ? value : release(walk, waiting[at])));
}

/** A callee may drop what it is given at once, so views of that end before the call. */
function evaluateArguments(walk: SafetyWalk, args: readonly Expr[]): PointsTo[] {
  walk.argumentDepth++;
  const values = operands(walk, args);
  walk.argumentDepth--;
  if (!args.some(({ type }) => walk.drops(type))) return values;
  const waiting = args.map((arg, at) => temporary(walk, arg, "argument", values[at], false));
  for (const arg of args) deliverBuffers(walk, arg, []);
  return waiting.map((place) => release(walk, place));
}

function aggregate(values: readonly PointsTo[]): PointsTo {
  const parts = new Map<number, PointsTo>();
  values.forEach((value, index) => {
    const key = parts.size < MAX_PARTS ? index : ANY;
    if (value !== null) parts.set(key, join(parts.get(key) ?? null, value));
  });
  return composed(parts);
}

/** Elements are evaluated until one more shows nothing new. Inside another repeat that one does the repeating. */
function repeat(walk: SafetyWalk, expr: ExprOf<"repeat">): PointsTo {
  if (isHarmless(walk, expr.value) && !walk.traits.holdsArena(walk.instance.concrete(expr.type))) {
    return evaluate(walk, expr.value);
  }
  const enclosing = walk.repeat;
  const done = temporary(walk, expr.value, "elements", null, false);
  for (let iteration = 0, isNew = true; isNew; iteration++) {
    const before = walk.state;
    const isLater = iteration > 0 || enclosing?.isLater === true;
    walk.repeat = { temporaries: (enclosing ?? walk).temporaries, isLater };
    withTemporaries(walk, () => put(walk, done, evaluate(walk, expr.value), false));
    walk.state = meet(before, walk.state);
    isNew = iteration === 0 ? enclosing?.isLater !== true : walk.state !== before;
  }
  walk.repeat = enclosing;
  return release(walk, done);
}

function recover(walk: SafetyWalk, value: PointsTo, fallback: Expr | null): PointsTo {
  if (fallback === null) {
    walk.mayLeave();
    return value;
  }
  const succeeded = walk.state;
  const either = join(value, evaluate(walk, fallback));
  walk.state = meet(succeeded, walk.state);
  return either;
}
