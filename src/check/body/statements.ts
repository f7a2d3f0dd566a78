/** Types statements. */
import type * as ast from "../../syntax/ast.ts";
import { isInteger } from "../facts.ts";
import type { Block, Expr, Local, Stmt } from "../program.ts";
import { BOOL, INVALID, VOID } from "../types.ts";
import { quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { type CoercionSite, checkAs } from "./conversions.ts";
import { checkHandler, requireRaises } from "./handlers.ts";
import { checkMatch } from "./match.ts";
import { checkPair } from "./operators.ts";
import { checkTarget } from "./places.ts";

const ASSIGNED: CoercionSite = { code: "TYP002", describe: () => "the assigned value" };
const RETURNED: CoercionSite = { code: "TYP003", describe: () => "the returned value", wraps: true };
const EXPECTED: CoercionSite = { code: "TYP001", describe: () => "the operand of 'expect'" };

export function checkStatement(body: BodyChecker, node: ast.Stmt): Stmt {
  switch (node.kind) {
    case "let": {
      const type = body.type(node.type);
      const value = checkAs(body, node.value, type, {
        code: "TYP002",
        describe: () => `the value of '${node.name.text}'`,
      });
      return { kind: "let", range: node, local: body.declare(node.name, type, "variable", node.mutable), value };
    }
    case "assign": {
      const target = checkTarget(body, node.target);
      return { kind: "assign", range: node, target, value: checkAs(body, node.value, target.type, ASSIGNED) };
    }
    case "if": {
      const branches = node.branches.map((branch) => ({
        condition: checkCondition(body, branch.condition),
        body: body.block(branch.body),
      }));
      return { kind: "if", range: node, branches, otherwise: node.otherwise && body.block(node.otherwise) };
    }
    case "while":
      return {
        kind: "while",
        range: node,
        condition: checkCondition(body, node.condition),
        body: checkLoop(body, node.body),
      };
    case "for":
      return checkFor(body, node);
    case "match":
      return checkMatch(body, node);
    case "return":
      return { kind: "return", range: node, value: checkResult(body, node) };
    case "raise":
      if (requireRaises(body, node, "raise")) body.uses.raised.push(node.error);
      return { kind: "raise", range: node, error: node.error.text };
    case "break":
    case "continue":
      if (body.loopDepth > 0) return { kind: node.kind, range: node };
      return {
        kind: "expr",
        range: node,
        value: body.fail(node.kind === "break" ? "TYP012" : "TYP013", node, `'${node.kind}' is outside every loop`),
      };
    case "checkStmt":
      return { kind: "expr", range: node, value: checkHandler(body, node, null) };
    case "expect":
      return { kind: "expect", range: node, value: checkAs(body, node.value, BOOL, EXPECTED) };
    case "expr":
    case "defer":
      return { kind: node.kind, range: node, value: body.expr(node.value, null) };
  }
}

function checkCondition(body: BodyChecker, node: ast.Expr): Expr {
  const condition = body.value(node, BOOL);
  const { type } = condition;
  if (type === BOOL || type === INVALID) return condition;
  const help =
    type.kind === "maybe" ? { help: "test '.has'" } : isInteger(type) ? { help: "compare it, as with '!= 0'" } : {};
  return body.fail("TYP010", node, "a condition must be a 'Bool'", { actual: quoted(type), ...help }, [condition]);
}

function checkLoop(body: BodyChecker, node: ast.Block, open?: () => void): Block {
  body.loopDepth++;
  const block = body.block(node, open);
  body.loopDepth--;
  return block;
}

function checkFor(body: BodyChecker, node: ast.ForStmt): Stmt {
  const { left: from, right: to } = checkPair(body, node.from, node.to, null);
  let type = to.type === INVALID ? INVALID : from.type;
  if (type !== INVALID && (!isInteger(type) || type !== to.type)) {
    type = body.fail("TYP014", node.from, "the bounds of a 'for' must be integers of one type", {
      actual: `${quoted(from.type)} and ${quoted(to.type)}`,
    }).type;
  }
  const counters: Local[] = [];
  const block = checkLoop(body, node.body, () => counters.push(body.declare(node.name, type, "counter")));
  return { kind: "for", range: node, local: counters[0], from, to, body: block };
}

function checkResult(body: BodyChecker, node: ast.ReturnStmt): Expr | null {
  const result = body.func?.result ?? INVALID;
  if (node.value !== null) return checkAs(body, node.value, result, RETURNED);
  if (result === VOID || result === INVALID) return null;
  return body.fail("TYP003", node, "this 'return' needs a value", { expected: quoted(result) });
}

/** Whether every path through `block` returns or raises. A loop never counts. */
export function exits(block: Block): boolean {
  return block.stmts.some((stmt) => {
    if (stmt.kind === "if") {
      return stmt.otherwise !== null && exits(stmt.otherwise) && stmt.branches.every((branch) => exits(branch.body));
    }
    if (stmt.kind !== "match") return stmt.kind === "return" || stmt.kind === "raise";
    const blocks = [...stmt.arms.map((arm) => arm.body), ...(stmt.fallback === null ? [] : [stmt.fallback])];
    return blocks.length > 0 && blocks.every(exits);
  });
}
