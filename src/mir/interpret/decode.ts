/**
 * A function decoded for the interpreter: a flat list of steps over a frame of 64-bit cells. A cell holds a value in
 * the form of `Inst.value`, and a vector takes two. A frame starts with the parameters, then slots, then constants.
 */
import type { Block, Func, Inst } from "../ir.ts";
import { OPS, Op } from "../opcodes.ts";
import { bitsOf, isVector, sizeOf, Ty } from "../types.ts";
import type { Memory } from "./memory.ts";

/** The common operations have actions of their own, which need no bigint. The rest go through `evaluate.ts`. */
export enum Action {
  Add,
  Subtract,
  And,
  Or,
  Xor,
  Equal,
  SignedLess,
  UnsignedLess,
  ZeroExtend,
  Select,
  PointerAdd,
  Load,
  Store,
  Check,
  Jump,
  Branch,
  Other,
}

export interface Edge {
  /** The index of the first step of the block that it leads to. */
  target: number;
  /** The cells that its phis read and write, all at once. */
  readonly sources: readonly number[];
  readonly destinations: readonly number[];
}

export interface DecodedInst {
  readonly action: Action;
  readonly inst: Inst;
  /** The cells of its value and of its operands. */
  readonly cell: number;
  readonly operands: readonly number[];
  /** The bits of an addition or of what is extended; the bytes of an access; for a comparison, 1 to negate it. */
  readonly detail: number;
  readonly edges: readonly Edge[];
  /** For a call: the cell of each result, or a hole where it is not read. */
  readonly results: number[];
}

export class DecodedFunction {
  readonly func: Func;
  readonly steps: DecodedInst[] = [];
  /** The frame's first cells as pairs of words, with the constants filled in. */
  readonly template: Int32Array;
  cellCount = 0;
  /** By id. */
  private readonly cells: number[];

  constructor(func: Func, memory: Memory) {
    this.func = func;
    this.cells = new Array(func.idLimit).fill(-1);
    for (const leaf of [...func.params, ...func.slots]) this.cellOf(leaf);
    const initial: bigint[] = new Array(this.cellCount).fill(0n);
    for (const block of func.blocks) {
      for (const inst of block.phis.concat(block.insts)) {
        for (const arg of inst.args) {
          if (arg.op === Op.Const) initial[this.cellOf(arg)] = arg.value;
          else if (arg.op === Op.Data) initial[this.cellOf(arg)] = memory.addressOf(arg.data);
        }
      }
    }
    this.template = new Int32Array(BigInt64Array.from(initial).buffer);
    const starts: number[] = new Array(func.blockLimit);
    for (const block of func.blocks) {
      starts[block.id] = this.steps.length;
      this.decodeBlock(block);
    }
    for (const { edges } of this.steps) for (const edge of edges) edge.target = starts[edge.target];
  }

  private cellOf(inst: Inst): number {
    if (this.cells[inst.id] < 0) {
      this.cells[inst.id] = this.cellCount;
      this.cellCount += cellsFor(inst.type);
    }
    return this.cells[inst.id];
  }

  private decodeBlock(block: Block): void {
    const calls = new Map<Inst, DecodedInst>();
    for (const inst of block.insts) {
      const cell = inst.type === Ty.Void ? 0 : this.cellOf(inst);
      if (inst.op === Op.Result) {
        (calls.get(inst.args[0]) as DecodedInst).results[inst.imm] = cell;
        continue;
      }
      const operands = inst.args.map((arg) => this.cellOf(arg));
      // `a <= b` is `!(b < a)`.
      if ((inst.op === Op.SLe || inst.op === Op.ULe) && inst.type === Ty.I1) operands.reverse();
      const edges = OPS[inst.op].terminator ? block.succs.map((succ) => this.edge(block, succ)) : [];
      const step = { action: actionOf(inst), inst, cell, operands, detail: detailOf(inst), edges, results: [] };
      if (inst.op === Op.Call || inst.op === Op.Runtime) calls.set(inst, step);
      this.steps.push(step);
    }
  }

  /** Its target is the block's id until every block has its place. */
  private edge(from: Block, to: Block): Edge {
    const index = to.phis.length > 0 ? to.preds.indexOf(from) : 0;
    const cellsOf = (inst: Inst): number[] => {
      const cell = this.cellOf(inst);
      return Array.from({ length: cellsFor(inst.type) }, (_, at) => cell + at);
    };
    const sources = to.phis.flatMap((phi) => cellsOf(phi.args[index]));
    return { target: to.id, sources, destinations: to.phis.flatMap(cellsOf) };
  }
}

const ACTIONS: ReadonlyMap<Op, Action> = new Map([
  [Op.Add, Action.Add],
  [Op.Sub, Action.Subtract],
  [Op.And, Action.And],
  [Op.Or, Action.Or],
  [Op.Xor, Action.Xor],
  [Op.Eq, Action.Equal],
  [Op.Ne, Action.Equal],
  [Op.SLt, Action.SignedLess],
  [Op.SLe, Action.SignedLess],
  [Op.ULt, Action.UnsignedLess],
  [Op.ULe, Action.UnsignedLess],
  [Op.ZExt, Action.ZeroExtend],
  [Op.Select, Action.Select],
  [Op.PtrAdd, Action.PointerAdd],
  [Op.Load, Action.Load],
  [Op.Store, Action.Store],
  [Op.Check, Action.Check],
  [Op.Jump, Action.Jump],
  [Op.Branch, Action.Branch],
]);

/** A cell holds 64 bits. */
export function cellsFor(type: Ty): number {
  return isVector(type) ? sizeOf(type) / 8 : 1;
}

function actionOf({ op, type }: Inst): Action {
  return isVector(type) && op !== Op.Load ? Action.Other : (ACTIONS.get(op) ?? Action.Other);
}

function detailOf({ op, type, args }: Inst): number {
  if (op === Op.Load || op === Op.Store) return sizeOf(op === Op.Load ? type : args[1].type);
  if (OPS[op].shape === "intCompare") return op === Op.Ne || op === Op.SLe || op === Op.ULe ? 1 : 0;
  return bitsOf(op === Op.ZExt ? args[0].type : type);
}
