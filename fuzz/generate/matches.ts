/** `match` on every kind of subject, and the chains of `if` that the optimiser turns into one. */
import { type Arm, assign, binary, type Expr, integer, named, type Stmt, test, when } from "../model/ast.ts";
import { BOOL, type IntType, owns, type Type, U8 } from "../model/types.ts";
import { anyLiteral } from "./literals.ts";
import { findPlace } from "./places.ts";
import type { Binding, Scope } from "./scope.ts";

type Ranges = [bigint, bigint][];

export function addMatch(scope: Scope): number {
  const { random, catalogue } = scope;
  const type = random.choose<Type>(
    [5, () => random.pick(catalogue.integers)],
    [8, () => random.pickOrNull(catalogue.types.filter((each) => each.kind !== "record" && !owns(each)))],
    [1, () => BOOL],
  );
  const [subject, ranges] = type.kind === "int" ? integerCases(scope, type) : [scope.value(type), namedCases(type)];
  const kept = type.kind === "int" || random.chance(0.6) ? ranges : ranges.filter(() => random.chance(0.6));
  const bodyOf = armBodies(scope, kept.length);
  const arm = (range: Arm["range"], guarded: boolean): Arm => {
    const payload = type.kind === "choice" && range !== null ? type.payloads[Number(range[0])] : null;
    const binding = payload !== null && random.chance(0.9) ? catalogue.name("p") : null;
    const seen: Binding[] = payload && binding ? [{ expr: named(binding, payload), mutable: false }] : [];
    return { range, binding, guard: guarded ? scope.seeing(seen).value(BOOL, 1) : null, body: bodyOf(seen) };
  };
  const arms = random
    .shuffled(kept)
    .flatMap((range) => [...(random.chance(0.12) ? [arm(range, true)] : []), arm(range, false)]);
  if (type.kind === "int" || kept.length < ranges.length) {
    arms.splice(random.chance(0.8) ? arms.length : random.below(arms.length), 0, arm(null, false));
  }
  return scope.body.push({ kind: "match", subject, arms });
}

function namedCases(type: Type): Ranges {
  const length = type.kind === "enum" ? type.cases : type.kind === "choice" ? type.payloads.length : 2;
  return Array.from({ length }, (_, tag) => [BigInt(tag), BigInt(tag)]);
}

/** Dense or sparse patterns, and a subject that mostly falls among them. */
function integerCases(scope: Scope, type: IntType): [Expr, Ranges] {
  const { random } = scope;
  const first = random.pick([0n, 0n, 0n, 1n, 100n, type.max - 12n, type.max / 2n - 3n]);
  const gaps = random.pick([[0], [0, 0, 0, 1, 2], [0, 9, 20]]);
  const ranges: Ranges = [];
  let next = first;
  for (let count = random.between(1, random.pick([3, 6, 12])); count > 0; count--) {
    const high = next + BigInt(random.pick([0, 0, 0, 0, 0, 1, 3, 10]));
    if (high > type.max) break;
    ranges.push([next, high]);
    // Only on wider types may patterns overlap.
    next = type !== U8 && high > next && random.chance(0.2) ? high : high + BigInt(1 + random.pick(gaps));
  }
  const value = scope.value(type, 1);
  if (random.chance(0.15)) return [value, ranges];
  const spread = binary(value, "%", integer(type, next - first < 100n ? next - first + 3n : 100n));
  return [binary(spread, "+", integer(type, first - BigInt(random.below(2)))), ranges];
}

/** Many arms get one short statement each, often of the kind that could become a table. */
function armBodies(scope: Scope, count: number): (seen: Binding[]) => Stmt[] {
  const { random, catalogue } = scope;
  const existing = (): Expr | undefined =>
    findPlace(scope, (type, mutable) => mutable && type.kind === "int", -1)?.expr;
  const target = count > 2 ? (existing() ?? scope.variable(random.pick(catalogue.integers)).expr) : null;
  const isTable = random.chance(0.4);
  return (seen) => {
    const body = scope.nested(...seen);
    if (target === null || random.chance(isTable ? 0.03 : 0.2))
      return body.fill(random.chance(0.1) ? 0 : 1, target === null ? 2 : 1);
    body.body.push(assign(target, isTable ? (anyLiteral(random, target.type) as Expr) : body.value(target.type, 1)));
    return body.body;
  };
}

export function addSwitchChain(scope: Scope): number {
  const { random } = scope;
  const type = random.pick(scope.catalogue.integers);
  const subject = scope.declare(type, binary(scope.value(type, 1), "%", integer(type, 8)), false).expr;
  const count = random.between(2, 6);
  const bodyOf = armBodies(scope, count);
  const equals = (): Expr => test(subject, random.chance(0.93) ? "==" : "<", integer(type, random.between(-2, 8)));
  let chain = bodyOf([]);
  for (let index = 0; index < count; index++) {
    chain = [when(random.chance(0.25) ? test(equals(), "||", equals()) : equals(), bodyOf([]), chain)];
  }
  return scope.body.push(...chain);
}
