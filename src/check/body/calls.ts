/** Finds what a call calls: a function, a method, a case of a choice, a stream, the library or C. */
import type * as ast from "../../syntax/ast.ts";
import type { FunctionSymbol, Generic, RecordSymbol } from "../declare/symbols.ts";
import type { Expr } from "../program.ts";
import { INVALID, type RecordType, type Type, U8, USIZE, unqualified, VOID } from "../types.ts";
import { counted, didYouMean, quoted } from "../wording.ts";
import { checkArguments } from "./arguments.ts";
import type { BodyChecker } from "./body.ts";
import { checkCCall, cImportOf } from "./c-calls.ts";
import { abandon, type PendingCall } from "./call.ts";
import { invalid } from "./checked.ts";
import { checkAs } from "./conversions.ts";
import { checkLibraryCall } from "./library-calls.ts";
import { checkCase, libraryModuleOf, typeBefore } from "./names.ts";
import { borrow, isMutable, isPlace, lookThrough, memberOf, reportImmutable } from "./places.ts";

/** `handled` says whether the call is the operand of `check` or `rescue`. */
export function checkCall(body: BodyChecker, node: ast.CallExpr, expected: Type | null, handled: boolean): Expr {
  const call: PendingCall = { body, node, expected };
  const { callee } = node;
  if (callee.kind === "name") return callByName(call, callee);
  if (callee.kind !== "member") return notAFunction(call, body.expr(callee, null));
  const { base } = callee;
  const module = libraryModuleOf(body, base);
  if (module !== null) return checkLibraryCall(call, module, callee.name);
  const type = typeBefore(body, callee);
  if (type !== null) return callOnType(call, type, callee);
  const imported = cImportOf(body, base);
  if (imported !== undefined) return checkCCall(call, imported, callee.name);
  const isStream = base.kind === "member" && (base.name === "out" || base.name === "err" || base.name === "in");
  if (!isStream || typeBefore(body, base) !== null) return callMethod(call, body.expr(base, null), callee.name);
  const world = lookThrough(body.expr(base.base, null));
  if (unqualified(world.type).kind === "world") return callStream(call, world, base.name, callee.name, handled);
  return callMethod(call, memberOf(body, world, base), callee.name);
}

function notAFunction(call: PendingCall, callee: Expr): Expr {
  if (callee.type !== INVALID) {
    call.body.fail("TYP001", callee.range, `a value of ${quoted(callee.type)} cannot be called`);
  }
  return abandon(call);
}

function callByName(call: PendingCall, callee: ast.NameExpr): Expr {
  const { body } = call;
  const { name } = callee;
  const { space, generics } = body.scope;
  const isVariable = body.variable(name) !== undefined;
  const func = space.functions.get(name);
  if (func !== undefined && (!isVariable || body.inLibrary)) return checkArguments(call, { func });
  if (!isVariable && body.context.damage.isLost(name)) return abandon(call);
  if (isVariable || generics.has(name) || space.constants.has(name) || space.types.has(name)) {
    return notAFunction(call, body.expr(callee, null));
  }
  const method = body.func?.owner?.methods.get(name);
  const help = method && `call the method as '${method.title}(...)'`;
  const known = body.context.hasManyErrors ? [] : space.functions.keys();
  body.fail("NAM003", callee, `there is no function named '${name}'`, space.suggest(name, known, help));
  return abandon(call);
}

function callStream(
  call: PendingCall,
  world: Expr,
  stream: "in" | "out" | "err",
  method: string,
  handled: boolean,
): Expr {
  const { body, node } = call;
  const reads = stream === "in";
  const wanted = reads ? "read" : "write";
  const title = `'world.${stream}.${wanted}'`;
  if (method !== wanted) {
    body.fail("RCV001", node, `the stream '${stream}' has no method '${method}'`, { help: `use ${title}` });
  } else if (node.typeArgs !== null) body.fail("TYP023", node, `${title} takes no generic arguments`);
  else if (node.args.length !== 1) {
    body.fail("NAM004", node, `${title} takes 1 argument`, { actual: counted(node.args.length, "argument") });
  } else {
    const site = { code: "TYP001", describe: () => `the argument of ${title}` } as const;
    const bytes = checkAs(body, node.args[0], body.types.span(U8, reads), site);
    if (!reads && !handled) {
      body.fail("ERR003", node, `${title} can fail, and nothing handles that`, { help: "put 'check' before the call" });
    }
    return { kind: "stream", range: node, type: reads ? USIZE : VOID, stream, world, bytes };
  }
  return abandon(call);
}

function refuseDrop(call: PendingCall): Expr {
  call.body.fail("OWN002", call.node, "'drop' cannot be called directly", {
    help: "it runs by itself when the block of an 'owned' variable ends",
  });
  return abandon(call);
}

/** Only the library sees the methods of its types. */
export function methodsOf(body: BodyChecker, type: RecordType): ReadonlyMap<string, FunctionSymbol> {
  const record = type.decl as RecordSymbol;
  return record.space.module === null || body.inLibrary ? record.methods : new Map();
}

function callOnType(call: PendingCall, type: Type, callee: ast.MemberExpr): Expr {
  const { body, node } = call;
  const { name, base } = callee;
  if (type.kind === "enum" || type.kind === "choice") return checkCase(body, type, callee, node);
  if (type === INVALID) return abandon(call);
  if (name === "drop") return refuseDrop(call);
  if (type.kind === "param") return callThroughBound(call, type, (type.param as Generic).bound, name);
  const methods = type.kind === "record" ? methodsOf(body, type) : new Map<string, FunctionSymbol>();
  const func = methods.get(name);
  if (type.kind !== "record" || func === undefined) {
    body.fail("NAM003", callee, `${quoted(type)} has no method '${name}'`, didYouMean(name, methods.keys()));
    return abandon(call);
  }
  // The record's own name leaves its arguments open. `Self` and an alias fix them.
  const isOpen = base.kind === "name" && base.name === type.decl.name;
  return checkArguments(call, isOpen ? { func } : { func, parentArgs: type.args });
}

function callThroughBound(call: PendingCall, self: Type, bound: Generic["bound"], name: string): Expr {
  const { body, node } = call;
  if (bound === "Allocator" && name === "allocate") {
    const { types } = body;
    const site = { code: "TYP001", describe: () => "this argument of 'allocate'" } as const;
    const args = [types.ref(self, true), USIZE, USIZE].map((type, at) => checkAs(body, node.args[at], type, site));
    const expr = {
      kind: "interfaceCall",
      range: node,
      type: USIZE,
      owner: self,
      method: name,
      typeArgs: [],
      args,
    } as const;
    body.uses.genericCalls.push(expr);
    return expr;
  }
  if (typeof bound !== "string") {
    const func = bound.decl.methods.get(name);
    if (func !== undefined) return checkArguments(call, { func, parentArgs: bound.args, self });
    const details = didYouMean(name, bound.decl.methods.keys());
    body.fail("IFC002", node.callee, `the interface '${bound.decl.name}' has no method '${name}'`, details);
  } else if (bound !== "invalid") {
    body.fail("IFC001", node.callee, `${quoted(self)} is not known to have a method '${name}'`, {
      help: `constrain ${quoted(self)} with an interface that has it`,
    });
  }
  return abandon(call);
}

function callMethod(call: PendingCall, operand: Expr, name: string): Expr {
  const { body, node } = call;
  const place = lookThrough(operand);
  const type = unqualified(place.type);
  if (type === INVALID) return invalid(node, [operand, abandon(call)]);
  if (type.kind !== "record") {
    const help = type.kind === "param" ? { help: `call it as '${type.param.name}.${name}(...)'` } : {};
    body.fail("TYP021", node.callee, `a value of ${quoted(type)} has no method '${name}'`, help);
    return abandon(call);
  }
  if (name === "drop") return refuseDrop(call);
  const methods = methodsOf(body, type);
  const func = methods.get(name);
  const self = func?.paramTypes[0];
  if (func === undefined) {
    body.fail("RCV001", node.callee, `${quoted(type)} has no method '${name}'`, didYouMean(name, methods.keys()));
  } else if (self?.kind !== "ref" || self.inner !== func.owner?.selfType) {
    if (self === INVALID) return abandon(call);
    body.fail("RCV001", node.callee, `'${func.title}' takes no 'ref<Self>' or 'mutref<Self>' first`, {
      help: `call it as '${func.title}(...)'`,
    });
  } else {
    if (!isPlace(place)) {
      body.fail("RCV002", operand.range, "a temporary value cannot be a receiver", {
        help: "store it in a variable first",
      });
    } else if (self.mutable && !isMutable(place)) reportImmutable(body, place, `changed by '${func.title}'`, "RCV002");
    const receiver = borrow(body, operand.range, place, self.mutable, type);
    return checkArguments(call, { func, parentArgs: type.args, receiver });
  }
  return abandon(call);
}
