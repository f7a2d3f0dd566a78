/**
 * Which registers are taken at each point, as one mask per point and bank: a single pass over a bundle's points gives
 * every register that is free for it. The tables are reused from function to function.
 */
import { FIRST_SLOT, type MachineInst, POINTS_PER_INST, READ_POINT, Role, WRITE_POINT } from "../ir.ts";
import { Bank, bankOf, bitOf, NO_REGISTER, NO_REGISTERS, REGISTER_COUNT, RegisterSet } from "../registers.ts";
import type { Bundle } from "./bundles.ts";

const BANKS = [Bank.General, Bank.Vector];

export class Occupancy {
  private capacity = 0;
  /** By bank and point: the registers that instructions fix or destroy, and those with the ones that bundles hold. */
  private reserved: Int32Array[] = [];
  private taken: Int32Array[] = [];
  /** By register, once it has been held, then by point: the id of the bundle there. Stale where it is not taken. */
  private owners: (Int32Array | null)[] = [];
  private bundles: Bundle[] = [];
  /** By bank: every register that was ever reserved or held. */
  private readonly touched = new Int32Array(BANKS.length);

  reset(insts: MachineInst[], bundles: Bundle[]): void {
    const points = insts.length * POINTS_PER_INST;
    if (points > this.capacity) {
      this.capacity = Math.max(points, this.capacity * 2, 1024);
      this.reserved = BANKS.map(() => new Int32Array(this.capacity));
      this.taken = BANKS.map(() => new Int32Array(this.capacity));
      this.owners = new Array(REGISTER_COUNT).fill(null);
    }
    this.bundles = bundles;
    for (let bank = 0; bank < BANKS.length; bank++) {
      this.reserved[bank].fill(0, 0, points);
      this.taken[bank].fill(0, 0, points);
      this.touched[bank] = 0;
    }
    for (let index = 0; index < insts.length; index++) this.reserveFor(insts[index], index * POINTS_PER_INST);
  }

  private reserveFor({ operands, clobbers }: MachineInst, point: number): void {
    if (clobbers !== NO_REGISTERS) {
      this.reserve(Bank.General, point + WRITE_POINT, clobbers.general);
      this.reserve(Bank.Vector, point + WRITE_POINT, clobbers.vector);
    }
    for (let operand = operands; operand !== null; operand = operand.next) {
      const { constraint, role } = operand;
      if (constraint >= FIRST_SLOT) continue;
      this.reserve(bankOf(constraint), point + (role === Role.Def ? WRITE_POINT : READ_POINT), bitOf(constraint));
    }
  }

  private reserve(bank: Bank, point: number, mask: number): void {
    this.taken[bank][point] |= mask;
    this.reserved[bank][point] |= mask;
    this.touched[bank] |= mask;
  }

  touchedRegisters(): RegisterSet {
    return new RegisterSet(this.touched[Bank.General], this.touched[Bank.Vector]);
  }

  /** Keeps bundles out of some registers, which do not count as touched for that. */
  forbid(from: number, to: number, registers: RegisterSet): void {
    for (const bank of BANKS) {
      for (let point = from; point < to; point++) {
        this.taken[bank][point] |= registers.mask(bank);
        this.reserved[bank][point] |= registers.mask(bank);
      }
    }
  }

  /** The registers that the function changes anyway, and that hold nothing at either point. */
  idleAt(bank: Bank, point: number, other: number): number {
    return this.touched[bank] & ~(this.taken[bank][point] | this.taken[bank][other]);
  }

  takenBetween(bank: Bank, from: number, to: number): number {
    const taken = this.taken[bank];
    let mask = 0;
    for (let point = from; point < to; point++) mask |= taken[point];
    return mask;
  }

  /** The registers of its class that nothing else needs wherever the bundle is live. */
  free(bundle: Bundle): number {
    return without(this.taken, bundle);
  }

  /** Those that eviction could free. */
  unreserved(bundle: Bundle): number {
    return without(this.reserved, bundle);
  }

  assign(bundle: Bundle, register: number): void {
    const taken = this.taken[bankOf(register)];
    const owners = this.owners[register] ?? new Int32Array(this.capacity);
    const bit = bitOf(register);
    const { id } = bundle;
    this.owners[register] = owners;
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from, { to } = range; point < to; point++) {
        taken[point] |= bit;
        owners[point] = id;
      }
    }
    bundle.register = register;
    bundle.origin.latestRegister = register;
    this.touched[bankOf(register)] |= bit;
  }

  release(bundle: Bundle): void {
    const taken = this.taken[bankOf(bundle.register)];
    const others = ~bitOf(bundle.register);
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from; point < range.to; point++) taken[point] &= others;
    }
    bundle.register = NO_REGISTER;
  }

  /** The greatest weight among the bundles that keep an unreserved register from this one, or `limit` if less. */
  heaviestRival(bundle: Bundle, register: number, limit: number): number {
    const { bundles } = this;
    const taken = this.taken[bankOf(register)];
    const owners = this.owners[register] as Int32Array;
    const bit = bitOf(register);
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
    const taken = this.taken[bankOf(register)];
    const owners = this.owners[register] as Int32Array;
    const rivals: Bundle[] = [];
    for (let range = bundle.first; range !== null; range = range.next) {
      for (let point = range.from; point < range.to; point++) {
        if ((taken[point] & bitOf(register)) === 0) continue;
        const rival = this.bundles[owners[point]];
        this.release(rival);
        rivals.push(rival);
      }
    }
    return rivals;
  }
}

function without(tables: Int32Array[], bundle: Bundle): number {
  const { bank, mask } = bundle.registerClass;
  const table = tables[bank];
  let left = mask;
  for (let range = bundle.first; range !== null && left !== 0; range = range.next) {
    for (let point = range.from, { to } = range; point < to && left !== 0; point++) left &= ~table[point];
  }
  return left;
}
