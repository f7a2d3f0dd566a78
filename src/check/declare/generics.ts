/** Declares generic parameters and their bounds. */
import type * as ast from "../../syntax/ast.ts";
import { INVALID, type Type } from "../types.ts";
import { counted, didYouMean, quoted } from "../wording.ts";
import type { Generic } from "./symbols.ts";
import { isBuiltinType, resolveArguments, resolveType, type TypeScope } from "./type-syntax.ts";

/** Their bounds are left to `resolveBounds`. */
export function declareGenerics(
  nodes: readonly ast.GenericParam[],
  outer: TypeScope,
): { readonly generics: readonly Generic[]; readonly scope: TypeScope } {
  if (nodes.length === 0) return { generics: [], scope: outer };
  const { space } = outer;
  const { context } = space;
  const bindings = new Map(outer.generics);
  const generics = nodes.map(({ name, isStatic, bound }): Generic => {
    const { text } = name;
    if (bindings.has(text)) context.report("NAM004", name, `there is already a generic parameter named '${text}'`);
    else if (text === "Self" || isBuiltinType(text) || space.types.get(text)?.space === space) {
      context.report("NAM004", name, `the generic parameter '${text}' would hide the type of that name`, {
        help: "rename the parameter",
      });
    }
    const staticType = isStatic ? resolveStaticType(name, bound, outer) : null;
    const generic: Generic = { id: context.nextId(), name: text, range: name, staticType, bound: "Type" };
    bindings.set(text, { generic, argument: context.types.param(generic) });
    return generic;
  });
  return { generics, scope: { ...outer, generics: bindings } };
}

function resolveStaticType(name: ast.Name, node: ast.TypeExpr | null, scope: TypeScope): Type {
  const { context } = scope.space;
  const type = node === null ? INVALID : (context.nested(node, () => resolveType(node, scope)) ?? INVALID);
  if (type.kind === "int" || type.kind === "bool" || type.kind === "enum") return type;
  if (type !== INVALID || node === null) {
    context.report("STC001", node ?? name, `the static parameter '${name.text}' cannot have this type`, {
      expected: "an integer type, 'Bool' or an enum",
      actual: quoted(type),
    });
  }
  return INVALID;
}

export function resolveBounds(
  nodes: readonly ast.GenericParam[],
  generics: readonly Generic[],
  scope: TypeScope,
): void {
  nodes.forEach(({ isStatic, bound }, index) => {
    if (!isStatic && bound !== null) generics[index].bound = resolveBound(bound, generics[index], scope);
  });
}

function resolveBound(node: ast.TypeExpr, generic: Generic, scope: TypeScope): Generic["bound"] {
  const { space } = scope;
  const { context } = space;
  const name = node.kind === "namedType" ? node.name : "";
  const decl = space.types.get(name);
  if (node.kind !== "namedType" || decl?.kind !== "interface") {
    if (name === "Type") return name;
    if (space.module !== null && (name === "Number" || name === "Integer" || name === "Allocator")) return name;
    const interfaces = [...space.types.values()].filter((each) => each.kind === "interface").map((each) => each.name);
    context.report("IFC001", node, `the constraint on '${generic.name}' names no interface`, {
      expected: "'Type' or an interface",
      ...didYouMean(name, ["Type", ...interfaces]),
    });
    return "invalid";
  }
  context.mentions?.set(node, { kind: "type", symbol: decl });
  const wanted = decl.node.generics.length;
  const given = node.args ?? [];
  if (given.length !== wanted) {
    context.report("IFC001", node, `the interface '${name}' takes ${counted(wanted, "generic argument")}`, {
      actual: counted(given.length, "generic argument"),
    });
    return "invalid";
  }
  const args = context.nested(node, () => resolveArguments(given, decl.generics, scope));
  return args === null ? "invalid" : { decl, args };
}
