// The checker on programs with syntax errors.
import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { Random } from "../../fuzz/random.ts";
import { checkProgram } from "../../src/check/check.ts";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.ts";
import { TextFile } from "../../src/diagnostics/source.ts";
import { tokenize } from "../../src/syntax/lexer.ts";
import { parseModule } from "../../src/syntax/parser.ts";
import { folderWith, ROOT, zero } from "../support/cli.ts";
import { marked, OPTIONS } from "./support.ts";

function diagnose(source: string) {
  const syntax: Diagnostic[] = [];
  const result = checkProgram([parseModule(new TextFile("main.0", source), syntax)], OPTIONS);
  return { syntax, ...result };
}

const lineOf = ({ range }: Diagnostic) => range?.file.position(range.start).line ?? 0;

const WRONG = `fn wrong() -> i32 {
    let flag: Bool = 1 // error: TYP002
    return missing // error: NAM003
}
`;

test.each(
  Object.entries({
    "a statement": `fn f() -> i32 {
    let a: i32 = 1 + // error: PAR100
    return a
}`,
    "the only return": `fn f() -> i32 {
    return 1 1 // error: PAR100
}`,
    "a signature": `fn f(a: ) -> i32 { // error: PAR100
    return a
}
fn g() -> i32 {
    return f(1)
}`,
    "the only raise": `fn f() -> Maybe<i32> raises {
    raise // error: PAR100
}
fn g() -> Maybe<i32> raises {
    return check f()
}
fn h() -> Maybe<i32> raises {
    let found: Maybe<i32> = check g()
    return found
}`,
    "a constant": `const N: usize = // error: PAR100
fn f(items: [N]u8) -> usize {
    return N
}`,
    "a field and a method": `type P {
    x i32, // error: PAR100
    fn get(self ref<Self>) -> i32 { // error: PAR100
        return 1
    }
    fn other(self: ref<Self>) -> Bool {
        let sum: i32 = self.get() + self.x
        return sum // error: TYP003
    }
}`,
    "a case": `enum E {
    a,
    b // error: PAR100
}
const B: E = E.b`,
    "a type that hides one of the library": `type Text< { // error: PAR100
}
fn f(text: Text) -> i32 {
    return text.size
}`,
    "a stray brace": `fn f() -> i32 {
    }
    return 1 // error: PAR100
} // error: PAR100`,
  }),
)("a syntax error in %s hides no other error, and causes none", (_, broken) => {
  const source = `${broken}\n${WRONG}`;
  const { syntax, diagnostics, program } = diagnose(source);
  const found = [...syntax, ...diagnostics].map((each) => `${lineOf(each)} ${each.code}`);
  expect(found).toEqual(marked(source));
  expect(program).toBeNull();
});

test("functions after a type that is not closed are still functions", () => {
  const { syntax, diagnostics } = diagnose(`type P {\n    x: i32,\nfn f() -> i32 {\n    return wrong()\n}\n${WRONG}`);
  expect(syntax.map(({ message }) => message)).toEqual(["a '}' is missing before the end of the file"]);
  expect(diagnostics.map(({ code }) => code)).toEqual(["TYP002", "NAM003"]);
});

test("the command line shows the syntax errors first, and then the others", () => {
  const cwd = folderWith({ "main.0": `use other\n${WRONG}`, "other.0": "fn f() -> i32 {\n    return (\n}\n" });
  const { diagnostics } = JSON.parse(zero(["check", "--json", "main.0"], { cwd }).stdout);
  expect(diagnostics.map(({ path, code }: { path: string; code: string }) => `${path} ${code}`)).toEqual([
    "other.0 PAR100",
    "main.0 TYP002",
    "main.0 NAM003",
  ]);
});

test("a slip of one token in a valid program gives syntax errors alone", () => {
  const programs = ["test/cases/run", "test/cases/additions"]
    .flatMap((folder) => readdirSync(ROOT + folder).map((name) => `${ROOT}${folder}/${name}`))
    .filter((path) => path.endsWith(".0"))
    .map((path) => readFileSync(path, "latin1"));
  const random = new Random(18);
  const echoes: string[] = [];
  for (let broken = 0; broken < Number(process.env.ZERO_SLIPS ?? 300); ) {
    const text = random.pick(programs);
    const { kinds, starts, ends } = tokenize(new TextFile("", text), []);
    const token = random.pick([...kinds.keys()]);
    const slip = random.pick([" ", " ", " ", "{", "}", "(", ")", ",", ".", '"', "$", "fn "]);
    // Without its name, a declaration really is gone.
    if (slip === " " && kinds[token] === "name") continue;
    const source = text.slice(0, starts[token]) + slip + text.slice(slip === " " ? ends[token] : starts[token]);
    const { syntax, diagnostics } = diagnose(source);
    if (syntax.length === 0) continue;
    broken++;
    const line = source.split("\n")[new TextFile("", source).position(starts[token]).line - 1];
    if (diagnostics.length > 0) echoes.push(`${line} (${slip}) gave: ${diagnostics[0].message}`);
  }
  expect(echoes).toEqual([]);
});
