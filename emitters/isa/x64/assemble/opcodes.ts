/**
 * The instructions that take a ModRM byte (Intel SDM, volume 2). Each is one number: its opcode in the low byte, its
 * mandatory prefix in the third, and the flags below. Two-operand names are the `reg, r/m` direction.
 */
export type Opcode = number;

/** The opcode follows `0F`. */
export const ESCAPED = 1 << 8;
/** The `reg` field holds bits 10 to 12 of this number, the manual's `/digit`. */
export const HAS_DIGIT = 1 << 9;
export const DIGIT_SHIFT = 10;
/** `r/m` is a byte whatever the operand size. */
export const BYTE_SOURCE = 1 << 13;
export const COMMUTES = 1 << 14;
/** A memory operand is 16 bytes, and must be aligned. */
export const PACKED = 1 << 15;
export const PREFIX_SHIFT = 16;
export const IMM8 = 1 << 24;
/** An immediate of the operand size, but at most 4 bytes. */
export const IMM = 1 << 25;
/** With bit 1 of the opcode set, the immediate is one sign-extended byte. */
export const SHORTENS = 1 << 26;
/** It keeps the upper part of its destination, and so waits for whatever wrote that last. */
export const MERGES = 1 << 27;

const digit = (opcode: number, value: number): Opcode => opcode | HAS_DIGIT | (value << DIGIT_SHIFT);
const sse = (prefix: number, opcode: number): Opcode => (prefix << PREFIX_SHIFT) | ESCAPED | opcode;
const packed = (opcode: number): Opcode => sse(0x66, opcode) | PACKED;

export const ADD = 0x03 | COMMUTES;
export const OR = 0x0b | COMMUTES;
export const ADC = 0x13;
export const SBB = 0x1b;
export const AND = 0x23 | COMMUTES;
export const SUB = 0x2b;
export const XOR = 0x33 | COMMUTES;
export const CMP = 0x3b;
export const MOV = 0x8b;

/** The `r/m, reg` direction of one of the nine above. */
export const reversed = (opcode: Opcode): Opcode => opcode & 0xfd;
/** The `r/m, imm` form of one of the first eight. */
export const withImmediate = (opcode: Opcode): Opcode => digit(0x81, (opcode >> 3) & 7) | IMM | SHORTENS;

export const ADD_IMM = withImmediate(ADD);
export const OR_IMM = withImmediate(OR);
export const AND_IMM = withImmediate(AND);
export const SUB_IMM = withImmediate(SUB);
export const XOR_IMM = withImmediate(XOR);
export const CMP_IMM = withImmediate(CMP);
export const MOV_IMM = digit(0xc7, 0) | IMM;
export const STORE = reversed(MOV);
export const LEA = 0x8d;
export const XCHG = 0x87;
export const TEST = 0x85;
export const TEST_IMM = digit(0xf7, 0) | IMM;
export const NOT = digit(0xf7, 2);
export const NEG = digit(0xf7, 3);
export const MUL_WIDE = digit(0xf7, 4);
export const IMUL_WIDE = digit(0xf7, 5);
export const DIV = digit(0xf7, 6);
export const IDIV = digit(0xf7, 7);
export const INC = digit(0xff, 0);
export const DEC = digit(0xff, 1);
export const CALL_INDIRECT = digit(0xff, 2);
export const JMP_INDIRECT = digit(0xff, 4);
export const IMUL = ESCAPED | 0xaf | COMMUTES;
export const IMUL_IMM = 0x69 | IMM | SHORTENS;
export const MOVZX8 = ESCAPED | 0xb6 | BYTE_SOURCE;
export const MOVZX16 = ESCAPED | 0xb7;
export const MOVSX8 = ESCAPED | 0xbe | BYTE_SOURCE;
export const MOVSX16 = ESCAPED | 0xbf;
export const MOVSXD = 0x63;
export const BSF = ESCAPED | 0xbc;
/** It is `rep bsf`, which a processor without BMI1 runs as `bsf`. */
export const TZCNT = (0xf3 << PREFIX_SHIFT) | BSF;
export const BSR = ESCAPED | 0xbd;
export const BT = ESCAPED | 0xa3;
export const BTS_IMM = ESCAPED | digit(0xba, 5) | IMM8;

export const ROL = digit(0xc1, 0) | IMM8;
export const ROR = digit(0xc1, 1) | IMM8;
export const SHL = digit(0xc1, 4) | IMM8;
export const SHR = digit(0xc1, 5) | IMM8;
export const SAR = digit(0xc1, 7) | IMM8;
/** The form of one of those five that takes its count from `cl`. */
export const byCl = (opcode: Opcode): Opcode => (opcode & ~(IMM8 | 0xff)) | 0xd3;

/** Flipping the lowest bit gives the opposite. */
export enum Condition {
  Overflow,
  NoOverflow,
  Below,
  AboveOrEqual,
  Equal,
  NotEqual,
  BelowOrEqual,
  Above,
  Sign,
  NoSign,
  Parity,
  NoParity,
  Less,
  GreaterOrEqual,
  LessOrEqual,
  Greater,
  /** Only for jumps. */
  Always,
}

export const cmov = (condition: Condition): Opcode => ESCAPED | (0x40 + condition);
export const setcc = (condition: Condition): Opcode => ESCAPED | digit(0x90 + condition, 0) | BYTE_SOURCE;

/** Float operations, which `scalar` or `vector` completes. */
export const FSQRT = 0x51;
export const FADD = 0x58 | COMMUTES;
export const FMUL = 0x59 | COMMUTES;
export const FSUB = 0x5c;
export const FMIN = 0x5d;
export const FDIV = 0x5e;
export const FMAX = 0x5f;
export const FCMP = 0xc2 | IMM8;
export const FLOAD = 0x10;
export const FSTORE = 0x11;
export const FROM_INTEGER = 0x2a | MERGES;
export const TO_INTEGER = 0x2c;
/** To the other precision. */
export const FCONVERT = 0x5a | MERGES;

export const scalar = (operation: number, double: boolean): Opcode => sse(double ? 0xf2 : 0xf3, operation);
export const vector = (operation: number, double: boolean): Opcode => sse(double ? 0x66 : 0, operation) | PACKED;
export const ucomis = (double: boolean): Opcode => sse(double ? 0x66 : 0, 0x2e);

/** The immediate of `FCMP`. */
export enum Predicate {
  Equal,
  Less,
  LessOrEqual,
  NotEqual = 4,
  Ordered = 7,
}

export const MOVUPS = sse(0, 0x10);
export const MOVUPS_STORE = sse(0, 0x11);
export const MOVSD = scalar(FLOAD, true);
export const MOVSD_STORE = scalar(FSTORE, true);
export const MOVAPS = sse(0, 0x28) | PACKED;
export const ANDPS = sse(0, 0x54) | PACKED | COMMUTES;
export const ANDNPS = sse(0, 0x55) | PACKED;
export const ORPS = sse(0, 0x56) | PACKED | COMMUTES;
export const XORPS = sse(0, 0x57) | PACKED | COMMUTES;
export const SHUFPS = sse(0, 0xc6) | PACKED | IMM8;
export const CVTDQ2PS = sse(0, 0x5b) | PACKED;
/** `movd` or `movq`, by operand size. The SSE register is `reg` in both directions. */
export const MOVD_TO_SSE = sse(0x66, 0x6e);
export const MOVD_FROM_SSE = sse(0x66, 0x7e);

export const PAND = packed(0xdb) | COMMUTES;
export const PANDN = packed(0xdf);
export const POR = packed(0xeb) | COMMUTES;
export const PXOR = packed(0xef) | COMMUTES;
export const PMULLW = packed(0xd5) | COMMUTES;
export const PMULUDQ = packed(0xf4) | COMMUTES;
export const PMULHUW = packed(0xe4) | COMMUTES;
export const PMADDWD = packed(0xf5) | COMMUTES;
export const PMINUB = packed(0xda) | COMMUTES;
export const PMAXUB = packed(0xde) | COMMUTES;
export const PMINSW = packed(0xea) | COMMUTES;
export const PMAXSW = packed(0xee) | COMMUTES;
export const PACKSSWB = packed(0x63);
export const PACKUSWB = packed(0x67);
export const PACKSSDW = packed(0x6b);
export const PSHUFD = packed(0x70) | IMM8;
export const PSHUFLW = sse(0xf2, 0x70) | PACKED | IMM8;
/** Its source must be a register. */
export const PEXTRW = sse(0x66, 0xc5) | IMM8;

/** By the logarithm of the bytes in a lane. SSE2 lacks those past the end of a list. */
export const PADD = [0xfc, 0xfd, 0xfe, 0xd4].map((opcode) => packed(opcode) | COMMUTES);
export const PSUB = [0xf8, 0xf9, 0xfa, 0xfb].map(packed);
export const PSUBUS = [0xd8, 0xd9].map(packed);
export const PCMPEQ = [0x74, 0x75, 0x76].map((opcode) => packed(opcode) | COMMUTES);
export const PCMPGT = [0x64, 0x65, 0x66].map(packed);
export const PUNPCKL = [0x60, 0x61, 0x62].map(packed);
export const PUNPCKH = [0x68, 0x69, 0x6a].map(packed);

/** Shifts of lanes by an immediate. There are none of bytes, and no `psra` of 8 bytes. */
export const psrl = (lane: number): Opcode => digit(sse(0x66, 0x70 + lane), 2) | IMM8;
export const psra = (lane: number): Opcode => digit(sse(0x66, 0x70 + lane), 4) | IMM8;
export const psll = (lane: number): Opcode => digit(sse(0x66, 0x70 + lane), 6) | IMM8;

// Whole instructions, for `Assembler.plain`.
export const RET = [0xc3];
export const CDQ = [0x99];
export const CQO = [0x48, 0x99];
export const INT3 = [0xcc];
export const UD2 = [0x0f, 0x0b];
export const SYSCALL = [0x0f, 0x05];
export const CPUID = [0x0f, 0xa2];
export const XGETBV = [0x0f, 0x01, 0xd0];
export const REP_MOVSB = [0xf3, 0xa4];
export const REP_STOSB = [0xf3, 0xaa];
/** Three bytes that set one of the first eight registers to a signed byte, by way of the stack. */
export const pushAndPop = (register: number, value: number): number[] => [0x6a, value & 0xff, 0x58 + register];
