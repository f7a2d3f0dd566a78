/**
 * The canonical layout of each kind of node: its own text, with slots for its children. Printing a tree and editing
 * the text of one both start from here, so both know where parentheses are needed.
 */
import type { Draft } from "../../graph/draft.ts";
import { isTest } from "../../graph/from-ast/declarations.ts";
import { FLAGS } from "../../graph/model.ts";
import { quote } from "../../graph/write/text.ts";
import type { BinaryOp } from "../../syntax/ast.ts";
import { COMPARISON_PRECEDENCE, precedenceOf } from "../../syntax/tokens.ts";
import { expectation, isExpression, isOperator, isText, typeOf } from "../tree/nodes.ts";

/** What the text around an expression asks of it. */
export interface ExpressionContext {
  /** The loosest binding that needs no parentheses. */
  readonly precedence: number;
  /** An operator follows, which the fallback of a `rescue` would swallow. */
  readonly isFollowed: boolean;
  /** It is in the head of a statement, where the brace of a record literal would open the block. */
  readonly isInHead: boolean;
}

export interface ChildSlot extends ExpressionContext {
  readonly node: Draft;
  /** The edge that leads to it, or `list` for the braces of `node` with the items between them. */
  readonly role: string;
}

export type NodeLayout = (string | ChildSlot)[];

/** Whether a node is written in full, as `0 - x`, `x == false` or `else { ... }`, though it has a shorter form. */
export type KeepsLongForm = (node: Draft) => boolean;

const CAST = 10;
const PREFIX = 11;
const POSTFIX = 12;
export const ALWAYS_PARENTHESES = 13;

export const ANY_EXPRESSION: ExpressionContext = { precedence: 0, isFollowed: false, isInHead: false };

export function slotOf(node: Draft, role: string, demands: Partial<ExpressionContext> = ANY_EXPRESSION): ChildSlot {
  const { precedence = 0, isFollowed = false, isInHead = false } = demands;
  return { node, role, precedence, isFollowed, isInHead };
}

/** The edges of the items between a node's braces, or of a module, in their canonical order. */
export function itemEdges({ kind }: Draft): readonly string[] {
  switch (kind) {
    case "Module":
      return ["cImport", "import", "const", "alias", "shape", "interface", "enum", "choice", "function"];
    case "Block":
      return ["statement"];
    case "Match":
      return ["arm"];
    case "Shape":
    case "Interface":
      return ["field", "method"];
    default:
      return ["case"];
  }
}

export function itemsOf(owner: Draft): Draft[] {
  return itemEdges(owner).flatMap((edge) => owner.list(edge));
}

function isLiteral(node: Draft | null, value: string): boolean {
  return node?.kind === "Literal" && node.value === value && !isText(node);
}

/** The edge to the one operand of an operator that is written as a prefix. */
export function prefixOperand(node: Draft, keepsLongForm: KeepsLongForm = () => false): "left" | "right" | null {
  if (!isOperator(node) || (node.name !== "~" && keepsLongForm(node))) return null;
  if (node.name === "==") return isLiteral(node.child("right"), "false") ? "left" : null;
  return ["-", "+", "~"].includes(node.name) && isLiteral(node.child("left"), "0") ? "right" : null;
}

export function needsParentheses(slot: ChildSlot, keepsLongForm: KeepsLongForm): boolean {
  const { node } = slot;
  if (!isExpression(node)) return false;
  if ((node.kind === "Rescue" && slot.isFollowed) || (node.kind === "ShapeLiteral" && slot.isInHead)) return true;
  return bindingOf(node, keepsLongForm) < slot.precedence;
}

function bindingOf(node: Draft, keepsLongForm: KeepsLongForm): number {
  if (isOperator(node)) return prefixOperand(node, keepsLongForm) ? PREFIX : precedenceOf(node.name as BinaryOp);
  if (node.kind === "Cast") return CAST;
  return ["Borrow", "Check", "Meta", "Rescue"].includes(node.kind) ? PREFIX : POSTFIX;
}

/** `indent` is that of the line on which the node starts. */
export function layoutOf(slot: ChildSlot, indent: string, keepsLongForm: KeepsLongForm): NodeLayout {
  if (isExpression(slot.node)) return expressionLayout(slot, keepsLongForm);
  return statementLayout(slot.node, indent, keepsLongForm) ?? declarationLayout(slot.node);
}

function part(owner: Draft, edge: string, demands?: Partial<ExpressionContext>, before = ""): NodeLayout {
  const child = owner.child(edge);
  return child === null ? [] : [before, slotOf(child, edge, demands)];
}

function commaList(owner: Draft, edge: string, separator = ", "): NodeLayout {
  return owner.list(edge).flatMap((child, index) => [index === 0 ? "" : separator, slotOf(child, edge)]);
}

function typeArguments(owner: Draft | null): string {
  const types = owner?.list("typeArg").map(({ type }) => type) ?? [];
  return types.length === 0 ? "" : `<${types.join(", ")}>`;
}

export function stringLiteral(bytes: string): string {
  return quote(bytes, "\\x");
}

function literalText({ type, value }: Draft): string {
  if (type !== "char") return type === "String" ? stringLiteral(value) : value;
  const byte = Number(value);
  if (byte === 0) return "'\\0'";
  if (byte >= 0x7f) return `'\\x${byte.toString(16)}'`;
  const character = String.fromCharCode(byte);
  return `'${character === "'" ? "\\'" : character === '"' ? '"' : stringLiteral(character).slice(1, -1)}'`;
}

function expressionLayout({ node, isFollowed, isInHead }: ChildSlot, keepsLongForm: KeepsLongForm): NodeLayout {
  const first = (precedence: number): NodeLayout => part(node, "left", { precedence, isFollowed: true, isInHead });
  const last = (edge: string, precedence: number): NodeLayout => part(node, edge, { precedence, isFollowed, isInHead });
  if (isOperator(node)) {
    const operand = prefixOperand(node, keepsLongForm);
    if (operand !== null) return [operand === "left" ? "!" : node.name, ...last(operand, PREFIX)];
    const own = precedenceOf(node.name as BinaryOp);
    return [...first(own === COMPARISON_PRECEDENCE ? own + 1 : own), ` ${node.name} `, ...last("right", own + 1)];
  }
  const left = node.child("left");
  switch (node.kind) {
    case "Identifier":
      return [node.name];
    case "Literal":
      return [literalText(node)];
    case "FieldAccess":
      // The dot after a number would be read as a part of it.
      return [...first(left?.kind === "Literal" && !isText(left) ? ALWAYS_PARENTHESES : POSTFIX), `.${node.name}`];
    case "IndexAccess":
      return [...first(POSTFIX), "[", ...part(node, "right"), "]"];
    case "Slice": {
      const bound = (order: number): NodeLayout => {
        const child = node.child("arg", order);
        return child === null ? [] : [slotOf(child, "arg")];
      };
      return [...first(POSTFIX), "[", ...bound(0), "..", ...bound(1), "]"];
    }
    case "Cast":
      return [...first(CAST), ` as ${node.name || node.type}`];
    case "Borrow":
      return [node.flags & FLAGS.mutable ? "&mut " : "&", ...last("left", left?.kind === "Borrow" ? POSTFIX : PREFIX)];
    case "Check":
      return ["check ", ...last("left", PREFIX)];
    case "Meta":
      return [left !== null && bindingOf(left, keepsLongForm) < PREFIX ? "meta" : "meta ", ...last("left", PREFIX)];
    case "Rescue":
      return ["rescue ", ...part(node, "left", { isInHead }), " err ", ...last("right", 0)];
    case "ShapeLiteral":
      return node.links.length === 0 ? [`${node.name} {}`] : [`${node.name} { `, ...commaList(node, "field"), " }"];
    case "ArrayLiteral":
      return ["[", ...commaList(node, "arg", node.value === "repeat" ? "; " : ", "), "]"];
    default: {
      if (node.value === "prefix-deref") return ["*", ...last("arg", PREFIX)];
      const callee = left === null ? [node.name] : first(POSTFIX);
      return [...callee, typeArguments(left) || typeArguments(node), "(", ...commaList(node, "arg"), ")"];
    }
  }
}

/** The If that an `else` block holds, if it holds nothing else. */
export function chainedIf(block: Draft): Draft | null {
  return block.links.length === 1 && block.links[0].child.kind === "If" ? block.links[0].child : null;
}

function startsWithCheck(expression: Draft | null): boolean {
  let first = expression;
  while (first !== null && (isOperator(first) || first.kind === "Cast")) first = first.child("left");
  return first?.kind === "Check";
}

function statementLayout(node: Draft, indent: string, keepsLongForm: KeepsLongForm): NodeLayout | null {
  const head = (edge = "expr", before = ""): NodeLayout => part(node, edge, { isInHead: true }, before);
  const block = (edge: string): NodeLayout => {
    const child = node.child(edge);
    return [" ", child === null ? `{\n${indent}}` : slotOf(child, "list")];
  };
  switch (node.kind) {
    case "Let":
      return [`${node.flags & FLAGS.mutable ? "var" : "let"} ${typed(node)} = `, ...part(node, "expr")];
    case "Assignment":
      return [...part(node, "target"), " = ", ...part(node, "expr")];
    case "Defer":
    case "Check":
    case "Return":
    case "Break":
    case "Continue":
      return [node.kind.toLowerCase(), ...part(node, "expr", ANY_EXPRESSION, " ")];
    case "Raise":
      return [`raise ${node.name}`];
    case "ExpressionStatement": {
      const condition = expectation(node);
      if (condition !== null) return ["expect ", slotOf(condition, "arg", { precedence: ALWAYS_PARENTHESES })];
      return part(node, "expr", { precedence: startsWithCheck(node.child("expr")) ? ALWAYS_PARENTHESES : 0 });
    }
    case "If": {
      const start = ["if ", ...head(), ...block("then")];
      const rest = node.child("else");
      if (rest === null || (rest.links.length === 0 && !keepsLongForm(rest))) return start;
      const next = keepsLongForm(rest) ? null : chainedIf(rest);
      return [...start, " else ", next === null ? slotOf(rest, "list") : slotOf(next, "else")];
    }
    case "While":
      return ["while ", ...head(), ...block("then")];
    case "For":
      return [`for ${node.name} in `, ...head(), ...head("rangeEnd", ".."), ...block("then")];
    case "Match":
      return ["match ", ...head(), " ", slotOf(node, "list")];
    case "MatchArm": {
      const pattern = node.value === "" ? node.name : `${node.name === "_" ? "" : "."}${node.name}(${node.value})`;
      return [pattern, ...part(node, "rangeEnd", ANY_EXPRESSION, ".."), ...head("guard", " if "), ...block("body")];
    }
    default:
      return null;
  }
}

function typed(node: Draft): string {
  const type = typeOf(node);
  return type === "" ? node.name : `${node.name}: ${type}`;
}

function generics(owner: Draft): NodeLayout {
  return owner.child("typeParam") === null ? [] : ["<", ...commaList(owner, "typeParam"), ">"];
}

/** A function's first line, without its brace. */
export function signatureLayout(func: Draft): NodeLayout {
  if (isTest(func)) return [`test ${stringLiteral(func.value)}`];
  const errors = func.list("error").map(({ name }) => name);
  const raises = errors.length > 0 ? ` raises [${errors.join(", ")}]` : " raises";
  return [
    `${func.flags & FLAGS.public ? "pub " : ""}${func.flags & FLAGS.exportC ? "export c " : ""}fn ${func.name}`,
    ...generics(func),
    "(",
    ...commaList(func, "param"),
    `) -> ${func.type}${func.flags & FLAGS.fallible ? raises : ""}`,
  ];
}

function declarationLayout(node: Draft): NodeLayout {
  const lead = node.flags & FLAGS.public ? "pub " : "";
  const members = [" ", slotOf(node, "list")];
  switch (node.kind) {
    case "Import":
      return [`use ${node.name}${node.value && ` as ${node.value}`}`];
    case "CImport":
      return [`extern c ${stringLiteral(node.value)} as ${node.name}`];
    case "Const":
      return [`${lead}const ${typed(node)} = `, ...part(node, "value")];
    case "TypeAlias":
      return [`${lead}alias ${node.name} = ${node.type}`];
    case "Shape": {
      const layout = node.value === "" || node.value === "auto" ? "" : `${node.value} `;
      return [`${lead}${layout}type ${node.name}`, ...generics(node), ...members];
    }
    case "Interface":
    case "Enum":
    case "Choice":
      return [`${lead}${node.kind.toLowerCase()} ${typed(node)}`, ...generics(node), ...members];
    case "Function": {
      const body = node.parent?.kind === "Interface" ? null : node.child("body");
      return [...signatureLayout(node), ...(body === null ? [] : [" ", slotOf(body, "list")])];
    }
    case "Param":
      return [`${node.flags & FLAGS.static ? "static " : ""}${typed(node)}`];
    case "FieldInit":
      return [`${node.name}: `, ...part(node, "value")];
    default:
      return [typed(node), ...part(node, "default", ANY_EXPRESSION, " = "), ","];
  }
}
