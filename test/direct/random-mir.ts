// Seeded random MIR that mixes every kind of instruction under more register pressure than the machine has registers.
// The kit tries operations one at a time; this finds what goes wrong between them.
import {
  type Block,
  bitsOf,
  type DataObject,
  Func,
  floatToBits,
  type Inst,
  isFloat,
  isVector,
  laneOf,
  link,
  type Module,
  Op,
  RuntimeCall,
  sizeOf,
  TrapCode,
  Ty,
} from "../../src/backend/index.ts";
import { laneCount, vectorOf } from "../../src/mir/types.ts";
import { comparisonType } from "../../src/mir/typing.ts";

const INTEGERS = [Ty.I8, Ty.I16, Ty.I32, Ty.I32, Ty.I64, Ty.I64];
const FLOATS = [Ty.F32, Ty.F64];
const INTEGER_VECTORS = [Ty.I8x16, Ty.I16x8, Ty.I32x4, Ty.I64x2];
const STORED = [...INTEGERS, ...INTEGERS, ...FLOATS, ...FLOATS, ...INTEGER_VECTORS, Ty.I32x4, Ty.F32x4, Ty.F64x2];
const TYPES = [Ty.I1, Ty.I1, ...STORED];
const LOGIC = [Op.And, Op.Or, Op.Xor];
const SHIFTS = [Op.Shl, Op.LShr, Op.AShr];
const ARITHMETIC = [Op.Add, Op.Add, Op.Sub, Op.Mul, ...LOGIC];
const COMPARISONS = [Op.Eq, Op.Ne, Op.SLt, Op.SLe, Op.ULt, Op.ULe];
const FLOAT_COMPARISONS = [Op.FEq, Op.FNe, Op.FLt, Op.FLt, Op.FLe];
const MEMORY_BYTES = 2048;

class Random {
  constructor(private state: number) {}

  below(limit: number): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const mixed = Math.imul(this.state ^ (this.state >>> 16), 0x85ebca6b);
    return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 4) % limit;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  some<Item>(most: number, make: () => Item): Item[] {
    return Array.from({ length: this.below(most + 1) }, make);
  }

  /** Small, near a power of two, or anything. */
  bits(): bigint {
    const kind = this.below(4);
    if (kind < 2) return BigInt(this.below(14) - 3);
    if (kind === 2)
      return (1n << BigInt(this.pick([this.below(64), 7, 8, 15, 16, 31, 32, 63]))) - BigInt(this.below(2));
    return (
      [0, 1, 2, 3].reduce((all) => (all << 16n) | BigInt(this.below(0x10000)), 0n) >> BigInt(this.pick([0, 0, 30, 50]))
    );
  }
}

class Generator {
  private block: Block;
  /** Those that dominate the end of `block`. */
  private values: Inst[];
  private readonly slot: Inst;
  /** Some functions have one block that returns. */
  private exit: Block | null = null;
  private callsLeft = 2;

  constructor(
    private readonly random: Random,
    private readonly func: Func,
    private readonly callees: Func[],
    private readonly memory: DataObject,
    /** Whether it makes vectors of 256 bits too. */
    private readonly isWide: boolean,
  ) {
    this.block = func.addBlock();
    this.values = [...func.params];
    this.slot = func.addSlot({ size: MEMORY_BYTES, align: random.pick([1, 8, 16]), variable: null });
  }

  run(): void {
    const { func, random } = this;
    const bytes = func.int(Ty.I64, MEMORY_BYTES);
    if (random.below(2) === 0) {
      const exit = func.addBlock();
      const phis = func.results.map((type) => func.append(exit, Op.Phi, type, [], 0, null));
      func.append(exit, Op.Return, Ty.Void, phis, 0, null);
      this.exit = exit;
    }
    // Some return before they need their frame.
    if (random.below(2) === 0) this.leaveIf();
    this.add(Op.Copy, Ty.Void, [this.slot, func.address(this.memory), bytes]);
    this.statements(10 + random.below(60), 0);
    for (let count = random.below(30); count > 0; count--) this.observe(random.pick(this.values));
    this.add(Op.Runtime, Ty.Void, [func.int(Ty.I32, 1), this.slot, bytes], RuntimeCall.WorldWrite);
    this.leave();
  }

  private anyType(types = TYPES): Ty {
    const type = this.random.pick(types);
    return this.isWide && isVector(type) && this.random.below(3) > 0 ? vectorOf(laneOf(type), 32) : type;
  }

  private leave(): void {
    const results = this.func.results.map((type) => this.operand(type));
    if (this.exit === null) {
      this.add(Op.Return, Ty.Void, results);
      return;
    }
    this.add(Op.Jump, Ty.Void, []);
    link(this.block, this.exit);
    for (const [at, phi] of this.exit.phis.entries()) phi.args.push(results[at]);
  }

  private leaveIf(): void {
    const rare = this.add(this.random.pick([Op.And, Op.And, Op.Xor]), Ty.I1, [
      this.compute(Ty.I1),
      this.compute(Ty.I1),
    ]);
    this.add(Op.Branch, Ty.Void, [rare]);
    const [early, rest] = [this.follow(this.block), this.follow(this.block)];
    const outer = this.values.length;
    this.block = early;
    this.leave();
    this.values.length = outer;
    this.block = rest;
  }

  private add(op: Op, type: Ty, args: Inst[], imm = 0): Inst {
    return this.func.append(this.block, op, type, args, imm, null);
  }

  private follow(from: Block): Block {
    const block = this.func.addBlock();
    link(from, block);
    return block;
  }

  private constant(type: Ty): Inst {
    if (isVector(type)) return this.add(Op.Splat, type, [this.constant(laneOf(type))]);
    const bits = this.random.bits();
    return this.func.constant(
      type,
      isFloat(type) ? floatToBits(type, Number(bits) / this.random.pick([1, -1, 4])) : bits,
    );
  }

  private operand(type: Ty): Inst {
    const kind = this.random.below(10);
    if (kind < 2) return this.constant(type);
    const known = this.values.filter((value) => value.type === type);
    return kind < 4 || known.length === 0 ? this.fresh(type) : this.random.pick(known);
  }

  /** A value with one use, which selection may fold. */
  private fresh(type: Ty): Inst {
    if (this.random.below(4) === 0) return this.compute(type);
    return type === Ty.I1 ? this.constant(type) : this.add(Op.Load, type, [this.pointer()], this.random.below(64));
  }

  private pointer(): Inst {
    const { func, random } = this;
    const hasSlot = this.func.blocks.some(({ insts }) => insts.some(({ op }) => op === Op.Copy));
    let pointer = hasSlot && random.below(2) === 0 ? this.slot : func.address(this.memory);
    for (let count = random.below(3); count > 0; count--) {
      const known = this.values.filter(({ type }) => type === Ty.I64);
      let index = func.int(Ty.I64, random.below(8));
      if (known.length > 0 && random.below(3) > 0)
        index = this.add(Op.And, Ty.I64, [random.pick(known), func.int(Ty.I64, 7)]);
      if (random.below(3) === 0) index = this.add(random.pick([Op.Add, Op.Shl]), Ty.I64, [index, func.int(Ty.I64, 1)]);
      pointer = this.add(Op.PtrAdd, Ty.Ptr, [pointer, index], random.pick([1, 2, 4, 8, 3, 12, 16, 40]));
    }
    return pointer;
  }

  private binary(ops: Op[], type: Ty, result = type): Inst {
    return this.add(this.random.pick(ops), result, [this.operand(type), this.operand(type)]);
  }

  /** The bits of a NaN are not defined, so none may be seen. */
  private withoutNaN(value: Inst): Inst {
    const { type } = value;
    if (!isFloat(laneOf(type))) return value;
    const ordered = this.add(Op.FEq, comparisonType(type), [value, value]);
    return this.add(Op.Select, type, [ordered, value, this.constant(type)]);
  }

  private observe(value: Inst | undefined): void {
    if (value === undefined) return;
    const stored = value.type === Ty.I1 ? this.add(Op.ZExt, Ty.I64, [value]) : this.withoutNaN(value);
    this.add(Op.Store, Ty.Void, [this.pointer(), stored], this.random.below(64) * 8);
  }

  private compute(type: Ty): Inst {
    const { random } = this;
    if (random.below(8) === 0) {
      const [left, right] = [this.operand(type), this.operand(type)];
      const ops = isFloat(laneOf(type)) ? FLOAT_COMPARISONS : type === Ty.I1 ? [Op.Eq] : COMPARISONS;
      const own = isVector(type) || random.below(2) === 0;
      const condition = own ? this.add(random.pick(ops), comparisonType(type), [left, right]) : this.operand(Ty.I1);
      return this.add(Op.Select, type, random.below(2) === 0 ? [condition, left, right] : [condition, right, left]);
    }
    if (type === Ty.I1) {
      const kind = random.below(6);
      if (kind === 0) return this.binary(LOGIC, type);
      if (kind > 3) return this.condition(3);
      return kind === 1
        ? this.binary(FLOAT_COMPARISONS, random.pick(FLOATS), type)
        : this.binary(COMPARISONS, random.pick(INTEGERS), type);
    }
    if (isVector(type) && random.below(5) === 0) return this.add(Op.Splat, type, [this.operand(laneOf(type))]);
    if (isFloat(laneOf(type))) return this.computeFloat(type);
    return isVector(type) ? this.computeVector(type) : this.computeInteger(type);
  }

  private lane(type: Ty): Inst {
    const vector = this.anyType([vectorOf(type)]);
    return this.add(Op.Lane, type, [this.operand(vector)], this.random.below(laneCount(vector)));
  }

  private bitOperation(type: Ty): Inst {
    const { random, func } = this;
    const kind = random.below(5);
    if (kind === 0 && type === Ty.I64) return this.binary([Op.UMulHigh, Op.SMulHigh], type);
    if (kind === 0 && type === Ty.I32) {
      const vector = random.below(2) === 0 ? this.operand(Ty.I8x16) : this.binary(COMPARISONS, Ty.I8x16);
      const bits = this.add(Op.SignBits, type, [vector]);
      if (random.below(2) === 0) return bits;
      const test = this.add(random.pick([Op.Eq, Op.Ne]), Ty.I1, [bits, func.int(type, random.pick([0, 0xffff, 1]))]);
      return this.add(Op.ZExt, type, [test]);
    }
    if (kind === 1) {
      const count = this.add(Op.Sub, type, [func.int(type, random.pick([0, 0, 1])), this.operand(type)]);
      return this.add(Op.RotL, type, [this.operand(type), count]);
    }
    if (kind !== 2)
      return this.add(random.pick([Op.Clz, Op.Ctz, Op.ByteSwap, Op.PopCount]), type, [this.operand(type)]);
    const from = random.pick(INTEGERS);
    const zeros = this.add(Op.Clz, from, [this.operand(from)]);
    const resized = from === type ? zeros : this.add(from > type ? Op.Trunc : Op.ZExt, type, [zeros]);
    return this.add(Op.Sub, type, [func.int(type, bitsOf(from) - random.pick([1, 1, 0])), resized]);
  }

  private computeInteger(type: Ty): Inst {
    const { random, func } = this;
    switch (random.below(23)) {
      case 17:
      case 18:
      case 19:
      case 20:
      case 21:
      case 22:
        return this.tree(type);
      case 14:
      case 15:
      case 16:
        return this.integerIdiom(type);
      case 0:
      case 1:
        return this.binary([...SHIFTS, Op.RotL], type);
      case 2: {
        // Neither 0 nor -1, so that it cannot trap.
        const halved = this.add(Op.LShr, type, [this.operand(type), func.int(type, 1)]);
        const chosen = random.below(2) === 0 ? this.constant(type) : this.add(Op.Or, type, [halved, func.int(type, 1)]);
        const divisor = chosen.op === Op.Const && (chosen.imm === 0 || chosen.imm === -1) ? func.int(type, 7) : chosen;
        return this.add(random.pick([Op.SDiv, Op.UDiv, Op.SRem, Op.URem]), type, [this.operand(type), divisor]);
      }
      case 3:
        return random.below(3) === 0 ? this.lane(type) : this.bitOperation(type);
      case 4: {
        const from = this.operand(random.pick(FLOATS));
        const casts = bitsOf(from.type) === bitsOf(type) && random.below(2) === 0;
        return casts
          ? this.add(Op.Bitcast, type, [this.withoutNaN(from)])
          : this.add(random.pick([Op.FToS, Op.FToU]), type, [from]);
      }
      case 5:
      case 6:
      case 7:
      case 8: {
        const from = this.operand(random.pick([Ty.I1, ...INTEGERS].filter((other) => other !== type)));
        return this.add(from.type > type ? Op.Trunc : random.pick([Op.ZExt, Op.SExt]), type, [from]);
      }
      default:
        return this.binary(ARITHMETIC, type);
    }
  }

  /** An operation with one use, of a kind that another instruction can take into itself. */
  private term(type: Ty, depth = 1): Inst {
    const { random, func } = this;
    const inner = (): Inst => (depth > 0 && random.below(2) === 0 ? this.term(type, depth - 1) : this.operand(type));
    const number = (...values: number[]): Inst => func.int(type, random.pick(values));
    const extended = (): Inst => {
      const narrower = INTEGERS.filter((other) => other < type);
      return narrower.length === 0
        ? inner()
        : this.add(random.pick([Op.ZExt, Op.SExt]), type, [this.operand(random.pick(narrower))]);
    };
    return random.pick([
      () =>
        this.add(random.pick([...SHIFTS, Op.Shl, Op.RotL]), type, [inner(), number(0, 1, 2, 4, 5, 7, 15, 31, 33, 63)]),
      () =>
        this.add(Op.And, type, [
          inner(),
          number(1, 3, 8, 0x7f, 0x80, 0xff0, 0xffff, 2 ** 31, 2 ** 40, 2 ** 33 - 1, -8),
        ]),
      () => this.add(Op.Xor, type, [inner(), number(-1)]),
      () => this.add(Op.Sub, type, [number(0), inner()]),
      () => this.add(Op.Add, type, [inner(), number(1, 1, -4095, 4096, 4097)]),
      () =>
        this.add(Op.Mul, type, [
          extended(),
          random.below(2) === 0 ? extended() : number(3, 8, -7, 2 ** 31 - 1, 2 ** 31),
        ]),
      () => number(0, 1, -1),
      extended,
      inner,
    ])();
  }

  private tree(type: Ty): Inst {
    const kind = this.random.below(4);
    if (kind === 0) return this.term(type, 2);
    const terms = [this.term(type), this.term(type)];
    return kind === 1
      ? this.add(Op.Select, type, [this.condition(1), ...terms])
      : this.add(this.random.pick(ARITHMETIC), type, terms);
  }

  /** Comparisons of such terms, negated and joined. */
  private condition(depth: number): Inst {
    const { random, func } = this;
    const kind = depth === 0 ? 9 : random.below(9);
    if (kind === 0) return this.add(Op.Xor, Ty.I1, [this.condition(depth - 1), func.int(Ty.I1, 1)]);
    if (kind < 3)
      return this.add(random.pick([Op.And, Op.Or]), Ty.I1, [this.condition(depth - 1), this.condition(depth - 1)]);
    if (kind === 3) return this.binary(FLOAT_COMPARISONS, random.pick(FLOATS), Ty.I1);
    const type = random.pick(INTEGERS);
    const left = this.term(type);
    const bound = random.pick([
      left.args[1]?.op === Op.Const ? left.args[1] : left,
      this.term(type),
      func.int(type, random.pick([0, 0, 0, -1, 31, 32, -31])),
    ]);
    const sides = [left, bound.type === type ? bound : left];
    return this.add(
      random.pick([Op.Eq, Op.Ne, ...COMPARISONS]),
      Ty.I1,
      random.below(4) === 0 ? sides.reverse() : sides,
    );
  }

  /** The same for vectors. */
  private vectorTree(type: Ty): Inst {
    const { random, func } = this;
    const splat = (of: Ty, ...values: number[]): Inst =>
      this.add(Op.Splat, of, [func.int(laneOf(of), random.pick(values))]);
    const [widening, half] = [random.pick([Op.ZWiden, Op.SWiden]), random.below(2)];
    const widened = (): Inst =>
      laneOf(type) === Ty.I8
        ? this.operand(type)
        : this.add(widening, type, [this.operand(type - 1)], random.below(6) === 0 ? 1 - half : half);
    const factor = (): Inst =>
      random.pick([widened, widened, () => this.operand(type), () => splat(type, 0, 3, -3, 200, 40000)])();
    const term = (): Inst =>
      random.pick([
        factor,
        () => this.add(Op.Mul, type, [factor(), factor()]),
        () => this.add(random.pick(SHIFTS), type, [factor(), splat(type, 0, 1, 7, 8, 16, 32)]),
      ])();
    const kind = random.below(7);
    if (kind === 0) {
      const [value, zero] = [this.operand(type), splat(type, 0)];
      const negative = this.add(random.pick(COMPARISONS), type, [value, zero]);
      return this.add(Op.Select, type, [negative, this.add(Op.Sub, type, [zero, value]), value]);
    }
    if (kind === 1) return this.add(Op.Ne, type, [this.binary([Op.And, Op.Or], type), splat(type, 0)]);
    if (kind === 2 && laneOf(type) !== Ty.I64) {
      const bits = bitsOf(laneOf(type));
      const high = (): Inst =>
        this.add(random.pick(SHIFTS), type + 1, [this.operand(type + 1), splat(type + 1, bits, bits, bits - 1)]);
      return this.add(Op.Narrow, type, [high(), high()]);
    }
    return this.add(random.pick([Op.Add, Op.Sub]), type, [term(), term()]);
  }

  /** Loads and stores close together, in any order, some of which overlap or go through another pointer. */
  private neighbours(): void {
    const { random } = this;
    const [pointer, type] = [this.pointer(), this.anyType(STORED)];
    for (let count = 3 + random.below(5); count > 0; count--) {
      const base = random.below(5) === 0 ? this.pointer() : pointer;
      const offset = random.below(4) * sizeOf(type) + (random.below(6) === 0 ? 1 : 0);
      if (random.below(2) === 0) this.values.push(this.add(Op.Load, type, [base], offset));
      else this.add(Op.Store, Ty.Void, [base, this.withoutNaN(this.operand(type))], offset);
    }
  }

  /** The shapes that selection looks for, which chance alone would seldom make. */
  private integerIdiom(type: Ty): Inst {
    const { random, func } = this;
    const [left, right] = [this.operand(type), this.operand(type)];
    const either = (op: Op, one: Inst, other: Inst): Inst =>
      this.add(op, type, random.below(3) > 0 ? [one, other] : [other, one]);
    const kind = random.below(7);
    if (kind > 4) {
      const [zero, ones] = [func.int(type, 0), func.int(type, -1)];
      const mask = random.pick([
        () => this.add(Op.Add, type, [left, ones]),
        () => this.add(Op.Sub, type, [zero, left]),
        () => this.add(Op.Xor, type, [right, ones]),
        () => this.add(Op.Add, type, [this.add(Op.Shl, type, [func.int(type, 1), right]), ones]),
      ])();
      return either(random.pick([Op.And, ...LOGIC]), left, mask);
    }
    if (kind === 0) return either(random.pick([Op.Add, Op.Sub]), left, this.add(Op.ZExt, type, [this.compute(Ty.I1)]));
    if (kind === 1) {
      const scaled = [this.values.findLast((value) => value.op === Op.Phi && value.type === type) ?? right];
      scaled.push(func.int(type, random.pick([1, 2, 3, 7, 9, 15, 17, 31, 33, 127, -31])));
      return either(Op.Add, left, this.add(random.pick([Op.Mul, Op.Shl]), type, scaled));
    }
    if (kind === 2) {
      const divisor = this.add(Op.Or, type, [this.add(Op.LShr, type, [right, func.int(type, 1)]), func.int(type, 1)]);
      const quotient = this.add(random.pick([Op.SDiv, Op.UDiv]), type, [left, divisor]);
      if (random.below(2) === 0) this.values.push(quotient);
      return this.add(Op.Sub, type, [left, either(Op.Mul, quotient, divisor)]);
    }
    const one = func.int(type, 1);
    if (random.below(3) === 0) {
      const bit = func.int(type, random.pick([1, 4, 6, 128, 1 << 30]));
      return this.add(Op.ZExt, type, [this.add(random.pick([Op.Eq, Op.Ne]), Ty.I1, [either(Op.And, left, bit), bit])]);
    }
    const masked =
      kind === 3
        ? either(Op.And, this.add(Op.LShr, type, [left, right]), one)
        : either(Op.And, this.add(Op.Shl, type, [one, right]), left);
    return this.add(Op.ZExt, type, [this.add(random.pick([Op.Eq, Op.Ne]), Ty.I1, [masked, func.int(type, 0)])]);
  }

  private vectorIdiom(type: Ty): Inst {
    const { random, func } = this;
    const splat = (of: Ty, value: number): Inst => this.add(Op.Splat, of, [func.int(laneOf(of), value)]);
    const small = (of: Ty): Inst =>
      random.below(2) === 0
        ? this.add(Op.LShr, of, [this.operand(of), splat(of, random.pick([1, 7, 8, 9, 16, 17, 31, 32, 33]))])
        : this.add(Op.And, of, [this.operand(of), splat(of, random.pick([127, 255, 256, 32767, 32768]))]);
    const part = (of: Ty): Inst => (random.below(3) === 0 ? this.binary(COMPARISONS, of) : small(of));
    const kind = random.below(5);
    if (kind === 0 && laneOf(type) === Ty.I16) {
      const [words, factor, count] = [
        this.operand(type),
        random.pick([3, 1821, 43691, 70000]),
        random.pick([3, 14, 16, 19]),
      ];
      const halves = [0, 1].map((half) => {
        const product = this.add(Op.Mul, type + 1, [
          this.add(Op.ZWiden, type + 1, [words], half),
          splat(type + 1, factor),
        ]);
        return this.add(Op.LShr, type + 1, [product, splat(type + 1, count)]);
      });
      return this.add(Op.Narrow, type, halves);
    }
    if (laneOf(type) === Ty.I32 && random.below(2) === 0) {
      const factors = [0, 1].map(() => ({
        words: random.below(3) === 0 ? small(type - 1) : this.operand(type - 1),
        widening: random.pick([Op.SWiden, Op.SWiden, Op.ZWiden]),
        constant:
          random.below(5) === 0 ? splat(type, random.pick([-32769, -32768, -77, 32767, 32768, 65535, 65536])) : null,
        flipped: random.below(8) === 0 ? 1 : 0,
      }));
      const product = (half: number): Inst =>
        this.add(
          Op.Mul,
          type,
          factors.map(
            ({ words, widening, constant, flipped }) => constant ?? this.add(widening, type, [words], half ^ flipped),
          ),
        );
      return this.add(Op.Add, type, [product(random.below(2)), product(random.below(2))]);
    }
    if (kind === 1 && laneOf(type) !== Ty.I64) return this.add(Op.Narrow, type, [part(type + 1), part(type + 1)]);
    if (kind === 2 && laneOf(type) !== Ty.I8) return this.add(Op.SWiden, type, [part(type - 1)], random.below(2));
    if (kind === 3)
      return this.add(random.pick([Op.Mul, Op.Mul, Op.Add, ...COMPARISONS]), type, [small(type), small(type)]);
    const same = this.operand(type);
    const changes = random.pick([
      [same, this.operand(type)],
      [splat(type, 0), same],
    ]);
    const changed =
      random.below(4) === 0 ? splat(type, 0) : this.add(random.pick([Op.Sub, ...ARITHMETIC]), type, changes);
    const arms = random.below(2) === 0 ? [changed, same] : [same, changed];
    return this.add(Op.Select, type, [this.binary(COMPARISONS, type), ...arms]);
  }

  private computeFloat(type: Ty): Inst {
    const { random } = this;
    const kind = random.below(8);
    if (kind === 1 && isVector(type) && laneOf(type) === Ty.F32)
      return this.add(Op.SToF, type, [this.operand(comparisonType(type))]);
    if (kind === 0) return this.add(random.pick([Op.FNeg, Op.FAbs, Op.FSqrt]), type, [this.operand(type)]);
    if (kind > 4 || isVector(type)) return this.binary([Op.FAdd, Op.FSub, Op.FMul, Op.FDiv], type);
    if (kind === 1) return this.add(Op.FResize, type, [this.operand(type === Ty.F32 ? Ty.F64 : Ty.F32)]);
    return kind === 2
      ? this.lane(type)
      : this.add(random.pick([Op.SToF, Op.UToF]), type, [this.operand(random.pick(INTEGERS))]);
  }

  private computeVector(type: Ty): Inst {
    const { random } = this;
    const kind = random.below(14);
    if (kind > 9) return this.vectorTree(type);
    if (kind > 5) return this.vectorIdiom(type);
    if (kind === 0) return this.add(random.pick(SHIFTS), type, [this.operand(type), this.constant(type)]);
    if (kind === 1 && laneOf(type) !== Ty.I64) return this.binary([Op.Narrow], type + 1, type);
    if (kind === 2 && laneOf(type) !== Ty.I8)
      return this.add(random.pick([Op.ZWiden, Op.SWiden]), type, [this.operand(type - 1)], random.below(2));
    if (kind === 4 && laneOf(type) > Ty.I16) {
      const widen = (of: Ty, from: Inst): Inst =>
        this.add(random.pick([Op.ZWiden, Op.SWiden]), of, [from], random.below(2));
      const narrow =
        laneOf(type) === Ty.I64 && random.below(2) === 0 ? widen(type - 2, this.fresh(type - 3)) : this.fresh(type - 2);
      return widen(type, widen(type - 1, narrow));
    }
    return this.binary(kind === 3 ? COMPARISONS : ARITHMETIC, type);
  }

  private statements(count: number, depth: number): void {
    const { random } = this;
    for (let left = count; left > 0; left--) {
      const kind = random.below(40);
      if (kind < 2 && depth < 3) this.fork(depth + 1);
      else if (kind < 4 && depth < 3) this.loop(depth + 1);
      else if (kind < 6) this.call();
      else if (kind < 10) this.observe(this.values.at(-1));
      else if (kind < 14) this.changeMemory();
      else if (kind === 14) {
        const condition = this.operand(Ty.I1);
        for (const type of random.some(3, () => random.pick([...INTEGERS, ...FLOATS]))) {
          const known = [this.constant(type), ...this.values.filter((value) => value.type === type)];
          this.values.push(this.add(Op.Select, type, [condition, random.pick(known), random.pick(known)]));
        }
      } else if (kind === 15 && random.below(8) === 0) this.leaveIf();
      else if (kind === 16) this.neighbours();
      else this.values.push(this.compute(this.anyType()));
    }
  }

  private changeMemory(): void {
    const { random, func } = this;
    const kind = random.below(6);
    const pointer = this.pointer();
    if (kind > 2) {
      const type = random.pick(INTEGERS);
      const args = [this.add(Op.Load, type, [pointer], 8), this.operand(type)];
      this.add(
        Op.Store,
        Ty.Void,
        [pointer, this.add(random.pick(ARITHMETIC), type, kind === 3 ? args.reverse() : args)],
        8,
      );
    } else if (kind === 2) {
      const value = this.operand(Ty.I32);
      const masked = this.add(Op.And, Ty.I32, [value, this.operand(Ty.I32)]);
      this.add(Op.Check, Ty.Void, [this.add(Op.ULe, Ty.I1, [masked, value])], TrapCode.Index);
    } else {
      const variable = this.add(Op.And, Ty.I64, [this.operand(Ty.I64), func.int(Ty.I64, random.pick([15, 63, 575]))]);
      const count = random.below(2) === 0 ? variable : func.int(Ty.I64, random.below(random.pick([20, 140])));
      this.add(kind === 0 ? Op.Copy : Op.Fill, Ty.Void, [
        pointer,
        kind === 0 ? this.pointer() : this.operand(Ty.I8),
        count,
      ]);
    }
  }

  private call(): void {
    if (this.callees.length === 0 || this.callsLeft-- <= 0) return;
    const callee = this.random.pick(this.callees);
    const call = this.add(
      Op.Call,
      Ty.Void,
      callee.params.map(({ type }) => this.operand(type)),
    );
    call.payload = callee;
    callee.results.forEach((type, index) => {
      if (this.random.below(4) > 0) this.values.push(this.add(Op.Result, type, [call], index));
    });
  }

  /** A branch or a switch, whose arms meet again. The first may be the edge itself. */
  private fork(depth: number, arms = this.random.pick([2, 2, 2, 3, 6]), mostPhis = 6): void {
    const { random, func } = this;
    const types = random.some(mostPhis, () => this.anyType());
    const direct = random.below(2) === 0 ? types.map((type) => this.operand(type)) : null;
    if (arms === 2) this.add(Op.Branch, Ty.Void, [random.below(2) === 0 ? this.operand(Ty.I1) : this.condition(1)]);
    else {
      const type = random.pick(INTEGERS);
      const masked = this.add(Op.And, type, [this.operand(type), func.int(type, 7)]);
      const first = random.pick([0, 0, -3, 100]);
      const step = random.pick([1, 1, 9]);
      const subject = first === 0 ? masked : this.add(Op.Add, type, [masked, func.int(type, first)]);
      const cases = Array.from({ length: arms - 1 }, (_, at) => ({
        value: BigInt(first + at * (first > 0 ? 1 : step)),
        succ: at + 1,
      }));
      this.add(Op.Switch, Ty.Void, [subject]).payload = cases;
    }
    const from = this.block;
    const join = func.addBlock();
    const outer = this.values.length;
    const incoming = Array.from({ length: arms }, (_, arm) => {
      if (arm === 0 && direct !== null) {
        link(from, join);
        return direct;
      }
      this.block = this.follow(from);
      this.statements(random.below(8), depth);
      const values = types.map((type) => this.operand(type));
      this.add(Op.Jump, Ty.Void, []);
      link(this.block, join);
      this.values.length = outer;
      return values;
    });
    this.block = join;
    this.meet(types, incoming);
  }

  /** `incoming` has a list of values for each predecessor. */
  private meet(types: Ty[], incoming: Inst[][]): void {
    types.forEach((type, at) => {
      const args = incoming.map((values) => values[at]);
      this.values.push(this.add(Op.Phi, type, args));
    });
  }

  private loop(depth: number): void {
    const { random, func } = this;
    const starts = random.some(random.pick([3, 18]), () => this.operand(this.anyType()));
    this.add(Op.Jump, Ty.Void, []);
    const header = this.follow(this.block);
    this.block = header;
    const counter = this.add(Op.Phi, Ty.I32, [func.int(Ty.I32, 1 + random.below(3))]);
    const phis = starts.map((start) => this.add(Op.Phi, start.type, [start]));
    this.values.push(counter, ...phis);
    const type = random.pick([Ty.I32, Ty.I64]);
    const index = this.add(Op.Phi, type, [func.int(type, random.below(9))]);
    const step = this.add(Op.Add, type, [index, func.int(type, random.pick([1, -1, 4]))]);
    index.args.push(step);
    this.values.push(index, step, index, step);
    // Some are an interpreter's: a switch and little else.
    const dispatches = starts.length <= 3 && random.below(3) === 0;
    if (dispatches) this.fork(depth, 6, 2);
    else this.statements(random.below(16), depth);
    const exit = func.addBlock();
    const types = random.some(3, () => this.anyType());
    const incoming: Inst[][] = [];
    let dominating = Number.POSITIVE_INFINITY;
    for (let breaks = dispatches ? 0 : random.pick([0, 0, 1, 2]); breaks > 0; breaks--) {
      incoming.push(types.map((type) => this.operand(type)));
      this.add(Op.Branch, Ty.Void, [this.add(Op.And, Ty.I1, [this.compute(Ty.I1), this.compute(Ty.I1)])]);
      link(this.block, exit);
      this.block = this.follow(this.block);
      dominating = Math.min(dominating, this.values.length);
      this.statements(random.below(6), depth);
    }
    incoming.push(types.map((type) => this.operand(type)));
    for (const phi of phis) phi.args.push(this.operand(phi.type));
    counter.args.push(this.add(Op.Sub, Ty.I32, [counter, func.int(Ty.I32, 1)]));
    this.add(Op.Branch, Ty.Void, [this.add(Op.Ne, Ty.I1, [counter.args[1], func.int(Ty.I32, 0)])]);
    link(this.block, header);
    link(this.block, exit);
    this.block = exit;
    this.values = this.values.slice(0, dominating);
    this.meet(types, incoming);
  }
}

export function randomModule(seed: number, isWide = false): Module {
  const random = new Random(seed * 7919);
  const bytes = Uint8Array.from({ length: MEMORY_BYTES }, () =>
    random.pick([0, 0xff, random.below(256), random.below(256)]),
  );
  const memory = { name: "memory", size: MEMORY_BYTES, align: 1, writable: true, bytes };
  const functions: Func[] = [];
  for (let index = 0; index < 4; index++) {
    const types = (): Ty[] => random.some(random.pick([3, 3, 30]), () => laneOf(random.pick(TYPES)));
    const func = new Func(`f${index}`, index === 3 ? [] : types(), index === 3 ? [Ty.I32] : types());
    new Generator(random, func, functions.slice(), memory, isWide && index !== seed % 5).run();
    functions.push(func);
  }
  const entry = new Func("main", [], [Ty.I32]);
  const block = entry.addBlock();
  for (const callee of functions) {
    entry.append(
      block,
      Op.Call,
      Ty.Void,
      callee.params.map(({ type }) => entry.constant(type, random.bits() & 0xffffn)),
      0,
      null,
    ).payload = callee;
  }
  const args = [entry.int(Ty.I32, 1), entry.address(memory), entry.int(Ty.I64, MEMORY_BYTES)];
  entry.append(block, Op.Runtime, Ty.Void, args, RuntimeCall.WorldWrite, null);
  entry.append(block, Op.Return, Ty.Void, [entry.int(Ty.I32, 0)], 0, null);
  return { functions: [...functions, entry], data: [memory], entry };
}
