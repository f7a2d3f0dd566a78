/**
 * Turns MIR's control flow into empty machine blocks, with each loop contiguous and a static estimate of each block's
 * frequency.
 */
import {
  type Block,
  type Func,
  type Inst,
  type Loop,
  Loops,
  NO_ARGS,
  Op,
  reversePostorder,
  Ty,
} from "../../src/backend/index.ts";
import { MachineBlock, type MachineLoop } from "./ir.ts";

export interface Flow {
  readonly blocks: MachineBlock[];
  /** By machine block index. */
  readonly sources: Block[];
  /** By MIR block id. */
  readonly machineBlocks: MachineBlock[];
}

/** The `imm` of a call into the runtime that reaches the system. Its path is taken to be the less likely. */
export const ENTERS_SYSTEM = 1;

export const ASSUMED_TRIP_COUNT = 8;
const MAX_PREDS = 64;
const RARE_SHARE = 1 / 1024;
/** Frequencies stay in a range where sums and quotients of them are still exact enough to compare. */
const LEAST_FREQUENCY = 1e-6;
const GREATEST_FREQUENCY = 1e12;

export function buildFlow(func: Func, withPreheaders: boolean): Flow {
  const order = withPreheaders ? addPreheaders(func, reversePostorder(func)) : reversePostorder(func);
  const loops = new Loops(func, { order, rank: rankOf(func, order) });
  const sources = loops.all.length === 0 ? order : gatherLoops(func, order, loops);
  const blocks: MachineBlock[] = [];
  const machineBlocks: MachineBlock[] = new Array(func.blockLimit);
  for (let index = 0; index < sources.length; index++) {
    const block = new MachineBlock(index, LEAST_FREQUENCY);
    blocks.push(block);
    machineBlocks[sources[index].id] = block;
  }
  const flow = { blocks, sources, machineBlocks };
  for (let index = 0; index < sources.length; index++) connect(flow, blocks[index], loops.innermost[sources[index].id]);
  markRareBlocks(flow);
  estimateFrequencies(flow);
  return flow;
}

function rankOf(func: Func, order: Block[]): number[] {
  const rank: number[] = new Array(func.blockLimit).fill(0);
  for (let index = 0; index < order.length; index++) rank[order[index].id] = index;
  return rank;
}

/** Gives each branch into a loop a block of its own, where the loop's constants can be set. This changes the MIR. */
function addPreheaders(func: Func, order: Block[]): Block[] {
  const rank = rankOf(func, order);
  const extended: Block[] = [];
  for (let index = 0; index < order.length; index++) {
    const block = order[index];
    const { preds } = block;
    let isHeader = false;
    for (let at = 0; at < preds.length; at++) isHeader ||= rank[preds[at].id] >= index;
    for (let at = 0; isHeader && at < preds.length; at++) {
      const pred = preds[at];
      if (rank[pred.id] >= index || pred.succs.length === 1) continue;
      const preheader = func.addBlock();
      func.append(preheader, Op.Jump, Ty.Void, NO_ARGS, 0, pred.terminator.location);
      preheader.preds.push(pred);
      preheader.succs.push(block);
      pred.succs[pred.succs.indexOf(block)] = preheader;
      preds[at] = preheader;
      extended.push(preheader);
    }
    extended.push(block);
  }
  return extended;
}

/** Reorders reverse postorder so that nothing stands between the blocks of a loop. */
function gatherLoops(func: Func, order: Block[], loops: Loops): Block[] {
  const gathered = order.slice();
  // The next free place in each loop, by the id of its header. The entry stands for the function.
  const cursor: number[] = new Array(func.blockLimit).fill(0);
  const entry = order[0].id;
  for (let index = 0; index < order.length; index++) {
    const block = order[index];
    const loop = loops.innermost[block.id];
    if (loop !== null && loop.header === block) {
      const outer = loop.parent === null ? entry : loop.parent.header.id;
      cursor[block.id] = cursor[outer];
      cursor[outer] += loop.blocks.length;
    }
    gathered[cursor[loop === null ? entry : loop.header.id]++] = block;
  }
  return gathered;
}

function connect({ sources, machineBlocks }: Flow, block: MachineBlock, loop: Loop | null): void {
  const source = sources[block.index];
  for (let at = 0; at < source.preds.length; at++) block.preds.push(machineBlocks[source.preds[at].id]);
  for (let at = 0; at < source.succs.length; at++) block.succs.push(machineBlocks[source.succs[at].id]);
  if (loop === null) return;
  if (loop.header !== source) {
    block.loop = machineBlocks[loop.header.id].loop;
    return;
  }
  const parent = loop.parent === null ? null : machineBlocks[loop.parent.header.id].loop;
  const last = machineBlocks[sources[block.index + loop.blocks.length - 1].id];
  block.loop = { header: block, parent, last, innermost: loop.children.length === 0 };
}

export function contains(loop: MachineLoop, block: MachineBlock): boolean {
  return block.index >= loop.header.index && block.index <= loop.last.index;
}

/** The innermost loop that holds both. A loop's header comes after those of the loops around it. */
export function commonLoop(first: MachineLoop | null, second: MachineLoop | null): MachineLoop | null {
  let one = first;
  let other = second;
  while (one !== other && one !== null && other !== null) {
    if (one.header.index > other.header.index) one = one.parent;
    else other = other.parent;
  }
  return one === other ? one : null;
}

function markRareBlocks({ blocks, sources }: Flow): void {
  for (let index = blocks.length - 1; index > 0; index--) {
    const { succs } = blocks[index];
    let rare = succs.length > 0 || sources[index].terminator.op === Op.Trap;
    for (let at = 0; rare && at < succs.length; at++) rare = succs[at].rare;
    blocks[index].rare = rare;
  }
}

/** The outermost loop that an edge leaves. */
function loopLeft(from: MachineBlock, to: MachineBlock): MachineLoop | null {
  let left: MachineLoop | null = null;
  for (let loop = from.loop; loop !== null && !contains(loop, to); loop = loop.parent) left = loop;
  return left;
}

/** A loop multiplies the frequency of its entries, and its exits share that of its entries evenly. */
function estimateFrequencies(flow: Flow): void {
  const { blocks } = flow;
  const exitCounts: number[] = new Array(blocks.length).fill(0);
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    for (let at = 0; block.loop !== null && at < block.succs.length; at++) {
      const left = loopLeft(block, block.succs[at]);
      if (left !== null && !block.succs[at].rare) exitCounts[left.header.index]++;
    }
  }
  blocks[0].frequency = 1;
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    const { succs } = block;
    if (block.loop !== null && block.loop.header === block) {
      block.frequency = Math.min(block.frequency * ASSUMED_TRIP_COUNT, GREATEST_FREQUENCY);
    }
    if (succs.length > 1) block.shares = sharesOf(flow, block);
    for (let at = 0; at < succs.length; at++) {
      const succ = succs[at];
      if (succ.index <= index) continue;
      const left = succ.rare ? null : loopLeft(block, succ);
      if (left === null) succ.frequency += block.frequency * block.shares[at];
      else succ.frequency += left.header.frequency / ASSUMED_TRIP_COUNT / exitCounts[left.header.index];
    }
  }
}

function sharesOf(flow: Flow, block: MachineBlock): number[] {
  const shares: number[] = [];
  let total = 0;
  for (let at = 0; at < block.succs.length; at++) {
    shares.push(likelihood(flow, block, at));
    total += shares[at];
  }
  for (let at = 0; at < shares.length; at++) shares[at] /= total;
  return shares;
}

/** The weight of one edge among those of its block. */
function likelihood({ sources }: Flow, block: MachineBlock, at: number): number {
  const succ = block.succs[at];
  if (succ.rare) return RARE_SHARE;
  if (block.loop !== null && !contains(block.loop, succ)) return 1 / ASSUMED_TRIP_COUNT;
  const share = succ.preds.length === 1 ? shareOfCalls(sources[succ.index]) : 1;
  if (share < 1) return share;
  if (returnsConstants(sources[succ.index], sources[block.index])) return 1 / 4;
  const { op, args } = sources[block.index].terminator;
  return op === Op.Branch && isUnlikely(args[0], at === 0) ? 0.6 : 1;
}

/** Two values are more often different than equal, and a number is more often not negative. */
function isUnlikely({ op, args }: Inst, outcome: boolean): boolean {
  if (op === Op.Eq || op === Op.Ne) return outcome === (op === Op.Eq);
  if (op !== Op.SLt && op !== Op.SLe) return false;
  const bound = args[outcome ? 1 : 0];
  return bound.op === Op.Const && bound.imm <= 0;
}

function shareOfCalls({ insts }: Block): number {
  for (let index = 0; index < insts.length; index++) {
    const inst = insts[index];
    if (inst.op === Op.Call && inst.callee.cold) return inst.imm === ENTERS_SYSTEM ? 1 / 4 : 1 / 32;
  }
  return 1;
}

/** Ball and Larus's return heuristic: such an edge is mostly that of an error, or of an absent value. */
function returnsConstants(block: Block, from: Block): boolean {
  const { op, args } = block.insts[0];
  if (op !== Op.Return || args.length === 0 || block.preds.length > MAX_PREDS) return false;
  const edge = block.preds.indexOf(from);
  return args.every((arg) => (arg.block === block ? arg.args[edge] : arg).op === Op.Const);
}
