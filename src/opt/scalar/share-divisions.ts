/**
 * Division and remainder pairing: gets a remainder from its quotient where a block needs both. The two trap alike, so
 * the first stands for both.
 */
import { type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { isDivision } from "../support/insts.ts";

const quotientOp = (op: Op): Op => (op === Op.SRem ? Op.SDiv : op === Op.URem ? Op.UDiv : op);
const keyOf = ({ op, args }: Inst): string => `${quotientOp(op)} ${args[0].id} ${args[1].id}`;

export function shareDivisions(context: FunctionContext): boolean {
  const { func } = context;
  let changed = false;
  for (const block of func.blocks) {
    const { insts } = block;
    const divisions = insts.filter(({ op }) => isDivision(op));
    if (divisions.length < 2 || !context.repeats(block)) continue;
    const keys = new Map(divisions.map((inst) => [inst, keyOf(inst)]));
    const wanted = new Set(divisions.filter(({ op }) => op === quotientOp(op)).map(keyOf));
    const quotients = new Map<string, Inst>();
    const out = new Builder(func, block, null);
    block.insts = [];
    for (const inst of insts) {
      const key = keys.get(inst);
      if (key === undefined || !wanted.has(key)) {
        out.place(inst);
        continue;
      }
      const [value, divisor] = inst.args.map(resolve);
      out.location = inst.location;
      const isQuotient = inst.op === quotientOp(inst.op);
      const quotient =
        quotients.get(key) ?? (isQuotient ? out.place(inst) : out.binary(quotientOp(inst.op), value, divisor));
      quotients.set(key, quotient);
      if (quotient === inst) continue;
      inst.replacement = isQuotient ? quotient : out.binary(Op.Sub, value, out.binary(Op.Mul, quotient, divisor));
      changed = true;
    }
  }
  if (changed) func.applyReplacements();
  return changed;
}
