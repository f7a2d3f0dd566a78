import { expect, test } from "vitest";
import { execute, folderWith } from "../support/cli.ts";
import { buildProgram } from "../support/std.ts";

const program = buildProgram("examples/json-field.0");

test("prints the value at the path on each line, or null", () => {
  const input = '{"a":{"b":"x\\n"}}\n\n{"a":1}\r\n  \n[]\n{"a": {"b": [1, 2]}}';
  expect(execute(program, ["a.b"], { input })).toMatchObject({
    status: 0,
    stdout: '"x\\n"\nnull\nnull\n[1, 2]\n',
    stderr: "",
  });
});

test("lines and values may be longer than a read", () => {
  const values = [...Array(3000).keys(), 70_000, 5, 300_000, 0].map((length) => `"${"x".repeat(length)}"`);
  const cwd = folderWith({ lines: values.map((value) => `{"a":${value}}\n`).join("") });
  expect(execute(program, ["a", "lines"], { cwd }).stdout === `${values.join("\n")}\n`).toBe(true);
});

test("reports bad lines and files by name, and goes on", () => {
  const cwd = folderWith({ first: '{"a":1}\n{"a":\n{"a":2}', last: '{"a":4}\n' });
  expect(execute(program, ["a", "first", "missing", "-", "last"], { cwd, input: '{"a":3}\n!' })).toMatchObject({
    status: 1,
    stdout: "1\n2\n3\n4\n",
    stderr: ["first:2: not valid JSON", "missing: cannot be read", "-:2: not valid JSON"]
      .map((problem) => `json-field: ${problem}\n`)
      .join(""),
  });
});

test("skips a line of 16 MiB", () => {
  const cwd = folderWith({ lines: `{"a":1}\n"${"x".repeat(16 << 20)}"\n{"a":2}\n` });
  expect(execute(program, ["a", "lines"], { cwd })).toMatchObject({
    status: 1,
    stdout: "1\n2\n",
    stderr: "json-field: lines:2: line too long\n",
  });
});

test("reads more than its memory could hold", () => {
  const line = JSON.stringify({ padding: "x".repeat(1000), a: 7 });
  const script = 'yes "$1" | head -n 30000 | (ulimit -v 24576; exec "$0" a)';
  expect(execute("sh", ["-c", script, program, line]).stdout).toBe("7\n".repeat(30_000));
});

test("needs a path", () => {
  expect(execute(program)).toMatchObject({ status: 2, stderr: "usage: json-field PATH [FILE]...\n" });
});
