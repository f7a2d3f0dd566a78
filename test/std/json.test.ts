import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { ANY_TEXT, damaged, forAll, madeOf } from "../support/random.ts";
import { latin1, testTextModule } from "../support/std/text.ts";

const KEYS = fc.oneof(fc.constantFrom("a", "b", "é", 'q"', ""), ANY_TEXT);
const { value: VALUES } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(
      fc.constantFrom(null, true, false),
      fc.nat(),
      fc.double({ noNaN: true, noDefaultInfinity: true }),
      ANY_TEXT,
    ),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(KEYS, tie("value"), { maxKeys: 3 }),
  ),
}));
const escapeAll = (text: string) =>
  text.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
const TEXTS = fc
  .tuple(VALUES, fc.constantFrom("", " ", "\t\r"), fc.constantFrom(String, escapeAll))
  .map(([value, indent, spell]) => indent + spell(JSON.stringify(value, null, indent)));

const isObject = (value: unknown) => typeof value === "object" && value !== null && !Array.isArray(value);
const parseRaw = (raw: unknown) => (raw === null ? undefined : JSON.parse(raw as string));
const asString = (value: unknown) => (typeof value === "string" ? value : null);
const asBool = (value: unknown) => (typeof value === "boolean" ? value : null);
const asU32 = (value: unknown) => (typeof value === "number" && value >>> 0 === value ? value : null);

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

function tokensOf(value: unknown): number {
  if (typeof value !== "object" || value === null) return 1;
  return Object.values(value).reduce((sum, item) => sum + tokensOf(item) + (isObject(value) ? 1 : 0), 1);
}

testTextModule("json", (json, probes) => {
  describe("validation", () => {
    test("agrees with JSON.parse", () => {
      const pieces = [...'[]{},:"\\01-+.eE \n\f', "true", "null", '"a"', '"a":', "\\u00e9"];
      // JSON.parse also accepts half of a surrogate pair.
      const texts = fc.oneof(TEXTS, damaged(TEXTS, pieces), madeOf(pieces, 6)).filter((text) => !/\\ud/.test(text));
      forAll(texts, (text) => expect(json.validate(text)).toBe(isJson(text)), 1500);
    });

    test.each([
      ["", 1, 0],
      [" [1, 2] \n", 0, 9],
      ["[1,]", 1, 3],
      ["[1}", 1, 2],
      ['{"a" 1}', 1, 5],
      ["[tru]", 1, 4],
      ["[1.]", 1, 3],
      ['"a\\x"', 1, 2],
      ['"\\ud83d"', 1, 1],
      ['"\\ude00"', 1, 1],
      ['"\\ud83d\\u0041"', 1, 1],
      ['"a\tb"', 1, 2],
      ['"abcdefghij\xc3"', 1, 11],
      ['"abc', 1, 4],
      ["{} x", 2, 3],
      ["1,", 2, 1],
    ])("%j has status %i at %i", (text, status, offset) => {
      expect([json.validateError(latin1(text)), json.errorOffset(latin1(text))]).toEqual([status, offset]);
      expect(json.validateBytes(latin1(text))).toBe(status === 0);
    });

    test("lines and columns count from 1, in bytes", () => {
      const text = '[\n1,\r\n"é" x]';
      expect([json.errorLine(text), json.errorColumn(text)]).toEqual([3, 6]);
      expect([json.errorLine(""), json.errorColumn("")]).toEqual([1, 1]);
    });

    test("statuses have names", () => {
      const statuses = [json.errorNone(), json.errorInvalid(), json.errorTrailing(), 3];
      expect(statuses).toEqual([0, 1, 2, 3]);
      expect(statuses.map((status) => json.errorName(status)).join()).toBe("ok,invalid,trailing,unknown");
      expect(statuses.map((status) => json.errorExpected(status)).join()).toBe("none,valid-json,end-of-input,unknown");
      expect(json.decodeBoundary()).toBe("typed-decode-explicit-shape");
    });

    // The depths lie on both sides of what the validator's two rings of bits hold.
    test.each([511, 513, 2000, 131_073, 1_000_000])("nesting %i deep is checked at every level", (depth) => {
      const objects = Array.from({ length: depth }, (_, level) => level % 7 === 0 || level % 11 === 3);
      const opening = objects.map((object) => (object ? '{"]":' : "[")).join("");
      const closing = objects.map((object) => (object ? "}" : "]")).reverse();
      const text = `${opening}0${closing.join("")}`;
      expect(json.validate(text)).toBe(true);
      expect(json.field(text, "]") === text.slice(5, -1)).toBe(true);
      expect(json.errorOffset(opening + 0 + closing.with(-2, "}").join(""))).toBe(text.length - 2);
    });

    test("a document takes one byte for each token", () => {
      forAll(TEXTS, (text) => {
        const tokens = tokensOf(JSON.parse(text));
        expect([json.streamTokens(text), json.streamTokensBytes(text)]).toEqual([tokens, tokens]);
        expect([json.parse(tokens, text), json.parseBytes(tokens - 1, text)]).toEqual([true, false]);
      });
      expect([json.streamTokens("[1,"), json.parse(99, "[1,")]).toEqual([0, false]);
    });
  });

  describe("lookup", () => {
    test("by position agrees with JSON.parse", () => {
      forAll(fc.tuple(TEXTS, fc.nat(2)), ([text, index]) => {
        const value = JSON.parse(text);
        const entries = isObject(value) ? Object.entries(value) : undefined;
        const items = Array.isArray(value) ? value : undefined;
        expect(json.objectFieldCount(text)).toBe(entries?.length ?? null);
        expect(json.objectKey(text, index)).toBe(entries?.[index]?.[0] ?? null);
        expect(parseRaw(json.objectValue(text, index))).toEqual(entries?.[index]?.[1]);
        expect(json.arrayCount(text)).toBe(items?.length ?? null);
        expect(parseRaw(json.arrayValue(text, index))).toEqual(items?.[index]);
        expect(json.stringDecode(text)).toBe(asString(value));
      });
    });

    test("by name and by path agrees with JSON.parse", () => {
      const keys = KEYS.filter((key) => /^[^.]+$/.test(key));
      forAll(fc.tuple(keys, TEXTS, TEXTS), ([key, other, raw]) => {
        const value = JSON.parse(raw);
        const text = `{ "":${other},${escapeAll(JSON.stringify(key))} :${raw} }`;
        expect(json.field(text, key)).toBe(raw.trim());
        expect(json.field(text, `${key}x`)).toBe(null);
        expect(json.string(text, key)).toBe(asString(value));
        expect(json.u32(text, key)).toBe(asU32(value));
        expect(json.bool(text, key)).toBe(asBool(value));
        const [outer, path] = [`{"top":${text}}`, `top.${key}`];
        expect(json.path(outer, path)).toBe(raw.trim());
        expect(json.pathString(outer, path)).toBe(asString(value));
        expect(json.pathU32(outer, path)).toBe(asU32(value));
        expect(json.pathBool(outer, path)).toBe(asBool(value));
      });
    });

    test("finds the first of two fields with one name, and counts both", () => {
      expect(json.u32('{"a":1,"a":2}', "a")).toBe(1);
      expect(json.objectFieldCount('{"a":1,"a":2}')).toBe(2);
    });

    test("finds nothing in invalid text, through an array, or at an index that would wrap around", () => {
      expect(json.field('{"a":1,', "a")).toBe(null);
      expect(json.field('{"a":1} x', "a")).toBe(null);
      expect(json.path('{"a":[{"b":1}]}', "a.b")).toBe(null);
      expect(json.path('{"a":{"":1}}', "a.")).toBe(null);
      expect(json.objectValue('{"a":1}', 2n ** 63n)).toBe(null);
    });

    test("a u32 is digits alone", () => {
      const numbers = ["4294967295", "4294967296", "-0", "1.0", "1e2", '"1"'];
      expect(numbers.map((raw) => json.u32(`{"n":${raw}}`, "n"))).toEqual([2 ** 32 - 1, ...Array(5).fill(null)]);
    });
  });

  describe("writing", () => {
    test("agrees with JSON.stringify", () => {
      const holds = ([key, text, number, flag]) => {
        const field = (value: unknown) => JSON.stringify({ [key]: value }).slice(1, -1);
        expect(json.writeString(text)).toBe(JSON.stringify(text));
        expect(json.writeStringBytes(text)).toBe(JSON.stringify(text));
        expect(json.writeFieldString(key, text)).toBe(field(text));
        expect(json.writeFieldU32(key, number)).toBe(field(number));
        expect(json.writeFieldBool(key, flag)).toBe(field(flag));
        expect(json.writeFieldRaw(key, JSON.stringify([text]))).toBe(field([text]));
        expect(json.writeObject1String(key, text)).toBe(`{${field(text)}}`);
        expect(json.writeObject1U32(key, number)).toBe(`{${field(number)}}`);
        expect(json.writeObject1Bool(key, flag)).toBe(`{${field(flag)}}`);
        expect(json.writeObject2Fields(field(text), '"z":0')).toBe(`{${field(text)},"z":0}`);
        expect(json.writeObject2StringField(key, text, '"z":0')).toBe(`{${field(text)},"z":0}`);
        expect(json.writeObject2U32Field(key, number, '"z":0')).toBe(`{${field(number)},"z":0}`);
        expect(json.writeObject2BoolField(key, flag, '"z":0')).toBe(`{${field(flag)},"z":0}`);
        expect(json.writeArray2Strings(key, text)).toBe(JSON.stringify([key, text]));
        expect(json.writeArray2U32(number, 0)).toBe(JSON.stringify([number, 0]));
        expect(json.writeArray2Bools(flag, true)).toBe(JSON.stringify([flag, true]));
      };
      forAll(fc.tuple(KEYS, ANY_TEXT, fc.nat(2 ** 32 - 1), fc.boolean()), holds, 50);
    });

    test("refuses what would not be JSON", () => {
      expect(json.writeString(latin1("\xff"))).toBe(null);
      expect(json.writeObject1U32(latin1("\xff"), 1)).toBe(null);
      expect(json.writeFieldRaw("a", "[1,")).toBe(null);
      expect(json.writeObject2Fields('"a":1', "")).toBe(null);
      expect(json.writeObject2U32Field("a", 1, "b:2")).toBe(null);
    });
  });

  describe("cursors", () => {
    test("meet every item and field, at every depth", () => {
      forAll(fc.array(TEXTS, { maxLength: 4 }), (texts) => {
        const lines = probes.respellItems(99_999, ` [${texts} ] `).split("\n").slice(0, -1);
        expect(lines.map((line) => JSON.parse(line))).toEqual(texts.map((text) => JSON.parse(text)));
      });
    });

    test("meet a repeated name each time", () => {
      expect(probes.respellItems(99, '[{"a": 1, "\\u0061": 2}]')).toBe('{"a":1,"a":2}\n');
    });

    test.each(["", "1", "{}", "[1, 2", "[1] 2", '[1, {"a"}]'])("%j has no items", (text) => {
      expect(probes.respellItems(99, text)).toBe(null);
    });

    test("only a valid object has fields", () => {
      expect(["{}", "[]", '{"a":1,}', ""].map((text) => probes.hasFields(text))).toEqual([true, false, false, false]);
    });
  });

  describe("a byte order mark", () => {
    test("at the start changes no answer", () => {
      const answers = (text: string) => [
        ...[json.validateError(text), json.errorLine(text), json.errorColumn(text), json.streamTokens(text)],
        ...[json.field(text, "a"), json.path(text, "a.b"), json.arrayCount(text), json.arrayValue(text, 0)],
        ...[json.objectKey(text, 0), json.stringDecode(text), json.writeFieldRaw("a", text), json.parse(999, text)],
        ...[probes.respellItems(99_999, text), probes.hasFields(text)],
      ];
      const texts = fc.oneof(TEXTS, damaged(TEXTS, [",", "]"]), fc.constant(""));
      forAll(texts, (text) => expect(answers(`\ufeff${text}`)).toEqual(answers(text)), 100);
    });

    test("elsewhere is a fault, and an offset counts it", () => {
      const texts = ["\ufeff\ufeff1", " \ufeff1", "[\ufeff1]", "\ufeff"];
      expect(texts.map((text) => [json.validate(text), json.errorOffset(text)])).toEqual(
        [3, 1, 1, 3].map((at) => [false, at]),
      );
    });
  });
});
