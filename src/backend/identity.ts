/** The digest that names an artifact in the cache. */
import { hexText, sha256 } from "#host";
import type { SourceFile } from "../diagnostics/source.ts";
import type { DebugInfo } from "../mir/debug.ts";
import type { Module } from "../mir/ir.ts";
import { printModule } from "../mir/print.ts";

/** It covers all that a backend can read in the module, and so the locations of instructions and the text of their files. */
export function identify(module: Module, facts: readonly unknown[]): string {
  return hexText(sha256(partsOf(module, facts)));
}

function* partsOf(module: Module, facts: readonly unknown[]): Iterable<string> {
  yield JSON.stringify(facts, canonical);
  yield printModule(module);
  const files = new Set<SourceFile>();
  for (const func of module.functions) {
    yield JSON.stringify(func.sourceModule);
    for (const { location } of [func, ...func.blocks.flatMap(({ phis, insts }) => [...phis, ...insts])]) {
      yield ";";
      for (let at = location; at !== null; at = at.inlined?.at ?? null) {
        if (!files.has(at.file)) yield JSON.stringify(at.file.text);
        files.add(at.file);
        yield JSON.stringify([at.file.path, at.start, at.end, at.inlined?.name]);
      }
    }
  }
  if (module.debug !== undefined) yield* partsOfDebug(module.debug);
}

function* partsOfDebug({ sources, types, functions }: DebugInfo): Iterable<string> {
  yield JSON.stringify([sources.directory, sources.libraryDirectory, types]);
  for (const { variables, parameterCount, result } of functions.values()) {
    const declared = variables.map(({ name, type, outer, range }) => [
      name,
      type,
      outer,
      range.file.position(range.start),
    ]);
    yield JSON.stringify([declared, parameterCount, result]);
  }
}

/** Options mean the same in any order, and TOML has integers and floats that JSON lacks. */
function canonical(_key: string, value: unknown): unknown {
  if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value)))
    return { number: `${value}` };
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)));
}
