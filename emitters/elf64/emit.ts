/** A module as an executable or an object, with its measurements. */
import type { Context, Emission, Measurements, Module } from "../../src/backend/index.ts";
import { type Code, type CompileOptions, compile, Section } from "../x64/index.ts";
import { debugSections } from "./file/dwarf.ts";
import { type Image, sizeOf } from "./file/elf.ts";
import { writeExecutable } from "./file/executable.ts";
import { writeObject } from "./file/object.ts";
import { linux } from "./linux/platform.ts";
import { hostedStart, kernelStart } from "./linux/process.ts";

export function emitElf(
  module: Module,
  { format, profile }: Pick<Context, "format" | "profile">,
  allocated?: CompileOptions["allocated"],
): Emission {
  const { executable } = format;
  const exports = executable ? [] : module.functions.filter(({ linkage }) => linkage?.kind === "export");
  // An exported `main` is already the one that C starts.
  const entry = exports.some(({ name }) => name === "main") ? null : module.entry;
  const routine = entry === null ? null : (executable ? kernelStart : hostedStart)(entry);
  const roots = entry === null ? exports : [...exports, entry];
  const code = compile(module, { platform: linux(executable), profile, roots, start: routine, allocated });
  const start = code.procedures.find(({ func, name }) => func === null && name === routine?.name) ?? null;
  const debug = profile.debugInfo ? debugSections(code.procedures, executable ? start : null, ".") : [];
  const image =
    executable && start !== null
      ? writeExecutable(code, start, debug, profile.symbols)
      : writeObject(code, start, debug);
  return { contents: image.bytes, measurements: measure(code, image) };
}

function measure({ procedures, sections }: Code, { debugBytes, symbolCount }: Image): Measurements {
  const sized = procedures.map((procedure) => ({ ...procedure, bytes: sizeOf(procedure) }));
  return {
    functions: sized
      .filter(({ func }) => func !== null)
      .map(({ name, bytes, frameBytes }) => ({ name, bytes, frameBytes })),
    helpers: sized.filter(({ func }) => func === null).map(({ name, bytes }) => ({ name, bytes })),
    codeBytes: sections[Section.Text].size,
    readonlyDataBytes: sections[Section.ReadOnly].size,
    debugBytes,
    symbolCount,
  };
}
