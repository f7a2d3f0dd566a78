/** Whether generic arguments meet the bounds of their parameters. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type { CheckContext } from "../context.ts";
import { isBytes, isInteger, isNumber } from "../facts.ts";
import { INVALID, type RecordType, type Type, unqualified } from "../types.ts";
import { counted, quoted } from "../wording.ts";
import type { Constraint, FunctionSymbol, Generic, RecordSymbol } from "./symbols.ts";

/** A method of a record that stands in for one of an interface. Their errors are compared once those are known. */
export interface Conformance {
  readonly required: FunctionSymbol;
  readonly method: FunctionSymbol;
}

export function isAllocator(type: Type): boolean {
  if (type.kind === "param") return (type.param as Generic).bound === "Allocator";
  return type.kind === "record" && (type.decl.methods.get("allocate")?.libraryModule ?? null) !== null;
}

/** Reports at `at` each of `args` that misses its bound, and gives the methods that met one. */
export function checkBounds(
  context: CheckContext,
  generics: readonly Generic[],
  args: readonly Type[],
  at: SourceRange,
): Conformance[] {
  const met: Conformance[] = [];
  generics.forEach(({ bound, name }, index) => {
    const type = unqualified(args[index]);
    if (bound === "Type" || bound === "invalid" || type === INVALID) return;
    if (typeof bound === "string") {
      if (bound === "Allocator" ? isAllocator(type) : bound === "Number" ? isNumber(type) : isInteger(type)) return;
      context.report("STD003", at, `${quoted(type)} is no ${bound.toLowerCase()}`);
      return;
    }
    const wanted = { decl: bound.decl, args: bound.args.map((arg) => context.types.substitute(arg, generics, args)) };
    if (type.kind === "record") met.push(...checkRecord(context, type, wanted, at));
    else if (type.kind !== "param") {
      context.report("IFC001", at, `${quoted(type)} cannot satisfy '${bound.decl.name}', which '${name}' must`, {
        expected: "a record with the methods of the interface",
      });
    } else checkParameter(context, type, (type.param as Generic).bound, wanted, at);
  });
  return met;
}

/** A generic parameter has the methods of its own constraint, which need not be the same interface. */
function checkParameter(
  context: CheckContext,
  type: Type,
  own: Generic["bound"],
  wanted: Constraint,
  at: SourceRange,
): void {
  if (own === "invalid") return;
  if (typeof own === "string") {
    context.report("IFC001", at, `${quoted(type)} is not known to satisfy '${wanted.decl.name}'`, {
      help: `give ${quoted(type)} that constraint`,
    });
    return;
  }
  for (const required of wanted.decl.methods.values()) {
    const method = own.decl.methods.get(required.name);
    if (method === undefined) reportMissing(context, type, required, at);
    else compare(context, type, required, wanted, method, own.args, at);
  }
}

function checkRecord(context: CheckContext, type: RecordType, wanted: Constraint, at: SourceRange): Conformance[] {
  const record = type.decl as RecordSymbol;
  return [...wanted.decl.methods.values()].flatMap((required) => {
    const method = record.space === required.space ? record.methods.get(required.name) : undefined;
    if (method === undefined) reportMissing(context, type, required, at);
    else compare(context, type, required, wanted, method, type.args, at);
    return method === undefined ? [] : [{ required, method }];
  });
}

function reportMissing(context: CheckContext, type: Type, required: FunctionSymbol, at: SourceRange): void {
  context.report("IFC002", at, `${quoted(type)} has no method '${required.name}'`, {
    unknown: required.name,
    related: [{ range: required.range, message: `'${required.parent?.name}' requires it here` }],
  });
}

/** `type` as it appears in `method`, given the arguments of its parent, its own, and `self` for an interface's `Self`. */
export function methodType(type: Type, method: FunctionSymbol, args: readonly Type[], self: Type): Type {
  const { parent, generics, space } = method;
  if (parent?.kind !== "interface") return space.context.types.substitute(type, generics, args);
  return space.context.types.substitute(type, [parent.self, ...generics], [self, ...args]);
}

function compare(
  context: CheckContext,
  self: Type,
  required: FunctionSymbol,
  wanted: Constraint,
  method: FunctionSymbol,
  parentArgs: readonly Type[],
  at: SourceRange,
): void {
  const refuse = (code: "IFC003" | "IFC004" | "IFC005", what: string, expected: string, actual: string): void =>
    context.report(code, method.node.name, `'${method.title}' differs from '${required.title}' in ${what}`, {
      expected,
      actual,
      related: [{ range: at, message: `${quoted(self)} must satisfy '${wanted.decl.name}' here` }],
    });
  const theirs = required.generics.slice(wanted.args.length);
  const ours = method.generics.slice(parentArgs.length);
  const counts = [
    [required.paramTypes.length, method.paramTypes.length, "parameter"],
    [theirs.length, ours.length, "generic parameter"],
  ] as const;
  for (const [expected, actual, noun] of counts) {
    if (expected === actual) continue;
    refuse("IFC003", `its number of ${noun}s`, counted(expected, noun), counted(actual, noun));
    return;
  }
  const shared = theirs.map((generic) => context.types.param(generic));
  const expectedType = (type: Type): Type => methodType(type, required, [...wanted.args, ...shared], self);
  const actualType = (type: Type): Type => methodType(type, method, [...parentArgs, ...shared], self);
  theirs.forEach((generic, index) => {
    const expected = describeGeneric(generic, expectedType);
    const actual = describeGeneric(ours[index], actualType);
    if (expected !== actual) refuse("IFC005", `its generic parameter '${ours[index].name}'`, expected, actual);
  });
  required.paramTypes.forEach((type, index) => {
    const [expected, actual] = [expectedType(type), actualType(method.paramTypes[index])];
    if (!agree(expected, actual)) refuse("IFC005", `parameter ${index + 1}`, quoted(expected), quoted(actual));
  });
  const [expected, actual] = [expectedType(required.result), actualType(method.result)];
  if (!agree(expected, actual)) refuse("IFC004", "its result", quoted(expected), quoted(actual));
}

function agree(a: Type, b: Type): boolean {
  const isText = (type: Type): boolean => isBytes(type) && !(type.kind === "span" && type.mutable);
  return a === b || a === INVALID || b === INVALID || (isText(a) && isText(b));
}

function describeGeneric({ staticType, bound }: Generic, instantiate: (type: Type) => Type): string {
  if (staticType !== null) return `a static ${quoted(staticType)}`;
  if (typeof bound === "string") return "any type";
  return `a type that satisfies '${bound.decl.name}' for ${bound.args.map(instantiate).map(quoted).join(", ")}`;
}
