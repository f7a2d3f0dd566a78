import { describe, expect, test } from "vitest";
import { MAX_SYNTAX_ERRORS } from "../../src/syntax/limits.ts";
import { rejectCases, runCases } from "../support/cases.ts";
import { inMain, parse, parseBytes, withoutPlaces } from "./support.ts";

function expression(text: string) {
  const { module, errors } = parse(`const X = ${text}`);
  expect(errors).toEqual([]);
  return module.decls[0].value;
}

describe("expressions", () => {
  test.each([
    ["a + b * c", "a + (b * c)"],
    ["a - b - c", "(a - b) - c"],
    ["a || b && c == d", "a || (b && (c == d))"],
    ["a == b | c ^ d & e << f + g", "a == (b | (c ^ (d & (e << (f + g)))))"],
    ["a >> b >> c", "(a >> b) >> c"],
    ["a +% b +| c", "(a +% b) +| c"],
    ["-x as u8", "(-x) as u8"],
    ["a * b as u8", "a * (b as u8)"],
    ["check f() + 1", "(check f()) + 1"],
    ["meta 2 + 2", "(meta 2) + 2"],
    ["rescue f() err 2 + 3", "rescue f() err (2 + 3)"],
    ["&mut a.b[0]", "&mut ((a.b)[0])"],
    ["x as u8 < y", "(x as u8) < y"],
    ["a<b && c>(d)", "(a < b) && (c > d)"],
    ["rescue f(err) err err", "rescue (f(err)) err (err)"],
  ])("%s groups as %s", (plain, grouped) => {
    expect(withoutPlaces(expression(plain))).toEqual(withoutPlaces(expression(grouped)));
  });

  test("'>>' closes two lists of type arguments", () => {
    expect(expression("f<Maybe<Span<u8>>, 4, Level.low>(x)")).toMatchObject({
      kind: "call",
      typeArgs: [{ name: "Maybe", args: [{ name: "Span" }] }, { text: "4" }, { kind: "member", name: "low" }],
    });
  });

  test("strings and chars hold bytes", () => {
    expect(expression(String.raw`"é\n\xff\"\\"`).bytes).toBe('\xc3\xa9\n\xff"\\');
    expect([String.raw`'\0'`, String.raw`'\xfe'`, "'a'"].map((text) => expression(text).byte)).toEqual([0, 254, 97]);
  });

  test("a number stops before '..', and takes a sign after an exponent", () => {
    expect(expression("a[1..2]")).toMatchObject({ kind: "slice", from: { text: "1" }, to: { text: "2" } });
    expect(expression("1.5e-3").text).toBe("1.5e-3");
  });
});

describe("statements", () => {
  const statements = (text: string) => parse(inMain(text)).module.decls[0].body.stmts;

  test("a brace after a name in a head opens the body", () => {
    expect(statements("if READY { f() }")).toMatchObject([{ branches: [{ condition: { kind: "name" } }] }]);
  });

  test("a chain of 'else if' is flat, and 'else' may start a line", () => {
    const [chain] = statements("if a {\n}\nelse if b {\n} else if c {\n} else {\n}");
    expect(chain.branches).toHaveLength(3);
    expect(chain.otherwise).not.toBeNull();
  });

  test("a statement that starts with 'check' applies it to all the rest", () => {
    expect(statements("check a + b")).toMatchObject([{ kind: "checkStmt", value: { kind: "binary" } }]);
  });
});

describe("errors", () => {
  test.each([
    ["let x = 1", "write 'let x: TYPE = VALUE'"],
    ["let mut x: i32 = 1", "'var'"],
    ["let type: i32 = 1", "reserved word"],
    ["f(); g()", "remove the ';'"],
    ["x += 1", "no compound assignments"],
    ["f (1)", "no blank"],
    ["f(1,,)", "expected an expression"],
    ["f(,)", "expected an expression"],
    ["let x: Maybe<u8,> = null", "comma cannot come before"],
    ["return 1 +\n        2", "only inside brackets"],
    ["f(1,\n    let x: i32 = 2", "'(' is not closed"],
    ["f(g(\n        1,\n    )\n    h()", "'(' is not closed"],
    ["x = [\n        1,", "'[' is not closed"],
    ["x = P { a: 1\n    g()", "'{' is not closed"],
    ["return a < b == c", "cannot be chained"],
    ["f() = 1", "cannot be assigned"],
    ["return *x", "no dereference"],
    ["/* note */", "no block comments"],
    ["# note", "starts with '//'"],
    ['f("open)', "not closed"],
    [String.raw`f("\q")`, "unknown escape"],
    [String.raw`f("\x00")`, "zero byte"],
    ["f('é')", "one ASCII byte"],
    ["f(“a)", "typographic quotes"],
    ["\tf()\n\tg()", "replace every tab"],
  ])("%j is one error, which mentions %j", (statement, advice) => {
    const { errors } = parse(inMain(statement));
    expect(errors).toMatchObject([{ code: "PAR100", line: 2 }]);
    expect(`${errors[0].message} ${errors[0].help}`).toContain(advice);
  });

  test("independent errors are all found, even in the body of a broken declaration", () => {
    const text = "type P {\n    x: i32\n}\nfn f(a) -> Void {\n    let = 1\n    g()\n    if ) {\n        h(\n    }\n}\n";
    expect(parse(text).errors.map(({ line }) => line)).toEqual([2, 4, 5, 7, 8]);
  });

  test.each([
    "f(\n        1\n        2,\n    )",
    "x = P {\n        a: 1\n        b: 2,\n    }",
    "x = f(P {\n        a: [\n            ?,\n        ],\n    })",
  ])("an error among the lines of %j is on its own line, and the next statement is parsed", (statement) => {
    const next = statement.split("\n").length + 2;
    expect(parse(inMain(`${statement}\n    let = 1`)).errors.map(({ line }) => line)).toEqual([4, next]);
  });

  test("a missing brace is one error, which points at the open one", () => {
    const { errors } = parse("fn f() -> Void {\n    g()\n\nfn g() -> Void {\n}\n");
    expect(errors).toMatchObject([{ line: 4, related: [{ line: 1, column: 16 }] }]);
  });

  test("a file of errors gets only the first ones", () => {
    expect(parse("?\n".repeat(5000)).errors).toHaveLength(MAX_SYNTAX_ERRORS);
  });

  test("of all the cases, just those that say so have a syntax error", () => {
    for (const { name, source, code, line } of [...runCases(), ...rejectCases()]) {
      const found = parseBytes(source).errors.map((error) => error.line);
      expect(found, name).toEqual(code === "PAR100" ? [line] : []);
    }
  });
});

describe("files as people save them", () => {
  const text = `// Grüße\n${inMain('f("é") // note')}`;

  test.each([
    ["CRLF", text.replaceAll("\n", "\r\n")],
    ["a byte order mark", `\ufeff${text}`],
    ["no final newline", text.trimEnd()],
    ["blanks at the ends of lines", text.replaceAll("\n", "  \n")],
  ])("%s changes nothing", (_, saved) => {
    expect(withoutPlaces(parse(saved))).toEqual(withoutPlaces(parse(text)));
  });

  test.each([
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
    ["UTF-16", Buffer.from(text, "utf16le")],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le").swap16()],
    ["binary", Buffer.from("\x7fELF\x02\x01\x01\0\0\0\0\r\x03")],
    ["carriage return", Buffer.from(text.replaceAll("\n", "\r"))],
  ])("%s is named as the cause", (cause, saved) => {
    expect(parseBytes(saved.toString("latin1")).errors).toMatchObject([{ message: expect.stringContaining(cause) }]);
  });
});
