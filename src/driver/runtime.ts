/**
 * The direct emitters' runtime. Compiling its Zero would double the time of a small build, so the package holds it as
 * MIR text, in which a comment before each function or data object names it and all that it uses.
 */
import { readShipped } from "#host";
import type { Target } from "../backend/types.ts";
import type { CheckOptions } from "../check/options.ts";
import type { Func, Module } from "../mir/ir.ts";
import { parseModule } from "../mir/parse.ts";
import { specialize } from "../opt/pipeline.ts";
import { factsOf } from "./frontend.ts";
import { readRuntimeModule } from "./installation.ts";

interface RuntimeRequest {
  readonly target: Target;
  readonly isLibrary: boolean;
  readonly wanted: readonly (readonly [module: string, name: string])[];
}

export const ITEM_MARK = "\n;\t";

/** From the package's root. */
export function runtimePath({ os, arch }: Target, isLibrary: boolean): string {
  return `dist/runtime/${os}-${arch}${isLibrary ? "-library" : ""}.mir`;
}

export function runtimeOptions(target: Target, folders: readonly string[]): CheckOptions {
  return { target: factsOf(target), library: (name) => readRuntimeModule(name, folders), readHeader: () => null };
}

/** It parses only what is reached. */
function load({ target, isLibrary, wanted }: RuntimeRequest): { module: Module; wanted: Func[] } {
  const text = readShipped(runtimePath(target, isLibrary));
  const roots = wanted.map(([module, name]) => `std._${module}.${name}`);
  const names = new Set(roots);
  let reached = "";
  for (const name of names) {
    const start = text.indexOf(`${ITEM_MARK}${name}\t`);
    if (start < 0) throw new Error(`the runtime for ${target.name} has no '${name}'`);
    const body = text.indexOf("\n", start + 1);
    for (const used of text.slice(start + ITEM_MARK.length, body - 1).split("\t")) names.add(used);
    reached += text.slice(body, text.indexOf(ITEM_MARK, body));
  }
  const module = parseModule(reached);
  return { module, wanted: roots.map((root) => module.functions.find(({ name }) => name === root) as Func) };
}

export const RUNTIME_COMPILER = { load, specialize };
