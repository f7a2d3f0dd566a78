/** Division by a positive constant in lanes, which have no instruction for it: a product, and a shift. */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, laneOf, Ty } from "../../mir/types.ts";
import { EXACT, fullBound } from "../analysis/ranges.ts";
import { exponentOf } from "../support/insts.ts";
import { type Lanes, laneHolding, type VectorParts } from "./lanes.ts";

/** `upper` bounds the dividend, read as unsigned. Null if there is no cheap way. */
export function divide({ op, type, args: [value, divisor] }: Inst, upper: number, lanes: Lanes): VectorParts | null {
  const isSigned = op === Op.SDiv || op === Op.SRem;
  const least = Math.max(lanes.heldIn(value), lanes.narrowest);
  const lane = isSigned ? type : Math.min(type, Math.max(laneHolding(Math.max(upper, divisor.imm)), least));
  const quotients = isSigned
    ? signedQuotients(lanes.of(value), divisor, lanes)
    : unsignedQuotients((wide) => lanes.as(value, Math.max(wide, least)), upper, divisor.imm, lane, lanes);
  if (quotients === null || op === Op.SDiv || op === Op.UDiv) return quotients;
  const exponent = exponentOf(divisor);
  const multiple = (part: Inst): Inst =>
    exponent > 0 ? lanes.withInt(Op.Shl, part, exponent) : lanes.withInt(Op.Mul, part, divisor.imm);
  return lanes.as(value, lane).map((part, at) => lanes.out.binary(Op.Sub, part, multiple(quotients[at])));
}

function unsignedQuotients(
  inLanes: (lane: Ty) => VectorParts,
  upper: number,
  divisor: number,
  lane: Ty,
  lanes: Lanes,
): VectorParts | null {
  if (upper >= EXACT) return null;
  for (let shift = 1; shift < 64; shift++) {
    const power = 1n << BigInt(shift);
    const factor = (power + BigInt(divisor - 1)) / BigInt(divisor);
    // The factor is too large by a fraction, which must not add up to 1 / divisor.
    if ((factor * BigInt(divisor) - power) * BigInt(upper) >= power) continue;
    // Only numbers of 32 bits multiply cheaply.
    if (Math.max(Number(factor), upper) > fullBound(Ty.I32)) return null;
    const wide = Math.max(laneHolding(Math.max(upper * Number(factor), Number(factor), 2 ** shift)), Ty.I16);
    const scaled = inLanes(wide).map((part) =>
      lanes.withInt(Op.LShr, lanes.withInt(Op.Mul, part, Number(factor)), shift),
    );
    return lanes.resize(scaled, lane, Op.ZWiden);
  }
  return null;
}

function signedQuotients(parts: VectorParts, divisor: Inst, lanes: Lanes): VectorParts | null {
  const { out } = lanes;
  const lane = laneOf(parts[0].type);
  const bits = bitsOf(lane);
  const signs = parts.map((part) => lanes.withInt(Op.AShr, part, bits - 1));
  const exponent = exponentOf(divisor);
  if (exponent > 0) {
    // A shift rounds down, so a negative number first gets the divisor less one.
    const biased = parts.map((part, at) =>
      out.binary(Op.Add, part, lanes.withInt(Op.LShr, signs[at], bits - exponent)),
    );
    return biased.map((part) => lanes.withInt(Op.AShr, part, exponent));
  }
  const flip = (part: Inst, at: number): Inst => out.binary(Op.Sub, out.binary(Op.Xor, part, signs[at]), signs[at]);
  const magnitudes = (wide: Ty): VectorParts => lanes.resize(parts.map(flip), wide, Op.ZWiden);
  return unsignedQuotients(magnitudes, 2 ** (bits - 1), divisor.imm, lane, lanes)?.map(flip) ?? null;
}
