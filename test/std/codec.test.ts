import { crc32 } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { anyBytes, damaged, forAll, integersOf } from "../support/random.ts";
import { latin1, testTextModule, textOf } from "../support/std/text.ts";

const unpadded = (text: string) => text.replace(/=+$/, "");
const bitsOf = (value: number, width: number) => value.toString(2).padStart(width, "0");
const BASE32 = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";

const scrambled = (length: number) => Buffer.from(Array.from({ length }, (_, at) => (at * at * 91 + length) % 257));

/** The text with each byte in turn at one of its places. */
const withEachByte = (text: string) =>
  Array.from({ length: 256 }, (_, byte) => [...text].with(byte % 32, String.fromCharCode(byte)).join(""));

function toBase32(bytes: Buffer): string {
  const bits = Array.from(bytes, (byte) => bitsOf(byte, 8)).join("");
  const text = bits.replace(/.{1,5}/g, (group) => BASE32[Number.parseInt(group.padEnd(5, "0"), 2)]);
  return text.padEnd(Math.ceil(text.length / 8) * 8, "=");
}

function fromBase32(text: string): Buffer {
  const bits = Array.from(unpadded(text), (symbol) => bitsOf(BASE32.indexOf(symbol) & 31, 5)).join("");
  return Buffer.from((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
}

testTextModule("codec", (codec) => {
  describe.each([
    {
      name: "base 64",
      write: (bytes) => bytes.toString("base64"),
      read: (text) => Buffer.from(text, "base64"),
      encode: (bytes) => [codec.base64Encode(bytes), codec.base64EncodedLen(bytes.length)],
      decode: (text) => [codec.base64Decode(text), codec.base64DecodedLen(text)],
    },
    {
      name: "base 64 without padding",
      write: (bytes) => unpadded(bytes.toString("base64")),
      read: (text) => Buffer.from(text, "base64"),
      encode: (bytes) => [codec.base64RawEncode(bytes), codec.base64RawEncodedLen(bytes.length)],
      decode: (text) => [codec.base64RawDecode(text), codec.base64RawDecodedLen(text)],
    },
    {
      name: "base 64 for URLs",
      write: (bytes) => bytes.toString("base64url"),
      read: (text) => Buffer.from(text, "base64url"),
      encode: (bytes) => [codec.base64UrlEncode(bytes), codec.base64UrlEncodedLen(bytes.length)],
      decode: (text) => [codec.base64UrlDecode(text), codec.base64UrlDecodedLen(text)],
    },
    {
      name: "base 32",
      write: toBase32,
      read: fromBase32,
      encode: (bytes) => [codec.base32Encode(bytes), codec.base32EncodedLen(bytes.length)],
      decode: (text) => [codec.base32Decode(text), codec.base32DecodedLen(text)],
    },
    {
      name: "base 32 without padding",
      write: (bytes) => unpadded(toBase32(bytes)),
      read: fromBase32,
      encode: (bytes) => [codec.base32RawEncode(bytes), codec.base32RawEncodedLen(bytes.length)],
      decode: (text) => [codec.base32RawDecode(text), codec.base32RawDecodedLen(text)],
    },
  ])("$name", ({ write, read, encode, decode }) => {
    test("encodes and decodes any bytes", () => {
      const holds = (bytes: Buffer) => {
        const text = write(bytes);
        expect(encode(bytes)).toEqual([text, text.length]);
        expect(decode(text)).toEqual([textOf(bytes), bytes.length]);
      };
      forAll(anyBytes(), holds, 60);
    });

    test("encodes and decodes every length", () => {
      for (let length = 0; length <= 50; length++) {
        const bytes = scrambled(length);
        expect([encode(bytes)[0], decode(write(bytes))[0]]).toEqual([write(bytes), textOf(bytes)]);
      }
    });

    test("tells its symbols from every other byte in a long text", () => {
      for (const text of withEachByte(write(scrambled(30)))) {
        const bytes = read(text);
        expect(decode(latin1(text))[0]).toEqual(write(bytes) === text ? textOf(bytes) : null);
      }
    });

    test("accepts only what it would write", () => {
      forAll(damaged(anyBytes(6).map(write), [..."AB=+-/_ \n1a"]), (text) => {
        const bytes = read(text);
        expect(decode(text)).toEqual(write(bytes) === text ? [textOf(bytes), bytes.length] : [null, null]);
      });
    });
  });

  test.each([
    ["", "", "", ""],
    ["f", "Zg==", "MY======", "66"],
    ["fo", "Zm8=", "MZXQ====", "666F"],
    ["foo", "Zm9v", "MZXW6===", "666F6F"],
    ["foob", "Zm9vYg==", "MZXW6YQ=", "666F6F62"],
    ["fooba", "Zm9vYmE=", "MZXW6YTB", "666F6F6261"],
    ["foobar", "Zm9vYmFy", "MZXW6YTBOI======", "666F6F626172"],
  ])("the vectors of RFC 4648 for %j", (text, base64, base32, hex) => {
    expect([codec.base64Encode(text), codec.base32Encode(text)]).toEqual([base64, base32]);
    expect([codec.base64Decode(base64), codec.base32Decode(base32)]).toEqual([text, text]);
    expect(codec.hexDecode(hex)).toBe(text);
  });

  test("an encoded length does not wrap around", () => {
    expect(codec.base64EncodedLen(2n ** 64n - 2n)).toBe(2n ** 64n - 1n);
    expect(codec.base64EncodedLen(3n * 2n ** 61n)).toBe(2n ** 63n);
  });

  test("hexadecimal agrees with Buffer", () => {
    forAll(anyBytes(), (bytes) => {
      expect(codec.hexEncode(bytes)).toBe(bytes.toString("hex"));
      expect(codec.hexDecode(bytes.toString("hex"))).toEqual(textOf(bytes));
      expect(codec.hexDecodedLen(bytes.toString("hex"))).toBe(bytes.length);
    });
    for (const text of withEachByte(scrambled(30).toString("hex"))) {
      expect(codec.hexDecode(latin1(text))).toEqual(/^[\da-f]*$/i.test(text) ? textOf(Buffer.from(text, "hex")) : null);
    }
    for (const text of ["a", "0g", "0x00", "00 ", "00=="]) {
      expect([codec.hexDecode(text), codec.hexDecodedLen(text)]).toEqual([null, null]);
    }
  });

  test("CRC-32 has its published check value, and agrees with zlib on short and long input", () => {
    expect(codec.crc32("123456789")).toBe(0xcbf43926);
    for (const length of [...Array(50).keys(), 255, 4096, 70_001]) {
      const bytes = scrambled(length);
      expect(codec.crc32Bytes(bytes)).toBe(crc32(bytes));
    }
  });

  test("fixed-width integers agree with Buffer", () => {
    const holds = (bytes: Buffer) => {
      const ifThere = (width: number, read: () => unknown) => (bytes.length < width ? null : read());
      expect(codec.readU16Le(bytes)).toBe(ifThere(2, () => bytes.readUInt16LE()));
      expect(codec.readU16Be(bytes)).toBe(ifThere(2, () => bytes.readUInt16BE()));
      expect(codec.readU32Le(bytes)).toBe(ifThere(4, () => bytes.readUInt32LE()));
      expect(codec.readU32Be(bytes)).toBe(ifThere(4, () => bytes.readUInt32BE()));
      expect(codec.readU64Le(bytes)).toBe(ifThere(8, () => bytes.readBigUInt64LE()));
      expect(codec.readU64Be(bytes)).toBe(ifThere(8, () => bytes.readBigUInt64BE()));
      if (bytes.length < 8) return;
      const first = (width: number) => textOf(bytes.subarray(0, width));
      expect(codec.writeU16Le(bytes.readUInt16LE())).toEqual(first(2));
      expect(codec.writeU16Be(bytes.readUInt16BE())).toEqual(first(2));
      expect(codec.writeU32Le(bytes.readUInt32LE())).toEqual(first(4));
      expect(codec.writeU32Be(bytes.readUInt32BE())).toEqual(first(4));
      expect(codec.writeU64Le(bytes.readBigUInt64LE())).toEqual(first(8));
      expect(codec.writeU64Be(bytes.readBigUInt64BE())).toEqual(first(8));
    };
    forAll(anyBytes(12), holds, 80);
  });

  describe("varints", () => {
    const leb128 = (value: bigint): number[] =>
      value < 128n ? [Number(value)] : [Number(value % 128n) + 128, ...leb128(value / 128n)];

    test("unsigned", () => {
      expect(codec.varintEncode(624485)).toEqual(latin1("\xe5\x8e\x26"));
      forAll(integersOf(64, false), (value) => {
        const bytes = Buffer.from(leb128(value));
        const narrow = value < 2n ** 32n;
        expect(codec.varintEncode64(value)).toEqual(textOf(bytes));
        expect(codec.encodedVarintLen64(value)).toBe(bytes.length);
        expect(codec.varintDecode64(bytes)).toBe(value);
        expect(codec.varintDecode(bytes)).toBe(narrow ? Number(value) : null);
        if (!narrow) return;
        expect(codec.varintEncode(value)).toEqual(textOf(bytes));
        expect(codec.encodedVarintLen(value)).toBe(bytes.length);
      });
    });

    test("signed", () => {
      forAll(fc.oneof(integersOf(64, true), integersOf(32, true)), (value) => {
        const bytes = Buffer.from(leb128(value < 0n ? -2n * value - 1n : 2n * value));
        const narrow = value === BigInt.asIntN(32, value);
        expect(codec.signedVarintEncode64(value)).toEqual(textOf(bytes));
        expect(codec.encodedSignedVarintLen64(value)).toBe(bytes.length);
        expect(codec.signedVarintDecode64(bytes)).toBe(value);
        expect(codec.signedVarintDecode(bytes)).toBe(narrow ? Number(value) : null);
        if (!narrow) return;
        expect(codec.signedVarintEncode(value)).toEqual(textOf(bytes));
        expect(codec.encodedSignedVarintLen(value)).toBe(bytes.length);
      });
    });

    test.each(["", "\x80", "\x01\x01", `${"\xff".repeat(9)}\x02`, `${"\x80".repeat(10)}\x00`])("%j is none", (text) => {
      expect(codec.varintDecode64(latin1(text))).toBe(null);
    });
  });

  test("UTF-8 and percent-encoding", () => {
    expect([codec.utf8Valid("é"), codec.utf8Valid(latin1("é"))]).toEqual([true, false]);
    expect(codec.urlEncode("a b/é~")).toBe("a%20b%2F%C3%A9~");
  });
});
