/** Linux as the code generator sees it, with the runtime calls for memory, time and entropy. */
import { RuntimeCall } from "../../../src/backend/index.ts";
import {
  Address,
  Condition,
  op,
  type Platform,
  R8,
  R9,
  R10,
  RAX,
  RCX,
  RDI,
  RDX,
  type Routine,
  RSI,
  RSP,
} from "../../x64/index.ts";
import { FILE_CALLS } from "./files.ts";
import { PROCESS_CALLS, TRAP_ROUTINES } from "./process.ts";
import { attempt, framedRoutine, routine, Syscall, syscall } from "./syscalls.ts";

const PROT_READ_WRITE = 3;
const MAP_PRIVATE_ANONYMOUS = 0x22;
const NANOSECONDS_PER_SECOND = 1_000_000_000;
/** `struct timespec` */
const SECONDS = new Address(RSP);
const NANOSECONDS = new Address(RSP, 8);

const map = routine("map", (asm, unit) => {
  asm.emit(op.MOV, 8, RSI, RDI);
  asm.emit(op.XOR, 4, RDI, RDI);
  asm.set(RDX, PROT_READ_WRITE);
  asm.set(R10, MAP_PRIVATE_ANONYMOUS);
  asm.apply(op.OR_IMM, 8, R8, -1);
  asm.emit(op.XOR, 4, R9, R9);
  syscall(asm, unit, Syscall.Mmap);
  asm.emit(op.TEST, 8, RAX, RAX);
  asm.emit(op.cmov(Condition.Sign), 8, RAX, RDI);
  asm.plain(op.RET);
});

const unmap = routine("unmap", (asm, unit) => {
  syscall(asm, unit, Syscall.Munmap);
  asm.plain(op.RET);
});

/** `ClockKind` has the numbers of Linux's two clocks. */
const clock = framedRoutine("clock", 16, (asm, unit, done) => {
  asm.emit(op.MOV, 8, RSI, RSP);
  attempt(asm, unit, Syscall.ClockGettime, done);
  asm.emit(op.IMUL_IMM, 8, RAX, SECONDS, NANOSECONDS_PER_SECOND);
  asm.emit(op.ADD, 8, RAX, NANOSECONDS);
});

/** An interrupted sleep leaves what remains in place of what was asked, ready for the retry. */
const sleep = framedRoutine("sleep", 16, (asm, unit, done) => {
  asm.emit(op.XOR, 4, RAX, RAX);
  asm.emit(op.TEST, 8, RDI, RDI);
  asm.jump(done, Condition.LessOrEqual);
  asm.emit(op.MOV, 8, RAX, RDI);
  asm.emit(op.XOR, 4, RDX, RDX);
  asm.set(RCX, NANOSECONDS_PER_SECOND);
  asm.apply(op.DIV, 8, RCX);
  asm.emit(op.STORE, 8, RAX, SECONDS);
  asm.emit(op.STORE, 8, RDX, NANOSECONDS);
  asm.emit(op.MOV, 8, RDI, RSP);
  asm.emit(op.MOV, 8, RSI, RSP);
  attempt(asm, unit, Syscall.Nanosleep, done);
});

const random = framedRoutine("random", 8, (asm, unit, done) => {
  asm.emit(op.XOR, 4, RDX, RDX);
  const again = asm.bind();
  attempt(asm, unit, Syscall.Getrandom, done);
  asm.emit(op.ADD, 8, RDI, RAX);
  asm.emit(op.SUB, 8, RSI, RAX);
  asm.jump(again, Condition.NotEqual);
  asm.emit(op.XOR, 4, RAX, RAX);
});

const RUNTIME: Readonly<Record<RuntimeCall, Routine>> = {
  ...FILE_CALLS,
  ...PROCESS_CALLS,
  [RuntimeCall.Map]: map,
  [RuntimeCall.Unmap]: unmap,
  [RuntimeCall.Clock]: clock,
  [RuntimeCall.Sleep]: sleep,
  [RuntimeCall.Random]: random,
};

/** The kernel keeps 1 MiB free below a process's stack, but a C library may leave one page below a thread's. */
const PROCESS_GUARD_BYTES = 256 << 10;
const THREAD_GUARD_BYTES = 4 << 10;

export function linux(executable: boolean): Platform {
  return {
    positionIndependent: !executable,
    stackGuardBytes: executable ? PROCESS_GUARD_BYTES : THREAD_GUARD_BYTES,
    ownsProcess: executable,
    runtimeCall: (call) => RUNTIME[call],
    trap: (code) => TRAP_ROUTINES[code],
  };
}
