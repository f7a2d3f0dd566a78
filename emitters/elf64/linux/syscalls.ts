/** Linux's system calls on x86-64: the number in `rax`, arguments in `rdi rsi rdx r10 r8 r9`, `rcx` and `r11` lost. */
import { RuntimeError } from "../../../src/backend/index.ts";
import {
  Address,
  type Assembler,
  addressOf,
  CALLER_SAVED,
  Condition,
  GENERAL_REGISTERS,
  Label,
  op,
  R9,
  RAX,
  RCX,
  RDX,
  type Routine,
  RSP,
  type Unit,
} from "../../x64/index.ts";

export enum Syscall {
  Read = 0,
  Write = 1,
  Open = 2,
  Close = 3,
  Stat = 4,
  Fstat = 5,
  Lseek = 8,
  Mmap = 9,
  Munmap = 11,
  Nanosleep = 35,
  Fsync = 74,
  Rename = 82,
  Mkdir = 83,
  Rmdir = 84,
  Unlink = 87,
  Getdents64 = 217,
  ClockGettime = 228,
  ExitGroup = 231,
  Getrandom = 318,
}

export const EINTR = 4;

/** Any other `errno` is `RuntimeError.Io`. */
const ERRORS = {
  EPERM: [1, RuntimeError.Permission],
  ENOENT: [2, RuntimeError.NotFound],
  EACCES: [13, RuntimeError.Permission],
  EEXIST: [17, RuntimeError.Exists],
  ENOTDIR: [20, RuntimeError.NotFound],
  EFBIG: [27, RuntimeError.TooLarge],
  ENOSPC: [28, RuntimeError.NoSpace],
  EROFS: [30, RuntimeError.Permission],
  ENAMETOOLONG: [36, RuntimeError.TooLarge],
  ENOTEMPTY: [39, RuntimeError.Exists],
  EDQUOT: [122, RuntimeError.NoSpace],
};

export function routine(name: string, emit: Routine["emit"]): Routine {
  return { name: `zero.${name}`, clobbers: CALLER_SAVED & GENERAL_REGISTERS, emit };
}

/** Sets one of the first eight registers in the fewest bytes, unless a debugger must be able to follow the stack. */
export function setSmall(asm: Assembler, unit: Unit, register: number, value: number): void {
  if (value < 128 && !unit.profile.debugInfo) asm.plain(op.pushAndPop(register, value));
  else asm.set(register, value);
}

export function syscall(asm: Assembler, unit: Unit, number: Syscall): void {
  setSmall(asm, unit, RAX, number);
  asm.plain(op.SYSCALL);
}

/** Makes the system call in `rax` until it is not interrupted, and turns its error into ours. It loses `r9`. */
const CHECKED = routine("syscall", (asm, unit) => {
  const pairs = [...Object.values(ERRORS), [0, RuntimeError.Io]];
  const table = unit.readOnly.add(
    pairs.length * 2,
    1,
    Uint8Array.from(pairs.flat(), (code) => -code),
  );
  const [found, done] = [new Label(), new Label()];
  asm.emit(op.MOV, 4, R9, RAX);
  const again = asm.bind();
  asm.emit(op.MOV, 4, RAX, R9);
  asm.plain(op.SYSCALL);
  asm.apply(op.CMP_IMM, 8, RAX, -EINTR);
  asm.jump(again, Condition.Equal);
  asm.emit(op.TEST, 8, RAX, RAX);
  asm.jump(done, Condition.NoSign);
  asm.lea(RCX, addressOf(table));
  const next = asm.bind();
  asm.emit(op.MOV, 1, RDX, new Address(RCX));
  asm.apply(op.ADD_IMM, 8, RCX, 2);
  asm.emit(op.CMP, 1, RDX, RAX);
  asm.jump(found, Condition.Equal);
  asm.emit(op.TEST, 1, RDX, RDX);
  asm.jump(next, Condition.NotEqual);
  asm.bind(found);
  asm.emit(op.MOVSX8, 8, RAX, new Address(RCX, -1));
  asm.bind(done);
  asm.plain(op.RET);
});

/** Ends a routine with a system call, whose result is its own. */
export function finishWith(asm: Assembler, unit: Unit, number: Syscall): void {
  setSmall(asm, unit, RAX, number);
  asm.jump(unit.routine(CHECKED).label);
}

/** Makes a system call, and goes to `failed` with a negated `RuntimeError` in `rax`. The flags describe `rax`. */
export function attempt(asm: Assembler, unit: Unit, number: Syscall, failed: Label): void {
  setSmall(asm, unit, RAX, number);
  asm.call(unit.routine(CHECKED).label);
  asm.emit(op.TEST, 8, RAX, RAX);
  asm.jump(failed, Condition.Sign);
}

/** A routine with so many bytes of its own at `rsp`. It returns at the end of `body`, or by a jump to `done`. */
export function framedRoutine(
  name: string,
  bytes: number,
  body: (asm: Assembler, unit: Unit, done: Label) => void,
): Routine {
  return routine(name, (asm, unit) => {
    const done = new Label();
    asm.apply(op.SUB_IMM, 8, RSP, bytes);
    unit.noteFrame(bytes + 8);
    body(asm, unit, done);
    asm.bind(done);
    asm.apply(op.ADD_IMM, 8, RSP, bytes);
    unit.noteFrame(8);
    asm.plain(op.RET);
  });
}
