// Encodes every instruction with generated operands. Disassembled, it must read as LLVM's own encoding of its text does.
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Assembler } from "../../../emitters/isa/arm64/assemble/assembler.ts";
import * as neon from "../../../emitters/isa/arm64/assemble/neon.ts";
import * as op from "../../../emitters/isa/arm64/assemble/opcodes.ts";
import { SP, V0 } from "../../../emitters/isa/arm64/assemble/registers.ts";
import { Label } from "../../../emitters/object/sections.ts";
import { floatToBits, Ty } from "../../../src/backend/index.ts";
import { forAll, integersOf } from "../../support/random.ts";
import { assemble, disassemble, HAS_LLVM_MC } from "./disassemble.ts";

const OPCODES = { ...neon };
const CONDITIONS = "eq ne hs lo mi pl vs vc hi ls ge lt gt le".split(" ");
const SHIFTS = ["lsl", "lsr", "asr", "ror"];
const LANES = ["16b", "8h", "4s", "2d"];
const HALVES = ["8b", "4h", "2s"];
const ARITHMETIC = { add: op.ADD, adds: op.ADDS, sub: op.SUB, subs: op.SUBS };
const LOGIC = { and: op.AND, orr: op.ORR, eor: op.EOR, ands: op.ANDS };

type Row = [text: string, word: number];

/** Four different registers, and a source of other numbers. */
interface Draw {
  readonly registers: number[];
  below(limit: number): number;
}

function each<T>(table: Record<string, T>, row: (name: string, value: T) => Row): Row[] {
  return Object.entries(table).map(([name, value]) => row(name, value));
}

function integerRows({ registers: [d, n, m, a], below }: Draw): Row[] {
  const size = 4 << below(2);
  const width = 8 * size;
  const [rd, rn, rm, ra] = [d, n, m, a].map((register) => `${size === 8 ? "x" : "w"}${register}`);
  const sized = (opcode: number, ...fields: number[]): number => op.encode(op.wide(opcode, size), d, ...fields);
  const [shift, rotation, count, condition, flags] = [below(3), below(4), below(width), below(14), below(16)];
  const [bytes, signed, scale] = [1 << below(3), below(2) === 1, below(5)];
  const extension = `${signed ? "s" : "u"}xt${"bh w"[bytes - 1]}`;
  const number = below(4096) << (12 * below(2));
  const length = 1 + below(width - count);
  const [part, bits, small] = [below(size / 2), below(65536), 1 + below(31)];
  const mask = BigInt.asUintN(
    width,
    [0x00ff00ff00ff00ffn, 0x8001800180018001n, 0x5555555555555555n, 0xffen, ~0xf0n][below(5)],
  );
  const inversions = { bic: op.AND, orn: op.ORR, eon: op.EOR, bics: op.ANDS };
  return [
    ...each(ARITHMETIC, (name, opcode) => [
      `${name} ${rd}, ${rn}, ${rm}, ${SHIFTS[shift]} #${count}`,
      sized(op.shifted(opcode, shift, count), n, m),
    ]),
    ...each(ARITHMETIC, (name, opcode) => [
      `${name} ${rd}, ${rn}, w${m}, ${extension} #${scale}`,
      sized(op.extended(opcode, bytes, signed, scale), n, m),
    ]),
    ...each(ARITHMETIC, (name, opcode) => [
      `${name} ${rd}, ${rn}, #${number}`,
      sized(op.withNumber(opcode, number), n),
    ]),
    [`sub ${rd}, ${rn}, #${small}`, sized(op.withNumber(op.ADD, -small), n)],
    ...each(LOGIC, (name, opcode) => [
      `${name} ${rd}, ${rn}, ${rm}, ${SHIFTS[rotation]} #${count}`,
      sized(op.shifted(opcode, rotation, count), n, m),
    ]),
    ...each(inversions, (name, opcode) => [`${name} ${rd}, ${rn}, ${rm}`, sized(op.inverted(opcode), n, m)]),
    ...each(LOGIC, (name, opcode) => [`${name} ${rd}, ${rn}, #${mask}`, sized(op.withMask(opcode, size, mask), n)]),
    ...each({ movn: op.MOVN, movz: op.MOVZ, movk: op.MOVK }, (name, opcode) => [
      `${name} ${rd}, #${bits}, lsl #${16 * part}`,
      sized(op.withPart(opcode, part, bits)),
    ]),
    ...each({ sbfx: op.SBFM, ubfx: op.UBFM }, (name, opcode) => [
      `${name} ${rd}, ${rn}, #${count}, #${length}`,
      sized(op.field(opcode, size, count, length), n),
    ]),
    [`ubfiz ${rd}, ${rn}, #${count}, #${length}`, sized(op.placedField(op.UBFM, size, count, length), n)],
    [`extr ${rd}, ${rn}, ${rm}, #${count}`, sized(op.extr(size, count), n, m)],
    ...each({ udiv: op.UDIV, sdiv: op.SDIV, [SHIFTS[rotation]]: op.shiftBy(rotation) }, (name, opcode) => [
      `${name} ${rd}, ${rn}, ${rm}`,
      sized(opcode, n, m),
    ]),
    ...each({ rbit: op.RBIT, clz: op.CLZ, rev: op.rev(size), rev16: op.rev(2) }, (name, opcode) => [
      `${name} ${rd}, ${rn}`,
      sized(opcode, n),
    ]),
    ...each({ madd: op.MADD, msub: op.subtracting(op.MADD) }, (name, opcode) => [
      `${name} ${rd}, ${rn}, ${rm}, ${ra}`,
      sized(opcode, n, m, a),
    ]),
    ...each({ smaddl: op.SMADDL, umaddl: op.UMADDL, smsubl: op.subtracting(op.SMADDL) }, (name, opcode) => [
      `${name} x${d}, w${n}, w${m}, x${a}`,
      op.encode(opcode, d, n, m, a),
    ]),
    ...each({ smulh: op.SMULH, umulh: op.UMULH }, (name, opcode) => [
      `${name} x${d}, x${n}, x${m}`,
      op.encode(opcode, d, n, m),
    ]),
    ...each({ csel: op.CSEL, csinc: op.CSINC, csinv: op.CSINV, csneg: op.CSNEG }, (name, opcode) => [
      `${name} ${rd}, ${rn}, ${rm}, ${CONDITIONS[condition]}`,
      sized(op.when(opcode, condition), n, m),
    ]),
    ...each(
      {
        [`ccmp ${rn}, ${rm}`]: op.encode(op.CCMP, 0, 0, m),
        [`ccmp ${rn}, #${small}`]: op.ccmpNumber(small),
        [`ccmn ${rn}, #${small}`]: op.ccmpNumber(-small),
      },
      (text, opcode) => [
        `${text}, #${flags}, ${CONDITIONS[condition]}`,
        op.encode(op.when(op.wide(opcode, size), condition), flags, n),
      ],
    ),
    [`b.${CONDITIONS[condition ^ 1]} #0`, op.opposite(op.branchIf(condition))],
    ...each({ cbz: op.CBZ, cbnz: op.opposite(op.CBZ) }, (name, opcode) => [`${name} ${rd}, #0`, sized(opcode)]),
    ...each({ tbz: op.tbz(count), tbnz: op.opposite(op.tbz(count)) }, (name, opcode) => [
      `${name} ${rd}, #${count}, #0`,
      op.encode(opcode, d),
    ]),
    ...each({ br: op.BR, blr: op.BLR }, (name, opcode) => [`${name} x${n}`, op.encode(opcode, 0, n)]),
    ...each(
      { "b #0": op.B, "bl #0": op.BL, ret: op.RET, "svc #0": op.SVC, "udf #0": op.UDF, "adrp x0, #0": op.ADRP },
      (text, opcode) => [text, opcode],
    ),
    [`ldaxr x${d}, [x${n}]`, op.encode(op.LDAXR, d, n)],
    [`stlxr w${m}, x${d}, [x${n}]`, op.encode(op.STLXR, d, n, m)],
  ];
}

function accessRows({ registers: [t, n, m, u], below }: Draw): Row[] {
  const general = [1, 2, 4, 8].flatMap((bytes) =>
    [true, false].map((loads) => [
      loads ? "ld" : "st",
      { 1: "b", 2: "h" }[bytes] ?? "",
      bytes === 8 ? "x" : "w",
      op.access(bytes, loads, false),
    ]),
  );
  const vectors = [..."bhsdq"].flatMap((letter, rank) =>
    [true, false].map((loads) => [loads ? "ld" : "st", "", letter, op.access(1 << rank, loads, true)]),
  );
  const signed = [
    [1, 4],
    [1, 8],
    [2, 4],
    [2, 8],
    [4, 8],
  ].map(([bytes, size]) => ["ld", `s${"bh w"[bytes - 1]}`, size === 8 ? "x" : "w", op.loadSigned(bytes, size)]);
  return [...general, ...vectors, ...signed].flatMap(([way, suffix, letter, opcode]): Row[] => {
    const bytes = op.accessBytes(opcode);
    const single = `${way}r${suffix} ${letter}${t}`;
    const [far, back, step, apart] = [
      below(4096) * bytes,
      -1 - below(256),
      below(512) - 256,
      (below(128) - 64) * bytes,
    ];
    const paired = (address: string, indexing: op.Indexing): Row => [
      `${way}p${suffix} ${letter}${t}, ${letter}${u}, ${address}`,
      op.encode(op.pair(opcode, apart, indexing), t, n, 0, u),
    ];
    return [
      [`${single}, [x${n}, #${far}]`, op.encode(op.withOffset(opcode, far), t, n)],
      [`${way}ur${suffix} ${letter}${t}, [x${n}, #${back}]`, op.encode(op.withOffset(opcode, back), t, n)],
      [`${single}, [x${n}, x${m}]`, op.encode(op.withIndex(opcode, false), t, n, m)],
      [`${single}, [x${n}, x${m}, lsl #${op.log2(bytes)}]`, op.encode(op.withIndex(opcode, true), t, n, m)],
      [`${single}, [x${n}], #${step}`, op.encode(op.postIndexed(opcode, step), t, n)],
      ...(bytes < 4
        ? []
        : [
            paired(`[x${n}, #${apart}]`, op.Indexing.Fixed),
            paired(`[x${n}, #${apart}]!`, op.Indexing.Before),
            paired(`[x${n}], #${apart}`, op.Indexing.After),
          ]),
    ];
  });
}

function floatRows({ registers: [d, n, m], below }: Draw): Row[] {
  const [isDouble, size, condition] = [below(2) === 1, 4 << below(2), below(14)];
  const [fd, fn, fm] = [d, n, m].map((register) => `${isDouble ? "d" : "s"}${register}`);
  const [vd, vn, vm] = [d, n, m].map((register) => `v${register}.${isDouble ? "2d" : "4s"}`);
  const general = size === 8 ? "x" : "w";
  const whole = (opcode: number, ...fields: number[]): number => op.encode(op.double(opcode, isDouble), ...fields);
  const number = ((below(2) * 2 - 1) * (16 + below(16)) * 2 ** (below(8) - 3)) / 16;
  const bits = BigInt.asUintN(isDouble ? 64 : 32, floatToBits(isDouble ? Ty.F64 : Ty.F32, number));
  const names = (from: object, list: string): Record<string, number> =>
    Object.fromEntries(list.split(" ").map((name) => [name, from[name.toUpperCase()]]));
  return [
    ...each(names(op, "fadd fsub fmul fdiv"), (name, opcode) => [
      `${name} ${fd}, ${fn}, ${fm}`,
      whole(opcode, d, n, m),
    ]),
    ...each(names(op, "fabs fneg fsqrt"), (name, opcode) => [`${name} ${fd}, ${fn}`, whole(opcode, d, n)]),
    ...each(names(op, "scvtf ucvtf"), (name, opcode) => [
      `${name} ${fd}, ${general}${n}`,
      whole(op.wide(opcode, size), d, n),
    ]),
    ...each(names(op, "fcvtzs fcvtzu"), (name, opcode) => [
      `${name} ${general}${d}, ${fn}`,
      whole(op.wide(opcode, size), d, n),
    ]),
    ...each(names(neon, "fadd fsub fmul fdiv fcmeq fcmge fcmgt"), (name, opcode) => [
      `${name} ${vd}, ${vn}, ${vm}`,
      whole(opcode, d, n, m),
    ]),
    ...each(names(neon, "fabs fneg fsqrt scvtf"), (name, opcode) => [`${name} ${vd}, ${vn}`, whole(opcode, d, n)]),
    [`fcmp ${fn}, ${fm}`, whole(op.FCMP, 0, n, m)],
    [`fcmp ${fn}, #0.0`, whole(op.FCMP_ZERO, 0, n)],
    [`fcsel ${fd}, ${fn}, ${fm}, ${CONDITIONS[condition]}`, whole(op.when(op.FCSEL, condition), d, n, m)],
    [`fcvt d${d}, s${n}`, op.encode(op.FCVT_TO_DOUBLE, d, n)],
    [`fcvt s${d}, d${n}`, op.encode(op.FCVT_TO_SINGLE, d, n)],
    [`fmov ${isDouble ? "x" : "w"}${d}, ${fn}`, whole(op.wide(op.FMOV_TO_GENERAL, isDouble ? 8 : 4), d, n)],
    [`fmov ${fd}, ${isDouble ? "x" : "w"}${n}`, whole(op.wide(op.FMOV_FROM_GENERAL, isDouble ? 8 : 4), d, n)],
    [`fmov ${fd}, #${number.toFixed(8)}`, op.encode(op.fmovNumber(bits, isDouble), d)],
  ];
}

function vectorRows({ registers: [d, n, m], below }: Draw): Row[] {
  const [lanes, narrow, half, signed] = [below(4), below(3), below(2), below(2) === 1];
  const rows = (
    list: string,
    arrangements: string[],
    complete: (opcode: number) => number,
    prefix = "",
    suffix = "",
  ): Row[] =>
    list.split(" ").map((name) => {
      const operands = arrangements.map((arrangement, at) => `v${[d, n, m][at]}.${arrangement}`);
      const word = op.encode(complete(OPCODES[name.toUpperCase()]), d, n, arrangements.length > 2 ? m : 0);
      return [`${prefix}${name}${suffix} ${operands.join(", ")}`, word];
    });
  const [same, small, large, part] = [
    LANES[lanes],
    LANES[narrow],
    LANES[narrow + 1],
    (half === 0 ? HALVES : LANES)[narrow],
  ];
  const [sign, upper] = [signed ? "s" : "u", half === 0 ? "" : "2"];
  const widening = (opcode: number): number => neon.widening(opcode, narrow, signed, half);
  const [count, short, lane, byte] = [below(8 << lanes), below(8 << narrow), below(16 >> lanes), 1 + below(254)];
  const [element, general] = [`v${n}.${"bhsd"[lanes]}[${lane}]`, lanes === 3 ? "x" : "w"];
  const number = (text: string, bits: bigint): Row => [text, op.encode(neon.moveNumber(BigInt.asUintN(64, bits)), d)];
  return [
    ...rows("add addp sub cmeq cmtst cmgt cmge cmhi cmhs uzp1 uzp2", [same, same, same], (opcode) =>
      neon.inLanes(opcode, lanes),
    ),
    ...rows("neg abs", [same, same], (opcode) => neon.inLanes(opcode, lanes)),
    ...rows("mul mla mls smax smin umax umin", [small, small, small], (opcode) => neon.inLanes(opcode, narrow)),
    ...rows("rev64", [small, small], (opcode) => neon.inLanes(opcode, narrow)),
    ...rows("uaddlp", [large, small], (opcode) => neon.inLanes(opcode, narrow)),
    ...rows("xtn", [HALVES[narrow], large], (opcode) => neon.inLanes(opcode, narrow)),
    ...rows("and bic orr eor bsl bit bif", ["16b", "16b", "16b"], (opcode) => opcode),
    ...rows("cnt", ["8b", "8b"], (opcode) => opcode),
    [`addv b${d}, v${n}.8b`, op.encode(neon.ADDV, d, n)],
    [`shrn v${d}.8b, v${n}.8h, #4`, op.encode(neon.SHRN_NIBBLES, d, n)],
    ...rows("not", ["16b", "16b"], (opcode) => opcode),
    ...rows("addl subl mlal mlsl mull", [large, part, part], widening, sign, upper),
    ...rows("addw subw", [large, large, part], widening, sign, upper),
    [
      `${sign}shll${upper} v${d}.${large}, v${n}.${part}, #${short}`,
      op.encode(neon.widen(narrow, signed, half, short), d, n),
    ],
    [`shl v${d}.${same}, v${n}.${same}, #${count}`, op.encode(neon.shiftLeft(lanes, count), d, n)],
    ...each({ shr: false, sra: true }, (name, adds) => [
      `${sign}${name} v${d}.${same}, v${n}.${same}, #${count + 1}`,
      op.encode(neon.shiftRight(lanes, signed, count + 1, adds), d, n),
    ]),
    [`dup v${d}.${same}, ${general}${n}`, op.encode(neon.withLane(neon.DUP_GENERAL, lanes), d, n)],
    ...each(
      {
        [`dup v${d}.${same}`]: neon.DUP_LANE,
        [`umov ${general}${d}`]: neon.UMOV,
        [`dup ${"bhsd"[lanes]}${d}`]: neon.DUP_SCALAR,
      },
      (text, opcode) => [`${text}, ${element}`, op.encode(neon.withLane(opcode, lanes, lane), d, n)],
    ),
    number(`movi v${d}.16b, #${byte}`, BigInt(byte) * 0x0101010101010101n),
    number(`movi v${d}.8h, #${byte}, lsl #8`, BigInt(byte) * 0x0100010001000100n),
    number(`mvni v${d}.4s, #${byte}, lsl #16`, ~(BigInt(byte) * 0x0001000000010000n)),
    number(`movi v${d}.2d, #0xff0000ffff00ff00`, 0xff0000ffff00ff00n),
  ];
}

function written(write: (asm: Assembler) => void): Uint8Array {
  const asm = new Assembler();
  write(asm);
  return asm.finish().bytes;
}

describe.skipIf(!HAS_LLVM_MC)("against llvm-mc-19, if it is installed", () => {
  test.each([integerRows, accessRows, floatRows, vectorRows].map((rows) => [rows.name, rows] as const))(
    "%s",
    (_, rowsOf) => {
      const registers = fc.uniqueArray(fc.nat(30), { minLength: 4, maxLength: 4 });
      const draws = fc.sample(fc.tuple(registers, fc.noBias(fc.infiniteStream(fc.nat()))), { seed: 1, numRuns: 60 });
      const rows = draws.flatMap(([chosen, numbers]) =>
        rowsOf({ registers: chosen, below: (limit) => numbers.next().value % limit }),
      );
      const ours = new Uint8Array(Int32Array.from(rows, ([, word]) => word).buffer);
      expect(disassemble(ours)).toEqual(disassemble(assemble(rows.map(([text]) => text))));
    },
  );

  test("every logical immediate is encoded, and no other number is", () => {
    const masks = new Set<bigint>();
    for (let width = 2n; width <= 64n; width *= 2n) {
      for (let ones = 1n; ones < width; ones++) {
        for (let by = 0n; by < width; by++) {
          const run = ((1n << ones) - 1n) << by;
          masks.add(BigInt.asUintN(Number(width), run | (run >> width)) * ((2n ** 64n - 1n) / (2n ** width - 1n)));
        }
      }
    }
    expect(masks.size).toBe(5334);
    const ours = new Uint8Array(Int32Array.from(masks, (mask) => op.withMask(op.AND, 8, mask)).buffer);
    expect(disassemble(ours)).toEqual([...masks].map((mask) => `and x0, x0, #0x${mask.toString(16)}`));
    forAll(
      integersOf(64, false),
      (number) => expect(op.withMask(op.AND, 8, number) !== null).toBe(masks.has(number)),
      2000,
    );
  });

  test("a register is set to any number", () => {
    const numbers = fc.sample(integersOf(64, true), { seed: 1, numRuns: 500 });
    const bytes = written((asm) => {
      for (const number of numbers) {
        asm.set(0, number);
        asm.emit(op.RET);
      }
    });
    const values = disassemble(bytes)
      .join("\n")
      .split("ret")
      .slice(0, -1)
      .map((text) => {
        let value = 0n;
        for (const [, name, letter, digits, by = "0"] of text.matchAll(
          /^(\w+) ([wx])0, (?:[wx]zr, )?#(\S+?)(?:, lsl #(\d+))?$/gm,
        )) {
          const kept = name === "movk" ? value & ~(0xffffn << BigInt(by)) : 0n;
          value = BigInt.asUintN(letter === "w" ? 32 : 64, kept | (BigInt(digits) << BigInt(by)));
        }
        return BigInt.asIntN(64, value);
      });
    expect(values).toEqual(numbers);
  });

  const Q = op.access(16, true, true);
  // biome-ignore format: a table
  test.each<[string, (asm: Assembler) => void]>([
    ["add x0, sp, #1, lsl #12; add x0, x0, #8", (asm) => asm.add(0, SP, 4104)],
    ["mov x17, #-16777216; add sp, sp, x17", (asm) => asm.add(SP, SP, -(2 ** 24))],
    ["add x17, sp, #16, lsl #12; ldr x0, [x17, #8]", (asm) => asm.access(op.LDR, 0, SP, 65544)],
    ["mov w17, #1001; ldr x0, [x1, x17]", (asm) => asm.access(op.LDR, 0, 1, 1001)],
    ["ldp x1, x0, [x1]", (asm) => [asm.access(op.LDR, 0, 1, 8), asm.access(op.LDR, 1, 1, 0)]],
    ["ldr x1, [x1]; ldr x0, [x1, #8]", (asm) => [asm.access(op.LDR, 1, 1, 0), asm.access(op.LDR, 0, 1, 8)]],
    ["ldr x0, [x1]; ldr x0, [x1, #8]", (asm) => [asm.access(op.LDR, 0, 1, 0), asm.access(op.LDR, 0, 1, 8)]],
    ["str x0, [x1]; str x0, [x1, #8]", (asm) => [asm.access(op.STR, 0, 1, 0), asm.bind(), asm.access(op.STR, 0, 1, 8)]],
    ["ldp q0, q1, [x1], #32", (asm) => [asm.access(Q, V0, 1, 0), asm.access(Q, V0 + 1, 1, 16), asm.add(1, 1, 32)]],
    ["ldr x0, [x1], #-8", (asm) => [asm.access(op.LDR, 0, 1, 0), asm.add(1, 1, -8)]],
    ["str x1, [x1]; add x1, x1, #8", (asm) => [asm.access(op.STR, 1, 1, 0), asm.add(1, 1, 8)]],
  ])("%s", (text, write) => expect(disassemble(written(write)).join("; ")).toBe(text));

  test.each([
    [op.tbz(3), 32764, "tbz w0, #3, #32764"],
    [op.tbz(3), 32768, "tbnz w0, #3, #8; b #32768"],
    [op.CBZ, 1048572, "cbz w0, #1048572"],
    [op.branchIf(op.Condition.Less), 1048576, "b.ge #8; b #1048576"],
  ])("a branch %i over %i bytes is %s", (opcode, distance, text) => {
    const bytes = written((asm) => {
      const end = new Label();
      asm.branch(opcode, end);
      for (let at = 4; at < distance; at += 4) asm.emit(op.RET);
      asm.bind(end);
    });
    expect(disassemble(bytes.subarray(0, 8)).join("; ").replace("; ret", "")).toBe(text);
  });
});
