import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { TextFile } from "../../src/diagnostics/source.ts";
import { TEMPLATES } from "../../src/project/templates.ts";
import { formatSource } from "../../src/syntax/format/format.ts";
import { CASES } from "../support/cases.ts";
import { folderWith, HELLO, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";

describe("zero init", () => {
  test("in an empty folder makes a package that tests, runs and builds", () => {
    const cwd = folderWith();
    expect(zero(["init"], { cwd }).stdout).toMatch(/^graph project init ok\ntemplate: cli\nwrote: zero.toml\n/);
    expect(zero(["test"], { cwd }).stdout).toBe("1 test(s) ok\n");
    expect(zero(["run"], { cwd }).stdout).toBe("hello from zero\n");
    expect(zero(["build", "--target", "linux-musl-x64"], { cwd }).status).toBe(0);
  });

  test.each([
    ["lib", "toml", "check", "ok\n"],
    ["package", "json", "run", "the tank is full\n"],
  ])("makes the %s template with a %s manifest, in a folder of any name", (template, manifest, command, output) => {
    const cwd = folderWith();
    const folder = 'my "café"';
    const report = zeroJson(["init", "--template", template, "--manifest", manifest, folder], { cwd });
    const written = readdirSync(cwd, { recursive: true }).filter((path) => path.includes("."));
    expect(report.writes.toSorted()).toEqual(written.sort());
    expect(zero([command, folder], { cwd }).stdout).toBe(output);
    expect(zeroJson(["test", folder], { cwd })).toMatchObject({
      passedTests: 1,
      graph: { moduleIdentity: `package:${folder}@0.1.0` },
    });
  });

  test("writes formatted sources", () => {
    for (const source of Object.values(TEMPLATES).flatMap(({ sources }) => Object.values(sources))) {
      expect(formatSource(new TextFile("", source), [])).toBe(source);
    }
  });

  test("keeps a folder's own program and README", () => {
    const cwd = folderWith({ "src/main.0": HELLO, "README.md": "mine" });
    expect(zeroJson(["init"], { cwd }).writes).toEqual(["zero.toml", ".gitignore"]);
    expect(readFileSync(join(cwd, "README.md"), "utf8")).toBe("mine");
    expect(zero(["run"], { cwd }).stdout).toBe("hello\n");
  });

  test.each([
    ["zero.json", []],
    ["zero.graph", []],
    ["src/lib.0", []],
    ["file", ["file"]],
    ["file", ["--template", "web"]],
  ])("beside %s and with %j it refuses, and writes nothing", (file, args) => {
    const cwd = folderWith({ [file]: "" });
    expect(zeroJson(["init", ...args], { cwd }).diagnostics).toMatchObject([{ code: "BLD002" }]);
    expect(readdirSync(cwd)).toHaveLength(1);
  });
});

describe("zero fmt", () => {
  const crowded = HELLO.replace("    ", "").replace(" -> ", "->");

  test("prints the layout and leaves the file alone, and --check compares", () => {
    const cwd = folderWith({ "a.0": crowded, "b.0": HELLO });
    expect(zero(["fmt", "a.0"], { cwd })).toMatchObject({ status: 0, stdout: HELLO });
    expect(readFileSync(join(cwd, "a.0"), "utf8")).toBe(crowded);
    expect(zero(["fmt", "--check", "a.0"], { cwd })).toMatchObject({
      status: 1,
      stdout: "",
      stderr: "format differs: a.0\n",
    });
    expect(zero(["fmt", "--check", "b.0"], { cwd })).toMatchObject({ status: 0, stdout: "fmt ok\n" });
  });

  test.each([
    ["calendar", "calendar/src/main.0"],
    ["calendar/src/years.0", "calendar/src/years.0"],
  ])("given %s, prints %s", (input, file) => {
    const cwd = join(CASES, "graph");
    expect(zero(["fmt", input], { cwd }).stdout).toBe(readFileSync(join(cwd, file), "utf8"));
  });

  test.each([
    ["graph/tank.text.graph", "BLD002"],
    ["reject/syntax_reserved_name.0", "PAR100"],
  ])("refuses %s", (input, code) => {
    expect(zero(["fmt", input], { cwd: CASES })).toMatchObject({
      status: 1,
      stdout: "",
      stderr: expect.stringContaining(code),
    });
  });
});

describe("zero explain", () => {
  test("prints the parts in order, or as JSON", () => {
    expect(zero(["explain", "typ009"]).stdout).toMatch(
      /^TYP009: .+\n\n.+\n\nWhy: .+\n\nRepair: .+\n\nBad:\n[^$]+\nGood:\n/,
    );
    expect(zeroJson(["explain", "TYP009"])).toMatchObject({ category: "type", repair: { id: "make-binding-mutable" } });
  });

  test("refuses an unknown code, and lists its family", () => {
    expect(zeroJson(["explain", "BOR009"]).diagnostics).toMatchObject([
      { code: "NAM003", expected: "one of BOR001, BOR002" },
    ]);
  });
});
