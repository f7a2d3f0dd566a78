/** Names in expressions: variables, static parameters, constants, and the cases of enums and choices. */

import type * as ast from "../../syntax/ast.ts";
import { OPEN_ENUMS } from "../declare/library.ts";
import type { ChoiceSymbol, EnumSymbol } from "../declare/symbols.ts";
import { isBuiltinType, typeOfSymbol } from "../declare/type-syntax.ts";
import type { Expr } from "../program.ts";
import { type ChoiceType, type EnumType, INVALID, type Type } from "../types.ts";
import { didYouMean, listed, quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { checkCConstant, cImportOf } from "./c-calls.ts";
import { integer, invalid } from "./checked.ts";
import { checkAs } from "./conversions.ts";
import { memberOf } from "./places.ts";

export function checkName(body: BodyChecker, node: ast.NameExpr): Expr {
  const { name } = node;
  const local = body.variable(name);
  const { mentions } = body.context;
  if (local !== undefined) {
    mentions?.set(node, { kind: "variable", variable: local });
    return { kind: "local", range: node, type: local.type, local };
  }
  const { space, generics } = body.scope;
  const bound = generics.get(name);
  const staticType = bound?.generic.staticType;
  if (bound !== undefined && staticType) {
    const { argument, generic } = bound;
    mentions?.set(node, { kind: "generic", generic });
    if (argument.kind === "param") return { kind: "static", range: node, type: staticType, param: argument.param };
    return argument.kind === "value" ? integer(node, staticType, argument.value) : invalid(node);
  }
  const constant = bound === undefined ? space.findConstant(name) : undefined;
  if (constant !== undefined) {
    mentions?.set(node, { kind: "constant", symbol: constant });
    if (body.constant !== null && !body.inLibrary && constant.id >= body.constant.id) {
      return body.fail("NAM003", node, `the constant '${name}' is not declared yet`, {
        help: "a constant sees only those declared before it",
      });
    }
    const { value } = constant;
    if (value.type === INVALID) return invalid(node);
    if (value.kind === "int" || value.kind === "float" || value.kind === "string") return { ...value, range: node };
    // A constant that only renames another stands for it, so that no later phase follows a chain of them.
    return {
      kind: "constant",
      range: node,
      type: value.type,
      constant: value.kind === "constant" ? value.constant : constant,
    };
  }
  const func = space.functions.get(name);
  if (func !== undefined) {
    mentions?.set(node, { kind: "function", symbol: func });
    return body.fail("TYP001", node, `the function '${name}' is not a value`, {
      unknown: name,
      help: `call it, as in '${name}(...)'`,
    });
  }
  if (bound !== undefined || name === "Self" || isBuiltinType(name) || space.findType(name) !== undefined) {
    return body.fail("TYP001", node, `the type '${name}' is not a value`, { unknown: name });
  }
  const message = `there is no variable or constant named '${name}'`;
  if (body.context.hasManyErrors) return body.fail("NAM003", node, message, { unknown: name });
  const values = [...body.variableNames(), ...generics.keys(), ...space.constants.keys()];
  // Before a `.` it may have been meant as a type.
  const known = /^[A-Z]/.test(name) ? [...space.types.keys(), ...values] : values;
  const help = name === "world" ? "give the function a parameter 'world: World'" : undefined;
  return body.fail("NAM003", node, message, space.suggest(name, known, help));
}

/** The type that `node` names before a `.`, or null if it names a value or nothing. */
export function typeBefore(body: BodyChecker, { base, name }: ast.MemberExpr): Type | null {
  if (base.kind !== "name" || body.variable(base.name) !== undefined) return null;
  const { space, generics, self } = body.scope;
  const bound = generics.get(base.name);
  if (bound !== undefined) {
    body.context.mentions?.set(base, { kind: "generic", generic: bound.generic });
    return bound.generic.staticType === null ? bound.argument : null;
  }
  if (base.name === "Self") return self;
  const isConstant = space.constants.has(base.name);
  const symbol = isConstant || space.cImports.has(base.name) ? space.types.get(base.name) : space.findType(base.name);
  if (symbol === undefined || symbol.kind === "interface") return null;
  const type = typeOfSymbol(symbol);
  // A constant and a type may share a name. Then only a case or a method belongs to the type.
  const hasMember =
    type.kind === "record" ? type.decl.methods.has(name) : type.kind === "enum" || type.kind === "choice";
  if (isConstant && !hasMember) return null;
  body.context.mentions?.set(base, { kind: "type", symbol });
  return type;
}

/** The `NAME` of `std.NAME`, if `node` is that. */
export function libraryModuleOf(body: BodyChecker, node: ast.Expr): string | null {
  if (node.kind !== "member" || node.base.kind !== "name" || node.base.name !== "std") return null;
  return body.variable("std") === undefined ? node.name : null;
}

export function checkMember(body: BodyChecker, node: ast.MemberExpr): Expr {
  const type = typeBefore(body, node);
  if (type?.kind === "enum" || type?.kind === "choice") return checkCase(body, type, node, null);
  if (type === INVALID) return invalid(node);
  const module = libraryModuleOf(body, node.base);
  if (module !== null) {
    const name = `std.${module}.${node.name}`;
    return body.fail("TYP001", node, `'${name}' is not a value`, { help: `call it, as in '${name}(...)'` });
  }
  const imported = type === null ? cImportOf(body, node.base) : undefined;
  // A constant of the alias's name keeps its fields.
  if (imported !== undefined && !body.scope.space.constants.has(imported.node.name.text)) {
    return checkCConstant(body, imported, node);
  }
  return memberOf(body, body.expr(node.base, null), node);
}

/** `Type.case`, and `call` if that is called. */
export function checkCase(
  body: BodyChecker,
  type: EnumType | ChoiceType,
  node: ast.MemberExpr,
  call: ast.CallExpr | null,
): Expr {
  const index = findCase(body, type, node.name, node);
  const args = call?.args ?? [];
  const range = call ?? node;
  const title = `'${type.decl.name}.${node.name}'`;
  const leftOver = (): Expr[] => args.map((arg) => body.expr(arg, INVALID));
  if (index < 0) return invalid(range, leftOver());
  if (type.kind === "enum") {
    if (call === null) return integer(node, type, BigInt(index));
    return body.fail("TYP001", call, `${title} is not a function`, { help: "leave out the parentheses" }, leftOver());
  }
  if (call?.typeArgs) body.fail("TYP023", call, `${title} takes no generic arguments`);
  const wanted = type.decl.cases[index].payload;
  if (args.length !== (wanted === null ? 0 : 1)) {
    const takes = wanted === null ? "no payload" : `one payload, of type ${quoted(wanted)}`;
    return body.fail("VAR003", range, `${title} takes ${takes}`, {}, leftOver());
  }
  const payload =
    wanted && checkAs(body, args[0], wanted, { code: "VAR004", describe: () => `the payload of ${title}` });
  return { kind: "choice", range, type, index, payload };
}

export function hasVisibleCases(body: BodyChecker, decl: EnumSymbol | ChoiceSymbol): boolean {
  return decl.space.module === null || body.inLibrary || OPEN_ENUMS.has(decl.name);
}

/** Reports, and gives -1, if there is no such case. */
export function findCase(
  body: BodyChecker,
  type: EnumType | ChoiceType,
  name: string,
  range: ast.Name | ast.MemberExpr,
): number {
  const decl = type.decl as EnumSymbol | ChoiceSymbol;
  const visible = hasVisibleCases(body, decl);
  const index = visible ? decl.caseIndex(name) : -1;
  if (index < 0) {
    const names = visible ? decl.caseNames.map((each) => each.text) : [];
    body.fail(type.kind === "enum" ? "VAR001" : "VAR002", range, `${quoted(type)} has no case '${name}'`, {
      ...(names.length > 0 ? { expected: `one of ${listed(names)}` } : {}),
      ...didYouMean(name, names),
    });
  } else body.context.mentions?.set(range, { kind: "case", owner: decl, index });
  return index;
}
