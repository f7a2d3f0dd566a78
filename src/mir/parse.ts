/**
 * Reads the text form of `docs/mir.md`. Any name can be used before its definition. Bad syntax and unknown names throw
 * a `SyntaxError`; types and dominance are left to the verifier.
 */
import { latin1Bytes } from "#host";
import { wrap } from "./evaluate.ts";
import { type Block, type DataObject, type Extension, Func, type Inst, link, type Module } from "./ir.ts";
import { OPS, Op } from "./opcodes.ts";
import { ALL_CALLS, TRAPS } from "./runtime.ts";
import { Tokens } from "./tokens.ts";
import { laneOf, Ty } from "./types.ts";
import { comparisonType, resizedLanes, signatureOf } from "./typing.ts";

interface Symbols {
  readonly functions: Map<string, Func>;
  readonly data: Map<string, DataObject>;
}

interface FuncHeader {
  readonly func: Func;
  readonly paramNames: readonly string[];
  /** The position of the token after the header. */
  readonly end: number;
}

export function parseModule(text: string): Module {
  const tokens = new Tokens(text);
  const symbols: Symbols = { functions: new Map(), data: new Map() };
  const bodies: FuncHeader[] = [];
  const declared = new Set<Func>();
  let entryPosition = -1;
  for (tokens.skipBlankLines(); tokens.peek() !== ""; tokens.skipBlankLines()) {
    if (tokens.accept("data")) declare(tokens, symbols.data, parseData(tokens));
    else if (tokens.accept("entry")) entryPosition = tokens.position++;
    else {
      const isDeclaration = tokens.accept("declare");
      const header = parseHeader(tokens);
      declare(tokens, symbols.functions, header.func);
      if (isDeclaration) declared.add(header.func);
      if (isDeclaration || header.func.linkage?.kind === "import") continue;
      bodies.push(header);
      while (tokens.next() !== "}");
    }
  }
  for (const header of bodies) new BodyParser(tokens, symbols, header).parse();
  tokens.position = entryPosition;
  const entry = entryPosition < 0 ? null : lookUp(tokens, symbols.functions);
  const functions = [...symbols.functions.values()].filter((func) => !declared.has(func));
  return {
    functions,
    ...(declared.size > 0 && { declarations: [...declared] }),
    data: [...symbols.data.values()],
    entry,
  };
}

function declare<Item extends { name: string }>(tokens: Tokens, table: Map<string, Item>, item: Item): void {
  if (table.has(item.name)) tokens.fail(`@${item.name} is defined twice`);
  table.set(item.name, item);
}

function lookUp<Item>(tokens: Tokens, table: Map<string, Item>): Item {
  const name = tokens.symbol();
  return table.get(name) ?? tokens.fail(`@${name} is not defined`);
}

function parseData(tokens: Tokens): DataObject {
  const name = tokens.symbol();
  const writable = tokens.accept("writable");
  const align = parseAlignment(tokens);
  tokens.expect("=");
  if (tokens.accept("zero")) return { name, size: tokens.integer(), align, writable, bytes: null };
  const bytes = new Uint8Array(latin1Bytes(tokens.string()));
  return { name, size: bytes.length, align, writable, bytes };
}

function parseAlignment(tokens: Tokens): number {
  return tokens.accept("align") ? tokens.integer() : 1;
}

function parseExtension(tokens: Tokens): Extension {
  if (tokens.accept("zero")) return "zero";
  return tokens.accept("sign") ? "sign" : "none";
}

function parseHeader(tokens: Tokens): FuncHeader {
  const kind = (["export", "import"] as const).find((word) => tokens.accept(word));
  const cold = tokens.accept("cold");
  tokens.expect("func");
  const name = tokens.symbol();
  tokens.expect("(");
  const params = tokens.list(")", () => {
    const name = tokens.next();
    tokens.expect(":");
    return { name, type: tokens.type(), extension: parseExtension(tokens) };
  });
  const results: Ty[] = [];
  while (tokens.accept(results.length === 0 ? "->" : ",")) results.push(tokens.type());
  const result = parseExtension(tokens);
  const types = params.map((param) => param.type);
  const func = new Func(name, types, results);
  func.cold = cold;
  if (kind !== undefined) func.linkage = { kind, params: params.map((param) => param.extension), result };
  return { func, paramNames: params.map((param) => param.name), end: tokens.position };
}

class BodyParser {
  private readonly tokens: Tokens;
  private readonly symbols: Symbols;
  private readonly func: Func;
  private readonly values = new Map<string, Inst>();
  private readonly blocks = new Map<string, Block>();
  /** Stand-ins for the values used before their definitions. */
  private readonly forward: { standIn: Inst; position: number }[] = [];
  /** Phis get their operands last, when the order of their blocks' predecessors is known. */
  private readonly phis: { phi: Inst; incoming: Map<Block, Inst>; position: number }[] = [];

  constructor(tokens: Tokens, symbols: Symbols, { func, paramNames, end }: FuncHeader) {
    this.tokens = tokens;
    this.symbols = symbols;
    this.func = func;
    tokens.position = end;
    for (const [index, name] of paramNames.entries()) this.define(name, func.params[index]);
  }

  parse(): void {
    const { tokens } = this;
    tokens.expect("{");
    this.declareBlocks();
    let block: Block | null = null;
    for (tokens.skipBlankLines(); tokens.peek() !== "}"; tokens.skipBlankLines()) {
      if (tokens.peek(1) === ":") {
        block = this.label();
        tokens.expect(":");
        continue;
      }
      if (tokens.peek(2) === "slot") this.slot();
      else this.statement(block ?? tokens.expected("a label"));
      tokens.expect("\n");
    }
    this.resolveNames();
  }

  private declareBlocks(): void {
    const { tokens } = this;
    for (let ahead = 0; tokens.peek(ahead) !== "}"; ahead++) {
      if (tokens.peek(ahead - 1) !== "\n" || tokens.peek(ahead + 1) !== ":") continue;
      const name = tokens.peek(ahead);
      if (this.blocks.has(name)) tokens.fail(`${name} is defined twice`, tokens.position + ahead);
      this.blocks.set(name, this.func.addBlock());
    }
  }

  private resolveNames(): void {
    const { tokens } = this;
    for (const { phi, incoming, position } of this.phis) {
      const { preds } = phi.block as Block;
      const fail = (): never => tokens.fail("a phi needs one operand for each predecessor", position);
      phi.args = incoming.size === preds.length ? preds.map((pred) => incoming.get(pred) ?? fail()) : fail();
    }
    for (const { standIn, position } of this.forward) {
      tokens.position = position;
      standIn.replacement = this.values.get(tokens.peek()) ?? tokens.fail(`${tokens.peek()} is not defined`);
    }
    this.func.applyReplacements();
  }

  private define(name: string, inst: Inst): void {
    if (!/^[%$]./.test(name)) this.tokens.fail(`${name} is not the name of a value`);
    if (this.values.has(name)) this.tokens.fail(`${name} is defined twice`);
    this.values.set(name, inst);
  }

  private label(): Block {
    const name = this.tokens.next();
    return this.blocks.get(name) ?? this.tokens.fail(`${name} is not a label`);
  }

  private slot(): void {
    const { tokens } = this;
    const name = tokens.next();
    tokens.expect("=");
    tokens.expect("slot");
    const size = tokens.integer();
    const align = parseAlignment(tokens);
    const variableName = tokens.peek() === "\n" ? null : tokens.string();
    if (variableName !== null) tokens.expect(":");
    const variable = variableName === null ? null : { name: variableName, type: tokens.string() };
    this.define(name, this.func.addSlot({ size, align, variable }));
  }

  /** `type` gives a constant its type. */
  private operand(type: Ty): Inst {
    const { tokens, func } = this;
    if (tokens.peek()[0] === "@") return func.address(lookUp(tokens, this.symbols.data));
    if (!/^[%$]/.test(tokens.peek())) return func.constant(type, tokens.constant(type));
    const position = tokens.position;
    const known = this.values.get(tokens.next());
    if (known !== undefined) return known;
    const standIn = func.create(Op.Phi, type, [], 0, null);
    this.forward.push({ standIn, position });
    return standIn;
  }

  private operands(types: readonly Ty[]): Inst[] {
    return types.map((type, index) => {
      if (index > 0) this.tokens.expect(",");
      return this.operand(type);
    });
  }

  private statement(block: Block): void {
    const { tokens, func } = this;
    const names = /^(%|_$)/.test(tokens.peek()) ? tokens.list("=", () => tokens.next()) : [];
    const op: Op = tokens.oneOf(namesOf(OPS), "an operation");
    const inst = func.append(block, op, Ty.Void, [], 0, null);
    if (op === Op.Call || op === Op.Runtime) {
      this.call(inst, block, names);
      return;
    }
    if (OPS[op].terminator) this.terminator(inst, block);
    else if (OPS[op].shape === "special") this.special(inst);
    else this.arithmetic(inst);
    if (names.length !== (inst.type === Ty.Void ? 0 : 1)) tokens.fail(`wrong number of names for '${OPS[op].name}'`);
    if (names.length > 0) this.define(names[0], inst);
  }

  private call(inst: Inst, block: Block, names: readonly string[]): void {
    const { tokens } = this;
    if (inst.op === Op.Call) inst.payload = lookUp(tokens, this.symbols.functions);
    else inst.imm = tokens.oneOf(namesOf(ALL_CALLS), "a runtime call");
    const { params, results } = signatureOf(inst);
    tokens.expect("(");
    inst.args = tokens.list(")", (index) => this.operand(params[index] ?? Ty.I64));
    if (names.length > results.length) tokens.fail("more names than the call has results");
    for (const [index, name] of names.entries()) {
      if (name !== "_") this.define(name, this.func.append(block, Op.Result, results[index], [inst], index, null));
    }
  }

  private arithmetic(inst: Inst): void {
    const { shape, operands, name } = OPS[inst.op];
    if (shape === "leaf") this.tokens.fail(`'${name}' is not an instruction`);
    const type = this.tokens.type();
    inst.args = this.operands(operands === 1 ? [type] : [type, type]);
    inst.type = shape === "intCompare" || shape === "floatCompare" ? comparisonType(type) : type;
    if (shape !== "convert") return;
    this.tokens.expect("to");
    inst.type = this.tokens.type();
  }

  private special(inst: Inst): void {
    const { tokens } = this;
    switch (inst.op) {
      case Op.Phi:
        this.phi(inst);
        break;
      case Op.Select:
        inst.type = tokens.type();
        inst.args = this.operands([comparisonType(inst.type), inst.type, inst.type]);
        break;
      case Op.PtrAdd:
        inst.type = Ty.Ptr;
        inst.args = this.operands([Ty.Ptr, Ty.I64]);
        inst.imm = tokens.accept("*") ? tokens.integer() : 1;
        break;
      case Op.Load:
      case Op.Store:
        this.access(inst);
        break;
      case Op.Copy:
      case Op.Fill:
        inst.args = this.operands([Ty.Ptr, inst.op === Op.Copy ? Ty.Ptr : Ty.I8, Ty.I64]);
        break;
      case Op.Check:
        inst.args = [this.operand(Ty.I1)];
        tokens.expect(",");
        inst.imm = tokens.oneOf(namesOf(TRAPS), "a trap");
        break;
      case Op.Result:
        tokens.fail("results are named on the line of their call");
        break;
      default:
        this.vector(inst);
    }
  }

  private phi(phi: Inst): void {
    const { tokens } = this;
    phi.type = tokens.type();
    tokens.expect("[");
    const pairs = tokens.list("]", (): [Block, Inst] => {
      const pred = this.label();
      tokens.expect(":");
      return [pred, this.operand(phi.type)];
    });
    this.phis.push({ phi, incoming: new Map(pairs), position: tokens.position });
  }

  private access(inst: Inst): void {
    const { tokens } = this;
    const type = tokens.type();
    tokens.expect("[");
    inst.args = [this.operand(Ty.Ptr)];
    if (tokens.accept("-")) inst.imm = -tokens.integer() | 0;
    else if (tokens.accept("+") || tokens.peek() !== "]") inst.imm = tokens.integer();
    tokens.expect("]");
    if (inst.op === Op.Load) inst.type = type;
    else {
      tokens.expect(",");
      inst.args.push(this.operand(type));
    }
    if (tokens.accept("class")) inst.aliasClass = tokens.integer();
  }

  private vector(inst: Inst): void {
    const { tokens } = this;
    const type = tokens.type();
    if (inst.op === Op.Splat) {
      inst.type = type;
      inst.args = [this.operand(laneOf(type))];
    } else if (inst.op === Op.SignBits) {
      inst.type = Ty.I32;
      inst.args = [this.operand(type)];
    } else if (inst.op === Op.Narrow) {
      inst.type = resizedLanes(type, -1);
      inst.args = this.operands([type, type]);
    } else {
      inst.type = inst.op === Op.Lane ? laneOf(type) : resizedLanes(type, 1);
      inst.args = [this.operand(type)];
      tokens.expect(",");
      inst.imm = inst.op === Op.Lane ? tokens.integer() : tokens.oneOf(["low", "high"], "low or high");
    }
  }

  private terminator(inst: Inst, block: Block): void {
    const { tokens } = this;
    if (inst.op === Op.Return) inst.args = this.operands(this.func.results);
    else if (inst.op === Op.Trap) inst.imm = tokens.oneOf(namesOf(TRAPS), "a trap");
    else if (inst.op === Op.Jump) link(block, this.label());
    else {
      const type = inst.op === Op.Switch ? tokens.type() : Ty.I1;
      inst.args = [this.operand(type)];
      while (tokens.accept(",")) link(block, this.label());
      if (inst.op === Op.Switch) this.cases(inst, type, block);
    }
  }

  private cases(inst: Inst, type: Ty, block: Block): void {
    const { tokens } = this;
    tokens.expect("[");
    const cases = tokens.list("]", () => {
      const value = wrap(type, tokens.constant(type));
      tokens.expect(":");
      const target = this.label();
      if (!block.succs.includes(target)) link(block, target);
      return { value, succ: block.succs.indexOf(target) };
    });
    inst.payload = cases.sort((left, right) => Number(left.value - right.value));
  }
}

function namesOf(table: readonly { readonly name: string }[]): string[] {
  return table.map((entry) => entry.name);
}
