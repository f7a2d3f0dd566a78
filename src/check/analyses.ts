/**
 * The checks that follow typing, because they need every body typed or concern one instance of a generic function:
 * monomorphisation (`mono`), the limits on sizes, and the borrow checker's errors (`borrow`) and warnings (`safety`).
 */
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { BorrowChecker } from "./borrow/borrow.ts";
import type { CheckContext } from "./context.ts";
import type { FunctionSymbol } from "./declare/symbols.ts";
import type { Bodies } from "./errors.ts";
import { checkGrowth } from "./mono/growth.ts";
import { Instances } from "./mono/instances.ts";
import { checkRequirements } from "./mono/requirements.ts";
import { checkSafety } from "./safety/safety.ts";
import { checkSizeLimits } from "./size-limits.ts";

/** Reports the errors. If the program has none, gives its warnings. */
export function runAnalyses(context: CheckContext, bodies: Bodies, funcs: readonly FunctionSymbol[]): Diagnostic[] {
  const instances = new Instances(context, bodies, checkGrowth(context, bodies, funcs));
  const reached = instances.reachedFrom(funcs);
  for (const instance of reached) {
    checkSizeLimits(context, instance, instances.body(instance));
    checkRequirements(context, instances, instance);
  }
  const summaries = new BorrowChecker(context, instances);
  const errors = summaries.check(reached.filter((instance) => summaries.canGoWrong(instance)));
  for (const diagnostic of errors) context.diagnostics.push(diagnostic);
  return context.diagnostics.length > 0 || context.damage.exists ? [] : checkSafety(context, instances, reached);
}
