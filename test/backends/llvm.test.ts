import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import llvm from "../../emitters/llvm/index.ts";
import { type Context, type Emission, parseModule, type Target } from "../../src/backend/index.ts";
import { findTarget, TARGETS } from "../../src/driver/targets.ts";
import { build, check } from "../../src/index.ts";
import { execute, folderWith, HELLO, hasTool, ROOT } from "../support/cli.ts";

const IR = { backend: "llvm", emit: "llvm-ir" };
const RUNTIME = join(ROOT, "emitters/llvm/zero_runtime.c");
const SAMPLES = {
  guards: "golden/llvm/guards.mir",
  runtime: "golden/llvm/runtime.mir",
  "every-form": "test/mir/every-form.mir",
};

function textOfMir(path: string, target = findTarget(TARGETS, "linux-x64") as Target): string {
  const context = { target, format: llvm.formats.find(({ name }) => name === IR.emit) } as Context;
  return (llvm.emit(parseModule(readFileSync(join(ROOT, path), "utf8")), context) as Emission).contents as string;
}

async function textOf(source: string, options = {}): Promise<string> {
  const result = await build({ ...IR, files: { "main.0": source }, ...options });
  expect(result.diagnostics).toEqual([]);
  return result.ok ? Buffer.from(result.bytes).toString() : "";
}

describe("golden/llvm", () => {
  test.each(Object.entries(SAMPLES))("%s.ll", async (name, path) => {
    await expect(textOfMir(path)).toMatchFileSnapshot(join(ROOT, `golden/llvm/${name}.ll`));
  });

  test("hello.ll", async () => {
    await expect(await textOf(HELLO, { target: "linux-x64" })).toMatchFileSnapshot(join(ROOT, "golden/llvm/hello.ll"));
  });
});

test("the text promises LLVM nothing that MIR does not", () => {
  for (const path of Object.values(SAMPLES)) {
    expect(textOfMir(path)).not.toMatch(/\b(nsw|nuw|exact|inbounds|undef|poison|fast|mustprogress)\b/);
  }
});

test("a trap is an illegal instruction on AArch64 too, where llvm.trap is a breakpoint", async () => {
  const text = await textOf(HELLO, { target: "linux-arm64" });
  expect(text).toContain('asm sideeffect "udf #0"');
  expect(text).not.toContain("llvm.trap");
});

test.each(["zero_world_write", "zero_start", "zero_arg_length"])("the export %s is refused", async (name) => {
  const { readiness } = await check({
    ...IR,
    files: { "main.0": `export c fn ${name}() -> i32 {\n    return 1\n}\n` },
  });
  expect(readiness?.diagnostics).toMatchObject([
    { line: 1, backendBlocker: { stage: "lower", unsupportedFeature: "reserved runtime symbol" } },
  ]);
});

test("every function of the runtime is reserved", () => {
  const names = [...readFileSync(RUNTIME, "utf8").matchAll(/^\w[\w *]*\b(zero_\w+)\(/gm)].map((match) => match[1]);
  expect(names.length).toBeGreaterThan(25);
  for (const name of names) {
    const module = parseModule(`export func @${name}() {\nb:\nreturn\n}`);
    expect(llvm.validate?.(module, {} as Context)?.feature, name).toBe("reserved runtime symbol");
  }
});

describe.each(["clang", "clang-19"])("%s", (clang) => {
  const withClang = test.skipIf(!hasTool(clang));
  const compile = (cwd: string, ...args: string[]) =>
    expect(execute(clang, ["-O2", "-Wno-override-module", ...args], { cwd })).toMatchObject({ status: 0, stderr: "" });

  withClang.each(TARGETS)("compiles the text for $name", async (target) => {
    const files = {
      "hello.ll": await textOf(HELLO, { target: target.name }),
      ...Object.fromEntries(Object.entries(SAMPLES).map(([name, path]) => [`${name}.ll`, textOfMir(path, target)])),
    };
    compile(folderWith(files), `--target=${target.triple}`, "-c", ...Object.keys(files));
  });

  withClang("links exports with C, and takes none for the C library's function of that name", async () => {
    const source = `export c fn abs(x: i32) -> i32 {\n    return x + 1\n}
export c fn pick(wanted: Bool, byte: u8, small: i8, x: f64) -> i16 {
    if wanted {\n        return (byte as i16) + (small as i16) + (abs(x as i32) as i16)\n    }\n    return 0\n}\n`;
    const caller = `#include <stdio.h>
      short pick(_Bool, unsigned char, signed char, double);
      int main(void) { printf("%d\\n", pick(1, 200, -100, -300.5)); }`;
    const cwd = folderWith({ "lib.ll": await textOf(source, { profile: "debug" }), "main.c": caller });
    compile(cwd, "lib.ll", "main.c", RUNTIME, "-Wall");
    expect(execute("./a.out", [], { cwd }).stdout).toBe("-199\n");
  });

  withClang("keeps an executable's exports from replacing what the runtime calls", async () => {
    const source = `export c fn write() -> i32 {\n    return -1\n}\n${HELLO}`;
    const env = { ...process.env, ZERO_LLVM_CLANG: clang };
    const result = await build({ backend: "llvm", files: { "main.0": source }, env });
    const program = join(folderWith(), "program");
    writeFileSync(program, result.ok ? result.bytes : "", { mode: 0o755 });
    expect(execute(program)).toMatchObject({ status: 0, stdout: "hello\n" });
  });
});
