// The built-in backends against the interpreter. One file, so that each case is interpreted once.
import { describe } from "vitest";
import elf64 from "../../emitters/elf64/index.ts";
import llvm from "../../emitters/llvm/index.ts";
import { hasTool } from "../support/cli.ts";
import { passesKit } from "../support/kit.ts";

describe.each(["debug", "dev", "fast", "small", "tiny"])("zero-elf64, %s", (profile) => passesKit(elf64, { profile }));
// This profile adds only symbols to `small`.
describe("zero-elf64, audit", () => passesKit(elf64, { profile: "audit" }, /^zero\//));

// Undefined behaviour shows only under optimisation, and the two clangs differ most in what they read.
describe.each([
  ["clang-19", "fast", /./],
  ["clang", "debug", /^mir\//],
])("llvm with %s, %s", (clang, profile, names) => {
  describe.skipIf(!hasTool(clang))(`needs ${clang}`, () => {
    passesKit(llvm, { profile, env: { ...process.env, ZERO_LLVM_CLANG: clang } }, names);
  });
});
