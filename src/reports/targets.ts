/** `zero targets`. Installed backends are known by their manifests and stay unloaded, so none is called available. */
import { DIRECT } from "../backend/readiness.ts";
import type { Target } from "../backend/types.ts";
import { cpusOf } from "../driver/cpus.ts";
import type { Session } from "../driver/session.ts";
import { aliasesOf, CAPABILITIES, capabilitiesOf, HOST } from "../driver/targets.ts";
import { validated } from "../json-schema/validate.ts";
import { directFacts } from "./family.ts";
import { LlvmFamily } from "./llvm.ts";
import type { TargetsReport } from "./schemas/installation.ts";

export async function targetsReport(session: Session): Promise<TargetsReport> {
  const catalog = await session.catalog();
  const llvm = await LlvmFamily.load(session.environment);
  const known = [...new Set(catalog.descriptors.map(({ family }) => family))];
  const targets = catalog.targets.map((target) => factsOf(target, known, llvm));
  return validated("targets", { schemaVersion: 1, host: HOST.name, targets });
}

function factsOf(target: Target, known: string[], llvmFamily: LlvmFamily): TargetsReport["targets"][number] {
  const { name, os, arch, abi, objectFormat, libc, exeSuffix, compilerTarget } = target;
  const capabilities = capabilitiesOf(target);
  const directBackend = directFacts(target);
  const llvm = llvmFamily.factsFor(target);
  const available = [
    ...(directBackend.exeSupported ? [DIRECT] : []),
    ...(llvm.emit.length > 0 ? [llvmFamily.backend.id] : []),
  ];
  return {
    name,
    aliases: aliasesOf(target),
    os,
    arch,
    abi,
    objectFormat,
    libc,
    exeSuffix,
    compilerTarget,
    hosted: target === HOST,
    cpus: cpusOf(target),
    capabilities,
    capabilityFacts: CAPABILITIES.map((capability) => {
      const present = capabilities.includes(capability);
      return { name: capability, available: present, source: present ? "manifest" : "unavailable" };
    }),
    directBackend,
    backendFamilies: { default: DIRECT, known, available, fallbackPolicy: "none", llvm },
    httpRuntime: httpRuntimeOf(directBackend.exeSupported && capabilities.includes("net")),
  };
}

function httpRuntimeOf(hasSockets: boolean): TargetsReport["targets"][number]["httpRuntime"] {
  if (!hasSockets) return { status: "unsupported", provider: null, reason: "no built-in backend has sockets for it" };
  const reason = "http:// is built in; https:// needs the program curl where the executable runs";
  return { status: "supported", provider: "curl", reason };
}
