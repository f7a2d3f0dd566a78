/**
 * Appends instructions to the current block, folding those whose result is plain to see. After a terminator the
 * current block is a scratch one outside the function, so callers need not ask whether their code can be reached.
 */
import { divisionTrap, evaluateBinary, evaluateUnary } from "../mir/evaluate.ts";
import { Block, type Func, type Inst, type Location, NO_ARGS } from "../mir/ir.ts";
import { OPS, Op } from "../mir/opcodes.ts";
import { ALL_CALLS, type RuntimeCall, TrapCode } from "../mir/runtime.ts";
import { bitsOf, Ty } from "../mir/types.ts";

/** The largest offset or scale that an instruction's attribute holds. */
export const MAX_IMMEDIATE = 0x7fffffff;

export class InstBuilder {
  readonly func: Func;
  /** Given to each new instruction. */
  location: Location | null;
  protected block: Block;
  private readonly nowhere: Block;

  constructor(func: Func) {
    this.func = func;
    this.location = func.location;
    this.block = func.addBlock();
    this.nowhere = new Block(-1);
  }

  get reachable(): boolean {
    return this.block !== this.nowhere;
  }

  emit(op: Op, type: Ty, args: Inst[], imm = 0): Inst {
    return this.func.append(this.block, op, type, args.length === 0 ? NO_ARGS : args, imm, this.location);
  }

  terminate(op: Op, args: Inst[], imm = 0): Inst {
    const terminator = this.emit(op, Ty.Void, args, imm);
    this.block = this.nowhere;
    return terminator;
  }

  int(type: Ty, value: number): Inst {
    return this.func.int(type, value);
  }

  /** A length, an index or a number of bytes. */
  size(value: number): Inst {
    return this.func.int(Ty.I64, value);
  }

  bool(value: boolean): Inst {
    return this.func.int(Ty.I1, value ? 1 : 0);
  }

  binary(op: Op, left: Inst, right: Inst): Inst {
    const { shape, traps } = OPS[op];
    const type = shape === "intCompare" || shape === "floatCompare" ? Ty.I1 : left.type;
    if (right.op === Op.Const) {
      if (left.op === Op.Const && !(traps && divisionTrap(op, left.type, left.value, right.value) !== null)) {
        return this.func.constant(type, evaluateBinary(op, left.type, left.value, right.value));
      }
      if (isIdentity(op, right)) return left;
    }
    if (op === Op.ULe && left.op === Op.Const && left.imm === 0) return this.bool(true);
    return this.emit(op, type, [left, right]);
  }

  /** Also a conversion. */
  unary(op: Op, type: Ty, operand: Inst): Inst {
    if (operand.op !== Op.Const) return this.emit(op, type, [operand]);
    return this.func.constant(type, evaluateUnary(op, operand.type, type, operand.value));
  }

  not(condition: Inst): Inst {
    return this.binary(Op.Xor, condition, this.bool(true));
  }

  /** An integer at another width. */
  resize(value: Inst, type: Ty, signed: boolean): Inst {
    if (value.type === type) return value;
    return this.unary(bitsOf(type) < bitsOf(value.type) ? Op.Trunc : signed ? Op.SExt : Op.ZExt, type, value);
  }

  /** The same bits as another type of that size. */
  reinterpret(value: Inst, type: Ty): Inst {
    return value.type === type ? value : this.unary(Op.Bitcast, type, value);
  }

  select(condition: Inst, ifTrue: Inst, ifFalse: Inst): Inst {
    if (condition.op === Op.Const) return condition.imm === 1 ? ifTrue : ifFalse;
    return this.emit(Op.Select, ifTrue.type, [condition, ifTrue, ifFalse]);
  }

  /** `pointer + index * scale` */
  advance(pointer: Inst, index: Inst, scale: number): Inst {
    if (scale === 0 || (index.op === Op.Const && index.imm === 0)) return pointer;
    if (scale <= MAX_IMMEDIATE) return this.emit(Op.PtrAdd, Ty.Ptr, [pointer, index], scale);
    return this.advance(pointer, this.binary(Op.Mul, index, this.size(scale)), 1);
  }

  check(condition: Inst, trap: TrapCode): void {
    if (condition.op !== Op.Const) this.emit(Op.Check, Ty.Void, [condition], trap);
    else if (condition.imm === 0) this.terminate(Op.Trap, NO_ARGS, trap);
  }

  unreachable(): void {
    this.terminate(Op.Trap, NO_ARGS, TrapCode.Unreachable);
  }

  call(callee: Func, args: Inst[]): Inst[] {
    const call = this.emit(Op.Call, Ty.Void, args);
    call.payload = callee;
    return this.results(call, callee.results);
  }

  runtime(call: RuntimeCall, args: Inst[]): Inst[] {
    return this.results(this.emit(Op.Runtime, Ty.Void, args, call), ALL_CALLS[call].results);
  }

  private results(call: Inst, types: readonly Ty[]): Inst[] {
    return types.map((type, index) => this.emit(Op.Result, type, [call], index));
  }
}

/** Whether `x op constant` is `x`. */
function isIdentity(op: Op, constant: Inst): boolean {
  if (constant.imm === 1) return op === Op.Mul || (op === Op.Eq && constant.type === Ty.I1);
  return constant.imm === 0 && (op === Op.Add || op === Op.Sub || op === Op.Or || op === Op.Shl || op === Op.LShr);
}
