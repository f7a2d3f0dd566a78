/**
 * Refuses records and choices that contain themselves, or nest too deeply, by a depth-first search. The member at
 * fault becomes `INVALID`, so that everything after this may recurse over what a value holds.
 */
import type { CheckContext } from "../context.ts";
import { MAX_DEFINITION_DEPTH } from "../limits.ts";
import { type ChoiceType, INVALID, type RecordType, type Type } from "../types.ts";
import type { Namespace } from "./namespace.ts";
import type { ChoiceSymbol, RecordSymbol } from "./symbols.ts";
import { typeOfSymbol } from "./type-syntax.ts";

/** A record or choice being visited, and which of its fields or cases. */
interface Visit {
  readonly type: RecordType | ChoiceType;
  member: number;
}

export function checkContainment(space: Namespace): void {
  const walk = new Containment(space.context);
  for (const symbol of space.own(space.types)) {
    if (symbol.kind !== "record" && symbol.kind !== "choice") continue;
    // Each failure removes a member, so this ends.
    while (walk.depthOf(typeOfSymbol(symbol)) === null) walk.stack.length = 0;
  }
}

class Containment {
  readonly stack: Visit[] = [];
  private readonly context: CheckContext;
  private readonly depths = new Map<Type, number>();

  constructor(context: CheckContext) {
    this.context = context;
  }

  /** How many records and choices are nested in `outer`, or null after a fault. */
  depthOf(outer: Type): number | null {
    const { stack, context } = this;
    let type = outer;
    while (type.kind === "array" || type.kind === "maybe" || type.kind === "owned" || type.kind === "const") {
      type = type.kind === "array" ? type.element : type.inner;
    }
    if (type.kind !== "record" && type.kind !== "choice") return 0;
    const known = this.depths.get(type);
    if (stack.length + (known ?? 1) > MAX_DEFINITION_DEPTH) return this.refuse(stack);
    if (known !== undefined) return known;
    const repeat = stack.findIndex((frame) => frame.type === type);
    if (repeat >= 0) return this.refuse(stack.slice(repeat), true);
    const frame = { type, member: 0 };
    stack.push(frame);
    let deepest = 0;
    const members = type.kind === "record" ? context.facts.members(type) : type.decl.cases.map((each) => each.payload);
    for (; frame.member < members.length; frame.member++) {
      const depth = this.depthOf(members[frame.member] ?? INVALID);
      if (depth === null) return null;
      deepest = Math.max(deepest, depth);
    }
    stack.pop();
    this.depths.set(type, deepest + 1);
    return deepest + 1;
  }

  /** Reports a declaration as written, rather than a generic record that merely holds its argument. */
  private refuse(frames: readonly Visit[], isCycle = false): null {
    const symbolOf = ({ type }: Visit): RecordSymbol | ChoiceSymbol => type.decl as RecordSymbol | ChoiceSymbol;
    const frame = frames.find((each) => each.type === typeOfSymbol(symbolOf(each))) ?? frames[0];
    const symbol = symbolOf(frame);
    if (symbol.kind === "record") symbol.fields[frame.member].type = INVALID;
    else symbol.cases[frame.member].payload = INVALID;
    const holdsItself = isCycle || frames.at(-2)?.type.decl === symbol;
    const fault = holdsItself ? "contains itself" : `nests more than ${MAX_DEFINITION_DEPTH} types inside each other`;
    this.context.report("TYP002", symbol.node.name, `'${symbol.name}' ${fault}`, {
      help: "hold the inner value through a 'ref' or a 'Span', or by its index in an array",
    });
    return null;
  }
}
