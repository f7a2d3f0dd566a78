/**
 * The functions that print from the table. Every `dev` build has them, so they are built as MIR: parsing and checking
 * the same in Zero took as long as the rest of a small build.
 */
import { type DataObject, type Func, type Inst, NO_ARGS } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { RuntimeCall } from "../../mir/runtime.ts";
import { Ty } from "../../mir/types.ts";
import { STREAM_HANDLES } from "../calls.ts";
import type { ModuleLowering } from "../module.ts";
import { SsaBuilder } from "../ssa-builder.ts";
import { FIELD_BITS, HEADER_BYTES, LINE_OFFSET } from "./table.ts";

export const PRINTERS_MODULE = "std._failure";

/** A colon and the digits of any `u32`. */
const NUMBER_BYTES = 11;

export interface Printers {
  /** Writes the text of the entry with this number, and gives its line. */
  readonly entry: Func;
  /** Writes a whole line for a site, or nothing if it has no entry. */
  readonly site: Func;
}

export function writeError(builder: SsaBuilder, bytes: Inst[]): void {
  builder.runtime(RuntimeCall.WorldWrite, [builder.int(Ty.I32, STREAM_HANDLES.err), ...bytes]);
}

export function buildPrinters(module: ModuleLowering, table: DataObject): Printers {
  const define = (name: string, results: Ty[], build: (builder: SsaBuilder, value: Inst) => Inst[]): Func => {
    const func = module.declare(`__zero_print_${name}`, [Ty.I32], results, null);
    func.sourceModule = PRINTERS_MODULE;
    const builder = new SsaBuilder(func);
    builder.terminate(Op.Return, build(builder, func.params[0]));
    builder.finish();
    return func;
  };
  const entry = define("entry", [Ty.I32], (builder, number) => printEntry(builder, table, number));
  const number = define("number", [], printNumber);
  const site = define("site", [], (builder, packed) => {
    const shifted = (fields: number): Inst => builder.binary(Op.LShr, packed, builder.int(Ty.I32, fields * FIELD_BITS));
    const field = (index: number): Inst =>
      builder.binary(Op.And, shifted(index), builder.int(Ty.I32, 2 ** FIELD_BITS - 1));
    const [file, column] = [shifted(2), field(0)];
    builder.when(isNonZero(builder, file), () => {
      writeError(builder, module.data.string(builder, "  at "));
      builder.call(number, [builder.binary(Op.Add, builder.call(entry, [file])[0], field(1))]);
      builder.when(isNonZero(builder, column), () => builder.call(number, [column]));
      writeError(builder, module.data.string(builder, "\n"));
    });
    return NO_ARGS;
  });
  return { entry, site };
}

function printEntry(builder: SsaBuilder, table: DataObject, number: Inst): Inst[] {
  const text = (entry: Inst): Inst[] => [
    builder.advance(entry, builder.size(HEADER_BYTES), 1),
    builder.resize(builder.emit(Op.Load, Ty.I32, [entry]), Ty.I64, false),
  ];
  const one = builder.int(Ty.I32, 1);
  const [entry] = whileNonZero(
    builder,
    builder.func.address(table),
    builder.binary(Op.Sub, number, one),
    (at, left) => {
      const [start, length] = text(at);
      return [builder.advance(start, length, 1), builder.binary(Op.Sub, left, one)];
    },
  );
  writeError(builder, text(entry));
  return [builder.emit(Op.Load, Ty.I32, [entry], LINE_OFFSET)];
}

/** Writes a colon and a number that is not 0. */
function printNumber(builder: SsaBuilder, number: Inst): Inst[] {
  const slot = builder.func.addSlot({ size: NUMBER_BYTES, align: 1, variable: null });
  const put = (at: Inst, byte: Inst): Inst => builder.emit(Op.Store, Ty.Void, [builder.advance(slot, at, 1), byte]);
  const ten = builder.int(Ty.I32, 10);
  const [first] = whileNonZero(builder, builder.size(NUMBER_BYTES - 1), number, (at, rest) => {
    const digit = builder.resize(builder.binary(Op.URem, rest, ten), Ty.I8, false);
    put(at, builder.binary(Op.Add, digit, builder.int(Ty.I8, "0".charCodeAt(0))));
    return [builder.binary(Op.Sub, at, builder.size(1)), builder.binary(Op.UDiv, rest, ten)];
  });
  put(first, builder.int(Ty.I8, ":".charCodeAt(0)));
  writeError(builder, [builder.advance(slot, first, 1), builder.binary(Op.Sub, builder.size(NUMBER_BYTES), first)]);
  return NO_ARGS;
}

/** Steps both values until the second is 0, and gives their last values. */
function whileNonZero(
  builder: SsaBuilder,
  value: Inst,
  count: Inst,
  step: (value: Inst, count: Inst) => Inst[],
): Inst[] {
  const { variables } = builder;
  const both = [variables.declare(value), variables.declare(count)];
  const loop = builder.openLoop(both);
  const current = both.map((variable) => variables.read(variable));
  const [body, done] = [builder.label(), builder.label()];
  builder.branch(isNonZero(builder, current[1]), body, done);
  builder.bind(body);
  for (const [index, next] of step(current[0], current[1]).entries()) variables.write(both[index], next);
  builder.closeLoop(loop);
  builder.bind(done);
  return current;
}

function isNonZero(builder: SsaBuilder, value: Inst): Inst {
  return builder.binary(Op.Ne, value, builder.int(value.type, 0));
}
