/** `#host` under Node. Every command loads it, so what only some need is loaded on first use. */
import { accessSync, constants, existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import type { EnvironmentVariables, FileSystem, Processes } from "./api.ts";
import { ROOT } from "./root.ts";

export { basename, delimiter, dirname, extname, isAbsolute, join, posix, relative, resolve, sep } from "node:path";

let required: NodeJS.Require | undefined;

function load<Exports>(id: string): Exports {
  required ??= createRequire(ROOT);
  return required(id);
}

export const PLATFORM: string = process.platform;
export const ARCH: string = process.arch;

export function environmentVariables(): EnvironmentVariables {
  return process.env;
}

export function currentFolder(): string {
  return process.cwd();
}

/** The global `performance` would take a millisecond to load. */
export function now(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

export const diskFileSystem: FileSystem = {
  stat(path) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats === undefined) return null;
    return { kind: stats.isFile() ? "file" : stats.isDirectory() ? "directory" : "other", size: stats.size };
  },
  readFile: (path) => readFileSync(path),
  list: (folder) => readdirSync(folder),
  realPath: (path) => realpathSync.native(path),
};

export function exists(path: string): boolean {
  return existsSync(path);
}

export function isExecutableFile(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function fileStamp(path: string): string {
  const { ino, size, mtimeNs } = statSync(path, { bigint: true });
  return [path, ino, size, mtimeNs].join(":");
}

export function shippedFolder(): string {
  return resolve(ROOT);
}

export function hasShipped(path: string): boolean {
  return statSync(join(ROOT, path), { throwIfNoEntry: false }) !== undefined;
}

export function listShipped(folder: string): string[] {
  return readdirSync(join(ROOT, folder));
}

export function readShipped(path: string): string {
  return readFileSync(join(ROOT, path), "latin1");
}

export function requireShipped(path: string): unknown {
  return load(join(ROOT, path));
}

export async function importFile(path: string): Promise<{ readonly default?: unknown }> {
  return (await import("./import-module.ts")).importModule(path);
}

/** They share one listener, as Node prints a warning for more than ten. */
const waiting = new Set<(error: Error) => void>();

function giveUp(): void {
  // New work keeps the process alive, so that `beforeExit` can come again.
  for (const fail of waiting) setImmediate(fail, new Error("it waits for a promise that can never settle"));
}

/** Node would end there in silence, with the status 0. */
export function settled<Value>(pending: Value | Promise<Value>): Promise<Value> {
  let reject: (error: Error) => void;
  return new Promise<Value>((succeed, fail) => {
    reject = fail;
    if (waiting.add(fail).size === 1) process.on("beforeExit", giveUp);
    Promise.resolve(pending).then(succeed, fail);
  }).finally(() => {
    waiting.delete(reject);
    if (waiting.size === 0) process.off("beforeExit", giveUp);
  });
}

export function loadProcesses(): Promise<Processes> {
  return import("./processes.ts");
}

function viewOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

export const utf8Bytes = (text: string): Uint8Array => Buffer.from(text);
export const utf8Text = (bytes: Uint8Array): string => viewOf(bytes).toString();
export const latin1Bytes = (text: string): Uint8Array => Buffer.from(text, "latin1");
export const latin1Text = (bytes: Uint8Array): string => viewOf(bytes).toString("latin1");
export const hexBytes = (digits: string): Uint8Array => Buffer.from(digits, "hex");
export const hexText = (bytes: Uint8Array): string => viewOf(bytes).toString("hex");
export const concatBytes = (parts: readonly Uint8Array[]): Uint8Array => Buffer.concat(parts);
export const copyBytes = (bytes: Uint8Array): Uint8Array => viewOf(new Uint8Array(bytes));

export function sha256(parts: Iterable<string | Uint8Array>): Uint8Array {
  // Required here, as importing it would add milliseconds to every build.
  const { createHash }: typeof import("node:crypto") = load("node:crypto");
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part);
  return hash.digest();
}
