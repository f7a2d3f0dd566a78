/** The functions that the library declares without a body: those of `std/_intrinsic.0` and `std/_os.0`. */
import type { LibraryCall } from "../check/program.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { ALL_CALLS, TrapCode } from "../mir/runtime.ts";
import { Ty } from "../mir/types.ts";
import { lowerMarks } from "./marks.ts";
import type { ModuleLowering } from "./module.ts";
import { addressAt, copy, elementAddress, fixed, flatParts } from "./places.ts";
import type { TypeShape } from "./shapes.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

const HEAP_STATE_WORDS = 72;

const UNARY_OPS: Readonly<Record<string, Op | undefined>> = {
  leadingZeros: Op.Clz,
  trailingZeros: Op.Ctz,
  byteSwap: Op.ByteSwap,
  popCount: Op.PopCount,
  sqrt: Op.FSqrt,
  abs: Op.FAbs,
};

/** `typeArgs` are the call's generic arguments, and a span among `args` is a pointer and a length. */
export function lowerIntrinsic(
  module: ModuleLowering,
  builder: SsaBuilder,
  name: string,
  typeArgs: readonly TypeShape[],
  args: readonly Inst[],
): Inst[] {
  const [item] = typeArgs;
  switch (name) {
    case "len":
      return [args[1]];
    case "sizeOf":
      return [builder.size(item.size)];
    case "alignOf":
      return [builder.size(item.align)];
    case "sameType":
      return [builder.bool(item.type === typeArgs[1].type)];
    case "equalsByBytes":
      return [builder.bool(["int", "bool", "char", "enum"].includes(item.type.kind))];
    case "copy":
      builder.check(builder.binary(Op.ULe, args[3], args[1]), TrapCode.Slice);
      builder.emit(Op.Copy, Ty.Void, [args[0], args[2], builder.binary(Op.Mul, args[3], builder.size(item.size))]);
      return [];
    case "fill":
      builder.emit(Op.Fill, Ty.Void, [args[0], args[2], args[1]]);
      return [];
    case "load":
      return [builder.emit(Op.Load, flatParts(item)[0].type, [checkedPointer(builder, args, item.size)])];
    case "store":
      builder.emit(Op.Store, Ty.Void, [checkedPointer(builder, args, item.size), args[3]]);
      return [];
    case "rawBytes":
      return [args[0], builder.binary(Op.Mul, args[1], builder.size(item.size))];
    case "address":
      return [builder.reinterpret(args[0], Ty.I64)];
    case "spanAt":
      module.shapes.shareWithBytes(item);
      return [builder.reinterpret(args[0], Ty.Ptr), args[1]];
    case "relocated":
      return lowerIntrinsic(module, builder, "spanAt", typeArgs, args.slice(2));
    case "tracked":
      return args.slice(0, 2);
    case "endViews":
      return [];
    case "markCold":
      builder.func.cold = true;
      return [];
    case "hasDrop":
      return [builder.bool(item.drops)];
    case "initialize": {
      const [pointer, length, index, ...value] = args;
      const first = addressAt(pointer, 0, module.shapes.classes.ofElement(item.type));
      builder.check(builder.binary(Op.ULt, index, length), TrapCode.Index);
      const from = item.parts === null ? addressAt(value[0]) : fixed(value);
      copy(builder, elementAddress(builder, first, index, item.size), from, item);
      return [];
    }
    case "heapState":
      return [builder.func.address(module.data.heapState(HEAP_STATE_WORDS * 8)), builder.size(HEAP_STATE_WORDS)];
    case "state":
      return [builder.func.address(module.data.state(item)), builder.size(1)];
    case "readsFileErrors":
      return [builder.bool(module.program.libraryCalls.some(readsFileErrors))];
    case "isLibrary":
      return [builder.bool(module.isLibrary)];
    case "requireWritten":
      builder.check(args[0], TrapCode.WriteFailed);
      return [];
    case "rotateLeft":
      return [builder.binary(Op.RotL, args[0], builder.resize(args[1], args[0].type, false))];
    case "markEqual":
    case "markWithin":
    case "markSame":
      return lowerMarks(module, builder, name, item, args);
    case "mulHigh":
      return [builder.binary(Op.UMulHigh, args[0], args[1])];
    case "mulHighSigned":
      return [builder.binary(Op.SMulHigh, args[0], args[1])];
    case "bitCast":
      return [builder.reinterpret(args[0], flatParts(typeArgs[1])[0].type)];
    default: {
      const op = UNARY_OPS[name];
      if (op === undefined) throw new Error(`there is no intrinsic '${name}'`);
      return [builder.unary(op, args[0].type, args[0])];
    }
  }
}

function readsFileErrors({ callee: { libraryModule, name } }: LibraryCall): boolean {
  return libraryModule === "stream" || (libraryModule === "fs" && name === "lastError");
}

/** The address of `size` bytes at an offset in a span. The first check keeps the sum in the second from wrapping. */
function checkedPointer(builder: SsaBuilder, [pointer, length, offset]: readonly Inst[], size: number): Inst {
  builder.check(builder.binary(Op.ULt, offset, length), TrapCode.Index);
  if (size > 1) {
    builder.check(builder.binary(Op.ULe, builder.binary(Op.Add, offset, builder.size(size)), length), TrapCode.Index);
  }
  return builder.advance(pointer, offset, 1);
}

/** The library sees an address that the system returns as a number. */
export function lowerRuntimeCall(builder: SsaBuilder, name: string, args: Inst[], resultTypes: readonly Ty[]): Inst[] {
  const tableName = name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
  const call = ALL_CALLS.findIndex((info) => info.name === tableName);
  if (call < 0) throw new Error(`there is no runtime call '${name}'`);
  return builder.runtime(call, args).map((result, index) => builder.reinterpret(result, resultTypes[index]));
}
