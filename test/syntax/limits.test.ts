import { describe, expect, test } from "vitest";
import { MAX_SUGGESTIONS } from "../../src/check/limits.ts";
import { MAX_EXPRESSION_DEPTH, MAX_NESTING, MAX_SOURCE_BYTES, MAX_TOKENS } from "../../src/syntax/limits.ts";
import { BIN, execute, folderWith } from "../support/cli.ts";
import { parseBytes } from "./support.ts";

const PRELUDE = `type Box {
    n: i32,
}
fn same(n: i32) -> i32 {
    return n
}
fn risky(n: i32) -> i32 raises [Negative] {
    if n < 0 { raise Negative }
    return n
}
`;

/** It exits with `x`, which starts as 1 in a way that the compiler cannot see. */
function program(body: string): string {
  return `${PRELUDE}export c fn main() -> i32 {\nvar x: i32 = std.args.len() as i32\nlet a: [2]i32 = [0, x]\n${body}\nreturn x\n}\n`;
}

const nest = (open: string, core: string, close: string) => (n: number) => open.repeat(n) + core + close.repeat(n);
const assigned = (value: (n: number) => string) => (n: number) => `x = ${value(n)}`;

const lines = (count: number, line: (index: number) => string) =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");

/** Each record holds two of the one before, so a literal of the last would fill in 2^60 defaults. */
const DOUBLING = `type T0 {\n}\n${lines(60, (at) => `type T${at + 1} {\na: T${at} = T${at} {},\nb: T${at} = T${at} {},\n}`)}\n`;

/** The default of each `Dn.a` is 1, by a sum of that depth over the default before it. */
function chainOfDefaults(count: number, depth: number): string {
  const link = (at: number) => `type D${at + 1} {\na: i32 = D${at} {}.a${" + 0".repeat(depth)},\n}`;
  return `type D0 {\na: i32 = 1,\n}\n${lines(count, link)}\n`;
}

/** With the deepest `n` that is allowed in `main`'s body. Each leaves `x` at 1. */
const SHAPES: [name: string, make: (n: number) => string, most: number][] = [
  ["parentheses", assigned(nest("(1 * ", "x", ")")), MAX_NESTING - 1],
  ["calls", assigned(nest("same(", "x", ")")), MAX_NESTING - 1],
  ["indexes", assigned(nest("a[", "x", "]")), MAX_NESTING - 1],
  ["record literals", assigned(nest("Box { n: ", "x", " }.n")), MAX_NESTING - 1],
  ["prefix operators", assigned(nest("+", "x", "")), MAX_NESTING - 1],
  ["fallbacks", assigned(nest("rescue risky(-x) err ", "x", "")), MAX_NESTING - 3],
  ["branches", nest("if x > 0 {\n", "x = x * x\n", "}\n"), MAX_NESTING - 1],
  ["loops", nest("for i in 0..x {\n", "x = x * x\n", "}\n"), MAX_NESTING - 1],
  ["matches", nest("match x {\n0 {\n}\n_ {\n", "x = x * x\n", "}\n}\n"), MAX_NESTING / 2 - 1],
  ["a sum", assigned(nest("", "x", " + a[0]")), MAX_EXPRESSION_DEPTH - 1],
  ["casts", assigned(nest("", "x", " as i32")), MAX_EXPRESSION_DEPTH],
  ["conditions", (n) => `if x < 0${" || x == 7".repeat(n)} {\nx = 9\n}`, MAX_EXPRESSION_DEPTH - 1],
];

function zeroWithSmallHeap(args: string[], source: string) {
  const cwd = folderWith({ "main.0": source });
  return execute(process.execPath, ["--max-old-space-size=1024", BIN, ...args, "main.0"], { cwd });
}

describe("past a limit", () => {
  test.each(SHAPES)("%s get one error", (_, make, most) => {
    for (const n of [most + 1, 20_000]) {
      expect(parseBytes(program(make(n))).errors).toMatchObject([{ message: expect.stringContaining("the limit is") }]);
    }
  });

  test.each([
    ["200,000 parentheses", `x = ${nest("(", "x", ")")(200_000)}`, "PAR100"],
    ["200,000 blocks", nest("if true {\n", "", "}\n")(200_000), "PAR100"],
    ["a sum of 200,000 terms", `x = x${" + x".repeat(200_000)}`, "PAR100"],
    ["a type of 200,000 levels", `let m: ${nest("Maybe<", "u8", ">")(200_000)} = null`, "PAR100"],
    ["a terabyte array", "var huge: [1099511627776]u8 = [0; 1099511627776]", "MEM003"],
    ["a file of too many tokens", "x=x\n".repeat(MAX_TOKENS / 4), "PAR100"],
    ["a file that is too large", "\n".repeat(MAX_SOURCE_BYTES), "PAR100"],
  ])("%s is refused under a 1 GiB heap", (_, body, code) => {
    const { status, stderr } = zeroWithSmallHeap(["build"], program(body));
    expect(status).toBe(1);
    expect(new Set(stderr.match(/(?<=zero explain )\w+/g))).toEqual(new Set([code]));
  });

  test("defaults that double at each level get one error", () => {
    const { stderr } = zeroWithSmallHeap(["check"], DOUBLING + program(""));
    expect(stderr.match(/(?<=zero explain )\w+/g)).toEqual(["MEM003"]);
  });

  test("long defaults that need each other are refused", () => {
    const { stderr } = zeroWithSmallHeap(["check"], chainOfDefaults(20, MAX_EXPRESSION_DEPTH - 1) + program(""));
    expect(new Set(stderr.match(/(?<=zero explain )\w+/g))).toEqual(new Set(["MET001"]));
  });

  test("only the first errors suggest another name", () => {
    const { stderr } = zeroWithSmallHeap(["check"], program(lines(MAX_SUGGESTIONS + 5, () => "x = samme(x)")));
    expect(stderr.match(/did you mean 'same'/g)).toHaveLength(MAX_SUGGESTIONS);
  });
});

describe("within the limits", () => {
  const deepest = program(SHAPES.map(([, make, most]) => make(most)).join("\n"));

  test.each(["debug", "small"])("the deepest code of every shape runs under the %s profile", (profile) => {
    expect(zeroWithSmallHeap(["run", "--profile", profile], deepest)).toMatchObject({ status: 1, stderr: "" });
  });

  test.each([["fmt"], ["check", "--json"], ["build", "--backend", "llvm", "--emit", "llvm-ir"]])(
    "so does %s",
    (...args) => {
      expect(zeroWithSmallHeap(args, deepest)).toMatchObject({ status: 0, stderr: "" });
    },
  );

  test("the deepest defaults can be filled in at the bottom of the deepest expression", () => {
    const inner = `D1 {}.a${" + 0".repeat(MAX_EXPRESSION_DEPTH - MAX_NESTING)}`;
    const body = `x = ${nest("same(", inner, ")")(MAX_NESTING - 1)}`;
    expect(zeroWithSmallHeap(["run"], chainOfDefaults(1, MAX_NESTING - 1) + program(body))).toMatchObject({
      status: 1,
      stderr: "",
    });
  });

  test("a long chain of constants that rename each other runs", () => {
    const chain = lines(10_000, (at) => `const C${at + 1}: [1]i32 = C${at}`);
    const source = `const C0: [1]i32 = [9]\n${chain}\n${program("x = C10000[x - 1]")}`;
    expect(zeroWithSmallHeap(["run"], source)).toMatchObject({ status: 9, stderr: "" });
  });

  test("code that is inlined through more calls than a location remembers runs", () => {
    const chain = lines(200, (at) => `fn f${at}(n: i32) -> i32 {\nreturn f${at + 1}(n)\n}`);
    const source = `${chain}\nfn f200(n: i32) -> i32 {\nreturn n * 7\n}\n${program("x = f0(x)")}`;
    expect(zeroWithSmallHeap(["run"], source)).toMatchObject({ status: 7, stderr: "" });
  });

  test("more live values than the register allocator has the patience for are all kept", () => {
    let expected = 1;
    for (let at = 0; at < 1500; at++) expected = (Math.imul(expected, 3) + (at ^ 1)) | 0;
    const body = [lines(1500, (at) => `let v${at}: i32 = a[x] ^ ${at}`), lines(1500, (at) => `x = x * 3 + v${at}`)];
    expect(zeroWithSmallHeap(["run"], program(body.join("\n"))).status).toBe(expected & 0xff);
  });

  test("a function of 20,000 statements runs", () => {
    let expected = 1;
    const statements = Array.from({ length: 20_000 }, (_, index) => {
      if (index % 10 !== 0 || expected % 2 === 0) expected = (Math.imul(expected, 31) + index) | 0;
      return index % 10 === 0 ? `if x % 2 == 0 { x = x * 31 + ${index} }` : `x = x * 31 + ${index}`;
    });
    expect(zeroWithSmallHeap(["run"], program(statements.join("\n")))).toMatchObject({
      status: expected & 0xff,
      stderr: "",
    });
  });
});
