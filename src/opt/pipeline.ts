/** The order of the passes at each level. A pass is repeated only after another has changed something. */
import type { Block, Func, Inst, Module } from "../mir/ir.ts";
import type { VectorUnit } from "../mir/vector-unit.ts";
import { CallGraph, type CallNode, removeUnused } from "./analysis/call-graph.ts";
import { isCold } from "./analysis/cold.ts";
import { summarize } from "./analysis/effects.ts";
import { summarizeParameters } from "./analysis/escapes.ts";
import { describeCallee } from "./calls/inline.ts";
import { propagateArguments, traceOrigins, trimSignature } from "./calls/signatures.ts";
import { FunctionContext, type OptimizationLevel, type ProgramContext, programContext } from "./context.ts";
import { PASSES, type PassName } from "./passes.ts";

export interface OptimizeOptions {
  readonly level: OptimizationLevel;
  /** Null if the backend takes no vectors. */
  readonly vectors: VectorUnit | null;
  /** Whether each check must keep its own place. */
  readonly locatesTraps?: boolean;
  /** Called when a pass has changed a function. */
  readonly afterPass?: (pass: string, func: Func) => void;
  /** Called each time that a pass has run. */
  readonly time?: (pass: string, milliseconds: number) => void;
}

export const PASS_NAMES: readonly string[] = ["constant-arguments", ...Object.keys(PASSES)];

const LAST_PASSES = ["merge-checks", "select-branches", "thread-conditions", "set-tests"] as const;

export function optimize(module: Module, options: OptimizeOptions): void {
  // No pass saves a backend as much time as it takes itself, so the quickest build runs none.
  if (options.level === "none" || options.level === "quick") return;
  new Pipeline(module, options, module.functions).optimizeAll();
  removeUnused(module);
}

/** Fits functions that were optimised apart to the module that they have joined, whose other functions are finished. */
export function specialize(module: Module, functions: readonly Func[]): void {
  new Pipeline(module, { level: "size-min", vectors: null }, functions).specializeAll();
}

class Pipeline {
  private readonly options: OptimizeOptions;
  private readonly program: ProgramContext;
  private readonly contexts = new Map<Func, FunctionContext>();

  constructor(module: Module, options: OptimizeOptions, functions: readonly Func[]) {
    this.options = options;
    this.program = programContext(module, options.level, options.vectors);
    for (const func of functions)
      if (func.blocks.length > 0) this.contexts.set(func, new FunctionContext(func, this.program));
  }

  specializeAll(): void {
    const graph = new CallGraph(this.program.module);
    const changed = this.learnFromCallers(graph);
    this.eachFunction(graph.order, (context, { func }) => {
      if (this.run("inline", context) || changed.has(context)) this.cleanUp(context);
      // Only a callee that is no larger than its call is worth optimising the caller again.
      this.program.callees.set(func, describeCallee(func, Infinity));
    });
  }

  optimizeAll(): void {
    const graph = new CallGraph(this.program.module);
    const callers = new Map<Inst, Func>();
    for (const { func, calls } of graph.order) for (const call of calls) callers.set(call, func);
    const withReplacements = new Set<Func>();
    this.learnFromCallers(graph);
    this.eachFunction(graph.order, (context, node) => {
      const { func } = context;
      if (withReplacements.has(func)) func.applyReplacements();
      this.run("inline", context);
      this.optimizeCalls(context);
      for (const caller of trimSignature(node, (site) => callers.get(site) as Func)) withReplacements.add(caller);
      this.program.effects.set(func, summarize(func, this.program.effects));
      summarizeParameters(func, this.program.parameterUses);
      this.program.callees.set(func, describeCallee(func, node.sites.length + (node.fixed ? 1 : 0)));
    });
    // Inlining has shown more constants, and has left fewer functions to finish.
    const remaining = new CallGraph(this.program.module);
    const changed = this.learnFromCallers(remaining);
    this.eachFunction(remaining.order, (context) => {
      if (changed.has(context)) this.cleanUp(context);
      context.func.cold ||= isCold(context);
      this.finish(context);
      this.contexts.delete(context.func);
    });
  }

  private eachFunction(nodes: readonly CallNode[], visit: (context: FunctionContext, node: CallNode) => void): void {
    for (const node of nodes) {
      const context = this.contexts.get(node.func);
      if (context !== undefined) visit(context, node);
    }
  }

  /** Goes from callers to callees, and gives the functions that it changed. */
  private learnFromCallers(graph: CallGraph): Set<FunctionContext> {
    const changed = new Set<FunctionContext>();
    for (const context of this.contexts.values()) context.runs = 0;
    this.eachFunction(graph.order.toReversed(), (context, node) => {
      if (propagateArguments(node)) {
        changed.add(context);
        this.options.afterPass?.("constant-arguments", context.func);
      }
      traceOrigins(node, this.program);
      context.recursive = node.recursive;
      if (node.recursive || context.func.linkage !== null) context.runs = Infinity;
      else if (node.fixed || context.func.cold) context.runs = 1;
      for (const call of node.calls) {
        const callee = this.contexts.get(call.callee);
        if (callee !== undefined) callee.runs += context.repeats(call.block as Block) ? Infinity : context.runs;
      }
    });
    return changed;
  }

  /** Makes a function as small as it gets before its callers decide whether to inline it. */
  private optimizeCalls(context: FunctionContext): void {
    this.run("scalar-replacement", context);
    this.cleanUp(context);
    // Forwarding a slot's address out of another slot can free the first.
    if (this.run("scalar-replacement", context)) this.cleanUp(context);
    for (let iteration = 0; iteration < 4 && this.run("thread-jumps", context); iteration++) this.cleanUp(context);
    if (this.run("dead-stores", context)) this.run("dead-code", context);
    if (this.mergeAccesses(context)) {
      this.run("merge-checks", context);
      this.cleanUp(context);
    }
    if (this.run("form-switches", context)) this.run("clean-graph", context);
    if (this.run("switch-tables", context)) this.run("clean-graph", context);
    if (context.recursive && this.run("tail-calls", context)) this.cleanUp(context);
    if (this.run("if-convert", context)) this.cleanUp(context);
    if (this.run("bit-loops", context)) this.cleanUp(context);
  }

  private finish(context: FunctionContext): void {
    // Size alone would not end this: a body that is nothing but its call never grows.
    for (let iteration = 0; iteration < 8 && context.recursive && this.run("inline-self", context); iteration++)
      this.cleanUp(context);
    if (this.program.level === "size-min") return;
    if (context.loops().all.length > 0) this.optimizeLoops(context);
    if (!context.func.cold) this.prepareBranches(context);
  }

  private mergeAccesses(context: FunctionContext): boolean {
    const merged = this.run("merge-loads", context);
    return this.run("merge-stores", context) || merged;
  }

  /** These hide from the other passes what they need to see, so they come last. */
  private prepareBranches(context: FunctionContext): void {
    let changed = false;
    for (const name of LAST_PASSES) if (this.run(name, context)) changed = true;
    if (changed) this.run("dead-code", context);
    this.run("sink", context);
    if (changed) this.run("clean-graph", context);
  }

  private optimizeLoops(context: FunctionContext): void {
    const mayGrow = !context.func.cold;
    this.run("rotate", context);
    this.run("clean-graph", context);
    this.run("hoist", context);
    this.cleanUp(context);
    // Each iteration takes the innermost loops, which makes those around them innermost.
    for (let iteration = 0; iteration < 3 && mayGrow && this.run("unroll", context); iteration++) {
      this.cleanUp(context);
      const replaced = this.run("scalar-replacement", context);
      if (this.run("hoist", context) || replaced) this.cleanUp(context);
      this.run("dead-stores", context);
      if (this.mergeAccesses(context)) this.run("dead-code", context);
    }
    if (this.run("promote", context)) {
      this.run("scalar-replacement", context);
      this.cleanUp(context);
      if (this.run("if-convert", context)) this.cleanUp(context);
      this.run("hoist", context);
    }
    if (mayGrow && this.program.level === "speed" && this.run("unswitch", context)) {
      this.cleanUp(context);
      this.run("hoist", context);
    }
    if (this.run("expand-remainders", context)) this.run("dead-code", context);
    if (mayGrow && this.run("outer-vectors", context)) this.cleanUp(context);
    const forwarded = this.run("forward-rounds", context);
    const split = mayGrow && this.run("fast-paths", context);
    if (split) this.cleanUp(context);
    this.run("share-divisions", context);
    const reduced = this.run("reduce-strength", context);
    if (forwarded || split) this.run("simplify", context);
    if (forwarded || split || reduced) this.run("dead-code", context);
    this.run("clean-graph", context);
    if (mayGrow && this.run("pack-floats", context)) this.run("dead-code", context);
  }

  private cleanUp(context: FunctionContext): void {
    this.run("simplify", context);
    this.run("dead-code", context);
    this.run("clean-graph", context);
  }

  private run(name: PassName, context: FunctionContext): boolean {
    const { time, afterPass, locatesTraps } = this.options;
    if (locatesTraps && name === "merge-checks") return false;
    const start = time === undefined ? 0 : performance.now();
    const changed = PASSES[name](context);
    time?.(name, performance.now() - start);
    if (changed) afterPass?.(name, context.func);
    return changed;
  }
}
