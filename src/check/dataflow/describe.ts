/** Spells places for diagnostics. */
import { elementOf } from "../facts.ts";
import type { Expr } from "../program.ts";
import { INVALID, type Type, type TypeTable, unqualified } from "../types.ts";
import { ANY, type Place, WITHIN } from "./places.ts";

/** Such as `'table.rows[...]'`, or "this value" if it does not start with a name. */
export function describe(expr: Expr): string {
  const text = spell(expr);
  return text === null ? "this value" : `'${text}'`;
}

export function spell(expr: Expr): string | null {
  if (expr.kind === "local") return expr.local.name;
  if (expr.kind === "constant") return expr.constant.name;
  if (expr.kind === "deref" || expr.kind === "convert") return spell(expr.operand);
  const base = "base" in expr ? spell(expr.base) : null;
  if (base === null) return null;
  if (expr.kind === "index") return `${base}[${expr.index.kind === "int" ? expr.index.value : "..."}]`;
  if (expr.kind !== "field") return expr.kind === "payload" ? `${base}.value` : base;
  const record = unqualified(expr.base.type);
  return record.kind === "record" ? `${base}.${record.decl.fields[expr.index].name}` : base;
}

/** The variable that a place belongs to or is reached from, and the way from there, such as `.rows[2]`. */
export function spellPlace(types: TypeTable, place: Place): { root: string; path: string; type: Type } {
  const { variable, origin } = place.root;
  const start = origin === null ? null : spellPlace(types, origin);
  const pointer = unqualified(start?.type ?? INVALID);
  let type = variable?.type ?? (pointer.kind === "ref" ? pointer.inner : pointer);
  let path = start?.path ?? "";
  for (const key of place.path) {
    const held = unqualified(type);
    const element = elementOf(held);
    if (key === WITHIN) break;
    if (element !== null) [path, type] = [`${path}[${key === ANY ? "*" : key}]`, element];
    else if (held.kind === "maybe") [path, type] = [`${path}.value`, held.inner];
    else if (held.kind === "record" && held.decl.fields[key] !== undefined) {
      [path, type] = [`${path}.${held.decl.fields[key].name}`, types.fieldType(held, key)];
    } else break;
  }
  return { root: variable?.name ?? start?.root ?? "", path, type };
}
