/** Links a backend's output through a C compiler: with its runtime units, and with the C libraries that it calls. */
import { diskFileSystem, exists, hexText, join, loadProcesses, PLATFORM, resolve, sha256 } from "#host";
import { describeMismatch } from "./executable-kind.ts";
import { type HostServices, toolError } from "./host-services.ts";
import { type CLibraries, cFlags } from "./readiness.ts";
import type { Context, Emission, Link, RuntimeUnit, Target } from "./types.ts";

export interface LinkResult {
  readonly bytes: Uint8Array;
  readonly notes: readonly string[];
}

/** All files have fixed names in a fresh folder, so nothing that a user named reaches the compiler's arguments. */
export function link(
  emission: Emission,
  { suffix, flags }: Link,
  compiler: string,
  context: Context,
  host: Target,
  services: HostServices,
): Promise<Uint8Array> {
  const { target, format } = context;
  const units = emission.runtimeUnits ?? [];
  const own = flags?.(context) ?? [];
  const args = [...inputsOf(emission, suffix), ...own, "-o", outputOf(context)];
  const run = async (): Promise<Uint8Array> => {
    const cwd = await writeInputs(emission, suffix, compiler, services);
    const { bytes } = await produce(compiler, args, cwd, services);
    requireFit(describeMismatch(bytes, target, target.name !== host.name, format.executable), compiler, args, target);
    return bytes;
  };
  if (namesFiles([...own, ...units.flatMap((unit) => unit.flags ?? [])])) return run();
  const contents = hexText(sha256([emission.contents]));
  return services.cached([services.stamp(compiler), target, format.executable, args, units, contents], run);
}

/** The compiler runs in an empty folder, so only a path or a library leads to a file that the cache does not see. */
function namesFiles(flags: readonly string[]): boolean {
  return flags.some((flag) => /[/\\]|(^|,)(-l|--library)/.test(flag));
}

function requireFit(mismatch: string | null, command: string, args: readonly string[], { name }: Target): void {
  if (mismatch !== null) throw toolError(command, args, 0, `did not build for ${name}: it wrote ${mismatch}`, "");
}

/**
 * Never cached, as only the compiler knows all the files that it reads. A path from the manifest is made absolute and a
 * name follows `-l`, so neither can be taken for an option.
 */
export async function linkWithC(
  emission: Emission,
  { suffix, flags }: Link,
  { command, isNamed }: { readonly command: string; readonly isNamed: boolean },
  { root, entries }: CLibraries,
  context: Context,
  services: HostServices,
): Promise<LinkResult> {
  const { target, profile } = context;
  const args = [
    ...inputsOf(emission, suffix),
    ...entries.flatMap(({ include, lib, link: names }) => [
      ...include.map((folder) => `-I${resolve(root, folder)}`),
      ...lib.map((path) => resolve(root, path)),
      ...names.map((name) => `-l${name}`),
    ]),
    ...cFlags(profile),
    ...(target.objectFormat === "elf" && !profile.symbols ? ["-s"] : []),
    ...(flags?.(context) ?? []),
    ...["-o", outputOf(context)],
  ];
  const cwd = await writeInputs(emission, suffix, command, services);
  const { bytes, said } = await produce(command, args, cwd, services);
  // The host's own compiler builds for the host, whichever C library that has.
  requireFit(describeMismatch(bytes, target, isNamed, true), command, args, target);
  return { bytes, notes: said === "" ? [] : said.split(/\r?\n/).map((line) => `${command}: ${line}`) };
}

function inputsOf({ runtimeUnits = [] }: Emission, suffix: string): string[] {
  return [`program${suffix}`, ...runtimeUnits.map(({ stem }) => `${stem}.o`)];
}

/** Compilers on and for Windows would add the suffix themselves. */
function outputOf({ target }: Context): string {
  return PLATFORM === "win32" || target.os === "windows" ? "linked.exe" : "linked";
}

/** Gives the new folder that they are in. */
async function writeInputs(
  emission: Emission,
  suffix: string,
  compiler: string,
  services: HostServices,
): Promise<string> {
  const { writeFile } = await loadProcesses();
  const cwd = await services.folder();
  const [program, ...objects] = inputsOf(emission, suffix);
  writeFile(join(cwd, program), emission.contents);
  for (const [index, unit] of (emission.runtimeUnits ?? []).entries()) {
    writeFile(join(cwd, objects[index]), await compile(unit, compiler, services));
  }
  return cwd;
}

/** A unit does not depend on the program, so all programs share its entry. */
function compile(unit: RuntimeUnit, compiler: string, services: HostServices): Promise<Uint8Array> {
  const run = async (): Promise<Uint8Array> => {
    const { writeFile } = await loadProcesses();
    const cwd = await services.folder();
    writeFile(join(cwd, `${unit.stem}.c`), unit.source);
    const args = [...(unit.flags ?? ["-O2"]), "-c", `${unit.stem}.c`, "-o", "unit.o"];
    return (await produce(compiler, args, cwd, services)).bytes;
  };
  return namesFiles(unit.flags ?? []) ? run() : services.cached([services.stamp(compiler), unit], run);
}

/** Runs the compiler, and gives the file that its last argument names. */
async function produce(
  compiler: string,
  args: string[],
  cwd: string,
  services: HostServices,
): Promise<{ bytes: Uint8Array; said: string }> {
  const { stderr } = await services.run(compiler, args, { cwd });
  const output = join(cwd, args[args.length - 1]);
  if (!exists(output)) throw toolError(compiler, args, 0, "exited with status 0, but wrote no file", String(stderr));
  return { bytes: diskFileSystem.readFile(output), said: stderr.trim() };
}
