/** The real files, clocks and entropy of the machine, for the interpreter. */
import { randomFillSync } from "node:crypto";
import * as fs from "node:fs";
import { isAbsolute } from "node:path";
import { ClockKind, FileKind, OpenMode, RuntimeError } from "../runtime.ts";
import { folderLister } from "./listings.ts";
import type { SystemInterface } from "./system.ts";

const ERRORS: Readonly<Record<string, RuntimeError>> = {
  ENOENT: RuntimeError.NotFound,
  ENOTDIR: RuntimeError.NotFound,
  EEXIST: RuntimeError.Exists,
  ENOTEMPTY: RuntimeError.Exists,
  EACCES: RuntimeError.Permission,
  EPERM: RuntimeError.Permission,
  EROFS: RuntimeError.Permission,
  ENOSPC: RuntimeError.NoSpace,
  EDQUOT: RuntimeError.NoSpace,
  EFBIG: RuntimeError.TooLarge,
  ENAMETOOLONG: RuntimeError.TooLarge,
};

/** Indexed by `OpenMode`. */
const OPEN_FLAGS = ["r", "w", "a", "wx"];

interface OpenFile {
  readonly descriptor: number;
  /** Node cannot seek, so reads and writes name their place. Null for a file that is appended to, or is a stream. */
  position: number | null;
}

/** The action's result, where nothing counts as 0, or its negated error. */
function attempt<Result>(action: () => Result): NonNullable<Result> | number {
  try {
    return action() ?? 0;
  } catch (error) {
    return -(ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? RuntimeError.Io);
  }
}

function status(action: () => void): number {
  return attempt(action) as number;
}

/** Systems refuse a folder with different errors, and the interpreter gives Linux's on all. */
function removeFile(path: Buffer): number | undefined {
  return fs.lstatSync(path).isDirectory() ? -RuntimeError.Io : void fs.unlinkSync(path);
}

/** Relative paths start at `folder`, so that the process's own folder need not change. */
export function nodeSystem(folder: string): SystemInterface {
  const files: (OpenFile | undefined)[] = [];
  const list = folderLister();
  const locate = (path: Buffer): Buffer =>
    path.length === 0 || isAbsolute(path.toString()) ? path : Buffer.concat([Buffer.from(`${folder}/`), path]);
  const withFile = (handle: number, action: (file: OpenFile) => unknown): number => {
    const file = files[handle];
    return file === undefined ? -RuntimeError.Io : status(() => action(file));
  };
  const advance = (file: OpenFile, count: number): number => {
    if (file.position !== null) file.position += count;
    return count;
  };
  return {
    folder,
    open: (path, mode) =>
      attempt(() => {
        const descriptor = fs.openSync(locate(path), OPEN_FLAGS[mode]);
        const seekable = mode !== OpenMode.Append && fs.fstatSync(descriptor).isFile();
        let handle = 3;
        while (files[handle] !== undefined) handle++;
        files[handle] = { descriptor, position: seekable ? 0 : null };
        return handle;
      }),
    close: (handle) =>
      withFile(handle, (file) => {
        files[handle] = undefined;
        fs.closeSync(file.descriptor);
      }),
    read: (handle, buffer) =>
      withFile(handle, (file) => advance(file, fs.readSync(file.descriptor, buffer, 0, buffer.length, file.position))),
    write: (handle, bytes) =>
      withFile(handle, (file) => advance(file, fs.writeSync(file.descriptor, bytes, 0, bytes.length, file.position))),
    seek: (handle, offset) =>
      withFile(handle, (file) => {
        if (offset < 0) return -RuntimeError.Io;
        if (file.position !== null) file.position = offset;
        return 0;
      }),
    fileSize: (handle) => withFile(handle, (file) => fs.fstatSync(file.descriptor).size),
    sync: (handle) => withFile(handle, (file) => fs.fsyncSync(file.descriptor)),
    pathKind: (path) =>
      attempt(() => {
        const facts = fs.statSync(locate(path));
        if (facts.isDirectory()) return FileKind.Directory;
        return facts.isFile() ? FileKind.File : FileKind.Other;
      }),
    isLink: (path) => attempt(() => fs.lstatSync(locate(path)).isSymbolicLink()) === true,
    remove: (path) => status(() => removeFile(locate(path))),
    makeDir: (path) => status(() => fs.mkdirSync(locate(path))),
    removeDir: (path) => status(() => fs.rmdirSync(locate(path))),
    rename: (path, newPath) => status(() => fs.renameSync(locate(path), locate(newPath))),
    list: (path) => attempt(() => list(locate(path))),
    clock: (kind) => (kind === ClockKind.Wall ? BigInt(Date.now()) * 1_000_000n : process.hrtime.bigint()),
    sleep(nanoseconds) {
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, Math.ceil(Number(nanoseconds) / 1e6));
    },
    random(buffer) {
      randomFillSync(buffer);
    },
    finish() {
      for (const file of files.splice(0)) if (file !== undefined) fs.closeSync(file.descriptor);
    },
  };
}
