/**
 * The current SSA value of each mutable variable, as a persistent array with rerooting. Every write adds a node to a
 * tree of versions, and going to another version undoes and redoes the writes between the two. So a snapshot is free,
 * and a join costs what its branches wrote, however many variables and blocks the function has.
 */
import type { Inst } from "../mir/ir.ts";

/** The state after one write. Null is the state before any. */
export interface Version {
  readonly parent: Version | null;
  readonly depth: number;
  readonly variable: number;
  readonly before: Inst;
  readonly after: Inst;
}

const depthOf = (version: Version | null): number => (version === null ? 0 : version.depth);

export class SsaVariables {
  version: Version | null = null;
  private readonly values: Inst[] = [];

  /** Variables are numbered in the order of their declarations. */
  get count(): number {
    return this.values.length;
  }

  declare(value: Inst): number {
    return this.values.push(value) - 1;
  }

  read(variable: number): Inst {
    return this.values[variable];
  }

  write(variable: number, after: Inst): void {
    const before = this.values[variable];
    if (before === after) return;
    this.values[variable] = after;
    this.version = { parent: this.version, depth: depthOf(this.version) + 1, variable, before, after };
  }

  /** Makes `target` current, and returns the latest version that it shares with the one that was. */
  restore(target: Version | null, touched: Set<number> | null = null): Version | null {
    let from = this.version;
    if (from === target) return from;
    const redo: Version[] = [];
    for (let to = target; from !== to; ) {
      if (from !== null && from.depth >= depthOf(to)) {
        this.values[from.variable] = from.before;
        touched?.add(from.variable);
        from = from.parent;
      } else if (to !== null) {
        redo.push(to);
        to = to.parent;
      }
    }
    for (let index = redo.length - 1; index >= 0; index--) {
      this.values[redo[index].variable] = redo[index].after;
      touched?.add(redo[index].variable);
    }
    this.version = target;
    return from;
  }

  /**
   * Joins `versions`. Each variable below `limit` that they may disagree on becomes what `join` makes of its values.
   * The others are out of scope, and are left with any value.
   */
  merge(versions: readonly (Version | null)[], limit: number, join: (values: Inst[]) => Inst): void {
    this.restore(versions[0]);
    if (versions.every((version) => version === versions[0])) return;
    const touched = new Set<number>();
    let ancestor = versions[0];
    for (let index = 1; index < versions.length; index++) {
      const shared = this.restore(versions[index], touched);
      if (depthOf(shared) < depthOf(ancestor)) ancestor = shared;
    }
    const changed = [...touched].filter((variable) => variable < limit).sort((a, b) => a - b);
    const incoming = changed.map((): Inst[] => []);
    for (let index = 0; index < versions.length && changed.length > 0; index++) {
      this.restore(versions[index]);
      for (let at = 0; at < changed.length; at++) incoming[at].push(this.values[changed[at]]);
    }
    this.restore(ancestor);
    for (let at = 0; at < changed.length; at++) this.write(changed[at], join(incoming[at]));
  }
}
