/** The scoped hash table of value numbering: finds a dominating instruction that computes the same value. */
import type { Dominators } from "../../mir/dominators.ts";
import type { Block, Inst } from "../../mir/ir.ts";
import { OPS } from "../../mir/opcodes.ts";

const OPCODE_HASHES = OPS.map((_, index) => index * 0x1b873);

function hashOf({ op, imm, args }: Inst): number {
  // A sum, so that the order of a commutative operation's operands does not matter.
  let hash = OPCODE_HASHES[op] + (imm & 0xffff) * 0x2c1b;
  for (let at = 0; at < args.length; at++) {
    const { id } = args[at];
    hash = (hash + Math.imul(id + 1, id * 2 + 0x297a2d39)) | 0;
  }
  return hash ^ (hash >> 15);
}

function isSame(first: Inst, second: Inst): boolean {
  if (first.op !== second.op || first.type !== second.type || first.imm !== second.imm) return false;
  if (first.payload !== second.payload) return false;
  const { args } = first;
  if (OPS[first.op].commutative && args[0] === second.args[1] && args[1] === second.args[0]) return true;
  for (let at = 0; at < args.length; at++) if (args[at] !== second.args[at]) return false;
  return true;
}

export class ValueTable {
  private readonly dominators: Dominators;
  private entries: (Inst | null)[];
  private count = 0;
  /** What `find` looked for last, and where it belongs. */
  private sought: Inst | null = null;
  private place = 0;

  constructor(dominators: Dominators) {
    this.dominators = dominators;
    this.entries = new Array(32 << (32 - Math.clz32(dominators.order.length >> 1))).fill(null);
  }

  /** The same value from a block that dominates `block`. */
  find(inst: Inst, block: Block): Inst | null {
    const place = this.placeOf(inst);
    const found = this.entries[place];
    this.sought = inst;
    this.place = place;
    return found !== null && this.dominators.dominates(found.block as Block, block) ? found : null;
  }

  /** Takes the place of any equal entry: the walk has left that one's subtree for good. */
  add(inst: Inst): void {
    const place = inst === this.sought ? this.place : this.placeOf(inst);
    this.sought = null;
    if (this.entries[place] === null) this.count++;
    this.entries[place] = inst;
    if (this.count * 2 <= this.entries.length) return;
    const old = this.entries;
    this.entries = new Array(old.length * 4).fill(null);
    for (let at = 0; at < old.length; at++) {
      const entry = old[at];
      if (entry !== null) this.entries[this.placeOf(entry)] = entry;
    }
  }

  private placeOf(inst: Inst): number {
    const { entries } = this;
    const mask = entries.length - 1;
    for (let place = hashOf(inst) & mask; ; place = (place + 1) & mask) {
      const entry = entries[place];
      if (entry === null || isSame(entry, inst)) return place;
    }
  }
}
