/** Phrases that many diagnostics share. */
import { nearest } from "../diagnostics/spelling.ts";
import type { Details } from "./context.ts";
import { type Type, typeName } from "./types.ts";

/** A longer list is not worth reading. */
const MAX_LISTED = 8;

export function quoted(type: Type): string {
  return `'${typeName(type)}'`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(names: readonly string[]): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `'${name}'`);
  return shown.join(", ") + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "");
}

/** Suggests the candidate that `name` is most likely a misspelling of, or else gives the help `otherwise`. */
export function didYouMean(name: string, candidates: Iterable<string>, otherwise?: string): Details {
  const best = nearest(name, candidates, Math.min(Math.floor(name.length / 3), 3));
  const help = best === null ? otherwise : `did you mean '${best}'?`;
  return help === undefined ? { unknown: name } : { unknown: name, help };
}
