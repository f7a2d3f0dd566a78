/** MIR's vectors as 128-bit SIMD. Two operations have no instruction: multiplying bytes, and unsigned 64-bit order. */
import { type Inst, laneOf, Op, sizeOf, Ty } from "zero-compiler/backend";
import { type Body, pushOperands } from "./body.ts";
import { Opcode, opcodeOf } from "./opcodes.ts";

export function pushVector(body: Body, inst: Inst): void {
  const { op, type, args, imm } = inst;
  const { code } = body;
  const from = args[0].type;
  if (op === Op.Select) {
    for (const arg of [args[1], args[2], args[0]]) body.push(arg);
    code.code(Opcode.V128Bitselect);
  } else if (op === Op.Shl || op === Op.LShr || op === Op.AShr) {
    // The count is a splat of a constant, and the instruction takes it modulo the width.
    body.push(args[0]);
    code.i32(Number(args[1].args[0].value & 63n)).op(op, type);
  } else if (op === Op.Mul && type === Ty.I8x16) {
    for (const half of [Opcode.I16x8ExtmulLowI8x16U, Opcode.I16x8ExtmulHighI8x16U]) {
      pushOperands(body, inst);
      code.code(half);
    }
    narrow(body, type);
  } else if ((op === Op.ULt || op === Op.ULe) && from === Ty.I64x2) {
    for (const arg of args) {
      body.push(arg);
      code
        .constant(Ty.I64, 1n << 63n)
        .op(Op.Splat, from)
        .op(Op.Xor, from);
    }
    code.op(op === Op.ULt ? Op.SLt : Op.SLe, from);
  } else {
    pushOperands(body, inst);
    if (op === Op.Splat) code.op(op, type);
    else if (op === Op.Lane) code.op(op, from).byte(imm);
    else if (op === Op.ZWiden || op === Op.SWiden) code.code(opcodeOf(op, from) + imm);
    else if (op === Op.Narrow) narrow(body, type);
    else if (op === Op.SToF) code.code(Opcode.F32x4ConvertI32x4S);
    else if (op !== Op.Bitcast) code.op(op, from);
  }
}

/** Keeps the low half of each lane of the two vectors on the stack. */
function narrow({ code }: Body, to: Ty): void {
  const size = sizeOf(laneOf(to));
  code.code(Opcode.I8x16Shuffle);
  for (let byte = 0; byte < 16; byte++) code.byte(2 * byte - (byte % size));
}
