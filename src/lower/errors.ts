/** Lowers `check` and `rescue`. Each gives a flat value as its parts, or builds any other at `to`. */
import type { CallExpr, Expr, ExprOf } from "../check/program.ts";
import { unqualified } from "../check/types.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import type { Inst } from "../mir/ir.ts";
import type { BodyLowering } from "./body.ts";
import { lowerFallibleCall } from "./calls.ts";
import { NAMELESS } from "./failure/tracer.ts";
import { copy, fixed, type MemoryRef, memberPlace, type PlaceRef, read, readTag, writeTag } from "./places.ts";
import { partTypes } from "./shapes.ts";
import type { Label } from "./ssa-builder.ts";

export function lowerHandle(body: BodyLowering, expr: ExprOf<"handle">, to: MemoryRef | null): readonly Inst[] {
  const { builder } = body;
  const { values, failed } = lowerFallibleCall(body, expr.call as CallExpr, to);
  const success = builder.label();
  const failure = expr.fallback === null ? body.cleanup.target("fail") : builder.label();
  builder.branch(failed, failure, success);
  builder.bind(success);
  return expr.fallback === null ? values : joinFallback(body, values, failure, expr.fallback, to);
}

export function lowerUnwrap(body: BodyLowering, expr: ExprOf<"unwrap">, to: MemoryRef | null): readonly Inst[] {
  const { builder } = body;
  const maybe = body.shapeOf(expr.operand.type);
  const member = maybe.members[0];
  const present = builder.label();
  const absent = builder.label();
  const place = takeMaybe(body, expr, absent);
  builder.branch(readTag(builder, place, maybe), present, absent);
  if (expr.fallback === null) {
    builder.bind(absent);
    leaveAbsent(body, expr.range);
  }
  builder.bind(present);
  const payload = memberPlace(place, member);
  if (to !== null) copy(builder, to, payload, member.shape);
  const values = to === null ? read(builder, payload, member.shape) : [];
  return expr.fallback === null ? values : joinFallback(body, values, absent, expr.fallback, to);
}

/** A call that is not fallible can still fail, with the nameless error. The handler of its `Maybe` takes that too. */
function takeMaybe(body: BodyLowering, { operand, fallback }: ExprOf<"unwrap">, absent: Label): PlaceRef {
  const { builder } = body;
  if (operand.kind !== "call" || !operand.callee.raises) return body.take(operand);
  const shape = body.shapeOf(operand.type);
  const to = shape.parts === null ? body.slots.temporary(shape) : null;
  const { values, failed } = lowerFallibleCall(body, operand, to);
  const returned = builder.label();
  builder.branch(failed, fallback === null ? body.cleanup.target("fail") : absent, returned);
  builder.bind(returned);
  return to ?? fixed(values);
}

/** Joins the current path, which has `values`, with one from `failure` that evaluates the fallback. */
function joinFallback(
  body: BodyLowering,
  values: readonly Inst[],
  failure: Label,
  fallback: Expr,
  to: MemoryRef | null,
): readonly Inst[] {
  const { builder } = body;
  const done = builder.label(values.map((value) => value.type));
  builder.jump(done, values);
  builder.bind(failure);
  if (to === null) builder.jump(done, body.values(fallback));
  else body.into(fallback, to);
  return builder.bind(done);
}

/** Returns `null` from a function that is declared to give a `Maybe`, and fails any other. */
function leaveAbsent(body: BodyLowering, range: SourceRange): void {
  const { builder, cleanup, result } = body;
  if (unqualified(body.instance.decl.result).kind !== "maybe") {
    body.module.tracer?.noteError(builder, NAMELESS, range);
    cleanup.leave("fail");
    return;
  }
  if (result.parts === null) writeTag(builder, body.resultAddress, result, 0);
  const zeros = partTypes(result).map((type) => builder.int(type, 0));
  cleanup.leave("return", zeros);
}
