/** Cuts a program into one module for each source module, for a format of `module` scope. */
import type { DataObject, Func, Module } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";

/** Each of `names` gets a part even if all its code was inlined. */
export function partsOf(module: Module, names: readonly string[]): Map<string, Module> {
  const defined = new Map<string, Func[]>(names.map((name) => [name, []]));
  for (const func of module.functions) {
    if (func.blocks.length === 0) continue;
    if (!defined.has(func.sourceModule)) defined.set(func.sourceModule, []);
    defined.get(func.sourceModule)?.push(func);
  }
  return new Map([...defined].map(([name, functions]) => [name, partWith(module, functions)]));
}

function partWith(whole: Module, functions: Func[]): Module {
  const declarations = new Set<Func>(whole.trapLocations && [whole.trapLocations.report]);
  const data = new Set<DataObject>();
  for (const inst of functions.flatMap(({ blocks }) => blocks.flatMap(({ phis, insts }) => [...phis, ...insts]))) {
    if (inst.op === Op.Call) declarations.add(inst.callee);
    for (const arg of inst.args) if (arg.op === Op.Data) data.add(arg.data);
  }
  for (const func of functions) declarations.delete(func);
  const entry = functions.find((func) => func === whole.entry) ?? null;
  return { ...whole, functions, declarations: [...declarations], data: [...data], entry };
}
