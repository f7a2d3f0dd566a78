/** The types of MIR values. The numbers are public and never change. */
export enum Ty {
  Void,
  I1,
  I8,
  I16,
  I32,
  I64,
  Ptr,
  F32,
  F64,
  I8x16,
  I16x8,
  I32x4,
  I64x2,
  F32x4,
  F64x2,
  I8x32,
  I16x16,
  I32x8,
  I64x4,
  F32x8,
  F64x4,
}

export const TYPE_NAMES: readonly string[] =
  "void i1 i8 i16 i32 i64 ptr f32 f64 i8x16 i16x8 i32x4 i64x2 f32x4 f64x2 i8x32 i16x16 i32x8 i64x4 f32x8 f64x4".split(
    " ",
  );

const BITS: readonly number[] = [
  0, 1, 8, 16, 32, 64, 64, 32, 64, 128, 128, 128, 128, 128, 128, 256, 256, 256, 256, 256, 256,
];
const LANES: readonly Ty[] = [Ty.I8, Ty.I16, Ty.I32, Ty.I64, Ty.F32, Ty.F64];

export function bitsOf(type: Ty): number {
  return BITS[type];
}

/** Bytes in memory. An `i1` is never stored. */
export function sizeOf(type: Ty): number {
  return BITS[type] >> 3;
}

export function isInteger(type: Ty): boolean {
  return type >= Ty.I1 && type <= Ty.I64;
}

export function isFloat(type: Ty): boolean {
  return type === Ty.F32 || type === Ty.F64;
}

export function isVector(type: Ty): boolean {
  return type >= Ty.I8x16;
}

/** The type of a vector's lanes, or a scalar type itself. */
export function laneOf(type: Ty): Ty {
  return type >= Ty.I8x16 ? LANES[(type - Ty.I8x16) % LANES.length] : type;
}

/** The vector of 16 or 32 bytes of `lane`, which is a float or an integer of at least 8 bits. */
export function vectorOf(lane: Ty, bytes = 16): Ty {
  return (bytes === 16 ? Ty.I8x16 : Ty.I8x32) + LANES.indexOf(lane);
}

export function laneCount(vector: Ty): number {
  return BITS[vector] / BITS[laneOf(vector)];
}

/** The integer type of 1, 2, 4 or 8 bytes. */
export function integerOfSize(bytes: number): Ty {
  return Ty.I8 + 31 - Math.clz32(bytes);
}
