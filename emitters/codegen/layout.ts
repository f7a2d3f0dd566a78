/**
 * The order of blocks in memory, after Pettis and Hansen: the most frequent edges become fall-throughs, and so join
 * blocks into chains. Inner loops go first and each ends as one chain, which keeps it contiguous. A loop comes out
 * rotated where that saves a taken branch on each iteration.
 */
import { commonLoop } from "./flow.ts";
import type { MachineBlock, MachineLoop } from "./ir.ts";

/** A fall-through saves an unconditional jump altogether, but only turns a conditional one around. */
const JUMP_WEIGHT = 2;
/** Rotating a loop costs jumps at its entry and its exit. */
const BACK_WEIGHT = 0.75;
/** Guesses often tie, and then the order of the source is as good as any. */
const ADJACENT_WEIGHT = 1.05;

interface WeightedEdge {
  readonly from: MachineBlock;
  readonly to: MachineBlock;
  readonly weight: number;
}

/** What lies in a loop, or in the function, but in no loop within it. */
interface LoopLevel {
  readonly edges: WeightedEdge[];
  /** An inner loop is here by the first block of its chain, once it has one. */
  readonly blocks: MachineBlock[];
  /** Its place in the `blocks` of the level around it. */
  readonly outer: LoopLevel | null;
  readonly at: number;
}

/** Paths that end the program go last. */
export function rareLast(order: MachineBlock[]): MachineBlock[] {
  const common: MachineBlock[] = [];
  const rare: MachineBlock[] = [];
  for (let index = 0; index < order.length; index++) (order[index].rare ? rare : common).push(order[index]);
  return rare.length === 0 ? common : common.concat(rare);
}

/** `count` exceeds every block's index. */
export function chainBlocks(order: MachineBlock[], count: number): MachineBlock[] {
  if (order.length <= 2) return order;
  const chains = new Chains(count);
  const levels = findLevels(order);
  let first = order[0];
  for (let index = levels.length - 1; index >= 0; index--) {
    const { edges, blocks, outer, at } = levels[index];
    if (edges.length > 1) edges.sort(heaviestFirst);
    for (let edge = 0; edge < edges.length; edge++) chains.join(edges[edge].from, edges[edge].to);
    first = chains.joinAll(blocks);
    if (outer !== null) outer.blocks[at] = first;
  }
  const chained: MachineBlock[] = [];
  for (let block: MachineBlock | null = first; block !== null; block = chains.next[block.index]) chained.push(block);
  for (let index = 0; index < order.length; index++) if (order[index].rare) chained.push(order[index]);
  return chained;
}

function heaviestFirst(one: WeightedEdge, other: WeightedEdge): number {
  return other.weight - one.weight;
}

/** Outer ones first. */
function findLevels(order: MachineBlock[]): LoopLevel[] {
  const levels = new Map<MachineLoop | null, LoopLevel>();
  levels.set(null, { edges: [], blocks: [], outer: null, at: 0 });
  const levelOf = (loop: MachineLoop | null): LoopLevel => {
    let level = levels.get(loop);
    if (level === undefined) {
      const { parent, header } = loop as MachineLoop;
      const outer = levelOf(parent);
      level = { edges: [], blocks: [], outer, at: outer.blocks.push(header) - 1 };
      levels.set(loop, level);
    }
    return level;
  };
  for (let index = 0; index < order.length; index++) {
    const from = order[index];
    if (from.rare) continue;
    levelOf(from.loop).blocks.push(from);
    const { succs } = from;
    // Of a switch's successors, only the default can follow without a jump.
    const count = from.dispatches ? 0 : succs.length > 2 ? 1 : succs.length;
    for (let at = 0; at < count; at++) {
      const to = succs[at];
      if (to.rare || to === from) continue;
      const loop = commonLoop(from.loop, to.loop);
      let weight = from.frequency * (succs.length === 1 ? JUMP_WEIGHT : from.shares[at]);
      if (loop !== null && loop.header === to) weight *= BACK_WEIGHT;
      else if (index + 1 < order.length && order[index + 1] === to) weight *= ADJACENT_WEIGHT;
      levelOf(loop).edges.push({ from, to, weight });
    }
  }
  return [...levels.values()];
}

class Chains {
  /** All by block index. */
  readonly next: (MachineBlock | null)[];
  private readonly follows: boolean[];
  /** For a block at one end of a chain of several: the block at the other end. */
  private readonly ends: (MachineBlock | null)[];

  constructor(count: number) {
    this.next = new Array(count).fill(null);
    this.follows = new Array(count).fill(false);
    this.ends = new Array(count).fill(null);
  }

  /** Does nothing unless the first ends a chain and the second starts another. */
  join(from: MachineBlock, to: MachineBlock): void {
    const { next, follows, ends } = this;
    if (next[from.index] !== null || follows[to.index] || ends[from.index] === to) return;
    const first = ends[from.index] ?? from;
    const last = ends[to.index] ?? to;
    next[from.index] = to;
    follows[to.index] = true;
    ends[first.index] = last;
    ends[last.index] = first;
  }

  /** Joins the chains that start with any of these, and returns the first block. */
  joinAll(blocks: MachineBlock[]): MachineBlock {
    let first: MachineBlock | null = null;
    for (let index = 0; index < blocks.length; index++) {
      if (this.follows[blocks[index].index]) continue;
      if (first === null) first = blocks[index];
      else this.join(this.ends[first.index] ?? first, blocks[index]);
    }
    return first as MachineBlock;
  }
}
