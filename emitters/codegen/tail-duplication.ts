/**
 * Tail duplication of an indirect branch, which gives threaded code: the short way back to a jump table is copied into
 * the end of each case. That leaves one taken branch for each dispatch where there were three, and gives each case its
 * own prediction.
 */
import { MachineBlock } from "./ir.ts";

/** Instructions and moves in one copy. */
const MAX_PATH = 16;

/** `blocks` gets the copies too, and `budget` bounds their instructions. */
export function threadDispatches(order: MachineBlock[], blocks: MachineBlock[], budget: number): MachineBlock[] {
  if (!order.some(({ dispatches, loop }) => dispatches && loop !== null)) return order;
  const threaded: MachineBlock[] = [];
  let left = budget;
  // Paths are found first, so that none leads through a copy.
  const paths = order.map((block, index) => pathToTable(block, order[index + 1]));
  const successors = new Map(order.map((block) => [block, block.succs.slice()]));
  order.forEach((block, index) => {
    threaded.push(block);
    const size = paths[index].reduce((sum, original) => sum + sizeOf(original), 0);
    if (size > left) return;
    left -= size;
    let previous = block;
    for (const original of paths[index]) {
      const copy = new MachineBlock(blocks.length, block.frequency);
      copy.insts = original.insts;
      copy.loop = block.loop;
      copy.frameless = block.frameless;
      copy.shares = original.shares;
      for (const succ of successors.get(original) ?? []) copy.succs.push(succ);
      previous.succs[previous.succs.indexOf(original)] = copy;
      blocks.push(copy);
      threaded.push(copy);
      previous = copy;
    }
  });
  return threaded;
}

/** The likeliest blocks from one that ends in a jump to a table in its loop. Empty if there is none so near. */
function pathToTable(from: MachineBlock, following: MachineBlock | undefined): MachineBlock[] {
  if (from.succs.length !== 1 || from.succs[0] === following || from.loop === null) return [];
  const path: MachineBlock[] = [];
  let size = 0;
  for (let block = from.succs[0]; block.loop === from.loop && block !== from; ) {
    size += sizeOf(block);
    if (size > MAX_PATH) break;
    path.push(block);
    if (block.dispatches) return path;
    if (block.succs.length > 2) break;
    block = block.succs[block.succs.length === 2 && block.shares[1] > block.shares[0] ? 1 : 0];
  }
  return [];
}

function sizeOf({ insts }: MachineBlock): number {
  return insts.reduce((sum, { before, after }) => sum + 1 + (before?.length ?? 0) + (after?.length ?? 0), 0);
}
