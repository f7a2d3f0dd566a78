import fc from "fast-check";
import { expect, test } from "vitest";
import { forAll, madeOf } from "../support/random.ts";
import { testTextModule } from "../support/std/text.ts";

const PIECES = ["a", "é ", ",", '"', "\n", "\r", "\r\n"];
const FIELDS = madeOf(PIECES, 4);
const quote = (field: string) => (/[",\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field);

testTextModule("csv", (csv, probes) => {
  test("validation follows the grammar of RFC 4180, with LF allowed", () => {
    const field = '(?:"(?:[^"]|"")*"|[^",\\r\\n]*)';
    const grammar = new RegExp(`^${field}(?:(?:,|\\r?\\n)${field})*$`);
    forAll(madeOf(PIECES, 7), (text) => expect(csv.valid(text)).toBe(grammar.test(text)), 800);
  });

  test("records and fields are found and decoded", () => {
    const tables = fc.array(fc.array(FIELDS, { minLength: 1, maxLength: 3 }), { maxLength: 3 });
    forAll(fc.tuple(tables, fc.constantFrom("\n", "\r\n"), fc.nat(3)), ([table, end, index]) => {
      const rows = table.map((fields) => fields.map(quote).join());
      const text = rows.map((row) => row + end).join("");
      expect(csv.recordCount(text)).toBe(rows.length);
      expect(csv.record(text, index)).toBe(rows[index] ?? null);
      rows.forEach((row, at) => {
        expect(csv.fieldCount(row)).toBe(table[at].length);
        expect(csv.field(row, index)).toBe(table[at][index] ?? null);
      });
    });
  });

  test("the last record needs no line end", () => {
    expect([csv.recordCount('a\n"b"'), csv.record('a\n"b"', 1)]).toEqual([2, '"b"']);
  });

  test("a fault anywhere gives null", () => {
    expect([csv.recordCount('a\n"b'), csv.record('a\n"b', 0)]).toEqual([null, null]);
    expect([csv.fieldCount('a,"b"c'), csv.field('a,"b"c', 0)]).toEqual([null, null]);
    expect(csv.fieldCount("a\nb")).toBe(null);
  });

  test("a cursor meets every record and field, whatever separates them", () => {
    const tables = fc.array(fc.array(madeOf([...PIECES, ";", "\t"], 4), { minLength: 1, maxLength: 4 }), {
      maxLength: 4,
    });
    const forms = [fc.constantFrom(",", ";", "\t"), fc.constantFrom("\n", "\r\n"), fc.constantFrom("", "\ufeff")];
    forAll(fc.tuple(tables, fc.boolean(), ...forms), ([table, isEnded, separator, end, mark]) => {
      const spell = (field: string) =>
        field.includes(separator) || /["\r\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;
      const rows = table.map((fields) => fields.map(spell).join(separator));
      const text = mark + rows.join(end) + (rows.length > 0 && (isEnded || rows.at(-1) === "") ? end : "");
      const expected = table.map((fields, at) => `${rows[at]}=${fields.join("|")}|\0`).join("");
      expect(probes.walk(9999, text, separator.charCodeAt(0))).toBe(expected);
    });
  });

  test.each([
    ['a\n"b\nc\n', ",", 2],
    ['"a\nb"\nc"d', ",", 3],
    ['"a";"b"', ",", 1],
    ["a\rb", ",", 1],
    ["a", '"', 1],
    ["a", "\n", 1],
    ['"a";"b"', ";", 0],
  ])("the fault of %j, separated by %j, is in line %i", (text, separator, line) => {
    expect(csv.errorLine(text, separator.charCodeAt(0))).toBe(line);
    expect(probes.walk(99, text, separator.charCodeAt(0)) === null).toBe(line > 0);
  });

  test("a byte order mark at the start changes no answer", () => {
    const answers = (text: string) => [
      csv.recordCount(text),
      csv.record(text, 0),
      csv.fieldCount(text),
      csv.field(text, 0),
    ];
    forAll(madeOf(PIECES, 7), (text) => expect(answers(`\ufeff${text}`)).toEqual(answers(text)));
  });

  test("a field that starts with that character is written so that it keeps it", () => {
    expect(csv.field(csv.writeRecord2("\ufeffa", "b"), 0)).toBe("\ufeffa");
  });

  test("a field is quoted only if it must be", () => {
    forAll(fc.tuple(FIELDS, FIELDS, FIELDS), ([first, second, third]) => {
      expect(csv.writeField(first)).toBe(quote(first));
      expect(csv.encodedFieldLen(first)).toBe(Buffer.byteLength(quote(first)));
      expect(csv.writeRecord2(first, second)).toBe(`${[first, second].map(quote)}\n`);
      expect(csv.writeRecord3(first, second, third)).toBe(`${[first, second, third].map(quote)}\n`);
    });
  });
});
