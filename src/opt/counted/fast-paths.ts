/**
 * Gives each innermost loop the best fast path that it can have: an idiom, vectorisation, or partial unrolling. Before
 * that, a loop around one of those may be vectorised.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import type { Loop, Loops } from "../../mir/loops.ts";
import { Op } from "../../mir/opcodes.ts";
import { Aliases } from "../analysis/alias.ts";
import { FEW_ITERATIONS } from "../analysis/cold.ts";
import type { FunctionContext } from "../context.ts";
import { Duplicator } from "../support/duplicate.ts";
import { codeSize, isSpeculable } from "../support/insts.ts";
import { type SimpleLoop, simpleLoops } from "../support/simple-loop.ts";
import { vectorSizes } from "../vector/lanes.ts";
import { Nest } from "../vector/nest.ts";
import { planOuterLoop } from "../vector/outer-loop.ts";
import { planVectors } from "../vector/plan.ts";
import { CountedLoop, type FastPath } from "./counted-loop.ts";
import { planIdiom } from "./idioms.ts";
import { planUnrolled } from "./unrolled.ts";

const MAX_LOOP_SIZE = 160;

export function vectorizeOuterLoops(context: FunctionContext): boolean {
  const isNest = ({ children, blocks }: Loop): boolean =>
    children.length === 1 && children[0].blocks.length === 1 && codeSize(blocks) <= MAX_LOOP_SIZE;
  if (vectorSizes(context.program.vectors).length === 0 || !context.loops().all.some(isNest)) return false;
  const plans: [CountedLoop, FastPath][] = [];
  let aliases: Aliases | undefined;
  for (const loop of simpleLoops(context)) {
    const found = context.loops().innermost[loop.header.id] as Loop;
    if (!isNest(found)) continue;
    const inner = found.children[0].header;
    const counted = new CountedLoop(context.func, loop);
    const nest = Nest.of(counted, inner, (block) => context.dominators().dominates(block, inner));
    if (nest === null || !counted.limits.isBounded) continue;
    aliases ??= new Aliases(context);
    const path = planOuterLoop(counted, nest, aliases, context.program);
    if (path !== null) plans.push([counted, path]);
  }
  return install(context, plans);
}

export function addFastPaths(context: FunctionContext): boolean {
  const plans: [CountedLoop, FastPath][] = [];
  const loops = simpleLoops(context).filter(
    ({ isInnermost, blocks }) => isInnermost && codeSize(blocks) <= MAX_LOOP_SIZE,
  );
  let aliases: Aliases | undefined;
  for (const loop of loops) {
    const counted = count(context, loop);
    if (!counted.limits.isBounded || (!loop.repeats && counted.limits.most * context.runs <= FEW_ITERATIONS)) continue;
    aliases ??= new Aliases(context);
    const plan = choose(context, counted, aliases);
    if (plan !== null) plans.push(plan);
  }
  return install(context, plans);
}

function install(context: FunctionContext, plans: readonly [CountedLoop, FastPath][]): boolean {
  if (plans.length === 0) return false;
  const { func } = context;
  const loops = context.loops();
  const usedAfter = new Map<Block, Set<Inst>>();
  const duplicator = new Duplicator(context);
  let scanned = 0;
  // Later loops come first, since their fast paths can use more of an earlier loop's values than they did.
  for (const [counted, path] of plans) {
    for (; scanned < func.blocks.length; scanned++) noteUses(func.blocks[scanned], loops, usedAfter);
    counted.install(path, [...(usedAfter.get(counted.loop.header) ?? [])], duplicator);
  }
  return duplicator.finish();
}

function count(context: FunctionContext, loop: SimpleLoop): CountedLoop {
  const counted = new CountedLoop(context.func, loop);
  counted.decideTests((block) => context.dominators().dominates(block, loop.latch));
  return counted;
}

function choose(context: FunctionContext, counted: CountedLoop, aliases: Aliases): [CountedLoop, FastPath] | null {
  const { loop, decided } = counted;
  const { level } = context.program;
  const effects = loop.blocks
    .flatMap((block) => block.insts)
    .filter((inst) => !decided.has(inst) && inst.op !== Op.Load && inst.op !== Op.Jump && !isSpeculable(inst));
  const isStraight = effects.every(({ op }) => op === Op.Store);
  let path = isStraight ? planIdiom(counted, effects, aliases) : null;
  const vectorised =
    path === null && isStraight ? planVectors(() => count(context, loop), aliases, context.program) : null;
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
