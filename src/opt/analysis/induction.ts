/** Bounds on a loop's induction variables, which hold in every iteration. The loop's body has not been visited yet. */
import type { Dominators } from "../../mir/dominators.ts";
import { type Block, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isIntCompare, isSmall, opposite } from "../support/insts.ts";
import type { Facts } from "./facts.ts";
import { signedBound } from "./ranges.ts";

/** A comparison that holds whenever the loop takes its back edge. */
interface Guard {
  readonly op: Op;
  readonly left: Inst;
  readonly right: Inst;
}

/** How many tests of a condition such as `a && b` to look at. */
const MAX_GUARDS = 3;

/** `header` has one way in and one latch. */
export function assumeInductions(header: Block, facts: Facts, dominators: Dominators): void {
  const back = dominators.dominates(header, header.preds[0]) ? 0 : 1;
  const guards = guardsOf(header, header.preds[back], dominators);
  const isOutside = ({ block }: Inst): boolean => block === null || !dominators.dominates(header, block);
  for (const phi of header.phis) {
    if (phi.replacement !== null) continue;
    const first = resolve(phi.args[1 - back]);
    const next = resolve(phi.args[back]);
    const step = stepOf(phi, next);
    const modulus = next.op === Op.URem ? resolve(next.args[1]) : null;
    if (modulus !== null && isOutside(modulus) && facts.decide(Op.ULt, first, modulus) === true)
      facts.assumeCompare(Op.ULt, phi, modulus);
    for (const { op, left, right } of guards) {
      if (left === next && isOutside(right)) {
        // The test of the next value is the induction step, and the first value is the base.
        if (facts.decide(op, first, right) === true) facts.assumeCompare(op, phi, right);
      } else if (left === phi && step > 0) assumeRising(phi, first, step, op, isOutside(right) ? right : null, facts);
      else if (step === -1 && (right === phi || (op === Op.Ne && left === phi))) {
        assumeFalling(phi, first, op, right === phi ? left : right, facts);
      }
    }
  }
}

/** 0 unless the next value is the phi plus a constant. */
function stepOf(phi: Inst, { op, args }: Inst): number {
  if ((op !== Op.Add && op !== Op.Sub) || resolve(args[0]) !== phi || !isSmall(args[1])) return 0;
  return op === Op.Add ? args[1].imm : -args[1].imm;
}

function guardsOf(header: Block, latch: Block, dominators: Dominators): Guard[] {
  const guards: Guard[] = [];
  const add = ({ terminator, succs }: Block, next: Block): void => {
    const test = resolve(terminator.args[0]);
    if (!isIntCompare(test.op)) return;
    const left = resolve(test.args[0]);
    const right = resolve(test.args[1]);
    guards.push(succs[0] === next ? { op: test.op, left, right } : { op: opposite(test.op), left: right, right: left });
  };
  let block = header;
  for (let count = 0; count < MAX_GUARDS && block.terminator.op === Op.Branch; count++) {
    const next = block.succs.find((succ) => succ.preds.length === 1 && dominators.dominates(succ, latch));
    if (next === undefined) break;
    add(block, next);
    block = next;
  }
  if (latch.terminator.op === Op.Branch) add(latch, header);
  return guards;
}

/** The counter goes up only while `op` holds of it and `bound`. If that step cannot wrap, it never falls. */
function assumeRising(phi: Inst, first: Inst, step: number, op: Op, bound: Inst | null, facts: Facts): void {
  const { ranges } = facts;
  const overshoot = op === Op.ULt || op === Op.SLt ? step - 1 : step;
  if (op === Op.ULt || op === Op.ULe) {
    if (overshoot > 0 && (bound === null || !facts.hasRoom(bound, overshoot))) return;
  } else if (op === Op.SLt || op === Op.SLe) {
    if (!ranges.isNonNegative(first)) return;
    if (overshoot > 0 && (bound === null || ranges.upper(bound) >= signedBound(phi.type) - overshoot)) return;
    ranges.narrow(phi, 0, signedBound(phi.type));
  } else return;
  facts.assumeCompare(Op.ULe, first, phi);
  if (overshoot === 0 && bound !== null && facts.decide(Op.ULe, first, bound) === true)
    facts.assumeCompare(Op.ULe, phi, bound);
}

/** The counter goes down by one only while it is above something, so it does not wrap and never rises. */
function assumeFalling(phi: Inst, first: Inst, op: Op, other: Inst, facts: Facts): void {
  const constant = other.op === Op.Const ? other.imm : null;
  const aboveZero =
    op === Op.ULt || (op === Op.Ne && constant === 0) || (op === Op.ULe && constant !== null && constant !== 0);
  const staysNonNegative = op === Op.SLt && constant !== null && constant >= 0;
  if (aboveZero || staysNonNegative) facts.assumeCompare(Op.ULe, phi, first);
  else if (op === Op.SLt || (op === Op.SLe && isSmall(other) && other.imm >= 0))
    facts.assumeCompare(Op.SLe, phi, first);
}
