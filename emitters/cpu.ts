/** What an executable asks of an x86-64 processor as it starts, for every built-in backend (Intel SDM, `CPUID`). */
import type { Cpu } from "../src/backend/index.ts";

export const X64_CPUS: readonly Cpu[] = ["x86-64-v2", "x86-64-v3"];

/** Bits that must all be set in one register after `cpuid`, with subleaf 0. */
export interface Requirement {
  readonly leaf: number;
  readonly register: "ebx" | "ecx";
  readonly bits: number;
}

export interface CpuTest {
  /** Leaf 0 must give at least this. Every x86-64 has leaves 1 and 0x80000001. */
  readonly highestLeaf: number;
  readonly requirements: readonly Requirement[];
  /** The bits of XCR0 for the registers that the system must save. `xgetbv` faults unless `requirements` hold. */
  readonly savedState: number;
  /** The line for standard error. */
  readonly refusal: string;
}

export const REFUSAL_STATUS = 1;

const EXTENDED = 0x80000001;
const mask = (bits: Readonly<Record<string, number>>): number =>
  Object.values(bits).reduce((all, bit) => all | (1 << bit), 0);

const refusal = (cpu: Cpu, features: string): string =>
  `error: this program was built for ${cpu} (${features}), which this processor or system does not support\n`;

export function cpuTestOf(cpu: Cpu): CpuTest | null {
  if (cpu === "baseline") return null;
  const basic = mask({ sse3: 0, ssse3: 9, cmpxchg16b: 13, sse41: 19, sse42: 20, popcnt: 23 });
  const extended = mask({ lahf: 0 });
  if (cpu === "x86-64-v2") {
    const requirements: Requirement[] = [
      { leaf: 1, register: "ecx", bits: basic },
      { leaf: EXTENDED, register: "ecx", bits: extended },
    ];
    return { highestLeaf: 1, requirements, savedState: 0, refusal: refusal(cpu, "SSE4.2, POPCNT") };
  }
  const requirements: Requirement[] = [
    { leaf: 1, register: "ecx", bits: basic | mask({ fma: 12, movbe: 22, osxsave: 27, avx: 28, f16c: 29 }) },
    { leaf: 7, register: "ebx", bits: mask({ bmi1: 3, avx2: 5, bmi2: 8 }) },
    { leaf: EXTENDED, register: "ecx", bits: extended | mask({ lzcnt: 5 }) },
  ];
  return { highestLeaf: 7, requirements, savedState: mask({ xmm: 1, ymm: 2 }), refusal: refusal(cpu, "AVX2, BMI2") };
}
