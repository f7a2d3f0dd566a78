/** The life of a process: its start, arguments and environment, its output, and its end by an exit or a trap. */
import { type DataObject, type Func, RuntimeCall, TRAPS, TrapCode } from "../../../src/backend/index.ts";
import {
  Address,
  type Assembler,
  addressOf,
  Condition,
  Label,
  op,
  RAX,
  RCX,
  RDI,
  RDX,
  type Routine,
  RSI,
  RSP,
  type Unit,
} from "../../x64/index.ts";
import { measureText } from "./files.ts";
import { EINTR, routine, Syscall, setSmall, syscall } from "./syscalls.ts";

/** `argc`, `argv` and `envp`. They stay zero in an object that C starts by another way than `main`. */
const PROCESS: DataObject = { name: "process", size: 24, align: 8, writable: true, bytes: null };
const ARGC = 0;
const ARGV = 8;
const ENVP = 16;
const STDERR = 2;

function field(unit: Unit, offset: number): Address {
  return addressOf(unit.data(PROCESS), offset);
}

function textRoutine(name: string, list: number): Routine {
  return routine(name, (asm, unit) => {
    asm.emit(op.MOV, 8, RAX, field(unit, list));
    asm.emit(op.MOV, 8, RAX, new Address(RAX, 0, RDI, 8));
    measureText(asm, RAX, RDX);
    asm.plain(op.RET);
  });
}

const PROCESS_READERS = {
  [RuntimeCall.ArgCount]: routine("arg_count", (asm, unit) => {
    asm.emit(op.MOV, 4, RAX, field(unit, ARGC));
    asm.plain(op.RET);
  }),
  [RuntimeCall.Arg]: textRoutine("arg", ARGV),
  [RuntimeCall.EnvCount]: routine("env_count", (asm, unit) => {
    const done = new Label();
    asm.emit(op.XOR, 4, RAX, RAX);
    asm.emit(op.MOV, 8, RCX, field(unit, ENVP));
    asm.emit(op.TEST, 8, RCX, RCX);
    asm.jump(done, Condition.Equal);
    const next = asm.bind();
    asm.apply(op.CMP_IMM, 8, new Address(RCX, 0, RAX, 8), 0);
    asm.jump(done, Condition.Equal);
    asm.apply(op.INC, 4, RAX);
    asm.jump(next);
    asm.bind(done);
    asm.plain(op.RET);
  }),
  [RuntimeCall.Env]: textRoutine("env", ENVP),
};

function readsProcess(unit: Unit): boolean {
  return Object.values(PROCESS_READERS).some((reader) => unit.routines.has(reader));
}

/** Keeps the three arguments of C's `main`. */
function rememberProcess(asm: Assembler, unit: Unit): void {
  asm.emit(op.STORE, 4, RDI, field(unit, ARGC));
  asm.emit(op.STORE, 8, RSI, field(unit, ARGV));
  asm.emit(op.STORE, 8, RDX, field(unit, ENVP));
}

/** Where the kernel starts an executable, with the count and the two lists on the stack. */
export function kernelStart(entry: Func): Routine {
  const emit = (asm: Assembler, unit: Unit): void => {
    if (readsProcess(unit)) {
      asm.emit(op.MOV, 4, RDI, new Address(RSP));
      asm.lea(RSI, new Address(RSP, 8));
      asm.lea(RDX, new Address(RSI, 8, RDI, 8));
      rememberProcess(asm, unit);
    }
    asm.call(unit.function(entry).label);
    asm.plain(op.XCHG_EAX_EDI);
    syscall(asm, unit, Syscall.ExitGroup);
  };
  return { name: "_start", clobbers: 0, emit };
}

/** C's `main`, for an object file. */
export function hostedStart(entry: Func): Routine {
  const emit = (asm: Assembler, unit: Unit): void => {
    if (readsProcess(unit)) rememberProcess(asm, unit);
    asm.jump(unit.function(entry).label);
  };
  return { name: "main", clobbers: 0, emit };
}

/** (message, length) in `rsi` and `rdx`. */
const die = routine("trap", (asm, unit) => {
  setSmall(asm, unit, RDI, STDERR);
  syscall(asm, unit, Syscall.Write);
  asm.plain(op.UD2);
});

/** By `TrapCode`. */
export const TRAP_ROUTINES = TRAPS.map(({ name, message }) =>
  routine(`trap.${name}`, (asm, unit) => {
    const line = Buffer.from(`trap: ${message}\n`);
    asm.lea(RSI, addressOf(unit.readOnly.add(line.length, 1, line)));
    setSmall(asm, unit, RDX, line.length);
    asm.jump(unit.routine(die).label);
  }),
);

const worldWrite = routine("world_write", (asm, unit) => {
  const done = new Label();
  const again = asm.bind();
  asm.emit(op.TEST, 8, RDX, RDX);
  asm.jump(done, Condition.Equal);
  syscall(asm, unit, Syscall.Write);
  // One write is of less than 2 GiB.
  asm.apply(op.CMP_IMM, 4, RAX, -EINTR);
  asm.jump(again, Condition.Equal);
  asm.emit(op.TEST, 4, RAX, RAX);
  asm.jump(unit.trap(TrapCode.WriteFailed), Condition.LessOrEqual);
  asm.emit(op.ADD, 8, RSI, RAX);
  asm.emit(op.SUB, 8, RDX, RAX);
  asm.jump(again);
  asm.bind(done);
  asm.plain(op.RET);
});

export const PROCESS_CALLS = {
  ...PROCESS_READERS,
  [RuntimeCall.WorldWrite]: worldWrite,
  [RuntimeCall.Exit]: routine("exit", (asm, unit) => syscall(asm, unit, Syscall.ExitGroup)),
};
