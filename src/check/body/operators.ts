/** Unary and binary operators, and casts. */
import type * as ast from "../../syntax/ast.ts";
import { constantInteger } from "../evaluate.ts";
import { hasEquality, isBytes, isInteger, isNumber } from "../facts.ts";
import type { Expr } from "../program.ts";
import { BOOL, INVALID, type Type, typeName, U8, U64 } from "../types.ts";
import { quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { invalid } from "./checked.ts";
import { tryConvert } from "./conversions.ts";
import { checkNumber, isArithmetic, isUntyped, literalType } from "./literals.ts";

export function checkUnary(body: BodyChecker, node: ast.UnaryExpr, expected: Type | null): Expr {
  const { op } = node;
  if (op === "!") return { kind: "not", range: node, type: BOOL, operand: checkBool(body, node.operand, op) };
  if (op === "-" && node.operand.kind === "number") return checkNumber(body, node.operand, expected, node);
  const operand = body.value(node.operand, literalType(expected));
  const { type } = operand;
  if (type === INVALID) return operand;
  if (op === "~" ? !isInteger(type) : !isNumber(type)) {
    return wrongOperand(body, node, op, op === "~" ? "an integer" : "a number", [operand]);
  }
  return { kind: op === "+" ? "cast" : op === "-" ? "negate" : "complement", range: node, type, operand };
}

function wrongOperand(body: BodyChecker, node: ast.Expr, op: string, expected: string, operands: Expr[]): Expr {
  const { type } = operands[0];
  const help =
    type.kind === "char"
      ? "convert the 'char' with 'as u8'"
      : type.kind === "maybe"
        ? "test '.has' and read '.value'"
        : type.kind === "choice"
          ? "tell the cases of a choice apart with 'match'"
          : null;
  const details = { expected, ...(help === null ? {} : { help }) };
  return body.fail("TYP002", node, `'${op}' cannot be applied to ${quoted(type)}`, details, operands);
}

function checkBool(body: BodyChecker, node: ast.Expr, op: string): Expr {
  const operand = body.value(node, BOOL);
  return operand.type === BOOL || operand.type === INVALID
    ? operand
    : wrongOperand(body, node, op, "'Bool'", [operand]);
}

export function checkBinary(body: BodyChecker, node: ast.BinaryExpr, expected: Type | null): Expr {
  const { op } = node;
  if (op === "&&" || op === "||") {
    const left = checkBool(body, node.left, op);
    return { kind: op === "&&" ? "and" : "or", range: node, type: BOOL, left, right: checkBool(body, node.right, op) };
  }
  if (op === "<<" || op === ">>") return checkShift(body, node, op, literalType(expected));
  const arithmetic = isArithmetic(op);
  const { left, right } = checkPair(body, node.left, node.right, arithmetic ? literalType(expected) : null);
  const { type } = left;
  if (type === INVALID || right.type === INVALID) return invalid(node, [left, right]);
  const equality = op === "==" || op === "!=";
  if (equality && isBytes(type) && isBytes(right.type)) {
    return { kind: "compare", range: node, type: BOOL, op, left: asBytes(body, left), right: asBytes(body, right) };
  }
  if (type !== right.type) {
    const numeric = [type, right.type].every((each) => isNumber(each) || each.kind === "char");
    const help = numeric ? { help: `convert one side, as with 'as ${typeName(type)}'` } : {};
    const details = {
      expected: "two operands of one type",
      actual: `${quoted(type)} and ${quoted(right.type)}`,
      ...help,
    };
    return body.fail("TYP002", node, `the operands of '${op}' have different types`, details, [left, right]);
  }
  if (equality) {
    if (type.kind === "param") body.uses.compared.push(left);
    else if (!hasEquality(type)) {
      return wrongOperand(body, node, op, "numbers, 'Bool', 'char', enums, strings or byte spans", [left, right]);
    }
  } else if (op === "+%" || op === "+|" || op === "&" || op === "|" || op === "^") {
    if (!isInteger(type)) return wrongOperand(body, node, op, "integers", [left, right]);
  } else if (!isNumber(type)) return wrongOperand(body, node, op, "numbers", [left, right]);
  if (arithmetic) return { kind: "arithmetic", range: node, type, op, left, right };
  return { kind: "compare", range: node, type: BOOL, op, left, right };
}

function asBytes(body: BodyChecker, operand: Expr): Expr {
  return tryConvert(body, operand, body.types.span(U8, false), false) as Expr;
}

interface Operands {
  readonly left: Expr;
  readonly right: Expr;
}

/** Two operands that should have one type. One that is made of plain literals takes the type of the other. */
export function checkPair(body: BodyChecker, first: ast.Expr, second: ast.Expr, expected: Type | null): Operands {
  if (first.kind !== "name" && !isUntyped(second) && isUntyped(first)) {
    const right = body.value(second, expected);
    return { left: body.value(first, right.type), right };
  }
  const left = body.value(first, first.kind === "null" ? null : expected);
  return { left, right: body.value(second, second.kind === "null" && left.type !== INVALID ? null : left.type) };
}

function checkShift(body: BodyChecker, node: ast.BinaryExpr, op: "<<" | ">>", expected: Type | null): Expr {
  const left = body.value(node.left, expected);
  const right = body.value(node.right, isUntyped(node.right) ? U64 : null);
  const { type } = left;
  const operands = [left, right];
  if (type === INVALID || right.type === INVALID) return invalid(node, operands);
  if (!isInteger(type)) return wrongOperand(body, node, op, "an integer", operands);
  if (!isInteger(right.type) || (right.type.kind === "int" && right.type.signed)) {
    const details = { expected: "an unsigned integer or a plain literal", actual: quoted(right.type) };
    return body.fail("TYP002", node.right, "the count of a shift has the wrong type", details, operands);
  }
  const count = constantInteger(right);
  if (count !== null && type.kind === "int" && count >= type.bits) {
    const details = { expected: `0 to ${type.bits - 1}`, actual: String(count) };
    return body.fail("TYP002", node.right, `this count is too large for a shift of ${quoted(type)}`, details, operands);
  }
  return { kind: "arithmetic", range: node, type, op, left, right };
}

export function checkCast(body: BodyChecker, node: ast.CastExpr): Expr {
  const operand = body.value(node.operand, null);
  const type = body.type(node.type);
  const casts = (side: Type): boolean => isNumber(side) || side.kind === "char" || side === INVALID;
  if (casts(operand.type) && casts(type)) return { kind: "cast", range: node, type, operand };
  const details = { expected: "an integer, a float or a 'char' on both sides of 'as'" };
  return body.fail("TYP017", node, `${quoted(operand.type)} cannot be cast to ${quoted(type)}`, details, [operand]);
}
