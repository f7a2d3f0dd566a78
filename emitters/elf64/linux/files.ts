/** The runtime calls on files and folders. Their arguments arrive in `rdi rsi rdx rcx r8`. */
import { FileKind, RuntimeCall, RuntimeError } from "../../../src/backend/index.ts";
import {
  Address,
  type Assembler,
  addressOf,
  Condition,
  Label,
  op,
  R8,
  R10,
  RAX,
  RCX,
  RDI,
  RDX,
  type Routine,
  RSI,
  RSP,
  type Unit,
} from "../../x64/index.ts";
import { attempt, finishWith, framedRoutine, routine, Syscall, syscall } from "./syscalls.ts";

const O_WRONLY = 0o1;
const O_CREAT = 0o100;
const O_EXCL = 0o200;
const O_TRUNC = 0o1000;
const O_APPEND = 0o2000;
const O_DIRECTORY = 0o200000;
const O_CLOEXEC = 0o2000000;
/** By `OpenMode`. */
const OPEN_FLAGS = [0, ...[O_TRUNC, O_APPEND, O_EXCL].map((flag) => O_WRONLY | O_CREAT | flag)];

/** `struct stat`, and the kinds of file in the top four bits of its mode. */
const STAT = { bytes: 144, mode: 24, size: 48, regular: 0o10, directory: 0o4 };
/** `struct linux_dirent64` */
const DIRENT = { length: 16, name: 19 };

/** A call that is one system call, once `prepare` has put its arguments in place. */
function direct(name: string, number: Syscall, prepare?: (asm: Assembler, unit: Unit) => void): Routine {
  return routine(name, (asm, unit) => {
    prepare?.(asm, unit);
    finishWith(asm, unit, number);
  });
}

function prepareOpen(asm: Assembler, unit: Unit): void {
  const flags = Buffer.alloc(OPEN_FLAGS.length * 4);
  OPEN_FLAGS.forEach((flag, mode) => {
    flags.writeUInt32LE(flag | O_CLOEXEC, mode * 4);
  });
  asm.lea(RSI, addressOf(unit.readOnly.add(flags.length, 4, flags)));
  asm.emit(op.MOV, 4, RSI, new Address(RSI, 0, RDX, 4));
  asm.set(RDX, 0o666);
}

const seek = framedRoutine("seek", 8, (asm, unit, done) => {
  asm.emit(op.XOR, 4, RDX, RDX);
  attempt(asm, unit, Syscall.Lseek, done);
  asm.emit(op.XOR, 4, RAX, RAX);
});

const fileSize = framedRoutine("file_size", STAT.bytes, (asm, unit, done) => {
  asm.emit(op.MOV, 8, RSI, RSP);
  attempt(asm, unit, Syscall.Fstat, done);
  asm.emit(op.MOV, 8, RAX, new Address(RSP, STAT.size));
});

const pathKind = framedRoutine("path_kind", STAT.bytes, (asm, unit, done) => {
  asm.emit(op.MOV, 8, RSI, RSP);
  attempt(asm, unit, Syscall.Stat, done);
  asm.emit(op.MOVZX16, 4, RCX, new Address(RSP, STAT.mode));
  asm.apply(op.SHR, 4, RCX, 12);
  for (const [kind, bits] of [
    [FileKind.File, STAT.regular],
    [FileKind.Directory, STAT.directory],
  ]) {
    asm.set(RAX, kind);
    asm.apply(op.CMP_IMM, 4, RCX, bits);
    asm.jump(done, Condition.Equal);
  }
  asm.set(RAX, FileKind.Other);
});

/** The frame of a routine that reads a folder. */
const COUNT = new Address(RSP);
const WANTED = new Address(RSP, 8);
const NAME = new Address(RSP, 16);
const CAPACITY = new Address(RSP, 24);
const ENTRIES = new Address(RSP, 32);
const ENTRY_BYTES = 2048;

/** Counts the entries of a folder. If it `picks`, it stops at the one that is asked for and gives its name. */
function folderRoutine(name: string, picks: boolean): Routine {
  return framedRoutine(name, ENTRIES.offset + ENTRY_BYTES, (asm, unit, done) => {
    const [end, close] = [new Label(), new Label()];
    asm.apply(op.MOV_IMM, 8, COUNT, 0);
    if (picks) {
      asm.emit(op.STORE, 8, RDX, WANTED);
      asm.emit(op.STORE, 8, RCX, NAME);
      asm.emit(op.STORE, 8, R8, CAPACITY);
    }
    asm.set(RSI, O_DIRECTORY | O_CLOEXEC);
    attempt(asm, unit, Syscall.Open, done);
    asm.emit(op.MOV, 4, RDI, RAX);

    // `r8` walks the entries that were read, up to `r10`.
    const refill = asm.bind();
    asm.lea(RSI, ENTRIES);
    asm.set(RDX, ENTRY_BYTES);
    attempt(asm, unit, Syscall.Getdents64, close);
    asm.jump(end, Condition.Equal);
    asm.emit(op.MOV, 8, R8, RSI);
    asm.lea(R10, new Address(RSI, 0, RAX));
    const next = asm.bind();
    asm.emit(op.CMP, 8, R8, R10);
    asm.jump(refill, Condition.AboveOrEqual);
    asm.lea(RSI, new Address(R8, DIRENT.name));
    asm.emit(op.MOVZX16, 4, RAX, new Address(R8, DIRENT.length));
    asm.emit(op.ADD, 8, R8, RAX);
    asm.emit(op.MOV, 4, RAX, new Address(RSI));
    for (const dots of ["..\0", ".\0"]) {
      asm.apply(op.AND_IMM, 4, RAX, 2 ** (8 * dots.length) - 1);
      asm.apply(op.CMP_IMM, 4, RAX, Buffer.from(dots).readUIntLE(0, dots.length));
      asm.jump(next, Condition.Equal);
    }
    asm.emit(op.MOV, 8, RAX, COUNT);
    asm.apply(op.INC, 8, COUNT);
    if (picks) {
      asm.emit(op.CMP, 8, RAX, WANTED);
      asm.jump(next, Condition.NotEqual);
      giveName(asm, close);
    } else asm.jump(next);

    asm.bind(end);
    if (picks) asm.set(RAX, -RuntimeError.NotFound);
    else asm.emit(op.MOV, 8, RAX, COUNT);
    asm.bind(close);
    asm.emit(op.MOV, 8, R8, RAX);
    syscall(asm, unit, Syscall.Close);
    asm.emit(op.MOV, 8, RAX, R8);
  });
}

/** Copies out the name at `rsi`, and goes to `close` with the result. */
function giveName(asm: Assembler, close: Label): void {
  measureText(asm, RSI, RCX);
  asm.set(RAX, -RuntimeError.TooLarge);
  asm.emit(op.CMP, 8, RCX, CAPACITY);
  asm.jump(close, Condition.Above);
  asm.emit(op.MOV, 8, RAX, RCX);
  asm.emit(op.XCHG, 8, RDI, NAME);
  asm.plain(op.REP_MOVSB);
  asm.emit(op.MOV, 8, RDI, NAME);
  asm.jump(close);
}

/** Counts the bytes before a NUL. */
export function measureText(asm: Assembler, text: number, length: number): void {
  asm.apply(op.OR_IMM, 8, length, -1);
  const next = asm.bind();
  asm.apply(op.INC, 8, length);
  asm.apply(op.CMP_IMM, 1, new Address(text, 0, length), 0);
  asm.jump(next, Condition.NotEqual);
}

export const FILE_CALLS = {
  [RuntimeCall.Read]: direct("read", Syscall.Read),
  [RuntimeCall.Write]: direct("write", Syscall.Write),
  [RuntimeCall.Open]: direct("open", Syscall.Open, prepareOpen),
  [RuntimeCall.Close]: direct("close", Syscall.Close),
  [RuntimeCall.Seek]: seek,
  [RuntimeCall.FileSize]: fileSize,
  [RuntimeCall.Sync]: direct("sync", Syscall.Fsync),
  [RuntimeCall.PathKind]: pathKind,
  [RuntimeCall.Remove]: direct("remove", Syscall.Unlink),
  [RuntimeCall.MakeDir]: direct("make_dir", Syscall.Mkdir, (asm) => asm.set(RSI, 0o777)),
  [RuntimeCall.RemoveDir]: direct("remove_dir", Syscall.Rmdir),
  [RuntimeCall.Rename]: direct("rename", Syscall.Rename, (asm) => asm.emit(op.MOV, 8, RSI, RDX)),
  [RuntimeCall.DirCount]: folderRoutine("dir_count", false),
  [RuntimeCall.DirEntry]: folderRoutine("dir_entry", true),
};
