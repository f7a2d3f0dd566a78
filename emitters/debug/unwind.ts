/** DWARF's call frame information: for each address, where the caller's stack pointer and saved registers are. */
import { Bytes } from "../object/bytes.ts";
import { type FrameStep, type ObjectCode, type Processor, sizeOf, type Unwinding } from "../object/code.ts";
import { type Label, RelocationKind, type SectionContents } from "../object/sections.ts";

const WORD = 8;
const CFA = {
  advanceLoc: 0x40,
  advanceLoc4: 0x04,
  offsetExtended: 0x05,
  restoreExtended: 0x06,
  undefined: 0x07,
  defCfa: 0x0c,
};
/** `DW_EH_PE_pcrel`, with `sdata4` or `absptr`, by the bytes of an address. */
const EH_PE_PCREL = { 4: 0x1b, 8: 0x10 };

/** The stack pointer before the call is `register + offset`. Each saved register is so many bytes below that. */
interface FrameState {
  readonly register: number;
  readonly offset: number;
  readonly saved: ReadonlyMap<number, number>;
}

/**
 * In the form of `.eh_frame` if it is `loaded` with the program, and otherwise in that of `.debug_frame`. The first
 * gives an address as a distance of `distanceBytes`. With 8, the table must lie after the text.
 */
export function frameTable(
  { procedures, processor }: ObjectCode,
  loaded: boolean,
  distanceBytes: 4 | 8 = 4,
): SectionContents {
  const { returnColumn, callBytes } = processor;
  const out = new Bytes();
  out.counted(() => {
    out
      .integers(4, loaded ? 0 : -1)
      .integers(1, 1)
      .text(loaded ? "zR" : "");
    out.unsignedLeb(1).signedLeb(-WORD).integers(1, returnColumn);
    if (loaded) out.integers(1, 1, EH_PE_PCREL[distanceBytes]);
    out.integers(1, CFA.defCfa, processor.dwarfNumber(processor.stackPointer), callBytes);
    if (callBytes > 0) out.integers(1, CFA.offsetExtended, returnColumn, 1);
    out.align(WORD);
  });
  for (const procedure of procedures) {
    const { start, unwinding } = procedure;
    if (unwinding === null) continue;
    out.counted(() => {
      if (loaded) {
        out.integers(4, out.length).refer(RelocationKind.Relative, start);
        if (distanceBytes === 8) out.integers(4, -1);
        out.integers(distanceBytes, sizeOf(procedure)).integers(1, 0);
      } else out.integers(4, 0).refer(RelocationKind.Absolute64, start).integers(8, sizeOf(procedure));
      if (unwinding.outermost) out.integers(1, CFA.undefined, returnColumn);
      else writeRows(out, start, unwinding, processor);
      out.align(WORD);
    });
  }
  return out.finish(WORD);
}

/** By depth. */
function statesOf(steps: readonly FrameStep[], { stackPointer, callBytes }: Processor): FrameState[] {
  const states: FrameState[] = [{ register: stackPointer, offset: callBytes, saved: new Map() }];
  let lowered = callBytes;
  let anchor: Omit<FrameState, "saved"> | null = null;
  for (const step of steps) {
    const saved = new Map(states[states.length - 1].saved);
    if (step.kind === "push" || step.kind === "allocate") lowered += step.bytes;
    if (step.kind === "anchor") anchor = { register: step.register, offset: lowered };
    if (step.kind === "push" || step.kind === "save") {
      const first = lowered - (step.kind === "save" ? step.offset : 0);
      for (const [index, register] of step.registers.entries()) saved.set(register, first - WORD * index);
    }
    const passing = step.kind === "probe" ? { register: step.register, offset: lowered + step.bytes } : null;
    states.push({ ...(anchor ?? passing ?? { register: stackPointer, offset: lowered }), saved });
  }
  return states;
}

function writeRows(out: Bytes, start: Label, { steps, rows }: Unwinding, processor: Processor): void {
  const states = statesOf(steps, processor);
  let address = start.offset;
  let before = states[0];
  for (const { at, depth } of rows) {
    const state = states[depth];
    const distance = at.offset - address;
    if (distance < CFA.advanceLoc) out.integers(1, CFA.advanceLoc | distance);
    else out.integers(1, CFA.advanceLoc4).integers(4, distance);
    out.integers(1, CFA.defCfa, processor.dwarfNumber(state.register)).unsignedLeb(state.offset);
    for (const [register, below] of state.saved) {
      if (before.saved.has(register)) continue;
      out.integers(1, CFA.offsetExtended, processor.dwarfNumber(register)).unsignedLeb(below / WORD);
    }
    for (const register of before.saved.keys()) {
      if (!state.saved.has(register)) out.integers(1, CFA.restoreExtended, processor.dwarfNumber(register));
    }
    address = at.offset;
    before = state;
  }
}
