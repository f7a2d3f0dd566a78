/** Builds values in memory, part by part, where they are to end up. */

import { isStatic, isTable } from "../check/invariant.ts";
import type { Expr, ExprOf } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { Ty } from "../mir/types.ts";
import { sequenceAt, tableAddress } from "./access.ts";
import type { BodyLowering } from "./body.ts";
import { lowerCall } from "./calls.ts";
import { lowerHandle, lowerUnwrap } from "./errors.ts";
import { lowerOperands } from "./operands.ts";
import {
  caseAddress,
  copy,
  elementAddress,
  type MemoryRef,
  memberAddress,
  pointerTo,
  write,
  writeTag,
} from "./places.ts";
import { lengthOf, type TypeShape } from "./shapes.ts";

/** Up to this many flat elements are stored one by one, which lets the optimiser keep them in registers. */
const MAX_SEPARATE_STORES = 4;

export function lowerInto(body: BodyLowering, expr: Expr, to: MemoryRef): void {
  const { builder } = body;
  const shape = body.shapeOf(expr.type);
  if (shape.parts !== null) {
    write(builder, to, shape, body.values(expr));
    return;
  }
  switch (expr.kind) {
    case "null":
      writeTag(builder, to, shape, 0);
      break;
    case "present":
      lowerInto(body, expr.operand, memberAddress(to, shape.members[0]));
      writeTag(builder, to, shape, 1);
      break;
    case "convert":
      lowerInto(body, expr.operand, to);
      break;
    case "record":
      lowerParts(body, expr.fields, (index) => memberAddress(to, shape.members[index]));
      break;
    case "choice": {
      // Built in place, a payload would be stored with its own alias classes over that of another case.
      const member = shape.members[expr.index];
      if (expr.payload !== null) copy(builder, caseAddress(to, member), body.take(expr.payload), member.shape);
      writeTag(builder, to, shape, expr.index);
      break;
    }
    case "array":
      lowerArray(body, expr, shape, to);
      break;
    case "repeat":
      lowerRepeat(body, expr, shape, to);
      break;
    case "call":
    case "interfaceCall":
      lowerCall(body, expr, to);
      break;
    case "handle":
      lowerHandle(body, expr, to);
      break;
    case "unwrap":
      lowerUnwrap(body, expr, to);
      break;
    default:
      copy(builder, to, body.take(expr), shape);
  }
}

function lowerParts(body: BodyLowering, parts: readonly Expr[], addressOf: (index: number) => MemoryRef): void {
  lowerOperands(body, parts, (part, index) => {
    const address = addressOf(index);
    lowerInto(body, part, address);
    return address;
  });
}

function isShort(array: TypeShape, element: TypeShape): boolean {
  return element.parts !== null && lengthOf(array) <= MAX_SEPARATE_STORES;
}

function lowerArray(body: BodyLowering, expr: ExprOf<"array">, shape: TypeShape, to: MemoryRef): void {
  const { builder } = body;
  const { first, element } = sequenceAt(body, to, shape);
  if (!isShort(shape, element) && isTable(expr)) {
    if (!fill(body, expr, shape, to)) copy(builder, to, tableAddress(body, expr, shape), shape);
    return;
  }
  lowerParts(body, expr.elements, (index) => elementAddress(builder, first, builder.size(index), element.size));
}

function lowerRepeat(body: BodyLowering, expr: ExprOf<"repeat">, shape: TypeShape, to: MemoryRef): void {
  const { builder } = body;
  const { first, element } = sequenceAt(body, to, shape);
  const length = lengthOf(shape);
  const lowerAt = (index: Inst): void => {
    const enclosing = body.repeat;
    const start = enclosing && builder.binary(Op.Mul, enclosing.position, builder.size(length));
    const position = start === null ? index : builder.binary(Op.Add, start, index);
    body.repeat = { position, count: (enclosing?.count ?? 1) * length };
    body.scoped(() => lowerInto(body, expr.value, elementAddress(builder, first, index, element.size)));
    body.repeat = enclosing;
  };
  const isKnown = isStatic(expr.value);
  if (length === 0 || (isShort(shape, element) && (isKnown || expr.value.kind === "local"))) {
    for (let index = 0; index < length; index++) lowerAt(builder.size(index));
  } else if (!isKnown || !fill(body, expr, shape, to)) builder.repeat(length, lowerAt);
}

/** Fills `to` with a static value if all its bytes are the same, and says whether they were. */
function fill(body: BodyLowering, expr: Expr, shape: TypeShape, to: MemoryRef): boolean {
  const { builder } = body;
  const byte = body.module.data.repeatedByte(expr, shape);
  if (byte === null) return false;
  builder.emit(Op.Fill, Ty.Void, [pointerTo(builder, to), builder.int(Ty.I8, byte), builder.size(shape.size)]);
  return true;
}
