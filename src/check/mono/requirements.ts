/**
 * Post-monomorphisation checks: what a generic body needs of its arguments beyond their bounds, which is `==`, and
 * items that the library may copy.
 */
import type { CheckContext } from "../context.ts";
import type { FunctionSymbol } from "../declare/symbols.ts";
import { hasEquality, mentions, withoutConst } from "../facts.ts";
import type { Type } from "../types.ts";
import { quoted } from "../wording.ts";
import type { Instance, Instances } from "./instances.ts";
import { checkProtocols, isContainerFunction } from "./protocols.ts";

const COMPARABLE = "numbers, 'Bool', 'char', enums, strings or byte spans";

export function checkRequirements(context: CheckContext, instances: Instances, instance: Instance): void {
  const { uses } = instances.body(instance);
  for (const operand of uses.compared) {
    const type = instance.concrete(operand.type);
    if (isComparable(type)) continue;
    const details = { expected: COMPARABLE, related: instance.related };
    context.report("TYP002", operand.range, `values of ${quoted(type)} cannot be compared`, details);
  }
  for (const call of uses.genericCalls) {
    if (call.kind !== "call" || call.callee.libraryModule === null) continue;
    if (isContainerFunction(call.callee as FunctionSymbol)) {
      checkProtocols(context, instance, instances.callee(instance, call) as Instance, call.range);
      continue;
    }
    if (call.typeArgs.every((type) => isComparable(instance.concrete(type)))) continue;
    const callee = instances.callee(instance, call) as Instance;
    const { title } = callee.func;
    const owning = callee.typeArgs.find((type) => context.facts.owns(type));
    const compared = incomparable(instances, callee);
    if (owning !== undefined && (compared !== null || copiesItems(callee.func))) {
      context.report("OWN001", call.range, `'${title}' would copy a value of ${quoted(owning)}, which can only move`, {
        help: "move the items one by one",
        related: instance.related,
      });
    } else if (compared !== null) {
      const details = { expected: COMPARABLE, related: instance.related };
      context.report("STD003", call.range, `'${title}' cannot compare items of ${quoted(compared)}`, details);
    }
  }
}

function isComparable(type: Type): boolean {
  return type.generic || type.kind === "value" || type.kind === "invalid" || hasEquality(withoutConst(type));
}

/** Only a function that has its items in nothing but read-only views leaves them where they are. */
function copiesItems({ paramTypes, result, generics }: FunctionSymbol): boolean {
  const hasItems = (type: Type): boolean =>
    mentions(type, (param) => generics.some((generic) => generic === param && generic.bound === "Type"));
  return [...paramTypes, result].some((type) => hasItems(type) && (type.kind !== "span" || type.mutable));
}

/** A type without `==` that a library function compares, itself or through others. */
function incomparable(instances: Instances, start: Instance): Type | null {
  const reached = new Set([start]);
  for (const instance of reached) {
    const { func, typeArgs } = instance;
    const isPlain = (type: Type, at: number): boolean => func.generics[at].bound !== "Type" || isComparable(type);
    if (func.node.body === null || typeArgs.every(isPlain)) continue;
    const { compared, genericCalls } = instances.body(instance).uses;
    const found = compared.map(({ type }) => instance.concrete(type)).find((type) => !isComparable(type));
    if (found !== undefined) return found;
    for (const call of genericCalls) reached.add(instances.callee(instance, call) ?? instance);
  }
  return null;
}
