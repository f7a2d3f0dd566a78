/** What is known of every lane of an integer vector, from a short look at the instructions that made it. */
import { bitsOf, type Inst, laneOf, OPS, Op, sizeOf, type Ty } from "../../../src/backend/index.ts";
import { shiftCount } from "./facts.ts";

/** Lanes are told by the logarithm of their bytes. */
export const BYTES = 0;
export const WORDS = 1;
export const DWORDS = 2;
export const QWORDS = 3;

/** How many instructions one question may look at. */
const MAX_VISITS = 48;

export function lanesOf(type: Ty): number {
  return 31 - Math.clz32(sizeOf(laneOf(type)));
}

/** The unsigned number in every lane, or null if it is not a constant. */
export function laneConstant({ op, args }: Inst): bigint | null {
  return op === Op.Splat && args[0].op === Op.Const ? BigInt.asUintN(bitsOf(args[0].type), args[0].value) : null;
}

/** Whether each lane, as an unsigned number, is below `2 ** bits`. */
export function fitsIn(inst: Inst, bits: number): boolean {
  return greatest(inst, { visits: 0 }) < 1n << BigInt(bits);
}

function greatest(inst: Inst, work: { visits: number }): bigint {
  const { op, type, args } = inst;
  const most = (1n << BigInt(bitsOf(laneOf(type)))) - 1n;
  const of = (at: number): bigint => greatest(args[at], work);
  if (work.visits++ > MAX_VISITS) return most;
  switch (op) {
    case Op.Splat:
      return laneConstant(inst) ?? most;
    case Op.ZWiden:
      return of(0);
    case Op.LShr:
      return of(0) >> BigInt(shiftCount(args[1].args[0]));
    case Op.Shl:
      return lesser(of(0) << BigInt(shiftCount(args[1].args[0])), most);
    case Op.And:
      return lesser(of(0), of(1));
    case Op.Add:
    case Op.Or:
    case Op.Xor:
      return lesser(of(0) + of(1), most);
    case Op.Mul:
      return lesser(of(0) * of(1), most);
    case Op.Narrow:
      return lesser(greater(of(0), of(1)), most);
    case Op.Select:
      return greater(of(1), of(2));
    default:
      return most;
  }
}

function lesser(one: bigint, other: bigint): bigint {
  return one < other ? one : other;
}

function greater(one: bigint, other: bigint): bigint {
  return one > other ? one : other;
}

/** Whether each lane is all ones or all zeros. */
export function isMask(inst: Inst, depth = 0): boolean {
  const { op, args } = inst;
  if (OPS[op].shape === "intCompare" || OPS[op].shape === "floatCompare") return true;
  const keeps = op === Op.SWiden || op === Op.Narrow || op === Op.And || op === Op.Or || op === Op.Xor;
  // Narrower lanes cut a mask into masks.
  if (op === Op.Bitcast) return lanesOf(inst.type) <= lanesOf(args[0].type) && isMask(args[0], depth + 1);
  return keeps && depth < 5 && args.every((arg) => isMask(arg, depth + 1));
}
