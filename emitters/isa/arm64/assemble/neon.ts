/** Advanced SIMD on all 128 bits. Lanes are told by the logarithm of their bytes. */
import type { Opcode } from "./opcodes.ts";

/** Completes an operation on integers. For one that widens or narrows, `lanes` are the narrow ones. */
export const inLanes = (opcode: Opcode, lanes: number): Opcode => opcode | (lanes << 22);

export const ADD = 0x4e208400;
export const SUB = 0x6e208400;
/** Sums of neighbouring lanes, of the first source and then of the second. */
export const ADDP = 0x4e20bc00;
export const NEG = 0x6e20b800;
export const ABS = 0x4e20b800;
export const CMEQ = 0x6e208c00;
export const CMTST = 0x4e208c00;
export const CMGT = 0x4e203400;
export const CMGE = 0x4e203c00;
export const CMHI = 0x6e203400;
export const CMHS = 0x6e203c00;
/** The even lanes of both sources, and the odd ones. */
export const UZP1 = 0x4e001800;
export const UZP2 = 0x4e005800;
// These have no lanes of 8 bytes.
export const MUL = 0x4e209c00;
export const MLA = 0x4e209400;
export const MLS = 0x6e209400;
export const SMAX = 0x4e206400;
export const SMIN = 0x4e206c00;
export const UMAX = 0x6e206400;
export const UMIN = 0x6e206c00;
export const REV64 = 0x4e200800;
/** Sums of neighbouring lanes, at twice the width. */
export const UADDLP = 0x6e202800;
export const XTN = 0x0e212800;

// These have no lanes at all.
export const AND = 0x4e201c00;
export const BIC = 0x4e601c00;
export const ORR = 0x4ea01c00;
export const EOR = 0x6e201c00;
export const NOT = 0x6e205800;
/** Bit by bit, a choice whose destination is the mask, the source for its zeros, or the source for its ones. */
export const BSL = 0x6e601c00;
export const BIT = 0x6ea01c00;
export const BIF = 0x6ee01c00;

// On the low 8 bytes alone: the number of ones in each, and the sum of all.
export const CNT = 0x0e205800;
export const ADDV = 0x0e31b800;

/** `shrn` by 4: the middle 8 bits of each 2-byte lane, in the low half. */
export const SHRN_NIBBLES = 0x0f0c8400;

// These widen both sources, or with `W` the second, and `widening` completes them.
export const ADDL = 0x0e200000;
export const ADDW = 0x0e201000;
export const SUBL = 0x0e202000;
export const SUBW = 0x0e203000;
export const MLAL = 0x0e208000;
export const MLSL = 0x0e20a000;
export const MULL = 0x0e20c000;

/** `half` is 0 for the low lanes, and 1 for the high ones. */
export function widening(opcode: Opcode, lanes: number, signed: boolean, half: number): Opcode {
  return inLanes(opcode, lanes) | (signed ? 0 : 1 << 29) | (half << 30);
}

/** `sshll` or `ushll`: widens, and shifts left by less than the narrow width. */
export function widen(lanes: number, signed: boolean, half: number, count = 0): Opcode {
  return widening(0x0f00a400, 0, signed, half) | (((8 << lanes) + count) << 16);
}

export const shiftLeft = (lanes: number, count: number): Opcode => 0x4f005400 | (((8 << lanes) + count) << 16);

/** By 1 or more. With `accumulates` it adds the result to its destination. */
export function shiftRight(lanes: number, signed: boolean, count: number, accumulates = false): Opcode {
  return (signed ? 0x4f000400 : 0x6f000400) | (accumulates ? 0x1000 : 0) | (((16 << lanes) - count) << 16);
}

// Floats, which `double` completes.
export const FADD = 0x4e20d400;
export const FSUB = 0x4ea0d400;
export const FMUL = 0x6e20dc00;
export const FDIV = 0x6e20fc00;
export const FABS = 0x4ea0f800;
export const FNEG = 0x6ea0f800;
export const FSQRT = 0x6ea1f800;
export const FCMEQ = 0x4e20e400;
export const FCMGE = 0x6e20e400;
export const FCMGT = 0x6ea0e400;
export const SCVTF = 0x4e21d800;

// To every lane from a general register or a lane, and from a lane to a general register or a float.
export const DUP_GENERAL = 0x4e000c00;
export const DUP_LANE = 0x4e000400;
export const UMOV = 0x0e003c00;
export const DUP_SCALAR = 0x5e000400;

/** Completes one of those four. */
export function withLane(opcode: Opcode, lanes: number, lane = 0): Opcode {
  return opcode | (((2 * lane + 1) << lanes) << 16) | (lanes === 3 ? 1 << 30 : 0);
}

function movi(inverts: boolean, mode: number, byte: number): Opcode {
  return (inverts ? 0x6f000400 : 0x4f000400) | (mode << 12) | ((byte >> 5) << 16) | ((byte & 31) << 5);
}

/** The `movi` or `mvni` that sets both halves of a vector to these 64 bits, or null if there is none. */
export function moveNumber(bits: bigint): Opcode | null {
  const bytes = Array.from({ length: 8 }, (_, at) => Number((bits >> BigInt(8 * at)) & 0xffn));
  if (bytes.every((byte) => byte === 0 || byte === 0xff)) {
    return movi(
      true,
      0b1110,
      bytes.reduce<number>((mask, byte, at) => mask | ((byte & 1) << at), 0),
    );
  }
  const period = [1, 2, 4].find((count) => bytes.every((byte, at) => byte === bytes[at % count]));
  if (period === undefined) return null;
  if (period === 1) return movi(false, 0b1110, bytes[0]);
  for (const rest of [0, 0xff]) {
    const others = bytes.slice(0, period).flatMap((byte, at) => (byte === rest ? [] : [at]));
    if (others.length === 1)
      return movi(rest !== 0, (period === 2 ? 0b1000 : 0) | (others[0] << 1), bytes[others[0]] ^ rest);
  }
  return null;
}
