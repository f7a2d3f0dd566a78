/**
 * Branch relaxation, over the span-dependent instructions (*spans*). A conditional branch reaches 1 MiB, or 32 KiB if
 * it tests a bit. One whose target is further becomes its opposite, over a `b`. It grows for good, so relaxation always
 * ends.
 */
import type { Label } from "../../../object/sections.ts";
import { B, type Opcode, opposite } from "./opcodes.ts";

/** Each pass is linear, so after this many every branch is made far rather than risk a long cascade. */
const MAX_PASSES = 40;

/** A branch, or with no target the padding up to a boundary. */
export class SpanDependent {
  /** Its place among the bytes of fixed size. */
  readonly at: number;
  readonly target: Label | null;
  /** The branch's word, or the boundary. */
  readonly word: number;
  size = 4;
  /** The size of all spans up to and including this one. */
  shift = 0;

  constructor(at: number, target: Label | null, word: number) {
    this.at = at;
    this.target = target;
    this.word = word;
  }
}

/** Where a byte of fixed size lands that has `count` spans before it. */
export function landing(spans: readonly SpanDependent[], at: number, count: number): number {
  return count === 0 ? at : at + spans[count - 1].shift;
}

/** How many bits it has for a distance in words. */
function reachOf(branch: Opcode): number {
  return (branch & 0x7c000000) === B ? 26 : (branch & 0x7e000000) === 0x36000000 ? 14 : 19;
}

function reaches(branch: Opcode, distance: number): boolean {
  const limit = 2 << reachOf(branch);
  return distance >= -limit && distance < limit;
}

export function withDistance(branch: Opcode, distance: number): number {
  if (!reaches(branch, distance)) throw new Error("the program's code is larger than the 128 MiB that a branch spans");
  const bits = reachOf(branch);
  return branch | (((distance >> 2) & ((1 << bits) - 1)) << (bits === 26 ? 0 : 5));
}

/** From the span's last instruction. */
function distanceOf(spans: readonly SpanDependent[], { at, shift }: SpanDependent, target: Label): number {
  return landing(spans, target.offset, target.spans) - (at + shift - 4);
}

export function relax(spans: readonly SpanDependent[]): void {
  for (let pass = 0, grown = true; grown; pass++) {
    let shift = 0;
    for (let index = 0; index < spans.length; index++) {
      const span = spans[index];
      if (span.target === null) span.size = -(span.at + shift) & (span.word - 1);
      shift += span.size;
      span.shift = shift;
    }
    grown = false;
    for (let index = 0; index < spans.length; index++) {
      const span = spans[index];
      if (span.target === null || span.size > 4 || reachOf(span.word) === 26) continue;
      if (reaches(span.word, distanceOf(spans, span, span.target)) && pass < MAX_PASSES) continue;
      span.size = 8;
      grown = true;
    }
  }
}

/** Padding lies between functions, and stays zero, which is `udf`. */
export function writeRelaxed(spans: readonly SpanDependent[], span: SpanDependent, out: DataView): void {
  const { at, shift, target, word, size } = span;
  if (target === null) return;
  const last = at + shift - 4;
  if (size > 4) out.setInt32(last - 4, withDistance(opposite(word), 8), true);
  out.setInt32(last, withDistance(size > 4 ? B : word, distanceOf(spans, span, target)), true);
}
