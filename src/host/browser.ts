/** `#host` in a browser: no disk, no variables and no other programs. The bundle holds the files that ship. */
import { sha256 as hasher } from "@noble/hashes/sha2";
import * as path from "pathe";
import * as headerReader from "../c/header.ts";
import type { EnvironmentVariables, FileSystem, Processes } from "./api.ts";

export { bytesToHex as hexText, hexToBytes as hexBytes } from "@noble/hashes/utils";
export { basename, dirname, extname, isAbsolute, join } from "pathe";

/** The build defines it: each file's text by its path. */
declare const SHIPPED_FILES: Readonly<Record<string, string>>;

export const PLATFORM = "browser";
export const ARCH = "js";

export const environmentVariables = (): EnvironmentVariables => ({});
export const currentFolder = (): string => "/";
export const now = (): number => performance.now();

export const sep = "/";
export const delimiter = ":";
export const resolve = (...paths: string[]): string => path.resolve(currentFolder(), ...paths);
export const relative = (from: string, to: string): string => path.relative(resolve(from), resolve(to));
export const posix = { normalize: path.normalize };

function missing(file: string): never {
  throw Object.assign(new Error(`no such file: ${file}`), { code: "ENOENT" });
}

export const diskFileSystem: FileSystem = { isInMemory: true, stat: () => null, readFile: missing, realPath: resolve };
export const exists = (_path: string): boolean => false;
export const isExecutableFile = exists;
export const fileStamp = missing;
export const importFile = async (file: string): Promise<never> => missing(file);

export const shippedFolder = (): string => ".";

export function hasShipped(file: string): boolean {
  return Object.hasOwn(SHIPPED_FILES, file) || listShipped(file).length > 0;
}

export function listShipped(folder: string): string[] {
  const inside = Object.keys(SHIPPED_FILES).filter((file) => file.startsWith(`${folder}/`));
  return [...new Set(inside.map((file) => file.slice(folder.length + 1).split("/")[0]))];
}

export function readShipped(file: string): string {
  return SHIPPED_FILES[file] ?? missing(file);
}

export function requireShipped(file: string): unknown {
  return file === "dist/cli/c-header.cjs" ? headerReader : missing(file);
}

export function settled<Value>(pending: Value | Promise<Value>): Promise<Value> {
  return Promise.resolve(pending);
}

export function loadProcesses(): Promise<Processes> {
  return Promise.reject(new Error("a browser has no disk, and cannot start programs"));
}

export const utf8Bytes = (text: string): Uint8Array => new TextEncoder().encode(text);
export const utf8Text = (bytes: Uint8Array): string => new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
export const copyBytes = (bytes: Uint8Array): Uint8Array => new Uint8Array(bytes);

export function latin1Bytes(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** The "latin1" of `TextDecoder` is Windows-1252, so each byte is widened to a code unit. */
export function latin1Text(bytes: Uint8Array): string {
  return new TextDecoder("utf-16le").decode(new Uint16Array(bytes));
}

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  const whole = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function sha256(parts: Iterable<string | Uint8Array>): Uint8Array {
  const hash = hasher.create();
  for (const part of parts) hash.update(part);
  return hash.digest();
}
