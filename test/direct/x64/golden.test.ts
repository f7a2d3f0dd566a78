// Each `golden/direct/NAME.mir` is compiled as it stands, with no pass, and disassembled into `NAME.x64.s`.
// Those in the folder of a newer processor are compiled for that.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Compiled } from "../../../emitters/codegen/compile.ts";
import { X64_CPUS } from "../../../emitters/cpu.ts";
import { Section } from "../../../emitters/object/sections.ts";
import { ROOT } from "../../support/cli.ts";
import { compileAll } from "../support.ts";
import { disassemble } from "./disassemble.ts";

const FOLDER = join(ROOT, "golden/direct");
const JUMP = /^(j\w+|call) (0x\w+|\d)$/;

/** With labels for addresses and one `nop` for any padding, so that a change stays local. */
function listing({ sections, procedures, functions }: Compiled): string {
  const { bytes, relocations } = sections[Section.Text];
  const names = new Map(procedures.map(({ start, name }) => [start.offset, name]));
  const all = disassemble(bytes).map((line, index, lines) => {
    const end = lines[index + 1]?.offset ?? bytes.length;
    const refersToData = relocations.some(({ offset }) => offset > line.offset && offset < end);
    const text = refersToData ? line.text.replace(/\[0x\w+\]|\]|\b0$/, dataIn) : line.text;
    return { offset: line.offset, text: text.replace(/^(nop.*|xchg ax, ax)/, "nop") };
  });
  // A jump to a trap may go by way of an earlier one.
  for (const line of all) {
    const [, jump, target] = line.text.match(JUMP) ?? [];
    const relay = all.find(({ offset }) => offset === Number(target) && offset < line.offset);
    const [, next, trap] = relay?.text.match(JUMP) ?? [];
    if (relay !== undefined && jump !== "call" && next === jump && names.has(Number(trap))) line.text = relay.text;
  }
  const entries = sections[Section.ReadOnly].relocations.map(({ target }) => target.offset);
  const texts = [...functions.keys()].map(({ name, start, end }) => {
    const lines = all.filter(({ offset }) => offset >= start.offset && offset < end.offset);
    const targets = new Set([...entries, ...lines.map(({ text }) => Number(text.match(JUMP)?.[2]))]);
    const labels = lines.map(({ offset }) => offset).filter((offset) => targets.has(offset) && !names.has(offset));
    const nameOf = (offset: number): string => names.get(offset) ?? `.${labels.indexOf(offset) + 1}`;
    const body = lines.map(({ offset, text }) => {
      const inst = `  ${text.replace(JUMP, (_, jump, target) => `${jump} ${nameOf(Number(target))}`)}\n`;
      return labels.includes(offset) ? `${nameOf(offset)}:\n${inst}` : inst;
    });
    return `${name}:\n${body.join("").replace(/( {2}nop\n)+/g, "  nop\n")}`;
  });
  return texts.join("\n");
}

function dataIn(field: string): string {
  return field === "]" ? "+data]" : field === "0" ? "data" : "[data]";
}

test.each(readdirSync(FOLDER).filter((file) => file.endsWith(".mir")))("%s", async (file) => {
  const code = compileAll("linux-x64", readFileSync(join(FOLDER, file), "utf8"));
  await expect(listing(code)).toMatchFileSnapshot(join(FOLDER, file.replace(/mir$/, "x64.s")));
});

test.each(X64_CPUS)("%s", async (cpu) => {
  const folder = join(FOLDER, cpu);
  const code = compileAll("linux-x64", readFileSync(join(folder, "patterns.mir"), "utf8"), cpu);
  await expect(listing(code)).toMatchFileSnapshot(join(folder, "patterns.s"));
});
