/** Writes a WASI command: the sections of the binary format, in the order that it requires. */
import type { Context, Emission, Func, Module } from "zero-compiler/backend";
import { Bytes } from "./bytes.ts";
import { compileFunction } from "./function.ts";
import { PAGE_BYTES, STACK_TOP } from "./layout.ts";
import { LinkedModule } from "./link.ts";
import { Opcode, ValueType, valueType } from "./opcodes.ts";
import { loadRuntime } from "./runtime.ts";

const HEADER = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0];
const SECTION = { custom: 0, type: 1, import: 2, function: 3, memory: 5, global: 6, export: 7, code: 10, data: 11 };
const KIND = { function: 0, memory: 2 };
const FUNCTION_TYPE = 0x60;
const NO_MAXIMUM = 0;
const MUTABLE = 1;
const ACTIVE_SEGMENT = 0;
const FUNCTION_NAMES = 1;

export function emitModule({ entry, functions, trapLocations }: Module, { profile }: Context): Emission {
  if (entry === null) throw new Error("the module has no entry");
  const runtime = loadRuntime();
  const linked = new LinkedModule(entry, runtime, trapLocations);
  const { imports, defined, data } = linked;
  const compiled = defined.map((func) => ({ func, ...compileFunction(func, linked) }));
  const file = new Bytes().append(HEADER);
  writeDeclarations(file, linked);
  file.section(SECTION.export, (out) => {
    out.unsigned(2).name("memory").byte(KIND.memory).unsigned(0);
    out.name("_start").byte(KIND.function).unsigned(linked.indexOf(runtime.start));
  });
  file.section(SECTION.code, (out) => out.vector(compiled, ({ bytes }) => out.sized(bytes)));
  file.section(SECTION.data, (out) => stackTop(out.unsigned(1).byte(ACTIVE_SEGMENT)).sized(data.contents));
  const stripped = file.length;
  const named = profile.symbols ? [...imports, ...defined] : [];
  if (named.length > 0) writeNames(file, named);

  const own = new Set(functions);
  const sizes = compiled.map(({ func, bytes, frameBytes }) => ({
    func,
    name: func.name,
    bytes: bytes.length,
    frameBytes,
  }));
  return {
    contents: file.view(),
    measurements: {
      functions: sizes
        .filter(({ func }) => own.has(func))
        .map(({ name, bytes, frameBytes }) => ({ name, bytes, frameBytes })),
      helpers: sizes.filter(({ func }) => !own.has(func)).map(({ name, bytes }) => ({ name, bytes })),
      codeBytes: sizes.reduce((sum, { bytes }) => sum + bytes, 0),
      readonlyDataBytes: data.contents.length,
      debugBytes: file.length - stripped,
      symbolCount: named.length,
    },
  };
}

/** The constant expression for the place where the stack ends and the data starts. */
function stackTop(out: Bytes): Bytes {
  return out.byte(Opcode.I32Const).signed(BigInt(STACK_TOP)).byte(Opcode.End);
}

function writeDeclarations(file: Bytes, { imports, defined, data }: LinkedModule): void {
  const types = new Map<string, number>();
  const typeOf = (func: Func): number => {
    const out = new Bytes().byte(FUNCTION_TYPE);
    out.vector(func.params, ({ type }) => out.byte(valueType(type)));
    out.vector(func.results, (type) => out.byte(valueType(type)));
    const key = out.view().join();
    if (!types.has(key)) types.set(key, types.size);
    return types.get(key) as number;
  };
  const importTypes = imports.map(typeOf);
  const definedTypes = defined.map(typeOf);
  file.section(SECTION.type, (out) => out.vector([...types.keys()], (key) => out.append(key.split(",").map(Number))));
  file.section(SECTION.import, (out) =>
    out.vector(imports, ({ name }, index) =>
      out.name("wasi_snapshot_preview1").name(name).byte(KIND.function).unsigned(importTypes[index]),
    ),
  );
  file.section(SECTION.function, (out) => out.vector(definedTypes, (type) => out.unsigned(type)));
  file.section(SECTION.memory, (out) =>
    out
      .unsigned(1)
      .byte(NO_MAXIMUM)
      .unsigned(Math.ceil(data.end / PAGE_BYTES)),
  );
  file.section(SECTION.global, (out) => stackTop(out.unsigned(1).byte(ValueType.I32).byte(MUTABLE)));
}

function writeNames(file: Bytes, functions: readonly Func[]): void {
  file.section(SECTION.custom, (custom) =>
    custom
      .name("name")
      .section(FUNCTION_NAMES, (out) => out.vector(functions, ({ name }, index) => out.unsigned(index).name(name))),
  );
}
