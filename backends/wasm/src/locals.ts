/**
 * Decides where each value lives. One with a single use nearby is folded: computed on the operand stack at that use.
 * The others share locals by linear scan, since an engine allows a function only 50,000 of them.
 */
import { type Block, type Func, type Inst, OPS, Op, Ty } from "zero-compiler/backend";
import { type ValueType, valueType } from "./opcodes.ts";
import type { Structure } from "./structure.ts";

/** Folded operands are written by recursion. */
const DEEPEST_FOLD = 32;

/** Whether the code for an instruction may push an operand more than once. */
function rereadsOperands({ op, type }: Inst): boolean {
  if (op === Op.Mul) return type === Ty.I8x16;
  if (op === Op.ByteSwap || op === Op.Copy || op === Op.Fill || op === Op.Switch) return true;
  return OPS[op].shape === "intBinary" && OPS[op].traps;
}

export class Locals {
  /** The types of the locals that follow the parameters. */
  readonly types: ValueType[] = [];
  private readonly func: Func;
  /** The rest are by id. */
  private readonly indices: Int32Array;
  private readonly uses: Int32Array;
  private readonly folded: Uint8Array;
  /** When the instruction runs. Blocks in order take one tick for each instruction. */
  private readonly time: Int32Array;
  private readonly lastUse: Int32Array;

  constructor(func: Func, structure: Structure) {
    this.func = func;
    this.indices = new Int32Array(func.idLimit);
    this.uses = new Int32Array(func.idLimit);
    this.folded = new Uint8Array(func.idLimit);
    this.time = new Int32Array(func.idLimit);
    this.lastUse = new Int32Array(func.idLimit);
    for (const param of func.params) this.indices[param.id] = param.imm;
    let clock = 0;
    for (const { phis, insts } of structure.order) {
      for (const inst of insts) this.time[inst.id] = ++clock;
      for (const inst of [...phis, ...insts]) for (const arg of inst.args) this.uses[arg.id]++;
    }
    for (const block of structure.order) this.fold(block);
    this.allocate(this.lifetimes(structure));
  }

  isFolded(inst: Inst): boolean {
    return this.folded[inst.id] === 1;
  }

  indexOf(inst: Inst): number {
    return this.indices[inst.id];
  }

  /** A local that no value shares. */
  add(type: ValueType): number {
    return this.func.params.length + this.types.push(type) - 1;
  }

  /** A folded instruction takes the time of its user. A load may move that far only if nothing writes on the way. */
  private fold({ insts }: Block): void {
    const { time } = this;
    const users = new Map<Inst, { user: Inst; depth: number }>();
    let nextWrite = Number.POSITIVE_INFINITY;
    for (const inst of insts.toReversed()) {
      const use = this.uses[inst.id] === 1 ? users.get(inst) : undefined;
      const folds =
        use !== undefined &&
        use.depth < DEEPEST_FOLD &&
        !rereadsOperands(use.user) &&
        (OPS[inst.op].pure || (inst.op === Op.Load && time[use.user.id] <= nextWrite));
      if (folds) {
        this.folded[inst.id] = 1;
        time[inst.id] = time[use.user.id];
      }
      if (OPS[inst.op].writes) nextWrite = time[inst.id];
      for (const arg of inst.args) users.set(arg, { user: inst, depth: folds ? use.depth + 1 : 0 });
    }
  }

  /** The values that need a local, each with the time of its first write. It fills in `lastUse`. */
  private lifetimes({ order, loops, loopEnd }: Structure): { value: Inst; start: number }[] {
    const { time, lastUse } = this;
    const endOf = (block: Block): number => time[block.terminator.id];
    const keep = (value: Inst, block: Block, at: number): void => {
      if (value.block === null) return;
      // A value from outside a loop must outlast it.
      let until = at;
      for (
        let loop = loops.innermost[block.id];
        loop !== null && !loops.contains(loop, value.block);
        loop = loop.parent
      ) {
        until = endOf(order[loopEnd[loop.header.id]]) + 1;
      }
      lastUse[value.id] = Math.max(lastUse[value.id], until);
    };
    const values: { value: Inst; start: number }[] = [];
    for (const block of order) {
      const ends = block.preds.map(endOf);
      for (const phi of block.phis) {
        for (const [index, pred] of block.preds.entries()) {
          keep(phi.args[index], pred, ends[index]);
          lastUse[phi.id] = Math.max(lastUse[phi.id], ends[index]);
        }
        values.push({ value: phi, start: ends.reduce((least, end) => Math.min(least, end)) });
      }
      for (const inst of block.insts) {
        for (const arg of inst.args) keep(arg, block, time[inst.id]);
        if (inst.type === Ty.Void || this.isFolded(inst)) continue;
        // A call's results leave the stack as it returns.
        values.push({ value: inst, start: time[(inst.op === Op.Result ? inst.args[0] : inst).id] });
      }
    }
    return values;
  }

  private allocate(values: { value: Inst; start: number }[]): void {
    for (const { value, start } of values) this.lastUse[value.id] = Math.max(this.lastUse[value.id], start);
    const dying = values
      .map(({ value }) => value)
      .sort((left, right) => this.lastUse[left.id] - this.lastUse[right.id]);
    const free: Partial<Record<ValueType, number[]>> = {};
    const freeOf = ({ type }: Inst): number[] => {
      free[valueType(type)] ??= [];
      return free[valueType(type)] as number[];
    };
    let dead = 0;
    for (const { value, start } of values.sort((left, right) => left.start - right.start)) {
      for (; this.lastUse[dying[dead].id] < start; dead++) freeOf(dying[dead]).push(this.indexOf(dying[dead]));
      this.indices[value.id] = freeOf(value).pop() ?? this.add(valueType(value.type));
    }
  }
}
