/**
 * Reduction recognition: the carried integers that sum up the iterations in a way that does not depend on their order.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isInteger, Ty } from "../../mir/types.ts";
import type { SimpleLoop } from "../support/simple-loop.ts";

export interface Term {
  readonly value: Inst;
  readonly subtracted: boolean;
  /** It counts only in the iterations where the condition is `when`. */
  readonly condition: Inst | null;
  readonly when: boolean;
}

export interface Reduction {
  readonly phi: Inst;
  /** `Add`, `And`, `Or` or `Xor`, or else the comparison by which the first of two is kept. */
  readonly op: Op;
  /** For a comparison: whether it takes the new term first. */
  readonly termFirst: boolean;
  readonly keepsTerm: boolean;
  readonly terms: readonly Term[];
}

const COMBINING: readonly Op[] = [Op.Add, Op.And, Op.Or, Op.Xor];
const ORDERS: readonly Op[] = [Op.SLt, Op.SLe, Op.ULt, Op.ULe];

/** The terms may still depend on the phi: the caller finds that when it tries to vectorise them. */
export function reductionOf(phi: Inst, loop: SimpleLoop): Reduction | null {
  if (!isInteger(phi.type) || phi.type === Ty.I1) return null;
  const next = loop.nextValue(phi);
  return extremeOf(phi, next) ?? totalOf(phi, next, loop);
}

function extremeOf(phi: Inst, { op, args }: Inst): Reduction | null {
  if (op !== Op.Select || !ORDERS.includes(args[0].op) || (args[1] === phi) === (args[2] === phi)) return null;
  const [test, ifTrue, ifFalse] = args;
  const value = ifTrue === phi ? ifFalse : ifTrue;
  if (!test.args.includes(phi) || !test.args.includes(value)) return null;
  const terms = [{ value, subtracted: false, condition: null, when: true }];
  return { phi, op: test.op, termFirst: test.args[0] === value, keepsTerm: ifTrue === value, terms };
}

function totalOf(phi: Inst, next: Inst, loop: SimpleLoop): Reduction | null {
  const dependent = new Set([phi]);
  for (const { insts } of loop.blocks) {
    for (const inst of insts) if (inst.args.some((arg) => dependent.has(arg))) dependent.add(inst);
  }
  const terms: Term[] = [];
  let combining: Op | null = null;
  for (let total = next; total !== phi; ) {
    const isChoice = total.op === Op.Select;
    const when = isChoice && total.args[1].args.includes(total.args[2]);
    const link = isChoice ? total.args[when ? 1 : 2] : total;
    const op = link.op === Op.Sub ? Op.Add : link.op;
    if (!COMBINING.includes(op) || (combining ?? op) !== op) return null;
    const side = link.op === Op.Sub || dependent.has(link.args[0]) ? 0 : 1;
    const earlier = link.args[side];
    if (!dependent.has(earlier) || (isChoice && earlier !== total.args[when ? 2 : 1])) return null;
    const condition = isChoice ? total.args[0] : null;
    terms.push({ value: link.args[1 - side], subtracted: link.op === Op.Sub, condition, when });
    combining = op;
    total = earlier;
  }
  return combining === null ? null : { phi, op: combining, termFirst: false, keepsTerm: false, terms };
}
