/** Phrases that selection gives instructions of their own, and near misses of them. Chance alone seldom writes one. */
import { binary, cast, type Expr, integer, test } from "../model/ast.ts";
import { type IntType, UNSIGNED } from "../model/types.ts";
import { word } from "./helpers.ts";
import { findInteger } from "./places.ts";
import type { Scope } from "./scope.ts";

/** A constant count must be below the width. */
export function shiftCount(scope: Scope, { bits }: IntType, variableOdds = 0.3): Expr {
  const { random } = scope;
  const type = random.pick(UNSIGNED);
  const variable = random.chance(variableOdds) ? findInteger(scope) : null;
  if (variable === null) return integer(type, random.below(bits));
  if (random.chance(0.6)) return cast(variable, type);
  return binary(cast(variable, type), "&", integer(type, random.pick([bits, bits, bits / 2, bits * 2]) - 1));
}

/** A rotation, or a shift there and back. */
export function twoShifts({ random }: Scope, value: Expr, { bits }: IntType): Expr {
  const count = random.between(1, bits - 1);
  const other = random.chance(0.2) ? random.below(bits) : null;
  const up = binary(value, "<<", word(count));
  if (random.chance(0.5))
    return binary(up, random.pick(["|", "^", "+"]), binary(value, ">>", word(other ?? bits - count)));
  return random.chance(0.5)
    ? binary(up, ">>", word(other ?? count))
    : binary(binary(value, ">>", word(count)), "<<", word(other ?? count));
}

/** A quotient with its remainder, which one division can give. */
export function twoDivisions({ random }: Scope, value: Expr, divisor: Expr): Expr {
  const quotient = binary(value, "/", divisor);
  const rest = random.chance(0.5) ? binary(value, "%", divisor) : binary(value, "-", binary(quotient, "*", divisor));
  const [left, right] = random.shuffled([quotient, rest]);
  return random.chance(0.2) ? rest : binary(left, random.pick(["+", "^", "-"]), right);
}

export function bitTest(scope: Scope, type: IntType): Expr {
  const { random } = scope;
  const [value, one] = [scope.value(type, 0), integer(type, random.pick([1, 1, 1, 1, 2, 3]))];
  const count = shiftCount(scope, type, 0.9);
  const bits = random.choose<Expr>(
    [2, () => binary(binary(value, ">>", count), "&", one)],
    [2, () => binary(value, "&", binary(one, "<<", count))],
    [1, () => binary(value, "&", scope.value(type, 0))],
  );
  return test(bits, random.pick(["==", "!="]), integer(type, random.pick([0, 0, 0, 1])));
}
