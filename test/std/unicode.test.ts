import { isAscii, isUtf8 } from "node:buffer";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ANY_TEXT, forAll, madeOf } from "../support/random.ts";
import { latin1, testTextModule } from "../support/std/text.ts";

/** The bytes at which UTF-8's rules change, among runs that are long enough to be read a word at a time. */
const NEARLY_UTF8 = madeOf(
  [..."\x00\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5\xff", "\x80\x80", "plain text"],
  5,
).map(latin1);

const MIXED = fc.oneof(NEARLY_UTF8, NEARLY_UTF8, ANY_TEXT).map((text) => Buffer.from(text));

testTextModule("text", (text) => {
  test("validation agrees with Node's", () => {
    forAll(
      MIXED,
      (bytes) => {
        expect(text.isAscii(bytes)).toBe(isAscii(bytes));
        expect(text.utf8Valid(bytes)).toBe(isUtf8(bytes));
        expect(text.utf8Len(bytes)).toBe(isUtf8(bytes) ? [...bytes.toString()].length : null);
      },
      600,
    );
  });
});

testTextModule("unicode", (unicode) => {
  test("the first malformed sequence ends the longest prefix that Node accepts", () => {
    forAll(MIXED, (bytes) => {
      let valid = bytes.length;
      while (!isUtf8(bytes.subarray(0, valid))) valid--;
      expect(unicode.invalidIndex(bytes)).toBe(valid);
    });
  });

  test("code points encode and decode as in Buffer", () => {
    const edges = fc.constantFrom(0, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff);
    forAll(fc.oneof(edges, fc.nat(0xd7ff), fc.integer({ min: 0xe000, max: 0x10ffff })), (point) => {
      const text = String.fromCodePoint(point);
      const width = Buffer.byteLength(text);
      expect(unicode.encode(point)).toBe(text);
      expect(unicode.encodedWidth(point)).toBe(width);
      expect(unicode.decodeAt(`ab${text}c`, 2)).toBe(point);
      expect(unicode.widthAt(`ab${text}c`, 2)).toBe(width);
      expect(unicode.nextIndex(`ab${text}c`, 2)).toBe(2 + width);
      expect(unicode.decodeStatusAt(text, 0)).toBe(0);
    });
  });

  test.each([0xd800, 0xdfff, 0x110000, 0xffffffff])("%i is not a scalar value", (point) => {
    expect(unicode.encode(point)).toBe(null);
    expect(unicode.encodedWidth(point)).toBe(null);
  });

  test.each([
    ["", 1, "index out of range"],
    ["\x80", 2, "unexpected continuation byte"],
    ["\xff", 3, "invalid leading byte"],
    ["\xe2\x82", 4, "truncated sequence"],
    ["\xe2\x82a", 5, "invalid continuation byte"],
    ["\xe0\x9f\xbf", 6, "overlong encoding"],
    ["\xed\xa0\x80", 7, "surrogate codepoint"],
    ["\xf4\x90\x80\x80", 8, "codepoint out of range"],
  ])("%j has status %i, %s", (text, status, name) => {
    const bytes = latin1(`a${text}`);
    expect(unicode.decodeStatusAt(bytes, 1)).toBe(status);
    expect(unicode.statusName(status)).toBe(name);
    expect(unicode.decodeAt(bytes, 1)).toBe(null);
    expect(unicode.widthAt(bytes, 1)).toBe(null);
    expect(unicode.nextIndex(bytes, 1)).toBe(null);
  });

  test("the classes are RegExp's", () => {
    const around = (start: number, count: number) => Array.from({ length: count }, (_, step) => start + step);
    const rare = [0x1680, 0x180e, 0x205f, 0x3000, 0xfeff, 0x10020].flatMap((point) => around(point - 1, 3));
    for (const point of [...around(0, 0x140), ...around(0x1fff, 0x32), ...rare]) {
      const text = String.fromCodePoint(point);
      const classes = [unicode.isDigit(point), unicode.isWord(point), unicode.isSpace(point)];
      expect(classes, `code point ${point}`).toEqual([/\d/, /\w/, /\s/].map((pattern) => pattern.test(text)));
    }
  });
});
