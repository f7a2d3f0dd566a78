/** Loads a backend's module and checks its shape. Nothing about the export is trusted, and every fault is an error. */
import { exists, importFile, settled } from "#host";
import { type BackendDefinition, defineBackend } from "../../backend/define.ts";
import { messageOf } from "../../backend/failure.ts";
import { versionMismatch } from "../../backend/registry.ts";
import { API_VERSION, type Backend, type Options } from "../../backend/types.ts";
import { guarded, isObject } from "./guard.ts";

export async function loadBackend(path: string, options: Options): Promise<Backend> {
  if (!exists(path)) throw new Error(`its entry '${path}' does not exist`);
  let candidate: unknown;
  try {
    const exported = (await settled(importFile(path))).default;
    // A module that was compiled to CommonJS keeps its default export one level down.
    const unwrapped = isObject(exported) && exported.__esModule ? exported.default : exported;
    candidate = await settled(instantiate(unwrapped, options));
  } catch (error) {
    throw new Error(`it threw while loading: ${messageOf(error)}`);
  }
  if (!isObject(candidate) || typeof candidate.id !== "string") throw notABackend("it has no 'id'");
  if (candidate.apiVersion !== API_VERSION) throw new Error(versionMismatch(candidate.id, candidate.apiVersion));
  const fault = shapeFault(candidate);
  if (fault !== null) throw notABackend(fault);
  return guarded(defineBackend(candidate as unknown as BackendDefinition));
}

/** An export may be a backend, or a class or a factory that makes one. */
export function instantiate(exported: unknown, options: Options): unknown {
  if (typeof exported !== "function") return exported;
  const isClass = /^class\b/.test(Function.prototype.toString.call(exported)) || exported.prototype?.emit !== undefined;
  return isClass ? Reflect.construct(exported, [options]) : exported(options);
}

function shapeFault(backend: Record<string, unknown>): string | null {
  if (typeof backend.emit !== "function") return "it has no 'emit' function";
  if (!isListOfNamed(backend.formats) || backend.formats.length === 0) return "'formats' must list named formats";
  if (!isListOfNamed(backend.targets ?? [])) return "'targets' must be a list of targets";
  if (!Array.isArray(backend.aliases ?? [])) return "'aliases' must be a list";
  if (!Array.isArray(backend.cpus ?? [])) return "'cpus' must be a list";
  const passes = backend.passes ?? [];
  if (!isListOfNamed(passes) || passes.some((pass) => typeof pass.run !== "function")) {
    return "each of 'passes' needs a 'name' and a 'run' function";
  }
  const capabilities = isObject(backend.capabilities) ? backend.capabilities : {};
  if (![capabilities.features, capabilities.runtimeCalls].every((list) => Array.isArray(list ?? []))) {
    return "'capabilities' must hold the lists 'features' and 'runtimeCalls'";
  }
  const hooks = [
    "refuseFormat",
    "refuseTarget",
    "toolchain",
    "vectorUnit",
    "validate",
    "launcher",
    "optimizationLabel",
  ];
  const broken = hooks.find((hook) => backend[hook] != null && typeof backend[hook] !== "function");
  return broken === undefined ? null : `'${broken}' must be a function`;
}

function notABackend(reason: string): Error {
  return new Error(`its default export is not a backend: ${reason}`);
}

function isListOfNamed(value: unknown): value is Record<string, unknown>[] {
  return Array.isArray(value) && value.every((item) => isObject(item) && typeof item.name === "string");
}
