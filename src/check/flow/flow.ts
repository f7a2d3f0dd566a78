/** The checks that follow typing, because they need every body typed or concern one instance of a generic function. */
import type { Context } from "../context.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Bodies } from "../errors.ts";
import { checkFrame } from "./frames.ts";
import { checkGrowth } from "./growth.ts";
import { Instances } from "./instances.ts";
import { checkRequirements } from "./requirements.ts";
import { Summaries } from "./summaries.ts";

export function checkFlow(context: Context, bodies: Bodies, funcs: readonly FunctionSymbol[]): void {
  const instances = new Instances(context, bodies, checkGrowth(context, bodies, funcs));
  const reached = instances.reachedFrom(funcs);
  for (const instance of reached) {
    checkFrame(context, instance, instances.body(instance));
    checkRequirements(context, instances, instance);
  }
  for (const diagnostic of new Summaries(context, instances).check(reached)) context.diagnostics.push(diagnostic);
}
