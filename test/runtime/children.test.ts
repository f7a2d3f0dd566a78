// std.proc, std.pty and std.term over each runtime. An emulator starts only this machine's programs, so the child is one.
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { HOST } from "../../src/driver/targets.ts";
import { nodeSystem } from "../../src/mir/interpret/index.ts";
import { runCases } from "../support/cases.ts";
import { execute, folderWith, type RunOptions } from "../support/cli.ts";
import { compile, runInterpreted } from "../support/compile.ts";
import { isNative } from "../support/targets.ts";
import { built, fixture, PROGRAM_BUILDS } from "./builds.ts";
import { type Job, testEverySystem } from "./children.ts";

const CASES = runCases(["system"]).filter(({ name }) => /^(proc|pty|term)_/.test(name));
const BUILDS = PROGRAM_BUILDS.filter(({ target }) => /^(linux|darwin)/.test(target));
const native = built({ name: "child", target: HOST.name, flags: [], available: true }, "children.0");
const child = () => native[0];

function testPosix(job: Job): void {
  const shell = (script: string, env = "", options?: RunOptions) =>
    job(["run", "sh", `-c\n${script}`, ".", env], options);

  test("a program is looked up after the folder and the variables are set", () => {
    const cwd = folderWith({ "bin/tool": "#!/bin/sh\nprintf found", "first/tool": "not executable" });
    expect(job(["run", "./tool", "", "bin", ""], { cwd })).toBe("0 found");
    expect(job(["run", "tool", "", ".", "PATH=missing:first:bin"], { cwd })).toBe("0 found");
    expect(job(["run", "tool", "", "bin", "PATH=missing:"], { cwd })).toBe("0 found");
    expect(job(["run", "tool", "", "bin", ""], { cwd })).toBe("127 ");
  });

  test("a file with no first line for the system is a script for the shell", () => {
    const cwd = folderWith({ script: "printf %s $1" });
    chmodSync(join(cwd, "script"), 0o755);
    expect(job(["run", "./script", "word", ".", ""], { cwd })).toBe("0 word");
  });

  test("a variable that is replaced is passed once", () => {
    const output = job(["run", "env", "", ".", "A=2\nA=3"], { env: { A: "1" } });
    expect(output.match(/\bA=\d/g)).toEqual(["A=3"]);
  });

  test.each([
    ["interrupt", 130],
    ["interruptPid", 130],
    ["killGroupPid", 143],
    ["interruptGroupPid", 130],
  ])("%s reaches a child that has only just started", (how, status) => {
    expect(job(["stop", child(), how])).toBe(`yes ${status} `);
  });

  test("with no terminal there is no size and no raw mode, but input can be read", () => {
    expect(job(["input", "11"], { input: "some input " })).toBe("7 no some input no ");
  });

  test("a signal is the status 128 above it", () => expect(shell("kill -9 $$")).toBe("137 "));

  test("wait does not wait for a descendant, and close stops one that holds the output", async () => {
    const cwd = folderWith();
    const script = `(trap "" TERM; : >up; until [ -e go ]; do sleep 0.05; done; : >survived) & until [ -e up ]; do sleep 0.01; done`;
    expect(job(["wait-and-close", `sh -c '${script}'`], { cwd })).toBe("0 yes ");
    execute("touch", ["go"], { cwd });
    await pause(200);
    expect(existsSync(join(cwd, "survived"))).toBe(false);
  });
}

describe.each(BUILDS)("$name", (build) => {
  if (!build.available) return void test.skip("needs its tools");
  const program = built(build, "children.0");
  const job: Job = (args, options) => execute(program[0], [...program.slice(1), ...args], options).stdout;
  /** Starts it from a shell, after these commands. */
  const fromShell = (commands: string, args: string[], options?: RunOptions) =>
    execute("bash", ["-c", `${commands}; exec "$@"`, "bash", ...program, ...args], options).stdout;
  testEverySystem(job, child);
  testPosix(job);

  test("seventy handles are open at once", () => expect(job(["crowd", child(), "70"])).toBe("70 "));

  test("signals that the parent ignores cost no status, and reach the child", () => {
    expect(fromShell("trap '' CHLD", ["run", child(), "exit\n3", ".", ""])).toBe("3 ");
    expect(fromShell("trap '' INT", ["stop", child(), "interrupt"])).toBe("yes 130 ");
    expect(fromShell("trap '' PIPE", ["inherit", "sh", "-c\nkill -PIPE $$"])).toBe("before 141 ");
  });

  test("a pipe does not take the place of a closed standard stream", () => {
    expect(fromShell("exec <&- 2>&-", ["pump", child(), "10"])).toBe("10 0 ");
  });

  test("a child leads a session on its terminal", () => {
    expect(job(["terminal", "sh -c 'echo $A >/dev/tty; stty size'", "A=1"])).toBe("0 1\r\n0 0\r\n");
  });

  test("raw mode gives keys as they are typed", () => {
    expect(execute(child(), ["type", `${program.join(" ")} keys`, "é\x03", "1"]).stdout).toBe("0 90 30 233 3 done");
  });

  test.each([
    ["its end", 0, "yes \n"],
    ["a trap", 9, "yes \ntrap: index out of bounds\r\n"],
  ])("the terminal's mode is restored by %s", (_, index, printed) => {
    const script = `stty -g; ${program.join(" ")} raw ${index}; stty -g`;
    const { stdout } = execute(child(), ["terminal", `sh -c '${script}'`], { cwd: folderWith() });
    const modes = stdout.match(/\w+(:\w+){9,}/g);
    expect(stdout).toContain(printed);
    expect(modes).toEqual([modes[0], modes[0]]);
  });

  if (!isNative(build.target)) return;
  describe.each(CASES)("$name", ({ path, stdout }) => {
    const executable = built(build, path);
    test("prints what it should", () => expect(execute(executable[0], [], { cwd: folderWith() }).stdout).toBe(stdout));
  });
});

describe("the interpreter", () => {
  const run = (module, args: string[], { cwd = folderWith(), env, input }: RunOptions = {}) =>
    runInterpreted(module, { args, env: { PATH: process.env.PATH, ...env }, stdin: input, system: nodeSystem(cwd) })
      .stdout;
  const module = compile(readFileSync(fixture("children.0"), "latin1"), "none");
  const job: Job = (args, options) => run(module, args, options);
  testEverySystem(job, child);
  testPosix(job);

  // It has no terminals.
  test.each(CASES.filter(({ name }) => !/pty_|raw_mode/.test(name)))("$name", ({ source, stdout }) => {
    expect(run(compile(source, "none"), [])).toBe(stdout);
  });

  test("starts no child on a terminal, and none at all on the isolated system", () => {
    expect(job(["terminal", "true"])).toBe("invalid");
    expect(runInterpreted(module, { args: ["run-text", "true"] }).stdout).toBe("invalid");
  });
});
