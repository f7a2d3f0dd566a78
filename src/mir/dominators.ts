/** Block order and dominance. Nothing here recurses, since a function can have more blocks than Node has frames. */
import type { Block, Func } from "./ir.ts";

/** The reachable blocks, each before its successors except along back edges. First successors come first. */
export function reversePostorder(func: Func): Block[] {
  const order: Block[] = [];
  // How many successors of each block have been visited, plus one; 0 for a block not seen yet.
  const progress: number[] = new Array(func.blockLimit).fill(0);
  const stack: Block[] = [];
  let block: Block | undefined = func.blocks[0];
  progress[block.id] = 1;
  while (block !== undefined) {
    const { succs, id }: Block = block;
    let next = succs.length - progress[id];
    while (next >= 0 && progress[succs[next].id] !== 0) next--;
    if (next < 0) {
      order.push(block);
      block = stack.pop();
    } else {
      progress[id] = succs.length - next + 1;
      stack.push(block);
      block = succs[next];
      progress[block.id] = 1;
    }
  }
  return order.reverse();
}

/** The dominator tree of a reducible graph whose blocks are all reachable. */
export class Dominators {
  /** The blocks in reverse postorder. */
  readonly order: Block[];
  /** By block id: its place in `order`. */
  readonly rank: number[];
  /** By block id: its immediate dominator. The entry is its own. */
  readonly parent: Block[];
  /** By block id: its place in a preorder walk of the tree, and how many blocks it dominates. */
  private readonly first: number[];
  private readonly size: number[];

  constructor(func: Func, order: Block[] = reversePostorder(func)) {
    // Copying an array is several times quicker than filling a new one.
    const rank: number[] = new Array(func.blockLimit).fill(0);
    const first = rank.slice();
    const size = rank.slice();
    const used = rank.slice();
    const parent: Block[] = new Array(func.blockLimit).fill(order[0]);
    const count = order.length;
    for (let index = 0; index < count; index++) rank[order[index].id] = index;
    // Cooper, Harvey and Kennedy. One iteration is enough, as back edges never change dominance in a reducible graph.
    for (let index = 1; index < count; index++) {
      const { preds, id } = order[index];
      if (preds.length === 1) {
        parent[id] = preds[0];
        continue;
      }
      let common: Block | null = null;
      for (let at = preds.length - 1; at >= 0; at--) {
        let other = preds[at];
        if (rank[other.id] >= index) continue;
        common ??= other;
        while (common !== other) {
          if (rank[common.id] > rank[other.id]) common = parent[common.id];
          else other = parent[other.id];
        }
      }
      parent[id] = common as Block;
    }
    for (let index = count - 1; index > 0; index--) {
      const { id } = order[index];
      size[parent[id].id] += ++size[id];
    }
    size[order[0].id]++;
    for (let index = 1; index < count; index++) {
      const { id } = order[index];
      const above = parent[id].id;
      first[id] = first[above] + 1 + used[above];
      used[above] += size[id];
    }
    this.order = order;
    this.rank = rank;
    this.parent = parent;
    this.first = first;
    this.size = size;
  }

  /** Whether every path to `block` passes through `ancestor`. A block dominates itself. */
  dominates(ancestor: Block, block: Block): boolean {
    const distance = this.first[block.id] - this.first[ancestor.id];
    return distance >= 0 && distance < this.size[ancestor.id];
  }

  /** The blocks in preorder of the tree, with siblings in reverse postorder. */
  preorder(): Block[] {
    const blocks = this.order.slice();
    for (let index = 0; index < this.order.length; index++)
      blocks[this.first[this.order[index].id]] = this.order[index];
    return blocks;
  }
}
