/** What an executable that calls C is linked with, from the manifest's `c.libs`, and what can be wrong with that. */
import { isAbsolute, posix, resolve } from "#host";
import { type Blocker, blocker, type CLibraries, type Selection } from "../../backend/readiness.ts";
import type { CCall } from "../../lower/lower.ts";
import type { FileSystem } from "../../project/file-system.ts";
import type { Project } from "../../project/load.ts";
import type { CLibrary } from "../../project/manifest.ts";
import { librariesOf } from "./headers.ts";

/** The entries that list a called header, in the manifest's order. */
export function librariesToLink(project: Project, calls: readonly CCall[]): CLibraries {
  const counted = new Set(firstCalls(calls).flatMap((call) => entriesFor(project, call)));
  const entries = project.package?.cLibraries.filter((entry) => counted.has(entry)) ?? [];
  return { root: resolve(project.package?.root ?? "."), entries };
}

/** A function that the header declares only for another target checks, so that one source can serve several. */
export function inactiveCallBlocker(selection: Selection, calls: readonly CCall[]): Blocker | null {
  const call = calls.find(({ binding }) => !binding.func.isActive);
  if (call === undefined) return null;
  const { func, header } = call.binding;
  return blocker(selection, "lower", {
    feature: "extern C call",
    message: `'${header}' declares '${func.symbol}' only under an '#if' that is false for ${selection.target.name}`,
    help: "build for a target that has it, or guard the call, as in 'if meta (target.os == \"linux\")'",
    location: call.range,
  });
}

/** Only a build that links reads `c.libs`, so no other is stopped by a fault there. */
export function linkDataBlocker(selection: Selection, project: Project, calls: readonly CCall[]): Blocker | null {
  const path = project.package?.manifestPath;
  const refuse = (message: string, help: string, call?: CCall): Blocker => {
    const location = path === undefined ? call?.range : null;
    return {
      ...blocker(selection, "buildability", { feature: "C link data", message, help, location }),
      code: "CIMP005",
      path,
    };
  };
  const entries = project.package?.cLibraries ?? [];
  for (const entry of entries) {
    const fault = entry.fault ?? unsafePart(entry);
    if (fault !== null) return refuse(fault, "give files in 'lib', and bare names such as \"m\" in 'link'");
  }
  const foreign = hostLibraryBlocker(selection, project);
  if (foreign !== null) return foreign;
  for (const call of firstCalls(calls)) {
    if (entriesFor(project, call).some(({ lib, link }) => lib.length + link.length > 0)) continue;
    const { header, func } = call.binding;
    const entry = `[c.libs.NAME] with headers = ${JSON.stringify([header])}, and a 'lib' or a 'link'`;
    const help = `${path === undefined ? "make the program a package, and in its zero.toml " : ""}add ${entry}`;
    return refuse(`nothing says which library has '${func.symbol}' of '${header}'`, help, call);
  }
  return null;
}

export function hostLibraryBlocker(selection: Selection, { package: pkg }: Project): Blocker | null {
  const { target, host } = selection;
  for (const entry of target === host ? [] : (pkg?.cLibraries ?? [])) {
    const part = hostPart(entry);
    if (part === null) continue;
    const message = `'c.libs.${entry.name}' uses this machine's ${part}, but the target is ${target.name}`;
    const refusal = {
      feature: "host C library",
      message,
      help: "give it headers and libraries that were made for the target",
    };
    return { ...blocker(selection, "buildability", refusal), code: "CIMP003", path: pkg?.manifestPath };
  }
  return null;
}

/** The C compiler would look on the disk for a file that a library call gave in memory. */
export function inMemoryBlocker(selection: Selection, fileSystem: FileSystem): Blocker | null {
  const paths = fileSystem.isInMemory ? (selection.cLibraries?.entries.flatMap(({ lib }) => lib) ?? []) : [];
  const path = paths.find((each) => !isAbsolute(each));
  if (path === undefined) return null;
  return blocker(selection, "buildability", {
    feature: "C library in memory",
    message: `the C compiler cannot read '${path}', as the program was given in memory`,
    help: "build from the disk, or give 'lib' the absolute path of a file there",
  });
}

function firstCalls(calls: readonly CCall[]): CCall[] {
  const first = new Map<string, CCall>();
  for (const call of calls) if (!first.has(call.binding.headerPath)) first.set(call.binding.headerPath, call);
  return [...first.values()];
}

function entriesFor(project: Project, { binding }: CCall): CLibrary[] {
  return librariesOf(project, binding.header, binding.headerPath);
}

function unsafePart({ name, include, lib, link }: CLibrary): string | null {
  const hasControl = (path: string): boolean => [...path].some((character) => character < " " || character === "\x7f");
  const parts = {
    link: link.find((library) => !/^[\w.+-]+$/.test(library)),
    lib: lib.find((path) => path === "" || hasControl(path)),
    include: include.find(hasControl),
  };
  const [key, value] = Object.entries(parts).find(([, found]) => found !== undefined) ?? [];
  if (key === undefined) return null;
  const rule = key === "link" ? "a name of letters, digits and '_-.+'" : "a path";
  return `'c.libs.${name}.${key}' in the manifest has ${JSON.stringify(value)}, which is not ${rule}`;
}

function hostPart({ headers, include, lib, pkgConfig }: CLibrary): string | null {
  const within = (paths: readonly string[], pattern: RegExp) =>
    paths.find((path) => pattern.test(posix.normalize(path)));
  const path = within(include, /^\/usr(\/local)?\/include(\/|$)/) ?? within(lib, /^\/usr(\/local)?\/lib(\/|$)/);
  if (path !== undefined) return `'${path}'`;
  return pkgConfig !== null && [headers, include, lib].some((list) => list.length === 0) ? "pkg-config" : null;
}
