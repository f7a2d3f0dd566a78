/**
 * Holds a backend that is not built in to the interface's types. A hook whose result breaks them throws instead, so
 * the fault is laid at the backend's door and not met later, inside the compiler.
 */
import { settled } from "#host";
import { isExtraFileSuffix } from "../../backend/extra-files.ts";
import type { VectorUnit } from "../../backend/index.ts";
import type { Backend, Emission, Output } from "../../backend/types.ts";

/** Tells whether a value has the type that the interface gives it. */
type TypeCheck = (value: unknown) => boolean;

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

const text: TypeCheck = (value) => typeof value === "string";
const flag: TypeCheck = (value) => typeof value === "boolean";
const count: TypeCheck = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const cost: TypeCheck = (value) => typeof value === "number" && value >= 0;
const callable: TypeCheck = (value) => typeof value === "function";
const contents: TypeCheck = (value) => text(value) || value instanceof Uint8Array;
/** It becomes part of a file's name. */
const suffix: TypeCheck = (value) => typeof value === "string" && !/[/\\\0]/.test(value);

function optional(shape: TypeCheck): TypeCheck {
  return (value) => value === undefined || value === null || shape(value);
}

function listOf(shape: TypeCheck): TypeCheck {
  return (value) => Array.isArray(value) && value.every(shape);
}

function record(fields: Record<string, TypeCheck>): TypeCheck {
  return (value) => isObject(value) && wrongField(value, fields) === undefined;
}

function wrongField(value: object, fields: Record<string, TypeCheck>): string | undefined {
  return Object.keys(fields).find((name) => !fields[name](Reflect.get(value, name)));
}

const location = record({ file: record({ path: text, position: callable }), start: count, end: count });
const refusal = record({
  feature: text,
  capability: optional(text),
  message: optional(text),
  help: optional(text),
  location: optional(location),
});
const toolchain = record({ name: text, available: flag, detail: text, command: optional(text) });
const vectorUnit = record({ widths: listOf(count), cost: callable });

const FORMAT = {
  description: optional(text),
  suffix,
  binary: flag,
  scope: (value: unknown) => value === "program" || value === "module",
  needsToolchain: flag,
  executable: flag,
  link: optional(record({ suffix, flags: optional(callable) })),
  linkWithC: optional(record({ suffix, flags: optional(callable) })),
};

const EMISSION = {
  files: optional(listOf(record({ suffix: text, contents }))),
  notes: optional(listOf(text)),
  runtimeUnits: optional(listOf(record({ name: text, stem: suffix, source: text, flags: optional(listOf(text)) }))),
  measurements: optional(
    record({
      functions: listOf(record({ name: text, bytes: count, frameBytes: count })),
      helpers: listOf(record({ name: text, bytes: count })),
      codeBytes: count,
      readonlyDataBytes: count,
      debugBytes: count,
      symbolCount: count,
      systemLibraries: optional(listOf(text)),
    }),
  ),
};

/** Throws if a format is malformed. */
export function guarded(backend: Backend): Backend {
  for (const format of backend.formats) {
    const field = wrongField(format, FORMAT);
    if (field !== undefined) throw new Error(`its format '${format.name}' has an invalid '${field}'`);
  }
  const orNull = "a refusal, such as { feature }, or null";
  const describeUnit = checked(backend.vectorUnit, vectorUnit, "{ widths, cost }");
  return {
    ...backend,
    passes: backend.passes.map((pass) => ({
      name: pass.name,
      run: checked(pass.run.bind(pass), () => true, "nothing") as typeof pass.run,
    })),
    refuseFormat: checked(backend.refuseFormat, optional(refusal), orNull),
    refuseTarget: checked(backend.refuseTarget, optional(refusal), orNull),
    validate: checked(backend.validate, optional(refusal), orNull),
    toolchain: checked(backend.toolchain, toolchain, "{ name, available, detail }"),
    vectorUnit: describeUnit && ((target, cpu) => guardedUnit(describeUnit(target, cpu))),
    launcher: checked(backend.launcher, optional(listOf(text)), "a list of strings, or null"),
    optimizationLabel: checked(backend.optimizationLabel, text, "a string"),
    emit: async (module, context) => checkedOutput(await settled(backend.emit(module, context))),
  };
}

function checked<Args extends unknown[], Result>(
  hook: ((...args: Args) => Result) | undefined,
  shape: TypeCheck,
  expected: string,
): ((...args: Args) => Result) | undefined {
  if (hook === undefined) return undefined;
  return (...args) => {
    const result = hook(...args);
    if (result instanceof Promise) {
      result.catch(() => {});
      throw new Error("it returned a promise, but only 'emit' may be async");
    }
    if (!shape(result)) throw new Error(`it must return ${expected}`);
    return result;
  };
}

function guardedUnit(unit: VectorUnit): VectorUnit {
  return { widths: unit.widths, cost: checked(unit.cost.bind(unit), cost, "a number, 0 or more") as typeof unit.cost };
}

function checkedOutput(output: Output): Output {
  if (contents(output)) return output;
  if (!isObject(output) || !contents(output.contents)) throw new Error("it returned neither text nor bytes");
  const field = wrongField(output, EMISSION);
  if (field !== undefined) throw new Error(`it returned invalid '${field}'`);
  const suffixes = ["", ...((output as Emission).files ?? []).map((file) => file.suffix)];
  if (new Set(suffixes).size < suffixes.length || !suffixes.every(isExtraFileSuffix)) {
    throw new Error("each of its files needs a suffix of its own, which stays beside the artifact");
  }
  return output;
}
