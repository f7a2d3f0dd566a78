/** Loop idiom recognition: the fast path of a loop that only fills or only copies is one `Fill` or `Copy`. */
import type { Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { sizeOf, Ty } from "../../mir/types.ts";
import { type Aliases, accessOf } from "../analysis/alias.ts";
import type { Affine } from "../analysis/recurrences.ts";
import type { Builder } from "../support/builder.ts";
import { isSmall } from "../support/insts.ts";
import type { CountedLoop, FastPath } from "./counted-loop.ts";

/** `effects` is all that a counted iteration does, apart from loads. */
export function planIdiom(counted: CountedLoop, effects: readonly Inst[], aliases: Aliases): FastPath | null {
  const { loop, recurrences, limits } = counted;
  const [store] = effects;
  if (effects.length !== 1 || loop.header.phis.some((phi) => counted.exact(phi) === null)) return null;
  const value = store.args[1];
  const to = recurrences.addressOf(store);
  if (to === null || !isSmall(to.step) || Math.abs(to.step.imm) !== sizeOf(value.type)) return null;
  const byte = loop.isInvariant(value) ? repeatedByte(value, counted) : null;
  const from = value.op === Op.Load && !loop.isInvariant(value) ? recurrences.addressOf(value) : null;
  if (byte === null && from?.step !== to.step) return null;
  limits.use(to);
  if (from !== null && aliases.shareMemory(accessOf(store), accessOf(value))) {
    // A copy reads all before it writes. So does the loop, until it reads what it has written.
    const { out } = recurrences;
    const [written, read] = [to, from].map((address) => out.emit(Op.Bitcast, Ty.I64, [recurrences.first(address)]));
    const lead = to.step.imm > 0 ? out.binary(Op.Sub, written, read) : out.binary(Op.Sub, read, written);
    const size = out.func.int(Ty.I64, sizeOf(value.type));
    limits.within({ start: size, offset: -1, step: size, extensions: [] }, out.func.int(Ty.I64, 0), lead);
  }
  if (from !== null) limits.use(from);
  const build = (out: Builder, iterations: Inst): Map<Inst, Inst> => {
    const lowest = (address: Affine): Inst =>
      to.step.imm > 0
        ? recurrences.first(address, out)
        : recurrences.at(address, out.withInt(Op.Add, iterations, -1), out);
    const bytes = out.withInt(Op.Mul, iterations, sizeOf(value.type));
    out.emit(from === null ? Op.Fill : Op.Copy, Ty.Void, [
      lowest(to),
      from === null ? (byte as Inst) : lowest(from),
      bytes,
    ]);
    return new Map();
  };
  return { width: 1, definesAll: false, build };
}

function repeatedByte(value: Inst, { func }: CountedLoop): Inst | null {
  if (value.type === Ty.I8) return value;
  if (value.op !== Op.Const) return null;
  const repeated = func.constant(value.type, (value.value & 0xffn) * 0x0101010101010101n);
  return repeated === value ? func.constant(Ty.I8, value.value) : null;
}
