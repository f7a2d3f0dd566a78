/**
 * The borrow checker's errors: conflicting and escaping loans, uses after a move, and payloads read with no proof.
 *
 * It is a forward dataflow analysis with a summary of what each call does to loans. Lifetimes are lexical: a loan lasts
 * as long as a variable holds it. It under-approximates: a summary that would grow past its limit stays as it is. It
 * then lacks loans, so no error is made up, and `../safety` warns of the rest.
 */
import type { CheckContext } from "../context.ts";
import type { PlaceTable } from "../dataflow/places.ts";
import { type FunctionAnalysis, SummarySolver } from "../dataflow/worklist.ts";
import type { Instance, Instances } from "../mono/instances.ts";
import { analyseBorrows } from "./analyse.ts";
import type { BorrowSummary } from "./walk.ts";

export class BorrowChecker extends SummarySolver<PlaceTable, BorrowSummary> {
  private readonly context: CheckContext;
  private readonly instances: Instances;

  constructor(context: CheckContext, instances: Instances) {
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

  protected analyse(analysis: FunctionAnalysis<PlaceTable, BorrowSummary>): () => void {
    return analyseBorrows(analysis, this.context, this.instances, (callee) => this.summaryOf(callee));
  }

  /** Whether it could give a loan to its caller: in its result, or by a store through a parameter. */
  private handsOnLoans(instance: Instance): boolean {
    const { result, paramTypes } = instance.func;
    const { facts } = this.context;
    return facts.points(instance.concrete(result)) || paramTypes.some((type) => facts.nests(instance.concrete(type)));
  }
}
