/**
 * Runs the passes through functions, each after the callees whose summaries it needs. A function in a cycle runs
 * again whenever such a summary grows. The order comes from a worklist, so a long chain of calls needs no deep stack.
 */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Context } from "../context.ts";
import type { Type } from "../types.ts";
import { initialContents, join } from "./contents.ts";
import type { Instance, Instances } from "./instances.ts";
import { requireRefilled } from "./moves.ts";
import { Pass, type Summary } from "./pass.ts";
import { PlaceTable } from "./places.ts";
import { joinOutside, meet, withContents } from "./state.ts";
import { walkBlock } from "./statements.ts";

// A type with many pointers to itself has too many places to tell apart. A function that spends more steps than these
// on its caller's storage starts over with coarse places, which can only find more loans.
const BASE_BUDGET = 200_000;
const BUDGET_PER_BYTE = 50;

class Analysis {
  readonly instance: Instance;
  /** Kept from pass to pass, so that their summaries can be compared. */
  table: PlaceTable | null = null;
  summary: Summary | null = null;
  diagnostics: readonly Diagnostic[] = [];
  isStale = true;
  budget = 0;
  readonly callers = new Set<Analysis>();

  constructor(instance: Instance) {
    this.instance = instance;
  }
}

export class Summaries {
  private readonly context: Context;
  private readonly instances: Instances;
  /** Null where no loan can flow through a call. */
  private readonly ofCallee = new Map<Instance, Analysis | null>();
  private readonly analyses = new Map<Instance, Analysis>();
  private readonly nesting: (boolean | undefined)[] = [];

  constructor(context: Context, instances: Instances) {
    this.context = context;
    this.instances = instances;
  }

  /** What is wrong with the proofs, moves and loans of these instances. */
  check(instances: readonly Instance[]): Diagnostic[] {
    const analyses = instances.filter((each) => this.canGoWrong(each)).map((each) => this.analysisOf(each));
    const stack = [...analyses].reverse();
    for (let next = stack.pop(); next !== undefined; next = stack.pop()) if (next.isStale) this.run(next, stack);
    return analyses.flatMap(({ diagnostics }) => diagnostics);
  }

  private run(analysis: Analysis, stack: Analysis[]): void {
    const { instance } = analysis;
    const { locals, block } = this.instances.body(instance);
    const used = new Set<Analysis>();
    if (analysis.table === null) {
      analysis.table = new PlaceTable(locals.length, false);
      analysis.budget = BASE_BUDGET + BUDGET_PER_BYTE * (block.range.end - block.range.start);
    }
    const pass = new Pass(this.context, instance, analysis.table, (call) => {
      const callee = this.instances.callee(instance, call);
      const other = callee && this.calleeAnalysis(callee);
      if (other !== null) used.add(other);
      return { callee, summary: other?.summary ?? null };
    });
    for (const local of locals.slice(0, instance.func.paramTypes.length)) {
      if (!pass.points(local.type)) continue;
      const root = pass.root(local);
      pass.state = withContents(pass.state, root, initialContents(root.place));
    }
    pass.budget = analysis.budget;
    walkBlock(pass, block);
    analysis.budget = pass.budget;
    if (pass.budget < 0) {
      analysis.table = new PlaceTable(locals.length, true);
      analysis.budget = Number.POSITIVE_INFINITY;
      analysis.summary = null;
      stack.push(analysis);
      return;
    }
    const unstarted = [...used].filter(({ table }) => table === null);
    if (unstarted.length > 0) {
      stack.push(analysis);
      for (const callee of unstarted) stack.push(callee);
      return;
    }
    analysis.isStale = false;
    analysis.diagnostics = pass.diagnostics;
    for (const callee of used) callee.callers.add(analysis);
    pass.state = meet(pass.jumps.leave, pass.state);
    for (const root of pass.emptied) requireRefilled(pass, root);
    const { outside } = pass.state;
    const before = analysis.summary;
    const result = join(before?.result ?? null, pass.result);
    const stores = joinOutside(before?.stores ?? outside, outside);
    if (result === before?.result && stores === before.stores) return;
    analysis.summary = { result, stores };
    for (const caller of analysis.callers) {
      if (!caller.isStale) stack.push(caller);
      caller.isStale = true;
    }
  }

  private analysisOf(instance: Instance): Analysis {
    const analysis = this.analyses.get(instance) ?? new Analysis(instance);
    this.analyses.set(instance, analysis);
    return analysis;
  }

  private calleeAnalysis(callee: Instance): Analysis | null {
    let analysis = this.ofCallee.get(callee);
    if (analysis === undefined) {
      const { node, paramTypes } = callee.func;
      const takesLoans = paramTypes.some((type) => this.context.facts.points(callee.concrete(type)));
      analysis = node.body !== null && takesLoans && this.handsOnLoans(callee) ? this.analysisOf(callee) : null;
      this.ofCallee.set(callee, analysis);
    }
    return analysis;
  }

  /** Most functions read no payload, own nothing and have nowhere to keep a loan. */
  private canGoWrong(instance: Instance): boolean {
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

  /** Whether it could give a loan to its caller: in its result, or by a store through a parameter. */
  private handsOnLoans(instance: Instance): boolean {
    const { result, paramTypes } = instance.func;
    const { facts } = this.context;
    return facts.points(instance.concrete(result)) || paramTypes.some((type) => this.nests(instance.concrete(type)));
  }

  /** Whether it holds a pointer to something that holds one. */
  private nests(type: Type): boolean {
    const { facts } = this.context;
    const pointee = type.kind === "ref" ? type.inner : type.kind === "span" ? type.element : null;
    this.nesting[type.id] ??=
      pointee === null ? facts.members(type).some((member) => this.nests(member)) : facts.points(pointee);
    return this.nesting[type.id] === true;
  }
}
