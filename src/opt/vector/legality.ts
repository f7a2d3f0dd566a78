/**
 * The vectoriser's legality check: finds what a loop must compute in lanes, and refuses a loop with anything that has
 * no vector form.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { sizeOf, Ty } from "../../mir/types.ts";
import { valueType } from "../analysis/alias.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { CountedLoop } from "../counted/counted-loop.ts";
import { isSmall } from "../support/insts.ts";
import { operandOf } from "./accumulator.ts";
import { hasVectorForm } from "./operations.ts";
import { type Reduction, reductionOf } from "./reductions.ts";

export interface Legality {
  /** In the loop's order: the stores, and all that they and the reductions take from the same iteration. */
  readonly insts: readonly Inst[];
  /** The size of the narrowest value, which fills one vector. */
  readonly leastSize: number;
  readonly reductions: readonly Reduction[];
  /** Of the loads and stores, in the loop's order. */
  readonly addresses: ReadonlyMap<Inst, Affine>;
}

export function checkLegality(counted: CountedLoop): Legality | null {
  const { loop, recurrences } = counted;
  const found = loop.header.phis.filter((phi) => counted.exact(phi) === null).map((phi) => reductionOf(phi, loop));
  const reductions = found.filter((reduction) => reduction !== null);
  if (reductions.length < found.length) return null;
  const all = loop.blocks.flatMap((block) => block.insts);
  const stores = all.filter(({ op }) => op === Op.Store);
  const needed = new Set(stores);
  const operands = stores.map((store) => store.args[1]);
  let leastSize = 8;
  for (const reduction of reductions) {
    leastSize = Math.min(leastSize, sizeOf(reduction.phi.type));
    for (const term of reduction.terms)
      operands.push(operandOf(reduction, term, counted), ...(term.condition ? [term.condition] : []));
  }
  if (operands.length === 0) return null;
  for (const value of operands) {
    if (value.type === Ty.Ptr || value.type > Ty.F64) return null;
    if (value.type !== Ty.I1) leastSize = Math.min(leastSize, sizeOf(value.type));
    if (needed.has(value) || loop.isInvariant(value) || recurrences.of(value) !== null) continue;
    if (!hasVectorForm(value)) return null;
    needed.add(value);
    if (value.op !== Op.Load) operands.push(...value.args);
  }
  const insts = all.filter((inst) => needed.has(inst));
  const isFixed = (inst: Inst): boolean =>
    inst.op !== Op.Load && inst.op !== Op.Store && inst.args.every((arg) => loop.isInvariant(arg));
  const addresses = insts.some(isFixed) ? null : findAddresses(counted, insts);
  return addresses && { insts, leastSize, reductions, addresses };
}

/** Null unless the accesses go through neighbouring elements, all in one direction, or read one place. */
export function findAddresses({ recurrences }: CountedLoop, insts: readonly Inst[]): Map<Inst, Affine> | null {
  const addresses = new Map<Inst, Affine>();
  const directions = new Set<number>();
  for (const inst of insts) {
    if (inst.op !== Op.Load && inst.op !== Op.Store) continue;
    const address = recurrences.addressOf(inst);
    if (address === null || !isSmall(address.step)) return null;
    const step = address.step.imm;
    if (step === 0 ? inst.op === Op.Store : Math.abs(step) !== sizeOf(valueType(inst))) return null;
    if (step !== 0) directions.add(Math.sign(step));
    addresses.set(inst, address);
  }
  return directions.size > 1 ? null : addresses;
}
