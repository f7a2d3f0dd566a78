// Compares two straight-line functions over integers of up to 16 bits, for every input. Each becomes JavaScript, which
// shares nothing with the compiler's own evaluator.
import type { Func, Inst } from "../../src/mir/ir.ts";
import { OPS } from "../../src/mir/opcodes.ts";
import { bitsOf } from "../../src/mir/types.ts";

const NONZERO = "if (b === 0) return -1;";
const NO_OVERFLOW = `${NONZERO} if (sb === -1 && a === 1 << (width - 1)) return -2;`;

/** The operands are a, b and c, or sa and sb when signed. A trap returns a negative number. */
const MEANINGS: Record<string, string> = {
  add: "r = a + b",
  sub: "r = a - b",
  mul: "r = Math.imul(a, b)",
  sdiv: `${NO_OVERFLOW} r = sa / sb`,
  udiv: `${NONZERO} r = a / b`,
  srem: `${NO_OVERFLOW} r = sa % sb`,
  urem: `${NONZERO} r = a % b`,
  and: "r = a & b",
  or: "r = a | b",
  xor: "r = a ^ b",
  shl: "r = a << b % width",
  lshr: "r = a >> b % width",
  ashr: "r = sa >> b % width",
  rotl: "r = a << b % width | a >> width - b % width",
  byteswap: "r = a << 8 | a >> 8",
  eq: "r = a === b",
  ne: "r = a !== b",
  slt: "r = sa < sb",
  sle: "r = sa <= sb",
  ult: "r = a < b",
  ule: "r = a <= b",
  zext: "r = a",
  sext: "r = sa",
  trunc: "r = a",
  select: "r = a ? b : c",
  check: "if (!a) return -3",
  return: "return a",
};

const NAMES = OPS.map(({ name }) => name);
const WIDTHS = [0, 1, 2, 3].map(bitsOf);
const maskOf = ({ type }: Inst) => (1 << WIDTHS[type]) - 1;

/** One row for each instruction. Constants go to `k`, so that functions that differ only in them share their code. */
function rowsOf({ blocks: [{ insts }] }: Func, k: number[]): string {
  const operand = (arg: Inst) => {
    if (NAMES[arg.op] === "const") return `k[${k.push(arg.imm & maskOf(arg)) - 1}]`;
    return NAMES[arg.op] === "param" ? "xy"[arg.imm] : `v${insts.indexOf(arg)}`;
  };
  return insts
    .map((inst) => [NAMES[inst.op], WIDTHS[inst.args[0].type], maskOf(inst), inst.args.map(operand)])
    .join(";");
}

function translate(rows: string): string {
  const steps = rows.split(";").map((row, at) => {
    const [name, width, mask, a, b = a, c = a] = row.split(",");
    return `let v${at}; {
      const width = ${width}, a = ${a}, b = ${b}, c = ${c}, spare = 32 - width;
      const sa = a << spare >> spare, sb = b << spare >> spare;
      let r = 0; ${MEANINGS[name]}; v${at} = r & ${mask};
    }`;
  });
  return `(x, y, k) => { ${steps.join("\n")} }`;
}

const comparers = new Map<string, (k: number[], inputs: number) => string | null>();

/** Tries the first `inputs` values of `x + 256 * y`, and names one for which the results or the traps differ. */
export function differingInput(first: Func, second: Func, inputs: number): string | null {
  const k: number[] = [];
  const key = `${rowsOf(first, k)}|${rowsOf(second, k)}`;
  if (!comparers.has(key)) {
    const [f, g] = key.split("|").map(translate);
    const source = `const f = ${f}, g = ${g};
      return (k, inputs) => {
        for (let at = 0; at < inputs; at++) if (f(at & 255, at >> 8, k) !== g(at & 255, at >> 8, k)) return "x = " + (at & 255) + ", y = " + (at >> 8);
        return null;
      }`;
    comparers.set(key, new Function(source)());
  }
  return comparers.get(key)?.(k, inputs) ?? null;
}
