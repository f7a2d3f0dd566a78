/** The vectoriser's cost model: roughly how many instructions an operation takes. */
import type { Inst } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { laneOf, sizeOf, Ty } from "../../mir/types.ts";
import type { VectorUnit } from "../../mir/vector-unit.ts";
import { isDivision } from "../support/insts.ts";

/** The share of the scalar cost that vectors must stay under, to repay their set-up and the iterations left over. */
export const WORTHWHILE = 0.85;

/** SSE2, the plainest vector unit, which stands for that of a backend that describes none. */
export const DEFAULT_VECTOR_UNIT: VectorUnit = { widths: [128], cost: sse2Cost };

/** The same for each level of x86-64. */
export const X64_VECTOR_UNITS = {
  baseline: DEFAULT_VECTOR_UNIT,
  "x86-64-v2": { widths: [128], cost: sse4Cost },
  "x86-64-v3": { widths: [128, 256], cost: avx2Cost },
} satisfies Record<string, VectorUnit>;

function avx2Cost(inst: Inst): number {
  const { op, type, imm } = inst;
  if (op === Op.Select) return 2;
  if (sizeOf(type) < 32) return sse4Cost(inst);
  // Few instructions move lanes from one half to the other, and a divider takes the halves in turn.
  if (op === Op.FDiv || op === Op.FSqrt) return 2 * SLOW_FLOAT;
  const crosses = op === Op.Narrow || ((op === Op.ZWiden || op === Op.SWiden) && imm === 1);
  return sse4Cost(inst) + (crosses ? 1 : 0);
}

function sse4Cost(inst: Inst): number {
  const { op, type, args } = inst;
  const lane = laneOf(args[0]?.type ?? type);
  switch (op) {
    case Op.Mul:
      return lane === Ty.I32 || (lane === Ty.I64 && args.every(({ op }) => op === Op.SWiden)) ? 2 : sse2Cost(inst);
    case Op.Eq:
    case Op.SLt:
    case Op.SWiden:
      return 1;
    case Op.Ne:
    case Op.SLe:
      return 2;
    case Op.ULt:
    case Op.ULe:
      return 3;
    default:
      return sse2Cost(inst);
  }
}

function sse2Cost({ op, type, args }: Inst): number {
  const lane = laneOf(args[0]?.type ?? type);
  switch (op) {
    case Op.PtrAdd:
    case Op.Bitcast:
      return 0;
    case Op.Mul:
      if (lane === Ty.I64) return args[0].op === Op.ZWiden ? 2 : 8;
      return lane === Ty.I16 ? 1 : 5;
    case Op.Shl:
    case Op.LShr:
      return lane === Ty.I8 ? 2 : 1;
    case Op.AShr:
      return lane === Ty.I8 || lane === Ty.I64 ? 4 : 1;
    case Op.Eq:
    case Op.Ne:
      return (lane === Ty.I64 ? 3 : 1) + (op === Op.Ne ? 1 : 0);
    case Op.SLt:
      return lane === Ty.I64 ? 8 : 1;
    case Op.SLe:
    case Op.ULt:
    case Op.ULe:
      return lane === Ty.I64 ? 9 : 3;
    case Op.Select:
    case Op.Narrow:
      return 3;
    case Op.SWiden:
    case Op.Splat:
      return 2;
    case Op.FDiv:
    case Op.FSqrt:
      return SLOW_FLOAT;
    default:
      return 1;
  }
}

const SLOW_FLOAT = 8;

export function scalarCost({ op }: Inst): number {
  if (op === Op.FDiv || op === Op.FSqrt) return SLOW_FLOAT;
  if (isDivision(op)) return (op === Op.SDiv || op === Op.UDiv ? 3 : 5) + (op === Op.SDiv || op === Op.SRem ? 1 : 0);
  if (op === Op.ZExt || op === Op.Trunc) return 0.5;
  // One multiplier, and two ports for floats, against four for the rest.
  return op === Op.Mul || op === Op.SExt || op === Op.SToF || OPS[op].group === "float" ? 1.5 : 1;
}
