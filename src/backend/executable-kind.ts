/** Reads from an executable's headers which target it is for, since a C compiler may build for any. */
import { latin1Text } from "#host";
import type { Target } from "./types.ts";

/** `libc` is null where the file does not show it. */
type ExecutableKind = Pick<Target, "objectFormat" | "arch"> & { readonly libc: "gnu" | "musl" | null };

type Processors = Readonly<Record<number, string | undefined>>;

const ELF_MACHINES: Processors = { 62: "x86_64", 183: "aarch64" };
const MACH_O_CPUS: Processors = { 16777223: "x86_64", 16777228: "aarch64" };
const PE_MACHINES: Processors = { 34404: "x86_64", 43620: "aarch64" };
const OTHER = "another processor";

const PT_INTERP = 3;
const PT_NOTE = 4;

/** The start of the `.note.ABI-tag` that glibc's start-up code puts in every program, static ones too. */
const GLIBC_NOTE = "\x04\0\0\0\x10\0\0\0\x01\0\0\0GNU\0";

/** Words for what the file is, unless it may be an executable for the target. */
export function describeMismatch(
  bytes: Uint8Array,
  target: Target,
  checksLibc: boolean,
  isExecutable: boolean,
): string | null {
  // The target of an installed backend may have a format that is not known here.
  const isKnown = ["elf", "macho", "coff"].includes(target.objectFormat);
  const kind = kindOf(bytes);
  const arch = Object.values(ELF_MACHINES).includes(target.arch) ? target.arch : OTHER;
  // Nor is a processor that is not known here always one of 64 bits.
  if (kind === null) return isKnown && isExecutable && arch !== OTHER ? "a file that is no 64-bit executable" : null;
  const libcFits = !checksLibc || kind.libc === null || kind.libc === target.libc;
  if ((!isKnown || kind.objectFormat === target.objectFormat) && kind.arch === arch && libcFits) return null;
  const libc = kind.libc === null ? "" : ` with ${kind.libc === "gnu" ? "glibc" : kind.libc}`;
  return `an executable for ${kind.arch}${libc}, in the format ${kind.objectFormat}`;
}

function kindOf(bytes: Uint8Array): ExecutableKind | null {
  const file = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const startsWith = (magic: string, at = 0): boolean => latin1Text(bytes.subarray(at, at + magic.length)) === magic;
  try {
    if (startsWith("\x7fELF\x02\x01") && [2, 3].includes(file.getUint16(16, true))) {
      return { objectFormat: "elf", arch: ELF_MACHINES[file.getUint16(18, true)] ?? OTHER, libc: libcOf(bytes, file) };
    }
    if (startsWith("\xcf\xfa\xed\xfe") && file.getUint32(12, true) === 2) {
      return { objectFormat: "macho", arch: MACH_O_CPUS[file.getUint32(4, true)] ?? OTHER, libc: null };
    }
    const header = startsWith("MZ") ? file.getUint32(0x3c, true) : -1;
    if (header < 0 || !startsWith("PE\0\0", header)) return null;
    return { objectFormat: "coff", arch: PE_MACHINES[file.getUint16(header + 4, true)] ?? OTHER, libc: null };
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

function libcOf(bytes: Uint8Array, file: DataView): ExecutableKind["libc"] {
  const word = (at: number): number => Number(file.getBigUint64(at, true));
  let libc: ExecutableKind["libc"] = null;
  for (let index = 0; index < file.getUint16(56, true); index++) {
    const entry = word(32) + index * file.getUint16(54, true);
    const type = file.getUint32(entry, true);
    if (type !== PT_NOTE && type !== PT_INTERP) continue;
    const contents = latin1Text(bytes.subarray(word(entry + 8), word(entry + 8) + word(entry + 32)));
    if (type === PT_NOTE && contents.includes(GLIBC_NOTE)) return "gnu";
    if (type === PT_INTERP) libc = contents.includes("ld-musl") ? "musl" : contents.includes("ld-linux") ? "gnu" : null;
  }
  return libc;
}
