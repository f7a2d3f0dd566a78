/** The lines of one function's body, and the names of its values. */
import { type Func, type Inst, type Location, Op, TRAPS, type TrapCode, type Ty } from "../../src/backend/index.ts";
import type { Globals } from "./globals.ts";
import { constant, firstByte, typeName } from "./syntax.ts";

/** Whether a `Result` is all that its call gives in LLVM, so that the two are one value. */
export function isSoleResult({ args: [call], imm }: Inst): boolean {
  return call.op === Op.Runtime ? imm === 0 : call.callee.results.length === 1;
}

export class InstructionWriter {
  readonly globals: Globals;
  readonly lines: string[] = [];
  /** The label of the LLVM block being written. One MIR block becomes several when it holds checks. */
  label = "";
  /** That of the MIR instruction being written. */
  location: Location | null = null;
  /** By id. Values are numbered as they are met, so the text does not depend on ids. */
  private readonly names: (string | undefined)[];
  /** The blocks that only trap, by their labels. */
  private readonly traps = new Map<string, { readonly code: TrapCode; readonly location: Location | null }>();
  private count = 0;

  constructor(func: Func, globals: Globals) {
    this.globals = globals;
    this.names = new Array(func.idLimit);
  }

  value(inst: Inst): string {
    if (inst.op === Op.Const) return constant(inst.type, inst.value);
    if (inst.op === Op.Data) return firstByte(this.globals.name(inst.data), inst.data.size);
    if (inst.op === Op.Result && isSoleResult(inst)) return this.value(inst.args[0]);
    const name = this.names[inst.id] ?? `%v${this.count++}`;
    this.names[inst.id] = name;
    return name;
  }

  /** The value after its type. */
  operand(inst: Inst): string {
    return `${typeName(inst.type)} ${this.value(inst)}`;
  }

  begin(label: string): void {
    this.label = label;
    this.lines.push(`${label}:`);
  }

  line(text: string): void {
    this.lines.push(`  ${text}`);
  }

  define(inst: Inst, expression: string): void {
    this.line(`${this.value(inst)} = ${expression}`);
  }

  /** Names a step on the way to an instruction's value. */
  step(expression: string): string {
    const name = `%t${this.count++}`;
    this.line(`${name} = ${expression}`);
    return name;
  }

  /** The expression that calls an intrinsic or the runtime. Each argument is a type and a value. */
  external(name: string, result: Ty, args: readonly (readonly [Ty, string])[]): string {
    const params = args.map(([type]) => typeName(type));
    const callee = this.globals.declare(name, typeName(result), params);
    return `call ${typeName(result)} ${callee}(${args.map(([, value], at) => `${params[at]} ${value}`).join(", ")})`;
  }

  /** Goes on, in a new block, only if `condition` is true. */
  require(condition: string, trap: TrapCode): void {
    const next = `ok${this.count++}`;
    const { location, globals } = this;
    const label = `trap.${TRAPS[trap].name}${globals.trapLocations ? `.${globals.trapLocations.of(location)}` : ""}`;
    this.traps.set(label, { code: trap, location });
    this.line(`br i1 ${condition}, label %${next}, label %${label}`);
    this.begin(next);
  }

  trap(code: TrapCode, location = this.location): void {
    this.line(this.globals.callTrap(code, location));
    this.line("unreachable");
  }

  /** Writes the blocks that `require` has named. */
  finish(): void {
    for (const [label, { code, location }] of this.traps) {
      this.begin(label);
      this.trap(code, location);
    }
  }
}
