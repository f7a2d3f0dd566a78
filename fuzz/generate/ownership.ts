/** Values that say when they are dropped: declared, moved on some paths, moved in part, replaced and discarded. */
import {
  aggregate,
  assign,
  at,
  call,
  cast,
  declare,
  type Expr,
  type Func,
  field,
  func,
  give,
  integer,
  named,
  perform,
  show,
  size,
} from "../model/ast.ts";
import {
  arrayOf,
  type ChoiceType,
  maybeOf,
  ownedOf,
  owns,
  recordOf,
  refOf,
  type Type,
  U32,
  U64,
  VOID,
  WORLD,
} from "../model/types.ts";
import type { Catalogue } from "./catalogue.ts";
import { word } from "./helpers.ts";
import type { Owner, Scope } from "./scope.ts";

const GUARD = recordOf("Guard", [
  { name: "world", type: WORLD },
  { name: "id", type: U32 },
]);
const OWNED = ownedOf(GUARD);
const HOLDER = recordOf("Holder", [
  { name: "first", type: OWNED },
  { name: "second", type: OWNED },
]);
const ROW = arrayOf(OWNED, 3);
const MAYBE = maybeOf(OWNED);
const PARCEL: ChoiceType = { kind: "choice", name: "Parcel", payloads: [OWNED, null, ROW, U32] };
const WHOLE = -1;

export function addOwnership(scope: Scope): number | null {
  const { random, catalogue, world, body } = scope;
  if (world === null) return null;
  declareGuard(catalogue);
  const owner = random.pickOrNull(scope.owners);
  const part = owner === null || owner.moved.size > 0 ? null : random.pickOrNull(partsOf(owner.expr));
  return random.choose<number>(
    [
      scope.owners.length < 2 ? 8 : 2,
      () => addOwner(scope, random.pick([OWNED, OWNED, HOLDER, ROW, MAYBE, PARCEL]), world),
    ],
    [3, () => owner && body.push(assign(owner.expr, ownedValue(scope, owner.expr.type, world)))],
    [2, () => part && body.push(assign(part, fresh(scope, OWNED, world)))],
    [
      owner ? 5 : 0,
      () => body.push(perform(call(consumer(catalogue, random.chance(0.8)), [world, ownedValue(scope, OWNED, world)]))),
    ],
    [1, () => body.push(perform(fresh(scope, OWNED, world)))],
  );
}

function addOwner(scope: Scope, type: Type, world: Expr): number {
  const expr = scope.declareHidden(type, ownedValue(scope, type, world), true);
  return scope.owners.push({ expr, loops: scope.loops, moved: new Set() });
}

function partsOf(expr: Expr): Expr[] {
  if (expr.type === HOLDER) return [field(expr, 0), field(expr, 1)];
  return expr.type === ROW ? [0, 1, 2].map((index) => at(expr, size(index))) : [];
}

/** Moves from a local where that is allowed: a loop must not move what was declared outside it. */
function ownedValue(scope: Scope, type: Type, world: Expr): Expr {
  const take = ({ expr, moved }: Owner): Expr | null => {
    const free = partsOf(expr).flatMap((_, index) => (moved.has(index) ? [] : index));
    const part = expr.type === type || expr.type === MAYBE ? WHOLE : scope.random.pickOrNull(free);
    if (part === null || moved.has(WHOLE) || (expr.type === type ? moved.size > 0 : type !== OWNED)) return null;
    moved.add(part);
    if (part !== WHOLE) return partsOf(expr)[part];
    return expr.type === type ? expr : { kind: "rescue", type, base: expr, fallback: fresh(scope, type, world) };
  };
  const owner = scope.random.pickOrNull(scope.owners.filter(({ loops }) => loops === scope.loops));
  return (owner && scope.random.chance(0.8) ? take(owner) : null) ?? fresh(scope, type, world);
}

function fresh(scope: Scope, type: Type, world: Expr): Expr {
  const { catalogue, random } = scope;
  const part = (): Expr => (random.chance(0.3) ? ownedValue : fresh)(scope, OWNED, world);
  if (type === HOLDER) catalogue.once(HOLDER.name, () => catalogue.types.push(HOLDER));
  if (type === HOLDER || type === ROW) return aggregate(type, partsOf(named("", type)).map(part));
  if (type === PARCEL) {
    catalogue.once(PARCEL.name, () => catalogue.types.push(PARCEL));
    const tag = random.below(PARCEL.payloads.length);
    const payload = PARCEL.payloads[tag];
    const base = payload && (owns(payload) ? ownedValue(scope, payload, world) : scope.value(payload, 0));
    return { kind: "variant", type, tag, base };
  }
  if (type === MAYBE && random.chance(0.3)) return { kind: "variant", type, tag: 0, base: null };
  const maker = catalogue.helper(`make ${type.name}`, () => {
    const made = declare(
      "made",
      OWNED,
      aggregate(
        GUARD,
        GUARD.fields.map((each) => named(each.name, each.type)),
      ),
      false,
    );
    const result = named(made.name, OWNED);
    return func(catalogue.name("make"), GUARD.fields, type, [
      made,
      give(type === MAYBE ? { kind: "present", type, base: result } : result),
    ]);
  });
  return call(maker, [world, integer(U32, random.below(1000))]);
}

function declareGuard(catalogue: Catalogue): void {
  catalogue.helper("drop", () => {
    catalogue.types.push(GUARD);
    const self = named("self", refOf(GUARD, true));
    const said = perform(show(field(self, 0), cast(field(self, 1), U64)));
    return func("drop", [{ name: "self", type: self.type }], VOID, [said], { owner: GUARD });
  });
}

/** A parameter is dropped only if it is moved into a local. */
function consumer(catalogue: Catalogue, drops: boolean): Func {
  return catalogue.helper(`consume ${drops}`, () => {
    const params = [
      { name: "world", type: WORLD },
      { name: "guard", type: OWNED },
    ];
    const said = perform(show(named("world", WORLD), word(1000)));
    return func(
      catalogue.name("consume"),
      params,
      VOID,
      drops ? [declare("kept", OWNED, named("guard", OWNED), false), said] : [said],
    );
  });
}
