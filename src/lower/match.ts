/**
 * Lowers `match`. Arms are tried from the top, but a run of arms with few values each is tried at once, by one
 * `Switch`. A guard ends its run, because the search goes on after it when it is false.
 */
import type { Arm, Local, StmtOf } from "../check/program.ts";
import { wrap } from "../mir/evaluate.ts";
import type { Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import { copyToTemporary, isStable } from "./access.ts";
import type { BodyLowering } from "./body.ts";
import { unpackChoice } from "./choices.ts";
import { caseAddress, copy, fixed, type PlaceRef, read, readTag } from "./places.ts";
import type { TypeShape } from "./shapes.ts";
import type { Label, LabelledCase, SsaBuilder } from "./ssa-builder.ts";

/** A wider range is cheaper to test by itself than to list in a `Switch`. */
const MAX_LISTED_VALUES = 8n;

interface LoweredScrutinee {
  readonly shape: TypeShape;
  readonly place: PlaceRef;
  /** The number that the arms test. */
  readonly selector: Inst;
}

export function lowerMatch(body: BodyLowering, stmt: StmtOf<"match">): void {
  const { builder } = body;
  const subject = lowerSubject(body, stmt);
  const { location } = builder;
  const arms = possibleArms(stmt.arms, subject.shape);
  // With no `_` the arms cover every value, so the last needs no test.
  const last = stmt.fallback === null && arms.at(-1)?.guard === null ? arms.pop() : undefined;
  const done = builder.label();
  for (let start = 0; start < arms.length && builder.reachable; ) {
    const run = arms.slice(start, endOfRun(arms, start));
    const labels = run.map(() => builder.label());
    const next = builder.label();
    builder.location = location;
    dispatch(builder, subject.selector, run, labels, next);
    run.forEach((arm, index) => {
      builder.bind(labels[index]);
      lowerArm(body, subject, arm, next);
      builder.jump(done);
    });
    builder.bind(next);
    start += run.length;
  }
  if (last !== undefined) lowerArm(body, subject, last, done);
  else if (stmt.fallback !== null) body.block(stmt.fallback);
  builder.bind(done);
}

function lowerSubject(body: BodyLowering, { subject, arms }: StmtOf<"match">): LoweredScrutinee {
  const { builder } = body;
  const shape = body.shapeOf(subject.type);
  let place = body.place(subject);
  if (shape.drops) body.ownership.noteSubject(subject, place);
  if (shape.parts !== null) place = fixed(read(builder, place, shape));
  else if (!isStable(subject) && arms.some((arm) => arm.guard !== null)) place = copyToTemporary(body, place, shape);
  return { shape, place, selector: readTag(builder, place, shape) };
}

/** The arms with their ranges cut to the subject's type, without those that then match nothing. */
function possibleArms(arms: readonly Arm[], { type }: TypeShape): Arm[] {
  if (type.kind !== "int") return [...arms];
  return arms
    .filter((arm) => arm.low <= type.max)
    .map((arm) => (arm.high > type.max ? { ...arm, high: type.max } : arm));
}

const isWide = (arm: Arm): boolean => arm.high - arm.low >= MAX_LISTED_VALUES;

function endOfRun(arms: readonly Arm[], start: number): number {
  let end = start + 1;
  if (isWide(arms[start])) return end;
  while (end < arms.length && arms[end - 1].guard === null && !isWide(arms[end])) end++;
  return end;
}

function dispatch(
  builder: SsaBuilder,
  selector: Inst,
  run: readonly Arm[],
  labels: readonly Label[],
  next: Label,
): void {
  const { type } = selector;
  if (run.length === 1 && run[0].low !== run[0].high) {
    const { low, high } = run[0];
    const distance = builder.binary(Op.Sub, selector, builder.func.constant(type, low));
    builder.branch(builder.binary(Op.ULe, distance, builder.func.constant(type, high - low)), labels[0], next);
    return;
  }
  const cases = new Map<bigint, LabelledCase>();
  run.forEach(({ low, high }, index) => {
    for (let value = low; value <= high; value++) {
      if (!cases.has(value)) cases.set(value, { value: wrap(type, value), label: labels[index] });
    }
  });
  builder.switch(selector, [...cases.values()], next);
}

function lowerArm(body: BodyLowering, subject: LoweredScrutinee, arm: Arm, ifGuardFails: Label): void {
  const { builder } = body;
  if (!builder.reachable) return;
  if (arm.binding !== null) {
    bindPayload(body, subject, Number(arm.low), arm.binding);
    body.scopes?.declare(arm.binding);
  }
  if (arm.guard !== null) {
    const passed = builder.label();
    body.at(arm.guard.range);
    body.scopes?.stop(arm.guard.range);
    body.condition(arm.guard, passed, ifGuardFails);
    builder.bind(passed);
  }
  body.block(arm.body, arm.binding);
}

function bindPayload(body: BodyLowering, { shape, place }: LoweredScrutinee, index: number, binding: Local): void {
  const { builder } = body;
  const member = shape.members[index];
  if (place.kind !== "memory") {
    body.define(binding, member.shape, unpackChoice(builder, shape, index, read(builder, place, shape)));
  } else if (member.shape.parts !== null) {
    body.define(binding, member.shape, read(builder, caseAddress(place, member), member.shape));
  } else {
    const address = body.slots.variable(binding, member.shape);
    copy(builder, address, caseAddress(place, member), member.shape);
    body.locals[binding.index] = address;
  }
}
