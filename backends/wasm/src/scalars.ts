/** Arithmetic and conversions. WebAssembly has no narrow integers, so those are extended before and masked after. */
import { bitsOf, floatToBits, type Inst, isFloat, OPS, Op, TrapCode, Ty } from "zero-compiler/backend";
import { type Body, pushOperands, pushSigned } from "./body.ts";
import { isWide, Opcode } from "./opcodes.ts";

export function pushScalar(body: Body, inst: Inst): void {
  const { op, type, args } = inst;
  const { code } = body;
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
      pushOperands(body, inst);
      code.op(op, type);
      mask(body, type);
      break;
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      shift(body, op, args[0], args[1]);
      break;
    case Op.SLt:
    case Op.SLe:
      for (const arg of args) pushSigned(body, arg);
      code.op(op, args[0].type);
      break;
    case Op.SDiv:
    case Op.SRem:
    case Op.UDiv:
    case Op.URem:
      divide(body, inst);
      break;
    case Op.ByteSwap:
      swapBytes(body, args[0]);
      break;
    default:
      if (OPS[op].shape === "convert") convert(body, inst);
      else if (type < Ty.I32 && (op === Op.RotL || op === Op.Clz || op === Op.Ctz)) narrowBits(body, inst);
      else {
        pushOperands(body, inst);
        code.op(op, args[0].type);
      }
  }
}

/** Clears the bits above a narrow type. */
function mask({ code }: Body, type: Ty): void {
  if (type < Ty.I32) code.constant(type, -1n).op(Op.And, Ty.I32);
}

function pushCount(body: Body, count: Inst): void {
  const largest = bitsOf(count.type) - 1;
  if (count.type >= Ty.I32) body.push(count);
  else if (count.op === Op.Const) body.code.i32(count.imm & largest);
  else {
    body.push(count);
    body.code.i32(largest).op(Op.And, Ty.I32);
  }
}

function shift(body: Body, op: Op, value: Inst, count: Inst): void {
  if (op === Op.AShr) pushSigned(body, value);
  else body.push(value);
  pushCount(body, count);
  body.code.op(op, value.type);
  if (op !== Op.LShr) mask(body, value.type);
}

function narrowBits(body: Body, { op, type, args: [value, count] }: Inst): void {
  const { code } = body;
  const bits = bitsOf(type);
  body.push(value);
  if (op === Op.Clz)
    code
      .op(op, type)
      .i32(32 - bits)
      .op(Op.Sub, type);
  else if (op === Op.Ctz)
    code
      .i32(1 << bits)
      .op(Op.Or, type)
      .op(op, type);
  else {
    // With the value repeated through all 32 bits, rotating the word rotates each copy.
    code.i32(type === Ty.I8 ? 0x01010101 : 0x00010001).op(Op.Mul, type);
    body.push(count);
    code.op(op, type);
    mask(body, type);
  }
}

function swapBytes(body: Body, value: Inst): void {
  const { code } = body;
  const { type } = value;
  const bits = bitsOf(type);
  for (let from = 0; from < bits; from += 8) {
    body.push(value);
    code.constant(type, BigInt(from)).op(Op.LShr, type).constant(type, 0xffn).op(Op.And, type);
    code.constant(type, BigInt(bits - 8 - from)).op(Op.Shl, type);
    if (from > 0) code.op(Op.Or, type);
  }
}

/** The traps that a division or remainder can end in. */
export function divisionTraps({ op, args: [, divisor] }: Inst): TrapCode[] {
  const mayBe = (value: bigint): boolean => divisor.op !== Op.Const || divisor.value === value;
  const overflows = (op === Op.SDiv || op === Op.SRem) && mayBe(-1n);
  return [...(mayBe(0n) ? [TrapCode.DivisionByZero] : []), ...(overflows ? [TrapCode.DivisionOverflow] : [])];
}

/** WebAssembly would trap with no message, and not at all on the remainder of the minimum by -1. */
function divide(body: Body, inst: Inst): void {
  const { code } = body;
  const { op, type } = inst;
  const [dividend, divisor] = inst.args;
  const signed = op === Op.SDiv || op === Op.SRem;
  const traps = divisionTraps(inst);
  const pushEquals = (operand: Inst, value: bigint): void => {
    body.push(operand);
    code.constant(type, value).op(Op.Eq, type);
  };
  if (traps.includes(TrapCode.DivisionByZero)) {
    pushEquals(divisor, 0n);
    code.when(() => body.trap(TrapCode.DivisionByZero, inst));
  }
  if (traps.includes(TrapCode.DivisionOverflow)) {
    pushEquals(divisor, -1n);
    code.when(() => {
      pushEquals(dividend, 1n << BigInt(bitsOf(type) - 1));
      code.when(() => body.trap(TrapCode.DivisionOverflow, inst));
    });
  }
  if (signed) for (const arg of inst.args) pushSigned(body, arg);
  else pushOperands(body, inst);
  code.op(op, type);
  if (signed) mask(body, type);
}

function convert(body: Body, { op, type, args: [value] }: Inst): void {
  const { code } = body;
  const from = value.type;
  if (op === Op.SExt || op === Op.SToF) pushSigned(body, value);
  else body.push(value);
  switch (op) {
    case Op.ZExt:
    case Op.SExt:
      if (isWide(type)) code.code(op === Op.SExt ? Opcode.I64ExtendI32S : Opcode.I64ExtendI32U);
      else if (op === Op.SExt) mask(body, type);
      break;
    case Op.Trunc:
      if (isWide(from)) code.code(Opcode.I32WrapI64);
      mask(body, type);
      break;
    case Op.SToF:
    case Op.UToF: {
      // The four conversions to each float stand in the order i32 signed, i32 unsigned, i64 signed, i64 unsigned.
      const first = type === Ty.F32 ? Opcode.F32ConvertI32S : Opcode.F64ConvertI32S;
      code.code(first + (isWide(from) ? 2 : 0) + (op === Op.UToF ? 1 : 0));
      break;
    }
    case Op.FToS:
    case Op.FToU:
      saturate(body, from, type, op === Op.FToS);
      break;
    case Op.FResize:
      code.code(type === Ty.F32 ? Opcode.F32DemoteF64 : Opcode.F64PromoteF32);
      break;
    default:
      if (isFloat(from)) code.code(from === Ty.F32 ? Opcode.I32ReinterpretF32 : Opcode.I64ReinterpretF64);
      else if (isFloat(type)) code.code(type === Ty.F32 ? Opcode.F32ReinterpretI32 : Opcode.F64ReinterpretI64);
  }
}

function saturate(body: Body, from: Ty, to: Ty, signed: boolean): void {
  const { code } = body;
  if (to < Ty.I32) {
    // A NaN passes through both, and then becomes 0.
    const limit = 2 ** (signed ? bitsOf(to) - 1 : bitsOf(to));
    code.constant(from, floatToBits(from, limit - 1)).code(from === Ty.F32 ? Opcode.F32Min : Opcode.F64Min);
    code.constant(from, floatToBits(from, signed ? -limit : 0)).code(from === Ty.F32 ? Opcode.F32Max : Opcode.F64Max);
  }
  code.code(Opcode.I32TruncSatF32S + (isWide(to) ? 4 : 0) + (from === Ty.F64 ? 2 : 0) + (signed ? 0 : 1));
  if (signed) mask(body, to);
}
