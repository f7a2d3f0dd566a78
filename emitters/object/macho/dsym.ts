/** An executable's DWARF, in the bundle beside it that `dsymutil` would make. Debuggers match the two by their UUID. */
import { addressRanges } from "../../debug/dwarf.ts";
import type { ObjectCode } from "../code.ts";
import type { Image } from "../format.ts";
import { alignUp } from "../sections.ts";
import {
  appendSections,
  dwarfSections,
  FileType,
  HeaderWriter,
  LoadCommand,
  MachSection,
  PROCESSORS,
  place,
  READ,
  type Segment,
  segmentOf,
  WRITE,
} from "./macho.ts";
import { type MachSymbol, SymbolTable } from "./symbols.ts";

const PROPERTY_LIST = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>CFBundleIdentifier</key><string>com.apple.xcode.dsym.a.out</string>
  <key>CFBundleInfoDictionaryVersion</key><string>6.0</string>
  <key>CFBundlePackageType</key><string>dSYM</string>
  <key>CFBundleVersion</key><string>1</string>
</dict>
</plist>
`;

interface Executable {
  readonly uuid: Uint8Array;
  /** `__LINKEDIT` is the last. */
  readonly segments: readonly Segment[];
  readonly definitions: readonly MachSymbol[];
}

/** None if the program has no lines. In a bundle, LLDB finds the unit of an address only by `__debug_aranges`. */
export function bundleSections(code: ObjectCode): MachSection[] {
  const sections = dwarfSections(code, 0);
  if (sections.length > 0) sections.push(new MachSection("__DWARF", "__debug_aranges", 0, addressRanges(code)));
  return sections;
}

export function debugBundle(code: ObjectCode, executable: Executable, dwarf: readonly MachSection[]): Image["files"] {
  return [
    { suffix: ".dSYM/Contents/Info.plist", contents: PROPERTY_LIST },
    { suffix: ".dSYM/Contents/Resources/DWARF/", contents: writeCompanion(code, executable, dwarf) },
  ];
}

/** It repeats the executable's segments without their contents, and adds one. */
function writeCompanion(code: ObjectCode, executable: Executable, dwarf: readonly MachSection[]): Uint8Array {
  const { pageBytes } = PROCESSORS[code.processor.name];
  const segments = executable.segments.map(withoutContents);
  const symbols = new SymbolTable(executable.definitions);
  const linkEdit = segments[segments.length - 1];
  Object.assign(linkEdit, { offset: pageBytes, storedBytes: symbols.size, size: alignUp(symbols.size, pageBytes) });
  const debug = segmentOf("__DWARF", READ | WRITE, dwarf);
  place(debug, linkEdit.address + linkEdit.size, linkEdit.offset + linkEdit.size, 1);
  debug.size = alignUp(debug.size, pageBytes);

  const header = new HeaderWriter(code, FileType.DebugSymbols);
  header.add(LoadCommand.Uuid, (out) => out.append(executable.uuid));
  header.addBuildVersion();
  symbols.addCommand(header, linkEdit.offset, linkEdit.offset + symbols.entries.length);
  for (const segment of [...segments, debug]) header.addSegment(segment);
  const file = header.finish().padTo(linkEdit.offset).append(symbols.entries).append(symbols.names);
  appendSections(file, dwarf);
  return file.finish().bytes;
}

function withoutContents(original: Segment): Segment {
  const sections = original.sections.map(({ segment, name, flags, contents, address }) =>
    Object.assign(new MachSection(segment, name, flags, contents), { address }),
  );
  return { ...original, sections, offset: 0, storedBytes: 0 };
}
