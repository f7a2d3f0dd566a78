/**
 * Which registers are taken at each point, as one mask per point: a single pass over a bundle's points gives every
 * register that is free for it. The tables are reused from function to function.
 */
import { type Bundle, NO_REGISTER } from "./bundles.ts";
import { FIRST_SLOT, type MachineInst, POINTS_PER_INST, READ_POINT, Role, WRITE_POINT } from "./ir.ts";

export class Occupancy {
  /** By point: the registers that instructions fix or destroy, and those together with the ones that bundles hold. */
  private reserved = new Int32Array(0);
  private taken = new Int32Array(0);
  /** By register, then by point: the id of the bundle there. Stale where the register is not taken. */
  private owners: Int32Array[] = [];
  private bundles: Bundle[] = [];
  /** Every register that was ever reserved or held. */
  touched = 0;

  reset(insts: MachineInst[], bundles: Bundle[]): void {
    const points = insts.length * POINTS_PER_INST;
    if (points > this.taken.length) {
      const capacity = Math.max(points, this.taken.length * 2, 1024);
      this.reserved = new Int32Array(capacity);
      this.taken = new Int32Array(capacity);
      const table = new Int32Array(capacity * FIRST_SLOT);
      this.owners = Array.from({ length: FIRST_SLOT }, (_, at) => table.subarray(at * capacity, (at + 1) * capacity));
    }
    this.bundles = bundles;
    this.touched = 0;
    for (let index = 0; index < insts.length; index++) this.reserve(insts[index], index * POINTS_PER_INST);
  }

  private reserve(inst: MachineInst, point: number): void {
    let read = 0;
    let written = inst.clobbers;
    for (let operand = inst.operands; operand !== null; operand = operand.next) {
      if (operand.constraint >= FIRST_SLOT) continue;
      if (operand.role === Role.Def) written |= 1 << operand.constraint;
      else read |= 1 << operand.constraint;
    }
    this.taken[point] = 0;
    this.taken[point + READ_POINT] = read;
    this.taken[point + WRITE_POINT] = written;
    this.reserved[point] = 0;
    this.reserved[point + READ_POINT] = read;
    this.reserved[point + WRITE_POINT] = written;
    this.touched |= read | written;
  }

  /** Keeps bundles out of some registers, which do not count as touched for that. */
  forbid(from: number, to: number, registers: number): void {
    for (let point = from; point < to; point++) {
      this.taken[point] |= registers;
      this.reserved[point] |= registers;
    }
  }

  /** The registers that the function changes anyway, and that hold nothing at either point. */
  idleAt(point: number, other: number): number {
    return this.touched & ~(this.taken[point] | this.taken[other]);
  }

  takenBetween(from: number, to: number): number {
    const { taken } = this;
    let registers = 0;
    for (let point = from; point < to; point++) registers |= taken[point];
    return registers;
  }

  /** Those of the candidates that nothing else needs wherever the bundle is live. */
  free(bundle: Bundle, candidates: number): number {
    return without(this.taken, bundle, candidates);
  }

  /** Those of the candidates that eviction could free. */
  unreserved(bundle: Bundle, candidates: number): number {
    return without(this.reserved, bundle, candidates);
  }

  assign(bundle: Bundle, register: number): void {
    const { taken } = this;
    const owners = this.owners[register];
    const bit = 1 << register;
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from; point < range.to; point++) {
        taken[point] |= bit;
        owners[point] = bundle.id;
      }
    }
    bundle.register = register;
    bundle.origin.latestRegister = register;
    this.touched |= bit;
  }

  release(bundle: Bundle): void {
    const { taken } = this;
    const others = ~(1 << bundle.register);
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from; point < range.to; point++) taken[point] &= others;
    }
    bundle.register = NO_REGISTER;
  }

  /** The greatest weight among the bundles that keep an unreserved register from this one, or `limit` if less. */
  heaviestRival(bundle: Bundle, register: number, limit: number): number {
    const { taken, bundles } = this;
    const owners = this.owners[register];
    const bit = 1 << register;
    let heaviest = 0;
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from; point < range.to; point++) {
        if ((taken[point] & bit) === 0) continue;
        const { weight } = bundles[owners[point]];
        if (weight >= limit) return limit;
        if (weight > heaviest) heaviest = weight;
      }
    }
    return heaviest;
  }

  /** Takes an unreserved register from the bundles that keep it from this one, and returns them. */
  evictRivals(bundle: Bundle, register: number): Bundle[] {
    const rivals: Bundle[] = [];
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from; point < range.to; point++) {
        if ((this.taken[point] & (1 << register)) === 0) continue;
        const rival = this.bundles[this.owners[register][point]];
        this.release(rival);
        rivals.push(rival);
      }
    }
    return rivals;
  }
}

function without(table: Int32Array, bundle: Bundle, candidates: number): number {
  let left = candidates;
  for (let range = bundle.first; range !== null && left !== 0; range = range.next) {
    for (let point = range.from; point < range.to && left !== 0; point++) left &= ~table[point];
  }
  return left;
}
