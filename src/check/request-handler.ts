/** `std.http.listen` serves requests with the function `handle` of the package that calls it. */
import type { CheckContext } from "./context.ts";
import type { Namespace } from "./declare/namespace.ts";
import type { FunctionSymbol } from "./declare/symbols.ts";
import type { LibraryCall } from "./program.ts";
import { INVALID, type Type, unqualified } from "./types.ts";

const SIGNATURE = "fn handle(request: Span<u8>, response: MutSpan<u8>) -> Maybe<Span<u8>>";

/** Null if the program never listens. A missing or mistyped handler is reported at the first call. */
export function findRequestHandler(
  context: CheckContext,
  root: Namespace,
  calls: readonly LibraryCall[],
): FunctionSymbol | null {
  const spaceOf = ({ caller }: LibraryCall): Namespace => (caller as FunctionSymbol).space;
  const listens = calls.filter((each) => {
    const { callee, caller } = each;
    const neverRuns = caller.name === "main" && caller.owner === null && spaceOf(each) !== root;
    return callee.libraryModule === "http" && callee.name.startsWith("listen") && !neverRuns;
  });
  const [call] = listens;
  if (call === undefined) return null;
  const other = listens.find((each) => spaceOf(each) !== spaceOf(call));
  if (other !== undefined) {
    context.report("BLD002", other.range, "only one package of a program can call 'std.http.listen'", {
      related: [{ range: call.range, message: "another calls it here" }],
    });
  }
  const handler = spaceOf(call).functions.get("handle");
  if (handler === undefined) {
    context.report("BLD002", call.range, "'std.http.listen' needs a function 'handle', and there is none", {
      unknown: "handle",
      help: `add '${SIGNATURE}'`,
    });
    return null;
  }
  if (!fits(handler) && ![...handler.paramTypes, handler.result].includes(INVALID)) {
    context.report("BLD002", call.range, "'std.http.listen' cannot call this program's 'handle'", {
      expected: `'${SIGNATURE}', with no 'raises'`,
      related: [{ range: handler.node.name, message: "it is declared here" }],
    });
  }
  return handler;
}

function fits({ generics, paramTypes, result, raises }: FunctionSymbol): boolean {
  const [request, response] = paramTypes.map(unqualified);
  if (generics.length > 0 || raises || paramTypes.length !== 2 || result.kind !== "maybe") return false;
  return isBytes(request, false) && isBytes(response, true) && isBytes(unqualified(result.inner), false);
}

function isBytes(type: Type, mutable: boolean): boolean {
  if (type.kind === "string") return !mutable;
  if (type.kind !== "span" || type.mutable !== mutable) return false;
  return type.element.kind === "int" && type.element.name === "u8";
}
