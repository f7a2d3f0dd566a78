/**
 * Proves an allocation right without trusting anything that the allocator computed. It runs the function on symbols,
 * tracking which values each location certainly holds, and requires every use to find its value where it looks.
 */
import {
  ANYWHERE,
  CONSTANT,
  FIRST_SLOT,
  IN_REGISTER,
  isRegister,
  type MachineBlock,
  type MachineFunction,
  type MachineInst,
  type Move,
  type Operand,
  Role,
  type Value,
} from "../ir.ts";
import { bankOf, bitOf } from "../registers.ts";

/** By location. The lists are shared between states, so they are never changed. */
type Holdings = Map<number, readonly Value[]>;

/** The faults of an allocated function; none if it is right. */
export function checkAllocation(func: MachineFunction): string[] {
  const entries: (Holdings | null)[] = func.blocks.map((block) => (block.index === 0 ? new Map() : null));
  for (;;) {
    const faults: string[] = [];
    let changed = false;
    for (const block of func.blocks) {
      const state = new Map(entries[block.index]);
      block.insts.forEach((inst, index) => {
        step(state, inst, (fault) => faults.push(`block ${block.index}, instruction ${index}: ${fault}`));
      });
      block.succs.forEach((succ, edge) => {
        const arriving = followEdge(state, block, edge);
        const known = entries[succ.index];
        if (known === null) entries[succ.index] = arriving;
        else if (intersect(known, arriving) && succ.index <= block.index) changed = true;
      });
    }
    if (!changed) return faults;
  }
}

function step(state: Holdings, inst: MachineInst, report: (fault: string) => void): void {
  const operands: Operand[] = [];
  for (let operand = inst.operands; operand !== null; operand = operand.next) operands.push(operand);
  const defs = operands.filter((operand) => operand.role === Role.Def);
  applyMoves(state, inst.before);
  for (const operand of operands) {
    const { value, location, role } = operand;
    const name = `value ${value.id} in location ${location}`;
    if (!satisfies(operand)) report(`${name} breaks its constraint`);
    if (role !== Role.Def && !holds(state, location, value)) report(`${name} is not there`);
    if (role === Role.Use || !isRegister(location)) continue;
    const destroyed = role === Role.LateUse && inst.clobbers.has(location);
    if (destroyed || defs.some((def) => def !== operand && def.location === location)) report(`${name} is overwritten`);
  }
  for (let register = 0; register < FIRST_SLOT; register++) {
    if (inst.clobbers.has(register)) state.delete(register);
  }
  for (const { value, location } of defs) {
    forget(state, (held) => held === value);
    state.set(location, [value]);
  }
  applyMoves(state, inst.after);
}

function satisfies({ constraint, location, value }: Operand): boolean {
  if (constraint !== ANYWHERE && constraint !== IN_REGISTER) return location === constraint;
  const { bank, mask } = value.registerClass;
  return isRegister(location) ? bankOf(location) === bank && (mask & bitOf(location)) !== 0 : constraint === ANYWHERE;
}

/** Equal constants stand for each other. */
function same(one: Value, other: Value): boolean {
  return one === other || (one.constant !== null && one.constant === other.constant);
}

function holds(state: Holdings, location: number, value: Value): boolean {
  if (location === CONSTANT) return value.constant !== null;
  return state.get(location)?.some((held) => same(held, value)) ?? false;
}

function applyMoves(state: Holdings, moves: readonly Move[] | null | undefined): void {
  for (const { from, to, value, swap } of moves ?? []) {
    const moved = from === CONSTANT ? (value.constant === null ? [] : [value]) : (state.get(from) ?? []);
    if (swap) state.set(from, state.get(to) ?? []);
    state.set(to, moved);
  }
}

/** Drops values that are being defined again, as their old copies are stale. */
function forget(state: Holdings, isStale: (value: Value) => boolean): void {
  for (const [location, values] of state) {
    if (!values.some(isStale)) continue;
    const kept = values.filter((value) => !isStale(value));
    state.set(location, kept);
  }
}

/** After the edge's moves, each phi is wherever its argument is. */
function followEdge(state: Holdings, block: MachineBlock, edge: number): Holdings {
  const { phis, preds } = block.succs[edge];
  const moved = new Map(state);
  applyMoves(moved, block.edgeMoves?.[edge]);
  const arriving = new Map(moved);
  const defined = new Set(phis.map((phi) => phi.def.value));
  forget(arriving, (value) => defined.has(value));
  const at = preds.indexOf(block);
  for (const { def, args } of phis) {
    for (const location of moved.keys()) {
      if (holds(moved, location, args[at].value))
        arriving.set(location, [...(arriving.get(location) ?? []), def.value]);
    }
  }
  return arriving;
}

/** Keeps in `known` only what `arriving` agrees with, and says whether that lost anything. */
function intersect(known: Holdings, arriving: Holdings): boolean {
  let changed = false;
  for (const [location, values] of known) {
    const kept = values.filter((value) => holds(arriving, location, value));
    if (kept.length === values.length) continue;
    known.set(location, kept);
    changed = true;
  }
  return changed;
}
