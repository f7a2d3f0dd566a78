/** Phrases that selection gives instructions of their own, and near misses of them. Chance alone seldom writes one. */
import { BIT_COUNTS, BIT_FUNCTIONS, binary, builtin, cast, type Expr, integer, test } from "../model/ast.ts";
import { I64, type IntType, U32, U64, UNSIGNED } from "../model/types.ts";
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

/** A rotation by a variable count. */
export function twoVariableShifts(scope: Scope, value: Expr, { bits }: IntType): Expr | null {
  const { random } = scope;
  const variable = findInteger(scope);
  if (variable === null) return null;
  const type = random.pick(UNSIGNED);
  const masked = (count: Expr): Expr =>
    random.chance(0.5) ? count : binary(count, "&", integer(type, random.pick([bits, bits, bits, bits / 2]) - 1));
  const count = cast(variable, type);
  const rest = binary(integer(type, random.pick([0, bits, bits, bits - 1])), "-", count);
  const [up, down] = random.shuffled([masked(count), masked(rest)]);
  return binary(binary(value, "<<", up), random.pick(["|", "|", "|", "^", "+"]), binary(value, ">>", down));
}

/** The low bytes of a value in reverse order, each moved by a shift of its own. */
export function swappedBytes({ random }: Scope, value: Expr, type: IntType): Expr {
  const size = Math.min(type.bits / 8, random.pick([2, 4, 8, 8]));
  const parts = Array.from({ length: size }, (_, at) => {
    const from = random.chance(0.05) ? random.below(size) : at;
    const lowered = binary(value, ">>", word(8 * from));
    const byte = random.chance(0.1) ? lowered : cast(cast(lowered, UNSIGNED[0]), type);
    return binary(byte, "<<", word(8 * (size - 1 - at)));
  });
  return random.shuffled(parts).reduce((all, part) => binary(all, random.pick(["|", "|", "^", "+"]), part));
}

/** A call of one of the bit functions of `std.math`. */
export function bitFunction(scope: Scope, value: Expr, type: IntType): Expr {
  const { random } = scope;
  const name = random.pick(BIT_FUNCTIONS);
  const own = random.pick(name === "mulHigh" ? [U32, U64, I64] : [U32, U64]);
  const operand = cast(value, own);
  if (BIT_COUNTS.some((count) => count === name)) return cast(builtin(name, U32, operand), type);
  const second = name === "byteSwap" ? [] : [scope.value(name === "mulHigh" ? own : U32, 0)];
  return cast(builtin(name, own, operand, ...second), type);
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
