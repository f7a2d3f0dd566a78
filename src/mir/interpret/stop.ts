/** How a run ends. The interpreter throws a `Stop` to leave from wherever it is. */
import type { TrapCode } from "../runtime.ts";

/** A `fault` is something that valid MIR never does, such as an access out of bounds: it shows a compiler bug. */
export type Ending = "exit" | "trap" | "fault" | "stack-overflow" | "step-limit";

export class Stop {
  readonly ending: Ending;
  /** The exit status, the trap, or what the fault was. */
  readonly detail: number | TrapCode | string;

  constructor(ending: Ending, detail: number | TrapCode | string = 0) {
    this.ending = ending;
    this.detail = detail;
  }
}
