import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { offsets, textOf } from "../support/std/values.ts";
import { expectSame, sample, testModule } from "../support/std.ts";

const COMMA = ",".charCodeAt(0);
const text = textOf(["a", "b", ",", "\r", "\n"], 6);
const buffer = fc.nat(7).map((length) => Buffer.alloc(length, "."));
const offset = offsets(7);
const comma = fc.constant(COMMA);
const cursor = fc.tuple(offset);
const cursors = fc.tuple(offset, offset);

const from = (bytes: string, start) => bytes.slice(Number(start));
const readInto = (bytes, at, out) => (at > bytes.length ? null : at + out.write(from(bytes, at)));
const writeInto = (out, at, bytes) => (Number(at) + bytes.length > out.length ? null : at + out.write(bytes, at));
const piece = (bytes, start, delimiter) => (start < bytes.length ? from(bytes, start).split(delimiter)[0] : null);
const afterPiece = (bytes, start, delimiter) => bytes.indexOf(delimiter, Number(start)) + 1 || bytes.length;
const line = (bytes, start) => piece(bytes, start, "\n")?.replace(/\r$/, "") ?? null;

/** Each function's arguments and model. */
const FUNCTIONS = {
  copy: [[buffer, text], (out, bytes) => out.write(bytes)],
  copyN: [[buffer, text, offset], (out, bytes, n) => (n > bytes.length ? null : writeInto(out, 0, bytes.slice(0, n)))],
  written: [[text, offset], (bytes, length) => bytes.slice(0, Number(length))],
  remaining: [[text, offset], (bytes, at) => from(bytes, at).length],
  "read readAt": [[text, offset, buffer], readInto],
  readExact: [
    [text, offset, buffer],
    (bytes, at, out) => (from(bytes, at).length < out.length ? null : readInto(bytes, at, out)),
  ],
  readAll: [[text, buffer], (bytes, out) => (writeInto(out, 0, bytes) === null ? null : bytes)],
  readByte: [[text, offset], (bytes, at) => bytes.codePointAt(Number(at)) ?? null],
  writeByte: [[buffer, offset, comma], (out, at) => writeInto(out, at, ",")],
  "writeSpan writeAll writeAt": [[buffer, offset, text], writeInto],
  readUntilDelimiter: [[text, offset, comma], (bytes, start) => piece(bytes, start, ",")],
  readUntilDelimiterStart: [[text, offset, comma], (bytes, start) => afterPiece(bytes, start, ",")],
  "nextLine readLine": [[text, offset], line],
  "nextLineStart readLineStart": [[text, offset], (bytes, start) => afterPiece(bytes, start, "\n")],
  countLines: [[text], (bytes) => bytes.match(/[^\n]*\n|[^\n]+/g)?.length ?? 0],
};

/** A model of a reader or a writer over `data`, whose cursor is `at[slot]`. */
class Stream {
  constructor(
    readonly data,
    private readonly at,
    private readonly slot = 0,
  ) {
    this.seek(Math.min(Number(this.cursor), data.length));
  }

  get cursor() {
    return this.at[this.slot];
  }

  get remaining() {
    return this.data.length - this.cursor;
  }

  seek(cursor): boolean {
    if (cursor === null || cursor > this.data.length) return false;
    this.at[this.slot] = cursor;
    return true;
  }

  take(count: number): string {
    const bytes = from(this.data, this.cursor).slice(0, count);
    this.seek(this.cursor + bytes.length);
    return bytes;
  }

  takeUntil(delimiter: string): string | null {
    const found = piece(this.data, this.cursor, delimiter);
    this.seek(afterPiece(this.data, this.cursor, delimiter));
    return found;
  }

  put(bytes: string): boolean {
    return this.seek(writeInto(this.data, this.cursor, bytes));
  }
}

const READER = {
  read: [[buffer], (reader, out) => out.write(reader.take(out.length))],
  readExact: [[buffer], (reader, out) => out.length <= reader.remaining && out.write(reader.take(out.length)) >= 0],
  readAll: [
    [buffer],
    (reader, out) => (reader.remaining > out.length ? null : out.toString("latin1", 0, out.write(reader.take(9)))),
  ],
  readAt: [[offset, buffer], (reader, at, out) => readInto(reader.data, at, out)],
  readLimited: [[offset, buffer], (reader, n, out) => out.write(from(reader.data, reader.cursor).slice(0, Number(n)))],
  readByte: [[], (reader) => reader.take(1).codePointAt(0) ?? null],
  readLine: [[], (reader) => reader.takeUntil("\n")?.replace(/\r$/, "") ?? null],
  readUntil: [[comma], (reader) => reader.takeUntil(",")],
  seekReader: [[offset], (reader, to) => reader.seek(to)],
  discard: [[fc.nat(2)], (reader, scratch) => reader.take(scratch && reader.remaining).length],
};

const WRITER = {
  "write writeAll": [[text], (writer, bytes) => writer.put(bytes)],
  writeByte: [[comma], (writer) => writer.put(",")],
  writeAt: [[offset, text], (writer, at, bytes) => writeInto(writer.data, at, bytes) !== null],
  seekWriter: [[offset], (writer, to) => writer.seek(to)],
  truncate: [[offset], (writer, limit) => writer.seek(Math.min(writer.cursor, Number(limit))) && writer.cursor],
  clear: [[], (writer) => writer.seek(0) && 0],
};

const transfer = (reader, writer, count) =>
  count <= Math.min(reader.remaining, writer.remaining) && writer.put(reader.take(count)) ? count : null;

const BOTH = {
  copyBuffer: [
    [fc.nat(2)],
    (reader, writer, scratch) => transfer(reader, writer, scratch && Math.min(reader.remaining, writer.remaining)),
  ],
  copyReaderN: [
    [offsets(3), fc.nat(2)],
    (reader, writer, count, scratch) => (scratch === 0 && count > 0 ? null : transfer(reader, writer, count)),
  ],
  teeRead: [
    [buffer],
    (reader, writer, out) => {
      const bytes = from(reader.data, reader.cursor).slice(0, out.length);
      return transfer(reader, writer, bytes.length) === null ? null : out.write(bytes);
    },
  ],
};

const rows = (table, ...first) =>
  Object.entries(table).flatMap(([names, [others, model]]) =>
    names.split(" ").map((name) => ({ name, model, cases: sample(fc.tuple(...first, ...others), 100) })),
  );

testModule("io", (io, probes) => {
  test.each(rows(FUNCTIONS))("$name", ({ name, model, cases }) => expectSame(io[name], model, cases));

  test("a copy may overlap its source", () => {
    const copyWithin = (bytes, to, start) => bytes.copy(bytes, to, start);
    const cases = [1, 3, 20].flatMap((gap) => [
      [gap, 0],
      [0, gap],
    ]);
    const digits = Buffer.from("0123456789".repeat(7));
    expectSame(
      probes.copyWithin,
      copyWithin,
      cases.map((places) => [digits, ...places]),
    );
  });

  describe("readers and writers move their cursors only when they succeed", () => {
    test.each(rows(READER, text, cursor))("$name", ({ name, model, cases }) => {
      expectSame(probes[name], (bytes, at, ...rest) => model(new Stream(bytes, at), ...rest), cases);
    });

    test.each(rows(WRITER, buffer, cursor))("$name", ({ name, model, cases }) => {
      expectSame(probes[name], (out, at, ...rest) => model(new Stream(out, at), ...rest), cases);
    });

    test.each(rows(BOTH, text, buffer, fc.tuple(offsets(2), offsets(2))))("$name", ({ name, model, cases }) => {
      const both = (bytes, out, at, ...rest) => model(new Stream(bytes, at), new Stream(out, at, 1), ...rest);
      expectSame(probes[name], both, cases);
    });

    test("multiRead", () => {
      const multiRead = (first, second, at, out) => {
        const start = new Stream(first, at).take(out.length);
        return out.write(start + new Stream(second, at, 1).take(out.length - start.length));
      };
      expectSame(probes.multiRead, multiRead, sample(fc.tuple(text, text, cursors, buffer), 100));
    });
  });

  test("a writer shows what lies before its cursor", () => {
    expect([0, 2, 9].map((at) => probes.view("abc", at))).toEqual(["", "ab", "abc"]);
  });

  test("buffered readers and writers know their capacity", () => {
    expect([probes.readerCapacity(12), probes.writerCapacity(5), probes.writerCapacity(0)]).toEqual([12, 5, 0]);
  });

  test("error codes have names", () => {
    const kinds = ["None", "Eof", "ShortRead", "ShortWrite", "Capacity", "Permission", "Timeout", "Io"];
    expect(kinds.map((kind) => io[`error${kind}`]())).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    const names = [0, 1, 2, 3, 4, 5, 6, 7, 8, 2 ** 32 - 1].map((code) => io.errorName(code));
    expect(names.join(" ")).toBe("none eof short_read short_write capacity permission timeout io unknown unknown");
  });
});
