/** Calls in a loop, with other arguments each time. Running a function again costs far less than compiling another. */
import {
  aggregate,
  assign,
  at,
  binary,
  type Expr,
  type Func,
  integer,
  named,
  perform,
  show,
  size,
} from "../model/ast.ts";
import { arrayOf, isNumber, type Type, U64, USIZE } from "../model/types.ts";
import { callOf, FUEL } from "./calls.ts";
import { mix, word } from "./helpers.ts";
import { anyLiteral } from "./literals.ts";
import type { Scope } from "./scope.ts";
import { observe } from "./statements.ts";

/** Coprime, so that every pair of two tables' values comes up if the loop is long enough. */
const TABLE_LENGTHS = [5, 7, 6];

/** `scope` is the entry's. */
export function addSweep(scope: Scope, callee: Func, iterations: number): void {
  const { random, catalogue } = scope;
  const value = (type: Type): Expr =>
    type.kind === "int"
      ? integer(type, random.chance(0.4) ? random.below(7) : catalogue.landmark(type))
      : (anyLiteral(random, type) as Expr);
  const name = catalogue.name("i");
  const iteration = named(name, USIZE);
  const swept = callee.params
    .filter((param) => isNumber(param.type) && param.name !== FUEL)
    .slice(0, TABLE_LENGTHS.length);
  const given = swept.map(({ name: param, type }, index): [string, Expr] => {
    const length = TABLE_LENGTHS[index];
    const values = aggregate(
      arrayOf(type, length),
      random.list(length, length, () => value(type)),
    );
    return [param, at(scope.declareHidden(values.type, values, false), binary(iteration, "%", size(length)))];
  });
  const hash = scope.declare(U64, word(0), true).expr;
  const body = scope.loop(false, { expr: iteration, mutable: false });
  // Storage that the call needs is declared before the loop, where the entry will look at it in the end.
  const result = callOf(scope.seeing([]), callee, 1, undefined, new Map(given));
  if (result.type.kind === "void") body.body.push(perform(result));
  else {
    const seen = observe(body, body.declare(result.type, result, false));
    body.body.push(assign(hash, mix(hash, seen)));
  }
  // Otherwise a trap would hide all that came before it.
  if (catalogue.risk > 0) body.body.push(perform(show(scope.world as Expr, hash)));
  const to = binary(size(iterations), "*", scope.one as Expr);
  scope.body.push({ kind: "for", name, from: size(0), to, body: body.body });
}
