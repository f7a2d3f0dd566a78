/** The feature `terminal`. The interpreter keeps the standard streams in memory, so none is a terminal. */
import { RuntimeError } from "../runtime.ts";
import type { Provider, RunContext } from "./provider.ts";

export function terminalCalls(host: RunContext): Provider {
  return {
    terminal_size: () => -RuntimeError.Io,
    terminal_mode: ([raw]) => (raw === 0n ? 0 : -RuntimeError.Io),
    terminal_read: ([pointer, length]) => host.read(0, host.memory.range(pointer, length, true)),
  };
}
