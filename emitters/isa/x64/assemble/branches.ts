/**
 * Branch relaxation, over the span-dependent instructions (*spans*): jumps and padding. Every jump starts short, and
 * grows for good once its target is out of reach, so relaxation always ends.
 */

import { hexBytes } from "#host";
import type { Label } from "../../../object/sections.ts";
import { Condition } from "./opcodes.ts";

/** A processor fetches from one line in a cycle. */
export const LINE_BYTES = 64;
/** A longer loop takes so many cycles that one more fetch is lost among them. */
const SHORT_LOOP_BYTES = 3 * LINE_BYTES;
const SHORT_JUMP = 2;
/** Each iteration is linear, so after this many every jump is made long rather than risk a long cascade. */
const MAX_ITERATIONS = 40;

export class SpanDependent {
  /** Its place among the bytes of fixed size. */
  readonly at: number;
  /** Null for padding. */
  readonly target: Label | null;
  readonly condition: Condition;
  /** For padding: the boundary to reach, or before a loop, the most bytes to spend. */
  readonly align: number;
  /** For padding before a loop: where the loop ends. */
  readonly end: Label | null;
  /** For a jump: where it can go instead, while that is within a short jump. */
  relay: Label | null;
  size: number;
  /** The size of all spans up to and including this one. */
  shift: number;

  constructor(at: number, target: Label | null, condition: Condition, align: number, end: Label | null) {
    this.at = at;
    this.target = target;
    this.condition = condition;
    this.align = align;
    this.end = end;
    this.relay = null;
    this.size = target === null ? 0 : SHORT_JUMP;
    this.shift = 0;
  }
}

/** Where a byte of fixed size lands that has `count` spans before it. */
export function landing(spans: SpanDependent[], at: number, count: number): number {
  return count === 0 ? at : at + spans[count - 1].shift;
}

function distanceOf(spans: SpanDependent[], jump: SpanDependent, target: Label): number {
  return landing(spans, target.offset, target.spans) - jump.at - jump.shift;
}

function paddingOf(spans: SpanDependent[], index: number, address: number): number {
  const { at, align, end } = spans[index];
  if (end === null) return -address & (align - 1);
  const padding = -address & (LINE_BYTES - 1);
  if (padding > align) return 0;
  let bytes = end.offset - at;
  for (let inner = index + 1; inner < end.spans && bytes <= SHORT_LOOP_BYTES; inner++) bytes += spans[inner].size;
  // It spans a line more than it must if what is left of this one cannot hold its odd part.
  return bytes <= SHORT_LOOP_BYTES && padding <= (bytes - 1) % LINE_BYTES ? padding : 0;
}

export function relax(spans: SpanDependent[]): void {
  for (let iteration = 0, grown = true; grown; iteration++) {
    let shift = 0;
    for (let index = 0; index < spans.length; index++) {
      const span = spans[index];
      if (span.target === null) span.size = paddingOf(spans, index, span.at + shift);
      shift += span.size;
      span.shift = shift;
    }
    grown = false;
    for (let index = 0; index < spans.length; index++) {
      const span = spans[index];
      if (span.target === null || span.size !== SHORT_JUMP) continue;
      const distance = distanceOf(spans, span, span.relay ?? span.target);
      if (distance >= -128 && distance < 128 && iteration < MAX_ITERATIONS) continue;
      span.relay = null;
      span.size = span.condition === Condition.Always ? 5 : 6;
      grown = true;
    }
  }
}

/** The recommended no-operation of each length. */
const NOPS = [
  "",
  "90",
  "6690",
  "0f1f00",
  "0f1f4000",
  "0f1f440000",
  "660f1f440000",
  "0f1f8000000000",
  "0f1f840000000000",
]
  .concat("660f1f840000000000", "662e0f1f840000000000")
  .map(hexBytes);

export function writeRelaxed(spans: SpanDependent[], span: SpanDependent, out: Uint8Array): void {
  const { target, condition, size } = span;
  const end = span.at + span.shift;
  const start = end - size;
  if (target === null) {
    for (let at = start; at < end; at += NOPS.length - 1) out.set(NOPS[Math.min(end - at, NOPS.length - 1)], at);
    return;
  }
  const distance = distanceOf(spans, span, span.relay ?? target);
  const always = condition === Condition.Always;
  if (size === SHORT_JUMP) {
    out[start] = always ? 0xeb : 0x70 + condition;
    out[start + 1] = distance;
    return;
  }
  out[start] = always ? 0xe9 : 0x0f;
  if (!always) out[start + 1] = 0x80 + condition;
  writeInt32(out, end - 4, distance);
}

export function writeInt32(out: Uint8Array, at: number, value: number): void {
  out[at] = value;
  out[at + 1] = value >> 8;
  out[at + 2] = value >> 16;
  out[at + 3] = value >> 24;
}
