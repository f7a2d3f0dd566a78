/** A handle names a node by its id, or by a part of it. */
import { groupBy } from "./subsequence.ts";

/** Longer than it must be today, so that it is likely still to name one node after some patches. */
const SHORT_LENGTH = 4;
const MAX_AMBIGUOUS = 500;

function segmentOf(id: string): string {
  return id.slice(Math.max(id.indexOf("_"), 0) + 1);
}

/** The ids that the first rule with any match gives. More than one is an ambiguous handle. */
export function resolveHandle(handle: string, ids: readonly string[]): string[] {
  if (!handle.startsWith("#") || handle === "#") return [];
  const text = handle.slice(1);
  const [head, tail] = text.split("..");
  const rules: ((id: string) => boolean)[] = [
    (id) => id === handle,
    (id) => segmentOf(id) === text,
    (id) => segmentOf(id).startsWith(text),
    (id) => tail !== undefined && segmentOf(id).startsWith(head) && segmentOf(id).slice(head.length).endsWith(tail),
  ];
  for (const rule of rules) {
    const found = ids.filter(rule);
    if (found.length > 0) return found;
  }
  return [];
}

/** The id whose segment starts most like the handle's. */
export function nearestId(handle: string, ids: readonly string[]): string | undefined {
  const wanted = segmentOf(handle);
  for (let length = Math.min(wanted.length, 16); length > 0; length--) {
    const found = ids.find((id) => segmentOf(id).startsWith(wanted.slice(0, length)));
    if (found !== undefined) return found;
  }
  return undefined;
}

/** Returns what gives a short handle for each of these ids. */
export function shortHandles(ids: readonly string[]): (id: string) => string {
  const startOf = (id: string): string => segmentOf(id).slice(0, SHORT_LENGTH);
  const groups = groupBy(ids, startOf);
  return (id) => {
    const [segment, rivals] = [segmentOf(id), groups.get(startOf(id)) ?? []];
    // With an underscore, a short form could be the whole id of a node in another group.
    if (segment.includes("_") || rivals.length > MAX_AMBIGUOUS) return id;
    const forms = [startOf(id), `${startOf(id)}..${segment.slice(-SHORT_LENGTH)}`, segment].map((form) => `#${form}`);
    return forms.find((form) => resolveHandle(form, rivals).join() === id) ?? id;
  };
}
