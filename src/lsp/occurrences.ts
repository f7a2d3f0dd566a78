/** Every place where a program names something, declarations included. */
import type { Namespace } from "../check/declare/namespace.ts";
import type { FunctionSymbol, Generic, TypeSymbol } from "../check/declare/symbols.ts";
import { declarationOf, type Entity, type Mention, type NameIndex } from "../check/name-index.ts";
import type { SourceRange } from "../diagnostics/source.ts";

export interface Occurrence {
  /** Of the name alone. */
  readonly range: SourceRange;
  readonly entity: Entity;
  readonly isDeclaration: boolean;
}

const FOUND = new WeakMap<NameIndex, Occurrence[]>();

export function occurrencesIn(index: NameIndex): readonly Occurrence[] {
  let found = FOUND.get(index);
  if (found === undefined) {
    const variables = [...index.locals.values()].flat().map((variable): Entity => ({ kind: "variable", variable }));
    const declared = [...index.spaces.flatMap(declaredIn), ...variables];
    found = [
      ...declared.map((entity) => ({ range: declarationOf(entity) as SourceRange, entity, isDeclaration: true })),
      ...[...index.mentions].map(([node, entity]) => ({ range: nameIn(node), entity, isDeclaration: false })),
    ];
    FOUND.set(index, found);
  }
  return found;
}

function nameIn(node: Mention): SourceRange {
  if (!("kind" in node)) return node;
  const { file, start, end, name } = node;
  return node.kind === "member" ? { file, start: end - name.length, end } : { file, start, end: start + name.length };
}

function declaredIn(space: Namespace): Entity[] {
  return [
    ...[...space.own(space.functions), ...space.repeated].flatMap(declaredByFunction),
    ...space.own(space.constants).map((symbol): Entity => ({ kind: "constant", symbol })),
    ...space.own(space.types).flatMap(declaredByType),
    ...[...space.cImports.values()].map((imported): Entity => ({ kind: "cImport", imported })),
  ];
}

function declaredByFunction(symbol: FunctionSymbol): Entity[] {
  return [{ kind: "function", symbol }, ...generics(symbol.generics.slice(symbol.parent?.generics.length))];
}

function declaredByType(symbol: TypeSymbol): Entity[] {
  const type: Entity = { kind: "type", symbol };
  if (symbol.kind === "alias") return [type];
  if (symbol.kind === "enum" || symbol.kind === "choice") {
    return [type, ...symbol.caseNames.map((_, index): Entity => ({ kind: "case", owner: symbol, index }))];
  }
  const fields =
    symbol.kind === "record"
      ? symbol.fields.map((field, index): Entity => ({ kind: "field", owner: symbol, index, type: field.type }))
      : [];
  return [type, ...generics(symbol.generics), ...fields, ...[...symbol.methods.values()].flatMap(declaredByFunction)];
}

function generics(all: readonly Generic[]): Entity[] {
  return all.map((generic) => ({ kind: "generic", generic }));
}
