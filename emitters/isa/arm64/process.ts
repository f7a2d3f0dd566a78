/** The two ends of a process that MIR cannot express: its start by the kernel, and its death in a trap. */
import type { Func } from "../../../src/backend/index.ts";
import type { CompilationUnit } from "../../codegen/unit.ts";
import type { Label } from "../../object/sections.ts";
import type { Assembler } from "./assemble/assembler.ts";
import { UDF } from "./assemble/opcodes.ts";
import { SP, X0, X1 } from "./assemble/registers.ts";
import { anchorRecord, pushRecord } from "./encode/prologue.ts";

export function writeStart(unit: CompilationUnit<Assembler>, start: Func): void {
  unit.noteOutermost();
  if (start.params.length > 0) unit.asm.add(X0, SP, 0);
  unit.asm.call(unit.function(start).label);
}

export function writeTrap({ asm }: CompilationUnit<Assembler>, line: Label, length: number): void {
  asm.address(X0, line);
  asm.set(X1, length);
}

/** `brk` would be another signal than SIGILL. */
export function writeDeath(unit: CompilationUnit<Assembler>, report: Func): void {
  if (unit.callsTraps) {
    pushRecord(unit, 16);
    anchorRecord(unit);
  }
  unit.asm.call(unit.function(report).label);
  unit.asm.emit(UDF);
}
