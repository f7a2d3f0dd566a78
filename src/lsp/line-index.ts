/** Between the compiler's byte offsets and the protocol's positions, which count UTF-16 units from the start of a line. */
import type { Position, Range } from "vscode-languageserver";
import { BYTE_ORDER_MARK } from "../syntax/lexer.ts";

export function decode(bytes: string): string {
  return Buffer.from(bytes, "latin1").toString();
}

export class LineIndex {
  private readonly text: string;
  private readonly isAscii: boolean;
  private readonly starts: number[];
  /** Of each line, without its line end. */
  private readonly ends: number[] = [];

  /** An editor that opens a file drops its byte order mark. One in the text that it sends is a character. */
  constructor(text: string, isFromEditor: boolean) {
    this.text = text;
    this.isAscii = !/[\x80-\xff]/.test(text);
    this.starts = [!isFromEditor && text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0];
    for (const { index, 0: lineEnd } of text.matchAll(/\r\n?|\n/g)) {
      this.ends.push(index);
      this.starts.push(index + lineEnd.length);
    }
    this.ends.push(text.length);
  }

  position(offset: number): Position {
    const { starts } = this;
    let line = 0;
    for (let high = starts.length - 1; line < high; ) {
      const middle = (line + high + 1) >> 1;
      if (starts[middle] <= offset) line = middle;
      else high = middle - 1;
    }
    const before = this.text.slice(starts[line], Math.min(offset, this.ends[line]));
    return { line, character: (this.isAscii ? before : decode(before)).length };
  }

  range({ start, end }: { readonly start: number; readonly end: number }): Range {
    return { start: this.position(start), end: this.position(end) };
  }

  /** A position past the end of its line, or of the text, is that end. */
  offset({ line, character }: Position): number {
    if (line >= this.starts.length) return this.text.length;
    const before = decode(this.text.slice(this.starts[line], this.ends[line])).slice(0, character);
    return this.starts[line] + Buffer.byteLength(before);
  }
}
