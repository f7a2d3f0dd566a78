/** The values of the reference evaluator, and the language's operators on them. */
import type { ArithmeticOp, BitFunction, CompareOp } from "./ast.ts";
import { F32, type IntType, type Type, U8 } from "./types.ts";

export class Trap {
  readonly message: string;

  constructor(message: string) {
    this.message = message;
  }
}

/** A span or a string. A place, and so a reference, is a view of one item. */
export class View {
  readonly items: Value[];
  readonly start: number;
  readonly length: number;

  constructor(items: Value[], start = 0, length = items.length) {
    this.items = items;
    this.start = start;
    this.length = length;
  }

  get value(): Value {
    return this.items[this.start];
  }

  at(index: bigint): View {
    if (index < 0n || index >= this.length) throw new Trap("index out of bounds");
    return new View(this.items, this.start + Number(index), 1);
  }

  slice(from: bigint, to: bigint): View {
    if (from < 0n || from > to || to > this.length) throw new Trap("value out of bounds");
    return new View(this.items, this.start + Number(from), Number(to - from));
  }

  toArray(): Value[] {
    return this.items.slice(this.start, this.start + this.length);
  }

  /** Overwrites records and arrays in place, because other views may point into them. */
  store(value: Value): void {
    const old = this.value;
    if (Array.isArray(old) && Array.isArray(value)) {
      for (const [index, part] of value.entries()) new View(old, index, 1).store(part);
    } else this.items[this.start] = value;
  }
}

/** A case of a choice, or a `Maybe`, whose tag is 1 if it is present. It is never written to. */
export interface Variant {
  readonly tag: number;
  readonly payload: Value;
}

/** Integers, `char` and enums are bigints. Records and arrays are lists. Null is `Void`, the world, or moved away. */
export type Value = bigint | number | boolean | null | View | Variant | Value[];

export const copyOf = (value: Value): Value => (Array.isArray(value) ? value.map(copyOf) : value);

const wrap = ({ signed, bits }: IntType, value: bigint): bigint =>
  signed ? BigInt.asIntN(bits, value) : BigInt.asUintN(bits, value);
const clamp = ({ min, max }: IntType, value: bigint): bigint => (value < min ? min : value > max ? max : value);
const round = (type: Type, value: number): number => (type === F32 ? Math.fround(value) : value);

export function arithmetic(type: Type, op: ArithmeticOp, left: Value, right: Value): Value {
  if (type.kind === "int") return wrap(type, exactInteger(type, op, left as bigint, right as bigint));
  const [a, b] = [left as number, right as number];
  return round(type, op === "+" ? a + b : op === "-" ? a - b : op === "*" ? a * b : op === "/" ? a / b : a % b);
}

function exactInteger(type: IntType, op: ArithmeticOp, a: bigint, b: bigint): bigint {
  switch (op) {
    case "+":
    case "+%":
      return a + b;
    case "+|":
      return clamp(type, a + b);
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "/":
    case "%":
      if (b === 0n) throw new Trap("division by zero");
      if (a === type.min && b === -1n) throw new Trap("division overflow");
      return op === "/" ? a / b : a % b;
    case "&":
      return a & b;
    case "|":
      return a | b;
    case "^":
      return a ^ b;
    case "<<":
      return a << (b % BigInt(type.bits));
    case ">>":
      return a >> (b % BigInt(type.bits));
  }
}

export function equal(left: Value, right: Value): boolean {
  if (!(left instanceof View && right instanceof View)) return left === right;
  const others = right.toArray();
  return left.length === right.length && left.toArray().every((item, index) => item === others[index]);
}

export function compare(op: CompareOp, left: Value, right: Value): boolean {
  if (op === "==" || op === "!=") return equal(left, right) === (op === "==");
  const [a, b] = [left as bigint | number, right as bigint | number];
  return op === "<" ? a < b : op === "<=" ? a <= b : op === ">" ? a > b : a >= b;
}

export function convert(value: bigint | number, to: Type): Value {
  if (to.kind === "float")
    return round(to, typeof value === "number" || to !== F32 ? Number(value) : roundedToOdd(value));
  const type = to.kind === "int" ? to : U8;
  if (typeof value === "bigint") return wrap(type, value);
  if (Number.isNaN(value)) return 0n;
  return clamp(type, BigInt(Math.trunc(Math.max(-1e20, Math.min(value, 1e20)))));
}

/** A double that rounds to the same `f32` as the integer itself: the bits that it cannot hold leave a trace. */
function roundedToOdd(value: bigint): number {
  if (value < 0n) return -roundedToOdd(-value);
  return Number(value < 1n << 53n || (value & 0xfffn) === 0n ? value : (value & ~0xfffn) | 0x800n);
}

/** Works on the value's binary digits as text. */
export function bitFunction(name: BitFunction, { bits }: IntType, value: bigint, second: bigint): bigint {
  if (name === "mulHigh") return (value * second) >> BigInt(bits);
  const digits = value.toString(2).padStart(bits, "0");
  if (name === "popCount") return BigInt(digits.replaceAll("0", "").length);
  if (name === "leadingZeros") return BigInt(`${digits}1`.indexOf("1"));
  if (name === "trailingZeros") return BigInt(bits - 1 - digits.lastIndexOf("1"));
  if (name === "byteSwap") return BigInt(`0b${digits.match(/.{8}/g)?.reverse().join("")}`);
  const count = Number(second % BigInt(bits));
  const cut = name === "rotateLeft" ? count : bits - count;
  return BigInt(`0b${digits.slice(cut)}${digits.slice(0, cut)}`);
}
