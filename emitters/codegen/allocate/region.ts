/**
 * Splits a bundle around what interferes with it: calls, and stretches where registers run out.
 *
 * It picks the register that is least often taken, and decides for each piece of the bundle whether to be in it. A
 * value is loaded only for a use, stays while another use can be reached, and is stored as late as possible. Where
 * paths meet, the more frequent ones decide, so a call on a rare path pays for its own store and reload.
 */

import { FIRST_SLOT, IN_REGISTER, type MachineBlock, Role } from "../ir.ts";
import { Bank, bitOf, firstRegister } from "../registers.ts";
import type { Bundle } from "./bundles.ts";
import type { Liveness, LiveRange } from "./liveness.ts";
import type { Occupancy } from "./occupancy.ts";
import { operandEnd, operandStart, Partition } from "./split.ts";

enum Residence {
  Memory,
  /** In the register, and in memory too as far as is known. */
  Clean,
  Dirty,
}

/** The points of one operand, or those between operands and the ends of a block. */
class Segment {
  readonly from: number;
  readonly to: number;
  readonly block: MachineBlock;
  readonly taken: number;
  reads = false;
  defines = false;
  needsRegister = false;
  /** Whether a use can be reached from its start, or its end, without giving up the register. */
  wanted = false;
  wantedAfter = false;
  /** Optimistic until it is decided, for the sake of back edges. */
  state = Residence.Dirty;

  constructor(from: number, to: number, block: MachineBlock, taken: number) {
    this.from = from;
    this.to = to;
    this.block = block;
    this.taken = taken;
  }
}

export interface Region {
  /** The register is free for this part. */
  readonly inside: Bundle;
  readonly register: number;
  readonly rest: Bundle;
}

export class RegionSplitter {
  private readonly liveness: Liveness;
  private readonly occupancy: Occupancy;
  private pieces: Segment[] = [];
  private bank = Bank.General;
  /** By block index: the bundle's pieces at its two ends. */
  private readonly entries: (Segment | null)[];
  private readonly exits: (Segment | null)[];
  /** By register: how often the bundle would be put out of it. */
  private readonly costs = new Float64Array(FIRST_SLOT);

  constructor(blockCount: number, liveness: Liveness, occupancy: Occupancy) {
    this.liveness = liveness;
    this.occupancy = occupancy;
    this.entries = new Array(blockCount).fill(null);
    this.exits = new Array(blockCount).fill(null);
  }

  /** Returns null, with the bundle as it was, if no operand would gain. */
  split(bundle: Bundle): Region | null {
    const { bank, mask } = bundle.registerClass;
    this.bank = bank;
    this.pieces = [];
    this.costs.fill(0);
    for (let range = bundle.first; range !== null; range = range.next) this.cut(range);
    const { pieces } = this;
    const register = this.chooseRegister(bundle, mask);
    // A second iteration carries what the first found along back edges.
    const iterations = pieces.some((piece) => piece.block.loop !== null) ? 2 : 1;
    for (let iteration = 0; iteration < iterations; iteration++) this.findWanted(bitOf(register));
    const outside = bundle.generation === 0 ? Residence.Dirty : Residence.Memory;
    for (let iteration = 0; iteration < iterations; iteration++) this.decide(bitOf(register), outside);

    const partition = new Partition(bundle);
    const inside = partition.addPart();
    let gains = false;
    for (let index = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      this.entries[piece.block.index] = null;
      this.exits[piece.block.index] = null;
      if (piece.state === Residence.Memory) continue;
      partition.send(piece.from, piece.to, inside);
      gains ||= piece.reads || piece.defines;
    }
    if (!gains) return null;
    partition.apply();
    return { inside, register, rest: partition.rest };
  }

  private cut(range: LiveRange): void {
    let point = range.from;
    for (let operand = range.operands; operand !== null && operand.point < range.to; operand = operand.nextOfValue) {
      if (operand.role >= Role.PhiUse) continue;
      if (operand.point >= point) {
        const start = Math.max(operandStart(operand.point), point);
        this.addGaps(point, start);
        point = Math.min(operandEnd(operand.point), range.to);
        this.addPiece(start, point, operand.block);
      }
      const piece = this.pieces[this.pieces.length - 1];
      if (operand.role === Role.Def) piece.defines = true;
      else piece.reads = true;
      if (operand.constraint === IN_REGISTER) piece.needsRegister = true;
      else if (operand.constraint < FIRST_SLOT) this.costs[operand.constraint] -= operand.block.frequency / 4;
    }
    this.addGaps(point, range.to);
  }

  private addGaps(from: number, to: number): void {
    for (let point = from; point < to; ) {
      const block = this.liveness.blockAt(point);
      const end = Math.min(to, block.to);
      this.addPiece(point, end, block);
      point = end;
    }
  }

  private addPiece(from: number, to: number, block: MachineBlock): void {
    const piece = new Segment(from, to, block, this.occupancy.takenBetween(this.bank, from, to));
    this.pieces.push(piece);
    if (from === block.from) this.entries[block.index] = piece;
    if (to === block.to) this.exits[block.index] = piece;
  }

  private chooseRegister(bundle: Bundle, candidates: number): number {
    const { pieces, costs, bank } = this;
    for (let index = 0; index < pieces.length; index++) {
      const { block, taken } = pieces[index];
      if ((taken & candidates) === candidates) continue;
      for (let left = taken & candidates; left !== 0; left &= left - 1)
        costs[firstRegister(bank, left)] += block.frequency;
    }
    const { latestRegister } = bundle.origin;
    let best = latestRegister >= 0 ? latestRegister : firstRegister(bank, candidates);
    for (let left = candidates; left !== 0; left &= left - 1) {
      if (costs[firstRegister(bank, left)] < costs[best]) best = firstRegister(bank, left);
    }
    return best;
  }

  private findWanted(bit: number): void {
    const { pieces } = this;
    for (let index = pieces.length - 1; index >= 0; index--) {
      const piece = pieces[index];
      const { succs, to } = piece.block;
      if (piece.to < to) {
        piece.wantedAfter =
          index + 1 < pieces.length && pieces[index + 1].from === piece.to && pieces[index + 1].wanted;
      } else {
        for (let at = 0; at < succs.length; at++) piece.wantedAfter ||= this.entries[succs[at].index]?.wanted === true;
      }
      piece.wanted = (piece.taken & bit) === 0 && !piece.defines && (piece.reads || piece.wantedAfter);
    }
  }

  /** `outside` is the state assumed of the value where it comes from another bundle. */
  private decide(bit: number, outside: Residence): void {
    const { pieces } = this;
    for (let index = 0; index < pieces.length; index++) {
      const piece = pieces[index];
      if ((piece.taken & bit) !== 0) piece.state = Residence.Memory;
      else if (piece.defines) {
        const stays = index + 1 < pieces.length && (pieces[index + 1].taken & bit) === 0;
        piece.state = piece.needsRegister || stays ? Residence.Dirty : Residence.Memory;
      } else {
        let state = Residence.Memory;
        if (piece.from === piece.block.from) state = this.stateAtEntry(piece, outside);
        else if (index > 0 && pieces[index - 1].to === piece.from) state = pieces[index - 1].state;
        if (state === Residence.Clean && !piece.wanted) state = Residence.Memory;
        if (state === Residence.Memory && piece.reads && (piece.needsRegister || piece.wantedAfter))
          state = Residence.Clean;
        piece.state = state;
      }
    }
  }

  private stateAtEntry({ block, wanted }: Segment, outside: Residence): Residence {
    let balance = 0;
    let dirty = false;
    let spilled = false;
    for (let at = 0; at < block.preds.length; at++) {
      const pred = block.preds[at];
      const state = this.exits[pred.index]?.state ?? outside;
      const frequency = Math.min(pred.frequency, block.frequency);
      balance += state === Residence.Memory ? -frequency : frequency;
      dirty ||= state === Residence.Dirty;
      spilled ||= state === Residence.Memory;
    }
    if (wanted ? balance < 0 : spilled) return Residence.Memory;
    return dirty ? Residence.Dirty : Residence.Clean;
  }
}
