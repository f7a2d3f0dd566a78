/** Reading through a host, with its failures put into plain words. */
import { latin1Text } from "#host";
import type { Code, Diagnostic } from "../diagnostics/diagnostic.ts";
import type { FileStat, FileSystem } from "./file-system.ts";

/** Thrown inside this folder when loading cannot go on. Its entry points catch it. */
export class LoadError extends Error {
  readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(diagnostic.message);
    this.diagnostic = diagnostic;
  }
}

/** Refuses a file as a whole. */
export function refuse(code: Code, path: string, message: string, help?: string): never {
  throw new LoadError({ code, range: null, path, message, help });
}

/** Runs `step`, and turns its refusal into a diagnostic and null. */
export function attempt<T>(diagnostics: Diagnostic[], step: () => T): T | null {
  try {
    return step();
  } catch (error) {
    if (!(error instanceof LoadError)) throw error;
    diagnostics.push(error.diagnostic);
    return null;
  }
}

const REASONS: Readonly<Record<string, string>> = {
  EACCES: "permission denied",
  EPERM: "permission denied",
  ENOENT: "there is no such file",
  ELOOP: "its symbolic links form a loop",
  EIO: "the device reported an error",
};

/** These say that nothing can be at the path. */
const ABSENT = new Set(["ENOTDIR", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"]);

function errorCode(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}

function refuseUnreadable(code: Code, path: string, error: unknown): never {
  const reason = REASONS[errorCode(error)] ?? (error instanceof Error ? error.message : String(error));
  refuse(code, path, `cannot read '${path}': ${reason}`);
}

export class FileReader {
  /** Every file that was read. */
  readonly read = new Set<string>();
  private readonly fileSystem: FileSystem;

  constructor(fileSystem: FileSystem) {
    this.fileSystem = fileSystem;
  }

  stat(path: string): FileStat | null {
    try {
      return this.fileSystem.stat(path);
    } catch (error) {
      return ABSENT.has(errorCode(error)) ? null : refuseUnreadable("BLD002", path, error);
    }
  }

  isFile(path: string): boolean {
    return this.stat(path)?.kind === "file";
  }

  list(folder: string): string[] {
    try {
      return this.fileSystem.list?.(folder).sort() ?? [];
    } catch (error) {
      refuseUnreadable("BLD002", folder, error);
    }
  }

  realPath(path: string): string {
    try {
      return this.fileSystem.realPath(path);
    } catch (error) {
      refuseUnreadable("BLD002", path, error);
    }
  }

  /** The file's content, one character per byte. */
  bytes(path: string, limit: number, code: Code = "BLD002"): string {
    const size = this.stat(path)?.size ?? 0;
    if (size > limit) refuse(code, path, `'${path}' is too large: it has ${size} bytes, and the limit is ${limit}`);
    try {
      const content = this.fileSystem.readFile(path);
      this.read.add(path);
      return latin1Text(content);
    } catch (error) {
      refuseUnreadable(code, path, error);
    }
  }
}
