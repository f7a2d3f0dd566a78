/**
 * Makes a program tell where it fails. An error is only a bit in MIR, so each `raise` leaves its name and site in a
 * global, for the entry to print. Traps get their sites after the passes, in `traps.ts`, and so hinder none of them.
 */
import type { SourceFile, SourceRange } from "../../diagnostics/source.ts";
import type { DataObject, Func, Inst } from "../../mir/ir.ts";
import { Op } from "../../mir/opcodes.ts";
import { Ty } from "../../mir/types.ts";
import type { ModuleLowering } from "../module.ts";
import type { SsaBuilder } from "../ssa-builder.ts";
import { buildPrinters, type Printers, writeError } from "./printers.ts";
import { FailureTable } from "./table.ts";

/** Offsets in the state, each of a `u32`. The first two are saved and restored together. */
const ERROR_SITE = 0;
const ERROR_NAME = 4;
export const CALLER_SITE = 8;

/** Of the error with which `check` fails on an absent `Maybe`. */
export const NAMELESS = "value is absent";

export class Tracer {
  readonly table: FailureTable;
  readonly state: DataObject;
  /** The files of the program and its dependencies. A site in the library would tell a user little. */
  readonly files: ReadonlySet<SourceFile>;
  readonly printers: Printers;
  /** Set once an `expect` outside a test compares. */
  showComparison: Func | null = null;
  /** Whether an error can leave the entry. */
  namesErrors = false;
  private readonly module: ModuleLowering;

  constructor(module: ModuleLowering, files: ReadonlySet<SourceFile>) {
    this.module = module;
    this.files = files;
    this.table = new FailureTable(module.uniqueName("failure.table"));
    this.state = { name: module.uniqueName("failure.state"), size: 12, align: 8, writable: true, bytes: null };
    module.data.objects.push(this.table.object, this.state);
    this.printers = buildPrinters(module, this.table.object);
  }

  /** Runs passes over the module, which must leave alone the functions that only traps will call. */
  keepingReporters(passes: () => void): void {
    const reporters = [this.printers.site, this.showComparison].filter((func) => func !== null);
    for (const func of reporters)
      func.linkage = { kind: "export", params: func.params.map(() => "none"), result: "none" };
    passes();
    for (const func of reporters) func.linkage = null;
  }

  noteError(builder: SsaBuilder, name: string, range: SourceRange): void {
    if (!this.namesErrors) return;
    this.store(builder, ERROR_NAME, this.table.name(name));
    this.noteErrorSite(builder, range);
  }

  /** Also before a call of the library, whose errors get the site of that call. */
  noteErrorSite(builder: SsaBuilder, range: SourceRange): void {
    if (this.namesErrors && this.files.has(range.file)) this.store(builder, ERROR_SITE, this.table.site(range));
  }

  /** A `defer` or `drop` that runs on an error's way out may raise and rescue errors of its own. */
  keepingError(builder: SsaBuilder, emit: () => void): void {
    const state = builder.func.address(this.state);
    const saved = this.namesErrors && builder.reachable ? builder.emit(Op.Load, Ty.I64, [state], ERROR_SITE) : null;
    emit();
    if (saved !== null) builder.emit(Op.Store, Ty.Void, [state, saved], ERROR_SITE);
  }

  showError(builder: SsaBuilder): void {
    const load = (offset: number): Inst => builder.emit(Op.Load, Ty.I32, [builder.func.address(this.state)], offset);
    writeError(builder, this.module.data.string(builder, "error: "));
    builder.call(this.printers.entry, [load(ERROR_NAME)]);
    writeError(builder, this.module.data.string(builder, "\n"));
    builder.call(this.printers.site, [load(ERROR_SITE)]);
  }

  private store(builder: SsaBuilder, offset: number, value: number): void {
    builder.emit(Op.Store, Ty.Void, [builder.func.address(this.state), builder.int(Ty.I32, value)], offset);
  }
}
