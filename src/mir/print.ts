/**
 * MIR as text, in the form that `docs/mir.md` defines and `parse.ts` reads. Values and blocks are numbered in order,
 * so the text does not depend on ids. Invalid MIR prints too, with `?` for what is not defined.
 */
import { latin1Text } from "#host";
import { type Block, bitsToFloat, type DataObject, type Extension, type Func, type Inst, type Module } from "./ir.ts";
import { OPS, Op } from "./opcodes.ts";
import { ALL_CALLS, TRAPS } from "./runtime.ts";
import { bitsOf, isFloat, TYPE_NAMES, Ty } from "./types.ts";

export function printModule(module: Module): string {
  const head = module.data.map(printData);
  for (const func of module.declarations ?? []) head.push(`declare ${new FuncPrinter(func).signature()}\n`);
  if (module.entry !== null) head.push(`entry ${symbol(module.entry.name)}\n`);
  const parts = module.functions.map(printFunc);
  return (head.length > 0 ? [head.join(""), ...parts] : parts).join("\n");
}

export function printFunc(func: Func): string {
  return new FuncPrinter(func).print();
}

function printData({ name, size, align, writable, bytes }: DataObject): string {
  const contents = bytes === null ? `zero ${size}` : quote(latin1Text(bytes));
  return `data ${symbol(name)}${writable ? " writable" : ""} align ${align} = ${contents}\n`;
}

function symbol(name: string): string {
  return `@${/^[\w.]+$/.test(name) ? name : quote(name)}`;
}

function quote(text: string): string {
  return `"${text.replace(/[^ -~]|["\\]/g, escapeCharacter)}"`;
}

function escapeCharacter(character: string): string {
  if (character === "\n") return "\\n";
  if (character === '"' || character === "\\") return `\\${character}`;
  const code = character.charCodeAt(0);
  return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16).padStart(4, "0")}`;
}

function printConstant(type: Ty, bits: bigint): string {
  if (type === Ty.I1) return bits === 0n ? "false" : "true";
  if (type === Ty.Ptr && bits === 0n) return "null";
  if (!isFloat(type)) return String(bits);
  const value = bitsToFloat(type, bits);
  if (Number.isNaN(value)) return `nan.${BigInt.asUintN(bitsOf(type), bits).toString(16)}`;
  if (!Number.isFinite(value)) return value < 0 ? "-inf" : "inf";
  const digits = Object.is(value, -0) ? "-0" : String(type === Ty.F32 ? shortestSingle(value) : value);
  return /[.e]/.test(digits) ? digits : `${digits}.0`;
}

/** The number with the fewest digits that rounds to this `f32`. */
function shortestSingle(value: number): number {
  for (let digits = 1; ; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === value) return candidate;
  }
}

function cType(type: Ty, extension: Extension = "none"): string {
  return extension === "none" ? TYPE_NAMES[type] : `${TYPE_NAMES[type]} ${extension}`;
}

/** Names the values and blocks of one function. */
export class FuncPrinter {
  private readonly func: Func;
  private readonly names = new Map<Inst, string>();
  private readonly blockNumbers = new Map<Block, number>();
  /** The `Result` instructions of each call, which print on the call's line. */
  private readonly results = new Map<Inst, Inst[]>();

  constructor(func: Func) {
    this.func = func;
    for (const param of func.params) this.define(param);
    for (const block of func.blocks) {
      this.blockNumbers.set(block, this.blockNumbers.size);
      for (const phi of block.phis) this.define(phi);
      this.defineAll(block.insts);
    }
    for (const [index, slot] of func.slots.entries()) this.names.set(slot, `$${index}`);
  }

  print(): string {
    const { func } = this;
    if (func.linkage?.kind === "import") return `${this.signature()}\n`;
    const lines = [`${this.signature()} {`, ...func.slots.map((slot) => `  ${this.slot(slot)}`)];
    for (const block of func.blocks) {
      lines.push(`${this.label(block)}:`);
      for (const line of this.lines(block)) lines.push(`  ${line}`);
    }
    return `${lines.join("\n")}\n}\n`;
  }

  label(block: Block | undefined): string {
    return `b${(block && this.blockNumbers.get(block)) ?? "?"}`;
  }

  /** The block's instructions, without its label. */
  lines(block: Block): string[] {
    const insts = [...block.phis, ...block.insts].filter((inst) => !this.printsWithCall(inst));
    return insts.map((inst) => this.line(inst, block));
  }

  /** One instruction of `block`, with the names that it defines. */
  line(inst: Inst, block: Block): string {
    const results = this.results.get(inst) ?? [];
    const defined =
      inst.type === Ty.Void ? Array.from(results, (it) => (it ? this.value(it) : "_")) : [this.value(inst)];
    const operation = `${OPS[inst.op].name} ${this.operands(inst, block)}`.trimEnd();
    return defined.length > 0 ? `${defined.join(", ")} = ${operation}` : operation;
  }

  private define(inst: Inst): void {
    this.names.set(inst, `%${this.names.size}`);
  }

  private defineAll(insts: readonly Inst[]): void {
    for (const inst of insts) {
      if (inst.op === Op.Call || inst.op === Op.Runtime) this.results.set(inst, []);
      const results = inst.op === Op.Result ? this.results.get(inst.args[0]) : undefined;
      if (results !== undefined) results[inst.imm] ??= inst;
    }
    for (const inst of insts) {
      if (inst.type !== Ty.Void && !this.names.has(inst)) this.define(inst);
      for (const result of this.results.get(inst) ?? []) if (result !== undefined) this.define(result);
    }
  }

  private printsWithCall(inst: Inst): boolean {
    return inst.op === Op.Result && this.results.get(inst.args[0])?.[inst.imm] === inst;
  }

  /** The line that starts the function, without its brace. */
  signature(): string {
    const { name, params, results, linkage, cold } = this.func;
    const inputs = params.map((param, at) => `${this.value(param)}: ${cType(param.type, linkage?.params[at])}`);
    const outputs = results.length > 0 ? ` -> ${results.map((type) => cType(type, linkage?.result)).join(", ")}` : "";
    const prefix = `${linkage === null ? "" : `${linkage.kind} `}${cold ? "cold " : ""}`;
    return `${prefix}func ${symbol(name)}(${inputs.join(", ")})${outputs}`;
  }

  private slot(inst: Inst): string {
    const { size, align, variable } = inst.slot;
    const holds = variable === null ? "" : ` ${quote(variable.name)}: ${quote(variable.type)}`;
    return `${this.value(inst)} = slot ${size} align ${align}${holds}`;
  }

  private value(inst: Inst | undefined): string {
    if (inst?.op === Op.Const) return printConstant(inst.type, inst.value);
    if (inst?.op === Op.Data) return symbol(inst.data.name);
    return (inst && this.names.get(inst)) ?? "%?";
  }

  private operands(inst: Inst, block: Block): string {
    const args = inst.args.map((arg) => this.value(arg));
    const list = args.join(", ");
    const typeOf = (index: number): string => TYPE_NAMES[inst.args[index]?.type ?? Ty.Void];
    switch (inst.op) {
      case Op.Phi:
        return `${TYPE_NAMES[inst.type]} ${this.incoming(args, block)}`;
      case Op.Select:
      case Op.Splat:
        return `${TYPE_NAMES[inst.type]} ${list}`;
      case Op.PtrAdd:
        return inst.imm === 1 ? list : `${list} * ${inst.imm}`;
      case Op.Load:
        return `${TYPE_NAMES[inst.type]} ${address(args[0], inst.imm)}${aliasClass(inst)}`;
      case Op.Store:
        return `${typeOf(1)} ${address(args[0], inst.imm)}, ${args[1]}${aliasClass(inst)}`;
      case Op.Copy:
      case Op.Fill:
      case Op.Return:
        return list;
      case Op.Call:
        return `${symbol(inst.callee.name)}(${list})`;
      case Op.Runtime:
        return `${ALL_CALLS[inst.imm]?.name ?? "?"}(${list})`;
      case Op.Check:
      case Op.Trap:
        return [...args, TRAPS[inst.imm]?.name ?? "?"].join(", ");
      case Op.Jump:
      case Op.Branch:
        return [...args, ...block.succs.map((succ) => this.label(succ))].join(", ");
      case Op.Switch: {
        const cases = (inst.cases ?? []).map(({ value, succ }) => `${value}: ${this.label(block.succs[succ])}`);
        return `${typeOf(0)} ${list}, ${this.label(block.succs[0])} [${cases.join(", ")}]`;
      }
      case Op.Result:
      case Op.Lane:
        return `${typeOf(0)} ${list}, ${inst.imm}`;
      case Op.ZWiden:
      case Op.SWiden:
        return `${typeOf(0)} ${list}, ${inst.imm === 0 ? "low" : "high"}`;
      default:
        return `${typeOf(0)} ${list}${OPS[inst.op].shape === "convert" ? ` to ${TYPE_NAMES[inst.type]}` : ""}`;
    }
  }

  /** In the order of the blocks, since the text does not keep the order of `preds`. */
  private incoming(args: readonly string[], block: Block): string {
    const rank = (at: number): number => this.blockNumbers.get(block.preds[at]) ?? -1;
    const order = args.map((_, at) => at).sort((left, right) => rank(left) - rank(right));
    return `[${order.map((at) => `${this.label(block.preds[at])}: ${args[at]}`).join(", ")}]`;
  }
}

function address(base: string, offset: number): string {
  return offset === 0 ? `[${base}]` : `[${base} ${offset < 0 ? "-" : "+"} ${Math.abs(offset)}]`;
}

function aliasClass(inst: Inst): string {
  return inst.aliasClass === 0 ? "" : ` class ${inst.aliasClass}`;
}
