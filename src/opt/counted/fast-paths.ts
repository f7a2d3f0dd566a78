/**
 * Gives each innermost loop the best fast path that it can have: an idiom, vectors, or unrolled rounds. Before that, a
 * loop around one of those may get vectors.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import type { Loop, Loops } from "../../mir/loops.ts";
import { Op } from "../../mir/opcodes.ts";
import { FEW_ITERATIONS } from "../loops/cold.ts";
import { type SimpleLoop, simpleLoops } from "../loops/shape.ts";
import { Aliases } from "../support/alias.ts";
import { Duplicator } from "../support/duplicate.ts";
import { codeSize, isSpeculable } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { vectorSizes } from "../vector/lanes.ts";
import { Nest } from "../vector/nest.ts";
import { planOuterLoop } from "../vector/outer-loop.ts";
import { planVectors } from "../vector/plan.ts";
import { CountedLoop, type FastPath } from "./counted-loop.ts";
import { planIdiom } from "./idioms.ts";
import { planUnrolled } from "./unrolled.ts";

const MAX_LOOP_SIZE = 160;

export function vectorizeOuterLoops(unit: Unit): boolean {
  const isNest = ({ children, blocks }: Loop): boolean =>
    children.length === 1 && children[0].blocks.length === 1 && codeSize(blocks) <= MAX_LOOP_SIZE;
  if (vectorSizes(unit.program.vectors).length === 0 || !unit.loops().all.some(isNest)) return false;
  const plans: [CountedLoop, FastPath][] = [];
  let aliases: Aliases | undefined;
  for (const loop of simpleLoops(unit)) {
    const found = unit.loops().innermost[loop.header.id] as Loop;
    if (!isNest(found)) continue;
    const inner = found.children[0].header;
    const counted = new CountedLoop(unit.func, loop);
    const nest = Nest.of(counted, inner, (block) => unit.dominators().dominates(block, inner));
    if (nest === null || !counted.limits.isBounded) continue;
    aliases ??= new Aliases(unit);
    const path = planOuterLoop(counted, nest, aliases, unit.program);
    if (path !== null) plans.push([counted, path]);
  }
  return install(unit, plans);
}

export function addFastPaths(unit: Unit): boolean {
  const plans: [CountedLoop, FastPath][] = [];
  const loops = simpleLoops(unit).filter(({ isInnermost, blocks }) => isInnermost && codeSize(blocks) <= MAX_LOOP_SIZE);
  let aliases: Aliases | undefined;
  for (const loop of loops) {
    const counted = count(unit, loop);
    if (!counted.limits.isBounded || (!loop.repeats && counted.limits.most * unit.runs <= FEW_ITERATIONS)) continue;
    aliases ??= new Aliases(unit);
    const plan = choose(unit, counted, aliases);
    if (plan !== null) plans.push(plan);
  }
  return install(unit, plans);
}

function install(unit: Unit, plans: readonly [CountedLoop, FastPath][]): boolean {
  if (plans.length === 0) return false;
  const { func } = unit;
  const loops = unit.loops();
  const usedAfter = new Map<Block, Set<Inst>>();
  const duplicator = new Duplicator(unit);
  let scanned = 0;
  // Later loops come first, since their fast paths can use more of an earlier loop's values than they did.
  for (const [counted, path] of plans) {
    for (; scanned < func.blocks.length; scanned++) noteUses(func.blocks[scanned], loops, usedAfter);
    counted.install(path, [...(usedAfter.get(counted.loop.header) ?? [])], duplicator);
  }
  return duplicator.finish();
}

function count(unit: Unit, loop: SimpleLoop): CountedLoop {
  const counted = new CountedLoop(unit.func, loop);
  counted.decideTests((block) => unit.dominators().dominates(block, loop.latch));
  return counted;
}

function choose(unit: Unit, counted: CountedLoop, aliases: Aliases): [CountedLoop, FastPath] | null {
  const { loop, decided } = counted;
  const { level } = unit.program;
  const effects = loop.blocks
    .flatMap((block) => block.insts)
    .filter((inst) => !decided.has(inst) && inst.op !== Op.Load && inst.op !== Op.Jump && !isSpeculable(inst));
  const isStraight = effects.every(({ op }) => op === Op.Store);
  let path = isStraight ? planIdiom(counted, effects, aliases) : null;
  const vectorised = path === null && isStraight ? planVectors(() => count(unit, loop), aliases, unit.program) : null;
  if (vectorised !== null) return vectorised;
  if (level === "speed" || loop.repeats) path ??= planUnrolled(counted, level);
  return path && [counted, path];
}

/** Notes, under the header of its loop and of the one around that, each value that the block uses from outside. */
function noteUses(block: Block, loops: Loops, used: Map<Block, Set<Inst>>): void {
  for (const { args } of [...block.phis, ...block.insts]) {
    for (const value of args) {
      let loop = value.block === null || value.block === block ? null : loops.innermost[value.block.id];
      for (let level = 0; level < 2 && loop && !loops.contains(loop, block); level++, loop = loop.parent)
        used.set(loop.header, (used.get(loop.header) ?? new Set()).add(value));
    }
  }
}
