/**
 * Finds cold functions: those whose trip counts and calls are so few that no larger code could pay. The counts are
 * upper bounds from the loops' forms. Coldness only stops code from growing.
 */
import type { Loop, Loops } from "../../mir/loops.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { isConstant, isIntCompare, isSmall, upperBound } from "../support/insts.ts";

/** The most iterations that a cold loop makes in one run of the program. */
export const FEW_ITERATIONS = 4096;

export function isCold(context: FunctionContext): boolean {
  if (context.hot) return false;
  const loops = context.loops();
  for (let index = 0; index < loops.all.length; index++) {
    let iterations = context.runs;
    for (let loop: Loop | null = loops.all[index]; loop !== null; loop = loop.parent)
      iterations *= maxTripCount(loop, loops);
    if (iterations > FEW_ITERATIONS) return false;
  }
  return true;
}

/** For a loop whose first test is of a counter that rises from a constant, or of a number that is divided to 0. */
function maxTripCount(loop: Loop, loops: Loops): number {
  const { header, latches } = loop;
  const { terminator, succs, preds } = header;
  if (terminator.op !== Op.Branch || preds.length !== 2 || loops.contains(loop, succs[1])) return Infinity;
  const { op, args } = terminator.args[0];
  if (!isIntCompare(op) || op === Op.Eq) return Infinity;
  const zeroFirst = op === Op.ULt && isConstant(args[0], 0);
  const phi = args[zeroFirst ? 1 : 0];
  if (phi.op !== Op.Phi || phi.block !== header) return Infinity;
  const back = preds[0] === latches[0] ? 0 : 1;
  const next = phi.args[back];
  if (next.args.length !== 2 || next.args[0] !== phi || !isSmall(next.args[1])) return Infinity;
  const step = next.args[1].imm;
  if (zeroFirst || op === Op.Ne) {
    const shrinks = next.op === Op.UDiv ? step > 1 : next.op === Op.LShr && step > 0;
    return shrinks && (zeroFirst || isConstant(args[1], 0)) ? bitsOf(phi.type) : Infinity;
  }
  const first = phi.args[1 - back];
  const isSigned = op === Op.SLt || op === Op.SLe;
  if (next.op !== Op.Add || step <= 0 || (isSigned && !(isSmall(first) && first.imm >= 0))) return Infinity;
  const largest = 2 ** (bitsOf(phi.type) - (isSigned ? 1 : 0)) - 1;
  const bound = Math.min(upperBound(args[1]), largest);
  const last = op === Op.ULt || op === Op.SLt ? bound - 1 : bound;
  // A counter that can wrap may never fail its test.
  return last + step > largest ? Infinity : bound / step + 1;
}
