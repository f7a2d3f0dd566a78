/** The only file that names the built-in backends. Each loads when it is chosen; a test keeps these facts true. */
import { DIRECT } from "../backend/readiness.ts";
import type { Backend } from "../backend/types.ts";

export interface Builtin {
  readonly id: string;
  readonly family: string;
  readonly formats: readonly string[];
  load(): Promise<{ readonly default: Backend }>;
}

/** The Backend Contract names report fields after this family, and `reports/llvm.ts` fills them in. */
export const LLVM = "llvm";

export const BUILTINS: readonly Builtin[] = [
  { id: "zero-elf64", family: DIRECT, formats: ["exe", "obj"], load: () => import("../../emitters/elf64/index.ts") },
  { id: LLVM, family: LLVM, formats: ["exe", "llvm-ir"], load: () => import("../../emitters/llvm/index.ts") },
];
