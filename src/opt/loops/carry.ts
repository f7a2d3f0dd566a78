/**
 * Carries in a register what a round would otherwise compute or fetch again: the element that the round before
 * stored, and a product with a counter, which becomes a sum.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Aliases, valueType } from "../support/alias.ts";
import { appendTo } from "../support/builder.ts";
import { Draft } from "../support/draft.ts";
import { insertBeforeTerminator, isSmall } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { FirstRound } from "./first-round.ts";
import { LoopMemory } from "./loop-memory.ts";
import { Recurrences } from "./recurrences.ts";
import { type SimpleLoop, simpleLoops } from "./shape.ts";

/** Each takes a register. */
const MAX_CARRIED = 3;

export function forwardAcrossRounds(unit: Unit): boolean {
  const loops = simpleLoops(unit).filter(({ isInnermost }) => isInnermost);
  const aliases = new Aliases(unit);
  return finish(
    unit,
    loops.filter((loop) => forwardIn(unit, loop, aliases)),
  );
}

export function reduceStrength(unit: Unit): boolean {
  return finish(
    unit,
    simpleLoops(unit).filter((loop) => loop.isInnermost && reduceIn(unit, loop)),
  );
}

function finish({ func }: Unit, changed: readonly SimpleLoop[]): boolean {
  if (changed.length > 0) func.applyReplacements();
  return changed.length > 0;
}

function forwardIn(unit: Unit, loop: SimpleLoop, aliases: Aliases): boolean {
  const memory = LoopMemory.of(loop, aliases);
  const stores = memory?.touches.filter(({ inst }) => inst.op === Op.Store && isInEveryRound(unit, loop, inst)) ?? [];
  if (memory === null || stores.length === 0 || stores.length > MAX_CARRIED * 2) return false;
  const recurrences = new Recurrences(loop, new Draft(unit.func, null).builder());
  let firstRound: FirstRound | undefined;
  let count = 0;
  for (const { inst: load, access } of memory.touches) {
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
    firstRound ??= new FirstRound(unit, loop, aliases);
    if (!firstRound.reach(load)) continue;
    const address = firstRound.valueOf(load.args[0]);
    const first = appendTo(unit.func, loop.preheader, (out) => out.load(load.type, address, load.imm, load.aliasClass));
    load.replacement = loop.addPhi(unit.func, first, source.args[1]);
    count++;
  }
  return count > 0;
}

function reduceIn(unit: Unit, loop: SimpleLoop): boolean {
  const products = loop.blocks.flatMap(({ insts }) =>
    insts.filter((inst) => inst.op === Op.Mul && isInEveryRound(unit, loop, inst)),
  );
  if (products.length === 0) return false;
  const scratch = new Draft(unit.func, products[0].location).builder();
  const recurrences = new Recurrences(loop, scratch);
  let count = 0;
  for (const product of products) {
    const affine = count < MAX_CARRIED ? recurrences.of(product) : null;
    if (affine === null || affine.extensions.length > 0) continue;
    const phi = loop.addPhi(unit.func, recurrences.first(affine), product);
    phi.args[1 - loop.entryIndex] = appendTo(unit.func, loop.latch, (out) => out.binary(Op.Add, phi, affine.step));
    product.replacement = phi;
    count++;
  }
  if (count > 0) for (const inst of scratch.block.insts) insertBeforeTerminator(loop.preheader, inst);
  return count > 0;
}

function isInEveryRound(unit: Unit, loop: SimpleLoop, inst: Inst): boolean {
  return unit.dominators().dominates(inst.block as Block, loop.latch);
}
