/**
 * The data from which a source location or an error's name is printed. It is a run of entries, numbered from 1, each a
 * `u32` length, a `u32` line and a text. A *site* is a location packed into one number, so a check needs no data:
 *
 *     bits 30..18  an entry, which holds a file's path and the first line of a page of that file
 *     bits 17..9   the line, from that one
 *     bits 8..0    the column, or 0 if it does not fit
 */
import { concatBytes, latin1Bytes } from "#host";
import { encodeBytes, escapeControls } from "../../diagnostics/display.ts";
import type { SourceFile, SourceRange } from "../../diagnostics/source.ts";
import type { DataObject } from "../../mir/ir.ts";

export const HEADER_BYTES = 8;
export const LINE_OFFSET = 4;
export const FIELD_BITS = 9;
const FIELD = 2 ** FIELD_BITS;
const MAX_ENTRY = 8191;
/** Has no entry, and so prints nothing. */
const NO_SITE = 1;

/** The table's size until the last pass is over. */
const UNKNOWN_SIZE = 2 ** 30;

export class FailureTable {
  /** Writable until `finish`, so that no pass takes its bytes for known. */
  readonly object: { -readonly [Key in keyof DataObject]: DataObject[Key] };
  private readonly entries: Uint8Array[] = [];
  private readonly pages = new Map<SourceFile, number[]>();
  private readonly names = new Map<string, number>();

  constructor(name: string) {
    this.object = { name, size: UNKNOWN_SIZE, align: 1, writable: true, bytes: null };
  }

  site({ file, start }: SourceRange): number {
    const { line, column } = file.position(start);
    const page = Math.floor(line / FIELD);
    const pages = this.pages.get(file) ?? [];
    if (pages[page] === undefined) {
      pages[page] = this.add(encodeBytes(escapeControls(file.path)), page * FIELD);
      this.pages.set(file, pages);
    }
    const entry = pages[page];
    return entry > MAX_ENTRY ? NO_SITE : (entry * FIELD + (line % FIELD)) * FIELD + (column < FIELD ? column : 0);
  }

  name(text: string): number {
    const entry = this.names.get(text) ?? this.add(text, 0);
    this.names.set(text, entry);
    return entry;
  }

  finish(): void {
    const bytes = concatBytes(this.entries.length > 0 ? this.entries : [new Uint8Array(HEADER_BYTES)]);
    Object.assign(this.object, { size: bytes.length, writable: false, bytes });
  }

  private add(text: string, line: number): number {
    const entry = new Uint8Array(HEADER_BYTES + text.length);
    const header = new DataView(entry.buffer);
    header.setUint32(0, text.length, true);
    header.setUint32(LINE_OFFSET, line, true);
    entry.set(latin1Bytes(text), HEADER_BYTES);
    return this.entries.push(entry);
  }
}
