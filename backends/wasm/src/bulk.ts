/** `Copy` and `Fill`. An engine calls out of line for its bulk instructions, so short ones become plain accesses. */
import { type Inst, Op, sizeOf, Ty } from "zero-compiler/backend";
import type { Body } from "./body.ts";
import { Opcode } from "./opcodes.ts";

const LONGEST_UNROLLED = 128;

export function writeBulk(body: Body, { op, args: [to, source, length] }: Inst): void {
  const { code } = body;
  if (length.op === Op.Const && length.imm >= 0 && length.imm <= LONGEST_UNROLLED) {
    // Every load comes before the first store, as the two ranges may overlap.
    const stores = pieces(length.imm).map(({ type, offset }) => {
      const at = body.pushBase(to, offset);
      if (op === Op.Copy) code.access(Op.Load, type, body.pushBase(source, offset));
      else pushRepeated(body, source, type);
      return { type, at };
    });
    for (const { type, at } of stores.reverse()) code.access(Op.Store, type, at);
    return;
  }
  // The pointer of an empty range can be anything, and WebAssembly would check it.
  body.push(length);
  code.code(Opcode.I32WrapI64).when(() => {
    body.pushAddress(to);
    if (op === Op.Copy) body.pushAddress(source);
    else body.push(source);
    body.push(length);
    code.code(Opcode.I32WrapI64);
    if (op === Op.Copy) code.code(Opcode.MemoryCopy).byte(0).byte(0);
    else code.code(Opcode.MemoryFill).byte(0);
  });
}

function pieces(length: number): { type: Ty; offset: number }[] {
  const found: { type: Ty; offset: number }[] = [];
  let offset = 0;
  for (const type of [Ty.I8x16, Ty.I64, Ty.I32, Ty.I16, Ty.I8]) {
    for (; offset + sizeOf(type) <= length; offset += sizeOf(type)) found.push({ type, offset });
  }
  return found;
}

function pushRepeated(body: Body, byte: Inst, type: Ty): void {
  const { code } = body;
  const ones = 0x0101010101010101n;
  if (byte.op === Op.Const && type !== Ty.I8x16) {
    code.constant(type, (byte.value & 0xffn) * ones);
    return;
  }
  body.push(byte);
  if (type === Ty.I64) code.code(Opcode.I64ExtendI32U);
  if (type === Ty.I8x16) code.op(Op.Splat, type);
  else code.constant(type, ones).op(Op.Mul, type);
}
