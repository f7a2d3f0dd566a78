/** The digest that names an artifact in the cache. */
import { hexText, sha256 } from "#host";
import type { DebugInfo } from "../mir/debug.ts";
import type { Module } from "../mir/ir.ts";
import { printModule } from "../mir/print.ts";

/** Source positions count only `withPlaces`, so that without debug information a new comment keeps the identity. */
export function identify(module: Module, facts: readonly unknown[], withPlaces: boolean): string {
  return hexText(sha256(partsOf(module, facts, withPlaces)));
}

function* partsOf(module: Module, facts: readonly unknown[], withPlaces: boolean): Iterable<string> {
  yield JSON.stringify(facts, canonical);
  yield printModule(module);
  for (const func of withPlaces ? module.functions : []) {
    for (const { location } of [func, ...func.blocks.flatMap((block) => block.insts)]) {
      yield JSON.stringify(location && [location.file.path, location.file.position(location.start)]);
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
