/** What the arguments of `zero patch` ask for. All files and stdin are read here, before any lock is taken. */
import { createReadStream, readFileSync, statSync } from "node:fs";
import { fail, isSystemError, reasonOf } from "../../backend/failure.ts";
import { encodeBytes } from "../../diagnostics/display.ts";
import { MAX_SOURCE_BYTES } from "../../syntax/limits.ts";
import { isUtf16 } from "../../syntax/parser.ts";
import { trimBlanks } from "../text/comments.ts";
import { replaceInFunction } from "./declaration-operations.ts";
import { reject } from "./fault.ts";
import type { Operation } from "./operations.ts";
import { parseRewrite, type Rewrite } from "./rewrite.ts";
import { GRAPH_HASH, PATCH_HEADER, parseScript, plainText, type Script, startsAsPatch } from "./script.ts";

type TextFlag =
  | "patch-text"
  | "replace-fn"
  | "body-file"
  | "replace-in-fn"
  | "old"
  | "new"
  | "old-file"
  | "new-file"
  | "rewrite"
  | "to"
  | "fn"
  | "expect-graph-hash"
  | "out"
  | "format";

export type PatchFlags = { readonly [Name in TextFlag]?: string } & {
  readonly [Name in "apply" | "check-only" | "dry-run"]?: boolean;
} & { readonly op?: readonly string[] };

export interface PatchRequest {
  readonly input: string;
  readonly flags: PatchFlags;
  /** Adds the operations, or throws the fault of a malformed patch. */
  readonly readScript: (script: Script) => void;
  readonly rewrite?: Rewrite;
}

/** Each source of a patch, with the flags that only it takes. */
const SOURCES = {
  "patch-text": [],
  op: ["expect-graph-hash"],
  "replace-fn": ["body-file", "expect-graph-hash"],
  "replace-in-fn": ["old", "new", "old-file", "new-file", "expect-graph-hash"],
  rewrite: ["to", "fn", "apply"],
} as const satisfies Partial<Record<keyof PatchFlags, readonly (keyof PatchFlags)[]>>;

const HELP = "give one of FILE, --patch-text, --op, --replace-fn, --replace-in-fn and --rewrite";

export async function readRequest(operands: readonly string[], flags: PatchFlags): Promise<PatchRequest> {
  const file = operands[1] ?? (operands.length === 1 && isPatchFile(operands[0]) ? operands[0] : undefined);
  const input = operands.length === 2 || file === undefined ? (operands[0] ?? ".") : ".";
  const given = (Object.keys(SOURCES) as (keyof typeof SOURCES)[]).filter((name) => flags[name] !== undefined);
  const count = given.length + (file === undefined ? 0 : 1);
  if (count > 1) fail("BLD002", "there is more than one patch", { help: HELP });
  if (count === 0) {
    const reason = operands.length === 0 ? "" : `: '${input}' is no file that starts with '${PATCH_HEADER}'`;
    fail("BLD002", `there is no patch to apply${reason}`, { help: HELP });
  }
  const own: readonly string[] = SOURCES[given[0]] ?? [];
  const stray = Object.values(SOURCES)
    .flat()
    .find((name) => flags[name] !== undefined && !own.includes(name));
  if (stray !== undefined)
    fail("BLD002", `--${stray} does not go with ${file === undefined ? `--${given[0]}` : "a patch file"}`);
  const hash = flags["expect-graph-hash"];
  if (hash !== undefined && !GRAPH_HASH.test(hash)) {
    fail("BLD002", `'${hash}' is not a graph's hash`, { expected: "graph: and 16 hexadecimal digits" });
  }

  if (flags.rewrite !== undefined) {
    const rewrite = parseRewrite(flags.rewrite, flags.to ?? fail("BLD002", "--rewrite needs --to"));
    return { input, flags, rewrite, readScript: () => {} };
  }
  const read = await scriptReader(file, flags);
  const readScript = (script: Script): void => {
    script.expectedHash = hash;
    read(script);
  };
  return { input, flags, readScript };
}

async function scriptReader(file: string | undefined, flags: PatchFlags): Promise<PatchRequest["readScript"]> {
  const { op, "replace-fn": replaced, "replace-in-fn": edited, "patch-text": inline } = flags;
  const sole = (script: Script, operation: Omit<Operation, "op" | "line">): void => {
    script.operations.push({ op: "replaceFunctionBody", line: 1, ...operation });
  };
  if (op !== undefined) return (script) => parseScript(inlineText(op.join("\n")), false, script);
  if (replaced !== undefined) {
    const rows = await readText(flags["body-file"] ?? fail("BLD002", "--replace-fn needs --body-file"));
    return (script) => {
      if (trimBlanks(rows) === "") reject("GPH001", "the body is blank", { expected: "the function's statements" });
      sole(script, { values: { subject: encodeBytes(replaced) }, rows });
    };
  }
  if (edited !== undefined) {
    if (flags["old-file"] === "-" && flags["new-file"] === "-")
      fail("BLD002", "only one of the texts can come from stdin");
    const typed = [await textOf("old", flags), await textOf("new", flags)];
    const decodes = [flags.old !== undefined, flags.old !== undefined && flags.new !== undefined];
    const escaped = typed.map((text, index) => (decodes[index] ? decodeEscapes(text) : text));
    return (script) =>
      sole(script, { values: {}, apply: (editor) => replaceInFunction(editor, encodeBytes(edited), typed, escaped) });
  }
  const text = inline === undefined || inline === "-" ? await readText(file ?? "-") : inlineText(inline);
  return (script) => parseScript(text, true, script);
}

async function textOf(name: "old" | "new", flags: PatchFlags): Promise<string> {
  const [inline, file] = [flags[name], flags[`${name}-file`]];
  if (inline !== undefined && file === undefined) return inlineText(inline);
  if (inline === undefined && file !== undefined) return await readText(file);
  fail("BLD002", `--replace-in-fn needs either --${name} or --${name}-file`);
}

function inlineText(argument: string): string {
  return plainText(encodeBytes(argument));
}

function decodeEscapes(text: string): string {
  return text.replace(/\\([nt\\])/g, (_, letter: string) => (letter === "n" ? "\n" : letter === "t" ? "\t" : letter));
}

/** A pipe cannot be looked into, and is no other kind of input. */
function isPatchFile(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (path === "-" || stats?.isFIFO()) return true;
  if (!stats?.isFile() || stats.size > MAX_SOURCE_BYTES) return false;
  const text = readFileSync(path, "latin1");
  return startsAsPatch(text) || (isUtf16(text) && !path.endsWith(".0"));
}

async function readText(path: string): Promise<string> {
  const name = path === "-" ? "stdin" : `'${path}'`;
  let text = "";
  try {
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      text += (chunk as Buffer).toString("latin1");
      if (text.length > MAX_SOURCE_BYTES)
        fail("BLD002", `${name} is too large: the limit is ${MAX_SOURCE_BYTES} bytes`);
    }
  } catch (error) {
    if (!isSystemError(error)) throw error;
    fail("BLD002", `cannot read ${name}: ${reasonOf(error)}`);
  }
  if (isUtf16(text)) fail("BLD002", `${name} is encoded as UTF-16`, { help: "save it as UTF-8" });
  return plainText(text);
}
