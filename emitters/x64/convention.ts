/**
 * Where arguments and results go. Exports and imports follow System V. Inside the program more registers carry them,
 * and a function may have many results. Both keep the same registers across a call.
 */
import { Ty } from "../../src/backend/index.ts";
import { NONE, R8, R9, R10, RAX, RCX, RDI, RDX, RSI, XMM0 } from "./assemble/registers.ts";

const C_ARGUMENTS = [RDI, RSI, RDX, RCX, R8, R9];
/** Not `r11`, which a prologue may need. */
const ARGUMENTS = [...C_ARGUMENTS, RAX, R10];
const RESULTS = [RAX, RDX, RCX, RSI, RDI, R8, R9, R10];
const SSE_COUNT = 8;

/** A register, or else an offset from the stack pointer at the call. */
export interface Passing {
  readonly register: number;
  readonly offset: number;
}

export class Convention {
  readonly params: Passing[];
  readonly results: Passing[];
  /** What the caller sets aside for both. */
  stackBytes = 0;

  constructor(params: readonly { readonly type: Ty }[], results: readonly Ty[], followsC: boolean) {
    this.params = this.assign(
      params.map((param) => param.type),
      followsC ? C_ARGUMENTS : ARGUMENTS,
    );
    this.results = this.assign(results, RESULTS);
  }

  private assign(types: readonly Ty[], registers: readonly number[]): Passing[] {
    let general = 0;
    let sse = 0;
    return types.map((type) => {
      if (type <= Ty.Ptr && general < registers.length) return { register: registers[general++], offset: 0 };
      if (type > Ty.Ptr && sse < SSE_COUNT) return { register: XMM0 + sse++, offset: 0 };
      this.stackBytes += 8;
      return { register: NONE, offset: this.stackBytes - 8 };
    });
  }
}
