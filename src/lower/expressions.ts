/** Lowers flat expressions to their parts, and conditions to branches. Operands are evaluated left to right. */
import type { CompareOp, Expr, ExprOf } from "../check/program.ts";
import type { Type } from "../check/types.ts";
import { floatToBits, type Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { Ty } from "../mir/types.ts";
import { lowerBorrow, lowerSlice } from "./access.ts";
import type { BodyLowering } from "./body.ts";
import { lowerCall, lowerStream } from "./calls.ts";
import { packChoice } from "./choices.ts";
import { integerBits } from "./data.ts";
import { lowerHandle, lowerUnwrap } from "./errors.ts";
import { lowerOperands } from "./operands.ts";
import { compare, convert, floatArithmetic, integerArithmetic, isSigned, negate } from "./operators.ts";
import { fixed, flatParts, read, readTag } from "./places.ts";
import type { Label } from "./ssa-builder.ts";

function scalarType(body: BodyLowering, expr: Expr): Ty {
  return flatParts(body.shapeOf(expr.type))[0].type;
}

export function lowerValues(body: BodyLowering, expr: Expr): readonly Inst[] {
  const { builder } = body;
  switch (expr.kind) {
    case "local":
    case "constant":
    case "deref":
    case "field":
    case "index":
    case "payload":
      return read(builder, body.take(expr), body.shapeOf(expr.type));
    case "string":
      return body.module.data.string(builder, expr.bytes);
    case "null":
      return flatParts(body.shapeOf(expr.type)).map((part) => builder.int(part.type, 0));
    case "slice":
      return lowerSlice(body, expr);
    case "convert":
      return lowerValues(body, expr.operand);
    case "present":
      return [builder.bool(true), ...lowerValues(body, expr.operand)];
    case "record":
      return lowerFields(body, expr.fields);
    case "choice": {
      const payload = expr.payload === null ? [] : lowerValues(body, expr.payload);
      return packChoice(builder, body.shapeOf(expr.type), expr.index, payload);
    }
    case "call":
    case "interfaceCall":
      return lowerCall(body, expr, null);
    case "stream":
      return lowerStream(body, expr);
    case "handle":
      return lowerHandle(body, expr, null);
    case "unwrap":
      return lowerUnwrap(body, expr, null);
    case "array":
    case "repeat":
      throw new Error("an array was taken for a flat value");
    default:
      return [lowerScalar(body, expr)];
  }
}

function lowerFields(body: BodyLowering, fields: readonly Expr[]): readonly Inst[] {
  const parts: Inst[] = [];
  lowerOperands(body, fields, (field) => {
    const values = lowerValues(body, field);
    parts.push(...values);
    return fixed(values);
  });
  return parts;
}

export function lowerScalar(body: BodyLowering, expr: Expr): Inst {
  const { builder } = body;
  switch (expr.kind) {
    case "int": {
      const type = scalarType(body, expr);
      return builder.func.constant(type, integerBits(type, expr.value));
    }
    case "float": {
      const type = scalarType(body, expr);
      return builder.func.constant(type, floatToBits(type, expr.value));
    }
    case "local": {
      // A scalar has nothing to drop, so the commonest expression can skip the general path.
      const place = body.locals[expr.local.index];
      if (place?.kind === "variables") return builder.variables.read(place.first);
      return (place?.kind === "values" ? place.values : lowerValues(body, expr))[0];
    }
    case "static": {
      const argument = body.concrete(body.module.program.types.param(expr.param));
      if (argument.kind !== "value") throw new Error(`the static parameter '${expr.param.name}' has no value`);
      return builder.func.constant(scalarType(body, expr), argument.value);
    }
    case "has":
      return readTag(builder, body.place(expr.base), body.shapeOf(expr.base.type));
    case "borrow":
      return lowerBorrow(body, expr);
    case "cast": {
      const fromSigned = isSigned(body.shapeOf(expr.operand.type).type);
      const toSigned = isSigned(body.shapeOf(expr.type).type);
      return convert(builder, lowerScalar(body, expr.operand), fromSigned, scalarType(body, expr), toSigned);
    }
    case "negate":
      return negate(builder, lowerScalar(body, expr.operand));
    case "not":
    case "complement":
      return builder.binary(Op.Xor, lowerScalar(body, expr.operand), builder.int(scalarType(body, expr), -1));
    case "arithmetic":
      return lowerArithmetic(body, expr);
    case "compare":
      return lowerCompare(body, expr);
    case "and":
    case "or":
      return lowerLogic(body, expr);
    default:
      return lowerValues(body, expr)[0];
  }
}

function lowerArithmetic(body: BodyLowering, expr: ExprOf<"arithmetic">): Inst {
  const { type } = body.shapeOf(expr.type);
  const left = lowerScalar(body, expr.left);
  const right = lowerScalar(body, expr.right);
  if (expr.op === "/" || expr.op === "%") body.at(expr.range);
  if (type.kind === "float") return floatArithmetic(body.module, body.builder, expr.op, left, right);
  return integerArithmetic(body.builder, expr.op, isSigned(type), left, right);
}

function lowerCompare(body: BodyLowering, expr: ExprOf<"compare">): Inst {
  const { type } = body.shapeOf(expr.left.type);
  if (type.kind !== "string" && type.kind !== "span") {
    return compare(body.builder, expr.op, isSigned(type), lowerScalar(body, expr.left), lowerScalar(body, expr.right));
  }
  return compareValues(body, expr.op, type, lowerValues(body, expr.left), lowerValues(body, expr.right));
}

export function compareValues(
  { builder, module }: BodyLowering,
  op: CompareOp,
  type: Type,
  left: readonly Inst[],
  right: readonly Inst[],
): Inst {
  if (type.kind !== "string" && type.kind !== "span") return compare(builder, op, isSigned(type), left[0], right[0]);
  const [equal] = builder.call(module.library("_operators", "equalBytes"), [...left, ...right]);
  return op === "==" ? equal : builder.not(equal);
}

function lowerLogic(body: BodyLowering, expr: ExprOf<"and" | "or">): Inst {
  const { builder } = body;
  const undecided = builder.label();
  const decided = builder.label();
  const done = builder.label([Ty.I1]);
  if (expr.kind === "and") lowerCondition(body, expr.left, undecided, decided);
  else lowerCondition(body, expr.left, decided, undecided);
  builder.bind(undecided);
  if (builder.reachable) builder.jump(done, [lowerScalar(body, expr.right)]);
  builder.bind(decided);
  builder.jump(done, [builder.bool(expr.kind === "or")]);
  return builder.bind(done)[0];
}

export function lowerCondition(body: BodyLowering, expr: Expr, ifTrue: Label, ifFalse: Label): void {
  const { builder } = body;
  if (expr.kind === "not") lowerCondition(body, expr.operand, ifFalse, ifTrue);
  else if (expr.kind === "and" || expr.kind === "or") {
    const undecided = builder.label();
    if (expr.kind === "and") lowerCondition(body, expr.left, undecided, ifFalse);
    else lowerCondition(body, expr.left, ifTrue, undecided);
    builder.bind(undecided);
    if (builder.reachable) lowerCondition(body, expr.right, ifTrue, ifFalse);
  } else builder.branch(lowerScalar(body, expr), ifTrue, ifFalse);
}
