/**
 * Lowers the operands of a literal or a call. An owning one has no owner until the last is evaluated, so a `check`
 * among those after it must drop it on its way out.
 */
import type { Expr } from "../check/program.ts";
import { copyToTemporary } from "./access.ts";
import type { BodyLowering } from "./body.ts";
import type { PlaceRef } from "./places.ts";
import { mayLeave } from "./walk.ts";

/** `lower` evaluates one operand, and gives the place that it is in. */
export function lowerOperands(
  body: BodyLowering,
  operands: readonly Expr[],
  lower: (operand: Expr, index: number) => PlaceRef,
): void {
  const releases: (() => void)[] = [];
  let lastExit: number | undefined;
  for (let index = 0; index < operands.length; index++) {
    const place = lower(operands[index], index);
    const shape = body.shapeOf(operands[index].type);
    if (!shape.drops) continue;
    lastExit ??= operands.findLastIndex(mayLeave);
    if (index < lastExit) releases.push(body.ownership.hold(copyToTemporary(body, place, shape), shape));
  }
  for (const release of releases) release();
}
