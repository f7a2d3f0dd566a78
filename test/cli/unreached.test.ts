// No command may say "ok" of a file that it did not look at.
import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, HELLO, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";

const MANIFEST = '[package]\nname = "app"\n[targets.cli]\nmain = "src/main.0"\n';
const ONE = "fn one() -> i32 {\n    return 1\n}\n";
const testOf = (condition: string): string => `test "${condition}" {\n    expect ${condition}\n}\n`;

function app(files: Record<string, string>) {
  const own = { "zero.toml": MANIFEST, "src/main.0": `use lib\n\n${HELLO}`, "src/lib.0": ONE };
  return { cwd: folderWith({ ...own, ...files }) };
}

describe("a file that the package does not reach", () => {
  test.each([
    ["PAR100", "fn ("],
    ["NAM003", "fn f() -> i32 {\n    return gone()\n}\n"],
    ["NAM003", HELLO.replace("world.out", "gone.out")],
  ])("has its %s found by check and test", (code, source) => {
    const options = app({ "src/extra.0": source });
    const failure = { status: 1, stdout: "", stderr: expect.stringMatching(`src/extra.0:\\d+:\\d+ ${code}`) };
    expect(zero(["check", "src/extra.0"], options)).toMatchObject(failure);
    expect(zero(["test", "src/extra.0"], options)).toMatchObject(failure);
    expect(zeroJson(["check", "src/extra.0"], options)).toMatchObject({ ok: false, diagnostics: [{ code }] });
  });

  test("is tested with the package's names, and with the modules beside it", () => {
    const options = app({
      "tests/all.0": `use helper\n${testOf("one() + 1 == TWO")}${testOf("false")}`,
      "tests/helper.0": "const TWO: i32 = 2\n",
    });
    expect(zeroJson(["test", "tests/all.0"], options)).toMatchObject({ ok: false, passedTests: 1, failedTests: 1 });
  });

  test("is a program of its own if it has a 'main' too", () => {
    const options = app({ "demo.0": `use lib\n${HELLO}${testOf("one() == 1")}` });
    const ran = zero(["test", "demo.0"], options);
    expect(ran).toMatchObject({ status: 0, stdout: "1 test(s) ok\n", stderr: expect.stringContaining("apart") });
  });

  test("is checked beside a zero.graph", () => {
    const options = app({ "src/extra.0": `use lib\n${testOf("one() == true")}` });
    expect(zero(["import"], options).status).toBe(0);
    expect(zeroJson(["check", "src/extra.0"], options).diagnostics).toMatchObject([{ code: "TYP002" }]);
  });

  test("is named by a plain 'zero test' if it has tests", () => {
    const options = app({
      "src/lib.0": ONE + testOf("true"),
      "src/deep/extra.0": `\ufeff${testOf("false")}`,
      "src/none.0": `// test "not one"\n${ONE}`,
      "inner/zero.toml": MANIFEST,
      "inner/src/main.0": testOf("false"),
      ".zero/backup/old.0": testOf("false"),
    });
    symlinkSync("..", join(options.cwd, "src/deep/loop"));
    const note = /^note: the tests in 'src\/deep\/extra.0' did not run.*\n$/;
    expect(zero(["test"], options)).toMatchObject({
      status: 0,
      stdout: "1 test(s) ok\n",
      stderr: expect.stringMatching(note),
    });
  });
});

test("a named file is checked even when the graph stands in for missing sources", () => {
  const options = app({});
  expect(zero(["import"], options).status).toBe(0);
  rmSync(join(options.cwd, "src/lib.0"));
  expect(zero(["check", "src/main.0"], options)).toMatchObject({ status: 0, stdout: "ok\n" });
  writeFileSync(join(options.cwd, "src/main.0"), "fn (");
  expect(zero(["check", "src/main.0"], options)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("PAR100"),
  });
});

describe("zero fmt on a package", () => {
  const crowded = ONE.replace("return 1", "return  1");
  const read = ({ cwd }, path: string): string => readFileSync(join(cwd, path), "utf8");

  test("--check covers every file, and --write mends them", () => {
    const options = app({
      "src/lib.0": crowded,
      "tests/a.0": crowded,
      "inner/zero.toml": MANIFEST,
      "inner/a.0": crowded,
    });
    const stderr = "format differs: src/lib.0\nformat differs: tests/a.0\n";
    expect(zero(["fmt", "--check", "."], options)).toMatchObject({ status: 1, stdout: "", stderr });
    expect(zero(["fmt", "--write", "tests/a.0"], options).stdout).toBe("wrote: tests/a.0\n");
    expect(zero(["fmt", "--write"], options)).toMatchObject({ status: 0, stdout: "wrote: src/lib.0\n" });
    expect([read(options, "src/lib.0"), read(options, "inner/a.0")]).toEqual([ONE, crowded]);
    expect(zero(["fmt", "--check"], options)).toMatchObject({ status: 0, stdout: "fmt ok\n" });
  });

  test("--write changes nothing if a file has a syntax error, or with --check", () => {
    const options = app({ "src/lib.0": crowded, "src/z.0": "fn (" });
    expect(zero(["fmt", "--write"], options)).toMatchObject({ status: 1, stderr: expect.stringContaining("PAR100") });
    expect(zero(["fmt", "--write", "--check", "src/lib.0"], options).status).toBe(1);
    expect([read(options, "src/lib.0"), read(options, "src/z.0")]).toEqual([crowded, "fn ("]);
  });

  test("--write refuses while the graph has patches that the sources lack", () => {
    const options = app({ "src/lib.0": crowded });
    writeFileSync(join(options.cwd, "body"), "return 2\n");
    expect(zero(["import"], options).status).toBe(0);
    expect(zero(["patch", "--replace-fn", "one", "--body-file", "body"], options).status).toBe(0);
    expect(zero(["fmt", "--write"], options)).toMatchObject({ status: 1, stderr: expect.stringContaining("RGP006") });
    expect(read(options, "src/lib.0")).toBe(crowded);
  });
});

test.each([
  ["biuld", "did you mean 'zero build'?"],
  ["tset", "did you mean 'zero test'?"],
  ["improt", "did you mean 'zero import'?"],
  ["format", "did you mean 'zero fmt'?"],
  ["qqqqqq", "'zero --help' lists the commands"],
])("the unknown command %s is named on stderr", (name, help) => {
  expect(zero([name])).toMatchObject({ status: 1, stderr: `unknown command: ${name}\nhelp: ${help}\n` });
});
