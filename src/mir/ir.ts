/**
 * MIR: typed scalar SSA over a reducible control-flow graph. `Inst` is one class for every opcode, so that V8 sees
 * one shape. Ids are dense within a function, so side tables are arrays of `idLimit` or `blockLimit` entries.
 */
import type { SourceRange } from "../diagnostics/source.ts";
import type { DebugInfo } from "./debug.ts";
import { Op } from "./opcodes.ts";
import { bitsOf, Ty } from "./types.ts";

export interface Location extends SourceRange {
  /** Set on code that was inlined: the function that it came from, and the call that it replaced. */
  readonly inlined: { readonly name: string; readonly at: Location | null } | null;
  /** With `Module.debug`: the index of the latest of its function's variables that is in scope, or -1. */
  readonly scope?: number;
  /** With `Module.debug`: set on the instruction that starts a statement, where a debugger stops. */
  readonly statement?: boolean;
}

export interface Module {
  /** Imports included. Names are unique. */
  functions: Func[];
  /** Only in one part of a program: the functions that it calls, and that C or another part defines. */
  declarations?: Func[];
  data: DataObject[];
  /** Where an executable starts. It takes nothing and returns the exit status as an `i32`. */
  entry: Func | null;
  /** Only a backend with the feature `trap-locations` gets it, and only if the program is to tell where it traps. */
  trapLocations?: TrapLocations;
  /** Only a backend with the feature `debug-variables` gets it, and only under a profile with `debugInfo`. */
  debug?: DebugInfo;
}

/** After a trap's line, and before the process dies, the backend calls `report` with the `of` of the trap's location. */
export interface TrapLocations {
  /** One of the module's functions. It takes an `i32`, and has no result. */
  readonly report: Func;
  /** Never negative. A trap in the backend's own runtime has the location null. */
  of(location: Location | null): number;
}

/** Data holds no pointers. */
export interface DataObject {
  readonly name: string;
  readonly size: number;
  readonly align: number;
  readonly writable: boolean;
  /** Null for all zeros. */
  readonly bytes: Uint8Array | null;
}

/** Memory that lasts for one call of its function. Its bytes are arbitrary until written. */
export interface StackSlot {
  readonly size: number;
  /** At most 16. */
  readonly align: number;
  /** The variable that it holds, with its Zero type; null for a temporary. */
  readonly variable: { readonly name: string; readonly type: string } | null;
}

export interface SwitchCase {
  /** In the form of `Inst.value`. */
  readonly value: bigint;
  /** An index into the block's `succs`. */
  readonly succ: number;
}

/** How C widens an integer narrower than 32 bits. */
export type Extension = "none" | "zero" | "sign";

/** An export or import follows the C calling convention, under its own name. An import has no blocks. */
export interface CLinkage {
  readonly kind: "export" | "import";
  readonly params: readonly Extension[];
  readonly result: Extension;
}

/** The operands of every instruction that has none. To V8, `[]` would be a list of integers, unlike all other operands. */
export const NO_ARGS: Inst[] = [null as never];
NO_ARGS.pop();

/**
 * An empty list that V8 takes for one of objects, so that code which reads such lists meets only one kind. Also, an
 * object literal with a `[]` in it is made by V8's runtime, several times as slowly.
 */
export function emptyList<T extends object>(): T[] {
  return NO_ARGS.slice() as object[] as T[];
}

export class Inst {
  readonly id: number;
  op: Op;
  type: Ty;
  /** Those of a phi go with its block's `preds`. */
  args: Inst[];
  /**
   * A 32-bit attribute that the opcode gives a meaning, or a `Param`'s number. On a `Const` it is `value` clamped to
   * 32 bits, so that small constants are told without a bigint.
   */
  imm: number;
  /** Null for a leaf. */
  block: Block | null;
  location: Location | null;
  /** On a `Load` or `Store`: two accesses with different classes never overlap, unless one of them is 0. */
  aliasClass: number;
  /** Set by a pass: what its users should use instead. `Func.applyReplacements` makes it so. */
  replacement: Inst | null;
  /** Read through the accessor for the opcode. */
  payload: bigint | Func | DataObject | StackSlot | readonly SwitchCase[] | null;

  constructor(id: number, op: Op, type: Ty, args: Inst[], imm: number, location: Location | null) {
    this.id = id;
    this.op = op;
    this.type = type;
    this.args = args;
    this.imm = imm;
    this.block = null;
    this.location = location;
    this.aliasClass = 0;
    this.replacement = null;
    this.payload = null;
  }

  /** The bits of a `Const`, floats too, as a signed number of its width. An `i1` is 0 or 1. Never a vector. */
  get value(): bigint {
    return this.payload as bigint;
  }

  get callee(): Func {
    return this.payload as Func;
  }

  get data(): DataObject {
    return this.payload as DataObject;
  }

  get slot(): StackSlot {
    return this.payload as StackSlot;
  }

  /** Distinct, in rising order. */
  get cases(): readonly SwitchCase[] {
    return this.payload as readonly SwitchCase[];
  }
}

export class Block {
  readonly id: number;
  phis: Inst[];
  /** In order. The last is the terminator. */
  insts: Inst[];
  /** Neither list names a block twice. */
  preds: Block[];
  succs: Block[];

  constructor(id: number) {
    this.id = id;
    this.phis = emptyList();
    this.insts = emptyList();
    this.preds = emptyList();
    this.succs = emptyList();
  }

  get terminator(): Inst {
    return this.insts[this.insts.length - 1];
  }
}

/**
 * V8 takes a field to be constant until one is first assigned, and then throws away all the optimised code that reads
 * it. So each is assigned here, in a sample that its class keeps, as V8 forgets a shape that no object has.
 */
for (const sample of [new Inst(0, Op.Const, Ty.Void, NO_ARGS, 0, null), new Block(0)]) {
  for (const [field, value] of Object.entries(sample)) Reflect.set(sample, field, typeof value === "number" ? 1 : {});
  Object.defineProperty(sample.constructor, "sample", { value: sample });
}

const INT32_MIN = -0x80000000;
const INT32_MAX = 0x7fffffff;

export class Func {
  /** Such as `Ring<u8, 4>.push` or `std.mem.copy`. */
  readonly name: string;
  params: Inst[];
  results: Ty[];
  /** The first is the entry, which has no predecessor. Each can be reached from it. */
  blocks: Block[];
  /** Its `Slot` leaves. */
  slots: Inst[];
  /** By parameter number, where known: how many bytes a pointer is sure to point to. */
  validBytes: number[];
  /** Null for a function that only MIR calls, whose calling convention is the backend's choice. */
  linkage: CLinkage | null;
  /** A hint that little time can be spent in its own code, so its size matters more than its speed. */
  cold: boolean;
  location: Location | null;
  /** The source module that declares it, such as `main`, `model.user` or `std.mem`. */
  sourceModule: string;
  idLimit: number;
  blockLimit: number;
  private readonly smallConstants: Map<number, Inst>;
  private largeConstants: (Map<bigint, Inst> | undefined)[] | null;
  private addresses: Map<DataObject, Inst> | null;

  constructor(name: string, params: readonly Ty[], results: Ty[]) {
    this.name = name;
    this.params = params.map((type, index) => new Inst(index, Op.Param, type, NO_ARGS, index, null));
    this.results = results;
    this.blocks = [];
    this.slots = emptyList();
    this.validBytes = [];
    this.linkage = null;
    this.cold = false;
    this.location = null;
    this.sourceModule = "";
    this.idLimit = params.length;
    this.blockLimit = 0;
    this.smallConstants = new Map();
    this.largeConstants = null;
    this.addresses = null;
  }

  addBlock(): Block {
    const block = new Block(this.blockLimit++);
    this.blocks.push(block);
    return block;
  }

  /** A new instruction that is in no block yet. */
  create(op: Op, type: Ty, args: Inst[], imm: number, location: Location | null): Inst {
    return new Inst(this.idLimit++, op, type, args, imm, location);
  }

  append(block: Block, op: Op, type: Ty, args: Inst[], imm: number, location: Location | null): Inst {
    const inst = new Inst(this.idLimit++, op, type, args, imm, location);
    inst.block = block;
    (op === Op.Phi ? block.phis : block.insts).push(inst);
    return inst;
  }

  addSlot(slot: StackSlot): Inst {
    const inst = this.create(Op.Slot, Ty.Ptr, NO_ARGS, 0, null);
    inst.payload = slot;
    this.slots.push(inst);
    return inst;
  }

  /** The one `Data` leaf for this object. */
  address(data: DataObject): Inst {
    this.addresses ??= new Map();
    let inst = this.addresses.get(data);
    if (inst === undefined) {
      inst = this.create(Op.Data, Ty.Ptr, NO_ARGS, 0, null);
      inst.payload = data;
      this.addresses.set(data, inst);
    }
    return inst;
  }

  /** The one `Const` leaf with these low bits, so equal constants are `===`. */
  constant(type: Ty, bits: bigint): Inst {
    // Every operation on a bigint is a call into V8's runtime, so the usual constant gets only this one.
    const small = Number(bits);
    if ((small | 0) === small || (type <= Ty.I32 && small >>> 0 === small)) return this.int(type, small);
    const value = type === Ty.I1 ? bits & 1n : BigInt.asIntN(bitsOf(type), bits);
    if (value >= -0x80000000n && value <= 0x7fffffffn) return this.int(type, Number(value));
    this.largeConstants ??= [];
    const known = this.largeConstants[type] ?? new Map<bigint, Inst>();
    this.largeConstants[type] = known;
    let inst = known.get(value);
    if (inst === undefined) {
      inst = this.create(Op.Const, type, NO_ARGS, value < 0n ? INT32_MIN : INT32_MAX, null);
      inst.payload = value;
      known.set(value, inst);
    }
    return inst;
  }

  /** `constant` for a safe integer, and quicker. */
  int(type: Ty, bits: number): Inst {
    const width = bitsOf(type);
    if (width > 32 && (bits | 0) !== bits) return this.constant(type, BigInt(bits));
    const value = width === 1 ? bits & 1 : width < 32 ? (bits << (32 - width)) >> (32 - width) : bits | 0;
    const key = value * 16 + type;
    let inst = this.smallConstants.get(key);
    if (inst === undefined) {
      inst = this.create(Op.Const, type, NO_ARGS, value, null);
      inst.payload = BigInt(value);
      this.smallConstants.set(key, inst);
    }
    return inst;
  }

  /** Rewrites every operand to its replacement, and drops the instructions that have one. */
  applyReplacements(): void {
    for (let index = 0; index < this.blocks.length; index++) {
      const block = this.blocks[index];
      if (block.phis.length > 0) applyIn(block.phis);
      applyIn(block.insts);
    }
  }
}

function applyIn(insts: Inst[]): void {
  let kept = 0;
  for (let index = 0; index < insts.length; index++) {
    const inst = insts[index];
    if (inst.replacement !== null) continue;
    const args = inst.args;
    for (let at = args.length - 1; at >= 0; at--) if (args[at].replacement !== null) args[at] = resolve(args[at]);
    if (kept < index) insts[kept] = inst;
    kept++;
  }
  if (kept < insts.length) insts.length = kept;
}

/** Follows `replacement` to its end. */
export function resolve(inst: Inst): Inst {
  if (inst.replacement === null) return inst;
  let last = inst;
  while (last.replacement !== null) last = last.replacement;
  for (let step = inst; step.replacement !== null && step.replacement !== last; ) {
    const next: Inst = step.replacement;
    step.replacement = last;
    step = next;
  }
  return last;
}

/** Adds an edge. The caller gives each phi of `to` its operand. */
export function link(from: Block, to: Block): void {
  from.succs.push(to);
  to.preds.push(from);
}

const floatBytes = new DataView(new ArrayBuffer(8));

/** The `Inst.value` of a float constant. */
export function floatToBits(type: Ty, value: number): bigint {
  if (type === Ty.F32) floatBytes.setFloat32(0, value);
  else floatBytes.setFloat64(0, value);
  return type === Ty.F32 ? BigInt(floatBytes.getInt32(0)) : floatBytes.getBigInt64(0);
}

export function bitsToFloat(type: Ty, bits: bigint): number {
  if (type === Ty.F32) floatBytes.setInt32(0, Number(bits));
  else floatBytes.setBigInt64(0, bits);
  return type === Ty.F32 ? floatBytes.getFloat32(0) : floatBytes.getFloat64(0);
}
