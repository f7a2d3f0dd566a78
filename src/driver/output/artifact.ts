/**
 * Writes artifacts whole or not at all: each goes to a temporary file beside its place, and all are renamed once all
 * are complete. No input is ever replaced, under whatever name or link it is reached.
 */
import {
  type BigIntStats,
  existsSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { Failure, fail, reasonOf } from "../../backend/failure.ts";
import type { HostServices } from "../../backend/host-services.ts";
import { makeFolders } from "../../host/folders.ts";
import { replaceFile, temporaryName } from "./replace.ts";

export interface OutputFile {
  /** As the user would type it. */
  readonly path: string;
  readonly bytes: Uint8Array;
  readonly executable: boolean;
}

const HELP = "choose another path with --out";

/** `inputs` are the files that the command has read. */
export function writeArtifacts(
  files: readonly OutputFile[],
  inputs: readonly string[],
  { directory, interrupts }: HostServices,
  help = HELP,
): void {
  const staged: { readonly file: OutputFile; readonly temporary: string; readonly destination: string }[] = [];
  const newFolders: string[] = [];
  const discard = (): void => {
    for (const { temporary } of staged) rmSync(temporary, { force: true });
    for (const folder of newFolders.toReversed()) removeIfEmpty(folder);
  };
  let release: (() => void) | undefined;
  try {
    for (const file of files) {
      writing(file, help, () => {
        if (isWindowsNull(file.path)) return;
        const path = resolve(directory, file.path);
        const existing = factsOf(path);
        refuseToReplace(file.path, existing, inputs, directory);
        // A device or a pipe, such as /dev/null, takes the bytes and must itself stay.
        if (existing !== undefined && !existing.isFile()) return writeFileSync(path, file.bytes);
        if (existing === undefined) newFolders.push(...makeFolders(dirname(path)));
        const destination = existing === undefined ? path : realpathSync.native(path);
        const temporary = temporaryName(destination, "tmp");
        release ??= interrupts.protect(discard);
        staged.push({ file, temporary, destination });
        writeFileSync(temporary, file.bytes, { flag: "wx", mode: file.executable ? 0o777 : 0o666 });
      });
    }
    for (const { file, temporary, destination } of staged)
      writing(file, help, () => replaceFile(temporary, destination));
  } catch (error) {
    discard();
    throw error;
  } finally {
    release?.();
  }
}

/** Whether the path names a device or a pipe, whose name takes no suffix. */
export function isDevice(path: string): boolean {
  if (isWindowsNull(path)) return true;
  const facts = existsSync(path) ? statSync(path) : undefined;
  return facts !== undefined && !facts.isFile() && !facts.isDirectory();
}

/** Node would make a file of this name, which other programs could not remove. */
function isWindowsNull(path: string): boolean {
  return process.platform === "win32" && path.toUpperCase() === "NUL";
}

/** On Windows, file ids are past 2^53, where a number takes neighbours for the same. */
function factsOf(path: string): BigIntStats | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false });
}

function isSameFile(input: string, output: string, { dev, ino }: BigIntStats): boolean {
  const facts = factsOf(input);
  if (facts?.ino !== ino || facts.dev !== dev) return false;
  // Some network drives give every file the id 0.
  return ino !== 0n || realpathSync.native(input) === realpathSync.native(output);
}

function refuseToReplace(
  path: string,
  existing: BigIntStats | undefined,
  inputs: readonly string[],
  directory: string,
): void {
  if (path === "") fail("BLD002", "the path after --out is empty", { help: "give --out the path of a file" });
  if (existing?.isDirectory() || path.endsWith("/") || path.endsWith(sep)) {
    fail("BLD002", `cannot write '${path}': it names a folder`, { help: "give --out the path of a file" });
  }
  if (!existing?.isFile()) return;
  for (const input of inputs) {
    if (isSameFile(resolve(directory, input), resolve(directory, path), existing)) {
      fail("BLD002", `cannot write '${path}': it would replace the input '${input}'`, { help: HELP });
    }
  }
  // One slip of the keyboard, as in `--out *.0`, must not cost a source file that this program does not use.
  if (path.endsWith(".0") && isText(resolve(directory, path))) {
    fail("BLD002", `cannot write '${path}': it would replace a source file`, { help: HELP });
  }
}

/** An earlier artifact, such as `tool-1.0`, is not. */
function isText(path: string): boolean {
  return !readFileSync(path).includes(0);
}

function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch {
    // Another build has put its artifact there.
  }
}

function writing(file: OutputFile, help: string, step: () => void): void {
  try {
    step();
  } catch (error) {
    if (error instanceof Failure) throw error;
    fail("BLD002", `cannot write '${file.path}': ${reasonOf(error)}`, { help });
  }
}
