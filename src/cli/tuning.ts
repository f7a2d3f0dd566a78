/**
 * Sets V8 up for a long build. Before version 12 it has only one optimising compiler, which is so slow at inlining that
 * a build would be over before the fast code came. Loading `node:v8` takes a while, so a small program does without.
 */
import type { Host } from "../driver/session.ts";

const LARGE_INPUT_BYTES = 64 * 1024;

export class Tuning {
  private bytesRead = 0;
  private setFlags: ((flags: string) => void) | undefined;

  /** The same host, which tunes V8 once it has read a large program. */
  watch(host: Host): Host {
    const readFile = (path: string): Uint8Array => {
      const bytes = host.readFile(path);
      this.bytesRead += bytes.length;
      if (this.bytesRead > LARGE_INPUT_BYTES) this.tune();
      return bytes;
    };
    return { ...host, readFile };
  }

  /** A code cache is refused unless it was saved under the flags that Node starts with. */
  undo(): void {
    this.setFlags?.("--turbo-inlining");
  }

  private tune(): void {
    if (this.setFlags !== undefined || Number.parseInt(process.versions.v8, 10) >= 12) return;
    this.setFlags = (require("node:v8") as typeof import("node:v8")).setFlagsFromString;
    this.setFlags("--no-turbo-inlining");
  }
}
