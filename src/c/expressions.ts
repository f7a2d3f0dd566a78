/** Integer constant expressions (C17 6.6), by precedence climbing, with C's promotions and conversions. */
import type { CTarget, IntegerName } from "./api.ts";
import { CCursor, Unreadable } from "./cursor.ts";
import type { Budget } from "./limits.ts";
import { isName } from "./tokens.ts";
import { bitsOf, type CType, charIsSigned, longBits } from "./types.ts";

export interface CConstant {
  readonly type: IntegerName | "Bool";
  readonly value: bigint;
}

export interface EvaluationContext {
  readonly target: CTarget;
  readonly budget: Budget;
  /** In the condition of an `#if`, every integer has 64 bits. */
  readonly isCondition: boolean;
  /** The value of a name, which may go on to read its operands. */
  valueOf(name: string, cursor: CCursor): CConstant | undefined;
  /** Reads the name of a type, if one starts here. */
  typeName(cursor: CCursor): CType | null;
}

const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
const PRECEDENCE = new Map(LEVELS.flatMap((ops, level) => ops.split(" ").map((op) => [op, level] as const)));

const OPERATIONS: Readonly<Record<string, (left: bigint, right: bigint) => bigint | boolean>> = {
  "|": (left, right) => left | right,
  "^": (left, right) => left ^ right,
  "&": (left, right) => left & right,
  "==": (left, right) => left === right,
  "!=": (left, right) => left !== right,
  "<": (left, right) => left < right,
  ">": (left, right) => left > right,
  "<=": (left, right) => left <= right,
  ">=": (left, right) => left >= right,
  "+": (left, right) => left + right,
  "-": (left, right) => left - right,
  "*": (left, right) => left * right,
  "/": (left, right) => left / right,
  "%": (left, right) => left % right,
};

const INTEGER = /^(0x[\da-f]{1,32}|0b[01]{1,128}|0[0-7]{0,32}|[1-9]\d{0,31})(u?(?:l|ll|i64)?|ll?u)$/i;
const CHARACTER = /^'(?:([^\\'])|\\([0-7]{1,3})|\\x([\da-fA-F]{1,2})|\\([abtnvfr\\'"?]))'$/;

/** The letters of the escapes for the codes 7 to 13. */
const CONTROL_ESCAPES = "abtnvfr";

export function convert(value: bigint, type: CConstant["type"]): CConstant {
  if (type === "Bool") return { type, value: BigInt(value !== 0n) };
  return { type, value: (type[0] === "i" ? BigInt.asIntN : BigInt.asUintN)(bitsOf(type), value) };
}

/** The value with the first of these types that holds it. */
export function fitting(value: bigint, types: readonly IntegerName[]): CConstant | null {
  const type = types.find((candidate) => convert(value, candidate).value === value);
  return type === undefined ? null : { type, value };
}

/** Null if the tokens are no integer constant expression. A cast to a pointer gives a `usize`. */
export function evaluate(tokens: readonly string[], surroundings: EvaluationContext): CConstant | null {
  const cursor = new CCursor(tokens);
  try {
    const value = new Evaluator(cursor, surroundings).conditional(true);
    return cursor.done ? value : null;
  } catch (error) {
    if (error instanceof Unreadable) return null;
    throw error;
  }
}

/** An operand that is not `live` is one that C skips, so a division by zero there is no fault. */
class Evaluator {
  private readonly cursor: CCursor;
  private readonly around: EvaluationContext;
  private readonly int: IntegerName;
  private sawPointer = false;

  constructor(cursor: CCursor, around: EvaluationContext) {
    this.cursor = cursor;
    this.around = around;
    this.int = around.isCondition ? "i64" : "i32";
  }

  conditional(live: boolean): CConstant {
    return this.around.budget.nested(() => {
      const test = this.binary(0, live);
      if (!this.cursor.accept("?")) return test;
      const holds = test.value !== 0n;
      const first = this.conditional(live && holds);
      this.cursor.expect(":");
      const second = this.conditional(live && !holds);
      return convert((holds ? first : second).value, this.common(first, second));
    });
  }

  private binary(lowest: number, live: boolean): CConstant {
    let left = this.unary(live);
    for (;;) {
      const level = PRECEDENCE.get(this.cursor.peek()) ?? -1;
      if (level < lowest) return left;
      const op = this.cursor.next();
      const isDecided = (op === "&&" && left.value === 0n) || (op === "||" && left.value !== 0n);
      const right = this.binary(level + 1, live && !isDecided);
      if (op === "&&" || op === "||") left = this.truth((isDecided ? left : right).value !== 0n);
      else left = this.apply(op, left, right, live);
    }
  }

  private apply(op: string, left: CConstant, right: CConstant, live: boolean): CConstant {
    // The sum of a pointer and a number depends on the size of what it points to.
    if (this.sawPointer) this.cursor.fail();
    const shifts = op === "<<" || op === ">>";
    const type = shifts ? this.promoted(left) : this.common(left, right);
    const isUndefined = shifts
      ? right.value < 0n || right.value >= bitsOf(type)
      : (op === "/" || op === "%") && right.value === 0n;
    if (isUndefined) return live ? this.cursor.fail() : { type, value: 0n };
    if (shifts) return convert(op === "<<" ? left.value << right.value : left.value >> right.value, type);
    const result = OPERATIONS[op](convert(left.value, type).value, convert(right.value, type).value);
    return typeof result === "boolean" ? this.truth(result) : convert(result, type);
  }

  private unary(live: boolean): CConstant {
    const { cursor, around } = this;
    const operand = (isLive = live): CConstant => around.budget.nested(() => this.unary(isLive));
    const text = cursor.next();
    if (text === "!") return this.truth(operand().value === 0n);
    if (text === "+" || text === "-" || text === "~") {
      const inner = operand();
      return convert(text === "+" ? inner.value : text === "-" ? -inner.value : ~inner.value, this.promoted(inner));
    }
    if (text === "(") {
      const type = around.typeName(cursor);
      const inner = type ?? this.conditional(live);
      cursor.expect(")");
      return "kind" in inner ? this.cast(operand().value, inner) : inner;
    }
    if (text === "sizeof" && !around.isCondition) return this.sizeOf();
    return (isName(text) ? around.valueOf(text, cursor) : this.literal(text)) ?? cursor.fail();
  }

  private cast(value: bigint, type: CType): CConstant {
    this.sawPointer ||= type.kind === "pointer";
    if (type.kind === "pointer") return convert(value, "usize");
    if (type.kind !== "scalar" || type.name === "f32" || type.name === "f64") return this.cursor.fail();
    return convert(value, type.char === "signed" ? "i8" : type.name);
  }

  private sizeOf(): CConstant {
    this.cursor.expect("(");
    const type = this.around.typeName(this.cursor);
    this.cursor.expect(")");
    const bits = type?.kind === "scalar" ? bitsOf(type.name) : type?.kind === "pointer" ? 64 : this.cursor.fail();
    return { type: "usize", value: BigInt(bits / 8) };
  }

  private literal(text: string): CConstant | null {
    const { target, isCondition } = this.around;
    const character = CHARACTER.exec(text);
    if (character !== null) {
      const [, plain, octal, hex, escaped = plain] = character;
      const control = plain === undefined ? CONTROL_ESCAPES.indexOf(escaped) : -1;
      const code =
        octal || hex ? parseInt(octal ?? hex, octal ? 8 : 16) : control < 0 ? escaped.charCodeAt(0) : 7 + control;
      return { type: this.int, value: convert(BigInt(code), charIsSigned(target) ? "i8" : "u8").value };
    }
    const [, digits, suffix] = INTEGER.exec(text.toLowerCase()) ?? [];
    if (digits === undefined) return null;
    const least = isCondition || /ll|i64/.test(suffix) ? 64 : suffix.includes("l") ? longBits(target) : 32;
    const types: IntegerName[] = suffix.includes("u")
      ? ["u32", "u64"]
      : digits[0] === "0"
        ? ["i32", "u32", "i64", "u64"]
        : ["i32", "i64", "u64"];
    const wide = types.filter((type) => bitsOf(type) >= least);
    return fitting(BigInt(digits.replace(/^0(?=\d)/, "0o")), wide);
  }

  private truth(holds: boolean): CConstant {
    return { type: this.int, value: BigInt(holds) };
  }

  private promoted({ type }: CConstant): IntegerName {
    return type === "Bool" || bitsOf(type) < 32 ? this.int : type;
  }

  /** The usual arithmetic conversions: the wider type, or of two as wide the unsigned one. */
  private common(left: CConstant, right: CConstant): IntegerName {
    const [first, second] = [this.promoted(left), this.promoted(right)];
    if (bitsOf(first) !== bitsOf(second)) return bitsOf(first) > bitsOf(second) ? first : second;
    return first[0] === "u" || second[0] !== "u" ? first : second;
  }
}
