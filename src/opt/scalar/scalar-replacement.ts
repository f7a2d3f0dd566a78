/**
 * Scalar replacement of aggregates (SROA): turns a slot into SSA values when it is only read and written at constant
 * offsets. Accesses that overlap, like the payloads of a choice, share one integer. Preserves the graph.
 */
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { integerOfSize, isInteger, sizeOf, Ty } from "../../mir/types.ts";
import { accessOf, valueType } from "../analysis/alias.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { SsaUpdater } from "../support/ssa.ts";
import { type Piece, piecesOf, replaceableSlots, splitTransfers } from "./slots.ts";

/** The history of one piece: the value that each block leaves in it, and the reads of what a block found there. */
interface Variable {
  readonly piece: Piece;
  readonly definitions: { readonly block: Block; value: Inst }[];
  readonly arrivals: Inst[];
}

/**
 * Many variables that meet where many paths do would need a phi operand for each pair. So if a function's come to
 * more than the first number, a piece stays in memory unless it has at most the second for each of its accesses.
 */
const MAX_PHI_OPERANDS = 1 << 15;
const PHI_OPERANDS_PER_ACCESS = 32;

export function replaceSlots(context: FunctionContext): boolean {
  const { func } = context;
  if (func.slots.length === 0) return false;
  let slots = replaceableSlots(context);
  if (slots.size === 0) return false;
  const split = splitTransfers(func, slots);
  if (split) slots = replaceableSlots(context);
  const candidates = [...slots.values()].flatMap(({ accesses, transfers }) =>
    transfers.length === 0 ? (piecesOf(accesses) ?? []) : [],
  );
  if (candidates.length === 0) return split;
  const ssa = new SsaUpdater(func, context.dominators());
  const variables = affordable(func, candidates, ssa).map(
    (piece): Variable => ({ piece, definitions: [], arrivals: [] }),
  );
  if (variables.length === 0) return split;
  const variableOf = new Map<Inst, Variable>();
  for (const variable of variables) for (const access of variable.piece.accesses) variableOf.set(access, variable);

  for (const block of context.dominators().order) rewrite(func, block, variableOf);
  for (const { piece, definitions, arrivals } of variables) {
    ssa.begin(piece.type);
    for (const { block, value } of definitions) ssa.define(block, value);
    for (const arrival of arrivals) arrival.replacement = ssa.atStart(arrival.block as Block);
  }
  func.applyReplacements();
  return true;
}

function affordable(func: Func, pieces: Piece[], ssa: SsaUpdater): Piece[] {
  if (pieces.length * func.blocks.length * 2 <= MAX_PHI_OPERANDS) return pieces;
  const countOperands = ({ type, accesses }: Piece, limit: number): number => {
    ssa.begin(type);
    const readers: Block[] = [];
    let previous: Block | null = null;
    for (const access of accesses) {
      const block = access.block as Block;
      if (access.op === Op.Store) ssa.define(block, access);
      else if (block !== previous) readers.push(block);
      previous = block;
    }
    return ssa.measure(readers, limit);
  };
  let left = MAX_PHI_OPERANDS;
  for (let index = 0; index < pieces.length && left >= 0; index++) left -= countOperands(pieces[index], left);
  if (left >= 0) return pieces;
  return pieces.filter((piece) => {
    const allowed = PHI_OPERANDS_PER_ACCESS * piece.accesses.length;
    return countOperands(piece, allowed) <= allowed;
  });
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
