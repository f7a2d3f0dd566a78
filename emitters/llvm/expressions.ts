/**
 * The LLVM expression for each operation that only computes a value. LLVM leaves a wide shift, a bad division and a
 * float out of range undefined, and MIR does not, so each is masked, guarded or saturated. Nothing gets `nsw`, `nuw`,
 * `exact`, `inbounds` or a fast-math flag.
 */
import { bitsOf, type Inst, isVector, laneOf, OPS, Op, TrapCode, Ty } from "../../src/backend/index.ts";
import { laneCount, overloadName, typeName, vectorConstant } from "./syntax.ts";
import type { InstructionWriter } from "./writer.ts";

/** Where LLVM's name for an operation is not MIR's. */
const NAMES: Readonly<Partial<Record<Op, string>>> = {
  [Op.Eq]: "icmp eq",
  [Op.Ne]: "icmp ne",
  [Op.SLt]: "icmp slt",
  [Op.SLe]: "icmp sle",
  [Op.ULt]: "icmp ult",
  [Op.ULe]: "icmp ule",
  [Op.FEq]: "fcmp oeq",
  [Op.FNe]: "fcmp une",
  [Op.FLt]: "fcmp olt",
  [Op.FLe]: "fcmp ole",
  [Op.SToF]: "sitofp",
  [Op.UToF]: "uitofp",
  [Op.Clz]: "ctlz",
  [Op.Ctz]: "cttz",
  [Op.ByteSwap]: "bswap",
  [Op.PopCount]: "ctpop",
  [Op.FSqrt]: "sqrt",
  [Op.RotL]: "fshl",
  [Op.FToS]: "fptosi.sat",
  [Op.FToU]: "fptoui.sat",
  [Op.ZWiden]: "zext",
  [Op.SWiden]: "sext",
};

function nameOf(op: Op): string {
  return NAMES[op] ?? OPS[op].name;
}

/** It writes the steps that the expression needs first. */
export function expression(inst: Inst, out: InstructionWriter): string {
  const { op, type, args } = inst;
  switch (OPS[op].shape) {
    case "intBinary":
      return integerBinary(inst, out);
    case "floatBinary":
      return binary(inst, out);
    case "intCompare":
    case "floatCompare":
      if (!isVector(type)) return binary(inst, out);
      return `sext <${laneCount(type)} x i1> ${out.step(binary(inst, out))} to ${typeName(type)}`;
    case "intUnary":
      if (op === Op.Clz || op === Op.Ctz) return intrinsic(inst, out, [Ty.I1, "false"]);
      return op === Op.ByteSwap && type === Ty.I8 ? `bitcast ${out.operand(args[0])} to i8` : intrinsic(inst, out);
    case "floatUnary":
      return op === Op.FNeg ? `fneg ${out.operand(args[0])}` : intrinsic(inst, out);
    case "convert":
      return conversion(inst, out);
    default:
      if (op === Op.PtrAdd) return pointerSum(inst, out);
      return op === Op.Select ? selection(inst, out) : laneOperation(inst, out);
  }
}

function binary({ op, args }: Inst, out: InstructionWriter): string {
  return `${nameOf(op)} ${out.operand(args[0])}, ${out.value(args[1])}`;
}

function intrinsic({ op, type, args }: Inst, out: InstructionWriter, ...more: [Ty, string][]): string {
  return out.external(`llvm.${nameOf(op)}.${overloadName(type)}`, type, [[type, out.value(args[0])], ...more]);
}

function integerBinary(inst: Inst, out: InstructionWriter): string {
  const { op, type, args } = inst;
  if (op === Op.RotL) return intrinsic(inst, out, [type, out.value(args[0])], [type, out.value(args[1])]);
  if (op === Op.Shl || op === Op.LShr || op === Op.AShr) {
    return `${nameOf(op)} ${out.operand(args[0])}, ${shiftCount(args[1], out)}`;
  }
  if (OPS[op].group === "highProduct") return highProduct(inst, out);
  if (OPS[op].traps) guardDivision(inst, out);
  return binary(inst, out);
}

function highProduct({ op, args }: Inst, out: InstructionWriter): string {
  const [left, right] = args.map((arg) =>
    out.step(`${op === Op.SMulHigh ? "sext" : "zext"} ${out.operand(arg)} to i128`),
  );
  return `trunc i128 ${out.step(`lshr i128 ${out.step(`mul i128 ${left}, ${right}`)}, 64`)} to i64`;
}

function shiftCount(count: Inst, out: InstructionWriter): string {
  const lane = laneOf(count.type);
  const mask = bitsOf(lane) - 1;
  if (count.op === Op.Const) return String(count.value & BigInt(mask));
  const masks = lane === count.type ? mask : vectorConstant(lane, new Array(laneCount(count.type)).fill(mask));
  return out.step(`and ${out.operand(count)}, ${masks}`);
}

function guardDivision({ op, type, args: [dividend, divisor] }: Inst, out: InstructionWriter): void {
  const mayBe = (value: bigint): boolean => divisor.op !== Op.Const || divisor.value === value;
  if (mayBe(0n)) out.require(out.step(`icmp ne ${out.operand(divisor)}, 0`), TrapCode.DivisionByZero);
  if ((op === Op.SDiv || op === Op.SRem) && mayBe(-1n)) {
    const notLeast = out.step(`icmp ne ${out.operand(dividend)}, ${-(1n << BigInt(bitsOf(type) - 1))}`);
    const notMinusOne = out.step(`icmp ne ${out.operand(divisor)}, -1`);
    out.require(out.step(`or i1 ${notLeast}, ${notMinusOne}`), TrapCode.DivisionOverflow);
  }
}

function conversion({ op, type, args: [from] }: Inst, out: InstructionWriter): string {
  if (op === Op.FToS || op === Op.FToU) {
    const name = `llvm.${nameOf(op)}.${overloadName(type)}.${overloadName(from.type)}`;
    return out.external(name, type, [[from.type, out.value(from)]]);
  }
  let name = nameOf(op);
  if (op === Op.FResize) name = type === Ty.F64 ? "fpext" : "fptrunc";
  else if (type === Ty.Ptr) name = "inttoptr";
  else if (from.type === Ty.Ptr) name = "ptrtoint";
  return `${name} ${out.operand(from)} to ${typeName(type)}`;
}

function pointerSum({ args: [pointer, index], imm }: Inst, out: InstructionWriter): string {
  const bytes = imm === 1 ? out.value(index) : out.step(`mul ${out.operand(index)}, ${imm}`);
  return `getelementptr i8, ${out.operand(pointer)}, i64 ${bytes}`;
}

function selection({ type, args: [condition, ifTrue, ifFalse] }: Inst, out: InstructionWriter): string {
  const chooser = isVector(type)
    ? `<${laneCount(type)} x i1> ${out.step(`icmp slt ${out.operand(condition)}, zeroinitializer`)}`
    : out.operand(condition);
  return `select ${chooser}, ${out.operand(ifTrue)}, ${out.operand(ifFalse)}`;
}

function laneOperation({ op, type, args, imm }: Inst, out: InstructionWriter): string {
  const first = out.operand(args[0]);
  if (op === Op.Lane) return `extractelement ${first}, i32 ${imm}`;
  if (op === Op.SignBits) {
    return `zext i16 ${out.step(`bitcast <16 x i1> ${out.step(`icmp slt ${first}, zeroinitializer`)} to i16`)} to i32`;
  }
  const vector = typeName(type);
  const count = laneCount(type);
  const lanes = (laneAt: (index: number) => number): string =>
    `<${count} x i32> ${vectorConstant(
      Ty.I32,
      Array.from({ length: count }, (_, index) => laneAt(index)),
    )}`;
  if (op === Op.Splat) {
    const single = out.step(`insertelement ${vector} zeroinitializer, ${first}, i32 0`);
    return `shufflevector ${vector} ${single}, ${vector} zeroinitializer, ${lanes(() => 0)}`;
  }
  const start = op === Op.Narrow ? 0 : imm * count;
  const second = out.operand(args[args.length - 1]);
  const gathered = out.step(`shufflevector ${first}, ${second}, ${lanes((index) => start + index)}`);
  const resize = op === Op.Narrow ? "trunc" : nameOf(op);
  return `${resize} <${count} x ${typeName(laneOf(args[0].type))}> ${gathered} to ${vector}`;
}
