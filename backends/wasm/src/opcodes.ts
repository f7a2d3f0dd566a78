/** The WebAssembly types and opcodes that this backend uses. An opcode with a prefix is `prefix << 8 | number`. */
import { isVector, Op, Ty } from "zero-compiler/backend";

export enum ValueType {
  I32 = 0x7f,
  I64 = 0x7e,
  F32 = 0x7d,
  F64 = 0x7c,
  V128 = 0x7b,
}

/** A narrow integer is held zero-extended. A pointer keeps all 64 bits, and narrows only where memory is accessed. */
export function valueType(type: Ty): ValueType {
  if (isVector(type)) return ValueType.V128;
  if (type === Ty.F32) return ValueType.F32;
  if (type === Ty.F64) return ValueType.F64;
  return isWide(type) ? ValueType.I64 : ValueType.I32;
}

export function isWide(type: Ty): boolean {
  return type === Ty.I64 || type === Ty.Ptr;
}

export enum Opcode {
  Unreachable = 0x00,
  Block = 0x02,
  Loop = 0x03,
  If = 0x04,
  End = 0x0b,
  Br = 0x0c,
  BrIf = 0x0d,
  BrTable = 0x0e,
  Return = 0x0f,
  Call = 0x10,
  Drop = 0x1a,
  Select = 0x1b,
  LocalGet = 0x20,
  LocalSet = 0x21,
  LocalTee = 0x22,
  GlobalGet = 0x23,
  GlobalSet = 0x24,
  MemoryGrow = 0x40,
  I32Const = 0x41,
  I64Const = 0x42,
  F32Const = 0x43,
  F64Const = 0x44,
  I32Eqz = 0x45,
  F32Min = 0x96,
  F32Max = 0x97,
  F64Min = 0xa4,
  F64Max = 0xa5,
  I32WrapI64 = 0xa7,
  I64ExtendI32S = 0xac,
  I64ExtendI32U = 0xad,
  F32ConvertI32S = 0xb2,
  F32DemoteF64 = 0xb6,
  F64ConvertI32S = 0xb7,
  F64PromoteF32 = 0xbb,
  I32ReinterpretF32 = 0xbc,
  I64ReinterpretF64 = 0xbd,
  F32ReinterpretI32 = 0xbe,
  F64ReinterpretI64 = 0xbf,
  I32Extend8S = 0xc0,
  I32Extend16S = 0xc1,
  I32TruncSatF32S = 0xfc00,
  MemoryCopy = 0xfc0a,
  MemoryFill = 0xfc0b,
  I8x16Shuffle = 0xfd0d,
  V128Bitselect = 0xfd52,
  I16x8ExtmulLowI8x16U = 0xfd9e,
  I16x8ExtmulHighI8x16U = 0xfd9f,
  F32x4ConvertI32x4S = 0xfdfa,
}

/** A row has one opcode for each type from its first on, in the order of `Ty`. 0 stands where there is none. */
type Rows = Readonly<Partial<Record<Op, readonly number[]>>>;

/** `i32` and `i64`. */
const INTEGER: Rows = {
  [Op.Eq]: [0x46, 0x51],
  [Op.Ne]: [0x47, 0x52],
  [Op.SLt]: [0x48, 0x53],
  [Op.ULt]: [0x49, 0x54],
  [Op.SLe]: [0x4c, 0x57],
  [Op.ULe]: [0x4d, 0x58],
  [Op.Clz]: [0x67, 0x79],
  [Op.Ctz]: [0x68, 0x7a],
  [Op.PopCount]: [0x69, 0x7b],
  [Op.Add]: [0x6a, 0x7c],
  [Op.Sub]: [0x6b, 0x7d],
  [Op.Mul]: [0x6c, 0x7e],
  [Op.SDiv]: [0x6d, 0x7f],
  [Op.UDiv]: [0x6e, 0x80],
  [Op.SRem]: [0x6f, 0x81],
  [Op.URem]: [0x70, 0x82],
  [Op.And]: [0x71, 0x83],
  [Op.Or]: [0x72, 0x84],
  [Op.Xor]: [0x73, 0x85],
  [Op.Shl]: [0x74, 0x86],
  [Op.AShr]: [0x75, 0x87],
  [Op.LShr]: [0x76, 0x88],
  [Op.RotL]: [0x77, 0x89],
  [Op.Load]: [0x28, 0x29],
  [Op.Store]: [0x36, 0x37],
};

/** `i8` and `i16`, where the opcode of `i32` will not do. */
const NARROW: Rows = {
  [Op.Load]: [0x2d, 0x2f],
  [Op.Store]: [0x3a, 0x3b],
};

/** `f32` and `f64`. */
const FLOAT: Rows = {
  [Op.FEq]: [0x5b, 0x61],
  [Op.FNe]: [0x5c, 0x62],
  [Op.FLt]: [0x5d, 0x63],
  [Op.FLe]: [0x5f, 0x65],
  [Op.FAbs]: [0x8b, 0x99],
  [Op.FNeg]: [0x8c, 0x9a],
  [Op.FSqrt]: [0x91, 0x9f],
  [Op.FAdd]: [0x92, 0xa0],
  [Op.FSub]: [0x93, 0xa1],
  [Op.FMul]: [0x94, 0xa2],
  [Op.FDiv]: [0x95, 0xa3],
  [Op.Load]: [0x2a, 0x2b],
  [Op.Store]: [0x38, 0x39],
};

const VECTOR_PREFIX = 0xfd00;

/** `i8x16` to `f64x2`, by the type of the operands. For a widening, the opcode that takes the low half. */
const VECTOR: Rows = {
  [Op.Load]: [0x00, 0x00, 0x00, 0x00, 0x00, 0x00],
  [Op.Store]: [0x0b, 0x0b, 0x0b, 0x0b, 0x0b, 0x0b],
  [Op.Splat]: [0x0f, 0x10, 0x11, 0x12, 0x13, 0x14],
  [Op.Lane]: [0x16, 0x19, 0x1b, 0x1d, 0x1f, 0x21],
  [Op.Eq]: [0x23, 0x2d, 0x37, 0xd6],
  [Op.Ne]: [0x24, 0x2e, 0x38, 0xd7],
  [Op.SLt]: [0x25, 0x2f, 0x39, 0xd8],
  [Op.ULt]: [0x26, 0x30, 0x3a],
  [Op.SLe]: [0x29, 0x33, 0x3d, 0xda],
  [Op.ULe]: [0x2a, 0x34, 0x3e],
  [Op.And]: [0x4e, 0x4e, 0x4e, 0x4e],
  [Op.Or]: [0x50, 0x50, 0x50, 0x50],
  [Op.Xor]: [0x51, 0x51, 0x51, 0x51],
  [Op.Shl]: [0x6b, 0x8b, 0xab, 0xcb],
  [Op.AShr]: [0x6c, 0x8c, 0xac, 0xcc],
  [Op.LShr]: [0x6d, 0x8d, 0xad, 0xcd],
  [Op.Add]: [0x6e, 0x8e, 0xae, 0xce],
  [Op.Sub]: [0x71, 0x91, 0xb1, 0xd1],
  [Op.Mul]: [0, 0x95, 0xb5, 0xd5],
  [Op.SignBits]: [0x64],
  [Op.SWiden]: [0x87, 0xa7, 0xc7],
  [Op.ZWiden]: [0x89, 0xa9, 0xc9],
  [Op.FEq]: [0, 0, 0, 0, 0x41, 0x47],
  [Op.FNe]: [0, 0, 0, 0, 0x42, 0x48],
  [Op.FLt]: [0, 0, 0, 0, 0x43, 0x49],
  [Op.FLe]: [0, 0, 0, 0, 0x45, 0x4b],
  [Op.FAbs]: [0, 0, 0, 0, 0xe0, 0xec],
  [Op.FNeg]: [0, 0, 0, 0, 0xe1, 0xed],
  [Op.FSqrt]: [0, 0, 0, 0, 0xe3, 0xef],
  [Op.FAdd]: [0, 0, 0, 0, 0xe4, 0xf0],
  [Op.FSub]: [0, 0, 0, 0, 0xe5, 0xf1],
  [Op.FMul]: [0, 0, 0, 0, 0xe6, 0xf2],
  [Op.FDiv]: [0, 0, 0, 0, 0xe7, 0xf3],
};

/** The instruction that does `op` on the value type that holds `type`. */
export function opcodeOf(op: Op, type: Ty): number {
  if (isVector(type)) return VECTOR_PREFIX | (VECTOR[op] as number[])[type - Ty.I8x16];
  if (type === Ty.F32 || type === Ty.F64) return (FLOAT[op] as number[])[type - Ty.F32];
  return NARROW[op]?.[type - Ty.I8] ?? (INTEGER[op] as number[])[isWide(type) ? 1 : 0];
}
