/** Syntax trees to trees of graph nodes that have no ids yet. Children are added in the order in which a graph lists them. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import { FLAGS, type NodeContent, type NodeKind } from "../model.ts";

export class Draft {
  readonly content: NodeContent;
  /** Where it starts in its file. */
  readonly offset: number;
  readonly links: { readonly kind: string; readonly order: number; readonly child: Draft }[] = [];
  id = "";

  constructor(kind: NodeKind, at: Pick<SourceRange, "start">, content: Partial<NodeContent> = {}) {
    this.content = { kind, name: "", type: "", value: "", flags: 0, ...content };
    this.offset = at.start;
  }

  with(kind: string, child: Draft | null, order = 0): this {
    if (child !== null) this.links.push({ kind, order, child });
    return this;
  }

  withAll(kind: string, children: readonly Draft[]): this {
    for (const [order, child] of children.entries()) this.with(kind, child, order);
    return this;
  }
}

function typeText(type: ast.TypeArg | ast.Expr | null): string {
  switch (type?.kind) {
    case "namedType":
      return type.args === null ? type.name : `${type.name}<${type.args.map(typeText).join(", ")}>`;
    case "arrayType":
      return `[${typeText(type.length)}]${typeText(type.element)}`;
    case "constType":
      return `const ${typeText(type.inner)}`;
    case "number":
      return type.text;
    case "bool":
      return String(type.value);
    case "name":
      return type.name;
    case "member":
      return `${typeText(type.base)}.${type.name}`;
    default:
      return "";
  }
}

export function typeRef(type: ast.TypeArg): Draft {
  return new Draft("TypeRef", type, { type: typeText(type) });
}

/** A node with a name and, perhaps, a type. */
export function declared(kind: NodeKind, name: ast.Name, type: ast.TypeExpr | null, flags = 0): Draft {
  return new Draft(kind, name, { name: name.text, type: typeText(type), flags });
}

export function draftBlock(block: ast.Block, name: string): Draft {
  return new Draft("Block", block, { name }).withAll("statement", block.stmts.map(draftStmt));
}

function unlessEmpty(block: ast.Block | null, name: string): Draft | null {
  return block !== null && block.stmts.length > 0 ? draftBlock(block, name) : null;
}

const SIMPLE_STATEMENTS = {
  return: "Return",
  defer: "Defer",
  checkStmt: "Check",
  expr: "ExpressionStatement",
} as const;

function draftStmt(stmt: ast.Stmt): Draft {
  switch (stmt.kind) {
    case "let": {
      const node = declared("Let", stmt.name, stmt.type, stmt.mutable ? FLAGS.mutable : 0);
      return node.with("expr", draftExpr(stmt.value)).with("declaredType", typeRef(stmt.type));
    }
    case "assign":
      return new Draft("Assignment", stmt).with("target", draftExpr(stmt.target)).with("expr", draftExpr(stmt.value));
    case "if":
      return draftIf(stmt);
    case "while":
      return new Draft("While", stmt)
        .with("expr", draftExpr(stmt.condition))
        .with("then", unlessEmpty(stmt.body, "then"));
    case "for": {
      const node = declared("For", stmt.name, null).with("expr", draftExpr(stmt.from));
      return node.with("rangeEnd", draftExpr(stmt.to), 1).with("then", unlessEmpty(stmt.body, "then"));
    }
    case "match":
      return new Draft("Match", stmt).with("expr", draftExpr(stmt.subject)).withAll("arm", stmt.arms.map(draftArm));
    case "raise":
      return declared("Raise", stmt.error, null);
    case "break":
    case "continue":
      return new Draft(stmt.kind === "break" ? "Break" : "Continue", stmt);
    case "expect": {
      const callee = new Draft("Identifier", stmt, { name: "expect" });
      const call = new Draft("Call", stmt, { name: "expect" }).with("left", callee).with("arg", draftExpr(stmt.value));
      return new Draft("ExpressionStatement", stmt).with("expr", call);
    }
    default:
      return new Draft(SIMPLE_STATEMENTS[stmt.kind], stmt).with("expr", stmt.value && draftExpr(stmt.value));
  }
}

/** Each later branch lies in the `else` block of the one before it. */
function draftIf({ branches, otherwise }: ast.IfStmt): Draft {
  const nodes = branches.map(({ condition, body }) =>
    new Draft("If", condition).with("expr", draftExpr(condition)).with("then", unlessEmpty(body, "then")),
  );
  for (const [index, node] of nodes.entries()) {
    const next = nodes.at(index + 1);
    const chained = next && new Draft("Block", { start: next.offset }, { name: "else" }).with("statement", next);
    node.with("else", chained ?? unlessEmpty(otherwise, "else"), 1);
  }
  return nodes[0];
}

function draftArm(arm: ast.Arm): Draft {
  return new Draft("MatchArm", arm, { name: arm.pattern.text, value: arm.binding?.text ?? "" })
    .with("rangeEnd", arm.rangeEnd && literal(arm.rangeEnd, arm.rangeEnd.text))
    .with("guard", arm.guard && draftExpr(arm.guard))
    .with("body", draftBlock(arm.body, "body"));
}

function literal(at: SourceRange, value: string, type = ""): Draft {
  return new Draft("Literal", at, { type, value });
}

function operation(at: SourceRange, name: string, left: Draft, right: Draft): Draft {
  return new Draft("Call", at, { name }).with("left", left).with("right", right, 1);
}

export function draftExpr(expr: ast.Expr): Draft {
  switch (expr.kind) {
    case "number":
    case "bool":
      return literal(expr, typeText(expr));
    case "null":
      return literal(expr, "null");
    case "char":
      return literal(expr, String(expr.byte), "char");
    case "string":
      return literal(expr, expr.bytes, "String");
    case "name":
      return new Draft("Identifier", expr, { name: expr.name });
    case "member":
      return new Draft("FieldAccess", expr, { name: expr.name }).with("left", draftExpr(expr.base));
    case "index":
      return new Draft("IndexAccess", expr).with("left", draftExpr(expr.base)).with("right", draftExpr(expr.index), 1);
    case "slice": {
      const node = new Draft("Slice", expr).with("left", draftExpr(expr.base));
      return node.with("arg", expr.from && draftExpr(expr.from)).with("arg", expr.to && draftExpr(expr.to), 1);
    }
    case "call": {
      const callee = draftExpr(expr.callee).withAll("typeArg", expr.typeArgs?.map(typeRef) ?? []);
      const node = new Draft(expr.callee.kind === "member" ? "MethodCall" : "Call", expr, {
        name: callee.content.name,
      });
      return node.with("left", callee).withAll("arg", expr.args.map(draftExpr));
    }
    case "unary":
      if (expr.op === "!") return operation(expr, "==", draftExpr(expr.operand), literal(expr, "false"));
      return operation(expr, expr.op, literal(expr, "0"), draftExpr(expr.operand));
    case "binary":
      return operation(expr, expr.op, draftExpr(expr.left), draftExpr(expr.right));
    case "cast":
      return new Draft("Cast", expr, { name: typeText(expr.type) }).with("left", draftExpr(expr.operand));
    case "borrow":
      return new Draft("Borrow", expr, { flags: expr.mutable ? FLAGS.mutable : 0 }).with(
        "left",
        draftExpr(expr.operand),
      );
    case "check":
    case "meta":
      return new Draft(expr.kind === "check" ? "Check" : "Meta", expr).with("left", draftExpr(expr.operand));
    case "rescue": {
      const node = new Draft("Rescue", expr, { name: "err" });
      return node.with("left", draftExpr(expr.operand)).with("right", draftExpr(expr.fallback), 1);
    }
    case "recordLiteral": {
      const fields = expr.fields.map(({ name, value }) =>
        declared("FieldInit", name, null).with("value", draftExpr(value)),
      );
      return declared("ShapeLiteral", expr.name, null).withAll("field", fields);
    }
    case "array":
      return new Draft("ArrayLiteral", expr).withAll("arg", expr.elements.map(draftExpr));
    case "repeat":
      return new Draft("ArrayLiteral", expr, { value: "repeat" }).withAll(
        "arg",
        [expr.value, expr.count].map(draftExpr),
      );
  }
}
