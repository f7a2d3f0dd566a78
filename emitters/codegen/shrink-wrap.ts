/**
 * Shrink-wrapping: finds a block to set up the frame in, such that the paths that make no call, like the base case of
 * a recursion, return without ever passing it.
 */
import { type Block, Dominators, type Func, Loops, Op, Ty } from "../../src/backend/index.ts";

/**
 * Null if the entry is the only place. Otherwise it has one predecessor, and dominates all that it reaches but traps.
 */
export function placePrologue(func: Func): Block | null {
  const [entry] = func.blocks;
  if (entry.succs.length < 2 || makesCall(entry)) return null;
  const calling = func.blocks.filter(makesCall);
  if (calling.length === 0) return null;
  const dominators = new Dominators(func);
  const loops = new Loops(func, dominators);
  const parentOf = (block: Block): Block => dominators.parent[block.id] as Block;
  let start = calling[0];
  for (const block of calling) while (!dominators.dominates(start, block)) start = parentOf(start);
  while (start !== entry && (loops.depth(start) > 0 || start.preds.length > 1 || start.preds[0].succs.length === 1)) {
    start = parentOf(start);
  }
  if (start === entry) return null;

  const outside = func.blocks.filter((block) => !dominators.dominates(start, block));
  if (!outside.some(({ terminator }) => terminator.op === Op.Return)) return null;
  const shared = outside.filter(({ preds }) => preds.some((pred) => dominators.dominates(start, pred)));
  const isBare = ({ insts, phis, terminator }: Block): boolean =>
    insts.length === 1 && (terminator.op === Op.Return || (terminator.op === Op.Trap && phis.length === 0));
  if (!shared.every(isBare)) return null;
  for (const block of shared) {
    if (block.terminator.op === Op.Return) separate(func, block, (pred) => !dominators.dominates(start, pred));
  }
  return start;
}

function makesCall({ insts }: Block): boolean {
  for (let index = 0; index < insts.length; index++) {
    if (insts[index].op === Op.Call) return true;
  }
  return false;
}

/** Gives some predecessors of a block that only returns a return of their own. This changes the MIR. */
function separate(func: Func, block: Block, leaves: (pred: Block) => boolean): void {
  const { preds, phis, terminator } = block;
  preds.forEach((pred, at) => {
    if (!leaves(pred)) return;
    const own = func.addBlock();
    const results = terminator.args.map((result) => (result.block === block ? result.args[at] : result));
    func.append(own, Op.Return, Ty.Void, results, 0, terminator.location);
    own.preds.push(pred);
    pred.succs[pred.succs.indexOf(block)] = own;
  });
  for (const phi of phis) phi.args = phi.args.filter((_, at) => !leaves(preds[at]));
  block.preds = preds.filter((pred) => !leaves(pred));
}
