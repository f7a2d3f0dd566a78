/**
 * Warns of whatever may touch dead memory, forge a pointer or drop a value twice in a program that has no errors.
 *
 * It is a flow-sensitive, field-sensitive points-to analysis with a summary for each function. Where `../borrow` looks
 * at how long a variable holds a loan, this ends a loan with the thing that it needs, and warns only of a pointer that
 * is followed after that. It over-approximates: a function that outgrows its budget is analysed again with fewer
 * places.
 */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { CheckContext } from "../context.ts";
import { type FunctionAnalysis, SummarySolver } from "../dataflow/worklist.ts";
import type { Instance, Instances } from "../mono/instances.ts";
import { type Type, unqualified } from "../types.ts";
import { analyseSafety } from "./analyse.ts";
import type { StorageTable } from "./storage.ts";
import type { SafetySummary } from "./summary.ts";
import { makesArena, TypeTraits } from "./traits.ts";
import type { SafetyEnvironment } from "./walk.ts";

export function checkSafety(context: CheckContext, instances: Instances, reached: readonly Instance[]): Diagnostic[] {
  // A generic function that nothing calls never runs.
  const running = reached.filter(({ func, typeArgs }) => func.generics.length === typeArgs.length);
  const safety = new SafetyChecker(context, instances, running);
  return safety.check(running.filter((instance) => safety.canGoWrong(instance)));
}

class SafetyChecker extends SummarySolver<StorageTable, SafetySummary> implements SafetyEnvironment {
  readonly context: CheckContext;
  readonly instances: Instances;
  readonly traits: TypeTraits;
  readonly hasArenas: boolean;

  constructor(context: CheckContext, instances: Instances, running: readonly Instance[]) {
    super();
    this.context = context;
    this.instances = instances;
    this.traits = new TypeTraits(context);
    this.hasArenas = running.some((instance) =>
      instances.body(instance).uses.libraryCalls.some(({ callee }) => makesArena(callee)),
    );
  }

  /** A function that only passes on what its parameters point to cannot outlive any of it. */
  canGoWrong(instance: Instance): boolean {
    const { facts } = this.context;
    const { locals, uses } = this.instances.body(instance);
    const matters = ({ type }: { readonly type: Type }): boolean => {
      const concrete = instance.concrete(type);
      const record = unqualified(concrete);
      return (
        facts.points(concrete) || facts.drops(concrete) || (record.kind === "record" && record.decl.methods.has("drop"))
      );
    };
    const hasPayload = ({ type }: { readonly type: Type }): boolean =>
      this.traits.holdsPayload(instance.concrete(type));
    return (
      this.isSummarised(instance) ||
      locals.some((local) =>
        local.role === "parameter" ? facts.drops(instance.concrete(local.type)) : matters(local),
      ) ||
      (uses.readsPayload && locals.some(hasPayload)) ||
      uses.aggregates.some(matters) ||
      uses.results.some(matters)
    );
  }

  override summaryOf(callee: Instance): SafetySummary | null | undefined {
    return super.summaryOf(callee);
  }

  /** Without a summary, a callee does no more than read and write what its arguments point to. */
  protected isSummarised(callee: Instance): boolean {
    const { facts } = this.context;
    const { node, paramTypes, result, libraryModule, name } = callee.func;
    if (node.body === null) return false;
    const params = paramTypes.map((type) => callee.concrete(type));
    const makesContainer = callee.typeArgs.length > 0 && facts.drops(callee.concrete(result));
    const mayGiveLoans = libraryModule === null || makesContainer || params.some((type) => facts.points(type));
    if (name === "drop" || (mayGiveLoans && facts.points(callee.concrete(result)))) return true;
    if (this.hasArenas && libraryModule === null && params.some(this.traits.writesBytes)) return true;
    return params.some((type) => facts.nests(type) || this.traits.exposesOwner(type));
  }

  protected analyse(analysis: FunctionAnalysis<StorageTable, SafetySummary>): () => void {
    return analyseSafety(analysis, this, this.isSummarised(analysis.instance));
  }
}
