/** Folding rules for conversions and the other operations of one operand. */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import { isConstant } from "../support/insts.ts";
import type { FoldBuilder } from "./builder.ts";

export function foldConversion({ op, type, args }: Inst, out: FoldBuilder): Inst | null {
  const value = args[0];
  switch (op) {
    case Op.ZExt:
    case Op.SExt:
      if (op === Op.ZExt && isBitTest(value)) return out.resize(value.args[0], type);
      return value.op === op || value.op === Op.ZExt ? out.emit(value.op, type, [value.args[0]]) : null;
    case Op.Trunc:
      return foldTruncation(value, type, out);
    case Op.SToF:
    case Op.UToF:
      // What was extended with zeros is not negative, and machines convert signed numbers more cheaply.
      return op === Op.UToF && value.op === Op.ZExt ? out.emit(Op.SToF, type, [value]) : null;
    case Op.Bitcast:
      // Not for pointers: one made from an integer may point anywhere.
      return value.op === op && value.args[0].type === type && type !== Ty.Ptr ? value.args[0] : null;
    case Op.FNeg:
    case Op.ByteSwap:
      return value.op === op ? value.args[0] : null;
    default:
      return null;
  }
}

function foldTruncation(value: Inst, type: Ty, out: FoldBuilder): Inst | null {
  const { op, args } = value;
  if (op === Op.ZExt || op === Op.SExt || op === Op.Trunc) return out.resize(args[0], type, op);
  // The low bits of these depend on their operands' low bits alone.
  const keepsLowBits = OPS[op].group === "arithmetic" || OPS[op].group === "logic";
  if (!keepsLowBits || type === Ty.I1 || !isWidened(args[0], type) || !isWidened(args[1], type)) return null;
  return out.binary(op, out.resize(args[0], type), out.resize(args[1], type));
}

/** A count of zeros is as good as widened, since any type holds it. */
function isWidened(inst: Inst, from: Ty): boolean {
  if (inst.op === Op.Clz || inst.op === Op.Ctz) return true;
  return inst.op === Op.Const || ((inst.op === Op.ZExt || inst.op === Op.SExt) && inst.args[0].type === from);
}

/** Whether it says that a value's lowest bit is set, as the reading of a `Bool` from memory does. */
function isBitTest({ op, args }: Inst): boolean {
  return (
    op === Op.Ne &&
    isConstant(args[1], 0) &&
    args[0].op === Op.And &&
    isConstant(args[0].args[1], 1) &&
    args[0].type !== Ty.I1
  );
}
