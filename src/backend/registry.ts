/** A set of backends, for programs that use the compiler as a library. A name belongs to whoever had it first. */
import { currentFolder, environmentVariables } from "#host";
import { type BackendDefinition, defineBackend } from "./define.ts";
import { createEnvironment } from "./environment.ts";
import { API_VERSION, type Backend } from "./types.ts";

export class UnknownBackendError extends Error {
  override readonly name = "UnknownBackendError";
  readonly requested: string;
  readonly available: readonly string[];

  constructor(requested: string, available: readonly string[]) {
    super(`unknown backend '${requested}'; the backends are: ${available.join(", ")}`);
    this.requested = requested;
    this.available = available;
  }
}

export class BackendRegistry {
  private readonly byName = new Map<string, Backend>();

  /** Throws if the backend is of another API version, or if its id or one of its aliases is taken. */
  register(definition: BackendDefinition): this {
    const backend = defineBackend(definition);
    if (backend.apiVersion !== API_VERSION) throw new Error(versionMismatch(backend.id, backend.apiVersion));
    const names = [backend.id, ...backend.aliases];
    const taken = names.find((name) => this.byName.has(name));
    if (taken !== undefined) throw new Error(`the name '${taken}' belongs to the backend '${this.get(taken).id}'`);
    for (const name of names) this.byName.set(name, backend);
    return this;
  }

  /** By id or alias. Throws an `UnknownBackendError`. */
  get(name: string): Backend {
    const backend = this.byName.get(name);
    if (backend === undefined) throw new UnknownBackendError(name, this.names());
    return backend;
  }

  /** Every id, sorted. */
  names(): string[] {
    return [...new Set(this.byName.values())].map((backend) => backend.id).sort();
  }

  /** The ids of those that need no toolchain, or whose toolchain is here. */
  availableNames(variables: Readonly<Record<string, string | undefined>> = environmentVariables()): string[] {
    const environment = createEnvironment(variables, currentFolder());
    return this.names().filter((name) => this.get(name).toolchain?.(environment).available ?? true);
  }
}

export function versionMismatch(id: string, apiVersion: unknown): string {
  return `backend '${id}' is written for backend API version ${apiVersion}, and this compiler has version ${API_VERSION}`;
}
