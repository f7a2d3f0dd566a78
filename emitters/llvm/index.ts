/** The `llvm` family: MIR as LLVM text for any target, and through clang as an executable for the host. */
import {
  type Context,
  defineBackend,
  type Emission,
  type Environment,
  type Module,
  nativeLauncher,
  type Profile,
  type Refusal,
  RUNTIME_CALLS,
  type ToolchainStatus,
} from "../../src/backend/index.ts";
import { X64_CPUS } from "../cpu.ts";
import { shadowingExports } from "./c-library.ts";
import { emitModule } from "./module.ts";
import { FEATURES, featureCallsOf, RUNTIME_START, runtimeSymbols } from "./runtime.ts";

const CLANG_LEVELS: Readonly<Record<Profile["name"], string>> = {
  debug: "-O0",
  dev: "-O0",
  "release-fast": "-O2",
  "release-small": "-Oz",
  tiny: "-Oz",
  audit: "-O1",
};

function findClang({ variables, find }: Environment): ToolchainStatus {
  const chosen = variables.ZERO_LLVM_CLANG;
  const command = chosen || "clang";
  const path = find(command);
  return {
    name: "clang",
    available: path !== null,
    detail: path ?? `'${command}' was not found; install clang, or name one with ZERO_LLVM_CLANG`,
    command,
    source: chosen ? "env" : "path",
    compilesC: true,
  };
}

function clangFlags({ target, profile }: Context): string[] {
  const flags = ["-Wno-override-module", CLANG_LEVELS[profile.name]];
  if (target.os !== "linux") return flags;
  return [...flags, "-no-pie", "-Wl,--gc-sections", ...(profile.symbols ? [] : ["-s"])];
}

/** The linker is then the user's C compiler, which need not read LLVM text, and may make a PIE. */
async function emitObject(module: Module, context: Context): Promise<Emission> {
  const { tools, profile } = context;
  const emission = emitModule(module, context);
  const args = ["-Wno-override-module", CLANG_LEVELS[profile.name], "-fPIC", "-c", "-x", "ir", "-", "-o", "-"];
  const compile = async (): Promise<Uint8Array> =>
    (await tools.run(findClang(tools).command as string, args, { input: emission.contents })).stdout;
  return { ...emission, contents: await tools.cached("object", compile) };
}

function refuseReservedSymbol(module: Module): Refusal | null {
  const { functions, entry } = module;
  const calls = [...RUNTIME_CALLS.keys(), ...featureCallsOf(module)];
  const reserved = new Set([RUNTIME_START, ...calls.flatMap(runtimeSymbols)]);
  if (entry !== null) reserved.add("main");
  const clash = functions.find(({ linkage, name }) => linkage !== null && reserved.has(name));
  if (clash === undefined) return null;
  return {
    feature: "reserved runtime symbol",
    message: `'${clash.name}' is a symbol of the LLVM runtime`,
    help: "give the function another name",
    location: clash.location,
  };
}

/** A whole program can keep such an export to itself, but a library would lose it. */
function refuseShadowingExport(module: Module): Refusal | null {
  const [clash] = module.entry === null ? shadowingExports(module) : [];
  if (clash === undefined) return null;
  return {
    feature: "reserved runtime symbol",
    message: `this library needs the C library's '${clash.name}', which the export of that name would replace`,
    help: "give the function another name",
    location: clash.location,
  };
}

export default defineBackend({
  id: "llvm",
  lifecycle: {
    stability: "experimental",
    explicitOnly: true,
    releaseEligible: false,
    reason: "LLVM is used only when '--backend llvm' asks for it; the direct emitters are the release path",
  },
  cpus: X64_CPUS,
  capabilities: {
    features: [
      "floats",
      "vectors",
      "external-calls",
      "population-count",
      "high-products",
      "sign-bits",
      "trap-locations",
      ...FEATURES,
    ],
  },
  formats: [
    {
      name: "exe",
      description: "an executable for the host, made by clang",
      binary: true,
      executable: true,
      link: { suffix: ".ll", flags: clangFlags },
      linkWithC: { suffix: ".o", flags: ({ target }) => (target.os === "linux" ? ["-Wl,--gc-sections"] : []) },
      labels: {
        artifactKind: "native-executable",
        emitter: "llvm-clang-exe",
        emission: "llvm-clang-exe",
        linkerFlavor: "clang",
        linkFormat: "llvm-ir-to-native",
      },
    },
    {
      name: "llvm-ir",
      description: "LLVM's intermediate representation",
      suffix: ".ll",
      labels: {
        artifactKind: "llvm-ir",
        emitter: "llvm-ir",
        emission: "llvm-ir",
        linkerFlavor: "none",
        linkFormat: "llvm-ir",
      },
    },
  ],
  refuseFormat: () => ({ feature: "unsupported LLVM artifact kind" }),
  refuseTarget(target, format, host) {
    if (target.os === "browser") return { feature: "llvm target", help: "name a target, such as linux-musl-x64" };
    if (!format.executable || (target.name === host.name && host.os !== "windows")) return null;
    return {
      feature: "llvm host executable target",
      message: `backend 'llvm' builds executables only for a Linux or macOS host, not for '${target.name}'`,
      help: "'--emit llvm-ir' works for every target",
    };
  },
  toolchain: findClang,
  validate: (module) => refuseReservedSymbol(module) ?? refuseShadowingExport(module),
  emit: (module, context) => (context.linksC ? emitObject(module, context) : emitModule(module, context)),
  launcher: nativeLauncher,
  optimizationLabel: (profile) => CLANG_LEVELS[profile.name],
});
