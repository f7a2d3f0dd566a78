// Addresses are only text and bytes here: nothing opens a socket.
import { BlockList, isIP } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { damaged, forAll } from "../support/random.ts";
import { testTextModule, textOf } from "../support/std/text.ts";

const ipv6Text = (bytes: Buffer) => bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:");
const ipv6Bytes = (groups: number[]) => Buffer.from(Uint16Array.from(groups).buffer).swap16();

function inRanges(address: string, ...ranges: string[]): boolean {
  const family = address.includes(":") ? "ipv6" : "ipv4";
  const list = new BlockList();
  for (const [start, bits] of ranges.map((range) => range.split("/"))) list.addSubnet(start, Number(bits), family);
  return list.check(address, family);
}

testTextModule("inet", (inet) => {
  test("validation agrees with net.isIP", () => {
    const addresses = fc.oneof(fc.ipV4(), fc.ipV6());
    const holds = (text: string) => {
      const family = isIP(text);
      const verdicts = [inet.isIpv4(text), inet.isIpv6(text), inet.isIp(text)];
      expect(verdicts).toEqual([family === 4, family === 6, family !== 0]);
    };
    forAll(fc.oneof(addresses, damaged(addresses, [..."03fg:. ", "::", ":1", ".1"])), holds, 800);
  });

  test("IPv6 addresses have the bytes that URL gives them", () => {
    forAll(fc.ipV6(), (text) => {
      const bytes = inet.parseIpv6(text);
      expect(new URL(`web://[${ipv6Text(Buffer.from(bytes as Buffer))}]`).host).toBe(new URL(`web://[${text}]`).host);
      expect(inet.parseIp(text)).toEqual(bytes);
    });
  });

  test("IPv4 addresses are read, written and classed", () => {
    const edges = fc.constantFrom(
      0,
      1,
      9,
      10,
      11,
      15,
      16,
      31,
      32,
      127,
      128,
      168,
      169,
      172,
      192,
      223,
      224,
      239,
      240,
      254,
    );
    const starts = fc.oneof(
      fc.tuple(edges, edges),
      fc.constantFrom([0, 0], [169, 254], [192, 168], [172, 31], [172, 32]),
    );
    forAll(fc.tuple(starts, fc.nat(1), fc.nat(1)), ([start, third, fourth]) => {
      const bytes = Buffer.of(...start, third * 200, fourth);
      const [text, address] = [bytes.join("."), bytes.readUInt32BE()];
      expect([inet.parseIpv4(text), inet.writeIpv4(address)]).toEqual([address, text]);
      expect(inet.parseIp(text)).toEqual(textOf(bytes));
      expect(inet.isIpv4Unspecified(address)).toBe(address === 0);
      expect(inet.isIpv4Loopback(address)).toBe(inRanges(text, "127.0.0.0/8"));
      expect(inet.isIpv4Private(address)).toBe(inRanges(text, "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"));
      expect(inet.isIpv4LinkLocal(address)).toBe(inRanges(text, "169.254.0.0/16"));
      expect(inet.isIpv4Multicast(address)).toBe(inRanges(text, "224.0.0.0/4"));
    });
  });

  test("IPv6 addresses are classed", () => {
    const ends = [
      [0, 0, 0, 0],
      [0, 0, 0, 1],
      [1, 0, 0, 1],
      [0, 0xffff, 0xc000, 0x0201],
      [0, 0xfffe, 0xc000, 0x0201],
    ];
    for (const first of [0, 1, 0xfbff, 0xfc00, 0xfdff, 0xfe7f, 0xfe80, 0xfebf, 0xfec0, 0xff00]) {
      for (const bytes of ends.map((end) => ipv6Bytes([first, 0, 0, 0, ...end]))) {
        const text = ipv6Text(bytes);
        const mapped = inRanges(text, "::ffff:0:0/96");
        expect(inet.isIpv6Unspecified(bytes)).toBe(inRanges(text, "::/128"));
        expect(inet.isIpv6Loopback(bytes)).toBe(inRanges(text, "::1/128"));
        expect(inet.isIpv6Multicast(bytes)).toBe(inRanges(text, "ff00::/8"));
        expect(inet.isIpv6LinkLocal(bytes)).toBe(inRanges(text, "fe80::/10"));
        expect(inet.isIpv6Private(bytes)).toBe(inRanges(text, "fc00::/7"));
        expect(inet.isIpv6UniqueLocal(bytes)).toBe(inRanges(text, "fc00::/7"));
        expect(inet.isIpv6MappedIpv4(bytes)).toBe(mapped);
        expect(inet.ipv6MappedIpv4(bytes)).toBe(mapped ? 0xc0000201 : null);
      }
    }
  });

  test("bytes of another length are in no range", () => {
    expect([0, 15, 17].map((length) => inet.isIpv6Unspecified(Buffer.alloc(length)))).toEqual([false, false, false]);
  });

  test("host names follow RFC 1123", () => {
    const label = "a".repeat(63);
    const longest = `${label}.${label}.${label}.${label.slice(2)}`;
    const valid = ["a", "3com.example", "x--y.Example", label, longest];
    const invalid = ["", ".", "a.", ".a", "a..b", "-a", "a-.b", "a_b", "é", `${label}a`, `${longest}a`];
    expect([...valid, ...invalid].filter((name) => inet.isHostname(name))).toEqual(valid);
  });
});
