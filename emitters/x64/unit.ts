/** What the functions of one program share while it is compiled: the text, the data, and the routines reached. */
import type { DataObject, Func, Location, Profile, RuntimeCall, TrapCode } from "../../src/backend/index.ts";
import { Assembler } from "./assemble/assembler.ts";
import { CALLER_SAVED, RSP } from "./assemble/registers.ts";
import { DataSection, Label, Section } from "./assemble/sections.ts";

/** Code that is written by hand. It takes its arguments as a function of the program does, and never aligns. */
export interface Routine {
  readonly name: string;
  readonly clobbers: number;
  emit(asm: Assembler, unit: Unit): void;
}

/** What an operating system and a kind of artifact decide. */
export interface Platform {
  readonly positionIndependent: boolean;
  /** The least size of the gap below the stack. A larger frame is touched at this interval as it grows. */
  readonly stackGuardBytes: number;
  /** Whether the caller of `Module.entry` expects no register to be kept. */
  readonly ownsProcess: boolean;
  runtimeCall(call: RuntimeCall): Routine;
  /** It is jumped to, with the stack in any state, or called. */
  trap(code: TrapCode): Routine;
}

/** What a caller must know. It assumes the worst of a function until that is compiled. */
export interface Callee {
  readonly label: Label;
  clobbers: number;
  needsAlignedStack: boolean;
}

/** From `at` on, the stack pointer before the call is `register + offset`, and `saved` are pushed in this order. */
export interface FrameRow {
  readonly at: Label;
  readonly register: number;
  readonly offset: number;
  readonly saved: readonly number[];
}

export interface LineRow {
  readonly at: Label;
  readonly location: Location;
}

/** A function or routine in the text. It has rows only under a profile with debug information. */
export interface Procedure {
  readonly name: string;
  /** Null for a routine. */
  readonly func: Func | null;
  readonly start: Label;
  readonly end: Label;
  frameBytes: number;
  readonly frames: FrameRow[];
  readonly lines: LineRow[];
}

/** Read-only zeros of more than this many bytes are not worth their room in the file. */
const STORED_ZEROS = 64;

export class Unit {
  readonly platform: Platform;
  readonly profile: Profile;
  readonly asm: Assembler;
  readonly readOnly = new DataSection(Section.ReadOnly);
  readonly writable = new DataSection(Section.Writable);
  readonly zeroed = new DataSection(Section.Zeroed);
  readonly procedures: Procedure[] = [];
  /** In the order that they were first reached. */
  readonly routines = new Map<Routine, Callee>();
  private readonly functions = new Map<Func, Callee>();
  private readonly objects = new Map<DataObject, Label>();
  private readonly pools = [new Map<bigint, Label>(), new Map<bigint, Label>()];

  constructor(platform: Platform, profile: Profile) {
    this.platform = platform;
    this.profile = profile;
    this.asm = new Assembler(!platform.positionIndependent);
  }

  /** Whether to spend bytes on making a function fast. */
  tunes({ cold }: Func): boolean {
    return !cold && (this.profile.optimization === "speed" || this.profile.optimization === "size");
  }

  function(func: Func): Callee {
    let callee = this.functions.get(func);
    if (callee === undefined) {
      const label = new Label(func.linkage?.kind === "import" ? Section.External : Section.Text, func.name);
      callee = { label, clobbers: CALLER_SAVED, needsAlignedStack: true };
      this.functions.set(func, callee);
    }
    return callee;
  }

  routine(routine: Routine): Callee {
    let callee = this.routines.get(routine);
    if (callee === undefined) {
      callee = { label: new Label(Section.Text, routine.name), clobbers: routine.clobbers, needsAlignedStack: false };
      this.routines.set(routine, callee);
    }
    return callee;
  }

  trap(code: TrapCode): Label {
    return this.routine(this.platform.trap(code)).label;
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

  /** A constant of 8 or 16 bytes in memory. */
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

  /** Starts a procedure at the end of the text. The caller binds its `end`. */
  begin(start: Label, func: Func | null): Procedure {
    const procedure = { name: start.name, func, start, end: new Label(), frameBytes: 0, frames: [], lines: [] };
    this.asm.bind(start);
    this.procedures.push(procedure);
    return procedure;
  }

  /** Records that the procedure being written has moved the stack pointer. */
  noteFrame(offset: number, saved: readonly number[] = [], register = RSP): void {
    if (!this.profile.debugInfo) return;
    this.procedures[this.procedures.length - 1].frames.push({ at: this.asm.bind(), register, offset, saved });
  }
}
