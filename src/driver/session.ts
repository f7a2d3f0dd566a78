/** What one command sees of the world around it. The CLI and the library differ only in how they make one. */
import { currentFolder, environmentVariables, now } from "#host";
import { createEnvironment } from "../backend/environment.ts";
import { HostServices, type Interrupts, NO_INTERRUPTS } from "../backend/host-services.ts";
import type { BackendRegistry } from "../backend/registry.ts";
import type { Environment } from "../backend/types.ts";
import type { Diagnostic } from "../diagnostics/diagnostic.ts";
import { diskFileSystem, type FileSystem } from "../project/file-system.ts";
import { Catalog, type CatalogProblem, registeredDescriptors } from "./backends/catalog.ts";

export { INTERRUPTED_ON_WINDOWS } from "../backend/exit-status.ts";
export { diagnosticsOf, Failure, fail, messageOf } from "../backend/failure.ts";
export type { FileSystem, Interrupts };
export { diskFileSystem };

/** Lets a user watch the compiler work. */
export interface Observer {
  /** Gets what the user should know, though it is no error. */
  readonly note?: (text: string) => void;
  /** Gets the warnings of a program that has no error. */
  readonly warn?: (warnings: readonly Diagnostic[]) => void;
  /** Gets the text of MIR after the pass of this name, at `lower` or `final`, or at `all` of those points. */
  readonly mir?: { readonly after: string; print(text: string): void };
  readonly startPhase?: () => void;
  /** A pass is reported as `optimize.NAME`, once for each time that it runs. */
  readonly time?: (phase: string, ms: number) => void;
}

export interface SessionContext {
  readonly fileSystem?: FileSystem;
  readonly interrupts?: Interrupts;
  /** Stops a program or test that the command has started. The command then rejects with the signal's reason. */
  readonly cancellation?: AbortSignal;
}

export interface SessionOptions extends SessionContext {
  readonly variables?: Environment["variables"];
  /** Backends to offer beside the built-in and installed ones. */
  readonly registry?: BackendRegistry;
  readonly observer?: Observer;
  /** Whether a warning stops the command. */
  readonly deniesWarnings?: boolean;
}

export class Session {
  readonly fileSystem: FileSystem;
  readonly services: HostServices;
  readonly observer: Observer;
  readonly deniesWarnings: boolean;
  readonly cancellation: AbortSignal | undefined;
  /** Those of the program that was checked last. */
  warnings: readonly Diagnostic[] = [];
  private readonly registry: BackendRegistry | undefined;
  private known: Catalog | undefined;

  constructor(options: SessionOptions = {}) {
    const directory = currentFolder();
    const environment = createEnvironment(options.variables ?? environmentVariables(), directory);
    this.fileSystem = options.fileSystem ?? diskFileSystem;
    this.services = new HostServices(environment, directory, options.interrupts ?? NO_INTERRUPTS);
    this.observer = options.observer ?? {};
    this.registry = options.registry;
    this.cancellation = options.cancellation;
    this.deniesWarnings = options.deniesWarnings ?? false;
  }

  get environment(): Environment {
    return this.services.environment;
  }

  /** This searches the disk, so ask only for a name that is not built in. */
  async catalog(): Promise<Catalog> {
    if (this.known === undefined) {
      const { discover } = await import("./backends/discovery.ts");
      const problems: CatalogProblem[] = [];
      const installed = discover(this.services.directory, this.environment.variables.ZERO_BACKEND_PATH ?? "", problems);
      this.known = new Catalog(
        [...installed, ...(this.registry ? registeredDescriptors(this.registry) : [])],
        problems,
      );
    }
    return this.known;
  }

  note(notes: readonly string[]): void {
    for (const text of notes) this.observer.note?.(text);
  }

  warn(warnings: readonly Diagnostic[]): void {
    this.warnings = warnings;
    if (warnings.length > 0) this.observer.warn?.(warnings);
  }

  /** Starts the clock of a phase, and returns what stops it. */
  startPhase(phase: string): () => void {
    const { time, startPhase } = this.observer;
    startPhase?.();
    if (time === undefined) return () => {};
    const elapsed = stopwatch();
    return () => time(phase, elapsed());
  }

  timed<Result>(phase: string, work: () => Result): Result {
    const stop = this.startPhase(phase);
    const result = work();
    stop();
    return result;
  }

  /** Removes the temporary files. */
  close(): void {
    this.services.close();
  }
}

/** Gives the milliseconds since it was made. */
export function stopwatch(): () => number {
  const start = now();
  return () => now() - start;
}
