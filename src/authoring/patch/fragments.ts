/** The pieces of Zero in a patch, as trees. Each is parsed inside a small program, by the compiler's own parser. */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import type { Draft } from "../../graph/draft.ts";
import { draftModule } from "../../graph/from-ast/declarations.ts";
import { typeText } from "../../graph/from-ast/drafts.ts";
import { IDENTIFIER, parseTypeText } from "../../graph/to-ast/context.ts";
import type { BinaryOp } from "../../syntax/ast.ts";
import { KEYWORDS, precedenceOf } from "../../syntax/tokens.ts";
import { parseText } from "../store/sources.ts";
import { type AttachedComments, attachComments, trimBlanks } from "../text/comments.ts";
import { prefixOperand, stringLiteral } from "../text/layout.ts";
import { type PatchCode, reject } from "./fault.ts";
import { expandTerseRows } from "./terse-rows.ts";

interface ParsedFragment {
  readonly root: Draft;
  readonly text: string;
}

/** `line` counts in the fragment. */
interface Unparsed {
  readonly error: Pick<Diagnostic, "message" | "help">;
  readonly line: number;
}

/** Lines may be indented in any way, with tabs too. */
function parseBetween(before: string, fragment: string, after: string): ParsedFragment | Unparsed {
  const lines = fragment.split("\n").map(trimBlanks);
  const text = `${before}${lines.join("\n")}\n${after}`;
  const { syntax, errors } = parseText("patch", text);
  if (errors.length === 0) return { root: draftModule("patch", syntax), text };
  const line = syntax.file.position(errors[0].range?.start ?? 0).line - before.split("\n").length + 1;
  return { error: errors[0], line: Math.max(1, Math.min(line, lines.length)) };
}

function parseAlone(before: string, fragment: string, after: string): ParsedFragment | Unparsed {
  const parsed = parseBetween(before, fragment, after);
  if ("error" in parsed || parsed.root.links.length === 1) return parsed;
  return { error: { message: "a declaration follows it" }, line: 1 };
}

function refuse(what: string, fragment: string, { error, line }: Unparsed, code: PatchCode = "GPH001"): never {
  const rows = fragment.split("\n");
  const actual = `${rows.length > 1 ? `row ${line}: ` : ""}${trimBlanks(rows[line - 1])}`;
  const help = error.message.includes("'\\'") ? "write a real line end: '\\n' is not decoded here" : error.help;
  reject(code, `this is not ${what}: ${error.message}`, { expected: what, actual, help });
}

export function parseExpression(text: string, code: PatchCode = "GPH001"): Draft {
  const parsed = parseAlone("const value = ", trimBlanks(text), "");
  if ("error" in parsed) refuse("a Zero expression", text, parsed, code);
  return parsed.root.links[0].child.links[0].child;
}

/** A Block. Its comments are added to `remarks`. */
export function parseRows(rows: string, attachedComments: Map<Draft, AttachedComments>, mayBeTerse = true): Draft {
  const parse = (text: string): ParsedFragment | Unparsed => parseAlone("fn rows() -> Void {\n", text, "}\n");
  let parsed = parse(rows);
  const expanded = "error" in parsed && mayBeTerse ? expandTerseRows(rows) : null;
  const second = expanded === null ? null : parse(expanded);
  if (second !== null && !("error" in second)) parsed = second;
  if ("error" in parsed) refuse("a list of Zero statements", rows, parsed);
  const block = parsed.root.links[0].child.child("body") as Draft;
  attachComments(block, parsed.text, attachedComments);
  return block;
}

export function parseDeclarations(rows: string, attachedComments: Map<Draft, AttachedComments>): Draft[] {
  const parsed = parseBetween("", rows, "");
  if ("error" in parsed) refuse("a Zero function", rows, parsed);
  attachComments(parsed.root, parsed.text, attachedComments);
  const declarations = parsed.root.links.map(({ child }) => child);
  const [first] = declarations;
  const own = attachedComments.get(first) ?? { above: [], closing: [] };
  attachedComments.set(first, { ...own, above: [...own.above, ...(attachedComments.get(parsed.root)?.closing ?? [])] });
  return declarations;
}

/** In its canonical spelling. With `mayBeValue` it is a generic argument. */
export function requireType(text: string, mayBeValue = false): string {
  const type = parseTypeText(text);
  if (type !== null && (mayBeValue || type.kind.endsWith("Type"))) return typeText(type);
  reject("GPH003", `'${text}' is not a type`, { expected: "a type, such as i32 or Maybe<String>", actual: text });
}

export function requireName(text: string, code: PatchCode = "GPH003"): string {
  if (IDENTIFIER.test(text) && !KEYWORDS.has(text)) return text;
  const message = `'${text}' is ${KEYWORDS.has(text) ? "a reserved word" : "not a name"}`;
  reject(code, message, { expected: "an identifier", actual: text });
}

export function requireOperator(text: string): string {
  if (precedenceOf(text as BinaryOp) > 0) return text;
  reject("GPH003", `'${text}' is not a binary operator`, { expected: "an operator, such as + or ==", actual: text });
}

/** The literal of `type` that `value` stands for, which for a string is its content. A number may have a minus. */
export function parseLiteral(type: string, value: string): Draft {
  if (type === "String") return parseExpression(stringLiteral(value), "GPH003");
  const isByte = type === "char" && /^\d+$/.test(value) && Number(value) <= 0xff;
  const text = isByte ? `'\\x${Number(value).toString(16).padStart(2, "0")}'` : value;
  const parsed = parseAlone("const value = ", text, "");
  const node = "error" in parsed || value.includes("//") ? null : parsed.root.links[0].child.links[0].child;
  const digits =
    node?.name === "-" && prefixOperand(node) !== null && value.startsWith("-") ? node.child("right") : node;
  if (node !== null && digits?.kind === "Literal" && digits.type === (type === "char" ? type : "")) return node;
  const help = "'replaceExpr' takes any expression, and a string needs type=\"String\"";
  reject("GPH003", `'${value}' is not a literal`, { expected: "a number, true, false or null", actual: value, help });
}
