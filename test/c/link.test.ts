// Programs that call C, built and run as a user would.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { describeMismatch } from "../../src/backend/executable-kind.ts";
import { HOST, TARGETS } from "../../src/driver/targets.ts";
import { build } from "../../src/index.ts";
import { execute, folderWith, HELLO, hasTool, ROOT, zero } from "../support/cli.ts";
import { zeroJson } from "../support/reports.ts";
import { canCompileC, canRun, cCompilerOf, launcherOf } from "../support/targets.ts";

const CALLS = join(ROOT, "test/c/calls");
const PRINTED = { status: 0, stdout: "one, from C\n", stderr: "" };
const env = { WORD: ", " };
const NO_CC = { ZERO_CC: "no-such-cc" };

const ADD = 'extern c "add.h" as c\npub fn main() -> i32 {\n    return c.add(40, 2)\n}\n';
const ENTRY = '[c.libs.add]\nheaders = ["add.h"]\n';

function addPackage(libs = `${ENTRY}lib = ["add.c"]`, files = {}): string {
  return folderWith({
    "zero.toml": `[package]\nname = "it"\n[targets.cli]\nmain = "main.0"\n${libs}`,
    "add.h": "int add(int, int);\n#ifdef NEVER\nint never(void);\n#endif\n",
    "add.c": "int add(int a, int b) { return a + b; }\n",
    "main.0": ADD,
    ...files,
  });
}

/** The one diagnostic of a build that writes nothing. */
function refusal(cwd: string, flags: string[] = [], variables = {}) {
  const { diagnostics } = zeroJson(["build", "--out", "out", ...flags], { cwd, env: variables });
  expect([diagnostics.length, existsSync(join(cwd, "out"))]).toEqual([1, false]);
  return diagnostics[0];
}

describe.skipIf(!hasTool("cc"))("with a C compiler", () => {
  test.for(["--profile debug", "--profile fast", "--backend llvm"])(
    "every kind of call, under %s",
    (flags, { skip }) => {
      if (flags.includes("llvm") && !hasTool("clang")) skip();
      expect(zero(["run", ...flags.split(" "), CALLS, "--", "textbook"], { env })).toMatchObject(PRINTED);
    },
  );

  test("reports name the compiler and the libraries", () => {
    const cwd = folderWith({ "my-cc": '#!/bin/sh\nexec cc "$@"\n' });
    const report = (...args: string[]) => zeroJson([...args, "--cc", "./my-cc", CALLS], { cwd, env: NO_CC });
    const linkerPlan = {
      staticLibraries: ["lib.c"],
      externalToolchain: "./my-cc",
      reproducible: false,
    };
    expect(report("build")).toMatchObject({ compiler: "./my-cc", objectBackend: { linkerPlan } });
    const named = zeroJson(["build"], { cwd: addPackage(`${ENTRY}lib = ["add.c"]\nlink = ["m"]`) });
    expect(named.objectBackend.linkerPlan).toMatchObject({ systemLibraries: ["m"], externalToolchain: "cc" });
    expect(report("size")).toMatchObject({
      objectBackend: { linkerPlan },
      backendProfile: { readiness: { nativeExecutable: true } },
    });
    expect(report("test")).toMatchObject({ passedTests: 1, externalToolchain: "./my-cc" });
    expect(report("check").targetReadiness).toMatchObject({ ok: true, externalToolchain: "./my-cc" });
  });

  test("a changed file of the library is never stale, and is never overwritten", () => {
    const cwd = addPackage(undefined, { "add.c": '#include "body.h"\n', "body.h": "int add() { return 1; }" });
    const run = () => zero(["run"], { cwd, env: { HOME: cwd } }).status;
    expect(run()).toBe(1);
    writeFileSync(join(cwd, "body.h"), "int add() { return 2; }");
    expect(run()).toBe(2);
    for (const out of ["add.c", "add.h"])
      expect(zero(["build", "--out", out], { cwd }).stderr).toContain("replace the input");
  });

  test("paths that look like options or shell words stay paths", () => {
    const files = { "-o $(x) é.c": "#include <body.h>\n", "@more/body.h": "int add(int a, int b) { return a - b; }" };
    expect(zero(["run"], { cwd: addPackage(`${ENTRY}lib = ["-o $(x) é.c"]\ninclude = ["@more"]`, files) }).status).toBe(
      38,
    );
  });

  test("the compiler's words are passed on", () => {
    expect(refusal(addPackage(`${ENTRY}link = ["c"]`))).toMatchObject({
      code: "BLD004",
      message: expect.stringMatching(/[`_ ]add\b/),
      backendBlocker: { stage: "toolchain", unsupportedFeature: "cc" },
    });
    const broken = zero(["build"], { cwd: addPackage(undefined, { "add.c": "#error first\n#error second\n" }) });
    expect(broken.stderr).toMatch(/BLD004: .*first\n(.*\n)* {4}.*second\n/);
    const cwd = addPackage(undefined, { "add.c": "#warning careful\nint add() { return 0; }" });
    expect(zero(["build"], { cwd })).toMatchObject({ status: 0, stderr: expect.stringContaining("careful") });
  });

  test.skipIf(HOST.name !== "linux-x64")("the host's compiler builds for no other target", () => {
    const cwd = addPackage();
    expect(refusal(cwd, ["--target", "linux-musl-x64"]).message).toContain("name a C compiler for linux-musl-x64");
    writeFileSync(join(cwd, "static-cc"), '#!/bin/sh\nexec cc -static "$@"\n', { mode: 0o755 });
    for (const cc of ["cc", "./static-cc"]) {
      expect(refusal(cwd, ["--target", "linux-musl-x64", "--cc", cc]).message).toContain("x86_64 with glibc");
    }
  });
});

test.for(["linux-arm64", "darwin-arm64", "darwin-x64"])(
  "every kind of call on %s, under emulation",
  (target, { skip }) => {
    if (!canCompileC(target) || !canRun(target)) skip();
    const cwd = folderWith({
      "cross-cc": `#!/bin/sh\nexec ${cCompilerOf(target)
        .map((word) => `'${word}'`)
        .join(" ")} "$@"\n`,
    });
    expect(zero(["build", "--target", target, "--cc", "./cross-cc", CALLS, "--out", "out"], { cwd })).toMatchObject({
      status: 0,
    });
    const [command, ...args] = [...launcherOf(target), join(cwd, "out"), "textbook"];
    expect(execute(command, args, { env })).toMatchObject(PRINTED);
  },
);

test("an executable is told from those of other formats and processors", async () => {
  const targets = TARGETS.filter(({ libc }) => libc !== "musl");
  for (const target of targets) {
    const { bytes } = await build({ files: { "main.0": HELLO }, target: target.name });
    expect(targets.filter((other) => describeMismatch(bytes, other, true, true) === null)).toEqual([target]);
    expect(describeMismatch(bytes.subarray(0, 10), target, true, true)).toContain("no 64-bit executable");
  }
});

test.each([
  ["", "nothing says which library"],
  [ENTRY, "nothing says which library"],
  ['[c.libs.add]\nheaders = ["other.h"]\nlink = ["m"]', "nothing says which library"],
  [`${ENTRY}link = ["m -s"]`, '"m -s"'],
  [`${ENTRY}lib = [""]`, "c.libs.add.lib"],
  [`${ENTRY}link = ["m"]\ninclude = ["a\\u0000"]`, "c.libs.add.include"],
  [`${ENTRY}link = "m"`, "must be a list"],
])("the link data %j is CIMP005", (libs, words) => {
  expect(refusal(addPackage(libs))).toMatchObject({
    code: "CIMP005",
    path: "zero.toml",
    message: expect.stringContaining(words),
  });
});

test.each(['lib = ["/usr/lib/libadd.a"]', 'link = ["add"]\npkg_config = "add"'])(
  "%j is CIMP003 for another target",
  (keys) => {
    const cwd = addPackage(ENTRY + keys);
    const flags = ["--target", "linux-musl-x64"];
    for (const backend of ["direct", "llvm"])
      expect(refusal(cwd, [...flags, "--backend", backend]).code).toBe("CIMP003");
    expect(zeroJson(["check", ...flags], { cwd })).toMatchObject({
      ok: true,
      targetReadiness: { diagnostics: [{ code: "CIMP003" }] },
    });
  },
);

test("a missing compiler blocks an executable, and is a fact in 'check' and 'size'", () => {
  const cwd = addPackage();
  expect(refusal(cwd, [], NO_CC).backendBlocker).toMatchObject({ stage: "toolchain", unsupportedFeature: "cc" });
  expect(zeroJson(["check"], { cwd, env: NO_CC }).targetReadiness).toMatchObject({ ok: false, stage: "toolchain" });
  expect(zeroJson(["size"], { cwd, env: NO_CC }).backendProfile.readiness).toMatchObject({
    toolchainStatus: "tool-missing",
  });
});

test("objects, LLVM text and a program that reaches no call need neither link data nor a compiler", () => {
  const cwd = addPackage('[c]\nlibs = "wrong"');
  const toolOf = (...flags: string[]) =>
    zeroJson(["build", "--out", "out", ...flags], { cwd, env: NO_CC }).objectBackend.linking.externalToolchain;
  expect([toolOf("--emit", "obj"), toolOf("--backend", "llvm", "--emit", "llvm-ir")]).toEqual(["none", "none"]);
  expect(readFileSync(join(cwd, "out"), "utf8")).toContain("declare i32 @add(i32, i32)");
  const guarded = 'if meta (target.os == "plan9") {\nreturn c.never()\n}\nreturn 0';
  writeFileSync(join(cwd, "main.0"), ADD.replace("return c.add(40, 2)", guarded));
  expect(toolOf()).toBe("none");
});

test("a library in memory is refused, and not looked for on the disk", async () => {
  const cwd = addPackage();
  const names = ["zero.toml", "main.0", "add.h", "add.c"];
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(cwd, name))]));
  expect((await build({ files })).diagnostics).toMatchObject([{ code: "BLD004", actual: "C library in memory" }]);
});

test("a function of an inactive branch checks, and does not build", () => {
  const cwd = addPackage(undefined, { "main.0": ADD.replace("add(40, 2)", "never()") });
  expect(zero(["check"], { cwd }).status).toBe(0);
  expect(refusal(cwd, ["--emit", "obj"])).toMatchObject({ code: "BLD004", line: 3 });
});

test.skipIf(!existsSync("/usr/include/zlib.h") || !hasTool("cc"))("the manual's program runs", () => {
  const [main, libs] = readFileSync(join(ROOT, "docs/calling-c.md"), "utf8").match(/(?<=```\w+\n)[^`]*/g);
  expect(zero(["run"], { cwd: addPackage(libs, { "main.0": main }) }).stdout).toMatch(/^1\.\d/);
});
