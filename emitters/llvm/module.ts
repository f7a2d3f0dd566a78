/** A whole MIR module as LLVM text. The text depends on the MIR, the target and the processor alone. */
import {
  type Context,
  type DataObject,
  type Emission,
  type Func,
  type Module,
  RuntimeCall,
} from "../../src/backend/index.ts";
import { type CpuTest, cpuTestOf } from "../cpu.ts";
import { shadowingExports } from "./c-library.ts";
import { testCpu } from "./cpu-test.ts";
import { printFunction } from "./function.ts";
import { Globals } from "./globals.ts";
import { BASELINE_ATTRIBUTES, DEFINITION_ATTRIBUTES, tripleOf } from "./platform.ts";
import { RUNTIME_START, runtimeSymbols, runtimeUnit } from "./runtime.ts";
import { quote } from "./syntax.ts";

const PROCESS_CALLS = [RuntimeCall.ArgCount, RuntimeCall.Arg, RuntimeCall.EnvCount, RuntimeCall.Env];

export function emitModule(module: Module, { target, cpu = "baseline", format, linksC }: Context): Emission {
  const hasExports = !format.executable || linksC === true;
  const hidden = hasExports ? shadowingExports(module) : [];
  const globals = new Globals(module, target, cpu, (func) => hasExports && !hidden.includes(func));
  const paragraphs = [
    `; zero llvm-ir v1\ntarget triple = "${tripleOf(target)}"`,
    module.data.map((data) => printData(data, globals)).join("\n"),
    ...module.functions.map((func) => printFunction(func, globals)),
    module.entry === null ? "" : printMain(module.entry, cpuTestOf(cpu), globals),
    ...globals.paragraphs(),
  ];
  return {
    contents: `${paragraphs.filter((text) => text !== "").join("\n\n")}\n`,
    notes: hidden.map(({ name }) => `'${name}' is not exported, as the program needs the C library's '${name}'`),
    runtimeUnits: globals.needsRuntime ? [runtimeUnit(module)] : [],
  };
}

function printData(data: DataObject, globals: Globals): string {
  const kind = data.writable ? "internal global" : "private constant";
  const contents = data.bytes === null ? "zeroinitializer" : `c${quote(data.bytes)}`;
  return `${globals.name(data)} = ${kind} [${data.size} x i8] ${contents}, align ${data.align}`;
}

/** It comes after the functions, which show whether anything reads the arguments or the environment. */
function printMain(entry: Func, test: CpuTest | null, globals: Globals): string {
  const params = "i32 %argc, i8** %argv, i8** %envp";
  const attributes = test === null ? DEFINITION_ATTRIBUTES : BASELINE_ATTRIBUTES;
  const lines = [`define i32 @main(${params}) ${attributes} {`, "start:", ...(test ? testCpu(test, globals) : [])];
  if (PROCESS_CALLS.some((call) => globals.declares(runtimeSymbols(call)[0]))) {
    lines.push(`  call void ${globals.declare(RUNTIME_START, "void", ["i32", "i8**", "i8**"])}(${params})`);
  }
  const body = [`%status = call i32 ${globals.name(entry)}()`, ...globals.ending(), "ret i32 %status"];
  return [...lines, ...body.map((line) => `  ${line}`), "}"].join("\n");
}
