/**
 * Parallel move resolution: orders moves that should happen at once, so that none overwrites what another has yet to
 * read.
 */
import { CONSTANT, FIRST_SLOT, isRegister, type Move } from "../ir.ts";
import { firstRegister, NO_REGISTER } from "../registers.ts";
import type { Occupancy } from "./occupancy.ts";

export class MoveSequencer {
  private readonly spillSlots: number[];
  private readonly occupancy: Occupancy;
  /** By location: how many waiting moves read it, and the one that writes it. Empty between calls. */
  private readers: number[] = [];
  private writers: (Move | null)[] = [];
  /** The slot that breaks cycles through memory, once one needs it. */
  private spare = 0;

  constructor(spillSlots: number[], occupancy: Occupancy) {
    this.occupancy = occupancy;
    this.spillSlots = spillSlots;
  }

  /** No two of the moves have the same destination. They run between two points. */
  sequence(moves: Move[], before: number, after: number): Move[] {
    if (moves.length === 1) return moves;
    if (this.readers.length === 0) {
      this.readers = new Array(FIRST_SLOT + this.spillSlots.length).fill(0);
      this.writers = new Array(FIRST_SLOT + this.spillSlots.length).fill(null);
    }
    const { readers, writers } = this;
    for (let index = 0; index < moves.length; index++) {
      const move = moves[index];
      if (move.from !== CONSTANT) readers[move.from]++;
      writers[move.to] = move;
    }
    const ordered: Move[] = [];
    for (let index = 0; index < moves.length; index++) {
      // Each move that is done may free the destination of one more.
      let move = writers[moves[index].to];
      while (move !== null && readers[move.to] === 0) {
        ordered.push(move);
        writers[move.to] = null;
        if (move.from === CONSTANT) break;
        readers[move.from]--;
        move = writers[move.from];
      }
    }
    for (let index = 0; index < moves.length; index++) {
      if (writers[moves[index].to] !== null) this.rotate(this.takeCycle(moves[index]), before, after, ordered);
    }
    return ordered;
  }

  /** Each move of the result reads what the next one writes. */
  private takeCycle(first: Move): Move[] {
    const cycle: Move[] = [];
    for (let move: Move | null = first; move !== null; move = this.writers[move.from]) {
      cycle.push(move);
      this.writers[move.to] = null;
      this.readers[move.from] = 0;
    }
    return cycle;
  }

  private rotate(cycle: Move[], before: number, after: number, ordered: Move[]): void {
    const inRegisters = cycle.every((move) => isRegister(move.to));
    const { from, to, value } = cycle.pop() as Move;
    const { bank, mask, bytes, scratch } = value.registerClass;
    const free = this.occupancy.idleAt(bank, before, after) & mask;
    // One exchange is no dearer than three moves, but a chain of them is.
    if (inRegisters && scratch === NO_REGISTER && (cycle.length === 1 || free === 0)) {
      for (const move of cycle) ordered.push({ from: move.from, to: move.to, value: move.value, swap: true });
      return;
    }
    // A move from memory to memory may itself need the scratch register.
    const spare = free !== 0 ? firstRegister(bank, free) : inRegisters ? scratch : this.spareSlot(bytes);
    ordered.push({ from, to: spare, value, swap: false });
    for (const move of cycle) ordered.push(move);
    ordered.push({ from: spare, to, value, swap: false });
  }

  private spareSlot(bytes: number): number {
    if (this.spare === 0) this.spare = FIRST_SLOT + this.spillSlots.push(0) - 1;
    const slot = this.spare - FIRST_SLOT;
    this.spillSlots[slot] = Math.max(this.spillSlots[slot], bytes);
    return this.spare;
  }
}
