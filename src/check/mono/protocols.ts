/** What the containers and the sort need of a program's types. Their signatures cannot say it. */
import type { SourceRange } from "../../diagnostics/source.ts";
import type { CheckContext } from "../context.ts";
import type { FunctionSymbol, RecordSymbol } from "../declare/symbols.ts";
import { comparesByRef } from "../declare/variants.ts";
import { hasEquality, isBytes } from "../facts.ts";
import { BOOL, INVALID, type RecordType, type Type, typeName, unqualified, VOID } from "../types.ts";
import { quoted } from "../wording.ts";
import type { Instance } from "./instances.ts";

const SORT = "std.sort.stableBy";

/** Those that copy items of their last generic argument, with what to do instead. */
const COPYING: ReadonlyMap<string, string> = new Map([
  ["std.list.get", "index 'std.list.view' and lend the item, or remove it"],
  ["std.list.append", "push the items one by one"],
  ["std.map.get", "look up 'std.map.index' in 'std.map.values' and lend the value, or remove it"],
]);

export function isContainerFunction({ libraryModule, title }: FunctionSymbol): boolean {
  return libraryModule === "list" || libraryModule === "map" || title === SORT;
}

/** The record among its generic arguments whose methods a function of the containers calls, with their names. */
export function calledBackOn(
  func: FunctionSymbol,
  typeArgs: readonly Type[],
): { record: RecordType; names: string[] } | null {
  const isSort = func.title === SORT;
  const record = unqualified(typeArgs[isSort ? 1 : 0] ?? VOID);
  if (record.kind !== "record" || func.libraryModule === "list") return null;
  return { record, names: isSort ? ["before"] : ["hash", "equals"] };
}

/** `caller` calls `callee`, a function of the containers, at `range`. */
export function checkProtocols(context: CheckContext, caller: Instance, callee: Instance, range: SourceRange): void {
  const { func, typeArgs } = callee;
  if (typeArgs.length === 0) return;
  const check = new ProtocolCheck(context, caller, range);
  const [first, last] = [typeArgs[0], typeArgs[typeArgs.length - 1]];
  if (func.libraryModule === "map") check.key(first);
  if (func.title === SORT) check.order(first, last);
  const help = COPYING.get(func.title);
  if (help === undefined || !context.facts.owns(last)) return;
  const message = `'${func.title}' would copy a value of ${quoted(last)}, which can only move`;
  context.report("OWN001", range, message, { help, related: caller.related });
}

/** The methods that have been reported, so that one fault gives one error however many calls meet it. */
const REPORTED = new WeakMap<CheckContext, Set<string>>();

class ProtocolCheck {
  private readonly context: CheckContext;
  private readonly caller: Instance;
  private readonly range: SourceRange;

  constructor(context: CheckContext, caller: Instance, range: SourceRange) {
    this.context = context;
    this.caller = caller;
    this.range = range;
  }

  key(type: Type): void {
    const { types, library } = this.context;
    const key = unqualified(type);
    const role = "a key of a map";
    if (key.kind === "record") {
      const hasher = types.record(library.predeclared("Hasher") as RecordSymbol, []);
      this.method(key, role, "hash", { hasher: types.ref(hasher, true) }, VOID);
      this.method(key, role, "equals", { other: types.ref(key, false) }, BOOL);
    } else if ((key.kind === "float" || !hasEquality(key) || isWritableBytes(key)) && this.isNew(key, role)) {
      this.context.report("STD003", this.range, `${quoted(key)} cannot be ${role}`, {
        expected: "an integer, 'Bool', 'char', an enum, 'String', or a record with the methods 'hash' and 'equals'",
        related: this.caller.related,
      });
    }
  }

  order(item: Type, order: Type): void {
    const { types, facts } = this.context;
    const byRef = facts.owns(item) || comparesByRef(item, order);
    const operand = byRef ? types.ref(unqualified(item), false) : unqualified(item);
    this.method(unqualified(order), `an order of ${quoted(item)}`, "before", { left: operand, right: operand }, BOOL);
  }

  private method(type: Type, role: string, name: string, params: Record<string, Type>, result: Type): void {
    const { types } = this.context;
    const method = type.kind === "record" ? (type.decl as RecordSymbol).methods.get(name) : undefined;
    const args = type.kind === "record" ? type.args : [];
    const wanted = [types.ref(type, false), ...Object.values(params), result];
    const agrees = (declared: Type, at: number): boolean => {
      const actual = types.substitute(declared, method?.generics ?? [], args);
      return actual === wanted[at] || actual === INVALID || (isText(actual) && isBytes(wanted[at] ?? VOID));
    };
    const fits =
      method?.generics.length === args.length &&
      method.paramTypes.length === wanted.length - 1 &&
      !method.raises &&
      [...method.paramTypes, method.result].every(agrees);
    if (fits || !this.isNew(type, `${role} ${name}`)) return;
    const list = Object.entries(params).map(([param, each]) => `${param}: ${typeName(each)}`);
    const fault = method === undefined ? `it has no method '${name}'` : `its method '${name}' has another signature`;
    const declared = method === undefined ? [] : [{ range: method.node.name, message: "the method is here" }];
    this.context.report(method ? "IFC005" : "IFC002", this.range, `${quoted(type)} cannot be ${role}: ${fault}`, {
      ...(method ? {} : { unknown: name }),
      expected: `a record with 'fn ${name}(self: ref<Self>, ${list.join(", ")}) -> ${typeName(result)}'`,
      related: [...declared, ...this.caller.related],
    });
  }

  private isNew(type: Type, fault: string): boolean {
    const reported = REPORTED.get(this.context) ?? new Set();
    REPORTED.set(this.context, reported);
    return reported.size < reported.add(`${type.id} ${fault}`).size;
  }
}

function isWritableBytes(type: Type): boolean {
  return type.kind === "span" && type.mutable;
}

function isText(type: Type): boolean {
  return isBytes(type) && !isWritableBytes(type);
}
