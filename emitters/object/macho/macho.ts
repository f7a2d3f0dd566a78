/** The header, load commands and sections that every kind of file has (`mach-o/loader.h`). */
import { utf8Bytes } from "#host";
import { debugSections } from "../../debug/dwarf.ts";
import { LldbTypes } from "../../debug/lldb.ts";
import { Bytes } from "../bytes.ts";
import type { ObjectCode } from "../code.ts";
import { alignUp, type Label, Section, type SectionContents } from "../sections.ts";

export const PROCESSORS = {
  x86_64: { type: 0x1000007, subtype: 3, pageBytes: 0x1000, instructionAlign: 1 },
  aarch64: { type: 0x100000c, subtype: 0, pageBytes: 0x4000, instructionAlign: 4 },
};

export enum FileType {
  Object = 1,
  Executable = 2,
  DebugSymbols = 10,
}

export enum LoadCommand {
  Symbols = 0x2,
  DynamicSymbols = 0xb,
  LoadLibrary = 0xc,
  LoadLinker = 0xe,
  Segment = 0x19,
  Uuid = 0x1b,
  CodeSignature = 0x1d,
  FunctionStarts = 0x26,
  DataInCode = 0x29,
  BuildVersion = 0x32,
  DyldInfoOnly = 0x80000022,
  Main = 0x80000028,
}

export const READ = 1;
export const WRITE = 2;
export const EXECUTE = 4;

export const S_ATTR_DEBUG = 0x2000000;
const S_ZEROFILL = 1;
/** `S_ATTR_PURE_INSTRUCTIONS` and `S_ATTR_SOME_INSTRUCTIONS`. */
const INSTRUCTIONS = 0x80000400;

const MAGIC = 0xfeedfacf;
const HEADER_BYTES = 32;
const NAME_BYTES = 16;
const PLATFORM_MACOS = 1;
/** The first version that runs on both processors, and that of the headers which the runtime is tested against. */
const MINIMUM_VERSION = version(11, 0);
const SDK_VERSION = version(15, 5);

export function version(major: number, minor: number): number {
  return (major << 16) | (minor << 8);
}

export class MachSection {
  readonly segment: string;
  readonly name: string;
  readonly flags: number;
  readonly contents: SectionContents;
  /** Labels name it by this. Null if none can. */
  readonly id: Section | null;
  address = 0;
  /** 0 if the file does not store it. */
  offset = 0;
  relocationsOffset = 0;
  relocationCount = 0;

  constructor(segment: string, name: string, flags: number, contents: SectionContents, id: Section | null = null) {
    this.segment = segment;
    this.name = name;
    this.flags = flags;
    this.contents = contents;
    this.id = id;
  }

  get stored(): boolean {
    return this.flags !== S_ZEROFILL;
  }
}

export interface Segment {
  readonly name: string;
  readonly access: number;
  readonly flags: number;
  readonly sections: readonly MachSection[];
  address: number;
  size: number;
  offset: number;
  storedBytes: number;
}

export function segmentOf(name: string, access: number, sections: readonly MachSection[] = [], flags = 0): Segment {
  return { name, access, flags, sections, address: 0, size: 0, offset: 0, storedBytes: 0 };
}

/** Puts a segment and its sections at an address and an offset. The first `reserved` bytes are left free. */
export function place(segment: Segment, address: number, offset: number, unit: number, reserved = 0): void {
  let end = reserved;
  let storedEnd = reserved;
  for (const section of segment.sections) {
    const start = alignUp(end, section.contents.align);
    section.address = address + start;
    end = start + section.contents.size;
    if (!section.stored) continue;
    section.offset = offset + start;
    storedEnd = end;
  }
  Object.assign(segment, { address, offset, size: alignUp(end, unit), storedBytes: alignUp(storedEnd, unit) });
}

export function appendSections(file: Bytes, sections: readonly MachSection[]): void {
  for (const { stored, offset, contents } of sections) if (stored) file.padTo(offset).append(contents.bytes);
}

/** By `Section`. */
export function programSections({ sections, processor }: ObjectCode): MachSection[] {
  const { instructionAlign } = PROCESSORS[processor.name];
  const text = { ...sections[Section.Text], align: Math.max(sections[Section.Text].align, instructionAlign) };
  return [
    new MachSection("__TEXT", "__text", INSTRUCTIONS, text, Section.Text),
    new MachSection("__TEXT", "__const", 0, sections[Section.ReadOnly], Section.ReadOnly),
    new MachSection("__DATA", "__data", 0, sections[Section.Writable], Section.Writable),
    new MachSection("__DATA", "__bss", S_ZEROFILL, sections[Section.Zeroed], Section.Zeroed),
  ];
}

export function dwarfSections(code: ObjectCode, flags: number): MachSection[] {
  return debugSections(code, LldbTypes).map(
    ({ name, contents, id }) => new MachSection("__DWARF", `__${name}`, flags, contents, id),
  );
}

/** The address of a label of the program. DWARF's sections refer to each other by offsets, so they count from 0. */
export function addressIn(program: readonly MachSection[], { section, offset }: Label): number {
  return (section <= Section.Zeroed ? program[section].address : 0) + offset;
}

export function totalSize(sections: readonly MachSection[]): number {
  return sections.reduce((sum, { contents }) => sum + contents.size, 0);
}

/** Writes the start of a file. Its size does not depend on any address or offset, so a first try can measure it. */
export class HeaderWriter {
  private readonly out = new Bytes();
  private count = 0;

  constructor({ processor }: ObjectCode, type: FileType, flags = 0) {
    const { type: cpu, subtype } = PROCESSORS[processor.name];
    this.out.integers(4, MAGIC, cpu, subtype, type, 0, 0, flags, 0);
  }

  /** Returns where its fields start. */
  add(command: LoadCommand, write: (out: Bytes) => void): number {
    const { out } = this;
    const start = out.length;
    write(out.integers(4, command, 0));
    out.align(8).patch(start + 4, 4, out.length - start);
    this.count++;
    return start + 8;
  }

  addWords(command: LoadCommand, ...words: number[]): void {
    this.add(command, (out) => out.integers(4, ...words));
  }

  addSegment({ name, address, size, offset, storedBytes, access, sections, flags }: Segment): void {
    this.add(LoadCommand.Segment, (out) => {
      writeName(out, name).integers(8, address, size, offset, storedBytes);
      out.integers(4, access, access, sections.length, flags);
      for (const section of sections) {
        const { contents, relocationsOffset, relocationCount } = section;
        writeName(writeName(out, section.name), section.segment).integers(8, section.address, contents.size);
        out.integers(4, section.offset, Math.log2(contents.align), relocationsOffset, relocationCount);
        out.integers(4, section.flags, 0, 0, 0);
      }
    });
  }

  addBuildVersion(): void {
    this.addWords(LoadCommand.BuildVersion, PLATFORM_MACOS, MINIMUM_VERSION, SDK_VERSION, 0);
  }

  /** The file so far. */
  finish(): Bytes {
    this.out.patch(16, 4, this.count);
    this.out.patch(20, 4, this.out.length - HEADER_BYTES);
    return this.out;
  }
}

function writeName(out: Bytes, name: string): Bytes {
  return out.append(utf8Bytes(name.padEnd(NAME_BYTES, "\0")));
}
