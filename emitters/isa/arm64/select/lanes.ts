/** Moves between the lanes of vectors: to and from scalars, and between widths. */
import { type Inst, isFloat, Op } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { shiftCount } from "../../../codegen/select/facts.ts";
import { BYTES, isMask, lanesOf, QWORDS, WORDS } from "../../../codegen/select/lane-facts.ts";
import { repeatedBits } from "../../../codegen/select/selector.ts";
import * as neon from "../assemble/neon.ts";
import { VECTOR } from "../inst.ts";
import type { Selector } from "./selector.ts";

export function splat(selector: Selector, scalar: Inst): Value {
  const opcode = isFloat(scalar.type) ? neon.DUP_LANE : neon.DUP_GENERAL;
  return selector.vector(neon.withLane(opcode, lanesOf(scalar.type)), selector.value(scalar));
}

export function selectLane(selector: Selector, { type, args, imm }: Inst): Value {
  const opcode = neon.withLane(isFloat(type) ? neon.DUP_SCALAR : neon.UMOV, lanesOf(type), imm);
  return selector.define(selector.effect(opcode, selector.value(args[0])), selector.classOf(type));
}

/** A mask of the lanes whose top bit is set. */
function signMask(selector: Selector, vector: Inst): Value {
  const value = selector.value(vector);
  return isMask(vector) ? value : selector.vector(neon.shiftRight(BYTES, true, 7), value);
}

/** NEON has no instruction for it. Each lane keeps its own bit of a byte, and three sums of pairs gather those. */
export function selectSignBits(selector: Selector, { args: [vector] }: Inst): Value {
  const weights = constant(VECTOR, repeatedBits(0x8040201008040201n, 64));
  let bits = selector.vector(neon.AND, signMask(selector, vector), weights);
  for (let step = 0; step < 3; step++) bits = selector.vector(neon.ADDP, bits, bits);
  return selector.integer(neon.withLane(neon.UMOV, WORDS), bits);
}

/** The same bits, each four times over. That is quicker, and as good for asking whether none or all are set. */
export function signNibbles(selector: Selector, { args: [vector] }: Inst): Value {
  const nibbles = selector.vector(neon.SHRN_NIBBLES, signMask(selector, vector));
  return selector.integer(neon.withLane(neon.UMOV, QWORDS), nibbles);
}

export function selectWiden(selector: Selector, { op, args: [from], imm }: Inst): Value {
  return selector.vector(neon.widen(lanesOf(from.type), op === Op.SWiden, imm), selector.value(from));
}

/** The low halves of the wide lanes are the even narrow ones, and their high halves the odd ones. */
export function selectNarrow(selector: Selector, { type, args }: Inst): Value {
  const lanes = lanesOf(type);
  const isHighHalf = (arg: Inst): boolean =>
    (selector.isOwned(arg, Op.LShr) || selector.isOwned(arg, Op.AShr)) &&
    shiftCount(arg.args[1].args[0]) === 8 << lanes;
  const high = args.every(isHighHalf);
  const [first, second] = args.map((arg) => selector.value(high ? arg.args[0] : arg));
  return selector.vector(neon.inLanes(high ? neon.UZP2 : neon.UZP1, lanes), first, second);
}
