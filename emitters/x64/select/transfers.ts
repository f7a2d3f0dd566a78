/** A value of any type to and from memory. */
import { isFloat, isVector, sizeOf, Ty } from "../../../src/backend/index.ts";
import type { Value } from "../../machine/ir.ts";
import * as op from "../assemble/opcodes.ts";
import { FLOAT, GENERAL, type Place, VECTOR } from "../inst.ts";
import { type Selector, wordSize, zeroExtension } from "./selector.ts";

export function load(selector: Selector, type: Ty, place: Place): Value {
  if (isVector(type)) return selector.unary(op.MOVUPS, 4, VECTOR, place);
  if (isFloat(type)) return selector.unary(op.scalar(op.FLOAD, type === Ty.F64), 4, FLOAT, place);
  return selector.unary(zeroExtension(sizeOf(type)), wordSize(type), GENERAL, place);
}

export function store(selector: Selector, type: Ty, place: Place, value: Value): void {
  if (isVector(type)) selector.effect(op.MOVUPS_STORE, 4, value, place);
  else if (isFloat(type)) selector.effect(op.scalar(op.FSTORE, type === Ty.F64), 4, value, place);
  else selector.effect(op.STORE, sizeOf(type), value, place);
}
