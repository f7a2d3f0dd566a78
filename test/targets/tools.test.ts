// The emulators themselves, on programs that clang made: a tool that hid a failure would hide the compiler's too.
import { describe, expect, test } from "vitest";
import { execute, folderWith, ROOT } from "../support/cli.ts";
import { canCompileC, canRun, cCompilerOf, launcherOf, TOOLS_STATE } from "../support/targets.ts";

const TARGETS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64.exe", "win32-arm64.exe"];

const PROGRAM = `
#ifdef __aarch64__
#define TRAP() __asm__("udf #0")
#else
#define TRAP() __builtin_trap()
#endif
#ifdef _WIN32
#include <windows.h>
#define QUIT(status) ExitProcess(status)
void start(void) { DWORD count; WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), "ok", 2, &count, 0); END; }
#else
#include <unistd.h>
#define QUIT(status) _exit(status)
int main(void) { if (write(1, "ok", 2) == 2) END; }
#endif
`;

describe.each(TARGETS)("%s", (target) => {
  test.skipIf(!canRun(target) || !canCompileC(target)).each([
    ["QUIT(42)", { status: 42 }],
    ["TRAP()", { signal: "SIGILL" }],
  ])("passes on the output and the ending of %s", (end, ending) => {
    const cwd = folderWith({ "main.c": PROGRAM });
    const run = ([command, ...args]: string[]) => execute(command, args, { cwd });
    expect(run([...cCompilerOf(target), `-DEND=${end}`, "main.c", "-o", "main.exe"]).stderr).toBe("");
    expect(run([...launcherOf(target), "./main.exe"])).toMatchObject({ stdout: "ok", stderr: "", ...ending });
  });
});

test.each([
  [1, 0, "-p60 -k -p60"],
  [3, 1, "-p60 -k -p60 -k -p60 -k"],
])("wine's boot is made again if it hangs %i times, and ends with status %i", (hangs, status, calls) => {
  const cwd = folderWith({ wine: `[ "$(grep -c p60 calls)" -gt ${hangs} ] || exec sleep 60` });
  const script = `. "$0"; server() { echo "$1" >>calls; }; WINESERVER=server WINE=sh WINEPREFIX=prefix
    boot_wine ${hangs === 1 ? 3 : 0.1} wine || status=$?; echo $(<calls); exit \${status-0}`;
  const ran = execute("bash", ["-c", script, `${ROOT}/test/targets/tools/common.sh`], { cwd });
  expect(ran).toMatchObject({ status, stdout: `${calls}\n` });
});

test.skipIf(!canRun("linux-arm64"))("a program does not see where the tools are kept", () => {
  const launcher = [`ZERO_TARGETS_DIR=${TOOLS_STATE}`, `${ROOT}/test/targets/tools/run-target`, "linux-x64"];
  const { stdout } = execute("env", ["ZERO_OWN=1", ...launcher, "/usr/bin/env"]);
  expect(stdout.match(/^ZERO_(OWN|TARGETS_DIR)/gm)).toEqual(["ZERO_OWN"]);
});
