/** The text of a patch to its operations. Strings hold bytes. */
import { didYouMean } from "../../check/wording.ts";
import { GraphError } from "../../graph/model.ts";
import { Scanner } from "../../graph/text.ts";
import { BYTE_ORDER_MARK } from "../../syntax/lexer.ts";
import { trimBlanks } from "../text/comments.ts";
import { reject } from "./fault.ts";
import { OPERATIONS, type Operation } from "./operations.ts";

export const PATCH_HEADER = "zero-program-graph-patch v1";

export const GRAPH_HASH = /^graph:[0-9a-fA-F]{16}$/;

export interface Script {
  readonly operations: Operation[];
  expectedHash?: string;
}

/** Without what only an editor has put there. */
export function plainText(bytes: string): string {
  return bytes.replace(new RegExp(`^${BYTE_ORDER_MARK}`), "").replaceAll(bytes.includes("\n") ? "\r\n" : "\r", "\n");
}

function isSkipped(line: string): boolean {
  return line === "" || line.startsWith("#");
}

function withoutComment(row: string): string {
  return isSkipped(trimBlanks(row)) ? "" : row;
}

export function startsAsPatch(text: string): boolean {
  const first = plainText(text)
    .split("\n")
    .map(trimBlanks)
    .find((line) => !isSkipped(line));
  return first?.startsWith(PATCH_HEADER.split(" ")[0]) ?? false;
}

/** Adds to `script`, which then tells how far a malformed patch could be read. */
export function parseScript(text: string, needsHeader: boolean, script: Script): void {
  const rows = text.split("\n");
  const lines = rows.map(trimBlanks);
  const first = lines.findIndex((line) => !isSkipped(line));
  if (needsHeader && lines[first] !== PATCH_HEADER) {
    const details = { expected: PATCH_HEADER, actual: lines[first] ?? "an empty text", line: Math.max(first, 0) + 1 };
    reject("GPH001", "a patch must start with its header", details);
  }
  for (let index = lines[first] === PATCH_HEADER ? first + 1 : 0; index < lines.length; index++) {
    if (isSkipped(lines[index])) continue;
    const line = index + 1;
    const [word] = lines[index].split(/[ \t]/, 1);
    const rest = trimBlanks(lines[index].slice(word.length));
    if (word === "expect") {
      if (script.expectedHash !== undefined) reject("GPH001", "a patch can expect only one hash", { line });
      script.expectedHash = scanning(rest, line, readExpectedHash);
      continue;
    }
    const operation = scanning(rest, line, (scanner) => readOperation(word, scanner, line));
    if (OPERATIONS[word].rows === undefined) script.operations.push(operation);
    else {
      index = lines.indexOf("end", line);
      if (index < 0)
        reject("GPH001", `the rows of '${word}' have no 'end'`, { expected: "a line that is 'end'", line });
      script.operations.push({ ...operation, rows: rows.slice(line, index).map(withoutComment).join("\n") });
    }
  }
}

function scanning<Result>(text: string, line: number, read: (scanner: Scanner) => Result): Result {
  const scanner = new Scanner(text);
  scanner.advance();
  try {
    return read(scanner);
  } catch (error) {
    if (!(error instanceof GraphError)) throw error;
    reject("GPH001", error.message, { actual: text, line });
  }
}

function readExpectedHash(scanner: Scanner): string {
  const hash = /^graphHash[ \t]+"(.*)"$/.exec(scanner.line)?.[1];
  return hash ?? scanner.fail("write 'expect graphHash \"graph:...\"'");
}

function readOperation(word: string, scanner: Scanner, line: number): Operation {
  if (!Object.hasOwn(OPERATIONS, word)) {
    const { help } = didYouMean(word, Object.keys(OPERATIONS), "'zero patch --op help' lists the operations");
    reject("GPH001", `there is no operation '${word}'`, { actual: word, help, line });
  }
  const { keys, subject } = OPERATIONS[word];
  const values: Record<string, string> = {};
  if (subject !== undefined) {
    const name = scanner.line.startsWith('"') ? scanner.quoted() : scanner.until("\n");
    if (!scanner.atLineEnd || (name === "" && !subject.startsWith("["))) scanner.fail(`write '${word} ${subject}'`);
    return { op: word, line, values: name === "" ? {} : { subject: name } };
  }
  while (!scanner.atLineEnd) {
    const key = scanner.until("=");
    if (!keys.includes(key) && !keys.includes(`${key}?`)) scanner.fail(`'${word}' has no attribute '${key}'`);
    if (key in values) scanner.fail(`the attribute '${key}' is repeated`);
    if (!scanner.accept("=") || !scanner.sees('"'))
      scanner.fail(`the value of '${key}' must follow in quotes: ${key}="..."`);
    values[key] = scanner.quoted();
    while (scanner.accept(" ") || scanner.accept("\t"));
  }
  const missing = keys.find((key) => !key.endsWith("?") && !(key in values));
  if (missing !== undefined) scanner.fail(`'${word}' needs the attribute '${missing}'`);
  return { op: word, line, values };
}
