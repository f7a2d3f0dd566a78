/** The order of the passes at each level. A pass is repeated only after another has changed something. */
import type { Block, Func, Inst, Module } from "../mir/ir.ts";
import type { VectorUnit } from "../mir/vector-unit.ts";
import { CallGraph, type CallNode, removeUnused } from "./calls/call-graph.ts";
import { describeCallee } from "./calls/inline.ts";
import { propagateArguments, traceOrigins, trimSignature } from "./calls/signatures.ts";
import { isCold } from "./loops/cold.ts";
import { PASSES, type PassName } from "./passes.ts";
import { summarize } from "./support/effects.ts";
import { summarizeParameters } from "./support/escapes.ts";
import { type Level, type Program, programOf, Unit } from "./support/unit.ts";

export interface OptimizeOptions {
  readonly level: Level;
  /** Null if the backend takes no vectors. */
  readonly vectors: VectorUnit | null;
  /** Whether each check must keep its own place. */
  readonly placesTraps?: boolean;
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
  private readonly program: Program;
  private readonly units = new Map<Func, Unit>();

  constructor(module: Module, options: OptimizeOptions, functions: readonly Func[]) {
    this.options = options;
    this.program = programOf(module, options.level, options.vectors);
    for (const func of functions) if (func.blocks.length > 0) this.units.set(func, new Unit(func, this.program));
  }

  specializeAll(): void {
    const graph = new CallGraph(this.program.module);
    const changed = this.learnFromCallers(graph);
    this.eachUnit(graph.order, (unit, { func }) => {
      if (this.run("inline", unit) || changed.has(unit)) this.tidy(unit);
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
    this.eachUnit(graph.order, (unit, node) => {
      const { func } = unit;
      if (withReplacements.has(func)) func.applyReplacements();
      this.run("inline", unit);
      this.optimizeCalls(unit);
      for (const caller of trimSignature(node, (site) => callers.get(site) as Func)) withReplacements.add(caller);
      this.program.effects.set(func, summarize(func, this.program.effects));
      summarizeParameters(func, this.program.parameterUses);
      this.program.callees.set(func, describeCallee(func, node.sites.length + (node.fixed ? 1 : 0)));
    });
    // Inlining has shown more constants, and has left fewer functions to finish.
    const remaining = new CallGraph(this.program.module);
    const changed = this.learnFromCallers(remaining);
    this.eachUnit(remaining.order, (unit) => {
      if (changed.has(unit)) this.tidy(unit);
      unit.func.cold ||= isCold(unit);
      this.finish(unit);
      this.units.delete(unit.func);
    });
  }

  private eachUnit(nodes: readonly CallNode[], visit: (unit: Unit, node: CallNode) => void): void {
    for (const node of nodes) {
      const unit = this.units.get(node.func);
      if (unit !== undefined) visit(unit, node);
    }
  }

  /** Goes from callers to callees, and gives the functions that it changed. */
  private learnFromCallers(graph: CallGraph): Set<Unit> {
    const changed = new Set<Unit>();
    for (const unit of this.units.values()) unit.runs = 0;
    this.eachUnit(graph.order.toReversed(), (unit, node) => {
      if (propagateArguments(node)) {
        changed.add(unit);
        this.options.afterPass?.("constant-arguments", unit.func);
      }
      traceOrigins(node, this.program);
      unit.recursive = node.recursive;
      if (node.recursive || unit.func.linkage !== null) unit.runs = Infinity;
      else if (node.fixed || unit.func.cold) unit.runs = 1;
      for (const call of node.calls) {
        const callee = this.units.get(call.callee);
        if (callee !== undefined) callee.runs += unit.repeats(call.block as Block) ? Infinity : unit.runs;
      }
    });
    return changed;
  }

  /** Makes a function as small as it gets before its callers decide whether to inline it. */
  private optimizeCalls(unit: Unit): void {
    this.run("scalar-replacement", unit);
    this.tidy(unit);
    // Forwarding a slot's address out of another slot can free the first.
    if (this.run("scalar-replacement", unit)) this.tidy(unit);
    for (let round = 0; round < 4 && this.run("thread-jumps", unit); round++) this.tidy(unit);
    if (this.run("dead-stores", unit)) this.run("dead-code", unit);
    if (this.mergeAccesses(unit)) {
      this.run("merge-checks", unit);
      this.tidy(unit);
    }
    if (this.run("form-switches", unit)) this.run("clean-graph", unit);
    if (this.run("switch-tables", unit)) this.run("clean-graph", unit);
    if (unit.recursive && this.run("tail-calls", unit)) this.tidy(unit);
    if (this.run("if-convert", unit)) this.tidy(unit);
    if (this.run("bit-loops", unit)) this.tidy(unit);
  }

  private finish(unit: Unit): void {
    // Size alone would not end this: a body that is nothing but its call never grows.
    for (let round = 0; round < 8 && unit.recursive && this.run("inline-self", unit); round++) this.tidy(unit);
    if (this.program.level === "size-min") return;
    if (unit.loops().all.length > 0) this.optimizeLoops(unit);
    if (!unit.func.cold) this.prepareBranches(unit);
  }

  private mergeAccesses(unit: Unit): boolean {
    const merged = this.run("merge-loads", unit);
    return this.run("merge-stores", unit) || merged;
  }

  /** These hide from the other passes what they need to see, so they come last. */
  private prepareBranches(unit: Unit): void {
    let changed = false;
    for (const name of LAST_PASSES) if (this.run(name, unit)) changed = true;
    if (changed) this.run("dead-code", unit);
    this.run("sink", unit);
    if (changed) this.run("clean-graph", unit);
  }

  private optimizeLoops(unit: Unit): void {
    const mayGrow = !unit.func.cold;
    this.run("rotate", unit);
    this.run("clean-graph", unit);
    this.run("hoist", unit);
    this.tidy(unit);
    // Each round takes the innermost loops, which makes those around them innermost.
    for (let round = 0; round < 3 && mayGrow && this.run("unroll", unit); round++) {
      this.tidy(unit);
      const replaced = this.run("scalar-replacement", unit);
      if (this.run("hoist", unit) || replaced) this.tidy(unit);
      this.run("dead-stores", unit);
      if (this.mergeAccesses(unit)) this.run("dead-code", unit);
    }
    if (this.run("promote", unit)) {
      this.run("scalar-replacement", unit);
      this.tidy(unit);
      if (this.run("if-convert", unit)) this.tidy(unit);
      this.run("hoist", unit);
    }
    if (mayGrow && this.program.level === "speed" && this.run("unswitch", unit)) {
      this.tidy(unit);
      this.run("hoist", unit);
    }
    if (this.run("expand-remainders", unit)) this.run("dead-code", unit);
    if (mayGrow && this.run("outer-vectors", unit)) this.tidy(unit);
    const forwarded = this.run("forward-rounds", unit);
    const split = mayGrow && this.run("fast-paths", unit);
    if (split) this.tidy(unit);
    this.run("share-divisions", unit);
    const reduced = this.run("reduce-strength", unit);
    if (forwarded || split) this.run("simplify", unit);
    if (forwarded || split || reduced) this.run("dead-code", unit);
    this.run("clean-graph", unit);
    if (mayGrow && this.run("pack-floats", unit)) this.run("dead-code", unit);
  }

  private tidy(unit: Unit): void {
    this.run("simplify", unit);
    this.run("dead-code", unit);
    this.run("clean-graph", unit);
  }

  private run(name: PassName, unit: Unit): boolean {
    const { time, afterPass, placesTraps } = this.options;
    if (placesTraps && name === "merge-checks") return false;
    const start = time === undefined ? 0 : performance.now();
    const changed = PASSES[name](unit);
    time?.(name, performance.now() - start);
    if (changed) afterPass?.(name, unit.func);
    return changed;
  }
}
