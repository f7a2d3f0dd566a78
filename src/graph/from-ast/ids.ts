/** Gives nodes the ids of the format, which depend on a node's place in the tree and survive most edits. */
import type { Draft, DraftModule } from "../draft.ts";
import { Fnv } from "../fnv.ts";
import { NODE_KINDS, type NodeKind } from "../model.ts";

/** Each domain starts at its kind, and lasts until the next. */
const DOMAINS: Partial<Record<NodeKind, string>> = {
  Module: "mod",
  Import: "imp",
  CImport: "cimp",
  Const: "decl",
  Param: "param",
  Field: "field",
  EnumCase: "case",
  Block: "block",
  Let: "stmt",
  Identifier: "expr",
  TypeRef: "type",
  EffectRef: "effect",
  ErrorVariant: "err",
};

export function domainOf(kind: NodeKind): string {
  DOMAINS[kind] ??= domainOf(NODE_KINDS[NODE_KINDS.indexOf(kind) - 1]);
  return DOMAINS[kind];
}

interface PlacedDraft {
  readonly draft: Draft;
  readonly path: string;
  readonly depth: number;
}

/** An id depends on the parent's, so they are given one depth at a time. */
export function assignIds(identity: string, modules: readonly DraftModule[]): void {
  const plain = new Map<NodeKind, Fnv>();
  const begin = ({ kind, type, flags }: Draft): Fnv => {
    const isPlain = type === "" && flags === 0;
    const hash =
      (isPlain && plain.get(kind)) || new Fnv().text(identity).text(domainOf(kind)).text(kind).text(type).flags(flags);
    if (isPlain) plain.set(kind, hash);
    return hash.copy();
  };
  const clashes = new IdCollisions();
  let level = modules.map(({ root, path }) => clashes.add(root, path, begin(root).text(root.name)));
  while (level.length > 0) {
    clashes.separate();
    const below: PlacedDraft[] = [];
    for (const { draft: parent, path } of level) {
      for (const { kind, order, child } of parent.links) {
        const hash = begin(child).text(parent.id).text(kind);
        if (parent.kind !== "Module" && kind !== "method" && kind !== "statement") hash.number(order);
        below.push(clashes.add(child, path, hash));
      }
    }
    level = below;
  }
}

/** Gives suffixes to nodes that got the same id. Most have a hash of their own, and their ids are never compared. */
class IdCollisions {
  /** The first node with each hash, until another has it too. */
  private readonly alone = new Map<number, PlacedDraft | null>();
  private readonly uses = new Map<string, number>();
  private suspects: PlacedDraft[] = [];
  private depth = 0;

  add(draft: Draft, path: string, hash: Fnv): PlacedDraft {
    draft.id = `#${domainOf(draft.kind)}_${hash.lowHex()}`;
    const placed = { draft, path, depth: this.depth };
    const first = this.alone.get(hash.low);
    this.alone.set(hash.low, first === undefined ? placed : null);
    if (first?.depth === this.depth) this.suspects.push(first);
    else if (first) this.claim(first.draft);
    if (first !== undefined) this.suspects.push(placed);
    return placed;
  }

  /** Ends a depth. */
  separate(): void {
    const { suspects } = this;
    const sharers = new Map<string, number>();
    for (const { draft } of suspects) sharers.set(draft.id, (sharers.get(draft.id) ?? 0) + 1);
    suspects.sort((a, b) => (a.path === b.path ? a.draft.offset - b.draft.offset : a.path < b.path ? -1 : 1));
    for (const { draft, path } of suspects) {
      if (sharers.get(draft.id) !== 1) {
        const { kind, name, type, value, flags } = draft;
        const hash = new Fnv()
          .text(domainOf(kind))
          .text(kind)
          .text(name)
          .text(type)
          .text(value)
          .text(path)
          .flags(flags);
        draft.id += `-${hash.lowHex().slice(4)}`;
      }
      this.claim(draft);
    }
    this.suspects = [];
    this.depth++;
  }

  private claim(draft: Draft): void {
    const earlier = this.uses.get(draft.id) ?? 0;
    this.uses.set(draft.id, earlier + 1);
    if (earlier > 0) draft.id += `-${earlier}`;
  }
}
