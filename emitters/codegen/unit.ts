/** What the functions of one program share while it is compiled: the text, the data, and all that has been reached. */
import type { Cpu, DataObject, Func, Profile, TrapCode, TrapLocations } from "../../src/backend/index.ts";
import { TRAPS } from "../../src/backend/index.ts";
import type { FrameStep, Import, Procedure, Unwinding } from "../object/code.ts";
import { DataSection, Label, Section } from "../object/sections.ts";
import type { Convention } from "./convention.ts";
import type { Machine, Routine, TextSection } from "./isa.ts";
import type { External, LinkedProgram, Platform } from "./platform.ts";
import { ALL_REGISTERS, type RegisterSet } from "./registers.ts";

/** What a caller must know. It assumes the worst of a function until that is compiled. */
export interface CallTarget {
  readonly label: Label;
  readonly convention: Convention;
  /** Null for code of this unit. */
  readonly external: External | null;
  clobbers: RegisterSet;
  needsAlignedStack: boolean;
}

/** Read-only zeros of more than this many bytes are not worth their room in the file. */
const STORED_ZEROS = 64;

export class CompilationUnit<Asm extends TextSection = TextSection> {
  readonly machine: Machine<Asm>;
  readonly platform: Platform;
  readonly profile: Profile;
  readonly cpu: Cpu;
  readonly asm: Asm;
  readonly readOnly = new DataSection(Section.ReadOnly);
  readonly writable = new DataSection(Section.Writable);
  readonly zeroed = new DataSection(Section.Zeroed);
  readonly procedures: Procedure[] = [];
  /** These three are in the order that they were first reached. */
  readonly routines = new Map<Routine<Asm>, CallTarget>();
  readonly traps = new Map<TrapCode, Label>();
  readonly imports = new Map<string, Import>();
  /** Whether a trap needs a return address, for a debugger or the system to tell where it came from. */
  readonly callsTraps: boolean;
  readonly trapLocations: TrapLocations | null;
  readonly recordsUnwinding: boolean;
  private readonly runtime: LinkedProgram["runtime"];
  private readonly functions = new Map<Func, CallTarget>();
  private readonly objects = new Map<DataObject, Label>();
  private readonly pools = [8, 16, 32].map(() => new Map<bigint, Label>());
  /** That of the procedure being written. */
  private unwinding: Unwinding | null = null;

  constructor(
    machine: Machine<Asm>,
    platform: Platform,
    profile: Profile,
    cpu: Cpu,
    { runtime, trapLocations }: LinkedProgram,
  ) {
    this.trapLocations = trapLocations ?? null;
    this.machine = machine;
    this.platform = platform;
    this.profile = profile;
    this.cpu = cpu;
    this.runtime = runtime;
    this.asm = machine.createAssembler(platform);
    this.callsTraps = profile.debugInfo || platform.unwinding === "windows";
    this.recordsUnwinding = profile.debugInfo || platform.unwinding !== "none";
  }

  /** Whether to spend bytes on making a function fast. */
  tunes({ cold }: Func): boolean {
    return !cold && (this.profile.optimization === "speed" || this.profile.optimization === "size");
  }

  /** The runtime keeps to the baseline, as it must be able to tell an older processor that it will not do. */
  cpuOf(func: Func): Cpu {
    return this.isRuntime(func) ? "baseline" : this.cpu;
  }

  isRuntime(func: Func): boolean {
    return this.runtime.has(func);
  }

  function(func: Func): CallTarget {
    let callee = this.functions.get(func);
    if (callee === undefined) {
      callee = this.describe(func);
      this.functions.set(func, callee);
    }
    return callee;
  }

  private describe(func: Func): CallTarget {
    const { machine, platform } = this;
    const imported = func.linkage?.kind === "import";
    const external: External | null = imported
      ? (this.runtime.get(func) ?? { kind: "function", symbol: func.name })
      : null;
    if (external?.kind === "exchange") return this.routine(machine.exchange);
    if (external?.kind === "cpuTest") return this.routine(machine.cpuTest as Routine<Asm>);
    const inKernel = external?.kind === "systemCall";
    const convention = inKernel ? machine.systemCall : func.linkage === null ? machine.convention : platform.convention;
    const name =
      this.runtime.has(func) && func.linkage === null ? `zero.${func.name.replace(/^std\._/, "")}` : func.name;
    const label = external === null || inKernel ? new Label(Section.Text, name) : this.import(external);
    const clobbers = ALL_REGISTERS.without(convention.preserved);
    return { label, convention, external, clobbers, needsAlignedStack: !inKernel };
  }

  private import({ symbol, library }: External): Label {
    const known = this.imports.get(symbol) ?? { label: new Label(Section.External, symbol), library: library ?? null };
    this.imports.set(symbol, known);
    return known.label;
  }

  routine(routine: Routine<Asm>): CallTarget {
    let callee = this.routines.get(routine);
    if (callee === undefined) {
      const { name, clobbers } = routine;
      const { convention } = this.machine;
      callee = { label: new Label(Section.Text, name), convention, external: null, clobbers, needsAlignedStack: false };
      this.routines.set(routine, callee);
    }
    return callee;
  }

  trap(code: TrapCode): Label {
    const label = this.traps.get(code) ?? new Label(Section.Text, `zero.trap.${TRAPS[code].name}`);
    this.traps.set(code, label);
    return label;
  }

  data(object: DataObject): Label {
    let label = this.objects.get(object);
    if (label === undefined) {
      const { size, align, writable, bytes } = object;
      const zeroed = bytes === null && (writable || size > STORED_ZEROS);
      label = (zeroed ? this.zeroed : writable ? this.writable : this.readOnly).add(size, align, bytes);
      this.objects.set(object, label);
    }
    return label;
  }

  /** A constant of 8, 16 or 32 bytes in memory. */
  literal(bits: bigint, size: number): Label {
    const pool = this.pools[size >> 4];
    let label = pool.get(bits);
    if (label === undefined) {
      const bytes = Uint8Array.from({ length: size }, (_, index) => Number((bits >> BigInt(8 * index)) & 0xffn));
      label = this.readOnly.add(size, size, bytes);
      pool.set(bits, label);
    }
    return label;
  }

  /** Adds a procedure at the end of the text, which `write` fills in. */
  define(start: Label, global: boolean, write: (procedure: Procedure) => void, symbol = start.name): Procedure {
    this.unwinding = this.recordsUnwinding ? { steps: [], rows: [], outermost: false } : null;
    const procedure = {
      name: start.name,
      symbol,
      global,
      start,
      end: new Label(),
      lines: [],
      variables: null,
      unwinding: this.unwinding,
    };
    this.procedures.push(procedure);
    this.asm.bind(start);
    write(procedure);
    this.asm.bind(procedure.end);
    return procedure;
  }

  /** Tells unwinders what the instruction just written did. */
  noteStep(step: FrameStep): void {
    if (this.unwinding !== null) this.noteDepth(this.unwinding.steps.push(step));
  }

  /** Tells unwinders how many of the prologue's steps are in effect from here on. */
  noteDepth(depth: number): void {
    if (this.unwinding === null) return;
    const { rows } = this.unwinding;
    if (depth !== (rows.at(-1)?.depth ?? 0)) rows.push({ at: this.asm.bind(), depth });
  }

  noteOutermost(): void {
    if (this.unwinding !== null) this.unwinding.outermost = true;
  }
}
