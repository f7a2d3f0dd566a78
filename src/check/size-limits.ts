/** The limits on sizes: of a function's variables together, and of any one value. */
import type { SourceRange } from "../diagnostics/source.ts";
import type { CheckedBody } from "./body/checked.ts";
import type { CheckContext } from "./context.ts";
import { reportTooLarge } from "./declare/type-syntax.ts";
import { argumentsOf } from "./facts.ts";
import { MAX_FRAME_BYTES, MAX_VALUE_BYTES } from "./limits.ts";
import type { Instance } from "./mono/instances.ts";
import type { Type } from "./types.ts";
import { quoted } from "./wording.ts";

export function checkSizeLimits(context: CheckContext, instance: Instance, { locals, uses }: CheckedBody): void {
  const { func } = instance;
  let total = 0;
  for (const { type, name, range } of locals) {
    const { size } = context.layouts.of(instance.concrete(type));
    total += size;
    if (total <= MAX_FRAME_BYTES) continue;
    context.report("MEM003", range, `with '${name}', the variables of '${func.title}' take too much memory`, {
      expected: `at most ${MAX_FRAME_BYTES} bytes, over all of its blocks`,
      actual: `${total} bytes, of which '${name}' takes ${size}`,
      help: "move some into another function, or take the memory from an allocator with 'std.mem.allocItems'",
      related: instance.related,
    });
    return;
  }
  const isTooLarge = ({ type, range }: { readonly type: Type; readonly range: SourceRange }): boolean => {
    const part = oversizedPart(context, instance.concrete(type));
    if (part !== null) reportTooLarge(func.space, range, quoted(part));
    return part !== null;
  };
  if (!isTooLarge({ type: func.result, range: func.node.result }) && !locals.some(isTooLarge)) {
    uses.aggregates.some(isTooLarge);
  }
}

/** `type`, or something that it points to. */
function oversizedPart(context: CheckContext, type: Type): Type | null {
  if (type.kind === "int") return null;
  if (context.layouts.of(type).size > MAX_VALUE_BYTES) return type;
  for (const argument of argumentsOf(type)) {
    const part = oversizedPart(context, argument);
    if (part !== null) return part;
  }
  return null;
}
