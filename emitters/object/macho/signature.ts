/** The ad-hoc signature that a linker writes (xnu's `cs_blobs.h`): a hash of each page before it, and no key. */
import { sha256, utf8Bytes } from "#host";
import { alignUp } from "../sections.ts";

const SUPER_BLOB = 0xfade0cc0;
const CODE_DIRECTORY = 0xfade0c02;
/** The first that describes the executable segment. */
const VERSION = 0x20400;
const ADHOC_LINKER_SIGNED = 0x20002;
const SHA_256 = 2;
const HASH_BYTES = 32;
const PAGE_SHIFT = 12;
const PAGE_BYTES = 1 << PAGE_SHIFT;
const MAIN_BINARY = 1;

/** Linkers put the file's name here. Ours is fixed, so that the bytes do not depend on where they are written. */
const IDENTIFIER = "a.out";

const DIRECTORY_OFFSET = 24;
const IDENTIFIER_OFFSET = DIRECTORY_OFFSET + 88;
const HASHES_OFFSET = alignUp(IDENTIFIER_OFFSET + IDENTIFIER.length + 1, 16);

export const SIGNATURE_ALIGNMENT = 16;

export function signatureSize(signedBytes: number): number {
  return HASHES_OFFSET + HASH_BYTES * Math.ceil(signedBytes / PAGE_BYTES);
}

/** `textBytes` is the size of the segment at the file's start. Unlike the rest of the file, this is big-endian. */
export function sign(signed: Uint8Array, textBytes: number): Uint8Array {
  const blob = new Uint8Array(signatureSize(signed.length));
  const pages = Math.ceil(signed.length / PAGE_BYTES);
  const words = [
    ...[SUPER_BLOB, blob.length, 1, 0, DIRECTORY_OFFSET, 0],
    ...[CODE_DIRECTORY, blob.length - DIRECTORY_OFFSET, VERSION, ADHOC_LINKER_SIGNED],
    ...[HASHES_OFFSET - DIRECTORY_OFFSET, IDENTIFIER_OFFSET - DIRECTORY_OFFSET, 0, pages, signed.length],
    ...[(HASH_BYTES << 24) | (SHA_256 << 16) | PAGE_SHIFT, 0, 0, 0, 0],
    // Four of 64 bits: a larger limit, and the executable segment's offset, size and flags.
    ...[0, 0, 0, 0, 0, textBytes, 0, MAIN_BINARY],
  ];
  const view = new DataView(blob.buffer);
  for (const [index, word] of words.entries()) view.setUint32(4 * index, word);
  blob.set(utf8Bytes(IDENTIFIER), IDENTIFIER_OFFSET);
  for (let page = 0; page < pages; page++) {
    blob.set(sha256([signed.subarray(page * PAGE_BYTES, (page + 1) * PAGE_BYTES)]), HASHES_OFFSET + page * HASH_BYTES);
  }
  return blob;
}
