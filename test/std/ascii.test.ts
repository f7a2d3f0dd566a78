import { expect, test } from "vitest";
import { testTextModule } from "../support/std/text.ts";

const BYTES = Array.from({ length: 256 }, (_, byte) => byte);

const members = (isMember: (byte: number) => unknown) => String.fromCharCode(...BYTES.filter(isMember));

testTextModule("ascii", (ascii) => {
  test("each class holds exactly its bytes", () => {
    const [digits, upper, lower] = ["0123456789", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "abcdefghijklmnopqrstuvwxyz"];
    expect(members((byte) => ascii.isDigit(byte))).toBe(digits);
    expect(members((byte) => ascii.isUpper(byte))).toBe(upper);
    expect(members((byte) => ascii.isLower(byte))).toBe(lower);
    expect(members((byte) => ascii.isAlpha(byte))).toBe(upper + lower);
    expect(members((byte) => ascii.isAlnum(byte))).toBe(digits + upper + lower);
    expect(members((byte) => ascii.isHexDigit(byte))).toBe(`${digits}ABCDEFabcdef`);
    expect(members((byte) => ascii.isWhitespace(byte))).toBe("\t\n\r ");
  });

  test("only ASCII letters change case", () => {
    for (const byte of BYTES) {
      const symbol = String.fromCharCode(byte);
      expect(ascii.toLower(byte)).toBe(byte < 128 ? symbol.toLowerCase().charCodeAt(0) : byte);
      expect(ascii.toUpper(byte)).toBe(byte < 128 ? symbol.toUpperCase().charCodeAt(0) : byte);
    }
  });

  test("digit values agree with parseInt", () => {
    for (const byte of BYTES) {
      expect(ascii.digitValue(byte) ?? Number.NaN).toBe(Number.parseInt(String.fromCharCode(byte), 10));
      expect(ascii.hexValue(byte) ?? Number.NaN).toBe(Number.parseInt(String.fromCharCode(byte), 16));
    }
  });
});
