// Streams, walks of folders and the causes of failures, over every runtime.
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { nodeSystem } from "../../src/mir/interpret/index.ts";
import { execute, folderWith } from "../support/cli.ts";
import { compile, runInterpreted } from "../support/compile.ts";
import { canRun } from "../support/targets.ts";
import { built, fixture, PROGRAM_BUILDS } from "./builds.ts";

const canTrace = execute("sh", ["-c", "strace -o /dev/null true"]).status === 0;
const lines = (text: string) => text.trimEnd().split("\n");

type Run = (job: string, cwd: string, input?: string) => { status: number | null; stdout: string; stderr: string };

function testJobs(run: Run, isWindows: boolean, manyFiles: number) {
  test("a walk tells links from folders", () => {
    const many = Array.from({ length: manyFiles }, (_, at) => `tree/many/${"n".repeat(100)}${at}`);
    // Wine shows only a link to a folder as a link, and Windows has no such names or pipes.
    const files = ["tree/é", "tree/.hidden", "tree/in/deep", ...many, ...(isWindows ? [] : ["tree/\\a", "tree/b\\"])];
    const links = {
      "tree/loop": ".",
      "tree/in/up": "..",
      ...(isWindows ? {} : { "tree/alias": "é", "tree/lost": "none" }),
    };
    const cwd = folderWith(Object.fromEntries(files.map((path) => [path, ""])));
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(cwd, path));
    if (!isWindows) execute("mkfifo", ["tree/pipe"], { cwd });
    const expected = [...files, "tree/in/", "tree/many/", ...Object.keys(links).map((path) => `${path}@`)];
    const { stdout, stderr } = run("walk", cwd);
    expect([stderr, lines(stdout).sort()]).toEqual(["", [...expected, ...(isWindows ? [] : ["tree/pipe|"])].sort()]);
  });

  test("each failure has its cause", () => {
    expect(lines(run("causes", folderWith({ file: "", "tree/a": "" })).stdout)).toEqual([
      "no such file or directory",
      "not a directory",
      "already exists",
      "directory not empty",
      "is a directory",
      "not a directory",
      "is a directory",
      "no such file or directory",
      "is a directory",
    ]);
  });

  test("lines pass through the standard streams, which stay open", () => {
    const long = "é".repeat(40_000);
    const ran = run("lines", folderWith(), `\ufeffa\r\n${long}\n\nlast`);
    expect(ran).toMatchObject({ status: 0, stdout: `a;${long};;last;end`, stderr: "4" });
  });

  test("an error that leaves main flushes, and a backslash separates only on Windows", () => {
    expect(run("raise", folderWith())).toMatchObject({ status: 1, stdout: isWindows ? "a/b" : "a/\\b" });
  });
}

const WINDOWS_BUILDS = ["win32-x64.exe", "win32-arm64.exe"].map((target) => ({
  name: `direct for ${target}`,
  target,
  flags: [],
  available: canRun(target),
}));

describe.each([...PROGRAM_BUILDS, ...WINDOWS_BUILDS])("$name", (build) => {
  if (!build.available) return void test.skip("needs its tools");
  const program = built(build, "files.0");
  const run = (job: string, cwd: string, input?: string, before: string[] = []) => {
    const [command, ...args] = [...before, ...program, job];
    return execute(command, args, { cwd, input, env: { LC_ALL: "C.UTF-8" } });
  };
  const isWindows = build.target.startsWith("win32");
  testJobs(run, isWindows, isWindows ? 20 : 600);
  if (isWindows) return;

  const injecting = (path: string, fault: string) => [
    "strace",
    "-f",
    "-qq",
    "-o",
    "/dev/null",
    "-P",
    path,
    "-e",
    `inject=${fault}`,
  ];

  test.skipIf(!canTrace)("a refusal is a matter of permission", () => {
    const cwd = folderWith({ file: "" });
    expect(run("write", cwd, "", injecting(join(cwd, "file"), "write,writev:error=EACCES")).stdout).toBe(
      "permission denied\n",
    );
  });

  test.skipIf(!canTrace)("an interrupted flush is made again", () => {
    const cwd = folderWith({ out: "" });
    const before = [
      ...injecting(join(cwd, "out"), "write,writev:error=EINTR:when=1"),
      "sh",
      "-c",
      'exec "$@" >out',
      "sh",
    ];
    expect(run("lines", cwd, "a\nb", before).status).toBe(0);
    expect(readFileSync(join(cwd, "out"), "utf8")).toBe("a;b;end");
  });
});

describe("the interpreter", () => {
  const module = compile(readFileSync(fixture("files.0"), "latin1"), "speed");
  testJobs((job, cwd, stdin) => runInterpreted(module, { args: [job], stdin, system: nodeSystem(cwd) }), false, 5);
});
