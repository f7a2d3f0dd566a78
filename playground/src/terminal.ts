/**
 * Sends a program's output to the page. A busy worker has no timer to flush by, and a message for each byte would flood
 * the page, so the first writes go at once and the rest are line-buffered.
 */
import type { OutputMessage } from "./protocol.ts";

/** As much as a page lays out with no pause to speak of. */
const MAX_BYTES = 256 * 1024;
const MAX_LINES = 10_000;
const UNBUFFERED_WRITES = 5000;
const BUFFER_LENGTH = 4096;

const LINE_FEED = 10;

export class TooMuchOutput extends Error {
  constructor() {
    super(`the page shows at most ${MAX_LINES.toLocaleString("en")} lines or ${MAX_BYTES >> 10} KiB of output`);
  }
}

export class Terminal {
  private readonly decoders = [0, 1].map(() => new TextDecoder("utf-8", { ignoreBOM: true }));
  private bytes = 0;
  private lines = 0;
  private writes = 0;
  private text = "";
  private isError = false;

  write(bytes: Uint8Array, isError: boolean): void {
    if (isError !== this.isError) {
      this.flush();
      this.isError = isError;
      // A change of colour costs the page as much as a line.
      this.lines++;
    }
    const { lines } = this;
    let count = 0;
    for (; count < bytes.length && this.bytes < MAX_BYTES && this.lines < MAX_LINES; count++, this.bytes++) {
      if (bytes[count] === LINE_FEED) this.lines++;
    }
    this.text += this.decoders[Number(isError)].decode(bytes.subarray(0, count), { stream: true });
    if (count < bytes.length) throw new TooMuchOutput();
    if (++this.writes <= UNBUFFERED_WRITES || this.lines > lines || this.text.length >= BUFFER_LENGTH) this.flush();
  }

  /** Also shows a character that was cut short. */
  close(): void {
    this.flush();
    for (const [at, decoder] of this.decoders.entries()) {
      postMessage({ text: decoder.decode(), isError: at === 1 } satisfies OutputMessage);
    }
  }

  private flush(): void {
    postMessage({ text: this.text, isError: this.isError } satisfies OutputMessage);
    this.text = "";
  }
}
