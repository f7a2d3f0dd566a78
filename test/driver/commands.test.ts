// The command line itself: flags, exit statuses, and the text forms of the commands.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { COMMANDS } from "../../src/cli/commands.ts";
import { parseArguments } from "../../src/cli/flags.ts";
import { execute, folderWith, HELLO, ROOT, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";
import { MANIFEST, NO_CLANG, workspace } from "./programs.ts";

describe("flags", () => {
  test("go on either side of the input, take = or a blank, and the last repeat wins", () => {
    const args = ["--target=a", "--profile", "debug", "x.0", "--target", "b", "--release", "tiny", "-h"];
    const flags = { target: "b", profile: "tiny", help: true };
    expect(parseArguments(args, false)).toEqual({ flags, operand: "x.0", programArguments: [] });
  });

  test.each([
    ["x.0 --json -- a", "x.0", ["--json", "--", "a"]],
    ["--target host x.0 -- -- a", "x.0", ["--", "a"]],
    ["-- --help", undefined, ["--help"]],
  ])("zero run %s passes on what follows the input", (line, operand, programArguments) => {
    expect(parseArguments(line.split(" "), true)).toMatchObject({ operand, programArguments });
  });

  test.each(["--nope", "-x", "--out", "--json=1"])("%s is plain text on stderr, even with --json", (flag) => {
    const stderr = expect.stringMatching(new RegExp(`^unknown flag: ${flag}.*\nhelp: .*\n$`));
    expect(zero(["build", "--json", flag])).toMatchObject({ status: 1, stdout: "", stderr });
  });
});

test.each([
  [[], 1],
  [["frobnicate"], 1],
  [["-V"], 1],
  [["help"], 0],
  [["--help"], 0],
])("zero %j prints the usage and exits with %i", (args, status) => {
  const ran = zero(args);
  expect(ran.status).toBe(status);
  for (const { name } of COMMANDS) expect(ran.stdout).toContain(`\n  ${name} `);
});

test("a command has a usage of its own", () => {
  expect(zero(["test", "--help"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^usage: zero test.*--filter/s),
  });
  expect(zero(["backend-info"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^usage: zero backend-info/),
  });
});

test("the version is the package's", () => {
  const { version } = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));
  const report = zeroJson(["--version"]);
  expect(report).toMatchObject({ version, host: "linux-x64" });
  expect(zero(["version"]).stdout).toBe(`zero ${version} (build ${report.commit})\n`);
});

test("every independent error is shown with its line, and never a stack trace", () => {
  const cwd = folderWith({
    "two.0": "fn one() -> i32 {\n    return a\n}\n\npub fn main() -> i32 {\n    return b\n}\n",
  });
  const { status, stdout, stderr } = zero(["build", "two.0"], { cwd });
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr.match(/^\S+ \w+/gm)).toEqual(["two.0:2:12 NAM003", "two.0:6:12 NAM003"]);
  expect(stderr).toContain("2 |     return a\n");
});

test.each([[[]], [["zero.toml"]], [["src/main.0"]]])(
  "a package given as %j is built under its entry's name",
  (input) => {
    const cwd = folderWith({ "zero.toml": MANIFEST, "src/main.0": HELLO });
    expect(zero(["build", ...input], { cwd }).stdout).toMatch(/^\.zero\/out\/main \(/);
  },
);

describe("zero run", () => {
  const ECHO = `pub fn main(world: World) -> Void raises {
    let word: Maybe<String> = std.args.get(1)
    if word.has {
        check world.err.write(word.value)
    }
    let bytes: [2]u8 = [104, 105]
    check world.out.write(bytes[0..std.args.len()])
}
`;

  test("gives the program its arguments and streams, adds nothing, and keeps no executable", () => {
    const cwd = folderWith({ "echo.0": ECHO, "tmp/.keep": "" });
    const ran = zero(["run", "--target", "linux-musl-x64", "echo.0", "--help"], {
      cwd,
      env: { TMPDIR: join(cwd, "tmp") },
    });
    expect(ran).toMatchObject({ status: 0, stdout: "hi", stderr: "--help" });
    expect(readdirSync(cwd, { recursive: true }).sort()).toEqual(["echo.0", "tmp", "tmp/.keep"]);
  });

  test("passes on the program's status, or 128 plus its signal", () => {
    const cwd = workspace({ "echo.0": ECHO });
    expect(zero(["run", "--out", "kept", "silent.0"], { cwd }).status).toBe(7);
    expect(execute(join(cwd, "kept")).status).toBe(7);
    expect(zero(["run", "echo.0", "a", "b"], { cwd })).toMatchObject({
      status: 132,
      stderr: "atrap: value out of bounds\n",
    });
  });
});

describe("zero doctor", () => {
  test("warns of a missing clang, and exits with 0", () => {
    const cwd = folderWith();
    const { status, stdout } = zero(["doctor"], { cwd, env: NO_CLANG });
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/^zero doctor: warning\n(\S+: (ok|warning) \(.*\)\n){6}$/),
    ]);
    expect(readdirSync(cwd, { recursive: true })).toEqual([".zero"]);
  });

  test("fails where .zero cannot be written", () => {
    const report = zeroJson(["doctor"], { cwd: folderWith({ ".zero": "a file" }) });
    expect(report.checks.filter(({ status }) => status === "error")).toMatchObject([{ name: ".zero-write" }]);
  });
});

describe("watching the compiler", () => {
  const SOURCE = "fn double(n: i32) -> i32 {\n    return n * 2\n}\n\npub fn main() -> i32 {\n    return double(4)\n}\n";
  const watch = (...flags: string[]) => zero(["build", "a.0", ...flags], { cwd: folderWith({ "a.0": SOURCE }) });

  test("--print-mir shows MIR at one point, or at all", () => {
    expect(watch("--print-mir", "lower").stderr).toMatch(/^; after lower\n.*double/s);
    expect(watch("--print-mir", "final").stderr).toMatch(/^; after final\n(?!.*double)/s);
    expect(new Set(watch("--print-mir", "inline").stderr.match(/^; after .*/gm))).toEqual(new Set(["; after inline"]));
    expect(watch("--print-mir", "all").stderr).toMatch(/after lower.*after inline.*after final/s);
    expect(watch("--print-mir", "nope")).toMatchObject({ status: 1, stderr: expect.stringMatching(/BLD002.*inline/s) });
  });

  test("--timings shows each phase, with the passes under theirs", () => {
    const { stderr } = watch("--timings");
    expect(stderr.match(/^\w+/gm)).toEqual(["parse", "check", "lower", "optimize", "verify", "emit", "write", "total"]);
    expect(stderr).toMatch(/^ {2}inline +\d+\.\d ms$/m);
  });
});
