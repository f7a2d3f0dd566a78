/**
 * A position-independent executable that dyld starts. No data holds an address, so its only fixups are its imports.
 *
 *     __PAGEZERO    ---  the first 4 GiB
 *     __TEXT        r-x  the header, code, constants and unwind tables
 *     __DATA_CONST  rw-  the import table, which dyld makes read-only once it is filled
 *     __DATA        rw-  variables
 *     __LINKEDIT    r--  tables and the signature
 */
import { sha256 } from "#host";
import type { Profile } from "../../../src/backend/index.ts";
import { Bytes } from "../bytes.ts";
import type { ObjectCode, Procedure } from "../code.ts";
import { type Image, relocate } from "../format.ts";
import { alignUp, type Label } from "../sections.ts";
import { bundleSections, debugBundle } from "./dsym.ts";
import { LinkEdit } from "./linkedit.ts";
import {
  addressIn,
  appendSections,
  EXECUTE,
  FileType,
  HeaderWriter,
  LoadCommand,
  MachSection,
  PROCESSORS,
  place,
  programSections,
  READ,
  type Segment,
  segmentOf,
  totalSize,
  version,
  WRITE,
} from "./macho.ts";
import { sign, signatureSize } from "./signature.ts";
import { frameSection, unwindInfo } from "./unwind.ts";

const BASE_ADDRESS = 2 ** 32;
/** `MH_NOUNDEFS`, `MH_DYLDLINK`, `MH_TWOLEVEL` and `MH_PIE`. */
const FLAGS = 0x200085;
/** The room that linkers leave for a tool to add a command. */
const HEADER_PADDING = 32;
const SG_READ_ONLY = 0x10;
const S_NON_LAZY_SYMBOL_POINTERS = 6;
const SLOT_BYTES = 8;
const UUID_BYTES = 16;

const DYLD = "/usr/lib/dyld";
const LIBSYSTEM = "/usr/lib/libSystem.B.dylib";
/** The time stamp that linkers write, the library's version in the SDK, and the least that will do. */
const LIBSYSTEM_VERSIONS = [2, version(1351, 0), version(1, 0)];

export function writeExecutable(code: ObjectCode, profile: Profile): Image {
  const program = programSections(code);
  const [text, readOnly, data, zeroed] = program;
  const frames = frameSection(code, false);
  const index = new MachSection("__TEXT", "__unwind_info", 0, unwindInfo(code, frames.contents, 0));
  const table = new Bytes().padTo(SLOT_BYTES * code.imports.length).finish(SLOT_BYTES);
  const slots = new MachSection("__DATA_CONST", "__got", S_NON_LAZY_SYMBOL_POINTERS, table);
  const used = (...sections: MachSection[]): MachSection[] => sections.filter(({ contents }) => contents.size > 0);
  const loaded = [
    segmentOf("__TEXT", READ | EXECUTE, used(text, readOnly, index, frames)),
    segmentOf("__DATA_CONST", READ | WRITE, used(slots), SG_READ_ONLY),
    segmentOf("__DATA", READ | WRITE, used(data, zeroed)),
  ].filter(({ sections }) => sections.length > 0);
  const last = segmentOf("__LINKEDIT", READ);
  const segments = [{ ...segmentOf("__PAGEZERO", 0), size: BASE_ADDRESS }, ...loaded, last];

  const { pageBytes } = PROCESSORS[code.processor.name];
  const linkEditOf = (symbols: boolean): LinkEdit =>
    new LinkEdit(code, { address: BASE_ADDRESS, textOffset: text.offset, slotsSegment: 2 }, symbols);
  let reserved = writeHeader(code, segments, linkEditOf(false)).file.length + HEADER_PADDING;
  let [address, offset] = [BASE_ADDRESS, 0];
  for (const segment of [...loaded, last]) {
    place(segment, address, offset, pageBytes, reserved);
    address += segment.size;
    offset += segment.storedBytes;
    reserved = 0;
  }
  // An empty constant or variable still has an address.
  for (const section of program) section.address ||= text.address;
  const linkEdit = linkEditOf(profile.symbols);
  last.storedBytes = linkEdit.bytes.length + signatureSize(last.offset + linkEdit.bytes.length);
  last.size = alignUp(last.storedBytes, pageBytes);

  const dwarf = bundleSections(code);
  link(code, program, slots, [...program, frames, ...dwarf]);
  index.contents.bytes.set(unwindInfo(code, frames.contents, text.offset).bytes);
  const { file, uuidOffset } = writeHeader(code, segments, linkEdit);
  for (const { sections } of loaded) appendSections(file, sections);
  const signed = file.padTo(last.offset).append(linkEdit.bytes).finish().bytes;
  const uuid = uuidOf(signed, dwarf);
  signed.set(uuid, uuidOffset);
  return {
    bytes: file.append(sign(signed, loaded[0].storedBytes)).finish().bytes,
    files: dwarf.length > 0 ? debugBundle(code, { uuid, segments, definitions: linkEdit.definitions }, dwarf) : [],
    symbolCount: linkEdit.symbols.count,
    debugBytes: totalSize([index, frames, ...dwarf]) + linkEdit.symbols.size,
  };
}

function link(code: ObjectCode, program: readonly MachSection[], slots: MachSection, sections: MachSection[]): void {
  const imports = new Map(code.imports.map(({ label }, index) => [label, slots.address + SLOT_BYTES * index]));
  const addressOf = (label: Label): number => imports.get(label) ?? addressIn(program, label);
  for (const { contents, address } of sections) relocate(code, contents, address, addressOf);
}

/** The UUID is left as zeros. */
function writeHeader(code: ObjectCode, segments: Segment[], linkEdit: LinkEdit): { file: Bytes; uuidOffset: number } {
  const [text] = segments[1].sections;
  const { offset, storedBytes } = segments[segments.length - 1];
  const header = new HeaderWriter(code, FileType.Executable, FLAGS);
  for (const segment of segments) header.addSegment(segment);
  linkEdit.addDyldCommands(header, offset);
  // A path comes after the fields, and the first of them is its offset in the command.
  header.add(LoadCommand.LoadLinker, (out) => out.integers(4, 12).text(DYLD));
  const uuidOffset = header.add(LoadCommand.Uuid, (out) => out.padTo(out.length + UUID_BYTES));
  header.addBuildVersion();
  header.add(LoadCommand.Main, (out) => out.integers(8, text.offset + (code.entry as Procedure).start.offset, 0));
  header.add(LoadCommand.LoadLibrary, (out) => out.integers(4, 24, ...LIBSYSTEM_VERSIONS).text(LIBSYSTEM));
  linkEdit.addCodeCommands(header, offset);
  header.addWords(LoadCommand.CodeSignature, offset + linkEdit.bytes.length, storedBytes - linkEdit.bytes.length);
  return { file: header.finish(), uuidOffset };
}

/** A hash, marked as such (RFC 4122). Debuggers find line tables by it, so those count too. */
function uuidOf(file: Uint8Array, dwarf: readonly MachSection[]): Uint8Array {
  const uuid = sha256([file, ...dwarf.map(({ contents }) => contents.bytes)]).subarray(0, UUID_BYTES);
  uuid[6] = (uuid[6] & 0x0f) | 0x30;
  uuid[8] = (uuid[8] & 0x3f) | 0x80;
  return uuid;
}
