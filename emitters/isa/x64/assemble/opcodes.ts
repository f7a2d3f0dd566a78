/**
 * The instructions that take a ModRM byte (Intel SDM, volume 2). Each is one number: its opcode in the low byte, its
 * mandatory prefix, and the flags below. Two-operand names are the `reg, r/m` direction.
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
/** A memory operand is a whole vector, which without VEX must be aligned. */
export const PACKED = 1 << 15;
/** Two bits hold the index of its prefix, as in VEX. */
export const PREFIX_SHIFT = 16;
export const PREFIXES = [0, 0x66, 0xf3, 0xf2];
/** The opcode follows `0F 38`, or `0F 3A`. */
export const ESCAPED_38 = 1 << 18;
export const ESCAPED_3A = 1 << 19;
/** It works on SSE registers, and has a VEX form too. */
export const SSE = 1 << 20;
export const ONLY_VEX = 1 << 21;
/** Its VEX form has no more operands than the other. */
export const UNARY = 1 << 22;
/** Its VEX form has the W bit whatever the operand size. */
export const VEX_W = 1 << 23;
export const IMM8 = 1 << 24;
/** An immediate of the operand size, but at most 4 bytes. */
export const IMM = 1 << 25;
/** With bit 1 of the opcode set, the immediate is one sign-extended byte. */
export const SHORTENS = 1 << 26;
/** It keeps the upper part of its destination, and so waits for whatever wrote that last. */
export const MERGES = 1 << 27;

const digit = (opcode: number, value: number): Opcode => opcode | HAS_DIGIT | (value << DIGIT_SHIFT);
const prefixed = (prefix: number, opcode: number): Opcode =>
  (PREFIXES.indexOf(prefix) << PREFIX_SHIFT) | ESCAPED | opcode;
const sse = (prefix: number, opcode: number): Opcode => prefixed(prefix, opcode) | SSE;
const packed = (opcode: number): Opcode => sse(0x66, opcode) | PACKED;
const packed38 = (opcode: number): Opcode => packed(opcode) | ESCAPED_38;
const bmi = (prefix: number, opcode: number): Opcode => prefixed(prefix, opcode) | ESCAPED_38 | ONLY_VEX;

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
export const TZCNT = prefixed(0xf3, 0xbc);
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
export const FSQRT = 0x51 | MERGES;
export const FADD = 0x58 | COMMUTES;
export const FMUL = 0x59 | COMMUTES;
export const FSUB = 0x5c;
export const FMIN = 0x5d;
export const FDIV = 0x5e;
export const FMAX = 0x5f;
export const FCMP = 0xc2 | IMM8;
export const FLOAD = 0x10 | UNARY;
export const FSTORE = 0x11 | UNARY;
export const FROM_INTEGER = 0x2a | MERGES;
export const TO_INTEGER = 0x2c | UNARY;
/** To the other precision. */
export const FCONVERT = 0x5a | MERGES;

export const scalar = (operation: number, double: boolean): Opcode => sse(double ? 0xf2 : 0xf3, operation);
export const vector = (operation: number, double: boolean): Opcode =>
  sse(double ? 0x66 : 0, (operation & MERGES) === 0 ? operation : operation ^ MERGES ^ UNARY) | PACKED;
export const ucomis = (double: boolean): Opcode => sse(double ? 0x66 : 0, 0x2e) | UNARY;

/** The immediate of `FCMP`. */
export enum Predicate {
  Equal,
  Less,
  LessOrEqual,
  NotEqual = 4,
  Ordered = 7,
}

export const MOVUPS = sse(0, 0x10) | UNARY;
export const MOVUPS_STORE = sse(0, 0x11) | UNARY;
export const MOVSD = scalar(FLOAD, true);
export const MOVSD_STORE = scalar(FSTORE, true);
export const MOVAPS = sse(0, 0x28) | PACKED | UNARY;
export const ANDPS = sse(0, 0x54) | PACKED | COMMUTES;
export const ANDNPS = sse(0, 0x55) | PACKED;
export const ORPS = sse(0, 0x56) | PACKED | COMMUTES;
export const XORPS = sse(0, 0x57) | PACKED | COMMUTES;
export const SHUFPS = sse(0, 0xc6) | PACKED | IMM8;
export const CVTDQ2PS = sse(0, 0x5b) | PACKED | UNARY;
/** `movd` or `movq`, by operand size. The SSE register is `reg` in both directions. */
export const MOVD_TO_SSE = sse(0x66, 0x6e) | UNARY;
export const MOVD_FROM_SSE = sse(0x66, 0x7e) | UNARY;

export const PAND = packed(0xdb) | COMMUTES;
export const PANDN = packed(0xdf);
export const POR = packed(0xeb) | COMMUTES;
export const PXOR = packed(0xef) | COMMUTES;
export const PMULLW = packed(0xd5) | COMMUTES;
export const PMULUDQ = packed(0xf4) | COMMUTES;
export const PMULHUW = packed(0xe4) | COMMUTES;
export const PMADDWD = packed(0xf5) | COMMUTES;
export const PACKSSWB = packed(0x63);
export const PACKUSWB = packed(0x67);
export const PACKSSDW = packed(0x6b);
export const PSHUFD = packed(0x70) | IMM8 | UNARY;
export const PSHUFLW = sse(0xf2, 0x70) | PACKED | IMM8 | UNARY;
/** Its source must be a register. */
export const PEXTRW = sse(0x66, 0xc5) | IMM8 | UNARY;
/** So must this one's. */
export const PMOVMSKB = sse(0x66, 0xd7) | UNARY;

/** By the logarithm of the bytes in a lane. There are none past the end of a list. */
export const PADD = [0xfc, 0xfd, 0xfe, 0xd4].map((opcode) => packed(opcode) | COMMUTES);
export const PSUB = [0xf8, 0xf9, 0xfa, 0xfb].map(packed);
export const PSUBUS = [0xd8, 0xd9].map(packed);
export const PCMPEQ = [0x74, 0x75, 0x76, 0x29 | ESCAPED_38].map((opcode) => packed(opcode) | COMMUTES);
export const PCMPGT = [0x64, 0x65, 0x66, 0x37 | ESCAPED_38].map(packed);
const extremes = (...opcodes: number[]): Opcode[] => opcodes.map((opcode) => packed(opcode) | COMMUTES);
export const PMINS = extremes(0x38 | ESCAPED_38, 0xea, 0x39 | ESCAPED_38);
export const PMAXS = extremes(0x3c | ESCAPED_38, 0xee, 0x3d | ESCAPED_38);
export const PMINU = extremes(0xda, 0x3a | ESCAPED_38, 0x3b | ESCAPED_38);
export const PMAXU = extremes(0xde, 0x3e | ESCAPED_38, 0x3f | ESCAPED_38);
export const PABS = [0x1c, 0x1d, 0x1e].map((opcode) => packed38(opcode) | UNARY);
export const PUNPCKL = [0x60, 0x61, 0x62].map(packed);
export const PUNPCKH = [0x68, 0x69, 0x6a].map(packed);

/** Shifts of lanes by an immediate. There are none of bytes, and no `psra` of 8 bytes. */
export const psrl = (lane: number): Opcode => digit(sse(0x66, 0x70 + lane), 2) | IMM8;
export const psra = (lane: number): Opcode => digit(sse(0x66, 0x70 + lane), 4) | IMM8;
export const psll = (lane: number): Opcode => digit(sse(0x66, 0x70 + lane), 6) | IMM8;

/** Whether SSE2 has this instruction on vectors. The other two maps came with SSSE3 and SSE4. */
export const isSse2 = (opcode: Opcode): boolean => (opcode & (ESCAPED_38 | ESCAPED_3A)) === 0;

// Level 2.
export const POPCNT = prefixed(0xf3, 0xb8);
export const PMULLD = packed38(0x40) | COMMUTES;
export const PMULDQ = packed38(0x28) | COMMUTES;
export const PACKUSDW = packed38(0x2b);
export const PSHUFB = packed38(0x00);
/** `pextrd` or `pextrq`, by operand size. The SSE register is `reg`. */
export const PEXTR = sse(0x66, 0x16) | ESCAPED_3A | IMM8 | UNARY;
/** `pmovsx` or `pmovzx`, between lanes of these logarithms. It reads only the lanes that it needs, unaligned. */
export const pmovx = (signed: boolean, from: number, to: number): Opcode =>
  sse(0x66, (signed ? 0x20 : 0x30) + [-1, 1, 2][from] + to) | ESCAPED_38 | UNARY;

// Level 3.
export const LZCNT = prefixed(0xf3, 0xbd);
/** `~left & right` */
export const ANDN = bmi(0, 0xf2);
export const BLSR = digit(bmi(0, 0xf3), 1);
export const BLSMSK = digit(bmi(0, 0xf3), 2);
export const BLSI = digit(bmi(0, 0xf3), 3);
/** These four take the count as `left`. */
export const BZHI = bmi(0, 0xf5);
export const SHLX = bmi(0x66, 0xf7);
export const SHRX = bmi(0xf2, 0xf7);
export const SARX = bmi(0xf3, 0xf7);
export const RORX = prefixed(0xf2, 0xf0) | ESCAPED_3A | ONLY_VEX | IMM8 | UNARY;
export const VPBROADCAST = [0x78, 0x79, 0x58, 0x59].map((opcode) => sse(0x66, opcode) | ESCAPED_38 | ONLY_VEX | UNARY);
export const VPERMQ = packed(0x00) | ESCAPED_3A | ONLY_VEX | IMM8 | UNARY | VEX_W;
/** The source is `reg`. */
export const VEXTRACTI128 = sse(0x66, 0x39) | ESCAPED_3A | ONLY_VEX | IMM8 | UNARY;
/** `vpblendvb`, `vblendvps` and `vblendvpd`. The high half of the immediate names the register of the mask. */
export const VBLENDV = [0x4c, 0x4c, 0x4a, 0x4b].map((opcode) => packed(opcode) | ESCAPED_3A | ONLY_VEX | IMM8);

// Whole instructions, for `Assembler.plain`.
export const RET = [0xc3];
export const CDQ = [0x99];
export const CQO = [0x48, 0x99];
export const INT3 = [0xcc];
export const UD2 = [0x0f, 0x0b];
export const SYSCALL = [0x0f, 0x05];
export const VZEROUPPER = [0xc5, 0xf8, 0x77];
export const CPUID = [0x0f, 0xa2];
export const XGETBV = [0x0f, 0x01, 0xd0];
export const REP_MOVSB = [0xf3, 0xa4];
export const REP_STOSB = [0xf3, 0xaa];
/** Three bytes that set one of the first eight registers to a signed byte, by way of the stack. */
export const pushAndPop = (register: number, value: number): number[] => [0x6a, value & 0xff, 0x58 + register];
