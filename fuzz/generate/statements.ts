/** Statements. Each function adds some to its scope's block, and gives null if it does not apply there. */
import {
  aggregate,
  assign,
  at,
  binary,
  builtin,
  cast,
  type Expr,
  field,
  give,
  integer,
  perform,
  type Stmt,
  show,
  size,
  test,
  when,
} from "../model/ast.ts";
import {
  arrayOf,
  BOOL,
  elementOf,
  isNumber,
  PARAM,
  pointee,
  refOf,
  same,
  spanOf,
  type Type,
  U64,
  USIZE,
} from "../model/types.ts";
import { callOf, canCall } from "./calls.ts";
import { COMPARISONS } from "./expressions.ts";
import { digest, NOISE, word } from "./helpers.ts";
import { addKernel } from "./kernels.ts";
import { addLoop } from "./loops.ts";
import { addMatch, addSwitchChain } from "./matches.ts";
import { addOwnership } from "./ownership.ts";
import { anySpan, findPlace, findSequence, fixedLength, reference, sliceOf } from "./places.ts";
import type { Binding, Scope } from "./scope.ts";

export function addStatement(scope: Scope): void {
  const { random, catalogue } = scope;
  const nests = scope.depth < 3 ? 1 : 0;
  const repeats = scope.loops < 2 ? nests : 0;
  random.choose<unknown>(
    [catalogue.theme === "memory" ? 2 : 8, () => addVariable(scope)],
    [16 + scope.depth * 10, () => addAssignment(scope)],
    [scope.loops > 0 ? 1 : 3, () => addShow(scope)],
    [scope.loops > 0 ? 1 : 4, () => addCall(scope)],
    [nests * 6, () => addIf(scope)],
    [4, () => addSelection(scope)],
    [2, () => addPermutation(scope)],
    [repeats * 5, () => addLoop(scope)],
    [repeats * catalogue.weigh("kernels", 3), () => addKernel(scope)],
    [nests * catalogue.weigh("matches", 3), () => addMatch(scope)],
    [nests * catalogue.weigh("matches", 1), () => addSwitchChain(scope)],
    [nests * catalogue.weigh("maybes", 3), () => addPresenceTest(scope)],
    [scope.isEntry && scope.loops === 0 ? 0 : 4, () => addExit(scope)],
    [nests * 2, () => addView(scope)],
    [catalogue.weigh("defers", 4), () => addDefer(scope)],
    [catalogue.weigh("drops", 24), () => addOwnership(scope)],
    [catalogue.weigh("library", 3), () => addLibraryWrite(scope)],
    [1, () => (scope.dares() ? scope.body.push({ kind: "expect", value: scope.value(BOOL) }) : null)],
  );
}

function addVariable(scope: Scope): Binding {
  const { random, catalogue, func } = scope;
  const type = func.item !== null && random.chance(0.4) ? PARAM : catalogue.valueType();
  if (type.kind === "array" && random.chance(0.6)) return scope.variable(type);
  return scope.declare(type, scope.value(type, random.between(1, 3)), random.chance(0.75));
}

function findTarget(scope: Scope, wanted: (type: Type) => boolean): Expr | null {
  return findPlace(scope, (type, mutable, root) => mutable && root.expr.type !== NOISE && wanted(type))?.expr ?? null;
}

function addAssignment(scope: Scope): number | null {
  const { random } = scope;
  const whole = random.chance(0.25);
  const target = findTarget(scope, (type) =>
    whole ? !isNumber(type) : elementOf(type) === null && type.kind !== "record",
  );
  if (target === null) return null;
  const { type } = target;
  const value = scope.value(type, random.between(1, 3));
  // Folding the old value in keeps earlier work alive.
  const ops = type.kind === "int" ? (["+", "+", "-", "^"] as const) : (["+", "-"] as const);
  return scope.body.push(
    assign(target, isNumber(type) && random.chance(0.6) ? binary(target, random.pick(ops), value) : value),
  );
}

/** A record or an array gets its own parts in another order. */
function addPermutation(scope: Scope): number | null {
  const { random } = scope;
  const isShort = (type: Type): boolean => type.kind === "array" && type.length !== null && type.length < 10;
  const found = findPlace(
    scope,
    (type, mutable) => mutable && type !== NOISE && (type.kind === "record" || isShort(type)),
    -1,
  );
  const target = (found ?? scope.variable(arrayOf(random.pick(scope.catalogue.numbers), random.between(2, 5)))).expr;
  const { type } = target;
  const parts =
    type.kind === "record"
      ? type.fields.map((_, index) => field(target, index))
      : Array.from({ length: fixedLength(target) ?? 0 }, (_, index) => at(target, size(index)));
  const alike = (part: Expr): Expr => random.pick(parts.filter((other) => same(other.type, part.type)));
  return scope.body.push(assign(target, aggregate(type, parts.map(alike))));
}

/** A minimum, a maximum, a count, a swap or another short branch that could become a select. */
function addSelection(scope: Scope): number | null {
  const { random } = scope;
  const target = findTarget(scope, isNumber);
  if (target === null) return null;
  const other = scope.declare(target.type, scope.value(target.type, 1), true).expr;
  const condition = random.chance(0.7) ? test(other, random.pick(COMPARISONS), target) : scope.value(BOOL, 1);
  if (target.type.kind === "int" && random.chance(0.25)) {
    const counted = assign(target, binary(target, random.pick(["+", "-"]), integer(target.type, 1)));
    return scope.body.push(when(condition, [counted]));
  }
  if (random.chance(0.3)) return scope.body.push(when(condition, swap(scope.nested(), target, other)));
  return scope.body.push(
    when(condition, [assign(target, other)], random.chance(0.4) ? [assign(target, scope.value(target.type, 1))] : []),
  );
}

export function swap(scope: Scope, left: Expr, right: Expr): Stmt[] {
  const held = scope.declareHidden(left.type, left, false);
  scope.body.push(assign(left, right), assign(right, held));
  return scope.body;
}

/** A number that depends on all that a binding holds. */
export function observe(scope: Scope, { expr, role }: Binding): Expr {
  if (expr.type === PARAM && scope.func.item === "Digest<T>") {
    return { kind: "digest", type: U64, base: { kind: "borrow", type: refOf(PARAM, false), base: expr } };
  }
  const isSliced = expr.type.kind === "ref" && pointee(expr.type).kind !== "record";
  return expr.type.kind === "world" || (isSliced && role === "frozen") ? word(0) : digest(scope.catalogue, expr);
}

function addShow(scope: Scope): number | null {
  const { world, random } = scope;
  return world && scope.body.push(perform(show(world, observe(scope, random.pick(scope.bindings.slice(-6))))));
}

export function addCall(scope: Scope, callee = scope.random.pickOrNull(scope.catalogue.callable)): unknown {
  if (callee === null || !canCall(scope, callee)) return null;
  const value = callOf(scope, callee, 1);
  if (value.type.kind === "void") return scope.body.push(perform(value));
  return scope.declare(value.type, value, scope.random.chance(0.5));
}

function addIf(scope: Scope): number {
  const { random } = scope;
  const condition = scope.value(BOOL, random.between(1, 2));
  return scope.body.push(
    when(condition, scope.nested().fill(1, 3), random.chance(0.45) ? scope.nested().fill(1, 2) : []),
  );
}

function addPresenceTest(scope: Scope): number | null {
  const maybe = findPlace(scope, (type) => type.kind === "maybe")?.expr;
  if (maybe?.type.kind !== "maybe") return null;
  const base = scope.declare(maybe.type, maybe, false).expr;
  const present = scope.nested({ expr: { kind: "payload", type: maybe.type.inner, base }, mutable: false });
  return scope.body.push(when({ kind: "has", type: BOOL, base }, present.fill(1, 2), scope.nested().fill(0, 1)));
}

export function resultOf(scope: Scope): Expr | null {
  const { result } = scope.func;
  if (result.kind === "maybe" && result.inner.kind !== "maybe" && scope.random.chance(0.7)) {
    return { kind: "present", type: result, base: scope.value(result.inner) };
  }
  return result.kind === "void" ? null : scope.value(result);
}

function addExit(scope: Scope): number {
  const { random, func, isEntry } = scope;
  const condition = scope.value(BOOL, 2);
  const block = scope.nested();
  block.fill(0, scope.depth < 3 ? 1 : 0);
  const exit = random.choose<Stmt>(
    [scope.loops > 0 ? 30 : 0, () => ({ kind: scope.canContinue && random.chance(0.5) ? "continue" : "break" })],
    [isEntry ? 1 : 10, () => give(resultOf(block))],
    [func.raises !== "errors" ? 0 : isEntry ? 1 : 30, () => ({ kind: "raise" })],
  );
  return scope.body.push(when(condition, [...block.body, exit]));
}

/** A view or a reference in a variable. To the end of the block, what it is of can at most be read. */
function addView(scope: Scope): number | null {
  const { random, catalogue } = scope;
  const mutable = random.chance(0.6);
  const record = random.chance(0.5) ? random.pickOrNull(catalogue.records) : null;
  const { root, expr } =
    record === null
      ? findSequence(scope, null, mutable, ({ role }) => role === undefined)
      : reference(scope, refOf(record, mutable));
  if (root.role !== undefined || root.expr.kind !== "name") return null;
  const condition = scope.value(BOOL, 0);
  const block = scope.nested();
  const type = record === null ? spanOf(elementOf(expr.type) as Type, mutable) : refOf(record, mutable);
  const make = (): Expr => (type.kind === "span" ? sliceOf(scope, expr, type, catalogue.length()) : expr);
  // Views that lie in memory hide what they point into.
  const inRow = (): Expr => {
    const index = block.declareHidden(USIZE, binary(scope.value(USIZE, 0), "%", size(2)), false);
    const row = aggregate(arrayOf(type, 2), [make(), make()]);
    return at(block.declareHidden(row.type, row, false), index);
  };
  const view = type.kind === "span" && random.chance(0.4) ? inRow() : block.declareHidden(type, make(), false);
  const frozen: Binding[] = type.kind === "ref" && mutable ? [] : [{ ...root, mutable: false, role: "frozen" }];
  block.bindings = [
    ...scope.bindings.filter((binding) => binding !== root),
    ...frozen,
    { expr: view, mutable: false, role: "view" },
  ];
  return scope.body.push(when(condition, block.fill(2, 4)));
}

function addDefer(scope: Scope): number | null {
  const { world, random, catalogue } = scope;
  const callee = random.pickOrNull(catalogue.callable.filter((each) => canCall(scope, each)));
  if (callee !== null && random.chance(0.4)) return scope.body.push({ kind: "defer", value: callOf(scope, callee, 1) });
  return (
    world &&
    scope.body.push({ kind: "defer", value: show(world, cast(scope.value(random.pick(catalogue.integers)), U64)) })
  );
}

function addLibraryWrite(scope: Scope): number {
  const { random, catalogue } = scope;
  const inner = random.chance(0.7) ? random.pick(catalogue.numbers) : catalogue.valueType(true);
  const target = anySpan(scope, inner, true, ({ role }) => role === undefined);
  const copies = random.chance(0.6);
  const operand = copies ? anySpan(scope, inner, false) : scope.value(inner, 1);
  return scope.body.push(perform(builtin(copies ? "copyItems" : "fillItems", USIZE, target, operand)));
}
