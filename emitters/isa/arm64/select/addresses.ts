/** Addressing modes: a base with an offset, or with an index that counts bytes or elements, but never both. */
import { type Inst, Op, sizeOf } from "../../../../src/backend/index.ts";
import { MemoryOperand } from "../../../codegen/inst.ts";
import type { Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { shiftCount } from "../../../codegen/select/facts.ts";
import * as op from "../assemble/opcodes.ts";
import { GENERAL } from "../inst.ts";
import { addNumber, foldedOperand } from "./operands.ts";
import type { Selector } from "./selector.ts";

/** Keeps sums of offsets exact, and far from the limits of a constant's `imm`. */
const MAX_OFFSET = 1 << 24;
/** Bounds the walk along a chain of additions, which each of its links would otherwise repeat. */
const MAX_STEPS = 4;

function isSmall(offset: number): boolean {
  return offset > -MAX_OFFSET && offset < MAX_OFFSET;
}

function isObject({ op: operation }: Inst): boolean {
  return operation === Op.Slot || operation === Op.Data;
}

/** The next value of an induction variable is not looked through: the old one would have to outlive it. */
function isTransparent(selector: Selector, inst: Inst): boolean {
  return selector.isNear(inst) && selector.facts.feedsPhi[inst.id] === 0;
}

function baseOf(selector: Selector, base: Inst, offset = 0): Value {
  return isObject(base) ? selector.addressOf(selector.anchor(base), offset) : selector.value(base);
}

/** For an access of `bytes`. With 0 bytes it has no index, and so takes further offsets. */
export function memoryAt(selector: Selector, pointer: Inst, start: number, bytes: number): MemoryOperand {
  let base = pointer;
  let offset = start;
  for (let step = 0; step < MAX_STEPS && base.op === Op.PtrAdd && base.args[1].op === Op.Const; step++) {
    const sum = offset + base.args[1].imm * base.imm;
    if (!isSmall(sum) || selector.facts.feedsPhi[base.id] === 1) break;
    offset = sum;
    base = base.args[0];
  }
  if (base.op === Op.Slot) return new MemoryOperand(selector.anchor(base), null, null, 1, offset);
  // Once a later instruction has asked for the sum, it costs nothing more.
  const folds =
    base.op === Op.PtrAdd && bytes > 0 && selector.values[base.id] === undefined && isTransparent(selector, base);
  const indexed = folds ? indexedMemory(selector, base, offset, bytes) : null;
  if (indexed !== null) return indexed;
  if (bytes === 0 || op.withOffset(op.access(bytes, true, bytes === 16), offset) !== null) {
    return new MemoryOperand(null, baseOf(selector, base), null, 1, offset);
  }
  return new MemoryOperand(null, baseOf(selector, base), constant(GENERAL, BigInt(offset)), 1, 0);
}

function indexedMemory(
  selector: Selector,
  { id, args: [base, term], imm }: Inst,
  start: number,
  bytes: number,
): MemoryOperand | null {
  let index = term;
  let scale = imm;
  let offset = start;
  if (
    index.op === Op.Shl &&
    index.args[1].op === Op.Const &&
    scale * 2 ** shiftCount(index.args[1]) === bytes &&
    isTransparent(selector, index)
  ) {
    [index, scale] = [index.args[0], bytes];
  }
  if (scale !== 1 && scale !== bytes) return null;
  // An object's address takes any offset, at the price of a register for each.
  const movable = isObject(base) && selector.facts.uses[id] === 1;
  if (
    movable &&
    selector.isOwned(index, Op.Add) &&
    index.args[1].op === Op.Const &&
    isSmall(index.args[1].imm * scale)
  ) {
    offset += index.args[1].imm * scale;
    index = index.args[0];
  }
  return offset === 0 || movable
    ? new MemoryOperand(null, baseOf(selector, base, offset), selector.value(index), scale, 0)
    : null;
}

/** Where a `Load` or `Store` goes. */
export function memoryOf(selector: Selector, { op: operation, type, args, imm }: Inst): MemoryOperand {
  return memoryAt(selector, args[0], imm, sizeOf(operation === Op.Load ? type : args[1].type));
}

export function selectPointer(selector: Selector, { args: [base, term], imm: scale }: Inst): Value {
  if (term.op === Op.Const) return addNumber(selector, 8, baseOf(selector, base), term.value * BigInt(scale));
  const magnitude = Math.abs(scale);
  const opcode = op.wide(scale < 0 ? op.SUB : op.ADD, 8);
  if (magnitude === 0 || (magnitude & (magnitude - 1)) !== 0) {
    return selector.integer(
      op.wide(op.MADD, 8),
      selector.value(term),
      constant(GENERAL, BigInt(scale)),
      baseOf(selector, base),
    );
  }
  const count = op.log2(magnitude);
  const folded = foldedOperand(selector, opcode, term, count);
  return selector.integer(
    folded?.opcode ?? op.shifted(opcode, op.Shift.Left, count),
    baseOf(selector, base),
    selector.value(folded?.source ?? term),
  );
}
