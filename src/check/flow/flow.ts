/** The checks that follow typing, because they need every body typed or concern one instance of a generic function. */
import type { Context } from "../context.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Bodies } from "../errors.ts";
import { checkFrame } from "./frames.ts";
import { checkGrowth } from "./growth.ts";
import { Instances } from "./instances.ts";
import { checkRequirements } from "./requirements.ts";

export function checkFlow(context: Context, bodies: Bodies, funcs: readonly FunctionSymbol[]): void {
  const instances = new Instances(context, bodies, checkGrowth(context, bodies, funcs));
  for (const instance of instances.reachedFrom(funcs)) {
    checkFrame(context, instance, instances.body(instance));
    checkRequirements(context, instances, instance);
  }
}
