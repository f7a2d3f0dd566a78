/**
 * Checks the rules of proofs, moves and loans, with a summary of what each call does to loans. A summary that would
 * grow past its limit stays as it is. It then lacks loans, so no error is made up, and `../safety` warns of the rest.
 */
import type { Context } from "../context.ts";
import { analyseRules } from "./analyse.ts";
import type { Instance, Instances } from "./instances.ts";
import type { Summary } from "./pass.ts";
import type { PlaceTable } from "./places.ts";
import { type Analysis, Worklist } from "./worklist.ts";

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
    return analyseRules(analysis, this.context, this.instances, (callee) => this.summaryOf(callee));
  }

  /** Whether it could give a loan to its caller: in its result, or by a store through a parameter. */
  private handsOnLoans(instance: Instance): boolean {
    const { result, paramTypes } = instance.func;
    const { facts } = this.context;
    return facts.points(instance.concrete(result)) || paramTypes.some((type) => facts.nests(instance.concrete(type)));
  }
}
