/** Appends instructions to a block, folding each as it comes. */
import { type Block, type Func, type Inst, type Location, link, NO_ARGS } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import { comparisonType } from "../../mir/typing.ts";
import type { FoldBuilder } from "../fold/builder.ts";
import { fold } from "../fold/fold.ts";

export class Builder implements FoldBuilder {
  readonly func: Func;
  /** It has no terminator yet. */
  block: Block;
  location: Location | null;

  constructor(func: Func, block: Block, location: Location | null) {
    this.func = func;
    this.block = block;
    this.location = location;
  }

  /** Takes an instruction that is in no block's list, and gives the value to use for it. */
  add(inst: Inst): Inst {
    return fold(inst, this) ?? this.place(inst);
  }

  place(inst: Inst): Inst {
    inst.block = this.block;
    this.block.insts.push(inst);
    return inst;
  }

  emit(op: Op, type: Ty, args: Inst[], imm = 0): Inst {
    return this.add(this.func.create(op, type, args, imm, this.location));
  }

  binary(op: Op, left: Inst, right: Inst): Inst {
    const { shape } = OPS[op];
    return this.emit(op, shape === "intCompare" || shape === "floatCompare" ? comparisonType(left.type) : left.type, [
      left,
      right,
    ]);
  }

  /** `binary` with a constant on the right. */
  withInt(op: Op, left: Inst, right: number): Inst {
    return this.binary(op, left, this.func.int(left.type, right));
  }

  /** Adds to an integer, or adds bytes to a pointer. */
  plus(left: Inst, right: Inst): Inst {
    return left.type === Ty.Ptr ? this.emit(Op.PtrAdd, Ty.Ptr, [left, right], 1) : this.binary(Op.Add, left, right);
  }

  select(condition: Inst, ifTrue: Inst, ifFalse: Inst): Inst {
    return this.emit(Op.Select, ifTrue.type, [condition, ifTrue, ifFalse]);
  }

  /** Truncates an integer, or extends it by `extend`. */
  resize(value: Inst, type: Ty, extend: Op = Op.ZExt): Inst {
    if (value.type === type) return value;
    return this.emit(bitsOf(type) < bitsOf(value.type) ? Op.Trunc : extend, type, [value]);
  }

  load(type: Ty, address: Inst, offset: number, aliasClass: number): Inst {
    const inst = this.func.create(Op.Load, type, [address], offset, this.location);
    inst.aliasClass = aliasClass;
    return this.add(inst);
  }

  store(address: Inst, offset: number, value: Inst, aliasClass: number): void {
    this.emit(Op.Store, Ty.Void, [address, value], offset).aliasClass = aliasClass;
  }

  phi(block: Block, type: Ty, args: Inst[]): Inst {
    return this.func.append(block, Op.Phi, type, args, 0, this.location);
  }

  /** Goes on in a block that ended in a jump. The caller mends the block that it led to. */
  reopen(block: Block): void {
    block.insts.pop();
    block.succs = [];
    this.block = block;
  }

  jump(to: Block): void {
    this.func.append(this.block, Op.Jump, Ty.Void, NO_ARGS, 0, this.location);
    link(this.block, to);
  }

  /** Jumps to a block that has phis, and gives them these values. */
  jumpWith(to: Block, values: readonly Inst[]): void {
    this.jump(to);
    for (let at = 0; at < values.length; at++) to.phis[at].args.push(values[at]);
  }

  branch(condition: Inst, ifTrue: Block, ifFalse: Block): void {
    this.func.append(this.block, Op.Branch, Ty.Void, [condition], 0, this.location);
    link(this.block, ifTrue);
    link(this.block, ifFalse);
  }
}

/** Builds in front of the terminator of a finished block. */
export function appendTo<T>(func: Func, block: Block, build: (out: Builder) => T): T {
  const terminator = block.insts.pop() as Inst;
  const out = new Builder(func, block, terminator.location);
  const result = build(out);
  out.place(terminator);
  return result;
}
