// Executables for macOS, read by LLVM's tools and run by the loader that stands in for the kernel and dyld.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { folderWith, HELLO, ROOT, zero } from "../support/cli.ts";
import { compile } from "../support/compile.ts";
import { expectUnwindable, lineOf, link, llvm, MACOS, OUTPUT, PROGRAM, proceduresOf, start } from "./macho-support.ts";
import { emit, mir, run } from "./support.ts";

describe.each(MACOS)("$target", ({ target, skip }) => {
  if (skip) return void test.skip("needs the tools for macOS");

  function build(source: string, profile = "small", cwd = folderWith(), out = "program"): string {
    writeFileSync(join(cwd, "main.0"), source);
    const args = ["build", "--target", target, "--profile", profile, "main.0", "--out", out];
    expect(zero(args, { cwd, env: { PATH: "" } })).toMatchObject({ status: 0, stderr: "" });
    return cwd;
  }

  test("has the header, commands, segments and sections that ld64.lld makes of like C", () => {
    const shapeOf = (cwd: string): string[] =>
      llvm(cwd, "llvm-otool", "-lv", "program")
        .split("\n")
        .map((line) => line.trim().replace(/ +/g, " "))
        .filter((line) => /^(MH_|cmd |s\w+name|\w+prot|flags|type|attributes|name|platform|minos|sdk|comp)/.test(line))
        .map((line) =>
          line
            .replace(/EXECUTE \d+ \d+/, "EXECUTE")
            .replace(/LIB64|0x00/, "")
            .replace(/time stamp.*/, ""),
        );
    const theirs = folderWith({
      "like.c": `#include <unistd.h>
        static const char text[] = {1, 2, 3};
        static int calls;
        int main(int count) {
          __asm__(".cfi_escape 0x2e, 0");
          long (*volatile slot)(int, const void *, size_t) = write;
          return slot(1, text, calls += count);
        }`,
    });
    link(
      theirs,
      target,
      "-w",
      `--target=${target === "darwin-x64" ? "x86_64" : "arm64"}-apple-macos11`,
      "-fasynchronous-unwind-tables",
      "-Wl,-adhoc_codesign",
      "like.c",
    );
    expect(shapeOf(build(PROGRAM))).toEqual(shapeOf(theirs));
  });

  test("binds its imports to libSystem, and exports only its header", () => {
    const cwd = build(HELLO);
    const listing = (flag: string, pattern: RegExp) =>
      [...llvm(cwd, "llvm-objdump", "--macho", flag, "program").matchAll(pattern)].map((match) => match.slice(1));
    const binds = listing("--bind", /^__DATA_CONST __got +(\w+) pointer +0 libSystem +(\S+)$/gm);
    expect(binds.map(([, name]) => name).sort()).toEqual(["___error", "_poll", "_write"]);
    const slots = listing("--indirect-symbols", /^(0x\w+) +\d+ (\S+)$/gm);
    expect(slots.map(([at, name]) => [Number(at), name])).toEqual(binds.map(([at, name]) => [Number(at), name]));
    expect(listing("--exports-trie", /^(0x\w+) +(\S+)$/gm)).toEqual([["0x100000000", "__mh_execute_header"]]);
    expect(start(cwd, target)).toMatchObject({ status: 0, stdout: "hello\n" });
  });

  test("needs no import, and no data", () => {
    const module = mir("entry @main\nfunc @main() -> i32 {\nb0:\n  return 7\n}");
    expect(run(target, folderWith(), emit(target, module)).status).toBe(7);
  });

  test("is signed, so that a changed byte is refused", () => {
    const file = emit(target, compile(HELLO));
    file[file.indexOf("hello")] ^= 1;
    expect(run(target, folderWith(), file).stderr.toString()).toMatch("the hash of page 0 is wrong");
  });

  test("can be built again after it has run", () => {
    const cwd = build(HELLO);
    expect(start(cwd, target).stdout).toBe("hello\n");
    expect(start(build(PROGRAM, "fast", cwd), target)).toMatchObject({ status: 0, stdout: OUTPUT });
    expect(start(cwd, target, "a", "b")).toMatchObject({ signal: "SIGILL", stderr: expect.stringMatching(/^trap: /) });
  });

  test("has the same bytes under any name, and another UUID if only its lines move", () => {
    const cwd = build(PROGRAM, "debug", build(PROGRAM, "debug"), "other");
    expect(readFileSync(join(cwd, "program")).equals(readFileSync(join(cwd, "other")))).toBe(true);
    const uuid = () => llvm(cwd, "llvm-dwarfdump", "--uuid", "program");
    const first = uuid();
    build(`\n${PROGRAM}`, "debug", cwd);
    expect(uuid()).not.toBe(first);
  });

  test("has names only under a profile that keeps them, and always the starts of its procedures", () => {
    const [small, audit] = ["small", "audit"].map((profile) => build(PROGRAM, profile));
    expect(proceduresOf(small).size).toBe(0);
    const starts = llvm(small, "llvm-objdump", "--macho", "--function-starts", "program").match(/^\w{16}$/gm);
    expect(starts?.map((address) => Number.parseInt(address, 16))).toEqual([...proceduresOf(audit).values()]);
    expect(existsSync(join(audit, "program.dSYM"))).toBe(false);
  });

  test("has unwind tables, over several pages of the index", () => {
    const steps = Array.from({ length: 1100 }, (_, at) => `func @f${at}() {\nb0:\n  call @f${at + 1}()\n  return\n}`);
    const ends = "func @f1100() {\nb0:\n  return\n}\nfunc @main() -> i32 {\nb0:\n  call @f0()\n  return 0\n}";
    const cwd = folderWith({ program: emit(target, mir(`entry @main\n${steps.join("\n")}\n${ends}`), "debug") });
    expect(proceduresOf(cwd).size).toBeGreaterThan(1100);
    expectUnwindable(cwd);
  });

  test("has its lines in a .dSYM under --profile debug", () => {
    const cwd = build(PROGRAM, "debug");
    expect(llvm(cwd, "llvm-dwarfdump", "--verify", "program.dSYM")).toMatch("No errors.");
    const uuids = llvm(cwd, "llvm-dwarfdump", "--uuid", "program", "program.dSYM").match(/UUID: \S+/g);
    expect(uuids).toEqual([uuids?.[0], uuids?.[0]]);
    expect(lineOf(cwd, "zero.main")).toBe("main.0:12");
    const spanIn = (section: string, pattern: RegExp) =>
      llvm(cwd, "llvm-dwarfdump", section, "program.dSYM").match(pattern)?.slice(1);
    const unit = spanIn("--debug-info", /low_pc\s+\((\w+)\)\s+\w+high_pc\s+\((\w+)\)/);
    expect(unit).toHaveLength(2);
    expect(spanIn("--debug-aranges", /^\[(\w+), (\w+)\)/m)).toEqual(unit);
    expect(start(cwd, target).stdout).toBe(OUTPUT);
  });

  test("leaves no .dSYM beside a device", () => {
    const cwd = folderWith();
    symlinkSync("/dev/null", join(cwd, "nowhere"));
    expect(readdirSync(build(HELLO, "debug", cwd, "nowhere")).sort()).toEqual(["main.0", "nowhere"]);
  });

  test("wc and sha256sum read a file with a blank and non-ASCII letters in its name", () => {
    const [name, text] = ["größe 日本語.txt", "one two\nthree\n".repeat(10_000)];
    const output = (example: string): string => {
      const source = readFileSync(join(ROOT, "examples", example), "utf8");
      return start(build(source, "small", folderWith({ [name]: text })), target, name).stdout;
    };
    expect(output("wc.0").trim().split(/ +/).join(" ")).toBe(`20000 30000 140000 ${name}`);
    expect(output("sha256sum.0")).toBe(`${createHash("sha256").update(text).digest("hex")}  ${name}\n`);
  });
});
