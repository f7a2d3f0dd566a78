/** `match`: its patterns, and the check of their exhaustiveness. */
import type * as ast from "../../syntax/ast.ts";
import { readInteger } from "../numbers.ts";
import type { Arm, Block, Expr, Local, Stmt } from "../program.ts";
import { BOOL, INVALID, type Type, U8 } from "../types.ts";
import { listed, quoted } from "../wording.ts";
import type { BodyChecker } from "./body.ts";
import { findCase } from "./names.ts";

interface Pattern {
  readonly low: bigint;
  readonly high: bigint;
}

export function checkMatch(body: BodyChecker, node: ast.MatchStmt): Stmt {
  const subject = body.value(node.subject, null);
  let { type } = subject;
  if (
    type !== INVALID &&
    type.kind !== "enum" &&
    type.kind !== "choice" &&
    type.kind !== "bool" &&
    type.kind !== "int"
  ) {
    type = body.fail("MAT001", node.subject, `a value of ${quoted(type)} cannot be matched`, {
      expected: "an enum, a choice, a 'Bool' or an integer",
    }).type;
  }
  const coverage = new Coverage(type);
  const arms: Arm[] = [];
  let fallback: Block | null = null;
  let understood = type !== INVALID;
  for (const arm of node.arms) {
    const isFallback = arm.pattern.text === "_";
    const pattern = isFallback || type === INVALID ? null : readPattern(body, arm, type);
    const checked = checkArm(body, arm, pattern, payloadOf(body, arm, type, pattern));
    if (isFallback && arm.guard === null && arm.rangeEnd === null) {
      if (fallback !== null) body.fail("MAT003", arm.pattern, "this match already has a '_' arm");
      fallback ??= checked.body;
      continue;
    }
    arms.push(checked);
    if (isFallback) body.fail("MAT005", arm.pattern, "the '_' arm takes no guard and no range");
    if (pattern === null) understood = false;
    else if (arm.guard === null && !coverage.add(pattern)) {
      body.fail("MAT003", arm.pattern, "an earlier arm already matches this", {
        help: "remove one, or give the first a guard",
      });
    }
  }
  const missing = fallback === null && understood ? coverage.missing() : null;
  if (missing !== null) {
    body.fail("MAT002", node, `this match does not cover ${missing}`, {
      help: "add the missing arms, or a '_' arm; an arm with a guard covers nothing",
    });
  }
  return { kind: "match", range: node, subject, arms, fallback };
}

function checkArm(body: BodyChecker, arm: ast.Arm, pattern: Pattern | null, payload: Type): Arm {
  let binding: Local | null = null;
  let guard: Expr | null = null;
  const block = body.block(arm.body, () => {
    binding = arm.binding && body.declare(arm.binding, payload, "payload");
    guard = arm.guard && body.value(arm.guard, BOOL);
    if (guard === null || guard.type === BOOL || guard.type === INVALID) return;
    guard = body.fail("MAT005", guard.range, "a guard must be a 'Bool'", { actual: quoted(guard.type) });
  });
  return { low: pattern?.low ?? 0n, high: pattern?.high ?? 0n, binding, guard, body: block };
}

/** The type of the arm's binding. */
function payloadOf(body: BodyChecker, arm: ast.Arm, type: Type, pattern: Pattern | null): Type {
  if (arm.binding === null || (pattern === null && arm.pattern.text !== "_")) return INVALID;
  const payload = type.kind === "choice" && pattern !== null ? type.decl.cases[Number(pattern.low)].payload : null;
  return payload ?? body.fail("MAT004", arm.binding, `'${arm.pattern.text}' has no payload to bind`).type;
}

/** Null after an error. */
function readPattern(body: BodyChecker, { pattern, rangeEnd }: ast.Arm, type: Type): Pattern | null {
  const { text } = pattern;
  const single = (value: number): Pattern => ({ low: BigInt(value), high: BigInt(value) });
  if (type.kind === "enum" || type.kind === "choice") {
    const index = rangeEnd === null ? findCase(body, type, text, pattern) : -1;
    if (rangeEnd !== null) body.fail("MAT005", pattern, `a range cannot match a case of ${quoted(type)}`);
    return index < 0 ? null : single(index);
  }
  if (type === BOOL && rangeEnd === null && (text === "true" || text === "false"))
    return single(text === "true" ? 1 : 0);
  const low = readInteger(text)?.value;
  const high = rangeEnd === null ? low : readInteger(rangeEnd.text)?.value;
  if (type === BOOL || low === undefined || high === undefined) {
    body.fail("VAR001", pattern, `this pattern cannot match a value of ${quoted(type)}`, {
      expected: type === BOOL ? "'true' or 'false'" : "an integer literal, or a range such as '1..9'",
    });
  } else if (low > high) body.fail("VAR003", pattern, "this range is empty", { help: "write the lower end first" });
  else if (type === U8 && high > U8.max) body.fail("VAR003", pattern, "this pattern goes beyond 255, the largest 'u8'");
  else return { low, high };
  return null;
}

/** The values that unguarded arms match. Those of an integer type other than `u8` are not counted. */
class Coverage {
  private readonly type: Type;
  private readonly covered: Uint8Array | null;

  constructor(type: Type) {
    const count = "decl" in type && "cases" in type.decl ? type.decl.cases.length : type === BOOL ? 2 : 256;
    this.type = type;
    this.covered = type.kind === "int" && type !== U8 ? null : new Uint8Array(count);
  }

  /** False if some of it was covered already. */
  add({ low, high }: Pattern): boolean {
    const values = this.covered?.subarray(Number(low), Number(high) + 1);
    const fresh = !values?.includes(1);
    values?.fill(1);
    return fresh;
  }

  missing(): string | null {
    const { type, covered } = this;
    if (covered === null) return `every ${quoted(type)}`;
    if (!covered.includes(0)) return null;
    const nameOf = (value: number): string => {
      if (type.kind === "enum") return type.decl.cases[value];
      return type.kind === "choice" ? type.decl.cases[value].name : String(type === BOOL ? value === 1 : value);
    };
    return listed([...covered.keys()].filter((value) => covered[value] === 0).map(nameOf));
  }
}
