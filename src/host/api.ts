/**
 * All that the compiler asks of the world around it. `#host` is `node.ts`, or `browser.ts` in a bundle for browsers.
 * It is a module and not an object, so that a bundle holds only the parts that it uses.
 */

export type EnvironmentVariables = Readonly<Record<string, string | undefined>>;

export interface FileStat {
  /** `other` is a device, a pipe or a socket, which might never end. */
  readonly kind: "file" | "directory" | "other";
  readonly size: number;
}

/** Paths are absolute, or relative to the current folder. A method may throw what `node:fs` would. */
export interface FileSystem {
  /** Whether other programs cannot see its files. */
  readonly isInMemory?: boolean;
  /** Null if nothing is there. */
  stat(path: string): FileStat | null;
  readFile(path: string): Uint8Array;
  /** The names in a folder. Only the commands that go over a whole package ask. */
  list?(folder: string): string[];
  /** The one absolute spelling of an existing path, with links followed. */
  realPath(path: string): string;
}

export interface HostModule extends Paths, Encodings {
  /** As Node names them. */
  readonly PLATFORM: string;
  readonly ARCH: string;
  environmentVariables(): EnvironmentVariables;
  currentFolder(): string;
  /** In milliseconds, from any start. */
  now(): number;

  readonly diskFileSystem: FileSystem;
  /** Follows links, and never throws. */
  exists(path: string): boolean;
  isExecutableFile(path: string): boolean;
  /** Changes whenever the file does. */
  fileStamp(path: string): string;

  /** The files that ship with the compiler, by their paths from its root: the library and the runtimes. */
  hasShipped(path: string): boolean;
  /** That root, as another program would find it. */
  shippedFolder(): string;
  listShipped(folder: string): string[];
  /** One character per byte. */
  readShipped(path: string): string;
  /** Runs a script that the build has made. */
  requireShipped(path: string): unknown;

  /** The module of an installed backend. */
  importFile(path: string): Promise<{ readonly default?: unknown }>;
  /** Rejects, where the host can tell, once nothing is left that could settle `pending`. */
  settled<Value>(pending: Value | Promise<Value>): Promise<Value>;
  /** Rejects where no program can be started. A direct build never asks. */
  loadProcesses(): Promise<Processes>;
}

/** As in `node:path`. */
interface Paths {
  readonly sep: string;
  readonly delimiter: string;
  basename(path: string, suffix?: string): string;
  dirname(path: string): string;
  extname(path: string): string;
  isAbsolute(path: string): boolean;
  join(...paths: string[]): string;
  relative(from: string, to: string): string;
  resolve(...paths: string[]): string;
  readonly posix: { normalize(path: string): string };
}

/** Under Node, the bytes that these give are a `Buffer`, whose conversions are the quickest. */
interface Encodings {
  utf8Bytes(text: string): Uint8Array;
  /** Keeps a byte order mark. */
  utf8Text(bytes: Uint8Array): string;
  /** These two take one character for one byte. */
  latin1Bytes(text: string): Uint8Array;
  latin1Text(bytes: Uint8Array): string;
  hexBytes(digits: string): Uint8Array;
  hexText(bytes: Uint8Array): string;
  concatBytes(parts: readonly Uint8Array[]): Uint8Array;
  /** A copy that fills a buffer of its own. */
  copyBytes(bytes: Uint8Array): Uint8Array;
  sha256(parts: Iterable<string | Uint8Array>): Uint8Array;
}

/** Other programs, and the files that they are given and that they make. */
export interface Processes {
  /** With `shell`, `command` is a whole command line. */
  start(command: string, args: readonly string[], options: StartOptions): Child;
  temporaryFolder(): string;
  removeFolder(path: string): void;
  writeFile(path: string, contents: string | Uint8Array): void;
  /** The bytes that `produce` gave for this key before, as `folder` keeps them, or else new ones. */
  cached(folder: string, key: readonly unknown[], produce: () => Promise<Uint8Array>): Promise<Uint8Array>;
  /** The processor's features in V8's words, such as `AVX2=1`. Null if they cannot be told. */
  cpuFeatures(): string[] | null;
}

export interface StartOptions {
  readonly cwd: string;
  readonly env: EnvironmentVariables;
  readonly shell: boolean;
  readonly input: string | Uint8Array | undefined;
}

export interface Child {
  kill(): void;
  /** Rejects if it did not start. */
  readonly ended: Promise<{ status: number | null; signal: string | null; stdout: Uint8Array; stderr: string }>;
}
