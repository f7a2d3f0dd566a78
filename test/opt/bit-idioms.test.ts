// Bit operations that are written by hand become one opcode, their near misses do not, and both keep their results.
import { expect, test } from "vitest";
import { printModule } from "../../src/mir/print.ts";
import { verifyModule } from "../../src/mir/verify.ts";
import { expandOpcodes } from "../../src/opt/expand.ts";
import { compile, runInterpreted } from "../support/compile.ts";

const steps = (first: string, ...rest: string[]) =>
  [`var v: T = ${first}`, ...rest.map((step) => `v = ${step}`), "return v"].join("\n");
const loop = (condition: string, counting: string, next: string) =>
  `var v: T = x\nvar count: usize = n as usize\nwhile ${condition} {\n${counting}\nv = ${next}\n}\nreturn count as T`;
const PAIRS = (x: string) => `${x} - (${x} >> 1 & M55)`;
const NIBBLES = "(v & M33) + (v >> 2 & M33)";
const BYTES = "(v + (v >> 4)) & M0f";
const COUNT = [PAIRS("v"), NIBBLES, BYTES, "(v * M01) >> W - 8"];
const SMEAR = ["x | x >> 1", "v | v >> 2", "v | v >> 4", "v | v >> 8", "v | v >> 16"];
const HALVES = ["(x & M55) + (x >> 1 & M55)", NIBBLES, "(v & M0f) + (v >> 4 & M0f)"];

/** The type, the opcode or null, and the body of a function of `x` and the `u32` `n`. */
const IDIOMS: [string, string | null, string][] = [
  ["u32", "rotl", "return x << n | x >> 32 - n"],
  ["u64", "rotl", "return x >> n | x << 64 - n"],
  ["u64", "rotl", "return x << (n & 63) | x >> (0 - n & 63)"],
  ["u32", "rotl", "return (x << 7) + (x >> 25)"],
  ["u32", null, "return x << n ^ x >> 32 - n"],
  ["u64", null, "return x << n | x >> 32 - n"],
  ["u64", null, "return x << (n & 31) | x >> (0 - n & 31)"],
  ["u16", "byteswap", "return x << 8 | x >> 8"],
  ["u32", "byteswap", "return (x & 0xff) << 8 | x >> 8 & 0xff"],
  ["u32", "byteswap", "return x << 24 | (x & 0xff00) << 8 | x >> 8 & 0xff00 | x >> 24"],
  ["u32", "byteswap", "return ((x & 0xff) << 24) + ((x >> 8 & 0xff) << 16) + ((x >> 16 & 0xff) << 8) + (x >> 24)"],
  [
    "u64",
    "byteswap",
    steps(
      "(x & 0x00ff00ff00ff00ff) << 8 | x >> 8 & 0x00ff00ff00ff00ff",
      "(v & 0x0000ffff0000ffff) << 16 | v >> 16 & 0x0000ffff0000ffff",
      "v << 32 | v >> 32",
    ),
  ],
  ["u32", null, "return x << 24 | (x & 0xff00) << 8 | x >> 8 & 0x7f00 | x >> 24"],
  ["u32", null, "return x << 24 | (n & 0xff00) << 8 | x >> 8 & 0xff00 | x >> 24"],
  ["i32", null, "return x << 24 | (x & 0xff00) << 8 | x >> 8 & 0xff00 | x >> 24"],
  ["u32", "popcount", steps("x", ...COUNT)],
  ["u64", "popcount", steps("x", ...COUNT)],
  ["u32", "popcount", steps(PAIRS("x"), NIBBLES, BYTES, "v + (v >> 8)", "(v + (v >> 16)) & 0x3f")],
  [
    "u32",
    "popcount",
    steps(...HALVES, "(v & 0x00ff00ff) + (v >> 8 & 0x00ff00ff)", "(v & 0xffff) + (v >> 16 & 0xffff)"),
  ],
  ["u32", null, steps(PAIRS("x"), NIBBLES, BYTES, "v + (v >> 8)", "(v + (v >> 16)) & 0x1f")],
  ["u64", null, steps(PAIRS("x"), NIBBLES, BYTES, "v + (v >> 8)", "(v + (v >> 16)) & 0x7f")],
  ["u32", null, steps(PAIRS("x"), "(v + (v >> 2)) & M33", BYTES, COUNT[3])],
  ["u64", "ctz", steps("~x & x - 1", ...COUNT)],
  ["u32", "ctz", steps("(x & 0 - x) - 1", ...COUNT)],
  ["u32", "clz", steps(...SMEAR, ...COUNT)],
  ["u64", "clz", steps(...SMEAR, "~(v | v >> 32)", ...COUNT)],
  ["u64", "popcount", steps(...SMEAR, ...COUNT)],
  ["u64", "popcount", loop("v != 0", "count = count + 1", "v & v - 1")],
  ["u32", "popcount", loop("v > 0", "count = count + (v & 1) as usize", "v >> 1")],
  ["u16", "popcount", loop("v != 0", "if v % 2 == 1 {\ncount = count + 1\n}", "v / 2")],
  ["u64", "clz", loop("v != 0", "count = count + 2", "v >> 1")],
  ["u32", null, loop("v != 0", "count = count + (v & 3) as usize", "v >> 1")],
  ["u64", "umulhigh", "return std.math.mulHighU64(x, x * 77 + n as u64)"],
  ["i64", "smulhigh", "return std.math.mulHighI64(x, x * 77 + n as i64)"],
];

/** The second loop is one that vectorises, if the operation has a vector form. */
function programOf(type: string, body: string): string {
  const width = Number(type.slice(1));
  const text = body
    .replace(/M(\w\w)/g, (_, byte) => `0x${byte.repeat(width / 8)}`)
    .replaceAll("W", String(width))
    .replace(/\bT\b/g, type);
  return `fn idiom(x: ${type}, n: u32) -> ${type} {\n${text}\n}
    pub fn main(world: World) -> Void raises {
      var digits: [24]u8 = [0; 24]
      var values: [80]${type} = [0; 80]
      var state: u64 = std.args.len() as u64
      for n in 0_u32..80 {
        state = state * 6364136223846793005 + 1442695040888963407
        values[n] = [state >> n, state << n, ~0_u64 >> n, (n / 40) as u64 << n][n % 4] as ${type}
        check world.out.write(check std.fmt.u64(digits, idiom(values[n], n) as u64))
      }
      for at in 0..80 {
        values[at] = idiom(values[at], state as u32)
      }
      for at in 0..80 {
        check world.out.write(check std.fmt.u64(digits, values[at] as u64))
      }
    }`;
}

test.each(IDIOMS)("%s: %s of %j", (type, opcode, body) => {
  const source = programOf(type, body);
  const expected = runInterpreted(compile(source));
  const module = compile(source, "speed");
  const opcodes = () => [...new Set(printModule(module).match(/(?<== )(rotl|byteswap|popcount|ctz|clz|.mulhigh)/g))];
  expect(expected.status).toBe(0);
  expect(runInterpreted(module)).toEqual(expected);
  expect(opcodes()).toEqual(opcode === null ? [] : [opcode]);

  expandOpcodes(module, []);
  expect(verifyModule(module)).toEqual([]);
  expect(opcodes().join()).not.toMatch(/popcount|mulhigh/);
  expect(runInterpreted(module)).toEqual(expected);
});
