/** Diagnostics for people: the place and message, the source line with a marker under the fault, then the advice. */
import type picocolors from "picocolors";
import type { Diagnostic } from "./diagnostic.ts";
import { decodeBytes, displayWidth, escapeControls } from "./display.ts";
import { diagnosticToJson, type PositionJson } from "./json.ts";
import type { SourceRange } from "./source.ts";

export interface TextOptions {
  /** The path as typed, where an error with no place of its own is shown. */
  readonly input: string;
  readonly color: boolean;
}

type Colors = ReturnType<typeof picocolors.createColors>;

/** The bytes of a long line that are shown before the fault, in it and after it. */
const CONTEXT_BYTES = 100;

/** Every line ends in a line feed, and all but the first are indented. */
export function renderDiagnostic(diagnostic: Diagnostic, { input, color }: TextOptions): string {
  // It opens `process.stdout` as it loads, which a run without a diagnostic must not pay for.
  const colors = (require("picocolors") as typeof picocolors).createColors(color);
  const data = diagnosticToJson(diagnostic, input);
  const details = [
    ["expected", data.expected],
    ["actual", data.actual],
    ...data.related.map((note) => ["related", `${placeText(note)} ${note.message}`]),
    ["help", data.help],
    ["explain", `zero explain ${data.code}`],
  ];
  const code = colors.bold(data.severity === "error" ? colors.red(data.code) : colors.yellow(`warning ${data.code}`));
  // What an external tool said keeps its lines.
  const isToolOutput = diagnostic.backendBlocker?.stage === "toolchain";
  const [message, ...more] = isToolOutput ? data.message.split(/\r?\n/) : [data.message];
  const lines = [
    `${colors.bold(escapeControls(placeText(data)))} ${code}: ${colors.bold(escapeControls(message))}`,
    ...more.map((line) => `    ${escapeControls(line)}`),
    ...(diagnostic.range === null ? [] : excerpt(diagnostic.range, data.line, colors)),
    ...details
      .filter(([, text]) => text !== "")
      .map(([label, text]) => `  ${colors.cyan(`${label}:`)} ${escapeControls(text)}`),
  ];
  return `${lines.join("\n")}\n`;
}

function placeText({ path, line, column }: PositionJson): string {
  return `${path}:${line}:${column}`;
}

function excerpt({ file: { text }, start, end }: SourceRange, line: number, colors: Colors): string[] {
  if (text === null) return [];
  const lineStart = start === 0 ? 0 : text.lastIndexOf("\n", start - 1) + 1;
  const lineFeed = text.indexOf("\n", start);
  let lineEnd = lineFeed < 0 ? text.length : lineFeed;
  if (lineEnd > lineStart && text[lineEnd - 1] === "\r") lineEnd--;

  const boundary = (offset: number): number => characterStart(text, Math.min(offset, lineEnd), lineStart);
  const markStart = boundary(start);
  const markEnd = Math.max(markStart, characterEnd(text, Math.min(end, start + CONTEXT_BYTES), lineEnd));
  const from = boundary(Math.max(lineStart, markStart - CONTEXT_BYTES));
  const to = boundary(markEnd + CONTEXT_BYTES);
  const before = (from > lineStart ? "..." : "") + printable(text.slice(from, markStart));
  const marked = printable(text.slice(markStart, markEnd));
  const after = printable(text.slice(markEnd, to)) + (to < lineEnd ? "..." : "");

  const gutter = (label: string): string => `  ${colors.dim(`${label.padStart(String(line).length)} |`)} `;
  const marker = colors.red("^".repeat(Math.max(1, displayWidth(marked))));
  return [gutter(String(line)) + before + marked + after, gutter("") + " ".repeat(displayWidth(before)) + marker];
}

function isContinuation(text: string, offset: number): boolean {
  return (text.charCodeAt(offset) & 0xc0) === 0x80;
}

function characterStart(text: string, offset: number, lineStart: number): number {
  let start = offset;
  while (start > lineStart && offset - start < 3 && isContinuation(text, start)) start--;
  return start;
}

function characterEnd(text: string, offset: number, lineEnd: number): number {
  let end = Math.min(offset, lineEnd);
  while (end < lineEnd && end - offset < 3 && isContinuation(text, end)) end++;
  return end;
}

function printable(bytes: string): string {
  return escapeControls(decodeBytes(bytes).replaceAll("\ufeff", "").replaceAll("\t", "    "));
}
