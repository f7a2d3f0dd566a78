/** Reads and writes the fields of one node. A field that no text of its kind could show is refused. */
import type { Draft } from "../../graph/draft.ts";
import { isTest } from "../../graph/from-ast/declarations.ts";
import { FLAGS, type NodeKind } from "../../graph/model.ts";
import { NUMBER } from "../../graph/to-ast/context.ts";
import { isCall, isExpression, isText, typeRefOf } from "../tree/nodes.ts";
import { reject } from "./fault.ts";
import { parseLiteral, requireName, requireOperator, requireType } from "./fragments.ts";
import type { TreeEditor } from "./tree-editor.ts";

export const FIELDS = ["name", "type", "value", "public", "mutable", "static", "fallible", "exportC"] as const;

export type NodeField = (typeof FIELDS)[number];

/** Any expression may also have a type, as a hint that is not kept. */
// biome-ignore format: a table
const OWN_FIELDS: Partial<Record<NodeKind, string>> = {
  Import: "name value", CImport: "name value", Const: "name type public", TypeAlias: "name type public",
  Shape: "name value public", Interface: "name public", Enum: "name type public", Choice: "name public",
  Function: "name type value public fallible exportC", Param: "name type static", Field: "name type", EnumCase: "name",
  ChoiceCase: "name type", Block: "name", Let: "name type mutable", For: "name", Raise: "name", MatchArm: "name value",
  Identifier: "name", Literal: "type value", FieldAccess: "name", Call: "name", MethodCall: "name", Cast: "name type",
  Borrow: "mutable", Rescue: "name", ShapeLiteral: "name", ArrayLiteral: "value", FieldInit: "name", TypeRef: "type",
  EffectRef: "name", ErrorVariant: "name",
};

export function requireField(name: string): NodeField {
  const field = FIELDS.find((known) => known === name);
  return field ?? reject("GPH003", `a node has no field '${name}'`, { expected: FIELDS.join(", "), actual: name });
}

export function hasField({ kind }: Draft, field: NodeField): boolean {
  return OWN_FIELDS[kind]?.split(" ").includes(field) ?? false;
}

export function readField(node: Draft, field: NodeField): string {
  return field === "name" || field === "type" || field === "value"
    ? node[field]
    : String((node.flags & FLAGS[field]) !== 0);
}

export function readFlag(key: string, text = "false"): boolean {
  if (text === "true" || text === "false") return text === "true";
  reject("GPH003", `'${key}' must be true or false`, { expected: "true or false", actual: text });
}

/** With no check of the value, and none of what follows from it. */
export function storeField(node: Draft, field: NodeField, text: string): void {
  if (field === "name" || field === "type" || field === "value") node[field] = text;
  else node.flags = readFlag(field, text) ? node.flags | FLAGS[field] : node.flags & ~FLAGS[field];
}

/** Sets several at once, as a literal's type and value decide each other. */
export function writeFields(editor: TreeEditor, node: Draft, values: Partial<Record<NodeField, string>>): void {
  const given = FIELDS.filter((field) => values[field] !== undefined);
  for (const field of given) {
    const before = readField(node, field);
    storeField(node, field, values[field] ?? "");
    const isShown = hasField(node, field) && !(field === "value" && node.kind === "Function" && !isTest(node));
    const isEmpty = ["", "false"].includes(readField(node, field));
    if (isShown || isEmpty || before === values[field] || (field === "type" && isExpression(node))) continue;
    const help = node.kind === "Module" ? "a module is named after its file" : undefined;
    reject("GPH003", `the '${field}' of a ${node.kind} cannot be set`, { expected: OWN_FIELDS[node.kind], help });
  }
  editor.touch(node);
  if (given.includes("type")) settleType(editor, node);
  if (given.includes("name")) settleName(editor, node);
  if (given.includes("value") || (given.includes("type") && node.kind === "Literal")) settleValue(editor, node);
  if (values.fallible === "false")
    for (const child of [...node.list("error"), ...node.list("effect")]) editor.detach(child);
}

/** A type stands on a node and on its TypeRef, and a cast has it as its name. */
function settleType(editor: TreeEditor, node: Draft): void {
  const { parent } = node;
  const repeats = parent !== null && typeRefOf(parent) === node;
  if (node.type !== "") node.type = requireType(node.type, node.kind === "TypeRef" && !repeats);
  if (repeats) parent.type = node.type;
  if (node.kind === "Cast") [node.name, node.type] = [node.type, ""];
  const typeRef = typeRefOf(node);
  if (typeRef === null) return;
  typeRef.type = node.type;
  if (node.type === "") editor.detach(typeRef);
}

function settleName(editor: TreeEditor, node: Draft): void {
  const { kind, name } = node;
  if (!hasField(node, "name") || kind === "Block") return;
  if (kind === "Cast") node.name = requireType(name);
  else if (kind === "Import") for (const part of name.split(".")) requireName(part);
  else if (kind === "Call" || kind === "MethodCall") settleCallName(editor, node);
  else if (kind === "MatchArm" ? !/^(?:true|false)$/.test(name) && !NUMBER.test(name) : name !== "in") {
    if (kind !== "Identifier" || name !== "expect") requireName(name);
  }
}

/** A call is named after its callee. One that is being built has no children yet, and may become either. */
function settleCallName(editor: TreeEditor, call: Draft): void {
  const callee = call.child("left");
  if (!isCall(call) || (call.links.length === 0 && !/^\w+$/.test(call.name))) requireOperator(call.name);
  else if (callee !== null) writeFields(editor, callee, { name: call.name });
  else if (call.name !== "expect") requireName(call.name);
}

function settleValue(editor: TreeEditor, node: Draft): void {
  const { kind, value } = node;
  const allowed = kind === "Shape" ? ["auto", "extern", "packed"] : kind === "ArrayLiteral" ? ["repeat"] : null;
  if (kind === "Literal") {
    const literal = parseLiteral(isText(node) ? node.type : "", value);
    node.value = literal.value;
    if (literal.kind === "Literal") return;
    // A negative number is a subtraction from zero.
    [node.kind, node.name, node.type] = [literal.kind, literal.name, ""];
    editor.rewritten.add(node);
    for (const link of literal.links) editor.attach(node, link.kind, link.child, link.order);
  } else if (value === "") return;
  else if (kind === "Import" || kind === "MatchArm") requireName(value);
  else if (allowed?.includes(value) === false) {
    reject("GPH003", `a ${kind} cannot have the value '${value}'`, { expected: allowed.join(", "), actual: value });
  }
}
