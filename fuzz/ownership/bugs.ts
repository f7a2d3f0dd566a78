/** Safeguards of ownership, each with the change that takes it out. */
import type { Bug } from "../planted/bugs.ts";

export const BUGS: readonly Bug[] = [
  {
    name: "lowering: elements are dropped with their field's alias class",
    path: "src/lower/drops.ts",
    right: "const first = addressAt(pointer, offset, shapes.classes.ofElement(element.type));",
    wrong: "const first = arguments[0];",
  },
  {
    name: "lowering: a place counts as moved after it is assigned again",
    path: "src/lower/indirect-moves.ts",
    right: "builder.emit(Op.Store, Ty.Void, [word, builder.int(Ty.Ptr, 0)]);",
    wrong: "",
  },
  {
    name: "lowering: the elements of a repeat share a temporary",
    path: "src/lower/aggregates.ts",
    right: "body.repeat = { position, count: (enclosing?.count ?? 1) * length };",
    wrong: "",
  },
  {
    name: "lowering: a large value is built on the stack",
    path: "src/lower/stack-slots.ts",
    right: "if (size > MAX_FRAME_BYTES || isFull) return this.builder.mapping(size);",
    wrong: "",
  },
  {
    name: "lowering: a reference from C counts as valid",
    path: "src/lower/module.ts",
    right: " && !this.reachedFromC.has(unqualified(type.inner))",
    wrong: "",
  },
  {
    name: "lowering: the rest of a temporary array is not dropped",
    path: "src/lower/ownership.ts",
    right: "else if (located.exact) this.dropsAt",
    wrong:
      "else if (located.path.root.isTemporary && located.indexes.length > 0) this.drops.setLive(located.path.root, false); else this.dropsAt",
  },
  {
    name: "lowering: a result is not dropped when a defer fails",
    path: "src/lower/statements.ts",
    right: "body.result.drops && mayLeave(expr)",
    wrong: "false",
  },
  {
    name: "checker: a view of a temporary outlives its iteration",
    path: "src/check/safety/temporaries.ts",
    right: "if (!isInvariant(expr))",
    wrong: "if (false)",
  },
  {
    name: "checker: a view outlives a buffer that is replaced",
    path: "src/check/safety/drops.ts",
    right: "endTokens(walk, place, BUFFER, site);",
    wrong: "",
  },
  {
    name: "checker: a binding outlives its subject",
    path: "src/check/safety/statements.ts",
    right: ", ...tokensOf(location, PRESENT)",
    wrong: "",
  },
  {
    name: "checker: a drop reads a field that has moved",
    path: "src/check/safety/moves.ts",
    right: " && from.place.path.length <= spared.path.length",
    wrong: "",
  },
  {
    name: "checker: a move is made up for at another index",
    path: "src/check/safety/moves.ts",
    right: "holds(walk, pin) && holds(walk, site.pin) && isWrittenWithin(site.pin.expr, pin.expr)",
    wrong: "true",
  },
  {
    name: "checker: drops run in the wrong order",
    path: "src/check/dataflow/walk.ts",
    right: "this.endVariable(locals[at]);",
    wrong: "this.endVariable(locals[locals.length - 1 - at]);",
  },
  {
    name: "checker: a defer is not followed",
    path: "src/check/safety/walk.ts",
    right: "runDeferred(this, expr);",
    wrong: "",
  },
  {
    name: "checker: one call borrows a value and moves it",
    path: "src/check/safety/expressions.ts",
    right: "for (const arg of args) deliverBuffers(walk, arg, []);",
    wrong: "",
  },
  {
    name: "checker: a store does not show through an aliased argument",
    path: "src/check/safety/substitution.ts",
    right: "call.storesThroughAlias()",
    wrong: "false",
  },
  {
    name: "checker: a move does not show through an aliased argument",
    path: "src/check/safety/substitution.ts",
    right: "vacated.length > 0 &&",
    wrong: "false &&",
  },
  {
    name: "checker: a free does not show through an aliased argument",
    path: "src/check/safety/substitution.ts",
    right: "if (this.invalidations.length === 0) return value;",
    wrong: "return value;",
  },
  {
    name: "checker: what a drop stores is lost",
    path: "src/check/safety/drops.ts",
    right: "walk.state = meet(skipped, walk.state);",
    wrong: "walk.state = skipped;",
  },
  {
    name: "checker: an arena's memory outlives a reset",
    path: "src/check/safety/calls.ts",
    right: "resetArena(walk, args, site);",
    wrong: "",
  },
  {
    name: "checker: an arena is copied",
    path: "src/check/safety/allocators.ts",
    right: "if (!walk.environment.hasArenas || !walk.traits.holdsArena(type)) return;",
    wrong: "return;",
  },
  {
    name: "checker: an arena's buffer is written",
    path: "src/check/safety/memory.ts",
    right: "key === LEASE && !walk.environment.hasArenas",
    wrong: "key === LEASE",
  },
  {
    name: "checker: the heap is forgotten when its allocating call returns",
    path: "src/check/safety/summary.ts",
    right: "return exportedBlock(storage, root).place.descendant(path).loan(loan);",
    wrong: "return null;",
  },
];
