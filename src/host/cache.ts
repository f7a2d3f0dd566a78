/**
 * The cache of what external tools made. An entry is a digest of its key and bytes, then the bytes, and appears by a
 * rename. So builds can share the folder without locks, and a damaged entry is only a miss.
 */
import { createHash, randomUUID } from "node:crypto";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolders } from "./folders.ts";

const DIGEST_BYTES = 32;

/** With a folder that cannot be written, it only calls `produce`. */
export async function cached(
  folder: string,
  key: readonly unknown[],
  produce: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const name = createHash("sha256").update(JSON.stringify(key)).digest("hex");
  const known = read(folder, name);
  if (known !== null) return known;
  const bytes = await produce();
  write(folder, name, bytes);
  return bytes;
}

function seal(name: string, bytes: Uint8Array): Buffer {
  return createHash("sha256").update(name).update(bytes).digest();
}

function read(folder: string, name: string): Uint8Array | null {
  try {
    const entry = readFileSync(join(folder, name));
    const bytes = entry.subarray(DIGEST_BYTES);
    return seal(name, bytes).equals(entry.subarray(0, DIGEST_BYTES)) ? bytes : null;
  } catch {
    return null;
  }
}

function write(folder: string, name: string, bytes: Uint8Array): void {
  const temporary = join(folder, `${randomUUID()}.tmp`);
  try {
    makeFolders(folder);
    try {
      writeFileSync(temporary, Buffer.concat([seal(name, bytes), bytes]));
      renameSync(temporary, join(folder, name));
    } finally {
      rmSync(temporary, { force: true });
    }
  } catch {
    // The build has its result; only the next one will be slower.
  }
}
