/** `zero doctor`. Only what stops every build is an error: a missing optional tool or a broken backend is a warning. */
import { mkdtempSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { searchPath } from "../backend/environment.ts";
import { messageOf, reasonOf } from "../backend/failure.ts";
import type { Backend } from "../backend/types.ts";
import { type BackendDescriptor, factsOf, ownFormats } from "../driver/backends/catalog.ts";
import type { Session } from "../driver/session.ts";
import { HOST, TARGETS } from "../driver/targets.ts";
import { makeFolders } from "../host/folders.ts";
import { loadHere, toolchainOf } from "./backends.ts";
import { directFacts } from "./family.ts";
import { LlvmFamily } from "./llvm.ts";
import type { DoctorReport, HealthCheck } from "./schemas/installation.ts";

export async function doctorReport(session: Session): Promise<DoctorReport> {
  const catalog = await session.catalog();
  const llvmToolchain = (await LlvmFamily.load(session.environment)).hostToolchain();
  const targetToolchains = catalog.targets.map((target) => {
    const { exeSupported, objectEmitter, reason } = directFacts(target);
    return {
      target: target.name,
      status: exeSupported ? "ok" : "warning",
      message: reason,
      driverKind: objectEmitter,
      compiler: objectEmitter,
      targetTriple: target.compilerTarget,
      requiresSysroot: false,
      sysrootStatus: "not-required",
    } as const;
  });
  const direct = targetToolchains.filter(({ status }) => status === "ok").map(({ target }) => target);
  const folders = searchPath(session.environment.variables).length;
  const checks = [
    advice("host", TARGETS.includes(HOST), `${HOST.name}, Node ${process.versions.node}`),
    advice("host-target", direct.includes(HOST.name), directFacts(HOST).reason),
    advice(
      "path",
      folders > 0,
      folders > 0 ? `PATH names ${folders} folder(s)` : "PATH is empty; direct builds still work",
    ),
    advice("llvm-toolchain", llvmToolchain.nativeExecutable, llvmToolchain.reason),
    writeAccess(session.services.directory),
    advice("targets", direct.length > 0, `${catalog.targets.length} known; direct builds for ${direct.join(", ")}`),
    ...catalog.problems.map(({ message }) => advice("backends", false, message)),
  ];
  for (const descriptor of catalog.descriptors)
    if (!descriptor.builtin) checks.push(await backendHealth(descriptor, session));
  const worst = (["error", "warning"] as const).find((level) => checks.some(({ status }) => status === level));
  return { schemaVersion: 1, status: worst ?? "ok", host: HOST.name, checks, targetToolchains, llvmToolchain };
}

function advice(name: string, holds: boolean, message: string): HealthCheck {
  return { name, status: holds ? "ok" : "warning", message };
}

function writeAccess(directory: string): HealthCheck {
  const name = ".zero-write";
  try {
    makeFolders(join(directory, ".zero"));
    rmdirSync(mkdtempSync(join(directory, ".zero", "doctor-")));
    return { name, status: "ok", message: ".zero can be written" };
  } catch (error) {
    return { name, status: "error", message: `cannot write to .zero: ${reasonOf(error)}` };
  }
}

async function backendHealth(descriptor: BackendDescriptor, session: Session): Promise<HealthCheck> {
  const name = `backend-${descriptor.id}`;
  try {
    const backend = await loadHere(descriptor, session);
    const difference = manifestDifference(descriptor, backend);
    const tool = toolchainOf(backend, session);
    const state = tool === null ? "needs no external tool" : `${tool.name}: ${tool.detail}`;
    const stale = difference === null ? "" : `; ${difference}; 'zero backend-manifest' prints a manifest that fits`;
    const isHealthy = difference === null && (tool?.available ?? true);
    return advice(name, isHealthy, `from '${descriptor.package}'; ${state}${stale}`);
  } catch (error) {
    return advice(name, false, messageOf(error));
  }
}

/** Names are looked up in the manifest alone, so one that only the module has cannot be chosen. */
function manifestDifference(descriptor: BackendDescriptor, backend: Backend): string | null {
  const lists = {
    aliases: [descriptor.aliases, backend.aliases],
    formats: [descriptor.formats, ownFormats(backend)],
    targets: [descriptor.targets, backend.targets].map((targets) => targets.map(({ name }) => name)),
  };
  for (const [kind, pair] of Object.entries(lists)) {
    const [listed, actual] = pair.map((names) => names.toSorted().join(", "));
    if (listed !== actual) return `its manifest has the ${kind} [${listed}], but its module has [${actual}]`;
  }
  const facts = backend.targets.map(factsOf);
  const changed = descriptor.targets.find((target) => !facts.includes(factsOf(target)));
  return changed === undefined ? null : `its manifest and its module differ on the target '${changed.name}'`;
}
