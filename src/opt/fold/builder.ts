import type { Func, Inst } from "../../mir/ir.ts";
import type { Op } from "../../mir/opcodes.ts";
import type { Ty } from "../../mir/types.ts";

/** How a folding rule makes new instructions. Each is folded in its turn. */
export interface FoldBuilder {
  readonly func: Func;
  emit(op: Op, type: Ty, args: Inst[], imm?: number): Inst;
  binary(op: Op, left: Inst, right: Inst): Inst;
  withInt(op: Op, left: Inst, right: number): Inst;
  resize(value: Inst, type: Ty, extend?: Op): Inst;
}
