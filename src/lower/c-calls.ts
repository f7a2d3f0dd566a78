/** Lowers calls of a C header's functions. Every pointer crosses as a `ptr`, whatever the program gave for it. */
import type { CFunction, CValue } from "../c/api.ts";
import type { CBinding, Expr } from "../check/program.ts";
import type { SourceRange } from "../diagnostics/source.ts";
import { type Extension, Func, type Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { sizeOf, Ty } from "../mir/types.ts";
import type { BodyLowering } from "./body.ts";
import { locationOf, type ModuleLowering } from "./module.ts";
import { partTypes } from "./shapes.ts";

/** `parts` are the values of `args`, two for a span. */
export function lowerCCall(
  body: BodyLowering,
  binding: CBinding,
  { args, range }: { readonly args: readonly Expr[]; readonly range: SourceRange },
  parts: readonly Inst[],
): Inst[] {
  const { builder, module } = body;
  const { params, result } = binding.func;
  const copies: Inst[][] = [];
  let next = 0;
  const values = params.map((param, index): Inst => {
    const value = parts[next++];
    if (param.kind === "scalar") return value;
    if (partTypes(body.shapeOf(args[index].type)).length === 1) return builder.reinterpret(value, Ty.Ptr);
    const length = parts[next++];
    const literal = literalOf(args[index]);
    if (param.isText && literal !== null) return module.data.string(builder, `${literal}\0`)[0];
    if (param.isText) {
      const copy = builder.call(module.library("_c", "terminated"), [value, length]);
      copies.push(copy);
      return copy[0];
    }
    // An empty span may have no address, and to C a null pointer often means something else than no items.
    const isNull = builder.binary(Op.Eq, builder.reinterpret(value, Ty.I64), builder.size(0));
    return builder.select(isNull, module.data.string(builder, "\0")[0], value);
  });
  const results = builder.call(importOf(module, binding.func, range), values);
  module.cCalls.push({ binding, range });
  for (const copy of copies) builder.call(module.library("_c", "release"), copy);
  return result?.kind === "pointer" ? [builder.reinterpret(results[0], Ty.I64)] : results;
}

function literalOf(expr: Expr): string | null {
  return expr.kind === "string" ? expr.bytes : expr.kind === "convert" ? literalOf(expr.operand) : null;
}

/** The checker has seen to it that all calls of a symbol agree on its types, and `Unit` keeps its name free. */
function importOf(module: ModuleLowering, { symbol, params, result }: CFunction, range: SourceRange): Func {
  let func = module.cImports.get(symbol);
  if (func === undefined) {
    func = new Func(symbol, params.map(typeOf), result === null ? [] : [typeOf(result)]);
    func.linkage = { kind: "import", params: params.map(extensionOf), result: extensionOf(result) };
    func.location = locationOf(range);
    module.cImports.set(symbol, func);
    module.functions.push(func);
  }
  return func;
}

function typeOf(value: CValue): Ty {
  if (value.kind === "pointer") return Ty.Ptr;
  const { name } = value;
  if (name === "Bool") return Ty.I1;
  if (name[0] === "f") return name === "f32" ? Ty.F32 : Ty.F64;
  return { 8: Ty.I8, 16: Ty.I16, 32: Ty.I32 }[name.slice(1)] ?? Ty.I64;
}

function extensionOf(value: CValue | null): Extension {
  if (value?.kind !== "scalar" || sizeOf(typeOf(value)) >= 4) return "none";
  return value.signExtends ? "sign" : "zero";
}
