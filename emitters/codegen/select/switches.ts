/** A `Switch`: a jump table where its cases are dense, and otherwise a binary search. */
import type { Inst, SwitchCase } from "../../../src/backend/index.ts";
import { type Label, type Relocation, RelocationKind } from "../../object/sections.ts";
import type { FunctionEncoder } from "../encoder.ts";
import type { TextSection } from "../isa.ts";
import type { Selector } from "./selector.ts";

const MIN_TABLE_CASES = 4;
const ENTRIES_PER_CASE = 6;
/** So few cases are tried in turn. */
const LINEAR_CASES = 3;

/** The encoder, as it writes the block of the switch. */
type SwitchEncoder = Pick<FunctionEncoder<TextSection>, "asm" | "block" | "labelOf" | "goTo">;

export interface JumpTable {
  readonly label: Label;
  /** The subject that takes the first entry. It fits in 32 bits. */
  readonly first: number;
  /** The index from which the default is taken, or 0 if every index is in the table. */
  readonly limit: number;
  /** Gives the entries their targets. The block may be written several times, and all its copies share the table. */
  fill(encoder: SwitchEncoder): void;
}

/**
 * Null if the cases are sparse. The entries are addresses if `absolute`, and otherwise 4-byte distances from `label`.
 */
export function addTable<Asm extends TextSection, Enc>(
  selector: Selector<Asm, Enc>,
  { args, cases }: Inst,
  absolute: boolean,
): JumpTable | null {
  const least = cases[0].value;
  // Starting at zero saves a subtraction.
  const first = least > 0n && least < 4n ? 0n : least;
  const count = cases[cases.length - 1].value - first + 1n;
  const dense = cases.length >= MIN_TABLE_CASES && count <= cases.length * ENTRIES_PER_CASE;
  if (!dense || first <= -0x80000000n || first > 0x7fffffffn) return null;
  const succs: number[] = new Array(Number(count)).fill(0);
  for (const { value, succ } of cases) succs[Number(value - first)] = succ;
  const covered = first === 0n && 2 ** selector.facts.valueBits(args[0]) <= succs.length;
  const [size, kind] = absolute ? [8, RelocationKind.Absolute64] : [4, RelocationKind.Relative];
  const entries: Relocation[] = [];
  selector.block.dispatches = true;
  return {
    label: selector.unit.readOnly.add(succs.length * size, size, null, entries),
    first: Number(first),
    limit: covered ? 0 : succs.length,
    fill(encoder) {
      while (entries.length < succs.length) {
        const offset = entries.length * size;
        const target = encoder.labelOf(encoder.block.succs[succs[entries.length]]);
        entries.push({ offset, kind, target, addend: absolute ? 0 : offset });
      }
    },
  };
}

export interface Comparer {
  /** Compares the subject with a case, as signed numbers, and jumps if they are equal. */
  jumpIfEqual(value: bigint, target: Label): void;
  /** After that, jumps if the subject was greater, to where the caller binds the label. */
  skipIfGreater(): Label;
}

export function writeSearch(
  encoder: SwitchEncoder,
  comparer: Comparer,
  cases: readonly SwitchCase[],
  last = true,
): void {
  const { asm, block } = encoder;
  const test = ({ value, succ }: SwitchCase): void => comparer.jumpIfEqual(value, encoder.labelOf(block.succs[succ]));
  if (cases.length <= LINEAR_CASES) {
    cases.forEach(test);
    if (last) encoder.goTo(block.succs[0]);
    else asm.jump(encoder.labelOf(block.succs[0]));
    return;
  }
  const middle = cases.length >> 1;
  test(cases[middle]);
  const above = comparer.skipIfGreater();
  writeSearch(encoder, comparer, cases.slice(0, middle), false);
  asm.bind(above);
  writeSearch(encoder, comparer, cases.slice(middle + 1), last);
}
