/** Turns written types and generic arguments into types. What is wrong is reported, and becomes `INVALID`. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type * as ast from "../../syntax/ast.ts";
import { withoutConst } from "../facts.ts";
import { MAX_TYPE_PARTS, MAX_VALUE_BYTES } from "../limits.ts";
import { INTEGER_TYPES, readInteger } from "../numbers.ts";
import { BOOL, CHAR, F32, F64, INVALID, STRING, type Type, USIZE, VOID, WORLD } from "../types.ts";
import { counted, quoted } from "../wording.ts";
import type { Namespace } from "./namespace.ts";
import type { EnumSymbol, Generic, TypeSymbol } from "./symbols.ts";

/** What a type can name. */
export interface TypeScope {
  readonly space: Namespace;
  /** Each generic parameter with what it stands for, which is itself except in the default of a field. */
  readonly generics: ReadonlyMap<string, { readonly generic: Generic; readonly argument: Type }>;
  readonly self: Type | null;
}

export const PRIMITIVES: ReadonlyMap<string, Type> = new Map<string, Type>([
  ...[...INTEGER_TYPES, F32, F64].map((type): [string, Type] => [type.name, type]),
  ...Object.entries({ Bool: BOOL, bool: BOOL, char: CHAR, Void: VOID, String: STRING, World: WORLD }),
]);
export const CONSTRUCTORS: ReadonlySet<string> = new Set(["Maybe", "Span", "MutSpan", "ref", "mutref", "owned"]);
const NO_GENERICS: TypeScope["generics"] = new Map();

export function topScope(space: Namespace): TypeScope {
  return { space, generics: NO_GENERICS, self: null };
}

export function isBuiltinType(name: string): boolean {
  return PRIMITIVES.has(name) || CONSTRUCTORS.has(name);
}

export function resolveType(node: ast.TypeExpr, scope: TypeScope): Type {
  const { context } = scope.space;
  if (node.kind === "namedType" && node.args === null) return resolveNamed(node, scope);
  let type: Type = INVALID;
  if (node.kind === "namedType") type = resolveNamed(node, scope);
  else if (node.kind === "constType") {
    const inner = resolveType(node.inner, scope);
    if (inner !== INVALID) type = context.types.wrap("const", withoutConst(inner));
  } else {
    const length = resolveLength(node.length, scope, "STC002");
    const element = resolveType(node.element, scope);
    if (length !== INVALID && element !== INVALID) type = context.types.array(element, length);
  }
  if (context.facts.writtenSize(type) <= MAX_TYPE_PARTS) return type;
  context.report("MEM001", node, `this type is too large: the limit is ${MAX_TYPE_PARTS} parts, with aliases expanded`);
  return INVALID;
}

function resolveNamed(node: ast.NamedType, scope: TypeScope): Type {
  const { name, args } = node;
  const { space } = scope;
  const { context } = space;
  if (CONSTRUCTORS.has(name) && (args !== null || !space.types.has(name))) return resolveConstructor(node, scope);
  const bound = scope.generics.get(name);
  if (bound?.generic.staticType) {
    context.report("NAM003", node, `'${name}' is a static value, not a type`);
    return INVALID;
  }
  const found =
    bound?.argument ?? (name === "Self" ? scope.self : null) ?? PRIMITIVES.get(name) ?? space.findType(name);
  if (found === undefined) return reportUnknownType(node, scope);
  if (bound !== undefined) context.mentions?.set(node, { kind: "generic", generic: bound.generic });
  else if ("node" in found) context.mentions?.set(node, { kind: "type", symbol: found });
  if ("node" in found && found.kind === "record") {
    const wanted = found.node.generics.length;
    if ((args?.length ?? 0) !== wanted) return reportArgumentCount(node, wanted, scope);
    const resolved = args === null ? [] : resolveArguments(args, found.generics, scope);
    return resolved === null ? INVALID : context.types.record(found, resolved);
  }
  if (args !== null) return reportArgumentCount(node, 0, scope);
  if (!("node" in found)) return found;
  if (found.kind !== "interface") return typeOfSymbol(found);
  context.report("NAM003", node, `the interface '${name}' is not a type of values`, {
    help: `use it to constrain a generic parameter, as in '<T: ${name}${found.node.generics.length > 0 ? "<T>" : ""}>'`,
  });
  return INVALID;
}

/** For a generic record it is the type with the record's own parameters. */
export function typeOfSymbol(symbol: TypeSymbol): Type {
  const { types } = symbol.space.context;
  if (symbol.kind === "enum") return types.enum(symbol);
  if (symbol.kind === "choice") return types.choice(symbol);
  return symbol.kind === "alias" ? symbol.target : symbol.selfType;
}

function reportUnknownType(node: ast.NamedType, scope: TypeScope): Type {
  const { space } = scope;
  if (node.name === "Self") space.context.report("SHM001", node, "'Self' can be used only in a method");
  else {
    const known = space.context.hasManyErrors
      ? []
      : [...scope.generics.keys(), ...space.typeNames(), ...PRIMITIVES.keys(), ...CONSTRUCTORS];
    space.context.report("NAM003", node, `there is no type named '${node.name}'`, space.suggest(node.name, known));
  }
  return INVALID;
}

function reportArgumentCount(node: ast.NamedType, wanted: number, { space }: TypeScope): Type {
  const takes = wanted === 0 ? "no generic arguments" : counted(wanted, "generic argument");
  space.context.report("TYP023", node, `the type '${node.name}' takes ${takes}`, {
    actual: counted(node.args?.length ?? 0, "generic argument"),
  });
  return INVALID;
}

function resolveConstructor(node: ast.NamedType, scope: TypeScope): Type {
  const { name, args } = node;
  const { context } = scope.space;
  if (args?.length !== 1 || !isTypeExpr(args[0])) {
    context.report("MEM001", node, `'${name}' takes exactly one type as its argument`, { expected: `'${name}<T>'` });
    return INVALID;
  }
  const inner = resolveType(args[0], scope);
  if (inner === INVALID) return INVALID;
  if (name === "Maybe" || name === "owned") return context.types.wrap(name === "Maybe" ? "maybe" : name, inner);
  if (name === "ref" || name === "mutref") return context.types.ref(inner, name === "mutref");
  return context.types.span(inner, name === "MutSpan");
}

function isTypeExpr(node: ast.TypeArg): node is ast.TypeExpr {
  return node.kind === "namedType" || node.kind === "arrayType" || node.kind === "constType";
}

/** There is one node for each of `generics`. Null if any is wrong. */
export function resolveArguments(
  nodes: readonly ast.TypeArg[],
  generics: readonly Generic[],
  scope: TypeScope,
): Type[] | null {
  const args = nodes.map((node, index) => {
    const { name, staticType } = generics[index];
    if (staticType !== null) return resolveStatic(node, staticType, scope);
    if (isTypeExpr(node)) return resolveType(node, scope);
    scope.space.context.report("NAM003", node, `the generic parameter '${name}' needs a type, not a value`);
    return INVALID;
  });
  return args.includes(INVALID) ? null : args;
}

/** A static value or parameter, with the type that it has as a value. A plain literal has none. */
interface StaticArgument {
  readonly argument: Type;
  readonly type: Type | null;
}

const REPORTED: StaticArgument = { argument: INVALID, type: INVALID };

function resolveStatic(node: ast.TypeArg, wanted: Type, scope: TypeScope): Type {
  const { context } = scope.space;
  const found = findStatic(node, scope);
  if (found?.type === INVALID || wanted === INVALID) return INVALID;
  if (found === null) {
    context.report("STC002", node, "this static argument is not known at compile time", {
      expected: `a literal, a constant or a static parameter of type ${quoted(wanted)}`,
    });
    return INVALID;
  }
  const { argument, type } = found;
  const isInteger = type === null || type.kind === "int";
  const fits =
    wanted.kind === "int"
      ? isInteger && (argument.kind !== "value" || (wanted.min <= argument.value && argument.value <= wanted.max))
      : type === wanted;
  if (fits) return argument;
  context.report("STC002", node, `this static argument is not a value of ${quoted(wanted)}`);
  return INVALID;
}

/** The length of an array type, or the count of a repeat. `code` is for one that is not known at compile time. */
export function resolveLength(node: ast.NumberExpr | ast.NameExpr, scope: TypeScope, code: "STC002" | "TYP002"): Type {
  const { context } = scope.space;
  const found = findStatic(node, scope);
  if (found?.type === INVALID) return INVALID;
  const length = found?.argument.kind === "value" ? found.argument.value : 0n;
  if (found === null || (found.type ?? USIZE).kind !== "int" || length < 0n) {
    const malformed = node.kind === "number" && code === "STC002";
    context.report(malformed ? "MEM001" : code, node, "this is not an array length that is known at compile time", {
      expected: "an integer literal, constant or static parameter that is not negative",
    });
    return INVALID;
  }
  if (length <= MAX_VALUE_BYTES) return found.argument;
  reportTooLarge(scope.space, node, `${length} elements`);
  return INVALID;
}

export function reportTooLarge({ context }: Namespace, range: SourceRange, actual: string): void {
  context.report("MEM003", range, "a value of this type would be too large", {
    expected: `at most ${MAX_VALUE_BYTES} bytes`,
    actual,
    help: "take large amounts of memory from an allocator, with 'std.mem.allocItems'",
  });
}

function findStatic(node: ast.TypeArg | ast.NameExpr, scope: TypeScope): StaticArgument | null {
  const { space } = scope;
  const { types, mentions, damage } = space.context;
  if (node.kind === "bool") return { argument: types.value(node.value ? 1n : 0n), type: BOOL };
  if (node.kind === "number") {
    const literal = readInteger(node.text);
    return literal && { argument: types.value(literal.value), type: literal.suffix };
  }
  if (node.kind === "member") {
    const symbol = node.base.kind === "name" ? space.findType(node.base.name) : undefined;
    const type = symbol === undefined ? VOID : typeOfSymbol(symbol);
    const index = type.kind === "enum" ? (type.decl as EnumSymbol).caseIndex(node.name) : -1;
    if (symbol !== undefined) mentions?.set(node.base as ast.NameExpr, { kind: "type", symbol });
    if (type.kind !== "enum" || index < 0) return type === INVALID || damage.mayBeLost(node.name) ? REPORTED : null;
    mentions?.set(node, { kind: "case", owner: type.decl as EnumSymbol, index });
    return { argument: types.value(BigInt(index)), type };
  }
  if (node.kind !== "name" && (node.kind !== "namedType" || node.args !== null)) return null;
  const bound = scope.generics.get(node.name);
  if (bound !== undefined) {
    mentions?.set(node, { kind: "generic", generic: bound.generic });
    return bound.generic.staticType && { argument: bound.argument, type: bound.generic.staticType };
  }
  const symbol = space.findConstant(node.name);
  if (symbol === undefined) return damage.mayBeLost(node.name) ? REPORTED : null;
  mentions?.set(node, { kind: "constant", symbol });
  const { value } = symbol;
  if (value.type === INVALID) return REPORTED;
  return value.kind === "int" ? { argument: types.value(value.value), type: withoutConst(value.type) } : null;
}
