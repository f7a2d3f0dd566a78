/** The code of one function: its frame, its statements, and the operands that are folded into them. */
import { type Block, type Func, type Inst, isVector, OPS, Op, type TrapCode, Ty } from "zero-compiler/backend";
import { Assembler } from "./assembler.ts";
import { type Body, pushOperands, type Symbols } from "./body.ts";
import { writeBulk } from "./bulk.ts";
import { Bytes } from "./bytes.ts";
import { Control } from "./control.ts";
import { LOWEST_ADDRESS, layOutFrame, type ShadowFrame, STACK_POINTER_GLOBAL, STACK_TOP } from "./layout.ts";
import { Locals } from "./locals.ts";
import { Opcode, ValueType } from "./opcodes.ts";
import { INTRINSICS } from "./runtime.ts";
import { pushScalar } from "./scalars.ts";
import { recoverStructure } from "./structure.ts";
import { pushVector } from "./vectors.ts";

export interface CompiledFunction {
  /** An entry of the code section, without its size. */
  readonly bytes: Uint8Array;
  readonly frameBytes: number;
}

export function compileFunction(func: Func, symbols: Symbols): CompiledFunction {
  const structure = recoverStructure(func);
  const locals = new Locals(func, structure);
  const frame = layOutFrame(func);
  const writer = new FunctionWriter(symbols, locals, frame);
  writer.enter();
  new Control(writer, structure, locals).write((block) => writer.writeContents(block));
  const entry = new Bytes();
  entry.vector(locals.types, (type) => entry.unsigned(1).byte(type));
  return { bytes: entry.append(writer.code.view()).byte(Opcode.End).view(), frameBytes: frame.size };
}

class FunctionWriter implements Body {
  readonly code = new Assembler();
  private readonly symbols: Symbols;
  private readonly locals: Locals;
  private readonly frame: ShadowFrame;
  /** The local that holds the frame's address. */
  private readonly framePointer: number;

  constructor(symbols: Symbols, locals: Locals, frame: ShadowFrame) {
    this.symbols = symbols;
    this.locals = locals;
    this.frame = frame;
    this.framePointer = frame.offsets.size > 0 ? locals.add(ValueType.I32) : -1;
  }

  enter(): void {
    const { code, frame } = this;
    if (frame.offsets.size === 0) return;
    // Running out of stack loads from past the end of memory, as a native program would fault on its guard page.
    code.indexed(Opcode.GlobalGet, STACK_POINTER_GLOBAL).i32(LOWEST_ADDRESS + Math.min(frame.size, STACK_TOP));
    code
      .op(Op.ULt, Ty.I32)
      .when(() => code.i32(-1).access(Op.Load, Ty.I32, 0).code(Opcode.Drop).code(Opcode.Unreachable));
    code.indexed(Opcode.GlobalGet, STACK_POINTER_GLOBAL).i32(frame.size).op(Op.Sub, Ty.I32);
    code.indexed(Opcode.LocalTee, this.framePointer).indexed(Opcode.GlobalSet, STACK_POINTER_GLOBAL);
  }

  writeContents({ insts }: Block): void {
    const results = new Map<Inst, Inst[]>();
    for (const inst of insts) {
      if (inst.op === Op.Call || inst.op === Op.Runtime) results.set(inst, []);
      else if (inst.op === Op.Result) (results.get(inst.args[0]) as Inst[])[inst.imm] = inst;
    }
    for (const inst of insts) {
      const read = results.get(inst);
      if (read !== undefined) this.call(inst, read);
      else if (inst.type === Ty.Void) this.statement(inst);
      else if (inst.op !== Op.Result && !this.locals.isFolded(inst)) {
        this.compute(inst);
        this.code.indexed(Opcode.LocalSet, this.locals.indexOf(inst));
      }
    }
  }

  push(value: Inst): void {
    const { code, locals } = this;
    if (value.op === Op.Const) code.constant(value.type, value.value);
    else if (value.op === Op.Data) code.constant(Ty.Ptr, BigInt(this.symbols.addressOf(value.data)));
    else if (value.op === Op.Slot) {
      this.pushAddress(value);
      code.code(Opcode.I64ExtendI32U);
    } else if (locals.isFolded(value)) this.compute(value);
    else code.indexed(Opcode.LocalGet, locals.indexOf(value));
  }

  pushAddress(pointer: Inst): void {
    const { code } = this;
    if (pointer.op === Op.Data) code.i32(this.symbols.addressOf(pointer.data));
    else if (pointer.op === Op.Slot) this.pushFrameAddress(this.frame.offsets.get(pointer) as number);
    else if (pointer.op === Op.PtrAdd && this.locals.isFolded(pointer)) {
      this.pushAddress(pointer.args[0]);
      this.push(pointer.args[1]);
      code.code(Opcode.I32WrapI64);
      this.addScaled(Ty.I32, pointer.imm);
    } else {
      this.push(pointer);
      code.code(Opcode.I32WrapI64);
    }
  }

  pushBase(pointer: Inst, offset: number): number {
    if (pointer.op === Op.Slot && offset >= 0) {
      this.pushFrameAddress(0);
      return (this.frame.offsets.get(pointer) as number) + offset;
    }
    this.pushAddress(pointer);
    // An access's own offset does not wrap, so it serves only where the base cannot be below 0.
    if (offset >= 0 && offset <= LOWEST_ADDRESS) return offset;
    this.code.i32(offset).op(Op.Add, Ty.I32);
    return 0;
  }

  trap(trap: TrapCode, { location }: Inst): void {
    const { code, symbols } = this;
    const { trapLocations } = symbols;
    code.indexed(Opcode.Call, symbols.indexOf(symbols.reporterOf(trap)));
    if (trapLocations) code.i32(trapLocations.of(location)).indexed(Opcode.Call, symbols.indexOf(trapLocations.report));
    code.code(Opcode.Unreachable);
  }

  private pushFrameAddress(offset: number): void {
    this.code.indexed(Opcode.LocalGet, this.framePointer);
    if (offset > 0) this.code.i32(offset).op(Op.Add, Ty.I32);
  }

  private addScaled(type: Ty, scale: number): void {
    if (scale !== 1) this.code.constant(type, BigInt(scale)).op(Op.Mul, type);
    this.code.op(Op.Add, type);
  }

  private compute(inst: Inst): void {
    const { op, type, args } = inst;
    if (op === Op.Load) this.code.access(op, type, this.pushBase(args[0], inst.imm));
    else if (isVector(type) || OPS[op].group === "vector") pushVector(this, inst);
    else if (OPS[op].shape !== "special") pushScalar(this, inst);
    else if (op === Op.Select) {
      for (const arg of [args[1], args[2], args[0]]) this.push(arg);
      this.code.code(Opcode.Select);
    } else {
      pushOperands(this, inst);
      this.addScaled(Ty.Ptr, inst.imm);
    }
  }

  private statement(inst: Inst): void {
    const { code } = this;
    const { op, args, imm } = inst;
    if (op === Op.Store) {
      const offset = this.pushBase(args[0], imm);
      this.push(args[1]);
      code.access(op, args[1].type, offset);
    } else if (op === Op.Check) {
      this.push(args[0]);
      code.code(Opcode.I32Eqz).when(() => this.trap(imm, inst));
    } else if (op === Op.Return) {
      pushOperands(this, inst);
      if (this.frame.size > 0) {
        this.pushFrameAddress(this.frame.size);
        code.indexed(Opcode.GlobalSet, STACK_POINTER_GLOBAL);
      }
      code.code(Opcode.Return);
    } else if (op === Op.Copy || op === Op.Fill) writeBulk(this, inst);
    else if (op === Op.Trap) this.trap(imm, inst);
  }

  /** `results` has holes for those that nothing reads. */
  private call(inst: Inst, results: readonly (Inst | undefined)[]): void {
    const { code, symbols } = this;
    const callee = symbols.calleeOf(inst);
    const intrinsic = callee.blocks.length === 0 ? INTRINSICS.get(callee.name) : undefined;
    pushOperands(this, inst);
    if (intrinsic === undefined) code.indexed(Opcode.Call, symbols.indexOf(callee));
    else code.append(intrinsic);
    for (let index = callee.results.length - 1; index >= 0; index--) {
      const result = results[index];
      if (result === undefined) code.code(Opcode.Drop);
      else code.indexed(Opcode.LocalSet, this.locals.indexOf(result));
    }
  }
}
