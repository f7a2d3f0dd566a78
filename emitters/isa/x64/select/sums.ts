/** Additions and subtractions that take an operand's work into themselves. */
import { type Inst, Op, Ty } from "../../../../src/backend/index.ts";
import { MemoryOperand } from "../../../codegen/inst.ts";
import type { Value } from "../../../codegen/ir.ts";
import { shiftCount } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import { Condition } from "../assemble/opcodes.ts";
import * as forms from "../encode/forms.ts";
import { GENERAL } from "../inst.ts";
import { selectCondition } from "./conditions.ts";
import type { Selector } from "./selector.ts";
import { isImmediate } from "./selector.ts";

/** For an `Add` or a `Sub`. Null if no pattern fits. */
export function selectSum(selector: Selector, inst: Inst): Value | null {
  const left = inst.args[0];
  const right = inst.args[1];
  if (inst.op === Op.Sub) return remainder(selector, left, right) ?? counted(selector, inst, left, right);
  return withTerm(selector, inst, left, right) ?? withTerm(selector, inst, right, left);
}

function withTerm(selector: Selector, inst: Inst, base: Inst, term: Inst): Value | null {
  if (term.op === Op.ZExt) return counted(selector, inst, base, term);
  const scales = term.op === Op.Shl || term.op === Op.Mul;
  if (!scales || !selector.isOwned(term, term.op) || term.args[1].op !== Op.Const) return null;
  const size = selector.resultSize(inst);
  const value = term.args[0];
  const amount = term.args[1];
  if (term.op === Op.Mul) return recurrence(selector, size, base, value, amount.imm);
  if (shiftCount(amount) > 3) return null;
  const scale = 1 << shiftCount(amount);
  const near = isImmediate(base, 8);
  const memory = new MemoryOperand(
    null,
    near ? null : selector.value(base),
    selector.value(value),
    scale,
    near ? base.imm : 0,
  );
  return selector.unary(op.LEA, size, GENERAL, memory);
}

/**
 * `hash * 31 + item` and its like. Each iteration of a loop waits for the last, and this takes two cycles instead of
 * four.
 */
function recurrence(selector: Selector, size: number, base: Inst, hash: Inst, factor: number): Value | null {
  const near = (factor & 2) === 0 ? factor - 1 : factor + 1;
  if (factor % 2 !== 1 || factor < 7 || near > 1 << 30 || (near & (near - 1)) !== 0) return null;
  if (!selector.tuned || selector.block.loop === null || !isCarried(hash, factor)) return null;
  const value = selector.value(hash);
  const rest = selector.binary(near < factor ? op.ADD : op.SUB, size, selector.value(base), value);
  return selector.binary(op.ADD, size, selector.modify(op.SHL, size, value, 31 - Math.clz32(near)), rest);
}

/** Whether it comes from the iteration before, or from the same step in an unrolled loop. */
function isCarried({ op, args }: Inst, factor: number): boolean {
  const isStep = (term: Inst): boolean => term.op === Op.Mul && term.args[1].imm === factor;
  return op === Op.Phi || (op === Op.Add && args.some(isStep));
}

/** `total + (a < b)` or `total - (a < b)`, by the carry flag where the comparison leaves its answer there. */
function counted(selector: Selector, inst: Inst, total: Inst, term: Inst): Value | null {
  if (!selector.isOwned(term, Op.ZExt) || total.op === Op.Const) return null;
  const truth = term.args[0];
  if (!selector.isOwned(truth, Op.ULt) && !selector.isOwned(truth, Op.ULe) && !selector.isOwned(truth, Op.FLe))
    return null;
  const size = selector.resultSize(inst);
  const condition = selectCondition(selector, truth);
  if (condition !== Condition.Below && condition !== Condition.AboveOrEqual) {
    const bit = selector.define(selector.addConditional(forms.setCondition, condition), GENERAL);
    return selector.binary(inst.op === Op.Add ? op.ADD : op.SUB, size, selector.value(total), bit);
  }
  const carries = condition === Condition.Below;
  const sum = selector.add(forms.modify, op.withImmediate((inst.op === Op.Add) === carries ? op.ADC : op.SBB), size);
  selector.start(sum, selector.value(total));
  sum.immediate = carries ? 0 : -1;
  sum.readsFlags = true;
  return selector.define(sum, GENERAL);
}

/** `x - x / y * y` is what the division has left in `rdx`. */
function remainder(selector: Selector, dividend: Inst, product: Inst): Value | null {
  if (product.op !== Op.Mul || product.type < Ty.I32) return null;
  const at = product.args.findIndex(
    ({ op, args }, index) =>
      (op === Op.UDiv || op === Op.SDiv) && args[0] === dividend && args[1] === product.args[1 - index],
  );
  if (at < 0 || product.args[1 - at].op === Op.Const || !selector.isNear(product.args[at])) return null;
  const { id } = product.args[at];
  const value = selector.remainders.get(id) ?? selector.machine.addValue(GENERAL, null);
  selector.remainders.set(id, value);
  return value;
}
