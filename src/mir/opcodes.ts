/** The opcode table: each operation's name, typing rule and effects. `docs/mir.md` defines what each computes. */

/** The numbers are public and never change. Their order means nothing: ask `OPS`, or switch on them. */
export enum Op {
  // Leaves, which belong to no block and can be used anywhere in their function.
  Const,
  Param,
  Slot,
  Data,

  Phi,

  // Integers wrap. A shift count has the value's type and is taken modulo the width. Division traps by itself.
  Add,
  Sub,
  Mul,
  SDiv,
  UDiv,
  SRem,
  URem,
  And,
  Or,
  Xor,
  Shl,
  LShr,
  AShr,
  RotL,
  Clz,
  Ctz,
  ByteSwap,

  // There is no "greater": swap the operands.
  Eq,
  Ne,
  SLt,
  SLe,
  ULt,
  ULe,

  FAdd,
  FSub,
  FMul,
  FDiv,
  FNeg,
  FAbs,
  FSqrt,
  FEq,
  FNe,
  FLt,
  FLe,

  // A float becomes an integer by truncating and saturating, and NaN becomes 0.
  ZExt,
  SExt,
  Trunc,
  SToF,
  UToF,
  FToS,
  FToU,
  FResize,
  Bitcast,

  /** (condition, ifTrue, ifFalse) */
  Select,
  /** (pointer, i64 index): `pointer + index * imm`. It wraps, but an access must stay in the pointer's object. */
  PtrAdd,

  /** (pointer), at byte offset `imm`. No access needs alignment. */
  Load,
  /** (pointer, value), at byte offset `imm`. */
  Store,
  /** (to, from, i64 bytes). The two may overlap. */
  Copy,
  /** (to, i8 value, i64 bytes) */
  Fill,

  /** Calls `callee`. It has no value: `Result` reads each one. */
  Call,
  /** Makes the runtime call `imm`. It has no value either. */
  Runtime,
  /** (call): its result number `imm`. It stands after the call in the same block, at most once per result. */
  Result,
  /** (condition): ends in the trap `imm` unless the condition is true. */
  Check,

  Jump,
  /** (condition): to the first successor if true, else the second. */
  Branch,
  /** (integer): by `cases`, or else to the first successor. */
  Switch,
  Return,
  /** Ends in the trap `imm`. */
  Trap,

  // Only with the `vectors` feature, which also lets arithmetic, comparisons, `Select` and memory take vectors.
  /** (scalar): that value in every lane. */
  Splat,
  /** (vector): its lane number `imm`. */
  Lane,
  /** (vector): its low (`imm` 0) or high (`imm` 1) half, with each lane extended to twice the width. */
  ZWiden,
  SWiden,
  /** (low, high): the lanes of both, each truncated to half the width. */
  Narrow,

  /** Only with the `population-count` feature. */
  PopCount,
  // Only with the `high-products` feature: the upper 64 bits of the 128-bit product of two `i64`s.
  UMulHigh,
  SMulHigh,
  /** Only with the `sign-bits` feature. (i8x16): an `i32` whose bit n is the top bit of lane n. */
  SignBits,
}

/** How an operation's operand and result types relate. */
export type Shape =
  | "leaf"
  | "intBinary"
  | "intUnary"
  | "intCompare"
  | "floatBinary"
  | "floatUnary"
  | "floatCompare"
  | "convert"
  | "special";

/** Operations that passes and backends mostly treat alike. A new one may come in a new group. */
export type OpGroup =
  | "leaf"
  | "phi"
  /** `Add`, `Sub` and `Mul` */
  | "arithmetic"
  /** Integer quotients and remainders. */
  | "division"
  /** `And`, `Or` and `Xor` */
  | "logic"
  /** Shifts and `RotL`. */
  | "shift"
  /** `Clz`, `Ctz`, `ByteSwap` and `PopCount` */
  | "bits"
  /** Of integers and pointers. */
  | "comparison"
  /** Arithmetic and comparisons of floats. */
  | "float"
  /** `ZExt`, `SExt` and `Trunc` */
  | "resize"
  /** To or from a float, and `Bitcast`. */
  | "conversion"
  | "select"
  /** `PtrAdd` */
  | "address"
  /** `Load` and `Store` */
  | "access"
  /** `Copy` and `Fill` */
  | "transfer"
  /** `Call` and `Runtime` */
  | "call"
  | "result"
  | "check"
  /** The terminators. */
  | "control"
  /** Those that exist only for vectors. */
  | "vector"
  /** `UMulHigh` and `SMulHigh` */
  | "highProduct";

export interface OpInfo {
  readonly name: string;
  readonly group: OpGroup;
  readonly shape: Shape;
  /** Null where the count varies. */
  readonly operands: number | null;
  readonly commutative: boolean;
  /** Its value depends on its operands alone and it has no effect, so it can move, merge and go. */
  readonly pure: boolean;
  readonly reads: boolean;
  readonly writes: boolean;
  readonly traps: boolean;
  readonly terminator: boolean;
}

type Trait = "pure" | "commutative" | "reads" | "writes" | "traps" | "terminator";

function row(name: string, group: OpGroup, shape: Shape, operands: number | null, ...traits: Trait[]): OpInfo {
  return {
    name,
    group,
    shape,
    operands,
    commutative: traits.includes("commutative"),
    pure: traits.includes("pure"),
    reads: traits.includes("reads"),
    writes: traits.includes("writes"),
    traps: traits.includes("traps"),
    terminator: traits.includes("terminator"),
  };
}

/** A record, so that an opcode with no row does not compile. */
const TABLE: Record<Op, OpInfo> = {
  [Op.Const]: row("const", "leaf", "leaf", 0, "pure"),
  [Op.Param]: row("param", "leaf", "leaf", 0, "pure"),
  [Op.Slot]: row("slot", "leaf", "leaf", 0, "pure"),
  [Op.Data]: row("data", "leaf", "leaf", 0, "pure"),
  [Op.Phi]: row("phi", "phi", "special", null),
  [Op.Add]: row("add", "arithmetic", "intBinary", 2, "pure", "commutative"),
  [Op.Sub]: row("sub", "arithmetic", "intBinary", 2, "pure"),
  [Op.Mul]: row("mul", "arithmetic", "intBinary", 2, "pure", "commutative"),
  [Op.SDiv]: row("sdiv", "division", "intBinary", 2, "traps"),
  [Op.UDiv]: row("udiv", "division", "intBinary", 2, "traps"),
  [Op.SRem]: row("srem", "division", "intBinary", 2, "traps"),
  [Op.URem]: row("urem", "division", "intBinary", 2, "traps"),
  [Op.And]: row("and", "logic", "intBinary", 2, "pure", "commutative"),
  [Op.Or]: row("or", "logic", "intBinary", 2, "pure", "commutative"),
  [Op.Xor]: row("xor", "logic", "intBinary", 2, "pure", "commutative"),
  [Op.Shl]: row("shl", "shift", "intBinary", 2, "pure"),
  [Op.LShr]: row("lshr", "shift", "intBinary", 2, "pure"),
  [Op.AShr]: row("ashr", "shift", "intBinary", 2, "pure"),
  [Op.RotL]: row("rotl", "shift", "intBinary", 2, "pure"),
  [Op.Clz]: row("clz", "bits", "intUnary", 1, "pure"),
  [Op.Ctz]: row("ctz", "bits", "intUnary", 1, "pure"),
  [Op.ByteSwap]: row("byteswap", "bits", "intUnary", 1, "pure"),
  [Op.Eq]: row("eq", "comparison", "intCompare", 2, "pure", "commutative"),
  [Op.Ne]: row("ne", "comparison", "intCompare", 2, "pure", "commutative"),
  [Op.SLt]: row("slt", "comparison", "intCompare", 2, "pure"),
  [Op.SLe]: row("sle", "comparison", "intCompare", 2, "pure"),
  [Op.ULt]: row("ult", "comparison", "intCompare", 2, "pure"),
  [Op.ULe]: row("ule", "comparison", "intCompare", 2, "pure"),
  [Op.FAdd]: row("fadd", "float", "floatBinary", 2, "pure", "commutative"),
  [Op.FSub]: row("fsub", "float", "floatBinary", 2, "pure"),
  [Op.FMul]: row("fmul", "float", "floatBinary", 2, "pure", "commutative"),
  [Op.FDiv]: row("fdiv", "float", "floatBinary", 2, "pure"),
  [Op.FNeg]: row("fneg", "float", "floatUnary", 1, "pure"),
  [Op.FAbs]: row("fabs", "float", "floatUnary", 1, "pure"),
  [Op.FSqrt]: row("fsqrt", "float", "floatUnary", 1, "pure"),
  [Op.FEq]: row("feq", "float", "floatCompare", 2, "pure", "commutative"),
  [Op.FNe]: row("fne", "float", "floatCompare", 2, "pure", "commutative"),
  [Op.FLt]: row("flt", "float", "floatCompare", 2, "pure"),
  [Op.FLe]: row("fle", "float", "floatCompare", 2, "pure"),
  [Op.ZExt]: row("zext", "resize", "convert", 1, "pure"),
  [Op.SExt]: row("sext", "resize", "convert", 1, "pure"),
  [Op.Trunc]: row("trunc", "resize", "convert", 1, "pure"),
  [Op.SToF]: row("stof", "conversion", "convert", 1, "pure"),
  [Op.UToF]: row("utof", "conversion", "convert", 1, "pure"),
  [Op.FToS]: row("ftos", "conversion", "convert", 1, "pure"),
  [Op.FToU]: row("ftou", "conversion", "convert", 1, "pure"),
  [Op.FResize]: row("fresize", "conversion", "convert", 1, "pure"),
  [Op.Bitcast]: row("bitcast", "conversion", "convert", 1, "pure"),
  [Op.Select]: row("select", "select", "special", 3, "pure"),
  [Op.PtrAdd]: row("ptradd", "address", "special", 2, "pure"),
  [Op.Load]: row("load", "access", "special", 1, "reads"),
  [Op.Store]: row("store", "access", "special", 2, "writes"),
  [Op.Copy]: row("copy", "transfer", "special", 3, "reads", "writes"),
  [Op.Fill]: row("fill", "transfer", "special", 3, "writes"),
  [Op.Call]: row("call", "call", "special", null, "reads", "writes", "traps"),
  [Op.Runtime]: row("runtime", "call", "special", null, "reads", "writes", "traps"),
  [Op.Result]: row("result", "result", "special", 1),
  [Op.Check]: row("check", "check", "special", 1, "traps"),
  [Op.Jump]: row("jump", "control", "special", 0, "terminator"),
  [Op.Branch]: row("branch", "control", "special", 1, "terminator"),
  [Op.Switch]: row("switch", "control", "special", 1, "terminator"),
  [Op.Return]: row("return", "control", "special", null, "terminator"),
  [Op.Trap]: row("trap", "control", "special", 0, "terminator", "traps"),
  [Op.Splat]: row("splat", "vector", "special", 1, "pure"),
  [Op.Lane]: row("lane", "vector", "special", 1, "pure"),
  [Op.ZWiden]: row("zwiden", "vector", "special", 1, "pure"),
  [Op.SWiden]: row("swiden", "vector", "special", 1, "pure"),
  [Op.Narrow]: row("narrow", "vector", "special", 2, "pure"),
  [Op.PopCount]: row("popcount", "bits", "intUnary", 1, "pure"),
  [Op.UMulHigh]: row("umulhigh", "highProduct", "intBinary", 2, "pure", "commutative"),
  [Op.SMulHigh]: row("smulhigh", "highProduct", "intBinary", 2, "pure", "commutative"),
  [Op.SignBits]: row("signbits", "vector", "special", 1, "pure"),
};

/** Indexed by `Op`. */
export const OPS: readonly OpInfo[] = Object.values(TABLE);

export type OpFeature = "population-count" | "high-products";

/** The opcodes that only a backend which lists their feature ever sees. */
export const OP_FEATURES: ReadonlyMap<Op, OpFeature> = new Map([
  [Op.PopCount, "population-count"],
  [Op.UMulHigh, "high-products"],
  [Op.SMulHigh, "high-products"],
]);
