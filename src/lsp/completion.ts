/** Candidates as the protocol's completion items. */
import { type CompletionItem, CompletionItemKind as Kind } from "vscode-languageserver";
import type { Entity } from "../check/name-index.ts";
import { documentationOf, signatureOf } from "./describe.ts";
import type { Candidate } from "./scope.ts";

const KINDS = {
  keyword: Kind.Keyword,
  variable: Kind.Variable,
  constant: Kind.Constant,
  function: Kind.Function,
  type: Kind.Struct,
  generic: Kind.TypeParameter,
  field: Kind.Field,
  builtin: Kind.Field,
  case: Kind.EnumMember,
  module: Kind.Module,
  cImport: Kind.Module,
} as const;

export function completionItems(candidates: readonly Candidate[]): CompletionItem[] {
  const items = new Map<string, CompletionItem>();
  for (const candidate of candidates) if (!items.has(candidate.name)) items.set(candidate.name, itemOf(candidate));
  return [...items.values()];
}

function itemOf(candidate: Candidate): CompletionItem {
  const label = candidate.name;
  if ("sort" in candidate) return { label, kind: KINDS[candidate.sort], detail: candidate.detail };
  const { entity } = candidate;
  const value = documentationOf(entity);
  const documentation = value === "" ? undefined : ({ kind: "plaintext", value } as const);
  return { label, kind: kindOf(entity), detail: signatureOf(entity), documentation };
}

function kindOf(entity: Entity): Kind {
  if (entity.kind === "function" && entity.symbol.parent !== null) return Kind.Method;
  if (entity.kind !== "type") return KINDS[entity.kind];
  const { kind } = entity.symbol;
  return kind === "interface" ? Kind.Interface : kind === "enum" || kind === "choice" ? Kind.Enum : Kind.Struct;
}
