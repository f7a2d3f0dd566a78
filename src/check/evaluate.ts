/** Constant evaluation: a tree-walking interpreter of typed expressions, by the rules of run time. */
import type { SourceRange } from "../diagnostics/source.ts";
import { integerToFloat, wrap } from "./numbers.ts";
import type { ArithmeticOp, CompareOp, Expr, ExprOf } from "./program.ts";
import { INVALID, type IntType, type Type, U8, unqualified } from "./types.ts";

/** Why an expression has no value at compile time. A null `reason` is an error that was reported before. */
export class NotConstant {
  readonly range: SourceRange;
  readonly reason: string | null;

  constructor(range: SourceRange, reason: string | null) {
    this.range = range;
    this.reason = reason;
  }
}

/** The value of an integer expression that is made of literals and constants, or null. */
export function constantInteger(expr: Expr): bigint | null {
  if (expr.kind === "int") return expr.value;
  const value = isArithmeticOnLiterals(expr) ? evaluate(expr) : null;
  return value !== null && "kind" in value && value.kind === "int" ? value.value : null;
}

function isArithmeticOnLiterals(expr: Expr): boolean {
  if (expr.kind === "arithmetic") return isArithmeticOnLiterals(expr.right) && isArithmeticOnLiterals(expr.left);
  if (expr.kind === "cast" || expr.kind === "negate" || expr.kind === "complement")
    return isArithmeticOnLiterals(expr.operand);
  return expr.kind === "int" && expr.type.kind === "int";
}

/** The result has only the nodes that `ConstantDecl.value` allows. */
export function evaluate(expr: Expr): Expr | NotConstant {
  try {
    return fold(expr);
  } catch (error) {
    if (error instanceof NotConstant) return error;
    throw error;
  }
}

function fold(expr: Expr): Expr {
  const { range, type } = expr;
  if (type === INVALID) throw new NotConstant(range, null);
  const int = (value: bigint | boolean): Expr => ({ kind: "int", range, type, value: BigInt(value) });
  switch (expr.kind) {
    case "int":
    case "float":
    case "string":
    case "null":
    case "constant":
      return expr;
    case "convert": {
      const operand = fold(expr.operand);
      return operand.kind === "int" || operand.kind === "float" ? { ...operand, type } : { ...expr, operand };
    }
    case "present":
      return { ...expr, operand: fold(expr.operand) };
    case "record":
      return { ...expr, fields: expr.fields.map(fold) };
    case "array":
      return { ...expr, elements: expr.elements.map(fold) };
    case "repeat":
      return { ...expr, value: fold(expr.value) };
    case "choice":
      return { ...expr, payload: expr.payload && fold(expr.payload) };
    case "slice":
      return foldSlice(expr);
    case "field":
    case "index":
    case "has":
      return select(expr, inner(expr.base));
    case "not":
      return int(scalar(expr.operand) === 0n);
    case "and":
      return int(scalar(expr.left) !== 0n && scalar(expr.right) !== 0n);
    case "or":
      return int(scalar(expr.left) !== 0n || scalar(expr.right) !== 0n);
    case "compare":
      return int(compare(expr.op, scalar(expr.left), scalar(expr.right)));
    case "cast":
      return number(expr, scalar(expr.operand));
    case "negate":
      return number(expr, -(scalar(expr.operand) as bigint));
    case "complement":
      return number(expr, ~(scalar(expr.operand) as bigint));
    case "arithmetic":
      return number(expr, arithmetic(expr, scalar(expr.left), scalar(expr.right)));
    default:
      throw new NotConstant(range, expr.kind === "call" ? "a call" : "this");
  }
}

/** The array becomes a constant of its own, so that the view lasts for the whole run. */
function foldSlice(expr: ExprOf<"slice">): Expr {
  const value = fold(expr.base);
  const { range, type } = value;
  const isWhole = unqualified(type).kind === "array" && expr.from === null && expr.to === null;
  if (!isWhole) throw new NotConstant(expr.range, "a slice");
  if (value.kind === "constant") return expr;
  return { ...expr, base: { kind: "constant", range, type, constant: { id: -1, name: "items", range, value } } };
}

/** The value of `expr` without the names, conversions and views around it. */
function inner(expr: Expr): Expr {
  let value = fold(expr);
  while (value.kind === "constant" || value.kind === "convert" || value.kind === "slice") {
    value = value.kind === "constant" ? value.constant.value : value.kind === "slice" ? value.base : value.operand;
  }
  return value;
}

type Scalar = bigint | number | string;

function scalar(expr: Expr): Scalar {
  const value = inner(expr);
  if (value.kind === "int" || value.kind === "float") return value.value;
  if (value.kind === "string") return value.bytes;
  throw new NotConstant(expr.range, "this");
}

function select(expr: Expr, base: Expr): Expr {
  const { range, type } = expr;
  if (expr.kind === "has") return { kind: "int", range, type, value: base.kind === "null" ? 0n : 1n };
  if (expr.kind === "field" && base.kind === "record") return base.fields[expr.index];
  const index = expr.kind === "index" ? Number(scalar(expr.index)) : -1;
  if (base.kind === "array" && index in base.elements) return base.elements[index];
  if (base.kind === "string" && index >= 0 && index < base.bytes.length) {
    return { kind: "int", range, type, value: BigInt(base.bytes.charCodeAt(index)) };
  }
  const length = base.type.kind === "array" && base.type.length.kind === "value" ? base.type.length.value : 0n;
  if (base.kind === "repeat" && index >= 0 && index < length) return base.value;
  throw new NotConstant(range, "an index that is out of bounds");
}

/** `value` converted to the type of `expr`. */
function number({ range, type }: Expr, value: Scalar): Expr {
  if (type.kind === "float") {
    const exact = typeof value === "bigint" ? integerToFloat(value, type.bits) : Number(value);
    return { kind: "float", range, type, value: type.bits === 32 ? Math.fround(exact) : exact };
  }
  const target = integerTypeOf(type);
  return {
    kind: "int",
    range,
    type,
    value: typeof value === "bigint" ? wrap(value, target) : saturate(Number(value), target),
  };
}

function integerTypeOf(type: Type): IntType {
  const bare = unqualified(type);
  return bare.kind === "int" ? bare : U8;
}

function saturate(value: number | bigint, { min, max }: IntType): bigint {
  if (Number.isNaN(value)) return 0n;
  return value <= min ? min : value >= max ? max : typeof value === "bigint" ? value : BigInt(Math.trunc(value));
}

export function compare(op: CompareOp, left: Scalar | boolean, right: Scalar | boolean): boolean {
  if (op === "==" || op === "!=") return (left === right) === (op === "==");
  if (op === "<" || op === ">") return op === "<" ? left < right : left > right;
  return op === "<=" ? left <= right : left >= right;
}

function arithmetic({ op, type, range }: ExprOf<"arithmetic">, left: Scalar, right: Scalar): Scalar {
  if (typeof left !== "bigint" || typeof right !== "bigint") return floatArithmetic(op, Number(left), Number(right));
  const target = integerTypeOf(type);
  if (op === "/" || op === "%") {
    if (right === 0n) throw new NotConstant(range, "a division by zero");
    if (right === -1n && left === target.min) throw new NotConstant(range, "a division that overflows");
  }
  if (op === "+|") return saturate(left + right, target);
  return exactArithmetic(op, left, op === "<<" || op === ">>" ? right % BigInt(target.bits) : right);
}

/** With no limit on the width. A divisor must not be zero. */
export function exactArithmetic(op: ArithmeticOp, left: bigint, right: bigint): bigint {
  switch (op) {
    case "+":
    case "+%":
    case "+|":
      return left + right;
    case "-":
      return left - right;
    case "*":
      return left * right;
    case "/":
      return left / right;
    case "%":
      return left % right;
    case "&":
      return left & right;
    case "|":
      return left | right;
    case "^":
      return left ^ right;
    case "<<":
      return left << right;
    case ">>":
      return left >> right;
  }
}

/** An `f64` has more than twice the digits of an `f32`, so rounding these results again to `f32` is still exact. */
function floatArithmetic(op: ArithmeticOp, left: number, right: number): number {
  if (op === "+" || op === "-") return op === "+" ? left + right : left - right;
  return op === "*" ? left * right : op === "/" ? left / right : left % right;
}
