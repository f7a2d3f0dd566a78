/** Calls, with arguments that often alias each other, and the handling of what they raise. */
import { binary, call, cast, type Expr, type Func, integer, named, show } from "../model/ast.ts";
import {
  BOOL,
  type Generics,
  type IntType,
  isGeneric,
  PARAM,
  same,
  substitute,
  type Type,
  U8,
} from "../model/types.ts";
import { addDigestMethod, either, word } from "./helpers.ts";
import { findSequence, fixedLength, reference, sliceOf } from "./places.ts";
import type { Scope } from "./scope.ts";

/** The parameter that bounds a recursion. */
export const FUEL = "fuel";

export function canCall(scope: Scope, callee: Func): boolean {
  return scope.world !== null || callee.params.every(({ type }) => type.kind !== "world");
}

/** A call whose result has this type, if any function gives one. */
export function callGiving(scope: Scope, type: Type, depth: number): Expr | null {
  const fits = ({ result, item, hasLength }: Func): boolean =>
    !hasLength && (result === PARAM ? item === "Type" : same(result, type) && item === null);
  const callee = scope.random.pickOrNull(scope.catalogue.callable.filter((each) => fits(each) && canCall(scope, each)));
  return callee && callOf(scope, callee, depth, callee.item === null ? {} : { item: type });
}

function anyGenerics({ catalogue, random }: Scope, { item, hasLength }: Func): Generics {
  const length = hasLength ? random.pick([1, 2, 3, 8, 17]) : undefined;
  if (item !== "Digest<T>") return { item: item === null ? undefined : catalogue.valueType(true), length };
  const record = random.pick(catalogue.owners);
  addDigestMethod(catalogue, record);
  return { item: record, length };
}

/** `given` has some of the arguments, by their parameters' names. */
export function callOf(
  scope: Scope,
  callee: Func,
  depth: number,
  generics = anyGenerics(scope, callee),
  given?: ReadonlyMap<string, Expr>,
): Expr {
  const { random, catalogue } = scope;
  const types = callee.params.map(({ type }) => substitute(type, generics));
  // Spans of one call have one length where they can, so that a loop over one can safely index the others.
  const wholes = types.map((type) => {
    if (type.kind !== "span") return null;
    const copied = types.find((other) => other.kind === "array" && same(other.inner, type.inner));
    return (copied && random.chance(0.6) ? scope.variable(copied) : findSequence(scope, type.inner, type.mutable)).expr;
  });
  const shortest = Math.min(...wholes.map((whole) => (whole && fixedLength(whole)) ?? 100));
  const length = Math.max(
    1,
    random.chance(0.8) ? shortest - random.pick([0, 1, 1, 2, 3, 8]) : Math.min(shortest, catalogue.length()),
  );
  const references = types.map((type) => (type.kind === "ref" ? reference(scope, type).expr : null));
  const lent = [...wholes, ...references].flatMap((each) => (each?.kind === "borrow" ? each.base : (each ?? [])));
  const args = types.map((type, index): Expr => {
    const fixed = given?.get(callee.params[index].name);
    if (fixed !== undefined) return fixed;
    if (type.kind === "world") return scope.world as Expr;
    if (type.kind === "span") {
      const span = sliceOf(scope, wholes[index] as Expr, type, length);
      if (random.chance(0.9) || isGeneric(type)) return span;
      const other = sliceOf(scope, findSequence(scope, type.inner, type.mutable).expr, type, length);
      return either(catalogue, scope.value(BOOL, 0), type, span, other);
    }
    if (type.kind === "ref") return references[index] as Expr;
    const twin = lent.find((place) => same(place.type, type));
    if (twin !== undefined && random.chance(0.7)) return twin;
    if (callee.params[index].name !== FUEL) return scope.value(type, types.length > 5 ? 0 : depth);
    if (callee.params === scope.func.params) return binary(named(FUEL, type), "-", integer(type as IntType, 1));
    return cast(binary(scope.value(U8, 0), "%", integer(U8, 7)), type);
  });
  const dotted = callee.owner !== null && random.chance(0.7);
  const result = { ...call(callee, args, substitute(callee.result, generics), generics), dotted };
  return callee.raises === "errors" ? handle(scope, result, result.type, scope.func.raises === "errors") : result;
}

/** `check` or `rescue`. */
export function handle(scope: Scope, base: Expr, type: Type, canCheck: boolean): Expr {
  const { random, world } = scope;
  if (canCheck && random.chance(scope.isEntry ? 0.1 : 0.6)) return { kind: "check", type, base };
  const fallback = type.kind === "void" ? show(world as Expr, word(random.below(100))) : scope.value(type, 0);
  return { kind: "rescue", type, base, fallback };
}
