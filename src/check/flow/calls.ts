/** What a call does to the loans of its caller, and the stricter rules of the library. */
import type { FunctionSymbol } from "../declare/symbols.ts";
import { isWritable } from "../facts.ts";
import type { Expr } from "../program.ts";
import { unqualified } from "../types.ts";
import { allLoans, type Contents, carrying, join, mapLoans, narrowed, part, pointers } from "./contents.ts";
import type { Call } from "./instances.ts";
import { checkLibraryWrite, store } from "./loans.ts";
import type { Pass } from "./pass.ts";
import { ANY, type Loan, WITHIN } from "./places.ts";
import { applySummary } from "./substitution.ts";

/** Gives what the result carries. `args` is what the arguments do. */
export function applyCall(pass: Pass, call: Call, args: Contents[]): Contents {
  const { callee, summary } = pass.resolve(call);
  if (callee === null) return null;
  const { func } = callee;
  if (func.libraryModule !== null && pass.instance.func.libraryModule === null)
    applyLibraryRules(pass, call, func, args);
  const returned = summary && applySummary(pass, summary, args, call.range);
  if (func.node.body === null) copyItems(pass, call, args);
  if (!pass.points(call.type)) return null;
  const result =
    func.libraryModule === null ? unlocking(call, returned, args) : join(returned, hiddenLoans(pass, call, func, args));
  return narrowed(result, pass.instance.concrete(call.type));
}

/** A `Maybe` does not lock the buffers that its call was given to fill, as with the library's own functions. */
function unlocking(call: Call, result: Contents, args: readonly Contents[]): Contents {
  if (unqualified(call.type).kind !== "maybe") return result;
  const isBuffer = ({ type }: Expr): boolean => unqualified(type).kind === "span" && isWritable(type);
  const buffers = call.args.flatMap((arg, at) => (isBuffer(arg) ? allLoans(args[at]) : []));
  const isOfBuffer = (loan: Loan): boolean => buffers.some(({ place }) => place.overlaps(loan.place));
  return buffers.length === 0 ? result : mapLoans(result, (loan) => (isOfBuffer(loan) ? weakened(loan) : loan));
}

/** Outside `std.mem`, it also weakens the loans of views in `args`, since programs reuse their buffers. */
function applyLibraryRules(pass: Pass, call: Call, func: FunctionSymbol, args: Contents[]): void {
  if (func.title === "std.collections.append" && isSliceOf(call.args[2], args[2], args[0])) {
    pass.report("STD003", call.args[2].range, `the source of '${func.title}' overlaps its destination`, {
      help: "copy the items into another array first",
    });
  }
  call.args.forEach((arg, at) => {
    const { kind } = unqualified(arg.type);
    if (args[at] === null || (kind !== "span" && kind !== "string")) return;
    if (isWritable(arg.type)) checkLibraryWrite(pass, func.title, arg, args[at]);
    if (func.libraryModule !== "mem") args[at] = carrying(pointers(args[at]).map(weakened));
  });
}

function isSliceOf(arg: Expr, source: Contents, destination: Contents): boolean {
  if (arg.kind === "convert") return isSliceOf(arg.operand, source, destination);
  const overlaps = ({ place }: Loan): boolean => allLoans(destination).some((loan) => loan.place.overlaps(place));
  return arg.kind === "slice" && allLoans(source).some((loan) => loan.kind === "shared" && overlaps(loan));
}

function weakened(loan: Loan): Loan {
  return loan.place.loan(loan, "escape");
}

/** A function with no body may copy items from any view into a writable one of their type. */
function copyItems(pass: Pass, call: Call, args: readonly Contents[]): void {
  const [to, from] = call.args.map(({ type }) => unqualified(type));
  if (to?.kind !== "span" || from?.kind !== "span" || !to.mutable || !pass.points(to.element)) return;
  const items = pointers(args[1]).reduce<Contents>((all, { place }) => join(all, pass.load(place.child(ANY))), null);
  for (const { place } of pointers(args[0])) store(pass, place.child(ANY), items, false, call.range);
}

/** Items that can hold loans get a place of their own, so that those are followed. */
function allocatedItems(pass: Pass, call: Call, args: readonly Contents[]): Contents {
  const view = call.type.kind === "maybe" ? call.type.inner : null;
  if (view?.kind !== "span" || !pass.points(view.element)) return null;
  const { place } = pass.table.unnamedRoot(call, 0);
  place.root.isHeap = true;
  store(pass, place.child(ANY), args[args.length - 1], false, call.range);
  return carrying([place.loan({ kind: "escape", writable: true, shifted: true, via: null })]);
}

/** The loans of a library function's result that no body shows. They only limit how long the result lives. */
function hiddenLoans(pass: Pass, call: Call, func: FunctionSymbol, args: readonly Contents[]): Contents {
  const vague = (loans: readonly Loan[]): Contents =>
    carrying(loans.map((loan) => loan.place.child(WITHIN).loan(loan, "escape")));
  const types = call.args.map(({ type }) => unqualified(type));
  const first = types[0]?.kind === "ref" ? unqualified(types[0].inner) : null;
  if (first !== null && func.generics.some(({ bound }) => bound === "Allocator")) {
    // An allocator works on addresses, and its memory is that of the buffer which it holds.
    const buffers = pointers(args[0]).flatMap(({ place }) => pointers(part(pass.load(place), WITHIN)));
    return join(vague(buffers), allocatedItems(pass, call, args));
  }
  // What a value gives back when it is dropped lives no longer than the value.
  if (first?.kind === "record" && first.decl.methods.has("drop")) return vague(pointers(args[0]));
  if (func.node.body !== null) return null;
  const buffer = types.findIndex(isWritable);
  const source = buffer >= 0 ? buffer : types.findIndex(({ kind }) => kind === "span");
  return source < 0 ? null : vague(pointers(args[source]));
}
