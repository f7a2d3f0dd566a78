// Each C convention against clang, in both directions. The C side needs no library, and exits with its first failed check.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { EMITTERS } from "../../emitters/direct.ts";
import type { Cpu } from "../../src/backend/index.ts";
import { cpusOf } from "../../src/driver/cpus.ts";
import { execute, folderWith } from "../support/cli.ts";
import { targetNamed } from "../support/compile.ts";
import { canCompileC, canRun, cCompilerOf, launcherOf } from "../support/targets.ts";
import { emit, mir } from "./support.ts";

const TARGETS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64.exe", "win32-arm64.exe"];

/** C's type, MIR's, its extension, and a value by the argument's number. The narrow ones have their top bit set. */
const TYPES: [c: string, mir: string, extension: string, value: (at: number) => string][] = [
  ["signed char", "i8", " sign", (at) => `${-100 - at}`],
  ["unsigned char", "i8", " zero", (at) => `${200 + at}`],
  ["short", "i16", " sign", (at) => `${-30000 - at}`],
  ["unsigned short", "i16", " zero", (at) => `${60000 + at}`],
  ["int", "i32", "", (at) => `${-2000000000 - at}`],
  ["long long", "i64", "", (at) => `${-5000000000 - at}`],
  ["float", "f32", "", (at) => `${at}.5`],
  ["double", "f64", "", (at) => `-${at}.25`],
];

const SIGNATURES = fc.sample(fc.array(fc.constantFrom(...TYPES), { minLength: 1, maxLength: 24, size: "max" }), {
  seed: 1,
  numRuns: 40,
});

/**
 * C calls `ours_N`, which passes its arguments on to `theirs_N` in reverse, and returns what that gave. On their way the
 * integers get bits above their width, as any register may have.
 */
function relay(types: typeof TYPES, id: number): { c: string; mir: string; check: string } {
  const indexes = [...types.keys()];
  const backwards = indexes.toReversed();
  const [result, mirResult, resultExtension, resultValue] = types[0];
  const declared = (order: number[]): string => order.map((at) => `${types[at][0]} a${at}`).join(", ");
  const params = (order: number[]): string => order.map((at) => `%a${at}: ${types[at][1]}${types[at][2]}`).join(", ");
  const soiled = (name: string, type: string): string => {
    if (!["i8", "i16", "i32"].includes(type)) return `  ${name}s = select ${type} true, ${name}, ${name}\n`;
    const junk = BigInt.asIntN(64, 0x5a5a5a5a5a5a5a5an << BigInt(type.slice(1)));
    return `  ${name}w = zext ${type} ${name} to i64\n  ${name}j = or i64 ${name}w, ${junk}\n  ${name}s = trunc i64 ${name}j to ${type}\n`;
  };
  const checks = indexes.map((at) => `a${at} == ${types[at][3](at)}`).join(" && ");
  return {
    c: `${result} ours_${id}(${declared(indexes)});
${result} theirs_${id}(${declared(backwards)}) { volatile __attribute__((aligned(16))) char here; volatile unsigned long long at = (unsigned long long)&here; return at % 16 == 0 && ${checks} ? ${resultValue(1)} : 0; }`,
    mir: `import func @theirs_${id}(${params(backwards)}) -> ${mirResult}${resultExtension}
export func @ours_${id}(${params(indexes)}) -> ${mirResult}${resultExtension} {
b0:
${indexes.map((at) => soiled(`%a${at}`, types[at][1])).join("")}  %r = call @theirs_${id}(${backwards.map((at) => `%a${at}s`).join(", ")})
${soiled("%r", mirResult)}  return %rs
}`,
    check: `ours_${id}(${indexes.map((at) => types[at][3](at)).join(", ")}) == ${resultValue(1)}`,
  };
}

const lines = (count: number, line: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => line(at)).join("\n");
const kept = (isWide: boolean) => [["i64", 8], ["f64", 8], isWide ? ["i64x4", 32] : ["i64x2", 16]] as const;
const LIVE = 20;

/** `keeps` copies memory by way of more values of each class than there are registers, across a call that spoils all it may. */
const checksInMir = (isWide: boolean) => `import func @spoil()
import func @junk(%a: i64) -> i8 sign
import func @junk_truth(%a: i64) -> i1 zero
export func @keeps(%to: ptr, %from: ptr) {
b0:
${kept(isWide)
  .map(([type, size], kind) =>
    lines(LIVE, (at) => `  %v${kind}_${at} = load ${type} [%from + ${kind * 160 + at * size}]`),
  )
  .join("\n")}
  call @spoil()
${kept(isWide)
  .map(([type, size], kind) =>
    lines(LIVE, (at) => `  store ${type} [%to + ${kind * 160 + at * size}], %v${kind}_${at}`),
  )
  .join("\n")}
  return
}
export func @distrusts(%a: i8 sign, %b: i16 zero, %c: i1 zero, %d: i32) -> i64 {
b0:
  %r = call @junk(0x5a5a5afe)
  %t = call @junk_truth(0x5a5a5a00)
  %a64 = sext i8 %a to i64
  %b64 = zext i16 %b to i64
  %c64 = zext i1 %c to i64
  %d64 = zext i32 %d to i64
  %r64 = sext i8 %r to i64
  %t64 = zext i1 %t to i64
${["%a64, %b64", "%s0, %c64", "%s1, %d64", "%s2, %r64", "%s3, %t64"].map((pair, at) => `  %s${at} = add i64 ${pair}`).join("\n")}
  return %s4
}`;

function spoiler(arch: string): string {
  const numbered = (prefix: string, from: number, to: number): string[] =>
    Array.from({ length: to - from }, (_, at) => `${prefix}${from + at}`);
  const [general, vectors] =
    arch === "aarch64"
      ? [numbered("x", 0, 18), numbered("v", 0, 32)]
      : [["rax", "rcx", "rdx", "rsi", "rdi", ...numbered("r", 8, 12)], numbered("xmm", 0, 16)];
  const code =
    arch === "aarch64"
      ? [...general.map((name) => `mov ${name}, #-1`), ...vectors.map((name) => `movi ${name}.16b, #0x5a`)]
      : [...general.map((name) => `movq $-1, %%${name}`), ...vectors.map((name) => `pcmpeqd %%${name}, %%${name}`)];
  return `void spoil(void) { __asm__ volatile("${code.join("\\n")}" ::: ${[...general, ...vectors].map((name) => `"${name}"`).join(", ")}); }`;
}

const CHECKS = `typedef long long i64;
typedef i64 i64x2 __attribute__((vector_size(16)));
void keeps(void *to, const void *from);
i64 distrusts(i64 a, i64 b, i64 c, i64 d);
i64 junk(i64 a) { return a; }
i64 junk_truth(i64 a) { return a; }
static i64 from[120], to[120];
static volatile i64 number = 3;
int _fltused;

static int our_values_are_kept(void) {
  for (int at = 0; at < 120; at++) from[at] = number * (at + 1);
  keeps(to, from);
  for (int at = 0; at < KEPT_WORDS; at++) if (to[at] != from[at]) return 0;
  return 1;
}

/* The compiler puts as many of these as it can in the registers that a callee must keep. */
__attribute__((noinline)) static int their_values_are_kept(void) {
${lines(10, (at) => `  i64 i${at} = number + ${at}; ${at % 2 === 0 ? "double" : "i64x2"} f${at} = {number * ${at}};`)}
  keeps(to, from);
  return 1${lines(10, (at) => ` && i${at} == number + ${at} && *(${at % 2 === 0 ? "double" : "i64"} *)&f${at} == number * ${at}`)};
}
`;

describe.each(TARGETS.filter((target) => targetNamed(target).emitter in EMITTERS))("%s", (target) => {
  const builds: [string, Cpu][] = [
    ["fast", "baseline"],
    ["debug", "baseline"],
  ];
  if (cpusOf(targetNamed(target)).includes("x86-64-v3") && canRun(target, "x86-64-v3"))
    builds.push(["fast", "x86-64-v3"]);
  test.skipIf(!canRun(target) || !canCompileC(target)).each(builds)(
    "if its tools are installed, calls and is called by C under %s, %s",
    (profile, cpu) => {
      const isWide = cpu === "x86-64-v3";
      const { arch, os } = targetNamed(target);
      const relays = SIGNATURES.map(relay);
      const checks = [
        "our_values_are_kept()",
        "their_values_are_kept()",
        "distrusts(0x5a5a5a5a5a5a5afd, 0x5a5a5a5a5a5affff, 0x5a5a5a5a5a5a5a01, 0x5a5a5a5a80000000) == -3 + 65535 + 1 + 0x80000000LL - 2",
        ...relays.map(({ check }) => check),
      ];
      const source = [
        `#define KEPT_WORDS ${isWide ? 120 : 80}`,
        CHECKS,
        spoiler(arch),
        ...relays.map(({ c }) => c),
        `static int run(void) {\n${checks.map((check, at) => `  if (!(${check})) return ${at + 1};`).join("\n")}\n  return 0;\n}`,
        os === "windows"
          ? "void ExitProcess(unsigned); void start(void) { ExitProcess(run()); }"
          : "int main(void) { return run(); }",
      ];
      const cwd = folderWith({ "checks.c": source.join("\n") });
      writeFileSync(
        join(cwd, "zero.o"),
        emit(target, mir([checksInMir(isWide), ...relays.map((each) => each.mir)].join("\n")), profile, "obj", cpu),
      );
      const [cc, ...flags] = cCompilerOf(target);
      const args = [...flags, "-O2", "-fno-strict-aliasing", "checks.c", "zero.o", "-o", "program.exe"];
      expect(execute(cc, args, { cwd })).toMatchObject({ status: 0, stderr: "" });
      const [command, ...words] = [...launcherOf(target), "./program.exe"];
      const { status, stderr } = execute(command, words, { cwd });
      expect({ status, stderr, failed: checks[status - 1] }).toEqual({ status: 0, stderr: "" });
    },
  );
});
