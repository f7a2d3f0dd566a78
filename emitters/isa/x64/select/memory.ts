/** Loads, stores, pointer arithmetic, and copies and fills. */

import { type Inst, isVector, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import type { MemoryOperand } from "../../../codegen/inst.ts";
import type { Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { callRoutine } from "../../../codegen/select/calls.ts";
import { lowBits } from "../../../codegen/select/facts.ts";
import { chunksOf, copyChunks } from "../../../codegen/select/transfers.ts";
import * as op from "../assemble/opcodes.ts";
import { GENERAL } from "../inst.ts";
import { COPY, FILL } from "../routines.ts";
import { addressScale, memoryAt, memoryOf } from "./addresses.ts";
import { arithmeticOpcode, multiply } from "./integers.ts";
import { splat } from "./lanes.ts";
import { isImmediate, type Selector } from "./selector.ts";

export function selectStore(selector: Selector, inst: Inst): void {
  const stored = inst.args[1];
  const size = sizeOf(stored.type);
  if (isImmediate(stored, size)) selector.effect(op.MOV_IMM, size, null, memoryOf(selector, inst), lowBits(stored));
  else if (!selectUpdate(selector, inst, stored))
    selector.store(stored.type, memoryOf(selector, inst), selector.value(stored));
}

/** A load, an operation and a store to the same address are one instruction. */
function selectUpdate(selector: Selector, inst: Inst, stored: Inst): boolean {
  const opcode = arithmeticOpcode(stored.op);
  if (opcode === 0 || isVector(stored.type) || !selector.isOwned(stored, stored.op)) return false;
  const isOld = (loaded: Inst): boolean =>
    selector.isFoldableLoad(loaded) && loaded.args[0] === inst.args[0] && loaded.imm === inst.imm;
  const left = stored.args[0];
  const right = stored.args[1];
  const change = isOld(left) ? right : stored.op !== Op.Sub && isOld(right) ? left : null;
  if (change === null) return false;
  const size = sizeOf(stored.type);
  const memory = memoryOf(selector, inst);
  if (isImmediate(change, size)) selector.effect(op.withImmediate(opcode), size, null, memory, lowBits(change));
  else selector.effect(op.reversed(opcode), size, selector.value(change), memory);
  return true;
}

/** Defines what was asked of a `PtrAdd`: its value, its scaled index, or both. */
export function selectPointer(selector: Selector, inst: Inst, wanted: Value | undefined): void {
  const memory = wanted === undefined ? null : memoryAt(selector, inst, 0);
  const scaled = selector.scaledIndexes.get(inst.id);
  if (scaled !== undefined) {
    selector.bind(scaled, multiply(selector, 8, selector.value(inst.args[1]), inst.imm / addressScale(inst.imm)));
  }
  if (wanted !== undefined && memory !== null) selector.bind(wanted, addressIn(selector, memory));
}

function addressIn(selector: Selector, memory: MemoryOperand): Value {
  const { base, index, scale, offset } = memory;
  if (base !== null && index === null) return selector.modify(op.ADD_IMM, 8, base, offset);
  if (base !== null && index !== null && scale === 1 && offset === 0) return selector.binary(op.ADD, 8, base, index);
  return selector.unary(op.LEA, 8, GENERAL, memory);
}

export function selectCopy(selector: Selector, inst: Inst): void {
  const chunks = chunksOf(inst, selector.unit.profile);
  if (chunks === null) callRoutine(selector, COPY, inst.args);
  else copyChunks(selector, chunks, memoryAt(selector, inst.args[0], 0), memoryAt(selector, inst.args[1], 0));
}

export function selectFill(selector: Selector, inst: Inst): void {
  const { args } = inst;
  const chunks = chunksOf(inst, selector.unit.profile);
  const byte = args[1];
  if (chunks === null) {
    callRoutine(selector, FILL, args);
    return;
  }
  const to = memoryAt(selector, args[0], 0);
  const known = byte.op === Op.Const;
  const pattern = (byte.imm & 0xff) * 0x01010101;
  let vector: Value | null = null;
  let word: Value | null = null;
  for (const { type, offset } of chunks) {
    if (type === Ty.I8x16) {
      vector ??= known ? selector.inRegister(selector.repeated(byte.value, 8)) : splat(selector, byte);
      selector.store(type, to.plus(offset), vector);
    } else if (known && (type !== Ty.I64 || byte.imm === 0 || byte.imm === -1)) {
      selector.effect(op.MOV_IMM, sizeOf(type), null, to.plus(offset), pattern | 0);
    } else if (vector !== null && type >= Ty.I32)
      selector.store(type === Ty.I32 ? Ty.F32 : Ty.F64, to.plus(offset), vector);
    else {
      word ??= selector.binary(op.IMUL, 8, constant(GENERAL, 0x0101010101010101n), selector.zeroExtended(byte));
      selector.store(type, to.plus(offset), word);
    }
  }
}
