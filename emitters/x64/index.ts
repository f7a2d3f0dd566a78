/** What an object format and an operating system need of the x86-64 code generator. */
export { Address, type Assembler, addressOf } from "./assemble/assembler.ts";
export * as op from "./assemble/opcodes.ts";
export { Condition } from "./assemble/opcodes.ts";
export * from "./assemble/registers.ts";
export { alignUp, type Contents, Label, type Relocation, RelocationKind, Section } from "./assemble/sections.ts";
export { type Code, type CompileOptions, compile } from "./compile.ts";
export type { FrameRow, Platform, Procedure, Routine, Unit } from "./unit.ts";
