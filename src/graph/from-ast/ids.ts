/** Gives nodes the ids of the format, which depend on a node's place in the tree and survive most edits. */
import { Fnv } from "../fnv.ts";
import { NODE_KINDS, type NodeKind } from "../model.ts";
import type { Draft } from "./drafts.ts";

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

function domainOf(kind: NodeKind): string {
  return DOMAINS[kind] ?? domainOf(NODE_KINDS[NODE_KINDS.indexOf(kind) - 1]);
}

export interface PlacedDraft {
  readonly draft: Draft;
  readonly path: string;
}

/** An id depends on the parent's, so they are given one depth at a time. */
export function assignIds(identity: string, modules: readonly PlacedDraft[]): void {
  const setId = (draft: Draft, place: (hash: Fnv) => Fnv): void => {
    const { kind, type, flags } = draft.content;
    const hash = new Fnv().text(identity).text(domainOf(kind)).text(kind).text(type).flags(flags);
    draft.id = `#${domainOf(kind)}_${place(hash).hex().slice(8)}`;
  };
  const uses = new Map<string, number>();
  for (const { draft } of modules) setId(draft, (hash) => hash.text(draft.content.name));
  for (let level = modules; level.length > 0; ) {
    separateClashes(level, uses);
    level = level.flatMap(({ draft: parent, path }) =>
      parent.links.map(({ kind, order, child }) => {
        const isOrdered = parent.content.kind !== "Module" && kind !== "method" && kind !== "statement";
        setId(child, (hash) =>
          isOrdered ? hash.text(parent.id).text(kind).number(order) : hash.text(parent.id).text(kind),
        );
        return { draft: child, path };
      }),
    );
  }
}

function separateClashes(level: readonly PlacedDraft[], uses: Map<string, number>): void {
  const sharers = new Map<string, number>();
  for (const { draft } of level) sharers.set(draft.id, (sharers.get(draft.id) ?? 0) + 1);
  const byPlace = (a: PlacedDraft, b: PlacedDraft): number =>
    a.path === b.path ? a.draft.offset - b.draft.offset : a.path < b.path ? -1 : 1;
  for (const { draft, path } of level.toSorted(byPlace)) {
    if (sharers.get(draft.id) !== 1) {
      const { kind, name, type, value, flags } = draft.content;
      const hash = new Fnv().text(domainOf(kind)).text(kind).text(name).text(type).text(value).text(path).flags(flags);
      draft.id += `-${hash.hex().slice(12)}`;
    }
    const earlier = uses.get(draft.id) ?? 0;
    uses.set(draft.id, earlier + 1);
    if (earlier > 0) draft.id += `-${earlier}`;
  }
}
