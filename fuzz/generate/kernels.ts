/**
 * Counted loops over arrays and spans, of the kind that the optimiser vectorises, unrolls, or turns into a fill or a
 * copy, and near misses of them: dependences between rounds, early exits, output, and an index that runs off the end.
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
import { BOOL, elementOf, I32, INTEGERS, isNumber, type Type, U32, U64, USIZE } from "../model/types.ts";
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
    const type = random.chance(0.6)
      ? (elementOf(random.pick(read).type) as Type)
      : random.pick(scope.catalogue.numbers);
    return scope.declare(type, scope.value(type, 0), true).expr;
  });
  const type = random.chance(0.7) ? USIZE : random.pick([I32, U32, ...INTEGERS]);
  const [before, after] = [random.pick([0, 0, 0, 0, 1, 1, 2, 4]), random.pick([0, 0, 0, 0, 1, 1, 3, 8])];
  const overrun = scope.dares() || scope.dares() ? random.between(1, 5) : 0;
  const to = cast(limit(scope, [...written, ...read], after - overrun), type);
  return countOver(scope, { type, from: integer(type, before), to }, (body, counter) => {
    const near = (sequence: Expr): Expr => {
      const offset = random.chance(0.5) ? 0 : random.between(-before, after);
      return at(
        sequence,
        offset === 0 ? counter : binary(counter, offset < 0 ? "-" : "+", integer(type, Math.abs(offset))),
      );
    };
    const others = random.chance(0.25) ? [...invariants, counter] : invariants;
    fillKernel({ body, targets: written.map(near), sources: read.map(near), others, totals });
  });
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
  const lanes = body.only([...others, ...targets, ...sources, ...sources]);
  const obstacles = random.choose<Stmt[][]>(
    [30, () => []],
    [2, () => [[{ kind: body.canContinue && random.chance(0.4) ? "continue" : "break" }]]],
    [body.catalogue.risk > 0 ? 4 : 1, () => world && [[perform(show(world, cast(random.pick(sources), U64)))]]],
    [1, () => [body.nested().fill(1, 1)]],
  );
  const statements = [
    ...targets.map((target) => store(kernel, lanes, target)),
    ...totals.map((total) => reduction(kernel, lanes, total)),
    ...obstacles.map((obstacle) => when(lanes.value(BOOL, 1), obstacle)),
  ];
  body.body.push(...random.shuffled(statements));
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
    [2, () => when(lanes.value(BOOL, 1), [update])],
    [2, () => when(lanes.value(BOOL, 1), [assign(total, binary(total, "+", cast(size(1), type)))])],
    [1, () => assign(total, random.chance(0.5) ? item : binary(binary(total, "*", cast(size(31), type)), "+", item))],
  );
}
