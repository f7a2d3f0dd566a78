/** What a call does: that of its summary, of an allocator, or else all that its arguments allow. */

import { ANY, WITHIN } from "../dataflow/places.ts";
import { carrying, join, type PointsTo, pointers } from "../dataflow/points-to.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import { isWritable } from "../facts.ts";
import type { CallExpr, Expr } from "../program.ts";
import { unqualified } from "../types.ts";
import { allocate, invalidateArenas, makeArena, resetArena, takesAllocator } from "./allocators.ts";
import { CONTAINER_INTRINSICS } from "./containers.ts";
import { Effect, endTokens, noteStore, possible, put, use } from "./memory.ts";
import { touch } from "./moves.ts";
import { siteOf, type WarningSite } from "./site.ts";
import { BUFFER, LEASE, loanOf } from "./storage.ts";
import { applySummary } from "./substitution.ts";
import { makesArena } from "./traits.ts";
import type { SafetyWalk } from "./walk.ts";

/** They look at the length of a view or an arena, and neither follow nor keep it. */
const MEASURES = new Set(["std.mem.len", "std.mem.isEmpty", "std.mem.capacity", "std._intrinsic.len"]);

export function onlyMeasures(call: CallExpr): boolean {
  return call.kind === "call" && MEASURES.has(call.callee.title);
}

/** Gives what the result carries. `args` is what the arguments do. */
export function applyCall(walk: SafetyWalk, call: CallExpr, args: readonly PointsTo[]): PointsTo {
  const callee = walk.environment.instances.callee(walk.instance, call);
  if (callee === null) return null;
  const { func } = callee;
  const site: WarningSite = { key: call, range: call.range, subject: () => `this call of '${func.title}'` };
  const model = CONTAINER_INTRINSICS.get(func.title);
  if (model !== undefined) return model(walk, args, site, callee, call);
  if (makesArena(func)) return makeArena(walk, call, args, site);
  if (func.title === "std.mem.reset") {
    useArguments(walk, call.args, args, site);
    resetArena(walk, args, site);
    return null;
  }
  if (takesAllocator(func)) {
    const isFill = (at: number): boolean => func.paramTypes[at].kind === "param";
    useArguments(
      walk,
      call.args,
      args.map((value, at) => (isFill(at) ? null : value)),
      site,
    );
    return allocate(walk, call, args, site);
  }
  const summary = walk.environment.summaryOf(callee);
  if (summary === null) useArguments(walk, call.args, args, site);
  if (func.node.body === null) copyItems(walk, call, args, site);
  const returned = summary ? applySummary(walk, summary, args, site, null, call.args) : null;
  if (!walk.points(call.type)) return null;
  return possible(
    walk,
    func.libraryModule === null ? returned : join(returned, hiddenLoans(walk, func, call, args)),
    call.type,
  );
}

/** All that the arguments point to is read, and if it can be, written. With no `call`, each is its own site. */
export function useArguments(
  walk: SafetyWalk,
  exprs: readonly Expr[],
  args: readonly PointsTo[],
  call: WarningSite | null,
): void {
  exprs.forEach((expr, at) => {
    if (args[at] === null) return;
    const site = call ?? siteOf(expr);
    const type = walk.instance.concrete(expr.type);
    const loans = pointers(args[at]);
    const effects = Effect.Read | (walk.traits.holdsWriter(type) ? Effect.Written : 0);
    use(walk, loans, site);
    for (const { place } of loans) {
      touch(walk, place, effects, site, unqualified(type).kind === "ref");
      if (walk.traits.writesBytes(type)) endTokens(walk, place, LEASE, site);
    }
  });
}

/** A function with no body may copy items from any view into a writable one of their type. */
function copyItems(walk: SafetyWalk, call: CallExpr, args: readonly PointsTo[], site: WarningSite): void {
  const [to, from] = call.args.map(({ type }) => unqualified(walk.instance.concrete(type)));
  if (to?.kind !== "span" || from?.kind !== "span" || !to.mutable || !walk.points(to.element)) return;
  const sources = pointers(args[1]).map(({ place }) => place.child(ANY));
  const items = sources.reduce<PointsTo>((all, place) => join(all, walk.load(place)), null);
  for (const { place } of pointers(args[0])) {
    put(walk, place.child(ANY), items, false);
    noteStore(walk, place.child(ANY), items);
  }
  invalidateArenas(walk, sources, to.element, site);
}

/** The loans of a library function's result that no body shows. */
function hiddenLoans(walk: SafetyWalk, func: FunctionSymbol, call: CallExpr, args: readonly PointsTo[]): PointsTo {
  const types = call.args.map(({ type }) => unqualified(type));
  const first = types[0]?.kind === "ref" ? unqualified(types[0].inner) : null;
  // What a value gives back when it is dropped lasts as long as it keeps that.
  if (first?.kind === "record" && first.decl.methods.has("drop") && walk.points(first)) {
    return carrying(pointers(args[0]).flatMap(({ place }) => (place.isToken ? [] : loanOf(place.child(BUFFER)))));
  }
  if (func.node.body !== null) return null;
  const buffer = types.findIndex(isWritable);
  const source = buffer >= 0 ? buffer : types.findIndex(({ kind }) => kind === "span");
  return source < 0 ? null : carrying(pointers(args[source]).map((loan) => loan.place.child(WITHIN).loan(loan)));
}
