import type { Inst } from "./ir.ts";

/** What the optimiser knows of a target's vector instructions. */
export interface VectorUnit {
  /** In bits. MIR has vectors of 128 and 256, and a unit gets only those that it lists. */
  readonly widths: readonly number[];
  /** Of one instruction of a vector loop, in units of a scalar addition. `Infinity` keeps the loop scalar. */
  cost(inst: Inst): number;
}
