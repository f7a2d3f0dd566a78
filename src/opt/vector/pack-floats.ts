/**
 * SLP vectorisation: in a loop, the neighbouring floats of a record are loaded, computed and stored as one 128-bit
 * vector. Each lane does what its scalar did. A pack's instruction stands where the last of its members stood.
 */
import type { Block, Func, Inst } from "../../mir/ir.ts";
import type { Loop } from "../../mir/loops.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { isFloat, sizeOf, Ty, vectorOf } from "../../mir/types.ts";
import { comparisonType } from "../../mir/typing.ts";
import { Aliases, accessOf, valueType } from "../analysis/alias.ts";
import type { FunctionContext } from "../context.ts";
import { forEachInst } from "../support/insts.ts";
import { constantData, vectorSizes } from "./lanes.ts";
import { areNeighbours, type Pack, PackGraph } from "./packs.ts";

const BYTES = 16;
/** How many instructions a block must be spared. */
const MIN_SAVING = 3;
/** How far a load or a store may move, which bounds the search for what it passes. */
const MAX_DISTANCE = 48;

export function packFloats(context: FunctionContext): boolean {
  if (!vectorSizes(context.program.vectors).includes(BYTES)) return false;
  let packer: Packer | undefined;
  for (const block of context.func.blocks) {
    const stores = block.insts.filter((inst) => inst.op === Op.Store && isFloat(valueType(inst)));
    const loop = stores.length < 2 ? null : context.loops().innermost[block.id];
    const groups = loop === null ? [] : groupsOf(stores);
    if (loop === null || groups.length === 0) continue;
    packer ??= new Packer(context);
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
  private readonly context: FunctionContext;
  private readonly func: Func;
  private readonly graph: PackGraph;
  private readonly aliases: Aliases;
  /** By id: an instruction's place in its block, which for a phi is -1. */
  private readonly positions: Int32Array;
  /** Of each float. */
  private readonly users = new Map<Inst, Inst[]>();

  constructor(context: FunctionContext) {
    this.context = context;
    this.func = context.func;
    this.graph = new PackGraph(context.loops());
    this.aliases = new Aliases(context);
    this.positions = new Int32Array(context.func.idLimit).fill(-1);
    for (const { insts } of context.func.blocks) for (const [at, inst] of insts.entries()) this.positions[inst.id] = at;
    forEachInst(context.func, (user) => {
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
    const accepted = graph.packs.length;
    for (const group of groups) graph.addStores(group, loop);
    const saving = graph.packs.slice(accepted).reduce((sum, pack) => sum + this.savingOf(pack), 0);
    if (saving < MIN_SAVING) graph.truncate(accepted);
    return saving >= MIN_SAVING;
  }

  /** In instructions. It is minus infinity for a pack that cannot be. */
  private savingOf(pack: Pack): number {
    const { members, isGathered } = pack;
    const [first] = members;
    if (isGathered) {
      if (this.isInvariant(pack)) return 0;
      return members.every((member) => member === first) ? -1 : -3 * members.length;
    }
    if (first.op !== Op.Phi && this.context.program.vectors?.cost(this.instructionOf(pack)) === Infinity)
      return -Infinity;
    if (OPS[first.op].group === "access" && !this.canMove(pack)) return -Infinity;
    let saving = first.op === Op.Phi ? 0 : members.length - 1;
    const place = this.placeOf(pack);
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

  private isInvariant({ members, loop }: Pack): boolean {
    return !members.some(({ block }) => this.context.loops().contains(loop, block));
  }

  private placeOf({ members }: Pack): number {
    return Math.max(...members.map(({ id }) => this.positions[id]));
  }

  /**
   * Whether each load or store can wait for the last. A load must not need a store of one float, which would stall it.
   */
  private canMove(pack: Pack): boolean {
    const place = this.placeOf(pack);
    return pack.members.every((member) => {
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
      const staysPut = !this.context.loops().contains(pack.loop, member.args[0].block);
      return (
        member.op === Op.Store ||
        !staysPut ||
        (pack.loop.blocks.length < MAX_DISTANCE &&
          !pack.loop.blocks.some(({ insts }) => insts.length > 8 * MAX_DISTANCE || insts.some(stalls)))
      );
    });
  }

  /** In no block, and with its lowest lane's operands. */
  private instructionOf({ members }: Pack): Inst {
    const [{ op, type, args, imm, location, aliasClass }] = members;
    const inst = this.func.create(op, op === Op.Store ? Ty.Void : vectorOf(type), [...args], imm, location);
    inst.aliasClass = members.every((member) => member.aliasClass === aliasClass) ? aliasClass : 0;
    return inst;
  }

  rewrite(): boolean {
    const { func, graph } = this;
    const packed = graph.packs.filter(({ isGathered }) => !isGathered);
    if (packed.length === 0) return false;
    /** By instruction: the new ones that go before it. Those that give a phi's lanes go before all others. */
    const added = new Map<Inst, Inst[]>();
    const before = (anchor: Inst, insts: readonly Inst[], isFirst = false): void => {
      const known = added.get(anchor) ?? [];
      added.set(anchor, isFirst ? [...insts, ...known] : [...known, ...insts]);
    };
    const vectors = new Map(packed.map((pack) => [pack, this.instructionOf(pack)]));
    const gathered = (operand: Pack, anchor: Inst): Inst => {
      const insts = this.gather(operand.members);
      const entry = this.context.dominators().parent[operand.loop.header.id];
      const hoists = this.isInvariant(operand) && this.context.loops().contains(operand.loop, anchor.block);
      before(hoists ? entry.terminator : anchor, insts);
      return insts[insts.length - 1];
    };
    for (const [pack, vector] of vectors) {
      const { members, operands } = pack;
      const block = members[0].block as Block;
      const isPhi = vector.op === Op.Phi;
      const anchor = block.insts[Math.max(this.placeOf(pack), 0)];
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
      add(Op.Load, result, func.address(constantData(this.context.program.module, lanes, BYTES)));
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
