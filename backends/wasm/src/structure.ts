/**
 * Recovers nested scopes from a reducible graph. Blocks are laid out in topological order with each loop in one piece.
 * A back edge then continues a `loop` that starts at its header, and a forward edge leaves a `block` that ends just
 * before its target. Only the start of a `block` is free, so it moves up until the scopes nest.
 */
import { type Block, Dominators, type Func, type Loop, Loops, Op } from "zero-compiler/backend";

export interface Region {
  readonly kind: "loop" | "block";
  /** Where a branch to it goes. */
  readonly target: Block;
}

export interface Structure {
  readonly order: readonly Block[];
  /** By block id: its place in `order`. */
  readonly place: Int32Array;
  readonly loops: Loops;
  /** By place: the regions that open before that block, innermost first, and how many close after it. */
  readonly opens: readonly Region[][];
  readonly closes: Int32Array;
  /** By the id of a loop's header: the place of its last block. */
  readonly loopEnd: Int32Array;
}

export function recoverStructure(func: Func): Structure {
  const dominators = new Dominators(func);
  const loops = new Loops(func, dominators);
  const order = layOut(dominators.order, loops);
  const place = new Int32Array(func.blockLimit);
  for (const [index, block] of order.entries()) place[block.id] = index;
  const loopEnd = new Int32Array(func.blockLimit);
  for (const { header, blocks } of loops.all) loopEnd[header.id] = place[header.id] + blocks.length - 1;

  const opens = order.map((): Region[] => []);
  const closes = new Int32Array(order.length);
  /** The regions so far that no other holds, as their first and last places. */
  const outermost: [number, number][] = [];
  const add = (region: Region, from: number, last: number): void => {
    let first = from;
    for (let top = outermost.at(-1); top !== undefined && top[1] >= first; top = outermost.at(-1)) {
      first = Math.min(first, top[0]);
      outermost.pop();
    }
    outermost.push([first, last]);
    opens[first].push(region);
    closes[last]++;
  };
  for (const [index, block] of order.entries()) {
    let loop = loops.innermost[block.id];
    for (; loop !== null && loopEnd[loop.header.id] === index; loop = loop.parent) {
      add({ kind: "loop", target: loop.header }, place[loop.header.id], index);
    }
    const next = order[index + 1];
    if (next === undefined) break;
    const first = next.preds.reduce((least, pred) => Math.min(least, place[pred.id]), index);
    // The block before can fall through, unless it branches by table.
    if (first < index || block.terminator.op === Op.Switch) add({ kind: "block", target: next }, first, index);
  }
  return { order, place, loops, opens, closes, loopEnd };
}

/** Reverse postorder, with the blocks of each loop pulled up behind its header. */
function layOut(reversePostorder: readonly Block[], loops: Loops): Block[] {
  const members = new Map<Loop | null, (Block | Loop)[]>([[null, []]]);
  for (const block of reversePostorder) {
    const loop = loops.innermost[block.id];
    if (loop?.header === block) {
      members.get(loop.parent)?.push(loop);
      members.set(loop, []);
    }
    members.get(loop)?.push(block);
  }
  const order: Block[] = [];
  const pending = members.get(null)?.reverse() ?? [];
  for (let item = pending.pop(); item !== undefined; item = pending.pop()) {
    if (!("header" in item)) order.push(item);
    else for (const member of members.get(item)?.reverse() ?? []) pending.push(member);
  }
  return order;
}
