/** The feature `folders`. A listing holds the names from when it was opened, and leaves their kinds to `entry_kind`. */
import { EntryKind, RuntimeError } from "../runtime.ts";
import type { Provider, RunContext } from "./provider.ts";

export function folderCalls(host: RunContext): Provider {
  const listings = new Map<bigint, Iterator<Buffer, undefined>>();
  let latest = 0n;
  return {
    folder_open([pointer, length]) {
      const names = host.system.list(host.path(pointer, length));
      if (typeof names === "number") return names;
      listings.set(++latest, names.values());
      return latest;
    },
    folder_next([listing, pointer, capacity]) {
      const names = listings.get(listing);
      if (names === undefined) return -RuntimeError.Io;
      const name = names.next().value;
      if (name === undefined) return 0;
      if (name.length >= capacity) return -RuntimeError.TooLarge;
      host.memory.range(pointer, capacity, true).set([EntryKind.Unknown, ...name]);
      return 1 + name.length;
    },
    folder_close: ([listing]) => (listings.delete(listing) ? 0 : -RuntimeError.Io),
    entry_kind([pointer, length]) {
      const path = host.path(pointer, length);
      return host.system.isLink?.(path) ? EntryKind.Link : host.system.pathKind(path);
    },
  };
}
