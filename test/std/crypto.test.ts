import { createHash, createHmac } from "node:crypto";
import { crc32 } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { anyBytes, forAll } from "../support/random.ts";
import { testTextModule, textOf } from "../support/std/text.ts";

testTextModule("crypto", (crypto) => {
  test("the SHA-256 vectors of FIPS 180-2", () => {
    expect(crypto.sha256Hex("abc")).toBe("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    expect(crypto.sha256Hex("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq")).toBe(
      "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
    );
    expect(crypto.sha256Hex(64, "a".repeat(1_000_000))).toBe(
      "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0",
    );
  });

  test("the HMAC vectors of RFC 4231", () => {
    expect(crypto.hmacSha256Hex(Buffer.alloc(20, 0x0b), "Hi There")).toBe(
      "b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7",
    );
    expect(crypto.hmacSha256Hex("Jefe", "what do ya want for nothing?")).toBe(
      "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
    );
    expect(
      crypto.hmacSha256Hex(Buffer.alloc(131, 0xaa), "Test Using Larger Than Block-Size Key - Hash Key First"),
    ).toBe("60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
  });

  test("digests agree with Node's at every length of message and key up to three blocks", () => {
    const bytes = Buffer.alloc(192).map((_, index) => index * 37);
    for (let length = 0; length <= bytes.length; length++) {
      const [key, message] = [bytes.subarray(0, length), bytes.subarray(length)];
      const keyed = createHmac("sha256", key).update(message).digest();
      expect(crypto.sha256(message)).toEqual(textOf(createHash("sha256").update(message).digest()));
      expect(crypto.hmacSha256(key, message)).toEqual(textOf(keyed));
      expect(crypto.hmac32(key, message)).toBe(keyed.readUInt32BE());
      expect(crypto.hmacHex32(key, message)).toBe(keyed.toString("hex", 0, 4));
    }
  });

  test("short hashes have eight digits", () => {
    expect(crypto.fixedHex32(0xab)).toBe("000000ab");
    for (const text of ["", "message"]) {
      const digits = crc32(text).toString(16).padStart(8, "0");
      expect(crypto.hash32(text)).toBe(crc32(text));
      expect([crypto.hashHex32(text), crypto.stableId32(text)]).toEqual([digits, digits]);
    }
  });

  test("equality sees every bit and the length", () => {
    forAll(fc.tuple(anyBytes(), fc.nat()), ([bytes, bit]) => {
      const changed = bytes.map((byte, index) =>
        index === (bit >> 3) % bytes.length ? byte ^ (1 << (bit & 7)) : byte,
      );
      expect(crypto.constantTimeEql(bytes, bytes)).toBe(true);
      expect(crypto.constantTimeEql(bytes, changed)).toBe(bytes.length === 0);
      expect(crypto.constantTimeEql(bytes, Buffer.concat([bytes, Buffer.of(0)]))).toBe(false);
    });
  });

  test("entropy sets and clears every bit", () => {
    const values = Array.from({ length: 64 }, () => crypto.secureRandomU32() as number);
    expect(values.reduce((all, value) => all | value)).toBe(-1);
    expect(values.reduce((all, value) => all & value)).toBe(0);
    const ids = Array.from({ length: 3 }, () => crypto.randomId32(8));
    expect(ids.join()).toMatch(/^([0-9a-f]{8},?){3}$/);
    expect(new Set(ids).size).toBeGreaterThan(1);
    expect(crypto.randomId32(7)).toBe(null);
  });
});
