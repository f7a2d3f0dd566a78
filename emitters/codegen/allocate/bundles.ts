/**
 * Bundles: sets of disjoint live ranges that get one location together. Values that a phi or an affinity joins start
 * in one bundle if they are never live at once, which is what rids loops of moves.
 */
import {
  FIRST_SLOT,
  IN_REGISTER,
  type MachineBlock,
  type MachineFunction,
  POINTS_PER_INST,
  READ_POINT,
  Role,
  WRITE_POINT,
} from "../ir.ts";
import { NO_REGISTER, type RegisterClass } from "../registers.ts";
import type { Liveness, LiveRange } from "./liveness.ts";

/** Added to a bundle's length in its weight, so that a very short one does not outrank a hotter one. */
const LENGTH_BIAS = 24;
/** Bounds the work of one merge, which would otherwise grow with the function. */
const MERGE_STEPS = 400;

export class Bundle {
  first: LiveRange | null = null;
  last: LiveRange | null = null;
  register = NO_REGISTER;
  /** Its index among the allocator's bundles. */
  id = 0;
  /** How many splits around interference led to it. */
  generation = 0;

  // Set by `measure`.
  length = 0;
  /** What it saves to keep it in a register, per point. Infinite if it cannot do without one. */
  weight = 0.5;
  /** Its operands, not counting those of phis. */
  operandCount = 0;
  /** The fixed register that it most often moves to or from. */
  hint = NO_REGISTER;

  /** The bundle that it was first split from, or itself. That one holds what all the parts share. */
  readonly origin: Bundle;
  mergedInto: Bundle | null = null;
  /** A bundle that it could not merge with, but whose register it would like. */
  partner: Bundle | null = null;
  latestRegister = NO_REGISTER;
  wasSplit = false;
  /** The points over which it may need its spill slot, and that slot's location, or 0. */
  from = 0;
  to = 0;
  slot = 0;

  constructor(origin: Bundle | null) {
    this.origin = origin ?? this;
  }

  get registerClass(): RegisterClass {
    return (this.first as LiveRange).value.registerClass;
  }

  append(range: LiveRange): void {
    range.next = null;
    if (this.last === null) this.first = range;
    else this.last.next = range;
    this.last = range;
  }

  measure(): void {
    const first = this.first as LiveRange;
    let length = 0;
    let saving = 0;
    let count = 0;
    let needsRegister = false;
    let hintFrequency = 0;
    for (let range: LiveRange | null = first; range !== null; range = range.next) {
      const { to } = range;
      length += to - range.from;
      for (let operand = range.operands; operand !== null && operand.point < to; operand = operand.nextOfValue) {
        const { role, constraint } = operand;
        if (role >= Role.PhiUse) continue;
        const { frequency } = operand.block;
        count++;
        if (constraint === IN_REGISTER) needsRegister = true;
        else if (constraint < FIRST_SLOT && frequency > hintFrequency) {
          hintFrequency = frequency;
          this.hint = constraint;
        }
        // A store costs more than a load, and a load that folds into its user costs least.
        saving += frequency * (role === Role.Def ? 1.5 : constraint === IN_REGISTER ? 1 : 0.75);
      }
    }
    if (first.value.constant !== null) saving /= 2;
    this.length = length;
    this.operandCount = count;
    const minimal = needsRegister && first === this.last && isMinimal(first);
    this.weight = minimal ? Number.POSITIVE_INFINITY : saving / (length + LENGTH_BIAS);
  }
}

/** Whether it lies within one instruction, or runs from one's write to the next one's read. No split helps it. */
function isMinimal({ from, to }: LiveRange): boolean {
  const phase = from % POINTS_PER_INST;
  return phase === WRITE_POINT ? to - from <= POINTS_PER_INST : phase === READ_POINT && to - from <= 2;
}

/** By value id: the bundle that it starts in. Null for a value with no range. */
export function coalesce(func: MachineFunction, { ranges }: Liveness): (Bundle | null)[] {
  const bundles: (Bundle | null)[] = [];
  for (let id = 0; id < ranges.length; id++) {
    const first = ranges[id];
    bundles.push(first === null ? null : bundleOf(first));
  }
  const edges = phiEdges(func.blocks);
  for (let index = 0; index < edges.length; index++) {
    const { block, edge } = edges[index];
    for (let at = 0; at < block.phis.length; at++) {
      const { def, args } = block.phis[at];
      join(bundles[def.value.id], bundles[args[edge].value.id]);
    }
  }
  const { affinities } = func;
  for (let at = 0; at < affinities.length; at += 2) join(bundles[affinities[at].id], bundles[affinities[at + 1].id]);
  for (let id = 0; id < bundles.length; id++) {
    const bundle = bundles[id];
    if (bundle === null) continue;
    if (bundle.partner !== null) bundle.partner = find(bundle.partner);
    if (bundle.mergedInto !== null) bundles[id] = find(bundle);
  }
  return bundles;
}

function bundleOf(first: LiveRange): Bundle {
  const bundle = new Bundle(null);
  let last = first;
  for (; last.nextOfValue !== null; last = last.nextOfValue) last.next = last.nextOfValue;
  bundle.first = first;
  bundle.last = last;
  return bundle;
}

interface PhiEdge {
  readonly block: MachineBlock;
  readonly edge: number;
  readonly frequency: number;
}

/** The edges into blocks with phis, the most frequent first. */
function phiEdges(blocks: MachineBlock[]): PhiEdge[] {
  const edges: PhiEdge[] = [];
  for (let index = 0; index < blocks.length; index++) {
    const block = blocks[index];
    for (let edge = 0; block.phis.length > 0 && edge < block.preds.length; edge++) {
      edges.push({ block, edge, frequency: Math.min(block.frequency, block.preds[edge].frequency) });
    }
  }
  return edges.sort((one, other) => other.frequency - one.frequency);
}

function find(bundle: Bundle): Bundle {
  let root = bundle;
  while (root.mergedInto !== null) {
    root.mergedInto = root.mergedInto.mergedInto ?? root.mergedInto;
    root = root.mergedInto;
  }
  return root;
}

function join(left: Bundle | null, right: Bundle | null): void {
  if (left === null || right === null) return;
  const one = left.mergedInto === null ? left : find(left);
  const other = right.mergedInto === null ? right : find(right);
  if (one === other) return;
  if (merge(one, other)) {
    other.mergedInto = one;
    one.partner ??= other.partner;
  } else {
    one.partner ??= other;
    other.partner ??= one;
  }
}

/** Moves the ranges of `other` into `one`, unless any two overlap. */
function merge(one: Bundle, other: Bundle): boolean {
  const first = one.first as LiveRange;
  const last = one.last as LiveRange;
  const otherFirst = other.first as LiveRange;
  const otherLast = other.last as LiveRange;
  // The values of a bundle share a spill slot, which a constant does not have.
  if (first.value.constant !== null || otherFirst.value.constant !== null) return false;
  if (first.value.registerClass !== otherFirst.value.registerClass) return false;
  if (last.to <= otherFirst.from) {
    last.next = otherFirst;
    one.last = otherLast;
  } else if (otherLast.to <= first.from) {
    otherLast.next = first;
    one.first = otherFirst;
  } else if (disjoint(first, otherFirst)) {
    one.first = interleave(first, otherFirst);
    if (otherLast.to > last.to) one.last = otherLast;
  } else return false;
  return true;
}

function disjoint(first: LiveRange, otherFirst: LiveRange): boolean {
  let one: LiveRange | null = first;
  let other: LiveRange | null = otherFirst;
  for (let steps = 0; one !== null && other !== null; steps++) {
    if (steps === MERGE_STEPS) return false;
    if (one.to <= other.from) one = one.next;
    else if (other.to <= one.from) other = other.next;
    else return false;
  }
  return true;
}

function interleave(first: LiveRange, otherFirst: LiveRange): LiveRange {
  const head = first.from < otherFirst.from ? first : otherFirst;
  let waiting: LiveRange | null = head === first ? otherFirst : first;
  for (let range = head; waiting !== null; range = range.next) {
    if (range.next === null || waiting.from < range.next.from) {
      const displaced: LiveRange | null = range.next;
      range.next = waiting;
      waiting = displaced;
    }
  }
  return head;
}
