import fc from "fast-check";
import { expect, test } from "vitest";
import { anyBytes, forAll, madeOf } from "../support/random.ts";
import { testTextModule, textOf } from "../support/std/text.ts";

const SPACED = madeOf(["a", "bc", " ", "\t", "\n", "\r", "\r\n", "\v"]);
const SEARCHES = fc.tuple(madeOf(["a", "b", "ab", "aab"], 20), madeOf(["a", "b"], 7));

testTextModule("str", (str) => {
  test("searches agree with String's", () => {
    forAll(
      SEARCHES,
      ([text, needle]) => {
        const found = text.includes(needle);
        expect(str.contains(text, needle)).toBe(found);
        expect(str.indexOf(text, needle)).toBe(found ? text.indexOf(needle) : text.length);
        expect(str.lastIndexOf(text, needle)).toBe(found ? text.lastIndexOf(needle) : text.length);
        expect(str.startsWith(text, needle)).toBe(text.startsWith(needle));
        expect(str.endsWith(text, needle)).toBe(text.endsWith(needle));
        expect(str.count(text, needle)).toBe([...text.matchAll(new RegExp(needle, "g"))].length);
      },
      600,
    );
  });

  test("a search is not quadratic", () => {
    const text = "a".repeat(4_000_000);
    const half = "a".repeat(1_000_000);
    for (const needle of [`${half}b`, `b${half}`, `${half}b${half}`]) {
      expect(str.indexOf(text, needle)).toBe(text.length);
      expect(str.lastIndexOf(text, needle)).toBe(text.length);
    }
  });

  test("split and replace agree with String's, and refuse an empty separator", () => {
    forAll(fc.tuple(SEARCHES, fc.nat(4)), ([[text, separator], index]) => {
      const parts = separator === "" ? [] : text.split(separator);
      expect(str.splitCount(text, separator)).toBe(parts.length);
      expect(str.split(text, separator, index)).toBe(parts[index] ?? null);
      expect(str.replace(text, separator, "<>")).toBe(separator === "" ? null : parts.join("<>"));
    });
    expect(str.split("a,b", ",", 2n ** 64n - 1n)).toBe(null);
  });

  test("fields and trimming know four white space bytes", () => {
    forAll(fc.tuple(SPACED, fc.nat(3)), ([text, index]) => {
      const fields = text.match(/[^ \t\n\r]+/g) ?? [];
      expect(str.fieldCountAscii(text)).toBe(fields.length);
      expect(str.wordCountAscii(text)).toBe(fields.length);
      expect(str.fieldAscii(text, index)).toBe(fields[index] ?? null);
      expect(str.trimStartAscii(text)).toBe(text.replace(/^[ \t\n\r]+/, ""));
      expect(str.trimEndAscii(text)).toBe(text.replace(/[ \t\n\r]+$/, ""));
      expect(str.trimAscii(text)).toBe(text.replace(/^[ \t\n\r]+|[ \t\n\r]+$/g, ""));
    });
  });

  test("a line ends at LF or CR LF, and the last needs neither", () => {
    forAll(fc.tuple(SPACED, fc.nat(3)), ([text, index]) => {
      const lines = (text.match(/[^\n]*\n|[^\n]+/g) ?? []).map((line) => line.replace(/\r?\n$/, ""));
      expect(str.lineCount(text)).toBe(lines.length);
      expect(str.line(text, index)).toBe(lines[index] ?? null);
    });
  });

  test("builders take any bytes", () => {
    forAll(fc.tuple(anyBytes(), anyBytes(), fc.nat(5)), ([left, right, times]) => {
      const flip = (from: number) => left.map((byte) => (byte >= from && byte < from + 26 ? byte ^ 32 : byte));
      expect(str.copy(left)).toEqual(textOf(left));
      expect(str.concat(left, right)).toEqual(textOf(Buffer.concat([left, right])));
      expect(str.repeat(left, times)).toEqual(textOf(Buffer.concat(Array(times).fill(left))));
      expect(str.reverse(left)).toEqual(textOf(left.toReversed()));
      expect(str.toLowerAscii(left)).toEqual(textOf(flip(65)));
      expect(str.toUpperAscii(left)).toEqual(textOf(flip(97)));
      expect(str.eqlIgnoreAsciiCase(flip(65), flip(97))).toBe(true);
      expect(str.countByte(left, times)).toBe(left.filter((byte) => byte === times).length);
    });
  });

  test("a repeat whose length would wrap around does not fit", () => {
    expect(str.repeat("ab", 2n ** 63n)).toBe(null);
    expect(str.repeat("", 2n ** 63n)).toBe("");
  });

  test("only letters are equal across case", () => {
    expect(str.eqlIgnoreAsciiCase("[", "{")).toBe(false);
    expect(str.eqlIgnoreAsciiCase("É", "é")).toBe(false);
    expect(str.eqlIgnoreAsciiCase("a", "AB")).toBe(false);
  });
});
