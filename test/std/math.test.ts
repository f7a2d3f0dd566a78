import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ascending, I32, I64, U32, U64, USIZE } from "../support/std/values.ts";
import { expectSame, sample, testModule } from "../support/std.ts";

const range = (length: number) => Array.from({ length }, (_, index) => index);
const ifU32 = (value: bigint) => (value > U32.max ? null : Number(value));
const gcd = (a: bigint, b: bigint) => (b === 0n ? a : gcd(b, a % b));
const lcm = (a: number, b: number) => (a === 0 ? 0n : (BigInt(a) * BigInt(b)) / gcd(BigInt(a), BigInt(b)));
const factorial = (n: number) => range(n).reduce((product, below) => product * BigInt(below + 1), 1n);

function divisors(value: number): number[] {
  const small = range(Math.floor(Math.sqrt(value)) + 1).filter((divisor) => value % divisor === 0);
  return [...new Set(small.flatMap((divisor) => [divisor, value / divisor]))];
}

function modPow(base: bigint, exponent: bigint, modulus: bigint): bigint {
  if (exponent === 0n) return 1n % modulus;
  return (modPow(base, exponent / 2n, modulus) ** 2n * base ** (exponent % 2n)) % modulus;
}

testModule("math", (math) => {
  test.each([I32, U32, I64, U64, USIZE])("min, max and clamp of $name", ({ name, values }) => {
    const ranked =
      (rank) =>
      (...args) =>
        args.sort(ascending)[rank];
    expectSame(math[`min${name}`], ranked(0), sample(fc.tuple(values, values), 50));
    expectSame(math[`max${name}`], ranked(1), sample(fc.tuple(values, values), 50));
    expectSame(math[`clamp${name}`], ranked(1), sample(fc.tuple(values, values, values), 50));
  });

  test.each([U32, U64])("the bit functions of $name", ({ name, max, from, values }) => {
    const bits = max.toString(2).length;
    const digits = (value) => value.toString(2).padStart(bits, "0");
    const number = (text: string) => from(BigInt(`0b${text}`));
    const rotated = (value, cut: number) => number(digits(value).slice(cut) + digits(value).slice(0, cut));
    const singles = [...sample(values), ...range(bits).map((bit) => from(1n << BigInt(bit)))].map((value) => [value]);
    const counted = sample(fc.tuple(values, fc.oneof(fc.nat(130), U32.values)));
    expectSame(math[`popCount${name}`], (value) => digits(value).replaceAll("0", "").length, singles);
    expectSame(math[`leadingZeros${name}`], (value) => `${digits(value)}1`.indexOf("1"), singles);
    expectSame(math[`trailingZeros${name}`], (value) => bits - 1 - digits(value).lastIndexOf("1"), singles);
    expectSame(math[`byteSwap${name}`], (value) => number(digits(value).match(/.{8}/g).reverse().join("")), singles);
    expectSame(math[`rotateLeft${name}`], (value, count) => rotated(value, count % bits), counted);
    expectSame(math[`rotateRight${name}`], (value, count) => rotated(value, bits - (count % bits)), counted);
  });

  test("a swap of two bytes", () => {
    expect([0, 0x0102, 0xff00].map((value) => math.byteSwapU16(value))).toEqual([0, 0x0201, 0x00ff]);
  });

  test.each([U32, U64, I64])("the high half of a product of $name", ({ name, from, values }) => {
    const high = (left, right) => from((BigInt(left) * BigInt(right)) >> BigInt(name.slice(1)));
    expectSame(math[`mulHigh${name}`], high, sample(fc.tuple(values, values)));
  });

  test("the magnitude of the minimum fits", () => {
    expect([0, 7, -7, I32.min, I32.max].map((value) => math.absI32(value))).toEqual([0, 7, 7, 2 ** 31, 2 ** 31 - 1]);
    expect([0, -7, I64.min, I64.max].map((value) => math.absI64(value))).toEqual([0n, 7n, 2n ** 63n, I64.max]);
  });

  describe.each([I32, U32, USIZE])("$name", ({ name, min, max, from, values }) => {
    const operations = { Add: (a, b) => a + b, Sub: (a, b) => a - b, Mul: (a, b) => a * b };
    test.each(Object.entries(operations))("checked and saturating %s", (operation, apply) => {
      const exact = (a, b) => apply(BigInt(a), BigInt(b));
      const nearest = (a, b) => [min, exact(a, b), max].sort(ascending)[1];
      const pairs = sample(fc.tuple(values, values));
      const checked = (a, b) => (nearest(a, b) === exact(a, b) ? from(exact(a, b)) : null);
      expectSame(math[`checked${operation}${name}`], checked, pairs);
      expectSame(math[`saturating${operation}${name}`], (a, b) => from(nearest(a, b)), pairs);
    });
  });

  test("common divisors and multiples", () => {
    const pairs = sample(fc.tuple(U32.values, U32.values));
    expectSame(math.gcdU32, (a, b) => Number(gcd(BigInt(a), BigInt(b))), pairs);
    expectSame(math.lcmU32, (a, b) => Number(lcm(a, b) % 2n ** 32n), pairs);
    expectSame(math.checkedLcmU32, (a, b) => ifU32(lcm(a, b)), pairs);
  });

  test("powers", () => {
    const pairs = sample(fc.tuple(U32.values, U32.values));
    expectSame(math.powU32, (a, b) => Number(modPow(BigInt(a), BigInt(b), 2n ** 32n)), pairs);
    expectSame(math.checkedPowU32, (a, b) => ifU32(BigInt(a) ** BigInt(Math.min(b, 40))), [...pairs, [2, 31], [2, 32]]);
    const triples = sample(fc.tuple(U32.values, U32.values, U32.values));
    expectSame(math.modPowU32, (a, b, m) => m && Number(modPow(BigInt(a), BigInt(b), BigInt(m))), triples);
  });

  test("primes, divisors, parity and roots", () => {
    const strongPseudoprimes = [2047, 74665, 1373653, 25326001, 3215031751, 916327, 2205967];
    const others = [65521, 65537, 65521 ** 2, 65535 ** 2, 65535 ** 2 - 1, 4294967291, 3491888400];
    const cases = [...range(130), ...strongPseudoprimes, ...others, ...sample(U32.values, 40)].map((value) => [value]);
    const known = new Map(cases.map(([value]) => [value, divisors(Number(value))]));
    const sum = (value) => known.get(value).reduce((total, divisor) => total + divisor, 0);
    expectSame(math.isPrimeU32, (value) => known.get(value).length === 2, cases);
    expectSame(math.divisorCountU32, (value) => known.get(value).length, cases);
    expectSame(math.properDivisorSumU32, (value) => Math.min(sum(value) - value, 2 ** 32 - 1), cases);
    expectSame(math.isEvenU32, (value) => value % 2 === 0, cases);
    expectSame(math.isOddU32, (value) => value % 2 === 1, cases);
    expectSame(math.sqrtFloorU32, (value) => Math.floor(Math.sqrt(value)), cases);
  });

  test("factorials and binomials are null when they do not fit", () => {
    expectSame(
      math.factorialU32,
      (n) => ifU32(factorial(Math.min(n, 20))),
      [...range(16), U32.max].map((n) => [Number(n)]),
    );
    const binomial = (n, k) => (k > n ? null : ifU32(factorial(n) / factorial(k) / factorial(n - k)));
    expectSame(
      math.binomialU32,
      binomial,
      [0, 1, 5, 34, 35, 60].flatMap((n) => range(n + 2).map((k) => [n, k])),
    );
    expect([1, 2, U32.max - 1n].map((k) => math.binomialU32(U32.max, k))).toEqual([2 ** 32 - 1, null, 2 ** 32 - 1]);
  });

  describe.each([
    { type: "F64", round: (value) => value, values: fc.double() },
    { type: "F32", round: Math.fround, values: fc.float() },
  ])("$type", ({ type, round, values }) => {
    const edges = [0, 0.5, 1, 1.5, 2, 2 ** 23 - 0.5, 2 ** 52 - 0.5, 2 ** 52 + 1, 2 ** 63, 5e-324, Infinity, NaN];
    const signedEdges = edges.flatMap((value) => [round(value), round(-value)]);
    const moderate = fc.integer().map((value) => round(value / 1024));
    const cases = [...signedEdges, ...sample(fc.oneof(values, moderate), 100)].map((value) => [value]);

    test.each(["sqrt", "abs", "floor", "ceil", "trunc"])("%s is that of Math", (name) => {
      expectSame(math[name + type], (value) => round(Math[name](value)), cases);
    });

    test.each(["min", "max"])("%s is that of Math", (name) => {
      const few = [0, -0, 1.5, -1.5, Infinity, -Infinity, NaN];
      expectSame(
        math[name + type],
        Math[name],
        few.flatMap((a) => few.map((b) => [a, b])),
      );
    });

    test("isNan", () => expectSame(math[`isNan${type}`], Number.isNaN, cases));
  });
});
