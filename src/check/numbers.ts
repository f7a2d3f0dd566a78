/** The values of number literals. */
import { I8, I16, I32, I64, type IntType, ISIZE, U8, U16, U32, U64, USIZE } from "./types.ts";

export const INTEGER_TYPES: readonly IntType[] = [I8, I16, I32, I64, ISIZE, U8, U16, U32, U64, USIZE];

export interface IntegerLiteral {
  readonly value: bigint;
  readonly suffix: IntType | null;
}

const PLAIN = /^\d{1,15}$/;
const SUFFIX = /_([iu](?:8|16|32|64|size))$/;
const DIGITS = /^(?:\d[\d_]*|0x[\da-f][\da-f_]*|0b[01][01_]*|0o[0-7][0-7_]*)$/i;
const FLOAT = /^(\d+)\.(\d+)(?:[eE]([+-]?\d+))?$/;

/** More significant digits than this fit no type in any base. */
const MAX_DIGITS = 64;

/** Most literals are one of these few, and a `bigint` is slow to make. */
const SHORT_LITERALS = new Map<string, IntegerLiteral>();

/** Null if `text` is no integer literal. */
export function readInteger(text: string): IntegerLiteral | null {
  const known = SHORT_LITERALS.get(text);
  if (known !== undefined) return known;
  if (PLAIN.test(text)) {
    // Making a `bigint` from text is several times slower than from a number.
    const literal = { value: BigInt(+text), suffix: null };
    if (text.length <= 3) SHORT_LITERALS.set(text, literal);
    return literal;
  }
  const name = SUFFIX.exec(text)?.[1];
  const digits = name === undefined ? text : text.slice(0, -name.length - 1);
  if (!DIGITS.test(digits) || digits.endsWith("_") || digits.includes("__")) return null;
  const trimmed = digits.replaceAll("_", "").replace(/^(0[xbo])?0+(?=\d)/i, "$1");
  const value = trimmed.length > MAX_DIGITS + 2 ? U64.max + 1n : BigInt(trimmed);
  return { value, suffix: INTEGER_TYPES.find((type) => type.name === name) ?? null };
}

export function hasSuffix(text: string): boolean {
  return text.length > 3 && SUFFIX.test(text);
}

/** The nearest value of that width, an infinity if there is none, or null if `text` is no float literal. */
export function readFloat(text: string, bits: 32 | 64): number | null {
  const plain = text.replace(/(?<=\d)_(?=\d)/g, "");
  const parts = FLOAT.exec(plain);
  if (parts === null) return null;
  const double = Number(plain);
  if (bits === 64) return double;
  return roundToSingle(double, () => {
    const exponent = Number(parts[3] ?? 0) - parts[2].length;
    const scale = 10n ** BigInt(Math.abs(exponent));
    const digits = BigInt(parts[1] + parts[2]);
    // No midpoint of two `f32` has a bit below 2^-150.
    const midpoint = BigInt(double * 2 ** 150);
    return exponent >= 0 ? ((digits * scale) << 150n) - midpoint : (digits << 150n) - midpoint * scale;
  });
}

export function integerToFloat(value: bigint, bits: 32 | 64): number {
  if (value < 0n) return -integerToFloat(-value, bits);
  const double = Number(value);
  return bits === 64 ? double : roundToSingle(double, () => value - BigInt(double));
}

/**
 * Rounding to `f64` first can land on the midpoint of two `f32`. Then `excess`, which has the sign of the exact value
 * minus `double`, decides. `double` is not negative.
 */
function roundToSingle(double: number, excess: () => bigint): number {
  const below = Math.fround(double * (1 - Number.EPSILON));
  const above = Math.fround(double * (1 + Number.EPSILON));
  if (below === above || double !== (below + Math.min(above, 2 ** 128)) / 2) return Math.fround(double);
  const sign = excess();
  return sign === 0n ? Math.fround(double) : sign > 0n ? above : below;
}

/** The value of `type` that has the same low bits. */
export function wrap(value: bigint, type: IntType): bigint {
  return type.signed ? BigInt.asIntN(type.bits, value) : BigInt.asUintN(type.bits, value);
}
