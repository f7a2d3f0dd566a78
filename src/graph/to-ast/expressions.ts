/** Expression nodes to expressions. `depth` is the number of operations above a node. */
import type { BinaryOp, Expr } from "../../syntax/ast.ts";
import { MAX_EXPRESSION_DEPTH } from "../../syntax/limits.ts";
import { precedenceOf } from "../../syntax/tokens.ts";
import { FLAGS, rejectNode } from "../model.ts";
import type { Vertex } from "../tree.ts";
import { type ConversionContext, NUMBER } from "./context.ts";

export function toExpr(context: ConversionContext, vertex: Vertex, depth = 0): Expr {
  if (vertex.optional("typeArg") !== null && vertex.node.kind !== "Call" && vertex.node.kind !== "MethodCall") {
    rejectNode(vertex.node, "has generic arguments, but is not called");
  }
  return convert(context, vertex, depth);
}

function convert(context: ConversionContext, vertex: Vertex, depth: number): Expr {
  const { node } = vertex;
  if (depth > MAX_EXPRESSION_DEPTH) {
    rejectNode(node, `lies in too long an expression: the limit is a depth of ${MAX_EXPRESSION_DEPTH} operations`);
  }
  const range = context.range(vertex);
  const chained = (): Expr => toExpr(context, vertex.one("left"), depth + 1);
  const inner = (child: Vertex): Expr => toInner(context, child, depth);
  switch (node.kind) {
    case "Identifier":
      return { kind: "name", ...range, name: context.name(vertex).text };
    case "Literal":
      return toLiteral(context, vertex);
    case "FieldAccess":
      return { kind: "member", ...range, base: chained(), name: context.name(vertex).text };
    case "IndexAccess":
      return { kind: "index", ...range, base: chained(), index: inner(vertex.one("right")) };
    case "Slice": {
      const [from, to] = [vertex.optional("arg", 0), vertex.optional("arg", 1)];
      return { kind: "slice", ...range, base: chained(), from: from && inner(from), to: to && inner(to) };
    }
    case "Call":
    case "MethodCall":
      return vertex.optional("right") === null ? toCall(context, vertex, depth) : toOperation(context, vertex, depth);
    case "Cast":
      return { kind: "cast", ...range, operand: chained(), type: context.parsedType(vertex, node.name || node.type) };
    case "Borrow":
      return {
        kind: "borrow",
        ...range,
        mutable: (node.flags & FLAGS.mutable) !== 0,
        operand: inner(vertex.one("left")),
      };
    case "Rescue":
      return { kind: "rescue", ...range, operand: inner(vertex.one("left")), fallback: inner(vertex.one("right")) };
    case "ShapeLiteral": {
      const fields = vertex
        .list("field")
        .map((init) => ({ name: context.name(init), value: inner(init.one("value")) }));
      return { kind: "recordLiteral", ...range, name: context.name(vertex), fields };
    }
    case "ArrayLiteral": {
      const elements = vertex.list("arg").map(inner);
      if (node.value !== "repeat") return { kind: "array", ...range, elements };
      const [value, count] = elements;
      if (elements.length === 2 && (count.kind === "number" || count.kind === "name")) {
        return { kind: "repeat", ...range, value, count };
      }
      return rejectNode(node, "needs a value, and a count that is a number or a name");
    }
    default:
      return { kind: node.kind === "Meta" ? "meta" : "check", ...range, operand: inner(vertex.one("left")) };
  }
}

function toInner(context: ConversionContext, child: Vertex, depth: number): Expr {
  return context.nested(child, () => toExpr(context, child, depth + 1));
}

function toLiteral(context: ConversionContext, vertex: Vertex): Expr {
  const { type, value } = vertex.node;
  const range = context.range(vertex);
  if (type === "String") return { kind: "string", ...range, bytes: value };
  if (type === "char") {
    if (/^\d+$/.test(value) && Number(value) <= 0xff) return { kind: "char", ...range, byte: Number(value) };
  } else if (value === "true" || value === "false") return { kind: "bool", ...range, value: value === "true" };
  else if (value === "null") return { kind: "null", ...range };
  else if (NUMBER.test(value)) return { kind: "number", ...range, text: value };
  rejectNode(vertex.node, `has '${value}' where a value belongs`);
}

function toCall(context: ConversionContext, vertex: Vertex, depth: number): Expr {
  if (vertex.node.value === "prefix-deref") rejectNode(vertex.node, "is a dereference, which the language lacks");
  const range = context.range(vertex);
  const left = vertex.optional("left");
  const isNamed = left?.node.kind === "Identifier" || left?.node.kind === "FieldAccess";
  const onCallee = isNamed ? left.list("typeArg") : [];
  const typeArgs = (onCallee.length > 0 ? onCallee : vertex.list("typeArg")).map((arg) => context.typeArg(arg));
  return {
    kind: "call",
    ...range,
    callee: left ? convert(context, left, depth + 1) : { kind: "name", ...range, name: context.name(vertex).text },
    typeArgs: typeArgs.length > 0 ? typeArgs : null,
    args: vertex.list("arg").map((arg) => toInner(context, arg, depth)),
  };
}

/** A graph spells `-x` as `0 - x`, and `+x` and `~x` likewise. Only the prefix suits floats and minimums. */
function toOperation(context: ConversionContext, vertex: Vertex, depth: number): Expr {
  const op = vertex.node.name as BinaryOp | "~";
  const range = context.range(vertex);
  const left = toExpr(context, vertex.one("left"), depth + 1);
  const right = toExpr(context, vertex.one("right"), depth + 1);
  if ((op === "-" || op === "+" || op === "~") && left.kind === "number" && left.text === "0") {
    return { kind: "unary", ...range, op, operand: right };
  }
  if (op === "~" || precedenceOf(op) === 0) rejectNode(vertex.node, `has '${op}' where an operator belongs`);
  return { kind: "binary", ...range, op, left, right };
}
