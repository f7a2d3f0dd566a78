/**
 * Places `vzeroupper`. SSE code without VEX, which C and the runtime are, is very slow while the upper halves of the
 * vector registers are in use. So every function is entered and left with them cleared, and no call keeps them.
 */
import { Liveness } from "../../codegen/allocate/liveness.ts";
import { type MachineFunction, POINTS_PER_INST, WRITE_POINT } from "../../codegen/ir.ts";
import { RegisterSet } from "../../codegen/registers.ts";
import { CLEARS_UPPER, COMMON_FORMS, call } from "./encode/forms.ts";
import { WIDE, type X64Inst } from "./inst.ts";

const VECTOR_REGISTERS = new RegisterSet(0, 0xffff);

export function clearUpperHalves(machine: MachineFunction): void {
  if (!machine.values.some(({ registerClass }) => registerClass === WIDE)) return;
  const live = countLive(machine);
  // A forward data flow: by block, whether an upper half may be in use as it ends.
  const endsDirty = new Uint8Array(machine.blocks.length);
  for (let changed = true; changed; ) {
    changed = false;
    for (const block of machine.blocks) {
      let dirty = block.preds.some((pred) => endsDirty[pred.index] === 1);
      let point = block.from;
      for (const inst of block.insts as X64Inst[]) {
        dirty ||= live[point] + live[point + 1] + live[point + WRITE_POINT] > 0;
        if (dirty && (inst.form === call || inst.form === COMMON_FORMS.leave)) {
          inst.immediate = CLEARS_UPPER;
          dirty = live[point + WRITE_POINT] > 0;
          if (dirty) inst.clobbers = inst.clobbers.union(VECTOR_REGISTERS);
        }
        point += POINTS_PER_INST;
      }
      changed ||= dirty && endsDirty[block.index] === 0;
      if (dirty) endsDirty[block.index] = 1;
    }
  }
}

/** By point: how many values of 256 bits are live. */
function countLive(machine: MachineFunction): Int32Array {
  const { ranges, insts } = new Liveness(machine);
  const counts = new Int32Array(insts.length * POINTS_PER_INST + 2);
  for (const value of machine.values) {
    // The allocator links them again.
    value.operands = null;
    if (value.registerClass !== WIDE) continue;
    for (let range = ranges[value.id]; range !== null; range = range.nextOfValue) {
      counts[range.from]++;
      counts[range.to]--;
    }
  }
  for (let point = 1; point < counts.length; point++) counts[point] += counts[point - 1];
  return counts;
}
