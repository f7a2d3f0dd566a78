import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, integersOf, madeOf } from "../support/random.ts";
import { testTextModule } from "../support/std/text.ts";

/** Values on both sides of the limits of every type. */
const INTEGERS = fc.oneof(
  integersOf(67, true),
  fc
    .tuple(fc.constantFrom(8n, 16n, 31n, 32n, 63n, 64n), fc.bigInt(-1n, 1n), fc.constantFrom(1n, -1n))
    .map(([bits, step, sign]) => sign * ((1n << bits) + step)),
);

/** Each result must be `value` if that fits the type that names it, and otherwise null. */
function expectNarrowed(value: bigint, results: Record<string, unknown>): void {
  for (const [type, result] of Object.entries(results)) {
    const bits = type === "usize" ? 64 : Number(type.slice(1));
    const fits = value === (type.startsWith("i") ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value));
    expect(`${result}`, type).toBe(fits ? `${value}` : "null");
  }
}

testTextModule("parse", (parse) => {
  test("decimal integers fit their type or give null", () => {
    forAll(INTEGERS, (value) => {
      const text = `${value}`;
      expectNarrowed(value, {
        u8: parse.parseU8(text),
        u16: parse.parseU16(text),
        u32: parse.parseU32(text),
        u64: parse.parseU64(text),
        usize: parse.parseUsize(text),
        i32: parse.parseI32(text),
        i64: parse.parseI64(text),
      });
    });
  });

  test("integers in every base, of either case", () => {
    forAll(fc.tuple(INTEGERS, fc.integer({ min: 2, max: 36 }), fc.boolean()), ([value, base, upper]) => {
      const text = upper ? value.toString(base).toUpperCase() : value.toString(base);
      expectNarrowed(value, {
        u32: parse.parseU32Base(text, base),
        u64: parse.parseU64Base(text, base),
        usize: parse.parseUsizeBase(text, base),
        i32: parse.parseI32Base(text, base),
        i64: parse.parseI64Base(text, base),
      });
    });
  });

  test("a prefix selects the base", () => {
    const prefixes = fc.constantFrom(["", 10], ["0", 10], ["0x", 16], ["0X", 16], ["0o", 8], ["0b", 2]);
    forAll(fc.tuple(INTEGERS, prefixes), ([value, [prefix, base]]) => {
      const text = value.toString(base).replace(/^-?/, `$&${prefix}`);
      expectNarrowed(value, {
        u32: parse.parseU32Prefix(text),
        u64: parse.parseU64Prefix(text),
        usize: parse.parseUsizePrefix(text),
        i32: parse.parseI32Prefix(text),
        i64: parse.parseI64Prefix(text),
      });
    });
  });

  test.each(["", "-", "+", " 1", "1 ", "1x", "1_0", "1.0", "--1", "0x", "0x-1", "0b2"])("%j is no integer", (text) => {
    expect([parse.parseU64(text), parse.parseI64(text), parse.parseI64Prefix(text)]).toEqual([null, null, null]);
  });

  test("signs, leading zeros and bases", () => {
    expect(parse.parseI32("+7")).toBe(7);
    expect(parse.parseU32("+7")).toBe(null);
    expect(parse.parseU8(`${"0".repeat(40)}255`)).toBe(255);
    expect([0, 1, 7, 8, 37].map((base) => parse.parseU32Base("7", base))).toEqual([null, null, null, 7, null]);
  });

  test("booleans are lowercase and whole", () => {
    const results = ["true", "false", "True", "true ", "1", ""].map((text) => parse.parseBool(text));
    expect(results).toEqual([true, false, null, null, null, null]);
  });

  test("scanners agree with RegExp", () => {
    forAll(madeOf([..."09azAZ_:@ \t\n\r\v"], 6), (text) => {
      const lengthOf = (pattern: RegExp) => text.match(pattern)?.[0].length ?? 0;
      expect(parse.isAsciiDigit(text)).toBe(/^\d/.test(text));
      expect(parse.isAsciiAlpha(text)).toBe(/^[a-z]/i.test(text));
      expect(parse.isIdentifierStart(text)).toBe(/^[a-z_]/i.test(text));
      expect(parse.isWhitespace(text)).toBe(/^[ \t\n\r]/.test(text));
      expect(parse.scanDigits(text)).toBe(lengthOf(/^\d*/));
      expect(parse.scanIdentifier(text)).toBe(lengthOf(/^[a-z_]\w*/i));
      expect(parse.scanWhitespace(text)).toBe(lengthOf(/^[ \t\n\r]*/));
      expect(parse.scanUntilByte(text, 58)).toBe(lengthOf(/^[^:]*/));
      expect(parse.tokenAscii(text)).toBe(text.match(/[^ \t\n\r]+/)?.[0] ?? "");
    });
  });

  test.each([
    ["1h2m3s4ms5us6ns", 3_723_004_005_006n],
    ["-1m1s", -61_000_000_000n],
    ["+0s", 0n],
    ["-9223372036854775808ns", -(2n ** 63n)],
    ["9223372036854775807ns1ns", null],
    ["18446744073709551615ns2ns", null],
    ["5124096h", null],
    ...["", "-", "10", "s", "1.5s", "1s ", "1d", "1s-1s", "1s2"].map((text) => [text, null]),
  ])("the duration %j", (text, nanoseconds) => {
    expect(parse.parseDuration(text)).toBe(nanoseconds);
  });

  test.each([
    ["0", 0],
    ["7B", 7],
    ["3KB", 3e3],
    ["3MB", 3e6],
    ["5GB", 5e9],
    ["3KiB", 3 * 2 ** 10],
    ["3MiB", 3 * 2 ** 20],
    ["5GiB", 5 * 2 ** 30],
    ...["17179869184GiB", "", "KB", "-1", "1 KB", "1kb", "1.5MB", "1KB1"].map((text) => [text, null]),
  ])("the size %j", (text, bytes) => {
    expect(parse.parseByteSize(text)).toBe(bytes);
  });

  test("floats are read as Number reads them", () => {
    const digits = madeOf([..."0123456789", "000", "999"], 14);
    const numerals = fc
      .tuple(fc.constantFrom("", "-", "+"), digits, digits, fc.integer({ min: -350, max: 320 }))
      .map(([sign, whole, fraction, exponent]) => `${sign}${whole}.${fraction}0e${exponent}`);
    forAll(fc.oneof(numerals, fc.double().map(String)), (text) => expect(parse.parseF64(text)).toBe(+text), 2000);
  });

  test("a tie between two floats rounds to even, and the least excess breaks it", () => {
    const ties = fc.tuple(fc.bigInt(2n ** 52n, 2n ** 53n - 1n), fc.bigInt(-1130n, 971n), fc.bigInt(-1n, 1n));
    forAll(ties, ([significand, exponent, excess]) => {
      const places = 1200n;
      const scaled = ((2n * significand + 1n) * 10n ** places) << (exponent - 1n);
      const text = `${scaled + excess}e-${places}`;
      expect(parse.parseF64(text)).toBe(+text);
    });
  });

  test("the syntax of floats is Number's, without white space or prefixes", () => {
    const texts = madeOf([..."01.eE+-", "Infinity", "99999999999999999999"], 5).filter((text) => text !== "");
    forAll(texts, (text) => expect(parse.parseF64(text)).toBe(Number.isNaN(+text) ? null : +text), 600);
    expect(["", " 1", "1 ", "0x10", "inf"].map((text) => parse.parseF64(text))).toEqual(Array(5).fill(null));
    expect(parse.parseF64("NaN")).toBeNaN();
  });
});
