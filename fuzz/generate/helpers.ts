/** The small functions that generated code leans on. Each is declared when it is first needed. */
import {
  type Arm,
  aggregate,
  assign,
  at,
  binary,
  call,
  cast,
  declare,
  type Expr,
  type Func,
  field,
  func,
  give,
  integer,
  lengthOf,
  literal,
  named,
  type Stmt,
  size,
  when,
} from "../model/ast.ts";
import {
  BOOL,
  elementOf,
  F64,
  I64,
  isGeneric,
  maybeOf,
  PARAM,
  pointee,
  type RecordType,
  recordOf,
  refOf,
  spanOf,
  type Type,
  U64,
  USIZE,
} from "../model/types.ts";
import type { Catalogue } from "./catalogue.ts";

export const NOISE = recordOf("Noise", [{ name: "state", type: U64 }]);

export const word = (value: number | bigint): Expr => integer(U64, value);
export const mix = (hash: Expr, value: Expr): Expr => binary(binary(hash, "*", word(1_000_003)), "+", value);

export function newNoise(catalogue: Catalogue, seed: Expr): Expr {
  catalogue.once(NOISE.name, () => catalogue.types.push(NOISE));
  return aggregate(NOISE, [seed]);
}

/** The next number from a `Noise`. All magnitudes and both signs are about as likely. */
export function draw(catalogue: Catalogue, noise: Expr): Expr {
  const type = refOf(NOISE, true);
  const callee = catalogue.helper("draw", () => {
    const state = field(named("noise", type), 0);
    const sign: Expr = { kind: "unary", type: U64, op: "-", base: binary(binary(state, ">>", word(57)), "&", word(1)) };
    return func("draw", [{ name: "noise", type }], U64, [
      assign(state, binary(binary(state, "*", word(6364136223846793005n)), "+", word(1442695040888963407n))),
      give(binary(binary(binary(state, "<<", word(7)), ">>", binary(state, ">>", word(58))), "^", sign)),
    ]);
  });
  return call(callee, [{ kind: "borrow", type, base: noise }]);
}

/** Only a `return` can make a present `Maybe`. */
export function some(catalogue: Catalogue, value: Expr): Expr {
  const callee = catalogue.helper("some", () => {
    const present: Expr = { kind: "present", type: maybeOf(PARAM), base: named("value", PARAM) };
    return func("some", [{ name: "value", type: PARAM }], present.type, [give(present)], { item: "Type" });
  });
  return call(callee, [value], maybeOf(value.type), { item: value.type });
}

/** One of two views or references, so that the compiler cannot tell what the result points into. */
export function either(catalogue: Catalogue, condition: Expr, type: Type, first: Expr, second: Expr): Expr {
  const callee = catalogue.helper(`either ${type.name}`, () => {
    const params = [
      { name: "isFirst", type: BOOL },
      { name: "first", type },
      { name: "second", type },
    ];
    const [isFirst, ...choices] = params.map((param) => named(param.name, param.type));
    return func(catalogue.name("either"), params, type, [when(isFirst, [give(choices[0])]), give(choices[1])]);
  });
  return call(callee, [condition, first, second]);
}

/** A `u64` that depends on all of a place's contents. That of a generic type is 0. */
export function digest(catalogue: Catalogue, value: Expr): Expr {
  const type = pointee(value.type);
  if (type.kind === "int" || type.kind === "char") return cast(value, U64);
  if (isGeneric(elementOf(type) ?? type)) return word(0);
  if (type.kind === "record" && value.type.kind === "ref") return digestFields(catalogue, value);
  // A view would take the array's address, and that changes how it is compiled.
  if (type.kind === "array" && type.inner.kind === "int" && type.length !== null && type.length < 6) {
    return Array.from({ length: type.length }, (_, index) => digest(catalogue, at(value, size(index)))).reduce(mix);
  }
  const argument = asArgument(value);
  const callee = catalogue.helper(`digest ${argument.type.name}`, () => {
    const body = digestBody(catalogue, named("value", argument.type));
    return func(catalogue.name("digest"), [{ name: "value", type: argument.type }], U64, body);
  });
  return call(callee, [argument]);
}

/** Fewer types need a function of their own if all sequences become spans, and all floats `f64`. */
function asArgument(value: Expr): Expr {
  const element = elementOf(value.type);
  if (element === null) return value.type.kind === "float" ? cast(value, F64) : value;
  const type = spanOf(element, false);
  return value.type.kind === "ref"
    ? { kind: "slice", type, base: value, from: null, to: null }
    : { kind: "view", type, base: value };
}

/** Lets `record` stand for a `T: Digest<T>`. */
export function addDigestMethod(catalogue: Catalogue, record: RecordType): Func {
  return catalogue.helper(`method ${record.name}`, () => {
    const type = refOf(record, false);
    return func("digest", [{ name: "self", type }], U64, [give(digestFields(catalogue, named("self", type)))], {
      owner: record,
    });
  });
}

function digestFields(catalogue: Catalogue, record: Expr): Expr {
  const { fields } = pointee(record.type) as RecordType;
  return fields.map((_, index) => digest(catalogue, field(record, index))).reduce(mix);
}

function digestBody(catalogue: Catalogue, value: Expr): Stmt[] {
  const { type } = value;
  const byCase = (payloads: readonly (Type | null)[]): Stmt[] => {
    const arms = payloads.map((payload, tag): Arm => {
      const result = payload === null ? word(tag) : mix(digest(catalogue, named("payload", payload)), word(tag));
      return { range: [BigInt(tag), BigInt(tag)], binding: payload && "payload", guard: null, body: [give(result)] };
    });
    return [{ kind: "match", subject: value, arms }];
  };
  switch (type.kind) {
    case "float": {
      // A program cannot see a float's bits. These show its large and small digits, and the sign of a zero.
      const views = [value, binary(value, "*", literal(F64, 2 ** 40)), binary(literal(F64, 2 ** 70), "/", value)];
      return [give(views.map((view) => cast(cast(view, I64), U64)).reduce(mix))];
    }
    case "record":
      return [give(digestFields(catalogue, value))];
    case "enum":
      return byCase(Array.from({ length: type.cases }, () => null));
    case "choice":
      return byCase(type.payloads);
    case "maybe": {
      const payload = digest(catalogue, { kind: "payload", type: type.inner, base: value });
      return [when({ kind: "has", type: BOOL, base: value }, [give(mix(payload, word(1)))]), give(word(0))];
    }
    case "span": {
      const hash = named("hash", U64);
      const body = [assign(hash, mix(hash, digest(catalogue, at(value, named("at", USIZE)))))];
      return [
        declare("hash", U64, word(1), true),
        { kind: "for", name: "at", from: size(0), to: lengthOf(value), body },
        give(hash),
      ];
    }
    default:
      return [when(value, [give(word(1))]), give(word(0))];
  }
}
