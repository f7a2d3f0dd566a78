// Emits modules in process, with the allocator's checker on, and runs or disassembles the result.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Code, Decoder, DecoderOptions, Formatter, FormatterSyntax, MemorySizeOptions } from "iced-x86";
import { emitElf } from "../../emitters/elf64/emit.ts";
import elf64 from "../../emitters/elf64/index.ts";
import { checkAllocation } from "../../emitters/machine/checker.ts";
import { type Format, type Module, parseModule, verifyModule } from "../../src/backend/index.ts";
import { requireProfile } from "../../src/driver/plan.ts";
import { hasTool } from "../support/cli.ts";
import { RUNS_NATIVE } from "../support/compile.ts";

/** One profile for each way of generating code. */
export const PIPELINES = ["debug", "dev", "fast", "small", "tiny"];

/** A title for tests that run what they build with these tools, and whether to skip them. */
export function needing(title: string, ...tools: string[]): { title: string; skip: boolean } {
  const lacking = RUNS_NATIVE ? tools.find((tool) => !hasTool(tool)) : "x86-64 Linux";
  return { title: lacking === undefined ? title : `${title} (skipped: needs ${lacking})`, skip: lacking !== undefined };
}

export function mir(text: string): Module {
  const module = parseModule(text);
  const [fault] = verifyModule(module);
  if (fault !== undefined) throw new Error(fault);
  return module;
}

export function emit(module: Module, profile = "fast", kind = "exe"): Buffer {
  const format = elf64.formats.find(({ name }) => name === kind) as Format;
  const { contents } = emitElf(module, { format, profile: requireProfile(profile) }, (machine, func) => {
    const [fault] = checkAllocation(machine);
    if (fault !== undefined) throw new Error(`${func.name}: ${fault}`);
  });
  return Buffer.from(contents);
}

export function run(folder: string, executable: Uint8Array) {
  const path = join(folder, "program");
  writeFileSync(path, executable, { mode: 0o755 });
  return spawnSync(path, { timeout: 20_000, maxBuffer: 1 << 26 });
}

/** As the disassembler writes numbers. */
export function hex(value: number | bigint): string {
  const magnitude = value < 0 ? -value : value;
  return `${value < 0 ? "-" : ""}${magnitude < 10 ? magnitude : `0x${magnitude.toString(16)}`}`;
}

export interface Line {
  readonly offset: number;
  readonly text: string;
}

const formatter = new Formatter(FormatterSyntax.Intel);
formatter.hexPrefix = "0x";
formatter.hexSuffix = "";
formatter.uppercaseHex = false;
formatter.spaceAfterOperandSeparator = true;
formatter.branchLeadingZeros = false;
formatter.showBranchSize = false;
formatter.signedImmediateOperands = true;
formatter.memorySizeOptions = MemorySizeOptions.Always;

/** By iced-x86, which shares nothing with the encoder. */
export function disassemble(bytes: Uint8Array): Line[] {
  const decoder = new Decoder(64, bytes, DecoderOptions.None);
  const lines = decoder.decodeAll().map((inst) => {
    let text = formatter.format(inst).replaceAll(" ptr ", " ");
    // Its formatter drops the upper half of some of these.
    if (inst.code === Code.Mov_r64_imm64) text = text.replace(/[^ ]+$/, hex(BigInt.asIntN(64, inst.immediate64)));
    const line = { offset: Number(inst.ip), text };
    inst.free();
    return line;
  });
  decoder.free();
  return lines;
}
