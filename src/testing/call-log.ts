/** Which runtime calls led to each part of a program's output, so that a difference can name them. */
import { ALL_CALLS, RuntimeCall } from "../mir/runtime.ts";
import { Ty } from "../mir/types.ts";

/** The most calls to name. */
const MAX_NAMED = 3;

export class CallLog {
  /** For each write to stdout: where it ends, and the calls since the last write that had any before it. */
  private readonly writes: { readonly end: number; readonly calls: readonly string[] }[] = [];
  private pending: string[] = [];

  readonly watch = (call: RuntimeCall, args: readonly bigint[]): void => {
    const last = this.writes.at(-1);
    if (call !== RuntimeCall.WorldWrite) {
      const { name, params } = ALL_CALLS[call];
      this.pending.push(`${name}(${args.map((arg, at) => (params[at] === Ty.Ptr ? "_" : arg)).join(", ")})`);
    } else if (args[0] === 1n) {
      const calls = this.pending.length > 0 ? this.pending : (last?.calls ?? []);
      this.writes.push({ end: (last?.end ?? 0) + Number(args[2]), calls });
      this.pending = [];
    }
  };

  /** Words to end a difference at this offset of stdout with, or none. */
  describe(offset: number): string {
    const calls = this.writes.find(({ end }) => offset < end)?.calls ?? this.pending;
    return calls.length === 0 ? "" : `, after the runtime's ${calls.slice(-MAX_NAMED).join(", ")}`;
  }
}
