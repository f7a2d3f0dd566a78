/** The kinds of function that a program is made of. */
import {
  assign,
  binary,
  call,
  cast,
  type Expr,
  type Func,
  func,
  give,
  integer,
  named,
  perform,
  show,
  size,
  test,
  when,
} from "../model/ast.ts";
import {
  arrayOf,
  BOOL,
  type Field,
  isNumber,
  maybeOf,
  PARAM,
  refOf,
  same,
  spanOf,
  type Type,
  U8,
  U64,
  USIZE,
  VOID,
  WORLD,
} from "../model/types.ts";
import { addByteLoop } from "./bytes.ts";
import { callOf, FUEL } from "./calls.ts";
import type { Catalogue } from "./catalogue.ts";
import { mix, NOISE, word } from "./helpers.ts";
import { addKernel } from "./kernels.ts";
import { addLaneLoops } from "./lanes.ts";
import { countOver } from "./loops.ts";
import { addRelations } from "./relations.ts";
import { type Binding, Scope } from "./scope.ts";
import { addCall, observe, resultOf, swap } from "./statements.ts";

export function anyFunction(catalogue: Catalogue): Func {
  if (catalogue.theme === "kernels") return kernelFunction(catalogue);
  if (catalogue.theme === "lanes") return lanesFunction(catalogue);
  if (catalogue.theme === "memory") {
    if (catalogue.callable.length > 0) return loopFunction(catalogue);
    // A recursion is sure to stay a call.
    return catalogue.random.chance(0.6) ? recursiveFunction(catalogue) : ordinaryFunction(catalogue);
  }
  if (catalogue.theme === "relations") return relationsFunction(catalogue);
  if (catalogue.theme === "bytes")
    return themedFunction(catalogue, [spanOf(U8, true), spanOf(U8, false), USIZE], addByteLoop);
  return catalogue.random.choose<Func>(
    [5, () => ordinaryFunction(catalogue)],
    [catalogue.weigh("kernels", 4), () => kernelFunction(catalogue)],
    [catalogue.weigh("generics", 5), () => genericFunction(catalogue)],
    [catalogue.weigh("recursion", 8), () => recursiveFunction(catalogue)],
    [catalogue.weigh("pressure", 5), () => crowdedFunction(catalogue)],
  );
}

export function scopeOf(catalogue: Catalogue, made: Func): Scope {
  const scope = new Scope(catalogue, made);
  const constants: readonly Field[] = [...catalogue.constants, ...(made.hasLength ? [{ name: "N", type: USIZE }] : [])];
  scope.bindings = [
    ...constants.map(({ name, type }): Binding => ({ expr: named(name, type), mutable: false, role: "constant" })),
    ...made.params.map(({ name, type }) => ({ expr: named(name, type), mutable: false })),
  ];
  return scope;
}

/** A number that depends on each of the function's variables, and on its copies of arrays and records. */
export function summary(scope: Scope): Expr {
  const isCopy = ({ kind }: Type): boolean => kind === "array" || kind === "record";
  const isParameter = (expr: Expr): boolean =>
    expr.kind === "name" && scope.func.params.some(({ name, type }) => name === expr.name && !isCopy(type));
  const variables = scope.bindings.filter(
    ({ expr, role }) => role !== "constant" && expr.type !== NOISE && !isParameter(expr),
  );
  return variables.length === 0 ? word(0) : variables.map((binding) => observe(scope, binding)).reduce(mix);
}

/** Starts a function. A `Void` one that raises takes the world, so that its caller has something to rescue it with. */
function begin(catalogue: Catalogue, types: readonly Type[], result: Type, rest: Partial<Func> = {}): Scope {
  const { random } = catalogue;
  const raises = random.choose<Func["raises"]>(
    [5, () => "nothing"],
    [catalogue.weigh("errors", 5), () => "errors"],
    [catalogue.weigh("maybes", 1), () => (result.kind === "maybe" || catalogue.risk > 0 ? "absent" : null)],
  );
  const prints =
    (raises === "errors" && result === VOID) ||
    random.chance(catalogue.uses("drops") || catalogue.uses("defers") ? 0.9 : 0.4);
  const params = [
    ...(rest.params ?? []),
    ...(prints ? [{ name: "world", type: WORLD }] : []),
    ...types.map((type) => ({ name: catalogue.name("a"), type })),
  ];
  const isSimple = rest.item === undefined && !rest.owner && raises === "nothing";
  const exported = isSimple && [result, ...params.map(({ type }) => type)].every(isNumber) && random.chance(0.3);
  return scopeOf(catalogue, func(catalogue.name("fun"), params, result, [], { ...rest, params, raises, exported }));
}

/** Ends a function so that its variables matter: they go into its result, or else into the output. */
function end(scope: Scope): Func {
  const { world, body, func: made } = scope;
  if (made.result.kind === "int")
    body.push(give(binary(scope.value(made.result, 1), "+", cast(summary(scope), made.result))));
  else {
    if (world !== null) body.push(perform(show(world, summary(scope))));
    if (made.result !== VOID) body.push(give(resultOf(scope)));
  }
  return made;
}

function parameterType(catalogue: Catalogue): Type {
  const { random, numbers, records } = catalogue;
  const mutable = random.chance(0.65);
  if (catalogue.theme === "memory" && random.chance(0.8)) {
    return random.chance(0.6) ? refOf(records[0], mutable) : spanOf(random.pick([...numbers, records[0]]), mutable);
  }
  return random.choose<Type>(
    [6, () => random.pick(numbers)],
    [5, () => catalogue.valueType()],
    [3, () => spanOf(random.chance(0.7) ? random.pick(numbers) : catalogue.valueType(true), mutable)],
    [records.length > 0 ? 6 : 0, () => refOf(random.pick(records), mutable)],
    [1, () => refOf(arrayOf(random.pick(numbers), catalogue.length()), mutable)],
  );
}

function resultType(catalogue: Catalogue): Type {
  const { random } = catalogue;
  return random.choose<Type>(
    [6, () => random.pick(catalogue.integers)],
    [4, () => catalogue.valueType()],
    [catalogue.weigh("maybes", 3), () => maybeOf(catalogue.valueType(true))],
    [1, () => VOID],
  );
}

/** The types of a value, and of something that can write it. A copy must not see such writes. */
function valueAndAccess(catalogue: Catalogue): Type[] {
  const { random } = catalogue;
  const inner = random.pick(catalogue.numbers);
  const record = random.chance(0.5) ? random.pickOrNull(catalogue.records) : null;
  const type = record ?? arrayOf(inner, random.between(1, 6));
  return [type, record === null && random.chance(0.5) ? spanOf(inner, true) : refOf(type, true)];
}

function ordinaryFunction(catalogue: Catalogue): Func {
  const { random } = catalogue;
  const types = random.list(1, 4, () => parameterType(catalogue));
  // Two parameters of one type may be given the same storage.
  if (random.chance(0.4)) types.push(random.pick(types));
  if (random.chance(0.3)) types.push(...random.shuffled(valueAndAccess(catalogue)));
  const owner = random.chance(0.3) ? random.pickOrNull(catalogue.owners) : null;
  const params = owner === null ? [] : [{ name: "self", type: refOf(owner, random.chance(0.7)) }];
  const scope = begin(catalogue, types, resultType(catalogue), { owner, params });
  scope.fill(2, random.chance(0.05) ? 30 : 6);
  return end(scope);
}

/** Its loops work on what its parameters point to, and so does the function that they call. */
function loopFunction(catalogue: Catalogue): Func {
  const { random } = catalogue;
  const shared = catalogue.callable[0].params.map(({ type }) => type).filter(({ kind }) => kind === "span");
  const types = [...shared.slice(0, 1), parameterType(catalogue), refOf(catalogue.records[0], true)];
  const scope = begin(catalogue, [USIZE, ...types], U64);
  for (let count = random.between(1, 2); count > 0; count--) {
    const iterations = scope.declareHidden(USIZE, binary(scope.value(USIZE, 0), "%", size(7)), false);
    scope.fill(0, 1);
    countOver(scope, { type: USIZE, from: size(0), to: binary(iterations, "+", size(random.below(3))) }, (body) => {
      body.fill(1, 2);
      if (random.chance(0.5)) addCall(body);
      body.fill(0, 2);
    });
  }
  return end(scope);
}

function kernelFunction(catalogue: Catalogue): Func {
  const { random, numbers } = catalogue;
  const main = random.pick(numbers);
  const sequence = (index: number): Type => {
    const element = random.chance(0.6) ? main : random.pick(numbers);
    const mutable = index === 0 || random.chance(0.3);
    return random.chance(0.9) ? spanOf(element, mutable) : refOf(arrayOf(element, catalogue.length()), mutable);
  };
  const types = [
    ...random.list(1, 3, sequence),
    ...random.list(0, 2, () => (random.chance(0.8) ? main : parameterType(catalogue))),
  ];
  const scope = begin(catalogue, types, U64);
  for (let count = random.pick(catalogue.theme === "kernels" ? [2, 2, 3] : [1, 1, 2]); count > 0; count--)
    addKernel(scope);
  return end(scope);
}

/** A function of spans and then numbers, whose body `fill` makes. */
function themedFunction(
  catalogue: Catalogue,
  types: readonly Type[],
  fill: (scope: Scope, spans: Expr[], numbers: Expr[]) => void,
): Func {
  const params = types.map((type) => ({ name: catalogue.name("a"), type }));
  const scope = scopeOf(catalogue, func(catalogue.name("fun"), params, U64, []));
  const values = params.map(({ name, type }) => named(name, type));
  fill(
    scope,
    values.filter(({ type }) => !isNumber(type)),
    values.filter(({ type }) => isNumber(type)),
  );
  scope.body.push(give(summary(scope)));
  return scope.func;
}

function lanesFunction(catalogue: Catalogue): Func {
  const { random, numbers } = catalogue;
  const floats = numbers.filter(({ kind }) => kind === "float");
  const elements = floats.length > 0 && random.chance(0.3) ? [random.pick(floats)] : numbers;
  const spans = random.list(2, 3, (index) => spanOf(random.pick(elements), index === 0 || random.chance(0.3)));
  if (random.chance(0.25)) spans.push(spanOf(BOOL, true));
  return themedFunction(catalogue, [...spans, ...random.list(1, 2, () => random.pick(numbers))], addLaneLoops);
}

function relationsFunction(catalogue: Catalogue): Func {
  const { random } = catalogue;
  const type = random.chance(0.3) ? USIZE : random.pick(catalogue.integers);
  return themedFunction(catalogue, [spanOf(U8, false), ...random.list(2, 3, () => type)], addRelations);
}

function genericFunction(catalogue: Catalogue): Func {
  const { random } = catalogue;
  const hasLength = random.chance(0.5);
  const item = catalogue.owners.length > 0 && random.chance(0.4) ? "Digest<T>" : "Type";
  const holders = [spanOf(PARAM, true), PARAM, hasLength ? refOf(arrayOf(PARAM, null), true) : maybeOf(PARAM)];
  const sized = hasLength ? [arrayOf(random.pick(catalogue.numbers), null)] : [];
  const types = [PARAM, ...random.list(1, 2, () => random.pick(holders)), ...sized, random.pick(catalogue.numbers)];
  const scope = begin(catalogue, types, random.pick([PARAM, PARAM, U64, maybeOf(PARAM)]), { item, hasLength });
  scope.fill(2, 5);
  return end(scope);
}

/** It calls itself once or twice: as its last act, inside an operation, or before more work. */
function recursiveFunction(catalogue: Catalogue): Func {
  const { random } = catalogue;
  const fuel = random.pick(catalogue.integers);
  const result = random.chance(0.7) ? random.pick(catalogue.numbers) : resultType(catalogue);
  const scope = begin(
    catalogue,
    random.list(1, 3, () => parameterType(catalogue)),
    result,
    { params: [{ name: FUEL, type: fuel }] },
  );
  const last = scope.nested();
  last.body.push(give(resultOf(last)));
  scope.body.push(when(test(named(FUEL, fuel), random.pick(["==", "<="]), integer(fuel, 0)), last.body));
  scope.fill(0, 2);
  if (result === VOID || random.chance(0.3)) {
    addCall(scope, scope.func);
    scope.fill(0, 2);
    return end(scope);
  }
  const callee = scope.func.raises === "nothing" && random.chance(0.3) ? relayTo(catalogue, scope.func) : scope.func;
  const again = (): Expr => callOf(scope, callee, 1);
  const operands = random.shuffled([again, random.chance(0.3) ? again : () => scope.value(result, 1)]);
  const op = random.pick(result.kind === "int" ? (["+", "+", "*", "^", "-", "|"] as const) : (["+", "*"] as const));
  scope.body.push(give(isNumber(result) && random.chance(0.6) ? binary(operands[0](), op, operands[1]()) : again()));
  return scope.func;
}

/** A function with the same parameters that ends by calling `target`, which makes a recursion mutual. */
function relayTo(catalogue: Catalogue, target: Func): Func {
  const scope = scopeOf(catalogue, func(catalogue.name("fun"), target.params, target.result, []));
  scope.fill(0, 2);
  scope.body.push(
    give(
      call(
        target,
        target.params.map(({ name, type }) => named(name, type)),
      ),
    ),
  );
  catalogue.functions.push(scope.func);
  return scope.func;
}

/** More arguments than there are registers for, and more variables, all alive around a loop that may call. */
function crowdedFunction(catalogue: Catalogue): Func {
  const { random, numbers } = catalogue;
  const scope = begin(
    catalogue,
    random.list(7, 14, () => random.pick(numbers)),
    U64,
  );
  const variables = random
    .list(8, 18, () => random.pick(numbers))
    .map((type) => scope.declare(type, scope.value(type, 1), true).expr);
  const iterations = binary(scope.declareHidden(USIZE, scope.value(USIZE, 0), false), "%", size(6));
  countOver(scope, { type: USIZE, from: size(0), to: iterations }, (body) => {
    for (const variable of random.shuffled(variables).slice(0, 10)) {
      if (random.chance(0.25))
        swap(body, variable, random.pick(variables.filter(({ type }) => same(type, variable.type))));
      else body.body.push(assign(variable, body.value(variable.type, 1)));
      if (random.chance(0.1)) addCall(body);
    }
    body.fill(0, 2);
  });
  return end(scope);
}
