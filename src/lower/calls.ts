/** Lowers calls, by the convention that `module.ts` describes, and the streams of `World`. */
import type { CallExpr, Expr, ExprOf, FunctionDecl } from "../check/program.ts";
import { type Type, unqualified } from "../check/types.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { RuntimeCall, TrapCode } from "../mir/runtime.ts";
import { Ty } from "../mir/types.ts";
import { copyToTemporary, inMemory, isStable } from "./access.ts";
import type { BodyLowering } from "./body.ts";
import { lowerCCall } from "./c-calls.ts";
import { lowerIntrinsic, lowerRuntimeCall } from "./intrinsics.ts";
import { lowerOperands } from "./operands.ts";
import { fixed, type MemoryRef, pointerTo } from "./places.ts";
import { partTypes } from "./shapes.ts";
import { contains } from "./walk.ts";

export interface CallResult {
  /** Empty if the result is not flat. Meaningless if the call failed. */
  readonly values: readonly Inst[];
  readonly failed: Inst;
}

export const STREAM_HANDLES = { in: 0, out: 1, err: 2 } as const;

/** A call with no `check` or `rescue`. The only error that can reach it is that of an absent `Maybe`. */
export function lowerCall(body: BodyLowering, expr: CallExpr, to: MemoryRef | null): readonly Inst[] {
  const { values, failed } = lowerFallibleCall(body, expr, to);
  if (failed.op !== Op.Const) body.builder.check(body.builder.not(failed), TrapCode.Absent);
  return values;
}

/** A result that is not flat goes to `to`. */
export function lowerFallibleCall(body: BodyLowering, expr: CallExpr, to: MemoryRef | null): CallResult {
  const { builder, module } = body;
  const { callee, typeArgs } = resolveCallee(body, expr);
  const args = lowerArguments(body, expr.args);
  const failed = builder.bool(false);
  body.at(expr.range);
  if (callee.implementation === "source" && builder.reachable) {
    if (callee.raises && callee.libraryModule !== null) module.tracer?.noteErrorSite(builder, expr.range);
    if (to !== null) args.unshift(pointerTo(builder, to));
    const values =
      module.sanitizer?.call(builder, callee, args) ?? builder.call(module.instance(callee, typeArgs), args);
    return { values, failed: callee.raises ? (values.pop() as Inst) : failed };
  }
  const resultTypes = partTypes(body.shapeOf(expr.type));
  if (callee.implementation === "intrinsic") {
    const items = typeArgs.map((type) => module.shapes.of(type));
    return { values: lowerIntrinsic(module, builder, callee.name, items, args), failed };
  }
  if (callee.implementation === "import") return { values: builder.call(module.import(callee), args), failed };
  if (callee.implementation === "runtime") {
    return { values: lowerRuntimeCall(builder, callee.name, args, resultTypes), failed };
  }
  if (callee.binding !== undefined && builder.reachable) {
    return { values: lowerCCall(body, callee.binding, expr, args), failed };
  }
  // Only a call that cannot be reached is left.
  return { values: resultTypes.map((type) => builder.int(type, 0)), failed };
}

function resolveCallee(body: BodyLowering, expr: CallExpr): { callee: FunctionDecl; typeArgs: readonly Type[] } {
  const typeArgs = expr.typeArgs.map((type) => body.concrete(type));
  if (expr.kind === "call" && expr.callee.implementation === "intrinsic" && expr.callee.name === "handleRequest") {
    body.module.workerStart = body.module.library("_server", "workIfWorker");
    return { callee: body.module.program.requestHandler as FunctionDecl, typeArgs };
  }
  if (expr.kind === "call") return { callee: body.module.program.variantOf(expr.callee, typeArgs), typeArgs };
  const owner = unqualified(body.concrete(expr.owner));
  const callee = owner.kind === "record" ? owner.decl.methods.get(expr.method) : undefined;
  if (owner.kind !== "record" || callee === undefined) throw new Error(`no method '${expr.method}' to call`);
  return { callee, typeArgs: [...owner.args, ...typeArgs] };
}

function lowerArguments(body: BodyLowering, exprs: readonly Expr[]): Inst[] {
  const args: Inst[] = [];
  let exposed: number | undefined;
  body.argumentDepth++;
  lowerOperands(body, exprs, (expr, index) => {
    const shape = body.shapeOf(expr.type);
    if (shape.parts !== null) {
      const values = body.values(expr);
      args.push(...values);
      return fixed(values);
    }
    const place = inMemory(body.take(expr));
    const stable = isStable(expr);
    if (!stable) exposed ??= countExposed(body, exprs);
    const address = stable || index >= (exposed as number) ? place : copyToTemporary(body, place, shape);
    args.push(pointerTo(body.builder, address));
    return address;
  });
  body.argumentDepth--;
  return args;
}

/**
 * How many arguments, from the first, could be written by the call or by a later argument. There are no global
 * variables, so a function can write only through its arguments.
 */
function countExposed(body: BodyLowering, args: readonly Expr[]): number {
  const givesAccess = (arg: Expr): boolean => body.module.shapes.givesWriteAccess(body.shapeOf(arg.type));
  if (args.some(givesAccess)) return args.length;
  return args.findLastIndex((arg, at) => at > 0 && contains(arg, givesAccess));
}

export function lowerStream(body: BodyLowering, expr: ExprOf<"stream">): readonly Inst[] {
  const { builder } = body;
  const args = [builder.int(Ty.I32, STREAM_HANDLES[expr.stream]), ...lowerArguments(body, [expr.world, expr.bytes])];
  body.at(expr.range);
  if (expr.stream !== "in") return builder.runtime(RuntimeCall.WorldWrite, args);
  const results = builder.runtime(RuntimeCall.Read, args);
  builder.check(builder.binary(Op.SLe, builder.size(0), results[0]), TrapCode.ReadFailed);
  return results;
}
