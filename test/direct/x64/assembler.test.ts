// Encodes instructions with generated operands, and reads them back with an independent disassembler.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Address, Assembler, addressOf, type RegisterOrMemory } from "../../../emitters/isa/x64/assemble/assembler.ts";
import * as op from "../../../emitters/isa/x64/assemble/opcodes.ts";
import { Condition } from "../../../emitters/isa/x64/assemble/opcodes.ts";
import { NONE, RAX, RCX, RSP, XMM0 } from "../../../emitters/isa/x64/assemble/registers.ts";
import { Label, RelocationKind, Section } from "../../../emitters/object/sections.ts";
import { forAll, integersOf } from "../../support/random.ts";
import { disassemble, hex } from "./disassemble.ts";

const LEGACY = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
const SIZES: Record<number, string> = { 1: "byte", 2: "word", 4: "dword", 8: "qword", 16: "xmmword", 32: "ymmword" };
const CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split(" ");

function general(register: number, size: number): string {
  if (register >= 8) return `r${register}${{ 1: "b", 2: "w", 4: "d", 8: "" }[size]}`;
  const name = LEGACY[register];
  return size === 1 ? `${name.replace("x", "")}l` : `${{ 2: "", 4: "e", 8: "r" }[size]}${name}`;
}

function memory({ base, index, scale, offset }: Address): string {
  const terms = base === NONE ? [] : [general(base, 8)];
  if (index !== NONE) terms.push(`${general(index, 8)}${scale === 1 ? "" : `*${scale}`}`);
  if (offset !== 0) terms.push(hex(offset));
  return `[${terms.join("+").replace("+-", "-")}]`;
}

function assembled(write: (asm: Assembler) => void): string[] {
  const asm = new Assembler(true);
  write(asm);
  return disassemble(asm.finish().bytes).map(({ text }) => text);
}

const REGISTER = fc.nat(15);
const INDEX = REGISTER.filter((register) => register !== RSP);
const INT32 = integersOf(32, true).map(Number);
const SCALE = fc.constantFrom(1, 2, 4, 8);
const ADDRESS = fc.oneof(
  fc.tuple(REGISTER, INT32).map(([base, offset]) => new Address(base, offset)),
  fc.tuple(fc.integer({ min: NONE, max: 15 }), INT32, INDEX, SCALE).map((parts) => new Address(...parts)),
);

/**
 * What the manual calls an opcode, and its operands: `r` and `x` are the `reg` field as a general or an SSE register,
 * `m` and `w` the `r/m` field likewise, `M` and `W` only its registers, `i` an immediate and `b` a byte. A number
 * after a letter is its size in bytes, where that is not the operand size.
 */
type Row = [name: string, opcode: op.Opcode, operands: string, sizes: number[]];

const ALL = [1, 2, 4, 8];
const WORDS = [4, 8];
const SSE = [4];
const ALU = { add: op.ADD, or: op.OR, adc: op.ADC, sbb: op.SBB, and: op.AND, sub: op.SUB, xor: op.XOR, cmp: op.CMP };
const SINGLE = { not: op.NOT, neg: op.NEG, mul: op.MUL_WIDE, imul: op.IMUL_WIDE, div: op.DIV, idiv: op.IDIV };
const FLOAT = { sqrt: op.FSQRT, add: op.FADD, mul: op.FMUL, sub: op.FSUB, min: op.FMIN, div: op.FDIV, max: op.FMAX };
const PACKED = {
  movups: op.MOVUPS,
  movaps: op.MOVAPS,
  andps: op.ANDPS,
  andnps: op.ANDNPS,
  orps: op.ORPS,
  xorps: op.XORPS,
  cvtdq2ps: op.CVTDQ2PS,
  pand: op.PAND,
  pandn: op.PANDN,
  por: op.POR,
  pxor: op.PXOR,
  pmullw: op.PMULLW,
  pmuludq: op.PMULUDQ,
  pmulhuw: op.PMULHUW,
  pmaddwd: op.PMADDWD,
  pmulld: op.PMULLD,
  pmuldq: op.PMULDQ,
  pshufb: op.PSHUFB,
  packusdw: op.PACKUSDW,
  packsswb: op.PACKSSWB,
  packuswb: op.PACKUSWB,
  packssdw: op.PACKSSDW,
};
const BY_LANE = {
  padd: op.PADD,
  psub: op.PSUB,
  psubus: op.PSUBUS,
  pcmpeq: op.PCMPEQ,
  pcmpgt: op.PCMPGT,
  pmins: op.PMINS,
  pmaxs: op.PMAXS,
  pminu: op.PMINU,
  pmaxu: op.PMAXU,
  pabs: op.PABS,
};

const ROWS: Row[] = [
  ...Object.entries(ALU).flatMap(([name, opcode]): Row[] => [
    [name, opcode, "r m", ALL],
    [name, op.reversed(opcode), "m r", ALL],
    [name, op.withImmediate(opcode), "m i", ALL],
  ]),
  ...Object.entries({ ...SINGLE, inc: op.INC, dec: op.DEC }).map(([name, opcode]): Row => [name, opcode, "m", ALL]),
  ...Object.entries({ rol: op.ROL, ror: op.ROR, shl: op.SHL, shr: op.SHR, sar: op.SAR }).flatMap(
    ([name, opcode]): Row[] => [
      [name, opcode, "m b", ALL],
      [name, op.byCl(opcode), "m cl", ALL],
    ],
  ),
  ...CONDITIONS.flatMap((name, condition): Row[] => [
    [`cmov${name}`, op.cmov(condition), "r m", WORDS],
    [`set${name}`, op.setcc(condition), "m1", [4]],
  ]),
  ["mov", op.MOV, "r m", ALL],
  ["mov", op.STORE, "m r", ALL],
  ["mov", op.MOV_IMM, "m i", ALL],
  ["xchg", op.XCHG, "m r", [8]],
  ["test", op.TEST, "m r", ALL],
  ["test", op.TEST_IMM, "m i", ALL],
  ["jmp", op.JMP_INDIRECT, "m8", [4]],
  ["imul", op.IMUL, "r m", WORDS],
  ["imul", op.IMUL_IMM, "r m i", WORDS],
  ["movzx", op.MOVZX8, "r m1", WORDS],
  ["movzx", op.MOVZX16, "r m2", WORDS],
  ["movsx", op.MOVSX8, "r m1", WORDS],
  ["movsx", op.MOVSX16, "r m2", WORDS],
  ["movsxd", op.MOVSXD, "r m4", [8]],
  ["bsf", op.BSF, "r m", WORDS],
  ["tzcnt", op.TZCNT, "r m", WORDS],
  ["popcnt", op.POPCNT, "r m", WORDS],
  ["lzcnt", op.LZCNT, "r m", WORDS],
  ["bsr", op.BSR, "r m", WORDS],
  ["bt", op.BT, "m r", WORDS],
  ["bts", op.BTS_IMM, "m b", WORDS],
  ...[false, true].flatMap((double): Row[] => {
    const [suffix, other, lane] = double ? ["d", "s", "w8"] : ["s", "d", "w4"];
    return [
      ...Object.entries(FLOAT).flatMap(([name, operation]): Row[] => [
        [`${name}s${suffix}`, op.scalar(operation, double), `x ${lane}`, SSE],
        [`${name}p${suffix}`, op.vector(operation, double), "x w16", SSE],
      ]),
      [`movs${suffix}`, op.scalar(op.FLOAD, double), `x ${lane}`, SSE],
      [`movs${suffix}`, op.scalar(op.FSTORE, double), `${lane} x`, SSE],
      [`ucomis${suffix}`, op.ucomis(double), `x ${lane}`, SSE],
      [`cvtsi2s${suffix}`, op.scalar(op.FROM_INTEGER, double), "x m", WORDS],
      [`cvtts${suffix}2si`, op.scalar(op.TO_INTEGER, double), `r ${lane}`, WORDS],
      [`cvts${suffix}2s${other}`, op.scalar(op.FCONVERT, double), `x ${lane}`, SSE],
    ];
  }),
  ...Object.entries(PACKED).map(([name, opcode]): Row => [name, opcode, "x w16", SSE]),
  ...Object.entries(BY_LANE).flatMap(([name, opcodes]) =>
    opcodes.map((opcode, lane): Row => [`${name}${"bwdq"[lane]}`, opcode, "x w16", SSE]),
  ),
  ...["bw", "wd", "dq"].flatMap((name, lane): Row[] => [
    [`punpckl${name}`, op.PUNPCKL[lane], "x w16", SSE],
    [`punpckh${name}`, op.PUNPCKH[lane], "x w16", SSE],
    [`psrl${name[1]}`, op.psrl(lane + 1), "W b", SSE],
    [`psll${name[1]}`, op.psll(lane + 1), "W b", SSE],
  ]),
  ["psraw", op.psra(1), "W b", SSE],
  ["psrad", op.psra(2), "W b", SSE],
  ["movups", op.MOVUPS_STORE, "w16 x", SSE],
  ["shufps", op.SHUFPS, "x w16 b", SSE],
  ["pshufd", op.PSHUFD, "x w16 b", SSE],
  ["pshuflw", op.PSHUFLW, "x w16 b", SSE],
  ["pextrw", op.PEXTRW, "r W b", SSE],
  ["pmovmskb", op.PMOVMSKB, "r W", SSE],
  ["pextrd", op.PEXTR, "m x b", [4]],
  ["pextrq", op.PEXTR, "m x b", [8]],
  ...[0, 1, 2].flatMap((from) =>
    [1, 2, 3]
      .slice(from)
      .flatMap((to) =>
        [..."zs"].map(
          (kind): Row => [
            `pmov${kind}x${"bwd"[from]}${"bwdq"[to]}`,
            op.pmovx(kind === "s", from, to),
            `x w${16 >> (to - from)}`,
            SSE,
          ],
        ),
      ),
  ),
  ["movd", op.MOVD_TO_SSE, "x m", [4]],
  ["movq", op.MOVD_TO_SSE, "x m", [8]],
  ["movd", op.MOVD_FROM_SSE, "m x", [4]],
  ["movq", op.MOVD_FROM_SSE, "m x", [8]],
];

/** The manual gives these no more operands under VEX. */
const KEEPS_OPERANDS = /^(mov|ucomi|cvtt|cvtdq|sqrtp|pshufd|pshufl|pextr|pabs|pmov)/;

/** Here `v` and `V` are VEX's own register, general or SSE. An upper-case `X` or `Y` is `x` or `w` with 256 bits. */
const VEX_ROWS: Row[] = [
  ...ROWS.filter(([, opcode]) => (opcode & op.SSE) !== 0).flatMap(([name, opcode, operands, sizes]): Row[] => {
    // Between registers these two merge, which no pattern asks of them.
    if (/^movs[sd]$/.test(name)) return [[`v${name}`, opcode, operands.replace("w", "z"), sizes]];
    const third = KEEPS_OPERANDS.test(name) ? operands : operands.replace(/^x /, "x V ").replace(/^W/, "V W");
    const wide = third.replace("x", "X").replace("w16", "Y32");
    return [
      [`v${name}`, opcode, third, sizes],
      ...(operands.includes("w16") ? [[`v${name}`, opcode, wide, [32]] as Row] : []),
    ];
  }),
  ["andn", op.ANDN, "r v m", WORDS],
  ...Object.entries({ blsr: op.BLSR, blsmsk: op.BLSMSK, blsi: op.BLSI }).map(
    ([name, opcode]): Row => [name, opcode, "v m", WORDS],
  ),
  ...Object.entries({ bzhi: op.BZHI, shlx: op.SHLX, shrx: op.SHRX, sarx: op.SARX }).map(
    ([name, opcode]): Row => [name, opcode, "r m v", WORDS],
  ),
  ["rorx", op.RORX, "r m b", WORDS],
  ...op.VPBROADCAST.map((opcode, lane): Row => [`vpbroadcast${"bwdq"[lane]}`, opcode, `X w${1 << lane}`, [32]]),
  ["vpmovzxbw", op.pmovx(false, 0, 1), "X w16", [32]],
  ["vpermq", op.VPERMQ, "X Y32 b", [32]],
  ["vextracti128", op.VEXTRACTI128, "w16 X b", [32]],
  ...["vpblendvb", "vblendvps", "vblendvpd"].map((name, at): Row => [name, op.VBLENDV[at + 1], "X V Y32 mask", [32]]),
];

function roundTrip(
  [name, opcode, operands]: Row,
  size: number,
  reg: number,
  rm: RegisterOrMemory,
  bits: number,
  extra?: number,
): void {
  const vector = size === 32 ? "ymm" : "xmm";
  const unused = 32 - 8 * Math.min(size, 4);
  const immediate = operands.includes("mask")
    ? bits & 0xf0
    : operands.includes("b")
      ? bits & 63
      : (bits << unused) >> unused;
  const texts = operands.split(" ").map((operand) => {
    const bytes = Number(operand.slice(1)) || size;
    if (operand === "cl") return operand;
    if (operand === "mask") return `${vector}${immediate >> 4}`;
    if (operand === "v") return general(extra as number, size);
    if (operand === "V" || operand === "X") return `${vector}${operand === "V" ? extra : reg}`;
    if (operand === "i" || operand === "b") return hex(immediate);
    if (operand === "r" || operand === "x") return operand === "r" ? general(reg, size) : `xmm${reg}`;
    if (typeof rm !== "number") return `${SIZES[bytes]} ${memory(rm)}`;
    return /m/i.test(operand) ? general(rm, bytes) : `${operand[0] === "Y" ? "y" : "x"}mm${rm}`;
  });
  // A register times a number into itself is written once.
  if (name === "imul" && texts.length === 3 && texts[0] === texts[1]) texts.shift();
  const field = /x/i.test(operands) ? XMM0 + reg : reg;
  const source = typeof rm === "number" && /[wY]/i.test(operands) ? XMM0 + rm : rm;
  const decoded = assembled((asm) =>
    extra === undefined
      ? asm.emit(opcode, size, field, source, immediate)
      : asm.vex(opcode, size, field, extra, source, immediate),
  );
  expect(decoded).toEqual([`${name} ${texts.join(", ")}`]);
}

describe("an instruction with a ModRM byte", () => {
  test.each(ROWS.map((row) => [`${row[0]} ${row[2]}`, row] as const))("%s", (_, row) => {
    const rm = /[MW]/.test(row[2]) ? REGISTER : fc.oneof(REGISTER, ADDRESS);
    forAll(fc.tuple(fc.constantFrom(...row[3]), REGISTER, rm, INT32), (args) => roundTrip(row, ...args), 30);
  });

  test.each(VEX_ROWS.map((row) => [`${row[0]} ${row[2]}`, row] as const))("%s", (_, row) => {
    const rm = /[MW]/.test(row[2]) ? REGISTER : row[2].includes("z") ? ADDRESS : fc.oneof(REGISTER, ADDRESS);
    forAll(fc.tuple(fc.constantFrom(...row[3]), REGISTER, rm, INT32, REGISTER), (args) => roundTrip(row, ...args), 20);
  });

  test("takes every base with every index and each size of offset", () => {
    const asm = new Assembler(true);
    const expected: string[] = [];
    for (let base = NONE; base < 16; base++) {
      for (let index = base === NONE ? 0 : NONE; index < 16; index++) {
        for (const offset of index === RSP ? [] : [0, 127, 128, -128, -129]) {
          const address = new Address(base, offset, index, index === NONE ? 1 : 4);
          asm.emit(op.LEA, 8, RAX, address);
          expected.push(`lea rax, ${memory(address)}`);
        }
      }
    }
    expect(disassemble(asm.finish().bytes).map(({ text }) => text)).toEqual(expected);
  });

  test("counts a distance from its end, past any immediate", () => {
    const decoded = assembled((asm) => {
      const here = asm.bind();
      asm.apply(op.CMP_IMM, 4, addressOf(here, 0x20), 1);
      asm.apply(op.CMP_IMM, 4, addressOf(here, 0x20), 0x1000);
    });
    expect(decoded).toEqual(["cmp dword [0x20], 1", "cmp dword [0x20], 0x1000"]);
  });

  test("leaves a relocation for a label in another section", () => {
    const asm = new Assembler(true);
    const table = new Label(Section.ReadOnly);
    asm.emit(op.MOV, 4, RAX, new Address(NONE, 8, RCX, 4, table));
    expect(asm.finish().relocations).toEqual([
      { offset: 3, kind: RelocationKind.Absolute32, target: table, addend: 8 },
    ]);
  });
});

test("a register is set to any number", () => {
  forAll(fc.tuple(REGISTER, integersOf(64, true)), ([register, value]) => {
    const narrow = value >= 0n && value < 1n << 32n;
    const text = `mov ${general(register, narrow ? 4 : 8)}, ${hex(narrow ? BigInt.asIntN(32, value) : value)}`;
    expect(assembled((asm) => asm.set(register, value))).toEqual([text]);
  });
});

test("instructions with the register in the opcode", () => {
  for (let register = 0; register < 16; register++) {
    const decoded = assembled((asm) => {
      asm.push(register);
      asm.pop(register);
      asm.bswap(4, register);
      asm.bswap(8, register);
    });
    const [half, whole] = [general(register, 4), general(register, 8)];
    expect(decoded).toEqual([`push ${whole}`, `pop ${whole}`, `bswap ${half}`, `bswap ${whole}`]);
  }
});

test("a rare jump goes by way of a near one with its condition", () => {
  const decoded = assembled((asm) => {
    const far = new Label();
    for (const condition of [Condition.Below, Condition.Equal, Condition.Below]) asm.leap(far, condition);
    for (let count = 0; count < 200; count++) asm.plain(op.CDQ);
    asm.leap(far, Condition.Below);
    asm.bind(far);
  });
  expect(decoded.filter((text) => text !== "cdq")).toEqual(["jb 0xdc", "je 0xdc", "jb 0", "jb 0xdc"]);
});

test("jumps reach their labels across other jumps and padding, and are short where they can be", () => {
  const step = fc.record({ filler: fc.nat(70), align: fc.constantFrom(0, 0, 16, 64), to: fc.nat(), when: fc.nat(16) });
  forAll(
    fc.array(step, { minLength: 1, maxLength: 30, size: "max" }),
    (steps) => {
      const asm = new Assembler(true);
      const labels = steps.map(() => new Label());
      steps.forEach(({ filler, align, to, when }, index) => {
        for (let count = 0; count < filler; count++) asm.plain(op.CDQ);
        if (align !== 0) asm.align(align);
        asm.bind(labels[index]);
        asm.jump(labels[to % steps.length], when);
      });
      const { bytes } = asm.finish();
      const jumps = disassemble(bytes).filter(({ text }) => !/^(cdq|nop|xchg ax, ax)/.test(text));
      const expected = steps.map(({ to, when }, index) => ({
        offset: labels[index].offset,
        text: `j${when === Condition.Always ? "mp" : CONDITIONS[when]} ${hex(labels[to % steps.length].offset)}`,
      }));
      expect(jumps).toEqual(expected);
      steps.forEach(({ align, to }, index) => {
        const { offset } = labels[index];
        expect(offset % (align || 1)).toBe(0);
        if (Math.abs(labels[to % steps.length].offset - offset) < 50) expect([0xe9, 0x0f]).not.toContain(bytes[offset]);
      });
    },
    40,
  );
});

test("a short loop is padded just where that spares it a cache line", () => {
  const lines = (start: number, bytes: number): number => Math.floor((start + bytes - 1) / 64) - Math.floor(start / 64);
  forAll(fc.tuple(fc.nat(130), fc.nat(180)), ([before, body]) => {
    const asm = new Assembler(true);
    for (let count = 0; count < before; count++) asm.plain(op.CDQ);
    const end = asm.fitLines(64);
    const start = asm.bind();
    for (let count = 0; count < body; count++) asm.plain(op.CDQ);
    asm.jump(start, Condition.Below);
    asm.bind(end);
    asm.finish();
    const bytes = end.offset - start.offset;
    expect(lines(start.offset, bytes)).toBe(lines(0, bytes));
    expect(start.offset === before).toBe(lines(before, bytes) === lines(0, bytes));
  });
});
