/**
 * Every operation at every type that it takes, on edge operands, both as values and as constants. The verifier's
 * typing rules say which there are, so a new opcode or type is covered as soon as it is legal.
 */
import { divisionTrap, wrap } from "../mir/evaluate.ts";
import { Func, type Inst } from "../mir/ir.ts";
import { OP_FEATURES, OPS, Op, type OpFeature } from "../mir/opcodes.ts";
import { bitsOf, isFloat, isVector, laneCount, laneOf, TYPE_NAMES, Ty } from "../mir/types.ts";
import { comparisonType, isWellTyped, resizedLanes } from "../mir/typing.ts";
import type { Case } from "./case.ts";
import { edgesOf } from "./edges.ts";
import { type OperandTable, type TableExpression, tableCase } from "./tables.ts";

const TYPES: readonly Ty[] = TYPE_NAMES.map((_, type): Ty => type).filter((type) => type !== Ty.Void);
const ARITHMETIC: readonly Op[] = OPS.flatMap(({ shape }, op) =>
  shape === "leaf" || shape === "special" || OP_FEATURES.has(op) ? [] : op,
);
const EXACT: readonly Op[] = [Op.FNeg, Op.FAbs, Op.Bitcast];
const SHIFTS: readonly Op[] = [Op.Shl, Op.LShr, Op.AShr];

function tablesOf(types: readonly Ty[]): OperandTable[] {
  return types.flatMap((type) => [...arithmeticTables(ARITHMETIC, type), ...specialTables(type)]);
}

export function wideVectorCase(): Case {
  const tables = tablesOf(TYPES.filter((type) => bitsOf(type) === 256));
  return tableCase("mir/wide-vector-operations", tables, ["floats", "vectors"]);
}

export function operationCases(): Case[] {
  const tables = tablesOf(TYPES.filter((type) => bitsOf(type) <= 128));
  const touches = (table: OperandTable, kind: (type: Ty) => boolean): boolean =>
    kind(table.type) || table.expressions.some(({ type }) => kind(type));
  const vectors = tables.filter((table) => touches(table, isVector));
  const floats = tables.filter((table) => !vectors.includes(table) && touches(table, isFloat));
  const integers = tables.filter((table) => !vectors.includes(table) && !floats.includes(table));
  return [
    tableCase("mir/integer-operations", integers),
    tableCase("mir/float-operations", floats, ["floats"]),
    tableCase("mir/vector-operations", vectors, ["floats", "vectors"]),
    tableCase("mir/sign-bits", [signBitsTable()], ["vectors", "sign-bits"]),
    ...[...new Set(OP_FEATURES.values())].map(featureCase),
  ];
}

function featureCase(feature: OpFeature): Case {
  const ops = [...OP_FEATURES.keys()].filter((op) => OP_FEATURES.get(op) === feature);
  return tableCase(
    `mir/${feature}`,
    TYPES.flatMap((type) => arithmeticTables(ops, type)),
    [feature],
  );
}

function arithmeticTables(ops: readonly Op[], type: Ty): OperandTable[] {
  return [
    ...unaryTables(ops, type),
    ...ops.filter((op) => OPS[op].operands === 2).flatMap((op) => binaryTables(op, type)),
  ];
}

function isLegal(op: Op, from: Ty, to: Ty): boolean {
  const func = new Func("probe", [from, from], []);
  const args: Inst[] = func.params.slice(0, OPS[op].operands ?? 0);
  return isWellTyped(func.create(op, to, args, 0, null), func);
}

function singles(type: Ty): bigint[][] {
  return edgesOf(type).map((bits) => [bits]);
}

function pairs(type: Ty): bigint[][] {
  const edges = edgesOf(type);
  // A vector holds a run of edges, so fewer on the left still meet every edge on the right in some lane.
  const lanes = bitsOf(type) / bitsOf(laneOf(type));
  return edges.filter((_, index) => index % lanes === 0).flatMap((left) => edges.map((right) => [left, right]));
}

function literal(type: Ty, bits: bigint): string {
  if (type === Ty.I1) return String(bits === 1n);
  // The text form takes any bits after `nan.`.
  return isFloat(type) ? `nan.${bits.toString(16)}` : String(wrap(type, bits));
}

function unaryTables(candidates: readonly Op[], type: Ty): OperandTable[] {
  return TYPES.flatMap((to) => {
    const ops = candidates.filter((op) => OPS[op].operands === 1 && isLegal(op, type, to));
    const expressions = ops.map((op): TableExpression => {
      const { name, shape } = OPS[op];
      const text = `${name} ${TYPE_NAMES[type]} %x${shape === "convert" ? ` to ${TYPE_NAMES[to]}` : ""}`;
      return { text, type: to, exact: EXACT.includes(op) };
    });
    return ops.length === 0 ? [] : { type, rows: singles(type), expressions };
  });
}

function binaryTables(op: Op, type: Ty): OperandTable[] {
  const { name, shape, traps } = OPS[op];
  const result = shape === "intCompare" || shape === "floatCompare" ? comparisonType(type) : type;
  if (!isLegal(op, type, result)) return [];
  const on = (left: string, right: string): TableExpression => ({
    text: `${name} ${TYPE_NAMES[type]} ${left}, ${right}`,
    type: result,
  });
  const safe = (left: bigint, right: bigint): boolean =>
    !traps || divisionTrap(op, type, wrap(type, left), wrap(type, right)) === null;
  const plain = on("%x", "%y");
  const used: TableExpression[] =
    result === Ty.I1
      ? [
          { ...plain, use: "branch" },
          { ...plain, use: "select" },
        ]
      : [];
  const tables = [{ type, rows: pairs(type).filter(([x, y]) => safe(x, y)), expressions: [plain, ...used] }];
  if (isVector(type)) return tables;
  const edges = edgesOf(type);
  const divisors = edges.filter((right) => edges.every((left) => safe(left, right)));
  const constants = isFloat(type) ? edges.slice(0, 13) : edges;
  const rights = constants.filter((bits) => divisors.includes(bits)).map((bits) => on("%x", literal(type, bits)));
  const lefts = constants.map((bits) => on(literal(type, bits), "%x"));
  return [
    ...tables,
    { type, rows: singles(type), expressions: rights },
    { type, rows: divisors.map((bits) => [bits]), expressions: lefts },
  ];
}

function specialTables(type: Ty): OperandTable[] {
  const name = TYPE_NAMES[type];
  const compare = isFloat(laneOf(type)) ? "flt" : type === Ty.I1 ? "ne" : "ult";
  const selection: OperandTable = {
    type,
    rows: pairs(type),
    setup: [`%less = ${compare} ${name} %x, %y`],
    expressions: [{ text: `select ${name} %less, %y, %x`, type, exact: true }],
  };
  if (isVector(type)) return [selection, laneTable(type)];
  if (type !== Ty.I64) return [selection];
  const scales = [0, 1, 2, 8, 12, -4, 0x7fffffff];
  const expressions = scales.map((scale) => ({ text: `ptradd %base, %y * ${scale}`, type: Ty.Ptr }));
  return [selection, { type, rows: pairs(type), setup: ["%base = bitcast i64 %x to ptr"], expressions }];
}

function laneTable(type: Ty): OperandTable {
  const [name, lane] = [TYPE_NAMES[type], laneOf(type)];
  const width = bitsOf(lane);
  const counts = isFloat(lane) ? [] : [0, 1, 5, width - 1, width, width + 3, -1];
  const [wider, narrower] = [resizedLanes(type, 1), resizedLanes(type, -1)];
  const expressions: TableExpression[] = [
    { text: `splat ${name} %last`, type },
    ...Array.from({ length: laneCount(type) }, (_, index) => ({ text: `lane ${name} %x, ${index}`, type: lane })),
    ...SHIFTS.flatMap((op) => counts.map((_, index) => ({ text: `${OPS[op].name} ${name} %x, %count${index}`, type }))),
    ...["zwiden", "swiden"].flatMap((op) =>
      ["low", "high"].map((half) => ({ text: `${op} ${name} %x, ${half}`, type: wider })),
    ),
    { text: `narrow ${name} %x, %y`, type: narrower },
  ];
  const edges = edgesOf(type);
  return {
    type,
    rows: edges.map((bits, index) => [bits, edges[(index + 5) % edges.length]]),
    setup: [
      `%last = lane ${name} %y, ${laneCount(type) - 1}`,
      ...counts.map((count, index) => `%count${index} = splat ${name} ${count}`),
    ],
    expressions: expressions.filter((expression) => expression.type !== Ty.Void),
  };
}

function signBitsTable(): OperandTable {
  const tests = ["eq i32 %mask, 0", "ne i32 %own, 0", "eq i32 %same, 65535"];
  return {
    type: Ty.I8x16,
    rows: pairs(Ty.I8x16),
    setup: [
      "%less = ult i8x16 %x, %y",
      "%equal = eq i8x16 %x, %y",
      "%mask = signbits i8x16 %less",
      "%own = signbits i8x16 %y",
      "%same = signbits i8x16 %equal",
    ],
    expressions: [
      ...tests.map((text): TableExpression => ({ text, type: Ty.I1, use: "select" })),
      ...["%x", "%y", "%less"].map((name) => ({ text: `signbits i8x16 ${name}`, type: Ty.I32 })),
    ],
  };
}
