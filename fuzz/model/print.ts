/** Writes a generated program as Zero source. Every literal and every call spells out its types. */

import type { Arm, Expr, ExprOf, Func, Program, Stmt } from "./ast.ts";
import { isBitFunction } from "./ast.ts";
import { type DeclaredType, elementOf, F32, pointee, type RecordType, type Scalar, type Type } from "./types.ts";

const INTERFACE = `
interface Digest<T: Type> {
    fn digest(self: ref<T>) -> u64
}
`;

const SHOW = `
fn show(world: World, value: u64) -> Void {
    let shown: Bool = rescue writeLine(world, value) err false
}

fn writeLine(world: World, value: u64) -> Bool raises {
    var text: [21]u8 = [10; 21]
    var at: usize = 20
    var rest: u64 = value
    while at == 20 || rest > 0 {
        at = at - 1
        text[at] = 48 + (rest % 10) as u8
        rest = rest / 10
    }
    check world.out.write(text[at..])
    return true
}
`;

const HEAP_ITEMS = `
fn heapItems<T: Type>(count: usize, fill: T) -> MutSpan<T> raises {
    return check std.mem.allocItems<T>(std.mem.generalAlloc(), count, fill)
}
`;

/** One file, which `checkSource` splits into modules at its comments, if it has those. */
export function printProgram(program: Program): string {
  const main = `return check ${program.entry.name}(world, std.args.len())`;
  return withMain(declarations(program), [main]);
}

/** Many programs as one. `batchArguments` says which of them a run is of. */
export function printBatch(programs: readonly Program[]): string {
  const renamed = programs.map((program, index) => {
    const types = program.types.map((type) => (type.kind === "record" ? type.base : type.name));
    const functions = [program.entry, ...program.functions].filter(({ owner }) => owner === null);
    const names = [...types, ...[...program.constants, ...functions].map(({ name }) => name)];
    return declarations(program).replace(new RegExp(`\\b(?:${names.join("|")})\\b`, "g"), `$&_${index}`);
  });
  const arms = programs.map(({ entry }, index) => `    ${index} { return check ${entry.name}_${index}(world, one) }`);
  const select = "match rescue std.args.parseU32(1) err 0 {";
  return withMain(renamed.join("\n"), [
    "let one: usize = std.args.len() - 1",
    select,
    ...arms,
    "    _ { return 255 }",
    "}",
  ]);
}

export const batchArguments = (index: number): string[] => [String(index)];

function withMain(text: string, body: readonly string[]): string {
  const main = `pub fn main(world: World) -> u8 raises {\n${indent(body).join("\n")}\n}\n`;
  return `${text}\n${main}${text.includes("Digest<T>") ? INTERFACE : ""}${text.includes("show(") ? SHOW : ""}${text.includes("heapItems<") ? HEAP_ITEMS : ""}`;
}

function declarations({ types, constants, functions, entry, isSplit }: Program): string {
  const endOf = (module: string): string[][] => (isSplit ? [[`// end of module ${module}`]] : []);
  return [
    ...types.map((type) => typeLines(type, functions)),
    ...constants.map(({ name, type, value }) => [`const ${name}: ${type.name} = ${bare(value)}`]),
    ...endOf("kinds"),
    ...functions.filter(({ owner }) => owner === null).map(functionLines),
    ...endOf("parts.code"),
    functionLines(entry),
  ]
    .map((lines) => `${lines.join("\n")}\n`)
    .join("\n");
}

const indent = (lines: readonly string[]): string[] => lines.map((line) => `    ${line}`);
const braced = (head: string, lines: readonly string[]): string[] => [`${head} {`, ...indent(lines), "}"];
const block = (head: string, body: readonly Stmt[]): string[] => braced(head, body.flatMap(statementLines));
const angled = (items: readonly (string | false)[]): string =>
  items.some(Boolean) ? `<${items.filter(Boolean).join(", ")}>` : "";

function typeLines(type: DeclaredType, functions: readonly Func[]): string[] {
  if (type.kind === "enum") {
    return braced(
      `enum ${type.name}: ${type.backing.name}`,
      Array.from({ length: type.cases }, (_, tag) => `case${tag},`),
    );
  }
  if (type.kind === "choice") {
    return braced(
      `choice ${type.name}`,
      type.payloads.map((payload, tag) => `case${tag}${payload ? `: ${payload.name}` : ""},`),
    );
  }
  const fields = type.fields.map(
    ({ name, type: held, initial }) =>
      `${name}: ${held.name}${initial === undefined ? "" : ` = ${literalText(held, initial)}`},`,
  );
  const methods = functions.filter(({ owner }) => owner?.name === type.name).flatMap(functionLines);
  return braced(`${type.layout} type ${type.name}`.trim(), [...fields, ...methods]);
}

const RAISES = { nothing: "", absent: " raises", errors: " raises [Failed]" };

function functionLines({ name, owner, item, hasLength, params, result, raises, exported, body }: Func): string[] {
  const generics = angled([item !== null && `T: ${item}`, hasLength && "static N: usize"]);
  const typed = params.map((param, index) => {
    return `${param.name}: ${owner && index === 0 ? param.type.name.replace(owner.name, "Self") : param.type.name}`;
  });
  return block(
    `${exported ? "export c " : ""}fn ${name}${generics}(${typed.join(", ")}) -> ${result.name}${RAISES[raises]}`,
    body,
  );
}

function statementLines(stmt: Stmt): string[] {
  switch (stmt.kind) {
    case "let":
      return [`${stmt.mutable ? "var" : "let"} ${stmt.name}: ${stmt.type.name} = ${bare(stmt.value)}`];
    case "assign":
      return [`${bare(stmt.target)} = ${bare(stmt.value)}`];
    case "if": {
      const lines = block(`if ${head(stmt.condition)}`, stmt.body);
      if (stmt.otherwise.length === 0) return lines;
      const isChain = stmt.otherwise.length === 1 && stmt.otherwise[0].kind === "if";
      const [first, ...rest] = isChain ? statementLines(stmt.otherwise[0]) : block("", stmt.otherwise);
      return [...lines.slice(0, -1), `} else ${first.trim()}`, ...rest];
    }
    case "while":
      return block(`while ${head(stmt.condition)}`, stmt.body);
    case "for":
      return block(`for ${stmt.name} in ${operand(stmt.from)}..${operand(stmt.to)}`, stmt.body);
    case "match":
      return braced(
        `match ${head(stmt.subject)}`,
        stmt.arms.flatMap((arm) => armLines(arm, stmt.subject.type)),
      );
    case "return":
      return [stmt.value === null ? "return" : `return ${bare(stmt.value)}`];
    case "raise":
      return ["raise Failed"];
    case "break":
    case "continue":
      return [stmt.kind];
    case "do":
      return [bare(stmt.value)];
    default:
      return [`${stmt.kind} ${bare(stmt.value)}`];
  }
}

function armLines({ range, binding, guard, body }: Arm, subject: Type): string[] {
  const pattern = (low: bigint, high: bigint): string => {
    if (subject.kind === "bool") return String(low === 1n);
    if (subject.kind === "int") return low === high ? `${low}` : `${low}..${high}`;
    return binding === null ? `.case${low}` : `.case${low}(${binding})`;
  };
  return block(`${range === null ? "_" : pattern(...range)}${guard === null ? "" : ` if ${head(guard)}`}`, body);
}

/** A record literal before a block needs parentheses. */
function head(expr: Expr): string {
  const text = bare(expr);
  return text.includes("{") ? `(${text})` : text;
}

function operand(expr: Expr): string {
  const text = bare(expr);
  const loose = ["binary", "unary", "cast", "check", "rescue"].includes(expr.kind);
  return loose || (expr.kind === "literal" && /^-| as /.test(text)) ? `(${text})` : text;
}

const list = (exprs: readonly Expr[]): string => exprs.map(bare).join(", ");

function bare(expr: Expr): string {
  const { type } = expr;
  switch (expr.kind) {
    case "literal":
      return literalText(type, expr.value);
    case "name":
      return expr.name;
    case "field":
      return `${operand(expr.base)}.${(pointee(expr.base.type) as RecordType).fields[expr.index].name}`;
    case "index":
      return `${operand(expr.base)}[${bare(expr.index)}]`;
    case "slice":
      return `${operand(expr.base)}[${expr.from ? operand(expr.from) : ""}..${expr.to ? operand(expr.to) : ""}]`;
    case "has":
      return `${operand(expr.base)}.has`;
    case "payload":
      return `${operand(expr.base)}.value`;
    case "borrow":
      return `${type.kind === "ref" && type.mutable ? "&mut " : "&"}${bare(expr.base)}`;
    case "view":
    case "present":
      return bare(expr.base);
    case "cast":
      return `${operand(expr.base)} as ${type.name}`;
    case "check":
      return `check ${operand(expr.base)}`;
    case "rescue":
      return `rescue ${operand(expr.base)} err ${operand(expr.fallback)}`;
    case "unary":
      return `${expr.op}${operand(expr.base)}`;
    case "binary":
      return `${operand(expr.left)} ${expr.op} ${operand(expr.right)}`;
    case "aggregate": {
      const record = pointee(type);
      if (record.kind !== "record") return `[${list(expr.parts)}]`;
      const fields = record.fields.flatMap(({ name, initial }, index) => {
        const part = expr.parts[index];
        return part.kind === "literal" && Object.is(part.value, initial) ? [] : `${name}: ${bare(part)}`;
      });
      return `${record.base} { ${(expr.backwards ? fields.reverse() : fields).join(", ")} }`;
    }
    case "repeat":
      return `[${bare(expr.base)}; ${(type.kind === "array" ? type.length : null) ?? "N"}]`;
    case "variant":
      return type.kind === "maybe" ? "null" : `${type.name}.case${expr.tag}${expr.base ? `(${bare(expr.base)})` : ""}`;
    case "call":
      return callText(expr);
    case "digest":
      return `T.digest(${bare(expr.base)})`;
    case "builtin":
      if (expr.name === "show") return `show(${list(expr.args)})`;
      if (expr.name === "heapItems") return `heapItems<${expr.args[1].type.name}>(${list(expr.args)})`;
      if (type.kind === "float" || isBitFunction(expr.name))
        return `std.math.${expr.name}${expr.args[0].type.name.toUpperCase()}(${list(expr.args)})`;
      return `std.mem.${expr.name}${expr.name === "len" ? "" : `<${elementOf(expr.args[0].type)?.name}>`}(${list(expr.args)})`;
  }
}

function callText({ callee, generics, args, dotted }: ExprOf<"call">): string {
  const name =
    callee.name + angled([generics.item?.name ?? false, generics.length !== undefined && `${generics.length}`]);
  if (callee.owner === null) return `${name}(${list(args)})`;
  if (!dotted) return `${callee.owner.name}.${name}(${list(args)})`;
  const [receiver, ...rest] = args;
  return `${bare(receiver.kind === "borrow" ? receiver.base : receiver)}.${name}(${list(rest)})`;
}

function literalText(type: Type, value: Scalar): string {
  switch (type.kind) {
    case "int":
      return `${value}_${type.name}`;
    case "float": {
      const digits = String(Math.abs(Number(value))).replace(/^(\d+)(e|$)/, "$1.0$2");
      return `${Number(value) < 0 || Object.is(value, -0) ? "-" : ""}${digits}${type === F32 ? " as f32" : ""}`;
    }
    case "char":
      return `'\\x${value.toString(16).padStart(2, "0")}'`;
    case "enum":
      return `${type.name}.case${value}`;
    default:
      return JSON.stringify(value);
  }
}
