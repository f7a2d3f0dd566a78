// Each integer folding rule, for every 8-bit value of its variables (x, y) and of its constants (A, B). W is every
// 16-bit constant, and K and L are every shift count and a few beyond.
import { expect, test } from "vitest";
import { Func, type Inst } from "../../src/mir/ir.ts";
import { OPS, Op } from "../../src/mir/opcodes.ts";
import { printFunc } from "../../src/mir/print.ts";
import { Ty } from "../../src/mir/types.ts";
import { Builder } from "../../src/opt/support/builder.ts";
import { differingInput } from "./narrow-machine.ts";

const each = (names: string, shape: (name: string) => string | string[]) => names.split(" ").flatMap(shape);
const COMPARISONS = "eq ne slt sle ult ule";
const ARITHMETIC = "add sub mul sdiv udiv srem urem and or xor shl lshr ashr rotl";

const SHAPES = [
  ...each(`${ARITHMETIC} ${COMPARISONS}`, (op) => `${op} A B`),
  ...each(`${ARITHMETIC} sle ult ule`, (op) => `${op} x A`),
  ...each("shl lshr ashr rotl add mul and or xor eq ne sle ult ule", (op) => `${op} A x`),
  ...each(`sub and or xor ${COMPARISONS}`, (op) => `${op} x x`),
  ...each("add mul and or xor udiv", (op) => `${op} ${op} x A B`),
  ...["add sub A x B", "sub A add x B", "add sub x y y", "add y sub x y", "add sub 0 x y", "sub x sub 0 y"],
  ...["sub add x y x", "sub add x y y", "sub x sub x y", "sub add x y add x A"],
  ...each("shl lshr ashr rotl", (op) => [`${op} ${op} x K L`, `${op} x and y K`]),
  ...[
    "shl lshr x K L",
    "lshr shl x K L",
    ...each("or xor", (op) => [`${op} shl x K lshr x L`, `${op} lshr x K shl x L`]),
  ],
  ...each(COMPARISONS, (op) => [`xor ${op} x y true`, `${op} zext x zext y`, `${op} sext x sext y`]),
  ...each("eq ne", (op) => [`${op} sub x y 0`, `${op} xor x y 0`, `${op} urem x A 0`, `${op} srem x A 0`]),
  ...each("eq ne", (op) => [`${op} ult x y true`, `${op} ult x y false`, `${op} select ult x 9 K L 3`]),
  ...each("zext sext", (op) => [`eq ${op} x W`, `ult ${op} x W`, `ult W ${op} x`, `slt ${op} x W`, `slt W ${op} x`]),
  ...each("eq ne slt ult", (op) => [`${op} flag ult x 9 A`, `${op} A flag ult x 9`]),
  ...each("zext sext", (op) => [`trunc ${op} x`, `${op} flag ult x y`]),
  ...each("add sub mul and or xor", (op) => `trunc ${op} zext x sext y`),
  ...["or shl x y lshr x sub K y", "or lshr x and y K shl x and sub 0 y 7", "rotl x sub K y", "add shl x K lshr x L"],
  ...["flag ne and x 1 0", "byteswap byteswap zext x"],
  ...[
    "select true x y",
    "select false x y",
    "select ult x y x x",
    "select xor trunc1 x true x y",
    "select ult x 9 K L",
  ],
  ...each("true false", (bit) => [`select ult x 9 ${bit} ult y x`, `select ult x 9 ult y x ${bit}`]),
  ...["select ult x 9 add y 1 y", "select ult x 9 y add y 1"],
  ...["and ult A x ult x B", "or slt x A slt B x", "and ne x A slt x B", "or eq x A ult add x 77 B"],
];

const range = (from: number, to: number) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
const CONSTANTS: Record<string, number[]> = {
  A: range(0, 255),
  B: range(0, 255),
  W: range(0, 65535),
  K: range(-2, 17),
  L: range(-2, 17),
};
const OPCODES = new Map(OPS.map(({ name }, op) => [name, op as Op]));
const CONVERSIONS: Record<string, [Op, Ty]> = {
  zext: [Op.ZExt, Ty.I16],
  sext: [Op.SExt, Ty.I16],
  trunc: [Op.Trunc, Ty.I8],
  trunc1: [Op.Trunc, Ty.I1],
  flag: [Op.ZExt, Ty.I8],
  byteswap: [Op.ByteSwap, Ty.I16],
};

class PlainBuilder extends Builder {
  override add(inst: Inst): Inst {
    return this.place(inst);
  }
}

/** A shape is in prefix notation. */
function build(out: Builder, words: string[], constants: Record<string, number>): Func {
  const { func } = out;
  let at = 0;
  const next = (): Inst => {
    const word = words[at++];
    if (word === "x" || word === "y") return func.params[word === "x" ? 0 : 1];
    if (word === "true" || word === "false") return func.int(Ty.I1, word === "true" ? 1 : 0);
    if (word === "select") return out.select(next(), next(), next());
    if (word in CONVERSIONS) return out.emit(...CONVERSIONS[word], [next()]);
    const op = OPCODES.get(word);
    if (op !== undefined) return out.binary(op, next(), next());
    return func.int(word === "W" ? Ty.I16 : Ty.I8, constants[word] ?? Number(word));
  };
  out.block.insts = [];
  func.append(out.block, Op.Return, Ty.Void, [next()], 0, null);
  return func;
}

function* assignments(names: string[]): Generator<Record<string, number>> {
  if (names.length === 0) return yield {};
  for (const rest of assignments(names.slice(1)))
    for (const value of CONSTANTS[names[0]]) yield { ...rest, [names[0]]: value };
}

const formOf = ({ op, args, imm }: Inst): string => `${op}(${args.length === 0 ? imm : args.map(formOf)})`;

test.each(SHAPES)("%s", (shape) => {
  const words = shape.split(" ");
  const [plain, folding] = [PlainBuilder, Builder].map((Kind) => {
    const func = new Func("rule", [Ty.I8, Ty.I8], []);
    return new Kind(func, func.addBlock(), null);
  });
  const inputs = words.includes("y") ? 65536 : words.includes("x") ? 256 : 1;
  let fired = false;
  for (const constants of assignments(Object.keys(CONSTANTS).filter((name) => words.includes(name)))) {
    const [before, after] = [build(plain, words, constants), build(folding, words, constants)];
    fired ||= formOf(before.blocks[0].terminator) !== formOf(after.blocks[0].terminator);
    const input = differingInput(before, after, inputs);
    if (input !== null) expect.fail(`${input}:\n${printFunc(before)}${printFunc(after)}`);
  }
  expect(fired).toBe(true);
});
