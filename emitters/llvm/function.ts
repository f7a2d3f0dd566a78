/** One MIR function as LLVM text: its frame, its blocks, and every instruction that has an effect. */
import { type Block, type Func, type Inst, Op, RuntimeCall, runtimeCallInfo, Ty } from "../../src/backend/index.ts";
import { expression } from "./expressions.ts";
import type { Globals } from "./globals.ts";
import { DEFINITION_ATTRIBUTES } from "./platform.ts";
import { runtimeSymbols } from "./runtime.ts";
import { extensionAttribute, resultType, typeName } from "./syntax.ts";
import { InstructionWriter, isSoleResult } from "./writer.ts";

const LARGEST_ZEROED_SLOT = 64;

export function printFunction(func: Func, globals: Globals): string {
  if (func.blocks.length > 0) return new FunctionPrinter(func, globals).print();
  return `declare ${signature(func, globals, null)} nobuiltin nounwind`;
}

/**
 * What a definition, a declaration and a call have in common. A narrow integer is extended by the side that we
 * compile, and never assumed to have been by the other.
 */
function signature(func: Func, globals: Globals, values: readonly string[] | null): string {
  const { linkage } = func;
  const params = func.params.map((param, index) => {
    const attribute = linkage?.kind === "import" ? extensionAttribute(linkage.params[index]) : "";
    return `${typeName(param.type)}${attribute}${values === null ? "" : ` ${values[index]}`}`;
  });
  const prefix = linkage?.kind === "export" ? extensionAttribute(linkage.result) : "";
  return `${prefix} ${resultType(func.results)} ${globals.name(func)}(${params.join(", ")})`.trimStart();
}

class FunctionPrinter {
  private readonly func: Func;
  private readonly out: InstructionWriter;
  /** By block id: the labels of its first and last LLVM blocks. */
  private readonly entries: string[];
  private readonly exits: string[];

  constructor(func: Func, globals: Globals) {
    this.func = func;
    this.out = new InstructionWriter(func, globals);
    this.entries = new Array(func.blockLimit);
    this.exits = new Array(func.blockLimit);
    for (const [index, block] of func.blocks.entries()) this.entries[block.id] = `b${index}`;
  }

  print(): string {
    const { func, out } = this;
    const params = func.params.map((param) => out.value(param));
    // `nobuiltin` keeps LLVM from taking an export called `abs` for the C library's.
    const [linkage, attributes] = out.globals.isExternal(func) ? ["", "nobuiltin "] : ["internal ", ""];
    out.lines.push(`define ${linkage}${signature(func, out.globals, params)} ${attributes}${DEFINITION_ATTRIBUTES} {`);
    // A phi names the last labels of its predecessors, so it is written once all are known.
    const phiLines = func.blocks.map((block) => this.block(block));
    out.finish();
    for (const [index, block] of func.blocks.entries()) this.phis(block, phiLines[index]);
    return `${out.lines.join("\n")}\n}`;
  }

  /** Returns where its phis go. */
  private block(block: Block): number {
    const { func, out } = this;
    out.begin(this.entries[block.id]);
    const phiLine = out.lines.length;
    for (const phi of block.phis) out.define(phi, `phi ${typeName(phi.type)} `);
    if (block === func.blocks[0]) for (const slot of func.slots) this.slot(slot);
    for (const inst of block.insts) this.instruction(inst, block);
    this.exits[block.id] = out.label;
    return phiLine;
  }

  private phis({ phis, preds, id }: Block, line: number): void {
    if (phis.length === 0) return;
    // LLVM wants an operand for each edge, and a switch has an edge for each case.
    const edges = preds.flatMap(({ terminator, succs }, index) => {
      if (terminator.op !== Op.Switch || succs[0].id === id) return [index];
      return terminator.cases.filter(({ succ }) => succs[succ].id === id).map(() => index);
    });
    for (const [offset, { args }] of phis.entries()) {
      const incoming = edges.map((index) => `[ ${this.out.value(args[index])}, %${this.exits[preds[index].id]} ]`);
      this.out.lines[line + offset] += incoming.join(", ");
    }
  }

  /**
   * Unwritten bytes are arbitrary in MIR but `undef` in LLVM, where branching on them is undefined. Zeroing a small
   * slot costs nothing once it is in registers. A large one goes to an empty `asm` that might have written it.
   */
  private slot(inst: Inst): void {
    const { out } = this;
    const { size, align } = inst.slot;
    const array = `[${size} x i8]`;
    out.define(inst, `bitcast ${array}* ${out.step(`alloca ${array}, align ${align}`)} to i8*`);
    if (size <= LARGEST_ZEROED_SLOT) this.fill(out.value(inst), "0", String(size));
    else out.line(`call void asm "", "r"(i8* nocapture ${out.value(inst)}) argmemonly nounwind`);
  }

  private instruction(inst: Inst, block: Block): void {
    const { out } = this;
    const { args } = inst;
    out.location = inst.location;
    switch (inst.op) {
      case Op.Load: {
        const from = this.address(inst, inst.type);
        out.define(inst, `load ${typeName(inst.type)}, ${from}`);
        break;
      }
      case Op.Store:
        out.line(`store ${out.operand(args[1])}, ${this.address(inst, args[1].type)}`);
        break;
      case Op.Copy:
        out.line(out.external("llvm.memmove.p0i8.p0i8.i64", Ty.Void, [...this.typed(args), [Ty.I1, "false"]]));
        break;
      case Op.Fill:
        this.fill(out.value(args[0]), out.value(args[1]), out.value(args[2]));
        break;
      case Op.Call: {
        const values = args.map((arg) => out.value(arg));
        const call = `call ${signature(inst.callee, out.globals, values)}`;
        if (inst.callee.results.length === 0) out.line(call);
        else out.define(inst, call);
        break;
      }
      case Op.Runtime:
        this.runtimeCall(inst);
        break;
      case Op.Result:
        if (!isSoleResult(inst)) out.define(inst, this.result(inst));
        break;
      case Op.Check:
        out.require(out.value(args[0]), inst.imm);
        break;
      default:
        if (inst === block.terminator) this.terminator(inst, block);
        else out.define(inst, expression(inst, out));
    }
  }

  private typed(values: readonly Inst[]): [Ty, string][] {
    return values.map((value) => [value.type, this.out.value(value)]);
  }

  private address({ args: [base], imm, aliasClass }: Inst, type: Ty): string {
    const { out } = this;
    const pointerType = `${typeName(type)}*`;
    let pointer = imm === 0 ? out.value(base) : out.step(`getelementptr i8, ${out.operand(base)}, i64 ${imm}`);
    if (type !== Ty.I8) pointer = out.step(`bitcast i8* ${pointer} to ${pointerType}`);
    return `${pointerType} ${pointer}, align 1${out.globals.aliasTag(aliasClass)}`;
  }

  private fill(pointer: string, byte: string, count: string): void {
    const args: [Ty, string][] = [
      [Ty.Ptr, pointer],
      [Ty.I8, byte],
      [Ty.I64, count],
      [Ty.I1, "false"],
    ];
    this.out.line(this.out.external("llvm.memset.p0i8.i64", Ty.Void, args));
  }

  private runtimeCall(inst: Inst): void {
    const { out } = this;
    if (inst.imm === RuntimeCall.WorldWrite) {
      out.line(`call void ${out.globals.worldWrite()}(${inst.args.map((arg) => out.operand(arg)).join(", ")})`);
      return;
    }
    if (inst.imm === RuntimeCall.Exit) for (const line of out.globals.ending()) out.line(line);
    const [result = Ty.Void] = runtimeCallInfo(inst.imm).results;
    const call = out.external(runtimeSymbols(inst.imm)[0], result, this.typed(inst.args));
    if (result === Ty.Void) out.line(call);
    else out.define(inst, call);
  }

  private result({ type, args: [call], imm }: Inst): string {
    const { out } = this;
    if (call.op === Op.Runtime) return out.external(runtimeSymbols(call.imm)[imm], type, this.typed(call.args));
    return `extractvalue ${resultType(call.callee.results)} ${out.value(call)}, ${imm}`;
  }

  private terminator(inst: Inst, block: Block): void {
    const { out } = this;
    const labels = block.succs.map((succ) => `label %${this.entries[succ.id]}`);
    const operands = inst.args.map((arg) => out.operand(arg));
    if (inst.op === Op.Trap) out.trap(inst.imm);
    else if (inst.op === Op.Return) out.line(`ret ${this.returned(operands)}`);
    else if (inst.op === Op.Switch) {
      const type = typeName(inst.args[0].type);
      out.line(`switch ${operands[0]}, ${labels[0]} [`);
      for (const { value, succ } of inst.cases) if (succ !== 0) out.line(`  ${type} ${value}, ${labels[succ]}`);
      out.line("]");
    } else out.line(`br ${[...operands, ...labels].join(", ")}`);
  }

  private returned(operands: readonly string[]): string {
    if (operands.length < 2) return operands[0] ?? "void";
    const type = resultType(this.func.results);
    const insert = (partial: string, operand: string, index: number): string =>
      this.out.step(`insertvalue ${type} ${partial}, ${operand}, ${index}`);
    return `${type} ${operands.reduce(insert, "zeroinitializer")}`;
  }
}
