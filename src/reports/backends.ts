/** `zero backends`, `zero backend-info` and `zero backend-manifest`. */
import { dirname, relative, resolve, sep } from "node:path";
import { callBackend } from "../backend/emit.ts";
import { Failure, fail, messageOf } from "../backend/failure.ts";
import { cCompiler, unavailableBlocker } from "../backend/readiness.ts";
import type { Backend, ToolchainStatus } from "../backend/types.ts";
import { type BackendDescriptor, ownFormats } from "../driver/backends/catalog.ts";
import { nearestPackage } from "../driver/backends/discovery.ts";
import { loadBackend } from "../driver/backends/load.ts";
import { CPUS } from "../driver/cpus.ts";
import type { BackendManifest } from "../driver/manifest-schemas.ts";
import { emitterOf, findDescriptor, makePlan, optionsOf } from "../driver/plan.ts";
import type { Session } from "../driver/session.ts";
import { schemaFault } from "../json-schema/validate.ts";
import { RUNTIME_CALLS } from "../mir/runtime.ts";
import { readBuildSettings } from "../project/load.ts";
import type { BackendInfoReport, BackendsReport } from "./schemas/installation.ts";

export async function backendsReport(session: Session): Promise<BackendsReport> {
  const { descriptors, problems } = await session.catalog();
  const isAvailable = async (descriptor: BackendDescriptor): Promise<boolean> =>
    toolchainOf(await descriptor.load({}), session)?.available ?? true;
  const backends = await Promise.all(
    descriptors.map(async (descriptor) => ({
      ...identityOf(descriptor),
      formats: descriptor.formats,
      ...(descriptor.builtin && { available: await isAvailable(descriptor) }),
    })),
  );
  return { schemaVersion: 1, backends, problems };
}

function identityOf(descriptor: BackendDescriptor): Pick<BackendDescriptor, "id" | "aliases" | "builtin" | "package"> {
  return { id: descriptor.id, aliases: descriptor.aliases, builtin: descriptor.builtin, package: descriptor.package };
}

/** With the options that the package in the current folder gives it. */
export function loadHere(descriptor: BackendDescriptor, session: Session): Promise<Backend> {
  return descriptor.load(optionsOf(descriptor, readBuildSettings(".", session.fileSystem)));
}

/** The first tool that is missing, or else the first that it needs. */
export function toolchainOf(backend: Backend, { environment }: Session): ToolchainStatus | null {
  const own = backend.toolchain?.(environment);
  const links = own?.compilesC !== true && backend.formats.some((format) => format.link !== undefined);
  const tools = [...(own ? [own] : []), ...(links ? [cCompiler(environment, undefined)] : [])];
  return tools.find((tool) => !tool.available) ?? tools[0] ?? null;
}

export async function backendInfoReport(name: string, session: Session): Promise<BackendInfoReport> {
  const { choice } = await makePlan({ input: ".", backend: name, cpu: "baseline" }, session);
  const { backend, requested, target } = choice;
  const descriptor = requested === null ? emitterOf(target) : await findDescriptor(name, session);
  if (backend === null || descriptor === undefined) throw new Failure([unavailableBlocker(choice)]);
  const tool = callBackend(choice, "in 'toolchain'", () => toolchainOf(backend, session));
  const { features, runtimeCalls } = backend.capabilities;
  return {
    schemaVersion: 1,
    ...identityOf(descriptor),
    family: descriptor.family,
    apiVersion: backend.apiVersion,
    lifecycle: backend.lifecycle,
    capabilities: { features, runtimeCalls: runtimeCalls.flatMap((call) => RUNTIME_CALLS[call]?.name ?? []) },
    formats: backend.formats.map(({ link, linkWithC, labels, ...format }) => ({
      ...format,
      description: format.description ?? "",
    })),
    targets: descriptor.targets.map((added) => added.name),
    cpus: CPUS.filter((cpu) => cpu === "baseline" || backend.cpus?.includes(cpu)),
    passes: backend.passes.map((pass) => pass.name),
    toolchain: tool && { name: tool.name, available: tool.available, detail: tool.detail },
  };
}

/** The value of the `zero` key for the `package.json` that is nearest to the module. */
export async function backendManifest(entry: string, { services }: Session): Promise<BackendManifest> {
  const path = resolve(services.directory, entry);
  const refuse = (reason: string): never => fail("BLD002", `'${entry}' is not a usable backend: ${reason}`);
  const backend = await loadBackend(path, {}).catch((error) => refuse(messageOf(error)));
  const { id, aliases, apiVersion, targets, defaultTarget, defaultFormat } = backend;
  const inPackage = relative(nearestPackage(dirname(path)) ?? services.directory, path).replaceAll(sep, "/");
  const declared = { id, aliases, apiVersion, entry: `./${inPackage}`, formats: ownFormats(backend) };
  const manifest = {
    backends: [{ ...declared, ...(targets.length > 0 && { targets }), defaultTarget, defaultFormat }],
  };
  const fault = schemaFault("backend-manifest", manifest);
  return fault === null ? manifest : refuse(fault);
}
