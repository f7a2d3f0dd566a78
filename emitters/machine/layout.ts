/** The order of an allocated function's blocks in memory. */
import { MachineBlock, type MachineFunction, type MachineInst, type Move } from "./ir.ts";

/**
 * Puts the moves of each edge into a block, skips blocks that only jump, and returns the rest in order: loops stay
 * contiguous, and paths that end the program go last. From here on, `preds` and `phis` mean nothing.
 */
export function layOutBlocks(func: MachineFunction, createJump: () => MachineInst): MachineBlock[] {
  const order = placeEdgeMoves(func.blocks, createJump);
  const reached: boolean[] = new Array(func.blocks.length).fill(false);
  for (let index = 0; index < order.length; index++) {
    const { succs } = order[index];
    if (index > 0 && onlyJumps(order[index])) continue;
    for (let at = 0; at < succs.length; at++) {
      succs[at] = skipJumps(succs[at]);
      reached[succs[at].index] = true;
    }
  }
  const common = [order[0]];
  const rare: MachineBlock[] = [];
  for (let index = 1; index < order.length; index++) {
    const block = order[index];
    if (reached[block.index]) (block.rare ? rare : common).push(block);
  }
  return rare.length === 0 ? common : common.concat(rare);
}

/** A jump backwards stays, since following such jumps might never end. */
function onlyJumps({ insts, succs, from }: MachineBlock): boolean {
  return insts.length === 1 && succs.length === 1 && insts[0].before === null && succs[0].from > from;
}

function skipJumps(block: MachineBlock): MachineBlock {
  let target = block;
  while (onlyJumps(target)) target = target.succs[0];
  if (target !== block) block.succs[0] = target;
  return target;
}

function placeEdgeMoves(blocks: MachineBlock[], createJump: () => MachineInst): MachineBlock[] {
  const count = blocks.length;
  // By block index: new blocks that go just before it.
  const leaders: (MachineBlock[] | null)[] = new Array(count).fill(null);
  for (let index = 0; index < count; index++) {
    const block = blocks[index];
    for (let at = 0; block.edgeMoves !== null && at < block.succs.length; at++) {
      const moves = block.edgeMoves[at];
      if (moves === undefined) continue;
      const succ = block.succs[at];
      if (block.succs.length === 1) {
        const jump = block.insts[block.insts.length - 1];
        jump.before = jump.before === null ? moves : jump.before.concat(moves);
      } else if (succ.preds.length === 1) succ.insts[0].before = moves.concat(succ.insts[0].before ?? []);
      else {
        const edge = splitEdge(blocks, block, at, moves, createJump());
        // A back edge's moves fall into the header, so that the loop still takes one branch a trip.
        const follower =
          succ.index <= index || succ.index === index + 1 || fallsInto(block, at) ? succ.index : index + 1;
        leaders[follower] = [...(leaders[follower] ?? []), edge];
      }
    }
  }
  if (blocks.length === count) return blocks;
  const order: MachineBlock[] = [];
  for (let index = 0; index < count; index++) {
    const edges = leaders[index];
    if (edges !== null) order.push(...edges.sort((one, other) => one.frequency - other.frequency));
    order.push(blocks[index]);
  }
  return order;
}

/** Whether the block falls into another successor, which the moves of this edge should not come between. */
function fallsInto(block: MachineBlock, at: number): boolean {
  return block.succs.some((succ, other) => other !== at && succ.index === block.index + 1);
}

function splitEdge(
  blocks: MachineBlock[],
  block: MachineBlock,
  at: number,
  moves: Move[],
  jump: MachineInst,
): MachineBlock {
  const succ = block.succs[at];
  const edge = new MachineBlock(blocks.length, Math.min(block.frequency, succ.frequency));
  jump.before = moves;
  edge.insts.push(jump);
  edge.succs.push(succ);
  edge.rare = succ.rare;
  edge.loop = succ.index <= block.index ? succ.loop : null;
  block.succs[at] = edge;
  blocks.push(edge);
  return edge;
}
