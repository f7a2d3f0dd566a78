/**
 * SLP vectorisation: in a loop, the neighbouring floats of a record are loaded, computed and stored as one 128-bit
 * vector. Each lane does what its scalar did. A bundle's instruction stands where the last of its members stood.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import type { Loop } from "../../mir/loops.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isFloat, sizeOf, Ty, vectorOf } from "../../mir/types.ts";
import { comparisonType } from "../../mir/typing.ts";
import { Aliases, accessOf, valueType } from "../support/alias.ts";
import { forEachInst } from "../support/insts.ts";
import type { Unit } from "../support/unit.ts";
import { areNeighbours, type Bundle, BundleGraph } from "./bundles.ts";
import { constantData, vectorSizes } from "./lanes.ts";

const BYTES = 16;
/** How many instructions a block must be spared. */
const MIN_SAVING = 3;
/** How far a load or a store may move, which bounds the search for what it passes. */
const MAX_DISTANCE = 48;

export function packFloats(unit: Unit): boolean {
  if (!vectorSizes(unit.program.vectors).includes(BYTES)) return false;
  let packer: Packer | undefined;
  for (const block of unit.func.blocks) {
    const stores = block.insts.filter((inst) => inst.op === Op.Store && isFloat(valueType(inst)));
    const loop = stores.length < 2 ? null : unit.loops().innermost[block.id];
    const groups = loop === null ? [] : groupsOf(stores);
    if (loop === null || groups.length === 0) continue;
    packer ??= new Packer(unit);
    packer.consider(groups, loop);
  }
  return packer?.rewrite() ?? false;
}

/** The runs of stores that fill a vector, in the order of their addresses. */
function groupsOf(stores: readonly Inst[]): Inst[][] {
  const groups: Inst[][] = [];
  for (let at = 0; at < stores.length; at++) {
    const lanes = BYTES / sizeOf(valueType(stores[at]));
    const group = stores.slice(at, at + lanes);
    if (group.length < lanes || !areNeighbours(group)) continue;
    groups.push(group);
    at += lanes - 1;
  }
  return groups;
}

class Packer {
  private readonly unit: Unit;
  private readonly func: Func;
  private readonly graph: BundleGraph;
  private readonly aliases: Aliases;
  /** By id: an instruction's place in its block, which for a phi is -1. */
  private readonly positions: Int32Array;
  /** Of each float. */
  private readonly users = new Map<Inst, Inst[]>();

  constructor(unit: Unit) {
    this.unit = unit;
    this.func = unit.func;
    this.graph = new BundleGraph(unit.loops());
    this.aliases = new Aliases(unit);
    this.positions = new Int32Array(unit.func.idLimit).fill(-1);
    for (const { insts } of unit.func.blocks) for (const [at, inst] of insts.entries()) this.positions[inst.id] = at;
    forEachInst(unit.func, (user) => {
      for (const arg of user.args) {
        if (isFloat(arg.type) && this.users.get(arg)?.push(user) === undefined) this.users.set(arg, [user]);
      }
    });
  }

  /** Takes all the groups of one block, as they often share their operands, or else each that pays by itself. */
  consider(groups: readonly Inst[][], loop: Loop): void {
    if (this.attempt(groups, loop) || groups.length === 1) return;
    for (const group of groups) this.attempt([group], loop);
  }

  private attempt(groups: readonly Inst[][], loop: Loop): boolean {
    const { graph } = this;
    const accepted = graph.bundles.length;
    for (const group of groups) graph.addStores(group, loop);
    const saving = graph.bundles.slice(accepted).reduce((sum, bundle) => sum + this.savingOf(bundle), 0);
    if (saving < MIN_SAVING) graph.truncate(accepted);
    return saving >= MIN_SAVING;
  }

  /** In instructions. It is minus infinity for a bundle that cannot be. */
  private savingOf(bundle: Bundle): number {
    const { members, isGathered } = bundle;
    const [first] = members;
    if (isGathered) {
      if (this.isInvariant(bundle)) return 0;
      return members.every((member) => member === first) ? -1 : -3 * members.length;
    }
    if (first.op !== Op.Phi && this.unit.program.vectors?.cost(this.instructionOf(bundle)) === Infinity)
      return -Infinity;
    if (OPS[first.op].group === "access" && !this.canMove(bundle)) return -Infinity;
    let saving = first.op === Op.Phi ? 0 : members.length - 1;
    const place = this.placeOf(bundle);
    for (const member of members) {
      const outside = (this.users.get(member) ?? []).filter((user) => this.needsScalar(user, member));
      const isEarly = (user: Inst): boolean =>
        user.op !== Op.Phi && user.block === first.block && this.positions[user.id] <= place;
      if (first.op !== Op.Load && outside.some(isEarly)) return -Infinity;
      if (outside.length > 0) saving--;
    }
    return saving;
  }

  private needsScalar(user: Inst, value: Inst): boolean {
    return (
      this.graph.ownerOf(user)?.operands.some(({ isGathered, members }) => isGathered && members.includes(value)) ??
      true
    );
  }

  private isInvariant({ members, loop }: Bundle): boolean {
    return !members.some(({ block }) => this.unit.loops().contains(loop, block));
  }

  private placeOf({ members }: Bundle): number {
    return Math.max(...members.map(({ id }) => this.positions[id]));
  }

  /** Whether each load or store can wait for the last. A load must not need a store of one float, which would stall it. */
  private canMove(bundle: Bundle): boolean {
    const place = this.placeOf(bundle);
    return bundle.members.every((member) => {
      const { insts } = member.block as Block;
      const from = this.positions[member.id];
      const access = accessOf(member);
      const blocks = (other: Inst): boolean => {
        if (other.op !== Op.Load && other.op !== Op.Store) return OPS[other.op].reads || OPS[other.op].writes;
        if (other.op === Op.Load && member.op === Op.Load) return false;
        const owner = other.op === Op.Store ? this.graph.ownerOf(other) : undefined;
        return (owner === undefined || this.placeOf(owner) < place) && this.aliases.overlap(access, accessOf(other));
      };
      if (place - from > MAX_DISTANCE || insts.slice(from + 1, place).some(blocks)) return false;
      const stalls = (other: Inst): boolean =>
        other.op === Op.Store && !this.graph.ownerOf(other) && accessOf(other).equals(access);
      const staysPut = !this.unit.loops().contains(bundle.loop, member.args[0].block);
      return (
        member.op === Op.Store ||
        !staysPut ||
        (bundle.loop.blocks.length < MAX_DISTANCE &&
          !bundle.loop.blocks.some(({ insts }) => insts.length > 8 * MAX_DISTANCE || insts.some(stalls)))
      );
    });
  }

  /** In no block, and with its lowest lane's operands. */
  private instructionOf({ members }: Bundle): Inst {
    const [{ op, type, args, imm, location, aliasClass }] = members;
    const inst = this.func.create(op, op === Op.Store ? Ty.Void : vectorOf(type), [...args], imm, location);
    inst.aliasClass = members.every((member) => member.aliasClass === aliasClass) ? aliasClass : 0;
    return inst;
  }

  rewrite(): boolean {
    const { func, graph } = this;
    const packed = graph.bundles.filter(({ isGathered }) => !isGathered);
    if (packed.length === 0) return false;
    /** By instruction: the new ones that go before it. Those that give a phi's lanes go before all others. */
    const added = new Map<Inst, Inst[]>();
    const before = (anchor: Inst, insts: readonly Inst[], isFirst = false): void => {
      const known = added.get(anchor) ?? [];
      added.set(anchor, isFirst ? [...insts, ...known] : [...known, ...insts]);
    };
    const vectors = new Map(packed.map((bundle) => [bundle, this.instructionOf(bundle)]));
    const gathered = (operand: Bundle, anchor: Inst): Inst => {
      const insts = this.gather(operand.members);
      const entry = this.unit.dominators().parent[operand.loop.header.id];
      const hoists = this.isInvariant(operand) && this.unit.loops().contains(operand.loop, anchor.block);
      before(hoists ? entry.terminator : anchor, insts);
      return insts[insts.length - 1];
    };
    for (const [bundle, vector] of vectors) {
      const { members, operands } = bundle;
      const block = members[0].block as Block;
      const isPhi = vector.op === Op.Phi;
      const anchor = block.insts[Math.max(this.placeOf(bundle), 0)];
      for (const [at, operand] of operands.entries()) {
        const value = vectors.get(operand) ?? gathered(operand, isPhi ? block.preds[at].terminator : anchor);
        vector.args[vector.op === Op.Store ? 1 : at] = value;
      }
      const isReplaced = OPS[vector.op].group !== "access";
      const lanes = (isReplaced ? members : []).map((member, lane) => {
        member.replacement = func.create(Op.Lane, member.type, [vector], lane, member.location);
        return member.replacement;
      });
      vector.block = block;
      if (isPhi) block.phis.push(vector);
      before(anchor, isPhi ? lanes : [vector, ...lanes], isPhi);
    }
    for (const block of func.blocks) {
      const isGone = (inst: Inst): boolean => inst.op === Op.Store && graph.ownerOf(inst) !== undefined;
      block.insts = block.insts.flatMap((inst) => [...(added.get(inst) ?? []), ...(isGone(inst) ? [] : [inst])]);
      for (const inst of block.insts) inst.block = block;
    }
    func.applyReplacements();
    return true;
  }

  /** The instructions that make a vector of these scalars, with the vector last. */
  private gather(members: readonly Inst[]): Inst[] {
    const { func } = this;
    const [first] = members;
    const type = vectorOf(first.type);
    const insts: Inst[] = [];
    const add = (op: Op, result: Ty, ...args: Inst[]): Inst =>
      insts[insts.push(func.create(op, result, args, 0, null)) - 1];
    const load = (result: Ty, lanes: readonly bigint[]): Inst =>
      add(Op.Load, result, func.address(constantData(this.unit.program.module, lanes, BYTES)));
    const areConstants = members.every(({ op }) => op === Op.Const) && members.some((member) => member !== first);
    let vector = areConstants
      ? load(
          type,
          members.map(({ value }) => value),
        )
      : add(Op.Splat, type, first);
    for (const member of areConstants ? [] : new Set(members.filter((member) => member !== first))) {
      const mask = load(
        comparisonType(type),
        members.map((other) => (other === member ? -1n : 0n)),
      );
      vector = add(Op.Select, type, mask, add(Op.Splat, type, member), vector);
    }
    return insts;
  }
}
