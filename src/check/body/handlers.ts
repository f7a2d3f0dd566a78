/** `check` and `rescue`. Whether a call is really fallible is inferred for the whole program, in `errors.ts`. */
import type * as ast from "../../syntax/ast.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import type { Expr } from "../program.ts";
import { INVALID, type Type, unqualified } from "../types.ts";
import { quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { checkCall } from "./calls.ts";
import { invalid } from "./checked.ts";
import { checkAs } from "./conversions.ts";

type Handler = ast.PrefixExpr | ast.RescueExpr | ast.ExprStmt;

/** Reports a `raise` or a `check` that has nowhere to send its error. */
export function requireRaises(body: BodyChecker, range: Expr["range"], keyword: string): boolean {
  const { func } = body;
  if (func?.raises) return true;
  body.fail("ERR001", range, `'${keyword}' is allowed only in a function that is declared 'raises'`, {
    help: `${func === null ? "use" : `add 'raises' to '${func.name}', or use`} 'rescue' to handle the failure here`,
  });
  return false;
}

export function checkHandler(body: BodyChecker, node: Handler, expected: Type | null): Expr {
  const handler = node.kind === "rescue" ? "rescue" : "check";
  const inner = "value" in node ? node.value : node.operand;
  // The language does not infer the generic arguments of a function from the type that a `check` of it should have.
  const hint = handler === "check" && inner.kind === "call" && inner.callee.kind === "name" ? null : expected;
  const operand = inner.kind === "call" ? checkCall(body, inner, hint, true) : body.value(inner, null);
  const fallbackOf = (type: Type): Expr | null =>
    node.kind === "rescue"
      ? checkAs(body, node.fallback, type, { code: "TYP002", describe: () => "the fallback" })
      : null;
  const type = unqualified(operand.type);
  const last = body.uses.raisingCalls.at(-1);
  const raising = last?.call === operand ? last : null;
  if (raising !== null) raising.handler = handler;
  // A function with plain `raises` may be infallible, and then its `Maybe` is what gets handled.
  const mayFail = raising !== null && (type.kind !== "maybe" || isKnownFallible(body, raising.callee));
  const returnsMaybe = body.func !== null && unqualified(body.func.result).kind === "maybe";
  const returnsNull = body.inLibrary && returnsMaybe && !mayFail && type.kind === "maybe";
  const allowed = handler === "rescue" || returnsNull || requireRaises(body, node, "check");
  if (mayFail)
    return { kind: "handle", range: node, type: operand.type, call: operand, fallback: fallbackOf(operand.type) };
  if (type.kind === "maybe" && raising !== null && body.doubtful.has(raising.callee)) {
    return invalid(node, [operand, fallbackOf(INVALID) ?? invalid(node)]);
  }
  if (type.kind === "maybe") {
    if (raising !== null) raising.unwrapped = true;
    body.uses.checksMaybe ||= handler === "check" && !returnsMaybe;
    if (node.kind === "checkStmt" && !returnsMaybe && allowed) {
      body.fail("ERR001", node, "a 'check' statement on a 'Maybe' needs a function that returns a 'Maybe'", {
        help: "test '.has' instead",
      });
    }
    return { kind: "unwrap", range: node, type: type.inner, operand, fallback: fallbackOf(type.inner) };
  }
  const isWrite = operand.kind === "stream" && operand.stream !== "in";
  if (isWrite && handler === "check") {
    body.uses.writesStream = true;
    return operand;
  }
  const operands = [operand, fallbackOf(INVALID) ?? invalid(node)];
  if (type === INVALID || !allowed) {
    // What was meant may well have been fallible, and callers that think so should get no error.
    if (body.context.damage.exists) body.uses.failsInDoubt ||= handler === "check";
    else body.uses.writesStream ||= handler === "check";
    return invalid(node, operands);
  }
  if (isWrite) return body.fail("ERR001", node, "a stream write cannot be rescued", { help: "use 'check'" }, operands);
  const details = { expected: "a fallible call or a 'Maybe'", actual: quoted(type), help: `remove '${handler}'` };
  return body.fail("ERR001", node, `the operand of '${handler}' cannot fail`, details, operands);
}

function isKnownFallible(body: BodyChecker, callee: FunctionSymbol): boolean {
  return callee.node.raises?.errors !== null || callee.node.body === null || body.fallible.has(callee);
}
