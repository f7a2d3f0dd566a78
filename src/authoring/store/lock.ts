/**
 * One writer at a time for a package. Node has no locks of the system, so each writer puts a claim, a file with a name
 * of its own, into `.zero/lock`, and holds the lock if it then finds no other. Of two that come at once, at least one
 * sees the other and steps back. Removing the claim of a dead process cannot remove a live one, as names never repeat.
 */
import { existsSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { fail, isSystemError, reasonOf } from "../../backend/failure.ts";
import { sleep } from "../../driver/output/replace.ts";
import { ignoringFailure } from "../../driver/output/replace-files.ts";
import { makeFolders } from "../../host/folders.ts";

/** A process on another machine cannot be asked whether it lives, and a dead one's id may have gone to another. */
const ABANDONED_MS = 2 * 60_000;
const NOTICE_MS = 3000;
const MAX_BACKOFF_MS = 100;
const MAX_VANISHED = 100;

export interface Lock {
  /** Fails if the lock was taken over, as from a process that was suspended for minutes. */
  confirm(): void;
}

export function withLock<Result>(root: string, note: (text: string) => void, work: (lock: Lock) => Result): Result {
  const folder = join(root, ".zero", "lock");
  const machine = hostname().replace(/[^\w.]/g, "_");
  const claim = join(folder, `${process.pid}-${Math.random().toString(36).slice(2)}-${machine}`);
  try {
    acquire(claim, machine, note);
    return work({
      confirm() {
        if (!existsSync(claim)) fail("RGP004", "another command has taken over the lock", { help: "run this again" });
      },
    });
  } finally {
    ignoringFailure(() => {
      rmSync(claim, { force: true });
      rmdirSync(folder);
      rmdirSync(dirname(folder));
    });
  }
}

function acquire(claim: string, machine: string, note: (text: string) => void): void {
  const folder = dirname(claim);
  let noticeAt = Date.now() + NOTICE_MS;
  for (let attempt = 1, vanished = 0; ; attempt++) {
    try {
      makeFolders(folder);
      writeFileSync(claim, "");
      const others = readdirSync(folder).filter((name) => join(folder, name) !== claim);
      const rival = others.find((name) => isLive(join(folder, name), name, machine));
      if (rival === undefined) return;
      rmSync(claim);
      if (Date.now() > noticeAt) {
        note(`waiting for the process that holds '${join(folder, rival)}'`);
        noticeAt = Number.POSITIVE_INFINITY;
      }
    } catch (error) {
      // The last writer removes the folder. Windows refuses entry to one that is being removed.
      const mayPass = isSystemError(error) && (error.code === "ENOENT" || error.code === "EPERM");
      if (!mayPass || ++vanished > MAX_VANISHED) fail("RGP004", `cannot lock '${folder}': ${reasonOf(error)}`);
    }
    sleep(Math.random() * Math.min(attempt * 5, MAX_BACKOFF_MS));
  }
}

/** Removes the claim if it is not. */
function isLive(path: string, name: string, machine: string): boolean {
  const [, pid, owner] = /^(\d+)-\w*-(.*)$/.exec(name) ?? [];
  const stats = pid === undefined ? undefined : statSync(path, { throwIfNoEntry: false });
  if (stats === undefined) return false;
  const isRecent = Math.abs(Date.now() - stats.mtimeMs) < ABANDONED_MS;
  if (isRecent && (owner !== machine || isRunning(Number(pid)))) return true;
  rmSync(path, { force: true });
  return false;
}

function isRunning(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return isSystemError(error) && error.code === "EPERM";
  }
}
