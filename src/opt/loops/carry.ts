/**
 * Predictive commoning and strength reduction. Both carry in a register what an iteration would otherwise fetch or
 * compute again: the element that the one before stored, and a product with an induction variable, which becomes a sum.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Aliases, valueType } from "../analysis/alias.ts";
import { LoopMemory } from "../analysis/loop-memory.ts";
import { MustExecute } from "../analysis/must-execute.ts";
import { Recurrences } from "../analysis/recurrences.ts";
import type { FunctionContext } from "../context.ts";
import { appendTo } from "../support/builder.ts";
import { insertBeforeTerminator, isSmall } from "../support/insts.ts";
import { type SimpleLoop, simpleLoops } from "../support/simple-loop.ts";
import { TentativeCode } from "../support/tentative.ts";

/** Each takes a register. */
const MAX_CARRIED = 3;

export function forwardAcrossIterations(context: FunctionContext): boolean {
  const loops = simpleLoops(context).filter(({ isInnermost }) => isInnermost);
  const aliases = new Aliases(context);
  return finish(
    context,
    loops.filter((loop) => forwardIn(context, loop, aliases)),
  );
}

export function reduceStrength(context: FunctionContext): boolean {
  return finish(
    context,
    simpleLoops(context).filter((loop) => loop.isInnermost && reduceIn(context, loop)),
  );
}

function finish({ func }: FunctionContext, changed: readonly SimpleLoop[]): boolean {
  if (changed.length > 0) func.applyReplacements();
  return changed.length > 0;
}

function forwardIn(context: FunctionContext, loop: SimpleLoop, aliases: Aliases): boolean {
  const memory = LoopMemory.of(loop, aliases);
  const stores =
    memory?.accesses.filter(({ inst }) => inst.op === Op.Store && isInEveryIteration(context, loop, inst)) ?? [];
  if (memory === null || stores.length === 0 || stores.length > MAX_CARRIED * 2) return false;
  const recurrences = new Recurrences(loop, new TentativeCode(context.func, null).builder());
  let mustExecute: MustExecute | undefined;
  let count = 0;
  for (const { inst: load, access } of memory.accesses) {
    const read = load.op === Op.Load && count < MAX_CARRIED ? recurrences.addressOf(load) : null;
    if (read === null || read.extensions.length > 0 || !isSmall(read.step) || Math.abs(read.step.imm) < access.size)
      continue;
    const source = stores.find(({ inst }) => {
      const written = valueType(inst) === load.type ? recurrences.addressOf(inst) : null;
      if (written === null || written.extensions.length > 0) return false;
      return (
        written.start === read.start && written.step === read.step && written.offset === read.offset + read.step.imm
      );
    })?.inst;
    if (source === undefined || memory.isWritten(access, source)) continue;
    mustExecute ??= new MustExecute(context, loop, aliases);
    if (!mustExecute.reach(load)) continue;
    const address = mustExecute.valueOf(load.args[0]);
    const first = appendTo(context.func, loop.preheader, (out) =>
      out.load(load.type, address, load.imm, load.aliasClass),
    );
    load.replacement = loop.addPhi(context.func, first, source.args[1]);
    count++;
  }
  return count > 0;
}

function reduceIn(context: FunctionContext, loop: SimpleLoop): boolean {
  const products = loop.blocks.flatMap(({ insts }) =>
    insts.filter((inst) => inst.op === Op.Mul && isInEveryIteration(context, loop, inst)),
  );
  if (products.length === 0) return false;
  const scratch = new TentativeCode(context.func, products[0].location).builder();
  const recurrences = new Recurrences(loop, scratch);
  let count = 0;
  for (const product of products) {
    const affine = count < MAX_CARRIED ? recurrences.of(product) : null;
    if (affine === null || affine.extensions.length > 0) continue;
    const phi = loop.addPhi(context.func, recurrences.first(affine), product);
    phi.args[1 - loop.entryIndex] = appendTo(context.func, loop.latch, (out) => out.binary(Op.Add, phi, affine.step));
    product.replacement = phi;
    count++;
  }
  if (count > 0) for (const inst of scratch.block.insts) insertBeforeTerminator(loop.preheader, inst);
  return count > 0;
}

function isInEveryIteration(context: FunctionContext, loop: SimpleLoop, inst: Inst): boolean {
  return context.dominators().dominates(inst.block as Block, loop.latch);
}
