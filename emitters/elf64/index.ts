/** `zero-elf64`: static executables and relocatable objects for Linux on x86-64, made with no external tool. */
import { type Context, defineBackend, type Module, nativeLauncher, type Refusal } from "../../src/backend/index.ts";
import { emitElf } from "./emit.ts";

/** Code reaches its frame and its data by 32-bit offsets. Half of their range leaves room for the rest. */
const MAX_BYTES = 2 ** 30;

function validate({ functions, data }: Module, { format }: Context): Refusal | null {
  const imported = format.executable ? functions.find(({ linkage }) => linkage?.kind === "import") : undefined;
  if (imported !== undefined) {
    return {
      feature: "extern C call",
      message: `a static executable cannot call the C function '${imported.name}'`,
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

const LINKING = { linkerFlavor: "elf64", linkFormat: "elf" };

export default defineBackend({
  id: "zero-elf64",
  lifecycle: { stability: "stable", releaseEligible: true, reason: "the direct emitter for Linux on x86-64" },
  capabilities: { features: ["floats", "vectors", "external-calls"] },
  formats: [
    {
      name: "exe",
      binary: true,
      executable: true,
      labels: {
        artifactKind: "native-executable",
        emitter: "zero-elf64-exe",
        emission: "direct-elf64-exe",
        ...LINKING,
      },
    },
    {
      name: "obj",
      binary: true,
      labels: { artifactKind: "native-object", emitter: "zero-elf64", emission: "direct-elf64-object", ...LINKING },
    },
  ],
  validate,
  emit: (module, context) => emitElf(module, context),
  launcher: nativeLauncher,
});
