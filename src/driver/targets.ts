/** The built-in targets, and which of them this machine is. */
import { ARCH, PLATFORM } from "#host";
import darwinArm64 from "../../targets/darwin-arm64.json" with { type: "json" };
import darwinX64 from "../../targets/darwin-x64.json" with { type: "json" };
import linuxArm64 from "../../targets/linux-arm64.json" with { type: "json" };
import linuxMuslArm64 from "../../targets/linux-musl-arm64.json" with { type: "json" };
import linuxMuslX64 from "../../targets/linux-musl-x64.json" with { type: "json" };
import linuxX64 from "../../targets/linux-x64.json" with { type: "json" };
import win32Arm64 from "../../targets/win32-arm64.exe.json" with { type: "json" };
import win32X64 from "../../targets/win32-x64.exe.json" with { type: "json" };
import type { Target, TargetCapability } from "../backend/types.ts";

/** In the order that reports list them. A test validates each file against `schemas/target.json`. */
export const TARGETS = [
  darwinArm64,
  darwinX64,
  linuxMuslX64,
  linuxMuslArm64,
  linuxX64,
  linuxArm64,
  win32X64,
  win32Arm64,
] as readonly Target[];

export const CAPABILITIES = [
  "memory",
  "stdio",
  "args",
  "env",
  "fs",
  "net",
  "proc",
  "time",
  "rand",
  "web",
] as const satisfies readonly TargetCapability[];

/** Targets are named as Node names machines. On any other machine the compiler can still build for those. */
function findHost(platform: string, arch: string): Target {
  const name = `${platform}-${arch}`;
  const known = TARGETS.find((target) => target.name === `${name}${target.exeSuffix}`);
  const triple = `${arch}-unknown-${platform}`;
  const unknown = { name, aliases: [], os: platform, arch, compilerTarget: triple, triple, emitter: undefined };
  return known ?? { ...(linuxX64 as Target), ...unknown };
}

export const HOST: Target = findHost(PLATFORM, ARCH);

export function aliasesOf(target: Target): readonly string[] {
  return target === HOST ? [...target.aliases, "host"] : target.aliases;
}

export function findTarget(targets: readonly Target[], name: string): Target | undefined {
  return name === "host" ? HOST : targets.find((target) => target.name === name || target.aliases.includes(name));
}

export function capabilitiesOf(target: Target): TargetCapability[] {
  const gained = target === HOST ? (target.hostCapabilities ?? []) : [];
  return CAPABILITIES.filter((name) => target.capabilities.includes(name) || gained.includes(name));
}
