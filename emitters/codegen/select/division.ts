/**
 * Division by a constant, as a multiplication by its reciprocal, after Granlund and Montgomery, "Division by invariant
 * integers using multiplication".
 */
import type { Value } from "../ir.ts";

/** What it takes of an instruction set, all on 64 bits. */
export interface Arithmetic {
  /** By 1 or more. */
  shiftRight(value: Value, count: number, signed: boolean): Value;
  multiply(value: Value, factor: bigint): Value;
  /** The upper half of a product of 128 bits. */
  highProduct(value: Value, factor: bigint, signed: boolean): Value;
  subtract(left: Value, right: Value): Value;
  /** `base + (term >>> count)`. A `size` of 4 clears the upper half, and is only for the sign of a 32-bit number. */
  addShifted(base: Value, term: Value, count: number, size: number): Value;
}

export function isPowerOfTwo(value: bigint): boolean {
  return (value & (value - 1n)) === 0n;
}

/** The least power that 2 must be raised to, to reach a positive number. */
export function log2Ceiling(value: bigint): number {
  return value === 1n ? 0 : (value - 1n).toString(2).length;
}

interface Reciprocal {
  readonly factor: bigint;
  readonly shift: number;
}

/** A program divides by few numbers, and the search for each is slow. */
const RECIPROCALS = new Map<number, Reciprocal>();
const MAX_REMEMBERED = 4096;

function reciprocal(divisor: bigint, bits: number, least: number): Reciprocal {
  const key = (Number(divisor) * 128 + bits) * 128 + least;
  if (!Number.isSafeInteger(key)) return findReciprocal(divisor, bits, least);
  let found = RECIPROCALS.get(key);
  if (found === undefined) {
    if (RECIPROCALS.size === MAX_REMEMBERED) RECIPROCALS.clear();
    found = findReciprocal(divisor, bits, least);
    RECIPROCALS.set(key, found);
  }
  return found;
}

/** The least shift from `least` on, with its factor, for which `x * factor >> shift` is exact below `2 ** bits`. */
function findReciprocal(divisor: bigint, bits: number, least: number): Reciprocal {
  for (let shift = least; ; shift++) {
    const power = 1n << BigInt(shift);
    const factor = power / divisor + 1n;
    if ((factor * divisor - power) << BigInt(bits) <= power) return { factor, shift };
  }
}

/** `value` is below `2 ** bits`. */
export function unsignedQuotient(by: Arithmetic, value: Value, divisor: bigint, bits: number): Value {
  const down = (shifted: Value, count: number): Value => (count === 0 ? shifted : by.shiftRight(shifted, count, false));
  if (isPowerOfTwo(divisor)) return down(value, log2Ceiling(divisor));
  const low = reciprocal(divisor, bits, bits);
  if (low.factor << BigInt(bits) <= 1n << 64n && low.shift < 64) return down(by.multiply(value, low.factor), low.shift);
  const { factor, shift } = reciprocal(divisor, bits, 64);
  if (factor < 1n << 64n) return down(by.highProduct(value, factor, false), shift - 64);
  const zeros = log2Ceiling(divisor & -divisor);
  if (zeros > 0) return unsignedQuotient(by, down(value, zeros), divisor >> BigInt(zeros), bits - zeros);
  // The factor has 65 bits, so the value is added once more, by halves so as not to overflow.
  const high = by.highProduct(value, factor, false);
  return down(by.addShifted(high, by.subtract(value, high), 1, 8), shift - 65);
}

/** `value` has `width` bits, and is extended to 64. The divisor is positive. */
export function signedQuotient(by: Arithmetic, value: Value, divisor: bigint, width: number): Value {
  const down = (shifted: Value, count: number): Value => (count === 0 ? shifted : by.shiftRight(shifted, count, true));
  if (divisor === 1n) return value;
  if (isPowerOfTwo(divisor)) {
    const count = log2Ceiling(divisor);
    return down(by.addShifted(value, count === 1 ? value : down(value, 63), 64 - count, 8), count);
  }
  const { factor, shift } = reciprocal(divisor, width - 1, width);
  if (width < 64) return by.addShifted(down(by.multiply(value, factor), shift), value, 63, 4);
  const high = by.highProduct(value, factor, true);
  return by.addShifted(down(factor < 1n << 63n ? high : by.addShifted(high, value, 0, 8), shift - 64), value, 63, 8);
}
