import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { execute, folderWith, HELLO, ROOT, zero } from "../support/cli.ts";
import { compile } from "../support/compile.ts";
import { randomModule } from "./random-mir.ts";
import { emit, mir, needing, PIPELINES, run } from "./support.ts";

const PT_LOAD = 1;
const PT_GNU_STACK = 0x6474e551;

function segmentsOf(file: Buffer): string[] {
  return Array.from({ length: file.readUInt16LE(56) }, (_, index) => {
    const at = Number(file.readBigUInt64LE(32)) + index * file.readUInt16LE(54);
    const [type, flags] = [file.readUInt32LE(at), file.readUInt32LE(at + 4)];
    const rights = [..."rwx"].filter((_, bit) => (flags & (4 >> bit)) !== 0).join("");
    return `${{ [PT_LOAD]: "load", [PT_GNU_STACK]: "stack" }[type]} ${rights}`;
  });
}

describe.each(PIPELINES)("under --profile %s", (profile) => {
  test("it is static, and nothing is both writable and executable", () => {
    expect(segmentsOf(emit(compile(HELLO), profile))).toEqual(["load rx", "stack rw"]);
    expect(segmentsOf(emit(randomModule(1), profile))).toEqual(["load rx", "load rw", "stack rw"]);
  });
});

test.each(["debug", "fast"])("two builds in different folders give the same bytes under --profile %s", (profile) => {
  const [first, second] = [0, 1].map(() => {
    const cwd = folderWith({ "main.0": readFileSync(join(ROOT, "bench/kernels/vm.0")) });
    expect(zero(["build", "--profile", profile, "main.0", "--out", "program"], { cwd }).status).toBe(0);
    return readFileSync(join(cwd, "program"));
  });
  expect(first.equals(second)).toBe(true);
});

const { title, skip } = needing("an executable");

describe.skipIf(skip)(title, () => {
  test("hello world takes at most 300 bytes, and no tool", () => {
    const options = { cwd: folderWith({ "hello.0": HELLO }), env: { PATH: "" } };
    expect(zero(["build", "hello.0", "--out", "hello"], options).status).toBe(0);
    expect(readFileSync(join(options.cwd, "hello")).length).toBeLessThanOrEqual(300);
    expect(execute("./hello", [], options)).toMatchObject({ status: 0, stdout: "hello\n" });
  });

  test("it cannot write to its constants", () => {
    const module = mir(`data @text align 1 = "abc"
entry @main
func @main() -> i32 {
b0:
  store i8 [@text], 1
  return 0
}`);
    expect(run(folderWith(), emit(module)).signal).toBe("SIGSEGV");
  });

  test("a frame larger than the stack faults instead of reaching past it", () => {
    const module = mir(`entry @main
func @main() -> i32 {
  $0 = slot 1000000000 align 8
b0:
  %0 = ptradd $0, 0 * 1
  %1 = eq ptr %0, null
  %2 = zext i1 %1 to i32
  return %2
}`);
    expect(run(folderWith(), emit(module)).signal).toBe("SIGSEGV");
  });
});
