/** What a hover or a completion says about an entity. It is plain text, so nothing in a comment can become markup. */
import type { Namespace } from "../check/declare/namespace.ts";
import type { FunctionSymbol, Generic, TypeSymbol } from "../check/declare/symbols.ts";
import { declarationOf, type Entity } from "../check/name-index.ts";
import { INVALID, type Type, typeName } from "../check/types.ts";
import type { SourceFile, SourceRange } from "../diagnostics/source.ts";
import { typeText } from "../graph/from-ast/drafts.ts";
import type * as ast from "../syntax/ast.ts";
import { BYTE_ORDER_MARK } from "../syntax/lexer.ts";
import { decode } from "./line-index.ts";

const MAX_MEMBERS = 24;
const MAX_VALUE_LENGTH = 120;

/** One line, much as it is declared. */
export function signatureOf(entity: Entity): string {
  switch (entity.kind) {
    case "variable": {
      const { role, mutable, name, type } = entity.variable;
      return `${role !== "variable" ? "" : mutable ? "var " : "let "}${typed(name, type)}`;
    }
    case "constant": {
      const { name, value, node } = entity.symbol;
      const written = decode(node.file.text?.slice(node.value.start, node.value.end) ?? "");
      const fits = written.length <= MAX_VALUE_LENGTH && !written.includes("\n") && node.value.end === node.end;
      return `const ${typed(name, value.type)}${fits ? ` = ${written}` : ""}`;
    }
    case "function":
      return functionSignature(entity.symbol.node, entity.symbol.title);
    case "type":
      return typeHead(entity.symbol.node);
    case "generic":
      return genericSignature(entity.generic);
    case "field":
      return typed(`${entity.owner.name}.${entity.owner.fields[entity.index].name}`, entity.type);
    case "case": {
      const { owner, index } = entity;
      const name = `${owner.name}.${owner.caseNames[index].text}`;
      return typed(name, (owner.kind === "choice" && owner.cases[index].payload) || INVALID);
    }
    case "module":
      return `use std.${entity.space.module}`;
    case "cImport":
      return `extern c "${decode(entity.imported.node.header)}" as ${entity.imported.node.name.text}`;
    case "builtin":
      return typed(entity.name, entity.type);
  }
}

export function hoverText(entity: Entity): string {
  const members = entity.kind === "type" ? membersOf(entity.symbol) : [];
  const shown = members.length > MAX_MEMBERS ? [...members.slice(0, MAX_MEMBERS), "..."] : members;
  const body = shown.length === 0 ? "" : ` {\n${shown.map((member) => `    ${member}\n`).join("")}}`;
  return [signatureOf(entity) + body, documentationOf(entity)].filter((part) => part !== "").join("\n\n");
}

export function documentationOf(entity: Entity): string {
  if (entity.kind === "module") return moduleComment(moduleFile(entity.space));
  const declaration = declarationOf(entity);
  return declaration === null ? "" : commentAbove(declaration);
}

/** The file of a library module that has the module's comment. */
export function moduleFile({ context, module }: Namespace): SourceFile {
  const files = context.options.library(module ?? "") ?? [];
  return files.find(({ text }) => text.startsWith("//!")) ?? files[0];
}

function typed(name: string, type: Type): string {
  return type === INVALID ? name : `${name}: ${typeName(type)}`;
}

function genericList(generics: readonly ast.GenericParam[]): string {
  const spelled = generics.map(
    ({ name, isStatic, bound }) => `${isStatic ? "static " : ""}${name.text}${bound ? `: ${typeText(bound)}` : ""}`,
  );
  return generics.length === 0 ? "" : `<${spelled.join(", ")}>`;
}

export function functionSignature({ generics, params, result, raises }: ast.FunctionDecl, name: string): string {
  const list = params.map((param) => `${param.name.text}: ${typeText(param.type)}`).join(", ");
  const errors = raises?.errors ? ` [${raises.errors.map(({ text }) => text).join(", ")}]` : "";
  return `fn ${name}${genericList(generics)}(${list}) -> ${typeText(result)}${raises ? ` raises${errors}` : ""}`;
}

function genericSignature({ name, staticType, bound }: Generic): string {
  if (staticType !== null) return `static ${typed(name, staticType)}`;
  return bound === "invalid" ? name : `${name}: ${typeof bound === "string" ? bound : bound.decl.name}`;
}

function typeHead(node: TypeSymbol["node"]): string {
  const name = node.name.text;
  if (node.kind === "alias") return `alias ${name} = ${typeText(node.type)}`;
  if (node.kind === "enum" || node.kind === "choice") return `${node.kind} ${name}`;
  return `${node.kind === "record" ? "type" : node.kind} ${name}${genericList(node.generics)}`;
}

/** The library's types are opaque. */
function membersOf(symbol: TypeSymbol): string[] {
  if (symbol.space.module !== null || symbol.kind === "alias") return [];
  const method = ({ node, name }: FunctionSymbol): string => functionSignature(node, name);
  if (symbol.kind === "interface") return [...symbol.methods.values()].map(method);
  if (symbol.kind === "record") return symbol.fields.map(({ name, type }) => `${typed(name, type)},`);
  if (symbol.kind === "enum") return symbol.cases.map((name) => `${name},`);
  return symbol.cases.map(({ name, payload }) => `${typed(name, payload ?? INVALID)},`);
}

/** The comment lines directly above a name that only keywords precede on its line. */
function commentAbove({ file, start }: SourceRange): string {
  const text = file.text ?? "";
  let end = text.lastIndexOf("\n", start);
  if (!/^[ a-z]*$/.test(text.slice(end + 1, start))) return "";
  const lines: string[] = [];
  while (end > 0) {
    const before = text.lastIndexOf("\n", end - 1);
    const line = text.slice(before + 1, end).replace(BYTE_ORDER_MARK, "");
    const comment = /^ *\/\/(?!!)\/? ?([^\r]*)/.exec(line);
    if (comment === null) break;
    lines.push(comment[1]);
    end = before;
  }
  return decode(lines.reverse().join("\n"));
}

export function moduleComment({ text }: SourceFile): string {
  const lines = [...(text ?? "").matchAll(/^(?:\xef\xbb\xbf)?\/\/! ?([^\r\n]*)/gm)];
  return decode(lines.map(([, line]) => line).join("\n"));
}
