/** The runtime calls and traps. They are MIR over WASI's functions, compiled with the program that reaches them. */

import { type Func, type Module, parseModule, runtimeCallInfo, TRAPS } from "zero-compiler/backend";
import { readRuntime } from "#host";
import { Opcode } from "./opcodes.ts";

const SOURCES = ["streams", "paths", "files", "folders", "listings", "snapshots", "heap", "process"];

/** The runtime's imports that stand for an instruction. All its others are WASI's. */
export const INTRINSICS: ReadonlyMap<string, readonly number[]> = new Map([["memory.grow", [Opcode.MemoryGrow, 0]]]);

export interface Runtime {
  readonly module: Module;
  /** The function for the `imm` of a `runtime` instruction. */
  callee(call: number): Func;
  /** Indexed by `TrapCode`: the function that writes its line. */
  readonly reporters: readonly Func[];
  /** WASI's entry. It calls `main`, an import that stands for the program's own. */
  readonly start: Func;
  readonly main: Func;
}

export function loadRuntime(): Runtime {
  const module = parseModule([...SOURCES.map(readRuntime), ...TRAPS.map(reporterText)].join("\n"));
  const byName = new Map(module.functions.map((func) => [func.name, func]));
  const find = (name: string): Func => byName.get(name) as Func;
  return {
    module,
    callee: (call) => find(runtimeCallInfo(call).name),
    reporters: TRAPS.map(({ name }) => find(`trap.${name}`)),
    start: find("_start"),
    main: find("main"),
  };
}

function reporterText({ name, message }: (typeof TRAPS)[number]): string {
  const line = `trap: ${message}\n`;
  return `data @line.${name} = ${JSON.stringify(line)}
    func @trap.${name}() {
    start:
      call @write_all(2, @line.${name}, ${line.length})
      return
    }`;
}
