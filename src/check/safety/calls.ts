/** What a call does: that of its summary, of an allocator, or else all that its arguments allow. */

import type { FunctionSymbol } from "../declare/symbols.ts";
import { isWritable } from "../facts.ts";
import { type Contents, carrying, join, pointers } from "../flow/contents.ts";
import type { Call } from "../flow/instances.ts";
import { ANY, WITHIN } from "../flow/places.ts";
import type { Expr } from "../program.ts";
import { unqualified } from "../types.ts";
import { allocate, makeArena, resetArena, spoilArenas, takesAllocator } from "./allocators.ts";
import { applySummary } from "./application.ts";
import { CONTAINER_INTRINSICS } from "./containers.ts";
import { Effect, endTokens, noteStore, possible, put, use } from "./memory.ts";
import { touch } from "./moves.ts";
import type { SafetyPass } from "./pass.ts";
import { type Site, siteOf } from "./site.ts";
import { BUFFER, LEASE, loanOf } from "./storage.ts";
import { makesArena } from "./traits.ts";

/** They look at the length of a view or an arena, and neither follow nor keep it. */
const MEASURES = new Set(["std.mem.len", "std.mem.isEmpty", "std.mem.capacity", "std._intrinsic.len"]);

export function onlyMeasures(call: Call): boolean {
  return call.kind === "call" && MEASURES.has(call.callee.title);
}

/** Gives what the result carries. `args` is what the arguments do. */
export function applyCall(pass: SafetyPass, call: Call, args: readonly Contents[]): Contents {
  const callee = pass.environment.instances.callee(pass.instance, call);
  if (callee === null) return null;
  const { func } = callee;
  const site: Site = { key: call, range: call.range, subject: () => `this call of '${func.title}'` };
  const model = CONTAINER_INTRINSICS.get(func.title);
  if (model !== undefined) return model(pass, args, site, callee, call);
  if (makesArena(func)) return makeArena(pass, call, args, site);
  if (func.title === "std.mem.reset") {
    useArguments(pass, call.args, args, site);
    resetArena(pass, args, site);
    return null;
  }
  if (takesAllocator(func)) {
    const isFill = (at: number): boolean => func.paramTypes[at].kind === "param";
    useArguments(
      pass,
      call.args,
      args.map((value, at) => (isFill(at) ? null : value)),
      site,
    );
    return allocate(pass, call, args, site);
  }
  const summary = pass.environment.summaryOf(callee);
  if (summary === null) useArguments(pass, call.args, args, site);
  if (func.node.body === null) copyItems(pass, call, args, site);
  const returned = summary ? applySummary(pass, summary, args, site, null, call.args) : null;
  if (!pass.points(call.type)) return null;
  return possible(
    pass,
    func.libraryModule === null ? returned : join(returned, hiddenLoans(pass, func, call, args)),
    call.type,
  );
}

/** All that the arguments point to is read, and if it can be, written. With no `call`, each is its own site. */
export function useArguments(
  pass: SafetyPass,
  exprs: readonly Expr[],
  args: readonly Contents[],
  call: Site | null,
): void {
  exprs.forEach((expr, at) => {
    if (args[at] === null) return;
    const site = call ?? siteOf(expr);
    const type = pass.instance.concrete(expr.type);
    const loans = pointers(args[at]);
    const effects = Effect.Read | (pass.traits.holdsWriter(type) ? Effect.Written : 0);
    use(pass, loans, site);
    for (const { place } of loans) {
      touch(pass, place, effects, site, unqualified(type).kind === "ref");
      if (pass.traits.writesBytes(type)) endTokens(pass, place, LEASE, site);
    }
  });
}

/** A function with no body may copy items from any view into a writable one of their type. */
function copyItems(pass: SafetyPass, call: Call, args: readonly Contents[], site: Site): void {
  const [to, from] = call.args.map(({ type }) => unqualified(pass.instance.concrete(type)));
  if (to?.kind !== "span" || from?.kind !== "span" || !to.mutable || !pass.points(to.element)) return;
  const sources = pointers(args[1]).map(({ place }) => place.child(ANY));
  const items = sources.reduce<Contents>((all, place) => join(all, pass.load(place)), null);
  for (const { place } of pointers(args[0])) {
    put(pass, place.child(ANY), items, false);
    noteStore(pass, place.child(ANY), items);
  }
  spoilArenas(pass, sources, to.element, site);
}

/** The loans of a library function's result that no body shows. */
function hiddenLoans(pass: SafetyPass, func: FunctionSymbol, call: Call, args: readonly Contents[]): Contents {
  const types = call.args.map(({ type }) => unqualified(type));
  const first = types[0]?.kind === "ref" ? unqualified(types[0].inner) : null;
  // What a value gives back when it is dropped lasts as long as it keeps that.
  if (first?.kind === "record" && first.decl.methods.has("drop") && pass.points(first)) {
    return carrying(pointers(args[0]).flatMap(({ place }) => (place.isToken ? [] : loanOf(place.child(BUFFER)))));
  }
  if (func.node.body !== null) return null;
  const buffer = types.findIndex(isWritable);
  const source = buffer >= 0 ? buffer : types.findIndex(({ kind }) => kind === "span");
  return source < 0 ? null : carrying(pointers(args[source]).map((loan) => loan.place.child(WITHIN).loan(loan)));
}
