/** Block and statement nodes to blocks and statements. */
import type { Arm, Block, Expr, IfStmt, Name, Stmt } from "../../syntax/ast.ts";
import { isPlace } from "../../syntax/statements.ts";
import { FLAGS, rejectNode } from "../model.ts";
import type { Vertex } from "../tree.ts";
import { type ConversionContext, IDENTIFIER, NUMBER } from "./context.ts";
import { toExpr } from "./expressions.ts";

/** The block under `owner`'s `edge`, which a graph may leave out if it is empty. */
export function toBlock(context: ConversionContext, owner: Vertex, edge: string): Block {
  const block = owner.optional(edge);
  if (block === null) return { ...context.range(owner), stmts: [] };
  const range = context.range(block);
  const stmts = context.nested(block, () => block.list("statement").map((stmt) => toStmt(context, stmt)));
  return { ...range, end: Math.max(range.end, stmts.at(-1)?.end ?? 0), stmts };
}

function toStmt(context: ConversionContext, vertex: Vertex): Stmt {
  const { node } = vertex;
  const range = context.range(vertex);
  const expr = (edge = "expr"): Expr => toExpr(context, vertex.one(edge));
  switch (node.kind) {
    case "Let": {
      const [name, type] = [context.name(vertex), context.type(vertex, "declaredType")];
      return { kind: "let", ...range, name, mutable: (node.flags & FLAGS.mutable) !== 0, type, value: expr() };
    }
    case "Assignment": {
      const target = expr("target");
      if (!isPlace(target)) rejectNode(node, "assigns to something that is no variable, field or element");
      return { kind: "assign", ...range, target, value: expr() };
    }
    case "If":
      return toIf(context, vertex);
    case "While":
      return { kind: "while", ...range, condition: expr(), body: toBlock(context, vertex, "then") };
    case "For": {
      const name = context.name(vertex);
      return {
        kind: "for",
        ...range,
        name,
        from: expr(),
        to: expr("rangeEnd"),
        body: toBlock(context, vertex, "then"),
      };
    }
    case "Match": {
      const arms = context.nested(vertex, () => vertex.list("arm").map((arm) => toArm(context, arm)));
      return { kind: "match", ...range, subject: expr(), arms };
    }
    case "Return":
      return { kind: "return", ...range, value: vertex.optional("expr") && expr() };
    case "Raise":
      return { kind: "raise", ...range, error: context.name(vertex) };
    case "Break":
      return { kind: "break", ...range };
    case "Continue":
      return { kind: "continue", ...range };
    case "Defer":
      return { kind: "defer", ...range, value: expr() };
    case "Check":
      return { kind: "checkStmt", ...range, value: expr() };
    default: {
      const value = expr();
      const expects = value.kind === "call" && value.callee.kind === "name" && value.callee.name === "expect";
      if (expects && value.args.length === 1) return { kind: "expect", ...range, value: value.args[0] };
      return { kind: "expr", ...range, value };
    }
  }
}

/** An `else` block that holds only an If is the next branch, so a chain of any length needs no recursion. */
function toIf(context: ConversionContext, first: Vertex): IfStmt {
  const branches: IfStmt["branches"][number][] = [];
  for (let vertex = first; ; ) {
    branches.push({ condition: toExpr(context, vertex.one("expr")), body: toBlock(context, vertex, "then") });
    const rest = vertex.optional("else");
    const only = rest?.links.length === 1 ? rest.links[0].child : null;
    if (only?.node.kind !== "If") {
      return { kind: "if", ...context.range(first), branches, otherwise: rest && toBlock(context, vertex, "else") };
    }
    vertex = only;
  }
}

function toArm(context: ConversionContext, vertex: Vertex): Arm {
  const pattern = (at: Vertex, text: string): Name => {
    if (!IDENTIFIER.test(text) && !NUMBER.test(text)) rejectNode(at.node, `has '${text}' where a pattern belongs`);
    return { ...context.range(at), text };
  };
  const { name, value } = vertex.node;
  const [rangeEnd, guard] = [vertex.optional("rangeEnd"), vertex.optional("guard")];
  return {
    ...context.range(vertex),
    pattern: pattern(vertex, name),
    rangeEnd: rangeEnd && pattern(rangeEnd, rangeEnd.node.value),
    binding: value === "" ? null : context.name(vertex, value),
    guard: guard && toExpr(context, guard),
    body: toBlock(context, vertex, "body"),
  };
}
