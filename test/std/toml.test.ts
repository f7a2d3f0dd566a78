import fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { describe, expect, test } from "vitest";
import { ANY_TEXT, forAll } from "../support/random.ts";
import { latin1, testTextModule } from "../support/std/text.ts";

const SCALARS = fc.oneof(ANY_TEXT, fc.boolean(), fc.integer(), fc.integer({ min: 2 ** 31 - 2, max: 2 ** 32 + 2 }));
const KEYS = fc.oneof(
  fc.constantFrom("a", "b-c", "1", "a.b"),
  ANY_TEXT.filter((key) => key !== "."),
);

/** A key as part of a name, in quotes only where it needs them. */
const spell = (key: string) => (/\.|^["']/.test(key) ? stringify({ key }).slice("key = ".length).trimEnd() : key);

/** What the string, u32, i32 and bool readers give for `value`. */
const readings = (value: unknown) => [
  typeof value === "string" ? value : null,
  typeof value === "number" && value >>> 0 === value ? value : null,
  typeof value === "number" && (value | 0) === value ? value : null,
  typeof value === "boolean" ? value : null,
];

testTextModule("toml", (toml, probes) => {
  test("reads the tables that another library writes", () => {
    forAll(fc.tuple(KEYS, KEYS, SCALARS, SCALARS), ([table, key, value, other]) => {
      const text = stringify({ ".": { [key]: other }, [table]: { ".": [other], [key]: value } });
      const name = `${spell(table)}.${spell(key)}`;
      const read = [toml.string(text, name), toml.u32(text, name), toml.i32(text, name)];
      expect([...read, toml.bool(text, name)]).toEqual(readings(value));
      expect(toml.field(text, spell(key))).toBe(null);
    });
  });

  test("reads the arrays that another library writes", () => {
    forAll(fc.tuple(fc.array(fc.oneof(SCALARS, fc.array(SCALARS))), fc.nat(3)), ([items, index]) => {
      const raw = toml.field(stringify({ items }), "items");
      expect(toml.arrayCount(raw)).toBe(items.length);
      const item = toml.arrayValue(raw, index);
      expect(item === null ? undefined : parse(`item = ${item}`).item).toEqual(items[index]);
      const read = [toml.arrayString(raw, index), toml.arrayU32(raw, index), toml.arrayI32(raw, index)];
      expect([...read, toml.arrayBool(raw, index)]).toEqual(readings(items[index]));
    });
  });

  test("another library reads what it writes", () => {
    forAll(fc.tuple(ANY_TEXT, fc.nat(2 ** 32 - 1), fc.boolean()), ([text, number, flag]) => {
      const lines = [
        toml.writeTableHeader("a.b-c"),
        toml.writeKeyValueString("text", text),
        toml.writeKeyValueU32("in.number", number),
        toml.writeKeyValueBool("flag", flag),
      ];
      expect(parse(lines.join(""))).toEqual({ a: { "b-c": { text, in: { number }, flag } } });
    });
  });

  test.each(["", "a b", "a..b", ".a", "a.", "a]\n[b", "é"])("does not write the key %j", (key) => {
    expect([toml.writeTableHeader(key), toml.writeKeyValueBool(key, true)]).toEqual([null, null]);
  });

  test.each([
    "[a]\nb.c = 1",
    "[a.b]\r\nc = 1 # one\r\n",
    "a . 'b' . \"\\u0063\"=1",
    "a = { x = [{ c = 2 }], b = { c = 1 } }",
    "[a.bb]\nc = 2\n[[a.b]]\ncc = 3\nc = 1\n[[a.b]]\nc = 4",
    'x = """\n[a.b]\nc = 2"""\na.b.c = 1',
  ])("finds a.b.c in %j", (text) => {
    expect(toml.field(text, "a.b.c")).toBe("1");
  });

  test.each([
    '"a\\tb\\u00e9\\U0001F600\\"\\\\"',
    "'C:\\path'",
    '""',
    '"""\none\n  two"""',
    '"""one \\\n\n   two"""',
    '"""a""b"""""',
    "'''\n'a\\n'''''",
  ])("decodes the string %j as another library does", (raw) => {
    expect(toml.stringDecode(raw)).toBe(parse(`text = ${raw}`).text);
  });

  test.each([
    ["+17", 17],
    ["-2_147_483_648", -(2 ** 31)],
    ["0xdead_B", 0xdeadb],
    ["0o17", 15],
    ["0b101", 5],
    ["1.0", null],
  ])("the integer %s", (raw, value) => {
    expect(toml.i32(`n = ${raw}`, "n")).toBe(value);
  });

  const VALID_VALUES = [
    ...["-9223372036854775808", "6.02e+23", "1e06", "-inf", "nan", "[]", "[ 1, # one\n [2], ]", "{}"],
    ...["1979-05-27", "07:32:00.5", "1979-05-27 07:32:00Z", "1979-05-27T07:32:00-07:00"],
  ];
  const INVALID_VALUES = [
    ...["", "01", "1_", "1__0", "-0x1", "9223372036854775808", ".5", "5.", "1e", "True", "word", "1 2"],
    ...["1979-02-30", "24:00:00", "[1", "[,]", "[1 2]", "{ a = 1, }", "{ a = 1\n}"],
    ...['"open', '"a\nb"', '"\\q"', '"\\ud800"', '"a" "b"', '"""a""""""', '"\x7f"', '"\xff"'],
  ];

  test.each(VALID_VALUES)("accepts the value %j", (raw) => {
    expect(toml.field(`key = ${raw}\n`, "key")).toBe(raw);
  });

  test.each([...INVALID_VALUES.map((raw) => `key = ${raw}`), "key", "= 1", "[a", "[]", "[[a]", "[a] b = 1", "a = 1\r"])(
    "rejects %j",
    (line) => {
      const text = latin1(`first = 1\n${line}`);
      expect([toml.validate(text), toml.validateBytes(text)]).toEqual([false, false]);
      expect(toml.field(text, "first")).toBe(null);
    },
  );

  test.each([
    ["a.b", "2"],
    ['"a.b"', "1"],
    ["'a.b'", "1"],
    ['"a\\u002eb"', "1"],
    ['"a"."b"', "2"],
    ["c.d.e", null],
    ['"c.d".e', "3"],
    ['c."d.e"', null],
    ['"open', "4"],
    ["two words", "5"],
  ])("a dot in quotes is part of a key: %s is %s", (name, raw) => {
    const text = `"a.b" = 1\na.b = 2\n'"open' = 4\n"two words" = 5\n["c.d"]\ne = 3`;
    expect(toml.field(text, name)).toBe(raw);
  });

  test.each([
    "[[a]]\nx = 1\n[[a]]\nx = 2\nb.y = 2",
    "[[a]]\nx = 1\n[['a']]\n[a.b]\ny = 2",
    "[[a]]\nx = 1\n[[a.b]]\n[[a.b]]\ny = 2",
    "[[a]]\nx = 1\n[[a.b]]\n[[a]]\n[[a.b]]\ny = 2",
    "[[a]]\nx = 1\n[[z]]\n[[a]]\n[[a.b]]\ny = 2",
  ])("answers from the first table of an array alone, in %j", (text) => {
    expect([toml.field(text, "a.x"), toml.field(text, "a.b.y")]).toEqual(["1", null]);
  });

  test("other arrays do not end the first table", () => {
    expect(toml.field("[[a]]\n[[z]]\n[[z]]\n[[a.c]]\n[[a.c]]\n[a.b]\ny = 1", "a.b.y")).toBe("1");
  });

  test.each(["", "a = 1", "[t]\na = 1", "# note\r\n[[t]]\r\na = 1", "a = 1\nb"])(
    "skips a byte order mark before %j",
    (text) => {
      const answers = (each: string) => [
        ...[toml.validate(each), toml.errorLine(each), toml.field(each, "a"), toml.field(each, "t.a")],
        probes.walk(99, each, "t", "a"),
      ];
      expect(answers(`\ufeff${text}`)).toEqual(answers(text));
      expect(toml.validate(`\n\ufeff${text}`)).toBe(false);
    },
  );

  test("names the line of a fault", () => {
    const texts = ["a = 1\n", "a", 'a = """\n\n"""\r\nb = \nc = 1', "a = [\n1,\n2 3]"];
    expect(texts.map((text) => toml.errorLine(text))).toEqual([0, 1, 4, 3]);
  });

  describe("a cursor", () => {
    test("walks the arrays of tables that another library writes", () => {
      const table = (fields) => fc.record(fields, { requiredKeys: [] });
      const tables = (fields) => fc.array(table(fields), { maxLength: 3 });
      const bins = tables({ n: fc.nat(), sub: table({ n: fc.nat() }), deps: tables({ n: fc.nat() }) });
      const listed = (values: unknown[]) => values.map((value) => `${value ?? "-"};`).join("");
      forAll(fc.tuple(KEYS, bins, bins), ([key, items, others]) => {
        const text = stringify({ before: others, in: { [key]: items }, after: others });
        const name = `in.${spell(key)}`;
        expect(probes.walk(999, text, name, "n")).toBe(listed(items.map(({ n }) => n)));
        expect(probes.walk(999, text, name, "sub.n")).toBe(listed(items.map(({ sub }) => sub?.n)));
        const nested = items.map(({ deps = [] }) => `${listed(deps.map(({ n }) => n))}/`);
        expect(probes.walkNested(999, text, name, "deps", "n")).toBe(nested.join(""));
        expect(toml.u32(text, `${name}.sub.n`)).toBe(items[0]?.sub?.n ?? null);
      });
    });

    test.each([
      ["a = [{ n = 1 }, # one\n {}, { n = 3 },]", "a", "n", "1;-;3;"],
      ["a = [ 1, 'b', [2] ]", "a", "", "1;'b';[2];"],
      ["a = [1]", "a", "n", "-;"],
      ['[[a]]\nn = 1\n[z]\nn = 9\n[[ "a" ]]\n[[z.a]]\nn = 9\n[[a]]', "a", "n", "1;-;-;"],
      ["[[a]]\n[z.s]\nn = 9\n[a.s]\nn = 1\n[[a]]\n[s]\nn = 9", "a", "s.n", "1;-;"],
      ['[[a]]\nn = """\n[[a]]\n"""\nm = [\n[[1]]\n]', "a", "x", "-;"],
      ["[[a]]\n[[a.b]]\nn = 1\n[[a.b]]\nn = 2\n[[a]]\n[[a.b]]\nn = 9", "a.b", "n", "1;2;"],
      ["[[a]]\n[[a]]\n[[a.b]]\nn = 9", "a.b", "n", ""],
      ["[['a.b']]\nn = 1\n[[a.b]]\nn = 2", '"a.b"', "n", "1;"],
      ["[[a]]", "a", "", "-;"],
      ["b = 1", "a", "n", ""],
      ["a = []", "a", "n", ""],
      ["[a]\nn = 1", "a", "n", null],
      ["[[a.b]]", "a", "n", null],
      ["a = 1", "a", "n", null],
      ["[[a]]\nn = 1\n[[a]]\nn =", "a", "n", null],
    ])("in %j, over %s, finds %j as %j", (text, array, key, found) => {
      expect(probes.walk(99, text, array, key)).toBe(found);
    });

    test("enters arrays in brackets", () => {
      expect(probes.walkNested(99, "a = [[1, 2], [], [3]]", "a", "", "")).toBe("1;2;//3;/");
      expect(probes.walkNested(99, "a = [{ b = [{ n = 1 }] }, {}]", "a", "b", "n")).toBe("1;//");
    });

    test.each(['[[a]]\ns = "\\u00e9"\nu = 0xff\ni = -1\nb = true', "a = [{ s = 'é', u = 2_55, i = -1, b = true }]"])(
      "decodes the fields of %j",
      (text) => expect(probes.decodeFirst(9, text)).toBe("é"),
    );
  });

  test("nesting stops at 128 levels, so it cannot overflow the stack", () => {
    const nested = (depth: number) => `a = ${"[".repeat(depth)}${"]".repeat(depth)}`;
    expect([128, 129, 1_000_000].map((depth) => toml.validate(nested(depth)))).toEqual([true, false, false]);
  });
});
