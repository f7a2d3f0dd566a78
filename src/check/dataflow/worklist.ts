/**
 * Interprocedural analysis by function summaries, solved bottom-up to a fixpoint. A function first runs after its
 * callees, found depth first with an explicit stack. Those whose callees' summaries then grow run again in sweeps, each
 * at most once in a sweep, so a function with many callees does not run once for each of them.
 */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Instance } from "../mono/instances.ts";

export class FunctionAnalysis<Table, Summary> {
  readonly instance: Instance;
  /** Kept from walk to walk, so that their summaries can be compared. */
  table: Table | null = null;
  summary: Summary | null = null;
  diagnostics: readonly Diagnostic[] = [];
  isStarted = false;
  isStale = true;
  readonly callers = new Set<FunctionAnalysis<Table, Summary>>();

  constructor(instance: Instance) {
    this.instance = instance;
  }
}

export abstract class SummarySolver<Table, Summary> {
  private readonly analyses = new Map<Instance, FunctionAnalysis<Table, Summary>>();
  private readonly wanted = new Map<Instance, boolean>();
  /** The callees of the walk that is running. */
  private readonly used = new Set<FunctionAnalysis<Table, Summary>>();

  /** Whether a call of it needs a summary. */
  protected abstract isSummarised(callee: Instance): boolean;

  /** Walks the function once. Gives what records the results, which is called unless a callee must go first. */
  protected abstract analyse(analysis: FunctionAnalysis<Table, Summary>): () => void;

  /** Null if it needs none, and undefined while it is not known. */
  protected summaryOf(callee: Instance): Summary | null | undefined {
    if (!this.wanted.has(callee)) this.wanted.set(callee, this.isSummarised(callee));
    if (!this.wanted.get(callee)) return null;
    const analysis = this.analysisOf(callee);
    this.used.add(analysis);
    return analysis.summary ?? undefined;
  }

  /** What is wrong with these instances. */
  check(instances: readonly Instance[]): Diagnostic[] {
    const analyses = instances.map((each) => this.analysisOf(each));
    const order = new Set<FunctionAnalysis<Table, Summary>>();
    for (const analysis of analyses) if (!analysis.isStarted) this.run(analysis, order);
    for (let isStable = false; !isStable; ) {
      isStable = true;
      for (const analysis of order) {
        if (!analysis.isStale) continue;
        isStable = false;
        this.run(analysis, order);
      }
    }
    return analyses.flatMap(({ diagnostics }) => diagnostics);
  }

  private run(first: FunctionAnalysis<Table, Summary>, order: Set<FunctionAnalysis<Table, Summary>>): void {
    const stack = [{ analysis: first, resumes: true }];
    for (let top = stack.pop(); top !== undefined; top = stack.pop()) {
      const { analysis } = top;
      if (analysis.isStarted && !top.resumes) continue;
      analysis.isStarted = true;
      this.used.clear();
      const record = this.analyse(analysis);
      const unstarted = [...this.used].filter(({ isStarted }) => !isStarted);
      if (unstarted.length > 0) {
        stack.push({ analysis, resumes: true });
        for (const callee of unstarted) stack.push({ analysis: callee, resumes: false });
        continue;
      }
      order.add(analysis);
      analysis.isStale = false;
      for (const callee of this.used) callee.callers.add(analysis);
      const before = analysis.summary;
      record();
      if (analysis.summary !== before) for (const caller of analysis.callers) caller.isStale = true;
    }
  }

  private analysisOf(instance: Instance): FunctionAnalysis<Table, Summary> {
    const analysis = this.analyses.get(instance) ?? new FunctionAnalysis(instance);
    this.analyses.set(instance, analysis);
    return analysis;
  }
}
