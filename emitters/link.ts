/**
 * Links the runtime into a program's MIR: each runtime call becomes a call of a function that is written in Zero, and
 * a start is added. That happens after the program's own passes, which know more of a runtime call than its code
 * shows. The runtime, which was compiled with the package, is then specialised to the calls that the program makes.
 */

import {
  type Block,
  type Cpu,
  Func,
  type Inst,
  type Module,
  OPS,
  Op,
  RuntimeCall,
  runtimeCallInfo,
  type Target,
  Ty,
} from "../src/backend/index.ts";
import { ENTERS_SYSTEM } from "./codegen/flow.ts";
import type { External, LinkedProgram } from "./codegen/platform.ts";
import { cpuTestOf } from "./cpu.ts";
import { guardStart, writeStart } from "./start.ts";
import type { System } from "./system/system.ts";

/** What an emitter needs of the compiler above MIR. The driver supplies it. */
export interface RuntimeCompiler {
  /** The wanted functions, with all that they reach. */
  load(request: RuntimeRequest): { readonly module: Module; readonly wanted: readonly Func[] };
  /** Passes constant arguments into these functions of the module, and inlines them into each other. */
  specialize(module: Module, functions: readonly Func[]): void;
}

export interface RuntimeRequest {
  readonly target: Target;
  readonly isLibrary: boolean;
  readonly wanted: readonly RuntimeFunction[];
}

export type RuntimeFunction = readonly [module: string, name: string];

/** The calls of a feature are in the module of its name. */
const MODULES: Readonly<Record<RuntimeCall, string>> = {
  [RuntimeCall.WorldWrite]: "streams",
  [RuntimeCall.Read]: "streams",
  [RuntimeCall.Write]: "streams",
  [RuntimeCall.Exit]: "streams",
  [RuntimeCall.Open]: "files",
  [RuntimeCall.Close]: "files",
  [RuntimeCall.Seek]: "files",
  [RuntimeCall.FileSize]: "files",
  [RuntimeCall.Sync]: "files",
  [RuntimeCall.PathKind]: "files",
  [RuntimeCall.Remove]: "files",
  [RuntimeCall.MakeDir]: "files",
  [RuntimeCall.RemoveDir]: "files",
  [RuntimeCall.Rename]: "files",
  [RuntimeCall.DirCount]: "folders",
  [RuntimeCall.DirEntry]: "folders",
  [RuntimeCall.Map]: "memory",
  [RuntimeCall.Unmap]: "memory",
  [RuntimeCall.Clock]: "clocks",
  [RuntimeCall.Sleep]: "clocks",
  [RuntimeCall.Random]: "entropy",
  [RuntimeCall.ArgCount]: "arguments",
  [RuntimeCall.Arg]: "arguments",
  [RuntimeCall.EnvCount]: "arguments",
  [RuntimeCall.Env]: "arguments",
};

/** The import that every instruction set supplies itself. */
const EXCHANGE = "exchange";

/** The import that `linkRuntime` defines: whether a library leaves these names to the C library. */
const HAS_C_HEAP = "hasCHeap";
const C_HEAP = ["calloc", "free"];

/** Likewise: whether the artifact is an object that calls C or is called by it. */
const IS_LINKED_WITH_C = "isLinkedWithC";

export interface LinkOptions {
  readonly system: System;
  readonly target: Target;
  readonly cpu?: Cpu;
  readonly executable: boolean;
  readonly compiler: RuntimeCompiler;
}

export function linkRuntime(module: Module, options: LinkOptions): LinkedProgram {
  const { system, target, cpu = "baseline", executable, compiler } = options;
  const exports = executable ? [] : exportsOf(module);
  // An exported `main` is already the one that C starts.
  const entry = exports.some(({ name }) => name === "main") ? null : module.entry;
  const startUp = system.startUp(executable);
  const sites = findSites(module);
  const calls = callsIn(sites);
  const remembers = entry !== null && [...calls].some((call) => MODULES[call] === "arguments");
  if (entry !== null && startUp.exits) calls.add(RuntimeCall.Exit);
  const wanted: RuntimeFunction[] = [...functionsFor(calls), [endingModule(calls), "reportTrap"]];
  const want = (func: RuntimeFunction): number => wanted.push(func) - 1;
  const rememberAt = remembers && startUp.remember !== null ? want(["arguments", startUp.remember]) : -1;
  const finishAt = entry !== null && endingModule(calls) === "terminal" ? want(["terminal", "finish"]) : -1;
  const lowered = compiler.load({ target, isLibrary: exports.length > 0, wanted });
  const callees = new Map([...calls].map((call, index) => [call, lowered.wanted[index]]));
  const { trapLocations } = module;
  const reportLine = lowered.wanted[calls.size];
  const reportTrap = trapLocations === undefined ? reportLine : reportWithLocation(reportLine, trapLocations.report);
  for (const func of lowered.module.functions) {
    if (func.name === HAS_C_HEAP) defineAs(func, !exports.some(({ name }) => C_HEAP.includes(name)));
    if (func.name === IS_LINKED_WITH_C) defineAs(func, !executable && module.functions.some(({ linkage }) => linkage));
  }

  const start =
    entry === null ? null : writeStart(startUp, entry, lowered.wanted[rememberAt], lowered.wanted[finishAt]);
  const refusal = cpuTestOf(cpu)?.refusal;
  const cpuTest = start === null || refusal === undefined ? null : guardStart(start, refusal, reportTrap);
  const runtime = [...lowered.module.functions, ...[start, cpuTest].filter((func) => func !== null)];
  if (reportTrap !== reportLine) runtime.push(reportTrap);
  for (const func of [...new Set(sites.map(({ func }) => func)), ...(start === null ? [] : [start])]) {
    for (const block of func.blocks) redirect(func, block, callees);
  }
  // Only a trap's routine calls it, so for now it passes for an export, which keeps it and its signature.
  reportTrap.linkage = { kind: "export", params: reportTrap.params.map(() => "none"), result: "none" };
  const program = module.functions.filter((func) => !executable || func.linkage?.kind !== "export");
  compiler.specialize({ functions: [...program, ...runtime], data: [], entry: start }, runtime);
  reportTrap.linkage = null;
  for (const func of runtime) func.cold = true;

  const externalOf = ({ linkage, name }: Func): External | null => {
    if (name === cpuTest?.name) return { kind: "cpuTest", symbol: name };
    if (linkage?.kind !== "import") return null;
    return name === EXCHANGE ? { kind: "exchange", symbol: name } : system.external(name, target);
  };
  return {
    roots: start === null ? exports : [...exports, start],
    start: start && { func: start, stub: startUp.fromKernel ? startUp.symbol : null, exits: startUp.exits },
    reportTrap,
    trapLocations,
    runtime: new Map(runtime.map((func) => [func, externalOf(func)])),
  };
}

/** An export of an object that a linker would give the runtime in place of the system's function of that name. */
export function findShadowingExport(module: Module, { system, target, compiler }: LinkOptions): Func | undefined {
  const exports = exportsOf(module).filter(({ name }) => !C_HEAP.includes(name));
  if (exports.length === 0) return undefined;
  const calls = callsIn(findSites(module));
  const wanted = functionsFor(calls);
  if (wanted.length > 0 || module.functions.some(mayTrap)) wanted.push([endingModule(calls), "reportTrap"]);
  const { functions } = compiler.load({
    target,
    isLibrary: true,
    wanted,
  }).module;
  const symbols = functions
    .filter(
      ({ linkage, name }) => linkage?.kind === "import" && ![EXCHANGE, HAS_C_HEAP, IS_LINKED_WITH_C].includes(name),
    )
    .map(({ name }) => system.external(name, target))
    .flatMap(({ kind, symbol }) => (kind === "systemCall" ? [] : [symbol]));
  return exports.find(({ name }) => symbols.includes(name));
}

function exportsOf({ functions }: Module): Func[] {
  return functions.filter(({ linkage }) => linkage?.kind === "export");
}

function mayTrap({ blocks }: Func): boolean {
  return blocks.some(({ insts }) => insts.some(({ op }) => OPS[op].traps && op !== Op.Call));
}

/** Takes a trap's line and its location. */
function reportWithLocation(reportLine: Func, reportPlace: Func): Func {
  const func = new Func("reportTrapAndPlace", [Ty.Ptr, Ty.I64, Ty.I32], []);
  const block = func.addBlock();
  func.append(block, Op.Call, Ty.Void, func.params.slice(0, 2), 0, null).payload = reportLine;
  func.append(block, Op.Call, Ty.Void, func.params.slice(2), 0, null).payload = reportPlace;
  func.append(block, Op.Return, Ty.Void, [], 0, null);
  return func;
}

function defineAs(func: Func, answer: boolean): void {
  func.linkage = null;
  func.append(func.addBlock(), Op.Return, Ty.Void, [func.constant(Ty.I1, BigInt(answer))], 0, null);
}

function callsIn(sites: readonly { insts: Inst[] }[]): Set<RuntimeCall> {
  return new Set(sites.flatMap(({ insts }) => insts.filter(isRuntimeCall).map(({ imm }): RuntimeCall => imm)));
}

function isRuntimeCall({ op }: Inst): boolean {
  return op === Op.Runtime;
}

/** The blocks that make runtime calls. */
function findSites({ functions }: Module): { func: Func; insts: Inst[] }[] {
  const sites: { func: Func; insts: Inst[] }[] = [];
  for (const func of functions) {
    for (let index = 0; index < func.blocks.length; index++) {
      const { insts } = func.blocks[index];
      let at = insts.length - 1;
      while (at >= 0 && insts[at].op !== Op.Runtime) at--;
      if (at >= 0) sites.push({ func, insts });
    }
  }
  return sites;
}

function functionsFor(calls: ReadonlySet<RuntimeCall>): RuntimeFunction[] {
  return [...calls].map((call) => {
    const { name, feature } = runtimeCallInfo(call);
    const module = call === RuntimeCall.Exit ? endingModule(calls) : (feature ?? MODULES[call]);
    return [module, name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase())];
  });
}

/** The module of `exit` and `reportTrap`. A program that changes the terminal's mode restores it as it ends. */
function endingModule(calls: ReadonlySet<RuntimeCall>): string {
  return [...calls].some((call) => runtimeCallInfo(call).name === "terminal_mode") ? "terminal" : "streams";
}

function redirect(func: Func, block: Block, callees: ReadonlyMap<RuntimeCall, Func>): void {
  const { insts } = block;
  for (let index = 0; index < insts.length; index++) {
    const inst = insts[index];
    if (inst.op === Op.Runtime) {
      inst.op = Op.Call;
      inst.payload = callees.get(inst.imm) as Func;
      inst.imm = inst.imm === RuntimeCall.Arg ? 0 : ENTERS_SYSTEM;
    } else if (inst.op === Op.Result && inst.type !== inst.args[0].callee.results[inst.imm]) {
      // Zero gives an address as a number.
      const number = func.create(Op.Result, Ty.I64, inst.args, inst.imm, inst.location);
      number.block = block;
      insts.splice(index++, 0, number);
      Object.assign(inst, { op: Op.Bitcast, args: [number], imm: 0 });
    }
  }
}
