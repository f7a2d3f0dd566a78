/** What each kind of node must hold, and which edges may leave it. */
import { NODE_KINDS, type NodeKind } from "./model.ts";

export interface EdgeRule {
  /** A `list` has the orders 0, 1, 2 and so on. `bounds` has 0, 1, both or neither. */
  readonly count: "one" | "optional" | "list" | "bounds";
  readonly children: readonly NodeKind[];
  /** The order of a single edge. */
  readonly order: number;
}

export interface NodeSchema {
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

function schema(fields: NodeSchema["fields"], edges: Record<string, EdgeRule> = {}): NodeSchema {
  return { fields, edges: new Map(Object.entries(edges)) };
}

export function nodeSchemas(): Record<NodeKind, NodeSchema> {
  const [one, optional, list, bounds] = [rule("one"), rule("optional"), rule("list"), rule("bounds")];
  const expr: NodeKind[] = ["Check", ...kindsBetween("Identifier", "ArrayLiteral")];
  const typed = { type: optional("TypeRef"), default: optional(expr) };
  const generic = { typeParam: list("Param"), method: list("Function") };
  const call = schema([], {
    left: optional(expr),
    right: optional(expr, 1),
    arg: list(expr),
    typeArg: list("TypeRef"),
  });
  // biome-ignore lint/suspicious/noThenProperty: the format names this edge
  const guarded = { expr: one(expr), then: optional("Block") };
  // biome-ignore format: a table
  return {
    Module: schema(["name"], {
      import: list("Import"), cImport: list("CImport"), const: list("Const"), alias: list("TypeAlias"),
      shape: list("Shape"), interface: list("Interface"), enum: list("Enum"), choice: list("Choice"),
      function: list("Function"),
    }),
    Import: schema(["name"]),
    CImport: schema(["name"]),
    Const: schema(["name"], { value: one(expr) }),
    TypeAlias: schema(["name", "type"], { target: one("TypeRef") }),
    Shape: schema(["name"], { ...generic, field: list("Field") }),
    Interface: schema(["name"], generic),
    Enum: schema(["name"], { case: list("EnumCase") }),
    Choice: schema(["name"], { case: list("ChoiceCase") }),
    Function: schema(["name", "type"], {
      typeParam: list("Param"), param: list("Param"), returnType: optional("TypeRef"), effect: optional("EffectRef"),
      error: list("ErrorVariant"), body: one("Block"),
    }),
    Param: schema(["name"], typed),
    Field: schema(["name", "type"], typed),
    EnumCase: schema(["name"], typed),
    ChoiceCase: schema(["name"], typed),
    Block: schema([], { statement: list(kindsBetween("Let", "Raise")) }),
    Let: schema(["name"], { expr: one(expr), declaredType: optional("TypeRef") }),
    Assignment: schema([], { target: one(expr), expr: one(expr) }),
    Defer: schema([], { expr: one(expr) }),
    Check: schema([], { expr: optional(expr), left: optional(expr) }),
    Return: schema([], { expr: optional(expr) }),
    ExpressionStatement: schema([], { expr: one(expr) }),
    If: schema([], { ...guarded, else: optional("Block", 1) }),
    While: schema([], guarded),
    For: schema(["name"], { ...guarded, rangeEnd: one(expr, 1) }),
    Break: schema([]),
    Continue: schema([]),
    Match: schema([], { expr: one(expr), arm: list("MatchArm") }),
    Raise: schema(["name"]),
    MatchArm: schema(["name"], { rangeEnd: optional("Literal"), guard: optional(expr), body: one("Block") }),
    Identifier: schema(["name"], { typeArg: list("TypeRef") }),
    Literal: schema([]),
    FieldAccess: schema(["name"], { left: one(expr), typeArg: list("TypeRef") }),
    IndexAccess: schema([], { left: one(expr), right: one(expr, 1) }),
    Slice: schema([], { left: one(expr), arg: bounds(expr) }),
    Call: call,
    MethodCall: call,
    Cast: schema([], { left: one(expr) }),
    Borrow: schema([], { left: one(expr) }),
    Rescue: schema(["name"], { left: one(expr), right: one(expr, 1) }),
    Meta: schema([], { left: one(expr) }),
    ShapeLiteral: schema(["name"], { field: list("FieldInit") }),
    ArrayLiteral: schema([], { arg: list(expr) }),
    FieldInit: schema(["name"], { value: one(expr) }),
    TypeRef: schema(["type"]),
    EffectRef: schema(["name"]),
    ErrorVariant: schema(["name"]),
  };
}
