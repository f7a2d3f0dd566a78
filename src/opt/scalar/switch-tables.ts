/**
 * Switch-to-lookup-table conversion: a switch that only chooses among constants becomes loads, which cannot be
 * mispredicted.
 */
import type { Block, DataObject, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { bitsOf, sizeOf, Ty } from "../../mir/types.ts";
import type { FunctionContext } from "../context.ts";
import { Builder } from "../support/builder.ts";
import { incoming, removePred, removeUnreachable } from "../support/edges.ts";

const MIN_CASES = 3;
/** Table entries for each case, at most, beyond those of a table of bytes. */
const MAX_SPREAD = 4;
const BYTE_VALUES = 256;

export function tabulateSwitches(context: FunctionContext): boolean {
  let changed = false;
  for (const block of context.dominators().order) {
    if (
      block.succs.length > 0 &&
      block.terminator.op === Op.Switch &&
      context.repeats(block) &&
      tabulate(context, block)
    )
      changed = true;
  }
  if (!changed) return false;
  removeUnreachable(context.func);
  context.graphChanged();
  return true;
}

const isEmpty = ({ preds, phis, insts }: Block): boolean =>
  preds.length === 1 && phis.length === 0 && insts[0].op === Op.Jump;

function tabulate({ func, program }: FunctionContext, block: Block): boolean {
  const { terminator, succs } = block;
  const { cases } = terminator;
  const [subject] = terminator.args;
  const ends = succs.map((succ) => (isEmpty(succ) ? succ.succs[0] : succ));
  const [join] = ends;
  if (cases.length < MIN_CASES || ends.some((end) => end !== join)) return false;
  const least = cases[0].value;
  const length = Number(cases[cases.length - 1].value - least) + 1;
  const passed = succs.map((succ) => incoming(join, succ === join ? block : succ));
  const columns = join.phis.map((_, at) => passed.map((values) => values[at]));
  const isUniform = (column: readonly Inst[]): boolean => column.every((value) => value === column[0]);
  if (columns.some((column) => !isUniform(column) && column.some(({ op }) => op !== Op.Const))) return false;
  const most = Math.max(cases.length * MAX_SPREAD, columns.every(([{ type }]) => type <= Ty.I8) ? BYTE_VALUES / 2 : 0);
  if (length > most || length >= 2 ** bitsOf(subject.type)) return false;

  // The entry after the last case serves every other value.
  const chosen: number[] = new Array(length + 1).fill(0);
  for (const { value, succ } of cases) chosen[Number(value - least)] = succ;
  for (const succ of succs) {
    removePred(join, succ === join ? block : succ);
    if (succ !== join) succ.succs = [];
  }
  const out = new Builder(func, block, terminator.location);
  out.reopen(block);
  const offset = out.binary(Op.Sub, subject, func.constant(subject.type, least));
  const last = func.int(subject.type, length);
  const index = out.resize(out.select(out.binary(Op.ULt, offset, last), offset, last), Ty.I64);
  const values = columns.map((column) => {
    if (isUniform(column)) return column[0];
    const type = Math.max(column[0].type, Ty.I8);
    const table = tableOf(
      `table.${program.module.data.length}`,
      type,
      chosen.map((succ) => column[succ].value),
    );
    program.module.data.push(table);
    const entry = out.load(type, out.emit(Op.PtrAdd, Ty.Ptr, [func.address(table), index], sizeOf(type)), 0, 0);
    return column[0].type === Ty.I1 ? out.withInt(Op.Ne, entry, 0) : entry;
  });
  out.jumpWith(join, values);
  return true;
}

function tableOf(name: string, type: Ty, entries: readonly bigint[]): DataObject {
  const size = sizeOf(type);
  const byteAt = (_: unknown, at: number): number =>
    Number((entries[Math.floor(at / size)] >> BigInt((at % size) * 8)) & 0xffn);
  const bytes = Uint8Array.from({ length: entries.length * size }, byteAt);
  return { name, size: bytes.length, align: size, writable: false, bytes };
}
