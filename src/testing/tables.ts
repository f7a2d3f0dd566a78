/** Builds a case that computes expressions on each row of a table of operands, and writes every result's bits. */
import type { Feature } from "../backend/types.ts";
import { isFloat, isInteger, isVector, laneOf, sizeOf, TYPE_NAMES, Ty } from "../mir/types.ts";
import type { Case } from "./case.ts";

export interface TableExpression {
  /** One MIR operation on `%x` and `%y`, such as `add i8 %x, 1`. */
  readonly text: string;
  readonly type: Ty;
  /** What consumes an `i1` result, since backends fuse a comparison with its user. */
  readonly use?: "branch" | "select";
  /** Whether the bits of a NaN are defined. */
  readonly exact?: boolean;
}

export interface OperandTable {
  readonly type: Ty;
  /** The values of `%x` and `%y`, as their bits. */
  readonly rows: readonly (readonly bigint[])[];
  /** Lines that come before the expressions. */
  readonly setup?: readonly string[];
  readonly expressions: readonly TableExpression[];
}

/** The bits above a narrow operand, which must not show in any result. */
const NOISE = 0x5aa5_c33c_9669_f00fn;

/** Of each operand and each result. */
function cellBytes(type: Ty): number {
  return Math.max(sizeOf(type), 16);
}

export function tableCase(name: string, tables: readonly OperandTable[], features: readonly Feature[] = []): Case {
  const cellCounts = tables.map(({ rows, expressions }) => rows.length * expressions.length);
  return {
    name,
    language: "mir",
    features,
    get source() {
      const calls = tables.map((_, index) => `call @table${index}()`);
      const main = ["entry @main", "func @main() -> i32 {", "start:", ...calls, "return 0", "}"];
      return [...tables.flatMap(tableText), ...main].join("\n");
    },
    explain(offset) {
      let cell = Math.floor(offset / cellBytes(tables[0].type));
      let index = 0;
      for (; cell >= cellCounts[index]; index++) cell -= cellCounts[index];
      const { rows, expressions } = tables[index];
      const { text, use } = expressions[cell % expressions.length];
      const operands = rows[Math.floor(cell / expressions.length)].map((bits) => `0x${bits.toString(16)}`);
      return `'${text}'${use === undefined ? "" : ` under a ${use}`} on ${operands.join(", ")}`;
    },
  };
}

function tableText({ type, rows, setup = [], expressions }: OperandTable, index: number): string[] {
  const rowBytes = rows[0].length * cellBytes(type);
  const outBytes = expressions.length * cellBytes(type);
  const bytes = rows.flat().map((bits) => cellText(type, bits));
  return [
    `data @rows${index} writable align 16 = "${bytes.join("")}"`,
    `data @out${index} writable align 16 = zero ${rows.length * outBytes}`,
    `func @table${index}() {`,
    "start:",
    "jump next",
    "next:",
    "%row = phi i64 [start: 0, last: %following]",
    `%in = ptradd @rows${index}, %row * ${rowBytes}`,
    `%out = ptradd @out${index}, %row * ${outBytes}`,
    ...rows[0].flatMap((_, column) => loadText(type, "xy"[column], column * cellBytes(type))),
    ...setup,
    ...expressions.flatMap((expression, at) => expressionText(expression, at, at * cellBytes(type))),
    "jump last",
    "last:",
    "%following = add i64 %row, 1",
    `%more = ult i64 %following, ${rows.length}`,
    "branch %more, next, end",
    "end:",
    `runtime world_write(1, @out${index}, ${rows.length * outBytes})`,
    "return",
    "}",
  ];
}

function cellText(type: Ty, bits: bigint): string {
  const cell = bits | (NOISE << BigInt(Math.max(sizeOf(type), 1) * 8));
  const bytes = Array.from({ length: cellBytes(type) }, (_, index) => (cell >> BigInt(index * 8)) & 0xffn);
  return bytes.map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
}

function loadText(type: Ty, name: string, offset: number): string[] {
  const load = (target: string, loaded: Ty): string => `%${target} = load ${TYPE_NAMES[loaded]} [%in + ${offset}]`;
  if (type === Ty.I1) return [load(`${name}.byte`, Ty.I8), `%${name} = ne i8 %${name}.byte, 0`];
  if (!isInteger(type) || type === Ty.I64) return [load(name, type)];
  return [load(`${name}.wide`, Ty.I64), `%${name} = trunc i64 %${name}.wide to ${TYPE_NAMES[type]}`];
}

function expressionText({ text, type, use, exact }: TableExpression, index: number, offset: number): string[] {
  const [result, kept, name] = [`%r${index}`, `%kept${index}`, TYPE_NAMES[type]];
  const store = (stored: string, value: string): string => `store ${stored} [%out + ${offset}], ${value}`;
  const lines = [`${result} = ${text}`];
  if (use === "branch") {
    const [yes, no] = [`yes${index}`, `no${index}`];
    return [...lines, `branch ${result}, ${yes}, ${no}`, `${yes}:`, store("i8", "1"), `jump ${no}`, `${no}:`];
  }
  if (use === "select") return [...lines, `${kept} = select i64 ${result}, %row, -1`, store("i64", kept)];
  if (isInteger(type) && type !== Ty.I64)
    return [...lines, `${kept} = zext ${name} ${result} to i64`, store("i64", kept)];
  if (!isFloat(laneOf(type)) || exact) return [...lines, store(name, result)];
  // The bits of a NaN that arithmetic makes are the backend's choice.
  const marker = isVector(type) ? `%marker${index}` : "-77.0";
  if (isVector(type)) lines.push(`${marker} = splat ${name} -77.0`);
  lines.push(`%nan${index} = fne ${name} ${result}, ${result}`);
  return [...lines, `${kept} = select ${name} %nan${index}, ${marker}, ${result}`, store(name, kept)];
}
