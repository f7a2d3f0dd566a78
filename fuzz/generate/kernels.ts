/**
 * Counted loops over arrays and spans, of the kind that the optimiser vectorises, unrolls, or turns into a fill or a
 * copy, and near misses of them: dependences between iterations, early exits, output, and an index that runs off the
 * end.
 */
import {
  assign,
  at,
  binary,
  cast,
  type Expr,
  integer,
  lengthOf,
  perform,
  type Stmt,
  show,
  size,
  test,
  when,
} from "../model/ast.ts";
import { BOOL, elementOf, I32, INTEGERS, type IntType, isNumber, type Type, U32, U64, USIZE } from "../model/types.ts";
import { COMPARISONS } from "./expressions.ts";
import { anyLiteral } from "./literals.ts";
import { countOver } from "./loops.ts";
import { findPlace, findSequence, fixedLength } from "./places.ts";
import type { Scope } from "./scope.ts";

interface Kernel {
  readonly body: Scope;
  /** Elements at or near the counter. */
  readonly targets: readonly Expr[];
  readonly sources: readonly Expr[];
  /** Values from outside the loop, and perhaps its counter. */
  readonly others: readonly Expr[];
  readonly totals: readonly Expr[];
}

export function addKernel(scope: Scope): number {
  const { random } = scope;
  const written = random.list(
    random.chance(0.7) ? 1 : 0,
    random.chance(0.2) ? 2 : 1,
    () => findSequence(scope, null, true).expr,
  );
  const read = random.list(1, random.pick([1, 2, 3]), () => findSequence(scope, null, false).expr);
  const invariants = random.list(0, 2, () => findPlace(scope, isNumber, -1)?.expr ?? size(3));
  const totals = random.list(written.length > 0 ? 0 : 1, random.chance(0.4) ? 2 : 1, () => {
    const type = random.chance(0.4)
      ? (elementOf(random.pick(read).type) as Type)
      : random.pick(scope.catalogue.numbers);
    return scope.declare(type, scope.value(type, 0), true).expr;
  });
  const type = random.chance(0.7) ? USIZE : random.pick([I32, U32, ...INTEGERS]);
  const [before, after] = [random.pick([0, 0, 0, 0, 1, 1, 2, 4]), random.pick([0, 0, 0, 0, 1, 1, 3, 8])];
  const overrun = scope.dares() || scope.dares() ? random.between(1, 5) : 0;
  const room = cast(limit(scope, [...written, ...read], after - overrun), type);
  return walk(scope, type, before, room, (body, counter, position) => {
    const near = (sequence: Expr): Expr => {
      if (random.chance(0.06)) return at(sequence, size(0));
      const offset = random.chance(0.5) ? 0 : random.between(-before, after);
      const index = position();
      return at(
        sequence,
        offset === 0 ? index : binary(index, offset < 0 ? "-" : "+", integer(type, Math.abs(offset))),
      );
    };
    // An element that is read before any branch leaves that branch free to become a select.
    const early = random.chance(0.6);
    const sources = read.map(near).map((source) => (early ? body.declareHidden(source.type, source, false) : source));
    const others = random.chance(0.3) ? [...invariants, counter] : invariants;
    fillKernel({ body, targets: written.map(near), sources, others, totals });
  });
}

/** Adds loops whose positions lie from `first` up to `room`: in order, in reverse, by a stride, or row by row. */
function walk(
  scope: Scope,
  type: IntType,
  first: number,
  room: Expr,
  fill: (body: Scope, counter: Expr, position: () => Expr) => void,
): number {
  const { random } = scope;
  const from = integer(type, first);
  const over = (outer: Scope, to: Expr, position: (counter: Expr) => Expr): number =>
    countOver(outer, { type, from, to }, (body, counter) => fill(body, counter, () => position(counter)));
  const few = (): Expr => {
    if (random.chance(0.5)) return integer(type, random.between(2, 4));
    const number = binary(binary(scope.value(type, 0), "&", integer(type, 3)), "+", integer(type, 1));
    return scope.declareHidden(type, number, false);
  };
  const mirrored = (): number => {
    const last = scope.declareHidden(type, binary(room, "+", integer(type, first - 1)), false);
    const odds = random.pick([1, 1, 0.5]);
    return over(scope, room, (counter) => (random.chance(odds) ? binary(last, "-", counter) : counter));
  };
  const strided = (stride: Expr): number =>
    over(scope, binary(room, "/", stride), (counter) => (random.chance(0.7) ? binary(counter, "*", stride) : counter));
  const byRows = (rows: Expr): number => {
    const width = scope.declareHidden(type, binary(room, "/", rows), false);
    return countOver(scope, { type, from: integer(type, 0), to: rows }, (body, row) => {
      const [across, down] = [
        (counter: Expr) => binary(binary(row, "*", width), "+", counter),
        (counter: Expr) => binary(binary(counter, "*", rows), "+", row),
      ];
      over(body, width, (counter) => (random.chance(0.8) ? across : down)(counter));
    });
  };
  return random.choose<number>(
    [20, () => over(scope, room, (counter) => counter)],
    [2, mirrored],
    [2, () => strided(few())],
    [2, () => byRows(few())],
  );
}

/** The shortest length, less a margin. A function's spans mostly have one length, so the first often stands for all. */
function limit(scope: Scope, sequences: readonly Expr[], margin: number): Expr {
  const known = sequences.flatMap((sequence) => fixedLength(sequence) ?? []);
  const unknown = [...new Set(sequences.filter((sequence) => fixedLength(sequence) === null))];
  if (unknown.length === 0) return size(Math.max(Math.min(...known) - margin, 0));
  const trusts = known.length === 0 && scope.random.chance(0.7);
  if (trusts && margin === 0) return lengthOf(unknown[0]);
  const length = scope.declareHidden(USIZE, lengthOf(unknown[0]), true);
  const rivals = trusts
    ? []
    : [...unknown.slice(1).map(lengthOf), ...(known.length > 0 ? [size(Math.min(...known))] : [])];
  for (const rival of rivals) scope.body.push(when(test(rival, "<", length), [assign(length, rival)]));
  if (margin <= 0) return binary(length, "+", size(-margin));
  scope.body.push(when(test(length, "<", size(margin)), [assign(length, size(margin))]));
  return binary(length, "-", size(margin));
}

function fillKernel(kernel: Kernel): void {
  const { body, targets, sources, others, totals } = kernel;
  const { random, world } = body;
  const isPure = body.catalogue.theme === "kernels";
  const operands = [...(random.chance(0.5) ? targets : []), ...random.shuffled([...others, ...sources, ...sources])];
  for (let count = random.pick([0, 0, 1, 1, 2]); count > 0; count--)
    operands.push(temporary(body, body.only(operands)));
  const lanes = body.only(operands);
  const obstacles = random.choose<Stmt[][]>(
    [isPure ? 80 : 30, () => []],
    [2, () => [[{ kind: body.canContinue && random.chance(0.4) ? "continue" : "break" }]]],
    [body.catalogue.risk > 0 ? 4 : 1, () => world && [[perform(show(world, cast(random.pick(sources), U64)))]]],
    [isPure ? 0 : 2, () => [body.nested().fill(1, 1)]],
  );
  const statements = [
    ...targets.map((target) => store(kernel, lanes, target)),
    ...totals.map((total) => reduction(kernel, lanes, total)),
    ...obstacles.map((obstacle) => when(lanes.value(BOOL, 1), obstacle)),
  ];
  body.body.push(...random.shuffled(statements));
}

/** A variable of the loop's body, which a branch may clamp or replace. */
function temporary(body: Scope, lanes: Scope): Expr {
  const { random } = body;
  const type = random.pick(body.catalogue.numbers);
  const variable = body.declareHidden(type, lanes.value(type, random.between(0, 2)), true);
  const other = random.chance(0.5) ? (anyLiteral(random, type) as Expr) : lanes.value(type, 0);
  const condition = random.chance(0.6) ? test(variable, random.pick(COMPARISONS), other) : lanes.value(BOOL, 2);
  if (random.chance(0.5)) body.body.push(when(condition, [assign(variable, other)]));
  return variable;
}

function store({ sources, others, totals }: Kernel, lanes: Scope, target: Expr): Stmt {
  const { random } = lanes;
  const { type } = target;
  const plain = (value: Expr): Stmt => assign(target, cast(value, type));
  return random.choose<Stmt>(
    [2, () => plain(anyLiteral(random, type) as Expr)],
    [others.length > 0 ? 2 : 0, () => plain(random.pick(others))],
    [4, () => plain(random.pick(sources))],
    [
      12,
      () => plain(lanes.value(random.chance(0.75) ? type : random.pick(lanes.catalogue.numbers), random.between(1, 3))),
    ],
    [totals.length > 0 ? 1 : 0, () => plain(random.pick(totals))],
    [
      3,
      () =>
        when(
          lanes.value(BOOL, 1),
          [plain(lanes.value(type, 1))],
          random.chance(0.7) ? [plain(lanes.value(type, 1))] : [],
        ),
    ],
  );
}

function reduction({ sources }: Kernel, lanes: Scope, total: Expr): Stmt {
  const { random } = lanes;
  const { type } = total;
  const item = random.chance(0.5) ? cast(random.pick(sources), type) : lanes.value(type, random.between(1, 2));
  const op = random.pick(
    type.kind === "int" ? (["+", "+", "+", "+", "-", "^", "|", "&", "*", "+|"] as const) : (["+", "-", "*"] as const),
  );
  const update = assign(total, random.chance(0.85) ? binary(total, op, item) : binary(item, op, total));
  return random.choose<Stmt>(
    [10, () => update],
    [3, () => when(test(item, random.pick(COMPARISONS), total), [assign(total, item)])],
    [1, () => when(test(total, random.pick(COMPARISONS), item), [], [assign(total, item)])],
    [4, () => when(lanes.value(BOOL, 1), [update])],
    [2, () => when(lanes.value(BOOL, 1), [assign(total, binary(total, "+", cast(size(1), type)))])],
    [1, () => assign(total, random.chance(0.5) ? item : binary(binary(total, "*", cast(size(31), type)), "+", item))],
  );
}
