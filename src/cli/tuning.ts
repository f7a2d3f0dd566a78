/**
 * Sets Node up for a build, most of which is over before V8 has optimised the compiler. That takes 2 ms, so a program
 * of a few lines does without.
 */
import { readdirSync } from "node:fs";
import type { FileSystem } from "../driver/session.ts";

const SMALL_INPUT_BYTES = 2048;
const LARGE_INPUT_BYTES = 128 * 1024;
const BACKGROUND_NICENESS = 10;
/** Until version 12, V8 has only one optimising compiler, and these phases of it make its code come too late. */
const SLOW_PHASES = (
  "inlining inline-array-builtins loop-peeling loop-variable escape load-elimination store-elimination " +
  "cf-optimization splitting move-optimization"
).split(" ");

const flags = (prefix: string): string => SLOW_PHASES.map((phase) => prefix + phase).join(" ");

export class Tuning {
  private bytesRead = 0;
  private isTuned = false;
  private hasRoom = false;
  private setFlags: ((flags: string) => void) | undefined;

  /** The same host, which counts what it reads. */
  watch(fileSystem: FileSystem): FileSystem {
    const readFile = (path: string): Uint8Array => {
      const bytes = fileSystem.readFile(path);
      this.bytesRead += bytes.length;
      return bytes;
    };
    return { ...fileSystem, readFile };
  }

  /** A code cache is refused unless it was saved under the flags that Node starts with. */
  undo(): void {
    this.setFlags?.(`${flags("--turbo-")} --semi-space-growth-factor=2`);
  }

  /** Call it as a phase starts. By then the backend is loaded: under other flags, Node's own modules load slowly. */
  tune(): void {
    if (!this.isTuned && this.bytesRead > SMALL_INPUT_BYTES) this.tuneCompilers();
    if (!this.hasRoom && this.bytesRead > LARGE_INPUT_BYTES) this.makeRoom();
  }

  /**
   * V8 would collect the whole heap in the middle of the build, when it is large and nearly all alive. A collection
   * now is quick, and sets the size at which the next one comes.
   */
  private makeRoom(): void {
    this.hasRoom = true;
    if (this.setFlags === undefined) return;
    this.setFlags("--expose-gc --heap-growing-percent=2000");
    (require("node:vm") as typeof import("node:vm")).runInNewContext("gc()");
    this.setFlags("--no-expose-gc --heap-growing-percent=0");
  }

  private tuneCompilers(): void {
    this.isTuned = true;
    if (process.platform === "linux") favourMainThread();
    if (Number.parseInt(process.versions.v8, 10) >= 12) return;
    this.setFlags = (require("node:v8") as typeof import("node:v8")).setFlagsFromString;
    // Most of what a compiler allocates first survives, so a small young generation only copies it more often.
    this.setFlags(`${flags("--no-turbo-")} --semi-space-growth-factor=8`);
  }
}

/** V8 optimises on four threads, which on a small machine would take turns with the one that does the work. */
function favourMainThread(): void {
  const { getPriority, setPriority } = require("node:os") as typeof import("node:os");
  try {
    const niceness = Math.min(getPriority() + BACKGROUND_NICENESS, 19);
    for (const thread of readdirSync("/proc/self/task").map(Number)) {
      if (thread !== process.pid) setPriority(thread, niceness);
    }
  } catch {
    // A sandbox may refuse, which only costs time.
  }
}
