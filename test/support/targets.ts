// What this machine can do with each target, by itself or through test/targets/tools. The fuzzer imports it too.
import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Cpu } from "../../src/backend/types.ts";
import { CPUS, hostCpu } from "../../src/driver/cpus.ts";

// This file and the fuzzer's bundle both lie two folders below the root.
const TOOLS = fileURLToPath(new URL("../../test/targets/tools/", import.meta.url));

/** Where `setup-targets` installs. */
export const TOOLS_STATE: string =
  process.env.ZERO_TARGETS_DIR || join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "zero-targets");

const MACHINE = `${process.platform}-${process.arch}`;

const onPath = (command: string): boolean =>
  (process.env.PATH ?? "").split(delimiter).some((folder) => existsSync(join(folder, command)));
const inState = (path: string): boolean => existsSync(join(TOOLS_STATE, path));

const hasLinux =
  MACHINE === "linux-x64" &&
  ["clang-19", "ld.lld-19", "qemu-aarch64"].every(onPath) &&
  existsSync("/usr/aarch64-linux-gnu/lib/libc.a");
const hasWine = hasLinux && existsSync("/usr/lib/wine/wine64");

/** Whether each part of `setup-targets` is there. */
const PARTS: Readonly<Record<string, boolean>> = {
  linux: hasLinux,
  darwin: hasLinux && inState("macos-sdk"),
  ld64: hasLinux && inState("ld64/bin/ld64"),
  "win32-x64": hasWine && inState("prefix-x64/ready"),
  "win32-arm64": hasWine && inState("prefix-arm64/ready"),
  node: hasWine && inState("node/linux-arm64") && inState("node/win-x64"),
};

/** As Node would name it, such as `linux-arm64` for `linux-musl-arm64`. */
function machineOf(target: string): string {
  const match = /^(linux|darwin|win32)(?:-musl)?-(x64|arm64)(?:\.exe)?$/.exec(target);
  if (match === null) throw new Error(`unknown target '${target}'`);
  return `${match[1]}-${match[2]}`;
}

function tool(name: string, target: string): string[] {
  // Tests start programs with a bare environment, in which the scripts would look in the default place.
  const isDefault = TOOLS_STATE === join(userInfo().homedir, ".cache/zero-targets");
  return [...(isDefault ? [] : ["env", `ZERO_TARGETS_DIR=${TOOLS_STATE}`]), join(TOOLS, name), target];
}

/** Whether its executables run here with no emulator. */
export function isNative(target: string): boolean {
  return machineOf(target) === MACHINE;
}

const HOST_CPU = await hostCpu();

/** Code for x86-64 runs on this machine's own processor, whatever its system. */
export function canRun(target: string, cpu: Cpu = "baseline"): boolean {
  if (CPUS.indexOf(cpu) > CPUS.indexOf(HOST_CPU)) return false;
  return isNative(target) || (PARTS[machineOf(target)] ?? PARTS.linux);
}

/** The words before an executable's path and arguments. A trap is SIGILL, and a stack overflow SIGSEGV. */
export function launcherOf(target: string): string[] {
  return isNative(target) ? [] : tool("run-target", target);
}

export function canCompileC(target: string): boolean {
  if (isNative(target)) return onPath("cc");
  return PARTS[machineOf(target)] ?? (target.startsWith("darwin") ? PARTS.darwin : PARTS.linux);
}

/** The words before the flags of `cc`. Windows gets no C runtime: a program starts at `void start(void)`. */
export function cCompilerOf(target: string): string[] {
  return isNative(target) ? ["cc"] : tool("cc-target", target);
}

/** The flags that make the C compiler of a macOS target link with Apple's own linker. Null if that is missing. */
export const APPLE_LINKER: readonly string[] | null = PARTS.ld64
  ? [`--ld-path=${join(TOOLS_STATE, "ld64/bin/ld64")}`, "-fuse-ld=ld", "-mlinker-version=956"]
  : null;

export const canRunForeignNode: boolean = PARTS.node;

/** The words that start that system's own Node. On Windows its input is empty, and its output comes when it ends. */
export function foreignNodeOf(target: "linux-arm64" | "win32-x64.exe"): string[] {
  return tool("run-node", target);
}

/** Lines that say what is not installed, and how to get it. */
export function missingEmulators(): string[] {
  const missing = Object.keys(PARTS).filter((part) => !PARTS[part]);
  if (missing.length === 0) return [];
  if (MACHINE !== "linux-x64") return ["The tests of other targets need Debian 12 on x86-64."];
  return [
    `No emulator or cross compiler for: ${missing.join(", ")}.`,
    `To install them on Debian 12: test/targets/tools/setup-targets ${missing.join(" ")}`,
  ];
}
