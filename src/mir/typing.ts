/** The typing rule of every instruction, as `docs/mir.md` states it. */
import type { Func, Inst } from "./ir.ts";
import { OPS, Op } from "./opcodes.ts";
import { ALL_CALLS, TRAPS } from "./runtime.ts";
import {
  bitsOf,
  integerOfSize,
  isFloat,
  isInteger,
  isVector,
  laneCount,
  laneOf,
  sizeOf,
  Ty,
  vectorOf,
} from "./types.ts";

export interface Signature {
  readonly params: readonly Ty[];
  readonly results: readonly Ty[];
}

/** What a `Call` or `Runtime` takes and gives. */
export function signatureOf(call: Inst): Signature {
  if (call.op === Op.Runtime) return ALL_CALLS[call.imm];
  return { params: call.callee.params.map((param) => param.type), results: call.callee.results };
}

/** What comparing two values of `type` gives, and what selects between two: an `i1`, or a vector of masks. */
export function comparisonType(type: Ty): Ty {
  return isVector(type) ? vectorOf(integerOfSize(sizeOf(laneOf(type))), sizeOf(type)) : Ty.I1;
}

/** The integer vector whose lanes have twice (1) or half (-1) the width, or `Void` if there is none. */
export function resizedLanes(type: Ty, step: 1 | -1): Ty {
  return isIntegerVector(type) && isIntegerVector(type + step) ? type + step : Ty.Void;
}

function isIntegerVector(type: Ty): boolean {
  return isVector(type) && isInteger(laneOf(type));
}

/** An integer that takes arithmetic, which an `i1` does not. */
function isNumber(type: Ty): boolean {
  return isInteger(type) && type !== Ty.I1;
}

function isStorable(type: Ty): boolean {
  return type !== Ty.Void && type !== Ty.I1;
}

function haveTypes(args: readonly Inst[], types: readonly Ty[]): boolean {
  return args.length === types.length && args.every((arg, index) => arg.type === types[index]);
}

/** Whether the types and `imm` of an instruction of `func` suit its opcode. Its operand count must be right. */
export function isWellTyped(inst: Inst, func: Func): boolean {
  const { op, type, args } = inst;
  const { group, shape, terminator } = OPS[op];
  // The commonest case by far, which the rules below would also accept.
  if (shape === "intBinary" && type >= (group === "highProduct" ? Ty.I64 : Ty.I8) && type <= Ty.I64)
    return args[0].type === type && args[1].type === type;
  if (terminator) return type === Ty.Void && isWellTypedTerminator(inst, func);
  if (shape === "special") return group === "vector" ? isWellTypedVector(inst) : isWellTypedSpecial(inst);
  if (shape === "leaf") return false;
  const from = args[0].type;
  if (shape === "convert") return converts(op, from, type);
  if (args.length === 2 && args[1].type !== from) return false;
  if (type !== (shape === "intCompare" || shape === "floatCompare" ? comparisonType(from) : from)) return false;
  if (shape === "floatBinary" || shape === "floatUnary" || shape === "floatCompare") return isFloat(laneOf(from));
  if (group === "highProduct") return from === Ty.I64;
  return isNumber(from) || takesOtherThanNumbers(inst, from);
}

function takesOtherThanNumbers({ op, args }: Inst, type: Ty): boolean {
  switch (op) {
    case Op.Eq:
    case Op.Ne:
      return type === Ty.I1 || type === Ty.Ptr || isIntegerVector(type);
    case Op.ULt:
    case Op.ULe:
      return type === Ty.Ptr || isIntegerVector(type);
    case Op.And:
    case Op.Or:
    case Op.Xor:
      return type === Ty.I1 || isIntegerVector(type);
    case Op.Add:
    case Op.Sub:
    case Op.Mul:
    case Op.SLt:
    case Op.SLe:
      return isIntegerVector(type);
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return isIntegerVector(type) && args[1].op === Op.Splat && args[1].args[0]?.op === Op.Const;
    default:
      return false;
  }
}

function converts(op: Op, from: Ty, to: Ty): boolean {
  switch (op) {
    case Op.ZExt:
    case Op.SExt:
      return isInteger(from) && isInteger(to) && from < to;
    case Op.Trunc:
      return isNumber(from) && isNumber(to) && from > to;
    case Op.SToF:
      return (
        (isNumber(from) && isFloat(to)) ||
        (isVector(from) && laneOf(from) === Ty.I32 && to === vectorOf(Ty.F32, sizeOf(from)))
      );
    case Op.UToF:
      return isNumber(from) && isFloat(to);
    case Op.FToS:
    case Op.FToU:
      return isFloat(from) && isNumber(to);
    case Op.FResize:
      return isFloat(from) && isFloat(to) && from !== to;
    default:
      return from !== to && bitsOf(from) === bitsOf(to) && (isVector(from) || isNumber(from) || isNumber(to));
  }
}

function isWellTypedSpecial(inst: Inst): boolean {
  const { type, args, imm } = inst;
  switch (inst.op) {
    case Op.Phi:
      return type !== Ty.Void && args.every((arg) => arg.type === type);
    case Op.Select:
      return type !== Ty.Void && haveTypes(args, [comparisonType(type), type, type]);
    case Op.PtrAdd:
      return type === Ty.Ptr && args[0].type === Ty.Ptr && args[1].type === Ty.I64;
    case Op.Load:
      return isStorable(type) && args[0].type === Ty.Ptr;
    case Op.Store:
      return type === Ty.Void && args[0].type === Ty.Ptr && isStorable(args[1].type);
    case Op.Copy:
      return type === Ty.Void && haveTypes(args, [Ty.Ptr, Ty.Ptr, Ty.I64]);
    case Op.Fill:
      return type === Ty.Void && haveTypes(args, [Ty.Ptr, Ty.I8, Ty.I64]);
    case Op.Check:
      return type === Ty.Void && args[0].type === Ty.I1 && imm in TRAPS;
    case Op.Result:
      return isCall(args[0]) && signatureOf(args[0]).results[imm] === type;
    default:
      return type === Ty.Void && isCall(inst) && haveTypes(args, signatureOf(inst).params);
  }
}

function isCall(inst: Inst): boolean {
  return inst.op === Op.Call ? inst.payload !== null : inst.op === Op.Runtime && inst.imm in ALL_CALLS;
}

function isWellTypedTerminator({ op, args, imm }: Inst, func: Func): boolean {
  if (op === Op.Branch) return args[0].type === Ty.I1;
  if (op === Op.Switch) return isNumber(args[0].type);
  if (op === Op.Return) return haveTypes(args, func.results);
  return op === Op.Jump || imm in TRAPS;
}

function isWellTypedVector({ op, type, args, imm }: Inst): boolean {
  const from = args[0].type;
  if (op === Op.Splat) return isVector(type) && from === laneOf(type);
  if (op === Op.Lane) return isVector(from) && type === laneOf(from) && imm >= 0 && imm < laneCount(from);
  if (op === Op.SignBits) return from === Ty.I8x16 && type === Ty.I32;
  if (op === Op.Narrow) return isVector(type) && type === resizedLanes(from, -1) && args[1].type === from;
  return isVector(type) && type === resizedLanes(from, 1) && (imm === 0 || imm === 1);
}
