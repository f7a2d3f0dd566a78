import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { TextFile } from "../../src/diagnostics/source.ts";
import { formatSource } from "../../src/syntax/format/format.ts";
import { tokenize } from "../../src/syntax/lexer.ts";
import { runCases } from "../support/cases.ts";
import { ROOT } from "../support/cli.ts";
import { inMain, parseBytes, withoutPlaces } from "./support.ts";

function format(text: string): string | null {
  return formatSource(new TextFile("main.0", text), []);
}

const treeOf = (text: string): string => JSON.stringify(withoutPlaces(parseBytes(text)));

/** Puts other blanks wherever the grammar allows them, and takes away those next to punctuation. */
function scramble(text: string, widths: number[]): string {
  const { kinds, starts, ends } = tokenize(new TextFile("", text), []);
  const parts = kinds.map((kind, token) => {
    const gap = text.slice(token === 0 ? 0 : ends[token - 1], starts[token]);
    const previous = kinds[token - 1];
    const mustTouch = gap === "" && (["(", "[", ".", "<", ">"].includes(kind) || previous === ".");
    const mayTouch = gap === "" || [",", ":", "{", "newline"].includes(previous) || kind === "{" || kind === "}";
    const blanks = " ".repeat(mustTouch ? 0 : widths[token % widths.length] + (mayTouch ? 0 : 1));
    return blanks + gap.replace(/^ +/gm, "") + text.slice(starts[token], ends[token]);
  });
  return parts.join("");
}

test("a run case has one layout, whatever its spacing, and the same tree in it", () => {
  const spacings = fc.sample(fc.array(fc.nat(3), { minLength: 7 }), { seed: 1, numRuns: 200 });
  for (const [index, { name, source }] of runCases().entries()) {
    const scrambled = scramble(source, spacings[index % spacings.length]);
    expect(scrambled, name).not.toBe(source);
    expect(format(scrambled), name).toBe(format(source));
    expect(treeOf(format(scrambled)), name).toBe(treeOf(source));
  }
});

test("the examples are in the canonical layout", () => {
  const folder = join(ROOT, "examples");
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".0"))) {
    const source = readFileSync(join(folder, name), "latin1");
    expect(format(source), name).toBe(source);
  }
});

test.each([
  ["x=a<b&&c>(d)", "x = a < b && c > (d)"],
  ["x=f< Maybe < u8 >,4 >(- - y,& & z,&mut w)", "x = f<Maybe<u8>, 4>(--y, & &z, &mut w)"],
  ["x=((a))>>2- -1", "x = ((a)) >> 2 - -1"],
  ["let x:[ 2 ] [N] const [1] u8=[ [0;N] ;2]", "let x: [2][N]const [1]u8 = [[0; N]; 2]"],
  ["x=rescue(f(err))err[1]", "x = rescue (f(err)) err [1]"],
  ["x=P{a:Q{ },b:s[ .. n-1]}.a", "x = P { a: Q {}, b: s[..n - 1] }.a"],
  ["x=a[1. ..2]", "x = a[1. ..2]"],
  ["x=world.in[0]", "x = world.in[0]"],
  ["f(1,\n2,)", "f(1,\n        2,)"],
  ["f( //a\n\n1,\n\n\n-2\n//b\n\n)", "f( //a\n        1,\n\n        -2\n        //b\n    )"],
  ["f(P{\na:[\n1\n],\n},g(\n2))", "f(P {\n        a: [\n            1\n        ],\n    }, g(\n        2))"],
  ["if(a\n<b\n-1){\nf()}", "if (a\n        < b\n        - 1) {\n        f()\n    }"],
  ["f(g<\nu8\n>(&\nmut x))", "f(g<\n        u8\n    >(&\n        mut x))"],
  ["if done{return[1,2]}", "if done { return [1, 2] }"],
  ["if a{f()}\n\nelse{}", "if a {\n        f()\n    } else {\n    }"],
  [
    "match x{.a(b)if b{f()}1 .. 2{}}",
    "match x {\n        .a(b) if b {\n            f()\n        }\n        1..2 {\n        }\n    }",
  ],
])("%j", (written, canonical) => {
  expect(format(inMain(written))).toBe(inMain(canonical));
  expect(format(inMain(canonical))).toBe(inMain(canonical));
  expect(treeOf(inMain(canonical))).toBe(treeOf(inMain(written)));
});

test("each member of a declaration gets a line, and a blank line sets off a body", () => {
  expect(format("use a\nconst A=1\nenum E:u8{a,b,}\n// A pair.\ntype P<A,B>{a:M<A,B> =f(1,2),}\nconst B=P{}")).toBe(
    "use a\nconst A = 1\n\nenum E: u8 {\n    a,\n    b,\n}\n\n// A pair.\ntype P<A, B> {\n    a: M<A, B> = f(1, 2),\n}\n\nconst B = P {}\n",
  );
});

test("lines inside brackets are kept, one level in", () => {
  const { source } = runCases().find(({ name }) => name === "lines_in_brackets");
  expect(format(source.replace(/^ +/gm, ""))).toBe(source);
});

test("every comment is kept in its place, and blank lines are thinned", () => {
  const written = "\n\n//a\n\n\nfn f()->Void{   //b\n\n//c\nif x{\n}//d\nelse{\n}\n\n\n g()\n\n   //e \n\n}//f\n//g";
  expect(format(written)).toBe(
    "//a\n\nfn f() -> Void { //b\n    //c\n    if x {\n    } //d\n    else {\n    }\n\n    g()\n\n    //e\n} //f\n//g\n",
  );
});

test("tabs, CRLF and a byte order mark go, but not the bytes of strings and comments", () => {
  const written = '\xef\xbb\xbffn f() -> Void {\r\n\tg("\t//\xff") //\tvoil\xc3\xa0\r\n}';
  expect(format(written)).toBe('fn f() -> Void {\n    g("\t//\xff") //\tvoil\xc3\xa0\n}\n');
});

test("a file with a syntax error is not formatted", () => {
  const diagnostics = [];
  expect(formatSource(new TextFile("main.0", "fn f( {"), diagnostics)).toBeNull();
  expect(diagnostics).toMatchObject([{ code: "PAR100" }]);
});
