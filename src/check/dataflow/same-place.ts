/** Whether two expressions are written alike, and so name one place for as long as nothing that they read changes. */
import type { Expr } from "../program.ts";
import { unqualified } from "../types.ts";

/** Whether `inner` is written as `outer` is, or as a part that `outer` holds inline. */
export function isWrittenWithin(inner: Expr, outer: Expr): boolean {
  if (isWrittenAlike(inner, outer)) return true;
  if (inner.kind === "index")
    return unqualified(inner.base.type).kind === "array" && isWrittenWithin(inner.base, outer);
  return (inner.kind === "field" || inner.kind === "payload") && isWrittenWithin(inner.base, outer);
}

function isWrittenAlike(a: Expr, b: Expr): boolean {
  switch (a.kind) {
    case "int":
      return b.kind === a.kind && a.value === b.value;
    case "local":
      return b.kind === a.kind && a.local === b.local;
    case "constant":
      return b.kind === a.kind && a.constant === b.constant;
    case "static":
      return b.kind === a.kind && a.param === b.param;
    case "field":
      return b.kind === a.kind && a.index === b.index && isWrittenAlike(a.base, b.base);
    case "payload":
      return b.kind === a.kind && isWrittenAlike(a.base, b.base);
    case "index":
      return b.kind === a.kind && isWrittenAlike(a.base, b.base) && isWrittenAlike(a.index, b.index);
    case "deref":
    case "convert":
    case "cast":
      return b.kind === a.kind && a.type === b.type && isWrittenAlike(a.operand, b.operand);
    case "arithmetic":
      return b.kind === a.kind && a.op === b.op && isWrittenAlike(a.left, b.left) && isWrittenAlike(a.right, b.right);
    case "call":
      return (
        b.kind === a.kind &&
        a.callee.title === "std.mem.len" &&
        a.callee === b.callee &&
        isWrittenAlike(a.args[0], b.args[0])
      );
    default:
      return false;
  }
}
