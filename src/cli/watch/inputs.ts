/**
 * The files that one run of a command looked at, or looked for, and the wait for one of them to change. Events only say
 * when to look: a change is a stamp that differs, so a file may be rewritten, renamed over, created or deleted.
 */
import { existsSync, type FSWatcher, realpathSync, statSync, watch } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { FileSystem } from "../../driver/session.ts";

/** A save may take several steps, and a checkout many files. */
const SETTLE_MS = 8;
/** Network and container mounts send no events. */
const POLL_MS = 500;

function stampOf(path: string): string {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    if (stats === undefined) return "absent";
    return stats.isFile() ? [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "no file";
  } catch {
    return "unreachable";
  }
}

export class Inputs {
  /** Each from before the command saw the file, so that an edit during a build is not missed. */
  private readonly stamps = new Map<string, string>();
  /** Files that were only met in a listing. A test may well write those. */
  private readonly bystanders = new Set<string>();
  private readonly watchers = new Map<string, FSWatcher | null>();
  private wake: () => void = () => {};
  private hasChanged = false;

  get isEmpty(): boolean {
    return this.stamps.size === 0;
  }

  /** The same host, which notes what it is asked. */
  record(fileSystem: FileSystem): FileSystem {
    return {
      ...fileSystem,
      stat: (path) => {
        if (!this.bystanders.has(resolve(path))) this.add(path);
        return fileSystem.stat(path);
      },
      readFile: (path) => {
        this.add(path);
        return fileSystem.readFile(path);
      },
      list: (folder) => {
        const names = fileSystem.list?.(folder) ?? [];
        for (const name of names) this.bystanders.add(resolve(join(folder, name)));
        return names;
      },
    };
  }

  /** Gives a path that has changed, once all have come to rest. */
  async changed(): Promise<string> {
    const poll = setInterval(() => this.wake(), POLL_MS);
    let found: string | undefined;
    while (found === undefined) {
      await new Promise<void>((wake) => {
        this.wake = wake;
      });
      found = [...this.stamps].find(([path, stamp]) => stampOf(path) !== stamp)?.[0];
    }
    this.hasChanged = true;
    clearInterval(poll);
    for (const watcher of this.watchers.values()) watcher?.close();
    const all = (): string => [...this.stamps.keys()].map(stampOf).join(" ");
    for (let before = "", now = all(); before !== now; [before, now] = [now, all()]) await sleep(SETTLE_MS);
    return found;
  }

  private add(given: string): void {
    const path = resolve(given);
    if (this.stamps.has(path)) return;
    if (!this.hasChanged) this.watchFolderOf(path);
    this.stamps.set(path, stampOf(path));
  }

  /** The folder, as a watch on a file ends when an editor renames another over it. */
  private watchFolderOf(path: string): void {
    let folder = dirname(path);
    try {
      if (existsSync(path)) folder = dirname(realpathSync.native(path));
      while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
      if (this.watchers.has(folder)) return;
      const wake = (): void => this.wake();
      this.watchers.set(folder, watch(folder, { persistent: false }, wake).on("error", wake));
    } catch {
      this.watchers.set(folder, null);
    }
  }
}
