// Files as people save and name them, through the real command line.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, folderWith, HELLO, hasTool, ROOT, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";

const manifest = (name: string) =>
  JSON.stringify({ package: { name }, targets: { cli: { main: "src/main.0" } } }, null, 2);

test("a package saved on Windows runs, from a folder with blanks and any letters", () => {
  const saved = (text: string) => `\ufeff${text.trimEnd().replaceAll("\n", "\r\n")}`;
  const cwd = folderWith({
    "Mes données 数据/zero.json": saved(manifest("café")),
    "Mes données 数据/src/main.0": saved(`use words\n// é\n${HELLO.replace('"hello\\n"', "word()")}`),
    "Mes données 数据/src/words.0": saved('fn word() -> String {\n    return "héllo"\n}'),
  });
  expect(zero(["run", "Mes données 数据"], { cwd })).toMatchObject({ status: 0, stdout: "héllo", stderr: "" });
});

test.each([
  ["UTF-16", Buffer.from(`\ufeff${HELLO}`, "utf16le"), "save it as UTF-8"],
  ["tabs", HELLO.replace("    ", "\t"), "replace every tab in this file with spaces"],
  ["a no-break space", HELLO.replace("    ", "\u00a0"), "retype it in ASCII"],
  ["carriage returns alone", `// hello\n${HELLO}`.replaceAll("\n", "\r"), "save it with LF or CRLF"],
])("a source with %s gets one error, which says what to do", (_, source, advice) => {
  expect(zeroJson(["check", "a.0"], { cwd: folderWith({ "a.0": source }) }).diagnostics).toMatchObject([
    { code: "PAR100", help: expect.stringContaining(advice) },
  ]);
});

describe("names and strings stay data", () => {
  /** Whatever ends a string, a comment or a word in LLVM IR, JSON, Graphviz or a shell. */
  const ODD = `" \\ \\" ' $(touch made) \`touch made\` ; } %s é\n\x1b[2J`;
  const FILE = `-o ${ODD}.0`;
  const literal = `"${Array.from(Buffer.from(ODD), (byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("")}"`;
  const SOURCE = `
fn define(ret_: i32, digraph: i32) -> i32 {
    return ret_ / digraph
}
export c fn node(label: i32) -> i32 {
    return define(label, label - 1)
}
pub fn main(world: World) -> Void raises {
    check world.out.write(${literal})
    node(std.args.len() as i32)
}
test ${literal} {
    expect false
}
`;
  const workspace = () => folderWith({ [FILE]: SOURCE });
  const WITH_PACKAGES = { ZERO_BACKEND_PATH: join(ROOT, "backends") };

  test.for([
    ["direct", "debug"],
    ["llvm", "debug"],
    ["llvm", "fast"],
  ])("in an executable of the %s backend under %s", ([backend, profile], { skip }) => {
    skip(backend === "llvm" && !hasTool("clang"), "needs clang");
    const cwd = workspace();
    const out = `@${ODD}`;
    const built = zero(["build", "--backend", backend, "--profile", profile, `./${FILE}`, "--out", out], { cwd });
    expect(built).toMatchObject({ status: 0, stdout: expect.not.stringContaining("\x1b") });
    expect(execute(join(cwd, out))).toMatchObject({ stdout: ODD, stderr: expect.stringMatching(/^trap: /) });
    expect(readdirSync(cwd).sort()).toEqual([FILE, out]);
  });

  test("in LLVM IR, which is printable ASCII with its quotes in pairs", () => {
    const cwd = workspace();
    zero(["build", "--backend", "llvm", "--emit", "llvm-ir", "--profile", "debug", `./${FILE}`, "--out", "a.ll"], {
      cwd,
    });
    const outsideStrings = readFileSync(join(cwd, "a.ll"), "latin1").replace(/"[ !#-~]*"/g, "");
    expect(outsideStrings).toContain("define");
    expect(outsideStrings).not.toMatch(/touch|"|[^\n -~]/);
  });

  test("in Graphviz text", () => {
    const cwd = workspace();
    zero(["build", "--backend", "graphviz", "--emit", "dot", `./${FILE}`, "--out", "a.dot"], {
      cwd,
      env: WITH_PACKAGES,
    });
    const outsideStrings = readFileSync(join(cwd, "a.dot"), "latin1").replace(/"(?:[^"\\\n]|\\.)*"/g, "");
    expect(outsideStrings).toMatch(/^digraph program \{\n[\w\s=[\]{}>-]*\}\n$/);
  });

  test("in JSON, and on a terminal", () => {
    const cwd = workspace();
    const report = zeroJson(["test", `./${FILE}`], { cwd });
    expect(report.results).toMatchObject([{ name: ODD, location: { sourceFile: expect.stringContaining(FILE) } }]);
    const { stdout, stderr } = zero(["test", `./${FILE}`], { cwd });
    expect(stdout + stderr).toContain("\\x0a\\x1b[2J");
    expect(stdout + stderr).not.toContain("\x1b");
  });

  test("a package's name cannot lead its artifact out of the output folder", () => {
    const cwd = folderWith({ "a/b/c/zero.json": manifest("../../../up"), "a/b/c/src/main.0": HELLO });
    expect(zero(["build"], { cwd: join(cwd, "a/b/c") }).status).toBe(0);
    expect(readdirSync(join(cwd, "a/b"))).toEqual(["c"]);
    expect(readdirSync(join(cwd, "a/b/c/.zero/out"))).toHaveLength(1);
  });
});
