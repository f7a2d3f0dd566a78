/** Compiles the runtime for each system and processor. It prints the files, as JSON, for the build to write. */
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { EMITTERS } from "../emitters/direct.ts";
import type { Target } from "../src/backend/types.ts";
import { checkProgram } from "../src/check/check.ts";
import type { Program } from "../src/check/program.ts";
import { ITEM_MARK, runtimeOptions, runtimePath } from "../src/driver/runtime.ts";
import { TARGETS } from "../src/driver/targets.ts";
import { ROOT } from "../src/host/root.ts";
import { lowerLibrary } from "../src/lower/lower.ts";
import type { Func, Module } from "../src/mir/ir.ts";
import { Op } from "../src/mir/opcodes.ts";
import { printFunc, printModule } from "../src/mir/print.ts";
import { CALL_FEATURES } from "../src/mir/runtime.ts";
import { verifyModule } from "../src/mir/verify.ts";
import { optimize } from "../src/opt/pipeline.ts";
import { parseModule } from "../src/syntax/parser.ts";

/** Any of them may be one that the linker asks for. */
function publicFunctions(target: Target, folders: readonly string[]): [string, string][] {
  const { library } = runtimeOptions(target, folders);
  const files = ["", ...folders].flatMap((folder) => readdirSync(join(ROOT, "runtime", folder)));
  const modules = new Set(files.filter((name) => name.endsWith(".0")).map((name) => `_${name.slice(0, -2)}`));
  return [...modules]
    .sort()
    .flatMap((module) =>
      (library(module) ?? [])
        .flatMap((file) => parseModule(file, []).decls)
        .flatMap((decl): [string, string][] =>
          decl.kind === "function" && decl.isPublic && decl.generics.length === 0 ? [[module, decl.name.text]] : [],
        ),
    );
}

/** Its time is the kernel's, so it is made small. */
function compile(program: Program, names: readonly [string, string][], isLibrary: boolean): Module {
  const { module, wanted } = lowerLibrary(program, names, isLibrary);
  // As exports, they are kept, and so are their signatures.
  for (const func of wanted) func.linkage = { kind: "export", params: func.params.map(() => "none"), result: "none" };
  optimize(module, { level: "size-min", vectors: null });
  for (const func of wanted) func.linkage = null;
  const [fault] = verifyModule(module);
  if (fault !== undefined) throw new Error(`the runtime is invalid MIR: ${fault}`);
  return module;
}

function namesUsedBy({ blocks }: Func): string[] {
  const insts = blocks.flatMap(({ phis, insts }) => [...phis, ...insts]).flatMap((inst) => [inst, ...inst.args]);
  return [
    ...new Set(
      insts.flatMap((inst) => (inst.op === Op.Call ? inst.callee.name : inst.op === Op.Data ? inst.data.name : [])),
    ),
  ];
}

function textOf({ functions, data }: Module): string {
  const item = (names: string[], text: string): string => `${ITEM_MARK}${names.join("\t")}\t\n${text}`;
  return [
    ...data.map((object) => item([object.name], printModule({ functions: [], data: [object], entry: null }))),
    ...functions.map((func) => item([func.name, ...namesUsedBy(func)], printFunc(func))),
    ITEM_MARK,
  ].join("");
}

const files = new Map<string, string>();
for (const target of TARGETS) {
  const emitter = EMITTERS[target.emitter ?? ""];
  if (emitter === undefined || files.has(runtimePath(target, false))) continue;
  const { system } = await emitter.load();
  const folders = system.runtimeFolders(target);
  const program = checkProgram([], runtimeOptions(target, folders)).program as Program;
  const lacking = CALL_FEATURES.filter((feature) => !system.features?.includes(feature)).map((name) => `_${name}`);
  const names = publicFunctions(target, folders).filter(([module]) => !lacking.includes(module));
  for (const isLibrary of [false, true])
    files.set(runtimePath(target, isLibrary), textOf(compile(program, names, isLibrary)));
}
process.stdout.write(JSON.stringify([...files]));
