import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, HELLO, ROOT, zero } from "../support/cli.ts";
import { compile } from "../support/compile.ts";
import { randomModule } from "./random-mir.ts";
import { emit, mir, needing, PIPELINES, PROCESSORS, run } from "./support.ts";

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

describe.each(PROCESSORS.flatMap((target) => PIPELINES.map((profile) => [target, profile])))(
  "for %s under --profile %s",
  (target, profile) => {
    test("it is static, and nothing is both writable and executable", () => {
      expect(segmentsOf(emit(target, compile(HELLO), profile))).toEqual(["load rx", "stack rw"]);
      expect(segmentsOf(emit(target, randomModule(1), profile))).toEqual(["load rx", "load rw", "stack rw"]);
    });
  },
);

test("on AArch64, the segments suit a kernel with pages of 64 KiB", () => {
  const file = emit("linux-arm64", randomModule(1));
  const [text, data] = [0, 1].map((index) => {
    const [offset, address, , , size, align] = [8, 16, 24, 32, 40, 48].map((at) =>
      Number(file.readBigUInt64LE(64 + 56 * index + at)),
    );
    expect([align, (address - offset) % 0x10000]).toEqual([0x10000, 0]);
    return { first: address >>> 16, last: (address + size - 1) >>> 16 };
  });
  expect(data.first).toBeGreaterThan(text.last);
});

test.each([
  ["fast", {}],
  ["debug", { ZERO_SOURCE_PATHS: "relative" }],
])("two builds in different folders give the same bytes under --profile %s", (profile, env) => {
  const [first, second] = [0, 1].map(() => {
    const cwd = folderWith({ "main.0": readFileSync(join(ROOT, "bench/kernels/vm.0")) });
    expect(zero(["build", "--profile", profile, "main.0", "--out", "program"], { cwd, env }).status).toBe(0);
    return readFileSync(join(cwd, "program"));
  });
  expect(first.equals(second)).toBe(true);
});

test("two builds in one folder give the same bytes under --profile debug", () => {
  const cwd = folderWith({ "main.0": readFileSync(join(ROOT, "test/direct/values.0")) });
  const [first, second] = ["one", "other"].map((out) => {
    expect(zero(["build", "--profile", "debug", "main.0", "--out", out], { cwd }).status).toBe(0);
    return readFileSync(join(cwd, out));
  });
  expect(first.equals(second)).toBe(true);
});

describe.each(PROCESSORS.map((target) => needing("an executable", target)))("$title", ({ target, skip }) => {
  test.skipIf(skip)("hello world takes under 400 bytes on x86-64, and no tool", () => {
    const options = { cwd: folderWith({ "hello.0": HELLO }), env: { PATH: "" } };
    expect(zero(["build", "--target", target, "hello.0", "--out", "hello"], options).status).toBe(0);
    const hello = readFileSync(join(options.cwd, "hello"));
    expect(hello.length).toBeLessThan(target.endsWith("x64") ? 400 : 500);
    expect(run(target, options.cwd, hello).stdout.toString()).toBe("hello\n");
  });

  test.skipIf(skip)("it cannot write to its constants", () => {
    const module = mir(`data @text align 1 = "abc"
entry @main
func @main() -> i32 {
b0:
  store i8 [@text], 1
  return 0
}`);
    expect(run(target, folderWith(), emit(target, module)).signal).toBe("SIGSEGV");
  });

  test.skipIf(skip)("a frame larger than the stack faults instead of reaching past it", () => {
    const module = mir(`entry @main
func @main() -> i32 {
  $0 = slot 1000000000 align 8
b0:
  %0 = ptradd $0, 0 * 1
  %1 = eq ptr %0, null
  %2 = zext i1 %1 to i32
  return %2
}`);
    expect(run(target, folderWith(), emit(target, module)).signal).toBe("SIGSEGV");
  });
});
