/** The two ends of a process that MIR cannot express: its start by the kernel, and its death in a trap. */
import type { Func } from "../../../src/backend/index.ts";
import { STACK_ALIGNMENT } from "../../codegen/frame.ts";
import type { Routine } from "../../codegen/isa.ts";
import { RegisterSet } from "../../codegen/registers.ts";
import type { CompilationUnit } from "../../codegen/unit.ts";
import { type CpuTest, cpuTestOf } from "../../cpu.ts";
import { Label } from "../../object/sections.ts";
import { type Assembler, addressOf } from "./assemble/assembler.ts";
import * as op from "./assemble/opcodes.ts";
import { RAX, RBP, RBX, RCX, RDI, RDX, RSI, RSP } from "./assemble/registers.ts";

export function writeStart(unit: CompilationUnit<Assembler>, start: Func): void {
  unit.noteOutermost();
  if (start.params.length > 0) unit.asm.emit(op.MOV, 8, RDI, RSP);
  unit.asm.call(unit.function(start).label);
}

export const CPU_TEST: Routine<Assembler> = {
  name: "zero.test_cpu",
  clobbers: RegisterSet.of(RAX, RBX, RCX, RDX),
  emit(asm, { cpu }) {
    const { highestLeaf, requirements, savedState } = cpuTestOf(cpu) as CpuTest;
    const done = new Label();
    const ask = (leaf: number, instruction: readonly number[]): void => {
      asm.set(RAX, leaf);
      asm.emit(op.XOR, 4, RCX, RCX);
      asm.plain(instruction);
    };
    const require = (register: number, bits: number): void => {
      asm.apply(op.NOT, 4, register);
      asm.apply(op.TEST_IMM, 4, register, bits);
      asm.jump(done, op.Condition.NotEqual);
    };
    ask(0, op.CPUID);
    asm.apply(op.CMP_IMM, 4, RAX, highestLeaf);
    asm.jump(done, op.Condition.Below);
    for (const { leaf, register, bits } of requirements) {
      ask(leaf, op.CPUID);
      require(register === "ebx" ? RBX : RCX, bits);
    }
    if (savedState !== 0) {
      ask(0, op.XGETBV);
      require(RAX, savedState);
    }
    asm.bind(done);
    asm.apply(op.setcc(op.Condition.Equal), 4, RAX);
    asm.emit(op.MOVZX8, 4, RAX, RAX);
    asm.plain(op.RET);
  },
};

/** On Windows, C can catch a trap, and must then get back the registers that its convention keeps. */
function isCaught({ platform }: CompilationUnit<Assembler>): boolean {
  return platform.unwinding === "windows";
}

export function writeTrap(unit: CompilationUnit<Assembler>, line: Label, length: number): void {
  const { asm, recordsUnwinding } = unit;
  const [pointer, count] = isCaught(unit) ? [RCX, RDX] : [RDI, RSI];
  asm.lea(pointer, addressOf(line));
  // The shortest form moves the stack pointer, which an unwinder would have to be told.
  if (recordsUnwinding) asm.set(count, length);
  else asm.plain(op.pushAndPop(count, length));
}

export function writeDeath(unit: CompilationUnit<Assembler>, report: Func): void {
  const { asm } = unit;
  const { label, needsAlignedStack } = unit.function(report);
  if (needsAlignedStack && unit.callsTraps) {
    for (const register of isCaught(unit) ? [RBP, RSI, RDI] : [RBP]) {
      asm.push(register);
      unit.noteStep({ kind: "push", registers: [register], bytes: 8 });
    }
    asm.emit(op.MOV, 8, RBP, RSP);
    unit.noteStep({ kind: "anchor", register: RBP });
  }
  if (needsAlignedStack) asm.apply(op.AND_IMM, 8, RSP, -STACK_ALIGNMENT);
  if (isCaught(unit)) {
    asm.emit(op.MOV, 8, RDI, RCX);
    asm.emit(op.MOV, 4, RSI, RDX);
  }
  if (unit.trapLocations !== null) asm.emit(op.MOV, 4, RDX, RAX);
  asm.call(label);
  asm.plain(op.UD2);
}
