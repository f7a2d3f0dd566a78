// What the library asks of the system, and what it does when the system is slow, interrupted or full.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, folderWith, ROOT } from "../support/cli.ts";
import { buildProgram } from "../support/std.ts";

const program = buildProgram(join(ROOT, "test/std/system.0"));
const TEXT = Array.from({ length: 30_000 }, (_, line) => `${line}\n`).join("");
const read = (cwd: string, name: string) => readFileSync(join(cwd, name), "utf8");

test("standard input is read to its end, in whatever pieces it comes", () => {
  expect(execute(program, [], { input: TEXT })).toMatchObject({ status: 0, stdout: TEXT });
  expect(execute("sh", ["-c", '(printf a; sleep 0.05; printf b) | "$0"', program]).stdout).toBe("ab");
});

test("a failed read of standard input and a full standard output are traps", () => {
  expect(execute("sh", ["-c", '"$0" < /', program]).stderr).toContain("trap: read failed");
  expect(execute("sh", ["-c", '"$0" > /dev/full', program], { input: "a" }).stderr).toContain("trap: write failed");
});

const canTrace = execute("sh", ["-c", "strace -o /dev/null true"]).status === 0;

describe.skipIf(!canTrace)("under strace (skipped where it cannot run)", () => {
  function traced(job: string, faults: string[] = [], input = "") {
    const cwd = folderWith({ from: "x".repeat(200), to: "old" });
    const options = ["-o", "calls", ...faults.flatMap((fault) => ["-e", `inject=${fault}`])];
    const ran = execute("strace", [...options, program, job], { cwd, input });
    const calls = read(cwd, "calls");
    if (faults.length > 0) expect(calls).toContain("(INJECTED)");
    return { ...ran, calls: calls.trimEnd().split("\n"), to: read(cwd, "to"), files: readdirSync(cwd).sort() };
  }

  test("a million rounds of allocating and dropping a small buffer make under 100 system calls", () => {
    const { status, calls } = traced("churn");
    expect(status).toBe(0);
    expect(calls.length).toBeLessThan(100);
  });

  test("fifty rounds of growing a list to 4 MB map its blocks once", () => {
    const { status, calls } = traced("regrow");
    expect(status).toBe(0);
    expect(calls.filter((call) => call.startsWith("mmap")).length).toBeLessThan(10);
  });

  test("at most 16 MiB of dropped large buffers stay mapped", () => {
    const { status, calls } = traced("hoard");
    const mebibytes = (call: RegExp) =>
      calls.reduce((sum, line) => sum + Number(call.exec(line)?.[1] ?? 0), 0) / 2 ** 20;
    const mapped = mebibytes(/^mmap\(\w+, (\d+)/);
    expect([status, mapped]).toEqual([0, 310]);
    expect(mapped - mebibytes(/^munmap\(\w+, (\d+)/)).toBeLessThanOrEqual(16);
  });

  test("interrupted calls are made again", () => {
    const everyOther = ["read", "write"].map((call) => `${call}:error=EINTR:when=2+2`);
    expect(traced("echo", everyOther, TEXT)).toMatchObject({ status: 0, stdout: TEXT });
    expect(traced("copy", everyOther)).toMatchObject({ status: 0, to: "x".repeat(200) });
  });

  // The call is not made but claims a count, so exactly those bytes are missing.
  test("a short write goes on from where it ended", () => {
    expect(traced("echo", ["write:retval=2:when=1"], "abcde")).toMatchObject({ status: 0, stdout: "cde" });
    expect(traced("copy", ["write:retval=10:when=2"])).toMatchObject({ status: 0, to: "x".repeat(190) });
  });

  test("a copy onto a full disk fails", () => {
    expect(traced("copy", ["write:error=ENOSPC:when=2"]).status).toBe(3);
  });

  test.each(["write:error=ENOSPC", "fsync:error=EIO", "/^rename:error=EXDEV"])(
    "an atomic write that meets %s leaves the old file and no other",
    (fault) => {
      expect(traced("replace", [fault])).toMatchObject({ status: 3, to: "old", files: ["calls", "from", "to"] });
    },
  );

  test("an atomic write syncs its bytes before it renames, and the folder after", () => {
    const { calls, to } = traced("replace");
    expect(calls.join("\n").match(/^(write|fsync|rename)/gm)).toEqual(["write", "fsync", "rename", "fsync"]);
    expect(to).toBe("new");
  });
});
