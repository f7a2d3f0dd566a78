/** The start of a `main` that needs more than the baseline: it tests the processor, and says so if that falls short. */
import { utf8Bytes } from "#host";
import { type CpuTest, REFUSAL_STATUS } from "../cpu.ts";
import { type Globals, WORLD_WRITE } from "./globals.ts";
import { BASELINE_ATTRIBUTES } from "./platform.ts";
import { firstByte, quote } from "./syntax.ts";

const REGISTERS = ["eax", "ebx", "ecx", "edx"];
const FOUR = "{ i32, i32, i32, i32 }";

/** Lines of `main`, which leave it in a block that only a fit processor reaches. */
export function testCpu(test: CpuTest, globals: Globals): string[] {
  const name = globals.helper("@.zero.test_cpu", (name) => printTest(name, test));
  return [
    `  %fit = call i1 ${name}()`,
    "  br i1 %fit, label %run, label %unfit",
    "unfit:",
    `  ret i32 ${REFUSAL_STATUS}`,
    "run:",
  ];
}

function printTest(name: string, { highestLeaf, requirements, savedState, refusal }: CpuTest): string {
  const line = utf8Bytes(refusal);
  const outputs = "={ax},={bx},={cx},={dx}";
  const cpuid = (leaf: number, register: string, at: number): string[] => [
    `%all${at} = call ${FOUR} asm sideeffect "cpuid", "${outputs},{ax},{cx}"(i32 ${leaf | 0}, i32 0)`,
    `%word${at} = extractvalue ${FOUR} %all${at}, ${REGISTERS.indexOf(register)}`,
  ];
  const has = (bits: number, at: number): string[] => [
    `%bits${at} = and i32 %word${at}, ${bits}`,
    `%ok${at} = icmp eq i32 %bits${at}, ${bits}`,
  ];
  const steps = [
    [...cpuid(0, "eax", 0), `%ok0 = icmp uge i32 %word0, ${highestLeaf}`],
    ...requirements.map(({ leaf, register, bits }, at) => [...cpuid(leaf, register, at + 1), ...has(bits, at + 1)]),
  ];
  if (savedState !== 0) {
    const at = steps.length;
    steps.push([`%word${at} = call i32 asm sideeffect "xgetbv", "={ax},{cx},~{dx}"(i32 0)`, ...has(savedState, at)]);
  }
  const blocks = steps.map((lines, at) =>
    [`step${at}:`, ...lines, `br i1 %ok${at}, label %step${at + 1}, label %refuse`].join("\n  "),
  );
  return `${name}.line = private unnamed_addr constant [${line.length} x i8] c${quote(line)}

define internal i1 ${name}() ${BASELINE_ATTRIBUTES} {
${blocks.join("\n")}
step${steps.length}:
  ret i1 true
refuse:
  %ignored = call i32 @${WORLD_WRITE}(i32 2, i8* ${firstByte(`${name}.line`, line.length)}, i32 ${line.length})
  ret i1 false
}`;
}
