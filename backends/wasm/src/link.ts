/**
 * Finds what the entry reaches in the program and the runtime, and gives each function an index and data an address.
 */
import {
  type DataObject,
  type Func,
  type Inst,
  OPS,
  Op,
  type TrapCode,
  type TrapLocations,
} from "zero-compiler/backend";
import type { Symbols } from "./body.ts";
import { type DataLayout, layOutData } from "./layout.ts";
import { INTRINSICS, type Runtime } from "./runtime.ts";
import { divisionTraps } from "./scalars.ts";

export class LinkedModule implements Symbols {
  /** In the order of their indices, where imports come first. */
  readonly imports: readonly Func[];
  readonly defined: readonly Func[];
  readonly data: DataLayout;
  readonly trapLocations: TrapLocations | undefined;
  private readonly entry: Func;
  private readonly runtime: Runtime;
  private readonly indices: ReadonlyMap<Func, number>;

  constructor(entry: Func, runtime: Runtime, trapLocations: TrapLocations | undefined) {
    this.trapLocations = trapLocations;
    this.entry = entry;
    this.runtime = runtime;
    const functions = new Set(trapLocations ? [runtime.start, trapLocations.report] : [runtime.start]);
    const data = new Set<DataObject>();
    for (const func of functions) {
      for (const inst of func.blocks.flatMap((block) => [...block.phis, ...block.insts])) {
        for (const arg of inst.args) if (arg.op === Op.Data) data.add(arg.data);
        if (inst.op === Op.Call || inst.op === Op.Runtime) functions.add(this.calleeOf(inst));
        for (const trap of trapsOf(inst)) functions.add(this.reporterOf(trap));
      }
    }
    this.imports = [...functions].filter((func) => func.blocks.length === 0 && !INTRINSICS.has(func.name));
    this.defined = [...functions].filter((func) => func.blocks.length > 0);
    this.indices = new Map([...this.imports, ...this.defined].map((func, index) => [func, index]));
    this.data = layOutData([...data]);
  }

  indexOf(func: Func): number {
    return this.indices.get(func) as number;
  }

  addressOf(data: DataObject): number {
    return this.data.addresses.get(data) as number;
  }

  calleeOf(call: Inst): Func {
    if (call.op === Op.Runtime) return this.runtime.callee(call.imm);
    return call.callee === this.runtime.main ? this.entry : call.callee;
  }

  reporterOf(trap: TrapCode): Func {
    return this.runtime.reporters[trap];
  }
}

function trapsOf(inst: Inst): TrapCode[] {
  if (inst.op === Op.Check || inst.op === Op.Trap) return [inst.imm];
  return OPS[inst.op].shape === "intBinary" && OPS[inst.op].traps ? divisionTraps(inst) : [];
}
