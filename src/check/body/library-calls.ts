/** Calls of the form `std.module.name(...)`, with the looser rules of the library's signatures. */
import type * as ast from "../../syntax/ast.ts";
import { isAllocator } from "../declare/interfaces.ts";
import type { FunctionSymbol, Generic } from "../declare/symbols.ts";
import { elementOf } from "../facts.ts";
import type { Expr } from "../program.ts";
import { INVALID, type Type, unqualified } from "../types.ts";
import { didYouMean, quoted } from "../wording.ts";
import { checkArguments } from "./arguments.ts";
import type { BodyChecker } from "./body.ts";
import { abandon, type PendingCall } from "./call.ts";
import { keepsBits } from "./conversions.ts";
import { borrow, isMutable, isPlace, lookThrough } from "./places.ts";

/** A second form of `name` is declared as `name_2`. */
const OVERLOAD = "_2";

export function isCallable(func: FunctionSymbol): boolean {
  return func.node.isPublic && !func.name.endsWith(OVERLOAD);
}

export function checkLibraryCall(call: PendingCall, module: string, name: string): Expr {
  const { body, node } = call;
  const { library } = body.context;
  const space = body.inLibrary || library.isPublicModule(module) ? library.module(module) : null;
  if (space === null) {
    body.fail(
      "STD002",
      node.callee,
      `there is no library module 'std.${module}'`,
      didYouMean(module, library.publicModules()),
    );
    return abandon(call);
  }
  body.context.mentions?.set((node.callee as ast.MemberExpr).base as ast.MemberExpr, { kind: "module", space });
  const first = space.functions.get(name);
  if (first === undefined || !isCallable(first)) {
    const names = [...space.functions.values()].filter(isCallable).map((func) => func.name);
    body.fail("STD002", node.callee, `'std.${module}' has no function '${name}'`, didYouMean(name, names));
    return abandon(call);
  }
  const typed: (Expr | undefined)[] = [];
  const func = chooseOverload(call, first, space.functions.get(name + OVERLOAD), typed);
  const param = func.paramTypes[0];
  const arg = node.args[0];
  if (arg !== undefined && takesAllocator(param)) typed[0] = lendAllocator(body, body.expr(arg, null), func);
  else if (arg?.kind === "name" && param?.kind === "span" && param.generic) {
    const sequence = lookThrough(body.expr(arg, null));
    if (elementOf(unqualified(sequence.type)) !== null) typed[0] = sequence;
  }
  return checkArguments(call, { func, typed });
}

/** The two forms differ in their number of arguments, or else in the type of the first. */
function chooseOverload(
  { body, node }: PendingCall,
  first: FunctionSymbol,
  second: FunctionSymbol | undefined,
  typed: (Expr | undefined)[],
): FunctionSymbol {
  const count = node.args.length;
  if (second?.paramTypes.length !== count) return first;
  if (first.paramTypes.length !== count) return second;
  typed[0] = body.expr(node.args[0], null);
  return keepsBits(typed[0].type, second.paramTypes[0]) ? second : first;
}

function takesAllocator(param: Type | undefined): boolean {
  return param?.kind === "ref" && param.inner.kind === "param" && (param.inner.param as Generic).bound === "Allocator";
}

/** A program passes the allocator itself, and the library gets a `mutref` to it. */
function lendAllocator(body: BodyChecker, operand: Expr, func: FunctionSymbol): Expr {
  const place = lookThrough(operand);
  const type = unqualified(place.type);
  if (type === INVALID) return operand;
  if (!isAllocator(type)) {
    return body.fail("STD003", operand.range, `argument 1 of '${func.title}' is no allocator`, {
      expected: "a 'FixedBufAlloc', 'PageAlloc', 'GeneralAlloc' or 'NullAlloc'",
      actual: quoted(operand.type),
    });
  }
  // Only an allocator over a buffer changes when it allocates.
  if (body.context.facts.points(type) && !(isPlace(place) && isMutable(place))) {
    return body.fail("STD003", operand.range, `'${func.title}' changes this ${quoted(type)}, which is immutable`, {
      help: "keep the allocator in a 'var'",
    });
  }
  return operand.kind === "borrow" && operand.type === body.types.ref(type, true)
    ? operand
    : borrow(body, operand.range, place, true, type);
}
