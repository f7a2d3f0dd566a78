/**
 * Marks in MIR where variables, temporaries and allocations end, which MIR itself does not say. The marks are calls
 * that only the interpreter answers, and it then catches any access to such memory. No pass may run on the result.
 */
import type { Block, FunctionDecl, Local } from "../check/program.ts";
import { SANITIZER_CALLS, type SanitizerCall } from "../mir/interpret/sanitizer.ts";
import type { Func, Inst } from "../mir/ir.ts";
import { Op } from "../mir/opcodes.ts";
import type { BodyLowering } from "./body.ts";
import { type ModuleLowering, qualifiedName } from "./module.ts";
import { addressAt, memberAddress, read } from "./places.ts";
import type { SsaBuilder } from "./ssa-builder.ts";

export class Sanitizer {
  private readonly module: ModuleLowering;
  private readonly imports = new Map<SanitizerCall, Func>();

  constructor(module: ModuleLowering) {
    this.module = module;
  }

  /** The slots end when the current scope does, after all that is added to it from now on. */
  endWithScope({ builder, cleanup }: BodyLowering, slots: () => readonly Inst[]): void {
    cleanup.add(false, () => {
      for (const slot of slots()) this.end(builder, slot);
    });
  }

  endWithBlock(body: BodyLowering, { stmts }: Block, bound: Local | null): void {
    const locals = [bound ?? [], ...stmts.map((stmt) => (stmt.kind === "let" ? stmt.local : []))].flat();
    const places = () => locals.map(({ index }) => body.locals[index]);
    this.endWithScope(body, () => places().flatMap((place) => (place?.kind === "memory" ? place.pointer : [])));
  }

  /** What an earlier evaluation left in `slot` ends, as the first of its values is built again. */
  renew(builder: SsaBuilder, slot: Inst, position: Inst): void {
    builder.when(builder.binary(Op.Eq, position, builder.size(0)), () => this.end(builder, slot));
  }

  /** Makes a call of the library's allocators with its marks. Gives null for any other callee. */
  call(builder: SsaBuilder, callee: FunctionDecl, args: Inst[]): Inst[] | null {
    switch (qualifiedName(callee)) {
      case "std._heap.allocate":
      case "std._heap.allocateRaw":
        return this.mark(builder, "allocate", args);
      case "std._heap.free":
        return this.mark(builder, "free", args);
      case "std.mem.FixedBufAlloc.allocate":
        return this.mark(builder, "carve", [...builder.call(this.module.instance(callee, []), args), args[1]]);
      case "std.mem.reset": {
        const [param] = callee.paramTypes;
        const [buffer] = this.module.shapes.of(param.kind === "ref" ? param.inner : param).members;
        this.mark(builder, "reset", [...read(builder, memberAddress(addressAt(args[0]), buffer), buffer.shape)]);
        return null;
      }
      default:
        return null;
    }
  }

  private end(builder: SsaBuilder, slot: Inst): void {
    if (slot.op === Op.Slot) this.mark(builder, "end", [slot]);
  }

  private mark(builder: SsaBuilder, name: SanitizerCall, args: Inst[]): Inst[] {
    let func = this.imports.get(name);
    if (func === undefined) {
      const { symbol, params, results } = SANITIZER_CALLS[name];
      func = this.module.declare(symbol, params, [...results], null);
      func.linkage = { kind: "import", params: params.map(() => "none"), result: "none" };
      this.imports.set(name, func);
    }
    return builder.call(func, args);
  }
}
