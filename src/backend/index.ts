/** `zero-compiler/backend`: all that a backend may use, built in or installed. Every name here is kept for good. */
export type { Position, SourceFile, SourceRange } from "../diagnostics/source.ts";
export * from "../mir/dominators.ts";
export * from "../mir/ir.ts";
export * from "../mir/loops.ts";
export * from "../mir/opcodes.ts";
export { parseModule } from "../mir/parse.ts";
export { FuncPrinter, printFunc, printModule } from "../mir/print.ts";
export * from "../mir/runtime.ts";
export * from "../mir/types.ts";
export { verifyModule } from "../mir/verify.ts";
export * from "./define.ts";
export { BackendRegistry, UnknownBackendError } from "./registry.ts";
export * from "./types.ts";
