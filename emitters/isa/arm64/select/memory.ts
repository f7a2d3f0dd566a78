/** Copies and fills. The assembler joins their neighbouring accesses into pairs. */
import { type Inst, Op, sizeOf, Ty } from "../../../../src/backend/index.ts";
import type { Value } from "../../../codegen/ir.ts";
import { constant } from "../../../codegen/select/builder.ts";
import { callRoutine } from "../../../codegen/select/calls.ts";
import { isConstant } from "../../../codegen/select/facts.ts";
import { repeatedBits } from "../../../codegen/select/selector.ts";
import { chunksOf, copyChunks } from "../../../codegen/select/transfers.ts";
import * as op from "../assemble/opcodes.ts";
import { VECTOR } from "../inst.ts";
import { COPY, FILL } from "../routines.ts";
import { memoryAt } from "./addresses.ts";
import { splat } from "./lanes.ts";
import { type Selector, ZERO } from "./selector.ts";

export function selectCopy(selector: Selector, inst: Inst): void {
  const chunks = chunksOf(inst, selector.unit.profile);
  const [to, from] = inst.args;
  if (chunks === null) callRoutine(selector, COPY, inst.args);
  else copyChunks(selector, chunks, memoryAt(selector, to, 0, 0), memoryAt(selector, from, 0, 0));
}

export function selectFill(selector: Selector, inst: Inst): void {
  const chunks = chunksOf(inst, selector.unit.profile);
  if (chunks === null) {
    callRoutine(selector, FILL, inst.args);
    return;
  }
  const byte = inst.args[1];
  const to = memoryAt(selector, inst.args[0], 0, 0);
  let vector: Value | null = null;
  for (const { type, offset } of chunks) {
    if (isConstant(byte, 0) && type !== Ty.I8x16) selector.store(type, to.plus(offset), ZERO);
    else {
      vector ??=
        byte.op === Op.Const
          ? selector.inRegister(constant(VECTOR, repeatedBits(byte.value, 8)))
          : splat(selector, byte);
      const store = selector.access(op.access(sizeOf(type), false, true), to.plus(offset));
      store.left = selector.use(store, vector);
    }
  }
}
