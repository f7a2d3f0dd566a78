/** The questions about types that decide what the safety analysis follows. The answers are remembered. */

import type { CheckContext } from "../context.ts";
import type { FunctionSymbol, RecordSymbol } from "../declare/symbols.ts";
import { argumentsOf, elementOf, isWritable, pointeeOf } from "../facts.ts";
import type { FunctionDecl } from "../program.ts";
import { type Type, U8, unqualified } from "../types.ts";

/** A type can point to ever larger instances of itself. The search for a cycle stops here, as if it had found one. */
const MAX_REACHED_TYPES = 200;

export function isArena(type: Type): boolean {
  const record = unqualified(type);
  return record.kind === "record" && record.decl.name === "FixedBufAlloc" && isOfLibrary(record.decl as RecordSymbol);
}

/** The memory of one of the library's containers. */
function isBlock(type: Type): boolean {
  return type.kind === "record" && (type.decl as RecordSymbol).space.module === "_block";
}

function isOfLibrary(record: RecordSymbol): boolean {
  return record.space.module !== null;
}

/** The `drop` that a value of `type` itself gets, if the program declares it, or if it drops a container's items. */
export function ownDrop(type: Type): FunctionSymbol | null {
  if (type.kind === "const") return ownDrop(type.inner);
  const record = unqualified(type);
  if (type.kind !== "owned" || record.kind !== "record") return null;
  const { space, methods } = record.decl as RecordSymbol;
  const matters = space.module === null || (isBlock(record) && space.context.facts.drops(record.args[0]));
  return (matters && methods.get("drop")) || null;
}

export class TypeTraits {
  private readonly context: CheckContext;
  private readonly inline = new Map<Type, ReadonlySet<Type>>();
  private readonly targets = new Map<Type, readonly Type[]>();

  constructor(context: CheckContext) {
    this.context = context;
  }

  readonly holdsArena = this.anyPart(isArena);
  readonly holdsContainer = this.anyPart(isBlock);
  readonly holdsOwnDrop = this.anyPart((type) => ownDrop(type) !== null);
  readonly holdsWriter = this.anyPart(isWritable);
  /** Whether an arena could be made over a part of it. */
  readonly holdsBytes = this.anyPart((type) => type.kind === "array" && type.element === U8);
  readonly writesBytes = this.anyPart((type) => {
    const pointee = isWritable(type) ? pointeeOf(type) : null;
    return pointee !== null && (pointee === U8 || this.holdsBytes(pointee));
  });
  /** Whether something can point into a payload of it, which an assignment would take away. */
  readonly holdsPayload = this.anyPart(
    (type) => type.kind === "maybe" || (type.kind === "choice" && this.context.facts.drops(type)),
  );
  /** Whether something can be freed, moved out or replaced through a pointer in it. */
  readonly exposesOwner = this.anyPart((type) => {
    const pointee = pointeeOf(type);
    if (pointee === null) return false;
    return this.context.facts.drops(pointee) || (isWritable(type) && this.holdsPayload(pointee));
  });

  /** Whether it holds a container, and all that it reaches is in its containers or is plain data. */
  readonly isSelfContained = remembered((type) => {
    const { facts } = this.context;
    if (!this.holdsContainer(type)) return false;
    const reached = new Set([type]);
    for (const each of reached) {
      const pointee = pointeeOf(each);
      if (reached.size > MAX_REACHED_TYPES || (pointee && (facts.points(pointee) || facts.drops(pointee))))
        return false;
      for (const next of isBlock(each) ? argumentsOf(each) : facts.members(each)) reached.add(next);
    }
    return true;
  });

  /** Whether pointers lead from it back to itself. */
  readonly isRecursive = remembered((type) => {
    const reached = this.reachedFrom(type);
    return reached.size > MAX_REACHED_TYPES || [...reached].some((each) => this.parts(each).has(type));
  });

  /** Whether pointers lead from it to such a type. */
  readonly reachesTree = this.anyPart((type) => {
    const pointee = pointeeOf(type);
    return pointee !== null && this.leadsToTree(unqualified(pointee));
  });

  private readonly leadsToTree = remembered(
    (type) => this.isRecursive(type) || [...this.reachedFrom(type)].some(this.isRecursive),
  );

  private reachedFrom(type: Type): Set<Type> {
    const reached = new Set(this.pointees(type));
    for (const each of reached) {
      if (reached.size > MAX_REACHED_TYPES) break;
      for (const next of this.pointees(each)) reached.add(next);
    }
    return reached;
  }

  /** Whether a pointer in a value of `holder` can lead into one of `storage`. */
  canPointInto(holder: Type, storage: Type): boolean {
    const parts = this.parts(storage);
    return this.holdsArena(holder) || this.pointees(holder).some((pointee) => parts.has(pointee));
  }

  /** Whether storage of type `outer` can have a part that a pointer to storage of type `inner` leads to. */
  canContain(outer: Type, inner: Type): boolean {
    const bare = unqualified(inner);
    const parts = this.parts(outer);
    return parts.has(bare) || parts.has(unqualified(elementOf(bare) ?? bare));
  }

  private pointees(type: Type): readonly Type[] {
    let pointees = this.targets.get(type);
    if (pointees === undefined) {
      pointees = [...new Set([...this.parts(type)].flatMap((part) => pointeeOf(part) ?? []).map(unqualified))];
      this.targets.set(type, pointees);
    }
    return pointees;
  }

  /** Itself and all that it holds inline. */
  private parts(type: Type): ReadonlySet<Type> {
    const known = this.inline.get(type);
    if (known !== undefined) return known;
    const parts = new Set([type]);
    for (const part of parts) for (const member of this.context.facts.members(part)) parts.add(member);
    this.inline.set(type, parts);
    return parts;
  }

  private anyPart(test: (type: Type) => boolean): (type: Type) => boolean {
    const holds = remembered((type) => test(type) || this.context.facts.members(type).some(holds));
    return holds;
  }
}

function remembered(test: (type: Type) => boolean): (type: Type) => boolean {
  const answers: (boolean | undefined)[] = [];
  return (type) => (answers[type.id] ??= test(type));
}

export function makesArena({ title }: FunctionDecl): boolean {
  return title === "std.mem.arena" || title === "std.mem.fixedBufAlloc";
}
