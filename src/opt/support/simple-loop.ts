/** The canonical form that the loop passes work on: a preheader, and one latch. */
import { type Block, type Func, type Inst, link, NO_ARGS } from "../../mir/ir.ts";
import type { Loop } from "../../mir/loops.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";

export class SimpleLoop {
  readonly header: Block;
  readonly latch: Block;
  /** In reverse postorder, those of inner loops included. */
  readonly blocks: readonly Block[];
  readonly isInnermost: boolean;
  readonly isOutermost: boolean;
  /** Whether the loop as a whole can run again and again. */
  readonly repeats: boolean;
  readonly has: (block: Block | null) => boolean;

  constructor(context: FunctionContext, loop: Loop) {
    const loops = context.loops();
    this.header = loop.header;
    this.latch = loop.latches[0];
    this.blocks = loop.blocks;
    this.isInnermost = loop.children.length === 0;
    this.isOutermost = loop.parent === null;
    this.repeats = context.hot || loop.parent !== null;
    this.has = (block) => loops.contains(loop, block);
  }

  /** Which operand of a header's phi comes from outside. */
  get entryIndex(): number {
    return this.header.preds[0] === this.latch ? 1 : 0;
  }

  get preheader(): Block {
    return this.header.preds[this.entryIndex];
  }

  /** Where the latch leaves the loop, if it ends in a branch that can. */
  get latchExit(): Block | null {
    return this.latch.terminator.op === Op.Branch ? (this.latch.succs.find((succ) => !this.has(succ)) ?? null) : null;
  }

  isInvariant(value: Inst): boolean {
    return !this.has(value.block);
  }

  isCarried(value: Inst): boolean {
    return value.op === Op.Phi && value.block === this.header;
  }

  firstValue(phi: Inst): Inst {
    return phi.args[this.entryIndex];
  }

  nextValue(phi: Inst): Inst {
    return phi.args[1 - this.entryIndex];
  }

  addPhi(func: Func, first: Inst, next: Inst): Inst {
    const args = this.entryIndex === 0 ? [first, next] : [next, first];
    return func.append(this.header, Op.Phi, first.type, args, 0, next.location);
  }
}

/** Inner loops come first. Any pass that finds a loop out of form puts it in form here. */
export function simpleLoops(context: FunctionContext): SimpleLoop[] {
  let changed = false;
  for (const { header, latches } of context.loops().all) {
    const entries = header.preds.filter((pred) => !latches.includes(pred));
    const needsPreheader = entries.length > 1 || entries[0].succs.length > 1;
    if (needsPreheader) gather(context.func, header, new Set(entries));
    if (latches.length > 1) gather(context.func, header, new Set(latches));
    changed ||= needsPreheader || latches.length > 1;
  }
  if (changed) context.graphChanged();
  return context.loops().all.map((loop) => new SimpleLoop(context, loop));
}

/** Leads some of a block's predecessors through one new block. */
function gather(func: Func, block: Block, preds: ReadonlySet<Block>): void {
  const middle = func.addBlock();
  const { location } = block.insts[0];
  const moves = block.preds.map((pred) => preds.has(pred));
  for (const phi of block.phis) {
    const values = phi.args.filter((_, at) => moves[at]);
    const isUniform = values.every((value) => value === values[0]);
    phi.args = phi.args.filter((_, at) => !moves[at]);
    phi.args.push(isUniform ? values[0] : func.append(middle, Op.Phi, phi.type, values, 0, location));
  }
  middle.preds = block.preds.filter((_, at) => moves[at]);
  block.preds = block.preds.filter((_, at) => !moves[at]);
  for (const { succs } of middle.preds) succs[succs.indexOf(block)] = middle;
  func.append(middle, Op.Jump, Ty.Void, NO_ARGS, 0, location);
  link(middle, block);
}
