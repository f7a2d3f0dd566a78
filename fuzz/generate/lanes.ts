/**
 * Loops that have nothing to keep them from being vectorised, so that they try each operation in each width of lane.
 */
import {
  assign,
  at,
  binary,
  builtin,
  cast,
  type Expr,
  integer,
  lengthOf,
  literal,
  type Stmt,
  size,
  test,
  when,
} from "../model/ast.ts";
import { BOOL, elementOf, F32, I32, INTEGERS, type IntType, type Type, U64, USIZE } from "../model/types.ts";
import { COMPARISONS } from "./expressions.ts";
import { digest, mix, word } from "./helpers.ts";
import { anyLiteral } from "./literals.ts";
import { countOver } from "./loops.ts";
import type { Scope } from "./scope.ts";

/** The spans have one length, and the first can be written. */
export function addLaneLoops(scope: Scope, spans: readonly Expr[], scalars: readonly Expr[]): void {
  const { random, catalogue } = scope;
  const hash = scope.declare(U64, word(0), true).expr;
  const writable = spans.filter(({ type }) => type.kind === "span" && type.mutable);
  const flags = spans.find(({ type }) => elementOf(type) === BOOL);
  const numbers = spans.filter((span) => span !== flags);
  if (random.chance(0.6)) addNest(scope, spans, scalars, hash);
  if (random.chance(0.7)) addRecords(scope, spans, scalars, hash);
  for (let count = random.between(3, 5); count > 0; count--) {
    const target = random.chance(0.6) ? random.pick(writable) : null;
    const totals = random.list(target === null ? 1 : 0, random.pick([1, 1, 2]) - (target === null ? 0 : 1), () => {
      const type = random.pick(catalogue.integers);
      return scope.declareHidden(type, cast(random.pick(scalars), type), true);
    });
    (random.chance(0.88) ? byIndex : bySlices)(scope, spans, (body, element, counter) => {
      const read = (span: Expr): Expr => body.declareHidden(elementOf(span.type) as Type, element(span), false);
      const items = random.shuffled(numbers).slice(0, random.between(1, 2)).map(read);
      const flag = flags !== undefined && random.chance(0.6) ? read(flags) : null;
      const lanes = new Lanes(body, items, counter !== null && random.chance(0.15) ? [counter] : scalars, flag);
      if (target !== null) lanes.store(element(target));
      for (const total of totals) lanes.reduce(total);
    });
    for (const result of target === null ? totals : [target, ...totals]) {
      scope.body.push(assign(hash, mix(hash, digest(catalogue, result))));
    }
  }
}

/**
 * Each iteration does the same to a few neighbouring floats, as to the fields of a record, with a difference now and
 * then.
 */
function addRecords(scope: Scope, spans: readonly Expr[], scalars: readonly Expr[], hash: Expr): void {
  const { random, catalogue } = scope;
  const target = spans.find(({ type }) => type.kind === "span" && type.mutable && elementOf(type)?.kind === "float");
  if (target === undefined) return;
  const type = elementOf(target.type) as Type;
  const sources = spans.filter((span) => elementOf(span.type) === type);
  const fields = Array.from({ length: random.between(type === F32 ? 4 : 2, 5) }, (_, field) => field);
  const carried = fields.map(() => scope.declareHidden(type, cast(random.pick(scalars), type), true));
  const to = binary(lengthOf(target), "/", size(fields.length));
  countOver(scope, { type: USIZE, from: size(0), to }, (body, i) => {
    const place = (span: Expr, field: number): Expr =>
      at(span, binary(binary(i, "*", size(fields.length)), "+", size(field)));
    const each = (make: (field: number) => Expr): Expr[] => fields.map(make);
    const loaded = (span: Expr): Expr[] => each((field) => place(span, field));
    const tree = (depth: number): Expr[] => {
      if (depth === 0) {
        const shared = cast(random.pick(scalars), type);
        return random.choose<Expr[]>(
          [6, () => loaded(random.pick(sources))],
          [1, () => carried],
          [1, () => each(() => shared)],
          [1, () => each(() => (random.chance(0.7) ? (anyLiteral(random, type) as Expr) : shared))],
        );
      }
      const [left, right, op] = [tree(depth - 1), tree(random.below(depth)), random.pick(["+", "-", "*"] as const)];
      return each((field) =>
        random.chance(0.95) ? binary(left[field], op, right[field]) : binary(right[field], op, left[0]),
      );
    };
    // A store waits for no check, once the last field has had one.
    for (const span of sources) body.declareHidden(type, place(span, fields.length - 1), false);
    const computed = tree(random.between(1, 3));
    const values = random.chance(0.7) ? computed.map((value) => body.declareHidden(type, value, false)) : computed;
    for (const field of fields) body.body.push(assign(place(target, field), values[field]));
    if (random.chance(0.4)) for (const field of fields) body.body.push(assign(carried[field], values[field]));
  });
  for (const result of [target, random.pick(carried)])
    scope.body.push(assign(hash, mix(hash, digest(catalogue, result))));
}

/**
 * A convolution or a product of matrices: each iteration of the outer loop sums up an inner one, and stores the result.
 */
function addNest(scope: Scope, spans: readonly Expr[], scalars: readonly Expr[], hash: Expr): void {
  const { random, catalogue } = scope;
  const numbers = spans.filter(({ type }) => elementOf(type) !== BOOL);
  const target = numbers.find(({ type }) => type.kind === "span" && type.mutable);
  if (target === undefined) return;
  const type = random.chance(0.7) ? USIZE : I32;
  const number = (value: number): Expr => integer(type, value);
  const taps = scope.declareHidden(type, cast(binary(cast(random.pick(scalars), USIZE), "%", size(4)), type), false);
  const stride = random.between(1, 2);
  const length = scope.declareHidden(type, cast(lengthOf(target), type), false);
  // Now and then it goes one iteration too far.
  const reach = binary(binary(taps, "*", number(stride)), "+", number(random.chance(0.97) ? 1 : -1));
  const block = scope.nested();
  countOver(block, { type, from: number(0), to: binary(length, "-", reach) }, (outer, i) => {
    const element = elementOf(target.type) as Type;
    const inPlace = random.chance(0.15);
    const total = inPlace
      ? at(target, i)
      : outer.declareHidden(element, cast(random.pick([i, ...scalars]), element), true);
    countOver(outer, { type, from: number(0), to: taps }, (inner, k) => {
      const moving = binary(binary(k, "*", number(stride)), "+", i);
      const items = [moving, random.pick([k, k, i, moving])].map((index) => {
        const span = random.pick(numbers);
        return inner.declareHidden(elementOf(span.type) as Type, at(span, index), false);
      });
      new Lanes(inner, items, [k, i, ...scalars], null).accumulate(total);
    });
    if (!inPlace) outer.body.push(assign(at(target, binary(i, "+", number(random.pick([0, 0, 1])))), total));
  });
  scope.body.push(when(test(reach, "<=", length), block.body), assign(hash, mix(hash, digest(catalogue, target))));
}

/** `element` gives a span's element for this iteration. */
type Iteration = (body: Scope, element: (span: Expr) => Expr, counter: Expr | null) => void;

function byIndex(scope: Scope, spans: readonly Expr[], iteration: Iteration): void {
  const { random } = scope;
  const type = random.chance(0.75) ? USIZE : random.pick([I32, I32, ...INTEGERS]);
  const range = { type, from: integer(type, random.pick([0, 0, 0, 1])), to: cast(lengthOf(spans[0]), type) };
  countOver(scope, range, (body, counter) =>
    iteration(body, (span) => at(span, random.chance(0.93) ? counter : size(0)), counter),
  );
}

/** Each iteration takes the first elements off copies of the spans. */
function bySlices(scope: Scope, spans: readonly Expr[], iteration: Iteration): void {
  const block = scope.nested();
  const rests = spans.map((span) => block.declareHidden(span.type, span, true));
  const body = block.loop(false);
  iteration(body, (span) => at(rests[spans.indexOf(span)], size(0)), null);
  for (const base of rests)
    body.body.push(assign(base, { kind: "slice", type: base.type, base, from: size(1), to: null }));
  block.body.push({ kind: "while", condition: test(lengthOf(rests[0]), ">", size(0)), body: body.body });
  scope.body.push(when(literal(BOOL, true), block.body));
}

/** Makes one loop's body out of the elements that it has read, and values from outside. */
class Lanes {
  private readonly scope: Scope;
  private readonly items: readonly Expr[];
  private readonly others: readonly Expr[];
  private readonly flag: Expr | null;

  constructor(scope: Scope, items: readonly Expr[], others: readonly Expr[], flag: Expr | null) {
    this.scope = scope;
    this.items = items;
    this.others = others;
    this.flag = flag;
  }

  store(target: Expr): void {
    const { random, body } = this.scope;
    const { type } = target;
    const computed = (): Expr => (type === BOOL ? this.condition() : this.value(type, random.between(1, 3)));
    const stored = assign(target, random.chance(0.1) && type !== BOOL ? this.operand(type) : computed());
    if (random.chance(0.85)) body.push(stored);
    else body.push(when(test(this.named(target), "!=", anyLiteral(random, type) as Expr), [stored]));
  }

  reduce(total: Expr): void {
    const { random, body } = this.scope;
    const item = this.named(this.value(total.type, random.below(3)));
    const update = (value: Expr): Stmt =>
      assign(total, binary(total, random.pick(["+", "+", "+", "-", "^", "|", "&"]), value));
    const [left, right] = random.shuffled([item, total]);
    const guarded = (condition: Expr, stmt: Stmt): Stmt =>
      random.chance(0.7) ? when(condition, [stmt]) : when(condition, [], [stmt]);
    body.push(
      random.choose<Stmt>(
        [5, () => update(item)],
        [3, () => guarded(test(left, random.pick(["<", "<=", ">", ">="]), right), assign(total, item))],
        [3, () => guarded(this.condition(), update(item))],
        [2, () => guarded(this.condition(), update(integer(total.type as IntType, 1)))],
      ),
    );
  }

  /** Any update will do, as each iteration has a total of its own. */
  accumulate(total: Expr): void {
    const { random, body } = this.scope;
    const item = this.value(total.type, random.below(3));
    const updated = random.chance(0.8)
      ? binary(total, random.pick(["+", "+", "-", "*"]), item)
      : this.selection(total, item);
    body.push(assign(total, updated));
  }

  private named(value: Expr): Expr {
    return this.scope.declareHidden(value.type, value, true);
  }

  private value(type: Type, depth: number): Expr {
    const { random, catalogue } = this.scope;
    if (depth === 0) return cast(random.pick(this.items), type);
    const inner = (of = type): Expr => this.value(of, random.between(depth > 1 ? depth - 2 : 0, depth - 1));
    const second = (): Expr =>
      random.chance(depth > 1 || this.items.length > 1 ? 0.5 : 0.1) ? inner() : this.operand(type);
    return random.choose<Expr>(
      [
        8,
        () =>
          binary(
            inner(),
            random.pick(type.kind === "int" ? ["+", "-", "*", "&", "|", "^"] : ["+", "-", "*", "/"]),
            second(),
          ),
      ],
      [5, () => (type.kind === "int" ? this.integerOperation(inner(), type) : floatOperation(this.scope, inner()))],
      [3, () => cast(this.value(random.pick(catalogue.numbers), depth - 1), type)],
      [3, () => this.selection(inner(), second())],
    );
  }

  private operand(type: Type): Expr {
    const { random } = this.scope;
    if (random.chance(0.4)) return cast(random.pick(this.others), type);
    return type.kind === "int" && random.chance(0.6)
      ? integer(type, random.below(256))
      : (anyLiteral(random, type) as Expr);
  }

  private integerOperation(value: Expr, type: IntType): Expr {
    const { random } = this.scope;
    const count = random.between(1, random.pick([7, type.bits - 1]));
    const rotated = (held: Expr): Expr =>
      binary(binary(held, "<<", word(count)), "|", binary(held, ">>", word(type.bits - count)));
    const small = (): Expr =>
      random.chance(0.5) ? value : binary(value, "&", integer(type, 2 ** random.between(5, 15) - 1));
    return random.choose<Expr>(
      [6, () => binary(value, random.pick(["<<", ">>", ">>"]), word(count))],
      [3, () => binary(small(), random.pick(["/", "%"]), integer(type, random.between(3, random.pick([12, 127]))))],
      [1, () => rotated(this.named(value))],
      [1, () => ({ kind: "unary", type, op: random.pick(["-", "~"]), base: value })],
      [1, () => binary(value, "+|", this.operand(type))],
    );
  }

  /** A clamp, a minimum, a change of sign, or any other choice of two. */
  private selection(first: Expr, second: Expr): Expr {
    const { random, body } = this.scope;
    const chosen = this.named(first);
    const negated: Expr = { kind: "unary", type: first.type, op: "-", base: chosen };
    const changed = random.chance(0.5) ? negated : binary(chosen, random.pick(["+", "-"]), second);
    const other = this.named(random.chance(0.3) ? changed : second);
    const condition = random.chance(0.5) ? test(chosen, random.pick(COMPARISONS), other) : this.condition();
    body.push(when(condition, [assign(chosen, other)]));
    return chosen;
  }

  private condition(): Expr {
    const { random, catalogue } = this.scope;
    const comparison = (): Expr => {
      if (this.flag !== null && random.chance(0.5)) return this.flag;
      const type = random.chance(0.6) ? random.pick(this.items).type : random.pick(catalogue.numbers);
      const left = random.chance(0.05) ? this.operand(type) : this.value(type, random.pick([0, 0, 1]));
      const right = this.value(type, 0);
      return test(left, random.pick(COMPARISONS), right !== left && random.chance(0.4) ? right : this.operand(type));
    };
    return random.chance(0.75) ? comparison() : test(comparison(), random.pick(["&&", "||", "!="]), comparison());
  }
}

function floatOperation({ random, catalogue }: Scope, value: Expr): Expr {
  const { type } = value;
  if (catalogue.uses("math")) return builtin(random.pick(["sqrt", "abs"]), type, value);
  return { kind: "unary", type, op: "-", base: value };
}
