/** Expressions of a given type. `depth` is how many more levels of operators they may have. */
import {
  type ArithmeticOp,
  aggregate,
  binary,
  builtin,
  type CompareOp,
  cast,
  type Expr,
  integer,
  lengthOf,
  literal,
  test,
} from "../model/ast.ts";
import {
  BOOL,
  CHAR,
  elementOf,
  I32,
  INTEGERS,
  type IntType,
  isGeneric,
  isNumber,
  maybeOf,
  STRING,
  type Type,
  U64,
  USIZE,
} from "../model/types.ts";
import { callGiving, handle } from "./calls.ts";
import { draw, NOISE, newNoise, some, word } from "./helpers.ts";
import {
  bitFunction,
  bitTest,
  shiftCount,
  swappedBytes,
  twoDivisions,
  twoShifts,
  twoVariableShifts,
} from "./idioms.ts";
import { anyLiteral, integerLiteral } from "./literals.ts";
import { anySpan, findInteger, findPlace, placeOfType } from "./places.ts";
import type { Scope } from "./scope.ts";

/** The name of the pretended function in which constants are computed. It can call nothing. */
export const CONSTANTS = "constants";

export const COMPARISONS: readonly CompareOp[] = ["==", "!=", "<", "<", "<=", ">", ">="];
const INTEGER_OPS: readonly ArithmeticOp[] = ["+", "+", "+", "-", "-", "*", "*", "&", "|", "^", "+%", "+|"];

export function anyValue(scope: Scope, type: Type, depth: number): Expr {
  const { random, catalogue } = scope;
  const deep = depth > 0 ? 1 : 0;
  const effects = scope.plain ? 0 : deep;
  return random.choose<Expr>(
    [deep ? 6 : 16, () => placeOfType(scope, type, depth)],
    [isNumber(type) ? 3 : 0, () => converted(scope, type, depth)],
    [
      type.kind === "bool" ? 1 : isNumber(type) ? 3 - deep : 6,
      () => construct(scope, type, (part) => scope.value(part, Math.min(depth, 2) - 1)),
    ],
    [type.kind === "bool" ? 30 : deep * 20, () => operation(scope, type, depth - 1)],
    [effects * (scope.loops > 0 ? 1 : 3), () => callGiving(scope, type, depth - 1)],
    [effects * catalogue.weigh("maybes", 1), () => (isGeneric(type) ? null : unwrapped(scope, type, depth - 1))],
  );
}

/** A literal, or a compound value whose parts `part` makes. */
function construct(scope: Scope, type: Type, part: (type: Type) => Expr): Expr | null {
  const { random } = scope;
  switch (type.kind) {
    case "record":
      return aggregate(
        type,
        type.fields.map((each) =>
          each.initial !== undefined && random.chance(0.5) ? literal(each.type, each.initial) : part(each.type),
        ),
        random.chance(0.3),
      );
    case "array": {
      const { inner, length } = type;
      const isTable = isNumber(inner) ? random.chance(0.1) : inner === STRING && random.chance(0.5);
      if (length === null || (length > random.below(6) && !isTable)) return { kind: "repeat", type, base: part(inner) };
      return aggregate(
        type,
        Array.from({ length }, () => (isTable && anyLiteral(random, inner)) || part(inner)),
      );
    }
    case "choice": {
      const tag = random.below(type.payloads.length);
      const payload = type.payloads[tag];
      return { kind: "variant", type, tag, base: payload && part(payload) };
    }
    case "maybe":
      return scope.plain || random.chance(0.25)
        ? { kind: "variant", type, tag: 0, base: null }
        : some(scope.catalogue, part(type.inner));
    default:
      return anyLiteral(random, type);
  }
}

/** A value that constant folding cannot see through. */
export function opaqueValue(scope: Scope, type: Type): Expr {
  const { random, catalogue } = scope;
  const next = (): Expr => {
    const known = scope.bindings.find(({ expr, mutable }) => mutable && expr.type === NOISE);
    const seed = (): Expr => binary(cast(findInteger(scope) ?? word(1), U64), "^", word(random.bits64()));
    return draw(catalogue, (known ?? scope.declare(NOISE, newNoise(catalogue, seed()), true)).expr);
  };
  const { one } = scope;
  const part = (inner: Type): Expr => {
    if (isNumber(inner) && one !== null && (inner === type || random.chance(0.03))) {
      return binary(anyLiteral(random, inner) as Expr, "*", cast(one, inner));
    }
    if (inner.kind === "int" || inner.kind === "char") return cast(next(), inner);
    if (inner.kind === "float") return binary(cast(cast(next(), I32), inner), "/", literal(inner, 7));
    if (inner.kind === "bool") return test(next(), "<", word(1n << 63n));
    return construct(scope, inner, part) ?? scope.value(inner, 0);
  };
  return part(type);
}

function converted(scope: Scope, type: Type, depth: number): Expr | null {
  const { random, catalogue } = scope;
  if (depth <= 0) {
    const place = findPlace(scope, isNumber, depth);
    return place && cast(place.expr, type);
  }
  const from = random.chance(0.7) ? random.pick(catalogue.numbers) : random.pick([...INTEGERS, CHAR]);
  return cast(scope.value(from, depth - 1), type);
}

function unwrapped(scope: Scope, type: Type, depth: number): Expr {
  const maybe = maybeOf(type);
  const fromLibrary = (): Expr =>
    builtin("get", maybe, anySpan(scope, type, false), binary(scope.value(USIZE, 0), "%", integer(USIZE, 24)));
  const operand = scope.random.choose<Expr>(
    [4, () => placeOfType(scope, maybe)],
    [4, () => callGiving(scope, maybe, depth)],
    [1, () => (isNumber(type) ? fromLibrary() : some(scope.catalogue, scope.value(type, depth)))],
  );
  return handle(scope, operand, type, scope.func.raises !== "nothing");
}

function operation(scope: Scope, type: Type, depth: number): Expr | null {
  if (type.kind === "int") return integerOperation(scope, type, depth);
  if (type.kind === "bool") return condition(scope, depth);
  if (type.kind === "char") return cast(scope.value(scope.random.pick(scope.catalogue.numbers), depth), type);
  if (type.kind !== "float") return null;
  const left = scope.value(type, depth);
  if (scope.random.chance(0.1)) return { kind: "unary", type, op: "-", base: left };
  if (scope.catalogue.uses("math") && scope.func.name !== CONSTANTS && scope.random.chance(0.3)) {
    const name = scope.random.pick(["sqrt", "abs", "floor", "ceil", "trunc", "min", "max"] as const);
    return builtin(name, type, left, ...(name === "min" || name === "max" ? [scope.value(type, depth)] : []));
  }
  const op =
    !scope.plain && scope.random.chance(0.03) ? "%" : scope.random.pick(["+", "+", "-", "*", "*", "/"] as const);
  return binary(left, op, scope.value(type, depth));
}

function integerOperation(scope: Scope, type: IntType, depth: number): Expr {
  const { random, catalogue } = scope;
  const left = scope.value(type, depth);
  const isLeaf = left.kind === "name" || left.kind === "index" || left.kind === "field";
  const op = (): ArithmeticOp => random.pick(INTEGER_OPS);
  return random.choose<Expr>(
    [9, () => binary(left, op(), scope.value(type, depth))],
    [4, () => binary(left, op(), integerLiteral(random, type))],
    [1, () => binary(integerLiteral(random, type), op(), left)],
    [isLeaf ? 1 : 0, () => binary(binary(left, op(), scope.value(type, 0)), op(), left)],
    [1, () => ({ kind: "unary", type, op: random.pick(["-", "~"]), base: left })],
    [catalogue.weigh("division", 3), () => binary(left, random.pick(["/", "%"]), divisor(scope, type, depth))],
    [isLeaf ? catalogue.weigh("division", 2) : 0, () => twoDivisions(scope, left, divisor(scope, type, 0))],
    [catalogue.weigh("shifts", 3), () => binary(left, random.pick(["<<", ">>"]), shiftCount(scope, type))],
    [isLeaf ? catalogue.weigh("shifts", 1) : 0, () => twoShifts(scope, left, type)],
    [isLeaf ? catalogue.weigh("shifts", 1) : 0, () => twoVariableShifts(scope, left, type)],
    [isLeaf ? catalogue.weigh("shifts", 1) : 0, () => swappedBytes(scope, left, type)],
    [scope.func.name === CONSTANTS ? 0 : catalogue.weigh("math", 3), () => bitFunction(scope, left, type)],
    [scope.plain ? 0 : 1, () => plusLength(scope, left)],
  );
}

function plusLength(scope: Scope, left: Expr): Expr | null {
  const sequence = findPlace(scope, (found) => elementOf(found) !== null, 0);
  return sequence && binary(left, "+", cast(lengthOf(sequence.expr), left.type));
}

function divisor(scope: Scope, type: IntType, depth: number): Expr {
  if (scope.dares()) return scope.value(type, depth);
  if (!scope.plain && scope.random.chance(0.3)) return binary(scope.value(type, depth), "|", integer(type, 1));
  if (scope.random.chance(0.4)) return integer(type, scope.random.pick([3, 5, 7, 9, 10, 100, 127]));
  const constant = integerLiteral(scope.random, type);
  return constant.kind === "literal" && (constant.value === 0n || constant.value === -1n) ? integer(type, 7) : constant;
}

function condition(scope: Scope, depth: number): Expr {
  const { random, catalogue } = scope;
  const equality = (type: Type): Expr =>
    test(scope.value(type, depth), random.pick(["==", "!="]), scope.value(type, depth));
  const equalSpans = (type: Type): Expr =>
    builtin("eqlBytes", BOOL, anySpan(scope, type, false), anySpan(scope, type, false));
  const presence = (base: Expr | undefined): Expr | null => (base ? { kind: "has", type: BOOL, base } : null);
  return random.choose<Expr>(
    [14, () => comparison(scope, depth)],
    [depth < 0 ? 0 : catalogue.weigh("shifts", 2), () => bitTest(scope, random.pick(catalogue.integers))],
    [depth > 0 ? 5 : 0, () => test(scope.value(BOOL, depth), random.pick(["&&", "||"]), scope.value(BOOL, depth))],
    [depth > 0 ? 1 : 0, () => ({ kind: "unary", type: BOOL, op: "!", base: scope.value(BOOL, depth) })],
    [
      depth >= 0 ? 1 : 0,
      () => equality(random.pick([BOOL, CHAR, ...catalogue.types.filter(({ kind }) => kind === "enum")])),
    ],
    [scope.plain ? 0 : catalogue.weigh("strings", 2), () => equality(STRING)],
    [scope.plain || depth < 0 ? 0 : catalogue.weigh("library", 1), () => equalSpans(random.pick(catalogue.numbers))],
    [catalogue.weigh("maybes", 1), () => presence(findPlace(scope, (found) => found.kind === "maybe")?.expr)],
  );
}

/** Mostly of a variable, so that one comparison tells the optimiser something about the next. */
function comparison(scope: Scope, depth: number): Expr {
  const { random, catalogue } = scope;
  const place = random.chance(0.7) ? findPlace(scope, isNumber, depth) : null;
  let left = place?.expr ?? scope.value(random.pick(catalogue.numbers), depth);
  const { type } = left;
  if (type.kind === "int" && random.chance(0.3)) {
    const op = random.pick(["&", "%", "+", "-"] as const);
    left = binary(left, op, integer(type, random.between(1, 8)));
    if (op === "&" || op === "%") return test(left, random.pick(COMPARISONS), integer(type, random.below(3)));
  }
  return test(
    left,
    random.pick(COMPARISONS),
    random.chance(0.4) ? (anyLiteral(random, type) as Expr) : scope.value(type, depth),
  );
}
