// The integer types, with values that gather at the edges where arithmetic goes wrong.
import fc from "fast-check";
import { usize } from "./wire.ts";

export interface IntegerType {
  /** As it ends a function's name. */
  name: string;
  min: bigint;
  max: bigint;
  /** The form in which the library returns such a value. */
  from(value: bigint): number | bigint;
  values: fc.Arbitrary<number | bigint>;
}

function integerType(name: string, min: bigint, max: bigint, from: IntegerType["from"]): IntegerType {
  const nearPower = fc
    .tuple(fc.constantFrom(0n, 15n, 16n, 31n, 32n, 63n, 64n), fc.constantFrom(-1n, 1n), fc.bigInt(-2n, 2n))
    .map(([bits, sign, offset]) => (sign << bits) + offset);
  const any = fc.oneof(nearPower, fc.bigInt(-20n, 20n), fc.bigInt(min, max));
  return { name, min, max, from, values: any.filter((value) => value >= min && value <= max).map(from) };
}

export const I32 = integerType("I32", -(2n ** 31n), 2n ** 31n - 1n, Number);
export const U32 = integerType("U32", 0n, 2n ** 32n - 1n, Number);
export const I64 = integerType("I64", -(2n ** 63n), 2n ** 63n - 1n, BigInt);
export const U64 = integerType("U64", 0n, 2n ** 64n - 1n, BigInt);
export const USIZE = integerType("Usize", 0n, 2n ** 64n - 1n, usize);

/** Offsets and counts: mostly near a short span's ends, and sometimes so large that adding to them wraps. */
export const offsets = (limit: number) =>
  fc.oneof({ arbitrary: fc.nat(limit), weight: 9 }, fc.constantFrom(USIZE.max, USIZE.max - 1n));

/** Short texts made of these pieces. */
export const textOf = (pieces: string[], maxLength = 8) =>
  fc.array(fc.constantFrom(...pieces), { maxLength }).map((chosen) => chosen.join(""));

export const ascending = (a, b) => Number(a > b) - Number(a < b);
export const descending = (a, b) => ascending(b, a);
