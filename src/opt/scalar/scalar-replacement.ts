/**
 * Turns a slot into SSA values when it is only read and written at constant offsets. Accesses that overlap, like
 * the payloads of a choice, share one integer. Preserves the graph.
 */
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { integerOfSize, isInteger, sizeOf, Ty } from "../../mir/types.ts";
import { accessOf, valueType } from "../support/alias.ts";
import { Builder } from "../support/builder.ts";
import { SsaBuilder } from "../support/ssa.ts";
import type { Unit } from "../support/unit.ts";
import { type Piece, piecesOf, replaceableSlots, type SlotUses, splitTransfers } from "./slots.ts";

/** The history of one piece: the value that each block leaves in it, and the reads of what a block found there. */
interface Variable {
  readonly piece: Piece;
  readonly definitions: { readonly block: Block; value: Inst }[];
  readonly arrivals: Inst[];
}

export function replaceSlots(unit: Unit): boolean {
  const { func } = unit;
  if (func.slots.length === 0) return false;
  let slots = replaceableSlots(unit);
  const split = splitTransfers(func, slots);
  if (split) slots = replaceableSlots(unit);
  const variables: Variable[] = [];
  const variableOf = new Map<Inst, Variable>();
  for (const uses of slots.values()) assignVariables(uses, variables, variableOf);
  if (variables.length === 0) return split;

  for (const block of unit.dominators().order) rewrite(func, block, variableOf);
  const ssa = new SsaBuilder(func, unit.dominators());
  for (const { piece, definitions, arrivals } of variables) {
    ssa.begin(piece.type);
    for (const { block, value } of definitions) ssa.define(block, value);
    for (const arrival of arrivals) arrival.replacement = ssa.atStart(arrival.block as Block);
  }
  func.applyReplacements();
  return true;
}

function assignVariables(
  { accesses, transfers }: SlotUses,
  variables: Variable[],
  variableOf: Map<Inst, Variable>,
): void {
  const pieces = transfers.length === 0 ? piecesOf(accesses) : null;
  for (const piece of pieces ?? []) {
    const variable: Variable = { piece, definitions: [], arrivals: [] };
    variables.push(variable);
    for (const access of piece.accesses) variableOf.set(access, variable);
  }
}

function rewrite(func: Func, block: Block, variableOf: ReadonlyMap<Inst, Variable>): void {
  const { insts } = block;
  const out = new Builder(func, block, null);
  block.insts = [];
  for (const inst of insts) {
    const variable = inst.op === Op.Load || inst.op === Op.Store ? variableOf.get(inst) : undefined;
    if (variable === undefined) {
      block.insts.push(inst);
      continue;
    }
    out.location = inst.location;
    const { piece, definitions } = variable;
    const type = valueType(inst);
    const shift = (accessOf(inst).offset - piece.offset) * 8;
    if (inst.op === Op.Load) {
      inst.replacement = extract(out, current(out, variable), shift, type);
      continue;
    }
    const stored = resolve(inst.args[1]);
    const value =
      sizeOf(type) === sizeOf(piece.type)
        ? reinterpret(out, stored, piece.type)
        : insert(out, current(out, variable), shift, stored);
    const latest = definitions.at(-1);
    if (latest?.block === block) latest.value = value;
    else definitions.push({ block, value });
  }
}

function current({ func, block }: Builder, { piece, definitions, arrivals }: Variable): Inst {
  const latest = definitions.at(-1);
  if (latest?.block === block) return latest.value;
  if (arrivals.at(-1)?.block !== block) {
    // It stands for the value until the phis are known, and is in no block's list.
    const arrival = func.create(Op.Phi, piece.type, [], 0, null);
    arrival.block = block;
    arrivals.push(arrival);
  }
  return arrivals[arrivals.length - 1];
}

/** The same bits as another type of that size. */
function reinterpret(out: Builder, value: Inst, type: Ty): Inst {
  if (value.type === type) return value;
  const direct = isInteger(value.type) || isInteger(type);
  return out.emit(Op.Bitcast, type, [direct ? value : reinterpret(out, value, Ty.I64)]);
}

function extract(out: Builder, whole: Inst, shift: number, type: Ty): Inst {
  if (sizeOf(whole.type) === sizeOf(type)) return reinterpret(out, whole, type);
  return reinterpret(out, out.resize(out.withInt(Op.LShr, whole, shift), integerOfSize(sizeOf(type))), type);
}

function insert(out: Builder, whole: Inst, shift: number, part: Inst): Inst {
  const size = sizeOf(part.type);
  const mask = ((1n << BigInt(size * 8)) - 1n) << BigInt(shift);
  const moved = out.withInt(Op.Shl, out.resize(reinterpret(out, part, integerOfSize(size)), whole.type), shift);
  return out.binary(Op.Or, out.binary(Op.And, whole, out.func.constant(whole.type, ~mask)), moved);
}
