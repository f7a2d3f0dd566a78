/**
 * Checks the rules of proofs, moves and loans, with a summary of what each call does to loans. A summary that would
 * grow past its limit stays as it is. It then lacks loans, so no error is made up, and `../safety` warns of the rest.
 */
import type { Context } from "../context.ts";
import { Carried, type Contents, initialContents, join, sizeOf } from "./contents.ts";
import type { Instance, Instances } from "./instances.ts";
import { requireRefilled } from "./moves.ts";
import { Pass, type Summary } from "./pass.ts";
import { PlaceTable } from "./places.ts";
import { joinOutside, meet, withContents } from "./state.ts";
import { type Analysis, Worklist } from "./worklist.ts";

/** The loans that a summary may have, and those up to which recursion may make it grow. */
const MAX_SIZE = 256;
const MAX_GROWN_SIZE = 32;

export class Summaries extends Worklist<PlaceTable, Summary> {
  private readonly context: Context;
  private readonly instances: Instances;

  constructor(context: Context, instances: Instances) {
    super();
    this.context = context;
    this.instances = instances;
  }

  /** Most functions read no payload, own nothing and have nowhere to keep a loan. */
  canGoWrong(instance: Instance): boolean {
    const { facts, types } = this.context;
    const { locals, uses } = this.instances.body(instance);
    return (
      uses.readsPayload ||
      types.hasOwned ||
      this.handsOnLoans(instance) ||
      locals.some(({ type, role }) => role !== "parameter" && facts.points(instance.concrete(type))) ||
      uses.libraryCalls.some(({ callee }) => callee.libraryModule === "collections")
    );
  }

  protected isSummarised(callee: Instance): boolean {
    const { node, paramTypes } = callee.func;
    const takesLoans = paramTypes.some((type) => this.context.facts.points(callee.concrete(type)));
    return node.body !== null && takesLoans && this.handsOnLoans(callee);
  }

  protected pass(analysis: Analysis<PlaceTable, Summary>): () => void {
    const { instance } = analysis;
    const { locals, block } = this.instances.body(instance);
    analysis.table ??= new PlaceTable(locals.length);
    const pass = new Pass(this.context, instance, analysis.table, (call) => {
      const callee = this.instances.callee(instance, call);
      const summary = callee && this.summaryOf(callee);
      return { callee, summary: summary ?? null };
    });
    for (const local of locals.slice(0, instance.func.paramTypes.length)) {
      if (!pass.points(local.type)) continue;
      const root = pass.root(local);
      pass.state = withContents(pass.state, root, initialContents(root.place));
    }
    pass.block(block);
    return () => {
      analysis.diagnostics = pass.diagnostics;
      pass.state = meet(pass.jumps.leave, pass.state);
      for (const root of pass.emptied) requireRefilled(pass, root);
      const { outside } = pass.state;
      const before = analysis.summary;
      const result = join(before?.result ?? null, pass.result);
      const stores = joinOutside({ outside: before?.stores ?? outside, aged: false }, pass.state);
      if (result === before?.result && stores === before.stores) return;
      const size = [...stores.values()].reduce((sum, value) => sum + sizeOf(value), sizeOf(result));
      // Only in a cycle has a caller run before it.
      const limit = before === null && analysis.callers.size === 0 ? MAX_SIZE : MAX_GROWN_SIZE;
      if (size <= limit) analysis.summary = { result, stores };
      else analysis.summary ??= truncated({ result, stores }, limit);
    };
  }

  /** Whether it could give a loan to its caller: in its result, or by a store through a parameter. */
  private handsOnLoans(instance: Instance): boolean {
    const { result, paramTypes } = instance.func;
    const { facts } = this.context;
    return facts.points(instance.concrete(result)) || paramTypes.some((type) => facts.nests(instance.concrete(type)));
  }
}

/** Its first loans, as many as the limit allows. */
function truncated({ result, stores }: Summary, limit: number): Summary {
  let room = limit;
  const take = <T>(items: readonly T[]): readonly T[] => {
    const taken = items.slice(0, room);
    room -= taken.length;
    return taken;
  };
  const cut = (value: Contents): Contents => {
    if (value === null || room === 0) return null;
    const [loans, initial] = [take(value.loans), take(value.initial)];
    const parts = value.parts && new Map([...value.parts].map(([key, each]) => [key, cut(each)]));
    return new Carried(loans, initial, parts);
  };
  return { result: cut(result), stores: new Map([...stores].map(([root, value]) => [root, cut(value)])) };
}
