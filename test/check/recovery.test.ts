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
    "a type that a stray brace closes": `type P {
    fn one() -> i32 {
        return P.two()
    }
    }
    fn two(self: ref<Self>) -> i32 {
        return 2
    }
} // error: PAR100`,
    "a stray brace": `fn f() -> i32 {
    }
    return 1 // error: PAR100
} // error: PAR100`,
  }),
)("%s: a syntax error hides no other error, and causes none", (_, broken) => {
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

/** The text with one token dropped or added, or with one line dropped or doubled. Null if a name would go. */
function withSlip(text: string, random: Random): string | null {
  if (random.chance(0.4)) {
    const lines = text.split("\n");
    const at = random.pick([...lines.keys()].filter((each) => /^ *(?:\}|(?:if|while|match) .*\{)$/.test(lines[each])));
    return lines.toSpliced(at, 1, ...(random.chance(0.5) ? [] : [lines[at], lines[at]])).join("\n");
  }
  const { kinds, starts, ends } = tokenize(new TextFile("", text), []);
  const token = random.below(kinds.length);
  const added = random.pick(["", "", "", "{", "}", "(", ")", ",", ".", '"', "$", "fn "]);
  if (added !== "") return text.slice(0, starts[token]) + added + text.slice(starts[token]);
  return kinds[token] === "name" ? null : `${text.slice(0, starts[token])} ${text.slice(ends[token])}`;
}

// A brace in the middle of a type can leave another type that parses, so a few cascading errors remain.
test("99 in 100 slips in a valid program give syntax errors alone", () => {
  const programs = ["test/cases/run", "test/cases/additions"]
    .flatMap((folder) => readdirSync(ROOT + folder).map((name) => `${ROOT}${folder}/${name}`))
    .filter((path) => path.endsWith(".0"))
    .map((path) => readFileSync(path, "latin1"));
  const random = new Random(1);
  const cascades: string[] = [];
  const count = Number(process.env.ZERO_SLIPS ?? 300);
  for (let broken = 0; broken < count; ) {
    const text = random.pick(programs);
    const source = withSlip(text, random) ?? text;
    const { syntax, diagnostics } = diagnose(source);
    if (syntax.length === 0) continue;
    broken++;
    if (diagnostics.length === 0) continue;
    const [before, after] = [text.split("\n"), source.split("\n")];
    const at = after.findIndex((line, each) => line !== before[each]);
    cascades.push(`'${before[at]}' as '${after[at]}' gave: ${diagnostics[0].message}`);
  }
  expect(cascades.length, cascades.join("\n")).toBeLessThanOrEqual(count / 100);
});
