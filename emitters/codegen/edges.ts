/**
 * Critical edge splitting, for the moves on an allocated function's edges. From here on, `preds` and `phis` mean
 * nothing.
 */
import { commonLoop } from "./flow.ts";
import { MachineBlock, type MachineFunction, type MachineInst, type Move } from "./ir.ts";

/** Returns the blocks that are left once those that only jump are skipped, with new ones just before their targets. */
export function placeEdgeMoves({ blocks, prologue }: MachineFunction, createJump: () => MachineInst): MachineBlock[] {
  const count = blocks.length;
  const leaders: (MachineBlock[] | undefined)[] = new Array(count);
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
        const edges = leaders[succ.index] ?? [];
        edges.push(splitEdge(blocks, block, at, moves, createJump()));
        leaders[succ.index] = edges;
      }
    }
  }
  // An empty list of moves keeps the block from being skipped.
  prologue.insts[0].before ??= [];
  const reached: boolean[] = new Array(blocks.length).fill(false);
  for (let index = 0; index < blocks.length; index++) {
    const { succs } = blocks[index];
    if (index > 0 && onlyJumps(blocks[index])) continue;
    for (let at = 0; at < succs.length; at++) {
      succs[at] = skipJumps(succs[at]);
      reached[succs[at].index] = true;
    }
  }
  const order = [blocks[0]];
  for (let index = 1; index < count; index++) {
    const edges = leaders[index];
    for (let at = 0; edges !== undefined && at < edges.length; at++) order.push(edges[at]);
    if (reached[index]) order.push(blocks[index]);
  }
  return order;
}

function isEmpty({ insts, succs }: MachineBlock): boolean {
  return insts.length === 1 && succs.length === 1 && insts[0].before === null;
}

/** A jump back to another such jump stays, since following those might never end. */
function onlyJumps(block: MachineBlock): boolean {
  return isEmpty(block) && (block.succs[0].index > block.index || !isEmpty(block.succs[0]));
}

function skipJumps(block: MachineBlock): MachineBlock {
  let target = block;
  while (onlyJumps(target)) target = target.succs[0];
  if (target !== block) block.succs[0] = target;
  return target;
}

function splitEdge(
  blocks: MachineBlock[],
  block: MachineBlock,
  at: number,
  moves: Move[],
  jump: MachineInst,
): MachineBlock {
  const succ = block.succs[at];
  const edge = new MachineBlock(blocks.length, block.frequency * block.shares[at]);
  jump.before = moves;
  edge.insts.push(jump);
  edge.succs.push(succ);
  edge.rare = succ.rare;
  edge.frameless = block.frameless;
  edge.loop = commonLoop(block.loop, succ.loop);
  block.succs[at] = edge;
  blocks.push(edge);
  return edge;
}
