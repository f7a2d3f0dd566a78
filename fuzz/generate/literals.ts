/** Literals that favour the values at which arithmetic, encodings and folding rules change their ways. */
import { type Expr, integer, literal } from "../model/ast.ts";
import { F32, type IntType, type Type } from "../model/types.ts";
import type { Random } from "../random.ts";

const FLOATS = [0, 1, 2, 0.5, 0.1, 3, 255.5, 16777216, 2147483648, 4294967296, 2 ** 63, 2 ** 64, 1e-40, 1e30];
const STRINGS = ["", "a", "zero", "zero!", "0123456789abcdef", "0123456789abcdeg", "line\n"];

export function integerLiteral(random: Random, type: IntType): Expr {
  const sign = random.chance(type.signed ? 0.3 : 0.1) ? -1n : 1n;
  const magnitude = random.choose<bigint>(
    [6, () => BigInt(random.below(11))],
    [2, () => BigInt(random.below(300))],
    [4, () => (1n << BigInt(random.below(type.bits))) + BigInt(random.pick([-1, 0, 0, 1]))],
    [2, () => (1n << BigInt(random.pick([7, 8, 15, 16, 31, 32, 63, type.bits - 1]))) - BigInt(random.below(2))],
    [2, () => random.bits64() >> BigInt(random.below(40))],
  );
  return integer(type, sign * magnitude);
}

/** Null for a type that has no literals. */
export function anyLiteral(random: Random, type: Type): Expr | null {
  switch (type.kind) {
    case "int":
      return integerLiteral(random, type);
    case "float": {
      const value =
        (random.chance(0.3) ? -1 : 1) * (random.chance(0.6) ? random.pick(FLOATS) : random.below(100_000) / 37);
      return literal(type, type === F32 ? Math.fround(value) : value);
    }
    case "bool":
      return literal(type, random.chance(0.5));
    case "char":
      return literal(type, BigInt(random.below(256)));
    case "enum":
      return literal(type, BigInt(random.below(type.cases)));
    case "string":
      return literal(type, random.pick(STRINGS));
    default:
      return null;
  }
}
