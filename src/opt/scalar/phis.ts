/** Removes phis that have only one value. */
import { type Func, type Inst, resolve } from "../../mir/ir.ts";

/** The only operand of a phi other than itself, if there is just one. */
export function soleValue(phi: Inst): Inst | null {
  let sole: Inst | null = null;
  for (let at = 0; at < phi.args.length; at++) {
    const value = resolve(phi.args[at]);
    if (value === phi || value === sole) continue;
    if (sole !== null) return null;
    sole = value;
  }
  return sole;
}

/** Only sets their replacements. One round per level of nested loops is enough. */
export function replaceTrivialPhis(func: Func): boolean {
  for (let changed = false; ; changed = true) {
    let again = false;
    for (let index = 0; index < func.blocks.length; index++) {
      const { phis } = func.blocks[index];
      for (let at = 0; at < phis.length; at++) {
        if (phis[at].replacement !== null) continue;
        phis[at].replacement = soleValue(phis[at]);
        if (phis[at].replacement !== null) again = true;
      }
    }
    if (!again) return changed;
  }
}
