/** What the conversion of one module shares: positions, names, types, and the limits that source has too. */
import type { Diagnostic } from "../../diagnostics/diagnostic.ts";
import { type SourceFile, type SourceRange, TextFile } from "../../diagnostics/source.ts";
import type { Name, TypeArg, TypeExpr } from "../../syntax/ast.ts";
import { ABANDONED, Cursor } from "../../syntax/cursor.ts";
import { tokenize } from "../../syntax/lexer.ts";
import { MAX_NESTING } from "../../syntax/limits.ts";
import { parseTypeArg } from "../../syntax/types.ts";
import { rejectNode } from "../model.ts";
import type { Vertex } from "../tree.ts";

/** With no text to point into, an offset is made of the line and the column, so that offsets still sort by place. */
const COLUMNS = 1024;
const LINES = 2 ** 20;

export const IDENTIFIER = /^[A-Za-z_]\w*$/;
export const NUMBER = /^\d[\w.+-]{0,4096}$/;

export class ConversionContext {
  readonly file: SourceFile;
  private nesting = 0;
  private readonly types = new Map<string, TypeArg | null>();

  constructor(path: string) {
    const position = (offset: number) => ({ line: Math.floor(offset / COLUMNS) + 1, column: (offset % COLUMNS) + 1 });
    this.file = { path, text: null, position };
  }

  range({ node }: Vertex): SourceRange {
    const start = (clamp(node.line, LINES) - 1) * COLUMNS + clamp(node.column, COLUMNS - 1) - 1;
    return { file: this.file, start, end: start + 1 };
  }

  name(vertex: Vertex, text = vertex.node.name): Name {
    if (!IDENTIFIER.test(text)) rejectNode(vertex.node, `has '${text}' where a name belongs`);
    return { ...this.range(vertex), text };
  }

  nested<T>(vertex: Vertex, convert: () => T): T {
    if (this.nesting >= MAX_NESTING) {
      rejectNode(vertex.node, `is nested too deeply: the limit is ${MAX_NESTING} levels`);
    }
    this.nesting++;
    try {
      return convert();
    } finally {
      this.nesting--;
    }
  }

  /** A node's type is its own text, or else that of the TypeRef under `edge`. */
  optionalType(vertex: Vertex, edge = "type"): TypeExpr | null {
    const text = vertex.node.type || vertex.optional(edge)?.node.type;
    return text ? this.parsedType(vertex, text) : null;
  }

  type(vertex: Vertex, edge = "type"): TypeExpr {
    return this.optionalType(vertex, edge) ?? rejectNode(vertex.node, "has no type");
  }

  parsedType(vertex: Vertex, text: string): TypeExpr {
    const type = this.typeArg(vertex, text);
    const isValue = type.kind === "number" || type.kind === "bool" || type.kind === "member";
    return isValue ? rejectNode(vertex.node, `has '${text}' where a type belongs`) : type;
  }

  typeArg(vertex: Vertex, text = vertex.node.type): TypeArg {
    if (!this.types.has(text)) this.types.set(text, parseTypeText(text));
    const type = this.types.get(text) ?? rejectNode(vertex.node, `has '${text}' where a type belongs`);
    return placedAt(type, this.range(vertex));
  }
}

function clamp(value: number, most: number): number {
  return Math.max(1, Math.min(value, most));
}

export function parseTypeText(text: string): TypeArg | null {
  const file = new TextFile("", text);
  const errors: Diagnostic[] = [];
  const cursor = new Cursor(file, tokenize(file, errors), errors);
  try {
    const type = parseTypeArg(cursor);
    return cursor.at("end") && errors.length === 0 ? type : null;
  } catch (thrown) {
    if (thrown !== ABANDONED) throw thrown;
    return null;
  }
}

/** A copy of `type` whose parts all lie at `range`. */
function placedAt<T extends TypeArg | { readonly kind: string }>(type: T, range: SourceRange): T {
  const copy: Record<string, unknown> = { ...type, ...range };
  for (const [key, part] of Object.entries(type)) {
    if (Array.isArray(part)) copy[key] = part.map((arg) => placedAt(arg, range));
    else if (typeof part?.kind === "string") copy[key] = placedAt(part, range);
  }
  return copy as T;
}
