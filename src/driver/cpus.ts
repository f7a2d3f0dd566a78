/** The values of `--cpu`, and which of them this machine is. */
import { loadProcesses } from "#host";
import { fail } from "../backend/failure.ts";
import type { BuildChoice } from "../backend/readiness.ts";
import type { Cpu, Target } from "../backend/types.ts";
import { HOST } from "./targets.ts";

/** Each has all that those before it have. */
export const CPUS = ["baseline", "x86-64-v2", "x86-64-v3"] as const satisfies readonly Cpu[];

const NATIVE = "native";

/** What each level adds, by V8's names. It reports AVX only where the system saves the 256-bit registers. */
const FEATURES: Readonly<Record<Cpu, readonly string[]>> = {
  baseline: [],
  "x86-64-v2": ["SSE3", "SSSE3", "SSE4_1", "SSE4_2", "SAHF", "POPCNT"],
  "x86-64-v3": ["AVX", "AVX2", "FMA3", "BMI1", "BMI2", "LZCNT"],
};

export function cpusOf({ arch }: Target): readonly Cpu[] {
  return arch === "x86_64" ? CPUS : ["baseline"];
}

/** `manifestPath` is that of the manifest which gave the name, if one did. */
export async function requireCpu(
  name: string,
  manifestPath: string | null = null,
): Promise<Pick<BuildChoice, "cpu" | "isNativeCpu">> {
  if (name === NATIVE) return { cpu: await hostCpu(), isNativeCpu: true };
  const cpu = CPUS.find((known) => known === name);
  if (cpu !== undefined) return { cpu };
  const message = `unknown cpu '${name}'${manifestPath === null ? "" : ` in '${manifestPath}'`}`;
  return fail("BLD002", message, { expected: `one of ${[...CPUS, NATIVE].join(", ")}`, actual: name });
}

export async function hostCpu(): Promise<Cpu> {
  if (cpusOf(HOST).length === 1) return "baseline";
  const found = (await loadProcesses()).cpuFeatures();
  if (found === null) {
    fail("BLD002", "cannot tell which processor this machine has", { help: `name one of ${CPUS.join(", ")}` });
  }
  const lacking = CPUS.findIndex((cpu) => FEATURES[cpu].some((feature) => !found.includes(`${feature}=1`)));
  return CPUS[(lacking < 0 ? CPUS.length : lacking) - 1];
}
