/** The opcode table: each operation's name, typing rule and effects. `docs/mir.md` defines what each computes. */

/** The numbers are public and never change. */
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

export interface OpInfo {
  readonly name: string;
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

type Trait = "commutative" | "pinned" | "reads" | "writes" | "traps" | "terminator";

const table: OpInfo[] = [];

function define(op: Op, name: string, shape: Shape, operands: number | null, ...traits: Trait[]): void {
  table[op] = {
    name,
    shape,
    operands,
    commutative: traits.includes("commutative"),
    pure: traits.every((trait) => trait === "commutative"),
    reads: traits.includes("reads"),
    writes: traits.includes("writes"),
    traps: traits.includes("traps"),
    terminator: traits.includes("terminator"),
  };
}

define(Op.Const, "const", "leaf", 0);
define(Op.Param, "param", "leaf", 0);
define(Op.Slot, "slot", "leaf", 0);
define(Op.Data, "data", "leaf", 0);
define(Op.Phi, "phi", "special", null, "pinned");
define(Op.Add, "add", "intBinary", 2, "commutative");
define(Op.Sub, "sub", "intBinary", 2);
define(Op.Mul, "mul", "intBinary", 2, "commutative");
define(Op.SDiv, "sdiv", "intBinary", 2, "traps");
define(Op.UDiv, "udiv", "intBinary", 2, "traps");
define(Op.SRem, "srem", "intBinary", 2, "traps");
define(Op.URem, "urem", "intBinary", 2, "traps");
define(Op.And, "and", "intBinary", 2, "commutative");
define(Op.Or, "or", "intBinary", 2, "commutative");
define(Op.Xor, "xor", "intBinary", 2, "commutative");
define(Op.Shl, "shl", "intBinary", 2);
define(Op.LShr, "lshr", "intBinary", 2);
define(Op.AShr, "ashr", "intBinary", 2);
define(Op.RotL, "rotl", "intBinary", 2);
define(Op.Clz, "clz", "intUnary", 1);
define(Op.Ctz, "ctz", "intUnary", 1);
define(Op.ByteSwap, "byteswap", "intUnary", 1);
define(Op.Eq, "eq", "intCompare", 2, "commutative");
define(Op.Ne, "ne", "intCompare", 2, "commutative");
define(Op.SLt, "slt", "intCompare", 2);
define(Op.SLe, "sle", "intCompare", 2);
define(Op.ULt, "ult", "intCompare", 2);
define(Op.ULe, "ule", "intCompare", 2);
define(Op.FAdd, "fadd", "floatBinary", 2, "commutative");
define(Op.FSub, "fsub", "floatBinary", 2);
define(Op.FMul, "fmul", "floatBinary", 2, "commutative");
define(Op.FDiv, "fdiv", "floatBinary", 2);
define(Op.FNeg, "fneg", "floatUnary", 1);
define(Op.FAbs, "fabs", "floatUnary", 1);
define(Op.FSqrt, "fsqrt", "floatUnary", 1);
define(Op.FEq, "feq", "floatCompare", 2, "commutative");
define(Op.FNe, "fne", "floatCompare", 2, "commutative");
define(Op.FLt, "flt", "floatCompare", 2);
define(Op.FLe, "fle", "floatCompare", 2);
define(Op.ZExt, "zext", "convert", 1);
define(Op.SExt, "sext", "convert", 1);
define(Op.Trunc, "trunc", "convert", 1);
define(Op.SToF, "stof", "convert", 1);
define(Op.UToF, "utof", "convert", 1);
define(Op.FToS, "ftos", "convert", 1);
define(Op.FToU, "ftou", "convert", 1);
define(Op.FResize, "fresize", "convert", 1);
define(Op.Bitcast, "bitcast", "convert", 1);
define(Op.Select, "select", "special", 3);
define(Op.PtrAdd, "ptradd", "special", 2);
define(Op.Load, "load", "special", 1, "reads");
define(Op.Store, "store", "special", 2, "writes");
define(Op.Copy, "copy", "special", 3, "reads", "writes");
define(Op.Fill, "fill", "special", 3, "writes");
define(Op.Call, "call", "special", null, "reads", "writes", "traps");
define(Op.Runtime, "runtime", "special", null, "reads", "writes", "traps");
define(Op.Result, "result", "special", 1, "pinned");
define(Op.Check, "check", "special", 1, "traps");
define(Op.Jump, "jump", "special", 0, "terminator");
define(Op.Branch, "branch", "special", 1, "terminator");
define(Op.Switch, "switch", "special", 1, "terminator");
define(Op.Return, "return", "special", null, "terminator");
define(Op.Trap, "trap", "special", 0, "terminator", "traps");
define(Op.Splat, "splat", "special", 1);
define(Op.Lane, "lane", "special", 1);
define(Op.ZWiden, "zwiden", "special", 1);
define(Op.SWiden, "swiden", "special", 1);
define(Op.Narrow, "narrow", "special", 2);

/** Indexed by `Op`. */
export const OPS: readonly OpInfo[] = table;
