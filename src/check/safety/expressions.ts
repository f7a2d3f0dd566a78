/** Follows expressions in the order of their evaluation, and gives the loans that each value carries. */
import { isPlace } from "../body/places.ts";
import { type Contents, carrying, composed, holding, join, MAX_PARTS, part, pointers } from "../flow/contents.ts";
import { ANY, keyOf, type Loan, PAYLOAD, type Place, PRESENCE, WITHIN } from "../flow/places.ts";
import { meet } from "../flow/state.ts";
import { type Branches, splitCondition } from "../flow/walk.ts";
import { isTable } from "../invariant.ts";
import type { Expr, ExprOf } from "../program.ts";
import { unqualified } from "../types.ts";
import { spoilArenas } from "./allocators.ts";
import { deliverBuffers, moveBuffers } from "./buffers.ts";
import { applyCall, onlyMeasures, useArguments } from "./calls.ts";
import { Effect, possible, put, use } from "./memory.ts";
import { markMoved, type Pin, pin, touch } from "./moves.ts";
import type { SafetyPass } from "./pass.ts";
import { siteOf } from "./site.ts";
import { loanOf, PRESENT, Precision } from "./storage.ts";
import { release, temporary, viewedCopy, withTemporaries } from "./temporaries.ts";

/** Where an expression that names storage leads: what a reference to it would carry. */
export interface Location {
  readonly loans: readonly Loan[];
  /** Whether a pointer leads there. */
  readonly isIndirect: boolean;
}

export function placesOf({ loans }: Location): Place[] {
  return loans.filter(({ place }) => !place.isToken).map(({ place }) => place);
}

export function isCertain(pass: SafetyPass, places: readonly Place[]): boolean {
  return places.length === 1 && pass.storage.isSingle(places[0]);
}

/** A place of an owning type is moved, unless it is only `inspected`. */
export function evaluate(pass: SafetyPass, expr: Expr, inspected = false): Contents {
  switch (expr.kind) {
    case "int":
    case "float":
    case "string":
    case "null":
    case "static":
    case "constant":
      return null;
    case "local":
      if (expr.type.kind === "int" && pass.reads === null) return null;
      return read(pass, expr, inspected);
    case "deref":
    case "field":
    case "index":
    case "payload":
      return read(pass, expr, inspected);
    case "has":
      access(pass, expr.base, step(locate(pass, expr.base), PRESENCE), false);
      return null;
    case "borrow":
      return carrying(lend(pass, expr.operand));
    case "slice":
      return slice(pass, expr);
    case "convert":
      return evaluate(pass, expr.operand);
    case "present":
      return holding(PAYLOAD, evaluate(pass, expr.operand));
    case "cast":
    case "negate":
    case "not":
    case "complement":
      evaluate(pass, expr.operand);
      return null;
    case "arithmetic":
      evaluate(pass, expr.left);
      evaluate(pass, expr.right);
      return null;
    case "compare":
      useArguments(pass, [expr.left, expr.right], operands(pass, [expr.left, expr.right]), null);
      return null;
    case "and":
    case "or":
      pass.state = meet(...branch(pass, expr));
      return null;
    case "record":
      return aggregate(operands(pass, expr.fields));
    case "array":
      return aggregate(operands(pass, expr.elements));
    case "choice": {
      const payload = expr.payload && evaluate(pass, expr.payload);
      return pass.storage.precision === Precision.Paths ? holding(expr.index, payload) : part(payload, WITHIN);
    }
    case "repeat":
      return holding(ANY, repeat(pass, expr));
    case "call":
    case "interfaceCall":
      if (!onlyMeasures(expr)) return applyCall(pass, expr, evaluateArguments(pass, expr.args));
      pass.argumentDepth++;
      evaluate(pass, expr.args[0], true);
      pass.argumentDepth--;
      return null;
    case "stream":
      useArguments(pass, [expr.world, expr.bytes], evaluateArguments(pass, [expr.world, expr.bytes]), null);
      return null;
    case "handle":
      return recover(pass, evaluate(pass, expr.call), expr.fallback);
    case "unwrap":
      return recover(pass, part(evaluate(pass, expr.operand), PAYLOAD), expr.fallback);
  }
}

export function branch(pass: SafetyPass, condition: Expr): Branches {
  return splitCondition(pass, condition, (expr) => {
    evaluate(pass, expr);
    return [pass.state, pass.state];
  });
}

export function locate(pass: SafetyPass, expr: Expr): Location {
  switch (expr.kind) {
    case "local":
      return { loans: [loanOf(pass.root(expr.local).place)], isIndirect: false };
    case "constant":
      return { loans: [], isIndirect: false };
    case "field":
      return step(locate(pass, expr.base), expr.index);
    case "payload": {
      const maybe = locate(pass, expr.base);
      return { ...maybe, loans: [...step(maybe, PAYLOAD).loans, ...tokensOf(maybe, PRESENT)] };
    }
    case "deref":
      return { loans: pointers(evaluate(pass, expr.operand, true)), isIndirect: true };
    case "index": {
      const base = elements(pass, expr.base, false);
      const loans = across(pass, expr, base.loans, [expr.index]);
      return step({ ...base, loans }, keyOf(expr.index));
    }
    default: {
      const value = evaluate(pass, expr);
      if (value === null && !pass.drops(expr.type)) return { loans: [], isIndirect: false };
      const place = temporary(pass, expr, "value", value, true);
      deliverBuffers(pass, expr, [place]);
      return { loans: [loanOf(place)], isIndirect: false };
    }
  }
}

/** The array that `base` is or views. */
function elements(pass: SafetyPass, base: Expr, lends: boolean): Location {
  if (unqualified(base.type).kind !== "array") return { loans: pointers(evaluate(pass, base, true)), isIndirect: true };
  return lends ? { loans: lend(pass, base), isIndirect: false } : locate(pass, base);
}

export function step({ loans, isIndirect }: Location, key: number): Location {
  const inside = (loan: Loan): Loan => loan.place.child(loan.shifted ? ANY : key).loan(loan, loan.kind, false);
  return { loans: loans.map(inside), isIndirect };
}

export function tokensOf(location: Location, key: number): Loan[] {
  return placesOf(location).map((place) => loanOf(place.child(key)));
}

/** Whether evaluating it can end no loan. */
export function isHarmless(pass: SafetyPass, expr: Expr | null): boolean {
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
      return !pass.drops(expr.type);
    case "field":
      return !pass.drops(expr.type) && (expr.base.kind === "local" || isHarmless(pass, expr.base));
    case "deref":
    case "cast":
    case "convert":
      return isHarmless(pass, expr.operand);
    case "arithmetic":
      return isHarmless(pass, expr.left) && isHarmless(pass, expr.right);
    default:
      return false;
  }
}

/** Evaluates `later` while the pointer of `owner` waits, and gives that as they leave it. */
function across(
  pass: SafetyPass,
  owner: Expr,
  loans: readonly Loan[],
  later: readonly (Expr | null)[],
): readonly Loan[] {
  const waits = loans.length > 0 && !later.every((expr) => isHarmless(pass, expr));
  const held = waits ? temporary(pass, owner, "pointer", carrying(loans), false) : null;
  for (const expr of later) if (expr !== null) evaluate(pass, expr);
  return held === null ? loans : pointers(release(pass, held));
}

/** The storage at `location` is read. */
export function access(pass: SafetyPass, expr: Expr, location: Location, mayOwn: boolean): void {
  const site = siteOf(expr);
  use(pass, location.loans, site);
  for (const { place } of location.loans) touch(pass, place, Effect.Read, site, mayOwn);
}

/** Locates `expr`, and notes what decides which place it is. */
export function locatePinned(pass: SafetyPass, expr: Expr): [Location, Pin] {
  const enclosing = pass.reads;
  const reads: Place[] = [];
  pass.reads = reads;
  const location = locate(pass, expr);
  pass.reads = enclosing;
  return [location, pin(pass, expr, reads)];
}

/** A payload's binding is a copy, and what it owns is still the subject's. Gives that, and the pin of the subject. */
export function atOwner(pass: SafetyPass, location: Location, pinned: Pin | null): [Location, Pin | null] {
  const [copy] = placesOf(location);
  const binding = copy === undefined || location.isIndirect ? undefined : pass.bindings.get(copy.root);
  if (binding === undefined) return [location, pinned];
  const subject = pointers(pass.load(binding.pointer));
  const loans = subject.map((loan) => loan.place.child(binding.index).descendant(copy.path).loan(loan));
  return [{ loans: [...loans, loanOf(copy.child(PRESENT))], isIndirect: binding.isIndirect }, binding.pin];
}

function read(pass: SafetyPass, expr: Expr, inspected: boolean): Contents {
  if (!pass.drops(expr.type)) {
    const location = locate(pass, expr);
    access(pass, expr, location, false);
    return copied(pass, expr, placesOf(location), inspected);
  }
  const [location, pinned] = atOwner(pass, ...locatePinned(pass, expr));
  const places = placesOf(location);
  access(pass, expr, location, true);
  if (inspected) return copied(pass, expr, places, true);
  const certain = isCertain(pass, places);
  const transit = temporary(pass, expr, "transit", null, false);
  for (const place of places) moveBuffers(pass, place, transit, certain);
  const value = copied(pass, expr, places, true);
  for (const place of places) {
    markMoved(pass, place, expr, location.isIndirect, certain ? null : pinned);
    if (certain) put(pass, place, null, true);
  }
  return value;
}

function copied(pass: SafetyPass, expr: Expr, places: readonly Place[], inspected: boolean): Contents {
  if (!pass.points(expr.type)) return null;
  if (places.length > 1) pass.spend(places.length);
  const value = places.reduce<Contents>((all, place) => join(all, pass.load(place)), null);
  if (!inspected) spoilArenas(pass, places, pass.instance.concrete(expr.type), siteOf(expr));
  return possible(pass, value, expr.type);
}

function slice(pass: SafetyPass, expr: ExprOf<"slice">): Contents {
  const { base, from, to } = expr;
  const loans = across(pass, expr, elements(pass, base, true).loans, [from, to]);
  const shifts = from !== null && keyOf(from) !== 0;
  return carrying(shifts ? loans.map((loan) => loan.place.loan(loan, loan.kind, !loan.place.isToken)) : loans);
}

function lend(pass: SafetyPass, operand: Expr): readonly Loan[] {
  if (isTable(operand)) return [];
  const location = locate(pass, operand);
  if (pass.drops(operand.type)) return atOwner(pass, location, null)[0].loans;
  if (isPlace(operand)) return location.loans;
  return [loanOf(viewedCopy(pass, operand, copied(pass, operand, placesOf(location), false)))];
}

/** Each waits in a temporary while the later ones are evaluated, which may end its loans, or leave and drop it. */
function operands(pass: SafetyPass, exprs: readonly Expr[]): Contents[] {
  const last = exprs.findLastIndex((expr) => !isHarmless(pass, expr));
  const waiting: (Place | undefined)[] = [];
  const values = exprs.map((expr, at) => {
    const value = evaluate(pass, expr);
    if (value !== null && at < last) waiting[at] = temporary(pass, expr, "operand", value, true);
    return value;
  });
  return values.map((value, at) => (waiting[at] === undefined ? value : release(pass, waiting[at])));
}

/** A callee may drop what it is given at once, so views of that end before the call. */
function evaluateArguments(pass: SafetyPass, args: readonly Expr[]): Contents[] {
  pass.argumentDepth++;
  const values = operands(pass, args);
  pass.argumentDepth--;
  if (!args.some(({ type }) => pass.drops(type))) return values;
  const waiting = args.map((arg, at) => temporary(pass, arg, "argument", values[at], false));
  for (const arg of args) deliverBuffers(pass, arg, []);
  return waiting.map((place) => release(pass, place));
}

function aggregate(values: readonly Contents[]): Contents {
  const parts = new Map<number, Contents>();
  values.forEach((value, index) => {
    const key = parts.size < MAX_PARTS ? index : ANY;
    if (value !== null) parts.set(key, join(parts.get(key) ?? null, value));
  });
  return composed(parts);
}

/** Elements are evaluated until one more shows nothing new. Inside another repeat that one does the repeating. */
function repeat(pass: SafetyPass, expr: ExprOf<"repeat">): Contents {
  if (isHarmless(pass, expr.value) && !pass.traits.holdsArena(pass.instance.concrete(expr.type))) {
    return evaluate(pass, expr.value);
  }
  const enclosing = pass.repeat;
  const done = temporary(pass, expr.value, "elements", null, false);
  for (let round = 0, isNew = true; isNew; round++) {
    const before = pass.state;
    const isLater = round > 0 || enclosing?.isLater === true;
    pass.repeat = { temporaries: (enclosing ?? pass).temporaries, isLater };
    withTemporaries(pass, () => put(pass, done, evaluate(pass, expr.value), false));
    pass.state = meet(before, pass.state);
    isNew = round === 0 ? enclosing?.isLater !== true : pass.state !== before;
  }
  pass.repeat = enclosing;
  return release(pass, done);
}

function recover(pass: SafetyPass, value: Contents, fallback: Expr | null): Contents {
  if (fallback === null) {
    pass.mayLeave();
    return value;
  }
  const succeeded = pass.state;
  const either = join(value, evaluate(pass, fallback));
  pass.state = meet(succeeded, pass.state);
  return either;
}
