import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { execute, folderWith, hasTool } from "../support/cli.ts";
import { buildProgram } from "../support/std.ts";

const program = buildProgram("examples/sha256sum.0");

const bytesOf = (length: number) => Buffer.alloc(length, "some bytes \0\xff\n", "latin1");
const line = (bytes: Buffer | string, name: string) => `${createHash("sha256").update(bytes).digest("hex")}  ${name}\n`;

test("hashes files whose lengths lie around a block and around its buffer", () => {
  const lengths = [0, 1, 55, 56, 63, 64, 65, 119, 120, 65_535, 65_536, 65_537, 200_001];
  const cwd = folderWith(Object.fromEntries(lengths.map((length) => [length, bytesOf(length)])));
  const stdout = lengths.map((length) => line(bytesOf(length), `${length}`)).join("");
  expect(execute(program, lengths.map(String), { cwd })).toMatchObject({ status: 0, stdout, stderr: "" });
});

test("reads standard input, with no name or for `-`", () => {
  const input = bytesOf(300_007);
  expect(execute(program, [], { input }).stdout).toBe(line(input, "-"));
  expect(execute(program, ["-", "-"], { input }).stdout).toBe(line(input, "-") + line("", "-"));
});

test("carries a part of a block from one read to the next", () => {
  const script = '(printf abc; sleep 0.05; printf %070d 0; sleep 0.05; printf end) | "$0"';
  expect(execute("sh", ["-c", script, program]).stdout).toBe(line(`abc${"0".repeat(70)}end`, "-"));
});

test("hashes more than its memory could hold", () => {
  const script = 'head -c 20000000 /dev/zero | (ulimit -v 4096; exec "$0")';
  expect(execute("sh", ["-c", script, program]).stdout).toBe(line(Buffer.alloc(20_000_000), "-"));
});

test("reports what it cannot read, and goes on", () => {
  const cwd = folderWith({ "folder/file": "text" });
  expect(execute(program, ["missing", "folder", "folder/file"], { cwd })).toMatchObject({
    status: 1,
    stdout: line("text", "folder/file"),
    stderr: "sha256sum: missing: No such file or directory\nsha256sum: folder: Is a directory\n",
  });
});

test.skipIf(!hasTool("sha256sum"))("escapes names as coreutils does (needs sha256sum)", () => {
  const files = { "a b": "1", "a\nb": "2", "a\\b\\": "3", é: "4" };
  const options = { cwd: folderWith(files) };
  expect(execute(program, Object.keys(files), options)).toEqual(execute("sha256sum", Object.keys(files), options));
});
