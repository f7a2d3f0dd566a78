/**
 * The cache of what external tools made. An entry is a digest of its key and bytes, then the bytes, and appears by a
 * rename. So builds can share the folder without locks, and a damaged entry is only a miss. The entries that
 * were used longest ago make room for new ones.
 */
import { createHash, randomUUID } from "node:crypto";
import { readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolders } from "./folders.ts";

const DIGEST_BYTES = 32;
const MAX_ENTRIES = 2000;
const MAX_BYTES = 256 << 20;
/** The folder may be one of the user's, so no other file is ever removed. */
const OURS = /^([0-9a-f]{64}|[0-9a-f-]{36}\.tmp)$/;

/** With a folder that cannot be written, it only calls `produce`. */
export async function cached(
  folder: string,
  key: readonly unknown[],
  produce: () => Promise<Uint8Array>,
): Promise<Uint8Array> {
  const name = createHash("sha256").update(JSON.stringify(key)).digest("hex");
  const known = read(folder, name);
  if (known !== null) {
    markUsed(join(folder, name));
    return known;
  }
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

function markUsed(path: string): void {
  try {
    utimesSync(path, new Date(), new Date());
  } catch {
    // A cache that can only be read is still of use.
  }
}

function evict(folder: string): void {
  const entries = readdirSync(folder)
    .filter((name) => OURS.test(name))
    .flatMap((name) => {
      const facts = statSync(join(folder, name), { throwIfNoEntry: false });
      return facts?.isFile() ? [{ name, size: facts.size, used: facts.mtimeMs }] : [];
    });
  let bytes = 0;
  for (const [index, { name, size }] of entries.sort((a, b) => b.used - a.used).entries()) {
    bytes += size;
    if (index >= MAX_ENTRIES || bytes > MAX_BYTES) rmSync(join(folder, name), { force: true });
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
    evict(folder);
  } catch {
    // The build has its result; only the next one will be slower.
  }
}
