/** `zero-compiler/backend`: all that a backend may use, built in or installed. Every name here is kept for good. */
export type { Position, SourceFile, SourceRange } from "../diagnostics/source.ts";
export type * from "../mir/debug.ts";
export { Dominators, reversePostorder } from "../mir/dominators.ts";
export {
  Block,
  bitsToFloat,
  type CLinkage,
  type DataObject,
  type Extension,
  Func,
  floatToBits,
  Inst,
  type Location,
  link,
  type Module,
  NO_ARGS,
  type StackSlot,
  type SwitchCase,
  type TrapLocations,
} from "../mir/ir.ts";
export { type Loop, Loops } from "../mir/loops.ts";
export { OPS, Op, type OpGroup, type OpInfo, type Shape } from "../mir/opcodes.ts";
export { parseModule } from "../mir/parse.ts";
export { FuncPrinter, printFunc, printModule } from "../mir/print.ts";
export {
  ClockKind,
  FileKind,
  OpenMode,
  RUNTIME_CALLS,
  RuntimeCall,
  type RuntimeCallInfo,
  RuntimeError,
  runtimeCallInfo,
  TRAPS,
  TrapCode,
} from "../mir/runtime.ts";
export { bitsOf, isFloat, isInteger, isVector, laneOf, sizeOf, TYPE_NAMES, Ty } from "../mir/types.ts";
export type { VectorUnit } from "../mir/vector-unit.ts";
export { verifyModule } from "../mir/verify.ts";
export * from "./define.ts";
export { BackendRegistry, UnknownBackendError } from "./registry.ts";
export * from "./types.ts";
