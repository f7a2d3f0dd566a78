/**
 * The direct emitters, which need no external tool. Each is an instruction set, a convention, a system and a format.
 */
import {
  type Backend,
  type Context,
  defineBackend,
  type Module,
  nativeLauncher,
  type Refusal,
} from "../src/backend/index.ts";
import { X64_CPUS } from "./cpu.ts";
import { type EmitterConfig, emitModule } from "./emit.ts";
import { findShadowingExport, type LinkOptions, type RuntimeCompiler } from "./link.ts";

interface Emitter {
  /** What it builds for, in words. */
  readonly title: string;
  /** What reports call its kind of file, and its format. */
  readonly flavor: string;
  readonly format: string;
  /** Only the parts that a build needs are ever evaluated. */
  load(): Promise<EmitterConfig>;
}

const x64 = () => import("./isa/x64/index.ts");
const arm64 = () => import("./isa/arm64/index.ts");
const linux = async () => ({
  system: (await import("./system/linux.ts")).LINUX,
  fileFormat: (await import("./object/elf/index.ts")).ELF,
});
const macos = async () => ({
  system: (await import("./system/darwin.ts")).DARWIN,
  fileFormat: (await import("./object/macho/index.ts")).MACH_O,
});
const windows = async () => ({
  system: (await import("./system/windows.ts")).WINDOWS,
  fileFormat: (await import("./object/coff/index.ts")).COFF,
});

const OP_FEATURES = ["population-count", "high-products", "sign-bits"] as const;

export const EMITTERS: Readonly<Record<string, Emitter>> = {
  "zero-elf64": {
    title: "Linux on x86-64",
    flavor: "elf64",
    format: "elf",
    async load() {
      const { generate, SYSTEM_V } = await x64();
      return { generate, cpus: X64_CPUS, convention: SYSTEM_V, ...(await linux()) };
    },
  },
  "zero-elf-aarch64": {
    title: "Linux on AArch64",
    flavor: "elf64",
    format: "elf",
    async load() {
      const { generate, NEON, AAPCS64 } = await arm64();
      return { generate, vectorUnit: NEON, convention: AAPCS64, ...(await linux()) };
    },
  },
  "zero-macho64": {
    title: "macOS on AArch64",
    flavor: "macho64",
    format: "macho",
    async load() {
      const { generate, NEON, APPLE } = await arm64();
      return { generate, vectorUnit: NEON, convention: APPLE, ...(await macos()) };
    },
  },
  "zero-macho-x64": {
    title: "macOS on x86-64",
    flavor: "macho64",
    format: "macho",
    async load() {
      const { generate, SYSTEM_V } = await x64();
      return { generate, cpus: X64_CPUS, convention: SYSTEM_V, ...(await macos()) };
    },
  },
  "zero-coff-x64": {
    title: "Windows on x86-64",
    flavor: "coff",
    format: "coff",
    async load() {
      const { generate, WINDOWS } = await x64();
      return { generate, cpus: X64_CPUS, convention: WINDOWS, ...(await windows()) };
    },
  },
  "zero-coff-aarch64": {
    title: "Windows on AArch64",
    flavor: "coff",
    format: "coff",
    async load() {
      const { generate, NEON, WINDOWS } = await arm64();
      return { generate, vectorUnit: NEON, convention: WINDOWS, ...(await windows()) };
    },
  },
};

/** Code reaches its frame and its data by 32-bit offsets. Half of their range leaves room for the rest. */
const MAX_BYTES = 2 ** 30;

/** Whether the emitter writes the executable itself. For one that calls C it writes an object, which `cc` links. */
function isStandalone({ format, linksC }: Context): boolean {
  return format.executable && !linksC;
}

function validate({ functions, data }: Module, context: Context): Refusal | null {
  const imported = isStandalone(context) ? functions.find(({ linkage }) => linkage?.kind === "import") : undefined;
  if (imported !== undefined) {
    return {
      feature: "extern C call",
      message: `an executable that no linker makes cannot call the C function '${imported.name}'`,
      help: "build an object with '--emit obj', and link it with a C compiler",
      location: imported.location,
    };
  }
  const large = functions.find(({ slots }) => slots.reduce((sum, { slot }) => sum + slot.size, 0) > MAX_BYTES);
  const help = "keep large arrays on the heap";
  if (large !== undefined) {
    const message = `the variables of '${large.name}' take more than 1 GiB`;
    return { feature: "frame too large", message, help, location: large.location };
  }
  if (data.reduce((sum, { size }) => sum + size, 0) <= MAX_BYTES) return null;
  return { feature: "data too large", message: "the program's constants take more than 1 GiB", help };
}

function validateExports(module: Module, options: LinkOptions): Refusal | null {
  const shadowing = options.executable ? undefined : findShadowingExport(module, options);
  if (shadowing === undefined) return null;
  const { name, location } = shadowing;
  return {
    feature: "export of a system function's name",
    message: `this object needs the system's '${name}', and its own export of that name would be called instead`,
    help: `rename '${name}', as in 'zero_${name}'`,
    location,
  };
}

export async function createEmitter(id: string, compiler: RuntimeCompiler): Promise<Backend> {
  const { title, flavor, format, load } = EMITTERS[id];
  const parts = await load();
  const { vectorUnit } = parts;
  const linking = { linkerFlavor: flavor, linkFormat: format };
  const labels = (artifactKind: string, emitter: string, kind: string) => ({
    artifactKind,
    emitter,
    emission: `${id.replace("zero", "direct")}-${kind}`,
    ...linking,
  });
  return defineBackend({
    id,
    lifecycle: { stability: "stable", releaseEligible: true, reason: `the direct emitter for ${title}` },
    capabilities: {
      features: [
        "floats",
        "vectors",
        "external-calls",
        "trap-locations",
        "debug-variables",
        ...OP_FEATURES,
        ...(parts.system.features ?? []),
      ],
    },
    formats: [
      {
        name: "exe",
        description: "a native executable",
        binary: true,
        executable: true,
        linkWithC: { suffix: ".o" },
        labels: labels("native-executable", `${id}-exe`, "exe"),
      },
      { name: "obj", description: "a relocatable object", binary: true, labels: labels("native-object", id, "object") },
    ],
    cpus: parts.cpus,
    vectorUnit: vectorUnit && (() => vectorUnit),
    validate: (module, context) =>
      validate(module, context) ??
      validateExports(module, { ...parts, target: context.target, executable: isStandalone(context), compiler }),
    emit: (module, context) => emitModule(module, parts, { ...context, executable: isStandalone(context), compiler }),
    launcher: nativeLauncher,
  });
}
