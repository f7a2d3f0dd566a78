/** `--timings`: sums the time of each phase, with the passes listed under theirs. */
import { stopwatch } from "../driver/session.ts";
import { printError, table } from "./output.ts";

export class Timings {
  private readonly elapsed = stopwatch();
  private readonly phases = new Map<string, number>();

  add(phase: string, ms: number): void {
    const [parent] = phase.split(".");
    // A phase ends after its parts, but is listed before them.
    if (!this.phases.has(parent)) this.phases.set(parent, 0);
    this.phases.set(phase, (this.phases.get(phase) ?? 0) + ms);
  }

  print(): void {
    const times: [string, number][] = [...this.phases, ["total", this.elapsed()]];
    const rows = times.map(([phase, ms]) => [phase.replace(/^\w+\./, "  "), `${ms.toFixed(1).padStart(8)} ms`]);
    printError(`${table(rows).join("\n")}\n`);
  }
}
