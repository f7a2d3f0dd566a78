/**
 * The graph of superword-level parallelism (Larsen and Amarasinghe): from stores to neighbouring floats it goes up
 * through their operands, and packs those that do the same thing. It changes nothing.
 */
import type { Block, Inst } from "../../mir/ir.ts";
import type { Loop, Loops } from "../../mir/loops.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { sizeOf } from "../../mir/types.ts";
import { accessOf, valueType } from "../analysis/alias.ts";

/** The scalars that are the lanes of one vector. */
export interface Pack {
  readonly members: readonly Inst[];
  /** Whether it is gathered from the scalars, which stay. Otherwise one instruction takes the place of them all. */
  readonly isGathered: boolean;
  readonly operands: Pack[];
  /** The loop that it is wanted in. */
  readonly loop: Loop;
}

const MAX_DEPTH = 12;

export class PackGraph {
  /** Users come before their operands. */
  readonly packs: Pack[] = [];
  private readonly loops: Loops;
  private readonly owners = new Map<Inst, Pack>();

  constructor(loops: Loops) {
    this.loops = loops;
  }

  /** The pack that takes its place. */
  ownerOf(inst: Inst): Pack | undefined {
    return this.owners.get(inst);
  }

  /** Forgets all but the first packs. */
  truncate(count: number): void {
    for (const { members, isGathered } of this.packs.splice(count))
      if (!isGathered) for (const member of members) this.owners.delete(member);
  }

  /** `stores` go to neighbouring places, the lowest first. */
  addStores(stores: readonly Inst[], loop: Loop): void {
    const pack = this.create(stores, false, loop);
    pack.operands.push(
      this.add(
        stores.map(({ args }) => args[1]),
        loop,
        MAX_DEPTH,
      ),
    );
  }

  private add(members: readonly Inst[], loop: Loop, depth: number): Pack {
    const [first] = members;
    const known = this.owners.get(first);
    if (known?.members.every((member, lane) => member === members[lane])) return known;
    if (depth === 0 || !this.areAlike(members, loop)) return this.create(members, true, loop);
    const pack = this.create(members, false, loop);
    if (first.op === Op.Load) return pack;
    const rows = members.map(({ op, args }) =>
      OPS[op].commutative && fitsSwapped(first.args, args) ? args.toReversed() : args,
    );
    for (let at = 0; at < first.args.length; at++)
      pack.operands.push(
        this.add(
          rows.map((args) => args[at]),
          loop,
          depth - 1,
        ),
      );
    return pack;
  }

  private areAlike(members: readonly Inst[], loop: Loop): boolean {
    const [{ op, block }] = members;
    const { shape } = OPS[op];
    if (
      !this.loops.contains(loop, block) ||
      this.loops.innermost[(block as Block).id] !== loop ||
      new Set(members).size < members.length
    )
      return false;
    if (members.some((member) => member.op !== op || member.block !== block || this.owners.has(member))) return false;
    return op === Op.Load ? areNeighbours(members) : op === Op.Phi || shape === "floatBinary" || shape === "floatUnary";
  }

  private create(members: readonly Inst[], isGathered: boolean, loop: Loop): Pack {
    const pack = { members, isGathered, operands: [], loop };
    this.packs.push(pack);
    if (!isGathered) for (const member of members) this.owners.set(member, pack);
    return pack;
  }
}

/** Whether loads or stores of one type go to places that follow each other. */
export function areNeighbours(accesses: readonly Inst[]): boolean {
  const [lowest, type] = [accessOf(accesses[0]), valueType(accesses[0])];
  return accesses.every((inst, lane) => {
    const access = accessOf(inst);
    return valueType(inst) === type && access.isBeside(lowest) && access.offset === lowest.offset + lane * sizeOf(type);
  });
}

function fitsSwapped([left, right]: readonly Inst[], [one, other]: readonly Inst[]): boolean {
  const likeness = (first: Inst, second: Inst): number => {
    if (first.op !== second.op) return 0;
    return first === second || (first.op === Op.Load && accessOf(first).isBeside(accessOf(second))) ? 2 : 1;
  };
  return likeness(left, other) + likeness(right, one) > likeness(left, one) + likeness(right, other);
}
