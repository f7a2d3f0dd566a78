import { expect, test } from "vitest";
import { folderWith, hasTool, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";
import { MANIFEST, workspace } from "./programs.ts";

const SUITE = `fn pick(index: usize) -> i32 {
    let items: [2]i32 = [1, 2]
    return items[index]
}

test "traps" {
    expect pick(2) == 0
}

test "good: uses std, café" {
    expect std.mem.len(std.str.trimAscii(" a ")) == 1
}

test "is false" {
    expect true
    expect pick(0) == 2
}

test "xfail: good, as it fails" {
    expect false
}

test "passes [xfail]" {
    expect true
}
`;

const suite = () => ({ cwd: folderWith({ "suite.0": SUITE }) });

test("every failure is shown with its place, and a trap stops only its own test", () => {
  expect(zero(["test", "suite.0"], suite())).toMatchObject({
    status: 1,
    stdout: "",
    stderr: `zero test expectation failed: traps
  suite.0:3:12: trap: index out of bounds
zero test expectation failed: is false
  suite.0:16:5: this expectation is false: 1 == 2
zero test unexpectedly passed: passes [xfail]
  suite.0:23:1: it is marked to fail, but passed
3 of 5 test(s) failed
`,
  });
});

test.for([
  ["direct", "zero-elf64-exe"],
  ["llvm", "llvm"],
])("the report counts each outcome under %s", ([backend, testBackend], { skip }) => {
  skip(backend === "llvm" && !hasTool("clang"), "clang is missing");
  const report = zeroJson(["test", "--backend", backend, "suite.0"], suite());
  const counts = { selectedTests: 5, passedTests: 1, failedTests: 3, expectedFailures: 1, unexpectedPasses: 1 };
  expect(report).toMatchObject({
    ...counts,
    exitCode: 1,
    testBackend,
    stderr: "zero test expectation failed: traps\n",
  });
  expect(report.results).toMatchObject([
    { status: "failed", failure: { message: "trap: index out of bounds" } },
    { status: "passed", name: "good: uses std, café", failure: null },
    { status: "failed", location: { line: 14 }, failure: { sourceFile: "suite.0", line: 16 } },
    { status: "expected-fail", expectedFailure: true },
    { status: "unexpected-pass", expectedFailure: true },
  ]);
});

test.each([
  ["good", "2 test(s) ok\n"],
  ["café", "1 test(s) ok\n"],
  ["absent", "0 of 5 test(s) matched --filter absent; nothing ran\n"],
])("--filter %s", (filter, stdout) => {
  expect(zero(["test", "--filter", filter, "suite.0"], suite())).toMatchObject({ status: 0, stdout, stderr: "" });
});

test("a program with no tests passes", () => {
  expect(zero(["test", "hello.0"], { cwd: workspace() })).toMatchObject({ status: 0, stdout: "0 test(s) ok\n" });
});

test("a package's tests are found in all its modules", () => {
  const cwd = folderWith({
    "zero.toml": MANIFEST,
    "src/main.0": 'use util\n\ntest "main" {\n    expect one() == 1\n}\n',
    "src/util.0": 'pub fn one() -> i32 {\n    return 1\n}\n\ntest "util" {\n    expect one() > 0\n}\n',
  });
  expect(zeroJson(["test"], { cwd })).toMatchObject({
    stdout: "2 test(s) ok\n",
    testDiscovery: { mode: "package-graph", manifestPath: "zero.toml", moduleCount: 2, filter: null },
  });
});
