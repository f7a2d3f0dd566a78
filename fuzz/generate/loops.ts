/** Loops, in the many ways that a program can count. One that never ends is thrown away with its program. */
import { assign, binary, cast, type Expr, integer, lengthOf, literal, named, size, test, when } from "../model/ast.ts";
import { BOOL, elementOf, INTEGERS, type IntType, UNSIGNED, USIZE } from "../model/types.ts";
import { findPlace } from "./places.ts";
import type { Scope } from "./scope.ts";

/** The values from `from` up to but excluding `to`. */
export interface Range {
  readonly type: IntType;
  readonly from: Expr;
  readonly to: Expr;
}

/** Adds a loop over `range`, upwards or downwards, whose body `fill` makes. */
export function countOver(scope: Scope, { type, from, to }: Range, fill: (body: Scope, counter: Expr) => void): number {
  const { random } = scope;
  const one = integer(type, 1);
  const below = from.kind === "literal" && Number(from.value) >= 0 ? (to.kind === "cast" ? to.base : to) : undefined;
  const form = random.choose([10, () => "for"], [7, () => "up"], [3, () => "down"]);
  if (form === "for") {
    const name = scope.catalogue.name("i");
    const body = scope.loop(true, { expr: named(name, type), mutable: false, below });
    fill(body, named(name, type));
    return scope.body.push({ kind: "for", name, from, to, body: body.body });
  }
  const rises = form === "up";
  // It starts on the last value and ends below the first, where an unsigned one could wrap.
  const passes = !rises && type.signed && random.chance(0.5);
  const counter = scope.declareHidden(type, rises ? from : passes ? binary(to, "-", one) : to, true);
  const body = scope.loop(!rises && !passes, { expr: counter, mutable: false, below });
  if (!rises && !passes) body.body.push(assign(counter, binary(counter, "-", one)));
  fill(body, counter);
  const step = random.chance(scope.catalogue.isAboutArrays ? 0.9 : 0.6) ? 1 : random.between(2, 4);
  if (rises || passes) body.body.push(assign(counter, binary(counter, rises ? "+" : "-", integer(type, step))));
  const [low, high] = rises ? [counter, to] : [from, counter];
  const condition = passes
    ? test(high, ">=", low)
    : random.choose<Expr>(
        [6, () => test(low, "<", high)],
        [3, () => test(high, ">", low)],
        [step === 1 ? 2 : 0, () => test(low, "!=", high)],
        [1, () => test(binary(low, "+", one), "<=", high)],
        [1, () => test(low, "<=", binary(high, "-", one))],
      );
  if (random.chance(0.4)) scope.bindings.push({ expr: counter, mutable: false });
  if (body.canContinue || random.chance(0.85)) return scope.body.push({ kind: "while", condition, body: body.body });
  body.body.push(when(condition, [], [{ kind: "break" }]));
  return scope.body.push(when(condition, [{ kind: "while", condition: literal(BOOL, true), body: body.body }]));
}

export function addLoop(scope: Scope): number {
  if (scope.random.chance(0.04)) return addBitLoop(scope);
  return scope.random.chance(0.2)
    ? addWrappingLoop(scope)
    : countOver(scope, anyRange(scope), (body) => body.fill(1, 3));
}

function anyRange(scope: Scope): Range {
  const { random } = scope;
  const type = random.chance(0.5) ? USIZE : random.pick(INTEGERS);
  const zero = integer(type, 0);
  const few = (): Expr =>
    binary(scope.declareHidden(type, scope.value(type, 1), false), "%", integer(type, random.between(2, 12)));
  const over = (sequence: Expr | undefined): Range | null =>
    sequence ? { type, from: zero, to: cast(lengthOf(sequence), type) } : null;
  return random.choose<Range>(
    [4, () => ({ type, from: integer(type, random.pick([0, 0, 0, 1, 2])), to: integer(type, random.between(2, 10)) })],
    [2, () => ({ type, from: random.chance(0.6) ? zero : few(), to: few() })],
    [1, () => ({ type, from: integer(type, type.max - BigInt(random.between(1, 9))), to: integer(type, type.max) })],
    [1, () => ({ type, from: integer(type, type.min), to: integer(type, type.min + BigInt(random.between(1, 9))) })],
    [5, () => over(findPlace(scope, (found) => elementOf(found) !== null && found.kind !== "string", -1)?.expr)],
  );
}

/** A counter that steps over the end of its type, or stops just short of it. */
function addWrappingLoop(scope: Scope): number {
  const { random, catalogue } = scope;
  const type = random.pick(random.chance(0.5) ? catalogue.integers : INTEGERS);
  const step = BigInt(random.pick([1, 1, 2, 3, 5, 8, 100]));
  const iterations = random.between(1, 12);
  const op = random.pick(["+", "-"] as const);
  const change = op === "+" ? step : -step;
  const first =
    random.pick([op === "+" ? type.max : type.min, 0n]) -
    change * BigInt(random.below(iterations + 1)) -
    BigInt(random.below(2));
  const start = random.chance(0.5)
    ? integer(type, first)
    : binary(integer(type, first), "+", binary(scope.value(type, 0), "&", integer(type, 1)));
  const counter = scope.declareHidden(type, start, true);
  scope.bindings.push({ expr: counter, mutable: false });
  const body = scope.loop(false).fill(1, 2);
  body.push(assign(counter, binary(counter, op, integer(type, step))));
  if (random.chance(0.5)) {
    // A second way out, for a loop that would otherwise take billions of iterations.
    const done = scope.declareHidden(USIZE, size(0), true);
    body.push(assign(done, binary(done, "+", size(1))), when(test(done, ">", size(14)), [{ kind: "break" }]));
  }
  const limit = integer(type, random.chance(0.6) ? first + change * BigInt(iterations) : first);
  const runs = test(counter, random.pick(["!=", "<", "<=", ">", ">="]), limit);
  const condition = random.chance(0.15) ? test(runs, "&&", scope.only([counter]).value(BOOL, 1)) : runs;
  return scope.body.push({ kind: "while", condition, body });
}

/** Counts the bits of a word, or nearly does. */
function addBitLoop(scope: Scope): number {
  const { random } = scope;
  const [type, counted] = [random.pick(UNSIGNED), random.pick(INTEGERS)];
  const word = scope.declareHidden(type, scope.value(type, 1), true);
  const count = scope.declareHidden(counted, scope.value(counted, 0), true);
  const mostlyOne = (): Expr => integer(type, random.pick([1, 1, 1, 1, 2]));
  const step = random.chance(0.5)
    ? integer(counted, random.between(1, 3))
    : cast(binary(word, "&", mostlyOne()), counted);
  const next = random.chance(0.5)
    ? binary(word, ">>", mostlyOne())
    : binary(word, "&", binary(word, "-", integer(type, 1)));
  const body = random.shuffled([assign(count, binary(count, "+", step)), assign(word, next)]);
  scope.bindings.push({ expr: count, mutable: false });
  return scope.body.push({ kind: "while", condition: test(word, random.pick(["!=", ">"]), integer(type, 0)), body });
}
