/** Compares what a module uses with what a backend lowers, before any code is generated. */
import type { Func, Inst, Module } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { ALL_CALLS, type RuntimeCall } from "../mir/runtime.ts";
import { isFloat } from "../mir/types.ts";
import type { Capabilities, Refusal } from "./types.ts";

/** The first thing in unoptimised MIR that the backend lacks. It has vectors only if the backend takes them. */
export function findUnsupported(module: Module, capabilities: Capabilities): Refusal | null {
  const floats = capabilities.features.includes("floats");
  const externalCalls = capabilities.features.includes("external-calls");
  const lowers = ALL_CALLS.map(({ feature }, call) =>
    feature === undefined ? capabilities.runtimeCalls.includes(call) : capabilities.features.includes(feature),
  );
  if (floats && externalCalls && !lowers.includes(false)) return null;

  const lackOf = (inst: Inst): string | null => {
    if (!floats && (isFloat(inst.type) || inst.args.some((arg) => isFloat(arg.type)))) return "floats";
    if (inst.op === Op.Call && !externalCalls && inst.callee.linkage?.kind === "import") return "external-calls";
    if (inst.op !== Op.Runtime || lowers[inst.imm]) return null;
    const { feature, name } = ALL_CALLS[inst.imm];
    return feature ?? `runtime call ${name}`;
  };
  for (const func of module.functions) {
    for (const inst of instructionsOf(func)) {
      const feature = lackOf(inst);
      if (feature !== null) return { feature, location: locationInProgram(module, func, inst) };
    }
    if (!floats && func.params.some((param) => isFloat(param.type))) {
      return { feature: "floats", location: func.location };
    }
  }
  return null;
}

/** The runtime calls that a module makes, in the table's order. */
export function runtimeCallsOf(module: Module): RuntimeCall[] {
  const calls = new Set<RuntimeCall>();
  for (const func of module.functions) {
    for (const inst of instructionsOf(func)) if (inst.op === Op.Runtime) calls.add(inst.imm);
  }
  return [...calls].sort((left, right) => left - right);
}

/** For each function that is called, the first call of it from another function. */
export function firstCalls(module: Module): Map<Func, { readonly caller: Func; readonly call: Inst }> {
  const calls = new Map<Func, { caller: Func; call: Inst }>();
  for (const caller of module.functions) {
    for (const call of instructionsOf(caller)) {
      if (call.op === Op.Call && call.callee !== caller && !calls.has(call.callee)) {
        calls.set(call.callee, { caller, call });
      }
    }
  }
  return calls;
}

export function isLibrary(func: Func): boolean {
  return func.sourceModule.startsWith("std.");
}

/** A user cannot change the library, so a fault there is shown at the program's own call that leads to it. */
function locationInProgram(module: Module, func: Func, inst: Inst): Refusal["location"] {
  const calls = firstCalls(module);
  let site = { caller: func, call: inst };
  for (let steps = 0; isLibrary(site.caller) && steps < module.functions.length; steps++) {
    site = calls.get(site.caller) ?? site;
  }
  return site.call.location ?? site.caller.location;
}

function* instructionsOf(func: Func): Generator<Inst> {
  for (const block of func.blocks) {
    yield* block.insts;
    yield* block.phis;
  }
}
