/** A program in a URL's fragment, which no server sees: JSON, then gzip, whose checksum shows damage, then base64url. */
import { parseProgram, type SavedProgram } from "./program.ts";

/** It names the format, so that links outlive a change of it. */
const PREFIX = "#v1=";
const MAX_BYTES = 1 << 20;

export const TOO_LARGE = `a link holds at most ${MAX_BYTES >> 20} MiB of source, arguments and input`;

/** Null if the program is too large. */
export async function fragmentOf({ source, args, input }: SavedProgram): Promise<string | null> {
  const json = new Blob([JSON.stringify({ source, args, input })]);
  if (json.size > MAX_BYTES) return null;
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The program, or why there is none. */
export async function programOf(fragment: string): Promise<SavedProgram | string> {
  let size = 0;
  // It counts as it unpacks, since a short link can stand for gigabytes.
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error(TOO_LARGE);
      controller.enqueue(chunk);
    },
  });
  if (!fragment.startsWith(PREFIX)) return "it is damaged, or is not one of this playground's";
  try {
    const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
    const json = packed.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(limit);
    return parseProgram(await new Response(json).text());
  } catch {
    return size > MAX_BYTES ? TOO_LARGE : "it is damaged, perhaps cut short when it was copied";
  }
}
