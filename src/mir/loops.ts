/** The natural loops of a reducible graph. */
import type { Dominators } from "./dominators.ts";
import { type Block, emptyList, type Func } from "./ir.ts";

export interface Loop {
  readonly header: Block;
  /** The blocks with an edge back to the header. */
  readonly latches: Block[];
  /** In reverse postorder, the header first, those of inner loops included. */
  readonly blocks: Block[];
  readonly children: Loop[];
  parent: Loop | null;
  /** 1 for an outermost loop. */
  depth: number;
}

export class Loops {
  /** Inner loops come before the loops around them. */
  readonly all: Loop[];
  /** By block id: the innermost loop that holds it. */
  readonly innermost: (Loop | null)[];

  constructor(func: Func, { order, rank }: Pick<Dominators, "order" | "rank">) {
    this.all = [];
    this.innermost = new Array(func.blockLimit).fill(null);
    for (let index = order.length - 1; index > 0; index--) {
      const header = order[index];
      if (header.preds.length < 2) continue;
      const latches: Block[] = [];
      for (let at = 0; at < header.preds.length; at++) {
        if (rank[header.preds[at].id] >= index) latches.push(header.preds[at]);
      }
      if (latches.length > 0)
        this.discover({ header, latches, blocks: emptyList(), children: emptyList(), parent: null, depth: 1 });
    }
    for (let index = this.all.length - 1; index >= 0; index--) {
      const loop = this.all[index];
      if (loop.parent !== null) loop.depth = loop.parent.depth + 1;
    }
    for (let index = 0; index < order.length; index++) {
      for (let loop = this.innermost[order[index].id]; loop !== null; loop = loop.parent)
        loop.blocks.push(order[index]);
    }
  }

  /** How many loops hold the block. */
  depth(block: Block): number {
    return this.innermost[block.id]?.depth ?? 0;
  }

  /** False for null, the block of a leaf, and for a block made after the analysis. */
  contains(loop: Loop, block: Block | null): boolean {
    if (block === null || block.id >= this.innermost.length) return false;
    let around = this.innermost[block.id];
    while (around !== null && around.depth > loop.depth) around = around.parent;
    return around === loop;
  }

  /** Walks back from the latches, stepping over inner loops, which are already known. */
  private discover(loop: Loop): void {
    this.all.push(loop);
    this.innermost[loop.header.id] = loop;
    const worklist = loop.latches.slice();
    for (let block = worklist.pop(); block !== undefined; block = worklist.pop()) {
      let known = this.innermost[block.id];
      if (known === null) this.innermost[block.id] = loop;
      else {
        while (known.parent !== null) known = known.parent;
        if (known === loop) continue;
        known.parent = loop;
        loop.children.push(known);
        block = known.header;
      }
      for (let at = 0; at < block.preds.length; at++) worklist.push(block.preds[at]);
    }
  }
}
