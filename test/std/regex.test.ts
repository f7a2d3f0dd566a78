import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, madeOf } from "../support/random.ts";
import { latin1, testTextModule } from "../support/std/text.ts";

const ATOMS = [..."aabé .", "\\d", "\\W", "\\s", "[ab]", "[^a]", "[\\d😀-😎]", "[^\\Sa]", "\\n", "\\x61", "\\u00e9"];
const QUANTIFIERS = fc.constantFrom("", "", "", "*", "+", "?", "{2}", "{0}", "{1,}", "{0,2}", "{1,2}");
const { choice: PATTERNS } = fc.letrec<Record<string, string>>((tie) => ({
  choice: fc.array(tie("sequence"), { minLength: 1, maxLength: 3 }).map((parts) => parts.join("|")),
  sequence: fc.array(tie("term"), { maxLength: 3 }).map((terms) => terms.join("")),
  term: fc.oneof(
    { maxDepth: 2 },
    { weight: 6, arbitrary: fc.tuple(fc.constantFrom(...ATOMS), QUANTIFIERS).map((parts) => parts.join("")) },
    { weight: 1, arbitrary: fc.constantFrom("^", "$", "\\b", "\\B") },
    {
      weight: 2,
      arbitrary: fc
        .tuple(fc.constantFrom("(", "(?:"), tie("choice"), QUANTIFIERS)
        .map(([open, inside, quantifier]) => `${open}${inside})${quantifier}`),
    },
  ),
}));
const TEXTS = madeOf([..."aaabb1é😀 \n"], 7);

/** The leftmost and longest matches, as indexes of code points. RegExp is asked about each start and end. */
function matchesOf(pattern: string, points: string[]): [number, number][] {
  const found: [number, number][] = [];
  const endingAt = Array.from(
    { length: points.length + 1 },
    (_, end) => new RegExp(`(?:${pattern})(?=[^]{${points.length - end}}$)`, "uy"),
  );
  for (let start = 0; start <= points.length; ) {
    const end = endingAt.findLastIndex((regex) => {
      regex.lastIndex = points.slice(0, start).join("").length;
      return regex.test(points.join(""));
    });
    if (end >= 0) found.push([start, end]);
    start = Math.max(end, start + 1);
  }
  return found;
}

testTextModule("regex", (regex) => {
  test("matches are the leftmost and longest that RegExp allows", () => {
    const holds = ([pattern, text, index]: [string, string, number]) => {
      const points = [...text];
      const slice = (start: number, end?: number) => points.slice(start, end).join("");
      const between = (cuts: [number, number][]) =>
        [0, ...cuts.map(([, end]) => end)].map((start, at) => slice(start, cuts[at]?.[0]));
      const found = matchesOf(pattern, points);
      const textAt = (at: number) => (at < found.length ? slice(...found[at]) : null);
      const offsetAt = (at: number) => Buffer.byteLength(slice(0, found[at]?.[0]));
      const fields = between(found.filter(([start, end]) => end > start));

      // A long text brings in the automaton, which then takes short ones too.
      if (index % 2 === 0) regex.matches(pattern, "-".repeat(300));
      expect(regex.isMatch(regex.compile(2048, pattern), text)).toBe(found.length > 0);
      expect(regex.matches(pattern, text)).toBe(found.length > 0);
      expect(regex.contains(pattern, text)).toBe(found.length > 0);
      expect(regex.findCount(pattern, text)).toBe(found.length);
      expect([regex.find(pattern, text), regex.findIndex(pattern, text)]).toEqual([textAt(0), offsetAt(0)]);
      expect(regex.findNth(pattern, text, index)).toBe(textAt(index));
      expect(regex.findNthIndex(pattern, text, index)).toBe(offsetAt(index));
      expect(regex.replace(pattern, text, "$&")).toBe(between(found).join("$&"));
      expect(regex.splitCount(pattern, text)).toBe(fields.length);
      expect(regex.split(pattern, text, index)).toBe(fields[index] ?? null);
    };
    forAll(fc.tuple(PATTERNS, TEXTS, fc.nat(3)), holds, 400);
  });

  test.each(["^(a+)+$", "(a|aa)*c", "(a*)*c", "(.*){20}c", "(a?){40}a{40}c"])("%s does not backtrack", (pattern) => {
    expect(regex.matches(pattern, `${"a".repeat(20_000)}b`)).toBe(false);
  });

  test.each([
    ["\\t\\v\\f\\r\\0\\cJ", "\t\v\f\r\0\n"],
    ["\\u{1F600}\\ud83d\\ude00", "😀😀"],
    ["\\.\\*\\/\\\\\\-", ".*/\\-"],
    ["[\\b][\\]][a-][-a][\\d-x]", "\b]---"],
    ["a{b}]", "a{b}]"],
    ["[^]", "\n"],
  ])("%s matches all of %j", (pattern, text) => {
    expect(regex.find(pattern, text)).toBe(text);
  });

  test.each([
    ["(a)\\1", 1, 3, "unsupported backreference"],
    ["a(?!b)", 2, 1, "unsupported lookahead"],
    ["(?<=a)", 3, 0, "unsupported lookbehind"],
    ["(?<n>a)", 4, 0, "unsupported named group"],
    ["a{2}?", 5, 4, "unsupported lazy quantifier"],
    ["(?i:a)", 6, 0, "unsupported group modifier"],
    ["[\\p{L}]", 7, 1, "unsupported unicode property escape"],
    ["(a", 8, 2, "invalid syntax"],
    ["a{3,2}", 9, 6, "invalid quantifier range"],
    ["a{99999999999}", 10, 14, "program too large"],
    ["a\xff", 11, 1, "invalid utf-8 pattern"],
    ["(".repeat(33), 12, 32, "group nesting too deep"],
  ])("%s is refused with status %i at %i", (text, status, offset, name) => {
    const pattern = latin1(text);
    expect([regex.compileStatus(4096, pattern), regex.compileErrorOffset(4096, pattern)]).toEqual([status, offset]);
    expect(regex.statusName(status)).toBe(name);
    expect([regex.compile(pattern), regex.matches(pattern, "a")]).toEqual([null, null]);
    expect([regex.findCount(pattern, "a"), regex.replace(pattern, "a", "b")]).toEqual([null, null]);
  });

  test.each(["a)", "*a", "a**", "^*", "[a", "[b-a]", "\\", "\\q", "\\x4", "a{1"])("%s is bad syntax", (pattern) => {
    expect(regex.compileStatus(256, pattern)).toBe(8);
  });

  test("a program needs no more room than it fills", () => {
    const pattern = "^[a-zé]+-(\\d{2,4}|x)$";
    expect(regex.isMatch(regex.compile(pattern), "café-2048")).toBe(true);
    expect([regex.compileStatus(8, pattern), regex.compileErrorOffset(256, pattern)]).toEqual([10, null]);
  });

  test("any pattern and any damaged program is handled without a trap", () => {
    forAll(madeOf([..."a()[]{}|*+?^$\\-,1u"], 8), (pattern) => {
      expect(regex.matches(pattern, "a1") === null).toBe(regex.compileStatus(2048, pattern) !== 0);
    });
    const program = Buffer.from(regex.compile("^(a|[bé-ü])*\\d$") as Buffer);
    forAll(fc.tuple(fc.nat(program.length - 1), fc.nat(255)), ([at, byte]) => {
      expect(regex.isMatch(program.with(at, byte), "abé1")).toBeTypeOf("boolean");
      expect(regex.isMatch(program.with(at, byte), "abé1".repeat(60))).toBeTypeOf("boolean");
      expect(regex.isMatch(program.subarray(0, at), "abé1")).toBeTypeOf("boolean");
    });
    expect(regex.isMatch("not a program", "a")).toBe(false);
  });

  test("text that is not UTF-8 has no matches", () => {
    expect(regex.matches("a", latin1("a\xff"))).toBe(false);
  });
});
