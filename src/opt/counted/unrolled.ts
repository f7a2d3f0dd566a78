/**
 * Partial unrolling with range check elimination: the fast path omits the checks and tests that the trip count decides.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isFloat } from "../../mir/types.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { OptimizationLevel } from "../context.ts";
import type { Builder } from "../support/builder.ts";
import type { Duplicator } from "../support/duplicate.ts";
import { incoming, keepOnlyEdge, redirect } from "../support/edges.ts";
import { codeSize, isConstant, isDivision } from "../support/insts.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";
import type { CountedLoop, FastPath } from "./counted-loop.ts";
import { FastLoop } from "./fast-loop.ts";

/** The most code in one wide iteration. */
const MAX_PASS_SIZE = { speed: 72, size: 32 };
const MAX_WIDTH = 4;
/** How many instructions a processor starts in a cycle, roughly. */
const ISSUE_WIDTH = 4;

export function planUnrolled(counted: CountedLoop, level: OptimizationLevel): FastPath | null {
  const { loop, decided, limits, recurrences } = counted;
  const insts = loop.blocks.flatMap((block) => block.insts);
  if (insts.some(({ op }) => OPS[op].writes && op !== Op.Store)) return null;
  // A search that starts again and again mostly ends within an iteration or two, which does not repay the counting.
  const mayEndEarly = loop.blocks.some(({ terminator, succs }) => !decided.has(terminator) && !succs.every(loop.has));
  if (mayEndEarly && loop.repeats) return null;
  const size = codeSize(loop.blocks);
  const checks = [...decided].filter(({ op }) => op === Op.Check).length;
  // A comparison goes with each test.
  const left = Math.max(size - 2 * decided.size, 1);
  const most = MAX_PASS_SIZE[level === "speed" ? "speed" : "size"];
  if (left > most || latencyOf(loop) * ISSUE_WIDTH >= size || (limits.divides && checks === 0)) return null;
  let width = 1;
  while (width < MAX_WIDTH && left * width * 2 <= most && width * 8 <= limits.most) width *= 2;
  if ((checks === 0 && (width === 1 || loop.blocks.length > 1)) || limits.most < 8) return null;

  const addresses = new Map<Inst, Affine>();
  for (const inst of insts) {
    const address = inst.op === Op.Load || inst.op === Op.Store ? recurrences.addressOf(inst) : null;
    if (address !== null && !isConstant(address.step, 0)) addresses.set(inst, limits.use(address));
  }
  return {
    width,
    definesAll: true,
    build: (out, iterations, duplicator) => build(counted, addresses, width, out, iterations, duplicator),
  };
}

/** The cycles from the values that an iteration receives to those that it passes on. Unrolling cannot shorten them. */
function latencyOf(loop: SimpleLoop): number {
  const insts = loop.blocks.flatMap((block) => (block === loop.header ? block.insts : [...block.phis, ...block.insts]));
  let longest = 0;
  for (const phi of loop.header.phis) {
    const ready = new Map([[phi, 0]]);
    for (const inst of insts) {
      const times = inst.args.flatMap((arg) => ready.get(arg) ?? []);
      if (times.length > 0) ready.set(inst, Math.max(...times) + cyclesOf(inst));
    }
    longest = Math.max(longest, ready.get(loop.nextValue(phi)) ?? 0);
  }
  return longest;
}

function cyclesOf({ op, type }: Inst): number {
  if (op === Op.Phi || op === Op.ZExt || op === Op.Trunc || op === Op.PtrAdd) return 0;
  if (isDivision(op) || op === Op.FDiv || op === Op.FSqrt) return 10;
  return op === Op.Load ? 4 : op === Op.Mul || isFloat(type) ? 3 : 1;
}

function build(
  counted: CountedLoop,
  addresses: ReadonlyMap<Inst, Affine>,
  width: number,
  out: Builder,
  iterations: Inst,
  duplicator: Duplicator,
): Map<Inst, Inst> {
  const { loop, decided } = counted;
  const { header } = loop;
  const fast = new FastLoop(counted, width);
  const carried = incoming(header, loop.preheader).map((first) => fast.carry(first));
  out.jump(fast.header);
  // Each copy takes over the edge that leads to the loop's own header.
  let from: Block = counted.tentative.block();
  const entry = from;
  out.block = from;
  out.jumpWith(header, carried);
  for (let iteration = 0; iteration < width; iteration++) {
    duplicator.copy(loop.blocks, from, false);
    for (const [original, address] of addresses) {
      const access = duplicator.value(original);
      [access.args[0], access.imm] = fast.address(address, iteration);
    }
    for (const original of loop.blocks) {
      const block = duplicator.block(original);
      block.insts = block.insts.filter(
        (_, at) => original.insts[at].op !== Op.Check || !decided.has(original.insts[at]),
      );
      if (decided.has(original.terminator)) keepOnlyEdge(block, block.succs[original.succs.findIndex(loop.has)]);
    }
    from = duplicator.block(loop.latch);
  }
  fast.top.jump(entry);
  const nexts = incoming(header, from);
  out.block = counted.tentative.block();
  redirect(from, header, out.block, []);
  for (let at = 0; at < carried.length; at++) carried[at].args.push(nexts[at]);
  fast.close(out, iterations);
  return new Map(header.phis.map((phi, at) => [phi, nexts[at]]));
}
