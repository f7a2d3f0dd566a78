/**
 * Outer-loop vectorisation: neighbouring iterations of a loop go through its inner loop together, one in each lane. It
 * suits a product of matrices or a convolution, and as each lane sums its own terms in their order, it suits floats
 * too.
 *
 * Counters and addresses stay scalar, and are those of the lowest lane. A check that counting cannot decide is made
 * for all lanes at once. It fails only if one of those iterations would, and all such checks must end in the same trap.
 */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { isVector, sizeOf, Ty } from "../../mir/types.ts";
import type { VectorUnit } from "../../mir/vector-unit.ts";
import { type Aliases, accessOf, valueType } from "../analysis/alias.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { ProgramContext } from "../context.ts";
import type { CountedLoop, FastPath } from "../counted/counted-loop.ts";
import { FastLoop } from "../counted/fast-loop.ts";
import type { Builder } from "../support/builder.ts";
import { copyOf, isSpeculable } from "../support/insts.ts";
import { scalarCost, WORTHWHILE } from "./costs.ts";
import { canRepeat, keepApart, keepDistance, separate } from "./dependences.ts";
import { Lanes, vectorSizes } from "./lanes.ts";
import { findAddresses } from "./legality.ts";
import type { Nest } from "./nest.ts";
import { hasVectorForm, Operations } from "./operations.ts";

/**
 * Each repetition waits for the one before, so a wide iteration takes at least this many bytes, even as two vectors.
 */
const PASS_BYTES = 32;

export function planOuterLoop(
  counted: CountedLoop,
  nest: Nest,
  aliases: Aliases,
  program: ProgramContext,
): FastPath | null {
  const { limits, recurrences, func } = counted;
  const [bytes] = vectorSizes(program.vectors);
  const inLanes = findLaneValues(counted, nest);
  if (inLanes === null) return null;
  const accesses = nest.insts.filter(
    (inst) => inst.op === Op.Store || (inst.op === Op.Load && (inLanes.has(inst) || nest.stride(inst) === 0)),
  );
  const isSteady = (access: Inst): boolean => recurrences.addressOf(access) !== null;
  const addresses = findAddresses(counted, accesses.filter(isSteady));
  if (addresses === null || [...addresses.values()].some(({ step }) => step.imm < 0)) return null;
  const sizes = [...inLanes].map((inst) => sizeOf(inst.op === Op.Store ? valueType(inst) : inst.type));
  const leastSize = Math.min(...sizes.filter((size) => size > 0));
  const width = (leastSize < 4 ? bytes : PASS_BYTES) / leastSize;
  if (limits.most < width || !separate(counted, addresses, width, aliases)) return null;
  // The inner loop comes back to an access after the others.
  const comesBack = [...addresses.keys()].some(({ op, block }) => op === Op.Store && block === nest.inner);
  if (comesBack && !separate(counted, new Map([...addresses].reverse()), width, aliases)) return null;
  for (const access of accesses.filter((access) => !addresses.has(access))) {
    const mayWrite = ([other]: [Inst, Affine]): boolean =>
      other.op === Op.Store && aliases.shareMemory(accessOf(other), accessOf(access));
    if (access.op === Op.Store || !avoidsStores(access, counted, nest, [...addresses].filter(mayWrite), width))
      return null;
  }

  const fast = new FastLoop(counted, width, counted.front, true);
  const widener = new NestWidener(counted, nest, fast, new Lanes(counted, fast, program.module, bytes, false), program);
  if (!widener.translate(inLanes, addresses)) return null;
  const build = (out: Builder, iterations: Inst): Map<Inst, Inst> => {
    const last = out.withInt(Op.Add, iterations, -width);
    out.jump(fast.header);
    out.block = fast.top.block;
    const next = out.withInt(Op.Add, fast.counter, width);
    fast.closeTail(out, func.int(Ty.I64, 0), out.select(out.binary(Op.ULt, next, last), next, last), last);
    return new Map();
  };
  return { width, takesAll: canRepeat(counted, addresses, width, aliases), definesAll: false, build };
}

/** The stores, and the values that they need in lanes. Null if something has no form there, or another effect. */
function findLaneValues({ recurrences }: CountedLoop, nest: Nest): Set<Inst> | null {
  const isHarmless = (inst: Inst): boolean => isSpeculable(inst) || inst.op === Op.Phi || inst.op === Op.Load;
  const effects = nest.insts.filter((inst) => !isHarmless(inst));
  const checks = effects.filter(({ op }) => op === Op.Check);
  const needed = new Set(effects.filter(({ op }) => op === Op.Store));
  if (needed.size === 0 || needed.size + checks.length < effects.length) return null;
  if (checks.some(({ imm }) => imm !== checks[0].imm)) return null;
  const operands = [...needed].map((store) => store.args[1]);
  for (const value of operands) {
    if (value.type === Ty.Ptr || isVector(value.type)) return null;
    if (needed.has(value) || nest.stride(value) === 0) continue;
    needed.add(value);
    if (recurrences.of(value) !== null) continue;
    if (value.op === Op.Phi && value.type !== Ty.I1) {
      operands.push(nest.entering(value), ...(value.block === nest.inner ? [nest.repeating(value)] : []));
    } else if (!hasVectorForm(value)) return null;
    else if (value.op !== Op.Load) operands.push(...value.args);
    else if (nest.stride(value.args[0]) !== sizeOf(value.type)) return null;
  }
  return needed;
}

/** For a load that moves with the inner loop: keeps the stores of a wide iteration out of all that it reads there. */
function avoidsStores(
  load: Inst,
  counted: CountedLoop,
  nest: Nest,
  stores: readonly [Inst, Affine][],
  width: number,
): boolean {
  if (stores.length === 0) return true;
  const extent = nest.extent(load.args[0]);
  if (extent === null) return false;
  const { out } = counted.recurrences;
  const [first, last] = extent.map((address) => out.withInt(Op.Add, out.emit(Op.Bitcast, Ty.I64, [address]), load.imm));
  const falls = out.binary(Op.SLt, out.binary(Op.Sub, last, first), out.func.int(Ty.I64, 0));
  const lowest = out.select(falls, last, first);
  const bytes = out.withInt(Op.Add, out.binary(Op.Sub, out.select(falls, first, last), lowest), sizeOf(load.type));
  const stride = nest.stride(load.args[0]);
  for (const [, stored] of stores) {
    if (stride === 0) keepApart(counted, stored, lowest, bytes);
    else if (stride === stored.step.imm) keepDistance(counted, stored, lowest, bytes, width);
    else return false;
  }
  return true;
}

/** Writes the nest's path, for `fast.width` iterations at once. */
class NestWidener {
  private readonly counted: CountedLoop;
  private readonly nest: Nest;
  private readonly fast: FastLoop;
  private readonly lanes: Lanes;
  private readonly operations: Operations;
  private readonly context: VectorUnit;
  /** Of the values that have a stride: the lowest lane's. */
  private readonly scalars = new Map<Inst, Inst>();

  constructor(counted: CountedLoop, nest: Nest, fast: FastLoop, lanes: Lanes, { facts, vectors }: ProgramContext) {
    this.counted = counted;
    this.nest = nest;
    this.fast = fast;
    this.lanes = lanes;
    this.operations = new Operations(lanes, facts.ranges);
    this.context = vectors as VectorUnit;
  }

  /** False if something has no form, or if the inner loop is not cheaper than its iterations were. */
  translate(inLanes: ReadonlySet<Inst>, addresses: ReadonlyMap<Inst, Affine>): boolean {
    const { nest, lanes, fast } = this;
    const { top: out } = fast;
    const formsOf = (value: Inst, phi: Inst): Inst[] => [
      ...(nest.stride(phi) === null ? [] : [this.scalar(value)]),
      ...(inLanes.has(phi) ? this.vectors(value) : []),
    ];
    const define = (phi: Inst, forms: Inst[]): void => {
      const count = nest.stride(phi) === null ? 0 : 1;
      if (count > 0) this.scalars.set(phi, forms[0]);
      if (inLanes.has(phi)) lanes.set(phi, forms.slice(count));
    };
    for (const block of nest.blocks) {
      const own = nest.insts.filter((inst) => inst.block === block);
      const phis = own.filter(({ op }) => op === Op.Phi);
      let forms = phis.map((phi) => formsOf(nest.entering(phi), phi));
      const body = block === nest.inner ? this.counted.tentative.block() : undefined;
      if (body !== undefined) {
        out.jump(body);
        out.block = body;
        forms = forms.map((firsts) => firsts.map((first) => out.phi(body, first.type, [first])));
      }
      for (const [at, phi] of phis.entries()) define(phi, forms[at]);
      for (const inst of own.slice(phis.length)) {
        out.location = inst.location;
        if (!this.add(inst, inLanes.has(inst), addresses.get(inst))) return false;
      }
      if (body === undefined) continue;
      for (const [at, phi] of phis.entries())
        for (const [part, next] of formsOf(nest.repeating(phi), phi).entries()) forms[at][part].args.push(next);
      const before = own.reduce((sum, inst) => sum + (inst.op === Op.Phi ? 0 : scalarCost(inst)), 1);
      const costOf = (inst: Inst): number =>
        isVector(inst.op === Op.Store ? valueType(inst) : inst.type) ? this.context.cost(inst) : scalarCost(inst);
      if (body.insts.reduce((sum, inst) => sum + costOf(inst), 1) > before * fast.width * WORTHWHILE) return false;
      const after = this.counted.tentative.block();
      out.branch(this.scalar(block.terminator.args[0]), body, after);
      out.block = after;
    }
    return true;
  }

  private add(inst: Inst, isInLanes: boolean, address: Affine | undefined): boolean {
    const { counted, nest, lanes } = this;
    if (inst.op === Op.Check) return this.check(inst);
    const isCounter = counted.recurrences.of(inst) !== null;
    if (nest.stride(inst) !== null && !isCounter) this.scalars.set(inst, this.copy(inst));
    if (!isInLanes || isCounter) return true;
    for (const operand of inst.op === Op.Load ? [] : inst.args.slice(inst.op === Op.Store ? 1 : 0))
      this.broadcast(operand);
    if (address !== undefined) lanes.access(inst, counted.limits.use(address));
    else if (inst.op === Op.Load) lanes.accessAt(inst, this.scalar(inst.args[0]), inst.imm);
    else return this.operations.translate(inst);
    return true;
  }

  private check(inst: Inst): boolean {
    const { nest, fast } = this;
    const [test] = inst.args;
    if (nest.stride(test) === 0) {
      this.copy(inst);
      return true;
    }
    const [index, bound] = test.args;
    if (test.op !== Op.ULt || index.type < Ty.I32 || index.type === Ty.Ptr) return false;
    if (nest.stride(index) !== 1 || !this.counted.loop.isInvariant(bound)) return false;
    // The highest lane passes just if the lowest is this far below the bound.
    const { front, top: out, width } = fast;
    const lowered = front.withInt(Op.Add, bound, 1 - width);
    const room = front.select(front.withInt(Op.ULt, bound, width), out.func.int(bound.type, 0), lowered);
    out.emit(Op.Check, Ty.Void, [out.binary(Op.ULt, this.scalar(index), room)], inst.imm);
    return true;
  }

  private copy(inst: Inst): Inst {
    const copy = copyOf(this.counted.func, inst);
    copy.args = inst.args.map((arg) => this.scalar(arg));
    return this.fast.top.add(copy);
  }

  private scalar(value: Inst): Inst {
    const { loop, recurrences, limits } = this.counted;
    if (loop.isInvariant(value)) return value;
    const affine = recurrences.of(value);
    if (affine === null) return this.scalars.get(value) as Inst;
    return recurrences.at(limits.use(affine), this.fast.counter, this.fast.top);
  }

  private vectors(value: Inst): readonly Inst[] {
    this.broadcast(value);
    return this.lanes.of(value);
  }

  private broadcast(value: Inst): void {
    if (this.nest.stride(value) === 0 && !this.counted.loop.isInvariant(value))
      this.lanes.broadcast(value, this.scalar(value));
  }
}
