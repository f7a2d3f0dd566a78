/**
 * Runs routines on a stack of its own, so that a program's recursion never uses Node's. Cells are seen both as bigints
 * and as pairs of 32-bit words, the low one first.
 */
import { divisionTrap, evaluateBinary, evaluateUnary } from "../evaluate.ts";
import type { Func, Inst } from "../ir.ts";
import { OPS, Op } from "../opcodes.ts";
import { isVector } from "../types.ts";
import { Action, cellsFor, DecodedFunction, type DecodedInst, type Edge } from "./decode.ts";
import type { Memory } from "./memory.ts";
import type { Process } from "./process.ts";
import { callSanitizer } from "./sanitizer.ts";
import { Stop } from "./stop.ts";
import { evaluateVector } from "./vectors.ts";

const DEEPEST_CALL = 2_000_000;
const MOST_CELLS = 1 << 26;

interface Activation {
  readonly routine: DecodedFunction;
  /** Its first cell. */
  readonly base: number;
  readonly caller: Activation | null;
  readonly depth: number;
  /** The index of the step after the one that is running. */
  next: number;
}

export class Interpreter {
  steps = 0;
  frame: Activation | null = null;
  private readonly memory: Memory;
  private readonly process: Process;
  private readonly routines = new Map<Func, DecodedFunction>();
  private cells = new BigInt64Array(256);
  private words = new Int32Array(this.cells.buffer);
  private readonly moving: number[] = [];
  private results: bigint[] = [];

  constructor(memory: Memory, process: Process) {
    this.memory = memory;
    this.process = process;
  }

  /** The instruction that is running. */
  get current(): Inst | null {
    return this.frame?.routine.steps[this.frame.next - 1]?.inst ?? null;
  }

  /** The function's results. Any other ending is thrown as a `Stop`. */
  run(func: Func, args: readonly bigint[], stepLimit: number): bigint[] {
    this.enter(func);
    this.cells.set(args);
    return this.proceed(stepLimit);
  }

  /** Goes on with the step that threw. */
  retry(stepLimit: number): bigint[] {
    (this.frame as Activation).next--;
    return this.proceed(stepLimit);
  }

  private proceed(stepLimit: number): bigint[] {
    for (let frame = this.frame; frame !== null; frame = this.frame) {
      if (++this.steps > stepLimit) throw new Stop("step-limit");
      this.perform(frame.routine.steps[frame.next++], frame);
    }
    return this.results;
  }

  private perform(step: DecodedInst, frame: Activation): void {
    const { words } = this;
    const { base } = frame;
    const { operands, detail } = step;
    const to = (base + step.cell) * 2;
    const left = operands.length > 0 ? (base + operands[0]) * 2 : 0;
    const right = operands.length > 1 ? (base + operands[1]) * 2 : 0;
    switch (step.action) {
      case Action.Add: {
        const low = (words[left] >>> 0) + (words[right] >>> 0);
        this.setInteger(to, detail, low | 0, words[left + 1] + words[right + 1] + (low > 0xffffffff ? 1 : 0));
        break;
      }
      case Action.Subtract: {
        const low = (words[left] >>> 0) - (words[right] >>> 0);
        this.setInteger(to, detail, low | 0, words[left + 1] - words[right + 1] - (low < 0 ? 1 : 0));
        break;
      }
      case Action.And:
        this.set(to, words[left] & words[right], words[left + 1] & words[right + 1]);
        break;
      case Action.Or:
        this.set(to, words[left] | words[right], words[left + 1] | words[right + 1]);
        break;
      case Action.Xor:
        this.set(to, words[left] ^ words[right], words[left + 1] ^ words[right + 1]);
        break;
      case Action.Equal:
        this.set(to, (words[left] === words[right] && words[left + 1] === words[right + 1] ? 1 : 0) ^ detail, 0);
        break;
      case Action.SignedLess:
        this.set(to, isLess(words, left, right, 0) ^ detail, 0);
        break;
      case Action.UnsignedLess:
        // Sign extension keeps the unsigned order, so narrow values need no care.
        this.set(to, isLess(words, left, right, 1 << 31) ^ detail, 0);
        break;
      case Action.ZeroExtend:
        this.set(to, words[left] & (-1 >>> (32 - detail)), 0);
        break;
      case Action.Select: {
        const chosen = words[left] !== 0 ? right : (base + operands[2]) * 2;
        this.set(to, words[chosen], words[chosen + 1]);
        break;
      }
      case Action.PointerAdd:
        this.addToPointer(to, left, right, step.inst.imm);
        break;
      case Action.Load:
        this.load(to, left, step.inst.imm, detail);
        break;
      case Action.Store:
        this.store(right, left, step.inst.imm, detail);
        break;
      case Action.Check:
        if (words[left] === 0) throw new Stop("trap", step.inst.imm);
        break;
      case Action.Jump:
        this.follow(step.edges[0], frame);
        break;
      case Action.Branch:
        this.follow(step.edges[words[left] ^ 1], frame);
        break;
      default:
        this.performOther(step, frame);
    }
  }

  private set(to: number, low: number, high: number): void {
    this.words[to] = low;
    this.words[to + 1] = high;
  }

  private setInteger(to: number, bits: number, low: number, high: number): void {
    const value = bits < 32 ? (low << (32 - bits)) >> (32 - bits) : low;
    this.set(to, value, bits === 64 ? high : value >> 31);
  }

  private addToPointer(to: number, pointer: number, index: number, scale: number): void {
    const { words, cells } = this;
    const offset = (words[pointer] >>> 0) + words[index] * scale;
    if (words[index + 1] === words[index] >> 31 && offset >= 0 && offset <= 0xffffffff) {
      this.set(to, offset | 0, words[pointer + 1]);
    } else cells[to / 2] = cells[pointer / 2] + cells[index / 2] * BigInt(scale);
  }

  private load(to: number, pointer: number, displacement: number, size: number): void {
    const { words } = this;
    const offset = (words[pointer] + displacement) >>> 0;
    const { storage, start } = this.memory.access(objectAt(words, pointer, displacement), offset, size, false);
    const at = start + offset;
    if (size === 1) this.setInteger(to, 32, storage.view.getInt8(at), 0);
    else if (size === 2) this.setInteger(to, 32, storage.view.getInt16(at, true), 0);
    else if (size === 4) this.setInteger(to, 32, storage.view.getInt32(at, true), 0);
    else for (let word = 0; word * 4 < size; word++) words[to + word] = storage.view.getInt32(at + word * 4, true);
  }

  private store(from: number, pointer: number, displacement: number, size: number): void {
    const { words } = this;
    const offset = (words[pointer] + displacement) >>> 0;
    const { storage, start } = this.memory.access(objectAt(words, pointer, displacement), offset, size, true);
    const at = start + offset;
    if (size === 1) storage.view.setInt8(at, words[from]);
    else if (size === 2) storage.view.setInt16(at, words[from], true);
    else for (let word = 0; word * 4 < size; word++) storage.view.setInt32(at + word * 4, words[from + word], true);
  }

  private follow({ target, sources, destinations }: Edge, frame: Activation): void {
    const { words, moving } = this;
    for (let index = 0; index < sources.length; index++) {
      const from = (frame.base + sources[index]) * 2;
      moving[index * 2] = words[from];
      moving[index * 2 + 1] = words[from + 1];
    }
    for (let index = 0; index < destinations.length; index++) {
      this.set((frame.base + destinations[index]) * 2, moving[index * 2], moving[index * 2 + 1]);
    }
    frame.next = target;
  }

  private performOther(step: DecodedInst, frame: Activation): void {
    const { cells, memory } = this;
    const { inst, operands } = step;
    const { base } = frame;
    if (OPS[inst.op].shape !== "special" && !isVector(inst.type)) {
      cells[base + step.cell] = evaluateScalar(inst, cells[base + operands[0]], cells[base + (operands[1] ?? 0)]);
      return;
    }
    const values = operands.map((cell, index) => this.read(base + cell, inst.args[index]));
    switch (inst.op) {
      case Op.Copy:
        memory.range(values[0], values[2], true).set(memory.range(values[1], values[2], false));
        break;
      case Op.Fill:
        memory.range(values[0], values[2], true).fill(Number(values[1]));
        break;
      case Op.Call: {
        if (inst.callee.blocks.length === 0) {
          this.deliver(this.callImport(inst.callee, values, frame), frame);
          break;
        }
        const callee = this.enter(inst.callee);
        for (let index = 0; index < values.length; index++) this.cells[callee.base + index] = values[index];
        break;
      }
      case Op.Runtime:
        this.deliver(this.process.call(inst.imm, values), frame);
        break;
      case Op.Switch:
        this.follow(step.edges[inst.cases.find((it) => it.value === values[0])?.succ ?? 0], frame);
        break;
      case Op.Return:
        this.leave(values, frame);
        break;
      case Op.Trap:
        throw new Stop("trap", inst.imm);
      default: {
        const result = evaluateVector(inst, values);
        for (let at = 0; at < cellsFor(inst.type); at++) cells[base + step.cell + at] = result >> BigInt(64 * at);
      }
    }
  }

  private callImport({ name }: Func, args: readonly bigint[], { routine, base }: Activation): bigint[] {
    const firstSlot = base + routine.func.params.length;
    const results = callSanitizer(
      this.memory,
      name,
      args,
      this.cells.subarray(firstSlot, firstSlot + routine.func.slots.length),
    );
    if (results === null) throw new Stop("fault", `calls the import '${name}', but the interpreter cannot call C`);
    return results;
  }

  private read(cell: number, value: Inst): bigint {
    let at = cell + cellsFor(value.type) - 1;
    let bits = this.cells[at];
    while (at > cell) bits = (bits << 64n) | BigInt.asUintN(64, this.cells[--at]);
    return bits;
  }

  private enter(func: Func): Activation {
    const routine = this.routineOf(func);
    const caller = this.frame;
    const base = caller === null ? 0 : caller.base + caller.routine.cellCount;
    const depth = caller === null ? 0 : caller.depth + 1;
    const end = base + routine.cellCount;
    if (depth > DEEPEST_CALL || end > MOST_CELLS) throw new Stop("stack-overflow");
    if (end > this.cells.length) {
      const cells = new BigInt64Array(end * 2);
      cells.set(this.cells);
      this.cells = cells;
      this.words = new Int32Array(cells.buffer);
    }
    this.words.set(routine.template, base * 2);
    for (let index = 0; index < func.slots.length; index++) {
      this.set((base + func.params.length + index) * 2, 0, this.memory.pushSlot(func.slots[index].slot.size));
    }
    this.frame = { routine, base, caller, depth, next: 0 };
    return this.frame;
  }

  private routineOf(func: Func): DecodedFunction {
    let routine = this.routines.get(func);
    if (routine === undefined) {
      if (func.blocks.length === 0) throw new Stop("fault", `calls the import '${func.name}'`);
      routine = new DecodedFunction(func, this.memory);
      this.routines.set(func, routine);
    }
    return routine;
  }

  private leave(results: bigint[], { routine, base, caller }: Activation): void {
    const { params, slots } = routine.func;
    for (let index = 0; index < slots.length; index++) {
      this.memory.popSlot(this.words[(base + params.length + index) * 2 + 1]);
    }
    this.frame = caller;
    if (caller === null) this.results = results;
    else this.deliver(results, caller);
  }

  /** Gives the call that `frame` is making its results. */
  private deliver(values: readonly bigint[], frame: Activation): void {
    const { results } = frame.routine.steps[frame.next - 1];
    for (let index = 0; index < results.length; index++) {
      if (results[index] !== undefined) this.cells[frame.base + results[index]] = values[index];
    }
  }
}

/** 1 or 0. A `bias` of the sign bit makes the comparison unsigned. */
function isLess(words: Int32Array, left: number, right: number, bias: number): number {
  if (words[left + 1] !== words[right + 1]) return (words[left + 1] ^ bias) < (words[right + 1] ^ bias) ? 1 : 0;
  return words[left] >>> 0 < words[right] >>> 0 ? 1 : 0;
}

/** The high word of a pointer plus a displacement. */
function objectAt(words: Int32Array, pointer: number, displacement: number): number {
  const offset = (words[pointer] >>> 0) + displacement;
  return words[pointer + 1] + (offset < 0 ? -1 : offset > 0xffffffff ? 1 : 0);
}

function evaluateScalar({ op, type, args }: Inst, left: bigint, right: bigint): bigint {
  if (args.length === 1) return evaluateUnary(op, args[0].type, type, left);
  const trap = OPS[op].traps ? divisionTrap(op, type, left, right) : null;
  if (trap !== null) throw new Stop("trap", trap);
  return evaluateBinary(op, args[0].type, left, right);
}
