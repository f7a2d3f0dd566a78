// std.proc and std.term on Windows, where the child is a Windows program too.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, test } from "vitest";
import { HOST } from "../../src/driver/targets.ts";
import { execute, folderWith } from "../support/cli.ts";
import { canRun } from "../support/targets.ts";
import { built } from "./builds.ts";
import { type Job, testEverySystem } from "./children.ts";

describe.each(["win32-x64.exe", "win32-arm64.exe"])("%s", (target) => {
  if (!canRun(target)) return void test.skip("needs wine");
  const program = built({ name: target, target, flags: [], available: true }, "children.0");
  const child = () => `Z:${program.at(-1)}`;
  const job: Job = (args, options) => execute(program[0], [...program.slice(1), ...args], options).stdout;

  // Each start takes long under two emulators, and all but the instructions is shared.
  if (target.includes("arm64")) {
    return void test("a child runs", () => expect(job(["run", child(), "args\na b", ".", "A=1"])).toBe("0 <a b>"));
  }
  testEverySystem(job, child);

  const tools = () =>
    folderWith({
      "bin/tool": "a script for another system",
      "bin/tool.cmd": "@echo script\r\n",
      "bin/tool.exe": readFileSync(program.at(-1)),
      "a;b/pass on.bat": `@"${child().replaceAll("/", "\\")}" args %*\r\n`,
    });

  test("a program is found along the new PATH, by PATHEXT, and never in the current folder", () => {
    const cwd = tools();
    const run = (name: string, folder: string, env: string) => job(["run", name, "args\nx", folder, env], { cwd });
    expect(run("tool", ".", "path=missing;;bin")).toBe("0 <x>");
    expect(run("tool", ".", "PATH=bin\nPATHEXT=.JS;.cmd;.EXE")).toBe("0 script\r\n");
    expect(run("./tool", "bin", "")).toBe("0 <x>");
    expect(run("pass on", ".", 'PATH=bin;"a;b"')).toBe("0 <args><x>");
    expect(run("tool", "bin", "")).toBe("127 ");
  });

  test("a batch file's arguments stay data, or are refused", () => {
    const cwd = tools();
    const run = (name: string, args: string) => job(["run", `a;b/${name}`, args, ".", ""], { cwd });
    expect(run("pass on.bat", "a&echo.b\n(|)\nc d\\")).toBe("0 <a&echo.b><(|)><c d\\>");
    for (const word of ['"&echo.b', "%PATH%", "!PATH!", "a\rb"]) expect(run("pass on", word)).toBe("invalid");
    expect(run("pass on.BAT. .", "%PATH%")).toBe("invalid");
  });

  test("the case of a variable's name does not count", () => {
    expect(job(["run", child(), "variables\nAB", ".", "AB=2\nab=3"], { env: { Ab: "1" } })).toBe("0 3;");
  });

  test("a line past the system's limit is refused", () => {
    expect(job(["long", child()])).toBe("invalid");
  });

  test.each(["interrupt", "interruptPid", "killGroupPid", "interruptGroupPid"])("%s has no counterpart", (how) => {
    expect(job(["stop", child(), how])).toBe("no 0 ");
  });

  // Wine cannot look into a pipe that this machine's own programs made.
  test("input from a pipe is read without waiting", () => expect(job(["feed", child()])).toBe("0 7 no some input no "));

  test("there are no pseudo-terminals", () => expect(job(["terminal", child()])).toBe("invalid"));

  const native = built({ name: "driver", target: HOST.name, flags: [], available: true }, "children.0");

  test("a console has a size and a raw mode", () => {
    // Wine sets the mode of the terminal beneath it on a thread of its own, so that gets a second mark.
    const script = `#!/bin/sh
(while mode=$(stty -a </dev/tty) && ! echo "$mode" | grep -qw -- -echo; do sleep 0.02; done; printf '#') &
exec "$@"
`;
    const watched = join(folderWith({ watched: script }), "watched");
    // Wine leaves control-C to that terminal.
    const { stdout } = execute(native[0], ["type", `${watched} ${program.join(" ")} keys`, "é\x01", "2"]);
    expect(stripVTControlCharacters(stdout).replace(/\s/g, "")).toBe("090302331done");
  });
});
