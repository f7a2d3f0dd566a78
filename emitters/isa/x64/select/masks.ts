/** Comparisons of integer vectors, and choices by their masks. There is only "equal" and a signed "greater". */
import { type Inst, Op } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { DWORDS, fitsIn, laneConstant, lanesOf, QWORDS, WORDS } from "../../../codegen/select/lane-facts.ts";
import * as op from "../assemble/opcodes.ts";
import { EVEN_LANES, ODD_LANES, order, shuffle } from "./lanes.ts";
import type { Selector } from "./selector.ts";
import { laneOpcode, operate } from "./vectors.ts";

/** Whether the opposite of a comparison takes fewer instructions. */
function isInverted(inst: Inst): boolean {
  if (inst.op === Op.ULt || inst.op === Op.ULe) return (inst.op === Op.ULt) === subtracts(inst);
  return inst.op === Op.Ne || inst.op === Op.SLe;
}

/** Whether the signed order will do for it. */
function isSigned({ op: operation, args }: Inst): boolean {
  const bits = (8 << lanesOf(args[0].type)) - 1;
  return operation === Op.SLt || operation === Op.SLe || (fitsIn(args[0], bits) && fitsIn(args[1], bits));
}

/** A saturating subtraction gives zero just where its left side is not above its right. */
function subtracts(inst: Inst): boolean {
  return lanesOf(inst.type) <= WORDS && !isSigned(inst);
}

/** The mask of a comparison, or its opposite if it `isInverted`. */
function cheaperMask(selector: Selector, inst: Inst): Value {
  const lanes = lanesOf(inst.type);
  const isEquality = inst.op === Op.Eq || inst.op === Op.Ne;
  if (isEquality && (lanes !== QWORDS || selector.hasSse4))
    return operate(selector, op.PCMPEQ[lanes], inst.args[0], inst.args[1]);
  const left = selector.value(inst.args[0]);
  const right = selector.value(inst.args[1]);
  if (isEquality) return equalQuadwords(selector, left, right);
  const [more, less] = inst.op === Op.SLt || inst.op === Op.ULt ? [right, left] : [left, right];
  if (!subtracts(inst)) return greater(selector, lanes, isSigned(inst), more, less);
  return selector.sse(op.PCMPEQ[lanes], selector.sse(op.PSUBUS[lanes], more, less), selector.repeated(0n, 64));
}

export function selectVectorComparison(selector: Selector, inst: Inst): Value {
  const mask = cheaperMask(selector, inst);
  return isInverted(inst) ? selector.sse(op.PXOR, mask, selector.repeated(-1n, 64)) : mask;
}

function equalQuadwords(selector: Selector, left: Value, right: Value): Value {
  const halves = selector.sse(op.PCMPEQ[DWORDS], left, right);
  return selector.sse(op.PAND, halves, shuffle(selector, halves, order(1, 0, 3, 2)));
}

/** The only order is the signed one, in SSE2 of at most 4 bytes. Flipping both top bits makes it unsigned. */
function greater(selector: Selector, lanes: number, signed: boolean, left: Value, right: Value): Value {
  const bits = 8 << lanes;
  const inHalves = lanes === QWORDS && !selector.hasSse4;
  const flips = (signed ? 0n : 1n << BigInt(bits - 1)) | (inHalves ? 1n << 31n : 0n);
  const first = flips === 0n ? left : selector.sse(op.PXOR, left, selector.repeated(flips, bits));
  const second = flips === 0n ? right : selector.sse(op.PXOR, right, selector.repeated(flips, bits));
  if (!inHalves) return selector.sse(op.PCMPGT[lanes], first, second);
  const above = selector.sse(op.PCMPGT[DWORDS], first, second);
  const highEqual = shuffle(selector, selector.sse(op.PCMPEQ[DWORDS], first, second), ODD_LANES);
  const byLow = selector.sse(op.PAND, highEqual, shuffle(selector, above, EVEN_LANES));
  return selector.sse(op.POR, byLow, shuffle(selector, above, ODD_LANES));
}

export function selectVectorBlend(selector: Selector, inst: Inst): Value {
  const [condition, ifTrue, ifFalse] = inst.args;
  const lanes = lanesOf(inst.type);
  const extreme = extremeOpcode(selector, inst);
  if (extreme !== 0) return operate(selector, extreme, ifTrue, ifFalse);
  if (selector.hasSse4 && lanes < QWORDS && isMagnitude(inst))
    return selector.unary(op.PABS[lanes], 4, selector.classOf(inst.type), selector.value(ifFalse));
  const inverted = selector.isOwned(condition, condition.op) && isInverted(condition);
  const mask = inverted ? cheaperMask(selector, condition) : selector.value(condition);
  const keep = (where: boolean, kept: Inst): Value =>
    selector.sse(where !== inverted ? op.PAND : op.PANDN, mask, selector.value(kept));
  if (laneConstant(ifFalse) === 0n) return keep(true, ifTrue);
  if (laneConstant(ifTrue) === 0n) return keep(false, ifFalse);
  for (const where of [true, false]) {
    const [changed, same] = where ? [ifTrue, ifFalse] : [ifFalse, ifTrue];
    const { op: operation, args } = changed;
    if (!selector.isOwned(changed, operation)) continue;
    // These leave `same` as it is where their other operand is masked to zero.
    const neutral = operation === Op.Add || operation === Op.Sub || operation === Op.Or || operation === Op.Xor;
    if (neutral && args[0] === same)
      return selector.sse(laneOpcode(operation, lanes), selector.value(same), keep(where, args[1]));
    if (operation === Op.Sub && args[1] === same && laneConstant(args[0]) === 0n && where !== inverted) {
      return selector.sse(op.PSUB[lanes], selector.sse(op.PXOR, selector.value(same), mask), mask);
    }
  }
  const chosen = selector.value(inverted ? ifFalse : ifTrue);
  if (selector.hasAvx2)
    return selector.blend(op.VBLENDV[lanes], mask, chosen, selector.value(inverted ? ifTrue : ifFalse));
  const kept = selector.sse(op.PAND, chosen, mask);
  return selector.sse(op.POR, kept, keep(inverted, inverted ? ifTrue : ifFalse));
}

/** Whether a `Select` is `x < 0 ? -x : x`. */
function isMagnitude({ args: [{ op: test, args }, ifTrue, ifFalse] }: Inst): boolean {
  const negates = ifTrue.op === Op.Sub && ifTrue.args[1] === ifFalse && laneConstant(ifTrue.args[0]) === 0n;
  return negates && (test === Op.SLt || test === Op.SLe) && args[0] === ifFalse && laneConstant(args[1]) === 0n;
}

/** The instruction for a `Select` that is a minimum or a maximum, or 0. In SSE2 only two kinds of lane have them. */
function extremeOpcode({ hasSse4 }: Selector, { type, args: [condition, ifTrue, ifFalse] }: Inst): op.Opcode {
  const unsigned = condition.op === Op.ULt || condition.op === Op.ULe;
  if (!unsigned && condition.op !== Op.SLt && condition.op !== Op.SLe) return 0;
  const [left, right] = condition.args;
  const least = left === ifTrue && right === ifFalse;
  if (!least && (left !== ifFalse || right !== ifTrue)) return 0;
  const usable = (opcodes: readonly op.Opcode[]): op.Opcode => {
    const opcode = opcodes[lanesOf(type)] ?? 0;
    return hasSse4 || op.isSse2(opcode) ? opcode : 0;
  };
  const byUnsigned = unsigned ? usable(least ? op.PMINU : op.PMAXU) : 0;
  return byUnsigned === 0 && isSigned(condition) ? usable(least ? op.PMINS : op.PMAXS) : byUnsigned;
}
