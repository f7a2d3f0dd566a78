/** What a call does to the loans of its caller, and the stricter rules of the library. */

import { ANY, type Loan, WITHIN } from "../dataflow/places.ts";
import { allLoans, carrying, join, mapLoans, narrowed, type PointsTo, part, pointers } from "../dataflow/points-to.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import { isWritable } from "../facts.ts";
import type { CallExpr, Expr } from "../program.ts";
import { unqualified } from "../types.ts";
import { checkLibraryWrite, store } from "./loans.ts";
import { applySummary } from "./substitution.ts";
import type { BorrowWalk } from "./walk.ts";

/** Gives what the result carries. `args` is what the arguments do. */
export function applyCall(walk: BorrowWalk, call: CallExpr, args: PointsTo[]): PointsTo {
  const { callee, summary } = walk.resolve(call);
  if (callee === null) return null;
  const { func } = callee;
  if (func.libraryModule !== null && walk.instance.func.libraryModule === null)
    applyLibraryRules(walk, call, func, args);
  const returned = summary && applySummary(walk, summary, args, call.range);
  if (func.node.body === null) copyItems(walk, call, args);
  if (!walk.points(call.type)) return null;
  const result =
    func.libraryModule === null ? unlocking(call, returned, args) : join(returned, hiddenLoans(walk, call, func, args));
  return narrowed(result, walk.instance.concrete(call.type));
}

/** A `Maybe` does not lock the buffers that its call was given to fill, as with the library's own functions. */
function unlocking(call: CallExpr, result: PointsTo, args: readonly PointsTo[]): PointsTo {
  if (unqualified(call.type).kind !== "maybe") return result;
  const isBuffer = ({ type }: Expr): boolean => unqualified(type).kind === "span" && isWritable(type);
  const buffers = call.args.flatMap((arg, at) => (isBuffer(arg) ? allLoans(args[at]) : []));
  const isOfBuffer = (loan: Loan): boolean => buffers.some(({ place }) => place.overlaps(loan.place));
  return buffers.length === 0 ? result : mapLoans(result, (loan) => (isOfBuffer(loan) ? weakened(loan) : loan));
}

/** Outside `std.mem`, it also weakens the loans of views in `args`, since programs reuse their buffers. */
function applyLibraryRules(walk: BorrowWalk, call: CallExpr, func: FunctionSymbol, args: PointsTo[]): void {
  if (func.title === "std.collections.append" && isSliceOf(call.args[2], args[2], args[0])) {
    walk.report("STD003", call.args[2].range, `the source of '${func.title}' overlaps its destination`, {
      help: "copy the items into another array first",
    });
  }
  call.args.forEach((arg, at) => {
    const { kind } = unqualified(arg.type);
    if (args[at] === null || (kind !== "span" && kind !== "string")) return;
    if (isWritable(arg.type)) checkLibraryWrite(walk, func.title, arg, args[at]);
    if (func.libraryModule !== "mem") args[at] = carrying(pointers(args[at]).map(weakened));
  });
}

function isSliceOf(arg: Expr, source: PointsTo, destination: PointsTo): boolean {
  if (arg.kind === "convert") return isSliceOf(arg.operand, source, destination);
  const overlaps = ({ place }: Loan): boolean => allLoans(destination).some((loan) => loan.place.overlaps(place));
  return arg.kind === "slice" && allLoans(source).some((loan) => loan.kind === "shared" && overlaps(loan));
}

function weakened(loan: Loan): Loan {
  return loan.place.loan(loan, "escape");
}

/** A function with no body may copy items from any view into a writable one of their type. */
function copyItems(walk: BorrowWalk, call: CallExpr, args: readonly PointsTo[]): void {
  const [to, from] = call.args.map(({ type }) => unqualified(type));
  if (to?.kind !== "span" || from?.kind !== "span" || !to.mutable || !walk.points(to.element)) return;
  const items = pointers(args[1]).reduce<PointsTo>((all, { place }) => join(all, walk.load(place.child(ANY))), null);
  for (const { place } of pointers(args[0])) store(walk, place.child(ANY), items, false, call.range);
}

/** Items that can hold loans get a place of their own, so that those are followed. */
function allocatedItems(walk: BorrowWalk, call: CallExpr, args: readonly PointsTo[]): PointsTo {
  const view = call.type.kind === "maybe" ? call.type.inner : null;
  if (view?.kind !== "span" || !walk.points(view.element)) return null;
  const { place } = walk.table.unnamedRoot(call, 0);
  place.root.isHeap = true;
  store(walk, place.child(ANY), args[args.length - 1], false, call.range);
  return carrying([place.loan({ kind: "escape", writable: true, shifted: true, via: null })]);
}

/** The loans of a library function's result that no body shows. They only limit how long the result lives. */
function hiddenLoans(walk: BorrowWalk, call: CallExpr, func: FunctionSymbol, args: readonly PointsTo[]): PointsTo {
  const imprecise = (loans: readonly Loan[]): PointsTo =>
    carrying(loans.map((loan) => loan.place.child(WITHIN).loan(loan, "escape")));
  const types = call.args.map(({ type }) => unqualified(type));
  const first = types[0]?.kind === "ref" ? unqualified(types[0].inner) : null;
  if (first !== null && func.generics.some(({ bound }) => bound === "Allocator")) {
    // An allocator works on addresses, and its memory is that of the buffer which it holds.
    const buffers = pointers(args[0]).flatMap(({ place }) => pointers(part(walk.load(place), WITHIN)));
    return join(imprecise(buffers), allocatedItems(walk, call, args));
  }
  // What a value gives back when it is dropped lives no longer than the value.
  if (first?.kind === "record" && first.decl.methods.has("drop")) return imprecise(pointers(args[0]));
  if (func.node.body !== null) return null;
  const buffer = types.findIndex(isWritable);
  const source = buffer >= 0 ? buffer : types.findIndex(({ kind }) => kind === "span");
  return source < 0 ? null : imprecise(pointers(args[source]));
}
