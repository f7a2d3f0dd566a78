/** Finds the phis that are not needed: those with only one value, and those that repeat another. */
import { type Block, type Func, type Inst, resolve } from "../../mir/ir.ts";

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

/** Only sets their replacements. One iteration per level of nested loops is enough. */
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

/** How many of a block's phis to compare another with. */
const MAX_COMPARED = 32;

/** One of the block's first `count` phis that has these operands. Where `itself` is one, the twin has itself. */
export function twinPhi(block: Block, count: number, args: readonly Inst[], itself: Inst | null): Inst | null {
  for (let index = Math.max(count - MAX_COMPARED, 0); index < count; index++) {
    const twin = block.phis[index];
    let at = twin.replacement === null ? 0 : -1;
    for (; at >= 0 && at < args.length; at++) {
      const value = resolve(args[at]);
      if (resolve(twin.args[at]) !== (value === itself ? twin : value)) break;
    }
    if (at === args.length) return twin;
  }
  return null;
}

/** Only sets their replacements. */
export function replaceTwinPhis(block: Block): void {
  const { phis, preds } = block;
  for (let index = 1; index < phis.length && preds.length > 1; index++) {
    phis[index].replacement ??= twinPhi(block, index, phis[index].args, phis[index]);
  }
}
