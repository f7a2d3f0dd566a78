/**
 * A counter that is still needed after its next value is made, as in `a[i] = a[i - 1]`, takes two registers and a move
 * on each iteration. So the step is made again at the end of the loop, where it can happen in place. The first one then
 * serves only the uses before that, and is not made at all if they are addresses. This changes the MIR.
 */
import { type Block, type Func, type Inst, Op } from "../../src/backend/index.ts";
import type { Flow } from "./flow.ts";

/** Each takes a pass over its loop. */
const MAX_COUNTERS = 8;

export function sinkSteps(func: Func, { blocks, sources }: Flow): void {
  for (let index = 0; index < blocks.length; index++) {
    const { loop, preds } = blocks[index];
    if (loop === null || loop.header.index !== index || !loop.innermost || preds.length !== 2) continue;
    const edge = preds.indexOf(loop.last);
    if (edge < 0) continue;
    const body = sources.slice(index, loop.last.index + 1);
    const counters = sources[index].phis.filter((phi) => isStep(phi.args[edge], phi));
    for (const counter of counters.slice(0, MAX_COUNTERS)) sink(func, body, counter, edge);
  }
}

function isStep({ op, args }: Inst, counter: Inst): boolean {
  return (op === Op.Add || op === Op.PtrAdd) && args[0] === counter && args[1].op === Op.Const;
}

function sink(func: Func, body: Block[], counter: Inst, edge: number): void {
  const step = counter.args[edge];
  const latch = body[body.length - 1];
  const { insts } = latch;
  if (passes(latch, counter)) return;
  let at = insts.findLastIndex((inst) => inst.args.includes(counter)) + 1;
  const usedLater = (at > 0 && insts[at - 1] !== step) || isUsedAfter(body, step, counter);
  if (!usedLater || at === insts.length) return;
  while (at < insts.length - 1 && (insts[at].op === Op.PtrAdd || !insts[at].args.includes(step))) at++;
  const again = func.create(step.op, step.type, step.args.slice(), step.imm, step.location);
  again.block = latch;
  insts.splice(at, 0, again);
  for (const { args } of insts.slice(at + 1)) {
    for (let arg = 0; arg < args.length; arg++) if (args[arg] === step) args[arg] = again;
  }
  for (const { phis, preds } of latch.succs) {
    const from = preds.indexOf(latch);
    for (const { args } of phis) if (args[from] === step) args[from] = again;
  }
}

/** Whether a phi takes the value on an edge from this block. */
function passes(block: Block, value: Inst): boolean {
  return block.succs.some(({ phis, preds }) => {
    const from = phis.length === 0 ? 0 : preds.indexOf(block);
    return phis.some(({ args }) => args[from] === value);
  });
}

/** Only in the blocks before the last. */
function isUsedAfter(body: Block[], step: Inst, value: Inst): boolean {
  for (let index = body.length - 2; index >= 0 && step.block !== body[index + 1]; index--) {
    const last = body[index].insts.findLast((inst) => inst.args.includes(value));
    if ((last !== undefined && last !== step) || passes(body[index], value)) return true;
  }
  return false;
}
