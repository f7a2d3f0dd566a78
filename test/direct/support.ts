// Emits modules in process, with the allocator's checker on, and runs the result, under an emulator if need be.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Compiled } from "../../emitters/codegen/compile.ts";
import { emitModule } from "../../emitters/emit.ts";
import { linkRuntime } from "../../emitters/link.ts";
import { type Cpu, type Module, parseModule, verifyModule } from "../../src/backend/index.ts";
import { requireProfile } from "../../src/driver/plan.ts";
import { hasTool } from "../support/cli.ts";
import { directEmitter, targetNamed } from "../support/compile.ts";
import { canRun, launcherOf } from "../support/targets.ts";

/** One profile for each way of generating code. */
export const PIPELINES = ["debug", "dev", "fast", "small", "tiny"];

/** One target for each instruction set. */
export const PROCESSORS = ["linux-x64", "linux-arm64"];

/** A title for tests that run what they build for a target, with these tools, and whether to skip them. */
export function needing(title: string, target: string, ...tools: string[]) {
  const lacking = canRun(target) ? tools.find((tool) => !hasTool(tool)) : `a way to run ${target}`;
  const skip = lacking !== undefined;
  return { title: `${title} on ${target}${skip ? ` (skipped: needs ${lacking})` : ""}`, target, skip };
}

export function mir(text: string): Module {
  const module = parseModule(text);
  const [fault] = verifyModule(module);
  if (fault !== undefined) throw new Error(fault);
  return module;
}

export function emit(target: string, module: Module, profile = "fast", kind = "exe", cpu?: Cpu): Buffer {
  return Buffer.from(
    emitModule(module, ...directEmitter(target, requireProfile(profile), kind === "exe", cpu)).contents,
  );
}

export function run(target: string, folder: string, executable: Uint8Array) {
  const path = join(folder, `program${targetNamed(target).exeSuffix}`);
  writeFileSync(path, executable, { mode: 0o755 });
  const [command, ...words] = [...launcherOf(target), path];
  return spawnSync(command, words, { timeout: 60_000, maxBuffer: 1 << 26 });
}

/** Every function of a MIR text as an executable would have it. A first line `; profile: NAME` replaces `fast`. */
export function compileAll(target: string, text: string, cpu?: Cpu): Compiled {
  const module = mir(text);
  const profile = requireProfile(text.match(/^; profile: (\S+)/)?.[1] ?? "fast");
  const [{ generate, system, convention }, options] = directEmitter(target, profile, true, cpu);
  const program = { ...linkRuntime(module, { ...options, system }), roots: module.functions };
  return generate(program, { ...options, platform: { ...system.platform(true), convention } });
}
