/** `meta` expressions. They are untyped, and give a `usize`, a `Bool` or a `String`. */
import type * as ast from "../syntax/ast.ts";
import type { ChoiceSymbol, EnumSymbol, RecordSymbol } from "./declare/symbols.ts";
import { type TypeScope, typeOfSymbol } from "./declare/type-syntax.ts";
import { compare, exactArithmetic, NotConstant } from "./evaluate.ts";
import { MAX_META_DEPTH, MAX_META_STEPS } from "./limits.ts";
import { readInteger } from "./numbers.ts";
import type { Expr } from "./program.ts";
import { BOOL, INVALID, STRING, USIZE, unqualified } from "./types.ts";
import { didYouMean } from "./wording.ts";

type MetaValue = bigint | boolean | string;

const TARGET_FACTS = ["os", "arch", "abi", "libc", "objectFormat", "endian", "pointerWidth"] as const;

/** Each question about a type, with the kind of type and the number of arguments that it takes. */
const TYPE_FACTS: ReadonlyMap<string, readonly ["record" | "enum" | "choice", number]> = new Map([
  ["fieldCount", ["record", 1]],
  ["hasField", ["record", 2]],
  ["fieldType", ["record", 2]],
  ["enumCaseCount", ["enum", 1]],
  ["hasEnumCase", ["enum", 2]],
  ["choiceCaseCount", ["choice", 1]],
  ["hasChoiceCase", ["choice", 2]],
]);

export function evaluateMeta(node: ast.PrefixExpr, scope: TypeScope, isVariable: (name: string) => boolean): Expr {
  const meta = new MetaEvaluator(scope, isVariable);
  try {
    const value = meta.evaluate(node.operand, 1);
    if (typeof value === "string") return { kind: "string", range: node, type: STRING, bytes: value };
    if (typeof value === "boolean") return { kind: "int", range: node, type: BOOL, value: value ? 1n : 0n };
    if (value < 0n) throw new NotConstant(node, "its result is negative");
    return { kind: "int", range: node, type: USIZE, value };
  } catch (error) {
    if (!(error instanceof NotConstant)) throw error;
    if (error.reason !== null) {
      const details = didYouMean(meta.unknownName, [...TARGET_FACTS, ...TYPE_FACTS.keys()]);
      scope.space.context.report("MET001", error.range, `'meta' cannot evaluate this: ${error.reason}`, details);
    }
    return { kind: "null", range: node, type: INVALID };
  }
}

class MetaEvaluator {
  /** A fact that does not exist, if one was asked for. */
  unknownName = "";
  private readonly scope: TypeScope;
  private readonly isVariable: (name: string) => boolean;
  private steps = 0;

  constructor(scope: TypeScope, isVariable: (name: string) => boolean) {
    this.scope = scope;
    this.isVariable = isVariable;
  }

  evaluate(node: ast.Expr, depth: number): MetaValue {
    if (depth > MAX_META_DEPTH) throw new NotConstant(node, `it is more than ${MAX_META_DEPTH} levels deep`);
    if (++this.steps > MAX_META_STEPS) throw new NotConstant(node, `it takes more than ${MAX_META_STEPS} steps`);
    const value = this.step(node, depth + 1);
    if (typeof value !== "bigint" || (value <= USIZE.max && value >= -USIZE.max)) return value;
    throw new NotConstant(node, "the number does not fit 64 bits");
  }

  private step(node: ast.Expr, depth: number): MetaValue {
    switch (node.kind) {
      case "number": {
        const literal = readInteger(node.text);
        if (literal === null) throw new NotConstant(node, "it is no integer");
        return literal.value;
      }
      case "bool":
        return node.value;
      case "string":
        return node.bytes;
      case "name":
        return this.constant(node);
      case "meta":
        return this.evaluate(node.operand, depth);
      case "unary": {
        const operand = this.evaluate(node.operand, depth);
        if (node.op === "!" && typeof operand === "boolean") return !operand;
        if (node.op === "-" && typeof operand === "bigint") return -operand;
        if (node.op === "+" && typeof operand === "bigint") return operand;
        throw new NotConstant(node, `'${node.op}' does not apply to its operand`);
      }
      case "binary":
        return this.binary(node, depth);
      case "member": {
        const fact = isTarget(node.base) ? TARGET_FACTS.find((name) => name === node.name) : undefined;
        if (fact === undefined) return this.unknown(node, node.name);
        const value = this.scope.space.context.options.target[fact];
        return typeof value === "number" ? BigInt(value) : value;
      }
      case "call":
        return this.call(node, depth);
      default:
        throw new NotConstant(
          node,
          "only literals, constants, operators and facts of the target or of types are allowed",
        );
    }
  }

  private unknown(node: ast.Expr, name: string): never {
    this.unknownName = name;
    throw new NotConstant(node, `'${name}' is no fact that the compiler knows`);
  }

  private constant(node: ast.NameExpr): MetaValue {
    const { name } = node;
    const hidden = this.isVariable(name) || this.scope.generics.has(name);
    const { constants, context } = this.scope.space;
    const symbol = hidden ? undefined : constants.get(name);
    if (symbol === undefined) {
      throw new NotConstant(node, context.damage.mayBeLost(name) ? null : `'${name}' is no constant`);
    }
    context.mentions?.set(node, { kind: "constant", symbol });
    const { value } = symbol;
    const type = unqualified(value.type);
    if (value.kind === "string") return value.bytes;
    if (value.kind === "int" && type.kind === "int") return value.value;
    if (value.kind === "int" && type === BOOL) return value.value !== 0n;
    throw new NotConstant(node, type === INVALID ? null : `'${name}' is no integer, 'Bool' or string`);
  }

  private binary(node: ast.BinaryExpr, depth: number): MetaValue {
    const { op } = node;
    const left = this.evaluate(node.left, depth);
    if ((op === "&&" && left === false) || (op === "||" && left === true)) return left;
    const right = this.evaluate(node.right, depth);
    if (typeof left === typeof right && (op === "==" || op === "!=")) return compare(op, left, right);
    if (typeof left === "boolean" && typeof right === "boolean" && (op === "&&" || op === "||")) return right;
    if (typeof left === "bigint" && typeof right === "bigint") {
      if (op === "<" || op === "<=" || op === ">" || op === ">=") return compare(op, left, right);
      if ((op === "/" || op === "%") && right === 0n) throw new NotConstant(node, "it divides by zero");
      if (op === "+" || op === "-" || op === "*" || op === "/" || op === "%") return exactArithmetic(op, left, right);
    }
    throw new NotConstant(node, `'${op}' does not apply to its operands here`);
  }

  private call(node: ast.CallExpr, depth: number): MetaValue {
    const { callee, args } = node;
    const { space } = this.scope;
    if (callee.kind === "member" && isTarget(callee.base) && callee.name === "hasCapability" && args.length === 1) {
      return space.context.options.target.capabilities.includes(this.text(args[0], depth));
    }
    const fact = callee.kind === "name" || callee.kind === "member" ? callee.name : "this call";
    const [kind, count] = (callee.kind === "name" && TYPE_FACTS.get(fact)) || this.unknown(node, fact);
    const subject = args[0]?.kind === "name" ? args[0] : undefined;
    const symbol = subject && space.types.get(subject.name);
    if (subject && symbol) space.context.mentions?.set(subject, { kind: "type", symbol });
    else if (subject && space.context.damage.mayBeLost(subject.name)) throw new NotConstant(node, null);
    const type = symbol && typeOfSymbol(symbol);
    if (type?.kind !== kind || args.length !== count) {
      const takes = `the name of ${kind === "enum" ? "an" : "a"} ${kind}${count === 2 ? " and a string" : ""}`;
      throw new NotConstant(node, type === INVALID ? null : `'${fact}' takes ${takes}`);
    }
    const { node: decl } = type.decl as RecordSymbol | EnumSymbol | ChoiceSymbol;
    const members = decl.kind === "record" ? decl.fields : decl.cases;
    if (count === 1) return BigInt(members.length);
    const name = this.text(args[1], depth);
    const member = members.find((each) => ("text" in each ? each : each.name).text === name);
    if (fact !== "fieldType") return member !== undefined;
    if (member === undefined || !("type" in member)) {
      throw new NotConstant(node, space.context.damage.mayBeLost(name) ? null : `there is no field '${name}'`);
    }
    return spell(member.type);
  }

  private text(node: ast.Expr, depth: number): string {
    const value = this.evaluate(node, depth);
    if (typeof value !== "string") throw new NotConstant(node, "a string is needed here");
    return value;
  }
}

function isTarget(node: ast.Expr): boolean {
  return node.kind === "name" && node.name === "target";
}

/** A type as it is written, aliases and all. */
function spell(node: ast.TypeArg | ast.Expr): string {
  switch (node.kind) {
    case "namedType":
      return node.args === null ? node.name : `${node.name}<${node.args.map(spell).join(", ")}>`;
    case "arrayType":
      return `[${spell(node.length)}]${spell(node.element)}`;
    case "constType":
      return `const ${spell(node.inner)}`;
    case "member":
      return `${spell(node.base)}.${node.name}`;
    case "bool":
      return String(node.value);
    default:
      return node.kind === "number" ? node.text : node.kind === "name" ? node.name : "";
  }
}
