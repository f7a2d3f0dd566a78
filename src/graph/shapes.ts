/** What each kind of node must hold, and which edges may leave it. */
import { NODE_KINDS, type NodeKind } from "./model.ts";

export interface EdgeRule {
  /** A `list` has the orders 0, 1, 2 and so on. `bounds` has 0, 1, both or neither. */
  readonly count: "one" | "optional" | "list" | "bounds";
  readonly children: readonly NodeKind[];
  /** The order of a single edge. */
  readonly order: number;
}

export interface Shape {
  readonly fields: readonly ("name" | "type")[];
  readonly edges: ReadonlyMap<string, EdgeRule>;
}

export function kindsBetween(first: NodeKind, last: NodeKind): NodeKind[] {
  return NODE_KINDS.slice(NODE_KINDS.indexOf(first), NODE_KINDS.indexOf(last) + 1);
}

type Children = NodeKind | NodeKind[];

function rule(count: EdgeRule["count"]): (children: Children, order?: number) => EdgeRule {
  return (children, order = 0) => ({ count, children: [children].flat(), order });
}

function shape(fields: Shape["fields"], edges: Record<string, EdgeRule> = {}): Shape {
  return { fields, edges: new Map(Object.entries(edges)) };
}

export function nodeShapes(): Record<NodeKind, Shape> {
  const [one, optional, list, bounds] = [rule("one"), rule("optional"), rule("list"), rule("bounds")];
  const expr: NodeKind[] = ["Check", ...kindsBetween("Identifier", "ArrayLiteral")];
  const typed = { type: optional("TypeRef"), default: optional(expr) };
  const generic = { typeParam: list("Param"), method: list("Function") };
  const call = shape([], { left: optional(expr), right: optional(expr, 1), arg: list(expr), typeArg: list("TypeRef") });
  // biome-ignore lint/suspicious/noThenProperty: the format names this edge
  const guarded = { expr: one(expr), then: optional("Block") };
  // biome-ignore format: a table
  return {
    Module: shape(["name"], {
      import: list("Import"), cImport: list("CImport"), const: list("Const"), alias: list("TypeAlias"),
      shape: list("Shape"), interface: list("Interface"), enum: list("Enum"), choice: list("Choice"),
      function: list("Function"),
    }),
    Import: shape(["name"]),
    CImport: shape(["name"]),
    Const: shape(["name"], { value: one(expr) }),
    TypeAlias: shape(["name", "type"], { target: one("TypeRef") }),
    Shape: shape(["name"], { ...generic, field: list("Field") }),
    Interface: shape(["name"], generic),
    Enum: shape(["name"], { case: list("EnumCase") }),
    Choice: shape(["name"], { case: list("ChoiceCase") }),
    Function: shape(["name", "type"], {
      typeParam: list("Param"), param: list("Param"), returnType: optional("TypeRef"), effect: optional("EffectRef"),
      error: list("ErrorVariant"), body: one("Block"),
    }),
    Param: shape(["name"], typed),
    Field: shape(["name", "type"], typed),
    EnumCase: shape(["name"], typed),
    ChoiceCase: shape(["name"], typed),
    Block: shape([], { statement: list(kindsBetween("Let", "Raise")) }),
    Let: shape(["name"], { expr: one(expr), declaredType: optional("TypeRef") }),
    Assignment: shape([], { target: one(expr), expr: one(expr) }),
    Defer: shape([], { expr: one(expr) }),
    Check: shape([], { expr: optional(expr), left: optional(expr) }),
    Return: shape([], { expr: optional(expr) }),
    ExpressionStatement: shape([], { expr: one(expr) }),
    If: shape([], { ...guarded, else: optional("Block", 1) }),
    While: shape([], guarded),
    For: shape(["name"], { ...guarded, rangeEnd: one(expr, 1) }),
    Break: shape([]),
    Continue: shape([]),
    Match: shape([], { expr: one(expr), arm: list("MatchArm") }),
    Raise: shape(["name"]),
    MatchArm: shape(["name"], { rangeEnd: optional("Literal"), guard: optional(expr), body: one("Block") }),
    Identifier: shape(["name"], { typeArg: list("TypeRef") }),
    Literal: shape([]),
    FieldAccess: shape(["name"], { left: one(expr), typeArg: list("TypeRef") }),
    IndexAccess: shape([], { left: one(expr), right: one(expr, 1) }),
    Slice: shape([], { left: one(expr), arg: bounds(expr) }),
    Call: call,
    MethodCall: call,
    Cast: shape([], { left: one(expr) }),
    Borrow: shape([], { left: one(expr) }),
    Rescue: shape(["name"], { left: one(expr), right: one(expr, 1) }),
    Meta: shape([], { left: one(expr) }),
    ShapeLiteral: shape(["name"], { field: list("FieldInit") }),
    ArrayLiteral: shape([], { arg: list(expr) }),
    FieldInit: shape(["name"], { value: one(expr) }),
    TypeRef: shape(["type"]),
    EffectRef: shape(["name"]),
    ErrorVariant: shape(["name"]),
  };
}
