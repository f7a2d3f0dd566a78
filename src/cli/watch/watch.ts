/** `--watch`: runs a command again in this process, whose code is warm by then, whenever one of its inputs changes. */
import { relative } from "node:path";
import { escapeControls } from "../../diagnostics/display.ts";
import { diskFileSystem, type Interrupts, type SessionContext, stopwatch } from "../../driver/session.ts";
import { printError } from "../output.ts";
import { Signals } from "../signals.ts";
import { Inputs } from "./inputs.ts";

/** Runs the command, and reports its failure. It rejects only when it is cancelled. */
type RunOnce = (context: SessionContext) => Promise<number>;

/** Only a signal ends it, unless the command fails before it has looked at any file. */
export async function watch(runOnce: RunOnce): Promise<number> {
  const signals = new Signals();
  let received: NodeJS.Signals | null = null;
  // A program that is running gets our signals. When it has ended, they must end us too.
  const interrupts: Interrupts = {
    protect: (undo) => signals.protect(undo),
    raise: (signal) => signals.raise(signal),
    divert: (receiver) =>
      signals.divert((signal) => {
        received = signal;
        receiver(signal);
      }),
  };
  for (;;) {
    const inputs = new Inputs();
    const outdated = new AbortController();
    const change = inputs.changed().finally(() => outdated.abort());
    const elapsed = stopwatch();
    const status = await runOnce({
      fileSystem: inputs.record(diskFileSystem),
      interrupts,
      cancellation: outdated.signal,
    }).catch((error) => {
      if (error !== outdated.signal.reason) throw error;
      return null;
    });
    if (received !== null) signals.raise(received);
    if (inputs.isEmpty) return status ?? 1;
    say(
      status === null
        ? "stopped the program"
        : `status ${status} after ${Math.round(elapsed())} ms; waiting for a change`,
    );
    say(`'${relative(".", await change)}' has changed`);
  }
}

function say(text: string): void {
  printError(`watch: ${escapeControls(text)}\n`);
}
