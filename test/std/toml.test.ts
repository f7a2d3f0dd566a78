import fc from "fast-check";
import { parse, stringify } from "smol-toml";
import { expect, test } from "vitest";
import { ANY_TEXT, forAll } from "../support/random.ts";
import { latin1, testTextModule } from "../support/std/text.ts";

const SCALARS = fc.oneof(ANY_TEXT, fc.boolean(), fc.integer(), fc.integer({ min: 2 ** 31 - 2, max: 2 ** 32 + 2 }));
const KEYS = fc.oneof(
  fc.constantFrom("a", "b-c", "1"),
  ANY_TEXT.filter((key) => /^[^.]+$/.test(key)),
);

/** What the string, u32, i32 and bool readers give for `value`. */
const readings = (value: unknown) => [
  typeof value === "string" ? value : null,
  typeof value === "number" && value >>> 0 === value ? value : null,
  typeof value === "number" && (value | 0) === value ? value : null,
  typeof value === "boolean" ? value : null,
];

testTextModule("toml", (toml) => {
  test("reads the tables that another library writes", () => {
    forAll(fc.tuple(KEYS, KEYS, SCALARS, SCALARS), ([table, key, value, other]) => {
      const text = stringify({ ".": { [key]: other }, [table]: { ".": [other], [key]: value } });
      const name = `${table}.${key}`;
      const read = [toml.string(text, name), toml.u32(text, name), toml.i32(text, name)];
      expect([...read, toml.bool(text, name)]).toEqual(readings(value));
      expect(toml.field(text, key)).toBe(null);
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

  test("nesting stops at 128 levels, so it cannot overflow the stack", () => {
    const nested = (depth: number) => `a = ${"[".repeat(depth)}${"]".repeat(depth)}`;
    expect([128, 129, 1_000_000].map((depth) => toml.validate(nested(depth)))).toEqual([true, false, false]);
  });
});
