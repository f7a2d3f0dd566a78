/** The checks that follow typing, because they need every body typed or concern one instance of a generic function. */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Context } from "../context.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Bodies } from "../errors.ts";
import { checkSafety } from "../safety/safety.ts";
import { checkFrame } from "./frames.ts";
import { checkGrowth } from "./growth.ts";
import { Instances } from "./instances.ts";
import { checkRequirements } from "./requirements.ts";
import { Summaries } from "./summaries.ts";

/** Reports the errors. If the program has none, gives its warnings. */
export function checkFlow(context: Context, bodies: Bodies, funcs: readonly FunctionSymbol[]): Diagnostic[] {
  const instances = new Instances(context, bodies, checkGrowth(context, bodies, funcs));
  const reached = instances.reachedFrom(funcs);
  for (const instance of reached) {
    checkFrame(context, instance, instances.body(instance));
    checkRequirements(context, instances, instance);
  }
  const summaries = new Summaries(context, instances);
  const errors = summaries.check(reached.filter((instance) => summaries.canGoWrong(instance)));
  for (const diagnostic of errors) context.diagnostics.push(diagnostic);
  return context.diagnostics.length > 0 || context.echoes.arePossible ? [] : checkSafety(context, instances, reached);
}
