/**
 * Puts a finished file in another's place. It never writes into the old one: macOS keeps a signature with the inode,
 * and kills a program that was changed in place.
 */
import { existsSync, readdirSync, renameSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";

const RETRIES = 40;
const RETRY_MS = 25;

/** A name beside `place` that nothing has. */
export function temporaryName(destination: string, suffix: "tmp" | "old"): string {
  return join(dirname(destination), `.zero-${process.pid}-${Math.random().toString(36).slice(2)}.${suffix}`);
}

export function replaceFile(finished: string, destination: string): void {
  if (process.platform === "win32") replaceOnWindows(finished, destination);
  else renameSync(finished, destination);
}

function replaceOnWindows(finished: string, destination: string): void {
  retryWhileInUse(() => renameOverRunning(finished, destination));
  removeOldFiles(dirname(destination));
}

/** On Windows a file cannot be replaced while a reader or a virus scanner has it open, which is soon over. */
export function retryWhileInUse(rename: () => void): void {
  for (let retries = RETRIES; ; retries--) {
    try {
      rename();
      return;
    } catch (error) {
      if (retries === 0 || !isInUse(error)) throw error;
      sleep(RETRY_MS);
    }
  }
}

export function sleep(ms: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
}

/** A running executable can be neither replaced nor removed, but it can be renamed. */
function renameOverRunning(finished: string, destination: string): void {
  try {
    renameSync(finished, destination);
  } catch (error) {
    if (!isInUse(error) || !existsSync(destination)) throw error;
    const old = temporaryName(destination, "old");
    renameSync(destination, old);
    try {
      renameSync(finished, destination);
    } catch (again) {
      renameSync(old, destination);
      throw again;
    }
  }
}

function isInUse(error: unknown): boolean {
  return ["EPERM", "EACCES", "EBUSY"].includes((error as NodeJS.ErrnoException).code ?? "");
}

function removeOldFiles(folder: string): void {
  try {
    const names = readdirSync(folder).filter((name) => /^\.zero-\d+-\w*\.old$/.test(name));
    for (const name of names) unlinkIfIdle(join(folder, name));
  } catch {
    // A folder that can be written need not be one that can be listed.
  }
}

function unlinkIfIdle(path: string): void {
  try {
    unlinkSync(path);
  } catch {
    // It still runs, so a later build removes it.
  }
}
