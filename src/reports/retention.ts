/** What a measured program keeps, how large each part is, and why it is there. */
import { firstCalls, isLibrary } from "../backend/capabilities.ts";
import { typeName } from "../check/types.ts";
import { declarationKey, type Measured } from "../driver/measure.ts";
import type { DataObject, Func, Module } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { ALL_CALLS, RuntimeCall } from "../mir/runtime.ts";

interface Retained {
  readonly name: string;
  readonly retainedBy: string;
}

interface RetainedFunction extends Retained {
  /** Null if the backend measures nothing. */
  readonly estimatedDirectBytes: number | null;
}

export interface Helper extends RetainedFunction {
  readonly module: string;
  readonly returnType: string;
  readonly capability: string;
}

export const WORLD_SHIM = "stdio-world";
export const FS_SHIM = "hosted-fs";

/** The calls that are not listed work on files. */
const SHIMS: Partial<Record<RuntimeCall, string>> = {
  [RuntimeCall.WorldWrite]: WORLD_SHIM,
  [RuntimeCall.Map]: "heap",
  [RuntimeCall.Unmap]: "heap",
  [RuntimeCall.Clock]: "hosted-time",
  [RuntimeCall.Sleep]: "hosted-time",
  [RuntimeCall.Random]: "hosted-rand",
  [RuntimeCall.ArgCount]: "hosted-args",
  [RuntimeCall.Arg]: "hosted-args",
  [RuntimeCall.EnvCount]: "hosted-env",
  [RuntimeCall.Env]: "hosted-env",
  [RuntimeCall.Exit]: "process-exit",
};

export class Retention {
  /** Those that remain after inlining, the library's too. */
  readonly functions: readonly RetainedFunction[];
  /** The library functions that the program calls. One that was inlined everywhere has no bytes of its own. */
  readonly helpers: readonly Helper[];
  readonly literals: readonly Retained[];
  readonly imports: readonly Retained[];
  readonly shims: readonly { readonly name: string; readonly reason: string }[];
  readonly readonlyDataBytes: number;
  readonly runtimeHelperCount: number;

  constructor({ unit: { module }, artifact, libraryCalls, runtimeCalls }: Measured) {
    const measurements = artifact?.measurements ?? null;
    const sizes = new Map(measurements?.functions.map(({ name, bytes }) => [name, bytes]));
    const calls = firstCalls(module);
    // Once `main` is inlined into the code that starts it, that code is what a user knows as `main`.
    const mainRemains = module.functions.some(({ name }) => name === "main");
    const nameOf = (func: Func): string => (func === module.entry && !mainRemains ? "main" : func.name);
    const reasonFor = (func: Func): string => {
      if (func === module.entry) return "entry point";
      if (func.linkage?.kind === "export") return "export c";
      const caller = calls.get(func)?.caller;
      return caller === undefined ? "not removed under this profile" : `called by ${nameOf(caller)}`;
    };
    const defined = module.functions.filter((func) => func.blocks.length > 0);
    this.functions = defined.map((func) => ({
      name: nameOf(func),
      estimatedDirectBytes: sizes.get(func.name) ?? null,
      retainedBy: reasonFor(func),
    }));

    const helperBytes = new Map<string, number>();
    for (const func of defined.filter(isLibrary)) {
      const key = declarationKey(func.location);
      helperBytes.set(key, (helperBytes.get(key) ?? 0) + (sizes.get(func.name) ?? 0));
    }
    const helpers = new Map<string, Helper>();
    for (const { callee, caller, capability } of libraryCalls) {
      const key = declarationKey(callee.range);
      if (helpers.has(key)) continue;
      helpers.set(key, {
        name: callee.title,
        module: `std.${callee.libraryModule}`,
        returnType: typeName(callee.result),
        capability,
        estimatedDirectBytes: measurements === null ? null : (helperBytes.get(key) ?? 0),
        retainedBy: `${helperBytes.has(key) ? "called by" : "inlined into"} ${caller.title}`,
      });
    }
    this.helpers = [...helpers.values()];

    const readonlyData = [...firstUsers(module)].filter(([data]) => !data.writable);
    this.literals = readonlyData.map(([{ name }, user]) => ({ name, retainedBy: `used by ${nameOf(user)}` }));
    this.readonlyDataBytes = measurements?.readonlyDataBytes ?? readonlyData.reduce((sum, [{ size }]) => sum + size, 0);
    this.imports = [
      ...module.functions
        .filter((func) => func.linkage?.kind === "import")
        .map((func) => ({ name: func.name, retainedBy: reasonFor(func) })),
      ...(artifact?.runtimeUnits ?? []).map(({ name }) => ({ name, retainedBy: "the program's runtime calls" })),
    ];

    this.runtimeHelperCount = measurements?.helpers.length ?? runtimeCalls.length;
    // With no file open, what is read or written is a standard stream.
    const usesFiles = this.helpers.some(({ capability }) => capability === "fs");
    const shimOf = (call: RuntimeCall): string => {
      const { feature } = ALL_CALLS[call];
      return feature === undefined ? (SHIMS[call] ?? (usesFiles ? FS_SHIM : WORLD_SHIM)) : `hosted-${feature}`;
    };
    this.shims = [...new Set(runtimeCalls.map(shimOf))].map((name) => {
      const served = runtimeCalls.filter((call) => shimOf(call) === name).map((call) => ALL_CALLS[call].name);
      return { name, reason: `serves ${served.join(", ")}` };
    });
  }

  hasShim(name: string): boolean {
    return this.shims.some((shim) => shim.name === name);
  }
}

function firstUsers(module: Module): Map<DataObject, Func> {
  const users = new Map<DataObject, Func>();
  for (const func of module.functions) {
    for (const inst of func.blocks.flatMap((block) => [...block.phis, ...block.insts])) {
      for (const arg of inst.args) if (arg.op === Op.Data && !users.has(arg.data)) users.set(arg.data, func);
    }
  }
  return users;
}
