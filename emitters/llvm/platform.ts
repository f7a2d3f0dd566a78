/** What each system asks of generated code. clang adds these to C by itself, but takes LLVM text as it stands. */
import type { Cpu, Target } from "../../src/backend/index.ts";

/** Every definition names this group of attributes. */
export const DEFINITION_ATTRIBUTES = "#0";

/** But for a newer processor, `main` and its test of the processor name this one, and so run on any. */
export const BASELINE_ATTRIBUTES = "#1";

/** The first for Apple silicon. */
const OLDEST_MACOS = "11.0.0";

/** With no version, clang 14 takes `arm64-apple-darwin` for iOS 5. */
export function tripleOf({ triple }: Target): string {
  return triple.replace(/-apple-darwin$/, `-apple-macosx${OLDEST_MACOS}`);
}

export function printAttributes({ os, arch }: Target, cpu: Cpu): string {
  const attributes = ["nounwind", "uwtable"];
  if (os === "macos" || arch === "aarch64") attributes.push('"frame-pointer"="non-leaf"');
  // A large frame must not step over the guard page. For Windows, LLVM calls `__chkstk` unasked, and would take this
  // value for the name of another function.
  if (os !== "windows" && (arch === "x86_64" || arch === "aarch64")) attributes.push('"probe-stack"="inline-asm"');
  const group = (name: string, ...more: string[]): string =>
    `attributes ${name} = { ${[...attributes, ...more].join(" ")} }`;
  if (cpu === "baseline") return group(DEFINITION_ATTRIBUTES);
  const level = (name: string): string => `"target-cpu"="${name}"`;
  return `${group(DEFINITION_ATTRIBUTES, level(cpu))}\n${group(BASELINE_ATTRIBUTES, level("x86-64"))}`;
}
