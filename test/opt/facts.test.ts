// What `simplify` concludes from checks and ranges, on seeded 8-bit programs, for every input.
import { expect, test } from "vitest";
import { Random } from "../../fuzz/random.ts";
import { Func, type Inst } from "../../src/mir/ir.ts";
import { Op } from "../../src/mir/opcodes.ts";
import { printFunc } from "../../src/mir/print.ts";
import { Ty } from "../../src/mir/types.ts";
import { PASSES } from "../../src/opt/passes.ts";
import { differingInput } from "./narrow-machine.ts";
import { hotUnit } from "./support.ts";

const ARITHMETIC = [Op.Add, Op.Add, Op.Add, Op.Sub, Op.Sub, Op.Mul, Op.And, Op.Or, Op.Xor, Op.Shl, Op.LShr, Op.AShr];
const DIVISIONS = [Op.UDiv, Op.URem, Op.URem, Op.SDiv, Op.SRem];
const COMPARISONS = [Op.Eq, Op.Ne, Op.SLt, Op.SLe, Op.ULt, Op.ULt, Op.ULe];
const EDGES = [0, 1, 1, 2, 3, 7, 8, 15, 100, 126, 127, -128, -2, -1, -1];

function generate(seed: number): Func {
  const random = new Random(seed);
  const func = new Func("facts", [Ty.I8, Ty.I8], [Ty.I8]);
  const block = func.addBlock();
  const values = [...func.params];
  const emit = (op: Op, type: Ty, ...args: Inst[]) => func.append(block, op, type, args, 0, null);
  const value = () => random.pick(values);
  const operand = () => (random.chance(0.5) ? value() : func.int(Ty.I8, random.pick(EDGES)));
  const comparison = () => emit(random.pick(COMPARISONS), Ty.I1, ...random.shuffled([value(), operand()]));
  for (let count = random.between(3, 8); count > 0; count--) {
    if (random.chance(0.4)) emit(Op.Check, Ty.Void, comparison());
    else if (random.chance(0.15)) values.push(emit(Op.Select, Ty.I8, comparison(), value(), operand()));
    else values.push(emit(random.pick(random.chance(0.25) ? DIVISIONS : ARITHMETIC), Ty.I8, value(), operand()));
  }
  // Each comparison gives one bit of the result, so a wrong answer to any of them shows.
  let result = values[values.length - 1];
  for (let bit = 0; bit < 6; bit++) {
    result = emit(Op.Xor, Ty.I8, result, emit(Op.Shl, Ty.I8, emit(Op.ZExt, Ty.I8, comparison()), func.int(Ty.I8, bit)));
  }
  emit(Op.Return, Ty.Void, result);
  return func;
}

test("rewrites by ranges and relations keep every result and trap", () => {
  for (let seed = 0; seed < 300; seed++) {
    const [before, after] = [generate(seed), generate(seed)];
    const unit = hotUnit(after);
    for (const name of ["simplify", "simplify", "expand-remainders"] as const) PASSES[name](unit);
    expect(differingInput(before, after, 65536), printFunc(before) + printFunc(after)).toBeNull();
  }
});
