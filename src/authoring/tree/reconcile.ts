/**
 * Recognises the nodes of an old tree in a new one, which has no ids yet, and gives them their old ids. What has a
 * name goes by it. A statement goes by its content, wherever it has moved, and failing that by its place and kind.
 */
import { type Draft, type DraftModule, subtree } from "../../graph/draft.ts";
import { isTest } from "../../graph/from-ast/declarations.ts";
import { copyIds } from "./ids.ts";
import { declarationsOf, isCall, isStatement, isText } from "./nodes.ts";
import { commonSubsequence, groupBy } from "./subsequence.ts";

type NodePair = readonly [old: Draft, fresh: Draft];

const BY_NAME = new Set(["typeParam", "param", "error", "field", "method", "case"]);
const BY_CONTENT = new Set(["statement", "arm"]);

export function reconcileModules(old: readonly DraftModule[], fresh: readonly DraftModule[]): void {
  const roots = (modules: readonly DraftModule[]): Draft[] => modules.map(({ root }) => root);
  for (const [before, after] of pairByKey(roots(old), roots(fresh), ({ name }) => name)) after.id = before.id;
  const nameOf = (decl: Draft): string => {
    if (decl.kind === "Import") return `use ${decl.parent?.name} ${decl.name}`;
    return isTest(decl) ? `test ${decl.value}` : `${decl.kind} ${decl.name}`;
  };
  for (const [before, after] of pairByKey(declarationsOf(old), declarationsOf(fresh), nameOf)) reconcile(before, after);
}

/** The two roots are taken to be the same node. */
export function reconcile(old: Draft, fresh: Draft): void {
  if (copyIds(old, fresh)) return;
  for (const node of subtree(fresh)) node.id = "";
  new Reconciler(old, fresh).run();
}

/** Pairs the first of each key with the first, the second with the second, and so on. */
function pairByKey<Key>(old: readonly Draft[], fresh: readonly Draft[], keyOf: (node: Draft) => Key): NodePair[] {
  const waiting = groupBy(old.toReversed(), keyOf);
  return fresh.flatMap((node): NodePair[] => {
    const twin = waiting.get(keyOf(node))?.pop();
    return twin === undefined ? [] : [[twin, node]];
  });
}

/** Gives equal numbers to equal trees, but for what no text shows. */
export class Fingerprints {
  private readonly numbers = new Map<string, number>();
  private readonly known = new Map<Draft, number>();

  of(root: Draft): number {
    if (!this.known.has(root)) for (const node of subtree(root).reverse()) this.known.set(node, this.number(node));
    return this.known.get(root) as number;
  }

  private number(node: Draft): number {
    const parts = shownLinks(node).map(({ kind, order, child }) => `${kind}${order}=${this.known.get(child)}`);
    const key = `${shownContent(node)}\0${parts.sort().join()}`;
    if (!this.numbers.has(key)) this.numbers.set(key, this.numbers.size);
    return this.numbers.get(key) as number;
  }
}

export function shownContent(node: Draft): string {
  if (isCall(node) && node.child("left") !== null) return "Call";
  const hasType = node.kind === "Literal" ? isText(node) : node.kind === "Let" || node.kind === "TypeRef";
  return `${node.kind}\0${node.name}\0${hasType ? node.type : ""}\0${node.value}\0${node.flags}`;
}

export function shownLinks(node: Draft): Draft["links"] {
  return node.links.filter(({ kind, child }) => child.kind !== "TypeRef" || kind === "typeArg");
}

class Reconciler {
  private readonly prints = new Fingerprints();
  private readonly pending: NodePair[];
  private readonly used = new Set<Draft>();
  private readonly oldStatements: Draft[];
  private readonly freshStatements: Draft[];
  /** How many more statements of each content the new tree has than the old. */
  private readonly gained = new Map<number, number>();

  constructor(old: Draft, fresh: Draft) {
    this.pending = [[old, fresh]];
    this.oldStatements = subtree(old).filter(isStatement);
    this.freshStatements = subtree(fresh).filter(isStatement);
    const count = (statement: Draft, step: number): void => {
      this.gained.set(this.prints.of(statement), this.gain(statement) + step);
    };
    for (const statement of this.oldStatements) count(statement, -1);
    for (const statement of this.freshStatements) count(statement, 1);
  }

  run(): void {
    for (let next = this.pending.pop(); next !== undefined; next = this.pending.pop()) this.pairChildren(...next);
    const left = this.oldStatements.filter((statement) => !this.used.has(statement));
    const waiting = groupBy(left.reverse(), (statement) => this.prints.of(statement));
    for (const statement of this.freshStatements) {
      const candidates = statement.id === "" ? (waiting.get(this.prints.of(statement)) ?? []) : [];
      let twin = candidates.pop();
      while (twin !== undefined && subtree(twin).some((node) => this.used.has(node))) twin = candidates.pop();
      if (twin !== undefined) this.keepWhole(twin, statement);
    }
  }

  private gain(statement: Draft): number {
    return this.gained.get(this.prints.of(statement)) ?? 0;
  }

  private keepWhole(old: Draft, fresh: Draft): void {
    copyIds(old, fresh);
    for (const node of subtree(old)) this.used.add(node);
  }

  private pairChildren(old: Draft, fresh: Draft): void {
    fresh.id = old.id;
    this.used.add(old);
    for (const [edge, links] of groupBy(fresh.links, ({ kind }) => kind)) {
      const [before, after] = [old.list(edge), links.map(({ child }) => child)];
      if (BY_CONTENT.has(edge)) this.pairLists(before, after);
      else if (BY_NAME.has(edge)) for (const twins of pairByKey(before, after, (n) => n.name)) this.pending.push(twins);
      else {
        for (const [index, child] of after.entries()) {
          if (before[index]?.kind === child.kind) this.pending.push([before[index], child]);
        }
      }
    }
  }

  /** Unchanged statements in their order, then the edited ones between them. Those that moved are left for last. */
  private pairLists(old: readonly Draft[], fresh: readonly Draft[]): void {
    const isArm = (node: Draft): boolean => node.kind === "MatchArm";
    const [content, named, kind] = [
      (node: Draft): string => String(this.prints.of(node)),
      (node: Draft): string => `${node.kind} ${node.name}`,
      (node: Draft): string => (node.child("then") === null ? node.kind : "guarded"),
    ];
    for (const [gone, come] of align(old, fresh, content, (before, after) => this.keepWhole(before, after))) {
      const edited = gone.filter((node) => isArm(node) || this.gain(node) < 0);
      const unseen = come.filter((node) => isArm(node) || this.gain(node) > 0);
      const keep = (before: Draft, after: Draft): void => void this.pending.push([before, after]);
      for (const [before, after] of align(edited, unseen, named, keep)) align(before, after, kind, keep);
    }
  }
}

/** Calls `pair` along the longest common subsequence, and returns the runs that lie between the pairs. */
function align(
  old: readonly Draft[],
  fresh: readonly Draft[],
  keyOf: (node: Draft) => string,
  pair: (old: Draft, fresh: Draft) => void,
): [Draft[], Draft[]][] {
  const runs: [Draft[], Draft[]][] = [];
  let [from, to] = [0, 0];
  for (const [i, j] of [...commonSubsequence(old.map(keyOf), fresh.map(keyOf)), [old.length, fresh.length]]) {
    if (i > from && j > to) runs.push([old.slice(from, i), fresh.slice(to, j)]);
    if (i < old.length) pair(old[i], fresh[j]);
    [from, to] = [i + 1, j + 1];
  }
  return runs;
}
