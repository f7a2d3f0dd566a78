/**
 * Replaces files, all or none. Each is written beside its place and flushed, and only when all are complete are they
 * renamed, in their order. A process that is killed leaves each file either old or new.
 */
import * as fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { fail, isSystemError, reasonOf } from "../../backend/failure.ts";
import type { Code } from "../../diagnostics/diagnostic.ts";
import { makeFolders } from "../../host/folders.ts";
import { retryWhileInUse } from "./replace.ts";

export interface Replacement {
  readonly path: string;
  readonly bytes: Uint8Array;
  /** The file whose permissions it gets, if that exists. By default the one that it replaces. */
  readonly modeOf?: string;
}

interface Staged {
  readonly path: string;
  /** With links followed, so that a link stays one. */
  readonly destination: string;
  readonly temporary: string;
  /** What to put back if a later file fails. */
  readonly previous: Buffer | null;
}

/**
 * `confirm` is called just before the renames, by a writer that holds the lock. Its temporary files have fixed names,
 * so those of a killed process are taken up by the next.
 */
export function replaceFiles(files: readonly Replacement[], code: Code, confirm?: () => void): void {
  const staged: Staged[] = [];
  const renamed: Staged[] = [];
  const newFolders: string[] = [];
  let current = "";
  try {
    for (const file of files) {
      current = file.path;
      newFolders.push(...makeFolders(dirname(file.path)));
      const exists = fs.existsSync(file.path);
      const destination = exists ? fs.realpathSync.native(file.path) : file.path;
      const temporary = join(dirname(destination), `.${basename(destination)}.${confirm ? "zero" : process.pid}.tmp`);
      const previous = exists && file !== files.at(-1) ? fs.readFileSync(destination) : null;
      staged.push({ path: file.path, destination, temporary, previous });
      writeFlushed(temporary, file.bytes, file.modeOf ?? destination);
    }
    confirm?.();
    for (const file of staged) {
      current = file.path;
      rename(file.temporary, file.destination);
      renamed.push(file);
    }
  } catch (error) {
    for (const { temporary } of staged) ignoringFailure(() => fs.unlinkSync(temporary));
    // Backups come first, so they stay if a file cannot be put back.
    const isRestored = ignoringFailure(() => renamed.reverse().forEach(restore));
    for (const folder of newFolders.reverse()) ignoringFailure(() => fs.rmdirSync(folder));
    if (!isSystemError(error)) throw error;
    const help = isRestored ? "no file was changed" : "the files before it were written, and could not be put back";
    fail(code, `cannot write '${current}': ${reasonOf(error)}`, { path: current, help });
  }
}

function restore({ destination, temporary, previous }: Staged): void {
  if (previous === null) fs.unlinkSync(destination);
  else {
    writeFlushed(temporary, previous, destination);
    rename(temporary, destination);
  }
}

function writeFlushed(path: string, bytes: Uint8Array, modeOf: string): void {
  const mode = fs.statSync(modeOf, { throwIfNoEntry: false })?.mode;
  fs.rmSync(path, { force: true });
  const descriptor = fs.openSync(path, "wx", mode === undefined ? 0o666 : 0o600);
  try {
    fs.writeFileSync(descriptor, bytes);
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
  // Some file systems have no permissions to set.
  if (mode !== undefined) ignoringFailure(() => fs.chmodSync(path, mode & 0o777));
}

function rename(from: string, to: string): void {
  retryWhileInUse(() => fs.renameSync(from, to));
}

/** For tidying up, which must not hide the failure that called for it. Returns whether the step went well. */
export function ignoringFailure(step: () => void): boolean {
  try {
    step();
    return true;
  } catch {
    return false;
  }
}
