/** Folds pointer arithmetic into addressing modes, and loads into the instructions that use them. */
import { type Inst, Op } from "../../../../src/backend/index.ts";
import { MemoryOperand } from "../../../codegen/inst.ts";
import type { Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { shiftCount } from "../../../codegen/select/facts.ts";
import { ADD } from "../assemble/opcodes.ts";
import { GENERAL, type Source } from "../inst.ts";
import type { Selector } from "./selector.ts";

/** Leaves room in 32 bits for the place of the object itself. */
const MAX_OFFSET = 1 << 24;
/** Bounds the walk along a chain of additions, which each of its links would otherwise repeat. */
const MAX_STEPS = 4;

function isSmall(offset: number): boolean {
  return offset > -MAX_OFFSET && offset < MAX_OFFSET;
}

/** The greatest factor of a scale that an address can apply. */
export function addressScale(scale: number): number {
  return scale % 8 === 0 ? 8 : scale & -scale;
}

/** The next value of an induction variable is not looked through: the old one would have to outlive it. */
function isTransparent(selector: Selector, inst: Inst): boolean {
  return inst === selector.root || (selector.isNear(inst) && selector.facts.feedsPhi[inst.id] === 0);
}

export function memoryAt(selector: Selector, pointer: Inst, start: number): MemoryOperand {
  if (!isSmall(start)) {
    const far = selector.binary(ADD, 8, selector.value(pointer), constant(GENERAL, BigInt(start)));
    return new MemoryOperand(null, far, null, 1, 0);
  }
  let base = pointer;
  let offset = start;
  let indexed: Inst | null = null;
  for (let step = 0; base.op === Op.PtrAdd && step < MAX_STEPS; step++) {
    const term = base.args[1];
    if (term.op === Op.Const && isSmall(offset + term.imm * base.imm)) {
      if (selector.facts.feedsPhi[base.id] === 1 && base !== selector.root) break;
      offset += term.imm * base.imm;
    } else if (indexed === null && isTransparent(selector, base)) indexed = base;
    else break;
    base = base.args[0];
  }
  let index: Value | null = null;
  let scale = 1;
  if (indexed !== null) {
    scale = addressScale(indexed.imm);
    let term = indexed.args[1];
    if (scale !== indexed.imm) {
      index = selector.scaledIndexes.get(indexed.id) ?? selector.machine.addValue(GENERAL, null);
      selector.scaledIndexes.set(indexed.id, index);
    } else {
      for (let step = 0; step < MAX_STEPS && term.args[1]?.op === Op.Const && isTransparent(selector, term); step++) {
        const amount = term.args[1];
        if (term.op === Op.Add && isSmall(offset + amount.imm * scale)) offset += amount.imm * scale;
        else if (term.op === Op.Shl && scale * 2 ** shiftCount(amount) <= 8) scale <<= shiftCount(amount);
        else break;
        term = term.args[0];
      }
      index = selector.value(term);
    }
  }
  const anchored = base.op === Op.Slot || (base.op === Op.Data && (index === null || selector.unit.asm.absolute));
  if (anchored) return new MemoryOperand(selector.anchor(base), null, index, scale, offset);
  return new MemoryOperand(null, selector.value(base), index, scale, offset);
}

/** Where a `Load` or `Store` goes. */
export function memoryOf(selector: Selector, access: Inst): MemoryOperand {
  return memoryAt(selector, access.args[0], access.imm);
}

/** For an instruction that reads no more bytes than the value has. */
export function sourceOf(selector: Selector, inst: Inst): Source {
  return selector.isFoldableLoad(inst) ? memoryOf(selector, inst) : selector.value(inst);
}

/** Without VEX, a packed instruction would fault on a load that is not aligned. */
export function packedSource(selector: Selector, inst: Inst): Source {
  return selector.hasAvx2 ? sourceOf(selector, inst) : selector.value(inst);
}
