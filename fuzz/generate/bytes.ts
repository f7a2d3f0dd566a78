/**
 * A loop that walks a span of bytes as a parser or an interpreter does: it packs and unpacks integers, tests classes of
 * characters, and steps its cursor by what it finds. Each phrase also comes with a small flaw that must keep it as it is.
 */
import {
  type Arm,
  assign,
  at,
  binary,
  cast,
  type Expr,
  integer,
  lengthOf,
  type Stmt,
  size,
  test,
  when,
} from "../model/ast.ts";
import { BOOL, INTEGERS, type IntType, U8, U32, U64, UNSIGNED, USIZE } from "../model/types.ts";
import { COMPARISONS } from "./expressions.ts";
import { mix, word } from "./helpers.ts";
import { countOver } from "./loops.ts";
import type { Scope } from "./scope.ts";

/** How far past the cursor a phrase can reach. */
const REACH = 12;

interface Reader {
  /** The first can be written, and they may overlap. */
  readonly spans: readonly Expr[];
  readonly cursor: Expr;
  readonly trace: Expr;
}

export function addByteLoop(scope: Scope, spans: readonly Expr[], [start]: readonly Expr[]): void {
  const { random } = scope;
  const trace = scope.declare(U64, word(0), true).expr;
  const type = random.pick([USIZE, USIZE, U32]);
  const cursor = scope.declare(type, binary(cast(start, type), "%", integer(type, 5)), true).expr;
  const reader = { spans, cursor, trace };
  countOver(scope, { type: USIZE, from: size(0), to: size(random.between(20, 40)) }, (body) => {
    for (const span of spans) body.body.push(when(isNearEnd(body, cursor, span), [{ kind: "break" }]));
    for (let count = random.between(1, 3); count > 0; count--) addPhrase(body, reader);
    addStep(body, reader);
  });
}

/** By a dare, it leaves too little room. */
function isNearEnd(scope: Scope, cursor: Expr, span: Expr): Expr {
  const room = size(scope.catalogue.risk > 0 ? scope.random.between(1, REACH) : REACH);
  const [position, length] = [cast(cursor, USIZE), lengthOf(span)];
  if (scope.random.chance(0.6)) return test(binary(position, "+", room), ">", length);
  return test(test(position, ">", length), "||", test(binary(length, "-", position), "<", room));
}

const record = ({ trace }: Reader, value: Expr): Stmt => assign(trace, mix(trace, cast(value, U64)));

function byteAt({ cursor }: Reader, span: Expr, offset: number): Expr {
  return at(span, binary(cast(cursor, USIZE), "+", size(offset)));
}

function addPhrase(scope: Scope, reader: Reader): void {
  const { random, body } = scope;
  random.choose<unknown>(
    [3, () => body.push(record(reader, packed(scope, reader)))],
    [3, () => body.push(...unpacked(scope, reader))],
    [2, () => body.push(threeWay(scope, reader))],
    [3, () => body.push(when(classTest(scope, reader), [record(reader, word(random.between(1, 99)))]))],
    [
      1,
      () =>
        body.push(
          record(
            reader,
            binary(
              reader.trace,
              "/",
              cast(binary(anyByte(scope, reader), "|", integer(U8, scope.dares() ? 0 : 1)), U64),
            ),
          ),
        ),
    ],
  );
}

function anyByte({ random }: Scope, reader: Reader): Expr {
  return byteAt(reader, random.pick(reader.spans), random.pick([0, 0, 1, 2]));
}

/** The offset and the shift of each byte of an integer, in either byte order, and in any order of the code. */
function layout({ random }: Scope, { bits }: IntType): { offset: number; shift: number }[] {
  const count = Math.min(random.pick([2, 2, 3, 4, 4, 8, 8]), bits / 8);
  const [first, lowest] = [random.below(3), random.chance(0.7) ? 0 : random.below(bits / 8 - count + 1)];
  const bigEndian = random.chance(0.4);
  const bytes = Array.from({ length: count }, (_, index) => ({
    offset: first + index,
    shift: 8 * (lowest + (bigEndian ? count - 1 - index : index)),
  }));
  if (random.chance(0.15)) random.pick(bytes).offset = random.below(REACH);
  if (random.chance(0.15))
    random.pick(bytes).shift = random.chance(0.7) ? 8 * random.below(bits / 8) : random.below(bits);
  return random.chance(0.2) ? random.shuffled(bytes) : random.chance(0.3) ? bytes.reverse() : bytes;
}

const wideType = ({ random }: Scope): IntType => random.pick(INTEGERS.filter(({ bits }) => bits > 8));

function packed(scope: Scope, reader: Reader): Expr {
  const { random } = scope;
  const [type, span] = [wideType(scope), random.pick(reader.spans)];
  const parts = layout(scope, type).map(({ offset, shift }) => {
    const byte = scope.declareHidden(U8, byteAt(reader, random.chance(0.03) ? reader.spans[0] : span, offset), false);
    if (random.chance(0.08))
      scope.body.push(assign(byteAt(reader, reader.spans[0], random.below(4)), cast(reader.trace, U8)));
    const via = random.chance(0.08) ? random.pick(INTEGERS.filter(({ bits }) => bits > shift)) : type;
    return cast(binary(cast(byte, via), "<<", word(shift)), type);
  });
  const op = random.pick(["|", "|", "+", "^"] as const);
  return parts.reduce((left, right) => binary(left, op, right));
}

function unpacked(scope: Scope, reader: Reader): Stmt[] {
  const { random } = scope;
  const type = wideType(scope);
  const value = scope.declareHidden(type, cast(mix(reader.trace, word(random.bits64())), type), false);
  const isConstant = random.chance(0.25);
  return layout(scope, type).flatMap(({ offset, shift }) => {
    const byte = isConstant ? integer(U8, random.below(256)) : cast(binary(value, ">>", word(shift)), U8);
    const store = assign(byteAt(reader, reader.spans[0], offset), byte);
    return random.chance(0.15) ? [store, record(reader, byteAt(reader, reader.spans[1], offset))] : [store];
  });
}

/** The values crowd together, so that a few bytes meet the edges of the set. */
function classTest(scope: Scope, reader: Reader): Expr {
  const { random } = scope;
  const type = random.chance(0.6) ? U8 : random.pick(INTEGERS);
  const [least, spread] = random.pick([
    [0, 16],
    [0, 64],
    [random.below(200), 64],
    [0, 256],
    [224, 64],
  ]);
  const low = binary(cast(anyByte(scope, reader), type), "&", integer(type, spread - 1));
  const subject = scope.declareHidden(type, binary(low, "+", integer(type, least - random.below(3))), false);
  const bound = (): Expr =>
    integer(type, least + (random.chance(0.2) ? spread - random.below(3) : random.below(spread)));
  const isUnion = random.chance(0.7);
  const part = (): Expr =>
    random.choose<Expr>(
      [6, () => test(subject, isUnion ? "==" : "!=", bound())],
      [3, () => test(test(subject, ">=", bound()), "&&", test(subject, "<=", bound()))],
      [1, () => test(subject, random.pick(COMPARISONS), bound())],
      [1, () => ({ kind: "unary", type: BOOL, op: "!", base: test(subject, "==", bound()) })],
    );
  return random
    .list(3, 7, part)
    .reduce((left, right) => test(left, isUnion === random.chance(0.95) ? "||" : "&&", right));
}

/** One step of a binary search, or of the descent of a tree. */
function threeWay(scope: Scope, reader: Reader): Stmt {
  const { random } = scope;
  const type = random.pick(INTEGERS);
  const number = (): Expr =>
    scope.declareHidden(type, binary(cast(anyByte(scope, reader), type), "%", integer(type, 5)), false);
  const [a, b] = [number(), number()];
  const span = random.pick(reader.spans);
  const chosen = scope.declare(U8, at(span, size(REACH - 1)), true).expr;
  const loads = random.chance(0.5);
  const side = (): Stmt[] => [
    assign(chosen, loads ? at(span, size(random.below(REACH))) : integer(U8, random.below(256))),
  ];
  const second = random.chance(0.7) ? test(a, random.pick([">", "!="]), b) : test(b, random.pick(COMPARISONS), a);
  const step = when(test(a, "<", b), side(), [when(second, side(), [record(reader, a), { kind: "break" }])]);
  return when(test(reader.trace, "!=", word(1)), [step, record(reader, chosen)]);
}

function addStep(scope: Scope, reader: Reader): void {
  const { random, body } = scope;
  const { cursor } = reader;
  const forward = (count: number): Stmt => assign(cursor, binary(cursor, "+", integer(cursor.type as IntType, count)));
  const condition = (): Expr =>
    random.chance(0.5)
      ? test(binary(anyByte(scope, reader), "&", integer(U8, 3)), random.pick(["==", "!="]), integer(U8, 1))
      : test(anyByte(scope, reader), random.pick(COMPARISONS), anyByte(scope, reader));
  const jump = (): Stmt =>
    when(condition(), [forward(random.between(1, 2)), ...random.list(0, 1, () => record(reader, cursor))]);
  if (random.chance(0.5)) body.push(jump());
  else {
    const type = random.pick(UNSIGNED);
    const subject = cast(binary(anyByte(scope, reader), "&", integer(U8, random.pick([7, 15]))), type);
    const shared = scope.declareHidden(U64, mix(reader.trace, cast(anyByte(scope, reader), U64)), false);
    const caseBody = (): Stmt[] =>
      random.choose<Stmt[]>([2, () => [jump()]], [2, () => [record(reader, shared)]], [2, () => []]);
    const arm = (range: Arm["range"]): Arm => ({ range, binding: null, guard: null, body: caseBody() });
    body.push({
      kind: "match",
      subject,
      arms: [...random.list(3, 7, (value) => arm([BigInt(value), BigInt(value)])), arm(null)],
    });
  }
  body.push(forward(1));
}
