/**
 * Gives the traps of a finished module their sites. A backend with the feature `trap-locations` gets them as numbers, to
 * load on its way to a trap. Any other gets plain MIR, which prints the line and the site before the trap itself.
 *
 * A trap inside the library has the site of the program's call, which is stored in a global before each such call.
 */
import { utf8Bytes } from "#host";
import { type Block, type DataObject, Func, type Inst, type Location, type Module, NO_ARGS } from "../../mir/ir.ts";
import { OPS, Op } from "../../mir/opcodes.ts";
import { RuntimeCall, TRAPS, TrapCode } from "../../mir/runtime.ts";
import { bitsOf, Ty } from "../../mir/types.ts";
import { SsaBuilder } from "../ssa-builder.ts";
import { PRINTERS_MODULE, writeError } from "./printers.ts";
import { CALLER_SITE, type Tracer } from "./tracer.ts";

export function locateTraps(module: Module, tracer: Tracer, byBackend: boolean): void {
  const own = module.functions.filter(({ sourceModule }) => sourceModule !== PRINTERS_MODULE);
  if (own.some(({ blocks }) => blocks.some(({ insts }) => insts.some(canFail))))
    new TrapLocator(module, tracer, byBackend).run();
  else {
    // An object that never writes must not come to need the system for it.
    module.functions = own;
    module.data = module.data.filter((data) => data !== tracer.table.object && data !== tracer.state);
  }
}

function canFail({ op, imm }: Inst): boolean {
  return op === Op.Runtime ? imm === RuntimeCall.WorldWrite : op !== Op.Call && OPS[op].traps;
}

class TrapLocator {
  private readonly module: Module;
  private readonly tracer: Tracer;
  private readonly byBackend: boolean;
  private readonly sites = new Map<Location | null, number>();
  private readonly trapping = new Map<Func, boolean>();
  private readonly guards = new Map<TrapCode, Func>();
  private readonly report: Func;

  constructor(module: Module, tracer: Tracer, byBackend: boolean) {
    this.module = module;
    this.tracer = tracer;
    this.byBackend = byBackend;
    this.report = this.writeReport();
  }

  run(): void {
    const { module, tracer, sites, report } = this;
    for (const func of module.functions) this.visit(func);
    tracer.table.finish();
    module.functions.push(report, ...this.guards.values());
    module.data = [...new Set([...module.data, tracer.table.object, tracer.state])];
    if (this.byBackend) module.trapLocations = { report, of: (location) => sites.get(location) ?? 0 };
  }

  private visit(func: Func): void {
    // The library may call the program, which may call the library again. Its own caller's site must outlast that.
    const isLibrary = !this.isOwn(func);
    let saved: Inst | null = null;
    for (const block of func.blocks) {
      const { insts } = block;
      for (let at = 0; at < insts.length; at++) {
        const inst = insts[at];
        const { op } = inst;
        if (op === Op.Call || (op === Op.Runtime && inst.imm === RuntimeCall.WorldWrite)) {
          const leavesProgram = op === Op.Runtime || (!this.isOwn(inst.callee) && this.mayTrap(inst.callee));
          const site = leavesProgram ? this.siteOf(inst.location) : 0;
          if (site !== 0) this.storeSite(func, block, at++, func.int(Ty.I32, site));
          if (isLibrary && (site !== 0 || (op === Op.Call && this.isOwn(inst.callee)))) {
            saved ??= func.create(Op.Load, Ty.I32, [func.address(this.tracer.state)], CALLER_SITE, func.location);
            while (insts[at + 1].op === Op.Result) at++;
            this.storeSite(func, block, ++at, saved);
          }
        } else if (canFail(inst)) {
          const site = this.siteOf(inst.location);
          if (!this.byBackend) at += this.guard(func, block, at, site);
        }
      }
    }
    if (saved !== null) insert(func.blocks[0], 0, [saved]);
  }

  private isOwn({ location }: Func): boolean {
    return location !== null && this.tracer.files.has(location.file);
  }

  private mayTrap(func: Func): boolean {
    let traps = this.trapping.get(func);
    if (traps === undefined) {
      traps = func.blocks.some(({ insts }) =>
        insts.some(({ op }) => OPS[op].traps || op === Op.Call || op === Op.Runtime),
      );
      this.trapping.set(func, traps);
    }
    return traps;
  }

  /** That of the innermost code of the program that was inlined here, or 0 if there is none. */
  private siteOf(location: Location | null): number {
    let own = location;
    while (own !== null && !this.tracer.files.has(own.file)) own = own.inlined?.at ?? null;
    if (own === null) return 0;
    const site = this.tracer.table.site(own);
    this.sites.set(location, site);
    return site;
  }

  private storeSite(func: Func, block: Block, at: number, site: Inst): void {
    const args = [func.address(this.tracer.state), site];
    insert(block, at, [func.create(Op.Store, Ty.Void, args, CALLER_SITE, block.insts[at].location)]);
  }

  /** Takes a site, or 0 for that of the last call of the library. */
  private writeReport(): Func {
    const { tracer } = this;
    const builder = new SsaBuilder(ownFunction("__zero_report_place", [Ty.I32]));
    const [site] = builder.func.params;
    const [state, none] = [builder.func.address(tracer.state), builder.int(Ty.I32, 0)];
    const caller = builder.emit(Op.Load, Ty.I32, [state], CALLER_SITE);
    // A write that fails is a trap, which comes here again and must then find nothing to write.
    builder.emit(Op.Store, Ty.Void, [state, none], CALLER_SITE);
    const shown = builder.select(builder.binary(Op.Eq, site, none), caller, site);
    builder.call(tracer.printers.site, [shown]);
    if (tracer.showComparison !== null) builder.call(tracer.showComparison, NO_ARGS);
    builder.terminate(Op.Return, NO_ARGS);
    return builder.func;
  }

  /** Puts a call before the instruction for each trap that it can end in. Gives the number of new instructions. */
  private guard(func: Func, block: Block, at: number, site: number): number {
    const { op, type, args, imm, location } = block.insts[at];
    const added: Inst[] = [];
    const add = (opcode: Op, result: Ty, operands: Inst[]): Inst => {
      added.push(func.create(opcode, result, operands, 0, location));
      return added[added.length - 1];
    };
    const demand = (holds: Inst, code: TrapCode): void => {
      add(Op.Call, Ty.Void, [holds, func.int(Ty.I32, site)]).payload = this.guardFor(code);
    };
    if (op === Op.Check || op === Op.Trap) demand(args[0] ?? func.int(Ty.I1, 0), imm);
    else {
      const [dividend, divisor] = args;
      const mayBe = (value: bigint): boolean => divisor.op !== Op.Const || divisor.value === value;
      const differs = (value: Inst, bits: bigint): Inst => add(Op.Ne, Ty.I1, [value, func.constant(type, bits)]);
      if (mayBe(0n)) demand(differs(divisor, 0n), TrapCode.DivisionByZero);
      if ((op === Op.SDiv || op === Op.SRem) && mayBe(-1n)) {
        const least = 1n << BigInt(bitsOf(type) - 1);
        demand(add(Op.Or, Ty.I1, [differs(dividend, least), differs(divisor, -1n)]), TrapCode.DivisionOverflow);
      }
    }
    insert(block, at, added);
    return added.length;
  }

  private guardFor(code: TrapCode): Func {
    const known = this.guards.get(code);
    if (known !== undefined) return known;
    const name = `__zero_guard_${TRAPS[code].name}`;
    const bytes = utf8Bytes(`trap: ${TRAPS[code].message}\n`);
    const line: DataObject = { name: `${name}.line`, size: bytes.length, align: 1, writable: false, bytes };
    const builder = new SsaBuilder(ownFunction(name, [Ty.I1, Ty.I32]));
    const [holds, site] = builder.func.params;
    builder.when(builder.not(holds), () => {
      writeError(builder, [builder.func.address(line), builder.size(line.size)]);
      builder.call(this.report, [site]);
    });
    builder.terminate(Op.Return, NO_ARGS);
    this.module.data.push(line);
    this.guards.set(code, builder.func);
    return builder.func;
  }
}

function ownFunction(name: string, params: readonly Ty[]): Func {
  return Object.assign(new Func(name, params, []), { sourceModule: PRINTERS_MODULE, cold: true });
}

function insert(block: Block, at: number, insts: readonly Inst[]): void {
  for (const inst of insts) inst.block = block;
  block.insts.splice(at, 0, ...insts);
}
