/** Finds the storage that an expression names, with the checks on the way: indexes, slices, payloads and borrows. */
import { isInvariant, isTable } from "../check/invariant.ts";
import type { Expr, ExprOf } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { TrapCode } from "../mir/runtime.ts";
import { Ty } from "../mir/types.ts";
import type { BodyLowering } from "./body.ts";
import { isSigned } from "./operators.ts";
import {
  addressAt,
  copy,
  elementAddress,
  fixed,
  type MemoryRef,
  memberPlace,
  type PlaceRef,
  pointerTo,
  read,
  readTag,
} from "./places.ts";
import { lengthOf, type TypeShape } from "./shapes.ts";
import { containerOf, isPlaceExpr, type PlaceExpr } from "./walk.ts";

export function lowerPlace(body: BodyLowering, expr: Expr): PlaceRef {
  if (isPlaceExpr(expr)) return lowerAccess(body, expr);
  const shape = body.shapeOf(expr.type);
  if (!shape.drops) return evaluate(body, expr, shape);
  const temporary = body.slots.temporary(shape);
  body.into(expr, temporary);
  body.ownership.adoptTemporary(expr, temporary, shape);
  return temporary;
}

export function takeValue(body: BodyLowering, expr: Expr): PlaceRef {
  const shape = body.shapeOf(expr.type);
  if (!isPlaceExpr(expr)) return evaluate(body, expr, shape);
  const place = lowerAccess(body, expr);
  if (shape.drops) body.ownership.moveOut(expr, place);
  return place;
}

/** Whether nothing can change the storage of `expr` while a statement runs. Only statements assign to variables. */
export function isStable(expr: Expr): boolean {
  const root = containerOf(expr);
  if (root.kind === "local") return !root.local.mutable || !root.local.addressTaken;
  return root.kind !== "deref" && root.kind !== "index";
}

/** The place of a value that is not flat. */
export function inMemory(place: PlaceRef): MemoryRef {
  if (place.kind !== "memory") throw new Error("a value that needs an address has none");
  return place;
}

export function copyToTemporary(body: BodyLowering, from: PlaceRef, shape: TypeShape): MemoryRef {
  const temporary = body.slots.temporary(shape);
  copy(body.builder, temporary, from, shape);
  return temporary;
}

export function tableAddress(body: BodyLowering, expr: Expr, shape: TypeShape): MemoryRef {
  return addressAt(body.module.data.table(body.builder, expr, shape));
}

function evaluate(body: BodyLowering, expr: Expr, shape: TypeShape): PlaceRef {
  if (shape.parts !== null) return fixed(body.values(expr));
  if (isTable(expr) && !shape.drops) return tableAddress(body, expr, shape);
  const temporary = body.slots.temporary(shape);
  body.into(expr, temporary);
  return temporary;
}

function lowerAccess(body: BodyLowering, expr: PlaceExpr): PlaceRef {
  switch (expr.kind) {
    case "local":
      return body.locals[expr.local.index] as PlaceRef;
    case "constant": {
      const shape = body.shapeOf(expr.type);
      if (shape.parts === null) return tableAddress(body, expr, shape);
      return fixed(shape.parts.length === 0 ? [] : body.values(expr.constant.value));
    }
    case "deref":
      return addressAt(body.scalar(expr.operand));
    case "field":
      return memberPlace(lowerPlace(body, expr.base), body.shapeOf(expr.base.type).members[expr.index]);
    case "payload": {
      const maybe = body.shapeOf(expr.base.type);
      const base = lowerPlace(body, expr.base);
      body.at(expr.range);
      body.builder.check(readTag(body.builder, base, maybe), TrapCode.Absent);
      return memberPlace(base, maybe.members[0]);
    }
    default:
      return lowerIndex(body, expr);
  }
}

interface Sequence {
  readonly first: MemoryRef;
  readonly length: Inst;
  readonly element: TypeShape;
}

/** The elements of the array, span or string at `place`. */
export function sequenceAt(body: BodyLowering, place: PlaceRef, shape: TypeShape): Sequence {
  const { shapes } = body.module;
  const element = shapes.elementOf(shape);
  const aliasClass = shapes.classes.ofElement(element.type);
  if (shape.type.kind === "array") {
    const { pointer, offset } = inMemory(place);
    return { first: addressAt(pointer, offset, aliasClass), length: body.builder.size(lengthOf(shape)), element };
  }
  const view = read(body.builder, place, shape);
  return { first: addressAt(view[0], 0, aliasClass), length: view[1], element };
}

/** A negative index becomes a huge one, so one unsigned comparison checks both ends. */
function lowerPosition(body: BodyLowering, expr: Expr): Inst {
  return body.builder.resize(body.scalar(expr), Ty.I64, isSigned(body.shapeOf(expr.type).type));
}

function lowerIndex(body: BodyLowering, expr: ExprOf<"index">): MemoryRef {
  const { builder } = body;
  const { first, length, element } = sequenceAt(body, lowerPlace(body, expr.base), body.shapeOf(expr.base.type));
  const index = lowerPosition(body, expr.index);
  body.at(expr.range);
  builder.check(builder.binary(Op.ULt, index, length), TrapCode.Index);
  if (element.drops) body.ownership.noteIndex(expr, index);
  return elementAddress(builder, first, index, element.size);
}

export function lowerSlice(body: BodyLowering, expr: ExprOf<"slice">): Inst[] {
  const { builder } = body;
  const shape = body.shapeOf(expr.base.type);
  const base = shape.type.kind === "array" ? viewedAddress(body, expr.base, expr) : lowerPlace(body, expr.base);
  const { first, length, element } = sequenceAt(body, base, shape);
  const start = expr.from === null ? builder.size(0) : lowerPosition(body, expr.from);
  const end = expr.to === null ? length : lowerPosition(body, expr.to);
  if (expr.from !== null || expr.to !== null) body.at(expr.range);
  if (end !== length) builder.check(builder.binary(Op.ULe, end, length), TrapCode.Slice);
  builder.check(builder.binary(Op.ULe, start, end), TrapCode.Slice);
  return [pointerTo(builder, elementAddress(builder, first, start, element.size)), builder.binary(Op.Sub, end, start)];
}

export function lowerBorrow(body: BodyLowering, expr: ExprOf<"borrow">): Inst {
  return pointerTo(body.builder, viewedAddress(body, expr.operand, expr));
}

/** An address of `expr` for the slice or reference `view` to keep. */
function viewedAddress(body: BodyLowering, expr: Expr, view: Expr): MemoryRef {
  const shape = body.shapeOf(expr.type);
  const { type } = body.shapeOf(view.type);
  const writable = "mutable" in type && type.mutable;
  if (isTable(expr) && !writable) return tableAddress(body, expr, shape);
  const root = containerOf(expr);
  const isTemporary = !isPlaceExpr(root) || (root.kind === "constant" && writable);
  const place = lowerPlace(body, expr);
  if (place.kind === "memory" && !isTemporary) return place;
  // Outside an argument list the view may go into a variable, and in a repeat it outlives its element.
  const lasts = (body.argumentDepth === 0 || body.repeat !== null) && !shape.drops;
  if (place.kind === "memory" && !lasts && place.pointer.op !== Op.Data) return place;
  const address = lasts ? lastingAddress(body, expr, shape) : body.slots.temporary(shape);
  copy(body.builder, address, place, shape);
  return address;
}

/** Each element of a repeat gets its own, unless they would all be alike. */
function lastingAddress(body: BodyLowering, expr: Expr, shape: TypeShape): MemoryRef {
  if (isInvariant(expr)) return body.slots.lasting(shape);
  const { position, count } = body.repeat ?? { position: body.builder.size(0), count: 1 };
  const first = body.slots.lasting(shape, count);
  body.module.sanitizer?.renew(body.builder, first.pointer, position);
  return elementAddress(body.builder, first, position, shape.size);
}
