/**
 * Numbers the points of a function and finds exactly where each value is live, by walking back from its uses to its
 * definition. That costs only as much as the value is live, and most values never leave their block.
 * Thousands of values across thousands of blocks would still be quadratic, so past a budget it settles for a bound.
 */
import {
  FIRST_SLOT,
  IN_REGISTER,
  type MachineBlock,
  type MachineFunction,
  type MachineInst,
  type Operand,
  POINTS_PER_INST,
  READ_POINT,
  Role,
  type Value,
  WRITE_POINT,
} from "../ir.ts";

/** The points from `from` up to but excluding `to`, over which one value stays in one location. */
export class LiveRange {
  readonly value: Value;
  readonly from: number;
  to: number;
  /** The value's first operand at or after `from`. */
  readonly operands: Operand | null;
  /** The next range of the same value. */
  nextOfValue: LiveRange | null;
  /** The next range of the same bundle. */
  next: LiveRange | null;
  location: number;

  constructor(value: Value, from: number, to: number, operands: Operand | null) {
    this.value = value;
    this.from = from;
    this.to = to;
    this.operands = operands;
    this.nextOfValue = null;
    this.next = null;
    this.location = 0;
  }

  /** Ends this range at `point`, and returns the rest. */
  splitAt(point: number): LiveRange {
    let operand = this.operands;
    while (operand !== null && operand.point < point) operand = operand.nextOfValue;
    const rest = new LiveRange(this.value, point, this.to, operand);
    rest.nextOfValue = this.nextOfValue;
    rest.next = this.next;
    this.nextOfValue = rest;
    this.to = point;
    return rest;
  }
}

/** How many blocks the walks of one function may pass. */
const WALK_BUDGET = 1 << 20;

export class Liveness {
  /** By instruction number. */
  readonly insts: MachineInst[] = [];
  private readonly owners: MachineBlock[] = [];
  /** By value id: its first range. Null for a constant that never needs a register of its own. */
  readonly ranges: (LiveRange | null)[] = [];
  private readonly blocks: MachineBlock[];
  /** By block index: the id of the last value found live there. */
  private readonly liveIn: number[];
  private readonly liveOut: number[];
  private walked = 0;

  constructor({ blocks, values }: MachineFunction) {
    this.blocks = blocks;
    this.liveIn = new Array(blocks.length).fill(-1);
    this.liveOut = new Array(blocks.length).fill(-1);
    for (let index = 0; index < blocks.length; index++) this.number(blocks[index]);
    for (let index = blocks.length - 1; index >= 0; index--) linkOperands(blocks[index]);
    for (let id = 0; id < values.length; id++) this.ranges.push(this.findRanges(values[id]));
  }

  instAt(point: number): MachineInst {
    return this.insts[(point / POINTS_PER_INST) | 0];
  }

  blockAt(point: number): MachineBlock {
    return this.owners[(point / POINTS_PER_INST) | 0];
  }

  private number(block: MachineBlock): void {
    block.from = this.insts.length * POINTS_PER_INST;
    const { insts, owners } = this;
    for (let index = 0, own = block.insts; index < own.length; index++) {
      insts.push(own[index]);
      owners.push(block);
    }
    block.to = this.insts.length * POINTS_PER_INST;
  }

  private findRanges(value: Value): LiveRange | null {
    const first = value.operands;
    if (first === null) return null;
    if (first.role !== Role.Def && first.role !== Role.PhiDef) {
      if (value.constant === null) throw new Error(`value ${value.id} is used before it is defined`);
      if (first.constraint !== IN_REGISTER) return null;
      return new LiveRange(value, first.point - (first.role === Role.LateUse ? 1 : 0), first.point + 1, first);
    }
    let last = first;
    while (last.nextOfValue !== null) last = last.nextOfValue;
    if (last.block === first.block) return new LiveRange(value, first.point, last.point + 1, first);
    if (this.walked > WALK_BUDGET) return new LiveRange(value, first.point, latestNeed(first, last), first);
    const lastIndex = this.markLiveBlocks(value.id, first);
    this.walked += lastIndex - first.block.index;
    return this.joinLiveBlocks(value, first, lastIndex);
  }

  /** Returns the index of the last block where the value is live. */
  private markLiveBlocks(id: number, def: Operand): number {
    const { liveIn, liveOut } = this;
    const worklist: MachineBlock[] = [];
    let last = 0;
    liveIn[def.block.index] = id;
    for (let use = def.nextOfValue; use !== null; use = use.nextOfValue) {
      if (liveIn[use.block.index] === id) continue;
      liveIn[use.block.index] = id;
      worklist.push(use.block);
    }
    for (let block = worklist.pop(); block !== undefined; block = worklist.pop()) {
      if (block.index > last) last = block.index;
      for (let at = 0; at < block.preds.length; at++) {
        const pred = block.preds[at];
        liveOut[pred.index] = id;
        if (liveIn[pred.index] === id) continue;
        liveIn[pred.index] = id;
        worklist.push(pred);
      }
    }
    return last;
  }

  private joinLiveBlocks(value: Value, def: Operand, lastIndex: number): LiveRange {
    const first = new LiveRange(value, def.point, def.block.to, def);
    let range = first;
    let operand: Operand | null = def;
    for (let index = def.block.index; index <= lastIndex; index++) {
      if (this.liveIn[index] !== value.id) continue;
      const block = this.blocks[index];
      if (range.to < block.from) {
        range.nextOfValue = new LiveRange(value, block.from, block.to, operand);
        range = range.nextOfValue;
      }
      for (; operand !== null && operand.block === block; operand = operand.nextOfValue) range.to = operand.point + 1;
      if (this.liveOut[index] === value.id) range.to = block.to;
    }
    return first;
  }
}

/** A value is dead after its last use, and after any loop around that use which its definition is not in. */
function latestNeed(def: Operand, last: Operand): number {
  let end = last.point + 1;
  for (let loop = last.block.loop; loop !== null && loop.header.index > def.block.index; loop = loop.parent) {
    end = loop.last.to;
  }
  return end;
}

/** Called on blocks from last to first. */
function linkOperands(block: MachineBlock): void {
  for (let at = 0; at < block.succs.length; at++) {
    const { phis, preds } = block.succs[at];
    if (phis.length === 0) continue;
    const edge = preds.indexOf(block);
    for (let index = 0; index < phis.length; index++) link(phis[index].args[edge], block.to - 1);
  }
  let point = block.to;
  for (let index = block.insts.length - 1; index >= 0; index--) {
    point -= POINTS_PER_INST;
    for (let operand = block.insts[index].operands; operand !== null; operand = operand.next) {
      // A value gets to and from a fixed register by a move, so it is itself read earlier or written later.
      if (operand.constraint < FIRST_SLOT) link(operand, operand.role === Role.Def ? point + POINTS_PER_INST : point);
      else link(operand, point + (operand.role === Role.Use ? READ_POINT : WRITE_POINT));
    }
  }
  for (let index = 0; index < block.phis.length; index++) link(block.phis[index].def, block.from);
}

function link(operand: Operand, point: number): void {
  const { value } = operand;
  let previous: Operand | null = null;
  let next = value.operands;
  for (; next !== null && next.point < point; next = next.nextOfValue) previous = next;
  operand.point = point;
  operand.nextOfValue = next;
  if (previous === null) value.operands = operand;
  else previous.nextOfValue = operand;
}
