/** A module as an executable or an object, with its measurements. */
import type { Context, Cpu, Emission, Measurements, Module, VectorUnit } from "../src/backend/index.ts";
import type { CodeGenerator, Compiled, CompileOptions } from "./codegen/compile.ts";
import type { Convention } from "./codegen/convention.ts";
import { linkRuntime, type RuntimeCompiler } from "./link.ts";
import { sizeOf } from "./object/code.ts";
import type { FileFormat, Image } from "./object/format.ts";
import { Section } from "./object/sections.ts";
import type { System } from "./system/system.ts";

/** One choice on each of the four axes. */
export interface EmitterConfig {
  readonly generate: CodeGenerator;
  /** Those beyond the baseline. */
  readonly cpus?: readonly Cpu[];
  /** Without one, the optimiser assumes x86-64's. */
  readonly vectorUnit?: VectorUnit;
  readonly convention: Convention;
  readonly system: System;
  readonly fileFormat: FileFormat;
}

export interface EmitOptions extends Pick<Context, "target" | "profile" | "cpu">, Pick<CompileOptions, "allocated"> {
  readonly executable: boolean;
  readonly compiler: RuntimeCompiler;
}

/** It uses the module up. */
export function compileModule(
  module: Module,
  { generate, convention, system }: EmitterConfig,
  options: EmitOptions,
): Compiled {
  const { target, profile, cpu = "baseline", executable, compiler, allocated } = options;
  const platform = { ...system.platform(executable), convention };
  return generate(linkRuntime(module, { system, target, cpu, executable, compiler }), {
    platform,
    profile,
    cpu,
    debug: module.debug,
    allocated,
  });
}

export function emitModule(module: Module, parts: EmitterConfig, options: EmitOptions): Emission {
  const code = compileModule(module, parts, options);
  const image = parts.fileFormat[options.executable ? "writeExecutable" : "writeObject"](code, options.profile);
  return { contents: image.bytes, files: image.files, measurements: measure(code, image) };
}

function measure(
  { procedures, functions, sections, imports }: Compiled,
  { debugBytes, symbolCount }: Image,
): Measurements {
  return {
    functions: [...functions].map(([procedure, { func, frameBytes }]) => ({
      name: func.name,
      bytes: sizeOf(procedure),
      frameBytes,
    })),
    helpers: procedures
      .filter((procedure) => !functions.has(procedure))
      .map((procedure) => ({ name: procedure.name, bytes: sizeOf(procedure) })),
    codeBytes: sections[Section.Text].size,
    readonlyDataBytes: sections[Section.ReadOnly].size,
    debugBytes,
    symbolCount,
    systemLibraries: [...new Set(imports.flatMap(({ library }) => library?.replace(/\.dll$/, "") ?? []))].sort(),
  };
}
