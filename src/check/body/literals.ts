/** Number literals and `null`, which take their types from what is expected. */
import type * as ast from "../../syntax/ast.ts";
import { isNumber } from "../facts.ts";
import { hasSuffix, readFloat, readInteger, wrap } from "../numbers.ts";
import type { Expr } from "../program.ts";
import { F32, F64, I32, INVALID, type Type, unqualified } from "../types.ts";
import { quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { integer, invalid } from "./checked.ts";

/** The type that a literal should have where `expected` is: a literal is never itself a `Maybe`. */
export function literalType(expected: Type | null): Type | null {
  if (expected === null) return null;
  const type = unqualified(expected);
  return type.kind === "maybe" ? unqualified(type.inner) : type;
}

/** Whether only unsuffixed literals decide its type, so that it can take that of another operand. */
export function isUntyped(node: ast.Expr): boolean {
  if (node.kind === "number") return !hasSuffix(node.text);
  if (node.kind === "unary") return node.op !== "!" && isUntyped(node.operand);
  if (node.kind !== "binary" || !isArithmetic(node.op)) return false;
  return (node.op === "<<" || node.op === ">>" || isUntyped(node.right)) && isUntyped(node.left);
}

const NOT_ARITHMETIC: ReadonlySet<string> = new Set(["==", "!=", "<", "<=", ">", ">=", "&&", "||"]);

export function isArithmetic(op: ast.BinaryOp): op is ast.ArithmeticOp {
  return !NOT_ARITHMETIC.has(op);
}

/** `minus` is the `-` before it, if there is one: the least value of a type has no positive twin. */
export function checkNumber(body: BodyChecker, node: ast.NumberExpr, expected: Type | null, minus?: ast.Expr): Expr {
  const { text } = node;
  const range = minus ?? node;
  const wanted = literalType(expected);
  if (text.includes(".")) return checkFloat(body, node, wanted, minus);
  const literal = readInteger(text);
  if (literal === null) {
    return body.fail("TYP015", node, "this is not a well-formed integer", {
      expected: "digits with single '_' between them, as in '1_000', '0xff' or '255_u8'",
      ...(/^\d+[eE]/.test(text) ? { help: "a float needs a '.', as in '1.0e5'" } : {}),
    });
  }
  const { value, suffix } = literal;
  if (suffix === null && wanted === INVALID) return invalid(range);
  if (suffix === null && wanted?.kind === "param" && isNumber(wanted)) {
    const operand = integer(node, wanted, value);
    return minus === undefined ? operand : { kind: "negate", range, type: wanted, operand };
  }
  const type = suffix ?? (wanted?.kind === "int" ? wanted : I32);
  if (value > (minus !== undefined && type.signed ? -type.min : type.max)) {
    return body.fail("TYP016", range, `this literal does not fit ${quoted(type)}`, {
      expected: `${type.min} to ${type.max}`,
      ...(type.bits < 64 && wanted !== type && suffix === null ? { help: "give it a suffix, such as '_i64'" } : {}),
    });
  }
  return integer(range, type, minus === undefined ? value : wrap(-value, type));
}

function checkFloat(body: BodyChecker, node: ast.NumberExpr, wanted: Type | null, minus?: ast.Expr): Expr {
  const type = wanted === F32 ? F32 : F64;
  const value = readFloat(node.text, type.bits);
  if (value === null) {
    return body.fail("TYP019", node, "this is not a well-formed float", {
      expected: "digits on both sides of the '.', and no suffix, as in '1.5' or '2.0e-3'",
    });
  }
  if (!Number.isFinite(value)) return body.fail("TYP020", node, `this literal is too large for ${quoted(type)}`);
  return { kind: "float", range: minus ?? node, type, value: minus === undefined ? value : -value };
}

export function checkNull(body: BodyChecker, node: ast.Expr, expected: Type | null): Expr {
  const type = expected === null ? null : unqualified(expected);
  if (type?.kind === "maybe") return { kind: "null", range: node, type };
  if (type === INVALID) return invalid(node);
  return body.fail("TYP011", node, "'null' can stand only where a 'Maybe' is expected", {
    ...(type === null ? { help: "to test a 'Maybe', use '.has'" } : { expected: quoted(type) }),
  });
}
