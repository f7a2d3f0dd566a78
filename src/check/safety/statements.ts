/** What statements, and the ends of variables, do to loans and moves. */
import type { Variable } from "../body/checked.ts";
import { carrying, join, type PointsTo, part, pointers } from "../dataflow/points-to.ts";
import { meet } from "../dataflow/state.ts";
import type { Scrutinee, SimpleStmt } from "../dataflow/walk.ts";
import type { Expr, StmtOf } from "../program.ts";
import { U8 } from "../types.ts";
import { invalidateArenas } from "./allocators.ts";
import { deliverBuffers } from "./buffers.ts";
import { drop } from "./drops.ts";
import {
  access,
  atOwner,
  branch,
  evaluate,
  isCertain,
  isHarmless,
  locate,
  locatePinned,
  placesOf,
  tokensOf,
} from "./expressions.ts";
import { endRoot, endTokens, noteStore, possible, put, use } from "./memory.ts";
import { forgetMoves, refill, requireRefilled } from "./moves.ts";
import { siteOf } from "./site.ts";
import { LEASE, PRESENT } from "./storage.ts";
import { release, temporary } from "./temporaries.ts";
import type { SafetyWalk } from "./walk.ts";

export function perform(walk: SafetyWalk, stmt: SimpleStmt): void {
  if (stmt.kind === "assign") performAssignment(walk, stmt);
  else if (stmt.value === null) return;
  else if (stmt.kind === "let" || stmt.kind === "return") {
    const value = evaluate(walk, stmt.value);
    if (value === null && !walk.drops(stmt.value.type)) return;
    const { place } = stmt.kind === "let" ? walk.root(stmt.local) : walk.result;
    put(walk, place, value, true);
    deliverBuffers(walk, stmt.value, [place]);
  } else discard(walk, stmt.value);
}

function discard(walk: SafetyWalk, expr: Expr): void {
  if (walk.drops(expr.type)) locate(walk, expr);
  else evaluate(walk, expr, true);
}

/** If it fails, it drops the value that was being returned. */
export function runDeferred(walk: SafetyWalk, expr: Expr): void {
  const { leave } = walk.jumps;
  const { result, node } = walk.instance.func;
  discard(walk, expr);
  if (walk.jumps.leave === leave || !walk.drops(result)) return;
  const { state } = walk;
  const failed = walk.jumps.leave as typeof state;
  walk.state = failed;
  drop(walk, walk.result.place, walk.instance.concrete(result), walk.storage.nameOf(node.result, null, result));
  forgetMoves(walk, walk.result);
  walk.jumps.leave = meet(failed, walk.state);
  walk.state = state;
}

function performAssignment(walk: SafetyWalk, { target, value }: StmtOf<"assign">): void {
  const { traits, instance } = walk;
  if (target.kind === "local" && target.type.kind === "int" && walk.moves.pins.size === 0) {
    evaluate(walk, value);
    return;
  }
  const type = instance.concrete(target.type);
  const drops = walk.drops(type);
  const site = siteOf(target);
  let [location, pin] = drops ? locatePinned(walk, target) : [locate(walk, target), null];
  const waits = drops || !isHarmless(walk, value);
  const pointer = waits ? temporary(walk, target, "target", carrying(location.loans), false) : null;
  let stored = evaluate(walk, value);
  if (pointer !== null) location = { ...location, loans: pointers(walk.load(pointer)) };
  if (drops) {
    const waiting = temporary(walk, value, "assigned", stored, false);
    const { state } = walk;
    let dropped = null;
    for (const place of placesOf(location)) {
      walk.state = state;
      drop(walk, place, type, target);
      dropped = meet(dropped, { ...walk.state, moved: state.moved, vacated: state.vacated });
    }
    walk.state = dropped ?? state;
    stored = release(walk, waiting);
  }
  if (pointer !== null) location = { ...location, loans: pointers(release(walk, pointer)) };
  use(walk, location.loans, site);
  const places = placesOf(location);
  const certain = isCertain(walk, places);
  for (const place of places) {
    if (walk.points(type)) {
      put(walk, place, stored, certain);
      noteStore(walk, place, stored);
    }
    refill(walk, place, { isIndirect: location.isIndirect, isCertain: certain, pin, mayOwn: drops }, site);
    if (traits.holdsPayload(type)) endTokens(walk, place, PRESENT, site);
    if (traits.holdsBytes(type) || (target.kind === "index" && type === U8)) endTokens(walk, place, LEASE, site);
  }
  deliverBuffers(walk, value, places);
}

export function endVariable(walk: SafetyWalk, variable: Variable): void {
  const { role, type, range } = variable;
  if (!walk.drops(type) || role === "payload") return;
  const root = walk.root(variable);
  requireRefilled(walk, root);
  drop(walk, root.place, walk.instance.concrete(type), walk.storage.nameOf(range, variable, type));
}

export function endBlock(walk: SafetyWalk, variables: readonly Variable[]): void {
  for (const { index, name, range } of variables) {
    const root = walk.storage.variables[index];
    if (root === undefined) continue;
    put(walk, root.place, null, true);
    forgetMoves(walk, root);
    endRoot(walk, root, () => ({
      what: `'${name}' after its block has ended`,
      range,
      event: "it ends with the block that declares it",
      help: `declare '${name}' in a block that lasts as long as the pointer to it`,
    }));
  }
}

export function evaluateSubject(walk: SafetyWalk, subject: Expr): Scrutinee {
  if (subject.type.kind !== "choice") return { branches: branch(walk, subject), bind() {} };
  const drops = walk.drops(subject.type);
  const [location, pin] = drops ? atOwner(walk, ...locatePinned(walk, subject)) : [locate(walk, subject), null];
  const places = placesOf(location);
  access(walk, subject, location, drops);
  const value = places.reduce<PointsTo>((all, place) => join(all, walk.load(place)), null);
  const copy = value && temporary(walk, subject, "subject", value, false);
  const owner = carrying([...location.loans, ...tokensOf(location, PRESENT)]);
  const pointer = drops ? temporary(walk, subject, "target", owner, false) : null;
  return {
    branches: [walk.state, walk.state],
    bind(binding, index) {
      const { isIndirect } = location;
      if (pointer !== null && walk.drops(binding.type)) {
        walk.bindings.set(walk.root(binding), { pointer, isIndirect, pin, index });
      }
      if (copy === null || !walk.points(binding.type)) return;
      put(walk, walk.root(binding).place, possible(walk, part(walk.load(copy), index), binding.type), true);
      const payloads = places.map((place) => place.child(index));
      invalidateArenas(walk, payloads, binding.type, siteOf(subject));
    },
  };
}
