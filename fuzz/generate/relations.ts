/**
 * Functions that compare a few numbers, and terms made of them, again and again, and record each answer. The optimiser
 * will try to prove the later tests, bounds checks included, from the earlier ones, and wraparound makes that hard.
 */
import { assign, at, binary, cast, type Expr, integer, lengthOf, type Stmt, size, test, when } from "../model/ast.ts";
import { BOOL, INTEGERS, type IntType, U64, USIZE } from "../model/types.ts";
import { COMPARISONS } from "./expressions.ts";
import { mix, word } from "./helpers.ts";
import { countOver } from "./loops.ts";
import type { Scope } from "./scope.ts";

interface Puzzle {
  readonly type: IntType;
  /** All of that type. */
  readonly terms: readonly Expr[];
  readonly sequence: Expr;
  readonly trace: Expr;
}

/** `numbers` are of one type. */
export function addRelations(scope: Scope, [sequence]: readonly Expr[], numbers: readonly Expr[]): void {
  const type = numbers[0].type as IntType;
  const trace = scope.declare(U64, word(0), true).expr;
  const terms = scope.random.chance(0.5) ? [cast(lengthOf(sequence), type), ...numbers] : numbers;
  fill(scope, { type, terms, sequence, trace }, 3);
}

function fill(scope: Scope, outer: Puzzle, depth: number): void {
  const { random, body } = scope;
  let puzzle = outer;
  const record = (value: Expr) => assign(puzzle.trace, mix(puzzle.trace, cast(value, U64)));
  const inside = (inner: Scope, ...terms: Expr[]) => {
    fill(inner, { ...puzzle, terms: [...puzzle.terms, ...terms] }, depth - 1);
    return inner.body;
  };
  const nests = depth > 0 ? 1 : 0;
  for (let count = random.between(1, depth > 1 ? 3 : 2); count > 0; count--) {
    random.choose<unknown>(
      [depth < 3 ? 6 : 0, () => body.push(when(question(scope, puzzle, 1), [record(word(random.between(1, 99)))]))],
      [depth < 3 ? 2 : 0, () => body.push(record(term(scope, puzzle, 2)))],
      [2, () => body.push(guardedRead(scope, puzzle, record))],
      [3, () => (puzzle = { ...puzzle, terms: [...puzzle.terms, namedTerm(scope, puzzle)] })],
      [
        nests * 8,
        () =>
          body.push(
            when(question(scope, puzzle, 1), inside(scope.nested()), random.chance(0.4) ? inside(scope.nested()) : []),
          ),
      ],
      [scope.loops === 0 ? nests * 4 : 0, () => addShortLoop(scope, puzzle, inside)],
    );
  }
}

/** A variable, or a minimum or a maximum of two terms. */
function namedTerm(scope: Scope, puzzle: Puzzle): Expr {
  const { random } = scope;
  const variable = scope.declareHidden(puzzle.type, term(scope, puzzle, 1), true);
  const other = term(scope, puzzle, 0);
  if (random.chance(0.5))
    scope.body.push(when(test(other, random.pick(COMPARISONS), variable), [assign(variable, other)]));
  return variable;
}

function constant({ random, catalogue }: Scope, type: IntType): Expr {
  return integer(type, random.chance(0.6) ? random.below(5) : catalogue.landmark(type));
}

function term(scope: Scope, puzzle: Puzzle, depth: number): Expr {
  const { random } = scope;
  const { type, terms } = puzzle;
  if (depth === 0) return terms[Math.max(random.below(terms.length), random.below(terms.length))];
  const left = term(scope, puzzle, random.below(depth));
  const other = (): Expr => term(scope, puzzle, 0);
  return random.choose<Expr>(
    [8, () => binary(left, random.pick(["+", "-"]), constant(scope, type))],
    [4, () => binary(left, random.pick(["+", "-", "-", "&", "|", "*", "+|"]), other())],
    [3, () => binary(left, random.pick(["/", "%", "*", "&"]), integer(type, random.between(1, 9)))],
    [2, () => binary(left, random.pick([">>", ">>", "<<"]), word(random.pick([1, 2, type.bits - 1])))],
    [1, () => binary(left, "%", binary(binary(other(), "&", integer(type, 63)), "+", integer(type, 1)))],
    [1, () => binary(constant(scope, type), "-", left)],
    [
      scope.catalogue.risk > 0 ? 2 : 0,
      () => binary(random.chance(0.3) ? constant(scope, type) : left, random.pick(["/", "%"]), other()),
    ],
    [2, () => cast(cast(left, random.pick(INTEGERS)), type)],
  );
}

function question(scope: Scope, puzzle: Puzzle, depth: number): Expr {
  const { random } = scope;
  if (depth > 0 && random.chance(0.25)) {
    const both = test(question(scope, puzzle, 0), random.pick(["&&", "&&", "||"]), question(scope, puzzle, 0));
    return random.chance(0.2) ? { kind: "unary", type: BOOL, op: "!", base: both } : both;
  }
  const side = (): Expr => term(scope, puzzle, random.chance(0.65) ? 0 : 1);
  const type = random.chance(0.15) ? random.pick(INTEGERS) : puzzle.type;
  const right = random.chance(0.35) ? constant(scope, type) : cast(side(), type);
  return test(cast(side(), type), random.pick(COMPARISONS), right);
}

/** The guard is exact, or by a dare one that only looks it. */
function guardedRead(scope: Scope, puzzle: Puzzle, record: (value: Expr) => Stmt): Stmt {
  const { random } = scope;
  const { sequence, type } = puzzle;
  const index = term(scope, puzzle, random.below(2));
  const length = lengthOf(sequence);
  const read = [record(at(sequence, index))];
  if (scope.catalogue.risk === 0 || random.chance(0.5)) return when(test(cast(index, USIZE), "<", length), read);
  const guard = random.choose<Expr>(
    [1, () => test(cast(index, USIZE), "<=", length)],
    [1, () => test(index, "<", cast(length, type))],
    [1, () => test(cast(binary(index, "+", integer(type, 1)), USIZE), "<", length)],
    [1, () => test(cast(index, USIZE), "<", binary(length, "-", size(random.between(1, 9))))],
  );
  return when(guard, read);
}

/** Between any two terms, so it needs a second way out. */
function addShortLoop(scope: Scope, puzzle: Puzzle, inside: (body: Scope, counter: Expr) => unknown): number {
  const { random } = scope;
  const { type } = puzzle;
  const done = scope.declareHidden(USIZE, size(0), true);
  const from = random.chance(0.4) ? constant(scope, type) : term(scope, puzzle, 0);
  return countOver(scope, { type, from, to: term(scope, puzzle, random.below(2)) }, (body, counter) => {
    inside(body, counter);
    body.body.push(assign(done, binary(done, "+", size(1))), when(test(done, ">", size(5)), [{ kind: "break" }]));
  });
}
