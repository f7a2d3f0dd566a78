/**
 * Until a command has something to undo, signals keep their default action, so a long compile stops at once. From
 * then on they wait for synchronous work, such as renaming an artifact into place, to finish.
 */
import type { Interrupts } from "../driver/session.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export class Signals implements Interrupts {
  private readonly undos = new Set<() => void>();
  private receiver: ((signal: NodeJS.Signals) => void) | null = null;
  private listening = false;

  protect(undo: () => void): () => void {
    this.listen();
    this.undos.add(undo);
    return () => this.undos.delete(undo);
  }

  divert(receiver: (signal: NodeJS.Signals) => void): () => void {
    this.listen();
    this.receiver = receiver;
    return () => {
      this.receiver = null;
    };
  }

  private listen(): void {
    if (this.listening) return;
    this.listening = true;
    for (const signal of SIGNALS) process.on(signal, () => (this.receiver ?? this.die).call(this, signal));
  }

  private die(signal: NodeJS.Signals): void {
    try {
      for (const undo of [...this.undos].reverse()) undo();
    } finally {
      process.removeAllListeners(signal);
      process.kill(process.pid, signal);
    }
  }
}
