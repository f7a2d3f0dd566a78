/** Damage that knows nothing of a file's format. Text holds one character per byte. */
import type { Random } from "../random.ts";

const ODD_BYTES = [
  "\0",
  "\t",
  "\r",
  "\n",
  '"',
  "'",
  "\\",
  "\x1b",
  "\x7f",
  "\x80",
  "\xff",
  "\xef\xbb\xbf",
  "\xff\xff\xff\xff",
];

export function replaced(text: string, { start, end }: { start: number; end: number }, by: string): string {
  return text.slice(0, start) + by + text.slice(end);
}

export function mutateBytes(text: string, random: Random): string {
  const start = random.below(text.length + 1);
  const span = { start, end: start + random.between(1, 40) };
  const overwrite = (by: string): string => replaced(text, { start, end: start + by.length }, by);
  return random.choose(
    [1, () => text.slice(0, start)],
    [2, () => replaced(text, span, "")],
    [1, () => replaced(text, span, text.slice(span.start, span.end).repeat(random.pick([2, 3, 300, 3000])))],
    [2, () => replaced(text, { start, end: start }, random.pick(ODD_BYTES))],
    [2, () => overwrite(random.pick(ODD_BYTES))],
    [2, () => overwrite(String.fromCharCode(random.below(256)))],
  );
}

/** New lines come from `donor`. */
export function mutateLines(text: string, donor: string, random: Random): string {
  const lines = text.split("\n");
  const at = random.below(lines.length);
  return random
    .choose(
      [3, () => lines.toSpliced(at, 1)],
      [1, () => lines.toSpliced(at, 0, lines[at])],
      [3, () => lines.toSpliced(at, 0, random.pick(donor.split("\n")))],
    )
    .join("\n");
}
