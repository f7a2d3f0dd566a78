/**
 * What selection must know of a function before it walks it backwards.
 *
 * The bits of a register above its value's width are arbitrary unless `bits` says otherwise. That makes truncation
 * free, and extension too wherever the instruction that made the value cleared them. Each rule here is a promise that
 * every instruction set keeps: operations on 32 bits or fewer are done in 32 bits, and narrow constants are
 * zero-extended.
 */
import { type Block, bitsOf, type Func, type Inst, OPS, Op, Ty } from "../../../src/backend/index.ts";
import { isGeneral } from "../convention.ts";

/** One object serves each function in turn, since a typed array costs far more to make than to clear. */
export class SelectionFacts {
  /** By id. */
  uses = new Int32Array(0);
  feedsPhi = new Uint8Array(0);
  /** By id: two instructions have the same epoch if they share a block and nothing writes memory between them. */
  epoch = new Int32Array(0);
  private knownBits = new Uint8Array(0);

  private clear(count: number): void {
    if (count > this.uses.length) {
      this.uses = new Int32Array(2 * count);
      this.feedsPhi = new Uint8Array(2 * count);
      this.epoch = new Int32Array(2 * count);
      this.knownBits = new Uint8Array(2 * count);
    }
    this.uses.fill(0, 0, count);
    this.feedsPhi.fill(0, 0, count);
    this.knownBits.fill(64, 0, count);
  }

  study(func: Func, order: Block[]): void {
    this.clear(func.idLimit);
    const { uses, knownBits } = this;
    for (const param of func.params) knownBits[param.id] = passedBits(param.type, func);
    let epoch = 0;
    for (let at = 0; at < order.length; at++) {
      const { phis, insts } = order[at];
      epoch++;
      for (let index = 0; index < phis.length; index++) this.visitPhi(phis[index]);
      for (let index = 0; index < insts.length; index++) {
        const inst = insts[index];
        const { args } = inst;
        for (let arg = 0; arg < args.length; arg++) uses[args[arg].id]++;
        this.epoch[inst.id] = epoch;
        if (OPS[inst.op].writes) epoch++;
        else if (inst.type !== Ty.Void && inst.type <= Ty.I64) knownBits[inst.id] = this.resultBits(inst);
      }
    }
  }

  private visitPhi({ id, type, args }: Inst): void {
    let extended = true;
    for (let index = 0; index < args.length; index++) {
      const arg = args[index];
      this.uses[arg.id]++;
      this.feedsPhi[arg.id] = 1;
      extended &&= arg.op === Op.Const || arg.op === Op.Load;
    }
    if (type <= Ty.I32 && (extended || isPassedExtended(type))) this.knownBits[id] = bitsOf(type);
  }

  /** How many low bits of its register may be set. */
  bits(inst: Inst): number {
    if (inst.op !== Op.Const) return this.knownBits[inst.id];
    if (inst.imm < 0) return bitsOf(inst.type);
    return inst.imm < 0x7fffffff ? 32 - Math.clz32(inst.imm) : inst.value.toString(2).length;
  }

  /** How many bits it takes as an unsigned number. */
  valueBits(inst: Inst): number {
    return Math.min(this.bits(inst), bitsOf(inst.type));
  }

  isZeroExtended(inst: Inst): boolean {
    return this.bits(inst) <= bitsOf(inst.type);
  }

  isNonNegative(inst: Inst): boolean {
    return this.bits(inst) < bitsOf(inst.type);
  }

  /** Whether its operand's register already holds it. */
  isFree({ op, type, args }: Inst): boolean {
    if (op === Op.ZExt) return this.isZeroExtended(args[0]);
    if (op === Op.SExt) return this.isNonNegative(args[0]);
    return op === Op.Trunc || (op === Op.Bitcast && isGeneral(type) === isGeneral(args[0].type));
  }

  private resultBits(inst: Inst): number {
    const { op, type, args } = inst;
    if (type === Ty.I1) return 1;
    const width = bitsOf(type);
    const most = type === Ty.I64 ? 64 : 32;
    switch (op) {
      case Op.Load:
        return width;
      case Op.Trunc:
        return this.bits(args[0]);
      case Op.ZExt:
      case Op.UDiv:
        return this.valueBits(args[0]);
      case Op.SExt:
        return this.isNonNegative(args[0]) ? this.bits(args[0]) : most;
      case Op.URem:
        return this.valueBits(args[1]);
      case Op.And:
        return Math.min(this.bits(args[0]), this.bits(args[1]), most);
      case Op.Or:
      case Op.Xor:
        return Math.min(Math.max(this.bits(args[0]), this.bits(args[1])), most);
      case Op.Select:
        return Math.min(Math.max(this.bits(args[1]), this.bits(args[2])), most);
      case Op.Add:
        return width < 32 ? most : Math.min(Math.max(this.bits(args[0]), this.bits(args[1])) + 1, most);
      case Op.Mul:
        return width < 32 ? most : Math.min(this.bits(args[0]) + this.bits(args[1]), most);
      case Op.Shl:
        return args[1].op === Op.Const ? Math.min(this.bits(args[0]) + shiftCount(args[1]), most) : most;
      case Op.LShr:
        return Math.max(this.valueBits(args[0]) - (args[1].op === Op.Const ? shiftCount(args[1]) : 0), 0);
      case Op.FToU:
        return width;
      case Op.Clz:
      case Op.Ctz:
      case Op.PopCount:
        return 7;
      case Op.SignBits:
        return 16;
      case Op.Result:
        return args[0].op === Op.Call ? passedBits(type, args[0].callee) : 64;
      case Op.Bitcast:
        return most;
      default:
        return width === 32 && (OPS[op].shape === "intBinary" || OPS[op].shape === "intUnary") ? 32 : 64;
    }
  }
}

/** The types that are zero-extended in phis, and as arguments and results within the program. */
export function isPassedExtended(type: Ty): boolean {
  return type === Ty.I1 || type === Ty.I32;
}

function passedBits(type: Ty, func: Func): number {
  return type === Ty.I1 ? 1 : type === Ty.I32 && func.linkage === null ? 32 : 64;
}

/** The low 32 bits of a constant, as a signed number. */
export function lowBits({ imm, value }: Inst): number {
  return imm > -0x80000000 && imm < 0x7fffffff ? imm : Number(BigInt.asIntN(32, value));
}

export function shiftCount(count: Inst): number {
  return lowBits(count) & (bitsOf(count.type) - 1);
}

export function isConstant(inst: Inst, value: number): boolean {
  return inst.op === Op.Const && inst.imm === value;
}

/** Whether it is a division that must stay even if nothing uses its value. */
export function canTrap({ op, args }: Inst): boolean {
  return OPS[op].group === "division" && (args[1].op !== Op.Const || args[1].imm === 0 || args[1].imm === -1);
}
