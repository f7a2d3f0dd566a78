// The built-in backends against the interpreter. One file, so that each case is interpreted once.
import { describe } from "vitest";
import { createEmitter } from "../../emitters/direct.ts";
import llvm from "../../emitters/llvm/index.ts";
import type { Cpu } from "../../src/backend/index.ts";
import { RUNTIME_COMPILER } from "../../src/driver/runtime.ts";
import { hasTool } from "../support/cli.ts";
import { targetNamed } from "../support/compile.ts";
import { passesKit } from "../support/kit.ts";
import { canRun, launcherOf } from "../support/targets.ts";

const elf64 = await createEmitter("zero-elf64", RUNTIME_COMPILER);

describe.each(["debug", "fast", "tiny"])("zero-elf64, %s", (profile) => passesKit(elf64, { profile }));
// These differ from the others mostly in the shared passes, which the MIR cases skip.
describe.each(["dev", "small", "audit"])("zero-elf64, %s", (profile) => passesKit(elf64, { profile }, /^zero\//));

/** Wine in qemu is slow, and linux-arm64 has the same instructions. These cases reach the system. */
const SAMPLE = /^mir\/(?!traps|random-graphs|.*-operations)/;

describe.each([
  ["linux-arm64", "fast", /./],
  ["linux-arm64", "debug", /./],
  ["linux-musl-arm64", "tiny", /^zero\//],
  ["darwin-arm64", "fast", /./],
  ["darwin-x64", "small", /./],
  ["win32-x64.exe", "fast", /./],
  ["win32-arm64.exe", "small", SAMPLE],
])("%s, %s", async (target, profile, names) => {
  const emitter = await createEmitter(targetNamed(target).emitter as string, RUNTIME_COMPILER);
  describe.skipIf(!canRun(target))("needs an emulator", () => {
    passesKit({ ...emitter, launcher: () => launcherOf(target) }, { target, profile }, names);
  });
});

// Undefined behaviour shows only under optimisation, and the two clangs differ most in what they read.
describe.each([
  ["clang-19", "fast", /./],
  ["clang", "debug", /^mir\//],
])("llvm with %s, %s", (clang, profile, names) => {
  describe.skipIf(!hasTool(clang))(`needs ${clang}`, () => {
    passesKit(llvm, { profile, env: { ...process.env, ZERO_LLVM_CLANG: clang } }, names);
  });
});

describe.each<[string, Cpu, string, RegExp]>([
  ["linux-x64", "x86-64-v2", "fast", /^mir\/.*-operations/],
  ["linux-x64", "x86-64-v3", "fast", /./],
  ["linux-x64", "x86-64-v3", "debug", /^mir\/.*-operations/],
  ["darwin-x64", "x86-64-v3", "small", /^mir\/(wide|float|traps)/],
  ["win32-x64.exe", "x86-64-v3", "fast", /^mir\/(wide|float)/],
])("%s, %s, %s", async (target, cpu, profile, names) => {
  const emitter = await createEmitter(targetNamed(target).emitter as string, RUNTIME_COMPILER);
  describe.skipIf(!canRun(target, cpu))("needs that processor and system", () => {
    passesKit({ ...emitter, launcher: () => launcherOf(target) }, { target, cpu, profile }, names);
  });
});

describe.skipIf(!hasTool("clang") || !canRun("linux-x64", "x86-64-v3"))("llvm for x86-64-v3", () => {
  passesKit(llvm, { profile: "fast", cpu: "x86-64-v3" }, /^mir\/(wide|float)/);
});
