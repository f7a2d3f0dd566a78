/**
 * Bidirectional type checking: sends each kind of expression, with the type expected of it, to the file that types it.
 */
import type * as ast from "../../syntax/ast.ts";
import { evaluateMeta } from "../meta.ts";
import type { Expr } from "../program.ts";
import { BOOL, CHAR, STRING, type Type } from "../types.ts";
import { checkArray, checkRecordLiteral, checkRepeat } from "./aggregates.ts";
import type { BodyChecker } from "./body.ts";
import { checkCall } from "./calls.ts";
import { integer } from "./checked.ts";
import { checkHandler } from "./handlers.ts";
import { checkNull, checkNumber } from "./literals.ts";
import { checkMember, checkName } from "./names.ts";
import { checkBinary, checkCast, checkUnary } from "./operators.ts";
import { checkBorrow, checkIndex, checkSlice } from "./places.ts";

export function checkExpression(body: BodyChecker, node: ast.Expr, expected: Type | null): Expr {
  switch (node.kind) {
    case "name":
      return checkName(body, node);
    case "number":
      return checkNumber(body, node, expected);
    case "binary":
      return checkBinary(body, node, expected);
    case "member":
      return checkMember(body, node);
    case "index":
      return checkIndex(body, node);
    case "call":
      return checkCall(body, node, expected, false);
    case "cast":
      return checkCast(body, node);
    case "unary":
      return checkUnary(body, node, expected);
    case "string":
      return { kind: "string", range: node, type: STRING, bytes: node.bytes };
    case "char":
      return integer(node, CHAR, BigInt(node.byte));
    case "bool":
      return integer(node, BOOL, node.value ? 1n : 0n);
    case "null":
      return checkNull(body, node, expected);
    case "slice":
      return checkSlice(body, node);
    case "borrow":
      return checkBorrow(body, node, expected);
    case "check":
    case "rescue":
      return checkHandler(body, node, expected);
    case "meta":
      return evaluateMeta(node, body.scope, (name) => body.variable(name) !== undefined);
    case "recordLiteral":
      return checkRecordLiteral(body, node, expected);
    case "array":
      return checkArray(body, node, expected);
    case "repeat":
      return checkRepeat(body, node, expected);
  }
}
