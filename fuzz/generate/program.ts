/** A whole program from a seed: a few functions, each of which may call those before it, and an entry that calls all. */

import type { Outcome } from "../../test/support/compile.ts";
import { declare, type Expr, func, give, integer, type Program, perform, show } from "../model/ast.ts";
import { evaluate } from "../model/evaluate.ts";
import { U8, USIZE, WORLD } from "../model/types.ts";
import { Random } from "../random.ts";
import { Catalogue } from "./catalogue.ts";
import { CONSTANTS } from "./expressions.ts";
import { anyFunction, scopeOf, summary } from "./functions.ts";
import { ENTRY, ONE, Scope } from "./scope.ts";
import { addCall } from "./statements.ts";
import { addSweep } from "./sweeps.ts";

export interface Sample {
  readonly seed: number;
  readonly program: Program;
  readonly expected: Outcome;
}

/** The first program from this seed that ends soon. */
export function generate(seed: number): Sample {
  const random = new Random(seed);
  for (;;) {
    const program = anyProgram(new Catalogue(random));
    const expected = evaluate(program);
    if (expected !== null) return { seed, program, expected };
  }
}

function anyProgram(catalogue: Catalogue): Program {
  const { random, types, constants, functions, callable } = catalogue;
  const entry = func(
    ENTRY,
    [
      { name: "world", type: WORLD },
      { name: ONE, type: USIZE },
    ],
    U8,
    [],
    { raises: "errors" },
  );
  for (let count = catalogue.weigh("constants", random.between(1, 2)); count > 0; count--) {
    const type = catalogue.valueType();
    constants.push(
      declare(
        catalogue.name("K"),
        type,
        new Scope(catalogue, func(CONSTANTS, [], type, [])).only([]).value(type),
        false,
      ),
    );
  }
  for (
    let count = catalogue.theme === "mixed" ? random.pick([1, 1, 2, 2, 3]) : catalogue.theme === "memory" ? 2 : 1;
    count > 0;
    count--
  ) {
    const made = anyFunction(catalogue);
    functions.push(made);
    callable.push(made);
  }
  fillEntry(scopeOf(catalogue, entry));
  return { types, constants, functions, entry, isSplit: catalogue.uses("modules") };
}

function fillEntry(scope: Scope): void {
  const { random, catalogue } = scope;
  const world = scope.world as Expr;
  const extra = catalogue.theme === "mixed" ? 1 : 0;
  if (extra > 0) for (const type of new Set(catalogue.numbers)) scope.variable(type);
  for (const callee of catalogue.callable.slice(extra > 0 ? 0 : -1)) {
    scope.fill(0, extra);
    // A function that is called twice is less likely to be inlined or specialised.
    if (random.chance(extra > 0 ? 0.25 : 0.1)) addCall(scope, callee);
    if (extra > 0 && random.chance(0.3)) addCall(scope, callee);
    else
      addSweep(
        scope,
        callee,
        { mixed: random.between(2, 7), memory: 5, kernels: 2, lanes: 2, relations: 42, bytes: 5 }[catalogue.theme],
      );
  }
  scope.fill(0, extra);
  scope.body.push(perform(show(world, summary(scope))), give(random.chance(0.2) ? scope.value(U8, 0) : integer(U8, 0)));
}
