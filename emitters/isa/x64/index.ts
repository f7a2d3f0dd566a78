/** x86-64: SSE2 at the baseline, SSE4 at level 2, and AVX2 and BMI at level 3. */
import { generatorFor } from "../../codegen/compile.ts";
import { FIRST_VECTOR, RegisterSet } from "../../codegen/registers.ts";
import type { Processor } from "../../object/code.ts";
import { patchNumber } from "../../object/format.ts";
import { RelocationKind } from "../../object/sections.ts";
import { Assembler } from "./assemble/assembler.ts";
import { RSP, SCRATCH } from "./assemble/registers.ts";
import { INTERNAL, SYSTEM_CALL } from "./conventions.ts";
import { Encoder } from "./encode/encoder.ts";
import { jump } from "./encode/forms.ts";
import { X64Prologue } from "./encode/prologue.ts";
import { CPU_TEST, writeDeath, writeStart, writeTrap } from "./process.ts";
import { COPY, EXCHANGE, FILL } from "./routines.ts";
import { select } from "./select/select.ts";
import { Selector } from "./select/selector.ts";
import { clearUpperHalves } from "./upper-halves.ts";

export { SYSTEM_V, WINDOWS } from "./conventions.ts";

/** DWARF's number for each general register, in the order of their encodings. Those of SSE follow the return address. */
const DWARF_NUMBERS = [0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15];
const RETURN_COLUMN = 16;

const PROCESSOR: Processor = {
  name: "x86_64",
  patch(bytes, offset, kind, place, target) {
    const relative = kind === RelocationKind.Relative || kind === RelocationKind.SlotRelative;
    patchNumber(bytes, offset, kind === RelocationKind.Absolute64 ? 8 : 4, relative ? target - place : target);
  },
  stackPointer: RSP,
  callBytes: 8,
  dwarfNumber: (register) => DWARF_NUMBERS[register] ?? RETURN_COLUMN + 1 + register - FIRST_VECTOR,
  returnColumn: RETURN_COLUMN,
};

export const generate = generatorFor<Assembler, Encoder, Selector>({
  processor: PROCESSOR,
  convention: INTERNAL,
  systemCall: SYSTEM_CALL,
  scratch: RegisterSet.of(SCRATCH),
  copy: COPY,
  fill: FILL,
  exchange: EXCHANGE,
  cpuTest: CPU_TEST,
  jump,
  writeStart,
  writeTrap,
  writeDeath,
  select,
  createAssembler: ({ positionIndependent }) => new Assembler(!positionIndependent),
  createSelector: (unit, func, flow, facts) => new Selector(unit, func, flow, facts),
  finishSelection({ hasAvx2, machine }) {
    if (hasAvx2) clearUpperHalves(machine);
  },
  createEncoder: (unit, func, frame, saved) => new Encoder(unit, func, frame, new X64Prologue(unit, frame, saved)),
});
